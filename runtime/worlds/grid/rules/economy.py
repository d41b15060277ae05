"""Harvesting, delivering and making units."""

import numpy as np

from warlang.runtime.native.bits import int64
from warlang.runtime.native.jit import callback, inlined
from warlang.runtime.native.memory import callback_signature, numbers_in, record_in, words_of
from warlang.runtime.worlds.grid.actions.orders import claim
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.outside.recording import note
from warlang.runtime.worlds.grid.state.board import aim_at, type_of
from warlang.runtime.worlds.grid.state.drift import making_ticks
from warlang.runtime.worlds.grid.state.layout import (
    DIRECTION_COUNT,
    EMPTY,
    HARVESTING,
    MAKING,
    NOBODY,
    OWNERS,
    STATE,
    STRIKING,
    UNIT,
    USING,
    WAITING,
)
from warlang.runtime.worlds.grid.state.units import conceal, drop_order, lift, place, promise, show
from warlang.runtime.worlds.grid.state.wheel import schedule, set_free, take_all, unset_free
from warlang.runtime.worlds.setup import NEUTRAL, NO_ROLE, NO_SQUAD

UNIT_WORDS = UNIT.itemsize // 8
MOST_OFFSET = 1e6  # a point is no farther off, so that squares of distances to it stay exact


@callback(callback_signature(STATE))
def begin_making(state: np.void, who: int, _second: int, _third: int) -> int:
    """Claim the free neighbour that is nearest to the point. Return how long the order lasts."""
    unit, wanted = record_in(state, "units", who), record_in(state, "requests", 0)
    across = min(max(numbers_in(wanted, "arguments")[1] - unit["x"], -MOST_OFFSET), MOST_OFFSET)
    down = min(max(numbers_in(wanted, "arguments")[2] - unit["y"], -MOST_OFFSET), MOST_OFFSET)
    least = np.inf
    for direction in range(DIRECTION_COUNT):
        step = record_in(state, "directions", direction)
        square = (across - step["x"]) ** 2 + (down - step["y"]) ** 2
        if numbers_in(state, "cells")[unit["cell"] + step["cell"]] == EMPTY and square < least:
            least = square
            aim_at(state, unit, MAKING, unit["x"] + step["x"], unit["y"] + step["y"])
    unit["product"] = wanted["target"]
    claim(state, who, unit)
    promise(state, unit, 1)
    return making_ticks(state, unit["side"], unit["product"])


@callback(callback_signature(STATE))
def finish_work(state: np.void, who: int, _second: int, _third: int) -> int:
    unit = record_in(state, "units", who)
    other = numbers_in(state, "cells")[unit["aim"]]
    if unit["order"] == MAKING:
        finish_making(state, unit)
    elif other >= 0 and unit["order"] == HARVESTING:
        finish_harvest(state, unit, other)
    elif other >= 0 and type_of(state, record_in(state, "units", other))["stores"]:
        add_stock(state, unit, unit["load"])
        set_load(state, unit, 0)
    unit["order"], state["has_changed"], state["affected_at"] = WAITING, True, state["time"]
    if state["win_count"]:
        state["alarm"] = 0
    return 0


@inlined
def set_load(state: np.void, unit: np.void, amount: int) -> None:
    unit["load"] = amount
    if state["event_capacity"]:
        note(state, Event.LOAD.value, unit["id"], amount, 0, 0, 0)


@inlined
def add_stock(state: np.void, unit: np.void, amount: int) -> None:
    stock, side = numbers_in(state, "stock"), unit["side"]
    stock[side] += amount
    if state["event_capacity"]:
        note(state, Event.STOCK.value, unit["id"], side, stock[side], 0, 0)


@inlined
def finish_harvest(state: np.void, unit: np.void, source: int) -> None:
    """As in MicroRTS, the last of a resource is a whole load however little was left."""
    resource, amount = record_in(state, "units", source), type_of(state, unit)["carry"]
    # Older releases harvest any unit that has taken its place, and remove one that is then empty.
    if resource["side"] == NEUTRAL or state["has_older_rules"]:
        set_load(state, unit, amount)
        set_load(state, resource, max(resource["load"] - amount, 0))
        if not resource["load"]:
            lift(state, source)


@inlined
def finish_making(state: np.void, maker: np.void) -> None:
    side, product = maker["side"], maker["product"]
    stats = record_in(state, "types", product)
    drop_order(state, maker)
    # Older releases of MicroRTS let the stock go below 0.
    if numbers_in(state, "stock")[side] < stats["cost"] and not state["has_older_rules"]:
        return
    add_stock(state, maker, -stats["cost"])
    # The last of the arrivals is spare.
    arrival = record_in(state, "arrivals", state["placed_count"])
    arrival["unit"], arrival["side"], arrival["type"] = state["unit_count"], side, product
    arrival["role"], arrival["hp"], arrival["load"] = NO_ROLE, stats["hp"], 0
    arrival["squad"] = numbers_in(state, "squads")[side * state["type_count"] + product]
    place(state, arrival, state["next_id"], maker["aim_x"], maker["aim_y"])
    state["unit_count"] += 1
    state["next_id"] += 1
    state["alarm"] = 0


@callback(callback_signature(STATE))
def compact_units(state: np.void, _first: int, _second: int, _third: int) -> int:
    """Between ticks, move the units that were made into the places of those that have died."""
    new_index, waiting, count = numbers_in(state, "queue"), numbers_in(state, "claims"), 0
    following = take_all(state)
    while following != NOBODY:
        waiting[count] = following
        count += record_in(state, "units", following)["hp"] > 0
        following = int64(record_in(state, "units", following)["next"])
    kept = state["placed_count"]
    for who in range(state["unit_count"]):
        new_index[who] = who if who < state["placed_count"] else NOBODY
        if who >= state["placed_count"] and record_in(state, "units", who)["hp"]:
            new_index[who] = kept
            if kept != who:
                move_unit(state, who, kept)
            kept += 1
    state["unit_count"] = kept
    for index in range(count):
        who = new_index[waiting[index]]
        unit = record_in(state, "units", who)
        schedule(state, who, unit["due"])
        is_aimed = unit["order"] == USING or (
            unit["order"] == STRIKING and state["hits_target"] != 0
        )
        if is_aimed and unit["target"] != NOBODY:
            unit["target"] = new_index[unit["target"]]
    first_of, end_of = numbers_in(state, "first_of"), numbers_in(state, "end_of")
    for side in range(OWNERS):
        first_of[side] = min(first_of[side], state["placed_count"])
        end_of[side] = min(end_of[side], kept)
    return 0


@inlined
def move_unit(state: np.void, old: int, new: int) -> None:
    unit, moved = record_in(state, "units", old), record_in(state, "units", new)
    conceal(state, old, unit)
    for word in range(UNIT_WORDS):
        words_of(moved)[word] = words_of(unit)[word]
    variables, count = numbers_in(state, "variables"), state["variable_count"]
    for index in range(count):
        variables[new * count + index] = variables[old * count + index]
    unit["hp"] = 0
    show(state, new, moved)
    if moved["squad"] != NO_SQUAD and unset_free(state, old, moved["side"]):
        set_free(state, new, moved["side"])
