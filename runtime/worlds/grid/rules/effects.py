"""Abilities and strikes whose effects are the scenario's own code.

That code changes the game only through `set_hp` and `set_variable`. Units that it kills stay on the
board until it returns, so no set changes under a loop.
"""

import numpy as np

from warlang.runtime.native.bits import int64
from warlang.runtime.native.jit import callback, inlined
from warlang.runtime.native.memory import call, callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid.actions.orders import begin_step, whole_reach, whole_ticks
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.outside.recording import note
from warlang.runtime.worlds.grid.paths.first_step import first_step
from warlang.runtime.worlds.grid.rules.resolving import draw_damage
from warlang.runtime.worlds.grid.state.board import aim_at, squared_distance
from warlang.runtime.worlds.grid.state.layout import NOBODY, STATE, USING, WAITING
from warlang.runtime.worlds.grid.state.units import lift
from warlang.runtime.worlds.setup import STRIKE_EFFECT


@callback(callback_signature(STATE))
def begin_ability(state: np.void, who: int, _second: int, _third: int) -> int:
    """Step towards range of the target, or begin. Return how long the order lasts."""
    unit, wanted = record_in(state, "units", who), record_in(state, "requests", 0)
    target, arguments = record_in(state, "units", wanted["target"]), numbers_in(wanted, "arguments")
    x, y, reach = target["x"], target["y"], whole_reach(arguments[2])
    if squared_distance(unit, x, y) > reach * reach:
        return begin_step(state, who, unit, first_step(state, who, x, y, reach))
    aim_at(state, unit, USING, x, y)
    unit["product"], unit["target"] = int(arguments[1]), wanted["target"]
    return whole_ticks(arguments[3])


@callback(callback_signature(STATE))
def finish_ability(state: np.void, who: int, _second: int, _third: int) -> int:
    unit = record_in(state, "units", who)
    unit["order"] = WAITING
    if unit["hp"] and unit["target"] != NOBODY and record_in(state, "units", unit["target"])["hp"]:
        if state["event_capacity"]:
            target = record_in(state, "units", unit["target"])
            x, y, ability = target["x"], target["y"], unit["product"]
            note(state, Event.ABILITY.value, unit["id"], x, y, target["id"], ability)
        take_effect(state, who, unit["target"], unit["product"])
        remove_dying(state)
    return 0


@callback(callback_signature(STATE))
def finish_strike(state: np.void, who: int, _second: int, _third: int) -> int:
    unit = record_in(state, "units", who)
    hit, victim_id, left = int64(numbers_in(state, "cells")[unit["aim"]]), NOBODY, 0
    unit["order"] = WAITING
    if hit >= 0:
        # While the effect runs, `me.damage` is what this strike has drawn.
        least, unit["damage"] = unit["damage"], draw_damage(state, unit)
        take_effect(state, who, hit, STRIKE_EFFECT)
        unit["damage"] = least
        victim = record_in(state, "units", hit)
        victim_id, left = int64(victim["id"]), int64(victim["hp"])
    if state["event_capacity"]:
        note(state, Event.STRIKE.value, unit["id"], unit["aim_x"], unit["aim_y"], victim_id, left)
    remove_dying(state)
    return 0


@inlined
def take_effect(state: np.void, who: int, target: int, effect: int) -> None:
    state["turn"] = record_in(state, "units", who)["side"]
    call(state["effects"], state, who, target, effect)
    if state["win_count"]:
        state["alarm"] = 0


@inlined
def remove_dying(state: np.void) -> None:
    for index in range(state["dying_count"]):
        lift(state, numbers_in(state, "dying")[index])
    state["dying_count"] = 0
