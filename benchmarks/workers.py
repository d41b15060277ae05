"""How well each search uses more cores. Run it on an idle machine.

`two` is how much faster two workers search than one. The other columns are from the run with one.
`serial` is the share of its time that is spent outside the jobs that workers can share. `32` is
the most that 32 cores could give, as a round of jobs cannot use more cores than it has jobs.
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any, NamedTuple
from unittest.mock import patch

import warlang
from warlang.runtime.native import crew

MANY_CORES = 32
CASES = (
    ("racing", "urban", 2_000),
    ("racing", "hold", 15_000),
    ("racing", "bases", 500),
    ("elites", "masek/urban", 15_000),
    ("elites", "masek/plain", 100_000),
    ("gp", "masek/urban", 60_000),
    ("gp", "masek/chokepoint", 100_000),
    ("gp", "masek/plain", 300_000),
    ("eds", "air", 300),
)


class Round(NamedTuple):
    jobs: int
    seconds: float


@contextmanager
def timed_rounds() -> Iterator[list[Round]]:
    rounds: list[Round] = []
    share, take_part, jobs_in_hand = crew.Crew.share, crew.take_part, 0

    def counting(self: crew.Crew, job: Any, jobs: range, *others: Any) -> int:
        nonlocal jobs_in_hand
        jobs_in_hand = len(jobs)
        return share(self, job, jobs, *others)

    def timing(address: int, is_leader: bool) -> int:
        began, end = time.perf_counter(), take_part(address, is_leader)
        rounds.append(Round(jobs_in_hand, time.perf_counter() - began))
        return end

    with patch.object(crew.Crew, "share", counting), patch.object(crew, "take_part", timing):
        yield rounds


def measure(method: str, name: str, evaluations: int | None) -> str:
    scenario = warlang.load(f"{files('warlang.examples')}/{name}.war")

    def seconds(workers: int) -> float:
        began = time.perf_counter()
        scenario.evolve(seed=1, method=method, evaluations=evaluations, workers=workers)
        return time.perf_counter() - began

    scenario.evolve(seed=1, method=method, generations=2)  # so that no compiling is timed
    with timed_rounds() as rounds:
        one = seconds(1)
    serial = one - sum(each.seconds for each in rounds)
    spread = sum(each.seconds / min(max(each.jobs, 1), MANY_CORES) for each in rounds)
    return f"{one:7.1f} {one / seconds(2):5.2f} {serial / one:7.1%} {one / (serial + spread):5.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--default-budget", action="store_true", help="instead of a short one")
    is_default = parser.parse_args().default_budget
    print("method  scenario         seconds   two  serial    32")
    for method, name, evaluations in CASES:
        figures = measure(method, name, None if is_default else evaluations)
        print(f"{method:7} {name:16} {figures}", flush=True)


if __name__ == "__main__":
    main()
