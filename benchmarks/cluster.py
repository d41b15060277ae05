"""One search on a Dask cluster of one worker process and of two. Run it on an idle machine.

The games are slow ones, of `bases`. A short search comes first, so that no compiling is timed.
`two` is how much faster two workers are than one, and `home` how much faster one thread is with no
cluster. The cluster is started here, on 127.0.0.1.
"""

import time

from distributed import LocalCluster
from harness import EXAMPLES, make_parser, size

import warlang

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
EXAMPLE, GENERATIONS = size(("bases", 12), ("kiting", 1))


def timed(scenario: warlang.Scenario, scheduler: str | None) -> tuple[float, str]:
    scenario.evolve(seed=2, evaluations=1, workers=1, scheduler=scheduler)
    began = time.perf_counter()
    run = scenario.evolve(seed=1, generations=GENERATIONS, workers=1, scheduler=scheduler)
    return time.perf_counter() - began, run.source


def main() -> None:
    make_parser(__doc__).parse_args()
    scenario = warlang.load(EXAMPLES / f"{EXAMPLE}.war")
    results = [timed(scenario, None)]
    for workers in (1, 2):
        with LocalCluster(n_workers=workers, threads_per_worker=1, **LOOPBACK) as cluster:
            results.append(timed(scenario, cluster.scheduler_address))
    (home, one, two), sources = zip(*results, strict=True)
    assert len(set(sources)) == 1, "the results differ"
    print("seconds on one   two  home")
    print(f"{one:14.1f} {one / two:5.2f} {one / home:5.2f}")


if __name__ == "__main__":
    main()
