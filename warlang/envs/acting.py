"""Reads actions as MicroRTS-Py does, and plays a tick of every game with them."""

import numpy as np

from warlang.envs.layout import (
    GATHER,
    KIND_PART,
    MAKE_BUILDING,
    MAKE_SOLDIER,
    MAKE_WORKER,
    NO_TYPE,
    ORDER_PART,
    PART_SIZES,
    REACH,
    SQUARE,
    STRIKE,
    STRIKE_PART,
    WORKER,
    Boards,
)
from warlang.envs.observing import is_free, sees, side_of, state_of
from warlang.runtime.native.bits import int64
from warlang.runtime.native.jit import inlined, inner, kernel
from warlang.runtime.native.memory import call, numbers_in, record_at, record_in
from warlang.runtime.worlds.game import ADVANCE, APPLY, DECIDE
from warlang.runtime.worlds.grid.outside.commands import COMMAND, is_legal, issue
from warlang.runtime.worlds.grid.senses import living, member
from warlang.runtime.worlds.grid.state.board import cell_at, has_claim
from warlang.runtime.worlds.grid.state.layout import (
    DELIVERING,
    HARVESTING,
    IDLE_TICKS,
    MAKING,
    STATE,
    STEPPING,
    STRIKING,
    WAITING,
)
from warlang.runtime.worlds.setup import NEUTRAL

NO_MISTAKE = -1


@kernel
def find_mistake(boards: Boards, actions: np.ndarray, is_over: np.ndarray) -> tuple[int, int, int]:
    """The agent, cell and part of a number that is for a free unit, and is out of its range."""
    for agent in range(len(actions)):
        state, side = state_of(boards, agent), side_of(boards, agent)
        for index in range(0 if is_over[agent // len(boards.sides)] else living(state, side)):
            unit = record_in(state, "units", member(state, side, index))
            cell = unit["y"] * state["width"] + unit["x"]
            for part in range(len(PART_SIZES) * is_free(state, unit)):
                if not 0 <= actions[agent, cell, part] < PART_SIZES[part]:
                    return agent, cell, part
    return NO_MISTAKE, NO_MISTAKE, NO_MISTAKE


@kernel
def play_tick(
    boards: Boards, step: int, actions: np.ndarray, rewards: np.ndarray, is_over: np.ndarray
) -> None:
    """Play each game that is not over, and note whether it then is. `rewards` must be all 0."""
    first, per_game = record_at(boards.states[0], 0, STATE), len(boards.sides)
    commands = np.empty(first["unit_room"], COMMAND)
    taken = np.empty((first["height"] + 2) * first["width"], np.bool_)
    for game in range(len(boards.states)):
        if is_over[game]:
            continue
        state, count = record_at(boards.states[game], 0, STATE), 0
        for side in range(NEUTRAL):
            agent = game * per_game + side % per_game
            # An agent does not know what a controller orders at this tick. In self-play the
            # second side's orders give way to the first's, as in MicroRTS-Py.
            if side < per_game:
                own, action = boards.sides[side], actions[agent]
                if boards.take_reflexes:
                    call(boards.take_reflexes, state, own, 0, 0)
                count = read_orders(state, own, action, boards.type_of_kind, taken, commands)
            if per_game == 1 and side != boards.sides[0]:
                call(step, state, DECIDE, side, 0)
                call(step, state, APPLY, side, 0)
                continue
            for command in commands[:count]:
                reward(state, command, boards.kind_of_type, rewards[agent])
                issue(state, command, commands[:count])
        is_over[game] = call(step, state, ADVANCE, state["time"] + 1, 0)


@inlined
def place_of(state: np.void, x: int, y: int) -> int:
    """Off the left or right edge, MicroRTS takes it for a cell at the other edge."""
    return (y + 1) * state["width"] + x


@inlined
def note_claims(state: np.void, side: int, taken: np.ndarray) -> None:
    for place in range(len(taken)):
        taken[place] = False
    for owner in range(NEUTRAL):
        for index in range(living(state, owner)):
            unit = record_in(state, "units", member(state, owner, index))
            if has_claim(unit) and sees(state, side, unit["cell"]):
                taken[place_of(state, unit["aim_x"], unit["aim_y"])] = True


@inner
def read_orders(
    state: np.void,
    side: int,
    action: np.ndarray,
    type_of_kind: np.ndarray,
    taken: np.ndarray,
    commands: np.ndarray,
) -> int:
    """Write a COMMAND for each free unit, row by row, and return how many there are.

    One that wants a cell or the stock that an earlier one wants, legal or not, waits a tick.
    """
    note_claims(state, side, taken)
    count, spent, stock = 0, numbers_in(state, "promised")[side], numbers_in(state, "stock")[side]
    for y in range(state["height"]):
        for x in range(state["width"]):
            who = numbers_in(state, "cells")[cell_at(state, x, y)]
            if who < 0:
                continue
            unit, command = record_in(state, "units", who), commands[count]
            if unit["side"] != side or not is_free(state, unit):
                continue
            count += 1
            parts = action[y * state["width"] + x]
            order, cost = translate(state, who, parts, type_of_kind, command)
            claims, place = order in (STEPPING, MAKING), place_of(state, command["x"], command["y"])
            if (claims and taken[place]) or (spent > 0 and spent + cost > stock):
                command["order"], command["amount"] = WAITING, 1
            elif claims:
                taken[place], spent = True, spent + cost
    return count


@inlined
def translate(
    state: np.void, who: int, parts: np.ndarray, type_of_kind: np.ndarray, command: np.void
) -> tuple[int, int]:
    """Return the order that was asked for, and its cost."""
    unit, order, cost = record_in(state, "units", who), parts[ORDER_PART], 0
    across, down = 0, 0
    if order == STRIKING:
        across, down = parts[STRIKE_PART] % SQUARE - REACH, parts[STRIKE_PART] // SQUARE - REACH
    elif order != WAITING:
        step = record_in(state, "directions", parts[order])
        across, down = int64(step["x"]), int64(step["y"])
    command["unit"], command["order"], command["amount"], command["luck"] = who, order, 0, 0
    command["x"], command["y"] = unit["x"] + across, unit["y"] + down
    if order == MAKING:
        product = command["amount"] = type_of_kind[parts[KIND_PART]]
        if product == NO_TYPE:  # It has the time and the cost that MicroRTS gives a resource.
            command["order"], command["amount"], cost = WAITING, IDLE_TICKS, 1
        else:
            cost = int64(record_in(state, "types", product)["cost"])
    return order, cost


@inlined
def reward(state: np.void, command: np.void, kind_of_type: np.ndarray, counts: np.ndarray) -> None:
    order, amount = command["order"], command["amount"]
    if not is_legal(state, command["unit"], order, command["x"], command["y"], amount):
        return
    if order in (HARVESTING, DELIVERING):
        counts[GATHER] += 1
    elif order == STRIKING:
        counts[STRIKE] += 1
    elif order == MAKING:
        kind = kind_of_type[amount]
        column = MAKE_BUILDING if kind < WORKER else MAKE_SOLDIER if kind > WORKER else MAKE_WORKER
        counts[column] += 1
