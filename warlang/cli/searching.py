"""What `warc evolve` and `warc sweep` have in common."""

import argparse
from collections.abc import Sequence
from contextlib import suppress
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING

from warlang.cli import options
from warlang.compiler.methods import METHODS
from warlang.compiler.model import Overrides

if TYPE_CHECKING:
    from warlang.runs.destination import Destination
    from warlang.runs.request import Loader, Request

COUNT = options.whole_number(1, 10**15)


def add_search_arguments(parser: argparse.ArgumentParser) -> None:
    budget = parser.add_argument_group("budget", "The search ends at the first that it reaches.")
    budget.add_argument("--evaluations", type=COUNT, metavar="N", help="candidates scored")
    budget.add_argument("--generations", type=COUNT, metavar="N", help="batches of them")
    budget.add_argument("--games", type=COUNT, metavar="N", help="games played")
    budget.add_argument("--seconds", type=seconds, metavar="S", help="not counting compiling")
    budget.add_argument("--until-win", action="store_true", help="the first candidate that wins")
    budget.add_argument("--target", type=finite, metavar="F", help="a training fitness to reach")
    parser.add_argument("--method", choices=list(METHODS), help="instead of the file's")
    parser.add_argument(
        "--option",
        type=options.assignment,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set an option of the method, such as population=25",
    )
    options.add_against(parser, many=True)
    help = "the side to evolve; if the file evolves the other, this finds the best answer to it"
    parser.add_argument("--side", metavar="NAME", help=help)
    help = "weaken the result until it wins this share of its games, such as 0.3"
    parser.add_argument("--aim", metavar="SHARE", help=help)
    add_folder_arguments(parser, "a budget extends it")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="play on this Dask cluster")
    options.add_playing(parser)


def add_folder_arguments(parser: argparse.ArgumentParser, extending: str) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: a new folder in runs/")
    parser.add_argument(
        "--resume",
        action="store_true",
        help=f"go on with what is in --out, or with the latest in runs/; {extending}",
    )
    help = "do not write report.html"
    parser.add_argument("--no-report", dest="report", action="store_false", help=help)


def seconds(text: str) -> float:
    with suppress(ValueError):
        if (value := finite(text)) > 0:
            return value
    raise argparse.ArgumentTypeError(f"expected a number above 0, not {text!r}")


def finite(text: str) -> float:
    if not isfinite(value := float(text)):
        raise ValueError(text)
    return value


def request_of(arguments: argparse.Namespace) -> "Request":
    from warlang.evolution.budget import Budget
    from warlang.runs.request import Request

    overrides = Overrides(
        constants=options.constants(arguments),
        method=arguments.method,
        options=dict(arguments.option),
        against=arguments.against,
        side=arguments.side,
        aim=arguments.aim,
    )
    budget = Budget(
        evaluations=arguments.evaluations,
        generations=arguments.generations,
        games=arguments.games,
        seconds=arguments.seconds,
        until_win=arguments.until_win,
        target=arguments.target,
    )
    return Request(arguments.seed, budget, overrides)


def loader(
    file: str, arguments: argparse.Namespace, on: Sequence[str] = (), test_on: Sequence[str] = ()
) -> "Loader":
    from warlang.runs.request import with_any_opponents
    from warlang.runs.scenarios import with_others

    load = options.loader(file, arguments)
    return with_any_opponents(lambda overrides: with_others(load(overrides), on, test_on))


def destination(arguments: argparse.Namespace, stem: str, record: str) -> "Destination":
    from warlang.runs.destination import Destination, safe_name

    if arguments.resume and arguments.out is None:
        return Destination.latest(record, safe_name(stem), arguments.seed)
    return Destination(record, arguments.out, safe_name(stem), arguments.resume)
