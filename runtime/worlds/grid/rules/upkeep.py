"""All that a game needs besides its orders: a start, arrivals, an end, and when to look again."""

import numpy as np

from warlang.runtime.native.bits import NONE
from warlang.runtime.native.jit import callback, inlined
from warlang.runtime.native.memory import call, callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.outside.recording import note
from warlang.runtime.worlds.grid.rules.arrivals import admit, sort_arrivals, takes_part
from warlang.runtime.worlds.grid.rules.cycles import forget, skip_cycles
from warlang.runtime.worlds.grid.rules.resting import forget_changes
from warlang.runtime.worlds.grid.state.areas import survey
from warlang.runtime.worlds.grid.state.layout import NEVER, NO_CELL, NOBODY, OWNERS, STATE
from warlang.runtime.worlds.grid.state.units import lift
from warlang.runtime.worlds.grid.vocabulary import MAX_DEAD
from warlang.runtime.worlds.referee import NOT_HOLDING, begin, is_cancelled, judge, judge_survival
from warlang.runtime.worlds.setup import NEUTRAL, Reason

CANCEL_CHECK_TICKS = 256  # the longest that a cancelled game runs on

# What `upkeep` is asked to do.
CLEAR = 0  # begin a game with an empty board
START = 1  # begin a game
FINISH_TICK = 2  # whose orders are resolved
FINISH_TICK_AND_SKIP = 3  # the same, if controllers will give every order from now on


@inlined
def clear(state: np.void) -> None:
    """Lift what the last game left, which costs less than clearing the map."""
    if not state["is_surveyed"]:
        survey(state)
    capacity, state["event_capacity"] = state["event_capacity"], 0
    begin(state)
    for who in range(state["unit_count"] - 1, -1, -1):
        if record_in(state, "units", who)["hp"]:
            lift(state, who)
    state["event_capacity"] = capacity
    # Lifting took off what this game's costs and sights would have added, not the last game's.
    numbers_in(state, "promised")[0] = numbers_in(state, "promised")[1] = 0
    for cell in range(2 * state["cell_count"] * state["has_fog"]):
        numbers_in(state, "watchers")[cell] = 0
    for side in range(OWNERS):
        numbers_in(state, "coming")[side] = 0
        numbers_in(state, "first_of")[side], numbers_in(state, "end_of")[side] = NEVER, 0
    state["unit_count"] = state["next_id"] = state["arrived"] = state["placed_count"]
    state["next_arrival"], state["held_back"], state["clash_turn"] = NEVER, 0, 0
    state["busy_slots"], state["claim_count"], state["win_horizon"] = NONE, 0, NEVER
    forget(state, NEVER)
    forget_changes(state)


@inlined
def deploy(state: np.void) -> None:
    state["arrived"], state["next_arrival"] = 0, 0
    if state["has_drawn_arrivals"]:
        sort_arrivals(state)
    for index in range(state["placed_count"]):
        arrival = record_in(state, "arrivals", index)
        if takes_part(state, arrival):
            numbers_in(state, "coming")[arrival["side"]] += 1
        elif state["event_capacity"]:
            note(state, Event.LEFT_OUT.value, arrival["unit"], 0, 0, 0, 0)
    for side in range(NEUTRAL):
        stock = numbers_in(state, "stock")[side] = numbers_in(state, "first_stock")[side]
        if stock and state["event_capacity"]:
            note(state, Event.STOCK.value, NOBODY, side, stock, 0, 0)
        numbers_in(state, "last_buildings")[side] = numbers_in(state, "origins")[side] = NO_CELL
    for cell in range(2 * state["cell_count"] * state["has_fog"]):
        numbers_in(state, "explored")[cell] = False


@inlined
def is_won(state: np.void) -> bool:
    """Test the `win` lines, and keep the time at which the clock alone can change one."""
    horizon, state["horizon"] = state["horizon"], NEVER
    has_ended = judge(state)
    state["win_horizon"], state["horizon"] = state["horizon"], min(horizon, state["horizon"])
    return has_ended


@inlined
def is_over(state: np.void) -> bool:
    if state["win_count"] and is_won(state):
        return True
    living, coming = numbers_in(state, "living"), numbers_in(state, "coming")
    if judge_survival(state, living[0] + coming[0] > 0, living[1] + coming[1] > 0):
        return True
    if state["time"] < state["limit"]:
        return is_cancelled(state)
    for who in range(state["unit_count"]):
        unit = record_in(state, "units", who)
        if unit["hp"] and unit["clashes"] & (unit["clashes"] - 1):
            state["reason"] = Reason.STANDOFF.value
    return True


@inlined
def count_dead(state: np.void) -> int:
    """Of the units that were made."""
    dead = 0
    for who in range(state["placed_count"], state["unit_count"]):
        dead += record_in(state, "units", who)["hp"] == 0
    return dead


@inlined
def set_alarm(state: np.void) -> None:
    time = state["time"]
    stop = min(state["next_arrival"], state["limit"], max(state["win_horizon"], time + 1))
    for line in range(state["win_count"]):
        due = numbers_in(state, "win_due")[line]
        stop = stop if due == NOT_HOLDING else min(stop, due)
    for timer in range(state["timer_count"]):
        period = numbers_in(state, "periods")[timer]
        stop = min(stop, time + period - time % period)
    # The `win` lines are first tested at tick 1, whether or not anything happens then.
    if time == 0 or state["judges_every_tick"] or not state["shortcuts"]:
        stop = time + 1
    state["stop"] = stop
    state["alarm"] = min(stop, state["remember_next"], time + CANCEL_CHECK_TICKS)
    # Any step may free a cell for a unit that is held back.
    if state["held_back"]:
        state["alarm"] = 0


@callback(callback_signature(STATE))
def upkeep(state: np.void, task: int, _second: int, _third: int) -> int:
    """Return whether the game is over."""
    if task <= START:
        clear(state)
    if task == START:
        deploy(state)
    if task > START and state["timer_count"]:
        call(state["run_timers"], state, 0, 0, 0)
    if state["held_back"] or state["time"] >= state["next_arrival"]:
        admit(state)
    if state["remember_enemies"]:
        call(state["remember_enemies"], state, task <= START, 0, 0)
    if task <= START and state["win_count"]:
        call(state["referee"], state, 0, 0, 0)  # No line wins at tick 0, but the watches begin.
    if task > START and is_over(state):
        return True
    if state["unit_count"] - state["placed_count"] >= MAX_DEAD and count_dead(state) >= MAX_DEAD:
        call(state["compact_units"], state, 0, 0, 0)
    # A recording needs every round of a cycle.
    if task == FINISH_TICK or not state["shortcuts"] or state["event_capacity"]:
        forget(state, NEVER)
    else:
        skip_cycles(state)
    state["has_changed"] = False
    set_alarm(state)
    return False
