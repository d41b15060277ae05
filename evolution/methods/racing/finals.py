"""Confirms a race's champion on many games, and then drops what it does as well without."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import numpy as np
from attrs import evolve

from warlang.compiler import terms
from warlang.evolution.methods.racing.shape import FOREVER, rule_of
from warlang.evolution.methods.racing.stock import GuardedStock, Stock
from warlang.evolution.rounds import Asking, Round
from warlang.evolution.search import Champion
from warlang.evolution.task import Task
from warlang.evolution.trimming.branches import (
    LAST_RESORT,
    Path,
    node_at,
    position_of,
    replaced,
    walk,
    without,
)
from warlang.evolution.trimming.simplify import LISTS
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, encode
from warlang.runtime.worlds.registry import vocabulary_of
from warlang.runtime.worlds.scores import FITNESS
from warlang.runtime.worlds.types import TICKS

# The games that confirm a champion are this share of the search's, within these bounds.
CONFIRMING_SHARE, FEWEST_GAMES, MOST_GAMES = 1 / 400, 200, 800
HURRIED_GAMES = 50
QUALIFYING_GAMES, QUALIFIERS = 100, 5
MOST_TRIMS = 100
SCREENING_GAMES = 40  # enough to show, for most parts, that they are needed

Costs = Callable[[np.ndarray], np.ndarray]  # of sizes, in fitness


class Finals:
    def __init__(self, task: Task, stock: Stock, searched_games: int, is_hurried: bool) -> None:
        self.task, self.stock = task, stock
        count = min(max(int(searched_games * CONFIRMING_SHARE), FEWEST_GAMES), MOST_GAMES)
        each = (HURRIED_GAMES if is_hurried else count) // len(task.plan.lineups) + 1
        self.seeds = task.training_seeds(each)
        self.games = task.games_by_seed(self.seeds)

    def play(self, teams: Sequence[Node], games: np.ndarray) -> Asking[np.ndarray]:
        """OUTCOME[team, game] of the teams as they are written."""
        genomes = Genomes.of([encode(self.stock.written(team)) for team in teams])
        return (yield Round(genomes, games, wants_outcomes=True)).outcomes

    def merits(self, teams: Sequence[Node], outcomes: np.ndarray, costs: Costs) -> np.ndarray:
        sizes = self.stock.sizes(Genomes.of(list(map(encode, teams))))
        merits: np.ndarray = outcomes["scores"][..., FITNESS].mean(axis=1) - costs(sizes)
        return merits

    def wins(self, outcomes: np.ndarray) -> np.ndarray:
        won: np.ndarray = (outcomes["winner"] == self.task.plan.side).astype(np.int64)
        return won

    def result(self, entrants: Sequence[Node], costs: Costs) -> Asking[tuple[Champion, Node]]:
        """The champion with its training figures, and the team that it was bred as."""
        bred = yield from self.confirmed(list(dict.fromkeys(entrants)), costs)
        team = yield from self.trimmed(bred, costs)
        if isinstance(self.stock, GuardedStock):
            team = yield from self.with_waits(team)
        written = self.stock.written(team)
        scored = yield Round(Genomes.of([encode(written)]), self.games)
        return Champion.of(written, scored.scores[0]), self.stock.written(bred)

    def confirmed(self, teams: list[Node], costs: Costs) -> Asking[Node]:
        """The starts come last, and always qualify: no result may be worse than one of them."""
        outcomes = yield from self.play(teams, self.fresh_games("qualifying")[:QUALIFYING_GAMES])
        ranked = np.argsort(-self.merits(teams, outcomes, costs), kind="stable")
        teams = list(dict.fromkeys([*(teams[n] for n in ranked[:QUALIFIERS]), *self.stock.starts]))
        outcomes = yield from self.play(teams, self.games)
        return teams[int(self.merits(teams, outcomes, costs).argmax())]

    def fresh_games(self, purpose: str) -> np.ndarray:
        return self.task.games_by_seed(self.task.fresh_seeds(purpose, len(self.seeds)))

    def trimmed(self, bred: Node, costs: Costs) -> Asking[Node]:
        """Drop each part, last first, if the team then wins as many games and is as fit."""
        games = self.fresh_games("trimming")
        team, (before,) = bred, (yield from self.play([bred], games))
        for path in list(parts(bred))[::-1][:MOST_TRIMS]:
            lesser = without_part(team, path)
            if lesser is None or not self.stock.admits(lesser):
                continue
            (first,) = yield from self.play([lesser], games[:SCREENING_GAMES])
            fitness = first["scores"][:, FITNESS], before["scores"][: len(first), FITNESS]
            if is_clearly_worse(*fitness, errors=2):
                continue
            (after,) = yield from self.play([lesser], games)
            merits = self.merits([lesser, team], np.array([after, before]), costs)
            if merits[0] >= merits[1] and self.wins(after).sum() >= self.wins(before).sum():
                team, before = lesser, after
        if team == bred:
            return team
        # The same games chose every cut, so other games must confirm them.
        after, before = self.wins(
            (yield from self.play([team, bred], self.fresh_games("checking")))
        )
        return bred if is_clearly_worse(after, before, errors=1) else team

    def with_waits(self, team: Node) -> Asking[Node]:
        """A unit that no rule applies to waits. Where that happens, the text says so."""
        for path in [path for path, node in walk(team) if node.production == Kind.SELECTOR]:
            rules = node_at(team, path)
            last = (*path, len(rules.children))
            marker = rule_of((FOREVER,), rules.children[0].children[2].children)
            marked = replaced(team, path, evolve(rules, children=(*rules.children, marker)))
            genomes = Genomes.of([self.stock.marked_idle(encode(marked))])
            before = (yield Round(genomes, self.games, wants_outcomes=True)).outcomes
            if genomes.nodes["dormant"][position_of(marked, (*last, 1, 0))]:
                continue
            for wait in waits(self.task):
                rule = evolve(rule_of((), (wait,)), comment=LAST_RESORT)
                longer = replaced(marked, last, rule)
                after = yield from self.play([longer], self.games)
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


def parts(team: Node) -> Iterator[Path]:
    """The phases, branches, rules, guards and actions."""
    return (path for path, _ in walk(team) if path and node_at(team, path[:-1]).production in LISTS)


def without_part(team: Node, path: Path) -> Node | None:
    owner = node_at(team, path[:-1])
    if len(owner.children) > 1 or owner.production == Kind.AND:
        return without(team, path)
    only = owner.children[0]
    if only.production == Kind.UNTIL and only.children[0] != FOREVER:
        return replaced(team, (*path, 0), FOREVER)
    return None


def is_clearly_worse(after: np.ndarray, before: np.ndarray, errors: float) -> bool:
    """Whether it lost at least so many standard errors, in the same games."""
    change = after - before
    return bool(change.mean() < 0 and -change.mean() >= errors * change.std() / len(change) ** 0.5)
