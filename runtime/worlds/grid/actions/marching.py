"""Walking under the rules for wargames: in a queue, or to a cell that a strike can be made from.

Under `traffic queue` a unit that can move is no wall, but adds a toll to a path. A comrade on the
move adds none, so a unit follows it. The toll of one that stands still grows with time, so nobody
waits for ever where there is a way round. Comrades who wait for each other exchange places.

Most of a crowd is waiting, so a unit keeps its place in line without a search while little changes.
"""

import numpy as np

from warlang.runtime.native.bits import int64
from warlang.runtime.native.jit import callback, cold, inlined, inner
from warlang.runtime.native.memory import call, callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid.actions.orders import act_on, begin_step, march_to
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.outside.recording import note, note_step
from warlang.runtime.worlds.grid.paths.first_step import first_step
from warlang.runtime.worlds.grid.paths.goals import centre_of_goal, list_goals
from warlang.runtime.worlds.grid.paths.guides import Goal, key_of, steps_short
from warlang.runtime.worlds.grid.paths.quickest import CLOSED, quickest_step
from warlang.runtime.worlds.grid.rules.fire import can_fire_from
from warlang.runtime.worlds.grid.rules.resting import TICK, has_stepped
from warlang.runtime.worlds.grid.senses import busy, known_order, living
from warlang.runtime.worlds.grid.state.board import (
    aim_at,
    holder,
    move_to,
    position_of,
    squared_distance,
    step_ticks,
)
from warlang.runtime.worlds.grid.state.layout import (
    DIRECTION_COUNT,
    EMPTY,
    IDLE_TICKS,
    IN_LINE,
    MAKING,
    MAKING_WAY,
    NEVER,
    NO_PATH,
    NO_REGION,
    NOBODY,
    PASSING,
    STATE,
    STEPPING,
    UNKNOWN,
    WAITING,
    WALL,
)
from warlang.runtime.worlds.grid.state.wheel import reschedule
from warlang.runtime.worlds.grid.vocabulary import APPROACH, ATTACK
from warlang.runtime.worlds.setup import NORMAL_SLOWNESS

STANDING_TOLL = 3  # in steps: a little more than it takes to go round one unit in the open
TICKS_PER_STEP = 20  # of standing still, that add a step to that
TICKS_PER_STEP_IN_LINE = 60  # Fewer would send the end of a short queue the long way round.
PATIENCE = 200  # ticks, after which any way round is better

# An errand: where in its goal a march may end.
ANYWHERE, FIRING_PLACE, FREE_CELL = range(3)
# What a unit in line keeps among its variables: what it chose its place on, and how often since.
SITUATION, KEPT, VARIABLES = range(3)
MOST_KEPT = 32  # decisions between two searches


@callback(callback_signature(STATE))
def go_to_unit(state: np.void, who: int, _second: int, _third: int) -> int:
    """As `obey` does for the actions that walk up to a unit."""
    unit, wanted = record_in(state, "units", who), record_in(state, "requests", 0)
    action, target = wanted["action"], record_in(state, "units", wanted["target"])
    x, y = int64(target["x"]), int64(target["y"])
    reach = int64(unit["range"]) if action == ATTACK else 1
    is_there = squared_distance(unit, x, y) <= reach * reach
    if is_there and action == ATTACK:
        is_there = can_fire_from(state, who, wanted["target"], unit["x"], unit["y"])
    if is_there and not (action == APPROACH and state["queues"]):
        unit["target"] = wanted["target"]
        return act_on(state, unit, action, x, y)
    if state["queues"] or is_seeking_a_shot(state):
        return march_to(state, who, x, y, reach, NO_REGION)
    return begin_step(state, who, unit, first_step(state, who, x, y, reach))


@inlined
def is_seeking_a_shot(state: np.void) -> bool:
    has_needs = state["needs_sight"] | state["has_strike_needs"] != 0
    return has_needs and record_in(state, "requests", 0)["action"] == ATTACK


@callback(callback_signature(STATE))
def march(state: np.void, who: int, reach: int, region: int) -> int:
    """Towards the region, or else within `reach` of the first goal. Return the order's length.

    A unit that is there already moves up, if a comrade waits for its cell.
    """
    unit, goal = record_in(state, "units", who), (*centre_of_goal(state), reach, region)
    if not unit["move"] or (not reach and region == NO_REGION):
        return IDLE_TICKS
    state["errand"] = FIRING_PLACE if is_seeking_a_shot(state) else ANYWHERE
    if state["errand"] == ANYWHERE and not steps_short(state, unit["cell"], goal):
        if not is_awaited(state, unit):
            return IDLE_TICKS
        state["errand"] = FREE_CELL
    state["heeds"] |= TICK
    if state["queues"] and keeps_its_place(state, who, unit, goal):
        return wait_in_line(state, who, unit)
    state["goal_has_room"] = UNKNOWN
    direction = quickest_step(state, who, goal, NEVER, toll, is_end)
    if direction == NO_PATH:
        return IDLE_TICKS
    step = record_in(state, "directions", direction)
    if numbers_in(state, "cells")[unit["cell"] + step["cell"]] == EMPTY:
        return begin_step(state, who, unit, direction)
    aim_at(state, unit, WAITING, unit["x"] + step["x"], unit["y"] + step["y"])
    return wait_in_line(state, who, unit)


@inlined
def place_in_line(state: np.void, who: int) -> int:
    return who * state["variable_count"] + state["marching_start"]


@inlined
def keeps_its_place(state: np.void, who: int, unit: np.void, goal: Goal) -> bool:
    """With the same goal and the same free cells beside it, it looks again ever more seldom."""
    variables, at = numbers_in(state, "variables"), place_in_line(state, who)
    situation = key_of(state, goal) * 4 + state["errand"] + 1
    for direction in range(DIRECTION_COUNT):
        beside = unit["cell"] + record_in(state, "directions", direction)["cell"]
        situation = 2 * situation + (numbers_in(state, "cells")[beside] == EMPTY)
    kept = int(variables[at + KEPT]) + 1 if situation == variables[at + SITUATION] else 0
    variables[at + SITUATION] = situation
    variables[at + KEPT] = MOST_KEPT if kept == 2 * MOST_KEPT else kept
    return kept == 1 or kept & (kept - 1) != 0


@inner
def has_room(state: np.void, goal: Goal) -> bool:
    """Whether a cell at the edge of the goal is free. A search asks once, and only if need be."""
    if state["goal_has_room"] == UNKNOWN:
        state["goal_count"] = 1
        if goal[2] < max(state["width"], state["height"]):
            list_goals(state, *goal)
        state["goal_has_room"] = state["goal_count"] > 0
    return state["goal_has_room"] != 0


@inlined
def is_end(state: np.void, who: int, cell: int) -> bool:
    if state["errand"] == FIRING_PLACE:
        x, y = position_of(state, cell)
        return can_fire_from(state, who, record_in(state, "requests", 0)["target"], x, y)
    return state["errand"] == ANYWHERE or numbers_in(state, "cells")[cell] == EMPTY


@inlined
def toll(state: np.void, who: int, cell: int, goal: Goal) -> int:
    content = numbers_in(state, "cells")[cell]
    if content == WALL or (state["errand"] == FREE_CELL and steps_short(state, cell, goal)):
        return CLOSED
    return 0 if content == EMPTY else toll_of_unit(state, who, cell, goal)


@inner
def toll_of_unit(state: np.void, who: int, cell: int, goal: Goal) -> int:
    content, unit = numbers_in(state, "cells")[cell], record_in(state, "units", who)
    other = record_in(state, "units", holder(content))
    is_site = content < 0 and other["order"] == MAKING
    if content == who or is_site or not (state["queues"] and other["move"]):
        return CLOSED
    is_comrade = other["side"] == unit["side"]
    if is_comrade and is_on_the_move(state, other):
        steps = 0
    elif state["errand"] != FREE_CELL and not has_room(state, goal):
        steps = 0  # To go round would gain nothing.
    elif other["stood"] >= PATIENCE and steps_short(state, cell, goal):
        steps = state["no_way"]
    elif is_comrade and other["held"] == IN_LINE:
        steps = other["stood"] // TICKS_PER_STEP_IN_LINE
    else:
        steps = STANDING_TOLL + other["stood"] // TICKS_PER_STEP
    # Of two ways that are as quick, the one that is open now is better.
    apart = abs(cell - unit["cell"])
    return NORMAL_SLOWNESS * steps + ((apart == 1) | (apart == state["stride"]))


@inlined
def is_on_the_move(state: np.void, unit: np.void) -> bool:
    """So is one that has just ended a step, or has yet to make its first decision."""
    is_between_steps = unit["due"] <= state["time"] and not unit["stood"]
    is_stepping = known_order(state, unit) == STEPPING or unit["held"] >= PASSING
    return is_stepping or is_between_steps or unit["issued"] < 0


@inlined
def is_awaited(state: np.void, unit: np.void) -> bool:
    for direction in range(DIRECTION_COUNT):
        beside = unit["cell"] + record_in(state, "directions", direction)["cell"]
        content = numbers_in(state, "cells")[beside]
        other = record_in(state, "units", max(content, 0))
        is_comrade = content >= 0 and other["side"] == unit["side"]
        if is_comrade and other["held"] == IN_LINE and other["aim"] == unit["cell"]:
            return True
    return False


@inlined
def head_of_line(state: np.void, who: int, unit: np.void) -> int:
    """Whom the unit's queue waits for. That is NOBODY if its cell is free, and `who` in a ring."""
    head, last = who, unit
    for _ in range(living(state, unit["side"])):
        content = numbers_in(state, "cells")[last["aim"]]
        if content == EMPTY:
            return NOBODY
        head = holder(content)
        last = record_in(state, "units", head)
        if head == who or last["held"] != IN_LINE or last["side"] != unit["side"]:
            break
    return head


@inlined
def wait_in_line(state: np.void, who: int, unit: np.void) -> int:
    """Return how long it is until the cell that the unit aims at can be free."""
    ahead, head = holder(numbers_in(state, "cells")[unit["aim"]]), head_of_line(state, who, unit)
    other, unit["held"] = record_in(state, "units", ahead), IN_LINE
    other["rests_until"] = 0  # It may have to move up.
    if head == who and other["due"] > state["time"]:
        return begin_passing(state, unit, ahead)
    leader = record_in(state, "units", max(head, 0))
    is_led = head != who and leader["side"] == unit["side"] and is_on_the_move(state, leader)
    if head == NOBODY or is_led:
        unit["stood"] = 0
    is_leaving = known_order(state, other) == STEPPING and other["aim"] != unit["aim"]
    return min(max(busy(state, ahead) + (0 if is_leaving else other["move"]), 1), IDLE_TICKS)


@cold
def begin_passing(state: np.void, unit: np.void, ahead: int) -> int:
    """It takes as long as the slower of the two steps."""
    other = record_in(state, "units", ahead)
    ticks = max(step_ticks(state, unit, other["cell"]), step_ticks(state, other, unit["cell"]))
    aim_at(state, other, WAITING, unit["x"], unit["y"])
    unit["held"], other["held"] = PASSING, MAKING_WAY
    reschedule(state, ahead, state["time"] + ticks)
    if state["event_capacity"]:
        note_step(state, other)
    return ticks


@inlined
def end_order(state: np.void, who: int, unit: np.void) -> None:
    """Under `traffic queue`, call this before an order is carried out."""
    if unit["held"] == PASSING and unit["hp"]:
        exchange_places(state, who, unit)
    has_moved = unit["order"] == STEPPING or unit["held"] >= PASSING or unit["issued"] < 0
    stood = unit["stood"] + state["time"] - unit["issued"]
    unit["stood"] = 0 if has_moved else min(stood, PATIENCE)
    if unit["held"] != IN_LINE:
        variables, at = numbers_in(state, "variables"), place_in_line(state, who)
        variables[at + SITUATION] = variables[at + KEPT] = 0


@cold
def exchange_places(state: np.void, who: int, unit: np.void) -> None:
    """The other may have died, or been given another order from outside."""
    ahead = int64(numbers_in(state, "cells")[unit["aim"]])
    other = record_in(state, "units", max(ahead, 0))
    if ahead < 0 or other["held"] != MAKING_WAY or other["aim"] != unit["cell"]:
        return
    for each in (ahead, who):
        mover = record_in(state, "units", each)
        if state["has_fog"]:
            call(state["watch"], state, each, -1, True)
        move_to(state, mover, mover["aim_x"], mover["aim_y"])
        numbers_in(state, "cells")[mover["cell"]] = each
        has_stepped(state, each, mover)
        if state["event_capacity"]:
            note(state, Event.MOVE.value, mover["id"], mover["x"], mover["y"], 0, 0)
