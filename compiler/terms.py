"""Checked expressions. Names are resolved, and the primitives that they use are written out."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, Literal

from attrs import evolve, field, frozen

from warlang.compiler.limits import MAX_PRODUCT
from warlang.runtime.worlds import vocabulary
from warlang.runtime.worlds.ranges import Range
from warlang.runtime.worlds.types import PLAIN, UNIT_SORTS, Sort, Type
from warlang.runtime.worlds.vocabulary import Change

OPERATOR_CHANGES = {"elapsed": Change.CLOCK, "in": Change.STEP, "chance": Change.TICK}
# Each is about its one operand over the whole game.
WATCHING = ("ever", "first_time", "mean", "peak")
FOLDS: dict[str, Callable[..., Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne, "and": min, "or": max, "not": operator.not_,
    "negate": operator.neg, "min": min, "max": max, "abs": abs, "number": operator.pos,
    "ceil": math.ceil, "floor": math.floor, "sqrt": lambda a: math.sqrt(max(a, 0)),
}  # fmt: skip
# Exact fractions would double their digits with each squaring.
MAX_DENOMINATOR = 10**60
Exact = Fraction | int

WORKINGS: dict[str, Callable[..., Any]] = FOLDS | {
    "/": lambda a, b: Fraction(a) / b if b else 0,  # the divisor has its own check
    "if": lambda test, first, second: first if test else second,
    "same": lambda value: value,
}


def exact(number: Any) -> Exact:
    """Whole numbers are far quicker than fractions, and neither may grow without end."""
    if type(number) is not int:
        number = Fraction(number).limit_denominator(MAX_DENOMINATOR)
        number = number.numerator if number.denominator == 1 else number
    return max(-MAX_PRODUCT, min(number, MAX_PRODUCT))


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


@frozen(eq=False)
class Ranged:
    """A constant that each game draws, or a coordinate of such a point."""

    type: Type
    range: Range
    slot: int  # among `Setup.values`
    values: tuple[Fraction, ...] = field(repr=False)  # for each choice, as a `Constant` has them
    unit: str | None = None


@frozen
class Argument:
    type: Type
    index: int


@frozen(eq=False)
class Candidate:
    """The unit that a set query is looking at, or the number of the cell."""

    type: Type


@frozen(eq=False)
class Local:
    """An input of a `Routine`, or in an effect its parameter, a `let` or the unit of a `for`."""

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
class Routine:
    """A body that is compiled once, and called wherever it is used."""

    inputs: tuple[Term, ...]  # each is a `Local`, or a `pair` of them
    body: Term


@frozen(eq=False)
class Invoke(Composed):
    """It is absent, or as an action fails, if any of its arguments is absent."""

    type: Type
    routine: Routine
    arguments: tuple[Term, ...]


@frozen(eq=False)
class Request(Composed):
    """An engine action. A point among its arguments is a `pair` operation."""

    type: Type
    action: vocabulary.Action
    arguments: tuple[Term, ...]
    number: int  # by which the engine knows the action
    routine: Routine | None = None  # which gives the order instead, if the library has written one


@frozen(eq=False)
class Set(Composed):
    """The units of some sides, or the cells that a function gives, that pass every test.

    A routine as its source gives the unit that follows another, or the first after -1.
    """

    type: Type
    source: Literal["allies", "enemies"] | tuple[int, ...] | vocabulary.Function | Routine
    candidate: Candidate
    tests: tuple[Term, ...] = ()
    arguments: tuple[Term, ...] = ()  # of that function, and then any that are `bound`
    member: Term = field()  # the candidate as an expression sees it

    @member.default
    def _member(self) -> Term:
        return cell(self.candidate) if self.candidate.type == PLAIN else self.candidate


@frozen(eq=False)
class Query(Composed):
    type: Type
    reduce: Literal["any", "sum", "lowest", "highest", "least", "greatest"]
    members: Set
    value: Term


Term = (
    Constant | Argument | Candidate | Local | Operation | Read | Ask | Invoke | Request | Set
    | Query | Ranged
)  # fmt: skip


def truth(value: bool) -> Constant:
    return Constant(Sort.BOOL, Fraction(value))


def cell(number: Term) -> Term:
    """The point that a `cell_number` stands for."""
    x, y = (Operation(PLAIN, axis, (number,)) for axis in ("cell_x", "cell_y"))
    return Operation(Sort.POINT, "pair", (x, y))


def number_of_cell(term: Term) -> Term | None:
    """The reverse of `cell`."""
    match term:
        case Operation(operator="pair", operands=(Operation(operator="cell_x") as x, y)):
            return x.operands[0] if parts(y) == x.operands and y is not x else None
    return None


def parts(term: Term) -> tuple[Term, ...]:
    match term:
        case Operation(operands=operands) | Ask(arguments=operands) | Request(arguments=operands):
            return operands
        case Read(unit=unit):
            return (unit,)
        case Invoke(routine=routine, arguments=arguments):
            return (*arguments, routine.body)
        case Set(source=Routine(body=body), tests=tests, arguments=arguments):
            return (body, *arguments, *tests)
        case Set(tests=tests, arguments=arguments):
            return (*arguments, *tests)
        case Query(members=members, value=value):
            return (members, value)
        case _:
            return ()


def draws(term: Term) -> bool:
    return isinstance(term, Composed) and term.draws


def bound(values: Sequence[Term], body: Term) -> Term:
    """`body`, after `values` are worked out, once for all their uses in it."""
    if not values or body is INVALID:
        return body
    if isinstance(body, Set):
        return evolve(body, arguments=(*body.arguments, *values))
    if number := number_of_cell(body):
        return cell(bound(values, number))
    return Operation(body.type, "bound", (*values, body))


def within(roots: Iterable[Term]) -> Iterator[Term]:
    """The terms and all their parts, each once."""
    pending = list(roots)
    seen = set(pending)
    while pending:
        yield (term := pending.pop())
        fresh = [part for part in parts(term) if part not in seen]
        seen.update(fresh)
        pending += fresh


def watches(roots: Iterable[Term]) -> list[Operation]:
    return [t for t in within(roots) if isinstance(t, Operation) and t.operator in WATCHING]


def reads(roots: Iterable[Term]) -> frozenset[str]:
    """The names of what the terms read from the game or ask of it."""
    names = set()
    for term in within(roots):
        match term:
            case Read(attribute=named) | Ask(function=named) | Request(action=named):
                names.add(named.name)
            case Set(source=vocabulary.Function(name=name)):
                names.add(name)
            case Operation(operator="elapsed" | "in" | "size"):
                names.add(term.operator)
    return frozenset(names)


def change_to(term: Term) -> Change:
    """What can change the value of a term whose parts stay as they are."""
    match term:
        case Read(attribute=reading) | Ask(function=reading):
            return reading.changed_by
        case Set(source=vocabulary.Function() as cells):
            return cells.changed_by
        case Request(action=action, routine=routine) if action.guard or routine:
            return Change.TICK
        case Request(arguments=(target, *_)) if target.type in UNIT_SORTS:
            return Change.STEP
        case Operation():
            return OPERATOR_CHANGES.get(term.operator, Change.NOTHING)
    return Change.NOTHING


def changes_to(roots: Iterable[Term]) -> Change:
    """What can change the value of any of the terms."""
    return reduce(operator.or_, map(change_to, within(roots)), Change.NOTHING)


INVALID = Operation(Sort.INVALID, "invalid")
FAIL = Operation(Sort.ACTION, "fail")
ME = Operation(Sort.ALLY, "me")
