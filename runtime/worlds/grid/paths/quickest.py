"""The first step of the quickest path over slow terrain, by A* from the unit.

A path costs the sum of the `slowness` of the cells that it enters. The search runs straight down
the goal's guide until a unit is in the way. Which way a step goes cannot be foreseen, so few
branches depend on it.

Its caller gives it a `toll(state, who, cell, goal)`, which is added for entering a cell and may be
CLOSED, and `is_end(state, who, cell)`, which says whether a cell of the goal will do.
"""

from typing import Any

import numpy as np

from warlang.runtime.native.bits import int64
from warlang.runtime.native.hints import pick, rarely
from warlang.runtime.native.jit import callback, inlined
from warlang.runtime.native.memory import call, callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid.paths.first_step import is_shut_in
from warlang.runtime.worlds.grid.paths.goals import centre_of_goal
from warlang.runtime.worlds.grid.paths.guides import (
    NO_GUIDE,
    Goal,
    cost_left,
    cost_through,
    guide_for,
    record_of,
    steps_short,
    visits_left,
)
from warlang.runtime.worlds.grid.state.layout import (
    BY_OWN_POCKET,
    DIRECTION_COUNT,
    EMPTY,
    NEVER,
    NO_PATH,
    STATE,
    UNKNOWN,
)

# An entry of the search is one number: its rank, which is a cost and a first step, and its cell.
CELL_BITS, STEP_BITS = 20, 2
CELL_MASK, STEP_MASK = (1 << CELL_BITS) - 1, (1 << STEP_BITS) - 1
COST_SHIFT = CELL_BITS + STEP_BITS
NO_ENTRY = (1 << 62) - 1
ARRIVED = CLOSED = -1
PATIENCE = 4  # times the map's width and height: the visits after which a path is in doubt


@callback(callback_signature(STATE))
def find_quickest(state: np.void, who: int, reach: int, region: int) -> int:
    """Towards the region, or else any cell within `reach` of the first goal."""
    unit, goal = record_in(state, "units", who), (*centre_of_goal(state), reach, region)
    direction = NO_PATH
    last_mark = state["mark"] + 1  # A search without a guide may be followed by one with it.
    if not is_shut_in(state, unit, reach):
        patience = 0 if unit["was_cut_off"] else PATIENCE * (state["stride"] + state["height"])
        direction = quickest_step(state, who, goal, patience, free_or_closed, is_any_end)
    state["mark"] = last_mark + 1
    unit["was_cut_off"] = max(unit["was_cut_off"], BY_OWN_POCKET) * (direction == NO_PATH)
    return direction


@inlined
def free_or_closed(state: np.void, _who: int, cell: int, _goal: Goal) -> int:
    return 0 if numbers_in(state, "cells")[cell] == EMPTY else CLOSED


@inlined
def is_any_end(_state: np.void, _who: int, _cell: int) -> bool:
    return True


@inlined
def quickest_step(
    state: np.void, who: int, goal: Goal, patience: int, toll: Any, is_end: Any
) -> int:
    """After `patience` visits, it asks whether blocked cells leave any path at all."""
    direction, own = UNKNOWN, record_in(state, "units", who)["cell"]
    while direction == UNKNOWN:
        start = guide_for(state, goal)
        if start >= 0:
            direction, _ = search(state, who, start, goal, NEVER, patience, toll, is_end)
        else:
            most = visits_left(state, goal)
            direction, visited = search(state, who, NO_GUIDE, goal, most, patience, toll, is_end)
            record_of(state, goal)["wasted"] += visited + steps_short(state, own, goal)
        state["mark"] += 1
    return direction


@inlined
def bar(state: np.void, cell: int) -> None:
    """Keep the next path out of the cell, which both of its searches will seem to have visited."""
    numbers_in(state, "marks")[cell] = state["mark"] + 1


@inlined
def entry_for(state: np.void, start: int, goal: Goal, cell: int, before: int, toll: int) -> int:
    """For a step into the cell, where `before` has the cost so far and the first step."""
    is_open = (toll != CLOSED) & (numbers_in(state, "marks")[cell] < state["mark"])
    entry = before + (cost_through(state, start, cell, goal) + max(toll, 0) << COST_SHIFT) + cell
    return pick(is_open, entry, NO_ENTRY)


@inlined
def take_rank(state: np.void, rank: int, size: int) -> tuple[int, int, int]:
    """Move the entries of this rank to the stack.

    Return the least entry that is left, and how many the list and the stack then have.
    """
    waiting, stack, least = numbers_in(state, "waiting"), numbers_in(state, "stack"), NO_ENTRY
    kept, depth, following = 0, 0, waiting[0]
    for at in range(size):
        entry, following = following, waiting[at + 1]
        is_due = entry <= rank | CELL_MASK
        waiting[kept], stack[depth] = entry, entry - rank
        least = min(least, pick(is_due, NO_ENTRY, entry))
        kept, depth = kept + 1 - is_due, depth + is_due
    return least, kept, depth


@inlined
def descend(
    state: np.void, who: int, start: int, goal: Goal, depth: int, toll: Any, is_end: Any
) -> int:
    """Visit the stack's cells, and all that steps which lose nothing lead to from them.

    Put them in the queue and return their number, or ARRIVED as soon as one is part of the goal.
    """
    stack, marks = numbers_in(state, "stack"), numbers_in(state, "marks")
    mark, stride, count = state["mark"], state["stride"], 0
    while depth:
        depth -= 1
        cell = int64(stack[depth])
        while marks[cell] < mark:
            left = cost_left(state, start, cell, goal)
            if not left and is_end(state, who, cell):
                return ARRIVED
            marks[cell], numbers_in(state, "queue")[count] = mark, cell
            count, onward = count + 1, cell
            for beside in (cell - stride, cell + 1, cell + stride, cell - 1):
                is_way = toll(state, who, beside, goal) == 0
                is_way &= cost_through(state, start, beside, goal) == left
                stack[depth] = onward
                depth += is_way & (onward != cell)
                onward = pick(is_way, beside, onward)
            cell = onward
    return count


@inlined
def search(
    state: np.void,
    who: int,
    start: int,
    goal: Goal,
    most: int,
    patience: int,
    toll: Any,
    is_end: Any,
) -> tuple[int, int]:
    """The best direction, or UNKNOWN after `most` visits, and the number of cells visited.

    Steps that lose something wait in a list. Few ranks are ever tried, so that beats a heap.
    """
    waiting = numbers_in(state, "waiting")
    unit, stride = record_in(state, "units", who), state["stride"]
    least, size, visited = NO_ENTRY, 0, 0
    for direction in range(DIRECTION_COUNT):
        cell = unit["cell"] + record_in(state, "directions", direction)["cell"]
        first, extra = direction << CELL_BITS, toll(state, who, cell, goal)
        entry = waiting[size] = entry_for(state, start, goal, cell, first, extra)
        least, size = min(least, entry), size + (entry != NO_ENTRY)
    while size:
        if rarely(visited >= patience):
            if call(state["is_cut_off"], state, who, goal[2], goal[3]):
                break
            patience = NEVER
        rank = least & ~CELL_MASK
        least, size, depth = take_rank(state, rank, size)
        count = descend(state, who, start, goal, depth, toll, is_end)
        if count == ARRIVED:
            return rank >> CELL_BITS & STEP_MASK, visited
        visited += count
        if visited >= most:
            return UNKNOWN, visited
        for index in range(count):
            cell = int64(numbers_in(state, "queue")[index])
            before = rank - (cost_left(state, start, cell, goal) << COST_SHIFT)
            for beside in (cell - stride, cell + 1, cell + stride, cell - 1):
                extra = toll(state, who, beside, goal)
                entry = waiting[size] = entry_for(state, start, goal, beside, before, extra)
                least, size = min(least, entry), size + (entry != NO_ENTRY)
    return NO_PATH, visited
