"""Times commands and API calls, on small and large inputs. Run it on an idle machine."""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness import EXAMPLES, IS_TINY, make_parser, size

import warlang

OWN_PRIMITIVES = """
target Foe: enemy = lowest(enemies where damage > 0, distance(me))
action Strike(who: enemy) = attack(who)
tree Standard { selector { AttackClosestEnemy, Idle } }
tree Own { selector { Strike(Foe), Idle } }
rules Script { rule go priority 1 { then AttackClosestEnemy }, fallback rule rest { then Idle } }
"""


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best of a few tries, which is the least disturbed by other programs."""
    times = []
    for _ in range(size(repeats, 1)):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def skirmish(rng: random.Random, width: int, units: int) -> str:
    cells = rng.sample([(x, y) for x in range(width) for y in range(width)], 2 * units)
    lines = ["use microrts", f"map {width} x {width}", "evolve tree for blue"]
    for side in ("blue", "red"):
        places = [
            f"place {rng.choice(['Light', 'Heavy', 'Ranged'])} at {cells.pop()}"
            for _ in range(units)
        ]
        lines += [f"side {side} {{", *places, "control Rush", "}"]
    return "\n".join(lines) + "\n"


def time_commands(folder: Path, is_cold: bool) -> None:
    environment = os.environ | ({"WARLANG_CACHE": str(folder / "cache")} if is_cold else {})

    def python(*words: str) -> None:
        command = [sys.executable, *words]
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)

    def row(label: str, *words: str, repeats: int = 3) -> None:
        took = seconds(lambda: python("-m", "warlang", *words), repeats)
        print(f"| {label} | {took:.2f} s | {took / floor:.1f} |", flush=True)

    rng, urban = random.Random(1), (EXAMPLES / "urban.war").read_text("utf-8")
    for name in ("urban.war", "air.war", "kiting.war"):
        shutil.copy(EXAMPLES / name, folder)
    small = [f"small{number}.war" for number in range(size(500, 2))]
    for name in small:
        (folder / name).write_text(skirmish(rng, rng.randint(6, 24), rng.randint(1, 12)))
    (folder / "large.war").write_text(skirmish(rng, 128, 100))
    floor = seconds(lambda: python("-c", "import numba"), 3)
    print(f"| command | time | × importing Numba ({floor:.2f} s) |\n| --- | --- | --- |")
    first = ("evolve", "urban.war", "--evaluations", size("1000", "1"))
    if is_cold:
        row("the first `evolve` ever, of 1,000 candidates", *first, repeats=1)
    row("`evolve`, 1,000 candidates, with its report", *first)
    row("`check urban.war`", "check", "urban.war")
    row("`fmt --check urban.war`", "fmt", "--check", "urban.war")
    row("`run urban.war`", "run", "urban.war")
    edit = f"condition Edited = me.hp < {random.SystemRandom().randrange(10**9)}\n"
    (folder / "edited.war").write_text(urban + edit)
    row("`run`, after an edit to a primitive", "run", "edited.war", repeats=1)
    row("`run` on 500 small files", "run", *small)
    row("`run`, 128 × 128 with 200 units", "run", "large.war")
    row("`run urban.war --trace`", "run", "urban.war", "--trace")
    row("`run air.war`", "run", "air.war")
    row("`learn air.war`", "learn", "air.war", "--episodes", size("100", "1"))
    row("`grammar kiting.war`", "grammar", "kiting.war")
    row("`sample kiting.war --count 100`", "sample", "kiting.war", "--count", "100")
    row("`simplify kiting.war Kite`", "simplify", "kiting.war", "Kite")


def time_calls() -> None:
    print("\n| call | plain | urban |\n| --- | --- | --- |")
    rows: dict[str, list[str]] = {}
    for name in ("plain", "urban"):
        text = (EXAMPLES / f"{name}.war").read_text("utf-8") + OWN_PRIMITIVES
        scenario = warlang.loads(text)

        def games(controller: str, scenario: warlang.Scenario = scenario) -> float:
            many = [scenario.controller(controller)] * 200
            return seconds(lambda: scenario.evaluate(many, workers=1), 10) / len(many)

        standard = games("Standard")
        figures = {
            "`loads`": f"{seconds(lambda text=text: warlang.loads(text), 10) * 1e3:.1f} ms",
            "one `play()`": f"{seconds(scenario.play, 200) * 1e6:.0f} µs",
            "a game in `evaluate`": f"{standard * 1e6:.0f} µs",
            "the same game from a user's primitives": f"{games('Own') / standard:.2f} ×",
            "the same game from a rule base": f"{games('Script') / standard:.2f} ×",
        }
        for label, figure in figures.items():
            rows.setdefault(label, []).append(figure)
    for label, cells in rows.items():
        print(f"| {label} | {' | '.join(cells)} |")


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--warm", action="store_true", help="use your cache; skip the first run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        time_commands(Path(folder), is_cold=not (arguments.warm or IS_TINY))
    time_calls()


if __name__ == "__main__":
    main()
