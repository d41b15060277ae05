"""How well the default search's results hold up, in games that it never saw.

Give it the names of examples, or files. "Weakest" is a run's win ratio under the one drawn time or
value that suits it least.
"""

import time
from pathlib import Path
from statistics import mean

from harness import EXAMPLES, make_parser, size

import warlang

SHIPPED = "village river urban hold escort kiting random_chokepoint chokepoint plain"
UNSEEN = sorted(Path(__file__).with_name("unseen").glob("*.war"))
SCENARIOS = size([*SHIPPED.split(), *UNSEEN], ["kiting"])


def scenario_of(name: str) -> warlang.Scenario:
    return warlang.load(name if Path(name).is_file() else EXAMPLES / f"{name}.war")


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("scenarios", nargs="*", default=SCENARIOS)
    parser.add_argument("--runs", type=int, default=size(3, 1))
    parser.add_argument("--first-seed", type=int, default=201)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--out", type=Path, metavar="DIR", help="keep each result's text there")
    arguments = parser.parse_args()
    limits = {"workers": arguments.workers, "generations": size(None, 2)}
    print("| scenario | held out | weakest | file's own | nodes | games | CPU s |")
    print("| --- " * 7 + "|")
    for name in arguments.scenarios:
        scenario, runs = scenario_of(name), []
        scenario.evolve(seed=0, evaluations=1, workers=1)  # so that no compiling is timed
        began = time.process_time()
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.runs):
            runs.append(scenario.evolve(seed=seed, **limits))
            if arguments.out:
                arguments.out.mkdir(parents=True, exist_ok=True)
                path = arguments.out / f"{Path(name).stem}-{seed}.war"
                path.write_text(runs[-1].source, "utf-8")
        seconds = time.process_time() - began
        own = mean(each.own.win_ratio for run in runs for each in run.comparisons if each.was_met)
        weakest = (run.weakest.result if run.weakest else run.test for run in runs)
        cells = (
            Path(name).stem,
            " ".join(f"{run.test.win_ratio:.2f}" for run in runs),
            " ".join(f"{each.win_ratio:.2f}" for each in weakest),
            f"{own:.2f}",
            " ".join(str(run.nodes) for run in runs),
            f"{mean(run.simulated for run in runs):,.0f}",
            f"{seconds / len(runs):.0f}",
        )
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
