"""Works out a term for every value of the ranges that it depends on, and checks each result."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from warlang.compiler.check import errors
from warlang.compiler.check.scope import Scope
from warlang.compiler.limits import MAX_PRODUCT
from warlang.compiler.terms import FOLDS, MAX_DENOMINATOR, Constant, Operation, Ranged, Term, within
from warlang.grammar import syntax
from warlang.runtime.worlds.ranges import (
    MAX_COMBINATIONS,
    Choices,
    Range,
    TooManyCombinationsError,
    combinations,
    ranges_of,
    value_at,
)

MAX_OPERATIONS = 4 * MAX_COMBINATIONS  # for one term: about a second
Exact = Fraction | int
Objection = Callable[[Exact], errors.Error | None]

WORKINGS: dict[str, Callable[..., Any]] = FOLDS | {
    "/": lambda a, b: Fraction(a) / b if b else 0,  # the divisor has its own check
    "if": lambda test, first, second: first if test else second,
    "same": lambda value: value,
}


def ranges_in(term: Term) -> list[Range] | None:
    """Those that it depends on, or None if only play can tell its value."""
    found = set()
    for part in within([term]):
        if isinstance(part, Ranged):
            found.add(part.range)
        elif not isinstance(part, Constant) and getattr(part, "operator", None) not in WORKINGS:
            return None
    return sorted(found, key=lambda each: each.index)


def exact(number: Any) -> Exact:
    """Whole numbers are far quicker than fractions, and neither may grow without end."""
    if type(number) is not int:
        number = Fraction(number).limit_denominator(MAX_DENOMINATOR)
        number = number.numerator if number.denominator == 1 else number
    return max(-MAX_PRODUCT, min(number, MAX_PRODUCT))


def table_of(term: Term, ranges: Sequence[Range]) -> list[Exact]:
    """Its value for each of their `combinations`."""
    every, known = list(combinations(ranges)), dict[Term, list[Exact]]()
    if len(every) * sum(isinstance(part, Operation) for part in within([term])) > MAX_OPERATIONS:
        raise TooManyCombinationsError(ranges)

    def column(part: Term) -> list[Exact]:
        if part in known:
            return known[part]
        if isinstance(part, Operation):
            results = map(WORKINGS[part.operator], *map(column, part.operands))
            known[part] = list(map(exact, results))
        elif isinstance(part, Ranged):
            values = list(map(exact, part.values))
            known[part] = [values[choices[part.range.index]] for choices in every]
        else:
            assert isinstance(part, Constant)
            known[part] = [exact(part.value)] * len(every)
        return known[part]

    return column(term)


def in_case(error: errors.Error, ranges: Sequence[Range], choices: Choices) -> errors.Error:
    values = [f"`{each.name}` is {each.text(choices[each.index])}" for each in ranges]
    return errors.ForValues(error, " and ".join(values)) if values else error


def first_objection(
    ranges: Sequence[Range], table: Sequence[Exact], objection: Objection
) -> errors.Error | None:
    for value in dict.fromkeys(table):
        if error := objection(value):
            choices = list(combinations(ranges))[table.index(value)]
            return in_case(error, ranges, choices)
    return None


def vetted(scope: Scope, at: syntax.Syntax, term: Term, objection: Objection) -> Term:
    """`term`, unless a value that it is known to take meets an objection.

    A game copes with any value, so a term with too many of them goes unchecked.
    """
    error = None
    if isinstance(term, Constant):
        error = objection(term.value)
    elif scope.ranges and scope.report and (ranges := ranges_in(term)):
        with suppress(TooManyCombinationsError):
            error = first_objection(ranges, table_of(term, ranges), objection)
    return scope.refuse(at, error, term) if error else term


def is_never(scope: Scope, at: syntax.Syntax, flag: float, error: errors.Error) -> bool:
    """Whether a number of the setup is 0 in every game. If not, `error` is reported."""
    ranges = ranges_of([flag])
    for choices in combinations(ranges):
        if value_at(flag, choices):
            scope.error(at, in_case(error, ranges, choices))
            return False
    return True
