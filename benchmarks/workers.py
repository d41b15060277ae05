"""How well each search uses more cores. Run it on an idle machine.

`two` is how much faster two workers search than one. `serial` is the share of one worker's time
that is spent outside the jobs that workers can share.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

from harness import EXAMPLES, make_parser, size

import warlang
from warlang.runtime.native import threads

CASES = (  # with evaluations, or the default budget
    ("racing", "urban", None),
    ("racing", "hold", None),
    ("racing", "bases", 500),
    ("elites", "masek/urban", 30_000),
    ("elites", "masek/plain", 300_000),
    ("gp", "masek/urban", 300_000),
    ("gp", "masek/chokepoint", 300_000),
    ("gp", "masek/plain", 1_000_000),
    ("eds", "air", 300),
)
TINY_CASES = (("racing", "kiting", 1), ("gp", "masek/plain", 200))


@contextmanager
def timed_rounds() -> Iterator[list[float]]:
    seconds: list[float] = []
    take_part = threads.take_part

    def timing(address: int, is_leader: bool) -> int:
        began, end = time.perf_counter(), take_part(address, is_leader)
        seconds.append(time.perf_counter() - began)
        return end

    with patch.object(threads, "take_part", timing):
        yield seconds


def measure(method: str, name: str, evaluations: int | None) -> str:
    scenario = warlang.load(EXAMPLES / f"{name}.war")

    def seconds(workers: int) -> float:
        began = time.perf_counter()
        scenario.evolve(seed=1, method=method, evaluations=evaluations, workers=workers)
        return time.perf_counter() - began

    scenario.evolve(seed=1, method=method, generations=2)  # so that no compiling is timed
    one, two = seconds(1), seconds(2)
    with timed_rounds() as rounds:
        whole = seconds(1)
    serial = whole - sum(rounds)
    return f"{one:7.1f} {one / two:5.2f} {serial / whole:7.1%}"


def main() -> None:
    make_parser(__doc__).parse_args()
    print("method  scenario         seconds   two  serial")
    for method, name, evaluations in size(CASES, TINY_CASES):
        print(f"{method:7} {name:16} {measure(method, name, evaluations)}", flush=True)


if __name__ == "__main__":
    main()
