"""The ways to move, other than straight at a unit."""

import numpy as np

from warlang.runtime.native.bits import ONE, bit
from warlang.runtime.native.jit import callback, inlined
from warlang.runtime.native.memory import call, callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid.actions.orders import begin_step, march_to
from warlang.runtime.worlds.grid.paths.distance_tables import distances_from
from warlang.runtime.worlds.grid.paths.first_step import first_step, searched_step
from warlang.runtime.worlds.grid.paths.goals import put_goal
from warlang.runtime.worlds.grid.paths.guides import built_guide, cost_left, cost_through
from warlang.runtime.worlds.grid.paths.quickest import bar
from warlang.runtime.worlds.grid.rules.resting import TICK
from warlang.runtime.worlds.grid.senses import busy, foe, foe_count
from warlang.runtime.worlds.grid.state.board import (
    cell_at,
    cell_nearest,
    half_width,
    holder,
    inside,
    squared_distance,
    step_ticks,
    whole_reach,
    word_at,
)
from warlang.runtime.worlds.grid.state.layout import (
    DIRECTION_COUNT,
    DOWN,
    EMPTY,
    IDLE_TICKS,
    LEFT,
    NEVER,
    NO_PATH,
    NO_REGION,
    RIGHT,
    STATE,
    UP,
    WALL,
)
from warlang.runtime.worlds.grid.vocabulary import (
    APPROACH_WITHIN,
    ENTER,
    QUEUE,
    RETREAT,
    SNEAK,
    STEP_TO,
)


@callback(callback_signature(STATE))
def manoeuvre(state: np.void, who: int, _second: int, _third: int) -> int:
    """Begin the movement that the unit asked for, and return how long its order lasts."""
    unit, wanted = record_in(state, "units", who), record_in(state, "requests", 0)
    action, arguments, direction = wanted["action"], numbers_in(wanted, "arguments"), NO_PATH
    if not unit["move"]:
        return IDLE_TICKS
    if action == STEP_TO:
        x, y = cell_nearest(state, arguments[0], arguments[1])
        across = RIGHT if x > unit["x"] else LEFT
        direction = across if y == unit["y"] else DOWN if y > unit["y"] else UP
    elif action == RETREAT:
        direction = way_back(state, unit, record_in(state, "units", wanted["target"]))
    elif action == ENTER:
        if state["queues"]:
            return march_to(state, who, 0, 0, 0, wanted["target"])
        if inside(state, who, wanted["target"]):
            return IDLE_TICKS
        direction = searched_step(state, who, 0, 0, 0, wanted["target"])
    else:
        x, y = cell_nearest(state, arguments[0], arguments[1])
        reach = whole_reach(arguments[2]) if action == APPROACH_WITHIN else 1
        if state["queues"] and action != SNEAK:
            return march_to(state, who, x, y, reach, NO_REGION)
        if squared_distance(unit, x, y) <= reach * reach:
            return IDLE_TICKS
        if action == QUEUE:
            direction, patience = way_in_line(state, unit, x, y)
            if direction == NO_PATH and patience != NEVER:
                state["heeds"] |= TICK
                return patience
        elif action == SNEAK:
            direction = way_round_fire(state, who, x, y)
            if direction == NO_PATH and state["queues"]:
                return march_to(state, who, x, y, reach, NO_REGION)
        if direction == NO_PATH:
            direction = first_step(state, who, x, y, reach)
    return begin_step(state, who, unit, direction)


@inlined
def way_back(state: np.void, unit: np.void, target: np.void) -> int:
    """The direction of the unblocked neighbour that gains distance from the target fastest."""
    best, fastest, now = NO_PATH, 0.0, np.sqrt(squared_distance(unit, target["x"], target["y"]))
    for direction in range(DIRECTION_COUNT):
        step = record_in(state, "directions", direction)
        x, y, cell = unit["x"] + step["x"], unit["y"] + step["y"], unit["cell"] + step["cell"]
        if numbers_in(state, "cells")[cell] == EMPTY:
            pace = (np.sqrt(squared_distance(target, x, y)) - now) / step_ticks(state, unit, cell)
            if pace > fastest:
                best, fastest = direction, pace
    return best


@inlined
def is_on_the_way(state: np.void, here: int, beside: int, x: int, y: int) -> bool:
    """Whether the step begins a quickest way round the walls to beside (x, y)."""
    if state["has_slow_ground"]:
        goal = x, y, 1, NO_REGION
        start = built_guide(state, goal)
        return cost_through(state, start, beside, goal) == cost_left(state, start, here, goal)
    distances, start = numbers_in(state, "distances"), distances_from(state, cell_at(state, x, y))
    return distances[start + beside] < distances[start + here]


@inlined
def way_in_line(state: np.void, unit: np.void, x: int, y: int) -> tuple[int, int]:
    """A step that is on the way, or else how long until one may be.

    That time is NEVER if only units that cannot move are in the way.
    """
    patience = NEVER
    for direction in range(DIRECTION_COUNT):
        cell = unit["cell"] + record_in(state, "directions", direction)["cell"]
        content = numbers_in(state, "cells")[cell]
        if content == WALL or not is_on_the_way(state, unit["cell"], cell, x, y):
            continue
        if content == EMPTY:
            return direction, 0
        other = holder(content)
        if record_in(state, "units", other)["move"]:
            patience = min(patience, max(min(busy(state, other), IDLE_TICKS), 1))
    return NO_PATH, patience


@inlined
def way_round_fire(state: np.void, who: int, x: int, y: int) -> int:
    """The first step to beside (x, y) over cells that no enemy reaches, save one that is there."""
    unblocked, spare = numbers_in(state, "unblocked"), numbers_in(state, "spare")
    for word in range(state["word_count"]):
        spare[word] = unblocked[word]
    for index in range(foe_count(state, 1 - state["turn"])):
        enemy = record_in(state, "units", foe(state, 1 - state["turn"], index))
        if squared_distance(enemy, x, y):
            block_range(state, enemy)
    put_goal(state, 0, x, y)
    # A wavefront might read the columns, on which nothing has been blocked.
    direction = call(state["find_guided"], state, who, 1, NO_REGION)
    for word in range(state["word_count"]):
        unblocked[word] = spare[word]
    return direction


@inlined
def block_range(state: np.void, enemy: np.void) -> None:
    reach = enemy["range"]
    for y in range(max(enemy["y"] - reach, 0), min(enemy["y"] + reach + 1, state["height"])):
        half = half_width(reach, y - enemy["y"])
        first, last = max(enemy["x"] - half, 0), min(enemy["x"] + half, state["width"] - 1)
        for left in range(first & -64, last + 1, 64):
            run = (bit(min(last, left + 63)) << ONE) - bit(max(first, left))
            numbers_in(state, "unblocked")[word_at(state, left, y)] &= ~run
        for x in range(first, last + 1 if state["has_slow_ground"] else 0):
            bar(state, cell_at(state, x, y))
