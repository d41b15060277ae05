"""The games whose traces are kept in `traces/`. Run this to have MicroRTS record them again."""

import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from hosting import HERE, Match, host, map_text

TRACES = HERE / "traces"
CUSTOM_TABLE = str(HERE / "custom_table.xml")
CAMP = map_text(
    "-1 Resource 0 0 6; -1 Resource 5 3 6; 0 Base 1 1; 1 Base 4 2; 0 Worker 0 1; 1 Worker 5 2;"
    "0 Barracks 1 3; 1 Barracks 4 0; 0 Heavy 2 0; 1 Heavy 3 3; 0 Ranged 0 2; 1 Light 3 0",
    (7, 12),
)
MINE = map_text(
    "-1 Ore 0 0 20; -1 Ore 5 3 7; 0 Keep 1 1; 0 Miner 0 1; 0 Drill 1 0; 1 Keep 4 2; 1 Miner 5 2;"
    "1 Cart 3 3 1",
    (9, 9),
)
PAIRS = map_text(";".join(f"0 Worker 0 {y}; 1 Light 2 {y}" for y in range(12)), size=(3, 12))
FORWARD = [";".join(f"0 {x} {y} 1 {way}" for y in range(12)) for x, way in ((0, 1), (2, 3))]
THREE_BASES = "0 Base 0 0; 0 Base 2 0; 0 Base 4 0; 1 Base 5 3"


def text_of(path):
    with zipfile.ZipFile(path) as archive:
        return archive.read("game.xml").decode()


def script(orders=""):
    return f"script:{orders}"


# The map, the players, the table and the limit.
GAMES = {
    "rushes": (CAMP, "ai.abstraction.LightRush", "ai.abstraction.WorkerRush", "1:1", 600),
    "wild": (CAMP, "wild:1", "wild:2", "2:1", 200),
    "wild_with_chance": (CAMP, "wild:3", "wild:4", "3:2", 200),
    "custom_types": (MINE, "wild:5", "wild:6", CUSTOM_TABLE, 120),
    "drawn_damage": (
        map_text("0 Heavy 1 1; 0 Worker 3 1; 1 Base 2 1; 1 Base 5 3"),
        script(";".join(["0 1 1 5 2 1; 0 3 1 5 2 1"] * 8)), script(), "3:1", 45,
    ),
    "too_dear_together": (
        map_text(THREE_BASES, (1, 0)),
        script("0 0 0 4 2 Worker; 0 2 0 4 2 Worker; 1 0 0 0 1; 1 2 0 0 1"), script(), "2:1", 60,
    ),
    "too_dear_later": (
        map_text(THREE_BASES, (1, 0)),
        script("0 0 0 4 2 Worker; 5 2 0 4 2 Worker; 6 2 0 0 1"), script(), "2:1", 60,
    ),
    "claimed_earlier": (
        map_text("0 Worker 0 0; 1 Light 2 0"),
        script("0 0 0 1 1"), script("1 2 0 1 3; 2 2 0 0 1"), "2:1", 12,
    ),
    "clash_alternate": (PAIRS, *map(script, FORWARD), "2:3", 12),
    "clash_random": (PAIRS, *map(script, FORWARD), "2:2", 12),
    # The Lights' strikes are older, and land at the tick at which each Worker's order is due.
    "killed_at_work": (
        map_text(
            "-1 Resource 0 0 5; 0 Base 0 2; 0 Worker 1 0; 0 Worker 1 2 1; 0 Worker 1 3;"
            "0 Worker 1 1; 1 Light 2 0; 1 Light 2 2; 1 Light 2 3; 1 Light 2 1",
            (5, 0),
        ),
        script("1 1 0 2 3; 1 1 2 3 3; 1 1 3 4 3 Barracks; 1 1 1 5 2 1"),
        script("0 2 0 5 1 0; 0 2 2 5 1 2; 0 2 3 5 1 3; 0 2 1 5 1 1"), "slow", 25,
    ),
    # The first Worker takes the last of the resource, and the Light steps into its place.
    "harvested_too_late": (
        map_text("-1 Resource 1 1 1; 0 Worker 0 1; 0 Worker 1 0; 1 Light 2 1; 1 Base 5 3"),
        script("0 0 1 2 1; 15 1 0 2 2"), script("20 2 1 1 3"), "2:1", 40,
    ),
    # One Base falls and is left empty, and a Light takes the place of the other.
    "delivered_too_late": (
        map_text(
            "0 Base 1 0; 0 Worker 0 0 1; 0 Base 1 2; 0 Worker 0 2 1; 1 Heavy 2 0; 1 Heavy 2 2;"
            "1 Light 1 3"
        ),
        script("14 0 0 3 1; 14 0 2 3 1"),
        script(";".join(["0 2 0 5 1 0; 0 2 2 5 1 2"] * 3 + ["15 1 3 1 0"])), "2:1", 30,
    ),
    "overdrawn": (
        map_text(THREE_BASES, (2, 0)),
        script("0 0 0 4 2 Worker; 0 2 0 4 2 Worker; 0 4 0 4 2 Worker"), script(), "2:1", 60,
    ),
}  # fmt: skip


def slow_table():
    """A Light's strike takes 21 ticks, and whatever a Worker does takes 20."""
    kinds = [
        ("Resource", 1, 1, "isResource", ""),
        ("Base", 10, 1, "isStockpile", ""),
        ("Barracks", 4, 1, "", ""),
        ("Worker", 1, 20, "canHarvest canMove canAttack", '<produces type="Barracks"/>'),
        ("Light", 4, 21, "canMove canAttack", ""),
    ]
    flags = ("isResource", "isStockpile", "canHarvest", "canMove", "canAttack")
    lines = [
        f'<rts.units.UnitType ID="{id}" name="{name}" cost="5" hp="{hp}" minDamage="1" '
        f'maxDamage="1" attackRange="1" produceTime="20" moveTime="20" attackTime="{attack}" '
        'harvestTime="20" returnTime="20" harvestAmount="1" sightRadius="3" '
        + " ".join(f'{flag}="{str(flag in able).lower()}"' for flag in flags)
        + f">{made}</rts.units.UnitType>"
        for id, (name, hp, attack, able, made) in enumerate(kinds)
    ]
    root = "rts.units.UnitTypeTable"
    return f'<{root} moveConflictResolutionStrategy="1">{"".join(lines)}</{root}>'


def record(folder):
    with TemporaryDirectory() as scratch:
        Path(scratch, "slow.xml").write_text(slow_table())
        matches = []
        for name, (text, first, second, table, limit) in GAMES.items():
            board = Path(scratch, f"{name}.xml")
            board.write_text(text)
            table = f"{scratch}/slow.xml" if table == "slow" else table
            matches.append(Match(board, first, second, folder / f"{name}.zip", table, limit=limit))
        host(matches)


if __name__ == "__main__":
    record(TRACES)
