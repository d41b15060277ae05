"""Where a pass of the wavefront starts from: the goal's cells, and what earlier passes left.

`fronts` has the cells that are one step the wrong way from those that the last pass reached. They
are where the next pass, whose detour is longer, begins.

A slow cell is entered some passes after the front comes beside it. So `offers` keeps, for each of
the last few detours, the cells that the front was beside, and a pass reads the row that is as old
as each ground's delay.
"""

from typing import Any

import numpy as np

from warlang.runtime.native.bits import NONE, bit
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import numbers_in
from warlang.runtime.worlds.grid.paths.wavefront_frame import (
    FLANKS,
    PHASES,
    Frame,
    Shape,
    cut_masks,
    mask_at,
)
from warlang.runtime.worlds.grid.state.board import diagonals_within
from warlang.runtime.worlds.grid.state.layout import MOST_GROUNDS

KEPT_DETOURS = 32  # rows of `offers`; an empty one follows
MOST_ROWS = MOST_GROUNDS * PHASES  # that one pass uses


@inlined
def word_index(shape: Shape, phase: int, flank: int, word: int) -> int:
    """Its place among the words that a pass works out for a pair of lines."""
    return (phase * shape.words + word) * FLANKS + flank


@inlined
def pair_width(shape: Shape) -> int:
    """In `fronts`. A phase that lags takes up what the one before has just left, in its place."""
    return FLANKS * shape.words * (1 if shape.lag else PHASES)


@inlined
def front_at(shape: Shape, first: int, out: int, phase: int, flank: int, word: int) -> int:
    """`first` is where the pass's part of `fronts` begins."""
    phase = 0 if shape.lag else phase
    return first + out * pair_width(shape) + word_index(shape, phase, flank, word)


@inlined
def begin(state: np.void, frame: Frame, shape: Shape, halvings: int) -> None:
    """Make ready the lines that the first pass crosses."""
    fronts, width = numbers_in(state, "fronts"), pair_width(shape)
    for out in range(frame.goal_out + shape.lag + 1):
        cut_masks(state, frame, shape, out)
        for at in range(out * width, out * width + width):
            fronts[at] = NONE
            if not halvings:
                fronts[state["front_pitch"] + at] = NONE
    if shape.lag:
        clear_offers(state, shape, 0, halvings, frame.goal_out + 1)


@inlined
def seed_centre(state: np.void, frame: Frame, shape: Shape) -> None:
    """To come beside a cell is to reach it, less the last step. So it stands for its neighbours."""
    word = frame.goal_bit >> 6 if shape.words > 1 else 0
    numbers_in(state, "masks")[mask_at(shape, frame.goal_out, 0, 0, word)] |= bit(frame.goal_bit)
    numbers_in(state, "fronts")[front_at(shape, 0, frame.goal_out, 0, 0, word)] = bit(
        frame.goal_bit
    )


@inlined
def seed_range(
    state: np.void, frame: Frame, shape: Shape, first: int, detours: tuple[int, int], reach: int
) -> None:
    """Add the cells in range of the goal that start with each of these detours, a phase each.

    A cell's detour is how much farther it is from the unit than any cell in range could be.
    """
    (least, end), radius = detours, diagonals_within(reach)
    for out in range(-reach, min(reach, least >> 1) + 1):
        line, spare = frame.goal_out + out, reach * reach - out * out
        for phase in range(end - least):
            along = abs(line) - frame.goal_out + radius - least - phase
            place = frame.goal_bit + along
            if along * along <= spare and 0 <= place < 64 * shape.words:
                word = place >> 6 if shape.words > 1 else 0
                at = front_at(shape, first, abs(line), phase, int(line < 0), word)
                numbers_in(state, "fronts")[at] |= bit(place)


@inlined
def has_come_to(state: np.void, shape: Shape, out: int) -> bool:
    cells = NONE
    for at in range(out * pair_width(shape), (out + 1) * pair_width(shape)):
        cells |= numbers_in(state, "fronts")[at]
    return cells != NONE


@inlined
def find_offers(state: np.void, shape: Shape, detour: int, halvings: int, rows: Any) -> None:
    """For each phase, where the row begins that it writes, and then those whose delay is up."""
    for phase in range(PHASES if shape.grounds > 1 else 0):
        for ground in range(shape.grounds):
            earlier = detour + phase - (numbers_in(state, "delays")[ground] >> halvings)
            row = earlier % KEPT_DETOURS if earlier >= 0 else KEPT_DETOURS
            rows[phase * MOST_GROUNDS + ground] = row * state["offer_pitch"]


@inlined
def clear_offers(state: np.void, shape: Shape, detour: int, halvings: int, out: int) -> None:
    """For a pair of lines that no pass has crossed before the one that begins with this detour."""
    if shape.grounds > 1:
        longest = numbers_in(state, "delays")[shape.grounds - 1] >> halvings
        for earlier in range(detour - longest, detour + shape.lag):
            first = earlier % KEPT_DETOURS * state["offer_pitch"] + out * FLANKS * shape.words
            for index in range(FLANKS * shape.words):
                numbers_in(state, "offers")[first + index] = NONE
