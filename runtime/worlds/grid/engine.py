"""The grid world as `reset`, `decide`, `apply` and `advance`, and `play` as their loop."""

import numpy as np

from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import callback, inlined
from warlang.runtime.native.memory import call, callback_signature, record_at, record_in
from warlang.runtime.worlds.game import ABSENT, ADVANCE, APPLY, DECIDE, RESET, SURVIVOR
from warlang.runtime.worlds.grid.actions.manoeuvres import manoeuvre
from warlang.runtime.worlds.grid.paths.first_step import find_shortest, is_cut_off
from warlang.runtime.worlds.grid.paths.wavefront_finder import finder
from warlang.runtime.worlds.grid.preparation import prepare
from warlang.runtime.worlds.grid.rules.changes import exact_hp
from warlang.runtime.worlds.grid.rules.cycles import looks_familiar
from warlang.runtime.worlds.grid.rules.resolving import resolve
from warlang.runtime.worlds.grid.rules.turns import apply, decide, has_free_units
from warlang.runtime.worlds.grid.rules.upkeep import (
    FINISH_TICK,
    FINISH_TICK_AND_SKIP,
    START,
    upkeep,
)
from warlang.runtime.worlds.grid.state.layout import NEVER, STATE
from warlang.runtime.worlds.grid.state.wheel import next_due

__all__ = ["SERVICES", "play", "prepare", "step"]

SERVICES = (find_shortest, upkeep, manoeuvre, finder(1, 1), is_cut_off)


@inlined
def reset(state: np.void) -> None:
    call(state["upkeep"], state, START, 0, 0)


@inlined
def advance(state: np.void, until: int, task: int) -> bool:
    """Go to the next tick at which anything can happen, or `until`. Return whether it is the last.

    Most ticks hold nothing but orders. All else waits for the alarm, which `upkeep` sets.
    """
    if rarely(state["move_civilians"] != 0):
        call(state["move_civilians"], state, 0, 0, 0)
    state["time"], state["claim_count"] = min(next_due(state), state["stop"], until), 0
    resolve(state)
    needs_upkeep = state["time"] >= state["alarm"] or looks_familiar(state)
    return needs_upkeep and call(state["upkeep"], state, task, 0, 0) != 0


@inlined
def list_survivors(state: np.void) -> None:
    """Every unit that was placed, by its id, and then those that were made and still live."""
    count = 0
    for who in range(state["unit_count"]):
        unit = record_in(state, "units", who)
        if unit["hp"] or who < state["placed_count"]:
            survivor = record_at(state["survivors"], count, SURVIVOR)
            survivor["id"], survivor["side"] = unit["id"], unit["side"]
            survivor["type"], survivor["hp"] = unit["type"], unit["hp"]
            # Of a unit that never arrived, the rest is left from another game.
            lives = unit["hp"] > 0
            survivor["x"], survivor["y"] = unit["x"] * lives, unit["y"] * lives
            survivor["load"] = unit["load"] * lives
            if lives and state["resolve_with_effects"]:
                survivor["hp"] = exact_hp(state, who)
            count += 1
    for index in range(count, state["survivor_room"]):
        survivor = record_at(state["survivors"], index, SURVIVOR)
        survivor["id"], survivor["hp"] = ABSENT, 0


@callback(callback_signature(STATE))
def play(state: np.void, _first: int, _second: int, _third: int) -> int:
    reset(state)
    state["may_rest"] = state["shortcuts"] and not state["event_capacity"]
    while True:
        for side in range(2):
            if has_free_units(state, side) and decide(state, side):
                apply(state)
        if advance(state, NEVER, FINISH_TICK_AND_SKIP):
            break
    if state["survivors"]:
        list_survivors(state)
    return 0


@callback(callback_signature(STATE))
def step(state: np.void, phase: int, argument: int, _third: int) -> int:
    if phase == RESET:
        reset(state)
    elif phase == DECIDE:
        decide(state, argument)
    elif phase == APPLY:
        apply(state)
    elif phase == ADVANCE:
        return advance(state, argument, FINISH_TICK)
    else:
        list_survivors(state)
    return False
