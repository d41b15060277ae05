"""The experiment of Masek et al. (2019): twelve settings of `method gp` on each of three scenarios.

    python -m warlang.examples.masek_study --out masek

Run it again to go on after a break, or with more generations.
"""

import argparse
from importlib.resources import files
from pathlib import Path

import warlang
from warlang.sweeps import Sweep, SweepRun

GENERATIONS = {"plain": 20_000, "chokepoint": 20_000, "urban": 10_000}
RATES = {"mutation": [0.2, 0.4, 0.6, 0.8], "crossover": [0.4, 0.6, 0.8]}
SCENARIOS = files("warlang.examples.masek")
# What the authors' published code does, and what their paper says.
VARIANTS = {"authors": SCENARIOS / "authors", "text": SCENARIOS}


def last_best(run: SweepRun) -> str:
    """The paper judges a run by the fittest tree of its last generation."""
    last = run.history[-1]
    return "win" if last.top_win_ratio else "loss" if last.top_loss_ratio else "draw"


def describe(name: str, sweep: Sweep) -> str:
    endings = [last_best(run) for run in sweep]
    counts = ", ".join(f"{endings.count(each)} {each}" for each in ("win", "draw", "loss"))
    firsts = sorted(run.first_win for run in sweep if run.first_win)
    return (
        f"{name}: last generation's best: {counts}. {len(firsts)} of {len(sweep)} runs saw a "
        f"winner, first at evaluations {firsts}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("--out", type=Path, default=Path("masek"))
    parser.add_argument("--variant", choices=VARIANTS, default="authors")
    parser.add_argument("--scenarios", nargs="+", choices=list(GENERATIONS), default=GENERATIONS)
    parser.add_argument("--generations", type=int, help="instead of the paper's")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--scheduler", help="the address of a Dask scheduler")
    arguments = parser.parse_args()
    for name in arguments.scenarios:
        sweep = warlang.sweep(
            warlang.load(str(VARIANTS[arguments.variant] / f"{name}.war")),
            method="gp",
            vary=RATES,
            generations=arguments.generations or GENERATIONS[name],
            seed=arguments.seed,
            workers=arguments.workers,
            scheduler=arguments.scheduler,
            out=arguments.out / arguments.variant / name,
            resume=True,
        )
        print(describe(name, sweep), flush=True)


if __name__ == "__main__":
    main()
