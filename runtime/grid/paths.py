"""Finds the first step of a shortest path over unblocked cells.

The search is A*, from the goals back to the unit, on bitmaps. A step either leads down the unit's
field, which is free, or up it, which makes the path two cells longer. So one flood finds every
path without a detour, and each further round, of one step any way and a flood, allows two cells
more. The first round to come beside the unit shows every neighbour that begins a shortest path.
"""

from typing import Any

import numpy as np

from warlang.runtime.grid.bits import NONE, ONE, bit, mirrored
from warlang.runtime.grid.board import cell_at, word_at
from warlang.runtime.grid.fields import charge, field_for, is_makeshift
from warlang.runtime.grid.floods import ANY_WAY, clear, flood, run_on, widen
from warlang.runtime.grid.goals import add_goal, list_disc, list_region
from warlang.runtime.grid.layout import (
    DOWN,
    EMPTY,
    GOAL,
    LEFT,
    NEVER,
    NO_PATH,
    NO_REGION,
    RIGHT,
    UP,
)
from warlang.runtime.jit import inlined, inner
from warlang.runtime.memory import numbers_at, numbers_in, record_at

UNKNOWN = -1  # in place of a direction


@inlined
def first_step(state: np.void, unit: np.void, x: int, y: int, reach: int, region: int) -> int:
    """Towards the region, or else any cell within `reach` of (x, y), which must be on the map."""
    if reach == 1 and (x ^ unit["x"]) < 64 and state["shortcuts"]:
        direction = direct_step(state, unit, x, y)
        if direction != UNKNOWN:
            return direction
    return searched_step(state, unit, x, y, reach, region)


@inlined
def direct_step(state: np.void, unit: np.void, x: int, y: int) -> int:
    """The first step of a path that only ever nears (x, y), if there is one.

    Most paths are like that, and one pass over the rows between finds them with nothing stored.
    """
    unblocked = numbers_in(state, "unblocked")
    at, end = word_at(state, x, y), word_at(state, x, unit["y"])
    step, vertical = (1, UP) if at < end else (-1, DOWN)
    # A carry travels only to the right, so the rows are mirrored if the unit is to the left.
    is_left = unit["x"] < x
    cells, mine = (bit(~x), bit(~unit["x"])) if is_left else (bit(x), bit(unit["x"]))
    row, before = mirrored(unblocked[at]) if is_left else unblocked[at], NONE
    cells = run_on(cells, row | cells)
    while at != end:
        at += step
        row, before = mirrored(unblocked[at]) if is_left else unblocked[at], cells
        cells = run_on(cells, row)
    best = (RIGHT if is_left else LEFT) if cells << ONE & mine else NO_PATH
    best = min(best, vertical) if before & mine else best
    return UNKNOWN if best == NO_PATH else best


@inlined
def is_hemmed_in(state: np.void, cell: int) -> bool:
    cells, stride = numbers_in(state, "cells"), state["stride"]
    beside = (cells[cell - 1] == EMPTY) | (cells[cell + 1] == EMPTY)
    return not (beside | (cells[cell - stride] == EMPTY) | (cells[cell + stride] == EMPTY))


@inlined
def step_into(state: np.void, reached: Any, x: int, y: int) -> int:
    """The best direction from (x, y) to a cell of the bitmap."""
    at = word_at(state, x, y)
    best = LEFT if reached[word_at(state, x - 1, y)] & bit(x - 1) else NO_PATH
    best = DOWN if reached[at + 1] & bit(x) else best
    best = RIGHT if reached[word_at(state, x + 1, y)] & bit(x + 1) else best
    return UP if reached[at - 1] & bit(x) else best


@inner
def searched_step(state: np.void, unit: np.void, x: int, y: int, reach: int, region: int) -> int:
    if is_hemmed_in(state, unit["cell"]):
        return NO_PATH
    target = cell_at(state, x, y)
    # To come beside a cell is to reach it, less the last step. That needs no list of distances.
    is_beside = reach == 1 and numbers_at(state["areas"], np.int32)[target] == unit["area"]
    if is_beside and is_hemmed_in(state, target):
        return NO_PATH
    direction = UNKNOWN
    while direction == UNKNOWN:
        field = field_for(state, unit)
        if is_beside:
            goals = add_goal(state, 0, x, y, 0)
        elif region == NO_REGION:
            goals = list_disc(state, unit, field, x, y, reach)
        else:
            goals = list_region(state, unit, field, region)
        direction = search(state, unit, field, goals, is_beside)
    unit["was_cut_off"] = direction == NO_PATH
    return direction


@inlined
def search(state: np.void, unit: np.void, field: int, goals: int, is_beside: bool) -> int:
    """Return UNKNOWN if it is better to begin again with a true field.

    All paths to a goal have lengths of the same parity, so the even and the odd goals are
    searched in turn, and the second search goes only as far as it could still win.
    """
    reached, mine = numbers_in(state, "reached"), word_at(state, unit["x"], unit["y"])
    even, odd = NEVER, NEVER
    for index in range(goals):
        distance = record_at(state["goals"], index, GOAL)["distance"]
        even, odd = (even, min(odd, distance)) if distance & 1 else (min(even, distance), odd)
    best, shortest = NO_PATH, NEVER
    # Rounds go on to the ends of the map if there is no path, which one flood can tell sooner.
    patience = 0 if unit["was_cut_off"] else PATIENCE * state["height"]
    length, other_length = min(even, odd), max(even, odd)
    while length < shortest:
        low, high, lowest, highest = NEVER, 0, NEVER, 0
        while length < shortest:
            if patience <= 0:
                patience = NEVER
                if is_cut_off(state, unit, goals, is_beside):
                    other_length = NEVER
                    break
            low, high, next_length = sow(state, goals, length, low, high)
            if low > high:
                length = next_length
                continue
            low, high = flood(state, reached, field, low, high, mine)
            lowest, highest = min(lowest, low), max(highest, high)
            direction = step_into(state, reached, unit["x"], unit["y"])
            if direction != NO_PATH:
                best, shortest = direction, length
            elif is_makeshift(state, field) and charge(state, unit, high - low + 1):
                best, shortest = UNKNOWN, 0
            else:
                patience -= high - low + 8
                length += 2
                if length < shortest:
                    low, high = widen(state, reached, low, high)
        clear(reached, min(lowest, low), max(highest, high))
        length, other_length = other_length, NEVER
    return best


PATIENCE = 3


@inlined
def sow(state: np.void, goals: int, length: int, low: int, high: int) -> tuple[int, int, int]:
    """Add the goals at this distance. Return the new span, and the next distance of its parity."""
    reached, next_length = numbers_in(state, "reached"), NEVER
    for index in range(goals):
        goal = record_at(state["goals"], index, GOAL)
        if goal["distance"] == length:
            word = goal["place"] >> 6
            reached[word] |= bit(goal["place"])
            low, high = min(low, word), max(high, word)
        elif goal["distance"] > length and not (goal["distance"] ^ length) & 1:
            next_length = min(next_length, goal["distance"])
    return low, high, next_length


@inner
def is_cut_off(state: np.void, unit: np.void, goals: int, is_beside: bool) -> bool:
    pocket, mine = numbers_in(state, "pocket"), word_at(state, unit["x"], unit["y"])
    pocket[mine] = bit(unit["x"])
    first = record_at(state["goals"], 0, GOAL)["place"]
    low, high = flood(state, pocket, ANY_WAY, mine, mine, first >> 6)
    found = NONE
    for index in range(goals):
        place = record_at(state["goals"], index, GOAL)["place"]
        found |= pocket[place >> 6] & bit(place)
    if is_beside:
        found |= (pocket[(first >> 6) - 1] | pocket[(first >> 6) + 1]) & bit(first)
        word, strip = first >> 6, state["strip"]
        found |= pocket[word - strip * (first & 63 == 0)] & bit(first - 1)
        found |= pocket[word + strip * (first & 63 == 63)] & bit(first + 1)
    clear(pocket, low, high)
    return not found
