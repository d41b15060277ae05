"""The cells of the map and what stands on them."""

import numpy as np

from warlang.runtime.native.bits import bit, whole
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_at, numbers_in, record_at, record_in
from warlang.runtime.worlds.grid.layout import BOX, EMPTY
from warlang.runtime.worlds.referee import record


@inlined
def cell_at(state: np.void, x: int, y: int) -> int:
    return (y + 1) * state["stride"] + x + 1


@inlined
def word_at(state: np.void, x: int, y: int) -> int:
    """Where (x, y) is in a bitmap. The cells just off the map have words too."""
    return ((x >> 6) + 1) * state["strip"] + y + 1


@inlined
def squared_distance(unit: np.void, x: int, y: int) -> int:
    return (x - unit["x"]) * (x - unit["x"]) + (y - unit["y"]) * (y - unit["y"])


@inlined
def block(state: np.void, cell: int, word: int, x: int, content: int) -> None:
    numbers_in(state, "cells")[cell] = content
    numbers_in(state, "unblocked")[word] &= ~bit(x)


@inlined
def release(state: np.void, cell: int, word: int, x: int) -> None:
    numbers_in(state, "cells")[cell] = EMPTY
    numbers_in(state, "unblocked")[word] |= bit(x)


@inlined
def boxes_of(state: np.void, region: int) -> range:
    starts = numbers_at(state["region_starts"], np.int32)
    return range(whole(starts[region]), whole(starts[region + 1]))


@inner
def inside(state: np.void, who: int, region: int) -> bool:
    unit = record_in(state, "units", who)
    for index in boxes_of(state, region):
        box = record_at(state["boxes"], index, BOX)
        if box["left"] <= unit["x"] <= box["right"] and box["top"] <= unit["y"] <= box["bottom"]:
            return True
    return False


@inner
def note(state: np.void, kind: int, who: int, x: int, y: int, third: int, fourth: int) -> None:
    """Record an event. Callers first test `event_capacity`."""
    record(state, kind, who, (float(x), float(y), float(third), float(fourth), 0.0, 0.0))
