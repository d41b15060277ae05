"""Checked effects: what a strike or an ability does to the game."""

from __future__ import annotations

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
