"""Where a study plays: points that fill the space of the ranges evenly.

A point has a *level* of each factor, which is the rank of its value among those of the range.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from attrs import frozen
from scipy.stats import qmc

from warlang.runtime.evaluation.seeds import derived_seed
from warlang.runtime.worlds.ranges import Range

BLOCK = 1 << 12  # points made at a time


@frozen(eq=False)
class Factor:
    range: Range

    @property
    def name(self) -> str:
        return self.range.name

    @property
    def count(self) -> int:
        return self.range.count

    @property
    def is_number(self) -> bool:
        return type(self.range.values[0]) in (int, float)

    @cached_property
    def choices(self) -> np.ndarray:
        """By level."""
        values = self.range.values[: self.count]
        return np.argsort(np.array(values)) if self.is_number else np.arange(self.count)

    @cached_property
    def values(self) -> np.ndarray:
        """By level. A point has two columns."""
        return np.array(self.range.values[: self.count])[self.choices]

    def text(self, level: int) -> str:
        return self.range.text(int(self.choices[level]))

    def bins(self, most: int) -> np.ndarray:
        """By level, the number of its bin. Neighbours share one if there are too many."""
        return np.arange(self.count) * min(most, self.count) // self.count

    def labels(self, most: int) -> list[str]:
        """Of those bins, without the unit."""
        bins, unit = self.bins(most), f" {self.range.unit}"
        firsts = np.flatnonzero(np.diff(bins, prepend=-1))
        ends = np.column_stack([firsts, np.append(firsts[1:], self.count) - 1]).tolist()
        return ["..".join(dict.fromkeys(map(self.text, each))).replace(unit, "") for each in ends]

    @property
    def heading(self) -> str:
        return self.name + f" ({self.range.unit})" * bool(self.range.unit)


def sobol_points(factors: Sequence[Factor], count: int, seed: int, purpose: str) -> np.ndarray:
    """Levels by [point, factor]. Asking for more only adds to the end."""
    sequence = qmc.Sobol(max(len(factors), 1), seed=derived_seed(seed, purpose))
    counts = np.array([each.count for each in factors])
    blocks = ((sequence.random(BLOCK) * counts).astype(np.int32) for _ in range(0, count, BLOCK))
    return np.concatenate(list(blocks))[:count]


def choices_at(factors: Sequence[Factor], points: np.ndarray) -> np.ndarray:
    choices = np.empty_like(points)
    for index, factor in enumerate(factors):
        choices[:, index] = factor.choices[points[:, index]]
    return choices
