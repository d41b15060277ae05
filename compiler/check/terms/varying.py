"""Works out a term for every value of the ranges that it depends on, and checks each result."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from warlang.compiler.check import errors
from warlang.compiler.check.scope import Scope
from warlang.compiler.terms import WORKINGS, Constant, Exact, Operation, Ranged, Term, exact, within
from warlang.grammar import syntax
from warlang.runtime.worlds.ranges import (
    MAX_COMBINATIONS,
    Choices,
    Range,
    TooManyCombinationsError,
    combinations,
    outcomes,
    ranges_of,
    value_at,
)

MAX_OPERATIONS = 4 * MAX_COMBINATIONS  # for one term: about a second
Objection = Callable[[Exact], errors.Error | None]


def ranges_in(term: Term) -> list[Range] | None:
    """Those that it depends on, or None if only play can tell its value."""
    found = set()
    for part in within([term]):
        if isinstance(part, Ranged):
            found.add(part.range)
        elif not isinstance(part, Constant) and getattr(part, "operator", None) not in WORKINGS:
            return None
    return sorted(found, key=lambda each: each.index)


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
    for choices in () if is_left_out(scope, [flag]) else combinations(ranges):
        if value_at(flag, choices):
            scope.error(at, in_case(error, ranges, choices))
            return False
    return True


def is_left_out(scope: Scope, flags: Sequence[float]) -> bool:
    """Whether only a search could make all these numbers other than 0. If so, it never will."""
    is_avoidable = all(each.is_chosen for each in ranges_of(flags)) and not all(flags)
    if is_avoidable and all(any(outcomes(each)) for each in flags):
        scope.bans.append(tuple(flags))
    return is_avoidable
