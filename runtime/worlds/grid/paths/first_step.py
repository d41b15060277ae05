"""Finds the first step of a shortest path over unblocked cells, by the cheapest exact means."""

import numpy as np

from warlang.runtime.native.bits import NONE, ONE, bit, int64, lowest, mirrored
from warlang.runtime.native.jit import callback, inlined
from warlang.runtime.native.memory import call, callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid.paths.astar import is_connected, search
from warlang.runtime.worlds.grid.paths.distance_tables import lend_table, table_for
from warlang.runtime.worlds.grid.paths.floods import run_on
from warlang.runtime.worlds.grid.paths.goals import (
    centre_of_goal,
    list_goals,
    measure_goals,
    put_goal,
)
from warlang.runtime.worlds.grid.state.board import TURN, cell_at, column_at, is_hemmed_in
from warlang.runtime.worlds.grid.state.layout import (
    DOWN,
    LEFT,
    NO_PATH,
    NO_REGION,
    RIGHT,
    STATE,
    UNKNOWN,
    UP,
)


@inlined
def first_step(state: np.void, who: int, x: int, y: int, reach: int) -> int:
    """Towards any cell within `reach` of (x, y)."""
    unit = record_in(state, "units", who)
    if reach == unit["direct_reach"] and not unit["was_cut_off"]:
        steps = direct_steps(state, unit, x, y)
        if steps:
            return lowest(steps)
    if not unit["move"] or not reach:
        return NO_PATH
    return searched_step(state, who, x, y, reach, NO_REGION)


@inlined
def searched_step(state: np.void, who: int, x: int, y: int, reach: int, region: int) -> int:
    """The search is called by address, or each kernel above it would compile it again."""
    put_goal(state, 0, x, y)
    unit = record_in(state, "units", who)
    finder = state["find_guided"] if unit["guided_turns"] else state["find_path"]
    unit["guided_turns"] = max(unit["guided_turns"] - 1, 0)
    return call(finder, state, who, reach, region)


@inlined
def direct_steps(state: np.void, unit: np.void, x: int, y: int) -> np.uint64:
    """The first steps, as a set, of the paths to (x, y) that no detour could shorten.

    Most paths are like that. One pass over the rows between finds them, or over the columns if
    those are fewer.
    """
    end, own, goal, lines, turn = int64(unit["word"]), int64(unit["x"]), x, y - unit["y"], 0
    if abs(lines) > abs(goal - own):
        end, own, goal, lines = column_at(state, own, unit["y"]), int64(unit["y"]), y, goal - own
        turn = TURN
    if own ^ goal >= 64:
        return NONE
    if own < goal:
        return steps_across(state, end, lines, own, goal, RIGHT, turn)
    return steps_across(state, end, lines, own, goal, LEFT, turn)


@inlined
def facing(line: np.uint64, across: int) -> np.uint64:
    """A carry travels only to the right, so lines are mirrored if the unit is left of its goal."""
    return mirrored(line) if across == RIGHT else line


@inlined
def steps_across(
    state: np.void, end: int, lines: int, own: int, goal: int, across: int, turn: int
) -> np.uint64:
    """From the bit `goal`, so many lines away, to the bit `own` of the word `end`."""
    unblocked, at = numbers_in(state, "unblocked"), end + lines
    step, aside = (1, bit(UP ^ turn)) if at < end else (-1, bit(DOWN ^ turn))
    centre, mine, before = facing(bit(goal), across), facing(bit(own), across), NONE
    cells = centre | run_on(centre, facing(unblocked[at], across))
    while at != end:
        at += step
        line, before = facing(unblocked[at], across), cells
        cells = cells & line | run_on(cells & line, line)
    return (bit(across ^ turn) if cells << ONE & mine else NONE) | (
        aside if before & mine else NONE
    )


@inlined
def is_beside_goal(state: np.void, unit: np.void, reach: int, target: int) -> bool:
    """To come beside a cell is to reach it, less the last step. So it can be the only goal."""
    return reach == 1 and numbers_in(state, "areas")[target] == unit["area"]


@inlined
def is_shut_in(state: np.void, unit: np.void, reach: int) -> bool:
    """Whether the unit, or the cell that it must come beside, has no free neighbour."""
    centre = cell_at(state, *centre_of_goal(state))
    return is_hemmed_in(state, unit["cell"]) or (reach == 1 and is_hemmed_in(state, centre))


@callback(callback_signature(STATE))
def find_shortest(state: np.void, who: int, reach: int, region: int) -> int:
    """Towards the region, or else any cell within `reach` of the first goal."""
    unit, (x, y) = record_in(state, "units", who), centre_of_goal(state)
    if is_shut_in(state, unit, reach):
        return NO_PATH
    direction, is_beside = UNKNOWN, is_beside_goal(state, unit, reach, cell_at(state, x, y))
    while direction == UNKNOWN:
        table, nearest = table_for(state, unit), 0
        if is_beside:
            state["goal_count"] = 1
        else:
            list_goals(state, x, y, reach, region)
            nearest = measure_goals(state, unit, table)
        direction = search(state, unit, table, nearest)
    if direction != NO_PATH and state["table_price"]:
        lend_table(state, unit, unit["cell"] + record_in(state, "directions", direction)["cell"])
    return direction


@callback(callback_signature(STATE))
def is_cut_off(state: np.void, who: int, reach: int, region: int) -> int:
    """Whether there is no such path at all, which a flood tells much sooner than a search."""
    unit, (x, y) = record_in(state, "units", who), centre_of_goal(state)
    state["goal_count"] = 1
    if not is_beside_goal(state, unit, reach, cell_at(state, x, y)):
        list_goals(state, x, y, reach, region)
    has_path = is_connected(state, unit)
    put_goal(state, 0, x, y)
    return not has_path
