"""What the library wins against Coac and Mayari, and what evolution adds, in the real MicroRTS.

A search gets two minutes on each of three maps. Its own games are on that map and its mirror
image. Unseen maps are stock ones and drawn ones, on which nothing here was trained.
"""

import re
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any
from xml.etree import ElementTree

from harness import EXAMPLES, load_peer, make_parser, size
from yardstick import TABLE, play

import warlang
from warlang.examples.anymap.maps import write_maps

OWN = size(
    ["8x8/basesWorkers8x8A", "12x12/FourBasesWorkers12x12", "16x16/basesWorkers16x16A"],
    ["8x8/basesWorkers8x8A"],
)
STOCK = [
    "8x8/basesWorkers8x8Obstacle", "8x8/TwoBasesWorkers8x8", "8x8/basesWorkersBarracks8x8",
    "8x8/basesWorkers8x8F", "10x10/basesWorkers10x10", "12x12/basesWorkers12x12F",
    "12x12/ThreeBasesWorkers12x12", "12x12/complexBasesWorkers12x12", "itsNotSafe",
    "16x16/basesWorkers16x16F", "16x16/TwoBasesBarracks16x16", "16x16/EightBasesWorkers16x16",
    "24x24/basesWorkers24x24A", "DoubleGame24x24", "BWDistantResources32x32", "chambers32x32",
][: size(None, 0)]  # fmt: skip
DRAWN, DRAWN_SEED = size(32, 1), 2  # `anymap` trains on those of seed 1
BOTS = size(["Coac", "Mayari"], ["Coac"])
RUSHES = [f"PO{each}Rush" for each in ("Worker", "Light", "Heavy", "Ranged")][: size(None, 1)]
LIBRARY = "CombinedArms"
PLAYERS = ("library", "from-library", "from-nothing", "anymap")


def mirrored(path: Path, folder: Path) -> Path:
    tree = ElementTree.parse(path)
    width, terrain = int(tree.getroot().attrib["width"]), tree.find("terrain")
    terrain.text = "".join(row[::-1] for row in re.findall(f".{{{width}}}", terrain.text))
    for unit in tree.iter("rts.units.Unit"):
        unit.set("x", str(width - 1 - int(unit.attrib["x"])))
    tree.write(image := folder / f"mirrored-{path.name}")
    return image


def evolved(map_file: Path, player: str, folder: Path, options: Any) -> Path:
    text = warlang.import_map(map_file, table=TABLE).text
    if player == "from-nothing":
        text = re.sub(r"(?s)\n  start .*?(?=\n  #)", "\n  against self", text)
    if not (file := folder / f"{map_file.stem}-{player}.war").exists():
        budget = size({"seconds": options.seconds}, {"games": 1})
        file.write_text(warlang.loads(text).evolve(seed=options.seed, **budget).source, "utf-8")
    return file


def tally(arena: ModuleType, pairs: Sequence[tuple[Path, Sequence[Any]]], **how: Any) -> str:
    """Each file plays on its maps, from both sides."""
    options = Namespace(**{"opponents": BOTS, "control": None, "fog": False, "lost": None} | how)
    games = [
        game
        for file, maps in pairs
        for game in play(arena, dict.fromkeys(map(str, maps), file), Path(), options)
    ]
    wins, illegal = sum(each["score"] > 0 for each in games), sum(n["illegal"] for n in games)
    slowest = max(each["slowest_ms"] for each in games)
    return f"{wins / len(games):.2f} ({wins} of {len(games)}; {illegal} illegal, {slowest:.0f} ms)"


def show_row(arena: ModuleType, player: str, folder: Path, options: Any) -> None:
    own, drawn = map(arena.stock_map, OWN), write_maps(folder / "drawn", DRAWN, DRAWN_SEED)
    homes = [[each, mirrored(each, folder)] for each in own]
    files, how = [EXAMPLES / "anymap.war"] * len(homes), {}
    if player == "library":
        how["control"] = LIBRARY
    elif player != "anymap":
        files = [evolved(each, player, folder, options) for each, _ in homes]
    # A result for one map plays its share of the unseen ones.
    groups = [homes]
    groups += [
        [each[n :: len(files)] for n in range(len(files))] for each in (STOCK, drawn) if each
    ]
    cells = [tally(arena, list(zip(files, maps, strict=True)), **how) for maps in groups]
    if player in ("library", "anymap"):
        cells.append(tally(arena, [(files[0], drawn[:16])], opponents=RUSHES, fog=True, **how))
    print("|", " | ".join([player, *cells]), "|", flush=True)


def main() -> None:
    parser = make_parser(__doc__, has_peer=True)
    parser.add_argument("--players", nargs="+", choices=PLAYERS, default=PLAYERS)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, metavar="DIR", help="keep the results, and reuse any")
    options = parser.parse_args()
    if not (arena := load_peer(options.peer, "arena")):
        return
    print("| player | three maps | unseen stock maps | unseen drawn maps | rushes under fog |")
    print("| --- " * 5 + "|")
    with TemporaryDirectory() as scratch:
        for player in options.players:
            show_row(arena, player, options.out or Path(scratch), options)


if __name__ == "__main__":
    main()
