"""The time and memory of one game on a 128 x 128 map, with 200 units and with ten times as many.

Two armies start on opposite edges and rush at each other. Each game is the first of a new process,
so nothing about its map is cached.
"""

import multiprocessing
import random
import resource
import time

import warlang

SIDE, CAMP_ROWS = 128, 25
UNITS = (200, 2000)
BLOCKS = {"open": 0, "walled": 100}


def picture(blocks: int) -> str:
    rng, rows = random.Random(1), [["."] * SIDE for _ in range(SIDE)]
    for _ in range(blocks):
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


def battle(blocks: int, units: int, limit: int) -> warlang.Scenario:
    sides = army("blue", SIDE - CAMP_ROWS, units // 2), army("red", 0, units // 2)
    terrain = f'map """\n{picture(blocks)}\n"""'
    return warlang.loads("\n".join(["use microrts", terrain, *sides, f"limit {limit} ticks"]))


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(blocks: int, units: int) -> tuple[int, float, float, float]:
    """The decisions, the seconds, the peak memory, and how much of that the game added."""
    battle(0, UNITS[0], 1).play(seed=1)  # loads the kernels
    scenario, before, began = battle(blocks, units, 3000), peak_megabytes(), time.process_time()
    results = scenario.evaluate(["Rush"], side="blue", workers=1, seed=1)
    seconds, peak = time.process_time() - began, peak_megabytes()
    return int(results.outcomes["decisions"][0]), seconds, peak, peak - before


def main() -> None:
    print("map     units  decisions  seconds  us/decision  peak MB  of which the game")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        pool.apply(measure, (0, UNITS[0]))  # compiling must not count
        for name, blocks in BLOCKS.items():
            for units in UNITS:
                decisions, seconds, peak, added = pool.apply(measure, (blocks, units))
                pace = f"{seconds:8.3f} {seconds / decisions * 1e6:12.2f}"
                print(f"{name:7} {units:5} {decisions:10,} {pace} {peak:8.0f} {added:18.0f}")


if __name__ == "__main__":
    main()
