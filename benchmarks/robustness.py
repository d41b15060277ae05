"""How well the default search's results hold up, in games that it never saw.

Give it the names of examples, or files.
"""

import argparse
import time
from importlib.resources import files
from pathlib import Path
from statistics import mean

import warlang

EXAMPLES = ("urban", "hold", "escort", "kiting", "chokepoint", "plain")


def scenario_of(name: str) -> warlang.Scenario:
    return warlang.load(name if Path(name).is_file() else f"{files('warlang.examples')}/{name}.war")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=EXAMPLES)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=101)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--texts", type=Path, help="a folder for each result's scenario")
    arguments = parser.parse_args()
    print("| scenario | held out | each run | file's own | nodes | games | CPU s |")
    print("| --- " * 7 + "|")
    for name in arguments.scenarios:
        scenario, runs = scenario_of(name), []
        scenario.evolve(seed=0, generations=2)  # so that no compiling is timed
        began = time.process_time()
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.runs):
            runs.append(scenario.evolve(seed=seed, workers=arguments.workers))
            if arguments.texts:
                (arguments.texts / f"{Path(name).stem}-{seed}.war").write_text(runs[-1].source)
        seconds, ratios = time.process_time() - began, [run.test.win_ratio for run in runs]
        own = mean(each.own.win_ratio for run in runs for each in run.comparisons if each.was_met)
        cells = (
            Path(name).stem,
            f"{mean(ratios):.3f}",
            " ".join(f"{each:.2f}" for each in ratios),
            f"{own:.2f}",
            f"{min(run.nodes for run in runs)} to {max(run.nodes for run in runs)}",
            f"{mean(run.simulated for run in runs):,.0f}",
            f"{seconds / len(runs):.0f}",
        )
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
