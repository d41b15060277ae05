"""What the vocabulary's code calls. Nothing here changes the game, but for a draw."""

import numpy as np

from warlang.runtime.chance import uniform
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import record_in
from warlang.runtime.worlds.air.events import Radar
from warlang.runtime.worlds.air.geometry import angle_from_nose, heading_of, length
from warlang.runtime.worlds.air.state import NEVER, NO_THREAT, STATE

__all__ = ["STATE", "aircraft", "length", "uniform"]


@inlined
def aircraft(state: np.void, unit: int) -> np.void:
    return record_in(state, "aircraft", unit)


@inlined
def contact(state: np.void, me: int, index: int) -> np.int64:
    return np.int64(aircraft(state, me)["contacts"][np.uint64(index)])


@inlined
def heading(state: np.void, unit: int) -> float:
    return heading_of(aircraft(state, unit))


@inlined
def distance(state: np.void, me: int, unit: int) -> float:
    own, other = aircraft(state, me), aircraft(state, unit)
    return length(other["x"] - own["x"], other["y"] - own["y"])


@inlined
def bearing(state: np.void, me: int, unit: int) -> float:
    own, other = aircraft(state, me), aircraft(state, unit)
    return angle_from_nose(own, other["x"] - own["x"], other["y"] - own["y"])


@inlined
def aspect(state: np.void, me: int, unit: int) -> float:
    return abs(bearing(state, unit, me))


@inlined
def locked(state: np.void, me: int, unit: int) -> bool:
    return aircraft(state, me)["lock"] == unit


@inlined
def incoming(state: np.void, me: int, unit: int) -> float:
    """A side knows its own missiles, and those that its warning receivers have noticed."""
    other = aircraft(state, unit)
    is_teammate = other["side"] == aircraft(state, me)["side"]
    return float(other["warnings"] if is_teammate else other["pursuers"])


@inlined
def loaded(state: np.void, unit: int) -> bool:
    own = aircraft(state, unit)
    return own["missiles"] > 0 and state["time"] >= own["loaded_at"]


@inlined
def can_fire(state: np.void, me: int, unit: int) -> bool:
    return locked(state, me, unit) and loaded(state, me)


@inlined
def searching(state: np.void, unit: int) -> bool:
    return aircraft(state, unit)["radar"] == Radar.SEARCHING.value


@inlined
def locking(state: np.void, unit: int) -> bool:
    return aircraft(state, unit)["radar"] == Radar.LOCKED.value


@inlined
def threat_bearing(state: np.void, unit: int) -> float:
    own = aircraft(state, unit)
    if own["threat"] == NO_THREAT:
        return 0.0
    return angle_from_nose(own, own["threat_x"], own["threat_y"])


@inlined
def heard(state: np.void, me: int, message: int, within: float) -> bool:
    sent_at = aircraft(state, me)["heard_at"][np.uint64(message)]
    return sent_at != NEVER and state["time"] - sent_at <= within


@inlined
def start_hp(state: np.void, side: int, role: int) -> int:
    total = 0
    for unit in range(state["side_starts"][2]):
        own = aircraft(state, unit)
        if own["side"] == side if side >= 0 else own["role"] == role:
            total += own["first_hp"]
    return total
