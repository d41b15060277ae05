"""Finds the closest unit of a side, a run of units at a time.

Positions are copied into flat arrays of 16 bits, scaled so that a unit's place in its run fits
below a distance. The least sum then names the closest unit and breaks ties by unit order, in a loop
that LLVM turns into a few vector instructions.
"""

import numpy as np

from warlang.runtime.native.bits import int64
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.state.layout import NOBODY, OWNERS, UNKNOWN
from warlang.runtime.worlds.grid.vocabulary import MAX_SIDE

RUN_BITS = 5
RUN = 1 << RUN_BITS
# Taking one cell off makes the distance of `me` itself wrap round to the largest.
PLACES = (np.arange(RUN) - RUN).astype(np.uint16)
FAR_AWAY = 2 * MAX_SIDE - 1  # the x and y at which a unit is plotted while it is not on the board
FARTHEST = 2 * (MAX_SIDE - 1)  # that two units on the board can be from each other
UNIT_BITS = 16  # what is found is a distance less one, and below it a unit's index plus one


@inlined
def plot(state: np.void, who: int, side: int, x: int, y: int) -> None:
    numbers_in(state, "plotted_x")[side * state["plot_room"] + who] = x << RUN_BITS
    numbers_in(state, "plotted_y")[side * state["plot_room"] + who] = y << RUN_BITS


@inlined
def apart(one: np.uint16, other: np.uint16) -> np.int16:
    return abs(np.int16(one - other))


@inlined
def least_in_run(state: np.void, mine: np.void, start: int) -> int:
    xs, ys = numbers_in(state, "plotted_x"), numbers_in(state, "plotted_y")
    x, y = np.uint16(mine["x"] << RUN_BITS), np.uint16(mine["y"] << RUN_BITS)
    least = np.uint16(2**16 - 1)
    for place in range(RUN):
        distance = apart(xs[start + place], x) + apart(ys[start + place], y)
        least = min(least, np.uint16(distance + numbers_in(state, "places")[place]))
    return int64(least)


@inlined
def forget_nearest(state: np.void) -> None:
    """A decision begins with this. Its primitives then share what they find."""
    for side in range(OWNERS):
        numbers_in(state, "nearest")[side] = UNKNOWN


@inlined
def measured(state: np.void, me: int, side: int) -> tuple[int, int]:
    """The living unit of the side that is closest to `me`, or NOBODY, and its distance."""
    found = int64(numbers_in(state, "nearest")[side])
    if found == UNKNOWN:
        mine, start = record_in(state, "units", me), side * state["plot_room"]
        first, end = numbers_in(state, "first_of")[side], numbers_in(state, "end_of")[side]
        found = FARTHEST << UNIT_BITS
        while first < end:
            least = least_in_run(state, mine, start + first)
            found = min(found, least >> RUN_BITS << UNIT_BITS | first + (least & RUN - 1) + 1)
            first += RUN
        numbers_in(state, "nearest")[side] = found
    return (found & (1 << UNIT_BITS) - 1) - 1, (found >> UNIT_BITS) + 1


@inlined
def nearest(state: np.void, me: int, side: int) -> int:
    return measured(state, me, side)[0]


@inlined
def nearest_within(state: np.void, me: int, side: int, most: float) -> int:
    """If it is farther than `most`, NOBODY. That holds until the quickest could have come."""
    who, distance = measured(state, me, side)
    if not (distance > most and state["shortcuts"]):
        return who
    steps = distance - int(max(most, 0.0))
    # The first of those steps may be about to end.
    soonest = state["time"] + 1 + (steps - 1) * numbers_in(state, "quickest_steps")[side]
    state["expires"] = min(state["expires"], soonest)
    return NOBODY
