"""What a file's own rules cost, as ratios to the same games without them.

`on strike` plays the very same games. Slow terrain changes them, so its cost is for each decision.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

from harness import EXAMPLES, make_parser, size

import warlang

ROUNDS, SECONDS = size((5, 0.1), (1, 0))
STRIKE = "on strike(who) { who.hp -= me.damage }"
GROUNDS = ((2,), (3,), (2, 3), (1.5,))  # what each kind of mud on a map `slows` by
SIZES = size({16: 6, 32: 16, 64: 60}, {16: 6})  # of the map, and units a side
TYPES = ("Light", "Heavy", "Ranged")
EDITS = size(3, 1)


def battle(side: int, units: int, slows: tuple[float, ...] = ()) -> str:
    """Patches of wall and of mud lie between two camps. About a fifth of the map is mud."""
    rng, rows = random.Random(side), [["."] * side for _ in range(side)]
    muds = dict(zip("mn", slows, strict=False))
    letters = cycle(muds or ".")
    for patch in "mmm#" * (side * side // 100):
        left, top = rng.randrange(side - 4), rng.randrange(3, side - 5)
        letter, width = ("#", 2) if patch == "#" else (next(letters), rng.randint(2, 5))
        for row in rows[top : top + rng.randint(2, 3)]:
            row[left : left + width] = letter * width
    lines = ["use microrts", 'map """', *map("".join, rows), '"""']
    lines += [f'terrain Mud{key} on "{key}" {{ slows {factor} }}' for key, factor in muds.items()]
    for name, top in (("blue", 0), ("red", side - 3)):
        places = [f"place {units // 3} {each} in {name}_camp" for each in TYPES]
        lines.append(f"region {name}_camp = (0, {top})..({side - 1}, {top + 2})")
        lines.append(f"side {name} {{ {', '.join(places)}, control Rush }}")
    return "\n".join(lines)


def pace(scenario: warlang.Scenario, games: int) -> tuple[float, float]:
    """Processor seconds in all, and for a decision."""
    began = time.process_time()
    results = scenario.play_games(games, workers=1, seed=1)
    seconds = time.process_time() - began
    return seconds, seconds / results.outcomes["decisions"].sum()


def ratio(plain: str, changed: str) -> float:
    scenarios = [warlang.loads(text) for text in (plain, changed)]
    for each in scenarios:
        pace(each, 20)
    games = max(20, min(int(200 * SECONDS / pace(scenarios[0], 200)[0]), 100_000))
    rounds = [[pace(each, games)[1] for each in scenarios] for _ in range(ROUNDS)]
    before, after = map(min, zip(*rounds, strict=True))
    return after / before


def first_game(text: str) -> float:
    """The processor seconds of `warc run` in a new process."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "edited.war").write_text(text, "utf-8")
        before = getrusage(RUSAGE_CHILDREN)
        subprocess.run(
            [sys.executable, "-m", "warlang", "run", path], check=True, capture_output=True
        )
        after = getrusage(RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    make_parser(__doc__).parse_args()
    titles = (f"slows {' and '.join(map(str, each))}" for each in GROUNDS)
    print("map      units  on strike", *(f"{title:>14}" for title in titles))
    for side, units in SIZES.items():
        plain = battle(side, units)
        strike = ratio(plain, f"{plain}\n{STRIKE}")
        slow = (f"{ratio(plain, battle(side, units, each)):14.2f}" for each in GROUNDS)
        print(f"{side} x {side} {6 * (units // 3):6} {strike:10.2f}", *slow, flush=True)
    river = (EXAMPLES / "river.war").read_text("utf-8")
    level = re.sub(r"slows \d+", "slows 1", river)
    print(f"river.war {'':15} {ratio(level, river):14.2f}")
    first_game(river)
    # No cache can have seen these numbers.
    edits = (river.replace("each.hp -= 2", f"each.hp -= 2.0{time.time_ns()}") for _ in range(EDITS))
    edited = min(map(first_game, edits))
    print(f"warc run: {first_game(river):.1f} s, and {edited:.1f} s after an edit to an effect")


if __name__ == "__main__":
    main()
