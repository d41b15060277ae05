"""What primitives and the referee can read from a grid game."""

import numpy as np

from warlang.runtime.native.bits import whole
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_at, numbers_in, record_at, record_in
from warlang.runtime.worlds.grid.board import cell_at, inside, squared_distance
from warlang.runtime.worlds.grid.layout import BOX, STATE
from warlang.runtime.worlds.grid.nearest import nearest

__all__ = [
    "STATE",
    "busy",
    "distance",
    "in_range",
    "inside",
    "living",
    "member",
    "nearest",
    "reachable",
    "unit",
    "whole",
]


@inlined
def unit(state: np.void, who: int) -> np.void:
    return record_in(state, "units", who)


@inlined
def living(state: np.void, side: int) -> int:
    return numbers_in(state, "living")[side]


@inlined
def member(state: np.void, side: int, index: int) -> int:
    return whole(numbers_in(state, "roster")[numbers_in(state, "roster_start")[side] + index])


@inlined
def busy(state: np.void, who: int) -> int:
    other = unit(state, who)
    is_unseen = other["issued"] == state["time"] and other["side"] != state["turn"]
    return 0 if is_unseen else max(other["due"] - state["time"], 0)


@inlined
def distance(state: np.void, me: int, who: int) -> int:
    mine, other = unit(state, me), unit(state, who)
    return abs(mine["x"] - other["x"]) + abs(mine["y"] - other["y"])


@inlined
def in_range(state: np.void, me: int, who: int) -> bool:
    mine, other = unit(state, me), unit(state, who)
    return squared_distance(mine, other["x"], other["y"]) <= mine["range"] * mine["range"]


@inlined
def reachable(state: np.void, me: int, who: int) -> bool:
    mine, other = unit(state, me), unit(state, who)
    if mine["area"] == other["area"]:
        return True
    box = record_at(state["area_boxes"], mine["area"], BOX)
    across = max(box["left"] - other["x"], other["x"] - box["right"], 0)
    down = max(box["top"] - other["y"], other["y"] - box["bottom"], 0)
    if across * across + down * down > mine["range"] * mine["range"]:
        return False
    if rarely(not in_range(state, me, who)):
        return area_in_range(state, mine, other["x"], other["y"])
    return True


@inner
def area_in_range(state: np.void, mine: np.void, x: int, y: int) -> bool:
    """Whether some cell of a unit's area has (x, y) within that unit's range."""
    areas, reach = numbers_at(state["areas"], np.int32), mine["range"]
    box = record_at(state["area_boxes"], mine["area"], BOX)
    for row in range(max(box["top"], y - reach), min(box["bottom"], y + reach) + 1):
        half = int(np.sqrt(reach * reach - (row - y) * (row - y)))
        for column in range(max(box["left"], x - half), min(box["right"], x + half) + 1):
            if areas[cell_at(state, column, row)] == mine["area"]:
                return True
    return False
