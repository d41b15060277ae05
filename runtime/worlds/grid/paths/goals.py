"""Lists the cells at which a path may end. Only the rim of a shape can be the first one reached."""

import numpy as np

from warlang.runtime.native.bits import int64
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import cold, inlined
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.state.board import boxes_of, cell_at, half_width, word_at
from warlang.runtime.worlds.grid.state.layout import EMPTY, NEVER, NO_REGION, OPEN_TABLE


@inlined
def put_goal(state: np.void, index: int, x: int, y: int) -> None:
    goal = record_in(state, "goals", index)
    goal["x"], goal["y"], goal["word"], goal["distance"] = x, y, word_at(state, x, y), 0


@inlined
def centre_of_goal(state: np.void) -> tuple[int, int]:
    """A finder is told it as the first goal, since a callback takes only three numbers."""
    centre = record_in(state, "goals", 0)
    return int64(centre["x"]), int64(centre["y"])


@inlined
def add_if_free(state: np.void, count: int, x: int, y: int) -> int:
    put_goal(state, count, x, y)
    return count + (numbers_in(state, "cells")[cell_at(state, x, y)] == EMPTY)


@cold
def trace_rim(state: np.void, reach: int) -> None:
    """Keep the offsets that are within range, and have a neighbour that is not."""
    rim, count = record_in(state, "rims", reach), state["offset_count"]
    rim["start"] = count
    for y in range(-reach, reach + 1):
        far = half_width(reach, y)
        near = min(far, half_width(reach, abs(y) + 1) + 1) if abs(y) < reach else 0
        for x in range(-far, far + 1):
            if abs(x) >= near:
                offset = record_in(state, "offsets", count)
                offset["x"], offset["y"] = x, y
                count += 1
    rim["end"] = state["offset_count"] = count


@inlined
def list_disc(state: np.void, x: int, y: int, reach: int) -> int:
    count, rim = 0, record_in(state, "rims", reach)
    if rarely(rim["end"] == 0):
        trace_rim(state, reach)
    for index in range(rim["start"], rim["end"]):
        offset = record_in(state, "offsets", index)
        # A cell off the map becomes one of the border.
        column = min(max(x + offset["x"], -1), state["width"])
        count = add_if_free(state, count, column, min(max(y + offset["y"], -1), state["height"]))
    return count


@cold
def list_region(state: np.void, region: int) -> int:
    count = 0
    for index in boxes_of(state, region):
        box = record_in(state, "boxes", index)
        for y in range(box["top"], box["bottom"] + 1):
            skip = max(box["right"] - box["left"], 1) if box["top"] < y < box["bottom"] else 1
            for x in range(box["left"], box["right"] + 1, skip):
                count = add_if_free(state, count, x, y)
    return count


@inlined
def list_goals(state: np.void, x: int, y: int, reach: int, region: int) -> None:
    is_disc = region == NO_REGION
    state["goal_count"] = list_disc(state, x, y, reach) if is_disc else list_region(state, region)


@inlined
def measure_goals(state: np.void, unit: np.void, table: int) -> int:
    """Give each goal its distance in the table, or NEVER if walls cut it off. Return the least."""
    nearest, start = NEVER, record_in(state, "tables", unit["cell"])["distances"]
    for index in range(state["goal_count"]):
        goal = record_in(state, "goals", index)
        if table == OPEN_TABLE:
            distance = abs(goal["x"] - unit["x"]) + abs(goal["y"] - unit["y"])
        else:
            cell = cell_at(state, goal["x"], goal["y"])
            distance = int64(numbers_in(state, "distances")[start + cell])
        goal["distance"], nearest = distance, min(nearest, distance)
    return nearest
