"""What a search is given: a scenario's `evolve` block, a seed, and the means to play it."""

from collections.abc import Mapping, Sequence

import numpy as np
from attrs import frozen

from warlang.compiler.genetics.typed_grammar import TypedGrammar, plan_of
from warlang.compiler.methods import OptionValue
from warlang.compiler.model import Model, Plan
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.lineup import seed_matters
from warlang.runtime.evaluation.matches import every_match
from warlang.runtime.evaluation.seeds import derived_seed, training_seeds

# Streams step by SplitMix64's constant, so seeds must step by another.
SEED_STRIDE = np.uint64(0xD1342543DE82EF95)


@frozen(eq=False)
class Task:
    model: Model
    plan: Plan
    seed: int
    evaluator: Evaluator  # its first lineups are the plan's
    grammar: TypedGrammar

    @classmethod
    def of(cls, model: Model, seed: int, workers: int | None = None) -> "Task":
        plan = plan_of(model)
        evaluator = Evaluator(model.setup, model.code, plan.lineups, workers=workers)
        return cls(model, plan, seed, evaluator, TypedGrammar(model))

    @property
    def seed_matters(self) -> bool:
        plan = self.plan
        return plan.against_self or seed_matters(self.model.setup, plan.lineups, plan.variation)

    def training_seeds(self, count: int) -> list[int]:
        return training_seeds(self.seed, count if self.seed_matters else 1)

    def fresh_seeds(self, purpose: str, count: int, index: int = 0) -> np.ndarray:
        """Seeds that no other purpose or index has."""
        return np.uint64(self.key(purpose, index)) + np.arange(count, dtype=np.uint64) * SEED_STRIDE

    def games(
        self, seeds: Sequence[int] | np.ndarray, lineups: Sequence[int] | None = None
    ) -> np.ndarray:
        """A MATCH for each seed in each of these lineups, or else the plan's, by lineup."""
        numbers = range(len(self.plan.lineups)) if lineups is None else lineups
        games = every_match(numbers, 1, seeds, self.plan.variation).ravel()
        games["side"] = self.plan.side
        return games

    def games_by_seed(
        self, seeds: Sequence[int] | np.ndarray, lineups: Sequence[int] | None = None
    ) -> np.ndarray:
        """The same games a seed at a time, so that even the first few meet every opponent."""
        return self.games(seeds, lineups).reshape(-1, len(seeds)).T.ravel()

    def key(self, purpose: str, index: int = 0) -> int:
        return derived_seed(self.seed, purpose, index)

    def number(self, option: str) -> float:
        return number_in(self.plan.options, option)


def number_in(options: Mapping[str, OptionValue], name: str) -> float:
    value = options[name]
    assert isinstance(value, int | float)
    return float(value)
