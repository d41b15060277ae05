"""Fields, which guide a search to the cell that a unit stands on.

A field tells, for every step on the map, whether it leads closer to that cell if no unit is in the
way. It is four bitmaps, interleaved, one for each direction, and then the distance of each cell
(int32). Fields depend on the walls alone, so they outlive a game.

A search from a cell without a field makes do with one that ignores walls too. The cell gets its
own once such searches have cost as much as that does, so a field is never built for one use.
"""

import numpy as np

from warlang.runtime.grid.bits import ALL, NONE, ONE, bit
from warlang.runtime.grid.board import cell_at, word_at
from warlang.runtime.grid.layout import DOWN, LEFT, RIGHT, UP, WALL
from warlang.runtime.jit import inlined, inner
from warlang.runtime.memory import numbers_at

SLOPE_BYTES = 32  # for each word of a bitmap


@inlined
def distances_of(state: np.void, field: int) -> np.ndarray:
    return numbers_at(field + SLOPE_BYTES * state["word_count"], np.int32)


@inlined
def field_for(state: np.void, unit: np.void) -> int:
    field = numbers_at(state["field_of_cell"], np.int64)[unit["cell"]]
    return field if field > 0 else makeshift_field(state, unit)


@inlined
def is_makeshift(state: np.void, field: int) -> bool:
    return field == state["first_field"]


@inlined
def charge(state: np.void, unit: np.void, words: int) -> bool:
    """Count work that was done for want of a field. Return whether one is now worth building."""
    debts = numbers_at(state["field_of_cell"], np.int64)
    debts[unit["cell"]] -= words
    return debts[unit["cell"]] < -state["field_price"]


@inner
def makeshift_field(state: np.void, unit: np.void) -> int:
    if charge(state, unit, state["word_count"] >> 2):
        return build_field(state, unit)
    slopes, x, y = numbers_at(state["first_field"], np.uint64), unit["x"], unit["y"]
    for left in range(0, state["width"], 64):
        before = NONE if x < left else ALL if x >= left + 64 else bit(x) - ONE
        after = ALL if x < left else NONE if x >= left + 64 else ~before << ONE
        at = 4 * word_at(state, left, 0)
        for row in range(state["height"]):
            slopes[at + UP], slopes[at + DOWN] = (
                ALL if row >= y else NONE,
                ALL if row <= y else NONE,
            )
            slopes[at + RIGHT], slopes[at + LEFT] = ~after, ~before
            at += 4
    return state["first_field"]


@inner
def build_field(state: np.void, unit: np.void) -> int:
    field = allot_field(state)
    numbers_at(state["field_of_cell"], np.int64)[unit["cell"]] = field
    distances, slopes = distances_of(state, field), numbers_at(field, np.uint64)
    measure_distances(state, distances, unit["cell"])
    stride = state["stride"]
    for y in range(state["height"]):
        for left in range(0, state["width"], 64):
            up = right = down = leftward = NONE
            for x in range(left, min(left + 64, state["width"])):
                cell = cell_at(state, x, y)
                up |= bit(x) if distances[cell + stride] > distances[cell] else NONE
                right |= bit(x) if distances[cell - 1] > distances[cell] else NONE
                down |= bit(x) if distances[cell - stride] > distances[cell] else NONE
                leftward |= bit(x) if distances[cell + 1] > distances[cell] else NONE
            at = 4 * word_at(state, left, y)
            slopes[at + UP], slopes[at + RIGHT] = up, right
            slopes[at + DOWN], slopes[at + LEFT] = down, leftward
    return field


@inlined
def allot_field(state: np.void) -> int:
    """Room for a field. When there is none left, all are dropped."""
    if state["field_count"] == state["most_fields"]:
        state["field_count"] = 0
        for cell in range(state["cell_count"]):
            numbers_at(state["field_of_cell"], np.int64)[cell] = 0
    state["field_count"] += 1
    return state["first_field"] + state["field_count"] * state["field_bytes"]


@inlined
def measure_distances(state: np.void, distances: np.ndarray, source: int) -> None:
    """Breadth first, counting from 1 so that 0 can mean not reached."""
    areas, queue = numbers_at(state["areas"], np.int32), numbers_at(state["queue"], np.int32)
    for cell in range(state["cell_count"]):
        distances[cell] = 0 if areas[cell] else WALL
    queue[0], distances[source], done, count, stride = source, 1, 0, 1, state["stride"]
    while done < count:
        cell = queue[done]
        done += 1
        for beside in (cell - stride, cell + 1, cell + stride, cell - 1):
            if not distances[beside]:
                queue[count], distances[beside] = beside, distances[cell] + 1
                count += 1
