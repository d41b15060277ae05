"""Where a search by `waves` keeps its words.

`waves` has a row for each length of path, and a *lane* for each loss. A word has the cells that
such paths can step into next, whatever is there. A *band* of lanes is filled at a time, as that
many fit in the processor's registers. `hems` has the cells that each band's last lanes did enter,
which the next band needs. `masks` has the unblocked cells of each kind of ground.

A word shows a *window* of 64 bits on to its diagonal. Long paths on a large map need several, each
with its own tables. They overlap, so that they need only be joined up now and then.
"""

from typing import NamedTuple

from warlang.runtime.native.jit import inlined

LONGEST_WAVE = 512  # rows
MOST_DELAY = 9  # steps that slow ground may add
TABLE_ROWS = MOST_DELAY + LONGEST_WAVE
WINDOW_OVERLAP = 16  # bits
WINDOW_STEP = 64 - WINDOW_OVERLAP
EMPTY_LANES = 16  # at least MOST_DELAY, and whole cache lines
STEP_BACK = 2  # the loss of one
LEVEL_BAND, SLOW_BAND = 6, 4  # lanes; even, so that every band begins alike


class Frame(NamedTuple):
    """How a search sees the map. Callers fix `grounds`, `spacing` and `band`, so loops unroll."""

    slant: int
    sign: int  # 1 or -1, from one diagonal's number to that of the next towards the unit
    origin: int  # the goal's diagonal that is nearest to the unit
    left: int  # the first bit of the first window
    windows: int
    grounds: int  # kinds of ground, of which the first is level
    spacing: int  # the loss from one lane to the next, which is 2 if no loss can be odd
    pitch: int  # lanes that there is room for
    band: int  # lanes that are filled together
    delays: tuple[int, int, int, int]  # in steps, of each kind of ground


@inlined
def word_of(frame: Frame, window: int, length: int, lane: int) -> int:
    """Where a band's part of a row begins, given its first lane.

    On level ground each band's rows lie together, which suits the cache. Delays read across bands,
    so with slow ground each row is whole, and empty rows and lanes come before the first.
    """
    if frame.grounds == 1:
        return (window * frame.pitch + lane) * TABLE_ROWS + length * frame.band
    return (window * TABLE_ROWS + MOST_DELAY + length) * frame.pitch + EMPTY_LANES + lane


@inlined
def row_step(frame: Frame) -> int:
    return frame.band if frame.grounds == 1 else frame.pitch


@inlined
def hem_of(frame: Frame, window: int, length: int, lane: int) -> int:
    """Where `hems` has the cells entered by the lanes that step back into this band."""
    return (window * frame.pitch + lane) * TABLE_ROWS + length * STEP_BACK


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
