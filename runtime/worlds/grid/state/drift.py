"""Drift: in each game, a side's unit types take a little more or less time than is stated."""

import numpy as np

from warlang.runtime.chance import fraction_of, subkey
from warlang.runtime.native.bits import int64
from warlang.runtime.native.jit import inlined, inner, kernel
from warlang.runtime.native.memory import record_in

DRIFT_PURPOSE = 7
# The times of a type, by number. Those of its abilities follow.
TIMES = ("move", "attack", "harvest", "made_in")
MOVE_TIME, ATTACK_TIME, HARVEST_TIME, MAKING_TIME, ABILITY_TIME = range(len(TIMES) + 1)
ROUNDING = 1e-9  # a tenth of 30 is 3, though as floats it may be a little less


@inner
def draw_time(seed: np.uint64, drift: float, side: int, type: int, time: int, ticks: int) -> int:
    reach = max(int(ticks * drift + ROUNDING), 1)
    shortest = max(ticks - reach, 1)
    key = subkey(subkey(seed, DRIFT_PURPOSE), (time * 2 + side) << 32 | type)
    return shortest + int(fraction_of(key) * (ticks + reach - shortest + 1))


@inlined
def drifted(state: np.void, side: int, type: int, time: int, ticks: int) -> int:
    """What one of the type's times comes to in this game. One that it lacks stays 0."""
    if state["drift"] and ticks:
        seed, drift = state["seed"], state["drift"]
        return draw_time(seed, drift, int64(side), int64(type), int64(time), int64(ticks))
    return int64(ticks)


@kernel
def draw_times(
    seeds: np.ndarray, drift: float, side: int, type: int, time: int, ticks: np.ndarray
) -> None:
    """Replace the stated `ticks` of each game with those that it draws."""
    for game in range(len(seeds)):
        ticks[game] = draw_time(seeds[game], drift, side, type, time, ticks[game])


@inlined
def harvest_ticks(state: np.void, unit: np.void) -> int:
    stated = record_in(state, "types", unit["type"])["harvest"]
    return drifted(state, unit["side"], unit["type"], HARVEST_TIME, stated)


@inlined
def making_ticks(state: np.void, side: int, product: int) -> int:
    return drifted(state, side, product, MAKING_TIME, record_in(state, "types", product)["made_in"])
