"""Lays a scenario out in a state record, ready for its first game."""

import numpy as np

from warlang.runtime.game import Arena
from warlang.runtime.grid.layout import ARRIVAL, BOX, EMPTY, GOAL, NEVER, NO_REGION, STATE, WALL
from warlang.runtime.memory import address_of
from warlang.runtime.setup import Recruit, Setup, Terrain

FIELD_CACHE_BYTES = 32 << 20  # for each worker
STATS_BY_FIELD = {"max_hp": "hp", **{name: name for name in ("damage", "range", "move", "attack")}}


def prepare(setup: Setup) -> Arena:
    assert setup.terrain is not None
    # The system hands out zeroed pages as they are touched, so a small map costs little.
    states = np.zeros(1, STATE)
    state = states[0]
    cell_count = lay_terrain(state, setup.terrain)
    enlist(state, setup)
    state["judges_every_tick"] = bool(setup.wins_read & {"elapsed", "busy"})
    state["reads_clock"] = "elapsed" in setup.primitives_read | setup.wins_read
    arrivals = [arrival_of(who, recruit) for who, recruit in enumerate(setup.recruits)]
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
        "goals": np.empty(cell_count, GOAL),
        "field_of_cell": np.zeros(cell_count, np.int64),
        "first_field": room_for_fields(state),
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
    cells = state["cells"][: (height + 2) * (width + 2)].reshape(height + 2, width + 2)
    cells[:] = WALL
    cells[1:-1, 1:-1][np.frombuffer(terrain.walls, np.uint8).reshape(height, width) == 0] = EMPTY
    return cells.size


def room_for_fields(state: np.void) -> np.ndarray:
    state["field_bytes"] = size = 32 * state["word_count"] + -(-state["cell_count"] // 8) * 32
    state["most_fields"] = min(state["width"] * state["height"], FIELD_CACHE_BYTES // size)
    state["field_price"] = 2 * state["cell_count"]
    return np.empty((state["most_fields"] + 1) * size, np.uint8)


def enlist(state: np.void, setup: Setup) -> None:
    state["unit_count"] = len(setup.recruits)
    state["roster_start"][1] = sum(recruit.side == 0 for recruit in setup.recruits)
    units = state["units"][: len(setup.recruits)]
    for name in ("side", "type", "role", "squad"):
        units[name] = [getattr(recruit, name) for recruit in setup.recruits]
    for name, stat in STATS_BY_FIELD.items():
        units[name] = np.array([each.stats.get(stat, 0) for each in setup.types])[units["type"]]


def arrival_of(who: int, recruit: Recruit) -> tuple[int, ...]:
    place = recruit.place
    where = (place, 0, 0) if isinstance(place, int) else (NO_REGION, place.x.low, place.y.low)
    return (who, min(recruit.arrival, NEVER), int(recruit.hp), *map(int, where))
