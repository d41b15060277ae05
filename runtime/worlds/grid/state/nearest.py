"""Finds the closest unit of a side, a run of units at a time.

Positions are copied into flat arrays of 16 bits, scaled so that a unit's place in its run fits
below a distance. The least sum then names the closest unit and breaks ties by unit order, in a loop
that LLVM turns into a few vector instructions.
"""

import numpy as np

from warlang.runtime.native.bits import int64
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.state.layout import NOBODY
from warlang.runtime.worlds.grid.vocabulary import MAX_SIDE

RUN_BITS = 5
RUN = 1 << RUN_BITS
# Taking one cell off makes the distance of `me` itself wrap round to the largest.
PLACES = (np.arange(RUN) - RUN).astype(np.uint16)
FAR_AWAY = 2 * MAX_SIDE - 1  # the x and y at which a unit is plotted while it is not on the board
FARTHEST = 2 * (MAX_SIDE - 1)  # that two units on the board can be from each other


@inlined
def plot(state: np.void, who: int, side: int, x: int, y: int) -> None:
    numbers_in(state, "plotted_x")[side * state["plot_room"] + who] = x << RUN_BITS
    numbers_in(state, "plotted_y")[side * state["plot_room"] + who] = y << RUN_BITS


@inlined
def apart(one: np.uint16, other: np.uint16) -> np.uint16:
    return max(one, other) - min(one, other)


@inlined
def nearest(state: np.void, me: int, side: int) -> int:
    """The living unit of the side that is closest to `me`, other than `me`, or NOBODY."""
    xs, ys = numbers_in(state, "plotted_x"), numbers_in(state, "plotted_y")
    mine, start = record_in(state, "units", me), side * state["plot_room"]
    x, y = np.uint16(mine["x"] << RUN_BITS), np.uint16(mine["y"] << RUN_BITS)
    closest, shortest = NOBODY, FARTHEST
    for first in range(numbers_in(state, "first_of")[side], numbers_in(state, "end_of")[side], RUN):
        least = np.uint16(2**16 - 1)
        for place in range(RUN):
            at = start + first + place
            distance = apart(xs[at], x) + apart(ys[at], y)
            least = min(least, np.uint16(distance + numbers_in(state, "places")[place]))
        if int64(least) >> RUN_BITS < shortest:
            closest, shortest = first + (int64(least) & RUN - 1), int64(least) >> RUN_BITS
    return closest
