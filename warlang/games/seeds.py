"""The seed that a result carries, which says all that is needed to play its game again."""

import operator

from attrs import frozen

from warlang.compiler.limits import MAX_JITTER
from warlang.compiler.model import DEFAULT_DRIFT, Model, usual_drift
from warlang.runtime.evaluation.lineup import Variation
from warlang.runtime.evaluation.seeds import MAX_SEED, fresh_seed, game_seed

AS_STATED = 0  # the opponent that the `control` lines give; the `evolve` block's count from 1
MOST_GAMES, MOST_OPPONENTS, MOST_VARIATIONS = 2**26, 2**10, 2**6
NOTHING, DRAWS, DRIFTS = range(3)  # What varies: no number, the ranges, or the times as well


def chosen(seed: int | None) -> int:
    return fresh_seed() if seed is None else operator.index(seed)


@frozen
class Game:
    """One game of a seed's series. An ordinary seed stands for its first training game, as stated.

    Any other is packed into a number above `MAX_SEED`. That fits 64 bits if the seed was drawn.
    """

    series: int
    is_held_out: bool = False
    index: int = 0
    opponent: int = AS_STATED
    jitter: int = 0
    varies: int = NOTHING

    @classmethod
    def of(cls, seed: int) -> "Game":
        if seed <= MAX_SEED:
            return cls(seed)
        rest, index = divmod(seed - MAX_SEED - 1, MOST_GAMES)
        rest, is_held_out = divmod(rest, 2)
        rest, opponent = divmod(rest, MOST_OPPONENTS)
        series, variation = divmod(rest, MOST_VARIATIONS)
        varies, jitter = divmod(variation, MAX_JITTER + 1)
        return cls(series, bool(is_held_out), index, opponent, jitter, varies)

    @property
    def seed(self) -> int:
        if self.series <= MAX_SEED and self == Game(self.series):
            return self.series
        variation = self.varies * (MAX_JITTER + 1) + self.jitter
        rest = (self.series * MOST_VARIATIONS + variation) * MOST_OPPONENTS + self.opponent
        return MAX_SEED + 1 + (rest * 2 + self.is_held_out) * MOST_GAMES + self.index

    @property
    def engine_seed(self) -> int:
        return game_seed(self.series, self.is_held_out, self.index)

    def variation(self, model: Model) -> Variation:
        drift = (model.plan and model.plan.stated_drift) or DEFAULT_DRIFT
        draws = self.varies != NOTHING and has_draws(model)
        return Variation(self.jitter, drift if self.varies == DRIFTS else 0, draws)


def has_draws(model: Model) -> bool:
    return not all(each.is_chosen for each in model.setup.ranges)


def series_of(model: Model, seed: int, jitter: int | None, *, is_held_out: bool) -> Game:
    """The first of many games. By default they vary as those of a search do."""
    plan = model.plan
    usual = plan.variation.jitter if plan else 0
    jitter = usual if jitter is None else operator.index(jitter)
    drifts = plan is not None and usual_drift(plan.stated_drift, jitter) > 0
    varies = DRIFTS if drifts else DRAWS if has_draws(model) else NOTHING
    return Game(seed, is_held_out, jitter=jitter, varies=varies)
