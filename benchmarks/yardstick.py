"""Scores warlang in the real MicroRTS: eight maps, both sides, four of the field's bots.

For each map it runs `warc import --table 2`, `warc evolve` and `warc bot`. A win scores 1, a draw 0
and a loss -1, and a game in which the opponent crashed is left out. Words that it does not know go
to `warc evolve`, in place of `--seconds 300`.

examples:
  yardstick.py --out yardstick
  yardstick.py --maps 8x8A NoWhere --games 200000 --seed 1 --lost lost
  yardstick.py --control LightRush --opponents Coac
  yardstick.py --maps 8x8A 16x16A --files small.war large.war
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import product
from math import nan
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from threading import Thread
from types import ModuleType
from typing import Any

from harness import load_peer, make_parser, size

from warlang.cli.output import note, print_table

OPPONENTS = size(("POWorkerRush", "POLightRush", "Coac", "Mayari"), ("POWorkerRush",))
WARC = (sys.executable, "-m", "warlang")
DEFAULT_BUDGET = size(["--seconds", "300"], ["--games", "1"])
EVERY_MAP = size([""], ["8x8A"])  # as parts of names
LETTERS = {1: "W", 0: "D", -1: "L"}
TABLE = 2


def parser_with_options() -> argparse.ArgumentParser:
    parser = make_parser(__doc__, has_peer=True)
    add = parser.add_argument
    add("--maps", nargs="+", help="parts of the eight names, or any stock map's, or XML files")
    add("--opponents", nargs="+", default=OPPONENTS, help="bots that arena.py knows")
    add("--files", nargs="+", type=Path, help="evolve nothing: one .war file, or one for each map")
    add("--control", metavar="NAME", help="evolve nothing, and serve this controller")
    add("--fog", action="store_true")
    add("--out", type=Path, metavar="DIR", help="keep the scenarios and run folders here")
    add("--lost", type=Path, metavar="DIR", help="keep the traces of games not won here")
    add("--json", action="store_true", help="print each game, and no table")
    return parser


def chosen_maps(arena: ModuleType, words: Sequence[str] | None) -> list[str]:
    names = list(arena.OPEN_MAPS)
    return [
        name for word in words or EVERY_MAP for name in [n for n in names if word in n] or [word]
    ]


def short_name(map_name: str) -> str:
    return re.sub(r"^\(\d\)|\.xml$", "", Path(map_name).name)


def scenario_for(map_file: Path, folder: Path, options: Any, budget: Sequence[str]) -> Path:
    name = short_name(map_file.name)
    imported, run = folder / f"{name}.war", folder / name
    rules = ["--table", str(TABLE), *["--fog"] * options.fog]
    subprocess.run([*WARC, "import", map_file, *rules, "--out", imported], check=True)
    if options.control:
        return imported
    evolving = [*WARC, "evolve", imported, "--out", run, "--no-report", *budget]
    subprocess.run(evolving, check=True, stdout=sys.stderr)
    return run / "best.war"


@contextmanager
def served(file: Path, control: str | None) -> Iterator[int]:
    """The port of a `warc bot`, whose notes are passed on."""
    command = [*WARC, "bot", file, "--port", "0", *(["--control", control] if control else [])]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as bot:
        assert bot.stderr is not None
        for line in bot.stderr:
            if line.startswith("listening on"):
                break
            note(line.rstrip())
        else:
            sys.exit(f"{file} could not be served")
        relay = Thread(target=sys.stderr.writelines, args=[bot.stderr])
        relay.start()
        try:
            yield int(line.rpartition(":")[2])
        finally:
            bot.terminate()
            relay.join()


def play(arena: ModuleType, files: dict[str, Path], folder: Path, options: Any) -> list[Any]:
    """Every game, in one JVM."""
    games, matches = [], []
    with ExitStack() as stack:
        distinct = dict.fromkeys(files.values())
        ports = {file: stack.enter_context(served(file, options.control)) for file in distinct}
        for name, opponent, player in product(files, options.opponents, (0, 1)):
            bots = [ports[files[name]], opponent][:: -1 if player else 1]
            trace = folder / f"{short_name(name)}-{opponent}-as{player}.zip"
            matches.append(
                arena.match(name, *bots, TABLE, options.fog, trace if options.lost else "-")
            )
            games.append(({"map": name, "opponent": opponent, "player": player}, trace))
        results = arena.play(matches)
    for (game, trace), result in zip(games, results, strict=True):
        winner = result["winner"]
        game |= result | {"score": 0 if winner < 0 else 1 if winner == game["player"] else -1}
        if options.lost and game["score"] < 1:
            options.lost.mkdir(parents=True, exist_ok=True)
            shutil.move(trace, options.lost / trace.name)
        if game["crashed"] >= 0:
            who = "warlang" if game["crashed"] == game["player"] else game["opponent"]
            note(f"{who} crashed on {short_name(game['map'])} at tick {game['ticks']}.")
    return [game for game, _ in games if game["crashed"] != 1 - game["player"]]


def report(games: Sequence[Any], opponents: Sequence[str]) -> None:
    def those(**wanted: str) -> list[int]:
        return [game["score"] for game in games if wanted.items() <= game.items()]

    rows = [
        [
            short_name(name),
            *("".join(LETTERS[s] for s in those(map=name, opponent=each)) for each in opponents),
            f"{fmean(those(map=name)):.2f}",
        ]
        for name in dict.fromkeys(game["map"] for game in games)
    ]
    means = [f"{fmean(those(opponent=each) or [nan]):.2f}" for each in opponents]
    print_table(["map", *opponents, "score"], [*rows, ["all", *means, f"{fmean(those()):.2f}"]])
    print("Each pair of letters is the game as player 0, and then as player 1.")
    illegal = sum(game["illegal"] for game in games)
    slowest = max(game["slowest_ms"] for game in games)
    print(f"{len(games)} games, {illegal} illegal orders, and a slowest tick of {slowest:.0f} ms.")


def main() -> int:
    parser = parser_with_options()
    options, budget = parser.parse_known_args()
    if budget and (options.files or options.control):
        parser.error(f"nothing is evolved, so there is no use for {' '.join(budget)}")
    if not (arena := load_peer(options.peer, "arena")):
        return 0
    maps = chosen_maps(arena, options.maps)
    if options.files and len(options.files) not in (1, len(maps)):
        parser.error(f"--files takes one file, or one for each of: {', '.join(maps)}")
    with TemporaryDirectory() as scratch:
        folder, files = options.out or Path(scratch), {}
        folder.mkdir(parents=True, exist_ok=True)
        for number, name in enumerate(maps):
            map_file = Path(name) if name.endswith(".xml") else arena.stock_map(name)
            if options.files:
                files[name] = options.files[number % len(options.files)]
            else:
                files[name] = scenario_for(map_file, folder, options, budget or DEFAULT_BUDGET)
        games = play(arena, files, Path(scratch), options)
    if options.json:
        print("\n".join(map(json.dumps, games)))
    else:
        report(games, options.opponents)
    return 0


if __name__ == "__main__":
    sys.exit(main())
