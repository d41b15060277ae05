"""Checked expressions. Names are resolved, and the primitives that they use are written out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, Literal

from attrs import field, frozen

from warlang.runtime.worlds import vocabulary
from warlang.runtime.worlds.types import Sort, Type
from warlang.runtime.worlds.vocabulary import Change

OPERATOR_CHANGES = {"elapsed": Change.CLOCK, "in": Change.STEP}


@frozen(eq=False)
class Composed:
    """A term with parts. If it `draws`, it has a `chance` in it.

    Such a term is shared only by those that must see one and the same draw: see `bound`.
    """

    draws: bool = field(init=False, repr=False)

    def __attrs_post_init__(self: Any) -> None:
        is_draw = isinstance(self, Operation) and self.operator == "chance"
        object.__setattr__(self, "draws", is_draw or any(map(draws, parts(self))))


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
class Local:
    """The value of a name in an effect: its parameter, a `let`, or the unit of a `for`."""

    type: Type


@frozen(eq=False)
class Operation(Composed):
    """An operator of the language, or one of the few more that `codegen` lists."""

    type: Type
    operator: str
    operands: tuple[Term, ...] = ()


@frozen(eq=False)
class Read(Composed):
    type: Type
    attribute: vocabulary.Attribute
    unit: Term


@frozen(eq=False)
class Ask(Composed):
    type: Type
    function: vocabulary.Function
    arguments: tuple[Term, ...]


@frozen(eq=False)
class Request(Composed):
    """An engine action. A point among its arguments is a `pair` operation."""

    type: Type
    action: vocabulary.Action
    arguments: tuple[Term, ...]
    number: int  # by which the engine knows the action


@frozen(eq=False)
class Units(Composed):
    """The candidates among `sides` that pass every test."""

    type: Type
    sides: Literal["allies", "enemies"] | tuple[int, ...]
    candidate: Candidate
    tests: tuple[Term, ...] = ()


@frozen(eq=False)
class Query(Composed):
    type: Type
    reduce: Literal["any", "sum", "lowest", "highest"]
    units: Units
    value: Term


Term = Constant | Argument | Candidate | Local | Operation | Read | Ask | Request | Units | Query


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


def draws(term: Term) -> bool:
    return isinstance(term, Composed) and term.draws


def bound(values: Iterable[Term], body: Term) -> Term:
    """`body`, after those of `values` that draw are worked out, once for all their uses in it."""
    drawn = [each for each in values if draws(each)]
    return Operation(body.type, "bound", (*drawn, body)) if drawn and body is not INVALID else body


def within(roots: Iterable[Term]) -> Iterator[Term]:
    """The terms and all their parts, each once."""
    pending = list(roots)
    seen = set(pending)
    while pending:
        yield (term := pending.pop())
        fresh = [part for part in parts(term) if part not in seen]
        seen.update(fresh)
        pending += fresh


def reads(roots: Iterable[Term]) -> frozenset[str]:
    """The names of what the terms read from the game or ask of it."""
    names = set()
    for term in within(roots):
        match term:
            case Read(attribute=named) | Ask(function=named) | Request(action=named):
                names.add(named.name)
            case Operation(operator="elapsed" | "in" | "size"):
                names.add(term.operator)
    return frozenset(names)


def changes_to(roots: Iterable[Term]) -> Change:
    """What can change the value of any of the terms."""
    changes = Change.NOTHING
    for term in within(roots):
        match term:
            case Read(attribute=reading) | Ask(function=reading):
                changes |= reading.changed_by
            case Operation():
                changes |= OPERATOR_CHANGES.get(term.operator, Change.NOTHING)
    return changes


INVALID = Operation(Sort.INVALID, "invalid")
FAIL = Operation(Sort.ACTION, "fail")
ME = Operation(Sort.ALLY, "me")
