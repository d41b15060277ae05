"""Puts units on the board, and takes them off."""

import numpy as np

from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import cold, inlined, inner
from warlang.runtime.native.memory import call, numbers_in, record_in
from warlang.runtime.worlds.game import FINISHED
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.outside.recording import note, note_arrival
from warlang.runtime.worlds.grid.state.board import (
    block,
    cell_at,
    has_claim,
    mark_claim,
    move_to,
    release,
    unmark_claim,
)
from warlang.runtime.worlds.grid.state.drift import ATTACK_TIME, MOVE_TIME, drifted
from warlang.runtime.worlds.grid.state.layout import MAKING, NEVER, NOT_HELD, STEPPING, WAITING
from warlang.runtime.worlds.grid.state.nearest import FAR_AWAY, plot
from warlang.runtime.worlds.grid.state.wheel import set_free, unset_free
from warlang.runtime.worlds.referee import entry_of
from warlang.runtime.worlds.setup import CIVILIAN, NO_SQUAD


@inlined
def add_owned(state: np.void, side: int, unit_type: int, change: int) -> None:
    numbers_in(state, "owned")[side * state["type_count"] + unit_type] += change


@inlined
def hp_index(state: np.void, who: int) -> int:
    """Where `variables` has its exact hit points, in a file with effects."""
    return (who + 1) * state["variable_count"] - 1


@inner
def place(state: np.void, arrival: np.void, unit_id: int, x: int, y: int) -> None:
    """Put a unit on a free cell. It decides at once."""
    who, side, cell = arrival["unit"], arrival["side"], cell_at(state, x, y)
    unit, stats = record_in(state, "units", who), record_in(state, "types", arrival["type"])
    move_to(state, unit, x, y)
    unit["hp"], unit["load"], unit["cursor"] = arrival["hp"], arrival["load"], FINISHED
    unit["order"], unit["clashes"], unit["due"], unit["issued"] = WAITING, 0, state["time"], -1
    may_go_direct = stats["move"] and state["shortcuts"] and not state["has_slow_ground"]
    unit["direct_reach"] = 1 if may_go_direct else -1
    unit["area"], unit["id"], unit["side"] = numbers_in(state, "areas")[cell], unit_id, side
    unit["type"], unit["role"], unit["squad"] = arrival["type"], arrival["role"], arrival["squad"]
    unit["damage"], unit["max_damage"] = stats["damage"], stats["max_damage"]
    unit["range"] = stats["range"] * (side != CIVILIAN)  # Nobody could strike back.
    unit["held"], unit["stood"] = NOT_HELD, 0
    unit["move"] = drifted(state, side, unit["type"], MOVE_TIME, stats["move"])
    unit["attack"] = drifted(state, side, unit["type"], ATTACK_TIME, stats["attack"])
    quickest = numbers_in(state, "quickest_steps")
    quickest[side], unit["rests_until"] = min(quickest[side], unit["move"] or NEVER), 0
    state["longest_range"] = max(state["longest_range"], unit["range"])
    count, first = state["variable_count"], numbers_in(state, "first_variables")
    for index in range(count):
        numbers_in(state, "variables")[who * count + index] = first[unit["type"] * count + index]
    if state["resolve_with_effects"]:
        numbers_in(state, "variables")[hp_index(state, who)] = unit["hp"]
    first_of, end_of = numbers_in(state, "first_of"), numbers_in(state, "end_of")
    first_of[side], end_of[side] = min(first_of[side], who), max(end_of[side], who + 1)
    show(state, who, unit)
    add_owned(state, side, unit["type"], 1)
    state["has_changed"], state["woken_at"] = True, state["time"]
    if unit["squad"] != NO_SQUAD:
        unit["entry"] = entry_of(state, unit["squad"])
        set_free(state, who, side)
    if state["has_fog"]:
        call(state["watch"], state, who, 1, 0)
    if rarely(state["event_capacity"] != 0):
        note_arrival(state, unit)


@inlined
def show(state: np.void, who: int, unit: np.void) -> None:
    """Enter a unit wherever the engine or a primitive looks for one."""
    roster, side = numbers_in(state, "roster"), unit["side"]
    block(state, unit["cell"], unit["word"], unit["x"], unit["y"], who)
    if has_claim(unit):
        mark_claim(state, who, unit)
    plot(state, who, side, unit["x"], unit["y"])
    start = side * state["unit_room"]
    at = start + numbers_in(state, "living")[side]
    while at > start and roster[at - 1] > who:
        roster[at] = roster[at - 1]
        at -= 1
    roster[at] = who
    numbers_in(state, "living")[side] += 1


@inlined
def conceal(state: np.void, who: int, unit: np.void) -> None:
    """Undo `show`, but leave the unit's claim. It is quickest for a side's last unit."""
    roster, side = numbers_in(state, "roster"), unit["side"]
    release(state, unit["cell"], unit["word"], unit["x"], unit["y"])
    plot(state, who, side, FAR_AWAY, FAR_AWAY)
    numbers_in(state, "living")[side] -= 1
    at = side * state["unit_room"] + numbers_in(state, "living")[side]
    moved = roster[at]
    while moved != who:
        at -= 1
        moved, roster[at] = roster[at], moved


@inlined
def promise(state: np.void, unit: np.void, change: int) -> None:
    """Count what the unit is making, with a `change` of 1, or with -1 stop counting it."""
    side, cost = unit["side"], record_in(state, "types", unit["product"])["cost"]
    numbers_in(state, "making")[side] += change
    numbers_in(state, "promised")[side] += change * cost
    add_owned(state, side, unit["product"], change)


@inlined
def drop_order(state: np.void, unit: np.void) -> None:
    """Turn the unit's order into a wait. It stays in the wheel."""
    if has_claim(unit):
        unmark_claim(state, unit)
    if unit["order"] == MAKING:
        promise(state, unit, -1)
    unit["order"] = WAITING


@cold
def lift(state: np.void, who: int) -> None:
    """Take a unit off the board. Only an order that is due now is still carried out."""
    unit = record_in(state, "units", who)
    conceal(state, who, unit)
    if unit["due"] > state["time"] or unit["order"] == STEPPING:
        drop_order(state, unit)
    if unit["squad"] != NO_SQUAD:
        unset_free(state, who, unit["side"])
    add_owned(state, unit["side"], unit["type"], -1)
    unit["hp"], state["has_changed"], state["alarm"], state["woken_at"] = 0, True, 0, state["time"]
    if state["has_fog"]:
        call(state["watch"], state, who, -1, 0)
    if rarely(state["event_capacity"] != 0):
        note(state, Event.DEATH.value, unit["id"], unit["x"], unit["y"], 0, 0)
