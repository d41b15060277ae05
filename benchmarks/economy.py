"""The full game: its speed beside MicroRTS's, the rushes on every stock map, and memory.

`speed` plays LightRush against WorkerRush on one core. Run it on an idle machine.
`maps` plays each rush against a side that does nothing, on every stock map.
`memory` plays a side that builds without end, for longer and longer.
"""

import argparse
import re
import resource
import time
from collections import Counter
from pathlib import Path
from types import ModuleType

import numpy as np
from harness import load_peer, make_parser, size

from warlang import WarError
from warlang.api.importer import import_map
from warlang.cli.output import print_table
from warlang.compiler.frontend import model_from_text
from warlang.runtime.evaluation.evaluator import NOBODY, Evaluator
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, encode
from warlang.runtime.worlds.grid.vocabulary import MAX_LIVING

SPEED_MAPS = ("8x8/basesWorkers8x8A", "16x16/basesWorkers16x16A", "BWDistantResources32x32")
RUSHES = ("WorkerRush", "LightRush", "HeavyRush", "RangedRush")
TABLE = 2
BATCH = 50
ENDLESS = """
use economy
unit Cell {{ hp 1, move 2 ticks, cost 1, made_in 4 ticks, makes Cell }}
unit Turret {{ hp 10000000, damage 1, range 512, attack 1 tick }}
reactive tree Spread {{ selector {{ make(Cell, (99, 99)), wait(20 ticks) }} }}
map 100 x 100
side blue {{ place 200 Cell in Field, stock 1000000000, control Spread }}
side red {{ place Turret at (0, 0), control Rush }}
region Field = (20, 20)..(80, 80)
limit {limit} ticks
"""


def evaluator_for(text: str) -> Evaluator:
    model = model_from_text(text)
    return Evaluator(model.setup, model.code, [model.lineup], workers=1)


def with_controllers(imported: str, blue: str, red: str) -> str:
    scenario = imported.partition("\nevolve ")[0].replace("use microrts", "use economy")
    names = iter((blue, red))
    scenario = re.sub(r"control \w+", lambda _: f"control {next(names)}", scenario)
    return f"{scenario}\ntree Passive {{ Idle }}"


def speed(arena: ModuleType, options: argparse.Namespace) -> None:
    rows = []
    for name in size(SPEED_MAPS, SPEED_MAPS[:1]):
        imported = import_map(arena.stock_map(name), TABLE).text
        evaluator = evaluator_for(with_controllers(imported, "LightRush", "WorkerRush"))
        outcome = evaluator.play(NOBODY, [0]).outcomes[0, 0, 0]
        began, games = time.process_time(), 0
        while (spent := time.process_time() - began) < options.seconds:
            games += evaluator.play(NOBODY, range(BATCH)).outcomes.size
        match = [arena.match(name, "LightRush", "WorkerRush", TABLE)]
        (theirs,) = arena.play(match)
        assert outcome["winner"] >= 0 and theirs["winner"] >= 0, "it must be fought to an end"
        own_rate = games * outcome["ticks"] / spent
        their_rate = arena.games_per_second(match, options.seconds) * theirs["ticks"]
        figures = outcome["ticks"], own_rate, theirs["ticks"], their_rate, own_rate / their_rate
        rows.append([Path(name).name, *(f"{each:,.0f}" for each in figures)])
    print_table(["map", "ticks", "ticks/s", "MicroRTS: ticks", "ticks/s", "ratio"], rows)


def maps(arena: ModuleType, options: argparse.Namespace) -> None:
    folder, wins, played = arena.home() / "maps", Counter[str](), 0
    for path in sorted(folder.rglob(size("*.xml", "basesWorkers8x8A.xml"))):
        name = path.relative_to(folder)
        try:
            imported = import_map(path, TABLE, options.fog).text
        except WarError as error:
            print(f"{name} is refused: {error.problems[0].message}")
            continue
        played += 1
        scenario = with_controllers(imported, "Passive", "Passive")
        model = model_from_text(
            f"{scenario}\nevolve tree for red {{ from Idle, against {', '.join(RUSHES)} }}"
        )
        assert model.plan is not None
        evaluator = Evaluator(model.setup, model.code, model.plan.lineups, workers=1)
        passive = Genomes.of([encode(Node(Kind.TEAM, children=(model.controllers["Passive"],)))])
        for rush, winner in zip(
            RUSHES, evaluator.play(passive, [0]).outcomes["winner"].flat, strict=True
        ):
            wins[rush] += winner == 0
            if winner != 0:
                print(f"{name}: {rush} does not win", flush=True)
    print_table(["rush", "wins", "maps"], [[each, str(wins[each]), str(played)] for each in RUSHES])


def memory() -> None:
    rows = []
    for limit in size((500, 5_000, 50_000), (50,)):
        played = evaluator_for(ENDLESS.format(limit=limit)).play(NOBODY, [0], survivors=True)
        units = played.survivors[0, 0, 0]
        living = np.count_nonzero((units["hp"] > 0) & (units["side"] == 0))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        rows.append([f"{each:,.0f}" for each in (limit, units["id"].max(), living, peak)])
    print_table(["ticks", "units so far", f"living, of {MAX_LIVING:,}", "peak MB"], rows)


def main() -> None:
    parser = make_parser(__doc__, has_peer=True)
    parser.add_argument(
        "part", nargs="?", choices=("speed", "maps", "memory"), default=size("speed", None)
    )
    parser.add_argument("--seconds", type=float, default=size(2, 0.01), help="of each measurement")
    parser.add_argument("--fog", action="store_true", help="for `maps`")
    options = parser.parse_args()
    if options.part in ("memory", None):
        memory()
    if options.part != "memory" and (arena := load_peer(options.peer, "arena")):
        for part in (speed, maps):
            if options.part in (part.__name__, None):
                part(arena, options)


if __name__ == "__main__":
    main()
