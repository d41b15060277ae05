"""Fog of war. What a side cannot see is taken off the board while it decides.

So no primitive, path or shortcut needs to know of fog, and none can see through it.
"""

import numpy as np

from warlang.runtime.native.jit import callback
from warlang.runtime.native.memory import callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid.board import cell_at, half_width, has_claim, type_of, unmark_claim
from warlang.runtime.worlds.grid.layout import EMPTY, STATE
from warlang.runtime.worlds.grid.senses import living, member
from warlang.runtime.worlds.grid.units import conceal, show
from warlang.runtime.worlds.setup import NEUTRAL


@callback(callback_signature(STATE))
def watch(state: np.void, who: int, change: int, _third: int) -> int:
    """Count the unit as seeing the cells round it, with a `change` of 1, or with -1 stop."""
    unit, watchers = record_in(state, "units", who), numbers_in(state, "watchers")
    if unit["side"] == NEUTRAL:
        return 0
    # Whatever its type, it sees the cells that it could step to.
    sight = max(type_of(state, unit)["sight"], 1)
    for y in range(max(unit["y"] - sight, 0), min(unit["y"] + sight + 1, state["height"])):
        half = half_width(sight, y - unit["y"])
        row = unit["side"] * state["cell_count"] + cell_at(state, 0, y)
        for x in range(max(unit["x"] - half, 0), min(unit["x"] + half + 1, state["width"])):
            watchers[row + x] += change
    return 0


@callback(callback_signature(STATE))
def hide_unseen(state: np.void, side: int, _second: int, _third: int) -> int:
    state["hidden_count"] = 0
    for owner in (1 - side, NEUTRAL):
        for index in range(living(state, owner) - 1, -1, -1):
            who = member(state, owner, index)
            unit = record_in(state, "units", who)
            if not numbers_in(state, "watchers")[side * state["cell_count"] + unit["cell"]]:
                conceal(state, who, unit)
                if has_claim(unit):
                    unmark_claim(state, unit)
                numbers_in(state, "hidden")[state["hidden_count"]] = who
                state["hidden_count"] += 1
    return 0


@callback(callback_signature(STATE))
def reveal_unseen(state: np.void, _first: int, _second: int, _third: int) -> int:
    """Return whether the deciding side may have claimed a cell that a hidden unit had."""
    may_clash = False
    for index in range(state["hidden_count"] - 1, -1, -1):
        who = numbers_in(state, "hidden")[index]
        unit = record_in(state, "units", who)
        may_clash |= has_claim(unit) and numbers_in(state, "cells")[unit["aim"]] != EMPTY
        show(state, who, unit)
    return may_clash
