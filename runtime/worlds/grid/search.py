"""A* on bitmaps, from the listed goals back to a unit.

A step either leads down the unit's field, which is free, or up it, which makes the path two cells
longer. So one flood finds every path without a detour, and each further round, of a step in any
direction and a flood, allows two cells more. A goal joins in the round for its own distance. The
first round to come beside the unit shows every step that begins a shortest path. In a borrowed
field, a neighbour that is downhill of the unit is found a round too soon, and must wait.
"""

import numpy as np

from warlang.runtime.native.bits import NONE, ONE, bit, lowest, whole
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.fields import charge, steps_uphill
from warlang.runtime.worlds.grid.floods import (
    ANY_WAY,
    DESCENDING,
    NO_FIELD,
    NO_SPAN,
    Span,
    clear,
    flood,
    joined,
    steps_into,
    widen,
)
from warlang.runtime.worlds.grid.layout import MAKESHIFT, NEVER, NO_PATH, UNKNOWN

# With no path, rounds go on to the ends of the map, and one flood would tell sooner. It is tried
# once the rounds have swept this many times the map's height.
PATIENCE = 5
ROUND_COST = 8  # in words swept, beyond its sweeps


@inlined
def search(state: np.void, unit: np.void, field: int, nearest: int) -> int:
    """The best direction, NO_PATH, or UNKNOWN if a true field is now worth building.

    `nearest` is the least distance of any goal.
    """
    steps, length = run_rounds(state, unit, field, nearest, NEVER)
    # Paths to a goal all have one parity, so those to half of the goals were counted one too long.
    # That can make false ties, which a search from that half alone settles.
    if steps & (steps - ONE) and length != nearest and state["goal_count"] > 1:
        shorter, length = run_rounds(state, unit, field, nearest + 1, length)
        steps = shorter or steps
    return UNKNOWN if length == UNKNOWN else min(lowest(steps), NO_PATH)


@inner
def run_rounds(
    state: np.void, unit: np.void, field: int, length: int, bound: int
) -> tuple[np.uint64, int]:
    """The first steps of the shortest paths, and their length, trying from `length` on.

    With a `bound` of NEVER, goals of the other parity take part as if they were one farther away.
    With any other they do not, and the search stops short of it.
    """
    reached, mine = numbers_in(state, "reached"), whole(unit["word"])
    grown, touched, next_sowing, steps = NO_SPAN, NO_SPAN, length, NONE
    patience = NEVER if bound != NEVER else 0 if unit["was_cut_off"] else PATIENCE * state["height"]
    is_borrowed = record_in(state, "fields", unit["cell"])["is_borrowed"] != 0
    is_charged, waiting = (field == MAKESHIFT) | is_borrowed, NONE
    while length < bound:
        if patience <= 0:
            unit["was_cut_off"] = not is_connected(state, unit)
            if unit["was_cut_off"]:
                break
            patience = NEVER
        pending, step = NO_SPAN, step_towards(mine, grown)
        if grown[0] <= grown[1]:
            (grown, pending), step = widen(state, reached, field, grown, step), -step
        if length == next_sowing:
            sown, next_sowing = sow(state, length, bound == NEVER)
            step = step if pending[0] <= pending[1] else step_towards(mine, sown)
            pending = joined(pending, sown)
        grown = flood(state, reached, field, grown, pending, step, DESCENDING)
        touched, steps = joined(touched, grown), steps_into(state, reached, mine, unit["x"])
        if steps and rarely(is_borrowed):
            steps, waiting = steps & steps_uphill(state, unit) | waiting, steps
        if steps:
            break
        work = max(grown[1] - grown[0], 0) + ROUND_COST
        if is_charged and charge(state, unit, work):
            length = UNKNOWN
            break
        length = length + 2 if grown[0] <= grown[1] or waiting else next_sowing
        patience -= work
    clear(reached, touched)
    return steps, length


@inlined
def step_towards(word: int, span: Span) -> int:
    return 1 if word - span[0] > span[1] - word else -1


@inlined
def sow(state: np.void, length: int, takes_both_parities: bool) -> tuple[Span, int]:
    """Add the goals of this round. Return their span, and the next round that has any."""
    reached, sown, next_length = numbers_in(state, "reached"), NO_SPAN, NEVER
    for index in range(state["goal_count"]):
        goal = record_in(state, "goals", index)
        extra = (goal["distance"] ^ length) & 1
        due = goal["distance"] + extra if extra <= takes_both_parities else NEVER
        if due == length:
            word = whole(goal["word"])
            reached[word] |= bit(goal["x"])
            sown = joined(sown, (word, word))
        next_length = min(next_length, due if due > length else NEVER)
    return sown, next_length


@inlined
def is_connected(state: np.void, unit: np.void) -> bool:
    """Whether the unit has a path to any goal."""
    pocket, mine = numbers_in(state, "pocket"), whole(unit["word"])
    pocket[mine] = bit(unit["x"])
    step = 1 if record_in(state, "goals", 0)["y"] > unit["y"] else -1
    grown = flood(state, pocket, NO_FIELD, NO_SPAN, (mine, mine), step, ANY_WAY)
    steps = NONE
    for index in range(state["goal_count"]):
        goal = record_in(state, "goals", index)
        steps = steps or steps_into(state, pocket, goal["word"], goal["x"])
    clear(pocket, grown)
    return steps != NONE
