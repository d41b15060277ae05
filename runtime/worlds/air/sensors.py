"""Radars and warning receivers: what each aircraft knows at the start of a step."""

import numpy as np

from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import record_in
from warlang.runtime.worlds.air.events import Radar
from warlang.runtime.worlds.air.senses import aircraft
from warlang.runtime.worlds.air.state import (
    LOCK_THREAT,
    MISSILE_THREAT,
    NO_THREAT,
    SEARCH_THREAT,
)
from warlang.runtime.worlds.game import ABSENT


@inlined
def in_view(own: np.void, other: np.void) -> bool:
    x, y = other["x"] - own["x"], other["y"] - own["y"]
    squared, reach = x * x + y * y, own["radar_range"]
    # Squares that keep their signs compare as the numbers do, and need no root.
    if squared > reach * abs(reach) or other["hp"] == 0:
        return False
    along = own["nose_x"] * x + own["nose_y"] * y
    return along * abs(along) >= own["cone_edge"] * squared


@inlined
def warn(own: np.void, threat: int, source: np.void) -> None:
    """Keep the most urgent threat, and the nearest of those."""
    x, y = source["x"] - own["x"], source["y"] - own["y"]
    if threat > own["threat"] or (
        threat == own["threat"] and x * x + y * y < own["threat_x"] ** 2 + own["threat_y"] ** 2
    ):
        own["threat"], own["threat_x"], own["threat_y"] = threat, x, y


@inlined
def find_contacts(state: np.void, own: np.void) -> None:
    """Find the contacts of a radar that is on. One that loses its lock searches at once."""
    if own["radar"] == Radar.LOCKED.value:
        target = aircraft(state, own["lock"])
        if in_view(own, target):
            own["contacts"][0], own["contact_count"] = own["lock"], 1
            target["spiked"] = True
            warn(target, LOCK_THREAT, own)
            return
        own["radar"], own["lock"] = Radar.SEARCHING.value, ABSENT
    starts, side = state["side_starts"], np.uint64(1 - own["side"])
    for unit in range(starts[side], starts[side + np.uint64(1)]):
        other = aircraft(state, unit)
        if in_view(own, other):
            own["contacts"][np.uint64(own["contact_count"])] = unit
            own["contact_count"] += 1
            other["searched"] = True
            warn(other, SEARCH_THREAT, own)


@inlined
def sense(state: np.void) -> None:
    count = state["side_starts"][2]
    for unit in range(count):
        own = aircraft(state, unit)
        own["contact_count"], own["pursuers"], own["warnings"] = 0, 0, 0
        own["threat"], own["searched"], own["spiked"] = NO_THREAT, False, False
    for unit in range(count):
        own = aircraft(state, unit)
        if own["hp"] > 0 and own["radar"] != Radar.OFF.value:
            find_contacts(state, own)
    for index in range(state["in_flight"]):
        missile = record_in(state, "missiles", index)
        target = aircraft(state, missile["target"])
        target["pursuers"] += 1
        x, y = missile["x"] - target["x"], missile["y"] - target["y"]
        if x * x + y * y <= target["warning_range"] ** 2:
            target["warnings"] += 1
            warn(target, MISSILE_THREAT, missile)
