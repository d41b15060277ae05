"""How games ended."""

from collections.abc import Sequence
from functools import cached_property
from typing import overload

import numpy as np
from attrs import field, frozen

from warlang.compiler.model import Model
from warlang.runtime.game import NO_WINNER
from warlang.runtime.scores import FITNESS
from warlang.statistics import wilson_interval


@frozen
class Unit:
    """A survivor. Its position is a cell on a map, and in metres otherwise."""

    id: int
    side: str
    type: str
    x: float
    y: float
    hp: int


@frozen
class Result:
    ticks: int
    winner: str | None
    units: tuple[Unit, ...]  # the survivors, in id order
    fitness: float | None  # None with no `evolve` block
    seed: int | None = field(default=None, eq=False)  # None if it cannot matter


def tidy(number: float) -> float:
    """A whole number as an int, so that it prints without `.0`."""
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


@frozen(eq=False, repr=False)
class Results(Sequence[Result]):
    """Many games. A `Result` is made only when it is asked for."""

    model: Model
    side: int  # whose wins are counted
    outcomes: np.ndarray  # OUTCOME
    survivors: np.ndarray  # SURVIVOR[game, unit]
    seed: int | None

    def __len__(self) -> int:
        return len(self.outcomes)

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> list[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | list[Result]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        setup, outcome = self.model.setup, self.outcomes[index]
        pairs = zip(setup.recruits, self.survivors[index].tolist(), strict=False)
        units = tuple(
            Unit(id, setup.sides[unit.side], setup.types[unit.type].name, tidy(x), tidy(y), int(hp))
            for id, (unit, (x, y, hp)) in enumerate(pairs)
            if hp > 0
        )
        winner = None if outcome["winner"] == NO_WINNER else setup.sides[outcome["winner"]]
        fitness = tidy(float(outcome["scores"][FITNESS])) if self.model.plan else None
        return Result(int(outcome["ticks"]), winner, units, fitness, self.seed)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<Results: {self.wins} won, {self.draws} drawn, {self.losses} lost>"

    @cached_property
    def wins(self) -> int:
        return int(np.count_nonzero(self.outcomes["winner"] == self.side))

    @cached_property
    def draws(self) -> int:
        return int(np.count_nonzero(self.outcomes["winner"] == NO_WINNER))

    @property
    def losses(self) -> int:
        return len(self) - self.wins - self.draws

    @property
    def win_ratio(self) -> float:
        return self.wins / len(self)

    @property
    def win_interval(self) -> tuple[float, float]:
        """The 95% confidence interval of the win ratio, which is exact if no seed matters."""
        if self.seed is None:
            return self.win_ratio, self.win_ratio
        return wilson_interval(self.wins, len(self))

    @property
    def mean_fitness(self) -> float | None:
        return tidy(float(self.outcomes["scores"][:, FITNESS].mean())) if self.model.plan else None
