"""Distance tables, which are the heuristic of `astar`, and also answer `steps` and `queue`.

A cell's table has its distance from every other cell, round the walls and with no unit in the way.
It has the same again as a SLOPE for each word of a bitmap, to tell 64 cells at once which way is
closer. Tables depend on the walls alone, so they outlive a game.

On a large map, a table for each cell would take too long. So a cell first uses the *open* table,
which ignores walls, and is charged for the work of such searches. It gets its own once that adds up
to the price of building it. In a maze the open table misleads, so there a cell *borrows* the table
of the cell that the unit came from.
"""

import numpy as np

from warlang.runtime.native.bits import ALL, NONE, ONE, bit, int64
from warlang.runtime.native.jit import cold, inlined
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.state.board import cell_at, word_at
from warlang.runtime.worlds.grid.state.layout import (
    DIRECTION_COUNT,
    NEVER,
    OPEN_TABLE,
    TABLE_PRICE,
    WALL,
    WINDING_DETOUR,
)


@inlined
def table_for(state: np.void, unit: np.void) -> int:
    """Where in `slopes` the table of the unit's cell starts, or OPEN_TABLE."""
    table = record_in(state, "tables", unit["cell"])["slopes"]
    return table if table != OPEN_TABLE else make_table(state, unit)


@inlined
def distances_from(state: np.void, cell: int) -> int:
    """Where in `distances` those from the cell start. They are NEVER where walls cut it off."""
    table = record_in(state, "tables", cell)
    if table["slopes"] == OPEN_TABLE or table["is_borrowed"]:
        build_table(state, cell)
    return int64(table["distances"])


@inlined
def charge(state: np.void, unit: np.void, words: int) -> bool:
    """Count work that was done for want of a table. Return whether one is now worth building."""
    table = record_in(state, "tables", unit["cell"])
    table["wasted"] += words
    if table["wasted"] <= state["table_price"]:
        return False
    table["slopes"], table["is_borrowed"] = OPEN_TABLE, False
    return True


@inlined
def lend_table(state: np.void, unit: np.void, cell: int) -> None:
    """Lend the table of the unit's cell to the one that it steps into, if its way is winding.

    If there is none to lend, carry a large charge along instead. A unit searches from each cell
    only once, so no cell on its way would otherwise reach the price.
    """
    own, other = record_in(state, "tables", unit["cell"]), record_in(state, "tables", cell)
    if other["slopes"] != OPEN_TABLE and not other["is_borrowed"]:
        return
    if own["slopes"] == OPEN_TABLE:
        if own["wasted"] > state["word_count"]:
            other["wasted"], own["wasted"] = other["wasted"] + own["wasted"], 0
    else:
        goal = record_in(state, "goals", 0)
        straight = abs(goal["x"] - unit["x"]) + abs(goal["y"] - unit["y"])
        if least_length(state, unit, goal["x"], goal["y"]) >= straight + WINDING_DETOUR:
            other["slopes"], other["distances"] = own["slopes"], own["distances"]
            other["is_borrowed"] = True


@inlined
def least_length(state: np.void, unit: np.void, x: int, y: int) -> int:
    """By the table of the unit's cell. If that is its own, this is the length round the walls."""
    distances = numbers_in(state, "distances")
    start = record_in(state, "tables", unit["cell"])["distances"]
    return distances[start + cell_at(state, x, y)] - distances[start + unit["cell"]]


@cold
def steps_uphill(state: np.void, unit: np.void) -> np.uint64:
    """The directions, as a set, that lead away from the cell whose table the unit has."""
    distances, steps = numbers_in(state, "distances"), NONE
    here = record_in(state, "tables", unit["cell"])["distances"] + unit["cell"]
    for direction in range(DIRECTION_COUNT):
        beside = here + record_in(state, "directions", direction)["cell"]
        steps |= bit(direction) if distances[beside] > distances[here] else NONE
    return steps


@inlined
def known_length(state: np.void, unit: np.void, x: int, y: int, words: int) -> int:
    """`least_length`, or 0 if the cell has no table even after it is charged these words."""
    if record_in(state, "tables", unit["cell"])["slopes"] == OPEN_TABLE:
        if not charge(state, unit, words):
            return 0
        build_table(state, unit["cell"])
    return least_length(state, unit, x, y)


@cold
def make_table(state: np.void, unit: np.void) -> int:
    # Laying a word of the open table costs about an eighth as much as scanning one.
    if charge(state, unit, 1 + state["word_count"] // 8):
        return build_table(state, unit["cell"])
    lay_open_table(state, unit["x"], unit["y"])
    return OPEN_TABLE


@cold
def build_table(state: np.void, cell: int) -> int:
    if state["table_count"] == state["most_tables"]:
        drop_tables(state)
    table, number = record_in(state, "tables", cell), state["table_count"]
    state["table_count"] += 1
    # Nothing is stored in a table's empty strips, so they can overlap its neighbours.
    table["slopes"] = state["word_count"] + number * (state["word_count"] - 2 * state["strip"])
    table["distances"], table["is_borrowed"] = number * state["cell_count"], False
    measure_distances(state, table["distances"], cell)
    lay_slopes(state, table["distances"], table["slopes"])
    return int64(table["slopes"])


@inlined
def lay_open_table(state: np.void, x: int, y: int) -> None:
    for left in range(0, state["width"], 64):
        rightward = NONE if x < left else ALL if x >= left + 63 else bit(x + 1) - ONE
        first = word_at(state, left, 0)
        for row in range(state["height"]):
            slope = record_in(state, "slopes", OPEN_TABLE + first + row)
            slope["right"], slope["down"] = rightward, ALL if row <= y else NONE


@inlined
def drop_tables(state: np.void) -> None:
    """When there is no room left, drop them all, and charge for each new one."""
    state["table_count"], state["table_price"] = 0, TABLE_PRICE * state["cell_count"]
    for cell in range(state["cell_count"]):
        table = record_in(state, "tables", cell)
        table["slopes"], table["is_borrowed"], table["wasted"] = OPEN_TABLE, False, 0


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
def lay_slopes(state: np.void, start: int, table: int) -> None:
    distances = numbers_in(state, "distances")
    for left in range(0, state["width"], 64):
        for y in range(state["height"]):
            right = down = NONE
            first = start + cell_at(state, left, y)
            for x in range(min(64, state["width"] - left)):
                here = distances[first + x]
                right |= bit(x) if distances[first + x - 1] > here else NONE
                down |= bit(x) if distances[first + x - state["stride"]] > here else NONE
            slope = record_in(state, "slopes", table + word_at(state, left, y))
            slope["right"], slope["down"] = right, down
