"""Checked effects: what a strike or an ability does to the game."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from attrs import frozen

from warlang.compiler.terms import Local, Set, Term


@frozen
class Assign:
    """It does nothing if the unit, or a target behind the value, is absent."""

    unit: Term
    variable: int | None  # None for its hit points
    value: Term
    is_assigned: bool  # with a plain `=`


@frozen
class Bind:
    local: Local
    value: Term


@frozen
class Branch:
    condition: Term
    when_true: tuple[Statement, ...]
    when_false: tuple[Statement, ...]


@frozen
class Loop:
    """Its units are chosen before the first round."""

    local: Local
    units: Set
    body: tuple[Statement, ...]


Statement = Assign | Bind | Branch | Loop


@frozen
class Effect:
    target: Local  # the unit that was struck or aimed at
    body: tuple[Statement, ...]
    answer: Term | None = None  # for the `needs` of a strike, which have no body


def terms_of(items: Iterable[Effect | Statement]) -> Iterator[Term]:
    for item in items:
        match item:
            case Assign(unit, _, value):
                yield from (unit, value)
            case Bind(_, value):
                yield value
            case Branch(condition, first, second):
                yield from (condition, *terms_of((*first, *second)))
            case Loop(_, units, body):
                yield from (units, *terms_of(body))
            case Effect(target, body, answer):
                yield from (answer or target, *terms_of(body))
