"""Turns a controller's decision into an order."""

import numpy as np

from warlang.runtime.native.bits import int64
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import call, numbers_in, record_in
from warlang.runtime.worlds.grid.outside.recording import note_order
from warlang.runtime.worlds.grid.paths.first_step import first_step
from warlang.runtime.worlds.grid.paths.goals import put_goal
from warlang.runtime.worlds.grid.rules.resting import (
    TICK,
    begin_decision,
    end_decision,
    is_resting,
)
from warlang.runtime.worlds.grid.state.board import (
    aim_at,
    mark_claim,
    squared_distance,
    step_ticks,
    word_at,
)
from warlang.runtime.worlds.grid.state.drift import harvest_ticks
from warlang.runtime.worlds.grid.state.layout import (
    DELIVERING,
    HARVESTING,
    IDLE_TICKS,
    NO_PATH,
    NOT_HELD,
    STEPPING,
    STRIKING,
)
from warlang.runtime.worlds.grid.state.wheel import schedule
from warlang.runtime.worlds.grid.vocabulary import (
    APPROACH,
    ATTACK,
    HARVEST,
    WAIT,
)
from warlang.runtime.worlds.referee import consult

LONGEST_WAIT = 1e9  # far past any limit, and small enough to add to the time in 32 bits
RECENT_ORDERS = 0b1111


@inlined
def give_order(state: np.void, who: int) -> None:
    unit = record_in(state, "units", who)
    rests, ticks, cursor = is_resting(state, unit), unit["due"] - unit["issued"], unit["cursor"]
    stamp(state, unit)
    if rests:
        state["decisions"] += 1
        schedule(state, who, state["time"] + ticks)
        return
    begin_decision(state)
    unit["cursor"] = consult(state, who, unit["id"], unit["squad"], unit["entry"], cursor)
    follow_request(state, who, unit)
    end_decision(state, unit, cursor)


@inlined
def stamp(state: np.void, unit: np.void) -> None:
    unit["issued"], unit["ticket"] = state["time"], state["decisions"]
    unit["clashes"] = unit["clashes"] << 1 & RECENT_ORDERS
    unit["held"] = NOT_HELD


@inlined
def follow_request(state: np.void, who: int, unit: np.void) -> None:
    ticks = obey(state, who, unit) if state["request_count"] else IDLE_TICKS
    schedule(state, who, state["time"] + ticks)
    if rarely(state["event_capacity"] != 0):
        note_order(state, unit)


@inlined
def whole_ticks(time: float) -> int:
    return int(np.ceil(min(max(time, 1.0), LONGEST_WAIT)))


@inlined
def obey(state: np.void, who: int, unit: np.void) -> int:
    """Begin the action that the unit asked for, and return how long its order lasts."""
    wanted = record_in(state, "requests", 0)
    action = wanted["action"]
    if action > state["last_plain_action"]:
        if action == WAIT:
            return whole_ticks(numbers_in(wanted, "arguments")[0])
        return call(numbers_in(state, "begin")[action], state, who, 0, 0)
    target = record_in(state, "units", wanted["target"])
    x, y = int64(target["x"]), int64(target["y"])
    reach = int64(unit["range"]) if action == ATTACK else 1
    if squared_distance(unit, x, y) > reach * reach:
        return begin_step(state, who, unit, first_step(state, who, x, y, reach))
    return act_on(state, unit, action, x, y)


@inlined
def act_on(state: np.void, unit: np.void, action: int, x: int, y: int) -> int:
    """Begin what the unit has walked up to another for."""
    if action == APPROACH:
        return IDLE_TICKS
    if action == ATTACK:
        aim_at(state, unit, STRIKING, x, y)
        return int64(unit["attack"])
    if action == HARVEST:
        aim_at(state, unit, HARVESTING, x, y)
        return harvest_ticks(state, unit)
    aim_at(state, unit, DELIVERING, x, y)
    return int64(unit["move"]) or IDLE_TICKS


@inlined
def march_to(state: np.void, who: int, x: int, y: int, reach: int, region: int) -> int:
    """Leave the way to `marching`, and return how long the order lasts."""
    put_goal(state, 0, x, y)
    return call(state["march"], state, who, reach, region)


@inlined
def begin_step(state: np.void, who: int, unit: np.void, direction: int) -> int:
    if direction == NO_PATH:
        state["heeds"] |= TICK
        return IDLE_TICKS
    step = record_in(state, "directions", direction)
    x, y, cell = unit["x"] + step["x"], unit["y"] + step["y"], unit["cell"] + step["cell"]
    word = unit["word"] + step["word"]
    if rarely(x ^ unit["x"] >= 64):
        word = word_at(state, x, y)
    unit["order"], unit["aim_x"], unit["aim_y"] = STEPPING, x, y
    unit["aim"], unit["aim_word"] = cell, word
    claim(state, who, unit)
    return step_ticks(state, unit, cell)


@inlined
def claim(state: np.void, who: int, unit: np.void) -> None:
    mark_claim(state, who, unit)
    numbers_in(state, "claims")[state["claim_count"]] = who
    state["claim_count"] += 1
