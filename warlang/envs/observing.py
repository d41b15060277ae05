"""Writes what each agent sees, and what it may order, in MicroRTS-Py's arrays."""

import numpy as np

from warlang.envs.layout import (
    HP_PLANE,
    KIND_PART,
    KIND_PLANE,
    LOAD_PLANE,
    MOST_SHOWN,
    NO_TYPE,
    ORDER_PLANE,
    OWNER_PLANE,
    PART_STARTS,
    REACH,
    RESOURCE,
    SIGHT_PLANE,
    SQUARE,
    STRIKE_PART,
    Boards,
)
from warlang.runtime.native.jit import inlined, inner, kernel
from warlang.runtime.native.memory import numbers_in, record_at, record_in
from warlang.runtime.worlds.grid.outside.commands import is_legal
from warlang.runtime.worlds.grid.senses import living, member
from warlang.runtime.worlds.grid.state.board import cell_at
from warlang.runtime.worlds.grid.state.layout import (
    DIRECTION_COUNT,
    MAKING,
    OWNERS,
    STATE,
    STEPPING,
    STRIKING,
    WAITING,
)
from warlang.runtime.worlds.setup import NEUTRAL


@inlined
def state_of(boards: Boards, agent: int) -> np.void:
    return record_at(boards.states[agent // len(boards.sides)], 0, STATE)


@inlined
def side_of(boards: Boards, agent: int) -> int:
    return boards.sides[agent % len(boards.sides)]


@inlined
def sees(state: np.void, side: int, cell: int) -> bool:
    if not state["has_fog"]:
        return True
    return numbers_in(state, "watchers")[side * state["cell_count"] + cell] > 0


@inlined
def is_free(state: np.void, unit: np.void) -> bool:
    return unit["due"] <= state["time"]


@inlined
def show(planes: np.ndarray, first: int, value: int) -> None:
    planes[first] = 0
    planes[first + value] = 1


@kernel
def observe(boards: Boards, observations: np.ndarray) -> None:
    """Each agent's observation must show an empty board."""
    for agent in range(len(observations)):
        state, side = state_of(boards, agent), side_of(boards, agent)
        for owner in range(OWNERS):
            for index in range(living(state, owner)):
                unit = record_in(state, "units", member(state, owner, index))
                if sees(state, side, unit["cell"]):
                    planes = observations[agent, unit["y"], unit["x"]]
                    show_unit(boards, state, unit, side, planes)
        for y in range(state["height"] * state["has_fog"]):
            for x in range(state["width"]):
                is_seen = sees(state, side, cell_at(state, x, y))
                show(observations[agent, y, x], SIGHT_PLANE, is_seen)


@inlined
def show_unit(boards: Boards, state: np.void, unit: np.void, side: int, planes: np.ndarray) -> None:
    owner, kind = 1 if unit["side"] == side else 2, boards.kind_of_type[unit["type"]]
    if unit["side"] >= NEUTRAL:
        # MicroRTS-Py 0.6.0 shows the second side resources as its own.
        owner, kind = side * state["has_older_rules"], RESOURCE
    show(planes, HP_PLANE, min(unit["hp"], MOST_SHOWN))
    show(planes, LOAD_PLANE, min(unit["load"], MOST_SHOWN))
    show(planes, OWNER_PLANE, owner)
    show(planes, KIND_PLANE, 1 + kind)
    show(planes, ORDER_PLANE, unit["order"])


@kernel
def fill_masks(boards: Boards, masks: np.ndarray) -> None:
    """The masks must be all 0."""
    for agent in range(len(masks)):
        state, side = state_of(boards, agent), side_of(boards, agent)
        for index in range(living(state, side)):
            who = member(state, side, index)
            unit = record_in(state, "units", who)
            if is_free(state, unit):
                mask = masks[agent, unit["y"] * state["width"] + unit["x"]]
                mask[WAITING] = 1
                allow_neighbours(state, who, boards.type_of_kind, mask)
                allow_strikes(state, who, mask)


@inner
def allow_neighbours(state: np.void, who: int, type_of_kind: np.ndarray, mask: np.ndarray) -> None:
    unit = record_in(state, "units", who)
    for direction in range(DIRECTION_COUNT):
        step = record_in(state, "directions", direction)
        x, y = unit["x"] + step["x"], unit["y"] + step["y"]
        for order in range(STEPPING, MAKING):
            if is_legal(state, who, order, x, y, 0):
                mask[order] = mask[PART_STARTS[order] + direction] = 1
        for kind, product in enumerate(type_of_kind):
            if product != NO_TYPE and is_legal(state, who, MAKING, x, y, product):
                mask[MAKING] = mask[PART_STARTS[MAKING] + direction] = 1
                mask[PART_STARTS[KIND_PART] + kind] = 1


@inner
def allow_strikes(state: np.void, who: int, mask: np.ndarray) -> None:
    unit = record_in(state, "units", who)
    for down in range(-unit["range"], unit["range"] + 1):
        for across in range(-unit["range"], unit["range"] + 1):
            x, y = unit["x"] + across, unit["y"] + down
            can_strike = is_legal(state, who, STRIKING, x, y, 0)
            if can_strike and sees(state, unit["side"], cell_at(state, x, y)):
                offset = (down + REACH) * SQUARE + across + REACH
                mask[STRIKING] = mask[PART_STARTS[STRIKE_PART] + offset] = 1
