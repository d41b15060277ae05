"""Where a strike can be made from, under `fire direct` or with `needs` in `on strike`."""

import numpy as np

from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import call, numbers_in, record_in
from warlang.runtime.worlds.grid.state import memos
from warlang.runtime.worlds.grid.state.board import (
    cell_at,
    cell_nearest,
    half_width,
    move_to,
    squared_distance,
)
from warlang.runtime.worlds.grid.state.layout import BLOCKS_LINE
from warlang.runtime.worlds.grid.state.sight import is_clear
from warlang.runtime.worlds.setup import STRIKE_NEEDS


@inner
def can_fire_from(state: np.void, me: int, who: int, x: int, y: int) -> bool:
    """Range aside. The `needs` are asked as if `me` stood on (x, y)."""
    mine, other = record_in(state, "units", me), record_in(state, "units", who)
    if state["needs_sight"] and not is_clear(state, x, y, other["x"], other["y"], BLOCKS_LINE):
        return False
    if not state["has_strike_needs"]:
        return True
    own_x, own_y, turn = mine["x"], mine["y"], state["turn"]
    move_to(state, mine, x, y)
    state["turn"] = mine["side"]
    answer = call(state["effects"], state, me, who, STRIKE_NEEDS)
    move_to(state, mine, own_x, own_y)
    state["turn"] = turn
    memos.forget(state)
    return answer != 0


@inlined
def in_range(state: np.void, me: int, who: int) -> bool:
    mine, other = record_in(state, "units", me), record_in(state, "units", who)
    is_near = squared_distance(mine, other["x"], other["y"]) <= mine["range"] * mine["range"]
    return is_near and can_fire_from(state, me, who, mine["x"], mine["y"])


@inner
def reachable(state: np.void, me: int, who: int) -> bool:
    mine, other = record_in(state, "units", me), record_in(state, "units", who)
    reach, box = mine["range"], record_in(state, "area_boxes", mine["area"])
    # Nothing hides a unit from the cell beside it.
    if mine["area"] == other["area"] and not (reach and state["has_strike_needs"]):
        return True
    if in_range(state, me, who):
        return True
    for y in range(max(box["top"], other["y"] - reach), min(box["bottom"], other["y"] + reach) + 1):
        half = half_width(reach, y - other["y"])
        left, right = max(box["left"], other["x"] - half), min(box["right"], other["x"] + half)
        for x in range(left, right + 1):
            cell = cell_at(state, x, y)
            is_ground = numbers_in(state, "areas")[cell] == mine["area"] and cell != other["cell"]
            if is_ground and can_fire_from(state, me, who, x, y):
                return True
    return False


@inlined
def has_line(state: np.void, x: float, y: float, far_x: float, far_y: float) -> bool:
    (column, row), (far_column, far_row) = (
        cell_nearest(state, x, y),
        cell_nearest(state, far_x, far_y),
    )
    return is_clear(state, column, row, far_column, far_row, BLOCKS_LINE)
