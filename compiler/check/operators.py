"""The types of operators, and their values where the operands are constant."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from attrs import evolve

from warlang.compiler.check.context import Context
from warlang.compiler.limits import MAX_NUMBER
from warlang.compiler.terms import INVALID, Constant, Operation, Term, Units
from warlang.compiler.wording import base_unit, describe, show
from warlang.grammar import syntax
from warlang.runtime.worlds.types import LENGTH, PLAIN, UNIT_SORTS, Group, Number, Sort, Type, fits

FOLDS: dict[str, Callable[..., Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne, "and": min, "or": max, "not": operator.not_,
    "negate": operator.neg, "min": min, "max": max, "abs": abs,
}  # fmt: skip
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
# Exact fractions would double their digits with each squaring.
MAX_DENOMINATOR = 10**60


def operation(type: Type, name: str, *operands: Term) -> Term:
    constants = [each for each in operands if isinstance(each, Constant)]
    if len(constants) < len(operands) or name not in FOLDS:
        return Operation(type, name, operands)
    value = Fraction(FOLDS[name](*[each.value for each in constants]))
    unit = next((each.unit for each in constants if each.type == type and each.unit), None)
    return Constant(type, value.limit_denominator(MAX_DENOMINATOR), unit)


def bounded(context: Context, at: syntax.Syntax, term: Term) -> Term:
    if isinstance(term, Constant) and abs(term.value) > MAX_NUMBER:
        context.error(at, "this number is too large", f"the limit is {MAX_NUMBER:,}")
        return Operation(term.type, "*", (evolve(term, value=Fraction(1)), oversize(term)))
    return term


def oversize(term: Constant) -> Constant:
    """As large a value as a float holds, for a primitive whose arguments made it too large."""
    return evolve(term, value=max(min(term.value, Fraction(10**100)), Fraction(-(10**100))))


def is_zero(term: Term) -> bool:
    return isinstance(term, Constant) and term.type == PLAIN and term.value == 0


def expect(context: Context, at: syntax.Expr, term: Term, wanted: Type, user: str) -> Term:
    """`term`, if it is what `user` needs. Otherwise there is a message."""
    if term.type is Sort.INVALID:
        return INVALID
    if fits(term.type, wanted):
        return term
    if is_zero(term) and isinstance(wanted, Number):
        return Constant(wanted, Fraction(0))  # Zero is the same in every unit.
    message = f"{user} needs {describe(wanted)}, but this is {describe(term.type)}"
    context.error(at, message, mismatch_hint(term, wanted))
    return INVALID


def mismatch_hint(term: Term, wanted: Type) -> str | None:
    actual = term.type
    if isinstance(term, Constant) and actual == PLAIN and (unit := base_unit(wanted)):
        unit = "km" if wanted == LENGTH else unit
        return f"give the unit, as in `{show(term.value)} {unit}`"
    if (actual, wanted) == (Sort.ALLY, Sort.ENEMY):
        return "an ally is not an enemy; pick one from `enemies`, as in `closest(enemies)`"
    if (actual, wanted) == (Sort.ENEMY, Sort.ALLY):
        return "an enemy is not an ally; pick one from `allies`, as in `closest(allies)`"
    if actual is Sort.UNIT and wanted in UNIT_SORTS:
        return f"a `unit` may be on either side; declare it as {describe(wanted)}"
    if actual is Sort.BOOL and isinstance(wanted, Number):
        return "make a number of it with `if ... then 1 else 0`"
    if isinstance(actual, Group):
        if wanted is Sort.UNIT and isinstance(term, Units) and not isinstance(term.sides, str):
            return "ask about its units with `any(... where ...)`, or pick one with `lowest`"
        if wanted in UNIT_SORTS:
            return "pick one with `closest`, `lowest` or `highest`"
        return "use `any(...)`" if wanted is Sort.BOOL else "use `count(...)` or `sum(...)`"
    if wanted is Sort.BOOL and actual in UNIT_SORTS:
        return "`exists(...)` tells whether there is one"
    if wanted is Sort.BOOL and isinstance(actual, Number):
        return "compare it with something, as in `... > 0`"
    return None


def expect_number(context: Context, at: syntax.Expr, term: Term, user: str) -> Term:
    return term if isinstance(term.type, Number) else expect(context, at, term, PLAIN, user)


def alike(
    context: Context, places: tuple[syntax.Expr, syntax.Expr], left: Term, right: Term, user: str
) -> tuple[Term, Term]:
    """Two terms of one type. A bare number takes the blame for a difference."""
    if INVALID in (left, right):
        return INVALID, INVALID
    if left.type in UNIT_SORTS and right.type in UNIT_SORTS:
        return left, right
    if isinstance(left, Constant) and left.type == PLAIN and isinstance(right.type, Number):
        return expect(context, places[0], left, right.type, user), right
    return left, expect(context, places[1], right, left.type, user)


def binary(context: Context, node: syntax.Binary, left: Term, right: Term) -> Term:
    name, user = node.operator, f"`{node.operator}`"
    if name in ("and", "or"):
        left = expect(context, node.left, left, Sort.BOOL, user)
        right = expect(context, node.right, right, Sort.BOOL, user)
    elif not (name in ("==", "!=") and left.type in COMPARABLE):
        left = expect_number(context, node.left, left, user)
        if left is not INVALID:
            right = expect_number(context, node.right, right, user)
    if name in ("*", "/"):
        return product(context, node, left, right)
    left, right = alike(context, (node.left, node.right), left, right, user)
    if INVALID in (left, right):
        return INVALID
    type = Sort.BOOL if name in COMPARISONS else left.type
    return bounded(context, node, operation(type, name, left, right))


COMPARABLE = (Sort.BOOL, Sort.MESSAGE, Sort.REGION, *UNIT_SORTS)


def product(context: Context, node: syntax.Binary, left: Term, right: Term) -> Term:
    if not (isinstance(left.type, Number) and isinstance(right.type, Number)):
        return INVALID
    type = left.type.times(right.type, 1 if node.operator == "*" else -1)
    if node.operator == "/" and isinstance(right, Constant) and right.value == 0:
        context.error(node.right, "this divides by zero")
        return Constant(type, Fraction(0))
    return bounded(context, node, operation(type, node.operator, left, right))


def choice(type: Type, condition: Term, when_true: Term, when_false: Term) -> Term:
    if isinstance(condition, Constant) and when_true.type == when_false.type:
        return when_true if condition.value else when_false
    return Operation(type, "if", (condition, when_true, when_false))
