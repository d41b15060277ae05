"""How well the default search's results hold up, in games that it never saw.

Give it the names of examples, or files. A second table has what each primitive of `tactics` is
worth in a result: the most that the held-out win ratio falls without a branch that has it.
"""

import re
import time
from importlib.resources import files
from pathlib import Path
from statistics import mean

from harness import EXAMPLES, make_parser, size

import warlang

SCENARIOS = size(("urban", "hold", "escort", "kiting", "chokepoint", "plain"), ("kiting",))
PRIMITIVE = re.compile(r"^(?:target|condition|action) (\w+)", re.MULTILINE)
BRANCH = re.compile(r"^(.*)# without it: ([\d.]+)", re.MULTILINE)


def scenario_of(name: str) -> warlang.Scenario:
    return warlang.load(name if Path(name).is_file() else EXAMPLES / f"{name}.war")


def worths(source: str, win_ratio: float) -> dict[str, float]:
    found: dict[str, float] = {}
    for branch, without in BRANCH.findall(source):
        for name in re.findall(r"\w+", branch):
            found[name] = max(found.get(name, 0), win_ratio - float(without))
    return found


def print_worths(results: list[dict[str, float]]) -> None:
    names = PRIMITIVE.findall(files("warlang.stdlib").joinpath("tactics.war").read_text("utf-8"))
    found = {name: [each[name] for each in results if name in each] for name in names}
    assert any(found.values()), "no result says what its branches are worth"
    print(f"\n| primitive | results that use it, of {len(results)} | mean worth in those |")
    print("| --- | --- | --- |")
    for name, drops in sorted(found.items(), key=lambda pair: -sum(pair[1])):
        print(f"| `{name}` | {len(drops)} | {f'{mean(drops):.2f}' if drops else ''} |")


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("scenarios", nargs="*", default=SCENARIOS)
    parser.add_argument("--runs", type=int, default=size(5, 1))
    parser.add_argument("--first-seed", type=int, default=101)
    parser.add_argument("--workers", type=int)
    arguments, results = parser.parse_args(), []
    limits = {"workers": arguments.workers, "generations": size(None, 2)}
    print("| scenario | held out | each run | file's own | nodes | games | CPU s |")
    print("| --- " * 7 + "|")
    for name in arguments.scenarios:
        scenario, runs = scenario_of(name), []
        scenario.evolve(seed=0, generations=2)  # so that no compiling is timed
        began = time.process_time()
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.runs):
            runs.append(scenario.evolve(seed=seed, **limits))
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
        results += [worths(run.source, run.test.win_ratio) for run in runs]
    print_worths(results)


if __name__ == "__main__":
    main()
