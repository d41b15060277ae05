"""A game's events with names in place of numbers."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from warlang.compiler.genetics.writer import expression, rule_names
from warlang.compiler.model import Model
from warlang.games.controllers import assigned_controller
from warlang.games.results import tidy
from warlang.grammar.printer import print_expression
from warlang.runtime.evaluation.lineup import Lineup, with_reflexes
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import prefix_order
from warlang.runtime.worlds.game import ABSENT, DECISION, HOLD, SHARED_VALUES
from warlang.runtime.worlds.registry import events_of, vocabulary_of
from warlang.runtime.worlds.setup import Setup
from warlang.runtime.worlds.types import UNIT_SORTS, Sort

NO_ORDER = -1
# Values in which -1 means nothing, or nobody.
OPTIONAL = ("target", "victim", "lock", "shooter", "enemy", "due")

Row = dict[str, Any]


class KnownUnit(NamedTuple):
    side: str
    type: str
    squad: int


def variable_value(setup: Setup, name: str, number: float) -> bool | float:
    is_truth = isinstance(setup.types[0].variables[setup.variables.index(name)], bool)
    return bool(number) if is_truth else tidy(float(number))


def variable_words(name: str, value: bool | float) -> str:
    return f"{name} {str(value).lower() if isinstance(value, bool) else format(value, ',.6g')}"


def order_givers(model: Model, root: Node) -> dict[int, str]:
    """Each action leaf or rule of a controller, by node, with what to call it."""
    givers: dict[int, str] = {}
    names = iter(rule_names(model, root) if root.production == Kind.RULES else ())
    for index, node in enumerate(prefix_order(root)):
        kind = model.productions[node.production].kind
        if kind in (Kind.RULE, Kind.FALLBACK):
            givers[index] = f"rule {next(names)}"
        elif kind is Kind.ACTION and root.production != Kind.RULES:
            leaf = print_expression(expression(model, node))
            givers[index] = f"action {len(givers) + 1}: {leaf}"
    return givers


class Labeller:
    """It remembers the units that it has met, so it must be given a game's events in order."""

    def __init__(self, model: Model, lineup: Lineup) -> None:
        setup, events = model.setup, events_of(model.setup.world)
        self.setup, self.lineup, self.actions = setup, lineup, vocabulary_of(setup.world).actions
        self.kinds = {kind.value: (kind.name.lower(), each) for kind, each in events.VALUES.items()}
        self.kinds |= {DECISION: ("decision", ()), HOLD: ("hold", SHARED_VALUES[HOLD])}
        self.assignments = with_reflexes(lineup, model.code.reflexes).assignments
        self.givers = [
            order_givers(model, each.controller)
            for each in lineup.assignments
            if isinstance(each.controller, Node)
        ]
        for each in self.assignments[len(lineup.assignments) :]:
            reflex = assigned_controller(model, each)
            givers = order_givers(model, reflex.node).items()
            self.givers.append({node: f"always {reflex.name}, {words}" for node, words in givers})
        self.words = {
            name: [each.name.lower() for each in enum] for name, enum in events.WORDS.items()
        }
        self.words |= {"message": list(setup.messages), "type": [t.name for t in setup.types]}
        # The ability numbered -1 is `on strike`.
        self.words |= {"ability": [*setup.abilities, "strike"], "variable": list(setup.variables)}
        self.words["side"] = list(setup.owners)
        self.units: dict[int, KnownUnit] = {}  # by id

    def rows(self, events: np.ndarray) -> Iterator[Row]:
        columns = (events[name].tolist() for name in ("time", "kind", "unit", "values"))
        for time, kind, unit, numbers in zip(*columns, strict=True):
            event, names = self.kinds[kind]
            values = dict(zip(names, map(tidy, numbers), strict=False))
            if "squad" in values:
                type = self.words["type"][int(values.pop("type"))]
                owner = self.words["side"][int(values.pop("side"))]
                self.units[unit] = KnownUnit(owner, type, int(values.pop("squad")))
            side, type_name, squad = self.units.get(unit, (None, None, 0))
            row = {"time": time, "event": event, "unit": None if unit == ABSENT else unit}
            row |= {"side": side, "type": type_name}
            if kind == DECISION:
                row |= self.decision(squad, *numbers[:5])
            for name, value in values.items():
                row |= self.labelled(event, name, value)
            if event == "variable":
                row["value"] = variable_value(self.setup, row["variable"], row["value"])
            yield row

    def assignment_of(self, squad: int, reflex: int) -> int:
        """The place among `assignments` of what has made a decision."""
        own = self.lineup.assignment_of_squad[squad]
        return len(self.lineup.assignments) + reflex - 1 if reflex else own

    def labelled(self, event: str, name: str, value: float) -> Row:
        if name == "type":
            return {"product": self.words[name][int(value)]} if event == "make_order" else {}
        if name in self.words:
            return {name: self.words[name][int(value)]}
        return {name: None if value == ABSENT and name in OPTIONAL else value}

    def decision(
        self, squad: int, node: float, action: float, first: float, second: float, reflex: float
    ) -> Row:
        """`aim` is the action's first argument in words, unless that is a unit."""
        if node == NO_ORDER or not self.lineup.assignments:
            return {"order": None, "from": None, "node": None}
        giver = self.givers[self.assignment_of(squad, int(reflex))].get(int(node))
        row: Row = {"order": None, "from": giver, "node": int(node)}
        if reflex:
            row["always"] = int(reflex)
        if action == len(self.actions):  # Its arguments are a target and an ability.
            return row | {"order": self.setup.abilities[int(second)]}
        asked = self.actions[int(action)]
        row["order"] = asked.name
        match next(iter(asked.parameters.values()), None):
            case Sort.POINT:
                row["aim"] = f"({first:.0f}, {second:.0f})"
            case Sort.REGION:
                row["aim"] = self.setup.regions[int(first)].name
            case Sort.MESSAGE:
                row["aim"] = self.setup.messages[int(first)]
            case Sort.UNIT_TYPE:
                row["aim"] = self.setup.types[int(first)].name
            case sort if sort in UNIT_SORTS and self.setup.terrain is None:
                row["target"] = int(first)  # On a map, the order's event has its id.
        return row
