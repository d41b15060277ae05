"""Keeps orders by the time at which they end, so that a game can jump from one to the next.

An order due at time t is in the list of slot t % SLOTS. Each list is oldest first, which is the
order in which the rules apply them. A long order stays in its slot for several turns of the wheel.
"""

import numpy as np

from warlang.runtime.native.bits import bit, lowest, rotated, whole
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.layout import NOBODY, SLOTS


@inlined
def schedule(state: np.void, who: int, due: int) -> None:
    unit, slot = record_in(state, "units", who), due & (SLOTS - 1)
    unit["due"], unit["next"] = due, NOBODY
    if state["busy_slots"] & bit(slot):
        record_in(state, "units", numbers_in(state, "slot_last")[slot])["next"] = who
    else:
        numbers_in(state, "slot_first")[slot] = who
        state["busy_slots"] |= bit(slot)
    numbers_in(state, "slot_last")[slot] = who


@inlined
def take_slot(state: np.void, time: int) -> int:
    """Empty the slot for `time`, and return the first unit of its list."""
    if not state["busy_slots"] & bit(time):
        return NOBODY
    state["busy_slots"] &= ~bit(time)
    return whole(numbers_in(state, "slot_first")[time & (SLOTS - 1)])


@inner
def unschedule(state: np.void, unwanted: int) -> None:
    who = take_slot(state, record_in(state, "units", unwanted)["due"])
    while who != NOBODY:
        unit = record_in(state, "units", who)
        following = whole(unit["next"])
        if who != unwanted:
            schedule(state, who, unit["due"])
        who = following


@inlined
def next_due(state: np.void) -> int:
    """A time after now, before which no order ends."""
    return state["time"] + 1 + lowest(rotated(state["busy_slots"], state["time"] + 1))


@inlined
def set_free(state: np.void, who: int) -> None:
    numbers_in(state, "free_units")[who >> 6] |= bit(who)


@inner
def postpone_all(state: np.void, delay: int) -> None:
    """Make every order end `delay` ticks later, keeping their order."""
    first, last = NOBODY, NOBODY
    while state["busy_slots"]:
        slot = lowest(state["busy_slots"])
        if last == NOBODY:
            first = take_slot(state, slot)
        else:
            record_in(state, "units", last)["next"] = take_slot(state, slot)
        last = whole(numbers_in(state, "slot_last")[slot])
    while first != NOBODY:
        who, unit = first, record_in(state, "units", first)
        first = whole(unit["next"])
        schedule(state, who, unit["due"] + delay)
