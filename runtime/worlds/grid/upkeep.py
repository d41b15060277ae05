"""All that a game needs besides its orders: a start, arrivals, an end, and when to look again."""

import numpy as np

from warlang.runtime.native.bits import NONE
from warlang.runtime.native.jit import callback, inlined
from warlang.runtime.native.memory import callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid.arrivals import admit, lift
from warlang.runtime.worlds.grid.cycles import forget, skip_cycles
from warlang.runtime.worlds.grid.layout import NEVER, STATE
from warlang.runtime.worlds.grid.terrain import survey
from warlang.runtime.worlds.referee import NOT_HOLDING, begin, judge, judge_survival
from warlang.runtime.worlds.setup import Reason

PATROL_TICKS = 256  # the longest that a cancelled game runs on


@inlined
def reset(state: np.void) -> None:
    """Lift what the last game left, which costs less than clearing the map."""
    if not state["is_surveyed"]:
        survey(state)
    begin(state)
    forget(state, NEVER)
    for who in range(state["unit_count"]):
        if record_in(state, "units", who)["hp"]:
            lift(state, who)
        numbers_in(state, "free_units")[who >> 6] = NONE
    starts = numbers_in(state, "roster_start")
    for side in range(2):
        numbers_in(state, "living")[side] = 0
        numbers_in(state, "coming")[side] = starts[side + 1] - starts[side]
    state["arrived"], state["next_arrival"], state["held_back"] = 0, 0, 0
    state["busy_slots"], state["clash_turn"] = NONE, 0


@inlined
def is_over(state: np.void) -> bool:
    if state["win_count"] and judge(state):
        return True
    living, coming = numbers_in(state, "living"), numbers_in(state, "coming")
    if judge_survival(state, living[0] + coming[0] > 0, living[1] + coming[1] > 0):
        return True
    if state["time"] < state["limit"]:
        return state["cancelled"] != 0
    for who in range(state["unit_count"]):
        unit = record_in(state, "units", who)
        if unit["hp"] and unit["clashes"] & (unit["clashes"] - 1):
            state["reason"] = Reason.STANDOFF.value
    return True


@inlined
def set_alarm(state: np.void) -> None:
    time, stop = state["time"], min(state["next_arrival"], state["limit"])
    for line in range(state["win_count"]):
        due = numbers_in(state, "win_due")[line]
        stop = stop if due == NOT_HOLDING else min(stop, due)
    # The `win` lines are first tested at tick 1, whether or not anything happens then.
    if time == 0 or state["judges_every_tick"] or not state["shortcuts"]:
        stop = time + 1
    state["stop"], state["alarm"] = stop, min(stop, state["remember_next"], time + PATROL_TICKS)
    # Any step may free a cell for a unit that is held back, or decide a `win` line.
    if state["held_back"] or state["judges_moves"]:
        state["alarm"] = 0


@callback(callback_signature(STATE))
def attend(state: np.void, is_start: int, _second: int, _third: int) -> int:
    """Begin a game, or finish a tick whose orders are resolved. Return whether the game is over."""
    if is_start:
        reset(state)
    if state["held_back"] or state["time"] >= state["next_arrival"]:
        admit(state)
    if not is_start and is_over(state):
        return True
    # A recording needs every round of a cycle.
    if state["shortcuts"] and not state["reads_clock"] and not state["event_capacity"]:
        skip_cycles(state)
    state["has_changed"] = False
    set_alarm(state)
    return False
