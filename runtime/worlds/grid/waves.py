"""Spreads a wave from a goal towards a unit, a diagonal at a time and with no branch to guess.

A path's *loss* is how much longer it is than one that crosses a diagonal towards the unit at every
step. A step back loses 2, and slow ground loses its delay. So the cells that paths of one length
and one loss reach are all on one diagonal, and fit in a word.

`waves` is a table of those words, with a row for each length and a *lane* for each loss. A word has
the cells that such paths can step into next, whatever is there. It follows from two words of the
row before. A *band* of lanes is filled at a time, as that many fit in the processor's registers.

A word shows a *window* of 64 bits on to its diagonal. Long paths on a large map need several, which
overlap so that they need only be joined up now and then.
"""

from typing import Any, NamedTuple

import numpy as np

from warlang.runtime.native.bits import LAST_BIT, NONE, ONE, bit, whole
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import local_words, numbers_in
from warlang.runtime.worlds.grid.diagonals import UNBLOCKED, strip_start

LONGEST_WAVE = 512  # rows
MOST_DELAY = 9  # steps that slow ground may add
WINDOW_OVERLAP = 16  # bits
WINDOW_STEP = 64 - WINDOW_OVERLAP
EMPTY_LANES = 16  # at least MOST_DELAY + STEP_BACK, and whole cache lines
STEP_BACK = 2  # the loss of one
LEVEL_BAND, SLOW_BAND = 6, 4
FRONT_WORDS = STEP_BACK + LEVEL_BAND


class Frame(NamedTuple):
    """How a search sees the map. Its callers fix what they can, for a loop without tests."""

    slant: int
    sign: int  # 1 or -1, from one diagonal's number to that of the next towards the unit
    origin: int  # the goal's diagonal that is nearest to the unit
    left: int  # the first bit of the first window
    windows: int
    grounds: int  # kinds of ground, of which the first is level
    spacing: int  # the loss from one lane to the next, which is 2 if no loss can be odd
    pitch: int  # words in a row
    band: int  # lanes that are filled together
    delays: tuple[int, int, int, int]  # in steps, of each kind of ground


@inlined
def word_of(frame: Frame, window: int, length: int, lane: int) -> int:
    """Empty rows and lanes come before the first, for delays and steps back to read."""
    row = window * (MOST_DELAY + LONGEST_WAVE) + MOST_DELAY + length
    return row * frame.pitch + EMPTY_LANES + lane


@inlined
def masks_apart(frame: Frame) -> int:
    return STEP_BACK * frame.pitch + LONGEST_WAVE


@inlined
def mask_of(frame: Frame, window: int, ahead: int) -> int:
    """Where the level cells are, so many diagonals from the origin. The next lane's come before."""
    first, index = window * frame.grounds * masks_apart(frame), ahead + STEP_BACK * frame.pitch
    if frame.spacing == 1:
        return first + index
    return first + (index >> 1) + (index & 1) * (masks_apart(frame) >> 1)


@inlined
def add_band(
    state: np.void, frame: Frame, lane: int, filled: int, end: int, along: int, reach: int
) -> None:
    """Fill the table up to row `end` and this band. Earlier bands are `filled` up to that row.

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
                    cells = window_on(state, at + (ground + 1) * next_ground, next_strip, left)
                    cells = free if frame.grounds == 1 else free & cells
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
        at, left = word_of(frame, window, length, 0), frame.left + window * WINDOW_STEP
        for each in range(frame.band):
            waves[at + lane + each] = NONE
        for each in range(lane, min(lane + frame.band, 2 * radius // frame.spacing + 1)):
            out = radius - each * frame.spacing
            half = int(np.sqrt(2 * reach * reach - out * out))
            half -= (half ^ out) & 1
            low, high = max((along - half >> 1) - left, 0), min((along + half >> 1) - left, 63)
            waves[at + each] = (bit(high) << ONE) - bit(low) if low <= high else NONE


@inlined
def diagonals_within(reach: int) -> int:
    return int(np.sqrt(2 * reach * reach))


@inlined
def enter(
    state: np.void, frame: Frame, at: int, mask: int, front: Any, cells: Any, count: int
) -> None:
    """Fill `cells` for some lanes: those of `front` that are level, and slow ones whose time is up.

    `front` has the words from `at` on, and `mask` is that of the first.
    """
    waves, masks = numbers_in(state, "waves"), numbers_in(state, "masks")
    for each in range(count):
        cells[each] = front[each] & masks[mask - each]
    for ground in range(1, frame.grounds):
        delay = frame.delays[ground]
        earlier = at - delay * frame.pitch - (delay >> frame.spacing - 1)
        for each in range(count):
            cells[each] |= waves[earlier + each] & masks[mask + ground * masks_apart(frame) - each]


@inlined
def fill_row(state: np.void, frame: Frame, at: int, mask: int, front: Any, parity: int) -> None:
    """Move `front` on. It begins with the lanes that step back into the band's first."""
    waves, back = numbers_in(state, "waves"), STEP_BACK // frame.spacing
    cells = local_words(FRONT_WORDS)
    for each in range(back):
        front[each] = waves[at + each]
    enter(state, frame, at, mask, front, cells, back + frame.band)
    for each in range(frame.band):
        both, is_odd = cells[each] | cells[back + each], parity + each * frame.spacing & 1
        front[back + each] = both | (both << ONE if is_odd else both >> ONE)
        waves[at + frame.pitch + back + each] = front[back + each]


@inlined
def fill_band(state: np.void, frame: Frame, window: int, lane: int, start: int, end: int) -> None:
    """From the row `start` up to `end`, whose first lane must be on an even diagonal."""
    front, back = local_words(FRONT_WORDS), STEP_BACK // frame.spacing
    at, ahead = word_of(frame, window, start, lane - back), start + STEP_BACK - lane * frame.spacing
    for each in range(back, back + frame.band):
        front[each] = numbers_in(state, "waves")[at + each]
    if end - start & 1:
        fill_row(state, frame, at, mask_of(frame, window, ahead), front, 1)
        at, ahead = at + frame.pitch, ahead + 1
    even, odd = mask_of(frame, window, ahead), mask_of(frame, window, ahead + 1)
    for _ in range(end - start >> 1):
        fill_row(state, frame, at, even, front, 0)
        fill_row(state, frame, at + frame.pitch, odd, front, 1)
        at, even, odd = at + 2 * frame.pitch, even + back, odd + back


@inlined
def spread(state: np.void, frame: Frame, lane: int, start: int, end: int) -> None:
    """Fill a band in every window. In two rows, the wave moves one bit into either overlap."""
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
