"""`warc replay`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from attrs import asdict

from warlang.cli import options
from warlang.cli.output import DONE, FAILED, complain, print_json
from warlang.compiler.wording import plural
from warlang.grammar.errors.characters import visible
from warlang.grammar.errors.problems import WarError

if TYPE_CHECKING:
    from warlang.microrts.replays import Replay


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser, many=True, what="a MicroRTS trace, as a zip or as XML")
    parser.add_argument("--watch", action="store_true", help="show the game in the terminal")
    parser.add_argument(
        "--html", type=options.page_path, metavar="OUT", help="write the game as a page"
    )
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    from warlang.microrts.replays import replay

    if arguments.html and len(arguments.files) > 1:
        arguments.parser.error("--html writes one page, so it takes one file")
    if arguments.watch and arguments.json:
        arguments.parser.error("--watch and --json cannot share standard output")
    status = DONE
    for name in arguments.files:
        try:
            game = replay(name, record=bool(arguments.html or arguments.watch))
        except WarError as error:
            complain(error)
            status = FAILED
            continue
        if arguments.html or arguments.watch:
            show(game.recording, arguments)
        if arguments.json:
            print_json({"file": name, **record_of(game)})
        else:
            print(visible(f"{name}: {summary(game)}"))
        status = status if game.differs_at is None else FAILED
    return status


def record_of(game: Replay) -> dict[str, object]:
    return {
        "ticks": game.ticks,
        "winner": game.winner,
        "reason": game.reason,
        "units": [asdict(unit) for unit in game.units],
        "stock": game.stock,
        "differs_at": game.differs_at,
        "difference": game.difference,
    }


def summary(game: Replay) -> str:
    verdict = f"{game.winner} wins" if game.winner else "a draw"
    ending = f"{verdict} after {plural(game.ticks, 'tick')}"
    if game.differs_at is None:
        return f"{ending}; every state is as recorded"
    return f"differs at tick {game.differs_at:,}: {game.difference}; here, {ending}"
