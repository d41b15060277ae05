"""Spreads a wave from a goal towards a unit, a diagonal at a time and with no branch to guess.

A path's *loss* is how much longer it is than one that crosses a diagonal towards the unit at every
step. A step back loses 2, and slow ground loses its delay. So the cells that paths of one length
and one loss reach are all on one diagonal, and fit in a word. That word follows from two of the
length before. `wave_table` says how they are kept.
"""

from typing import Any

import numpy as np

from warlang.runtime.native.bits import LAST_BIT, NONE, ONE, bit, whole
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import local_words, numbers_in
from warlang.runtime.worlds.grid.board import diagonals_within
from warlang.runtime.worlds.grid.diagonals import UNBLOCKED, strip_start
from warlang.runtime.worlds.grid.wave_table import (
    LEVEL_BAND,
    STEP_BACK,
    TABLE_ROWS,
    WINDOW_OVERLAP,
    WINDOW_STEP,
    Frame,
    hem_of,
    mask_of,
    masks_apart,
    row_step,
    word_of,
)


@inlined
def add_band(
    state: np.void, frame: Frame, lane: int, filled: int, end: int, along: int, reach: int
) -> None:
    """Fill the table up to row `end` and this band. Earlier bands are done up to `filled`.

    The goal is all within `reach` of a cell at the place `along`.
    """
    radius, loss, width = diagonals_within(reach), lane * frame.spacing, frame.band * frame.spacing
    # A step back loses only so much, which limits how soon and how far back a lane has any cell.
    start = max(loss // STEP_BACK - radius - 1, 0) if frame.grounds == 1 else 0
    behind = -radius - (loss + width) // STEP_BACK
    cut_masks(state, frame, filled if lane else behind, end)
    if lane:
        cut_masks(state, frame, behind, behind + width // STEP_BACK)
    sow(state, frame, lane, start, along, reach)
    for each in range(0, lane + 1, frame.band):
        spread(state, frame, each, filled if each < lane else start, end)


@inlined
def cut_masks(state: np.void, frame: Frame, start: int, end: int) -> None:
    """Copy the windows on to these diagonals, as the unblocked cells of each kind of ground."""
    masks, beyond = numbers_in(state, "masks"), np.uint64(state["diagonal_count"])
    next_ground, next_strip = state["diagonal_words"], strip_start(state, UNBLOCKED, 0, 1)
    for window in range(frame.windows):
        left = frame.left + window * WINDOW_STEP
        first = strip_start(state, UNBLOCKED, frame.slant, left >> 6)
        for pair in range(start >> 1, end + 1 >> 1):
            for ahead in (2 * pair, 2 * pair + 1):
                at = first + whole(min(np.uint64(frame.origin + frame.sign * ahead), beyond))
                free, mask = window_on(state, at, next_strip, left), mask_of(frame, window, ahead)
                for ground in range(frame.grounds):
                    cells = free
                    if frame.grounds > 1:
                        cells &= window_on(state, at + (ground + 1) * next_ground, next_strip, left)
                    masks[mask + ground * masks_apart(frame)] = cells


@inlined
def window_on(state: np.void, at: int, next_strip: int, left: int) -> np.uint64:
    """The bits from `left` on, of the diagonal that has the first of them in word `at`."""
    diagonals, shift = numbers_in(state, "diagonals"), np.uint64(left & 63)
    if not left:
        return diagonals[at]
    return diagonals[at] >> shift | diagonals[at + next_strip] << ONE << (shift ^ LAST_BIT)


@inlined
def sow(state: np.void, frame: Frame, lane: int, length: int, along: int, reach: int) -> None:
    """Write a band's first row, which has the goal's cells on each lane's diagonal."""
    waves, radius = numbers_in(state, "waves"), diagonals_within(reach)
    for window in range(frame.windows):
        at, left = word_of(frame, window, length, lane), frame.left + window * WINDOW_STEP
        for each in range(frame.band):
            waves[at + each] = NONE
        for each in range(min(frame.band, 2 * radius // frame.spacing + 1 - lane)):
            out = radius - (lane + each) * frame.spacing
            half = int(np.sqrt(2 * reach * reach - out * out))
            half -= (half ^ out) & 1
            low, high = max((along - half >> 1) - left, 0), min((along + half >> 1) - left, 63)
            waves[at + each] = (bit(high) << ONE) - bit(low) if low <= high else NONE


@inlined
def enter(state: np.void, frame: Frame, at: int, mask: int, front: Any, cells: Any) -> None:
    """Fill `cells` for a band: those of `front` that are level, and slow ones whose time is up.

    `front` has the words from `at` on, and `mask` is that of the first.
    """
    waves, masks = numbers_in(state, "waves"), numbers_in(state, "masks")
    for each in range(frame.band):
        cells[each] = front[each] & masks[mask - each]
    for ground in range(1, frame.grounds):
        delay = frame.delays[ground]
        earlier = at - delay * frame.pitch - (delay >> frame.spacing - 1)
        for each in range(frame.band):
            cells[each] |= waves[earlier + each] & masks[mask + ground * masks_apart(frame) - each]


@inlined
def stepping_back(state: np.void, frame: Frame, cells: Any, hem: int, each: int) -> np.uint64:
    """The cells from which a step back leads into this lane of a band."""
    back = STEP_BACK // frame.spacing
    return cells[each - back] if each >= back else numbers_in(state, "hems")[hem + each]


@inlined
def fill_row(
    state: np.void, frame: Frame, at: int, mask: int, hem: int, front: Any, parity: int
) -> None:
    """Move `front`, which is the band's part of the row at `at`, on to the next."""
    waves, hems = numbers_in(state, "waves"), numbers_in(state, "hems")
    cells, back = local_words(LEVEL_BAND), STEP_BACK // frame.spacing
    enter(state, frame, at, mask, front, cells)
    for each in range(frame.band):
        both = cells[each] | stepping_back(state, frame, cells, hem, each)
        is_odd = parity + each * frame.spacing & 1
        front[each] = both | (both << ONE if is_odd else both >> ONE)
    for each in range(frame.band):
        waves[at + row_step(frame) + each] = front[each]
    for each in range(back):
        hems[hem + frame.band * TABLE_ROWS + each] = cells[frame.band - back + each]


@inlined
def fill_band(state: np.void, frame: Frame, window: int, lane: int, start: int, end: int) -> None:
    """From the row `start` up to `end`, whose first lane must be on an even diagonal."""
    front, ahead, step = local_words(LEVEL_BAND), start - lane * frame.spacing, row_step(frame)
    at, hem = word_of(frame, window, start, lane), hem_of(frame, window, start, lane)
    for each in range(frame.band):
        front[each] = numbers_in(state, "waves")[at + each]
    if end - start & 1:
        fill_row(state, frame, at, mask_of(frame, window, ahead), hem, front, 1)
        at, hem, ahead = at + step, hem + STEP_BACK, ahead + 1
    even, odd = mask_of(frame, window, ahead), mask_of(frame, window, ahead + 1)
    for _ in range(end - start >> 1):
        fill_row(state, frame, at, even, hem, front, 0)
        fill_row(state, frame, at + step, odd, hem + STEP_BACK, front, 1)
        at, hem = at + 2 * step, hem + 2 * STEP_BACK
        even, odd = even + 2 // frame.spacing, odd + 2 // frame.spacing


@inlined
def spread(state: np.void, frame: Frame, lane: int, start: int, end: int) -> None:
    """Fill a band in every window, and join them up before a gap can cross half of an overlap.

    What a window misses spreads from its edge by a bit in every two rows.
    """
    while start < end:
        meeting = (start + (frame.origin & 1) | WINDOW_OVERLAP - 1) + 1 - (frame.origin & 1)
        stop = min(meeting, end) if frame.windows > 1 else end
        for window in range(frame.windows):
            fill_band(state, frame, window, lane, start, stop)
        for window in range(1, frame.windows if stop == meeting else 0):
            longest_delay = frame.delays[frame.grounds - 1]
            for length in range(max(stop - longest_delay, 0), stop + 1):
                join_windows(state, frame, window, length, lane)
        start = stop


@inlined
def join_windows(state: np.void, frame: Frame, window: int, length: int, lane: int) -> None:
    waves, shift = numbers_in(state, "waves"), np.uint64(WINDOW_STEP)
    low, high = word_of(frame, window - 1, length, lane), word_of(frame, window, length, lane)
    for each in range(frame.band):
        one, other = waves[low + each], waves[high + each]
        waves[low + each], waves[high + each] = one | other << shift, other | one >> shift


@inlined
def last_entered(
    state: np.void, frame: Frame, window: int, length: int, lane: int, each: int
) -> tuple[np.uint64, np.uint64]:
    """The cells from which a word was reached: by a step on, and by a step back."""
    front, cells = local_words(LEVEL_BAND), local_words(LEVEL_BAND)
    at, hem = word_of(frame, window, length - 1, lane), hem_of(frame, window, length - 1, lane)
    for index in range(frame.band):
        front[index] = numbers_in(state, "waves")[at + index]
    enter(state, frame, at, mask_of(frame, window, length - 1 - lane * frame.spacing), front, cells)
    return cells[each], stepping_back(state, frame, cells, hem, each)
