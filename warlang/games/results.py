"""How games ended."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import overload

import numpy as np
from attrs import define, frozen

from warlang.compiler.model import Model
from warlang.games.statistics import wilson_interval
from warlang.runtime.worlds.game import NO_WINNER
from warlang.runtime.worlds.scores import FITNESS
from warlang.runtime.worlds.setup import Setup


@frozen
class Unit:
    """A survivor. Its position is a cell on a map, and in metres otherwise."""

    id: int
    side: str
    type: str
    x: float
    y: float
    hp: int


@define(eq=False, repr=False)  # A frozen one takes three times as long to make.
class Result:
    ticks: int
    winner: str | None
    fitness: float | None  # None with no `evolve` block
    seed: int | None  # None if it cannot matter
    _setup: Setup
    _survivors: np.ndarray  # SURVIVOR for each unit

    @cached_property
    def units(self) -> tuple[Unit, ...]:
        """The survivors, in id order. Listing them takes as long as playing a small game."""
        setup = self._setup
        return tuple(
            Unit(id, setup.sides[side], setup.types[type].name, tidy(x), tidy(y), int(hp))
            for x, y, hp, id, side, type, _ in self._survivors.tolist()
            if hp > 0
        )

    def _facts(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("ticks", "winner", "units", "fitness")}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self._facts() == other._facts()

    def __hash__(self) -> int:
        return hash(tuple(self._facts().values()))

    def __repr__(self) -> str:
        facts = {**self._facts(), "seed": self.seed}
        return f"Result({', '.join(f'{name}={value!r}' for name, value in facts.items())})"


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
            return list(self._results(index))
        place = range(len(self))[index]
        return next(self._results(slice(place, place + 1)))

    def __iter__(self) -> Iterator[Result]:
        return self._results(slice(None))

    def _results(self, part: slice) -> Iterator[Result]:
        setup, outcomes, has_fitness = self.model.setup, self.outcomes[part], bool(self.model.plan)
        winners = {NO_WINNER: None, **dict(enumerate(setup.sides))}
        columns = outcomes["ticks"], outcomes["winner"], outcomes["scores"][:, FITNESS]
        rows = zip(*(column.tolist() for column in columns), self.survivors[part], strict=True)
        for ticks, winner, score, survivors in rows:
            fitness = tidy(score) if has_fitness else None
            yield Result(ticks, winners[winner], fitness, self.seed, setup, survivors)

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
        return self.wins / max(1, len(self))

    @property
    def win_interval(self) -> tuple[float, float]:
        """The 95% confidence interval of the win ratio, which is exact if no seed matters."""
        if self.seed is None:
            return self.win_ratio, self.win_ratio
        return wilson_interval(self.wins, len(self))

    @property
    def mean_fitness(self) -> float | None:
        return tidy(float(self.outcomes["scores"][:, FITNESS].mean())) if self.model.plan else None
