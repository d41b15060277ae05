"""Missiles, from launch to burst."""

import numpy as np

from warlang.runtime.chance import uniform
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import record_in, words_of
from warlang.runtime.worlds.air.events import Fate
from warlang.runtime.worlds.air.geometry import closest_approach, turned_along
from warlang.runtime.worlds.air.recording import record_burst, record_launch
from warlang.runtime.worlds.air.senses import aircraft
from warlang.runtime.worlds.air.state import MISSILE

FLYING = -1  # in place of a `Fate`
MISSILE_WORDS = MISSILE.itemsize // 8


@inner
def launch(state: np.void, shooter: int) -> None:
    own = aircraft(state, shooter)
    own["missiles"] -= 1
    own["loaded_at"] = state["time"] + own["reload"]
    missile = record_in(state, "missiles", state["in_flight"])
    missile["x"], missile["y"] = own["x"], own["y"]
    missile["nose_x"], missile["nose_y"] = own["nose_x"], own["nose_y"]
    missile["number"], missile["age"] = state["launched"], 0
    missile["shooter"], missile["target"] = shooter, own["fire_at"]
    state["in_flight"] += 1
    state["launched"] += 1
    if state["event_capacity"]:
        record_launch(state, missile)


@inlined
def pursue(state: np.void, missile: np.void) -> int:
    """Fly for the step in which the target has just moved. Return the missile's fate, if any."""
    target = aircraft(state, missile["target"])
    weapon = aircraft(state, missile["shooter"])["weapon"]
    if target["hp"] == 0:
        return Fate.SPENT.value
    flown_x, flown_y = target["speed"] * target["nose_x"], target["speed"] * target["nose_y"]
    # All move at once, so it aims at where the target was when the step began.
    gap_x, gap_y = target["x"] - flown_x - missile["x"], target["y"] - flown_y - missile["y"]
    missile["nose_x"], missile["nose_y"] = turned_along(missile, weapon, gap_x, gap_y)
    step_x, step_y = weapon["speed"] * missile["nose_x"], weapon["speed"] * missile["nose_y"]
    when, gap = closest_approach(gap_x, gap_y, flown_x - step_x, flown_y - step_y)
    if gap < weapon["fuse"]:
        missile["x"] += when * step_x
        missile["y"] += when * step_y
        burnt = (missile["age"] + when) / weapon["fuel"]
        chance = weapon["kill_near"] + burnt * (weapon["kill_far"] - weapon["kill_near"])
        return Fate.KILLED.value if uniform(state) < chance else Fate.MISSED.value
    missile["x"] += step_x
    missile["y"] += step_y
    missile["age"] += 1
    return FLYING if missile["age"] < weapon["fuel"] else Fate.SPENT.value


@inner
def fly_missiles(state: np.void) -> bool:
    """Move every missile, and return whether one of them killed."""
    has_killed, index = False, 0
    while index < state["in_flight"]:
        missile = record_in(state, "missiles", index)
        fate = pursue(state, missile)
        if fate == FLYING:
            index += 1
            continue
        if fate == Fate.KILLED.value:
            aircraft(state, missile["target"])["hp"], has_killed = 0, True
        if state["event_capacity"]:
            record_burst(state, missile, fate)
        state["in_flight"] -= 1
        last = record_in(state, "missiles", state["in_flight"])
        for word in range(MISSILE_WORDS):
            words_of(missile)[word] = words_of(last)[word]
    return has_killed
