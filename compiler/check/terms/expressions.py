"""Gives each expression its type and its term."""

from fractions import Fraction
from itertools import chain
from typing import assert_never

from attrs import evolve

from warlang.compiler.check import errors
from warlang.compiler.check.files.library import is_users
from warlang.compiler.check.names import DEFINED_KINDS, VALUE_WORDS, NameKind, Symbol
from warlang.compiler.check.scope import Scope, Viewer
from warlang.compiler.check.terms import calls, operators
from warlang.compiler.check.terms.attributes import (
    OF_POINTS,
    as_pair,
    between,
    is_place,
    read,
    read_named,
)
from warlang.compiler.check.terms.builtins import as_set, set_or_value
from warlang.compiler.check.terms.operators import alike, expect, number, operation, typed
from warlang.compiler.terms import (
    FAIL,
    INVALID,
    ME,
    Candidate,
    Constant,
    Operation,
    Set,
    Term,
    truth,
)
from warlang.compiler.wording import UNITS
from warlang.grammar import syntax
from warlang.runtime.worlds.setup import CIVILIAN, NEUTRAL
from warlang.runtime.worlds.types import PLAIN, Group, Sort

# A name of one of these kinds stands for its index.
SORTS = {
    NameKind.POINT: Sort.POINT,
    NameKind.REGION: Sort.REGION,
    NameKind.MESSAGE: Sort.MESSAGE,
    NameKind.UNIT_TYPE: Sort.UNIT_TYPE,
}
# The sets of those that are nobody's. A file may take these names for its own use.
NOBODYS = {"resources": (Sort.RESOURCE, NEUTRAL), "neutrals": (Sort.UNIT, CIVILIAN)}
SET_KINDS = (NameKind.SIDE, NameKind.ROLE)


def infer(scope: Scope, node: syntax.Expr) -> Term:
    scope.tally.nodes += 1
    match node:
        case syntax.Quantity(value, unit):
            dimension, size = UNITS[unit]
            return operators.bounded(scope, node, Constant(dimension, value * size, unit))
        case syntax.Boolean(value):
            return truth(value)
        case syntax.Name():
            return name(scope, node)
        case syntax.Attribute():
            return attribute(scope, node)
        case syntax.Call():
            return calls.call(scope, node)
        case syntax.Unary("not", operand):
            return operation(Sort.BOOL, "not", typed(scope, operand, Sort.BOOL, "`not`"))
        case syntax.Unary(_, operand):
            term = number(scope, operand, "`-`")
            return operation(term.type, "negate", term)
        case syntax.Binary():
            return binary(scope, node)
        case syntax.Conditional():
            return conditional(scope, node)
        case syntax.Where():
            return where(scope, node)
        case syntax.Is() | syntax.In():
            return membership(scope, node)
        case syntax.Pair(x, y):
            pair = [typed(scope, each, scope.world.length, "a point") for each in (x, y)]
            return operation(Sort.POINT, "pair", *pair)
        case syntax.Range() | syntax.Choices():
            return scope.invalid(node, errors.SeveralValues())
        case _:
            assert_never(node)


def binary(scope: Scope, node: syntax.Binary) -> Term:
    left, right = infer(scope, node.left), infer(scope, node.right)
    has_point = Sort.POINT in (left.type, right.type)
    if has_point and node.operator in ("==", "!=") and is_place(left) and is_place(right):
        left, right = between(scope, node, left, right), Constant(PLAIN, Fraction(0))
    return operators.binary(scope, node, left, right)


def name(scope: Scope, node: syntax.Name) -> Term:
    """A parameter comes before a declared name, and in a user's file that before a built-in one."""
    text, symbol = node.text, scope.names.symbols.get(node.text)
    known = scope.world.attribute(text) if scope.candidate else None
    is_built_in = known is not None or (text == "size" and scope.viewer is Viewer.FITNESS)
    if text in scope.parameters:
        if is_built_in and is_users(node):
            scope.error(node, errors.HidesBuiltIn(text, "parameter"))
        return scope.parameters[text]
    if text in VALUE_WORDS:
        return value_word(scope, node)
    if scope.is_own_stat(node):
        return read_own(scope, node, scope.candidate) if scope.candidate else ownerless(scope, node)
    is_nobodys = text in NOBODYS and scope.world.has_economy
    if symbol and not is_built_in and (is_users(node) or not is_nobodys):
        return declared_value(scope, node, symbol)
    if symbol and is_users(node) and has_value(scope, symbol):
        scope.error(node, errors.HidesBuiltIn(text, symbol.kind))
        return declared_value(scope, node, symbol)
    if is_nobodys:
        sort, owner = NOBODYS[text]
        units = Set(Group(sort), (owner,), Candidate(sort))
        return scope.nested(node, units) if scope.needs_game(node, f"`{text}`") else INVALID
    if known and scope.candidate:
        return read(scope, node, known, scope.candidate)
    return Operation(PLAIN, "size") if is_built_in else unknown(scope, node)


def read_own(scope: Scope, node: syntax.Name, unit: Term) -> Term:
    stat = scope.stats.get(node.text)
    return read(scope, node, stat.attribute, unit) if stat else INVALID


def ownerless(scope: Scope, node: syntax.Name) -> Term:
    if scope.viewer is Viewer.COMPILER:
        return scope.invalid(node, errors.NotConstant())
    example = f"sum(side, {node.text})" if scope.is_referee else f"me.{node.text}"
    return scope.invalid(node, errors.Ownerless(node.text, example))


def unknown(scope: Scope, node: syntax.Name) -> Term:
    text = node.text
    if text in scope.names.attributes and scope.viewer is not Viewer.COMPILER:
        return ownerless(scope, node)
    if text in scope.names.functions:
        return scope.invalid(node, errors.UncalledFunction(text))
    attributes = [each.name for each in scope.world.attributes if scope.candidate]
    words = [*VALUE_WORDS, "true", "false"]
    known = chain(scope.parameters, attributes, words, scope.names.symbols)
    hint = "check its spelling or declare it; a local name is known only inside its own block"
    scope.unknown(node, "name", known, hint)
    return INVALID


def value_word(scope: Scope, node: syntax.Name) -> Term:
    word = f"`{node.text}`"
    if node.text in ("elapsed", "limit"):
        return Operation(scope.world.time, node.text) if scope.needs_game(node, word) else INVALID
    if not scope.needs_me(node, word):
        return INVALID
    if node.text == "me":
        return ME
    if node.text == "enemies":
        return scope.nested(node, Set(Group(Sort.ENEMY), "enemies", Candidate(Sort.ENEMY)))
    return scope.nested(node, Set(Group(Sort.ALLY), "allies", Candidate(Sort.ALLY)))


def has_value(scope: Scope, symbol: Symbol) -> bool:
    own_kinds = (*SET_KINDS, NameKind.VALUE) if scope.is_referee else DEFINED_KINDS
    return symbol.kind in (NameKind.CONSTANT, *SORTS, *own_kinds)


def declared_value(scope: Scope, node: syntax.Name, symbol: Symbol) -> Term:
    kind = symbol.kind
    if kind in DEFINED_KINDS:
        return calls.call(scope, calls.as_call(node))
    if kind in (NameKind.CONSTANT, NameKind.BROKEN):
        return scope.constants.get(node.text, INVALID)
    if kind is NameKind.POINT and node.text not in scope.constants:
        return INVALID
    if kind in SORTS:
        return Constant(SORTS[kind], Fraction(symbol.index))
    if kind not in SET_KINDS:
        return scope.invalid(node, errors.NoValue(node.text, kind))
    if not scope.needs_referee(node, f"the {kind} `{node.text}`"):
        return INVALID
    candidate = Candidate(Sort.UNIT)
    if kind is NameKind.SIDE:
        return scope.nested(node, Set(Group(Sort.UNIT), (symbol.index,), candidate))
    sides = sorted({each.side for each in scope.placements if each.role == symbol.index})
    test = Operation(Sort.BOOL, "has_role", (candidate, Constant(PLAIN, Fraction(symbol.index))))
    return scope.nested(node, Set(Group(Sort.UNIT), tuple(sides), candidate, (test,)))


def attribute(scope: Scope, node: syntax.Attribute) -> Term:
    owner = infer(scope, node.owner)
    if owner.type is Sort.POINT and node.name.text in OF_POINTS:
        return read_named(scope, node, node.name.text, owner)
    owner = expect(scope, node.owner, owner, Sort.UNIT, f"`.{node.name.text}`")
    if owner is INVALID:
        return INVALID
    if scope.is_own_stat(node.name):
        return read_own(scope, node.name, owner)
    if known := scope.world.attribute(node.name.text):
        return read(scope, node.name, known, owner)
    scope.choose(node.name, "attribute", [each.name for each in scope.attributes])
    return INVALID


def conditional(scope: Scope, node: syntax.Conditional) -> Term:
    condition = typed(scope, node.condition, Sort.BOOL, "`if`")
    places = node.when_true, node.when_false
    first, second = alike(scope, places, infer(scope, places[0]), infer(scope, places[1]), "`if`")
    if INVALID in (condition, first, second):
        return INVALID
    if isinstance(first.type, Group):
        return scope.invalid(node, errors.ChoiceOfSets())
    type = first.type if first.type == second.type else Sort.UNIT
    return operators.choice(type, condition, first, second)


def where(scope: Scope, node: syntax.Where) -> Term:
    members = set_or_value(scope, node.members)
    if members.type is Sort.ACTION:
        condition = typed(scope, node.condition, Sort.BOOL, "`where`")
        return (
            condition
            if condition is INVALID
            else operators.choice(Sort.ACTION, condition, members, FAIL)
        )
    units = as_set(scope, node.members, members, "`where`")
    if units is None:
        return INVALID
    test = typed(scope.looking_at(units, node.members), node.condition, Sort.BOOL, "`where`")
    return test if test is INVALID else evolve(units, tests=(*units.tests, test))


def membership(scope: Scope, node: syntax.Is | syntax.In) -> Term:
    word = "is" if isinstance(node, syntax.Is) else "in"
    subject = infer(scope, node.subject) if node.subject else scope.candidate
    if subject is None:
        subject = scope.invalid(node, errors.Subjectless(word))
    elif subject.type is Sort.POINT and word == "in":
        subject = as_pair(scope, node, subject)
    else:
        subject = expect(scope, node.subject or node, subject, Sort.UNIT, f"`{word}`")
    named = node.type.text if isinstance(node, syntax.Is) else ""
    given = scope.parameters.get(named) or scope.constants.get(named)
    if isinstance(node, syntax.In):
        test, group = "in", typed(scope, node.region, Sort.REGION, "`in`")
    elif given and given.type is Sort.UNIT_TYPE:
        test, group = "has_type", given
    elif symbol := scope.find(node.type, NameKind.UNIT_TYPE, NameKind.ROLE):
        test = "has_role" if symbol.kind is NameKind.ROLE else "has_type"
        group = Constant(PLAIN, Fraction(symbol.index))
    else:
        return INVALID
    term = operation(Sort.BOOL, test, subject, group)
    if not node.negated:
        return term
    # An absent unit is neither a Base nor not one.
    present = operation(Sort.BOOL, "exists", subject)
    return operation(Sort.BOOL, "and", present, operation(Sort.BOOL, "not", term))
