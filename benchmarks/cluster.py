"""One search on a Dask cluster of one worker process and of two. Run it on an idle machine.

The games are slow ones: self-play in the full game, on a middling map and on a large one. A short
search comes first, so that no compiling is timed. `two` is how much faster two workers are than
one, and `home` how much faster one thread is with no cluster. The cluster is started on 127.0.0.1.
"""

import time

from distributed import LocalCluster
from harness import EXAMPLES, make_parser, size

import warlang

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
GENERATIONS = size(12, 1)
LARGE = """use self_play
map 48 x 48
side blue { place Base at (3, 3), place Worker at (2, 2), stock 10, control LightRush }
side red { place Base at (44, 44), place Worker at (45, 45), stock 10, control LightRush }
resources { place Resource at (0, 0) load 120, place Resource at (47, 47) load 120 }
limit 8000 ticks
"""


def timed(scenario: warlang.Scenario, scheduler: str | None) -> tuple[float, str]:
    scenario.evolve(seed=2, evaluations=1, workers=1, scheduler=scheduler)
    began = time.perf_counter()
    run = scenario.evolve(seed=1, generations=GENERATIONS, workers=1, scheduler=scheduler)
    return time.perf_counter() - began, run.source


def measure(scenario: warlang.Scenario) -> str:
    results = [timed(scenario, None)]
    for workers in (1, 2):
        with LocalCluster(n_workers=workers, threads_per_worker=1, **LOOPBACK) as cluster:
            results.append(timed(scenario, cluster.scheduler_address))
    (home, one, two), sources = zip(*results, strict=True)
    assert len(set(sources)) == 1, "the results differ"
    return f"{one:14.1f} {one / two:5.2f} {one / home:5.2f}"


def main() -> None:
    make_parser(__doc__).parse_args()
    print("scenario seconds on one   two  home")
    for name in size(("bases", "48 x 48"), ("kiting",)):
        is_large = name == "48 x 48"
        scenario = warlang.loads(LARGE) if is_large else warlang.load(EXAMPLES / f"{name}.war")
        print(f"{name:8} {measure(scenario)}", flush=True)


if __name__ == "__main__":
    main()
