"""Compares trees evolved on one layout and on several, all on the same fresh games."""

import argparse
import re
from importlib.resources import files
from statistics import mean

import warlang

JUDGING_SEED = 1_000_000  # no search here uses it


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--example", default="random_chokepoint")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--budget", type=int, default=160_000, help="training games of each run")
    parser.add_argument("--test", type=int, default=1_000, help="held-out games")
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    text = (files("warlang.examples") / f"{arguments.example}.war").read_text("utf-8")

    def held_out(source: str) -> warlang.Results:
        return warlang.loads(source).play_games(arguments.test, seed=JUDGING_SEED)

    print("| evolved on | wins in training | wins held out | their range | fitness held out |")
    print("| --- | --- | --- | --- | --- |")
    baseline = held_out(text)
    print(f"| nothing: `Rush` | | {baseline.win_ratio:.2f} | | {baseline.mean_fitness:.1f} |")
    for games in (1, 4, 16):
        scenario = warlang.loads(re.sub(r"games \d+", f"games {games}", text))
        runs = [
            scenario.evolve(
                seed=seed, evaluations=arguments.budget // games, workers=arguments.workers
            )
            for seed in range(1, arguments.runs + 1)
        ]
        tests = [held_out(run.source) for run in runs]
        ratios = [each.win_ratio for each in tests]
        print(
            f"| {games} layout{'s' * (games > 1)} | {mean(run.win_ratio for run in runs):.2f} "
            f"| {mean(ratios):.2f} | {min(ratios):.2f} to {max(ratios):.2f} "
            f"| {mean(each.mean_fitness for each in tests):.1f} |"
        )


if __name__ == "__main__":
    main()
