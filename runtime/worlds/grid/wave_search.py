"""Finds a first step by `waves`, band after band, until one comes to the unit.

That costs the same whether units, walls or slow ground cause the loss. A guided search pays only
for the units, but much more. So waves suit a crowd, and give way where the map itself is winding.
"""

import numpy as np

from warlang.runtime.native.bits import NONE, ONE, bit, lowest, whole
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import callback, inlined
from warlang.runtime.native.memory import call, callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid import fields, guides
from warlang.runtime.worlds.grid.board import diagonals_within, squared_distance
from warlang.runtime.worlds.grid.diagonals import FALLING, RISING, turned
from warlang.runtime.worlds.grid.layout import (
    DOWN,
    LEFT,
    NO_PATH,
    NO_REGION,
    RIGHT,
    STATE,
    UNKNOWN,
    UP,
    WINDING_LOSS,
)
from warlang.runtime.worlds.grid.paths import obvious_step
from warlang.runtime.worlds.grid.wave_table import (
    LEVEL_BAND,
    LONGEST_WAVE,
    SLOW_BAND,
    WINDOW_OVERLAP,
    WINDOW_STEP,
    Frame,
    word_of,
)
from warlang.runtime.worlds.grid.waves import add_band, last_entered

MOST_LANES = 240  # a whole number of bands
MOST_REACH = 64  # a wider goal would take up most of them
TOO_NARROW = -2  # in place of a direction: the path may leave the windows
WINDING_SLOW_LOSS = 72  # more than WINDING_LOSS, as a search cell by cell is slower
DOUBTFUL_LOSS = 48  # at which a flood looks for any path at all
GUIDED_TURNS = 16  # searches that a unit leaves to the guided search, once waves have given way
ROWS_PER_WORD, ROWS_PER_VISIT = 4, 32  # what a field or a guide is charged for a band


@callback(callback_signature(STATE))
def find_on_one_ground(state: np.void, who: int, reach: int, region: int) -> int:
    return find(state, who, reach, region, 1)


@callback(callback_signature(STATE))
def find_on_two_grounds(state: np.void, who: int, reach: int, region: int) -> int:
    return find(state, who, reach, region, 2)


@callback(callback_signature(STATE))
def find_on_three_grounds(state: np.void, who: int, reach: int, region: int) -> int:
    return find(state, who, reach, region, 3)


@callback(callback_signature(STATE))
def find_on_four_grounds(state: np.void, who: int, reach: int, region: int) -> int:
    return find(state, who, reach, region, 4)


# A loop over the grounds would take half as long again, so each number of them has its own code.
FINDERS = find_on_one_ground, find_on_two_grounds, find_on_three_grounds, find_on_four_grounds


@inlined
def find(state: np.void, who: int, reach: int, region: int, grounds: int) -> int:
    """Towards the region, or else any cell within `reach` of the first goal."""
    unit, centre = record_in(state, "units", who), record_in(state, "goals", 0)
    is_outside = squared_distance(unit, centre["x"], centre["y"]) > reach * reach
    if unit["guided_turns"]:
        unit["guided_turns"] -= 1
    elif region == NO_REGION and is_outside and reach <= MOST_REACH and state["shortcuts"]:
        direction = obvious_step(state, unit, reach)
        if direction == UNKNOWN:
            direction = search_in_windows(state, who, reach, grounds)
        if direction > UNKNOWN:
            return direction
        unit["guided_turns"] = GUIDED_TURNS
    return call(state["find_guided"], state, who, reach, region)


@inlined
def search_in_windows(state: np.void, who: int, reach: int, grounds: int) -> int:
    was_cut_off = record_in(state, "units", who)["was_cut_off"]
    if was_cut_off and call(state["is_cut_off"], state, who, reach, NO_REGION):
        return NO_PATH
    direction, windows, state["checked_loss"] = TOO_NARROW, 0, 0
    while direction == TOO_NARROW and windows < state["most_windows"]:
        windows += 1
        # The cells beside a cell are all of one parity.
        if reach == 1 and (grounds == 1 or not state["has_odd_delay"]):
            direction = search(state, who, 1, windows, grounds, 2)
        else:
            direction = search(state, who, reach, windows, grounds, 1)
    return direction


@inlined
def search(state: np.void, who: int, reach: int, windows: int, grounds: int, spacing: int) -> int:
    """The best direction, NO_PATH, TOO_NARROW, or UNKNOWN if a guided search is better."""
    unit, centre = record_in(state, "units", who), record_in(state, "goals", 0)
    x, y, radius = whole(centre["x"]), whole(centre["y"]), diagonals_within(reach)
    slant = RISING if (unit["x"] - x) * (unit["y"] - y) >= 0 else FALLING
    goal_diagonal, goal_along = turned(state, slant, x, y)
    diagonal, along = turned(state, slant, unit["x"], unit["y"])
    sign, gap = 1 if diagonal >= goal_diagonal else -1, abs(diagonal - goal_diagonal) - radius
    left, longest = place_windows(state, goal_along + along >> 2, windows, radius)
    band, delays = LEVEL_BAND if grounds == 1 else SLOW_BAND, numbers_in(state, "delays")
    frame = Frame(
        slant, sign, goal_diagonal + sign * radius, left, windows, grounds, spacing,
        state["wave_pitch"], band, (delays[0], delays[1], delays[2], delays[3]),
    )  # fmt: skip
    window = min(max((along >> 1) - left - WINDOW_OVERLAP // 2, 0) // WINDOW_STEP, windows - 1)
    here, filled = bit((along >> 1) - left - window * WINDOW_STEP), 0
    for lane in range(0, MOST_LANES, band):
        loss = lane * spacing
        end = max(gap + loss + (band - 1) * spacing, 0)
        end += frame.origin + end & 1
        if end > longest:
            return TOO_NARROW
        if rarely(loss >= WINDING_LOSS) and loss > state["checked_loss"]:
            state["checked_loss"] = loss
            if is_winding(state, unit, reach, grounds, gap, end * windows):
                return UNKNOWN
            if loss == DOUBTFUL_LOSS and call(state["is_cut_off"], state, who, reach, NO_REGION):
                return NO_PATH
        add_band(state, frame, lane, filled, end, goal_along, reach)
        filled = end
        for each in range(band):
            length = gap + loss + each * spacing
            at = word_of(frame, window, length, lane) + each
            if length > 0 and numbers_in(state, "waves")[at] & here:
                before, beyond = last_entered(state, frame, window, length, lane, each)
                return best_step(frame, before, beyond, here, along)
    return UNKNOWN


@inlined
def place_windows(state: np.void, middle: int, windows: int, radius: int) -> tuple[int, int]:
    """Their first bit, and the greatest length up to which no path can leave them."""
    bits = WINDOW_OVERLAP + windows * WINDOW_STEP
    spare = (state["diagonal_count"] + 1 >> 1) - bits
    longest = 2 * bits - radius - 8 if spare > 0 else LONGEST_WAVE  # with a margin for rounding
    return max(min(middle - bits // 2, spare), 0), min(longest, LONGEST_WAVE - 1)


@inlined
def is_winding(
    state: np.void, unit: np.void, reach: int, grounds: int, gap: int, rows: int
) -> bool:
    """Whether the path is known to lose much, even with no unit in the way."""
    centre = record_in(state, "goals", 0)
    x, y = whole(centre["x"]), whole(centre["y"])
    if grounds > 1:
        length = guides.known_length(state, unit, (x, y, reach, NO_REGION), rows // ROWS_PER_VISIT)
        return length >= gap + WINDING_SLOW_LOSS
    length = fields.known_length(state, unit, x, y, rows // ROWS_PER_WORD)
    return length - diagonals_within(reach) >= gap + WINDING_LOSS


@inlined
def best_step(
    frame: Frame, before: np.uint64, beyond: np.uint64, here: np.uint64, along: int
) -> int:
    """From the bit `here`, into one of these cells of the diagonals on either side of it."""
    lower, higher = (before, beyond) if frame.sign > 0 else (beyond, before)
    less, more = (here, here << ONE) if along & 1 else (here >> ONE, here)
    up, down = lower & more, higher & less
    if frame.slant == FALLING:
        up, down = down, up
    steps = (up != NONE) << UP | (higher & more != NONE) << RIGHT | (down != NONE) << DOWN
    return lowest(np.uint64(steps | 1 << LEFT))
