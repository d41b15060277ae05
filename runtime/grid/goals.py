"""Lists the cells at which a path may end. Only the rim of a shape can be the first one reached."""

import numpy as np

from warlang.runtime.grid.board import boxes_of, cell_at, word_at
from warlang.runtime.grid.fields import distances_of, is_makeshift
from warlang.runtime.grid.layout import BOX, EMPTY, GOAL
from warlang.runtime.jit import inlined, inner
from warlang.runtime.memory import numbers_at, numbers_in, record_at


@inlined
def add_goal(state: np.void, count: int, x: int, y: int, distance: int) -> int:
    goal = record_at(state["goals"], count, GOAL)
    goal["place"], goal["distance"] = 64 * word_at(state, x, y) + (x & 63), distance
    return count + 1


@inlined
def add_row(
    state: np.void, unit: np.void, field: int, count: int, y: int, left: int, right: int, rim: int
) -> int:
    """Add the unblocked cells from `left` to `right` that are within `rim` of either end."""
    x, last = max(left, 0), min(right, state["width"] - 1)
    while x <= last:
        if left + rim <= x <= right - rim:
            x = right - rim + 1
            continue
        cell = cell_at(state, x, y)
        is_near = numbers_at(state["areas"], np.int32)[cell] == unit["area"]
        if is_near and numbers_in(state, "cells")[cell] == EMPTY:
            distance = abs(x - unit["x"]) + abs(y - unit["y"])
            if not is_makeshift(state, field):
                distance = distances_of(state, field)[cell] - 1
            count = add_goal(state, count, x, y, distance)
        x += 1
    return count


@inlined
def half_width(reach: int, down: int) -> int:
    """Of the row of a disc that is `down` from its centre, or -1 if there is no such row."""
    return int(np.sqrt(reach * reach - down * down)) if down <= reach else -1


@inner
def list_disc(state: np.void, unit: np.void, field: int, x: int, y: int, reach: int) -> int:
    count = 0
    for row in range(max(y - reach, 0), min(y + reach + 1, state["height"])):
        half, outer = half_width(reach, abs(row - y)), half_width(reach, abs(row - y) + 1)
        count = add_row(state, unit, field, count, row, x - half, x + half, max(half - outer, 1))
    return count


@inner
def list_region(state: np.void, unit: np.void, field: int, region: int) -> int:
    count = 0
    for index in boxes_of(state, region):
        box = record_at(state["boxes"], index, BOX)
        for row in range(np.int64(box["top"]), box["bottom"] + 1):
            rim = 1 if box["top"] < row < box["bottom"] else state["width"]
            count = add_row(state, unit, field, count, row, box["left"], box["right"], rim)
    return count
