"""The speed and memory of whole runs of evolution. Run it on an idle machine."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import microrts_peer

import warlang
from warlang.runtime.evaluation import evaluator

GP_BUDGETS = {"plain": 2_000_000, "urban": 1_000_000}  # the paper's
ELITES_BUDGETS = {"plain": 200_000, "urban": 30_000}


class Timed(NamedTuple):
    summary: dict[str, Any]
    processor: float
    megabytes: float


def example(name: str) -> str:
    return str(files("warlang.examples.masek") / f"{name}.war")


def evolve(name: str, method: str, evaluations: int, workers: int) -> Timed:
    """The whole command, from starting Python to its last file."""
    with tempfile.TemporaryDirectory() as out:
        options = f"--method {method} --evaluations {evaluations} --workers {workers} --seed 1"
        command = [sys.executable, "-m", "warlang", "evolve", example(name), *options.split()]
        with subprocess.Popen(
            [*command, "--json", "--out", out], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            assert process.stdout is not None
            summary = json.loads(process.stdout.read())
            usage = os.wait4(process.pid, 0)[2]
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Timed(summary, usage.ru_utime + usage.ru_stime, megabytes)


def gp_speed(folder: Path) -> None:
    microrts = microrts_peer.load(folder)
    for name, budget in GP_BUDGETS.items():
        run = evolve(name, "gp", budget, 1)
        peer = microrts and microrts.games_per_second(folder / "workloads" / f"{name}.cases")
        rate = budget / run.processor
        ratio = f", {rate / peer:,.0f} for each MicroRTS game ({peer:,.0f}/s)" if peer else ""
        print(
            f"gp, {name}: {budget:,} evaluations ({run.summary['simulated']:,} simulated) in "
            f"{run.processor:.1f} s of one core: {rate:,.0f}/s{ratio}"
        )


def share_in_games() -> None:
    play_batch = evaluator.play_batch

    def timed(*arguments: Any) -> Any:
        began = time.thread_time()
        result = play_batch(*arguments)
        spent.append(time.thread_time() - began)
        return result

    for name, budget in ELITES_BUDGETS.items():
        scenario, spent = warlang.load(example(name)), list[float]()
        scenario.evolve(seed=1, evaluations=1000, workers=1)
        with patch.object(evaluator, "play_batch", timed):
            began = time.process_time()
            run = scenario.evolve(seed=1, evaluations=budget, workers=1)
            whole = time.process_time() - began
        print(
            f"elites, {name}: {budget / whole:,.0f} evaluations/s ({run.simulated:,} of "
            f"{budget:,} simulated), {sum(spent) / whole:.0%} of the time in games"
        )


def two_workers() -> None:
    for method, scale in (("elites", 1), ("gp", 3)):
        for name, budget in ELITES_BUDGETS.items():
            runs = [evolve(name, method, budget * scale, workers) for workers in (1, 2)]
            one, two = (run.summary["seconds"] for run in runs)
            print(f"{method}, {name}: two workers search {one / two:.2f} times as fast as one")


def memory() -> None:
    for method in ("elites", "gp"):
        for budget in (200_000, 2_000_000):
            peak = evolve("plain", method, budget, 1).megabytes
            print(f"{method}, plain: at most {peak:.0f} MB over {budget:,} evaluations")


OWN_PARTS = {"games": share_in_games, "workers": two_workers, "memory": memory}
PARTS = ["gp", *OWN_PARTS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    microrts_peer.add_option(parser)
    options = parser.parse_args()
    for method in ("gp", "elites"):  # compile first
        for name in GP_BUDGETS:
            evolve(name, method, 1000, 1)
    parts = {"gp": partial(gp_speed, options.peer), **OWN_PARTS}
    for part in options.parts:
        parts[part]()


if __name__ == "__main__":
    main()
