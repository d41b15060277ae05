"""What primitives can ask about cells. They pass a point as two floats, and get a cell's number."""

import numpy as np

from warlang.runtime.native.bits import int64
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.paths.distance_tables import distances_from
from warlang.runtime.worlds.grid.paths.first_step import first_step
from warlang.runtime.worlds.grid.state.board import (
    cell_at,
    cell_nearest,
    contains,
    position_of,
    squared_distance,
    whole_reach,
)
from warlang.runtime.worlds.grid.state.layout import (
    CLAIMED,
    DIRECTION_COUNT,
    EMPTY,
    MAKING,
    NEVER,
    NO_CELL,
    NO_PATH,
    NOBODY,
    WALL,
)
from warlang.runtime.worlds.setup import CELL_STRIDE, NEUTRAL

ABSENT = -1


@inlined
def number(x: int, y: int) -> int:
    return y * CELL_STRIDE + x


@inlined
def number_of(state: np.void, cell: int) -> int:
    x, y = position_of(state, cell)
    return ABSENT if cell == NO_CELL else number(x, y)


@inlined
def under(state: np.void, x: float, y: float) -> int:
    """The cell that a point is on. Off the map, that is one of the walls of the border."""
    column = int(min(max(x + 1.5, 0.0), state["width"] + 1))
    return cell_at(state, column - 1, int(min(max(y + 1.5, 0.0), state["height"] + 1)) - 1)


@inlined
def nearest(state: np.void, x: float, y: float) -> int:
    column, row = cell_nearest(state, x, y)
    return cell_at(state, column, row)


@inlined
def is_free(state: np.void, cell: int) -> bool:
    return numbers_in(state, "cells")[cell] == EMPTY


@inlined
def is_solid(state: np.void, cell: int) -> bool:
    content = numbers_in(state, "cells")[cell]
    if content > CLAIMED:
        return content == WALL or (content >= 0 and not record_in(state, "units", content)["move"])
    maker = record_in(state, "units", CLAIMED - content)
    return maker["order"] == MAKING and not record_in(state, "types", maker["product"])["move"]


@inlined
def is_inside(state: np.void, x: float, y: float, region: int) -> bool:
    column, row = position_of(state, under(state, x, y))
    return contains(state, region, column, row)


@inlined
def can_reach(state: np.void, me: int, cell: int) -> bool:
    return numbers_in(state, "areas")[cell] == record_in(state, "units", me)["area"]


@inlined
def can_step(state: np.void, me: int, cell: int) -> bool:
    mine = record_in(state, "units", me)
    apart = abs(cell - mine["cell"])
    return mine["move"] > 0 and apart in (1, state["stride"]) and is_free(state, cell)


@inlined
def free_neighbour(state: np.void, x: float, y: float, direction: int) -> int:
    (column, row), step = cell_nearest(state, x, y), record_in(state, "directions", direction)
    is_open = is_free(state, cell_at(state, column, row) + step["cell"])
    return number(column + step["x"], row + step["y"]) if is_open else ABSENT


@inlined
def box_round(state: np.void, x: int, y: int, radius: float) -> tuple[int, int, int, int]:
    """The left, top, width and height of the part of the map that may be within the radius."""
    reach = whole_reach(radius)
    left, top = max(x - reach, 0), max(y - reach, 0)
    right, bottom = min(x + reach + 1, state["width"]), min(y + reach + 1, state["height"])
    return left, top, right - left, bottom - top


@inlined
def box_size(state: np.void, x: float, y: float, radius: float) -> int:
    column, row = cell_nearest(state, x, y)
    _, _, width, height = box_round(state, column, row, radius)
    return width * height if radius >= 0 else 0


@inlined
def open_in_box(state: np.void, x: float, y: float, radius: float, index: int) -> int:
    centre_x, centre_y = cell_nearest(state, x, y)
    left, top, width, _ = box_round(state, centre_x, centre_y, radius)
    down = int64(np.uint32(index) // np.uint32(width))  # a narrow division is much quicker
    column, row = left + index - down * width, top + down
    is_near = (column - centre_x) ** 2 + (row - centre_y) ** 2 <= float(radius) * radius
    is_open = numbers_in(state, "cells")[cell_at(state, column, row)] != WALL
    return number(column, row) if is_near and is_open else ABSENT


@inner
def next_step(state: np.void, me: int, x: float, y: float, within: float) -> int:
    mine, reach = record_in(state, "units", me), whole_reach(within)
    column, row = cell_nearest(state, x, y)
    # An effect may ask for a unit that has just been killed.
    if not (mine["move"] and mine["hp"]) or squared_distance(mine, column, row) <= reach * reach:
        return ABSENT
    direction = first_step(state, me, column, row, reach)
    if direction == NO_PATH:
        return ABSENT
    step = record_in(state, "directions", direction)
    return number(mine["x"] + step["x"], mine["y"] + step["y"])


@inner
def barrier(state: np.void, me: int, goal: int) -> int:
    distances, cells = numbers_in(state, "distances"), numbers_in(state, "cells")
    cell, start = int64(record_in(state, "units", me)["cell"]), distances_from(state, goal)
    while 0 < distances[start + cell] < NEVER:
        onward, resource = cell, NOBODY
        for direction in range(DIRECTION_COUNT):
            beside = cell + record_in(state, "directions", direction)["cell"]
            content = int64(cells[beside])
            if content != WALL and distances[start + beside] < distances[start + cell]:
                if content >= 0 and record_in(state, "units", content)["side"] == NEUTRAL:
                    resource = content
                else:
                    onward = beside
        if onward == cell:
            return resource
        cell = onward
    return NOBODY


@inlined
def is_explored(state: np.void, cell: int) -> bool:
    at = state["turn"] * state["cell_count"] + cell
    return (
        not state["has_fog"] or state["turn"] >= NEUTRAL or numbers_in(state, "explored")[at] != 0
    )


@inner
def nearest_unexplored(state: np.void, me: int) -> int:
    queue, marks = numbers_in(state, "queue"), numbers_in(state, "marks")
    own = record_in(state, "units", me)["cell"]
    if not state["has_fog"]:
        return ABSENT
    mark, state["mark"] = state["mark"], state["mark"] + 1
    queue[0], marks[own], done, count = own, mark, 0, 1
    while done < count:
        for turn in range(DIRECTION_COUNT):
            # Ties go by the cell that it stands on, so that units spread out.
            step = record_in(state, "directions", (turn + own) % DIRECTION_COUNT)
            cell = queue[done] + step["cell"]
            if marks[cell] != mark and not is_solid(state, cell):
                if not is_explored(state, cell):
                    return number_of(state, cell)
                queue[count], marks[cell] = cell, mark
                count += 1
        done += 1
    return ABSENT
