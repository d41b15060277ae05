"""Orders for which the engine picks the place: `build` and `explore`."""

import numpy as np

from warlang.runtime.native.bits import int64
from warlang.runtime.native.jit import callback, inlined, inner
from warlang.runtime.native.memory import call, callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid.actions.orders import begin_step
from warlang.runtime.worlds.grid.paths.first_step import first_step
from warlang.runtime.worlds.grid.state.board import (
    cell_at,
    cell_nearest,
    position_of,
    squared_distance,
)
from warlang.runtime.worlds.grid.state.layout import (
    CLAIMED,
    DIRECTION_COUNT,
    EMPTY,
    IDLE_TICKS,
    MAKING,
    NEVER,
    NO_PATH,
    NOBODY,
    STATE,
    WALL,
)
from warlang.runtime.worlds.grid.vocabulary import MAKE

SITE_RADIUS = 4


@callback(callback_signature(STATE))
def build(state: np.void, who: int, _second: int, _third: int) -> int:
    """Make the unit on the best site near the point, or step towards it. Return the time taken."""
    unit, arguments = record_in(state, "units", who), record_in(state, "requests", 0)["arguments"]
    centre_x, centre_y = cell_nearest(state, arguments[1], arguments[2])
    site_x, site_y, least = int64(unit["x"]), int64(unit["y"]), NEVER
    for y in range(
        max(centre_y - SITE_RADIUS, 0), min(centre_y + SITE_RADIUS + 1, state["height"])
    ):
        for x in range(
            max(centre_x - SITE_RADIUS, 0), min(centre_x + SITE_RADIUS + 1, state["width"])
        ):
            walk = abs(x - unit["x"]) + abs(y - unit["y"])
            cost = 2 * walk + 3 * (abs(x - centre_x) + abs(y - centre_y))
            if cost < least and is_site(state, unit, cell_at(state, x, y)):
                site_x, site_y, least = x, y, cost
    if squared_distance(unit, site_x, site_y) > 1 and unit["move"]:
        direction = first_step(state, who, site_x, site_y, 1)
        if direction != NO_PATH:
            return begin_step(state, who, unit, direction)
    arguments[1], arguments[2] = site_x, site_y
    return call(numbers_in(state, "begin")[MAKE], state, who, 0, 0)


@inner
def is_site(state: np.void, builder: np.void, cell: int) -> bool:
    """A free cell beside no building or resource, on which a building closes no way."""
    cells, stride = numbers_in(state, "cells"), state["stride"]
    if cells[cell] != EMPTY or numbers_in(state, "areas")[cell] != builder["area"]:
        return False
    around = -stride, 1 - stride, 1, 1 + stride, stride, stride - 1, -1, -1 - stride
    walls, obstacles, was_solid = 0, 0, is_solid(state, cell + around[-1])
    for index, offset in enumerate(around):
        is_beside, solid = index % 2 == 0, is_solid(state, cell + offset)
        if is_beside and solid and cells[cell + offset] != WALL:
            return False
        walls += is_beside and solid
        obstacles, was_solid = obstacles + (solid and not was_solid), solid
    # Between two obstacles it would join them into one.
    return walls < 2 and obstacles < 2


@inlined
def is_solid(state: np.void, cell: int) -> bool:
    content = numbers_in(state, "cells")[cell]
    if content > CLAIMED:
        return is_built_on(state, cell)
    maker = record_in(state, "units", CLAIMED - content)
    return maker["order"] == MAKING and not record_in(state, "types", maker["product"])["move"]


@callback(callback_signature(STATE))
def explore(state: np.void, who: int, _second: int, _third: int) -> int:
    """Step towards the side's lead, or else towards the nearest cell that it has not seen."""
    unit = record_in(state, "units", who)
    lead, direction = numbers_in(state, "leads")[unit["side"]], NO_PATH
    if not unit["move"]:
        return IDLE_TICKS
    if lead != NOBODY and numbers_in(state, "areas")[lead] == unit["area"]:
        direction = step_to_cell(state, who, lead)
    if direction == NO_PATH:
        unseen = nearest_unseen(state, unit)
        if unseen != NOBODY:
            direction = step_to_cell(state, who, unseen)
    return begin_step(state, who, unit, direction)


@inlined
def step_to_cell(state: np.void, who: int, cell: int) -> int:
    x, y = position_of(state, cell)
    return first_step(state, who, x, y, 1)


@inner
def nearest_unseen(state: np.void, unit: np.void) -> int:
    """If there is none within a walk, the side forgets all that it does not see now."""
    queue, marks = numbers_in(state, "queue"), numbers_in(state, "marks")
    explored, start = numbers_in(state, "explored"), unit["side"] * state["cell_count"]
    mark, state["mark"] = state["mark"], state["mark"] + 1
    queue[0], marks[unit["cell"]], done, count = unit["cell"], mark, 0, 1
    while done < count:
        for turn in range(DIRECTION_COUNT):
            # Ties go by the cell that it stands on, so that units spread out.
            step = record_in(state, "directions", (turn + unit["cell"]) % DIRECTION_COUNT)
            cell = queue[done] + step["cell"]
            if marks[cell] != mark and not is_built_on(state, cell):
                if not explored[start + cell]:
                    return cell
                queue[count], marks[cell] = cell, mark
                count += 1
        done += 1
    for cell in range(start, start + state["cell_count"]):
        is_seen = numbers_in(state, "watchers")[cell] > 0
        state["has_changed"] |= explored[cell] != is_seen
        explored[cell] = is_seen
    return NOBODY


@inlined
def is_built_on(state: np.void, cell: int) -> bool:
    content = numbers_in(state, "cells")[cell]
    return content == WALL or (content >= 0 and not record_in(state, "units", content)["move"])
