"""Plays one game in the grid world."""

import numpy as np

from warlang.runtime.conduct import NOT_HOLDING, begin, judge
from warlang.runtime.game import SURVIVOR
from warlang.runtime.grid.arrivals import admit, lift
from warlang.runtime.grid.bits import NONE
from warlang.runtime.grid.cycles import skip_cycles
from warlang.runtime.grid.layout import STATE
from warlang.runtime.grid.orders import decide_all, resolve
from warlang.runtime.grid.preparation import prepare
from warlang.runtime.grid.terrain import survey
from warlang.runtime.grid.wheel import next_due
from warlang.runtime.jit import callback, inlined, inner
from warlang.runtime.memory import callback_signature, numbers_in, record_at, record_in

__all__ = ["play", "prepare"]


@inner
def reset(state: np.void) -> None:
    """Lift what the last game left, which costs less than clearing the map."""
    if not state["is_surveyed"]:
        survey(state)
    begin(state)
    for who in range(state["unit_count"]):
        unit = record_in(state, "units", who)
        if unit["hp"]:
            lift(state, unit)
        numbers_in(state, "free_units")[who >> 6] = NONE
    living, coming = numbers_in(state, "living"), numbers_in(state, "coming")
    living[0], living[1] = 0, 0
    coming[0] = numbers_in(state, "roster_start")[1]
    coming[1] = state["unit_count"] - coming[0]
    state["arrived"], state["held_back"], state["has_changed"] = 0, 0, True
    state["busy_slots"], state["free_words"] = NONE, NONE


@inlined
def next_stop(state: np.void) -> int:
    """The next time at which anything can happen."""
    if not state["shortcuts"] or state["judges_every_tick"]:
        return state["time"] + 1
    stop = min(next_due(state), state["next_arrival"], state["limit"])
    for line in range(state["win_count"]):
        due = numbers_in(state, "win_due")[line]
        if due != NOT_HOLDING:
            stop = min(stop, due)
    return stop


@inlined
def is_over(state: np.void) -> bool:
    if state["win_count"] and judge(state):
        return True
    living, coming = numbers_in(state, "living"), numbers_in(state, "coming")
    first_stands, second_stands = living[0] + coming[0] > 0, living[1] + coming[1] > 0
    if first_stands and second_stands:
        return state["time"] >= state["limit"] or state["cancelled"] != 0
    if first_stands or second_stands:
        state["winner"] = 0 if first_stands else 1
    return True


@inner
def list_survivors(state: np.void) -> None:
    for who in range(state["unit_count"]):
        unit = record_in(state, "units", who)
        survivor = record_at(state["survivors"], who, SURVIVOR)
        survivor["x"], survivor["y"], survivor["hp"] = unit["x"], unit["y"], unit["hp"]


@callback(callback_signature(STATE))
def play(state: np.void, _first: int, _second: int, _third: int) -> int:
    reset(state)
    admit(state)
    # A recording needs every round of a cycle.
    may_skip = state["shortcuts"] and not state["reads_clock"] and not state["event_capacity"]
    while True:
        decide_all(state)
        if may_skip:
            skip_cycles(state)
        state["has_changed"] = False
        # The first test of the `win` lines is at tick 1, whether or not anything happens then.
        state["time"] = next_stop(state) if state["time"] else 1
        resolve(state)
        if state["held_back"] or state["time"] >= state["next_arrival"]:
            admit(state)
        if is_over(state):
            break
    if state["survivors"]:
        list_survivors(state)
    return 0
