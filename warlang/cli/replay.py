"""`warc replay`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from attrs import asdict

from warlang.cli import options, watching
from warlang.cli.output import DONE, FAILED, for_each_file, print_json
from warlang.compiler.wording import plural
from warlang.grammar.characters import visible

if TYPE_CHECKING:
    from warlang.microrts.replays import Replay


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser, many=True, what="a MicroRTS trace, as XML or JSON, zipped or not")
    watching.add_arguments(parser)
    parser.add_argument("--fog", action="store_true", help="let the page show each side's fog")
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    watching.check_arguments(arguments)
    return for_each_file(arguments.files, lambda name: run_on(name, arguments))


def run_on(name: str, arguments: Namespace) -> int:
    from warlang.microrts.replays import replay

    is_shown = bool(arguments.html or arguments.watch)
    game = replay(name, record=is_shown, fog=arguments.fog)
    if is_shown:
        watching.show(game.recording, arguments)
    if arguments.json:
        print_json({"file": name, **record_of(game)})
    else:
        print(visible(f"{name}: {summary(game)}"))
    return DONE if game.differs_at is None and game.undecided_at is None else FAILED


def record_of(game: Replay) -> dict[str, object]:
    return {
        "ticks": game.ticks,
        "winner": game.winner,
        "reason": game.reason,
        "units": [asdict(unit) for unit in game.units],
        "stock": game.stock,
        "differs_at": game.differs_at,
        "difference": game.difference,
        "undecided_at": game.undecided_at,
    }


def summary(game: Replay) -> str:
    ending = f"{game.verdict} after {plural(game.ticks, 'tick')}"
    if game.undecided_at is not None:
        return (
            f"could not decide from tick {game.undecided_at:,} on: no losers that were tried for "
            f"its random clashes lead to that state; here, {ending}"
        )
    if game.differs_at is None:
        return f"{ending}; every state is as recorded"
    return f"differs at tick {game.differs_at:,}: {game.difference}; here, {ending}"
