"""Turns decisions into orders, and carries orders out when they are due."""

import numpy as np

from warlang.runtime.conduct import consult
from warlang.runtime.grid.arrivals import lift, strike_off
from warlang.runtime.grid.bits import NONE, ONE, bit, lowest
from warlang.runtime.grid.board import block, cell_at, inside, note, release
from warlang.runtime.grid.events import Event
from warlang.runtime.grid.layout import (
    CLAIMED,
    EMPTY,
    NO_PATH,
    NO_REGION,
    NOBODY,
    STEPPING,
    STRIKING,
    WAITING,
)
from warlang.runtime.grid.paths import first_step
from warlang.runtime.grid.vocabulary import APPROACH, APPROACH_POINT, ATTACK, RETREAT, WAIT
from warlang.runtime.grid.wheel import schedule, set_free, take_slot, unschedule
from warlang.runtime.jit import inlined, inner
from warlang.runtime.memory import numbers_in, record_in

IDLE_TICKS = 10
LONGEST_WAIT = 1e9  # far past any limit, and small enough to add to the time in 32 bits
FIRST_ORDER_EVENT, CLASHED = Event.WAIT_ORDER.value, Event.CLASH.value
MOVED, STRUCK, DIED = Event.MOVE.value, Event.STRIKE.value, Event.DEATH.value


@inlined
def decide_all(state: np.void) -> None:
    """Give every free unit an order, in unit order."""
    free_units, second_side = numbers_in(state, "free_units"), numbers_in(state, "roster_start")[1]
    words, hidden = state["free_words"], False
    state["free_words"], state["step_count"] = NONE, 0
    while words:
        word = lowest(words)
        words &= words - ONE
        units, free_units[word] = free_units[word], NONE
        while units:
            who = word * 64 + lowest(units)
            units &= units - ONE
            if who >= second_side and state["step_count"] and not hidden:
                hide_steps(state)
                hidden = True
            give_order(state, who)
    if hidden:
        reveal_steps(state)


@inlined
def hide_steps(state: np.void) -> None:
    """The second side must not see the cells that the first chose at this tick."""
    for index in range(state["step_count"]):
        unit = record_in(state, "units", numbers_in(state, "steps")[index])
        release(state, unit["aim"], unit["aim_x"], unit["aim_y"])


@inlined
def reveal_steps(state: np.void) -> None:
    for index in range(state["step_count"]):
        who = numbers_in(state, "steps")[index]
        unit = record_in(state, "units", who)
        content = numbers_in(state, "cells")[unit["aim"]]
        if content == EMPTY:
            block(state, unit["aim"], unit["aim_x"], unit["aim_y"], CLAIMED - who)
        else:
            clash(state, who, CLAIMED - content)


@inner
def clash(state: np.void, first: int, second: int) -> None:
    one, other = record_in(state, "units", first), record_in(state, "units", second)
    due = state["time"] + min(one["move"], other["move"])
    release(state, one["aim"], one["aim_x"], one["aim_y"])
    for who in (first, second):
        unschedule(state, who)
        record_in(state, "units", who)["order"] = WAITING
        schedule(state, who, due)
        if state["event_capacity"]:
            note(state, CLASHED, who, one["aim_x"], one["aim_y"], due, 0)


@inlined
def give_order(state: np.void, who: int) -> None:
    unit = record_in(state, "units", who)
    state["turn"], unit["issued"] = unit["side"], state["time"]
    unit["cursor"] = consult(state, who, unit["squad"], unit["cursor"])
    unit["order"] = WAITING
    ticks = obey(state, who, unit) if state["request_count"] else IDLE_TICKS
    schedule(state, who, state["time"] + ticks)
    if state["event_capacity"]:
        x, y = unit["x"], unit["y"]
        if unit["order"] != WAITING:
            x, y = unit["aim_x"], unit["aim_y"]
        note(state, FIRST_ORDER_EVENT + unit["order"], who, x, y, unit["due"], 0)


@inlined
def obey(state: np.void, who: int, unit: np.void) -> int:
    """Begin the action that the unit asked for, and return how long its order lasts."""
    wanted = record_in(state, "requests", 0)
    action, arguments = wanted["action"], numbers_in(wanted, "arguments")
    reach, region = 1, NO_REGION
    if action <= APPROACH:
        target = record_in(state, "units", int(arguments[0]))
        x, y = np.int64(target["x"]), np.int64(target["y"])
        reach = np.int64(unit["range"]) if action == ATTACK else 1
    elif action == WAIT:
        return int(np.ceil(min(max(arguments[0], 1.0), LONGEST_WAIT)))
    elif action == APPROACH_POINT:
        x, y = int(arguments[0]), int(arguments[1])
    elif action == RETREAT:
        direction = way_back(state, unit, record_in(state, "units", int(arguments[0])))
        return begin_step(state, who, unit, direction)
    else:
        x, y, reach, region = 0, 0, -1, int(arguments[0])
    across, down = x - unit["x"], y - unit["y"]
    if region != NO_REGION:
        if inside(state, who, region):
            return IDLE_TICKS
    elif across * across + down * down <= reach * reach:
        if action != ATTACK:
            return IDLE_TICKS
        unit["order"], unit["aim"] = STRIKING, cell_at(state, x, y)
        unit["aim_x"], unit["aim_y"] = x, y
        return np.int64(unit["attack"])
    if not unit["move"] or not reach:
        return IDLE_TICKS
    return begin_step(state, who, unit, first_step(state, unit, x, y, reach, region))


@inlined
def offset_of(direction: int) -> tuple[int, int]:
    """How a step changes x and y."""
    sign = 1 if direction == 1 or direction == 2 else -1
    return (sign, 0) if direction & 1 else (0, sign)


@inner
def way_back(state: np.void, unit: np.void, target: np.void) -> int:
    """The direction of the unblocked neighbour that is farthest from the target."""
    across, down = unit["x"] - target["x"], unit["y"] - target["y"]
    best, farthest = NO_PATH, across * across + down * down
    for direction in range(NO_PATH if unit["move"] else 0):
        x, y = offset_of(direction)
        square = (across + x) * (across + x) + (down + y) * (down + y)
        content = numbers_in(state, "cells")[unit["cell"] + y * state["stride"] + x]
        if content == EMPTY and square > farthest:
            best, farthest = direction, square
    return best


@inlined
def begin_step(state: np.void, who: int, unit: np.void, direction: int) -> int:
    if direction == NO_PATH:
        return IDLE_TICKS
    across, down = offset_of(direction)
    x, y, cell = (
        unit["x"] + across,
        unit["y"] + down,
        unit["cell"] + down * state["stride"] + across,
    )
    unit["order"], unit["aim"], unit["aim_x"], unit["aim_y"] = STEPPING, cell, x, y
    block(state, cell, x, y, CLAIMED - who)
    numbers_in(state, "steps")[state["step_count"]] = who
    state["step_count"] += 1 - unit["side"]
    return np.int64(unit["move"])


@inlined
def resolve(state: np.void) -> None:
    """Carry out the orders that are due, oldest first."""
    time = state["time"]
    following = take_slot(state, time)
    while following != NOBODY:
        who, unit = following, record_in(state, "units", following)
        following = np.int64(unit["next"])
        if unit["due"] != time:
            if unit["hp"]:
                schedule(state, who, unit["due"])
            continue
        if unit["order"] == STEPPING:
            finish_step(state, who, unit)
        elif unit["order"] == STRIKING:
            land_strike(state, who, unit)
        if unit["hp"]:
            set_free(state, who)


@inlined
def finish_step(state: np.void, who: int, unit: np.void) -> None:
    release(state, unit["cell"], unit["x"], unit["y"])
    unit["cell"], unit["x"], unit["y"] = unit["aim"], unit["aim_x"], unit["aim_y"]
    unit["order"] = WAITING
    numbers_in(state, "cells")[unit["cell"]] = who
    if state["event_capacity"]:
        note(state, MOVED, who, unit["x"], unit["y"], 0, 0)


@inlined
def land_strike(state: np.void, who: int, unit: np.void) -> None:
    hit, left = max(numbers_in(state, "cells")[unit["aim"]], NOBODY), 0
    unit["order"] = WAITING
    if hit != NOBODY:
        victim = record_in(state, "units", hit)
        left = max(victim["hp"] - unit["damage"], 0)
        victim["hp"], state["has_changed"] = left, True
    if state["event_capacity"]:
        note(state, STRUCK, who, unit["aim_x"], unit["aim_y"], hit, left)
    if hit != NOBODY and not left:
        kill(state, hit)


@inner
def kill(state: np.void, who: int) -> None:
    unit = record_in(state, "units", who)
    lift(state, unit)
    strike_off(state, who, unit["side"])
    numbers_in(state, "free_units")[who >> 6] &= ~bit(who)
    # Its order stays in the wheel, to no effect. Only a strike that is due now still lands.
    if unit["due"] > state["time"]:
        unit["order"] = WAITING
    if state["event_capacity"]:
        note(state, DIED, who, unit["x"], unit["y"], 0, 0)
