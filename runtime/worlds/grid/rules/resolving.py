"""Carries out the orders that are due."""

import numpy as np

from warlang.runtime.chance import below
from warlang.runtime.native.bits import int64
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import call, numbers_in, record_in
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.outside.recording import note
from warlang.runtime.worlds.grid.state.board import release
from warlang.runtime.worlds.grid.state.layout import NOBODY, STEPPING, STRIKING, WAITING
from warlang.runtime.worlds.grid.state.nearest import plot
from warlang.runtime.worlds.grid.state.units import lift
from warlang.runtime.worlds.grid.state.wheel import schedule, set_free, take_slot


@inlined
def resolve(state: np.void) -> None:
    """Oldest first, even those of a unit that was killed earlier in this tick."""
    time = state["time"]
    following = take_slot(state, time)
    while following != NOBODY:
        who, unit = following, record_in(state, "units", following)
        following = int64(unit["next"])
        if rarely(unit["due"] != time):
            if unit["hp"]:
                schedule(state, who, unit["due"])
            continue
        if unit["order"] == STEPPING:
            finish_step(state, who, unit)
        elif unit["order"] == STRIKING and not numbers_in(state, "finish")[STRIKING]:
            land_strike(state, unit)
        elif unit["order"] != WAITING:
            call(numbers_in(state, "finish")[unit["order"]], state, who, 0, 0)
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
    if state["has_crowd"]:
        plot(state, who, unit["side"], x, y)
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
    hit, victim_id, left = numbers_in(state, "cells")[unit["aim"]], NOBODY, 0
    unit["order"] = WAITING
    if hit >= 0:
        victim, damage = record_in(state, "units", hit), draw_damage(state, unit)
        victim_id, left = int64(victim["id"]), max(victim["hp"] - damage, 0)
        victim["hp"], state["has_changed"] = left, True
        if state["win_count"]:
            state["alarm"] = 0
    if rarely(state["event_capacity"] != 0):
        note(state, Event.STRIKE.value, unit["id"], unit["aim_x"], unit["aim_y"], victim_id, left)
    if rarely(hit >= 0 and left == 0):
        lift(state, hit)
