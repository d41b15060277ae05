"""Lays a scenario out in a state record, ready for its first game."""

from math import isqrt

import numpy as np

from warlang.runtime.native.memory import address_of
from warlang.runtime.worlds.game import Arena
from warlang.runtime.worlds.grid.layout import (
    ARRIVAL,
    BOX,
    EMPTY,
    FAR_AWAY,
    FIELD_PRICE,
    GOAL,
    ID_BITS,
    LANES,
    NEVER,
    NO_REGION,
    OFFSET,
    SLOPE,
    STATE,
    WALL,
)
from warlang.runtime.worlds.setup import Placement, Setup, Terrain

FIELD_CACHE_BYTES = 64 << 20  # for each worker
LONGEST_RANGE = 724  # any more spans the largest map, so it never needs a path
# What a `win` line can read that only a strike or an arrival changes.
UNMOVED = frozenset({"hp", "max_hp", "damage", "range", "move", "attack", "fighter"})
STATS_BY_FIELD = {"max_hp": "hp", **{name: name for name in ("damage", "range", "move", "attack")}}


def lay_out(setup: Setup) -> Arena:
    assert setup.terrain is not None
    # The system hands out zeroed pages as they are touched, so a small map costs little.
    states = np.zeros(1, STATE)
    state = states[0]
    cell_count = lay_terrain(state, setup.terrain)
    enlist(state, setup)
    state["judges_every_tick"] = bool(setup.wins_read & {"elapsed", "busy"})
    state["judges_moves"] = not setup.wins_read <= UNMOVED
    state["reads_clock"] = "elapsed" in setup.primitives_read | setup.wins_read
    state["clash"] = setup.clash
    arrivals = [arrival_of(who, placement) for who, placement in enumerate(setup.placements)]
    # A unit with a cell of its own goes first, so that no drawn place can take it.
    arrivals.sort(key=lambda arrival: (arrival[1], arrival[3] != NO_REGION))
    arrays = {
        "arrivals": np.array(arrivals, ARRIVAL),
        "boxes": np.array([box for each in setup.regions for box in each.rectangles], BOX),
        "region_starts": np.cumsum(
            [0, *(len(each.rectangles) for each in setup.regions)], dtype=np.int32
        ),
        "areas": np.zeros(cell_count, np.int32),
        "area_boxes": np.empty(cell_count, BOX),
        "queue": np.empty(cell_count, np.int32),
        "goals": np.empty(cell_count + 1, GOAL),
        **rims_of({1, *state["units"]["range"][: len(setup.placements)].tolist()}),
        **room_for_fields(state),
    }
    for name, array in arrays.items():
        state[name] = address_of(array)
    return Arena(states, tuple(arrays.values()))


def lay_terrain(state: np.void, terrain: Terrain) -> int:
    """Return the number of cells, with the border."""
    width, height = terrain.width, terrain.height
    state["width"], state["height"] = width, height
    state["stride"], state["strip"] = width + 2, height + 2
    state["word_count"] = (height + 2) * (-(-width // 64) + 2)
    state["cell_count"] = (width + 2) * (height + 2)
    steps = ((0, -1), (1, 0), (0, 1), (-1, 0))
    state["directions"] = [(x, y, x + y * (width + 2)) for x, y in steps]
    cells = state["cells"][: (height + 2) * (width + 2)].reshape(height + 2, width + 2)
    cells[:] = WALL
    cells[1:-1, 1:-1][np.frombuffer(terrain.walls, np.uint8).reshape(height, width) == 0] = EMPTY
    return cells.size


def rims_of(ranges: set[int]) -> dict[str, np.ndarray]:
    longest = min(max(ranges), LONGEST_RANGE)
    rims = [rim_of(reach) if reach in ranges else [] for reach in range(longest + 1)]
    return {
        "rims": np.array([offset for rim in rims for offset in rim], OFFSET),
        "rim_starts": np.cumsum([0, *map(len, rims)], dtype=np.int32),
    }


def rim_of(reach: int) -> list[tuple[int, int]]:
    """The offsets that are within range, and have a neighbour that is not."""
    ends = [(isqrt(reach**2 - across**2), across) for across in range(-reach, reach + 1)]
    sides = {(sign * far, across) for far, across in ends for sign in (1, -1)}
    return sorted(sides | {(y, x) for x, y in sides})


def room_for_fields(state: np.void) -> dict[str, np.ndarray]:
    cell_count, word_count = state["cell_count"], state["word_count"]
    # Nothing is stored in a field's empty strips, so they can overlap its neighbours.
    words_apart = word_count - 2 * state["strip"]
    state["field_bytes"] = words_apart * SLOPE.itemsize
    most = min(cell_count, FIELD_CACHE_BYTES // (state["field_bytes"] + 4 * cell_count))
    state["most_fields"] = most
    # If most cells can keep a field, building them all takes a tenth of a second, so none waits.
    state["field_price"] = 0 if 2 * most > cell_count else FIELD_PRICE * cell_count
    return {
        "field_of_cell": np.zeros(cell_count, np.int64),
        "makeshift": np.zeros(word_count, SLOPE),
        "fields": np.empty(most * words_apart + word_count, SLOPE),
        "distances": np.empty((most, cell_count), np.int32),
    }


def enlist(state: np.void, setup: Setup) -> None:
    state["unit_count"] = len(setup.placements)
    state["roster_start"][1:] = (
        sum(each.side == 0 for each in setup.placements),
        len(setup.placements),
    )
    for name in ("plotted_x", "plotted_y"):
        state[name].reshape(2, -1)[:, : len(setup.placements) + LANES] = FAR_AWAY << ID_BITS
    units = state["units"][: len(setup.placements)]
    for name in ("side", "type", "role", "squad"):
        units[name] = [getattr(placement, name) for placement in setup.placements]
    for name, stat in STATS_BY_FIELD.items():
        units[name] = np.array([each.stats.get(stat, 0) for each in setup.types])[units["type"]]


def arrival_of(who: int, placement: Placement) -> tuple[int, ...]:
    place = placement.place
    where = (place, 0, 0) if isinstance(place, int) else (NO_REGION, place.x.low, place.y.low)
    return (who, min(placement.arrival, NEVER), int(placement.hp), *map(int, where))
