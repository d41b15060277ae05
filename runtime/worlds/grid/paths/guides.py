"""Guides, which tell a search over slow terrain how far each cell is from its goal.

A guide has the cost of entering each cell and going on to the goal, if no unit is in the way. As
with a distance table, a goal gets one once searches without it have cost as much as building it.
"""

import numpy as np

from warlang.runtime.native.bits import int64
from warlang.runtime.native.jit import cold, inlined, inner
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.state.board import (
    cell_at,
    contains,
    diagonals_within,
    half_width,
    position_of,
)
from warlang.runtime.worlds.grid.state.layout import COST_LISTS, GUIDES_PER_CELL, NEVER, NO_REGION
from warlang.runtime.worlds.setup import NORMAL_SLOWNESS

NO_GUIDE = -1
CELLS_PER_VISIT = 8  # of a guide, that can be built in the time of one visit without it
Goal = tuple[int, int, int, int]  # x, y and reach, unless the last is a region


@inlined
def guide_for(state: np.void, goal: Goal) -> int:
    """Where in `guide_costs` the goal's guide starts, or NO_GUIDE until one is worth building."""
    is_built = record_of(state, goal)["key"] == key_of(state, goal)
    return built_guide(state, goal) if is_built or visits_left(state, goal) <= 0 else NO_GUIDE


@inlined
def built_guide(state: np.void, goal: Goal) -> int:
    guide, key = record_of(state, goal), key_of(state, goal)
    if guide["key"] != key:
        build_guide(state, room_for(state, guide), goal)
        guide["key"], guide["wasted"] = key, 0
    return guide["end"] - state["cell_count"]


@cold
def slow_steps(state: np.void, source: int, end: int) -> float:
    """The quickest walk to beside one cell from the other, in level steps, and one step more."""
    areas, slowness = numbers_in(state, "areas"), numbers_in(state, "slowness")
    if areas[source] != areas[end]:
        return state["no_way"]
    goal = (*position_of(state, source), 0, NO_REGION)
    between = cost_left(state, built_guide(state, goal), end, goal) - slowness[source]
    return 0.0 if source == end else 1 + between / NORMAL_SLOWNESS


@inlined
def visits_left(state: np.void, goal: Goal) -> int:
    """That searches may make without a guide, before one is worth building."""
    return state["cell_count"] // CELLS_PER_VISIT - record_of(state, goal)["wasted"]


@inlined
def known_length(state: np.void, unit: np.void, goal: Goal, visits: int) -> int:
    """The cost to the goal in level steps. With no guide yet, charge the visits and return 0."""
    start = guide_for(state, goal)
    if start < 0:
        record_of(state, goal)["wasted"] += visits
        return 0
    return cost_left(state, start, unit["cell"], goal) // NORMAL_SLOWNESS


@inlined
def key_of(state: np.void, goal: Goal) -> int:
    return cell_at(state, goal[0], goal[1]) + state["cell_count"] * extent_of(goal)


@inlined
def extent_of(goal: Goal) -> int:
    return goal[2] if goal[3] == NO_REGION else -2 - goal[3]


@inlined
def record_of(state: np.void, goal: Goal) -> np.void:
    first = cell_at(state, goal[0], goal[1]) * GUIDES_PER_CELL
    return record_in(state, "guides", first + extent_of(goal) % GUIDES_PER_CELL)


@inner
def steps_short(state: np.void, cell: int, goal: Goal) -> int:
    """No more than the steps from the cell to the goal, and 0 only if it is part of it."""
    x, y, reach, region = goal
    column, row = position_of(state, cell)
    if region != NO_REGION:
        return int(not contains(state, region, column, row))
    across, down = abs(column - x), abs(row - y)
    if across * across + down * down <= reach * reach:
        return 0
    # A range saves most steps along the diagonal.
    short = min(across, down, diagonals_within(reach) >> 1)
    return across + down - short - min(max(across, down), half_width(reach, short))


@inner
def build_guide(state: np.void, start: int, goal: Goal) -> None:
    """Dijkstra's search, with a ring of lists for its queue. Each has the cells of one cost."""
    costs, slowness = numbers_in(state, "guide_costs"), numbers_in(state, "slowness")
    firsts, following = numbers_in(state, "cost_lists"), numbers_in(state, "queue")
    areas, stride, listed = numbers_in(state, "areas"), state["stride"], 0
    for cell in range(state["cell_count"]):
        costs[start + cell] = NEVER + slowness[cell] if areas[cell] else 0
    for cell in cells_around(state, goal):
        if areas[cell] and not steps_short(state, cell, goal):
            costs[start + cell] = slowness[cell]
            following[cell], firsts[slowness[cell]] = firsts[slowness[cell]], cell
            listed += 1
    cost = 0
    while listed:
        cost += 1
        cell, firsts[cost % COST_LISTS] = int64(firsts[cost % COST_LISTS]), 0
        while cell:
            for beside in (cell - stride, cell + 1, cell + stride, cell - 1):
                onward = cost + slowness[beside]
                if onward < costs[start + beside]:
                    costs[start + beside], at = onward, onward % COST_LISTS
                    following[beside], firsts[at] = firsts[at], beside
                    listed += 1
            cell, listed = int64(following[cell]), listed - 1


@inlined
def cells_around(state: np.void, goal: Goal) -> range:
    """Whole rows, which hold all of the goal."""
    _, y, reach, region = goal
    if region != NO_REGION:
        return range(state["cell_count"])
    top, bottom = max(y - reach, 0), min(y + reach, state["height"] - 1)
    return range(cell_at(state, 0, top), cell_at(state, state["width"], bottom))


@cold
def room_for(state: np.void, guide: np.void) -> int:
    """Where its costs start. When there is no room left, all are dropped."""
    if not guide["end"]:
        if state["guide_count"] == state["most_guides"]:
            state["guide_count"] = 0
            for index in range(GUIDES_PER_CELL * state["cell_count"]):
                other = record_in(state, "guides", index)
                other["key"], other["end"], other["wasted"] = 0, 0, 0
        state["guide_count"] += 1
        guide["end"] = state["guide_count"] * state["cell_count"]
    return guide["end"] - state["cell_count"]


@inlined
def cost_through(state: np.void, start: int, cell: int, goal: Goal) -> int:
    """No more than the cost of entering the cell and going on to the goal."""
    if start == NO_GUIDE:
        onward = NORMAL_SLOWNESS * steps_short(state, cell, goal)
        return numbers_in(state, "slowness")[cell] + onward
    return int64(numbers_in(state, "guide_costs")[start + cell])


@inlined
def cost_left(state: np.void, start: int, cell: int, goal: Goal) -> int:
    return cost_through(state, start, cell, goal) - numbers_in(state, "slowness")[cell]
