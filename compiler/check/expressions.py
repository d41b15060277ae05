"""Gives each expression its type and its term."""

from fractions import Fraction
from typing import assert_never

from attrs import evolve

from warlang.compiler.check import calls, operators
from warlang.compiler.check.attributes import coordinates, read
from warlang.compiler.check.context import Context
from warlang.compiler.check.imports import library_of
from warlang.compiler.check.names import BROKEN, PRIMITIVE_KINDS, VALUE_WORDS, Symbol
from warlang.compiler.check.operators import alike, expect, expect_number, operation
from warlang.compiler.check.scope import Scope, Viewer
from warlang.compiler.limits import MAX_QUERY_DEPTH
from warlang.compiler.terms import INVALID, ME, Candidate, Constant, Operation, Term, Units, truth
from warlang.compiler.wording import UNITS, with_article
from warlang.grammar import syntax
from warlang.grammar.source import NOWHERE
from warlang.runtime.worlds.types import PLAIN, Group, Sort


def new_scope(context: Context, viewer: Viewer) -> Scope:
    return Scope(context, viewer, infer)


def infer(scope: Scope, node: syntax.Expr) -> Term:
    """The term for `node`. It is INVALID if a mistake in it has been reported."""
    context = scope.context
    scope.tally.nodes += 1
    match node:
        case syntax.Quantity(value, unit):
            dimension, size = UNITS[unit]
            return operators.bounded(context, node, Constant(dimension, value * size, unit))
        case syntax.Boolean(value):
            return truth(value)
        case syntax.Name():
            return name(scope, node)
        case syntax.Attribute():
            return attribute(scope, node)
        case syntax.Call():
            return calls.call(scope, node)
        case syntax.Unary("not", operand):
            term = expect(context, operand, infer(scope, operand), Sort.BOOL, "`not`")
            return term if term is INVALID else operation(Sort.BOOL, "not", term)
        case syntax.Unary(_, operand):
            term = expect_number(context, operand, infer(scope, operand), "`-`")
            return term if term is INVALID else operation(term.type, "negate", term)
        case syntax.Binary(_, left, right):
            return operators.binary(context, node, infer(scope, left), infer(scope, right))
        case syntax.Conditional():
            return conditional(scope, node)
        case syntax.Where():
            return where(scope, node)
        case syntax.Is() | syntax.In():
            return membership(scope, node)
        case syntax.Pair(x, y):
            length = context.world.length
            pair = [expect(context, each, infer(scope, each), length, "a point") for each in (x, y)]
            return INVALID if INVALID in pair else Operation(Sort.POINT, "pair", tuple(pair))
        case syntax.Range() | syntax.Choices():
            hint = "a range or a list can be the type of a parameter"
            context.error(node, "one value is needed here", hint)
            return INVALID
        case _:
            assert_never(node)


def name(scope: Scope, node: syntax.Name) -> Term:
    context, text = scope.context, node.text
    if text in scope.parameters:
        return scope.parameters[text]
    if text in VALUE_WORDS:
        return value_word(scope, node)
    symbol, known = context.symbols.get(text), context.world.attribute(text)
    is_size = text == "size" and scope.viewer == "fitness"
    if is_size or (known and scope.candidate):
        if symbol and is_users(symbol.name) and is_users(node):
            message = f"`{text}` is built in here, but it is also {with_article(symbol.kind)}"
            context.error(node, message, f"give the {symbol.kind} another name")
            return INVALID
        if known and scope.candidate:
            return read(scope, node, known, scope.candidate)
        return Operation(PLAIN, "size")
    if symbol:
        return declared_value(scope, node, symbol)
    functions = calls.function_names(context.world)
    if known and scope.viewer != "constant":
        owner = f"write `me.{text}`" if scope.viewer == "unit" else f"write `sum(side, {text})`"
        context.error(node, f"whose `{text}` is this?", f"{owner}; it stands alone only in a query")
    elif text in functions:
        context.error(node, f"`{text}` is a function", f"write `{text}(...)`")
    else:
        attributes = [each.name for each in context.world.attributes if scope.candidate]
        words = [*VALUE_WORDS, "true", "false"]
        context.unknown(node, "name", [*scope.parameters, *attributes, *words, *context.symbols])
    return INVALID


def is_users(node: syntax.Name) -> bool:
    """Whether it is in one of the files that `best.war` joins, and so must agree with the rest."""
    return node.span is not NOWHERE and library_of(node.span.source) is None


def value_word(scope: Scope, node: syntax.Name) -> Term:
    word = f"`{node.text}`"
    if node.text in ("elapsed", "limit"):
        is_known = scope.needs_game(node, word)
        return Operation(scope.context.world.time, node.text) if is_known else INVALID
    if not scope.needs_me(node, word):
        return INVALID
    if node.text == "me":
        return ME
    if node.text == "enemies":
        return nested(scope, node, Units(Group(Sort.ENEMY), "enemies", Candidate(Sort.ENEMY)))
    return nested(scope, node, Units(Group(Sort.ALLY), "allies", Candidate(Sort.ALLY)))


def nested(scope: Scope, at: syntax.Name, units: Units) -> Term:
    scope.tally.query_depth = max(scope.tally.query_depth, scope.query_depth + 1)
    if scope.query_depth >= MAX_QUERY_DEPTH:
        calls.too_many_queries(scope, at)
        return INVALID
    return units


def declared_value(scope: Scope, node: syntax.Name, symbol: Symbol) -> Term:
    context, kind = scope.context, symbol.kind
    if kind in PRIMITIVE_KINDS:
        return calls.call(scope, syntax.Call(node, (), span=node.span))
    if kind == BROKEN or (kind in ("constant", "point") and node.text not in context.values):
        context.consequence()
        return INVALID
    if kind == "constant":
        return context.values[node.text]
    if kind in ("point", "region", "message", "unit type"):
        return Constant(Sort(kind), Fraction(symbol.index))
    if kind not in ("side", "role"):
        context.error(node, f"`{node.text}` is {with_article(kind)}, which has no value")
        return INVALID
    if not scope.needs_referee(node, f"the {kind} `{node.text}`"):
        return INVALID
    candidate = Candidate(Sort.UNIT)
    if kind == "side":
        return nested(scope, node, Units(Group(Sort.UNIT), (symbol.index,), candidate))
    sides = sorted({each.side for each in context.placements if each.role == symbol.index})
    test = Operation(Sort.BOOL, "has_role", (candidate, Constant(PLAIN, Fraction(symbol.index))))
    return nested(scope, node, Units(Group(Sort.UNIT), tuple(sides), candidate, (test,)))


def attribute(scope: Scope, node: syntax.Attribute) -> Term:
    context, owner = scope.context, infer(scope, node.owner)
    if owner.type is Sort.POINT and node.name.text in ("x", "y"):
        return coordinates(scope, node, owner)["xy".index(node.name.text)]
    owner = expect(context, node.owner, owner, Sort.UNIT, f"`.{node.name.text}`")
    names = [each.name for each in context.world.attributes]
    if owner is INVALID or not context.choose(node.name, "attribute", names):
        return INVALID
    return read(scope, node.name, context.world.attributes[names.index(node.name.text)], owner)


def conditional(scope: Scope, node: syntax.Conditional) -> Term:
    context = scope.context
    condition = expect(context, node.condition, infer(scope, node.condition), Sort.BOOL, "`if`")
    places = node.when_true, node.when_false
    first, second = alike(context, places, infer(scope, places[0]), infer(scope, places[1]), "`if`")
    if INVALID in (condition, first, second):
        return INVALID
    if isinstance(first.type, Group):
        context.error(node, "`if` cannot choose between sets", "query each set in its own branch")
        return INVALID
    type = first.type if first.type == second.type else Sort.UNIT
    return operators.choice(type, condition, first, second)


def where(scope: Scope, node: syntax.Where) -> Term:
    units = calls.expect_units(scope, node.members, "`where`")
    if units is None:
        return INVALID
    test = infer(scope.looking_at(units.candidate), node.condition)
    test = expect(scope.context, node.condition, test, Sort.BOOL, "`where`")
    return test if test is INVALID else evolve(units, tests=(*units.tests, test))


def membership(scope: Scope, node: syntax.Is | syntax.In) -> Term:
    context = scope.context
    word = "is" if isinstance(node, syntax.Is) else "in"
    subject: Term = scope.candidate or INVALID
    if node.subject is not None:
        subject = expect(context, node.subject, infer(scope, node.subject), Sort.UNIT, f"`{word}`")
    elif scope.candidate is None:
        context.error(node, "which unit is this about?", f"name one, as in `me {word} ...`")
    if isinstance(node, syntax.In):
        test, group = (
            "in",
            expect(context, node.region, infer(scope, node.region), Sort.REGION, "`in`"),
        )
    elif symbol := context.find(node.type, "unit type", "role"):
        test = "has_role" if symbol.kind == "role" else "has_type"
        group = Constant(PLAIN, Fraction(symbol.index))
    else:
        return INVALID
    if INVALID in (subject, group):
        return INVALID
    term = Operation(Sort.BOOL, test, (subject, group))
    if not node.negated:
        return term
    # An absent unit is neither a Base nor not one.
    present = Operation(Sort.BOOL, "exists", (subject,))
    return operation(Sort.BOOL, "and", present, operation(Sort.BOOL, "not", term))
