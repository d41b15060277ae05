"""Writes the events that `events` describes. Callers first test `event_capacity`."""

import numpy as np

from warlang.runtime.native.jit import inner
from warlang.runtime.native.memory import record_in
from warlang.runtime.worlds.air.events import Event, Fate
from warlang.runtime.worlds.air.geometry import heading_of
from warlang.runtime.worlds.air.senses import aircraft, contact
from warlang.runtime.worlds.referee import record


@inner
def record_picture(state: np.void) -> None:
    for unit in range(state["side_starts"][2]):
        own = aircraft(state, unit)
        if own["hp"] == 0:
            continue
        if state["time"] == 0:
            reach = max(own["radar_range"], 0.0)
            what = float(own["side"]), float(own["type"]), float(own["squad"])
            record(state, Event.RADAR.value, unit, (reach, own["cone"], *what))
        pose, radar = (own["x"], own["y"], heading_of(own)), float(own["radar"])
        record(state, Event.TRACK.value, unit, (*pose, radar, float(own["lock"]), own["missiles"]))
        for index in range(own["contact_count"]):
            enemy = float(contact(state, unit, index))
            record(state, Event.CONTACT.value, unit, (enemy,))
    for index in range(state["in_flight"]):
        missile = record_in(state, "missiles", index)
        pose = missile["x"], missile["y"], heading_of(missile)
        identity = float(missile["number"]), float(missile["target"])
        record(state, Event.MISSILE.value, missile["shooter"], (*pose, *identity))


@inner
def record_launch(state: np.void, missile: np.void) -> None:
    what = missile["x"], missile["y"], float(missile["number"]), float(missile["target"])
    record(state, Event.LAUNCH.value, missile["shooter"], what)


@inner
def record_burst(state: np.void, missile: np.void, fate: int) -> None:
    what = missile["x"], missile["y"], float(missile["number"]), float(missile["target"])
    record(state, Event.BURST.value, missile["shooter"], (*what, float(fate)))
    if fate == Fate.KILLED.value:
        target, shooter = aircraft(state, missile["target"]), float(missile["shooter"])
        where = target["x"], target["y"]
        record(state, Event.KILL.value, missile["target"], (*where, shooter))


@inner
def record_message(state: np.void, unit: int, message: int) -> None:
    record(state, Event.MESSAGE.value, unit, (float(message),))
