"""Lays out a scenario in the air world's records."""

import numpy as np

from warlang.runtime.native.block import Block
from warlang.runtime.worlds.air.geometry import cos_and_sin_of
from warlang.runtime.worlds.air.state import STATE
from warlang.runtime.worlds.air.vocabulary import DEFAULT_STATS
from warlang.runtime.worlds.game import Arena
from warlang.runtime.worlds.ranges import combined, most
from warlang.runtime.worlds.setup import ZERO, Placement, Setup, Spot
from warlang.runtime.worlds.vocabulary import Change, Stats


def lay(arena: Arena, records: np.ndarray, **numbers: float) -> None:
    """Give all the records the same fields."""
    for name, number in numbers.items():
        arena.lay(records[name], [number] * len(records))


def airframe(stats: Stats) -> dict[str, float]:
    cos = combined(lambda turn: cos_and_sin_of(turn)[0], stats["turn"])
    sin = combined(lambda turn: cos_and_sin_of(turn)[1], stats["turn"])
    return {"speed": stats["speed"], "turn": stats["turn"], "turn_cos": cos, "turn_sin": sin}


def cone_edge(cone: float) -> float:
    edge, _ = cos_and_sin_of(cone / 2)
    # Rounding must not give an all-round radar a blind spot dead astern.
    return edge * abs(edge) if cone < 360 else -2


def lay_start(arena: Arena, start: np.void, placement: Placement) -> None:
    spot = placement.place
    assert isinstance(spot, Spot)
    intervals = spot.x, spot.y, spot.radius, spot.angle, placement.options.get("heading", ZERO)
    for name, interval in zip(("x", "y", "radius", "angle", "heading"), intervals, strict=True):
        arena.lay(start[name], (interval.low, interval.high))


def lay_aircraft(arena: Arena, id: int, placement: Placement, types: list[Stats]) -> None:
    own, stats = arena.block.array("aircraft")[id : id + 1], types[placement.type]
    lay(arena, own, side=placement.side, type=placement.type, first_hp=placement.takes_part(id))
    lay(arena, own, role=placement.role, squad=placement.squad, **airframe(stats))
    cone = stats.get("cone", 0)
    lay(arena, own, cone=cone, cone_edge=combined(cone_edge, cone))
    lay(arena, own, radar_range=stats.get("radar", -1), warning_range=stats["warning"])
    lay_start(arena, own[0]["start"], placement)
    if "weapon" in stats:
        lay(arena, own, first_missiles=stats["missiles"], reload=stats["reload"])
        weapon = types[int(stats["weapon"])]
        warhead = {name: weapon[name] for name in ("fuel", "fuse", "kill_near", "kill_far")}
        lay(arena, own["weapon"], **airframe(weapon), **warhead)


def prepare(setup: Setup) -> Arena:
    types: list[Stats] = [{**DEFAULT_STATS, **each.stats} for each in setup.types]
    count = len(setup.placements)
    missiles = sum(most(types[each.type].get("missiles", 0)) for each in setup.placements)
    block = Block(STATE, {"aircraft": count, "missiles": missiles})
    arena = Arena(block, first_fixed="side_starts")
    for id, placement in enumerate(setup.placements):
        lay_aircraft(arena, id, placement, types)
    state = block.header[0]
    state["side_starts"] = 0, sum(each.side == 0 for each in setup.placements), count
    state["survivor_room"], state["message_count"] = count, len(setup.messages)
    state["wins_follow_kills"] = setup.win_changes in Change.EFFECT
    return arena
