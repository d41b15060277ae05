"""The experiment of Masek et al. (2019): twelve settings of `method gp` on each of three scenarios.

    python -m warlang.examples.masek_study --out masek

Run it again to go on after a break, or with more generations.
"""

import argparse
from importlib.resources import files
from itertools import product
from pathlib import Path
from statistics import mean

import warlang

GENERATIONS = {"plain": 20_000, "chokepoint": 20_000, "urban": 10_000}
MUTATION_RATES, CROSSOVER_RATES = (0.2, 0.4, 0.6, 0.8), (0.4, 0.6, 0.8)
SCENARIOS = files("warlang.examples.masek")
# What the authors' published code does, and what their paper says.
VARIANTS = {"authors": SCENARIOS / "authors", "text": SCENARIOS}
MOVED_GAMES = 200


def last_best(run: warlang.Run) -> str:
    """The paper judges a run by the fittest tree of its last generation."""
    last = run.history[-1]
    return "win" if last.top_win_ratio else "loss" if last.top_loss_ratio else "draw"


def on_moved_starts(run: warlang.Run) -> float:
    """The result's win ratio when each unit starts up to a step away."""
    return warlang.loads(run.source).play_games(MOVED_GAMES, jitter=1, seed=run.seed).win_ratio


def describe(runs: list[warlang.Run]) -> str:
    endings = [last_best(run) for run in runs]
    counts = ", ".join(f"{endings.count(each)} {each}" for each in ("win", "draw", "loss"))
    firsts = sorted(run.first_win for run in runs if run.first_win)
    moved = [on_moved_starts(run) for run in runs if run.win_ratio]
    return (
        f"last generation's best: {counts}. {len(firsts)} of {len(runs)} runs saw a winner, first "
        f"at evaluations {firsts}."
    ) + (
        f" The {len(moved)} results that win, win {mean(moved):.3f} of moved starts."
        if moved
        else ""
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("--out", type=Path, default=Path("masek"))
    parser.add_argument("--variant", choices=VARIANTS, default="authors")
    parser.add_argument("--scenarios", nargs="+", choices=list(GENERATIONS), default=GENERATIONS)
    parser.add_argument("--generations", type=int, help="instead of the paper's")
    parser.add_argument("--elite", type=int, default=0, help="best trees that always survive")
    parser.add_argument("--win-bonus", type=int, help="fitness for a win, on the authors' urban")
    parser.add_argument("--seed", type=int, default=1, help="of the first run; the others count up")
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    elite, bonus = arguments.elite, arguments.win_bonus
    if bonus and (arguments.variant, arguments.scenarios) != ("authors", ["urban"]):
        parser.error("--win-bonus needs --scenarios urban, under the authors' set-up")
    changes = (f"-elite-{elite}" if elite else "") + (f"-bonus-{bonus}" if bonus else "")
    folder = arguments.out / (arguments.variant + changes)
    for name in arguments.scenarios:
        path = str(VARIANTS[arguments.variant] / f"{name}.war")
        scenario = warlang.load(path, set={"WinBonus": bonus} if bonus else {})
        # The runs must be independent, and a sweep would give every setting the same seed.
        settings = enumerate(product(MUTATION_RATES, CROSSOVER_RATES), arguments.seed)
        runs = [
            scenario.evolve(
                method="gp",
                options={"mutation": mutation, "crossover": crossover, "elite": elite},
                generations=arguments.generations or GENERATIONS[name],
                seed=seed,
                workers=arguments.workers,
                out=(out := folder / f"{name}-{mutation}-{crossover}"),
                resume=(out / "run.json").exists(),
                report=False,
            )
            for seed, (mutation, crossover) in settings
        ]
        print(f"{name}: {describe(runs)}", flush=True)


if __name__ == "__main__":
    main()
