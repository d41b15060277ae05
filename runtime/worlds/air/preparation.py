"""Lays out a scenario in the air world's records."""

import numpy as np

from warlang.runtime.native.block import Block
from warlang.runtime.worlds.air.geometry import cos_and_sin_of
from warlang.runtime.worlds.air.state import STATE
from warlang.runtime.worlds.air.vocabulary import DEFAULT_STATS
from warlang.runtime.worlds.game import Arena
from warlang.runtime.worlds.setup import ZERO, Placement, Setup, Spot
from warlang.runtime.worlds.vocabulary import Change, Stats


def set_airframe(airframe: np.void, stats: Stats) -> None:
    airframe["speed"], airframe["turn"] = stats["speed"], stats["turn"]
    airframe["turn_cos"], airframe["turn_sin"] = cos_and_sin_of(stats["turn"])


def set_sensors(own: np.void, stats: Stats) -> None:
    own["radar_range"], own["cone"] = stats.get("radar", -1), stats.get("cone", 0)
    edge, _ = cos_and_sin_of(own["cone"] / 2)
    # Rounding must not give an all-round radar a blind spot dead astern.
    own["cone_edge"] = edge * abs(edge) if own["cone"] < 360 else -2
    own["warning_range"] = stats["warning"]


def set_start(start: np.void, placement: Placement) -> None:
    spot = placement.place
    assert isinstance(spot, Spot)
    intervals = spot.x, spot.y, spot.radius, spot.angle, placement.options.get("heading", ZERO)
    for name, interval in zip(("x", "y", "radius", "angle", "heading"), intervals, strict=True):
        start[name] = interval.low, interval.high


def lay_aircraft(own: np.void, placement: Placement, types: list[Stats]) -> None:
    stats = types[placement.type]
    own["side"], own["type"] = placement.side, placement.type
    own["role"], own["squad"] = placement.role, placement.squad
    set_airframe(own, stats)
    set_sensors(own, stats)
    set_start(own["start"], placement)
    if "weapon" in stats:
        own["first_missiles"], own["reload"] = stats["missiles"], stats["reload"]
        weapon = types[int(stats["weapon"])]
        set_airframe(own["weapon"], weapon)
        for name in ("fuel", "fuse", "kill_near", "kill_far"):
            own["weapon"][name] = weapon[name]


def prepare(setup: Setup) -> Arena:
    types: list[Stats] = [{**DEFAULT_STATS, **each.stats} for each in setup.types]
    count = len(setup.placements)
    missiles = sum(types[each.type].get("missiles", 0) for each in setup.placements)
    block = Block(STATE, {"aircraft": count, "missiles": int(missiles)})
    for own, placement in zip(block.array("aircraft"), setup.placements, strict=True):
        lay_aircraft(own, placement, types)
    state = block.header[0]
    state["side_starts"] = 0, sum(each.side == 0 for each in setup.placements), count
    state["survivor_room"], state["message_count"] = count, len(setup.messages)
    state["wins_follow_kills"] = setup.win_changes in Change.EFFECT
    return Arena(block, first_fixed="side_starts")
