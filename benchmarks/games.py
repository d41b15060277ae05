"""Games per second on one core, beside MicroRTS's. Run it on an idle machine.

Every game is played in full by `evaluate`, which caches no result. Without MicroRTS's workloads,
this times random trees on the shipped scenarios.
"""

import random
import re
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import EXAMPLES, load_peer, make_parser, size

import warlang

WORKLOADS = size(("plain", "chokepoint", "urban", "battle64"), ("plain",))
LEAVES = (
    *("AttackClosestEnemy", "AttackClosestBase", "MoveToClosestAllies", "Idle"),
    *("CheckForEnemies", "CheckForAllies", "CheckForBases"),
)


def random_tree(rng: random.Random, depth: int) -> str:
    children = [
        random_tree(rng, depth - 1) if depth > 2 and rng.random() < 0.5 else rng.choice(LEAVES)
        for _ in range(rng.randint(1, 4))
    ]
    return f"{rng.choice(['sequence', 'selector'])} {{ {', '.join(children)} }}"


def scenarios(folder: Path) -> Iterator[tuple[str, warlang.Scenario]]:
    rng, examples = random.Random(0), EXAMPLES / "masek"
    for name in WORKLOADS:
        if folder.exists():
            yield name, warlang.load(folder / f"{name}.war")
        elif (examples / f"{name}.war").is_file():
            trees = [f"tree T{number} {{ {random_tree(rng, 5)} }}" for number in range(30)]
            text = (examples / f"{name}.war").read_text("utf-8")
            yield name, warlang.loads("\n".join([text, *trees]))


def rates(scenario: warlang.Scenario, seconds: float, jitter: int = 0) -> tuple[float, float]:
    """Games and decisions a second, after a call to warm up. It is processor time."""
    trees = [tree for name, tree in scenario.trees.items() if re.fullmatch(r"T\d+", name)]
    play = partial(scenario.evaluate, trees, side="blue", workers=1, jitter=jitter or None)
    play()
    began, played = time.process_time(), []
    while (spent := time.process_time() - began) < seconds:
        played.append(play(seed=len(played)).outcomes)
    decisions = sum(each["decisions"].sum() for each in played)
    return len(played) * len(trees) / spent, decisions / spent


def main() -> None:
    parser = make_parser(__doc__, has_peer=True)
    parser.add_argument("--seconds", type=float, default=size(2, 0.01), help="of each measurement")
    options = parser.parse_args()
    microrts, folder = load_peer(options.peer, "microrts"), options.peer / "workloads"
    print(
        "workload     games/s  ns/decision  with moved starts"
        + "  MicroRTS  ratio" * bool(microrts)
    )
    for name, scenario in scenarios(folder):
        games, decisions = rates(scenario, options.seconds)
        _, moved = rates(scenario, options.seconds, jitter=2)
        line = f"{name:10} {games:9,.0f} {1e9 / decisions:12.0f} {1e9 / moved:18.0f}"
        if microrts:
            theirs = microrts.games_per_second(folder / f"{name}.cases", options.seconds)
            line += f" {theirs:9.1f} {games / theirs:6.0f}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
