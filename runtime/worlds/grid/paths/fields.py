"""Fields, which guide a search to the cell that a unit stands on.

A field has a SLOPE for each word of a bitmap, which tells the steps that lead closer to that cell
if no unit is in the way. Each cell's distance is kept apart from it, as few searches read that.

Fields depend on the walls alone, so they outlive a game. A search from a cell without one uses the
open field, which ignores walls too. The cell gets its own once such searches have cost as much as
building it, so a large map is not paid for by the cell. On a winding way the open field is of
little use, so there a cell borrows the field of the one before it.
"""

import numpy as np

from warlang.runtime.native.bits import ALL, NONE, ONE, bit, int64
from warlang.runtime.native.jit import cold, inlined
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.state.board import cell_at, word_at
from warlang.runtime.worlds.grid.state.layout import (
    DIRECTION_COUNT,
    FIELD_PRICE,
    NEVER,
    OPEN_FIELD,
    WALL,
    WINDING_LOSS,
)


@inlined
def field_for(state: np.void, unit: np.void) -> int:
    """Where in `slopes` the field of the unit's cell starts, or OPEN_FIELD."""
    field = record_in(state, "fields", unit["cell"])["slopes"]
    return field if field != OPEN_FIELD else make_field(state, unit)


@inlined
def distances_from(state: np.void, cell: int) -> int:
    """Where in `distances` those from the cell start. They are NEVER where walls cut it off."""
    field = record_in(state, "fields", cell)
    if field["slopes"] == OPEN_FIELD or field["is_borrowed"]:
        build_field(state, cell)
    return int64(field["distances"])


@inlined
def charge(state: np.void, unit: np.void, words: int) -> bool:
    """Count work that was done for want of a field. Return whether one is now worth building."""
    field = record_in(state, "fields", unit["cell"])
    field["wasted"] += words
    if field["wasted"] <= state["field_price"]:
        return False
    field["slopes"], field["is_borrowed"] = OPEN_FIELD, False
    return True


@inlined
def lend_field(state: np.void, unit: np.void, cell: int) -> None:
    """To the cell that the unit steps into, if its way to the first goal is winding.

    With no field to lend, a heavy charge moves on instead. Left behind, it would never add up.
    """
    own, other = record_in(state, "fields", unit["cell"]), record_in(state, "fields", cell)
    if other["slopes"] != OPEN_FIELD and not other["is_borrowed"]:
        return
    if own["slopes"] == OPEN_FIELD:
        if own["wasted"] > state["word_count"]:
            other["wasted"], own["wasted"] = other["wasted"] + own["wasted"], 0
    else:
        goal = record_in(state, "goals", 0)
        straight = abs(goal["x"] - unit["x"]) + abs(goal["y"] - unit["y"])
        if least_length(state, unit, goal["x"], goal["y"]) >= straight + WINDING_LOSS:
            other["slopes"], other["distances"] = own["slopes"], own["distances"]
            other["is_borrowed"] = True


@inlined
def least_length(state: np.void, unit: np.void, x: int, y: int) -> int:
    """By the field of the unit's cell. If that is its own, this is the length round the walls."""
    distances = numbers_in(state, "distances")
    start = record_in(state, "fields", unit["cell"])["distances"]
    return distances[start + cell_at(state, x, y)] - distances[start + unit["cell"]]


@cold
def steps_uphill(state: np.void, unit: np.void) -> np.uint64:
    """The directions, as a set, that lead away from the cell whose field the unit has."""
    distances, steps = numbers_in(state, "distances"), NONE
    here = record_in(state, "fields", unit["cell"])["distances"] + unit["cell"]
    for direction in range(DIRECTION_COUNT):
        beside = here + record_in(state, "directions", direction)["cell"]
        steps |= bit(direction) if distances[beside] > distances[here] else NONE
    return steps


@inlined
def known_length(state: np.void, unit: np.void, x: int, y: int, words: int) -> int:
    """`least_length`, or 0 if the cell has no field and even this work has not earned one."""
    if record_in(state, "fields", unit["cell"])["slopes"] == OPEN_FIELD:
        if not charge(state, unit, words):
            return 0
        build_field(state, unit["cell"])
    return least_length(state, unit, x, y)


@cold
def make_field(state: np.void, unit: np.void) -> int:
    # Laying a word of the open field costs about an eighth as much as sweeping one.
    if charge(state, unit, 1 + state["word_count"] // 8):
        return build_field(state, unit["cell"])
    lay_open_field(state, unit["x"], unit["y"])
    return OPEN_FIELD


@cold
def build_field(state: np.void, cell: int) -> int:
    if state["field_count"] == state["most_fields"]:
        drop_fields(state)
    field, number = record_in(state, "fields", cell), state["field_count"]
    state["field_count"] += 1
    # Nothing is stored in a field's empty strips, so they can overlap its neighbours.
    field["slopes"] = state["word_count"] + number * (state["word_count"] - 2 * state["strip"])
    field["distances"], field["is_borrowed"] = number * state["cell_count"], False
    measure_distances(state, field["distances"], cell)
    lay_slopes(state, field["distances"], field["slopes"])
    return int64(field["slopes"])


@inlined
def lay_open_field(state: np.void, x: int, y: int) -> None:
    for left in range(0, state["width"], 64):
        rightward = NONE if x < left else ALL if x >= left + 63 else bit(x + 1) - ONE
        first = word_at(state, left, 0)
        for row in range(state["height"]):
            slope = record_in(state, "slopes", OPEN_FIELD + first + row)
            slope["right"], slope["down"] = rightward, ALL if row <= y else NONE


@inlined
def drop_fields(state: np.void) -> None:
    """When there is no room left, every field must earn its place again."""
    state["field_count"], state["field_price"] = 0, FIELD_PRICE * state["cell_count"]
    for cell in range(state["cell_count"]):
        field = record_in(state, "fields", cell)
        field["slopes"], field["is_borrowed"], field["wasted"] = OPEN_FIELD, False, 0


@inlined
def measure_distances(state: np.void, start: int, source: int) -> None:
    areas, queue = numbers_in(state, "areas"), numbers_in(state, "queue")
    distances = numbers_in(state, "distances")
    for cell in range(state["cell_count"]):
        distances[start + cell] = NEVER if areas[cell] else WALL
    queue[0], distances[start + source] = start + source, 0
    done, count, stride = 0, 1, state["stride"]
    while done < count:
        at = queue[done]
        done += 1
        for beside in (at - stride, at + 1, at + stride, at - 1):
            if distances[beside] == NEVER:
                queue[count], distances[beside] = beside, distances[at] + 1
                count += 1


@inlined
def lay_slopes(state: np.void, start: int, field: int) -> None:
    distances = numbers_in(state, "distances")
    for left in range(0, state["width"], 64):
        for y in range(state["height"]):
            right = down = NONE
            first = start + cell_at(state, left, y)
            for x in range(min(64, state["width"] - left)):
                here = distances[first + x]
                right |= bit(x) if distances[first + x - 1] > here else NONE
                down |= bit(x) if distances[first + x - state["stride"]] > here else NONE
            slope = record_in(state, "slopes", field + word_at(state, left, y))
            slope["right"], slope["down"] = right, down
