"""Takes up a game in progress that is played elsewhere, and tells what its units then choose."""

import numpy as np

from warlang.runtime.native.jit import inlined, kernel
from warlang.runtime.native.memory import call, numbers_in, record_in
from warlang.runtime.worlds.grid.outside.commands import COMMAND, begin_order, is_on_map, length_of
from warlang.runtime.worlds.grid.rules.upkeep import CLEAR
from warlang.runtime.worlds.grid.state.board import cell_at
from warlang.runtime.worlds.grid.state.layout import EMPTY, MAKING, STEPPING, WAITING, int32_fields
from warlang.runtime.worlds.grid.state.units import place
from warlang.runtime.worlds.setup import NO_SQUAD

# A unit of a game in progress. If it is busy, its order began at `issued`.
POSITION = np.dtype(
    [
        *int32_fields("side", "type", "role", "squad", "x", "y", "hp", "load", "cursor", "issued"),
        ("command", COMMAND),
    ]
)


@inlined
def fits_board(state: np.void, command: np.void) -> bool:
    x, y = command["x"], command["y"]
    if not is_on_map(state, x, y):
        return False
    claims = command["order"] == STEPPING or command["order"] == MAKING
    return not claims or numbers_in(state, "cells")[cell_at(state, x, y)] == EMPTY


@kernel
def load_position(states: np.ndarray, time: int, units: np.ndarray, by_age: np.ndarray) -> None:
    """Make the one STATE a game in progress, but for its `stock`. Its chance goes on as it was.

    `units` has a POSITION for each, in unit order, and `by_age` the indices of those that are
    busy, oldest order first. They must fit `unit_room`, on distinct open cells. An order for a cell
    that it cannot have becomes a wait.
    """
    state = states[0]
    stream = state["stream"]
    call(state["upkeep"], state, CLEAR, 0, 0)
    state["time"], state["stream"] = time, stream
    state["unit_count"] = state["next_id"] = len(units)
    arrival = record_in(state, "arrivals", state["placed_count"])
    for who, given in enumerate(units):
        arrival["unit"], arrival["side"], arrival["type"] = who, given["side"], given["type"]
        arrival["role"], arrival["squad"] = given["role"], given["squad"]
        arrival["hp"], arrival["load"] = given["hp"], given["load"]
        place(state, arrival, who, given["x"], given["y"])
        record_in(state, "units", who)["cursor"] = given["cursor"]
    for who in by_age:
        unit, command = record_in(state, "units", who), units[who]["command"]
        if unit["squad"] != NO_SQUAD:
            due = max(units[who]["issued"] + length_of(state, unit, command), time + 1)
            order = command["order"] if fits_board(state, command) else WAITING
            begin_order(state, who, order, command, due)
            unit["issued"] = units[who]["issued"]
    state["claim_count"], state["stop"], state["alarm"] = 0, time + 1, 0


@kernel
def read_position(states: np.ndarray, units: np.ndarray) -> None:
    """Bring the `cursor` and the `command` of each POSITION that was loaded up to date."""
    for who, given in enumerate(units):
        unit, command = record_in(states[0], "units", who), given["command"]
        given["cursor"], command["order"] = unit["cursor"], unit["order"]
        command["x"], command["y"] = unit["aim_x"], unit["aim_y"]
        is_making = unit["order"] == MAKING
        command["amount"] = unit["product"] if is_making else unit["due"] - unit["issued"]
