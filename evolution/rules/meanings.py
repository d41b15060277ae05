"""When a rule fires and what it does, read from the text of its primitives."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from attrs import frozen

from warlang.compiler import terms
from warlang.compiler.model import Model
from warlang.compiler.terms import Candidate, Term
from warlang.evolution.rules.propositions import (
    FALSE,
    TRUE,
    Fact,
    Not,
    Proposition,
    Some,
    all_of,
    any_of,
    are_equivalent,
    compared,
    either,
    implies,
    is_possible,
)
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.registry import vocabulary_of
from warlang.runtime.worlds.types import Sort
from warlang.runtime.worlds.vocabulary import Action

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
MAY_BE_ABSENT = ("value", "least", "greatest")  # for reasons that their operands do not show


@frozen(cache_hash=True)
class Call:
    """A term with its arguments written in. Unlike terms, two are equal if their text is."""

    name: str
    operands: tuple[Expression, ...] = ()
    is_test: bool = False


Expression = Call | float
ME = Call("me")


@frozen
class Meaning:
    fires: Proposition
    effects: frozenset[Expression]  # the actions that no later one overrides

    def is_like(self, other: Meaning) -> bool:
        return self.effects == other.effects and are_equivalent(self.fires, other.fires)

    @property
    def can_fire(self) -> bool:
        return is_possible(self.fires)

    def covers(self, other: Meaning) -> bool:
        """Whether this rule could fire whenever the other could."""
        return implies(other.fires, self.fires)


class Meanings:
    """The meanings of the rules of one scenario."""

    def __init__(self, model: Model) -> None:
        self.model, self.world = model, vocabulary_of(model.setup.world)
        self.leaf, self.known = cache(self.written_leaf), cache(self.meaning_of)
        self.actions: dict[float, Action] = {}  # those seen so far, by their numbers

    def of(self, rule: Node) -> Meaning:
        """A rule that draws may fire or not whatever any other does, even a copy of itself."""
        if meaning := self.known(rule):
            return meaning
        return Meaning(Fact(object()), frozenset([Call("drawn")]))

    def draws(self, node: Node) -> bool:
        body = self.model.bodies.get(node.production)
        return (body is not None and terms.draws(body)) or any(map(self.draws, node.children))

    def are_alike(self, rule: Node, other: Node) -> bool:
        """Whether they differ in nothing but their wording, priority and weight."""
        return rule.children[1:] == other.children[1:] or self.of(rule).is_like(self.of(other))

    def meaning_of(self, rule: Node) -> Meaning | None:
        """None for a rule that draws."""
        if self.draws(rule):
            return None
        _, test, then = rule.children
        actions = [self.leaf(action) for action in then.children]
        fires = all_of(self.passes(test), *map(self.succeeds, actions))
        return Meaning(fires, self.effects(actions))

    def effects(self, actions: Sequence[Expression]) -> frozenset[Expression]:
        settings = [self.settings(action) for action in actions]
        if any(len(each) > 1 for each in settings):
            # What overrides what then depends on the game, so their order matters.
            return frozenset([Call("last first", tuple(dict.fromkeys(reversed(actions))))])
        pairs = zip(settings, actions, strict=True)
        return frozenset({setting or action: action for (setting,), action in pairs}.values())

    def passes(self, test: Node) -> Proposition:
        match test.production:
            case Kind.ALWAYS:
                return TRUE
            case Kind.NEVER:
                return FALSE
            case Kind.NEGATE:
                return Not(self.passes(test.children[0]))
            case Kind.AND:
                return all_of(*map(self.passes, test.children))
            case Kind.OR:
                return any_of(*map(self.passes, test.children))
            case _:
                return holds(self.leaf(test))

    def written_leaf(self, node: Node) -> Expression:
        if node.production not in self.model.bodies:
            return node.value
        arguments = [self.leaf(child) for child in node.children]
        return self.written(self.model.bodies[node.production], arguments, ())

    def written(
        self, term: Term, arguments: Sequence[Expression], candidates: tuple[Candidate, ...]
    ) -> Expression:
        def call(name: str, parts: Sequence[Term], *first: Expression) -> Call:
            operands = [self.written(part, arguments, candidates) for part in parts]
            return Call(name, (*first, *operands), term.type is Sort.BOOL)

        match term:
            case terms.Constant():
                return float(term.value)
            case terms.Ranged():
                return call("ranged", (), float(term.slot))
            case terms.Argument():
                return arguments[term.index]
            case Candidate():
                return Call("candidate", (float(candidates.index(term)),))
            case terms.Operation(operator="same"):
                return self.written(term.operands[0], arguments, candidates)
            case terms.Operation(operator="bound"):
                # Written out, a few `let` lines could double in size with each.
                return call("value", (), float(id(term)), *arguments)
            case terms.Operation():
                return call(term.operator, term.operands)
            case terms.Ask(function=asked) if asked.may_be_absent:
                return call("value", term.arguments, Call(asked.name))
            case terms.Read(attribute=named) | terms.Ask(function=named):
                return call(f".{named.name}", terms.parts(term))
            case terms.Request():
                self.actions[term.number] = term.action
                return call("request", term.arguments, float(term.number))
            case terms.Invoke():
                return call("value", term.arguments, float(id(term.routine)))
            case terms.Query(members=units):
                source = units.source
                name = str(id(source) if isinstance(source, terms.Routine) else source)
                members = Call(name, call(name, units.arguments, float(len(candidates))).operands)
                candidates += (units.candidate,)
                return call(term.reduce, (term.value, *units.tests), members)
            case _:
                raise AssertionError(f"{term} has no value of its own")

    def requested(self, action: Call) -> tuple[Action, tuple[Expression, ...]]:
        number, *arguments = action.operands
        assert isinstance(number, float)
        return self.actions[number], tuple(arguments)

    def settings(self, action: Expression) -> set[str | None]:
        """What each branch of it sets, such as the course."""
        match action:
            case Call("if", (_, first, second)):
                return self.settings(first) | self.settings(second)
            case Call("request"):
                return {self.requested(action)[0].sets}
        return {None}

    def succeeds(self, action: Expression) -> Proposition:
        match action:
            case Call("if", (condition, first, second)):
                return either(holds(condition), self.succeeds(first), self.succeeds(second))
            case Call("fail"):
                return FALSE
            case Call("request"):
                about, arguments = self.requested(action)
                units = {"me": ME, **dict(zip(about.parameters, arguments, strict=True))}
                needs = [self.has(units[unit], attribute) for unit, attribute in about.needs]
                may_fail = about.guard or about.module
                return all_of(*map(exists, arguments), *needs, Fact(action) if may_fail else TRUE)
        return Fact(action)

    def has(self, unit: Expression, attribute: str) -> Proposition:
        """The attribute is true, or above 0."""
        about = self.world.attribute(attribute)
        assert about is not None
        value = Call(f".{attribute}", (unit,), about.type is Sort.BOOL)
        return holds(value if value.is_test else Call(">", (value, 0.0), True))


def holds(test: Expression) -> Proposition:
    """A test that reads an absent target is false."""
    match test:
        case Call("and", operands):
            return all_of(*map(holds, operands))
        case Call("or", operands):
            return any_of(*map(holds, operands))
        case Call("not", (operand,)):
            return Not(holds(operand))
        case Call("if", (condition, first, second)):
            return either(holds(condition), holds(first), holds(second))
        case Call("exists", (unit,)):
            return exists(unit)
        case Call("any", (members, _, *tests)):
            return Some(members, all_of(*map(holds, tests)))
        case Call(name, (float() as bound, Call() as number)) if name in MIRRORED:
            return holds(Call(MIRRORED[name], (number, bound), True))
        case Call(name, (Call(is_test=False) as number, float() as bound)) if name in MIRRORED:
            return all_of(exists(number), compared(number, name, bound))
        case Call(_, operands):
            return all_of(*map(exists, operands), Fact(test))
        case _:
            return TRUE if test else FALSE


def exists(value: Expression) -> Proposition:
    """No target that it is worked out from is absent."""
    match value:
        case Call("lowest" | "highest", (members, rank, *tests), is_test=False):
            return Some(members, all_of(*map(holds, tests), exists(rank)))
        case Call("sum", (members, addend, *tests), is_test=False):
            lacking = Some(members, all_of(*map(holds, tests), Not(exists(addend))))
            return TRUE if exists(addend) == TRUE else Not(lacking)
        case Call("if", (condition, first, second), is_test=False):
            return either(holds(condition), exists(first), exists(second))
        case Call(name, is_test=False) if name in MAY_BE_ABSENT:
            return Fact(Call("exists", (value,)))
        case Call(_, operands, is_test=False):
            return all_of(*map(exists, operands))
        case _:
            return TRUE
