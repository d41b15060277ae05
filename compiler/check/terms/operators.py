"""The types of operators, and their values where the operands are constant."""

from fractions import Fraction

from attrs import evolve

from warlang.compiler.check import errors
from warlang.compiler.check.scope import Scope
from warlang.compiler.check.terms.varying import vetted
from warlang.compiler.limits import MAX_NUMBER, MAX_PRODUCT
from warlang.compiler.terms import (
    FOLDS,
    INVALID,
    MAX_DENOMINATOR,
    Constant,
    Operation,
    Term,
    cell,
    number_of_cell,
)
from warlang.grammar import syntax
from warlang.grammar.words import COMPARISONS
from warlang.runtime.worlds.types import PLAIN, UNIT_SORTS, Number, Sort, Type, fits

COMPARABLE = (Sort.BOOL, Sort.MESSAGE, Sort.REGION, Sort.UNIT_TYPE, *UNIT_SORTS)


def operation(type: Type, name: str, *operands: Term) -> Term:
    constants = [each for each in operands if isinstance(each, Constant)]
    if INVALID in operands:
        return INVALID
    if len(constants) < len(operands) or name not in FOLDS:
        return Operation(type, name, operands)
    value = Fraction(FOLDS[name](*[each.value for each in constants]))
    unit = next((each.unit for each in constants if each.type == type and each.unit), None)
    return Constant(type, value.limit_denominator(MAX_DENOMINATOR), unit)


def bounded(scope: Scope, at: syntax.Syntax, term: Term) -> Term:
    if not isinstance(term, Constant) or abs(term.value) <= MAX_NUMBER:
        return term
    # Written as a product, so that no later operation folds it into a yet larger constant.
    capped = evolve(term, value=max(-Fraction(MAX_PRODUCT), min(term.value, Fraction(MAX_PRODUCT))))
    computed = Operation(term.type, "*", (evolve(term, value=Fraction(1)), capped))
    return scope.refuse(at, errors.NumberTooLarge(MAX_NUMBER), computed)


def is_zero(term: Term) -> bool:
    return isinstance(term, Constant) and term.type == PLAIN and term.value == 0


def expect(scope: Scope, at: syntax.Expr, term: Term, wanted: Type, user: str) -> Term:
    """`term`, if it is what `user` needs."""
    if term is INVALID or fits(term.type, wanted):
        return term
    if is_zero(term) and isinstance(wanted, Number):
        return Constant(wanted, Fraction(0))  # Zero is the same in every unit.
    if scope.is_referee and (term.type, wanted) == (Sort.BOOL, PLAIN):
        return operation(PLAIN, "number", term)
    return scope.invalid(at, errors.WrongType(user, wanted, term))


def typed(scope: Scope, node: syntax.Expr, wanted: Type, user: str) -> Term:
    return expect(scope, node, scope.infer(node), wanted, user)


def expect_number(scope: Scope, at: syntax.Expr, term: Term, user: str) -> Term:
    return term if isinstance(term.type, Number) else expect(scope, at, term, PLAIN, user)


def number(scope: Scope, node: syntax.Expr, user: str) -> Term:
    return expect_number(scope, node, scope.infer(node), user)


def alike(
    scope: Scope, places: tuple[syntax.Expr, syntax.Expr], left: Term, right: Term, user: str
) -> tuple[Term, Term]:
    """Two terms of one type. A bare number takes the blame for a difference."""
    if INVALID in (left, right):
        return INVALID, INVALID
    if left.type in UNIT_SORTS and right.type in UNIT_SORTS:
        return left, right
    is_bare = isinstance(left, Constant) and left.type == PLAIN
    if isinstance(right.type, Number) and (
        is_bare or (scope.is_referee and left.type is Sort.BOOL)
    ):
        return expect(scope, places[0], left, right.type, user), right
    return left, expect(scope, places[1], right, left.type, user)


def binary(scope: Scope, node: syntax.Binary, left: Term, right: Term) -> Term:
    name, user = node.operator, f"`{node.operator}`"
    if name in ("and", "or"):
        left = expect(scope, node.left, left, Sort.BOOL, user)
        right = expect(scope, node.right, right, Sort.BOOL, user)
    elif not (name in ("==", "!=") and left.type in COMPARABLE):
        left = expect_number(scope, node.left, left, user)
        if left is not INVALID:
            right = expect_number(scope, node.right, right, user)
    if name in ("*", "/"):
        return product(scope, node, left, right)
    left, right = alike(scope, (node.left, node.right), left, right, user)
    type = Sort.BOOL if name in COMPARISONS else left.type
    return bounded(scope, node, operation(type, name, left, right))


def product(scope: Scope, node: syntax.Binary, left: Term, right: Term) -> Term:
    if not (isinstance(left.type, Number) and isinstance(right.type, Number)):
        return INVALID
    type = left.type.times(right.type, 1 if node.operator == "*" else -1)
    if node.operator == "/" and isinstance(right, Constant) and right.value == 0:
        return scope.refuse(node.right, errors.ZeroDivisor(), Operation(type, "/", (left, right)))
    if node.operator == "/":
        right = vetted(scope, node.right, right, lambda n: None if n else errors.ZeroDivisor())
    return bounded(scope, node, operation(type, node.operator, left, right))


def choice(type: Type, condition: Term, when_true: Term, when_false: Term) -> Term:
    if isinstance(condition, Constant) and when_true.type == when_false.type:
        return when_true if condition.value else when_false
    first, second = number_of_cell(when_true), number_of_cell(when_false)
    if first and second:
        # Chosen one coordinate at a time, a cell would be searched for twice.
        return cell(choice(PLAIN, condition, first, second))
    return Operation(type, "if", (condition, when_true, when_false))
