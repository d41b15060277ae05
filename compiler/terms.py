"""Checked expressions. Names are resolved, and the primitives that they use are written out."""

from __future__ import annotations

from fractions import Fraction
from typing import Literal

from attrs import field, frozen

from warlang.runtime.worlds import vocabulary
from warlang.runtime.worlds.types import Sort, Type


@frozen
class Constant:
    """A number in base units, 0 or 1, or the index of a declared name."""

    type: Type
    value: Fraction
    unit: str | None = field(default=None, eq=False)  # as it was written


@frozen
class Argument:
    type: Type
    index: int


@frozen(eq=False)
class Candidate:
    """The unit that a set query is looking at."""

    type: Type


@frozen(eq=False)
class Operation:
    """An operator of the language, or one of the few more that `codegen` lists."""

    type: Type
    operator: str
    operands: tuple[Term, ...] = ()


@frozen(eq=False)
class Read:
    type: Type
    attribute: vocabulary.Attribute
    unit: Term


@frozen(eq=False)
class Ask:
    type: Type
    function: vocabulary.Function
    arguments: tuple[Term, ...]


@frozen(eq=False)
class Request:
    """An engine action. A point among its arguments is a `pair` operation."""

    type: Type
    action: vocabulary.Action
    arguments: tuple[Term, ...]


@frozen(eq=False)
class Units:
    """The candidates among `sides` that pass every test."""

    type: Type
    sides: Literal["allies", "enemies"] | tuple[int, ...]
    candidate: Candidate
    tests: tuple[Term, ...] = ()


@frozen(eq=False)
class Query:
    type: Type
    reduce: Literal["any", "sum", "lowest", "highest"]
    units: Units
    value: Term


Term = Constant | Argument | Candidate | Operation | Read | Ask | Request | Units | Query

INVALID = Operation(Sort.INVALID, "invalid")
FAIL = Operation(Sort.ACTION, "fail")
ME = Operation(Sort.ALLY, "me")


def truth(value: bool) -> Constant:
    return Constant(Sort.BOOL, Fraction(value))


def parts(term: Term) -> tuple[Term, ...]:
    match term:
        case Operation(operands=operands) | Ask(arguments=operands) | Request(arguments=operands):
            return operands
        case Read(unit=unit):
            return (unit,)
        case Units(tests=tests):
            return tests
        case Query(units=units, value=value):
            return (units, value)
        case _:
            return ()


def reads(roots: list[Term]) -> frozenset[str]:
    """What the terms read from the game or ask of it, as `Setup` names it."""
    seen, pending, names = set(roots), list(roots), set()
    while pending:
        match term := pending.pop():
            case Read(attribute=named) | Ask(function=named) | Request(action=named):
                names.add(named.name)
            case Operation(operator="elapsed" | "in" | "size"):
                names.add(term.operator)
        fresh = [part for part in parts(term) if part not in seen]
        seen.update(fresh)
        pending += fresh
    return frozenset(names)
