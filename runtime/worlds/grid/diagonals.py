"""The map as bitmaps of its diagonals, in which every step leads from one diagonal to the next.

In either *slant*, a cell has the number of its diagonal and a place along it. The two are both odd
or both even, so half of the place numbers the cell's bit. As with rows, diagonals are cut into
strips of 64 bits. An empty word follows each strip, and an empty strip follows the last.

`diagonals` has such a bitmap of the unblocked cells. If some ground is slow, one for the cells of
each of `delays` follows it.
"""

import numpy as np

from warlang.runtime.native.bits import bit
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import numbers_in

RISING, FALLING = 0, 1  # as / and \ do on the page
UNBLOCKED = -1  # in place of a kind of ground


@inlined
def turned(state: np.void, slant: int, x: int, y: int) -> tuple[int, int]:
    """The cell's diagonal, and its place along it."""
    rising, falling = x + y, x - y + (state["height"] + 1 & -2)
    return (rising, falling) if slant == RISING else (falling, rising)


@inlined
def strip_start(state: np.void, ground: int, slant: int, strip: int) -> int:
    first = (ground - UNBLOCKED) * state["diagonal_words"]
    return first + (2 * strip + slant) * (state["diagonal_count"] + 1)


@inlined
def mark_diagonals(state: np.void, ground: int, x: int, y: int, is_in: bool) -> None:
    diagonals = numbers_in(state, "diagonals")
    for slant in (RISING, FALLING):
        diagonal, along = turned(state, slant, x, y)
        at, cell = strip_start(state, ground, slant, along >> 7) + diagonal, bit(along >> 1)
        diagonals[at] = diagonals[at] | cell if is_in else diagonals[at] & ~cell
