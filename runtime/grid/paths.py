"""Finds the first step of a shortest path over unblocked cells, by the cheapest exact means."""

import numpy as np

from warlang.runtime.grid.bits import NONE, ONE, bit, mirrored
from warlang.runtime.grid.board import cell_at, word_at
from warlang.runtime.grid.fields import field_for
from warlang.runtime.grid.floods import run_on
from warlang.runtime.grid.goals import (
    fetch_distances,
    list_disc,
    list_region,
    measure_goals,
    put_goal,
)
from warlang.runtime.grid.layout import DOWN, EMPTY, LEFT, NO_PATH, NO_REGION, RIGHT, UNKNOWN, UP
from warlang.runtime.grid.search import search
from warlang.runtime.jit import inlined, inner
from warlang.runtime.memory import numbers_at, numbers_in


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
    cells |= run_on(cells, row)
    while at != end:
        at += step
        row, before = mirrored(unblocked[at]) if is_left else unblocked[at], cells
        cells = cells & row | run_on(cells & row, row)
    best = (RIGHT if is_left else LEFT) if cells << ONE & mine else NO_PATH
    best = min(best, vertical) if before & mine else best
    return UNKNOWN if best == NO_PATH else best


@inlined
def is_hemmed_in(state: np.void, cell: int) -> bool:
    cells, stride = numbers_in(state, "cells"), state["stride"]
    is_open = (cells[cell - 1] == EMPTY) | (cells[cell + 1] == EMPTY)
    return not (is_open | (cells[cell - stride] == EMPTY) | (cells[cell + stride] == EMPTY))


@inner
def searched_step(state: np.void, unit: np.void, x: int, y: int, reach: int, region: int) -> int:
    if is_hemmed_in(state, unit["cell"]):
        return NO_PATH
    target = cell_at(state, x, y)
    # To come beside a cell is to reach it, less the last step. So it can be the only goal.
    is_beside = reach == 1 and numbers_at(state["areas"], np.int32)[target] == unit["area"]
    if is_beside and is_hemmed_in(state, target):
        return NO_PATH
    direction = UNKNOWN
    while direction == UNKNOWN:
        field, nearest = field_for(state, unit), 0
        if is_beside:
            put_goal(state, 0, x, y)
            state["goal_count"] = 1
        else:
            fetch_distances(state, field, x, y)
            is_disc = region == NO_REGION
            state["goal_count"] = (
                list_disc(state, x, y, reach) if is_disc else list_region(state, region)
            )
            nearest = measure_goals(state, unit, field)
        direction = search(state, unit, field, nearest)
    unit["was_cut_off"] = direction == NO_PATH
    return direction
