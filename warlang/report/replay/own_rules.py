"""A file's own terrain and variables, as both the page and the terminal show them."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from warlang.report.replay.tables import Table, changes, of_kinds, table
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.setup import NORMAL_SLOWNESS, Setup, Terrain


class Look(StrEnum):
    """Each is also the name of a colour of the page."""

    WATER = "water"  # it blocks movement
    WOODS = "woods"  # it blocks only sight
    ROUGH = "rough"


class GroundView(NamedTuple):
    name: str
    look: Look
    effects: str  # in words
    hides: bool


def grounds_of(terrain: Terrain) -> Iterator[GroundView]:
    for number, ground in enumerate(terrain.grounds, 1):
        is_closed = terrain.walls[terrain.ground_of_cell.find(number)]
        blocked = ["movement"] * is_closed + ["sight"] * ground.blocks_sight
        slowness = ground.slowness / NORMAL_SLOWNESS
        words = [f"slows {slowness:g}"] * (slowness > 1)
        words += [f"blocks {' and '.join(blocked)}"] * bool(blocked)
        look = Look.WATER if is_closed else Look.WOODS if ground.blocks_sight else Look.ROUGH
        yield GroundView(ground.name, look, ", ".join(words), ground.blocks_sight)


def variable_tables(setup: Setup, events: np.ndarray, phrases: list[str]) -> Iterator[Table]:
    """For each variable, its value as a `phrase`, which is added to `phrases`.

    A unit for which it is 0 all game, such as one without ammunition to count, is left out.
    """
    found = of_kinds(events, Event.ARRIVAL, Event.VARIABLE)
    is_arrival, (variable, new, _, _, types, _) = found["kind"] == Event.ARRIVAL, found["values"].T
    for index, name in enumerate(setup.variables):
        firsts = np.array([each.variables[index] for each in setup.types])
        values = np.where(is_arrival, firsts[types.astype(int)], new)
        is_about = is_arrival | (variable == index)
        is_about &= np.isin(found["unit"], found["unit"][is_about & (values != 0)])
        distinct, phrase = np.unique(values * is_about, return_inverse=True)
        own = table(found["unit"][is_about], found["time"][is_about], phrase=phrase[is_about])
        own["phrase"] += len(phrases)
        phrases += [f"{name} {value + 0.0:,.6g}" for value in distinct]
        yield changes(own, "phrase")
