"""Spreads a set of cells over the unblocked cells of the map, 64 cells at a time.

A set is a bitmap. A span is the lowest and the highest of some of its words.
"""

from typing import Any

import numpy as np

from warlang.runtime.native.bits import ALL, LAST_BIT, NONE, ONE, bit, mirrored
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.state.layout import DOWN, LEFT, NEVER, RIGHT, UP

Span = tuple[int, int]
NO_SPAN = (NEVER, 0)
NO_TABLE = -1
EDGES = np.uint64(1 << 63 | 1)

# The steps that a scan takes: those that lead down a table, those and one in any direction from
# each cell known before, or all. Callers pass a constant, so each gets a loop with only its own.
DESCENDING, WIDENING, ANY_WAY = 0, 1, 2


@inlined
def joined(one: Span, other: Span) -> Span:
    return min(one[0], other[0]), max(one[1], other[1])


@inlined
def run_on(cells: np.uint64, passable: np.uint64) -> np.uint64:
    """The runs of `passable` bits just above `cells`: a sum's carry travels all along each."""
    return passable & ~((passable | cells) + cells)


@inlined
def scan(
    state: np.void, reached: Any, table: int, span: Span, step: int, allowed: int
) -> tuple[Span, Span]:
    """Spread along each row and on to the next, over the span and for as long as that finds cells.

    `step` is 1 to go down, or -1. Return the span that grew, and the one to scan the other way.
    """
    unblocked = numbers_in(state, "unblocked")
    at, last = span if step > 0 else (span[1], span[0])
    # A step up crosses the top edge of the row that it leaves, against that row's slope.
    edges, reversal = (table, NONE) if step > 0 else (table + 1, ALL)
    grew_first, grew_last, idle, back_first, back_last = at, 0, at - step, 0, 0
    cells, known, known_before = reached[at - step], reached[at], NONE
    unknown_before = unblocked[at - step] & ~cells
    while True:
        onward = backward = rightward = leftward = ALL
        if allowed != ANY_WAY:
            onward = record_in(state, "slopes", edges + at)["down"] ^ reversal
            rightward = record_in(state, "slopes", table + at)["right"]
            backward, leftward = ~onward, ~rightward
        entered, known_after, passable = cells & onward, reached[at + step], unblocked[at]
        if allowed == WIDENING:
            entered |= known_before | known_after | known << ONE | known >> ONE
        cells = known | entered & passable
        unknown = passable & ~cells
        # Most rows are entered straight from the one before, and have nothing to fill.
        if rarely((cells << ONE & rightward | (cells & leftward) >> ONE) & unknown != NONE):
            to_left = run_on(mirrored(cells), mirrored(unknown & leftward >> ONE))
            cells |= run_on(cells, unknown & rightward) | mirrored(to_left)
            unknown &= ~cells
        reached[at] = cells
        if rarely(cells & backward & unknown_before != NONE):
            back_first, back_last = back_first or at, at
        # Most rows grow, so it is cheaper to keep track of those that do not.
        if rarely(cells == known):
            grew_first += step if grew_first == at else 0
            grew_last, idle = grew_last if idle == at - step else at - step, at
            if at > last if step > 0 else at < last:
                break
        at += step
        unknown_before, known_before, known = unknown, known, known_after
    grown = (min(grew_first, grew_last), max(grew_first, grew_last)) if grew_last else NO_SPAN
    back = (min(back_first, back_last) - step, max(back_first, back_last) - step)
    return grown, back if back_last else NO_SPAN


@inlined
def flood(
    state: np.void,
    reached: Any,
    table: int,
    grown: Span,
    pending: Span,
    step: int,
    allowed: int,
    end: tuple[int, int] = (0, 0),
) -> Span:
    """Scan to and fro, from `pending` on, until no cell is left to find. Add them to `grown`.

    A flood in any way also stops once it is beside `end`, which is a word and an x.
    """
    while True:
        if pending[0] > pending[1]:
            crossings = list_crossings(state, reached, table, grown) if state["width"] > 64 else 0
            if not crossings:
                return grown
            pending = enter_cells(state, reached, crossings)
        grown = joined(grown, pending)
        more, pending = scan(state, reached, table, pending, step, allowed)
        grown, step = joined(grown, more), -step
        if allowed == ANY_WAY and steps_into(state, reached, *end):
            return grown


@inlined
def widen(state: np.void, reached: Any, table: int, span: Span, step: int) -> tuple[Span, Span]:
    """Take a step in every direction from the span, and begin to flood on from there."""
    crossings = list_crossings(state, reached, NO_TABLE, span) if state["width"] > 64 else 0
    grown, pending = scan(state, reached, table, (span[0] - 1, span[1] + 1), step, WIDENING)
    return grown, joined(pending, enter_cells(state, reached, crossings)) if crossings else pending


@inner
def list_crossings(state: np.void, reached: Any, table: int, span: Span) -> int:
    """Queue the cells that one step reaches across the edge of a strip, and return their number."""
    unblocked, queue = numbers_in(state, "unblocked"), numbers_in(state, "queue")
    count, strip = 0, state["strip"]
    for at in range(span[0], span[1] + 1):
        right, left = at + strip, at - strip
        if not reached[at] & EDGES:
            continue
        if reached[at] >> LAST_BIT & unblocked[right] & ~reached[right] and (
            table == NO_TABLE or record_in(state, "slopes", table + right)["right"] & ONE
        ):
            queue[count] = 64 * right
            count += 1
        if reached[at] << LAST_BIT & unblocked[left] & ~reached[left] and (
            table == NO_TABLE or not record_in(state, "slopes", table + at)["right"] & ONE
        ):
            queue[count] = 64 * left + 63
            count += 1
    return count


@inner
def enter_cells(state: np.void, reached: Any, count: int) -> Span:
    span = NO_SPAN
    for index in range(count):
        place = numbers_in(state, "queue")[index]
        reached[place >> 6] |= bit(place)
        span = joined(span, (place >> 6, place >> 6))
    return span


@inlined
def steps_into(state: np.void, reached: Any, at: int, x: int) -> np.uint64:
    """The directions, as a set, from column `x` of the word `at` to a cell of the bitmap."""
    right, left, here = reached[at] >> ONE, reached[at] << ONE, bit(x)
    if rarely(here & EDGES != NONE):
        right |= reached[at + state["strip"]] << LAST_BIT
        left |= reached[at - state["strip"]] >> LAST_BIT
    if not (reached[at - 1] | reached[at + 1] | right | left) & here:
        return NONE
    steps = (reached[at - 1] & here != NONE) << UP | (reached[at + 1] & here != NONE) << DOWN
    return np.uint64(steps | (right & here != NONE) << RIGHT | (left & here != NONE) << LEFT)


@inlined
def clear(reached: Any, span: Span) -> None:
    for at in range(span[0], span[1] + 1):
        reached[at] = NONE
