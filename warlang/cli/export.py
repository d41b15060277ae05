"""`warc export`"""

from argparse import ArgumentParser, Namespace

from warlang.api.scenario import Scenario, load
from warlang.cli import options
from warlang.cli.output import DONE, deliver
from warlang.export import to_btcpp, to_dot, to_svg
from warlang.export.teams import Exported
from warlang.games.controllers import team_of

FORMATS = {"dot": to_dot, "svg": to_svg, "btcpp": to_btcpp}


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="trees or rule bases in it, or a side for its whole team "
        "(default: the side that evolves)",
    )
    parser.add_argument(
        "--to",
        choices=FORMATS,
        default="dot",
        help="a Graphviz graph (the default), a picture, or BehaviorTree.CPP 4 XML",
    )
    options.add_out(parser)
    options.add_set(parser)


def run(arguments: Namespace) -> int:
    scenario = load(arguments.file, set=options.constants(arguments))
    deliver(FORMATS[arguments.to](chosen(scenario, arguments.names)), arguments.out)
    return DONE


def chosen(scenario: Scenario, names: list[str]) -> Exported:
    if not names or (len(names) == 1 and names[0] in scenario.sides):
        return team_of(scenario.model, scenario.side_index(names[0] if names else None))
    return [scenario.controller(name) for name in names]
