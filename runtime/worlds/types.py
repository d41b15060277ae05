"""The types of the language's values."""

from enum import Enum

from attrs import frozen


@frozen
class Number:
    """A number, with the power of each base unit in its dimension."""

    ticks: int = 0
    metres: int = 0
    seconds: int = 0
    degrees: int = 0

    def times(self, other: "Number", power: int = 1) -> "Number":
        return Number(
            self.ticks + power * other.ticks,
            self.metres + power * other.metres,
            self.seconds + power * other.seconds,
            self.degrees + power * other.degrees,
        )


PLAIN = Number()
TICKS = Number(ticks=1)
LENGTH = Number(metres=1)
DURATION = Number(seconds=1)
ANGLE = Number(degrees=1)
SPEED = Number(metres=1, seconds=-1)
TURN_RATE = Number(degrees=1, seconds=-1)


class Sort(Enum):
    """A type that is not a number or a set."""

    BOOL = "bool"
    ENEMY = "enemy"
    ALLY = "ally"
    RESOURCE = "resource"
    UNIT = "unit"
    POINT = "point"
    REGION = "region"
    MESSAGE = "message"
    UNIT_TYPE = "unit type"
    ACTION = "action"
    INVALID = "invalid"  # of an expression whose mistake is already reported


@frozen
class Group:
    """A set of units, or of cells, whose `member` is a point."""

    member: Sort


Type = Number | Sort | Group

UNIT_SORTS = (Sort.ENEMY, Sort.ALLY, Sort.RESOURCE, Sort.UNIT)


def fits(actual: Type, expected: Type) -> bool:
    return actual == expected or (expected is Sort.UNIT and actual in UNIT_SORTS)
