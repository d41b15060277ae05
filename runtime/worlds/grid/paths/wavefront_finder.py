"""Finds a first step by wavefront, with longer and longer detours, until it comes to the unit.

That costs the same whether units, walls or slow ground cause the detour. A guided search pays only
for the units, but much more. So wavefronts give way where the map itself is winding.
"""

from functools import cache
from typing import Any

import numpy as np

from warlang.runtime.native.bits import lowest
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import callback, inlined
from warlang.runtime.native.memory import (
    call,
    callback_signature,
    local_words,
    numbers_in,
    record_in,
)
from warlang.runtime.worlds.grid.paths import distance_tables, guides
from warlang.runtime.worlds.grid.paths.first_step import is_shut_in
from warlang.runtime.worlds.grid.paths.goals import centre_of_goal
from warlang.runtime.worlds.grid.paths.wavefront import run_pass
from warlang.runtime.worlds.grid.paths.wavefront_buffers import (
    MOST_ROWS,
    begin,
    clear_offers,
    find_offers,
    has_come_to,
    seed_centre,
    seed_range,
)
from warlang.runtime.worlds.grid.paths.wavefront_frame import (
    PHASES,
    Frame,
    Shape,
    cut_masks,
    frame_for,
)
from warlang.runtime.worlds.grid.state.board import diagonals_within, squared_distance
from warlang.runtime.worlds.grid.state.layout import (
    BY_GOALS_POCKET,
    NO_PATH,
    NO_REGION,
    STATE,
    UNKNOWN,
)

# In place of a direction: the path may leave the window, and the search is worth going on with.
TOO_NARROW, GO_ON = -2, -3
LEAST_MARGIN = 4  # with less, a window is not worth trying
MOST_REACH = 64  # a wider goal takes long to seed
MOST_STEPS_BACK = 160  # after which a guided search takes over
LOOK_INTERVAL = 8  # steps back, between looks at whether to go on
MOST_GUIDED_TURNS = 127
LINES_PER_WORD, LINES_PER_VISIT = 4, 32  # what a table or a guide is charged for passes


@cache
def finder(words: int, grounds: int) -> Any:
    """The callback for windows of so many words, on so many kinds of ground.

    The narrowest is tried first, and calls the others.
    """

    def find_by_wavefront(state: np.void, who: int, reach: int, region: int) -> int:
        if words == 1:
            return find(state, who, reach, region, grounds)
        return search_in_window(state, who, reach, words, grounds)

    return callback(callback_signature(STATE), variant=(words, grounds))(find_by_wavefront)


@inlined
def find(state: np.void, who: int, reach: int, region: int, grounds: int) -> int:
    """Towards the region, or else any cell within `reach` of the first goal."""
    unit = record_in(state, "units", who)
    is_outside = squared_distance(unit, *centre_of_goal(state)) > reach * reach
    if region == NO_REGION and is_outside and reach <= MOST_REACH and state["shortcuts"]:
        if is_shut_in(state, unit, reach):
            return NO_PATH
        if unit["was_cut_off"] and call(state["is_cut_off"], state, who, reach, NO_REGION):
            return NO_PATH
        state["checked_steps"], wider = 0, 0
        direction = search_in_window(state, who, reach, 1, grounds)
        while rarely(direction == TOO_NARROW):
            direction = call(numbers_in(state, "find_wider")[wider], state, who, reach, 0)
            wider += 1
        backoff = unit["guided_backoff"]
        if direction != UNKNOWN:
            unit["guided_backoff"] = backoff >> 1
            return direction
        unit["guided_turns"] = unit["guided_backoff"] = min(2 * backoff + 3, MOST_GUIDED_TURNS)
    return call(state["find_guided"], state, who, reach, region)


@inlined
def search_in_window(state: np.void, who: int, reach: int, words: int, grounds: int) -> int:
    """The best direction, NO_PATH, TOO_NARROW, or UNKNOWN if a guided search is better."""
    frame = frame_for(state, record_in(state, "units", who), *centre_of_goal(state), reach, words)
    if frame.margin < LEAST_MARGIN:
        return TOO_NARROW
    # The cells beside a cell are all of one parity, so on level ground every detour is a step back.
    if reach == 1 and (grounds == 1 or state["delay_halvings"] == 2):
        return search(state, who, 1, frame, Shape(words, grounds, 1), 2)
    halvings = 1 if grounds == 1 else min(state["delay_halvings"], 1)
    return search(state, who, reach, frame, Shape(words, grounds, 0), halvings)


@inlined
def search(state: np.void, who: int, reach: int, frame: Frame, shape: Shape, halvings: int) -> int:
    """A unit of detour is half a step, doubled for each of `halvings`.

    With none, a step back is four units, so two passes take turns, each in its part of `fronts`.
    """
    begin(state, frame, shape, halvings)
    if reach == 1:
        seed_centre(state, frame, shape)
    turns, rows, steps_back, detour = 1 if halvings else 2, local_words(MOST_ROWS), 0, 0
    last_seeding, most = diagonals_within(reach) if reach > 1 else -1, frame.margin - shape.lag
    look_at = min(state["winding_steps"], state["doubtful_steps"], LOOK_INTERVAL)
    look_at = min(max(look_at, state["checked_steps"] + 1), most + 1)
    while True:
        for turn in range(turns):
            first, least = turn * state["front_pitch"], 2 * steps_back + turn
            if steps_back <= last_seeding:
                seed_range(state, frame, shape, first, (least, least + PHASES // turns), reach)
            find_offers(state, shape, detour, halvings, rows)
            steps = run_pass(state, frame, shape, first, frame.goal_out + steps_back, rows)
            if steps:
                return lowest(np.uint64(steps))
            detour += PHASES
        for _ in range(1 + shape.lag):
            steps_back += 1
            cut_masks(state, frame, shape, frame.goal_out + steps_back + shape.lag)
            clear_offers(state, shape, detour, halvings, frame.goal_out + steps_back + shape.lag)
        if rarely(steps_back >= look_at):
            if steps_back > most:
                return TOO_NARROW
            is_confined = not has_come_to(state, shape, frame.goal_out + steps_back // 2)
            lines = (frame.goal_out + steps_back) * shape.words * LOOK_INTERVAL
            verdict = check_progress(
                state, who, reach, steps_back, is_confined, lines, shape.grounds
            )
            if verdict != GO_ON:
                return verdict
            look_at = min(steps_back + LOOK_INTERVAL, most + 1)


@inlined
def check_progress(
    state: np.void,
    who: int,
    reach: int,
    steps_back: int,
    is_confined: bool,
    lines: int,
    grounds: int,
) -> int:
    """GO_ON, NO_PATH, or UNKNOWN if a guided search is better. It has just crossed `lines`."""
    unit, checked = record_in(state, "units", who), state["checked_steps"]
    state["checked_steps"] = steps_back
    if steps_back >= MOST_STEPS_BACK or (
        steps_back >= state["winding_steps"] and is_winding(state, unit, reach, lines, grounds)
    ):
        return UNKNOWN
    if is_confined and not checked:
        unit["was_cut_off"] = BY_GOALS_POCKET
    elif not checked < state["doubtful_steps"] <= steps_back:
        return GO_ON
    return NO_PATH if call(state["is_cut_off"], state, who, reach, NO_REGION) else GO_ON


@inlined
def is_winding(state: np.void, unit: np.void, reach: int, lines: int, grounds: int) -> bool:
    """Whether the path is known to have a long detour, even with no unit in the way."""
    x, y = centre_of_goal(state)
    if grounds > 1:
        goal = x, y, reach, NO_REGION
        length = guides.known_length(state, unit, goal, lines // LINES_PER_VISIT)
        length += diagonals_within(reach)
    else:
        length = distance_tables.known_length(state, unit, x, y, lines // LINES_PER_WORD)
    return length >= abs(x - unit["x"]) + abs(y - unit["y"]) + 2 * state["winding_steps"]
