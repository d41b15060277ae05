"""Fog of war. What a side cannot see is taken off the board while it decides.

So no primitive, path or shortcut needs to know of fog, and none can see through it.
"""

import numpy as np

from warlang.runtime.native.jit import callback, inlined, inner
from warlang.runtime.native.memory import callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid.senses import living, member
from warlang.runtime.worlds.grid.state.board import (
    has_claim,
    type_of,
    unmark_claim,
)
from warlang.runtime.worlds.grid.state.layout import EMPTY, IDLE_TICKS, NO_CELL, STATE
from warlang.runtime.worlds.grid.state.sight import list_seen
from warlang.runtime.worlds.grid.state.units import conceal, show
from warlang.runtime.worlds.setup import CIVILIAN, NEUTRAL, NO_SQUAD


@inner
def count_watcher(state: np.void, unit: np.void, x: int, y: int, change: int) -> None:
    """With a `change` of 0, the side remembers the cells instead."""
    # Whatever its type, it sees the cells that it could step to.
    sight, start = max(type_of(state, unit)["sight"], 1), unit["side"] * state["cell_count"]
    watchers, explored = numbers_in(state, "watchers"), numbers_in(state, "explored")
    for index in range(list_seen(state, x, y, sight)):
        run = record_in(state, "seen_runs", index)
        for cell in range(start + run["first"], start + run["last"] + 1):
            if change:
                watchers[cell] += change
            elif not explored[cell]:
                explored[cell] = state["has_changed"] = True


@callback(callback_signature(STATE))
def watch(state: np.void, who: int, change: int, is_stepping: int) -> int:
    """Count the unit as seeing the cells round it, with a `change` of 1, or with -1 stop.

    One whose step is about to end sees from its new cell instead.
    """
    unit = record_in(state, "units", who)
    if unit["side"] >= NEUTRAL:
        return 0
    count_watcher(state, unit, unit["x"], unit["y"], change)
    if is_stepping:
        count_watcher(state, unit, unit["aim_x"], unit["aim_y"], 1)
    return 0


@callback(callback_signature(STATE))
def hide_unseen(state: np.void, side: int, _second: int, _third: int) -> int:
    state["hidden_count"] = 0
    watchers = numbers_in(state, "watchers")
    for owner in (1 - side, NEUTRAL, CIVILIAN):
        for index in range(living(state, owner) - 1, -1, -1):
            who = member(state, owner, index)
            unit = record_in(state, "units", who)
            if not watchers[side * state["cell_count"] + unit["cell"]]:
                conceal(state, who, unit)
                if has_claim(unit):
                    unmark_claim(state, unit)
                numbers_in(state, "hidden")[state["hidden_count"]] = who
                state["hidden_count"] += 1
    update_explored(state, side)
    return 0


@inlined
def update_explored(state: np.void, side: int) -> None:
    """Add what the deciding units see to what the side remembers."""
    is_deciding = False
    for index in range(living(state, side)):
        unit = record_in(state, "units", member(state, side, index))
        if unit["squad"] != NO_SQUAD and unit["due"] <= state["time"]:
            count_watcher(state, unit, unit["x"], unit["y"], 0)
            is_deciding = True
    if not is_deciding:
        return
    origins, buildings = numbers_in(state, "origins"), numbers_in(state, "last_buildings")
    if state["time"] == 0 or origins[side] == NO_CELL:
        origins[side] = record_in(state, "units", member(state, side, 0))["cell"]
    watchers = numbers_in(state, "watchers")[side * state["cell_count"] + buildings[side]]
    if watchers or state["time"] == 0:
        buildings[side] = NO_CELL
    for index in range(living(state, 1 - side)):
        enemy = record_in(state, "units", member(state, 1 - side, index))
        buildings[side] = buildings[side] if enemy["move"] else enemy["cell"]


@callback(callback_signature(STATE))
def forget_explored(state: np.void, _who: int, _second: int, _third: int) -> int:
    """The side remembers only what it sees now. Return how long the unit then waits."""
    explored, start = numbers_in(state, "explored"), state["turn"] * state["cell_count"]
    for cell in range(start, start + state["cell_count"]):
        is_seen = numbers_in(state, "watchers")[cell] > 0
        state["has_changed"] |= explored[cell] != is_seen
        explored[cell] = is_seen
    return IDLE_TICKS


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
