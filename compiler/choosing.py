"""The constants that a search sets, and the combinations of their values that `keep` allows.

A team carries its combination as one number, in the `value` of its TEAM node, which a game reads
as it starts (`runtime/evaluation/dealing.py`). The number AS_STATED stands for the stated values.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from math import hypot
from typing import Any

from attrs import field, frozen

from warlang.compiler.limits import MAX_PRODUCT
from warlang.compiler.terms import WORKINGS, Constant, Exact, Operation, Ranged, Term, exact
from warlang.grammar.problems import Problem
from warlang.runtime.worlds.ranges import (
    Range,
    TooManyCombinationsError,
    Value,
    ranges_of,
    value_at,
)

AS_STATED = 0.0
MAX_CHOSEN_COMBINATIONS = 2**53 - 1  # so that a float holds the number of each

Combination = Mapping[int, int]  # a choice, by the index of its range
Bounds = tuple[Exact, Exact]

# These are least and greatest where each operand is at one of its ends.
MONOTONIC = {*WORKINGS} - {"==", "!=", "/", "abs"}


def steps_apart(ax: float, ay: float, bx: float, by: float) -> float:
    return abs(ax - bx) + abs(ay - by)


def beeline(ax: float, ay: float, bx: float, by: float) -> float:
    return hypot(ax - bx, ay - by)


class Formula:
    """A term of chosen constants, which has bounds while only some of them are known."""

    def __init__(self, term: Term, has_map: bool) -> None:
        self.workings: dict[str, Callable[..., Any]] = {
            **WORKINGS,
            "distance": steps_apart if has_map else beeline,
        }
        self.bounds: list[Bounds] = []  # of each part. The whole comes last
        self.leaves: list[tuple[int, int, list[Exact]]] = []  # a part, its range and its values
        self.operations: list[tuple[int, str, list[int]]] = []
        self.add(term, {})

    def add(self, term: Term, places: dict[Term, int]) -> int:
        if term not in places:
            operands = [self.add(each, places) for each in getattr(term, "operands", ())]
            place = places[term] = len(self.bounds)
            values = [exact(term.value if isinstance(term, Constant) else 0)]
            if isinstance(term, Ranged):
                values = list(map(exact, term.values))
                self.leaves.append((place, term.range.index, values))
            elif isinstance(term, Operation):
                self.operations.append((place, term.operator, operands))
            self.bounds.append((min(values), max(values)))
        return places[term]

    def within(self, known: Combination) -> Bounds:
        bounds = self.bounds.copy()
        for place, index, values in self.leaves:
            if index in known:
                bounds[place] = (values[known[index]],) * 2
        for place, operator, operands in self.operations:
            bounds[place] = self.bounded(operator, [bounds[each] for each in operands])
        return bounds[-1]

    def bounded(self, operator: str, operands: Sequence[Bounds]) -> Bounds:
        is_known = all(low == high for low, high in operands)
        is_quotient = operator == "/" and operands[1][0] * operands[1][1] > 0
        if is_known or is_quotient or operator in MONOTONIC:
            work = self.workings[operator]
            corners = [exact(work(*each)) for each in product(*map(set, operands))]
            return min(corners), max(corners)
        if operator == "==":
            (low, high), (other_low, other_high) = operands
            return 0, int(low <= other_high and other_low <= high)
        return (0, 1) if operator == "!=" else (-MAX_PRODUCT * (operator == "/"), MAX_PRODUCT)


@frozen(eq=False)
class Choosing:
    ranges: tuple[Range, ...]  # in the order of the file
    keeps: tuple[Formula, ...] = field(repr=False)
    # A combination makes no valid game if each number of one of these is other than 0.
    bans: tuple[tuple[float, ...], ...] = field(repr=False)
    costs: tuple[Formula | float, ...] = field(default=(), repr=False)  # the parts of a sum
    cost_name: str = ""
    elsewhere: tuple["Choosing", ...] = field(default=(), repr=False)  # in the other scenarios
    start: float = AS_STATED  # an allowed combination, as like the stated one as may be
    unmet: Problem | None = None  # if none is allowed, as a command has set some of the constants

    def number_of(self, combination: Combination) -> float:
        number = 0
        for each in reversed(self.ranges):
            number = number * each.count + combination[each.index]
        return number + 1.0

    def combination(self, number: float) -> dict[int, int]:
        found, rest = {}, int(number) - 1
        for each in self.ranges:
            rest, choice = divmod(rest, each.count)
            found[each.index] = each.stated if number == AS_STATED else choice
        return found

    def values(self, number: float) -> dict[str, Value]:
        choices = self.combination(number)
        return {each.name: each.values[choices[each.index]] for each in self.ranges}

    def texts(self, number: float) -> dict[str, str]:
        choices = self.combination(number)
        return {each.name: each.text(choices[each.index]) for each in self.ranges}

    def cost(self, number: float) -> float:
        choices = self.combination(number)
        parts = (
            each.within(choices)[0] if isinstance(each, Formula) else value_at(each, choices)
            for each in self.costs
        )
        return float(sum(parts))

    @cached_property
    def ranges_of_bans(self) -> list[set[int]]:
        return [{each.index for each in ranges_of(ban)} for ban in self.bans]

    def may_allow(self, known: Combination) -> bool:
        """False only if no values of the other constants would do. With all known, it is exact."""
        for other in self.elsewhere:
            pairs = zip(self.ranges, other.ranges, strict=True)
            if not other.may_allow({b.index: known[a.index] for a, b in pairs if a.index in known}):
                return False
        return all(keep.within(known)[1] for keep in self.keeps) and not any(
            needed <= known.keys() and all(value_at(each, known) for each in ban)
            for ban, needed in zip(self.bans, self.ranges_of_bans, strict=True)
        )

    def allows(self, number: float) -> bool:
        return self.may_allow(self.combination(number))

    def allowed(self, wanted: Combination, tries: int) -> Iterator[float]:
        """Each allowed combination, of which the first is `wanted`, or else one near it.

        The later a constant comes in `wanted`, the sooner it gives way. After so many `tries` of a
        value, it raises `TooManyCombinationsError`.
        """
        counts, known = {each.index: each.count for each in self.ranges}, dict[int, int]()
        order, left = list(wanted), iter(range(tries))

        def completions() -> Iterator[float]:
            if len(known) == len(order):
                yield self.number_of(known)
                return
            index = order[len(known)]
            for choice in nearest_first(wanted[index], counts[index]):
                known[index] = choice
                if next(left, None) is None:
                    raise TooManyCombinationsError(self.ranges)
                if self.may_allow(known):
                    yield from completions()
            del known[index]

        return completions()


def nearest_first(wanted: int, count: int) -> Iterator[int]:
    for gap in range(count + 1):
        yield from (
            each for each in dict.fromkeys((wanted - gap, wanted + gap)) if 0 <= each < count
        )
