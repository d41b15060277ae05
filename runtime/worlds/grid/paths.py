"""Finds the first step of a shortest path over unblocked cells, by the cheapest exact means."""

import numpy as np

from warlang.runtime.native.bits import NONE, ONE, bit, lowest, mirrored, whole
from warlang.runtime.native.jit import callback, inlined
from warlang.runtime.native.memory import call, callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid.board import cell_at, half_width, is_hemmed_in
from warlang.runtime.worlds.grid.fields import field_for, lend_field
from warlang.runtime.worlds.grid.floods import run_on
from warlang.runtime.worlds.grid.goals import (
    fetch_distances,
    list_goals,
    measure_goals,
    put_goal,
)
from warlang.runtime.worlds.grid.layout import (
    DOWN,
    LEFT,
    NO_PATH,
    NO_REGION,
    RIGHT,
    STATE,
    UNKNOWN,
    UP,
)
from warlang.runtime.worlds.grid.search import is_connected, search


@inlined
def first_step(state: np.void, who: int, x: int, y: int, reach: int) -> int:
    """Towards any cell within `reach` of (x, y)."""
    unit = record_in(state, "units", who)
    if reach == unit["direct_reach"] and x ^ unit["x"] < 64 and not unit["was_cut_off"]:
        steps = direct_steps(state, unit, x, y, 1)
        if steps:
            return lowest(steps)
    if not unit["move"] or not reach:
        return NO_PATH
    return searched_step(state, who, x, y, reach, NO_REGION)


@inlined
def searched_step(state: np.void, who: int, x: int, y: int, reach: int, region: int) -> int:
    """The search is called by address, or each kernel above it would compile it again."""
    put_goal(state, 0, x, y)
    return call(state["find_path"], state, who, reach, region)


@inlined
def direct_steps(state: np.void, unit: np.void, x: int, y: int, reach: int) -> np.uint64:
    """The first steps, as a set, of the paths into `reach` of (x, y) that no detour could shorten.

    Most paths are like that, and one pass over the rows between finds them with nothing stored.
    """
    if unit["x"] < x:
        return steps_across(state, unit, x, y, reach, RIGHT)
    return steps_across(state, unit, x, y, reach, LEFT)


@inlined
def facing(row: np.uint64, across: int) -> np.uint64:
    """A carry travels only to the right, so rows are mirrored if the unit is left of its target."""
    return mirrored(row) if across == RIGHT else row


@inlined
def steps_across(
    state: np.void, unit: np.void, x: int, y: int, reach: int, across: int
) -> np.uint64:
    unblocked, end = numbers_in(state, "unblocked"), whole(unit["word"])
    at, width, height = end + y - unit["y"], abs(x - unit["x"]), abs(y - unit["y"])
    step, vertical = (1, bit(UP)) if at < end else (-1, bit(DOWN))
    centre, mine, before = facing(bit(x), across), facing(bit(unit["x"]), across), NONE
    if reach == 1:
        cells = centre | run_on(centre, facing(unblocked[at], across))
    else:
        # Such paths end on the cells in range that are the most steps out towards the unit.
        rows, most, cells = min(reach, height) + 1, 0, NONE
        for down in range(rows):
            most = max(most, down + min(half_width(reach, down), width))
        at -= step
        for down in range(rows):
            at += step
            out = most - down
            is_goal = out <= width and out * out + down * down <= reach * reach
            row, before = facing(unblocked[at], across), cells
            cells = (cells | (centre << np.uint64(out) if is_goal else NONE)) & row
            cells |= run_on(cells, row)
    while at != end:
        at += step
        row, before = facing(unblocked[at], across), cells
        cells = cells & row | run_on(cells & row, row)
    return (bit(across) if cells << ONE & mine else NONE) | (vertical if before & mine else NONE)


@inlined
def is_beside_goal(state: np.void, unit: np.void, reach: int, target: int) -> bool:
    """To come beside a cell is to reach it, less the last step. So it can be the only goal."""
    return reach == 1 and numbers_in(state, "areas")[target] == unit["area"]


@inlined
def obvious_step(state: np.void, unit: np.void, reach: int) -> int:
    """Towards the first goal, if that takes no search. Otherwise UNKNOWN."""
    centre = record_in(state, "goals", 0)
    x, y = whole(centre["x"]), whole(centre["y"])
    if is_hemmed_in(state, unit["cell"]):
        return NO_PATH
    if reach == 1:
        return NO_PATH if is_hemmed_in(state, cell_at(state, x, y)) else UNKNOWN
    may_go_direct = reach > 1 and unit["direct_reach"] > 0 and x ^ unit["x"] < 64
    steps = direct_steps(state, unit, x, y, reach) if may_go_direct else NONE
    return lowest(steps) if steps else UNKNOWN


@callback(callback_signature(STATE))
def find_shortest(state: np.void, who: int, reach: int, region: int) -> int:
    """Towards the region, or else any cell within `reach` of the first goal."""
    unit, centre = record_in(state, "units", who), record_in(state, "goals", 0)
    x, y = whole(centre["x"]), whole(centre["y"])
    direction, target = obvious_step(state, unit, reach), cell_at(state, x, y)
    if direction != UNKNOWN:
        return direction
    is_beside = is_beside_goal(state, unit, reach, target)
    while direction == UNKNOWN:
        field, nearest = field_for(state, unit), 0
        if is_beside:
            state["goal_count"] = 1
        else:
            list_goals(state, x, y, reach, region)
            nearest = measure_goals(state, unit, field)
        direction = search(state, unit, field, nearest)
    if direction != NO_PATH and (state["field_price"] or not is_beside):
        following = unit["cell"] + record_in(state, "directions", direction)["cell"]
        if state["field_price"]:
            lend_field(state, unit, following)
        if not is_beside:
            fetch_distances(state, following, target)
    return direction


@callback(callback_signature(STATE))
def is_cut_off(state: np.void, who: int, reach: int, region: int) -> int:
    """Whether there is no such path at all, which a flood tells much sooner than a search."""
    unit, centre = record_in(state, "units", who), record_in(state, "goals", 0)
    x, y = whole(centre["x"]), whole(centre["y"])
    state["goal_count"] = 1
    if not is_beside_goal(state, unit, reach, cell_at(state, x, y)):
        list_goals(state, x, y, reach, region)
    unit["was_cut_off"] = not is_connected(state, unit)
    put_goal(state, 0, x, y)
    return unit["was_cut_off"]
