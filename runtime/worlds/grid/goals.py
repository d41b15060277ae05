"""Lists the cells at which a path may end. Only the rim of a shape can be the first one reached."""

import numpy as np

from warlang.runtime.native.bits import whole
from warlang.runtime.native.hints import prefetch
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_at, numbers_in, record_at
from warlang.runtime.worlds.grid.board import boxes_of, cell_at, word_at
from warlang.runtime.worlds.grid.fields import DISTANCE_BYTES, distances_of
from warlang.runtime.worlds.grid.layout import BOX, EMPTY, GOAL, NEVER, OFFSET


@inlined
def put_goal(state: np.void, index: int, x: int, y: int) -> None:
    goal = record_at(state["goals"], index, GOAL)
    goal["x"], goal["y"], goal["word"], goal["distance"] = x, y, word_at(state, x, y), 0


@inlined
def add_if_free(state: np.void, count: int, x: int, y: int) -> int:
    put_goal(state, count, x, y)
    return count + (numbers_in(state, "cells")[cell_at(state, x, y)] == EMPTY)


@inlined
def list_disc(state: np.void, x: int, y: int, reach: int) -> int:
    count, starts = 0, numbers_at(state["rim_starts"], np.int32)
    for index in range(starts[reach], starts[reach + 1]):
        offset = record_at(state["rims"], index, OFFSET)
        # A cell off the map becomes one of the border.
        column = min(max(x + offset["x"], -1), state["width"])
        count = add_if_free(state, count, column, min(max(y + offset["y"], -1), state["height"]))
    return count


@inner
def list_region(state: np.void, region: int) -> int:
    count = 0
    for index in boxes_of(state, region):
        box = record_at(state["boxes"], index, BOX)
        for y in range(box["top"], box["bottom"] + 1):
            skip = max(box["right"] - box["left"], 1) if box["top"] < y < box["bottom"] else 1
            for x in range(box["left"], box["right"] + 1, skip):
                count = add_if_free(state, count, x, y)
    return count


@inlined
def measure_goals(state: np.void, unit: np.void, field: int) -> int:
    """Give each goal its distance in the field, or NEVER if walls cut it off. Return the least."""
    nearest, distances = NEVER, numbers_at(distances_of(state, field), np.int32)
    for index in range(state["goal_count"]):
        goal = record_at(state["goals"], index, GOAL)
        if field == state["makeshift"]:
            distance = abs(goal["x"] - unit["x"]) + abs(goal["y"] - unit["y"])
        else:
            distance = whole(distances[cell_at(state, goal["x"], goal["y"])])
        goal["distance"], nearest = distance, min(nearest, distance)
    return nearest


@inlined
def fetch_distances(state: np.void, cell: int, target: int) -> None:
    """Load what the next search, from `cell`, is likely to read: it is seldom in the cache."""
    field = numbers_at(state["field_of_cell"], np.int64)[cell]
    if field > 0:
        centre = distances_of(state, field) + DISTANCE_BYTES * target
        for down in range(-3, 4):
            prefetch(centre + DISTANCE_BYTES * (down * state["stride"] - 3))
            prefetch(centre + DISTANCE_BYTES * (down * state["stride"] + 3))
