"""The time and memory of one game on a 128 x 128 map, with 200 units and with ten times as many.

Two armies start on opposite edges and rush at each other. Each game is the first of a new process,
so it must set up a worker, which is much of a short game. The same worker then plays it again.
"""

import multiprocessing
import random
import resource
import time

from harness import make_parser, size

import warlang

SIDE, CAMP_ROWS = 128, 25
CASES = (("open", 200), ("open", 2000), ("walled", 200), ("walled", 2000), ("maze", 200))
BLOCKS, CORRIDOR = 100, 6


def picture(kind: str) -> str:
    rng, rows = random.Random(1), [["."] * SIDE for _ in range(SIDE)]
    for turn, y in enumerate(
        range(CAMP_ROWS, SIDE - CAMP_ROWS, CORRIDOR) if kind == "maze" else ()
    ):
        rows[y] = list("...".ljust(SIDE, "#") if turn % 2 else "...".rjust(SIDE, "#"))
    for _ in range(BLOCKS if kind == "walled" else 0):
        left, top = rng.randrange(SIDE - 8), rng.randrange(CAMP_ROWS, SIDE - CAMP_ROWS - 6)
        width = rng.randint(2, 8)
        for row in rows[top : top + rng.randint(2, 6)]:
            row[left : left + width] = "#" * width
    return "\n".join(map("".join, rows))


def army(side: str, top: int, units: int) -> str:
    counts = {"Base": units // 25, **dict.fromkeys(("Light", "Heavy", "Ranged"), units * 8 // 25)}
    camp = f"{side.title()}Camp"
    places = ", ".join(f"place {count} {kind} in {camp}" for kind, count in counts.items())
    region = f"region {camp} = (0, {top})..({SIDE - 1}, {top + CAMP_ROWS - 1})"
    return f"{region}\nside {side} {{ {places}, control Rush }}"


def battle(kind: str, units: int, limit: int) -> warlang.Scenario:
    sides = army("blue", SIDE - CAMP_ROWS, units // 2), army("red", 0, units // 2)
    terrain = f'map """\n{picture(kind)}\n"""'
    return warlang.loads("\n".join(["use microrts", terrain, *sides, f"limit {limit} ticks"]))


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def play(scenario: warlang.Scenario) -> tuple[int, float]:
    """The decisions and the seconds."""
    began = time.process_time()
    results = scenario.evaluate(["Rush"], side="blue", workers=1, seed=1)
    return int(results.outcomes["decisions"][0]), time.process_time() - began


def measure(kind: str, units: int) -> str:
    battle(*CASES[0], 1).play(seed=1)  # loads the kernels
    scenario, before = battle(kind, units, 3000), peak_megabytes()
    (decisions, first), peak = play(scenario), peak_megabytes()
    again = min(play(scenario)[1] for _ in range(3))
    pace = f"{first:8.3f} {again:7.4f} {again / decisions * 1e6:12.2f}"
    return f"{decisions:10,} {pace} {peak:8.0f} {peak - before:18.0f}"


def main() -> None:
    make_parser(__doc__).parse_args()
    print("map     units  decisions  seconds   again  us/decision  peak MB  of which the game")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        pool.apply(measure, CASES[0])  # compiling must not count
        for kind, units in size(CASES, CASES[2:3]):
            print(f"{kind:7} {units:5} {pool.apply(measure, (kind, units))}")


if __name__ == "__main__":
    main()
