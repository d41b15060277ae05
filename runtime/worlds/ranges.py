"""Constants that each game draws, and the numbers that depend on them. It imports no NumPy.

A *choice* is the index of one of a range's values. The checker works out each dependent number for
every choice, so a game only looks numbers up, and has just those that `--set` would give it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import product
from math import prod
from typing import Any, Self, TypeVar

from attrs import evolve, field, fields, frozen, has

MAX_RANGES = 64
MAX_COMBINATIONS = 250_000  # of the values of the ranges that one number depends on

Value = bool | int | float | str | tuple[float, float]  # a number is in its range's own unit
Choices = Mapping[int, int] | Sequence[int]  # by the index of the range
Part = TypeVar("Part")


@frozen(cache_hash=True)
class Range:
    """Games draw among the first `count` values. A stated value that is none of them comes last."""

    index: int
    name: str
    values: tuple[Value, ...] = field(repr=False)
    count: int
    stated: int  # the choice of the game as stated
    unit: str | None = None
    is_chosen: bool = False  # by a search, and so never drawn

    def text(self, choice: int) -> str:
        """As a file or `--set` would state it."""
        value = self.values[choice]
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, str):
            return value
        numbers = value if isinstance(value, tuple) else (value,)
        texts = [f"{Decimal(repr(each)):f} {self.unit or ''}".rstrip() for each in numbers]
        return f"({', '.join(texts)})" if isinstance(value, tuple) else texts[0]


class TooManyCombinationsError(Exception):
    def __init__(self, ranges: Sequence[Range]) -> None:
        self.ranges = ranges


class Varying(float):
    """A number that depends on ranges. As a float, it has its value in the game as stated.

    `table` has its value for each combination of choices, of which the last changes fastest.
    """

    ranges: tuple[Range, ...]
    table: tuple[float, ...]

    def __new__(cls, ranges: Sequence[Range], table: Iterable[float]) -> Self:
        ranges, table = tuple(ranges), tuple(table)
        number = super().__new__(cls, table[place_of(ranges, [each.stated for each in ranges])])
        number.ranges, number.table = ranges, table
        return number

    def __reduce__(self) -> tuple[Any, ...]:
        return Varying, (self.ranges, self.table)

    def __eq__(self, other: object) -> bool:
        """Whether they are equal in every game."""
        return isinstance(other, Varying) and vars(self) == vars(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = float.__hash__


def place_of(ranges: Sequence[Range], choices: Iterable[Any]) -> Any:
    """In a table. The choices may be numbers, or arrays of them."""
    place = 0
    for each, choice in zip(ranges, choices, strict=True):
        place = place * len(each.values) + choice
    return place


def value_at(number: float, choices: Choices) -> float:
    if not isinstance(number, Varying):
        return number
    return number.table[place_of(number.ranges, [choices[each.index] for each in number.ranges])]


def ranges_of(numbers: Iterable[float]) -> list[Range]:
    found = {each for number in numbers if isinstance(number, Varying) for each in number.ranges}
    return sorted(found, key=lambda each: each.index)


def combinations(ranges: Sequence[Range]) -> Iterator[dict[int, int]]:
    """In the order of a table."""
    sizes, indices = [len(each.values) for each in ranges], [each.index for each in ranges]
    if prod(sizes) > MAX_COMBINATIONS:
        raise TooManyCombinationsError(ranges)
    return (dict(zip(indices, each, strict=True)) for each in product(*map(range, sizes)))


def tabulated(ranges: Sequence[Range], table: Sequence[float]) -> float:
    """A plain number, if the choices make no difference."""
    return Varying(ranges, table) if len(set(table)) > 1 else table[0]


def combined(function: Callable[..., float], *numbers: float) -> float:
    """A function of numbers that may vary."""
    ranges = ranges_of(numbers)
    table = [function(*[value_at(n, each) for n in numbers]) for each in combinations(ranges)]
    return tabulated(ranges, table)


def outcomes(number: float) -> Sequence[float]:
    return number.table if isinstance(number, Varying) else (number,)


def most(number: float) -> int:
    return int(max(outcomes(number)))


def settled(part: Part, choices: Choices) -> Part:
    """A setup, or a part of one, with each number as it is in one game."""
    found: Any = part
    if isinstance(part, Varying):
        found = value_at(part, choices)
    elif isinstance(part, tuple):
        found = tuple([settled(each, choices) for each in part])
    elif isinstance(part, dict):
        found = {name: settled(each, choices) for name, each in part.items()}
    elif has(type(part)) and not isinstance(part, Range):
        names = [each.name for each in fields(type(found))]
        found = evolve(found, **{name: settled(getattr(part, name), choices) for name in names})
    return found
