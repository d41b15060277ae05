"""Plays a search's games in several scenarios, so that no search need know of them.

A game's seed says which scenario it is in, as it says what its ranges draw. Teams and lineups are
numbered as in the first scenario.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve, frozen

from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.model import Model
from warlang.compiler.scenarios import numbers_in, seats
from warlang.runtime.evaluation.evaluator import NONE_GIVEN, Evaluator
from warlang.runtime.evaluation.lineup import Lineup, Variation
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
    """Some games in one scenario, in its own numbers."""

    scenario: int
    games: int
    play: Callable[[Evaluator], Any]  # given that scenario's evaluator, wherever it is


def play_noting(evaluator: Evaluator, teams: Genomes, **how: Any) -> tuple[Played, np.ndarray]:
    """With the nodes, on which the games leave their notes."""
    return evaluator.play_matches(teams, **how), teams.nodes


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

    def hands_for(self, games: int) -> int:
        """Among how many other processes so many games are to be shared."""
        return 0

    def shares(self, seeds: np.ndarray, hands: int) -> list[tuple[int, np.ndarray]]:
        """The places of each scenario's games, in a share for each hand."""
        scenarios, shares = (seeds % np.uint64(len(self.trained))).astype(np.int64), []
        for scenario in np.flatnonzero(np.bincount(scenarios)).tolist():
            places = np.flatnonzero(scenarios == scenario)
            # The games of one seed are about as long, so they are dealt round.
            places = places[seeds[places].argsort(kind="stable")] if hands else places
            count = min(max(hands, 1), len(places))
            shares += [(scenario, places[first::count]) for first in range(count)]
        return shares

    def play_legs(self, legs: Sequence[Leg], hands: int) -> list[Any]:
        return [leg.play(self.parts[leg.scenario].evaluator) for leg in legs]

    def play_matches(
        self,
        teams: Genomes,
        matches: np.ndarray,
        *,
        survivors: bool = False,
        trace: bool = False,
        given: np.ndarray = NONE_GIVEN,
    ) -> Played:
        assert not given.size, "each scenario has ranges of its own"
        flat, numbers, hands = matches.ravel(), np.array(self.numbers), self.hands_for(matches.size)
        nodes, shares, legs = teams.nodes[: teams.starts[-1]], self.shares(flat["seed"], hands), []
        for scenario, places in shares:
            own, part = flat.take(places), self.parts[scenario]
            own["lineup"] = numbers[own["lineup"], scenario]
            play = partial(
                play_noting,
                teams=Genomes(part.translation.nodes(nodes), teams.starts),
                matches=own,
                survivors=survivors,
                trace=trace,
            )
            legs.append(Leg(scenario, len(places), play))
        results = self.play_legs(legs, hands)
        room = max((each.survivors.shape[1] for each, _ in results), default=0)
        outcomes, units = np.zeros(len(flat), OUTCOME), np.zeros((len(flat), room), SURVIVOR)
        for (_, places), (played, noted) in zip(shares, results, strict=True):
            outcomes.put(places, played.outcomes)
            if survivors:
                units[places, : played.survivors.shape[1]] = played.survivors
            for note in NOTES if trace and noted is not nodes else ():
                nodes[note] &= noted[note]
        return Played(outcomes.reshape(matches.shape), units.reshape(*matches.shape, room))

    def learn(
        self,
        team: np.ndarray,
        *,
        lineup: int,
        seeds: np.ndarray,
        encounters: int,
        variation: Variation,
    ) -> Episodes:
        """As `learn_episodes`, with tallies for the team's seats alone."""
        hands = self.hands_for(len(seeds) * encounters)
        shares, legs, seated = self.shares(np.asarray(seeds, np.uint64), hands), [], []
        for scenario, places in shares:
            part, own = self.parts[scenario], self.numbers[lineup][scenario]
            play = partial(
                learn_episodes, team=part.translation.nodes(team), lineup=own,
                seeds=np.take(seeds, places), encounters=encounters, variation=variation,
            )  # fmt: skip
            legs.append(Leg(scenario, len(places) * encounters, play))
            seated.append(seats(part.evaluator.lineups[own]))
        learned = list(zip(self.play_legs(legs, hands), seated, strict=True))
        order = np.concatenate([places for _, places in shares]).argsort()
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
