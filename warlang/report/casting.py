"""What the sides, units and controllers of a game are called, and the marks that stand for them."""

from collections.abc import Sequence
from string import ascii_uppercase

from warlang.compiler.genetics.writer import member_names
from warlang.compiler.model import Model
from warlang.compiler.wording import base_unit, plural
from warlang.games.controllers import Controller
from warlang.games.recording import Recording
from warlang.games.results import Result
from warlang.runtime.worlds.registry import vocabulary_of
from warlang.runtime.worlds.setup import NO_ROLE, Setup

# A side that is named after a colour gets it.
COLOURS = {
    "blue": "#1f62c4",
    "red": "#cf3f2a",
    "green": "#1b7f4b",
    "orange": "#c76400",
    "yellow": "#a07800",
    "purple": "#7a45b5",
    "black": "#1c2430",
}


def side_colours(setup: Setup) -> list[str]:
    named = [COLOURS.get(side.lower()) for side in setup.sides]
    spare = (colour for colour in COLOURS.values() if colour not in named)
    return [colour or next(spare) for colour in named]


def type_letters(setup: Setup) -> dict[int, str]:
    """A letter for each type in the game: its initial, unless an earlier type has that."""
    letters: dict[int, str] = {}
    for type in sorted({placement.type for placement in setup.placements}):
        own = setup.types[type].name.upper()
        free = (
            c for c in own + ascii_uppercase if c in ascii_uppercase and c not in letters.values()
        )
        letters[type] = next(free, "X")
    return letters


def unit_name(setup: Setup, unit: int) -> str:
    placement = setup.placements[unit]
    name = f"{setup.sides[placement.side]} {setup.types[placement.type].name} {unit}"
    return name if placement.role == NO_ROLE else f"{name} ({setup.roles[placement.role]})"


def time_unit(setup: Setup) -> str:
    return base_unit(vocabulary_of(setup.world).time) or ""


def duration(setup: Setup, time: int) -> str:
    unit = time_unit(setup)
    return plural(time, "tick") if unit == "ticks" else f"{time:,} {unit}"


def outcome(setup: Setup, result: Result) -> str:
    verdict = f"{result.winner} wins" if result.winner else "a draw"
    return f"{verdict} after {duration(setup, result.ticks)}"


def cut_notice(setup: Setup, result: Result, end: int) -> str | None:
    if end == result.ticks:
        return None
    return (
        f"This game is too large to show in full. The replay and its counts cover the first "
        f"{duration(setup, end)} of {result.ticks:,}, and then it skips to the final position."
    )


def evolved_seats(model: Model) -> dict[int, str]:
    """The name of the controller in each seat that evolution fills."""
    assert model.plan is not None
    names, seats = member_names(model), enumerate(model.plan.lineups[0].assignments)
    return {n: names[seat.controller] for n, seat in seats if isinstance(seat.controller, int)}


def seated(recording: Recording, evolved: dict[int, str]) -> Sequence[Controller]:
    """The controller of each seat, under the name that the file has for it."""
    model, controllers = recording.model, []
    for index, seat in enumerate(recording.lineup.assignments):
        node = recording.controller(index)
        same = [name for name, each in model.controllers.items() if each == node]
        itself = [name for name in same if model.controllers[name] is node]
        name = evolved.get(index) or next(iter(itself + same), seat.name)
        controllers.append(Controller(node, name, model))
    return controllers
