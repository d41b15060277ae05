"""How types, numbers and near misses are put into words."""

from collections.abc import Iterable
from difflib import get_close_matches
from fractions import Fraction
from itertools import islice

from warlang.grammar import syntax
from warlang.grammar.printer import print_expression
from warlang.runtime.worlds import types
from warlang.runtime.worlds.types import Group, Number, Sort, Type

# Each unit's dimension, and its size in base units.
UNITS: dict[str | None, tuple[Number, int]] = {
    None: (types.PLAIN, 1),
    "ticks": (types.TICKS, 1),
    "m": (types.LENGTH, 1),
    "km": (types.LENGTH, 1000),
    "s": (types.DURATION, 1),
    "deg": (types.ANGLE, 1),
    "m/s": (types.SPEED, 1),
    "deg/s": (types.TURN_RATE, 1),
}

DESCRIPTIONS: dict[Type, str] = {
    types.PLAIN: "a plain number",
    types.TICKS: "a number of ticks",
    types.LENGTH: "a length",
    types.DURATION: "a number of seconds",
    types.ANGLE: "an angle",
    types.SPEED: "a speed",
    types.TURN_RATE: "a rate of turn",
    Sort.BOOL: "a condition",
    Sort.UNIT_TYPE: "a unit type",
}

# Comparing a name with every other is slow in a huge file, where a hint matters least.
MAX_NAMES_COMPARED = 2_000


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeio' else 'a'} {noun}"


def describe(type: Type) -> str:
    if type in DESCRIPTIONS:
        return DESCRIPTIONS[type]
    if isinstance(type, Group):
        return "a set of cells" if type.member is Sort.POINT else "a set of units"
    if isinstance(type, Sort):
        return with_article(type.value)
    powers = {"ticks": type.ticks, "m": type.metres, "s": type.seconds, "deg": type.degrees}
    factors = [unit + f"^{power}" * (power != 1) for unit, power in powers.items() if power]
    return f"a number in {' '.join(factors)}"


def base_unit(dimension: Type) -> str | None:
    return next((unit for unit, meaning in UNITS.items() if meaning == (dimension, 1)), None)


def quantity(value: Fraction | float, unit: str | None) -> syntax.Expr:
    """A value in base units as the shortest literal in `unit` that reads back as the same float."""
    magnitude = syntax.Quantity(Fraction(repr(abs(float(value)))) / UNITS[unit][1], unit)
    return syntax.Unary("-", magnitude) if value < 0 else magnitude


def show(value: Fraction | float, unit: str | None = None) -> str:
    return print_expression(quantity(value, unit))


def listing(words: Iterable[str], joint: str = "or") -> str:
    *others, last = [f"`{word}`" for word in words]
    return f"{', '.join(others)} {joint} {last}" if others else last


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def did_you_mean(word: str, known: Iterable[str]) -> str | None:
    folded = {name.casefold(): name for name in islice(known, MAX_NAMES_COMPARED) if name != word}
    if word.casefold() in folded:
        return f"did you mean `{folded[word.casefold()]}`? Names are case-sensitive"
    close = get_close_matches(word.casefold()[:100], folded, n=1, cutoff=0.7)
    return f"did you mean `{folded[close[0]]}`?" if close else None
