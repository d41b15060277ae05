"""Abilities, strikes and `every` blocks, in a file that has effects of its own.

Orders that began at one tick and end at one tick are simultaneous. Each side's effects then run on
the game as it was before the other's, and `changes` merges the results.
"""

import numpy as np

from warlang.runtime.native.bits import int64
from warlang.runtime.native.jit import callback, inlined
from warlang.runtime.native.memory import call, callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid.actions.marching import end_order
from warlang.runtime.worlds.grid.actions.orders import begin_step, march_to, whole_ticks
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.outside.recording import note, note_strike
from warlang.runtime.worlds.grid.paths.first_step import first_step
from warlang.runtime.worlds.grid.rules.changes import change_hp, exact_hp, merge_changes, set_aside
from warlang.runtime.worlds.grid.rules.resolving import carry_out, draw_damage, is_due
from warlang.runtime.worlds.grid.senses import living, phase
from warlang.runtime.worlds.grid.state.board import aim_at, squared_distance, whole_reach
from warlang.runtime.worlds.grid.state.drift import ABILITY_TIME, drifted
from warlang.runtime.worlds.grid.state.layout import (
    EMPTY,
    NO_REGION,
    NOBODY,
    STATE,
    STRIKING,
    USING,
    WAITING,
)
from warlang.runtime.worlds.grid.state.units import conceal, show
from warlang.runtime.worlds.grid.state.wheel import take_slot
from warlang.runtime.worlds.setup import CIVILIAN, FIRST_TIMER, NEUTRAL, STRIKE_EFFECT

ORDERS = 0  # in place of a timer's number: each unit's own order


@callback(callback_signature(STATE))
def begin_ability(state: np.void, who: int, _second: int, _third: int) -> int:
    """Step towards range of the target, or begin. Return how long the order lasts."""
    unit, wanted = record_in(state, "units", who), record_in(state, "requests", 0)
    target, arguments = record_in(state, "units", wanted["target"]), numbers_in(wanted, "arguments")
    x, y, reach = target["x"], target["y"], whole_reach(arguments[2])
    if squared_distance(unit, x, y) > reach * reach:
        if state["queues"]:
            return march_to(state, who, x, y, reach, NO_REGION)
        return begin_step(state, who, unit, first_step(state, who, x, y, reach))
    aim_at(state, unit, USING, x, y)
    unit["product"], unit["target"] = int(arguments[1]), wanted["target"]
    time = ABILITY_TIME + unit["product"]
    return drifted(state, unit["side"], unit["type"], time, whole_ticks(arguments[3]))


@callback(callback_signature(STATE))
def resolve_with_effects(state: np.void, _first: int, _second: int, _third: int) -> int:
    """As `resolve`, but of simultaneous orders, the strikes and abilities come first."""
    due, count, first = numbers_in(state, "due_units"), list_due(state), 0
    while first < count:
        issued, end = record_in(state, "units", due[first])["issued"], first + 1
        while end < count and record_in(state, "units", due[end])["issued"] == issued:
            end += 1
        land_together(state, first, end, ORDERS)
        for index in range(first, end):
            unit = record_in(state, "units", due[index])
            unit["order"] = WAITING if unit["order"] >= STRIKING else unit["order"]
            if state["queues"]:
                end_order(state, due[index], unit)
            carry_out(state, due[index], unit)
        first = end
    return 0


@callback(callback_signature(STATE))
def run_timers(state: np.void, _first: int, _second: int, _third: int) -> int:
    """Run each `every` block that is due, for all the units at once."""
    for timer in range(state["timer_count"]):
        count, period = 0, numbers_in(state, "periods")[timer]
        if phase(state, period):
            continue
        for who in range(state["unit_count"]):
            unit = record_in(state, "units", who)
            numbers_in(state, "due_units")[count] = who
            count += unit["hp"] > 0 and unit["side"] != NEUTRAL
        if state["event_capacity"]:
            note(state, Event.TIMER.value, NOBODY, period, 0, 0, 0)
        land_together(state, 0, count, FIRST_TIMER - timer)
    return 0


@inlined
def land_together(state: np.void, first: int, end: int, timer: int) -> None:
    """For these of the `due_units`. Civilians come after both sides."""
    for turn in range(3 if living(state, CIVILIAN) else 2):
        land_all(state, CIVILIAN if turn == 2 else turn, first, end, timer)
        if turn == 0:
            set_aside(state)
            continue
        if state["changed_count"] and state["win_count"]:
            state["alarm"] = 0
        merge_changes(state)


@inlined
def list_due(state: np.void) -> int:
    """An ability is lost only if its target died before this tick."""
    count, following = 0, take_slot(state, state["time"])
    while following != NOBODY:
        who, unit = following, record_in(state, "units", following)
        following = int64(unit["next"])
        if is_due(state, who, unit):
            numbers_in(state, "due_units")[count], target = who, unit["target"]
            count += 1
            if unit["order"] == USING and (
                target == NOBODY or not record_in(state, "units", target)["hp"]
            ):
                unit["order"] = WAITING
    return count


@inlined
def land_all(state: np.void, side: int, first: int, end: int, timer: int) -> None:
    """A unit that an effect kills stays until that ends, so that no set changes under a loop."""
    dying, state["turn"], state["dying_count"] = numbers_in(state, "dying"), side, 0
    for index in range(first, end):
        who, dead = numbers_in(state, "due_units")[index], state["dying_count"]
        unit = record_in(state, "units", who)
        if timer != ORDERS:
            if unit["side"] == side and unit["hp"]:
                call(state["effects"], state, who, who, timer)
        elif unit["side"] == side and unit["order"] == STRIKING:
            land_own_strike(state, who, unit)
        elif unit["side"] == side and unit["order"] == USING:
            land_ability(state, who, unit)
        for each in range(dead, state["dying_count"]):
            conceal(state, dying[each], record_in(state, "units", dying[each]))
    for each in range(state["dying_count"]):
        show(state, dying[each], record_in(state, "units", dying[each]))


@inlined
def land_ability(state: np.void, who: int, unit: np.void) -> None:
    target, ability = record_in(state, "units", unit["target"]), unit["product"]
    if state["event_capacity"]:
        x, y = target["x"], target["y"]
        note(state, Event.ABILITY.value, unit["id"], x, y, target["id"], ability)
    call(state["effects"], state, who, unit["target"], ability)


@inlined
def land_own_strike(state: np.void, who: int, unit: np.void) -> None:
    hit = int64(numbers_in(state, "cells")[unit["aim"]])
    if state["hits_target"]:
        target, hit = record_in(state, "units", max(unit["target"], 0)), EMPTY
        if unit["target"] != NOBODY and target["hp"]:
            hit = int64(unit["target"])
            aim_at(state, unit, STRIKING, target["x"], target["y"])
    if hit >= 0 and state["has_own_strike"]:
        # While the effect runs, `me.damage` is what this strike has drawn.
        least, unit["damage"] = unit["damage"], draw_damage(state, unit)
        call(state["effects"], state, who, hit, STRIKE_EFFECT)
        unit["damage"] = least
    elif hit >= 0:
        change_hp(state, hit, exact_hp(state, hit) - draw_damage(state, unit))
    if state["event_capacity"]:
        note_strike(state, unit, hit)
