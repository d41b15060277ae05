"""The whole study of Kop et al. (2015), on warlang's air world.

    python kop_study.py --out study

It evolves the weakened rule bases against each of red's six tactics, combines the results, tests
the paper's three hypotheses, and draws its four figures.
"""

import argparse
import json
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import ttest_ind

import warlang

TACTICS = ("Default", "DefaultAlt", "Evasive", "EvasiveAlt", "CloseRange", "CloseRangeAlt")
SIZES = {"lead": 31, "wingman": 32}
COLLAPSE = 0.05  # a run has collapsed if its last generation wins less often than this

# The `learn` constants and the method's options that each reading of the paper sets.
PLAIN_OPTIONS = {"merit": "weight", "unfired": "kept", "revival": 0, "result": "bred"}
READINGS = {"default": ("", {}), "plain": ("gain 100, loss 50, even 0.5", PLAIN_OPTIONS)}

Team = Mapping[str, warlang.Controller]  # a rule base for each role


@dataclass(frozen=True)
class Budget:
    runs: int  # of EDS, against each tactic
    generations: int
    eds_episodes: int
    eds_encounters: int
    episodes: int  # of validation, against each tactic
    encounters: int


PAPER = Budget(10, 30, 10, 50, 100, 250)
TINY = Budget(2, 3, 2, 10, 4, 30)


class Study:
    def __init__(self, reading: str, budget: Budget, seed: int, workers: int | None) -> None:
        constants, self.options = READINGS[reading]
        text = files("warlang.examples").joinpath("air.war").read_text("utf-8")
        text = text.replace("learn blue {", "learn blue {\n" + constants)
        self.scenario = warlang.loads("use air_starter\n" + text)
        self.budget, self.workers = budget, workers
        self.seeds = np.random.default_rng(seed)

    def next_seed(self) -> int:
        return int(self.seeds.integers(2**62))

    def written(self, kind: str) -> Team:
        return {role: self.scenario.controllers[role.title() + kind] for role in SIZES}

    def run(self, tactic: str, seed: int, **options: str) -> warlang.Run:
        sizes = {"episodes": self.budget.eds_episodes, "encounters": self.budget.eds_encounters}
        return self.scenario.evolve(
            against=tactic,
            options=self.options | sizes | options,
            generations=self.budget.generations,
            seed=seed,
            workers=self.workers,
        )

    def evolve(self, tactic: str) -> list[warlang.Run]:
        """Only the best run's rules are used, so the others need no review."""
        print(f"evolving against {tactic}", file=sys.stderr)
        return [self.run(tactic, self.next_seed(), result="bred") for _ in range(self.budget.runs)]

    def best(self, tactic: str, runs: list[warlang.Run]) -> warlang.Run:
        fittest = max(runs, key=lambda run: run.fitness)
        return fittest if "result" in self.options else self.run(tactic, fittest.seed)

    def validate(self, name: str, teams: Mapping[str, Team]) -> list[warlang.Learning]:
        """Plain dynamic scripting against each tactic, with the team that is given for it."""
        print(f"validating the {name} bases", file=sys.stderr)
        return [
            self.scenario.learn(
                controllers=team,
                against=tactic,
                episodes=self.budget.episodes,
                encounters=self.budget.encounters,
                seed=self.next_seed(),
                workers=self.workers,
            )
            for tactic, team in teams.items()
        ]


def combined(runs: list[warlang.Run]) -> Team:
    return {
        role: warlang.combine(
            [run.controllers[role] for run in runs], keep=size, name=f"{role.title()}Combined"
        )
        for role, size in SIZES.items()
    }


def welch(first: list[warlang.Learning], second: list[warlang.Learning]) -> dict[str, float]:
    """A sample is one episode's final win ratio, averaged over the tactics."""
    samples = [np.mean([each.final_win_ratios for each in one], axis=0) for one in (first, second)]
    test = ttest_ind(*samples, equal_var=False)
    difference = samples[0].mean() - samples[1].mean()
    return {"difference": difference, "t": test.statistic, "p": test.pvalue}


def summary_of(runs: list[warlang.Run]) -> dict[str, float]:
    last = np.array([run.history.win_ratio[-1] for run in runs])
    return {
        "first": float(np.mean([run.history.win_ratio[0] for run in runs])),
        "mean": last.mean(),
        "best": last.max(),
        "worst": last.min(),
        "collapsed": int((last < COLLAPSE).sum()),
    }


def smoothed(values: np.ndarray, window: int) -> list[float]:
    return [values[max(0, end - window) : end].mean() for end in range(1, len(values) + 1)]


def plot(path: Path, title: str, x_label: str, curves: Mapping[str, Any]) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot(title=title, xlabel=x_label, ylabel="blue's win ratio", ylim=(0, 1))
    for (label, curve), style, marker in zip(curves.items(), cycle(("-", "--")), "os^vDx"):
        x, every = np.arange(1, len(curve) + 1), max(1, len(curve) // 10)
        axes.plot(x, curve, style, marker=marker, markevery=every, markersize=5, label=label)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=130)


def draw_figures(
    out: Path, runs: Mapping[str, list[warlang.Run]], learned: Mapping[str, list[warlang.Learning]]
) -> None:
    ratios = {name: np.array([run.history.win_ratio for run in runs[name]]) for name in runs}
    means = {name: each.mean(axis=0) for name, each in ratios.items()}
    bests = {name: smoothed(each[each[:, -1].argmax()], 3) for name, each in ratios.items()}
    plot(out / "mean-runs.png", "Mean of the EDS runs", "generation", means)
    plot(out / "best-runs.png", "Best EDS run, smoothed over 3", "generation", bests)
    curves = {name: np.mean([each.curve for each in learned[name]], axis=0) for name in learned}
    for figure, names in {
        "validation": ("weakened", "starter", "combined"),
        "generalisation": ("combined", "partly combined"),
    }.items():
        title = f"{figure.title()}: dynamic scripting, mean of six tactics"
        plot(out / f"{figure}.png", title, "encounter", {name: curves[name] for name in names})


def carry_out(study: Study, out: Path) -> dict[str, Any]:
    runs = {tactic: study.evolve(tactic) for tactic in TACTICS}
    best = {tactic: study.best(tactic, runs[tactic]) for tactic in TACTICS}
    whole = combined(list(best.values()))
    teams = {
        "weakened": dict.fromkeys(TACTICS, study.written("Weakened")),
        "starter": dict.fromkeys(TACTICS, study.written("Starter")),
        "combined": dict.fromkeys(TACTICS, whole),
        "partly combined": {
            unseen: combined([run for tactic, run in best.items() if tactic != unseen])
            for unseen in TACTICS
        },
    }
    learned = {name: study.validate(name, each) for name, each in teams.items()}
    draw_figures(out, runs, learned)
    (out / "combined.war").write_text(
        "\n".join(["use air_combat\n", *map(str, whole.values())]), "utf-8"
    )
    pairs = [("combined", other) for other in ("weakened", "starter", "partly combined")]
    return {
        "evolution": {tactic: summary_of(runs[tactic]) for tactic in TACTICS},
        "validation": {
            name: dict(zip(TACTICS, (each.win_ratio for each in results), strict=True))
            | {"mean": np.mean([each.win_ratio for each in results])}
            for name, results in learned.items()
        },
        "tests": {
            f"{first} v {second}": welch(learned[first], learned[second])
            for first, second in [*pairs, ("starter", "weakened")]
        },
    }


def print_table(title: str, rows: Mapping[str, Mapping[str, float]]) -> None:
    print(f"\n{title:28}" + "".join(f"{column:>14}" for column in next(iter(rows.values()))))
    for name, row in rows.items():
        print(f"{name:28}" + "".join(f"{value:14.3g}" for value in row.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description="Rerun the study of Kop et al. (2015).")
    parser.add_argument("--out", type=Path, default=Path("study"), help="a new folder")
    parser.add_argument("--reading", choices=READINGS, default="default")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--tiny", action="store_true", help="a budget of seconds, to try it out")
    arguments = parser.parse_args()
    if arguments.out.exists() and any(arguments.out.glob("*")):
        parser.error(f"{arguments.out} is not empty: name a new folder with --out")
    arguments.out.mkdir(parents=True, exist_ok=True)
    began, budget = time.perf_counter(), TINY if arguments.tiny else PAPER
    study = Study(arguments.reading, budget, arguments.seed, arguments.workers)
    results = carry_out(study, arguments.out)
    (arguments.out / "results.json").write_text(json.dumps(results, indent=2), "utf-8")
    for title, rows in results.items():
        print_table(title, rows)
    print(f"\nWrote {arguments.out} in {time.perf_counter() - began:.0f} s.")


if __name__ == "__main__":
    main()
