"""How near a study comes to answers that are known, and how often its intervals hold them.

Wins are drawn from a stated chance over a grid, so the true shares are sums over that grid.
"""

from collections.abc import Iterator

import numpy as np
from harness import make_parser, size

from warlang.runtime.worlds.ranges import Range
from warlang.studies.design import Factor, sobol_points
from warlang.studies.findings import Findings, findings_of
from warlang.studies.samples import Estimate, Sample

COUNTS = (10, 21, 5, 9, 7)  # The last constant does nothing.
A, B, C, D, _ = np.meshgrid(*(np.linspace(0, 1, each) for each in COUNTS), indexing="ij")
X, Y, Z = (np.pi * (2 * each - 1) for each in (A, B, D))
CHANCES = {
    "smooth": 1 / (1 + np.exp(6 * A + 4 * B * C + D - 5)),
    "a corner": 0.9 - 0.8 * ((A > 0.6) & (C == 1)),
    "only together": 0.15 + 0.7 * ((A > 0.5) ^ (B > 0.5)),
    "Ishigami's": (np.sin(X) + 7 * np.sin(Y) ** 2 + 0.1 * Z**4 * np.sin(X) + 11) / 29,
    "faint": 0.35 + 0.2 * A + 0.1 * B,
}
FACTORS = [
    Factor(Range(index, "ABCDE"[index], tuple(range(count)), count, 0))
    for index, count in enumerate(COUNTS)
]


def studied(chance: np.ndarray, games: int, seed: int) -> Findings:
    rng, points = np.random.default_rng(seed), sobol_points(FACTORS, games // 2, seed, "design")

    def play(at: np.ndarray) -> np.ndarray:
        return (rng.random(len(at)) < chance[tuple(at.T)])[None, :, None]

    won = play(points.repeat(2, axis=0))
    sample = Sample(FACTORS, points, won.reshape(-1, 2, 1))
    return findings_of([""], [sample], won, seed, lambda _, at: play(at))[0]


def shares(chance: np.ndarray, found: Findings) -> Iterator[tuple[Estimate, float]]:
    """Each of the four constants that may matter, with the truth."""
    for name, first_order, total in (each for each in found.factors if each.name != "E"):
        axis = "ABCDE".index(name)
        yield first_order, along(chance, axis).var() / chance.var()
        yield total, chance.var(axis).mean() / chance.var()


def along(chance: np.ndarray, axis: int) -> np.ndarray:
    return np.moveaxis(chance, axis, 0).reshape(COUNTS[axis], -1).mean(axis=1)


def evens(chance: np.ndarray, found: Findings) -> Iterator[tuple[Estimate, float]]:
    for each in found.even:
        gaps = along(chance, "ABCDE".index(each.name)) - 0.5
        lefts = np.flatnonzero((gaps[:-1] < 0) != (gaps[1:] < 0))
        places = lefts + gaps[lefts] / (gaps[lefts] - gaps[lefts + 1])
        yield each.at, min(places, key=lambda at: abs(at - each.at.value), default=np.nan)


def held(pairs: list[tuple[Estimate, float]]) -> str:
    inside = [each.low - 1e-9 <= truth <= each.high + 1e-9 for each, truth in pairs]
    return f"{np.mean(inside):.0%}" if pairs else "-"


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--games", type=int, default=size(10_000, 300))
    parser.add_argument("--runs", type=int, default=size(20, 1))
    arguments = parser.parse_args()
    print("| chance | mean error of a share | worst | shares held | even values held | idle is 0 |")
    print("| --- " * 6 + "|")
    for name, chance in CHANCES.items():
        runs = [studied(chance, arguments.games, seed) for seed in range(1, arguments.runs + 1)]
        pairs = [each for run in runs for each in shares(chance, run) if each[1] > 1e-9]
        errors = [abs(each.value - truth) for each, truth in pairs]
        idle = sum(not e.total.value for run in runs for e in run.factors if e.name == "E")
        even = held([each for run in runs for each in evens(chance, run)])
        cells = name, f"{np.mean(errors):.3f}", f"{max(errors):.2f}", held(pairs), even
        print("|", " | ".join([*cells, f"{idle} of {len(runs)}"]), "|", flush=True)


if __name__ == "__main__":
    main()
