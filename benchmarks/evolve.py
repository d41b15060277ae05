"""The speed and memory of whole runs of evolution. Run it on an idle machine."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import microrts_peer

GP_BUDGETS = {"plain": 2_000_000, "urban": 1_000_000}  # the paper's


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


def memory() -> None:
    for method in ("elites", "gp"):
        for budget in (200_000, 2_000_000):
            peak = evolve("plain", method, budget, 1).megabytes
            print(f"{method}, plain: at most {peak:.0f} MB over {budget:,} evaluations")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    microrts_peer.add_option(parser)
    options = parser.parse_args()
    for method in ("gp", "elites"):  # compile first
        for name in GP_BUDGETS:
            evolve(name, method, 1000, 1)
    gp_speed(options.peer)
    memory()


if __name__ == "__main__":
    main()
