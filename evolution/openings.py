"""Gives known teams a new first move, so that a search may find another way.

To go elsewhere first takes an action, a place and a time, in every controller at once. Breeding
seldom makes all those changes together, and none of them is of use alone.
"""

from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import TypeVar

import numpy as np
from attrs import evolve

from warlang.compiler.productions import PRIORITY, Cells, Domain, Steps
from warlang.compiler.terms import changes_to
from warlang.evolution.rounds import Asking, Round
from warlang.evolution.task import Task
from warlang.evolution.trimming.tidying import flattened
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.registry import vocabulary_of
from warlang.runtime.worlds.setup import CELL_STRIDE
from warlang.runtime.worlds.types import Sort
from warlang.runtime.worlds.vocabulary import Change

HEATS = (2, 12, 48)  # games. An eighth of the teams go on from each
KEPT, MOST_TRIED, MOST_MOVED = 4, 4_000, 400
GAMES_FOR_EACH = 2 + 12 / 8 + 48 / 64  # that is tried
TIMED_SHARE = 0.8
PLACES = Sort.POINT, Sort.REGION

Item = TypeVar("Item")


class Openings:
    def __init__(self, task: Task, longest: float, seed: int) -> None:
        """No opening lasts more than the `longest` time."""
        self.task, self.longest, self.random = task, longest, Random(seed)
        productions, bodies = task.model.productions, task.model.bodies
        plain = [
            n for n in task.plan.primitives if all(p.domain for p in productions[n].parameters)
        ]
        self.moves = [
            n
            for n in plain
            if productions[n].kind is Kind.ACTION
            and any(each.type in PLACES for each in productions[n].parameters)
        ]
        self.tests = [n for n in plain if productions[n].kind is Kind.CONDITION]
        self.clocks = [n for n in self.tests if Change.CLOCK in changes_to([bodies[n]])]

    def pick(self, items: Sequence[Item]) -> Item:
        # Only `random` is sure to give the same numbers in every version of Python.
        return items[int(self.random.random() * len(items))]

    def leaf(self, production: int) -> Node:
        domains = (each.domain for each in self.task.model.productions[production].parameters)
        return Node(production, children=tuple(self.literal(each) for each in domains if each))

    def literal(self, domain: Domain) -> Node:
        grammar, indexes = self.task.grammar, range(domain.count)
        is_time = domain.type == vocabulary_of(self.task.model.setup.world).time
        if is_time and isinstance(domain.values, Steps):
            indexes = indexes[
                : int(max(self.longest - domain.values.low, 0) / domain.values.step) + 2
            ]
        production = grammar.literal_of[grammar.domain_symbols[domain]]
        return Node(production, float(domain.at(self.pick(indexes))))

    def given_to(self, team: Node) -> Node:
        tests = self.clocks if self.clocks and self.random.random() < TIMED_SHARE else self.tests
        has_end = tests is self.clocks or (tests and self.pick((True, False)))
        move, end = (
            self.leaf(self.pick(self.moves)),
            self.leaf(self.pick(tests)) if has_end else None,
        )
        place = self.pick((0, 0, 1, 2, 99))
        members = tuple(self.opened(each, move, end, place) for each in team.children)
        return flattened(evolve(team, children=members))

    def opened(self, controller: Node, move: Node, end: Node | None, place: int) -> Node:
        """It makes the move until `end` holds, unless one of its first `place` branches applies."""
        nodes = self.task.plan.nodes
        if controller.production == Kind.RULES:
            rules = list(controller.children)
            place = min(place, max(len(rules) - 1, 0))
            test = Node(Kind.NEGATE, children=(end,)) if end and Kind.NEGATE in nodes else None
            priority = rules[place].children[0] if rules else Node(PRIORITY)
            parts = priority, test or Node(Kind.ALWAYS), Node(Kind.THEN, children=(move,))
            rules.insert(place, Node(Kind.RULE, children=parts))
            return evolve(controller, children=tuple(rules))
        (top,) = controller.children
        if end and Kind.UNTIL in nodes:
            phases = top.children if top.production == Kind.SEQUENCE else (top,)
            if any(each.production != Kind.UNTIL for each in phases):
                phases = (Node(Kind.UNTIL, children=(Node(Kind.NEVER), top)),)
            top = Node(Kind.SEQUENCE, children=(Node(Kind.UNTIL, children=(end, move)), *phases))
            return evolve(controller, children=(top,))
        branches = list(top.children) if top.production == Kind.SELECTOR else [top]
        if end and Kind.NOT not in nodes:
            branches = [Node(Kind.SEQUENCE, children=(end, top)), move]
        else:
            steps = (Node(Kind.NOT, children=(end,)), move) if end else (move,)
            branches.insert(min(place, len(branches) - 1), Node(Kind.SEQUENCE, children=steps))
        return evolve(controller, children=(Node(Kind.SELECTOR, children=tuple(branches)),))

    def drawn(self, teams: Sequence[Node], count: int) -> list[Node]:
        """Up to so many. There are none if no action takes a place."""
        plan = self.task.plan
        can_branch = plan.kind is Kind.RULES or {Kind.SELECTOR, Kind.SEQUENCE} <= set(plan.nodes)
        count *= bool(teams and self.moves and can_branch)
        return list(dict.fromkeys(self.given_to(self.pick(teams)) for _ in range(count)))

    @cached_property
    def open_cells(self) -> np.ndarray:
        """Their rows, and their columns."""
        return np.array(np.divmod(Cells(self.task.model.setup.terrain).numbers, CELL_STRIDE))

    def moved(self, team: Node) -> Node:
        """The same plan elsewhere. Its cells move together, and any named place may be another."""
        productions, places = self.task.model.productions, dict[Node, Node]()
        is_across, is_mirrored = self.pick((True, False)), self.pick((True, False))
        shift = self.pick((0, 1)) * (2 * self.random.random() - 1)

        def elsewhere(node: Node, domain: Domain) -> Node:
            if not isinstance(domain.values, Cells):
                return self.pick((node, self.literal(domain)))
            cells = self.open_cells
            wanted, axis = np.array(np.divmod([node.value], CELL_STRIDE)), int(is_across)
            far = cells[axis].max()
            wanted[axis] = (far - wanted[axis] if is_mirrored else wanted[axis]) + shift * far
            return evolve(node, value=float(domain.at(abs(cells - wanted).sum(axis=0).argmin())))

        def changed(node: Node) -> Node:
            domain = productions[node.production].domain
            if not (domain and domain.type in PLACES):
                return evolve(node, children=tuple(map(changed, node.children)))
            if node not in places:
                places[node] = elsewhere(node, domain)
            return places[node]

        return changed(team)

    def best(self, teams: Sequence[Node], games: float) -> Asking[list[Node]]:
        """The fittest few of as many openings and moved plans as that many games can try."""
        task, count = self.task, min(int(games / GAMES_FOR_EACH), MOST_TRIED)
        moved = {self.moved(self.pick(teams)): None for _ in range(min(count // 4, MOST_MOVED))}
        tried = [each for each in moved if each not in teams]
        tried += self.drawn(teams, count - len(tried))
        for heat, each in enumerate(HEATS if task.seed_matters else HEATS[:1]):
            if len(tried) > KEPT:
                matches = task.games_by_seed(task.fresh_seeds("openings", each, heat))[:each]
                fitness = (yield Round.of(tried, matches)).scores["fitness"]
                ranked = np.argsort(-fitness, kind="stable")[: max(len(tried) // 8, KEPT)]
                tried = [tried[number] for number in ranked]
        return tried[:KEPT]
