"""One controller's wins at the points of a design, and how sure a ratio of them is."""

from collections.abc import Sequence
from functools import cached_property
from math import sqrt
from typing import NamedTuple

import numpy as np
from attrs import frozen

from warlang.games.statistics import Z_95, wilson_interval
from warlang.studies.design import Factor

# Standard errors. A study looks at many things, so the usual two would often find one by luck.
CLEAR = 3.0


class Estimate(NamedTuple):
    """With its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"

    def named(self, name: str, interval: str = "") -> dict[str, object]:
        return {name: self.value, f"{interval or name}_interval": [self.low, self.high]}


@frozen(eq=False)
class Sample:
    factors: Sequence[Factor]
    points: np.ndarray  # [point, factor]
    # [point, repeat, opponent]. Unless the values settle a game, each point is played twice.
    won: np.ndarray

    @cached_property
    def chances(self) -> np.ndarray:
        """By point, the share of its games that were won."""
        return self.won.mean(axis=(1, 2))

    def bins(self, factor: int, most: int) -> np.ndarray:
        """By point."""
        return self.factors[factor].bins(most)[self.points[:, factor]]

    def ratio(self, chosen: np.ndarray | slice = slice(None)) -> Estimate:
        return win_ratio(self.chances[chosen], self.won[0].size)

    def beats(self, other: "Sample", chosen: np.ndarray | slice = slice(None)) -> bool:
        """Whether it is surely better in the same games."""
        return is_clear(self.chances[chosen] - other.chances[chosen], Z_95)


def win_ratio(chances: np.ndarray, games_each: int = 1) -> Estimate:
    """Games at one point tend to end alike, so they count for as many as their spread shows."""
    if not len(chances):
        return Estimate(np.nan, 0.0, 1.0)
    mean, spread = float(chances.mean()), float(chances.var())
    worth = min(mean * (1 - mean) / spread, games_each) if spread else 1
    games = len(chances) * worth
    return Estimate(mean, *wilson_interval(mean * games, games))


def error_of(terms: np.ndarray) -> float:
    """The standard error of their mean."""
    return float(terms.std()) / sqrt(len(terms))


def is_clear(terms: np.ndarray, errors: float = CLEAR) -> bool:
    """Whether their mean is above 0, beyond doubt. Terms that are all alike must be many."""
    doubt = error_of(terms) + float(np.abs(terms).max()) / len(terms)
    return bool(terms.mean() > errors * doubt)


def bin_means(bins: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """An empty bin has 0."""
    return np.bincount(bins, values, size) / np.maximum(np.bincount(bins, minlength=size), 1)
