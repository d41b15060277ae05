"""The typed grammar that evolution draws from: what may stand where, and how small it can be."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from math import isfinite

from attrs import frozen

from warlang.compiler.limits import MAX_LEAVES, MAX_RULES
from warlang.compiler.model import Model, Plan
from warlang.compiler.productions import PRIORITY, Parameter
from warlang.grammar.limits import MAX_NESTING
from warlang.grammar.problems import WarError
from warlang.runtime.program.controller import Kind, Node, Trait, kinds_with
from warlang.runtime.worlds.ranges import most
from warlang.runtime.worlds.registry import vocabulary_of
from warlang.runtime.worlds.types import Sort

WIDEST_GROWTH = 4  # children of a new selector or sequence, as in Masek et al.
RULES_GROWN = 6  # in a new base, at most
MOST_TERMS = 4  # of an `and` or an `or`, each of which nests the expression deeper


class Symbol(IntEnum):
    """The type of a place in a controller. Each domain of literals adds one after these."""

    TEAM = 0
    CONTROLLER = 1
    BRANCH = 2
    INVERTED = 3  # under `not`
    RULE = 4
    PRIORITY = 5
    TEST = 6
    CONJUNCT = 7  # under `and`
    DISJUNCT = 8  # under `or`
    GOAL = 9  # the test of `until`
    NEGATED = 10  # under a test's `not`
    THEN = 11
    ACTION = 12  # of a rule
    ENEMY = 13
    ALLY = 14
    UNIT = 15
    RESOURCE = 16


TARGET_SYMBOLS = {
    Sort.ENEMY: Symbol.ENEMY,
    Sort.ALLY: Symbol.ALLY,
    Sort.UNIT: Symbol.UNIT,
    Sort.RESOURCE: Symbol.RESOURCE,
}
CONSTANTS = {Kind.ALWAYS, Kind.NEVER}
BRANCHES = {Kind.CONDITION, Kind.ACTION, *kinds_with(Trait.COMPOSITE)}
TESTS = {Kind.CONDITION, *kinds_with(Trait.CONNECTIVE)}
TEST_SYMBOLS = (Symbol.TEST, Symbol.CONJUNCT, Symbol.DISJUNCT, Symbol.GOAL, Symbol.NEGATED)

# What evolution puts in each place. It leaves out forms that say nothing new, such as `not not`.
KINDS: Mapping[int, set[Kind]] = {
    Symbol.TEAM: {Kind.TEAM},
    Symbol.CONTROLLER: {Kind.TREE, Kind.REACTIVE_TREE, Kind.RULES},
    Symbol.BRANCH: BRANCHES,
    Symbol.INVERTED: BRANCHES - {Kind.NOT},
    Symbol.RULE: {Kind.RULE},
    Symbol.TEST: TESTS | {Kind.ALWAYS},
    Symbol.CONJUNCT: TESTS - {Kind.AND},
    Symbol.DISJUNCT: TESTS - {Kind.OR},
    Symbol.GOAL: TESTS,
    Symbol.NEGATED: TESTS - {Kind.NEGATE},
    Symbol.THEN: {Kind.THEN},
    Symbol.ACTION: {Kind.ACTION},
}

# What a person may write there as well.
WRITTEN_KINDS: Mapping[int, set[Kind]] = {
    **dict.fromkeys((Symbol.BRANCH, Symbol.INVERTED), BRANCHES | CONSTANTS),
    **dict.fromkeys(TEST_SYMBOLS, TESTS | CONSTANTS),
    Symbol.RULE: {Kind.FALLBACK},
}

# Depth counts the levels of a branch, of a test or of an argument, each by itself.
NESTING = (BRANCHES | TESTS | {Kind.TARGET}) - {Kind.CONDITION, Kind.ACTION}


@frozen
class Shape:
    """The children of a production: one for each slot, or else a list of its only slot."""

    slots: tuple[int, ...]
    fewest: int
    most: int
    widest: int  # when it is grown
    is_list: bool = False

    @classmethod
    def fixed(cls, *slots: int) -> "Shape":
        return cls(slots, len(slots), len(slots), len(slots))

    @classmethod
    def list_of(cls, slot: int, fewest: int, widest: int, most: int) -> "Shape":
        return cls((slot,), fewest, most, widest, is_list=True)

    def slot(self, index: int) -> int:
        return self.slots[0 if self.is_list else index]


@frozen(order=True)
class Least:
    """The smallest subtree of a symbol or production. One subtree has both of these."""

    size: int
    depth: int


def plan_of(model: Model) -> Plan:
    if model.plan is None:
        raise WarError(
            f"{model.name} has no `evolve` block\n"
            f"hint: add one, such as `evolve tree for {model.setup.sides[0]} {{ }}`"
        )
    return model.plan


def grammar_to_show(model: Model) -> "TypedGrammar":
    if not plan_of(model).members:
        raise WarError(f"{model.name} evolves no controller: its block only chooses constants")
    return TypedGrammar(model)


class TypedGrammar:
    """The controllers that a scenario's `evolve` block can build."""

    kinds = KINDS

    def __init__(self, model: Model) -> None:
        productions, plan = model.productions, plan_of(model)
        self.productions, self.plan, self.limit = productions, plan, most(model.setup.limit)
        self.actions_per_rule = vocabulary_of(model.setup.world).actions_per_rule
        literals = [n for n, each in enumerate(productions) if each.kind is Kind.LITERAL]
        # A priority may be any whole number, so it never shares a symbol with a parameter.
        self.literal_of = {Symbol.PRIORITY.value: PRIORITY} | dict(enumerate(literals, len(Symbol)))
        self.domain_symbols = {productions[n].domain: s for s, n in self.literal_of.items()}
        self.symbol_count = len(Symbol) + len(literals)
        built_in = self.built_in_shapes()
        self.shapes = tuple(
            built_in.get(each.kind) or Shape.fixed(*map(self.parameter_symbol, each.parameters))
            for each in productions
        )
        offered = sorted({*map(int, self.scaffolding()), *plan.primitives, *literals})
        offers = [[n for n in offered if self.accepts(s, n)] for s in range(self.symbol_count)]
        self.least_of_symbol: dict[int, Least] = {}
        self.least_of_production: dict[int, Least] = {}
        self.find_least(offers)
        self.choices = tuple(
            tuple(n for n in offer if n in self.least_of_production) for offer in offers
        )

    def scaffolding(self) -> set[Kind]:
        """The built-in kinds that may be grown."""
        kinds = {Kind.TEAM, self.plan.kind, Kind.RULE, Kind.THEN, Kind.ALWAYS, *self.plan.nodes}
        return kinds | {Kind.NEGATE} if Kind.UNTIL in kinds else kinds

    def built_in_shapes(self) -> dict[Kind, Shape]:
        return built_in_shapes(len(self.plan.members), self.actions_per_rule)

    def parameter_symbol(self, parameter: Parameter) -> int:
        if parameter.domain is not None:
            return self.domain_symbols[parameter.domain]
        assert isinstance(parameter.offered_type, Sort)
        return TARGET_SYMBOLS[parameter.offered_type]

    def slot(self, production: int, child_index: int) -> int:
        return self.shapes[production].slot(child_index)

    def accepts(self, symbol: int, production: int) -> bool:
        """Whether evolution may move a subtree with this root into a place of this type."""
        about = self.productions[production]
        if symbol in self.literal_of:
            return production == self.literal_of[symbol]
        if symbol in self.kinds:
            return about.kind in self.kinds[symbol]
        if about.kind is not Kind.TARGET or about.result is None:
            return False
        return symbol in (Symbol.UNIT, TARGET_SYMBOLS[about.result])

    def find_least(self, offers: Sequence[Sequence[int]]) -> None:
        """Whatever has no finite subtree, such as a type with no values, gets no entry."""
        improved = True
        while improved:
            improved = False
            for symbol, offer in enumerate(offers):
                for production in offer:
                    if (least := self.least_with_root(production)) is None:
                        continue
                    self.least_of_production[production] = least
                    if symbol not in self.least_of_symbol or least < self.least_of_symbol[symbol]:
                        self.least_of_symbol[symbol], improved = least, True

    def least_with_root(self, production: int) -> Least | None:
        shape, about = self.shapes[production], self.productions[production]
        if about.domain is not None and about.domain.count == 0:
            return None
        if any(slot not in self.least_of_symbol for slot in shape.slots):
            return None
        children = [self.least_of_symbol[shape.slot(index)] for index in range(shape.fewest)]
        below = max((each.depth for each in children), default=0) if about.kind in NESTING else 0
        return Least(1 + sum(each.size for each in children), 1 + below)

    def reachable_symbols(self) -> list[int]:
        found = [Symbol.CONTROLLER.value]
        for symbol in found:
            slots = (slot for n in self.choices[symbol] for slot in self.shapes[n].slots)
            found += [slot for slot in dict.fromkeys(slots) if slot not in found]
        return found

    def fits(self, symbol: int, root: Node) -> bool:
        """Whether a subtree from any source is safe to play in a place of this type."""
        pending, leaves = [(symbol, root, 1, 0)], 0
        while pending:
            symbol, node, copies, depth = pending.pop()
            if depth > 2 * MAX_NESTING or not self.node_fits(symbol, node):
                return False
            kind = self.productions[node.production].kind
            leaves += copies * (kind in (Kind.CONDITION, Kind.ACTION))
            copies *= int(node.value) if kind is Kind.REPEAT else 1
            if copies > MAX_LEAVES or leaves > MAX_LEAVES * len(self.plan.members):
                return False
            pending += [
                (self.written_slot(node.production, index), child, copies, depth + 1)
                for index, child in enumerate(node.children)
            ]
        return True

    def written_slot(self, production: int, index: int) -> int:
        """A person may aim at an ally what evolution may not."""
        parameters = self.productions[production].parameters
        is_victim = bool(parameters) and parameters[index].is_victim
        return Symbol.UNIT if is_victim else self.slot(production, index)

    def node_fits(self, symbol: int, node: Node) -> bool:
        if not (0 <= node.production < len(self.productions) and isfinite(node.value)):
            return False
        about, shape = self.productions[node.production], self.shapes[node.production]
        is_written = about.kind in WRITTEN_KINDS.get(symbol, ())
        if not (is_written or self.accepts(symbol, node.production)):
            return False
        choosing = self.plan.choosing
        if about.kind is Kind.TEAM and choosing and not choosing.allows(node.value):
            return False
        count = len(node.children)
        if about.domain is not None:
            return not count and (symbol == Symbol.PRIORITY or about.domain.allows(node.value))
        if about.kind is Kind.REPEAT and not (node.value >= 1 and node.value == int(node.value)):
            return False
        fewest = 0 if about.kind is Kind.RULES else shape.fewest
        most = count if about.kind in (Kind.AND, Kind.OR) else shape.most
        return fewest <= count <= most and node.value >= 0


def built_in_shapes(members: int, actions_per_rule: int) -> dict[Kind, Shape]:
    branches = Shape.list_of(Symbol.BRANCH, 1, WIDEST_GROWTH, MAX_LEAVES)
    rule = Shape.fixed(Symbol.PRIORITY, Symbol.TEST, Symbol.THEN)
    return {
        Kind.TEAM: Shape.fixed(*[Symbol.CONTROLLER] * members),
        Kind.TREE: Shape.fixed(Symbol.BRANCH),
        Kind.REACTIVE_TREE: Shape.fixed(Symbol.BRANCH),
        Kind.RULES: Shape.list_of(Symbol.RULE, 1, RULES_GROWN, MAX_RULES),
        Kind.SELECTOR: branches,
        Kind.SEQUENCE: branches,
        Kind.NOT: Shape.fixed(Symbol.INVERTED),
        Kind.REPEAT: Shape.list_of(Symbol.BRANCH, 1, 2, MAX_LEAVES),
        Kind.UNTIL: Shape.fixed(Symbol.GOAL, Symbol.BRANCH),
        Kind.RULE: rule,
        Kind.FALLBACK: rule,
        Kind.THEN: Shape.list_of(Symbol.ACTION, 1, min(2, actions_per_rule), actions_per_rule),
        Kind.AND: Shape.list_of(Symbol.CONJUNCT, 2, 2, MOST_TERMS),
        Kind.OR: Shape.list_of(Symbol.DISJUNCT, 2, 2, MOST_TERMS),
        Kind.NEGATE: Shape.fixed(Symbol.NEGATED),
    }
