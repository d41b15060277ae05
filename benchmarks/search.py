"""How often and how soon each method finds a winning tree, on the paper's maps and altered ones."""

import argparse
import random
from collections.abc import Callable
from importlib.resources import files
from math import inf
from statistics import median_low

import numpy as np

import warlang

BUDGETS = {"plain": 500_000, "chokepoint": 500_000, "urban": 250_000}
NEW_WALLS = 10
LARGEST_SHIFT = 3


def turned(cells: np.ndarray, seed: int) -> np.ndarray:
    """One of the seven other ways to turn and flip the map, which change how paths break ties."""
    way = 1 + seed % 7
    return np.rot90(np.fliplr(cells) if way >= 4 else cells, way)


def edited(cells: np.ndarray, seed: int) -> np.ndarray:
    """Turned, with some new walls, and with blue's fighters moved together by a few cells."""
    chance, cells = random.Random(seed), turned(cells, seed).copy()
    fighters = np.argwhere(np.isin(cells, list("HLR")))
    letters = cells[*fighters.T]
    cells[*fighters.T] = "."
    steps = range(-LARGEST_SHIFT, LARGEST_SHIFT + 1)
    placings = [fighters + np.array([y, x]) for y in steps for x in steps if x or y]
    inside = [each for each in placings if each.min() >= 0 and (each < cells.shape).all()]
    cells[*chance.choice([each for each in inside if (cells[*each.T] == ".").all()]).T] = letters
    # A wall with only open cells around it can never close a way.
    for _ in range(NEW_WALLS):
        windows = np.lib.stride_tricks.sliding_window_view(cells == ".", (3, 3))
        y, x = chance.choice(np.argwhere(windows.all(axis=(2, 3))).tolist())
        cells[y + 1, x + 1] = "#"
    return cells


LAYOUTS: dict[str, Callable[[np.ndarray, int], np.ndarray]] = {
    "original": lambda cells, _: cells,
    "turned": turned,
    "edited": edited,
}


def scenario_for(name: str, layout: str, seed: int) -> warlang.Scenario:
    text = (files("warlang.examples.masek") / f"{name}.war").read_text("utf-8")
    before, picture, after = text.split('"""')
    cells = LAYOUTS[layout](np.array([list(row) for row in picture.split()]), seed)
    rows = "\n".join(map("".join, cells))
    return warlang.loads(f'{before}"""\n{rows}\n"""{after}', name=f"{name}.war")


def first_win(name: str, layout: str, method: str, seed: int, workers: int | None) -> float:
    run = scenario_for(name, layout, seed).evolve(
        seed=seed, method=method, until_win=True, evaluations=BUDGETS[name], workers=workers
    )
    return run.first_win or inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=["elites", "gp"])
    parser.add_argument("--layouts", nargs="+", choices=list(LAYOUTS), default=list(LAYOUTS))
    parser.add_argument("--scenarios", nargs="+", choices=list(BUDGETS), default=list(BUDGETS))
    parser.add_argument("--runs", type=int, default=12)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.runs)
    print("| method | scenario | layout | wins | median first win | slowest |")
    print("| --- " * 6 + "|")
    for method in arguments.methods:
        for name in arguments.scenarios:
            for layout in arguments.layouts:
                firsts = [first_win(name, layout, method, s, arguments.workers) for s in seeds]
                wins = f"{sum(each < inf for each in firsts)} of {len(firsts)}"
                figures = ["-" if n == inf else f"{n:,}" for n in (median_low(firsts), max(firsts))]
                print("|", " | ".join([method, name, layout, wins, *figures]), "|", flush=True)


if __name__ == "__main__":
    main()
