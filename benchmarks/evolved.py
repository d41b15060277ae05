"""The processor time of the games that a default search plays, and of its result's.

`search` is a sample of a search's candidates, in the share in which they played, and `result` is
the team that it ended with. `polling` is a written team that mostly waits a tick at a time. `drawn`
is what a game costs with drift and drawn ranges, as a ratio to one with neither.

With `--against`, another copy of warlang plays the same games by turns with this one, without
drift. Install it with `pip install --no-deps --target DIR`.
"""

import hashlib
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from harness import EXAMPLES, make_parser, size

import warlang
from warlang.compiler.genetics.writer import controller_text
from warlang.evolution.methods.racing.shape import GuardedGrammar
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.matches import every_match
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, decode, encode

UNSEEN = Path(__file__).with_name("unseen")
FILES = size(
    [EXAMPLES / f"{name}.war" for name in ("urban", "plain", "chokepoint", "hold", "village")]
    + [UNSEEN / "raid.war", UNSEEN / "bridges.war"],
    [EXAMPLES / "hold.war"],
)
TEAMS, GAMES, TURNS = size((200, 600, 5), (2, 2, 1))
POLLING = [  # for urban's Heavy, Light and Ranged
    "Attack(Exposed), Await(Arriving), sequence { After(500 ticks), Rush }, Pause(1 tick)",
    "Attack(Weakest), sequence { After(700 ticks), AttackClosestBase }, Pause(1 tick)",
    "Attack(Exposed), Await(Arriving), Rush",
]


def workloads(file: Path, games: int) -> Iterator[tuple[str, list[list[str]]]]:
    """Teams as text, which any version can read."""
    scenario, play, played = warlang.load(file), Evaluator.play_matches, []

    def noting(self: Evaluator, teams: Genomes, matches: np.ndarray, **options: Any) -> Any:
        played.extend(teams[team].copy() for team in matches["team"].ravel()[::7])
        return play(self, teams, matches, **options)

    with patch.object(Evaluator, "play_matches", noting):
        run = scenario.evolve(seed=1, workers=1, games=games, report=False)
    # Other teams are not bred, but confirm and test the result.
    bred = [each for each in played if Kind.RULE in each["production"]]
    written = GuardedGrammar(scenario.model).written
    sample = [written(decode(each)) for each in random.Random(0).choices(bred, k=TEAMS)]
    for name, teams in (("search", sample), ("result", [run.team])):
        yield name, [[controller_text(run.model, c, "NAME") for c in t.children] for t in teams]
    if file.stem == "urban":
        yield "polling", [[f"reactive tree NAME {{ selector {{ {each} }} }}" for each in POLLING]]


@cache
def prepared(request: str) -> tuple[Evaluator, Genomes]:
    file, teams = json.loads(request)
    names = [[f"T{n}x{m}" for m in range(len(team))] for n, team in enumerate(teams)]
    pairs = zip(chain(*teams), chain(*names), strict=True)
    trees = [text.replace("NAME", name, 1) for text, name in pairs]
    model = warlang.loads("\n".join([Path(file).read_text("utf-8"), *trees])).model
    nodes = [Node(Kind.TEAM, 0.0, tuple(model.controllers[n] for n in team)) for team in names]
    evaluator = Evaluator(model.setup, model.code, model.plan.lineups, workers=1)
    return evaluator, Genomes.of([encode(each) for each in nodes])


def timed(request: str, **variation: Any) -> tuple[float, str]:
    """The seconds of a game, and a digest of how they all ended."""
    evaluator, teams = prepared(request)
    matches = every_match([0], len(teams), range(GAMES // len(teams)))
    matches["seed"] = np.arange(matches.size).reshape(matches.shape)
    for name, value in {"jitter": 1, **variation}.items():
        matches[name] = value
    began = time.process_time()
    played = evaluator.play_matches(teams, matches, survivors=True)
    seconds = time.process_time() - began
    parts = played.outcomes["ticks"], *(played.survivors[name] for name in ("x", "y", "hp"))
    return seconds / matches.size, hashlib.sha256(b"".join(p.tobytes() for p in parts)).hexdigest()


def serve() -> None:
    for request in sys.stdin:
        try:
            print(json.dumps(timed(request)), flush=True)
        except warlang.WarError:
            print("null", flush=True)  # The file is newer than this version.


def measure(request: str, other: Any) -> str:
    ours, drawn, theirs = [], [], []
    for _ in range(1 + TURNS):
        ours.append(timed(request))
        drawn.append(timed(request, drift=0.1, draws=True))
        if other and None not in theirs:
            print(request, file=other.stdin, flush=True)
            theirs.append(json.loads(other.stdout.readline()))
    seconds, digest = min(ours)
    line = f"{seconds * 1e6:9.1f} {min(drawn)[0] / seconds:6.2f}"
    if theirs and theirs[0]:
        verdict = "identical" if theirs[0][1] == digest else "DIFFERENT"
        line += f" {min(theirs)[0] / seconds:14.2f}  {verdict}"
    return line


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=FILES)
    parser.add_argument("--games", type=int, default=size(40_000, 3_000), help="of each search")
    parser.add_argument("--against", type=Path, metavar="DIR", help="holds another `warlang`")
    parser.add_argument("--serve", action="store_true", help="be that other one")
    options = parser.parse_args()
    if options.serve:
        serve()
        return
    with ExitStack() as stack:
        other = options.against and stack.enter_context(
            subprocess.Popen(
                [sys.executable, __file__, "--serve", *size([], ["--tiny"])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=os.environ | {"PYTHONPATH": str(options.against.resolve())},
            )
        )
        print("scenario   teams   us a game  drawn" + "  times as fast  endings" * bool(other))
        for file in options.files:
            for name, teams in workloads(file, options.games):
                line = measure(json.dumps([str(file), teams]), other)
                print(f"{file.stem:10} {name:7} {line}", flush=True)


if __name__ == "__main__":
    main()
