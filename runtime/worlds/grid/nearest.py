"""Finds the closest unit of a large side, several units at a time.

Positions are copied into flat arrays, scaled so that a unit's index fits below a distance. The
least sum then names the closest unit and breaks ties by unit order, in a loop that LLVM vectorises.
"""

import numpy as np

from warlang.runtime.native.bits import whole
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.layout import NOBODY
from warlang.runtime.worlds.grid.vocabulary import MAX_SIDE

INDEX_BITS = 13  # enough for all that can be placed, and all that can be made
ONE_CELL = 1 << INDEX_BITS
LANES = 16  # how many units one pass of the loop may look at
FAR_AWAY = 4 * MAX_SIDE  # the x and y at which a unit is plotted while it is not on the board


@inlined
def plot(state: np.void, who: int, side: int, x: int, y: int) -> None:
    numbers_in(state, "plotted_x")[side * state["unit_room"] + who] = x << INDEX_BITS
    numbers_in(state, "plotted_y")[side * state["unit_room"] + who] = y << INDEX_BITS


@inlined
def nearest(state: np.void, me: int, side: int) -> int:
    """The living unit of the side that is closest to `me`, other than `me`, or NOBODY."""
    xs, ys = numbers_in(state, "plotted_x"), numbers_in(state, "plotted_y")
    mine = record_in(state, "units", me)
    x, y, least = mine["x"] << INDEX_BITS, mine["y"] << INDEX_BITS, np.uint32(2**32 - 1)
    # A whole number of passes has no slow remainder. The indices that it adds are plotted far away.
    first = numbers_in(state, "first_of")[side] & -LANES
    end = numbers_in(state, "end_of")[side] + LANES - 1 & -LANES
    for who in range(first, end):
        at = side * state["unit_room"] + who
        distance = abs(np.int32(xs[at] - x)) + abs(np.int32(ys[at] - y))
        # Taking one cell off makes the distance of `me` itself wrap round to the largest.
        least = min(least, np.uint32(distance + who - ONE_CELL))
    return whole(least) & ONE_CELL - 1 if least < FAR_AWAY << INDEX_BITS else NOBODY
