"""The cells of the map and what stands on them."""

import numpy as np

from warlang.runtime.native.bits import bit, int64
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.state.layout import CLAIMED, EMPTY, MAKING, STEPPING
from warlang.runtime.worlds.grid.vocabulary import MAX_SIDE
from warlang.runtime.worlds.setup import NORMAL_SLOWNESS

TURN = 3  # `direction ^ TURN` is the same step when rows and columns change places


@inlined
def cell_at(state: np.void, x: int, y: int) -> int:
    return (y + 1) * state["stride"] + x + 1


@inlined
def position_of(state: np.void, cell: int) -> tuple[int, int]:
    row, column = divmod(cell, state["stride"])
    return column - 1, row - 1


@inlined
def cell_nearest(state: np.void, x: float, y: float) -> tuple[int, int]:
    """A point can be any two numbers. It stands for the nearest cell of the map."""
    column = int(min(max(x + 0.5, 0.0), state["width"] - 1))
    return column, int(min(max(y + 0.5, 0.0), state["height"] - 1))


@inlined
def whole_reach(cells: float) -> int:
    return int(min(max(cells, 1.0), 2 * MAX_SIDE))


@inlined
def word_at(state: np.void, x: int, y: int) -> int:
    """Where (x, y) is in a bitmap. The cells just off the map have words too."""
    return ((x >> 6) + 1) * state["strip"] + y + 1


@inlined
def column_at(state: np.void, x: int, y: int) -> int:
    """The same for the bitmap of columns, which has no empty strip before its first."""
    return state["word_count"] + (y >> 6) * state["stride"] + x + 1


@inlined
def squared_distance(unit: np.void, x: int, y: int) -> int:
    return (x - unit["x"]) * (x - unit["x"]) + (y - unit["y"]) * (y - unit["y"])


@inlined
def half_width(reach: int, down: int) -> int:
    """How far across a range extends, in a row that is `down` from its centre."""
    return int(np.sqrt(reach * reach - down * down))


@inlined
def diagonals_within(reach: int) -> int:
    """No cell in range is more steps than this from the centre."""
    return int(np.sqrt(2 * reach * reach))


@inlined
def block(state: np.void, cell: int, word: int, x: int, y: int, content: int) -> None:
    numbers_in(state, "cells")[cell] = content
    numbers_in(state, "unblocked")[word] &= ~bit(x)
    numbers_in(state, "unblocked")[column_at(state, x, y)] &= ~bit(y)


@inlined
def release(state: np.void, cell: int, word: int, x: int, y: int) -> None:
    numbers_in(state, "cells")[cell] = EMPTY
    numbers_in(state, "unblocked")[word] |= bit(x)
    numbers_in(state, "unblocked")[column_at(state, x, y)] |= bit(y)


@inlined
def holder(content: int) -> int:
    """The unit that stands on a cell with this content, or has claimed it."""
    return content if content >= 0 else CLAIMED - content


@inlined
def is_hemmed_in(state: np.void, cell: int) -> bool:
    cells, stride = numbers_in(state, "cells"), state["stride"]
    is_open = (cells[cell - 1] == EMPTY) | (cells[cell + 1] == EMPTY)
    return not (is_open | (cells[cell - stride] == EMPTY) | (cells[cell + stride] == EMPTY))


@inlined
def aim_at(state: np.void, unit: np.void, order: int, x: int, y: int) -> None:
    unit["order"], unit["aim_x"], unit["aim_y"] = order, x, y
    unit["aim"], unit["aim_word"] = cell_at(state, x, y), word_at(state, x, y)


@inlined
def move_to(state: np.void, unit: np.void, x: int, y: int) -> None:
    """Change the unit's own record, and not the board."""
    unit["x"], unit["y"], unit["cell"], unit["word"] = (
        x,
        y,
        cell_at(state, x, y),
        word_at(state, x, y),
    )


@inlined
def has_claim(unit: np.void) -> bool:
    return (unit["order"] == STEPPING) | (unit["order"] == MAKING)


@inlined
def mark_claim(state: np.void, who: int, unit: np.void) -> None:
    block(state, unit["aim"], unit["aim_word"], unit["aim_x"], unit["aim_y"], CLAIMED - who)


@inlined
def unmark_claim(state: np.void, unit: np.void) -> None:
    release(state, unit["aim"], unit["aim_word"], unit["aim_x"], unit["aim_y"])


@inlined
def type_of(state: np.void, unit: np.void) -> np.void:
    return record_in(state, "types", unit["type"])


@inlined
def makes(state: np.void, maker: np.void, unit_type: int) -> bool:
    return numbers_in(state, "recipes")[maker["type"] * state["type_count"] + unit_type] != 0


@inlined
def boxes_of(state: np.void, region: int) -> range:
    starts = numbers_in(state, "region_starts")
    return range(int64(starts[region]), int64(starts[region + 1]))


@inner
def contains(state: np.void, region: int, x: int, y: int) -> bool:
    for index in boxes_of(state, region):
        box = record_in(state, "boxes", index)
        if (box["left"] <= x) & (x <= box["right"]) & (box["top"] <= y) & (y <= box["bottom"]):
            return True
    return False


@inlined
def inside(state: np.void, who: int, region: int) -> bool:
    unit = record_in(state, "units", who)
    return contains(state, region, unit["x"], unit["y"])


@inlined
def step_ticks(state: np.void, unit: np.void, cell: int) -> int:
    """How long the unit's step into the cell takes."""
    if rarely(state["has_slow_ground"] != 0):
        return -(-unit["move"] * numbers_in(state, "slowness")[cell] // NORMAL_SLOWNESS)
    return int64(unit["move"])
