"""The cost of a report, and of pages at the limits. Times are CPU times."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path

import warlang
from warlang.games.recording import MOST_EVENTS_SHOWN

# In a process of its own, so that importing Matplotlib counts, as it does for `warc evolve`.
RUN_REPORT = """
import gc, sys, time, warlang
from warlang.cli import ALLOCATIONS_PER_COLLECTION
gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
run = warlang.load(sys.argv[1]).evolve(seed=1, evaluations=int(sys.argv[2]))
began = time.process_time()
from warlang.report import write_run_report
write_run_report(run, sys.argv[3])
print(time.process_time() - began)
"""
ARMIES = """
use microrts
map {side} x {side}
region West = (0, 0)..({side} / 4, {side} - 1)
region East = ({side} * 3 / 4, 0)..({side} - 1, {side} - 1)
{trees}
side blue {{ place {units} Heavy in West, control {tree} }}
side red {{ place {units} Light in East, control {tree} }}
limit {ticks} ticks
"""
EXTREMES = {
    "512 × 512, 4,096 units": ARMIES.format(side=512, units=2048, trees="", tree="Rush", ticks=600),
    "10,000,000 ticks": ARMIES.format(
        side=24, units=5, trees="tree Wait { Idle }", tree="Wait", ticks=10_000_000
    ),
    "10,000 leaves": ARMIES.format(
        side=24,
        units=5,
        trees=f"tree Long {{ sequence {{ {'AttackClosestEnemy, Idle, ' * 5000} }} }}",
        tree="Long",
        ticks=3000,
    ),
}


def example(name: str) -> str:
    return str(files("warlang.examples") / f"{name}.war")


def least_seconds(work: Callable[[], object], times: int) -> float:
    def once() -> float:
        began = time.process_time()
        work()
        return time.process_time() - began

    return min(once() for _ in range(times))


def show(name: str, seconds: float, page: Path) -> None:
    print(f"{name:<34} {seconds:5.2f} s  {page.stat().st_size / 1e6:5.2f} MB", flush=True)


def run_reports(budgets: list[int], page: Path) -> None:
    for budget in budgets:
        command = [sys.executable, "-c", RUN_REPORT, example("urban"), str(budget), str(page)]
        seconds = float(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        show(f"urban, {budget:,} evaluations", seconds, page)


def extreme_games(page: Path) -> None:
    from warlang.report import write_game_report

    for name, text in EXTREMES.items():
        recording = warlang.loads(text).record(seed=1, most_events=MOST_EVENTS_SHOWN)
        show(name, least_seconds(partial(write_game_report, recording, page), 2), page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evaluations", type=int, nargs="+", default=[2_000])
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch) / "report.html"
        run_reports(parser.parse_args().evaluations, page)
        extreme_games(page)


if __name__ == "__main__":
    main()
