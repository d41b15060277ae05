"""How a search by wavefront sees the map.

It sees *lines* of bits, which are rows or columns, whichever run more nearly from the goal to the
unit. They are turned so that the unit has the higher bit, and paired by how far *out* they are from
the unit's own. A pair has a line on each *flank*, and the goal is on the first. A long line is seen
through a *window*.
"""

from typing import NamedTuple

import numpy as np

from warlang.runtime.native.bits import LAST_BIT, ONE, int64, mirrored
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import numbers_in
from warlang.runtime.worlds.grid.state.board import TURN, column_at, word_at
from warlang.runtime.worlds.grid.state.layout import DOWN, LEFT, NEVER, RIGHT, UP

FLANKS = 2
PHASES = 2  # a pass works out two detours together, as one would not keep a processor busy


class Shape(NamedTuple):
    """Constants of the compiled code, so that its loops unroll and its words stay in registers."""

    words: int  # of a window
    grounds: int  # kinds of ground, of which the first is level
    lag: int  # 1 if the second phase goes a step back more than the first, and so is a line behind


class Frame(NamedTuple):
    first_line: int  # where the empty line before the first is in a bitmap
    line_count: int
    own_line: int  # the unit's
    sign: int  # 1 or -1, from that line towards the goal's
    goal_out: int
    left: int  # where the window begins on the map
    last_strip: int  # which is empty
    is_mirrored: bool
    turn: int  # TURN if the lines are columns, or else 0
    goal_bit: int
    own_bit: int
    margin: int  # the steps back that a path can take and still be sure to stay in the window


@inlined
def frame_for(state: np.void, unit: np.void, x: int, y: int, reach: int, words: int) -> Frame:
    own_line, goal_line, own, goal = int64(unit["y"]), y, int64(unit["x"]), x
    first, lines, length, turn = word_at(state, 0, -1), state["height"], state["width"], 0
    if abs(own_line - goal_line) > abs(own - goal):
        own_line, goal_line, own, goal = own, goal, own_line, goal_line
        first, lines, length, turn = column_at(state, -1, 0), length, lines, TURN
    bits, left, margin, is_mirrored = 64 * words, 0, NEVER, goal > own
    if length > bits:
        low, high = min(own, goal - reach), max(own, goal + reach)
        left = min(max(low + high + 1 - bits >> 1, 0), length - bits)
        before, after = low - left, left + bits - 1 - high
        margin = min(before if left else NEVER, after if left + bits < length else NEVER) - 1
    own, goal = own - left, goal - left
    if is_mirrored:
        own, goal = bits - 1 - own, bits - 1 - goal
    return Frame(
        first, lines, own_line, 1 if goal_line >= own_line else -1, abs(goal_line - own_line),
        left, length + 63 >> 6, is_mirrored, turn, goal, own, margin,
    )  # fmt: skip


@inlined
def mask_at(shape: Shape, out: int, flank: int, ground: int, word: int) -> int:
    """Where `masks` has the unblocked cells of a kind of ground."""
    return ((out * shape.grounds + ground) * shape.words + word) * FLANKS + flank


@inlined
def cut_masks(state: np.void, frame: Frame, shape: Shape, out: int) -> None:
    masks, beyond = numbers_in(state, "masks"), np.uint64(frame.line_count + 1)
    for flank in range(FLANKS):
        line = frame.own_line + (-frame.sign if flank else frame.sign) * out
        at = frame.first_line + int64(min(np.uint64(line + 1), beyond))
        for word in range(shape.words):
            left = frame.left + 64 * (shape.words - 1 - word if frame.is_mirrored else word)
            free = window_on(numbers_in(state, "unblocked"), frame, at, left)
            for ground in range(shape.grounds):
                cells, own = free, at + ground * state["both_ways_count"]
                if shape.grounds > 1:
                    cells &= window_on(numbers_in(state, "grounds"), frame, own, left)
                cells = mirrored(cells) if frame.is_mirrored else cells
                masks[mask_at(shape, out, flank, ground, word)] = cells


@inlined
def window_on(bitmap: np.ndarray, frame: Frame, line: int, left: int) -> np.uint64:
    """The 64 bits from `left` on, of the line that begins at that word."""
    strip, pitch = min(left >> 6, frame.last_strip), frame.line_count + 2
    shift = np.uint64(left & 63)
    cells = bitmap[line + strip * pitch]
    if not frame.left:
        return cells
    return cells >> shift | bitmap[line + (strip + 1) * pitch] << ONE << (shift ^ LAST_BIT)


@inlined
def steps_on_map(frame: Frame, ahead: bool, back: bool, first: bool, second: bool) -> int:
    """As a set, given whether to step to the lower bit, the higher, and either flank."""
    to_goal, aside = LEFT ^ frame.turn, DOWN ^ frame.turn
    to_goal = RIGHT ^ frame.turn if frame.is_mirrored else to_goal
    aside = aside if frame.sign > 0 else UP ^ frame.turn
    return ahead << to_goal | back << (to_goal ^ 2) | first << aside | second << (aside ^ 2)
