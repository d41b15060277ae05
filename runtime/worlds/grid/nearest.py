"""Finds the closest unit of a large side, several units at a time.

Positions are copied into flat arrays by id, scaled so that an id fits below a distance. The least
sum then names the closest unit and breaks ties by unit order, in a loop that LLVM vectorises.
"""

import numpy as np

from warlang.runtime.native.bits import whole
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.layout import FAR_AWAY, ID_BITS, LANES, NOBODY
from warlang.runtime.worlds.grid.vocabulary import MAX_UNITS

ONE_CELL = 1 << ID_BITS


@inlined
def plot(state: np.void, who: int, side: int, x: int, y: int) -> None:
    numbers_in(state, "plotted_x")[side * MAX_UNITS + who] = x << ID_BITS
    numbers_in(state, "plotted_y")[side * MAX_UNITS + who] = y << ID_BITS


@inlined
def nearest(state: np.void, me: int, side: int) -> int:
    """The living unit of the side that is closest to `me`, other than `me`, or NOBODY."""
    xs, ys = numbers_in(state, "plotted_x"), numbers_in(state, "plotted_y")
    mine = record_in(state, "units", me)
    x, y, least = mine["x"] << ID_BITS, mine["y"] << ID_BITS, np.uint32(2**32 - 1)
    # A whole number of passes has no slow remainder. The ids that it adds are plotted far away.
    first = numbers_in(state, "roster_start")[side] & -LANES
    end = numbers_in(state, "roster_start")[side + 1] + LANES - 1 & -LANES
    for who in range(first, end):
        at = side * MAX_UNITS + who
        distance = abs(np.int32(xs[at] - x)) + abs(np.int32(ys[at] - y))
        # Taking one cell off makes the distance of `me` itself wrap round to the largest.
        least = min(least, np.uint32(distance + who - ONE_CELL))
    return whole(least) & ONE_CELL - 1 if least < FAR_AWAY << ID_BITS else NOBODY
