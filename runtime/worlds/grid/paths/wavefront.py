"""Spreads a wavefront of bits from a goal towards a unit, with no branch to guess.

A path's *detour* is how much longer it is than one that only steps towards the unit, along its line
or across the lines. A step the other way adds 2, and slow ground adds its delay. One *pass* over
the lines, from the outermost pair inwards, finds all the cells that paths of one detour reach:
along each line a sum's carry takes them as far as they can go. `wavefront_frame` explains the
lines, and `wavefront_buffers` what is kept between passes.
"""

from typing import Any

import numpy as np

from warlang.runtime.native.bits import LAST_BIT, NONE, ONE, bit, int64
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import local_words, numbers_in
from warlang.runtime.worlds.grid.paths.floods import run_on
from warlang.runtime.worlds.grid.paths.wavefront_buffers import front_at, word_index
from warlang.runtime.worlds.grid.paths.wavefront_frame import (
    FLANKS,
    PHASES,
    Frame,
    Shape,
    mask_at,
    steps_on_map,
)
from warlang.runtime.worlds.grid.state.layout import MOST_GROUNDS
from warlang.runtime.worlds.grid.vocabulary import MAX_SIDE

MOST_CHAINS = MAX_SIDE // 64 * PHASES * FLANKS


@inlined
def enter(
    state: np.void, shape: Shape, rows: Any, place: tuple[int, int, int, int], offered: np.uint64
) -> np.uint64:
    """The cells of a word that are reached: level ones on offer, and slow ones whose time is up."""
    masks, offers = numbers_in(state, "masks"), numbers_in(state, "offers")
    out, phase, flank, word = place
    level = masks[mask_at(shape, out, flank, 0, word)]
    at = (out * shape.words + word) * FLANKS + flank
    cells = offered & level
    for ground in range(1, shape.grounds):
        due = offers[int64(rows[phase * MOST_GROUNDS + ground]) + at]
        cells |= due & masks[mask_at(shape, out, flank, ground, word)]
    cells |= run_on(cells, level)
    if shape.grounds > 1:
        offers[int64(rows[phase * MOST_GROUNDS]) + at] = offered | cells << ONE
    return cells


@inlined
def stepped_back(shape: Shape, cells: Any, phase: int, flank: int, word: int) -> np.uint64:
    behind = cells[word_index(shape, phase, flank, word)] >> ONE
    if word + 1 < shape.words:
        behind |= cells[word_index(shape, phase, flank, word + 1)] << LAST_BIT
    return behind


@inlined
def holds(shape: Shape, cells: Any, phase: int, flank: int, place: int) -> bool:
    found = NONE
    for word in range(shape.words):
        is_there = place >> 6 == word or shape.words == 1
        found |= cells[word_index(shape, phase, flank, word)] if is_there else NONE
    return found & bit(place) != NONE


@inlined
def run_pass(
    state: np.void, frame: Frame, shape: Shape, first: int, outmost: int, rows: Any
) -> int:
    """Return the first steps, as a set, of the least detour that comes to the unit, if any does."""
    outer = local_words(MOST_CHAINS)
    for chain in range(PHASES * FLANKS * shape.words):
        outer[chain] = NONE
    for out in range(outmost, 0, -1):
        for phase in range(PHASES):
            cross(state, shape, first, out + phase * shape.lag, phase, rows, outer)
    steps = finish_own_line(state, frame, shape, first, 0, rows, outer)
    if steps:
        return steps
    if shape.lag:
        cross(state, shape, first, 1, 1, rows, outer)
    return finish_own_line(state, frame, shape, first, 1, rows, outer)


@inlined
def cross(
    state: np.void, shape: Shape, first: int, out: int, phase: int, rows: Any, outer: Any
) -> None:
    """Move `outer`, which has the cells reached in the pair before, on to this pair of lines."""
    fronts = numbers_in(state, "fronts")
    for flank in range(FLANKS):
        cells = NONE
        for word in range(shape.words):
            chain, place = word_index(shape, phase, flank, word), (out, phase, flank, word)
            offered = fronts[front_at(shape, first, *place)] | cells >> LAST_BIT | outer[chain]
            cells = enter(state, shape, rows, place, offered)
            behind = stepped_back(shape, outer, phase, flank, word)
            fronts[front_at(shape, first, out + 1, phase, flank, word)] = cells | behind
            outer[chain] = cells


@inlined
def finish_own_line(
    state: np.void, frame: Frame, shape: Shape, first: int, phase: int, rows: Any, beside: Any
) -> int:
    """End a phase on the unit's own line, given the cells of the lines beside it."""
    fronts, cells = numbers_in(state, "fronts"), NONE
    own, before = local_words(MOST_CHAINS), local_words(MOST_CHAINS)
    for word in range(shape.words):
        chain = word_index(shape, phase, 0, word)
        before[chain] = fronts[front_at(shape, first, 0, phase, 0, word)]
        offered = before[chain] | beside[chain] | beside[chain + 1] | cells >> LAST_BIT
        own[chain] = cells = enter(state, shape, rows, (0, phase, 0, word), offered)
    for word in range(shape.words):
        cells = own[word_index(shape, phase, 0, word)]
        fronts[front_at(shape, first, 0, phase, 0, word)] = stepped_back(shape, own, phase, 0, word)
        for flank in range(FLANKS):
            behind = stepped_back(shape, beside, phase, flank, word)
            fronts[front_at(shape, first, 1, phase, flank, word)] = cells | behind
    here = frame.own_bit
    ahead, back = holds(shape, own, phase, 0, here - 1), holds(shape, before, phase, 0, here)
    one, other = holds(shape, beside, phase, 0, here), holds(shape, beside, phase, 1, here)
    return steps_on_map(frame, ahead, back, one, other) if ahead | back | one | other else 0
