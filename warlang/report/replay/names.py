"""What the sides, types and times of a game are called, and the marks that stand for them."""

from pathlib import PurePath
from string import ascii_uppercase

from warlang.compiler.model import Model
from warlang.games.times import duration as duration
from warlang.games.times import moment as moment
from warlang.games.times import time_unit as time_unit
from warlang.runtime.worlds.setup import NEUTRAL, Setup

# A side that is named after one gets it. The style sheet and the terminal have a shade of each.
COLOURS = ("blue", "red", "green", "orange", "yellow", "purple", "black")


def side_colours(setup: Setup) -> list[str]:
    named = [side.lower() for side in setup.sides]
    spare = (colour for colour in COLOURS if colour not in named)
    return [name if name in COLOURS and named.count(name) == 1 else next(spare) for name in named]


def type_letters(setup: Setup) -> list[str]:
    """Each type's initial, unless another has that. Types that the sides place choose first."""
    placed = sorted({placement.type for placement in setup.placements if placement.side != NEUTRAL})
    letters: dict[int, str] = {}
    for type in dict.fromkeys([*placed, *range(len(setup.types))]):
        free = set(ascii_uppercase) - set(letters.values())
        choices = setup.types[type].name.upper() + ascii_uppercase
        letters[type] = next((letter for letter in choices if letter in free), "X")
    return [letters[type] for type in range(len(setup.types))]


def file_name(model: Model) -> str:
    return PurePath(model.name).name


def number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.4g}"


def interval(ends: tuple[float, float]) -> str:
    return f"{ends[0]:.2f} to {ends[1]:.2f}"
