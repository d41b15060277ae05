"""All that an effect can change."""

import numpy as np

from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.outside.recording import note
from warlang.runtime.worlds.grid.state.board import type_of
from warlang.runtime.worlds.referee import record

LARGEST = 1e100  # as for products, so that no sum of variables is ever infinite


@inlined
def set_hp(state: np.void, who: int, value: float) -> None:
    """To the nearest whole number. Nothing heals a unit past `max_hp`, or once it is dead."""
    unit = record_in(state, "units", who)
    hp = int(min(max(value + 0.5, 0.0), max(type_of(state, unit)["hp"], unit["hp"])))
    if unit["hp"] and hp != unit["hp"]:
        unit["hp"], state["has_changed"] = hp, True
        if not hp:
            numbers_in(state, "dying")[state["dying_count"]] = who
            state["dying_count"] += 1
        if rarely(state["event_capacity"] != 0):
            note(state, Event.HIT_POINTS.value, unit["id"], hp, 0, 0, 0)


@inlined
def set_variable(state: np.void, who: int, index: int, value: float) -> None:
    value = min(max(value, -LARGEST), LARGEST)
    variables, at = numbers_in(state, "variables"), who * state["variable_count"] + index
    before, variables[at] = variables[at], value
    if rarely(state["event_capacity"] != 0) and value != before:
        unit_id = record_in(state, "units", who)["id"]
        record(state, Event.VARIABLE.value, unit_id, (float(index), value, 0.0, 0.0, 0.0, 0.0))
