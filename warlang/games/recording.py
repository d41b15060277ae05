"""One game, with everything that happened in it."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from attrs import frozen

from warlang.compiler.genetics.writer import expression, rule_names
from warlang.compiler.model import Model
from warlang.games.results import Result
from warlang.grammar.printer import print_expression
from warlang.runtime.evaluation.lineup import Lineup
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import prefix_order
from warlang.runtime.worlds.game import DECISION
from warlang.runtime.worlds.registry import vocabulary_of
from warlang.views import ShownAsHtml

NO_ORDER = -1
MOST_EVENTS_SHOWN = 500_000  # of one game, on a page or a terminal


@frozen
class Decision:
    time: int
    unit: int
    assignment: int  # of the lineup
    node: int  # the leaf or rule that gave the order, in prefix order, or NO_ORDER
    action: str | None  # the first engine action that it asked for


@frozen(eq=False)
class Recording(ShownAsHtml):
    model: Model
    lineup: Lineup  # every assignment has a fixed controller
    events: np.ndarray  # EVENT
    result: Result
    is_whole: bool = True  # or else `events` stops early

    def controller(self, assignment: int) -> Node:
        controller = self.lineup.assignments[assignment].controller
        assert isinstance(controller, Node)
        return controller

    def decisions(self) -> Iterator[Decision]:
        actions, placements = (
            vocabulary_of(self.model.setup.world).actions,
            self.model.setup.placements,
        )
        events = self.events[self.events["kind"] == DECISION]
        columns = events["time"].tolist(), events["unit"].tolist(), events["values"][:, :2].tolist()
        for time, unit, (node, action) in zip(*columns, strict=True):
            assignment = self.lineup.assignment_of_squad[placements[unit].squad]
            name = None if node == NO_ORDER else actions[int(action)].name
            yield Decision(time, unit, assignment, int(node), name)

    @cached_property
    def fired(self) -> Counter[tuple[int, int]]:
        """How many orders each (assignment, node) gave."""
        return Counter((each.assignment, each.node) for each in self.decisions())

    def order_givers(self, assignment: int) -> dict[int, str]:
        """Each action leaf or rule of an assignment's controller, by node, with what to call it."""
        root, givers = self.controller(assignment), {}
        names = iter(rule_names(self.model, root) if root.production == Kind.RULES else ())
        for index, node in enumerate(prefix_order(root)):
            kind = self.model.productions[node.production].kind
            if kind in (Kind.RULE, Kind.FALLBACK):
                givers[index] = f"rule {next(names)}"
            elif kind is Kind.ACTION and root.production != Kind.RULES:
                leaf = print_expression(expression(self.model, node))
                givers[index] = f"action {len(givers) + 1}: {leaf}"
        return givers
