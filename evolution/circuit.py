"""Plays a search's games in several scenarios, so that no search need know of them.

A game's seed says which scenario it is in, as it says what its ranges draw. Teams and lineups are
numbered as in the first scenario.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from attrs import evolve, frozen

from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.model import Model
from warlang.compiler.scenarios import numbers_in, seats
from warlang.runtime.evaluation.dealing import NOT_GIVEN
from warlang.runtime.evaluation.evaluator import NONE_GIVEN, Evaluator
from warlang.runtime.evaluation.lineup import Lineup
from warlang.runtime.evaluation.matches import OUTCOME, Played
from warlang.runtime.evaluation.worker_pool import WorkerPool
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import NODE, Genomes, decode, encode
from warlang.runtime.scripting.learning import Episodes, learn_episodes
from warlang.runtime.worlds.game import SURVIVOR

NOTES = ("dormant", "unfailing")


class Translation:
    """From the first scenario's productions, and its numbers for names, to another's."""

    def __init__(self, first: Model, other: Model) -> None:
        numbers, count = numbers_in(other, first), len(first.productions)
        # What has no number there is never played, but `size` may count it.
        self.productions = np.array([numbers.get(n, Kind.NEVER) for n in range(count)], np.int32)
        self.values: dict[int, np.ndarray] = {}  # by literal, for names that are in another order
        for number, own in numbers.items():
            mine, its = first.productions[number].domain, other.productions[own].domain
            if mine and its and mine.names != its.names:
                places = [its.names.index(each) if each in its.names else 0 for each in mine.names]
                self.values[number] = np.array(places)
        self.is_same = (
            not self.values
            and all(n == own for n, own in numbers.items())
            and count <= len(other.productions)
        )

    def nodes(self, nodes: np.ndarray) -> np.ndarray:
        if self.is_same:
            return nodes
        copy = np.frombuffer(bytearray(nodes.data), NODE)
        copy["production"] = self.productions[nodes["production"]]
        for literal, values in self.values.items():
            found = nodes["production"] == literal
            copy["value"][found] = values[nodes["value"][found].astype(np.int64)]
        return copy

    def team(self, team: Node) -> Node:
        return team if self.is_same else decode(self.nodes(encode(team)))


@frozen(eq=False)
class Part:
    """One scenario of a search."""

    model: Model
    evaluator: Evaluator  # its first lineups are its plan's
    translation: Translation


@frozen(eq=False)
class Leg:
    """Matches in one scenario, in its own numbers."""

    part: Part
    teams: Genomes
    matches: np.ndarray
    given: np.ndarray


class Circuit(Evaluator):
    """Whatever is asked of it other than games is done in the first scenario."""

    def __init__(self, model: Model, workers: int | None) -> None:
        super().__init__(model.setup, model.code, plan_of(model).lineups, workers=workers)
        self.parts: list[Part] = []
        for each in (evolve(model, others=()), *(other.model for other in model.others)):
            pool = WorkerPool(each.setup, each.code, workers) if self.parts else self.pool
            pool.threads = self.threads
            evaluator = Evaluator(each.setup, each.code, plan_of(each).lineups, workers=pool)
            self.parts.append(Part(each, evaluator, Translation(model, each)))
        self.trained = self.parts[: len(model.training_models)]
        # For each of its lineups, the number of that in each scenario.
        self.numbers = [(number,) * len(self.trained) for number in range(len(self.lineups))]

    def add(self, lineup: Lineup) -> int:
        if len(self.trained) == 1:
            return self.add_in_each(lambda _: lineup)
        if lineup not in self.lineups:
            raise ValueError("each scenario needs a lineup of its own, as `Task.lineups` gives it")
        return self.lineups.index(lineup)

    def add_in_each(self, make: Callable[[Model], Lineup]) -> int:
        numbers = tuple(each.evaluator.add(make(each.model)) for each in self.trained)
        if numbers not in self.numbers:
            self.numbers.append(numbers)
            self.take_lineups([*self.lineups, make(self.parts[0].model)])
        return self.numbers.index(numbers)

    def shares(self, seeds: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """Each scenario that has any of these games, with their places."""
        scenarios = (seeds % np.uint64(len(self.trained))).astype(np.int64)
        for number in np.flatnonzero(np.bincount(scenarios)).tolist():
            yield number, np.flatnonzero(scenarios == number)

    def play_matches(
        self,
        teams: Genomes,
        matches: np.ndarray,
        *,
        survivors: bool = False,
        trace: bool = False,
        given: np.ndarray = NONE_GIVEN,
    ) -> Played:
        flat, numbers = matches.ravel(), np.array(self.numbers)
        nodes, shares, legs = teams.nodes[: teams.starts[-1]], dict(self.shares(flat["seed"])), []
        for number, places in shares.items():
            own, part = flat.take(places), self.parts[number]
            own["lineup"] = numbers[own["lineup"], number]
            choices = self.given_in(part, given[places]) if given.size else given
            legs.append(
                Leg(part, Genomes(part.translation.nodes(nodes), teams.starts), own, choices)
            )
        results = self.play_legs(legs, survivors, trace)
        room = max((each.survivors.shape[1] for each in results), default=0)
        outcomes, units = np.zeros(len(flat), OUTCOME), np.zeros((len(flat), room), SURVIVOR)
        for places, leg, played in zip(shares.values(), legs, results, strict=True):
            outcomes.put(places, played.outcomes)
            if survivors:
                units[places, : played.survivors.shape[1]] = played.survivors
            for note in NOTES if trace and leg.teams.nodes is not nodes else ():
                nodes[note] &= leg.teams.nodes[note]
        return Played(outcomes.reshape(matches.shape), units.reshape(*matches.shape, room))

    def play_legs(self, legs: Sequence[Leg], survivors: bool, trace: bool) -> list[Played]:
        return [
            leg.part.evaluator.play_matches(
                leg.teams, leg.matches, survivors=survivors, trace=trace, given=leg.given
            )
            for leg in legs
        ]

    def given_in(self, part: Part, given: np.ndarray) -> np.ndarray:
        """A choice holds for the range of that name, if it has the same values."""
        choices = np.full((len(given), len(part.model.setup.ranges)), NOT_GIVEN)
        for own, first in product(part.model.setup.ranges, self.setup.ranges):
            if (own.name, own.values[: own.count]) == (first.name, first.values[: first.count]):
                choices[:, own.index] = given[:, first.index]
        return choices

    def learn(self, team: np.ndarray, *, lineup: int, seeds: np.ndarray, **how: Any) -> Episodes:
        """As `learn_episodes`, with tallies for the team's seats alone."""
        shares, learned = dict(self.shares(seeds)), []
        for number, places in shares.items():
            part, own = self.parts[number], self.numbers[lineup][number]
            nodes = part.translation.nodes(team)
            episodes = learn_episodes(part.evaluator, nodes, lineup=own, seeds=seeds[places], **how)
            learned.append((episodes, seats(part.evaluator.lineups[own])))
        order = np.concatenate(list(shares.values())).argsort()
        tallies, fallbacks = (
            {
                index: np.concatenate([getattr(n, name)[own[seat]] for n, own in learned])[order]
                for seat, index in seats(self.lineups[lineup]).items()
            }
            for name in ("tallies", "fallbacks")
        )
        winners = np.concatenate([each.winners for each, _ in learned])[order]
        fitness = np.concatenate([each.fitness for each, _ in learned])[order]
        return Episodes(winners, fitness, tallies, fallbacks)
