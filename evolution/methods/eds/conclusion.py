"""From the best generations to a result that an instructor can read."""

from collections.abc import Mapping, Sequence
from itertools import compress
from random import Random

import numpy as np
from attrs import evolve, field, frozen

from warlang.evolution.methods.eds.bases import Base
from warlang.evolution.methods.eds.episodes import episode_round, scripting_of, tallies_by_member
from warlang.evolution.methods.eds.review import review
from warlang.evolution.methods.eds.scripts import (
    Script,
    Scripts,
    fallbacks,
    in_order,
    ordinary,
    team_of,
)
from warlang.evolution.methods.eds.trials import ScriptTrials
from warlang.evolution.rounds import Asking, Scored
from warlang.evolution.rules.lineage import Lineage
from warlang.evolution.rules.meanings import Meanings
from warlang.evolution.rules.tidying import distinct, tidied_rule, without_dead
from warlang.evolution.search import Champion
from warlang.evolution.task import Task
from warlang.evolution.trimming.trials import Gain
from warlang.runtime.program.controller import Node

CONFIRMING_ROUNDS = 2  # times a generation's episodes, for each team that might be the result


@frozen
class Revision(Champion):
    """A result of this method, with what became of the rules that it started from."""

    lineages: tuple[Lineage, ...] = ()  # for each member
    is_bred: bool = False  # so its rules are neither the start's nor the review's
    refused: Mapping[tuple[int, Node], Gain] = field(factory=dict)  # as in `Reviewed`
    script: Node | None = None  # the team of fixed scripts that the review found


@frozen
class Entrant:
    """A team after its learning episodes on fresh seeds."""

    bases: Scripts
    score: np.void  # SCORE
    fitness: np.ndarray  # the mean in each episode
    tallies: list[np.ndarray]  # TALLY[episode, rule], for each member


class Conclusion:
    def __init__(self, task: Task, starts: Sequence[Base]) -> None:
        self.task, self.meanings, self.scripting = task, Meanings(task.model), scripting_of(task)
        self.lineages = tuple(
            Lineage(self.meanings, [tidied_rule(self.meanings, r) for r in each.all_rules])
            for each in starts
        )
        self.start = self.tidied(team_of([each.originals for each in self.lineages]))

    def tidied(self, team: Node) -> Scripts:
        return tuple(
            distinct(self.meanings, base.children, self.scripting.weight) for base in team.children
        )

    def finished(self, bases: Scripts) -> Node:
        """In the order in which they are tried, and named, without rules that cannot fire."""
        alive = [without_dead(self.meanings, in_order(each), self.scripting.size) for each in bases]
        return team_of([own.named(each) for own, each in zip(self.lineages, alive, strict=True)])

    def revision(self, bases: Scripts, score: np.void) -> Revision:
        fitness, wins, losses = (float(score[name]) for name in ("fitness", "wins", "losses"))
        return Revision(self.finished(bases), fitness, wins, losses, self.lineages)

    def hurried(self, best: Champion) -> Revision:
        """With no more games. A rule's weight only counts its copies."""
        team = self.finished(self.tidied(best.team))
        return Revision(team, best.fitness, best.wins, best.losses, self.lineages, is_bred=True)

    def result(self, finalists: Sequence[Node], games: int) -> Asking[tuple[Revision, Node]]:
        """The result of a search that played so many games, and the best team as it was bred.

        A generation's score is partly luck, so the finalists and the start play afresh.
        """
        start, *rivals = yield from self.confirm([self.start, *map(self.tidied, finalists)])
        top = max(rivals, key=lambda each: each.score["fitness"])
        result = bred = evolve(self.revision(self.as_learned(top), top.score), is_bred=True)
        if self.task.plan.options["result"] == "reviewed" and top.tallies:
            result = yield from self.reviewed(top, bred, games)
        if all(map(ordinary, self.start)) and start.score["fitness"] >= result.fitness:
            result = evolve(self.revision(self.start, start.score), script=result.script)
        return result, bred.team

    def reviewed(self, top: Entrant, bred: Revision, games: int) -> Asking[Revision]:
        trials = ScriptTrials(self.task, games)
        chance = Random(self.task.key("review"))
        found = yield from review(trials, top.bases, self.lineages, self.scripting, chance)
        bases = tuple(base.children for base in self.finished(found.bases).children)
        (edited,) = yield from self.confirm([bases])
        script = self.finished(found.scripts) if any(found.scripts) else None
        # A script is one answer to all opponents, where a larger base may learn one for each.
        if Gain.of(edited.fitness - top.fitness).is_far_worse:
            return evolve(bred, script=script)
        fired = tuple(map(those_that_fired, bases, edited.tallies))
        return evolve(self.revision(fired, edited.score), refused=found.refused, script=script)

    def confirm(self, teams: Sequence[Scripts]) -> Asking[list[Entrant]]:
        episodes = CONFIRMING_ROUNDS * int(self.task.number("episodes"))
        seeds = self.task.fresh_seeds("confirmation", episodes)
        scored: Scored = yield episode_round(self.task, [team_of(each) for each in teams], seeds)
        return [
            Entrant(
                bases,
                score,
                np.concatenate([each.fitness / each.winners.shape[1] for each in played]),
                tallies_by_member(self.task, played),
            )
            for bases, score, played in zip(teams, scored.scores, scored.episodes, strict=True)
        ]

    def as_learned(self, entrant: Entrant) -> Scripts:
        """Each rule that fired, with its mean weight at the end of an episode."""
        if not entrant.tallies:
            return entrant.bases
        return tuple(map(self.learned, entrant.bases, entrant.tallies))

    def learned(self, base: Script, tallies: np.ndarray) -> Script:
        weights = map(self.scripting.stated, tallies["weight"].mean(axis=0))
        rules = [evolve(r, value=weight) for r, weight in zip(ordinary(base), weights, strict=True)]
        return those_that_fired((*rules, *fallbacks(base)), tallies)


def those_that_fired(base: Script, tallies: np.ndarray) -> Script:
    """And the fallbacks, which are there for what these games did not show."""
    return (*compress(ordinary(base), tallies["fired"].sum(axis=0)), *fallbacks(base))
