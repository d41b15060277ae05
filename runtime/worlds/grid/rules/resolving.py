"""Carries out the orders that are due."""

import numpy as np

from warlang.runtime.chance import below
from warlang.runtime.native.bits import int64
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import call, numbers_in, record_in
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.outside.recording import note, note_strike
from warlang.runtime.worlds.grid.rules.resting import has_stepped
from warlang.runtime.worlds.grid.state.board import release
from warlang.runtime.worlds.grid.state.layout import NOBODY, STEPPING, STRIKING, WAITING
from warlang.runtime.worlds.grid.state.units import lift
from warlang.runtime.worlds.grid.state.wheel import schedule, set_free, take_slot


@inlined
def resolve(state: np.void) -> None:
    """Oldest first, even those of a unit that was killed earlier in this tick."""
    if rarely(state["resolve_with_effects"] != 0):
        call(state["resolve_with_effects"], state, 0, 0, 0)
        return
    following = take_slot(state, state["time"])
    while following != NOBODY:
        who, unit = following, record_in(state, "units", following)
        following = int64(unit["next"])
        if is_due(state, who, unit):
            carry_out(state, who, unit)


@inlined
def is_due(state: np.void, who: int, unit: np.void) -> bool:
    """An order that is due at a later turn of the wheel goes back into it."""
    if rarely(unit["due"] != state["time"]):
        if unit["hp"]:
            schedule(state, who, unit["due"])
        return False
    return True


@inlined
def carry_out(state: np.void, who: int, unit: np.void) -> None:
    if unit["order"] == STEPPING:
        finish_step(state, who, unit)
    elif unit["order"] == STRIKING:
        land_strike(state, unit)
    elif unit["order"] != WAITING:
        call(state["finish_work"], state, who, 0, 0)
    if unit["hp"]:
        set_free(state, who, unit["side"])


@inlined
def finish_step(state: np.void, who: int, unit: np.void) -> None:
    if rarely(state["has_fog"] != 0):
        call(state["watch"], state, who, -1, True)
    release(state, unit["cell"], unit["word"], unit["x"], unit["y"])
    x, y, cell, word = unit["aim_x"], unit["aim_y"], unit["aim"], unit["aim_word"]
    unit["x"], unit["y"], unit["cell"], unit["word"], unit["order"] = x, y, cell, word, WAITING
    numbers_in(state, "cells")[cell] = who
    has_stepped(state, who, unit)
    if rarely(state["event_capacity"] != 0):
        note(state, Event.MOVE.value, unit["id"], x, y, 0, 0)


@inlined
def draw_damage(state: np.void, unit: np.void) -> int:
    damage = int64(unit["damage"])
    if rarely(unit["max_damage"] > damage):
        damage += below(state, unit["max_damage"] - damage + 1)
    return damage


@inlined
def land_strike(state: np.void, unit: np.void) -> None:
    hit, unit["order"], is_killed = numbers_in(state, "cells")[unit["aim"]], WAITING, False
    if hit >= 0:
        victim = record_in(state, "units", hit)
        victim["hp"] = max(victim["hp"] - draw_damage(state, unit), 0)
        is_killed, state["has_changed"] = victim["hp"] == 0, True
        state["affected_at"] = state["time"]
        if state["win_count"]:
            state["alarm"] = 0
    if rarely(state["event_capacity"] != 0):
        note_strike(state, unit, hit)
    if rarely(is_killed):
        lift(state, hit)
