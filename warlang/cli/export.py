"""`warc export`"""

from argparse import ArgumentParser, Namespace

from warlang.api.scenario import load
from warlang.cli import options
from warlang.cli.output import DONE
from warlang.export import to_btcpp, to_dot, to_svg

FORMATS = {"dot": to_dot, "svg": to_svg, "btcpp": to_btcpp}


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument("name", metavar="NAME", help="a tree or a rule base in it")
    parser.add_argument(
        "--to",
        choices=FORMATS,
        default="dot",
        help="a Graphviz graph (the default), a picture, or BehaviorTree.CPP 4 XML",
    )
    options.add_set(parser)


def run(arguments: Namespace) -> int:
    scenario = load(arguments.file, set=options.constants(arguments))
    print(FORMATS[arguments.to](scenario.controller(arguments.name)), end="")
    return DONE
