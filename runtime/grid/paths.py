"""Finds the first step of a shortest path."""

import numpy as np

from warlang.runtime.grid.bits import NONE, ONE, bit
from warlang.runtime.grid.board import boxes_of, word_at
from warlang.runtime.grid.layout import BOX, DOWN, LEFT, NO_PATH, NO_REGION, RIGHT, UP
from warlang.runtime.jit import inner
from warlang.runtime.memory import numbers_in, record_at


@inner
def add_goals(state: np.void, y: int, left: int, right: int) -> None:
    reached, unblocked = numbers_in(state, "reached"), numbers_in(state, "unblocked")
    for x in range(max(left, 0), min(right + 1, state["width"])):
        word = word_at(state, x, y)
        reached[word] |= bit(x) & unblocked[word]


@inner
def first_step(state: np.void, unit: np.void, x: int, y: int, reach: int, region: int) -> int:
    reached, spread = numbers_in(state, "reached"), numbers_in(state, "spread")
    unblocked, words = numbers_in(state, "unblocked"), state["words"]
    end = (state["height"] + 1) * words
    for word in range(words, end):
        reached[word] = NONE
    if region == NO_REGION:
        for row in range(max(y - reach, 0), min(y + reach + 1, state["height"])):
            half = int(np.sqrt(reach * reach - (row - y) * (row - y)))
            add_goals(state, row, x - half, x + half)
    else:
        for index in boxes_of(state, region):
            box = record_at(state["boxes"], index, BOX)
            for row in range(box["top"] + 0, box["bottom"] + 1):
                add_goals(state, row, box["left"], box["right"])
    x, y = np.int64(unit["x"]), np.int64(unit["y"])
    while True:
        if reached[word_at(state, x, y - 1)] & bit(x):
            return UP
        if x + 1 < state["width"] and reached[word_at(state, x + 1, y)] & bit(x + 1):
            return RIGHT
        if reached[word_at(state, x, y + 1)] & bit(x):
            return DOWN
        if x and reached[word_at(state, x - 1, y)] & bit(x - 1):
            return LEFT
        for row in range(words, end, words):
            for word in range(row, row + words):
                near = reached[word] << ONE | reached[word] >> ONE
                near |= reached[word - words] | reached[word + words]
                if word > row:
                    near |= reached[word - 1] >> np.uint64(63)
                if word + 1 < row + words:
                    near |= reached[word + 1] << np.uint64(63)
                spread[word] = near & unblocked[word]
        fresh = NONE
        for word in range(words, end):
            fresh |= spread[word] & ~reached[word]
            reached[word] |= spread[word]
        if not fresh:
            return NO_PATH
