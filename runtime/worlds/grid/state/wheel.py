"""Keeps orders by the time at which they end, so that a game can jump from one to the next.

An order due at time t is in the list of slot t % SLOTS. Each list is oldest first, which is the
order in which the rules apply them. A long order stays in its slot for several turns of the wheel.
"""

import numpy as np

from warlang.runtime.native.bits import NONE, bit, int64, lowest, rotated
from warlang.runtime.native.hints import pick
from warlang.runtime.native.jit import cold, inlined
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.state.layout import NOBODY, OWNERS, SLOTS


@inlined
def schedule(state: np.void, who: int, due: int) -> None:
    unit, slot = record_in(state, "units", who), due & (SLOTS - 1)
    firsts, lasts = numbers_in(state, "slot_first"), numbers_in(state, "slot_last")
    # Whether the slot is in use cannot be foreseen, so an empty one links the unit to itself.
    is_used = state["busy_slots"] & bit(slot) != NONE
    record_in(state, "units", pick(is_used, lasts[slot], who))["next"] = who
    firsts[slot], lasts[slot] = pick(is_used, firsts[slot], who), who
    unit["due"], unit["next"] = due, NOBODY
    state["busy_slots"] |= bit(slot)


@inlined
def take_slot(state: np.void, time: int) -> int:
    """Empty the slot for `time`, and return the first unit of its list."""
    if not state["busy_slots"] & bit(time):
        return NOBODY
    state["busy_slots"] &= ~bit(time)
    return int64(numbers_in(state, "slot_first")[time & (SLOTS - 1)])


@cold
def reschedule(state: np.void, mover: int, due: int) -> None:
    """Make an order end at another time. It keeps its place among the others by its ticket."""
    moved = record_in(state, "units", mover)
    who = take_slot(state, moved["due"])
    while who != NOBODY:
        unit = record_in(state, "units", who)
        following = int64(unit["next"])
        if who != mover:
            schedule(state, who, unit["due"])
        who = following
    who = take_slot(state, due)
    while who != NOBODY:
        unit = record_in(state, "units", who)
        following = int64(unit["next"])
        if mover != NOBODY and moved["ticket"] < unit["ticket"]:
            schedule(state, mover, due)
            mover = NOBODY
        schedule(state, who, unit["due"])
        who = following
    if mover != NOBODY:
        schedule(state, mover, due)


@inlined
def next_due(state: np.void) -> int:
    """A time after now, before which no order ends."""
    return state["time"] + 1 + lowest(rotated(state["busy_slots"], state["time"] + 1))


@inlined
def free_word(who: int, side: int) -> int:
    return OWNERS * (who >> 6) + side


@inlined
def set_free(state: np.void, who: int, side: int) -> None:
    numbers_in(state, "free_units")[free_word(who, side)] |= bit(who)


@inlined
def unset_free(state: np.void, who: int, side: int) -> bool:
    """Return whether the unit was free."""
    free_units, word = numbers_in(state, "free_units"), free_word(who, side)
    was_free = free_units[word] & bit(who) != NONE
    free_units[word] &= ~bit(who)
    return was_free


@inlined
def take_all(state: np.void) -> int:
    """Empty the wheel into one list, and return its first unit."""
    first, last = NOBODY, NOBODY
    while state["busy_slots"]:
        slot = lowest(state["busy_slots"])
        if last == NOBODY:
            first = take_slot(state, slot)
        else:
            record_in(state, "units", last)["next"] = take_slot(state, slot)
        last = int64(numbers_in(state, "slot_last")[slot])
    return first


@cold
def postpone_all(state: np.void, delay: int) -> None:
    """Make every order end `delay` ticks later, keeping their order."""
    following = take_all(state)
    while following != NOBODY:
        who, unit = following, record_in(state, "units", following)
        following = int64(unit["next"])
        unit["issued"] += delay
        schedule(state, who, unit["due"] + delay)
