"""The seed that a result carries, which says all that is needed to play its game again."""

import operator

from attrs import frozen

from warlang.compiler.model import Model
from warlang.runtime.evaluation.seeds import MAX_SEED, fresh_seed, game_seed

AS_STATED = 0  # the opponent that the `control` lines give; the `evolve` block's count from 1
MOST_GAMES, MOST_OPPONENTS, MOST_JITTER = 2**26, 2**10, 2**6


def chosen(seed: int | None) -> int:
    return fresh_seed() if seed is None else operator.index(seed)


@frozen
class Game:
    """One game of a seed's series. An ordinary seed stands for the first of its training games.

    Any other is packed into a number above `MAX_SEED`. That fits 64 bits if the seed was drawn.
    """

    series: int
    is_held_out: bool = False
    index: int = 0
    opponent: int = AS_STATED
    jitter: int = 0

    @classmethod
    def of(cls, seed: int) -> "Game":
        if seed <= MAX_SEED:
            return cls(seed)
        rest, index = divmod(seed - MAX_SEED - 1, MOST_GAMES)
        rest, is_held_out = divmod(rest, 2)
        rest, opponent = divmod(rest, MOST_OPPONENTS)
        series, jitter = divmod(rest, MOST_JITTER)
        return cls(series, bool(is_held_out), index, opponent, jitter)

    @property
    def seed(self) -> int:
        if self.series <= MAX_SEED and self == Game(self.series):
            return self.series
        rest = (self.series * MOST_JITTER + self.jitter) * MOST_OPPONENTS + self.opponent
        return MAX_SEED + 1 + (rest * 2 + self.is_held_out) * MOST_GAMES + self.index

    @property
    def engine_seed(self) -> int:
        return game_seed(self.series, self.is_held_out, self.index)


def series_of(model: Model, seed: int, jitter: int | None, *, is_held_out: bool) -> Game:
    """The first of many games. By default their starts are moved as a search moves them."""
    if jitter is None:
        jitter = model.plan.jitter if model.plan else 0
    return Game(seed, is_held_out, jitter=operator.index(jitter))
