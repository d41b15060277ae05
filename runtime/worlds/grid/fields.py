"""Fields, which guide a search to the cell that a unit stands on.

A field has a SLOPE for each word of a bitmap, which tells the steps that lead closer to that cell
if no unit is in the way. Each cell's distance is kept apart from it, as few searches read that.

Fields depend on the walls alone, so they outlive a game. A search from a cell without one uses a
makeshift, which ignores walls too. The cell gets its own once such searches have cost as much as
building it, so a large map is not paid for by the cell.
"""

from typing import Any

import numpy as np

from warlang.runtime.native.bits import ALL, NONE, ONE, bit, whole
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_at, record_at
from warlang.runtime.worlds.grid.board import cell_at, word_at
from warlang.runtime.worlds.grid.layout import FIELD_PRICE, NEVER, SLOPE, WALL

DISTANCE_BYTES = 4


@inlined
def distances_of(state: np.void, field: int) -> int:
    """The address of an int32 for each cell."""
    number = np.uint64(field - state["fields"]) // np.uint64(state["field_bytes"])
    return state["distances"] + whole(number) * state["cell_count"] * DISTANCE_BYTES


@inlined
def field_for(state: np.void, unit: np.void) -> int:
    field = numbers_at(state["field_of_cell"], np.int64)[unit["cell"]]
    return field if field > 0 else make_field(state, unit)


@inlined
def charge(state: np.void, unit: np.void, words: int) -> bool:
    """Count work that was done for want of a field. Return whether one is now worth building."""
    debts = numbers_at(state["field_of_cell"], np.int64)
    debts[unit["cell"]] -= words
    return debts[unit["cell"]] < -state["field_price"]


@inner
def make_field(state: np.void, unit: np.void) -> int:
    # Laying a word of the makeshift costs about an eighth as much as sweeping one.
    if not charge(state, unit, 1 + state["word_count"] // 8):
        lay_makeshift(state, unit["x"], unit["y"])
        return state["makeshift"]
    field = allot_field(state)
    numbers_at(state["field_of_cell"], np.int64)[unit["cell"]] = field
    distances = numbers_at(distances_of(state, field), np.int32)
    measure_distances(state, distances, unit["cell"])
    lay_slopes(state, distances, field)
    return field


@inlined
def lay_makeshift(state: np.void, x: int, y: int) -> None:
    for left in range(0, state["width"], 64):
        rightward = NONE if x < left else ALL if x >= left + 63 else bit(x + 1) - ONE
        first = word_at(state, left, 0)
        for row in range(state["height"]):
            slope = record_at(state["makeshift"], first + row, SLOPE)
            slope["right"], slope["down"] = rightward, ALL if row <= y else NONE


@inlined
def allot_field(state: np.void) -> int:
    """Room for a field. When there is none left all are dropped, and must earn a place again."""
    if state["field_count"] == state["most_fields"]:
        state["field_count"], state["field_price"] = 0, FIELD_PRICE * state["cell_count"]
        for cell in range(state["cell_count"]):
            numbers_at(state["field_of_cell"], np.int64)[cell] = 0
    state["field_count"] += 1
    return state["fields"] + (state["field_count"] - 1) * state["field_bytes"]


@inlined
def measure_distances(state: np.void, distances: Any, source: int) -> None:
    areas, queue = numbers_at(state["areas"], np.int32), numbers_at(state["queue"], np.int32)
    for cell in range(state["cell_count"]):
        distances[cell] = NEVER if areas[cell] else WALL
    queue[0], distances[source], done, count, stride = source, 0, 0, 1, state["stride"]
    while done < count:
        cell = queue[done]
        done += 1
        for beside in (cell - stride, cell + 1, cell + stride, cell - 1):
            if distances[beside] == NEVER:
                queue[count], distances[beside] = beside, distances[cell] + 1
                count += 1


@inlined
def lay_slopes(state: np.void, distances: Any, field: int) -> None:
    for left in range(0, state["width"], 64):
        for y in range(state["height"]):
            right = down = NONE
            first = cell_at(state, left, y)
            for x in range(min(64, state["width"] - left)):
                here = distances[first + x]
                right |= bit(x) if distances[first + x - 1] > here else NONE
                down |= bit(x) if distances[first + x - state["stride"]] > here else NONE
            slope = record_at(field, word_at(state, left, y), SLOPE)
            slope["right"], slope["down"] = right, down
