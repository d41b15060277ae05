"""`warc simplify`"""

import json
from argparse import ArgumentParser, Namespace

from warlang.cli import options
from warlang.cli.output import DONE, deliver, note
from warlang.compiler.wording import plural
from warlang.games.seeds import chosen
from warlang.games.values import split_list


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument("name", metavar="NAME", help="a tree or a rule base")
    parser.add_argument(
        "--side", metavar="SIDE", help="the side that it plays (default: where the file uses it)"
    )
    options.add_against(parser, many=True)
    options.add_out(parser, is_slow=True)
    options.add_playing(parser)


def run(arguments: Namespace) -> int:
    scenario = options.scenario_of(arguments)
    from warlang.games.simplifying import is_checked_by_seed

    seed = chosen(arguments.seed)
    before = scenario.controller(arguments.name)
    after = scenario.simplify(
        before,
        side=arguments.side,
        against=split_list(arguments.against or ""),
        seed=seed,
        workers=arguments.workers,
    )
    if arguments.json:
        sizes = {"nodes_before": before.size, "nodes": after.size}
        record = {"name": after.name, "text": str(after), **sizes, "seed": seed}
        deliver(json.dumps(record), arguments.out)
    else:
        games = f" in the games of seed {seed}" * is_checked_by_seed(scenario.model)
        note(f"From {plural(before.size, 'node')} to {after.size:,}, with the same outcome{games}.")
        deliver(str(after), arguments.out)
    return DONE
