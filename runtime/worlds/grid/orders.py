"""Turns decisions into orders, and carries orders out when they are due."""

import numpy as np

from warlang.runtime.chance import below
from warlang.runtime.native.bits import NONE, ONE, bit, lowest, whole
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.arrivals import lift, strike_off
from warlang.runtime.worlds.grid.board import (
    block,
    inside,
    note,
    release,
    squared_distance,
    word_at,
)
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.layout import (
    CLAIMED,
    EMPTY,
    NO_PATH,
    NO_REGION,
    NOBODY,
    STEPPING,
    STRIKING,
    WAITING,
)
from warlang.runtime.worlds.grid.nearest import plot
from warlang.runtime.worlds.grid.paths import first_step, searched_step
from warlang.runtime.worlds.grid.vocabulary import APPROACH, ATTACK, CROWD, ENTER, RETREAT, WAIT
from warlang.runtime.worlds.grid.wheel import schedule, set_free, take_slot, unschedule
from warlang.runtime.worlds.referee import consult
from warlang.runtime.worlds.setup import Clash

IDLE_TICKS = 10
LONGEST_WAIT = 1e9  # far past any limit, and small enough to add to the time in 32 bits
FIRST_ORDER_EVENT, CLASHED = Event.WAIT_ORDER.value, Event.CLASH.value
MOVED, STRUCK, DIED = Event.MOVE.value, Event.STRIKE.value, Event.DEATH.value


@inlined
def decide_all(state: np.void) -> None:
    """Give every free unit an order, in unit order."""
    free_units, hidden = numbers_in(state, "free_units"), 0
    state["turn"], state["step_count"] = 0, 0
    for word in range((state["unit_count"] + 63) >> 6):
        units, free_units[word] = free_units[word], NONE
        while units:
            who = word * 64 + lowest(units)
            units &= units - ONE
            if record_in(state, "units", who)["side"] != state["turn"]:
                state["turn"], hidden = 1, state["step_count"]
                hide_steps(state, hidden)
            give_order(state, who)
    reveal_steps(state, hidden)


@inlined
def hide_steps(state: np.void, count: int) -> None:
    """The second side must not see the cells that the first chose at this tick."""
    for index in range(count):
        unit = record_in(state, "units", numbers_in(state, "steps")[index])
        release(state, unit["aim"], unit["aim_word"], unit["aim_x"])


@inlined
def reveal_steps(state: np.void, count: int) -> None:
    for index in range(count):
        who = numbers_in(state, "steps")[index]
        unit = record_in(state, "units", who)
        content = numbers_in(state, "cells")[unit["aim"]]
        if rarely(content != EMPTY):
            clash(state, who, CLAIMED - content)
        else:
            block(state, unit["aim"], unit["aim_word"], unit["aim_x"], CLAIMED - who)


@inner
def clash(state: np.void, first: int, second: int) -> None:
    one, other = record_in(state, "units", first), record_in(state, "units", second)
    due = state["time"] + min(one["move"], other["move"])
    release(state, one["aim"], one["aim_word"], one["aim_x"])
    spared = NOBODY
    if state["clash"] != Clash.BOTH.value:
        is_random = state["clash"] == Clash.RANDOM.value
        spared = second if (below(state, 2) if is_random else state["clash_turn"]) else first
        state["clash_turn"] ^= 1
        state["has_changed"], state["alarm"] = True, 0
        block(state, one["aim"], one["aim_word"], one["aim_x"], CLAIMED - spared)
    for who in (first, second):
        if who == spared:
            continue
        unschedule(state, who)
        record_in(state, "units", who)["order"] = WAITING
        record_in(state, "units", who)["clashes"] |= 1
        schedule(state, who, due)
        if rarely(state["event_capacity"] != 0):
            note(state, CLASHED, who, one["aim_x"], one["aim_y"], due, 0)


@inlined
def give_order(state: np.void, who: int) -> None:
    unit = record_in(state, "units", who)
    unit["issued"], unit["clashes"] = state["time"], unit["clashes"] << 1 & 15
    unit["cursor"] = consult(state, who, unit["squad"], unit["cursor"])
    ticks = obey(state, who, unit) if state["request_count"] else IDLE_TICKS
    schedule(state, who, state["time"] + ticks)
    if rarely(state["event_capacity"] != 0):
        x, y = unit["x"], unit["y"]
        if unit["order"] != WAITING:
            x, y = unit["aim_x"], unit["aim_y"]
        note(state, FIRST_ORDER_EVENT + unit["order"], who, x, y, unit["due"], 0)


@inlined
def obey(state: np.void, who: int, unit: np.void) -> int:
    """Begin the action that the unit asked for, and return how long its order lasts."""
    wanted = record_in(state, "requests", 0)
    action, arguments = wanted["action"], numbers_in(wanted, "arguments")
    if action > APPROACH:
        if action == WAIT:
            return int(np.ceil(min(max(arguments[0], 1.0), LONGEST_WAIT)))
        return begin_step(state, who, unit, way_for(state, who, action, arguments[0], arguments[1]))
    target = record_in(state, "units", wanted["target"])
    reach = whole(unit["range"]) if action == ATTACK else 1
    if squared_distance(unit, target["x"], target["y"]) > reach * reach:
        return begin_step(state, who, unit, first_step(state, who, target, reach))
    if action == APPROACH:
        return IDLE_TICKS
    unit["order"], unit["aim"] = STRIKING, target["cell"]
    unit["aim_x"], unit["aim_y"] = target["x"], target["y"]
    return whole(unit["attack"])


@inner
def way_for(state: np.void, who: int, action: int, first: float, second: float) -> int:
    """The direction for an action that missions add, given its arguments."""
    unit = record_in(state, "units", who)
    if not unit["move"]:
        return NO_PATH
    if action == RETREAT:
        return way_back(state, unit, record_in(state, "units", int(first)))
    if action == ENTER:
        is_inside = inside(state, who, int(first))
        return NO_PATH if is_inside else searched_step(state, who, 0, 0, 0, int(first))
    # A point can be any two numbers. It stands for the nearest cell of the map.
    x = int(min(max(first + 0.5, 0.0), state["width"] - 1))
    y = int(min(max(second + 0.5, 0.0), state["height"] - 1))
    if squared_distance(unit, x, y) <= 1:
        return NO_PATH
    return searched_step(state, who, x, y, 1, NO_REGION)


@inlined
def way_back(state: np.void, unit: np.void, target: np.void) -> int:
    """The direction of the unblocked neighbour that is farthest from the target."""
    best, farthest = NO_PATH, squared_distance(unit, target["x"], target["y"])
    for direction in range(NO_PATH):
        step = record_in(state, "directions", direction)
        square = squared_distance(target, unit["x"] + step["x"], unit["y"] + step["y"])
        if numbers_in(state, "cells")[unit["cell"] + step["cell"]] == EMPTY and square > farthest:
            best, farthest = direction, square
    return best


@inlined
def begin_step(state: np.void, who: int, unit: np.void, direction: int) -> int:
    if direction == NO_PATH:
        return IDLE_TICKS
    step = record_in(state, "directions", direction)
    x, y, cell = unit["x"] + step["x"], unit["y"] + step["y"], unit["cell"] + step["cell"]
    unit["order"], unit["aim"], unit["aim_x"], unit["aim_y"] = STEPPING, cell, x, y
    unit["aim_word"] = word = word_at(state, x, y)
    block(state, cell, word, x, CLAIMED - who)
    if not state["turn"]:
        numbers_in(state, "steps")[state["step_count"]] = who
        state["step_count"] += 1
    return whole(unit["move"])


@inlined
def resolve(state: np.void) -> None:
    """Carry out the orders that are due, oldest first."""
    time = state["time"]
    following = take_slot(state, time)
    while following != NOBODY:
        who, unit = following, record_in(state, "units", following)
        following = whole(unit["next"])
        if rarely(unit["due"] != time):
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
    release(state, unit["cell"], unit["word"], unit["x"])
    x, y, cell, word = unit["aim_x"], unit["aim_y"], unit["aim"], unit["aim_word"]
    unit["x"], unit["y"], unit["cell"], unit["word"], unit["order"] = x, y, cell, word, WAITING
    numbers_in(state, "cells")[cell] = who
    if state["unit_count"] >= CROWD:
        plot(state, who, unit["side"], x, y)
    if rarely(state["event_capacity"] != 0):
        note(state, MOVED, who, x, y, 0, 0)


@inlined
def land_strike(state: np.void, who: int, unit: np.void) -> None:
    hit, left = max(numbers_in(state, "cells")[unit["aim"]], NOBODY), 0
    unit["order"] = WAITING
    if hit != NOBODY:
        victim = record_in(state, "units", hit)
        left = max(victim["hp"] - unit["damage"], 0)
        victim["hp"], state["has_changed"] = left, True
        if not left or state["win_count"]:
            state["alarm"] = 0
    if rarely(state["event_capacity"] != 0):
        note(state, STRUCK, who, unit["aim_x"], unit["aim_y"], hit, left)
    if rarely(hit != NOBODY and left == 0):
        kill(state, hit)


@inner
def kill(state: np.void, who: int) -> None:
    unit = record_in(state, "units", who)
    lift(state, who)
    strike_off(state, who, unit["side"])
    numbers_in(state, "free_units")[who >> 6] &= ~bit(who)
    # Its order stays in the wheel, to no effect. Only a strike that is due now still lands.
    if unit["due"] > state["time"]:
        unit["order"] = WAITING
    if rarely(state["event_capacity"] != 0):
        note(state, DIED, who, unit["x"], unit["y"], 0, 0)
