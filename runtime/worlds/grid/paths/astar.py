"""A* on bitmaps, from the listed goals back to a unit.

A step either leads down the unit's table, which is free, or up it, which makes the path two cells
longer. So one flood finds every path without a detour, and each further round, of a step in any
direction and a flood, allows two cells more. A goal joins in the round for its own distance. The
first round to come beside the unit shows every step that begins a shortest path. In a borrowed
table, a neighbour that is downhill of the unit is found a round too soon, and must wait.
"""

import numpy as np

from warlang.runtime.native.bits import NONE, ONE, bit, int64, lowest
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.paths.distance_tables import charge, steps_uphill
from warlang.runtime.worlds.grid.paths.floods import (
    ANY_WAY,
    DESCENDING,
    NO_SPAN,
    NO_TABLE,
    Span,
    clear,
    flood,
    joined,
    steps_into,
    widen,
)
from warlang.runtime.worlds.grid.state.layout import (
    BY_GOALS_POCKET,
    BY_OWN_POCKET,
    NEVER,
    NO_PATH,
    OPEN_TABLE,
    UNKNOWN,
)

# With no path, rounds go on to the ends of the map, and one flood would tell sooner. It is tried
# once the rounds have scanned this many times the map's height.
PATIENCE = 5
ROUND_COST = 8  # in words scanned, beyond its scans


@inlined
def search(state: np.void, unit: np.void, table: int, nearest: int) -> int:
    """The best direction, NO_PATH, or UNKNOWN if a true table is now worth building.

    `nearest` is the least distance of any goal.
    """
    steps, length = run_rounds(state, unit, table, nearest, NEVER)
    # Paths to a goal all have one parity, so those to half of the goals were counted one too long.
    # That can make false ties, which a search from that half alone settles.
    if steps & (steps - ONE) and length != nearest and state["goal_count"] > 1:
        shorter, length = run_rounds(state, unit, table, nearest + 1, length)
        steps = shorter or steps
    return UNKNOWN if length == UNKNOWN else min(lowest(steps), NO_PATH)


@inner
def run_rounds(
    state: np.void, unit: np.void, table: int, length: int, bound: int
) -> tuple[np.uint64, int]:
    """The first steps of the shortest paths, and their length, trying from `length` on.

    With a `bound` of NEVER, goals of the other parity take part as if they were one farther away.
    With any other they do not, and the search stops short of it.
    """
    reached, mine = numbers_in(state, "reached"), int64(unit["word"])
    grown, touched, next_seeding, steps = NO_SPAN, NO_SPAN, length, NONE
    patience = NEVER if bound != NEVER else 0 if unit["was_cut_off"] else PATIENCE * state["height"]
    is_borrowed = record_in(state, "tables", unit["cell"])["is_borrowed"] != 0
    is_charged, waiting = (table == OPEN_TABLE) | is_borrowed, NONE
    while length < bound:
        if patience <= 0:
            if not is_connected(state, unit):
                break
            patience = NEVER
        pending, step = NO_SPAN, step_towards(mine, grown)
        if grown[0] <= grown[1]:
            (grown, pending), step = widen(state, reached, table, grown, step), -step
        if length == next_seeding:
            seeded, next_seeding = seed_goals(state, length, bound == NEVER)
            step = step if pending[0] <= pending[1] else step_towards(mine, seeded)
            pending = joined(pending, seeded)
        grown = flood(state, reached, table, grown, pending, step, DESCENDING)
        touched, steps = joined(touched, grown), steps_into(state, reached, mine, unit["x"])
        if steps and rarely(is_borrowed):
            steps, waiting = steps & steps_uphill(state, unit) | waiting, steps
        if steps:
            break
        work = max(grown[1] - grown[0], 0) + ROUND_COST
        if is_charged and charge(state, unit, work):
            length = UNKNOWN
            break
        length = length + 2 if grown[0] <= grown[1] or waiting else next_seeding
        patience -= work
    clear(reached, touched)
    return steps, length


@inlined
def step_towards(word: int, span: Span) -> int:
    return 1 if word - span[0] > span[1] - word else -1


@inlined
def seed_goals(state: np.void, length: int, takes_both_parities: bool) -> tuple[Span, int]:
    """Add the goals of this round. Return their span, and the next round that has any."""
    reached, seeded, next_length = numbers_in(state, "reached"), NO_SPAN, NEVER
    for index in range(state["goal_count"]):
        goal = record_in(state, "goals", index)
        extra = (goal["distance"] ^ length) & 1
        due = goal["distance"] + extra if extra <= takes_both_parities else NEVER
        if due == length:
            word = int64(goal["word"])
            reached[word] |= bit(goal["x"])
            seeded = joined(seeded, (word, word))
        next_length = min(next_length, due if due > length else NEVER)
    return seeded, next_length


@inlined
def is_connected(state: np.void, unit: np.void) -> bool:
    """Whether the unit has a path to any goal. It floods from the end that `was_cut_off` blames."""
    pocket, first = numbers_in(state, "pocket"), record_in(state, "goals", 0)
    mine = int64(unit["word"]), int64(unit["x"])
    theirs = int64(first["word"]), int64(first["x"])
    blamed, seeded, end = max(unit["was_cut_off"], BY_OWN_POCKET), (mine[0], mine[0]), theirs
    step = 1 if first["y"] > unit["y"] else -1
    if blamed == BY_OWN_POCKET:
        pocket[mine[0]] = bit(mine[1])
    else:
        seeded, end, step = NO_SPAN, mine, -step
        for index in range(state["goal_count"]):
            goal = record_in(state, "goals", index)
            pocket[goal["word"]] |= bit(goal["x"])
            seeded = joined(seeded, (int64(goal["word"]), int64(goal["word"])))
    grown = flood(state, pocket, NO_TABLE, NO_SPAN, seeded, step, ANY_WAY, end)
    steps = NONE if blamed == BY_OWN_POCKET else steps_into(state, pocket, *mine)
    for index in range(state["goal_count"] if blamed == BY_OWN_POCKET else 0):
        goal = record_in(state, "goals", index)
        steps = steps or steps_into(state, pocket, goal["word"], goal["x"])
    clear(pocket, grown)
    # If the pocket spans most rows, the other end may be in a smaller one.
    if 4 * ((grown[1] - grown[0]) % state["strip"]) > 3 * state["height"]:
        blamed = BY_OWN_POCKET + BY_GOALS_POCKET - blamed
    unit["was_cut_off"] = 0 if steps else blamed
    return steps != NONE
