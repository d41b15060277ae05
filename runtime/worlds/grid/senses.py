"""What the code of primitives, effects and the referee can call in a grid game."""

import numpy as np

from warlang.runtime.chance import uniform
from warlang.runtime.native.bits import int64
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid import cells
from warlang.runtime.worlds.grid.paths.distance_tables import distances_from
from warlang.runtime.worlds.grid.paths.guides import slow_steps
from warlang.runtime.worlds.grid.rules import fire, memory
from warlang.runtime.worlds.grid.rules.arrivals import takes_part
from warlang.runtime.worlds.grid.rules.changes import exact_hp, set_hp, set_variable
from warlang.runtime.worlds.grid.state import memos
from warlang.runtime.worlds.grid.state.board import (
    cell_at,
    half_width,
    inside,
    is_hemmed_in,
    makes,
    squared_distance,
)
from warlang.runtime.worlds.grid.state.layout import (
    BLOCKS_LINE,
    MAKING,
    NEVER,
    STATE,
    STEPPING,
    STRIKING,
    WAITING,
)
from warlang.runtime.worlds.grid.state.nearest import forget_nearest, nearest, nearest_within
from warlang.runtime.worlds.grid.state.sight import is_clear
from warlang.runtime.worlds.grid.vocabulary import MAX_LIVING
from warlang.runtime.worlds.setup import NEUTRAL

__all__ = [
    "STATE",
    "cells",
    "exact_hp",
    "fire",
    "forget_nearest",
    "inside",
    "int64",
    "memos",
    "nearest",
    "nearest_within",
    "set_hp",
    "set_variable",
    "uniform",
]


@inlined
def unit(state: np.void, who: int) -> np.void:
    return record_in(state, "units", who)


@inlined
def stats(state: np.void, unit_type: int) -> np.void:
    return record_in(state, "types", unit_type)


@inlined
def living(state: np.void, side: int) -> int:
    return numbers_in(state, "living")[side]


@inlined
def member(state: np.void, side: int, index: int) -> int:
    return int64(numbers_in(state, "roster")[side * state["unit_room"] + index])


@inlined
def foe_count(state: np.void, side: int) -> int:
    """`side` is 1 less the deciding one. For a civilian that is negative, and means both."""
    return living(state, side) if side >= 0 else living(state, 0) + living(state, 1)


@inlined
def foe(state: np.void, side: int, index: int) -> int:
    if rarely(side < 0):
        side = int64(index >= living(state, 0))
        index -= side * living(state, 0)
    return member(state, side, index)


@inlined
def nearest_foe(state: np.void, me: int, side: int) -> int:
    found = nearest(state, me, max(side, 0))
    if rarely(side < 0):
        other = nearest(state, me, 1)
        if found < 0 or (other >= 0 and distance(state, me, other) < distance(state, me, found)):
            return other
    return found


@inlined
def nearest_foe_within(state: np.void, me: int, side: int, most: float) -> int:
    """A civilian does without the limit, which only saves time."""
    return nearest_within(state, me, side, most) if side >= 0 else nearest_foe(state, me, side)


@inner
def seen_ago(state: np.void, cell: int) -> int:
    ticks = memory.time_since_lost(state, cell)
    if ticks >= 0:
        clock(state, state["time"])
    return ticks


@inlined
def clock(state: np.void, mark: float) -> int:
    """The time, to be compared with `mark`. No shortcut skips the tick at which that can change."""
    if mark >= state["time"]:
        due = int(np.ceil(min(mark, NEVER)))
        state["horizon"], state["expires"] = min(state["horizon"], due), min(state["expires"], due)
    return state["time"]


@inlined
def phase(state: np.void, period: float) -> int:
    """A game that asks repeats itself only after a whole number of periods."""
    ticks = int(min(max(period, 1.0), NEVER))
    if state["beat"] % ticks:
        state["beat"] = min(state["beat"] * ticks, NEVER)
    return state["time"] % ticks


@inlined
def is_secret(state: np.void, other: np.void) -> bool:
    """Whether its order is one that the deciding side cannot know yet."""
    return other["issued"] == state["time"] and other["side"] != state["turn"]


@inlined
def known_order(state: np.void, other: np.void) -> int:
    return WAITING if is_secret(state, other) else other["order"]


@inlined
def busy(state: np.void, who: int) -> int:
    other = unit(state, who)
    return 0 if is_secret(state, other) else max(other["due"] - state["time"], 0)


@inlined
def making(state: np.void, who: int) -> bool:
    return known_order(state, unit(state, who)) == MAKING


@inlined
def next_cell(state: np.void, who: int) -> tuple[int, int]:
    other = unit(state, who)
    if known_order(state, other) == STEPPING:
        return int64(other["aim_x"]), int64(other["aim_y"])
    return int64(other["x"]), int64(other["y"])


@inlined
def next_x(state: np.void, who: int) -> int:
    return next_cell(state, who)[0]


@inlined
def next_y(state: np.void, who: int) -> int:
    return next_cell(state, who)[1]


@inlined
def next_position(state: np.void, who: int) -> int:
    return cells.number(next_x(state, who), next_y(state, who))


@inner
def incoming(state: np.void, who: int) -> int:
    """The least damage of the strikes that will find the unit where they are aimed."""
    victim, total = unit(state, who), 0
    is_stepping = known_order(state, victim) == STEPPING
    for side in range(NEUTRAL):
        for index in range(living(state, side)):
            striker = unit(state, member(state, side, index))
            if known_order(state, striker) == STRIKING:
                has_left = is_stepping and (
                    (victim["due"], victim["ticket"]) < (striker["due"], striker["ticket"])
                )
                is_hit = striker["aim"] == (victim["aim"] if has_left else victim["cell"])
                if striker["target"] == who if state["hits_target"] else is_hit:
                    total += striker["damage"]
    return total


@inlined
def distance(state: np.void, me: int, who: int) -> int:
    mine, other = unit(state, me), unit(state, who)
    return abs(mine["x"] - other["x"]) + abs(mine["y"] - other["y"])


@inlined
def steps(state: np.void, me: int, who: int) -> float:
    source, end = unit(state, me)["cell"], unit(state, who)["cell"]
    if not unit(state, who)["move"]:
        source, end = end, source  # The distances from a building will serve again.
    return steps_between(state, source, end)


@inlined
def steps_between(state: np.void, source: int, end: int) -> float:
    if rarely(state["has_slow_ground"] != 0):
        return slow_steps(state, source, end)
    return min(numbers_in(state, "distances")[distances_from(state, source) + end], state["no_way"])


@inlined
def in_range(state: np.void, me: int, who: int) -> bool:
    mine, other = unit(state, me), unit(state, who)
    return squared_distance(mine, other["x"], other["y"]) <= mine["range"] * mine["range"]


@inlined
def in_sight(state: np.void, me: int, who: int) -> bool:
    mine, other = unit(state, me), unit(state, who)
    return is_clear(state, mine["x"], mine["y"], other["x"], other["y"], BLOCKS_LINE)


@inlined
def reachable(state: np.void, me: int, who: int) -> bool:
    mine, other = unit(state, me), unit(state, who)
    if mine["area"] == other["area"]:
        return True
    box = record_in(state, "area_boxes", mine["area"])
    across = max(box["left"] - other["x"], other["x"] - box["right"], 0)
    down = max(box["top"] - other["y"], other["y"] - box["bottom"], 0)
    if across * across + down * down > mine["range"] * mine["range"]:
        return False
    if rarely(not in_range(state, me, who)):
        return area_in_range(state, mine, other["x"], other["y"])
    return True


@inlined
def farthest_in_range(state: np.void, me: int) -> int:
    return 3 * unit(state, me)["range"] >> 1  # a little over the square root of 2


@inlined
def farthest_reachable(state: np.void, me: int) -> int:
    box = record_in(state, "area_boxes", unit(state, me)["area"])
    return box["right"] - box["left"] + box["bottom"] - box["top"] + farthest_in_range(state, me)


@inner
def area_in_range(state: np.void, mine: np.void, x: int, y: int) -> bool:
    """Whether some cell of a unit's area has (x, y) within that unit's range."""
    areas, reach = numbers_in(state, "areas"), mine["range"]
    box = record_in(state, "area_boxes", mine["area"])
    for row in range(max(box["top"], y - reach), min(box["bottom"], y + reach) + 1):
        half = half_width(reach, row - y)
        for column in range(max(box["left"], x - half), min(box["right"], x + half) + 1):
            if areas[cell_at(state, column, row)] == mine["area"]:
                return True
    return False


@inlined
def rank(state: np.void, who: int) -> int:
    other, ahead, index = unit(state, who), 0, 0
    while index < living(state, other["side"]) and member(state, other["side"], index) < who:
        ahead += unit(state, member(state, other["side"], index))["type"] == other["type"]
        index += 1
    return ahead


@inlined
def older(state: np.void, me: int, who: int) -> bool:
    return who < me


@inlined
def approachable(state: np.void, me: int, who: int) -> bool:
    mine, other = unit(state, me), unit(state, who)
    is_free = mine["area"] == other["area"] and not is_hemmed_in(state, other["cell"])
    return is_free or distance(state, me, who) == 1


@inlined
def stock(state: np.void, who: int) -> int:
    side = unit(state, who)["side"]
    if side >= NEUTRAL:
        return 0
    return numbers_in(state, "stock")[side] - numbers_in(state, "promised")[side]


@inlined
def owned(state: np.void, unit_type: int) -> int:
    return int64(numbers_in(state, "owned")[state["turn"] * state["type_count"] + unit_type])


@inlined
def has_room(state: np.void, side: int) -> bool:
    return side < NEUTRAL and living(state, side) + numbers_in(state, "making")[side] < MAX_LIVING


@inlined
def can_make(state: np.void, me: int, unit_type: int) -> bool:
    mine = unit(state, me)
    return (
        makes(state, mine, unit_type)
        and stats(state, unit_type)["cost"] <= stock(state, me)
        and has_room(state, mine["side"])
        and not is_hemmed_in(state, mine["cell"])
    )


@inlined
def can_harvest(state: np.void, me: int) -> bool:
    mine = unit(state, me)
    return (
        stats(state, mine["type"])["harvest"] > 0 and mine["load"] == 0 and mine["side"] < NEUTRAL
    )


@inlined
def can_deliver(state: np.void, me: int, who: int) -> bool:
    is_store = stats(state, unit(state, who)["type"])["stores"] > 0
    mine = unit(state, me)
    return (
        is_store
        and who != me
        and mine["side"] < NEUTRAL
        and mine["load"] > 0
        and stats(state, mine["type"])["harvest"] > 0
    )


@inlined
def own_stat(state: np.void, who: int, index: int) -> float:
    first = unit(state, who)["type"] * state["own_stat_count"]
    return numbers_in(state, "own_stats")[first + index]


@inlined
def variable(state: np.void, who: int, index: int) -> float:
    return numbers_in(state, "variables")[who * state["variable_count"] + index]


@inlined
def can_use(state: np.void, me: int, ability: int) -> bool:
    return numbers_in(state, "skills")[ability * state["type_count"] + unit(state, me)["type"]] != 0


@inlined
def chosen(state: np.void) -> np.ndarray:
    return numbers_in(state, "chosen")


@inner
def start_hp(state: np.void, side: int, role: int) -> int:
    total = 0
    for index in range(state["placed_count"]):
        arrival = record_in(state, "arrivals", index)
        if arrival["side"] == side if side >= 0 else arrival["role"] == role:
            total += arrival["hp"] * takes_part(state, arrival)
    return total
