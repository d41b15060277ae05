"""Enough logic to tell that a test is needless, or can never hold.

It may miss that one proposition implies another, but never claims so wrongly.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import product

from attrs import frozen

MOST_STEPS = 2_000  # of one proof; past them, a proposition counts as possible


@frozen(cache_hash=True)
class All:
    parts: tuple[Proposition, ...]


@frozen(cache_hash=True)
class Not:
    part: Proposition


@frozen(cache_hash=True)
class Fact:
    """Something that is true or false, and of which nothing more is known."""

    subject: Hashable


@frozen(cache_hash=True)
class Below:
    number: Hashable
    bound: float
    or_equal: bool


@frozen(cache_hash=True)
class Some:
    """Some unit among `members` passes the test."""

    members: Hashable
    test: Proposition


Proposition = All | Not | Fact | Below | Some
Claim = tuple[Proposition, bool]

TRUE = All(())
FALSE = Not(TRUE)


def all_of(*parts: Proposition) -> Proposition:
    kept = tuple(dict.fromkeys(part for part in parts if part != TRUE))
    return kept[0] if len(kept) == 1 else All(kept)


def any_of(*parts: Proposition) -> Proposition:
    return Not(all_of(*map(Not, parts)))


def either(condition: Proposition, when_true: Proposition, when_false: Proposition) -> Proposition:
    if when_true == when_false:
        return when_true
    return any_of(all_of(condition, when_true), all_of(Not(condition), when_false))


def compared(number: Hashable, operator: str, bound: float) -> Proposition:
    less, at_most = Below(number, bound, False), Below(number, bound, True)
    equal = all_of(at_most, Not(less))
    return {
        "<": less, "<=": at_most, "==": equal, ">": Not(at_most), ">=": Not(less), "!=": Not(equal)
    }[operator]  # fmt: skip


def is_possible(proposition: Proposition) -> bool:
    return can_hold([(proposition, True)], iter(range(MOST_STEPS)))


def implies(premise: Proposition, conclusion: Proposition) -> bool:
    return premise == conclusion or not is_possible(all_of(premise, Not(conclusion)))


def are_equivalent(first: Proposition, second: Proposition) -> bool:
    return implies(first, second) and implies(second, first)


def can_hold(claims: Sequence[Claim], steps: Iterator[int]) -> bool:
    """A semantic tableau: take in what is certain, then try each way of meeting one choice."""
    cases: list[tuple[list[Claim], dict[Proposition, bool]]] = [(list(claims), {})]
    while cases:
        if next(steps, None) is None:
            return True
        pending, facts = cases.pop()
        facts, choices = dict(facts), list[All]()
        while pending:
            match pending.pop():
                case Not(part), truth:
                    pending.append((part, not truth))
                case All(parts), True:
                    pending += [(part, True) for part in parts]
                case All() as choice, False:
                    choices.append(choice)
                case fact, truth if facts.setdefault(fact, truth) != truth:
                    break
        else:
            if contradicts_itself(facts, steps):
                continue
            if not choices:
                return True
            narrowest, *others = sorted(choices, key=lambda choice: len(choice.parts))
            later: list[Claim] = [(choice, False) for choice in others]
            cases += [([*later, (part, False)], facts) for part in narrowest.parts]
    return False


def contradicts_itself(facts: Mapping[Proposition, bool], steps: Iterator[int]) -> bool:
    """Whether a fact that holds implies one that does not."""
    holding = [fact for fact, truth in facts.items() if truth]
    failing = [fact for fact, truth in facts.items() if not truth]
    for pair in product(holding, failing):
        match pair:
            case Below() as one, Below() as other if one.number == other.number:
                if (one.bound, one.or_equal) <= (other.bound, other.or_equal):
                    return True
            case Some() as some, Some() as none if some.members == none.members:
                if not can_hold([(some.test, True), (none.test, False)], steps):
                    return True
    return False
