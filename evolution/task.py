"""What a search is given: a scenario's `evolve` block, a seed, and the means to play it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from attrs import evolve, frozen

from warlang.compiler.genetics.typed_grammar import TypedGrammar, plan_of
from warlang.compiler.methods import OptionValue
from warlang.compiler.model import Model, Plan
from warlang.evolution.circuit import Circuit
from warlang.evolution.cluster import Cluster
from warlang.grammar.problems import WarError
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.lineup import Lineup, seed_matters
from warlang.runtime.evaluation.matches import every_match
from warlang.runtime.evaluation.seeds import derived_seed, training_seeds
from warlang.runtime.program.controller import Node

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
    def of(
        cls, model: Model, seed: int, workers: int | None = None, scheduler: str | None = None
    ) -> "Task":
        plan = plan_of(model)
        if plan.choosing and plan.choosing.unmet:
            raise WarError([plan.choosing.unmet])
        evaluator: Evaluator
        if scheduler:
            evaluator = Cluster(model, workers, scheduler)
        elif model.others:
            evaluator = Circuit(model, workers)
        else:
            evaluator = Evaluator(model.setup, model.code, plan.lineups, workers=workers)
        return cls(model, plan, seed, evaluator, TypedGrammar(model))

    @property
    def seed_matters(self) -> bool:
        """Whether two games in one scenario can differ."""
        return self.plan.against_self or any(
            seed_matters(each.setup, plan_of(each).lineups, self.plan.variation)
            for each in self.model.training_models
        )

    @property
    def scenarios(self) -> int:
        """How many it trains on. A game is in the one that its seed leaves as a remainder."""
        return len(self.model.training_models)

    def alone(self, scenario: int) -> "Task":
        """In one of its scenarios, with that one's productions. It can play, but not breed."""
        if not isinstance(self.evaluator, Circuit):
            return self
        part = self.evaluator.parts[scenario]
        return evolve(self, model=part.model, plan=plan_of(part.model), evaluator=part.evaluator)

    def team_in(self, scenario: int, team: Node) -> Node:
        """The team in the productions of `alone(scenario)`."""
        if not isinstance(self.evaluator, Circuit):
            return team
        return self.evaluator.parts[scenario].translation.team(team)

    @property
    def games_played(self) -> int:
        parts = self.evaluator.parts if isinstance(self.evaluator, Circuit) else ()
        return self.evaluator.games_played + sum(each.evaluator.games_played for each in parts)

    def lineups(self, change: Callable[[Model, Lineup], Lineup]) -> list[int]:
        """The evaluator's numbers for the plan's lineups, each changed in every scenario."""

        def changed(opponent: int, model: Model) -> Lineup:
            return change(model, plan_of(model).lineups[opponent])

        evaluator, opponents = self.evaluator, range(len(self.plan.opponents))
        if isinstance(evaluator, Circuit):
            return [evaluator.add_in_each(partial(changed, each)) for each in opponents]
        return [evaluator.add(changed(each, self.model)) for each in opponents]

    def training_seeds(self, count: int) -> list[int]:
        """At least so many, where the seed matters, and as many in each scenario."""
        each = -(-count // self.scenarios) if self.seed_matters else 1
        seeds = np.array(training_seeds(self.seed, each * self.scenarios), np.uint64)
        return list(self.in_turn(seeds, 0).tolist())

    def fresh_seeds(self, purpose: str, count: int, index: int = 0) -> np.ndarray:
        """Seeds that no other purpose or index has."""
        key = self.key(purpose, index)
        return self.in_turn(np.uint64(key) + np.arange(count, dtype=np.uint64) * SEED_STRIDE, key)

    def in_turn(self, seeds: np.ndarray, first: int) -> np.ndarray:
        """The seeds, each changed a little so that they go round the scenarios."""
        if (count := self.scenarios) == 1:
            return seeds
        # Each lap starts one further on, or sides that take turns would each keep to some maps.
        laps, places = np.divmod(np.arange(len(seeds)), count)
        turns = (first % count + laps + places) % count
        return seeds - seeds % np.uint64(count) + turns.astype(np.uint64)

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
