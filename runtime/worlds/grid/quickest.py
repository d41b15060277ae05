"""The first step of the quickest path over slow terrain, by A* from the unit.

A path costs the sum of the `slowness` of the cells that it enters. A guide has each cell's cost to
the goal if no unit is in the way, so the search runs straight down it until one is. As with
`fields`, a goal gets a guide once searches without one have cost as much as building it.
"""

import numpy as np

from warlang.runtime.native.bits import whole
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import callback, cold, inlined, inner
from warlang.runtime.native.memory import call, callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid.board import cell_at, contains, is_hemmed_in
from warlang.runtime.worlds.grid.layout import (
    EMPTY,
    GUIDES_PER_CELL,
    NEVER,
    NO_PATH,
    NO_REGION,
    STATE,
    WALL,
)
from warlang.runtime.worlds.setup import NORMAL_SLOWNESS

# An entry of the search is one number, which sorts by cost, then by first step, then by cell.
CELL_BITS, STEP_BITS = 20, 2
CELL_MASK, STEP_MASK = (1 << CELL_BITS) - 1, (1 << STEP_BITS) - 1
NO_GUIDE = -1
NO_ENTRY = (1 << 62) - 1
Goal = tuple[int, int, int, int]  # x, y and reach, unless the last is a region


@inlined
def sift_up(state: np.void, at: int, entry: int) -> None:
    heap = numbers_in(state, "heap")
    while at and heap[at - 1 >> 1] > entry:
        heap[at], at = heap[at - 1 >> 1], at - 1 >> 1
    heap[at] = entry


@inner
def take_least(state: np.void, size: int) -> int:
    heap, at = numbers_in(state, "heap"), 0
    least, last = heap[0], heap[size - 1]
    while 2 * at + 2 < size:
        child = 2 * at + 1 + (heap[2 * at + 2] < heap[2 * at + 1])
        heap[at], at = heap[child], child
    sift_up(state, at, last)
    return least


@inner
def steps_short(state: np.void, cell: int, goal: Goal) -> int:
    """No more than the steps from the cell to the goal, and 0 only if it is part of it."""
    x, y, reach, region = goal
    row, column = divmod(cell, state["stride"])
    if region != NO_REGION:
        return int(not contains(state, region, column - 1, row - 1))
    across, down = abs(column - 1 - x), abs(row - 1 - y)
    if across * across + down * down <= reach * reach:
        return 0
    return max(across + down - int(np.sqrt(2 * reach * reach)), 1)


@inner
def build_guide(state: np.void, start: int, goal: Goal) -> None:
    costs, size, stride = numbers_in(state, "guide_costs"), 0, state["stride"]
    for cell in range(state["cell_count"]):
        costs[start + cell] = NEVER if numbers_in(state, "areas")[cell] else WALL
        if costs[start + cell] == NEVER and not steps_short(state, cell, goal):
            costs[start + cell], numbers_in(state, "heap")[size] = 0, cell
            size += 1
    while size:
        entry = take_least(state, size)
        size -= 1
        cell = entry & CELL_MASK
        if entry >> CELL_BITS > costs[start + cell]:
            continue
        cost = costs[start + cell] + numbers_in(state, "slowness")[cell]
        for beside in (cell - stride, cell + 1, cell + stride, cell - 1):
            if cost < costs[start + beside]:
                costs[start + beside] = cost
                sift_up(state, size, cost << CELL_BITS | beside)
                size += 1


@cold
def room_for(state: np.void, guide: np.void) -> int:
    """Where its costs start. When there is no room left, every guide must earn its place again."""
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
def cost_left(state: np.void, start: int, cell: int, goal: Goal) -> int:
    if start == NO_GUIDE:
        return NORMAL_SLOWNESS * steps_short(state, cell, goal)
    return whole(numbers_in(state, "guide_costs")[start + cell])


@inlined
def take_best(state: np.void, size: int) -> tuple[int, int, int]:
    """Move the entries of the least rank to the stack, and drop those whose cells were visited.

    Return that rank, and how many entries the list and the stack then have.
    """
    waiting, stack, marks = (
        numbers_in(state, "heap"),
        numbers_in(state, "stack"),
        numbers_in(state, "marks"),
    )
    mark, least, live, kept, depth = state["mark"], NO_ENTRY, 0, 0, 0
    for at in range(size):
        entry = waiting[live] = waiting[at]
        is_live = marks[entry & CELL_MASK] != mark
        least, live = min(least, entry | NO_ENTRY * (not is_live)), live + is_live
    for at in range(live):
        entry = waiting[kept] = waiting[at]
        is_best = entry >> CELL_BITS == least >> CELL_BITS
        stack[depth] = entry & CELL_MASK
        kept, depth = kept + (not is_best), depth + is_best
    return least >> CELL_BITS, kept, depth


@inlined
def search(state: np.void, origin: int, start: int, goal: Goal) -> tuple[int, int]:
    """The best direction, and the number of cells that were visited.

    Steps that lose nothing go on a stack, and the rest wait in a list. Few ranks are ever tried, so
    that beats a heap. Which way a step goes cannot be foreseen, so no branch depends on it.
    """
    waiting, stack, marks = (
        numbers_in(state, "heap"),
        numbers_in(state, "stack"),
        numbers_in(state, "marks"),
    )
    cells, slowness, stride = (
        numbers_in(state, "cells"),
        numbers_in(state, "slowness"),
        state["stride"],
    )
    mark, size, visited = state["mark"], 0, 0
    for direction in range(NO_PATH):
        cell = origin + record_in(state, "directions", direction)["cell"]
        left = cost_left(state, start, cell, goal)
        waiting[size] = (slowness[cell] + left << STEP_BITS | direction) << CELL_BITS | cell
        size += (cells[cell] == EMPTY) & (left < NEVER)
    while size:
        rank, size, depth = take_best(state, size)
        while depth:
            depth -= 1
            cell = whole(stack[depth])
            if rarely(marks[cell] == mark):
                continue
            marks[cell], left = mark, cost_left(state, start, cell, goal)
            visited += 1
            if not left:
                return rank & STEP_MASK, visited
            for beside in (cell - stride, cell + 1, cell + stride, cell - 1):
                is_open = (cells[beside] == EMPTY) & (marks[beside] != mark)
                extra = slowness[beside] + cost_left(state, start, beside, goal) - left
                waiting[size] = rank + (extra << STEP_BITS) << CELL_BITS | beside
                stack[depth] = beside
                size, depth = size + (is_open & (extra != 0)), depth + (is_open & (extra == 0))
    return NO_PATH, visited


@callback(callback_signature(STATE))
def find_quickest(state: np.void, who: int, reach: int, region: int) -> int:
    """Towards the region, or else any cell within `reach` of the first goal."""
    unit, centre = record_in(state, "units", who), record_in(state, "goals", 0)
    goal = whole(centre["x"]), whole(centre["y"]), reach, region
    cell = cell_at(state, goal[0], goal[1])
    # Bitmaps tell much sooner that there is no path at all.
    is_doubtful = unit["was_cut_off"] or (reach == 1 and is_hemmed_in(state, cell))
    if is_doubtful and call(state["find_shortest"], state, who, reach, region) == NO_PATH:
        unit["was_cut_off"] = True
        state["mark"] += 1
        return NO_PATH
    extent = reach if region == NO_REGION else -2 - region
    key = cell + state["cell_count"] * extent
    guide = record_in(state, "guides", cell * GUIDES_PER_CELL + extent % GUIDES_PER_CELL)
    if guide["wasted"] >= state["cell_count"] and guide["key"] != key:
        build_guide(state, room_for(state, guide), goal)
        guide["key"], guide["wasted"] = key, 0
    if guide["key"] == key:
        direction, _ = search(state, unit["cell"], max(guide["end"] - state["cell_count"], 0), goal)
    else:
        direction, visited = search(state, unit["cell"], NO_GUIDE, goal)
        guide["wasted"] += visited
    state["mark"] += 1
    unit["was_cut_off"] = direction == NO_PATH
    return direction
