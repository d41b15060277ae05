"""Confirms a race's champion on many games, and then drops what it does as well without."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice
from math import sqrt

import numpy as np
from attrs import evolve

from warlang.compiler import terms
from warlang.evolution.methods.racing.shape import FOREVER, rule_of
from warlang.evolution.methods.racing.spaces import GuardedSpace, SearchSpace
from warlang.evolution.rounds import Asking, Round
from warlang.evolution.search import Champion
from warlang.evolution.task import Task
from warlang.evolution.trimming.branches import (
    LAST_RESORT,
    node_at,
    position_of,
    replaced,
    walk,
)
from warlang.evolution.trimming.cuts import Cuts
from warlang.evolution.trimming.trials import Trials
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, encode, marked_idle
from warlang.runtime.worlds.registry import vocabulary_of
from warlang.runtime.worlds.scores import FITNESS
from warlang.runtime.worlds.types import TICKS

# The games that confirm a champion are this share of the search's, within these bounds.
CONFIRMING_SHARE, FEWEST_GAMES, MOST_GAMES = 1 / 400, 200, 800
QUALIFYING_GAMES, QUALIFIERS = 100, 5
MOST_TRIMS = 100

Costs = Callable[[np.ndarray], np.ndarray]  # of sizes, in fitness


class Finals:
    def __init__(
        self, task: Task, space: SearchSpace, searched_games: int, size_costs: Costs
    ) -> None:
        self.task, self.space, self.size_costs = task, space, size_costs
        count = min(max(int(searched_games * CONFIRMING_SHARE), FEWEST_GAMES), MOST_GAMES)
        each = count // len(task.plan.lineups) + 1
        self.seeds = task.training_seeds(each)
        self.games = task.games_by_seed(self.seeds)

    def merits(self, teams: Sequence[Node], games: np.ndarray) -> Asking[np.ndarray]:
        written = [self.space.written(team) for team in teams]
        outcomes = (yield Round.of(written, games, wants_outcomes=True)).outcomes
        merits: np.ndarray = outcomes["scores"][..., FITNESS].mean(axis=1) - self.costs(teams)
        return merits

    def costs(self, teams: Sequence[Node]) -> np.ndarray:
        return self.size_costs(self.space.sizes(Genomes.encoded(teams)))

    def result(self, entrants: Sequence[Node]) -> Asking[tuple[Champion, Node]]:
        """The champion with its training figures, and the team that it was bred as."""
        bred = yield from self.confirmed(list(dict.fromkeys(entrants)))
        team = yield from self.trimmed(bred)
        if isinstance(self.space, GuardedSpace):
            team = yield from self.with_waits(team)
        written = self.space.written(team)
        scored = yield Round.of([written], self.games)
        return Champion.of(written, scored.scores[0]), self.space.written(bred)

    def confirmed(self, teams: list[Node]) -> Asking[Node]:
        """The starts come last, and always qualify: no result may be worse than one of them."""
        merits = yield from self.merits(teams, self.fresh_games("qualifying")[:QUALIFYING_GAMES])
        ranked = np.argsort(-merits, kind="stable")
        teams = list(dict.fromkeys([*(teams[n] for n in ranked[:QUALIFIERS]), *self.space.starts]))
        return teams[int((yield from self.merits(teams, self.games)).argmax())]

    def fresh_games(self, purpose: str) -> np.ndarray:
        return self.task.games_by_seed(self.task.fresh_seeds(purpose, len(self.seeds)))

    def trimmed(self, bred: Node) -> Asking[Node]:
        trials = Trials(self.fresh_games("trimming"), self.space.written)
        team = yield from self.cut(bred, partial(self.is_as_good, trials))
        if team is bred:
            return bred
        # The same games chose every cut, so other games must confirm them.
        checks = Trials(self.fresh_games("checking"), self.space.written)
        lost = (yield from checks.wins(bred)) - (yield from checks.wins(team))
        if lost.mean() <= lost.std() / sqrt(len(lost)):
            return team
        return (yield from self.cut(bred, checks.play_alike))

    def cut(self, team: Node, allows: Callable[[Node, Node], Asking[bool]]) -> Asking[Node]:
        """`allows` is asked about each smaller team, and the one that it would replace."""
        cuts = Cuts(team, endless_phase, may_be_empty=[Kind.AND])
        for smaller in islice(filter(self.space.admits, cuts), MOST_TRIMS):
            if (yield from allows(smaller, cuts.team)):
                cuts.team = smaller
        return cuts.team

    def is_as_good(self, trials: Trials[Node], smaller: Node, team: Node) -> Asking[bool]:
        """Whether it wins as many games, and is as fit once its size is counted."""
        if (yield from trials.gain(smaller, team)).is_far_worse:
            return False
        cost, cost_before = self.costs([smaller, team])
        gained = (yield from trials.fitness(smaller)) - (yield from trials.fitness(team))
        more_wins = (yield from trials.wins(smaller)) - (yield from trials.wins(team))
        return bool(gained >= cost - cost_before and more_wins.sum() >= 0)

    def with_waits(self, team: Node) -> Asking[Node]:
        """A unit that no rule applies to waits. Where that happens, the text says so."""
        for path in [path for path, node in walk(team) if node.production == Kind.SELECTOR]:
            rules = node_at(team, path)
            last = (*path, len(rules.children))
            marker = rule_of((FOREVER,), rules.children[0].children[2].children)
            marked = replaced(team, path, evolve(rules, children=(*rules.children, marker)))
            genomes = Genomes.of([marked_idle(encode(marked))])
            before = (yield Round(genomes, self.games, wants_outcomes=True)).outcomes
            if genomes.nodes["dormant"][position_of(marked, (*last, 1, 0))]:
                continue
            for wait in waits(self.task):
                rule = evolve(rule_of((), (wait,)), comment=LAST_RESORT)
                longer = replaced(marked, last, rule)
                asked = Round.of([self.space.written(longer)], self.games, wants_outcomes=True)
                after = (yield asked).outcomes
                if np.array_equal(after[["ticks", "winner"]], before[["ticks", "winner"]]):
                    team = longer
                    break
            else:
                rule = evolve(rules.children[-1], comment=(" if this fails too, the unit waits",))
                team = replaced(team, (*path, len(rules.children) - 1), rule)
        return team


def waits(task: Task) -> Iterator[Node]:
    """The actions on offer that wait as long as a unit without an order does."""
    ticks = vocabulary_of(task.model.setup.world).idle_ticks
    for number in task.plan.primitives:
        body, parameters = task.model.bodies[number], task.model.productions[number].parameters
        if not (isinstance(body, terms.Request) and body.action.name == "wait"):
            continue
        domains = [each.domain for each in parameters]
        if not domains and body.arguments == (terms.Constant(TICKS, Fraction(ticks)),):
            yield Node(number)
        elif len(domains) == 1 and domains[0] and domains[0].allows(ticks):
            literal = task.grammar.literal_of[task.grammar.domain_symbols[domains[0]]]
            yield Node(number, children=(Node(literal, float(ticks)),))


def endless_phase(node: Node) -> Iterator[Node]:
    if node.production == Kind.UNTIL and node.children[0] != FOREVER:
        yield replaced(node, (0,), FOREVER)
