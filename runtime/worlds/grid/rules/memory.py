"""Under fog, where each unit was last seen by its enemy, and since when it has been lost.

Both are kept among the unit's variables, so cycles compare them and they move with the unit.
"""

import numpy as np

from warlang.runtime.native.jit import callback, inlined
from warlang.runtime.native.memory import callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid.cells import ABSENT, number_of
from warlang.runtime.worlds.grid.state.layout import NO_CELL, STATE
from warlang.runtime.worlds.setup import NEUTRAL

CELL, LOST_AT, VARIABLES = range(3)
NOT_LOST = 0  # No unit is lost at tick 0.


@inlined
def slot(state: np.void, who: int) -> int:
    return who * state["variable_count"] + state["memory_start"]


@inlined
def is_searched(state: np.void, side: int, cell: int) -> bool:
    for near in (cell, cell - 1, cell + 1, cell - state["stride"], cell + state["stride"]):
        content = numbers_in(state, "cells")[near]
        if content >= 0 and record_in(state, "units", content)["side"] == side:
            return True
    return False


@callback(callback_signature(STATE))
def remember_enemies(state: np.void, is_start: int, _second: int, _third: int) -> int:
    """Call it after each tick at which a unit has moved, arrived or died."""
    variables = numbers_in(state, "variables")
    for who in range(state["unit_count"]):
        unit, at = record_in(state, "units", who), slot(state, who)
        cell, lost_at = int(variables[at + CELL]), int(variables[at + LOST_AT])
        viewer, is_alive = 1 - unit["side"], unit["hp"] > 0 and unit["side"] < NEUTRAL
        if is_alive and numbers_in(state, "watchers")[viewer * state["cell_count"] + unit["cell"]]:
            cell, lost_at = unit["cell"], NOT_LOST
        elif is_start or cell == NO_CELL or (lost_at == NOT_LOST and not is_alive):
            cell, lost_at = NO_CELL, NOT_LOST
        elif lost_at == NOT_LOST:
            lost_at = state["time"]
        if lost_at != NOT_LOST and is_searched(state, viewer, cell):
            cell, lost_at = NO_CELL, NOT_LOST
        variables[at + CELL], variables[at + LOST_AT] = cell, lost_at
    return 0


@inlined
def size(state: np.void) -> int:
    return state["unit_count"] if state["remember_enemies"] else 0


@inlined
def lost_on(state: np.void, who: int) -> int:
    """The cell on which the deciding side has lost the unit, or NO_CELL."""
    variables, at = numbers_in(state, "variables"), slot(state, who)
    is_enemy = record_in(state, "units", who)["side"] == 1 - state["turn"]
    return (
        int(variables[at + CELL]) if is_enemy and variables[at + LOST_AT] != NOT_LOST else NO_CELL
    )


@inlined
def last_seen(state: np.void, who: int, unit_type: int) -> int:
    """A negative type is any."""
    is_wanted = unit_type < 0 or record_in(state, "units", who)["type"] == unit_type
    return number_of(state, lost_on(state, who)) if is_wanted else ABSENT


@inlined
def time_since_lost(state: np.void, cell: int) -> int:
    latest = NOT_LOST
    for who in range(size(state) if cell != NO_CELL else 0):
        if lost_on(state, who) == cell:
            latest = max(latest, int(numbers_in(state, "variables")[slot(state, who) + LOST_AT]))
    return ABSENT if latest == NOT_LOST else state["time"] - latest
