"""All that an effect can change, and how the changes of two sides at one moment are merged.

In a file with effects, a unit's last variable is its exact hit points. Its `hp` has them rounded
up, which is all that the rest of the engine needs.
"""

import numpy as np

from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.outside.recording import note
from warlang.runtime.worlds.grid.state.board import type_of
from warlang.runtime.worlds.grid.state.units import hp_index, lift
from warlang.runtime.worlds.referee import record

LARGEST = 1e100  # as for products, so that no sum of variables is ever infinite
FLOAT_ERROR = 1e-6  # as a share of a change. Without it, ten tenths would leave a unit alive
# The flags of a CHANGE: a bit for each side that has used `=`, and whether it is in `changed`.
ASSIGNED_BY_BOTH, LISTED = 3, 4


@inlined
def exact_hp(state: np.void, who: int) -> float:
    return numbers_in(state, "variables")[hp_index(state, who)]


@inlined
def write(state: np.void, at: int, value: float, is_assigned: bool) -> None:
    variables, change = numbers_in(state, "variables"), record_in(state, "changes", at)
    if not change["flags"]:
        change["before"] = change["first_sides"] = variables[at]
        numbers_in(state, "changed")[state["changed_count"]] = at
        state["changed_count"] += 1
    change["flags"] |= LISTED | is_assigned << state["turn"]
    variables[at] = value


@inner
def allowed_hp(state: np.void, unit: np.void, old: float, new: float) -> float:
    """Nothing heals a unit past `max_hp`."""
    nearest = np.floor(new + 0.5)
    new = nearest if abs(new - nearest) < FLOAT_ERROR * min(abs(new - old), 1.0) else new
    return min(max(new, 0.0), max(type_of(state, unit)["hp"], old))


@inner
def change_hp(state: np.void, who: int, value: float) -> None:
    """Of a living unit."""
    unit, old = record_in(state, "units", who), exact_hp(state, who)
    value = allowed_hp(state, unit, old, value)
    write(state, hp_index(state, who), value, False)
    unit["hp"] = np.ceil(value)
    state["has_changed"] |= value != old
    if not value:
        numbers_in(state, "dying")[state["dying_count"]] = who
        state["dying_count"] += 1


@inlined
def set_hp(state: np.void, who: int, value: float) -> None:
    unit = record_in(state, "units", who)
    shown = unit["hp"]
    if shown:
        change_hp(state, who, value)
        if rarely(state["event_capacity"] != 0) and unit["hp"] != shown:
            note(state, Event.HIT_POINTS.value, unit["id"], unit["hp"], 0, 0, 0)


@inlined
def set_variable(state: np.void, who: int, index: int, value: float, is_assigned: bool) -> None:
    at, value = who * state["variable_count"] + index, min(max(value, -LARGEST), LARGEST)
    if rarely(state["event_capacity"] != 0) and value != numbers_in(state, "variables")[at]:
        unit_id = record_in(state, "units", who)["id"]
        record(state, Event.VARIABLE.value, unit_id, (float(index), value))
    write(state, at, value, is_assigned)


@inlined
def set_aside(state: np.void) -> None:
    """Undo the first side's changes, so that the second finds the game as the first did."""
    variables = numbers_in(state, "variables")
    for index in range(state["changed_count"]):
        at = numbers_in(state, "changed")[index]
        change, who = record_in(state, "changes", at), at // state["variable_count"]
        change["first_sides"], variables[at] = variables[at], change["before"]
        if at == hp_index(state, who):
            record_in(state, "units", who)["hp"] = np.ceil(variables[at])


@inlined
def merge_changes(state: np.void) -> None:
    """Add the first side's changes to the second's, in a way that favours neither."""
    variables = numbers_in(state, "variables")
    for index in range(state["changed_count"]):
        at = numbers_in(state, "changed")[index]
        change, (who, number) = record_in(state, "changes", at), divmod(at, state["variable_count"])
        unit, is_hp = record_in(state, "units", who), at == hp_index(state, who)
        before, first, second = change["before"], change["first_sides"], variables[at]
        is_shared = first != before and second != before
        if not is_shared:
            value = second if first == before else first
        elif is_hp:
            total = first + second - before if first and second else 0.0  # none heals the dead
            value = allowed_hp(state, unit, before, total)
        elif change["flags"] & ASSIGNED_BY_BOTH == ASSIGNED_BY_BOTH:
            value = max(first, second)
        else:
            value = min(max(first + second - before, -LARGEST), LARGEST)
        variables[at], change["flags"], state["affected_at"] = value, 0, state["time"]
        if is_hp:
            unit["hp"] = np.ceil(value)
        # A recording has each side's result, so it must end on the true one.
        if state["event_capacity"] and is_shared and value != second:
            if is_hp:
                note(state, Event.HIT_POINTS.value, unit["id"], unit["hp"], 0, 0, 0)
            else:
                record(state, Event.VARIABLE.value, unit["id"], (float(number), value))
        if is_hp and not value:
            lift(state, who)
    state["changed_count"] = 0
