"""Spreads a set of cells over the unblocked cells of the map, 64 cells at a time.

A set is a bitmap. The functions here take and return the span of words in which it has grown.
"""

from typing import Any

import numpy as np

from warlang.runtime.grid.bits import ALL, NONE, ONE, TOP, bit, mirrored
from warlang.runtime.grid.layout import DOWN, LEFT, NEVER, RIGHT, UP
from warlang.runtime.jit import inlined, inner
from warlang.runtime.memory import numbers_at, numbers_in

ANY_WAY = 0  # in place of a field: every step is allowed


@inlined
def slope(field: int, word: int, direction: int) -> np.uint64:
    """The cells of a word that the field lets one enter by a step in `direction`."""
    return numbers_at(field, np.uint64)[4 * word + direction] if field != ANY_WAY else ALL


@inlined
def run_on(cells: np.uint64, passable: np.uint64) -> np.uint64:
    """The runs of `passable` bits that begin at `cells`: a sum's carry travels all along each."""
    cells &= passable
    return cells | passable & ~(passable + cells)


@inlined
def sweep(
    state: np.void, reached: Any, field: int, first: int, last: int, step: int
) -> tuple[int, int, int]:
    """Spread along each row and on to the next, from word `first` to at least `last`.

    Return the word where it ended, then the first and last words for a sweep the other way, which
    are 0 if no cell can be entered that way.
    """
    unblocked = numbers_in(state, "unblocked")
    onward, backward = (DOWN, UP) if step > 0 else (UP, DOWN)
    at, left, turn_first, turn_last = first, (last - first) * step, 0, 0
    cells = reached[at - step]
    missed = unblocked[at - step] & ~cells & slope(field, at - step, backward)
    while True:
        passable, known = unblocked[at], reached[at]
        cells &= passable & ~known & slope(field, at, onward)
        if left < 0 and not cells:
            return at - step, turn_first, turn_last
        cells |= known
        leftward = run_on(mirrored(cells) << ONE, mirrored(passable & slope(field, at, LEFT)))
        cells |= run_on(cells << ONE, passable & slope(field, at, RIGHT)) | mirrored(leftward)
        reached[at] = cells
        if cells & missed:
            turn_first = at - step
            turn_last = turn_last or turn_first
        missed = passable & ~cells & slope(field, at, backward)
        at, left = at + step, left - 1


@inlined
def flood(
    state: np.void, reached: Any, field: int, low: int, high: int, towards: int
) -> tuple[int, int]:
    """Spread as far as the field allows, beginning in the direction of the word `towards`."""
    first, last, step = (low, high, 1) if towards - low > high - towards else (high, low, -1)
    while True:
        end, turn_first, turn_last = sweep(state, reached, field, first, last, step)
        low, high = min(low, first, end), max(high, first, end)
        first, last, step = turn_first, turn_last, -step
        if not first:
            if state["width"] <= 64:
                return low, high
            first, last = enter_cells(
                state, reached, list_crossings(state, reached, field, low, high)
            )
            if first > last:
                return low, high
            step = 1


@inlined
def widen(state: np.void, reached: Any, low: int, high: int) -> tuple[int, int]:
    """Spread by one step in every direction."""
    unblocked, before = numbers_in(state, "unblocked"), NONE
    crossings = list_crossings(state, reached, ANY_WAY, low, high) if state["width"] > 64 else 0
    first, last = NEVER, 0
    for at in range(low - 1, high + 2):
        cells = reached[at]
        fresh = (before | reached[at + 1] | cells << ONE | cells >> ONE) & unblocked[at] & ~cells
        reached[at], before = cells | fresh, cells
        if fresh:
            first, last = min(first, at), at
    if crossings:
        low, high = enter_cells(state, reached, crossings)
        return min(first, low), max(last, high)
    return first, last


@inner
def list_crossings(state: np.void, reached: Any, field: int, low: int, high: int) -> int:
    """Queue the cells that one step reaches across the edge of a strip, and return their number."""
    unblocked, queue = numbers_in(state, "unblocked"), numbers_at(state["queue"], np.int32)
    count, shift = 0, np.uint64(63)
    for at in range(low, high + 1):
        if reached[at] & (ONE | TOP):
            right, left = at + state["strip"], at - state["strip"]
            if (
                reached[at] >> shift
                & unblocked[right]
                & ~reached[right]
                & slope(field, right, RIGHT)
            ):
                queue[count] = 64 * right
                count += 1
            if reached[at] << shift & unblocked[left] & ~reached[left] & slope(field, left, LEFT):
                queue[count] = 64 * left + 63
                count += 1
    return count


@inner
def enter_cells(state: np.void, reached: Any, count: int) -> tuple[int, int]:
    low, high = NEVER, 0
    for index in range(count):
        place = numbers_at(state["queue"], np.int32)[index]
        reached[place >> 6] |= bit(place)
        low, high = min(low, place >> 6), max(high, place >> 6)
    return low, high


@inlined
def clear(reached: Any, low: int, high: int) -> None:
    for at in range(low, high + 1):
        reached[at] = NONE
