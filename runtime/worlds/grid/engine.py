"""Plays one game in the grid world."""

import numpy as np

from warlang.runtime.native.jit import callback, inlined
from warlang.runtime.native.memory import call, callback_signature, record_at, record_in
from warlang.runtime.worlds.game import SURVIVOR, Arena
from warlang.runtime.worlds.grid.cycles import looks_familiar
from warlang.runtime.worlds.grid.layout import STATE
from warlang.runtime.worlds.grid.orders import decide_all, resolve
from warlang.runtime.worlds.grid.paths import find_path
from warlang.runtime.worlds.grid.preparation import lay_out
from warlang.runtime.worlds.grid.upkeep import attend
from warlang.runtime.worlds.grid.wheel import next_due
from warlang.runtime.worlds.setup import Setup


def prepare(setup: Setup) -> Arena:
    arena = lay_out(setup)
    arena.state["search"], arena.state["attend"] = find_path.address, attend.address
    return arena


@inlined
def list_survivors(state: np.void) -> None:
    for who in range(state["unit_count"]):
        unit = record_in(state, "units", who)
        survivor = record_at(state["survivors"], who, SURVIVOR)
        survivor["x"], survivor["y"], survivor["hp"] = unit["x"], unit["y"], unit["hp"]


@callback(callback_signature(STATE))
def play(state: np.void, _first: int, _second: int, _third: int) -> int:
    """Most ticks hold nothing but orders. All else waits for the alarm, which `attend` sets."""
    call(state["attend"], state, True, 0, 0)
    while True:
        decide_all(state)
        state["time"] = min(next_due(state), state["stop"])
        resolve(state)
        needs_attention = state["time"] >= state["alarm"] or looks_familiar(state)
        if needs_attention and call(state["attend"], state, False, 0, 0):
            break
    if state["survivors"]:
        list_survivors(state)
    return 0
