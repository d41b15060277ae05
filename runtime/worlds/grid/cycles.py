"""Skips whole rounds of a game that has begun to repeat itself.

The game is compared with a copy of an earlier tick, which is renewed at growing intervals
(Brent's method). Nothing is hashed, so a match is certain.
"""

import numpy as np

from warlang.runtime.native.bits import ALL, rotated
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.layout import NEVER, WAITING
from warlang.runtime.worlds.grid.wheel import postpone_all
from warlang.runtime.worlds.referee import NOT_HOLDING

FIRST_INTERVAL = 64  # ticks
NOT_REMEMBERED = -1


@inlined
def looks_familiar(state: np.void) -> bool:
    """A test cheap enough for every tick: whether orders end at the same intervals as they did."""
    return rotated(state["busy_slots"], state["time"]) == state["remembered_slots"]


@inlined
def forget(state: np.void, until: int) -> None:
    # The wheel is seldom full, so hardly anything will look familiar.
    state["remembered_at"], state["remembered_slots"] = NOT_REMEMBERED, ALL
    state["remember_next"] = until


@inlined
def skip_cycles(state: np.void) -> None:
    """Call this between ticks."""
    time = state["time"]
    if state["has_changed"]:
        forget(state, time + FIRST_INTERVAL)
    elif state["remembered_at"] != NOT_REMEMBERED and looks_familiar(state) and is_repeat(state):
        skip_rounds(state, time - state["remembered_at"])
    elif time >= state["remember_next"]:
        remember(state)


@inlined
def remember(state: np.void) -> None:
    time, interval = state["time"], FIRST_INTERVAL
    if state["remembered_at"] != NOT_REMEMBERED:
        interval = time - state["remembered_at"]
    state["remembered_at"], state["remember_next"] = time, time + 2 * interval
    state["remembered_slots"] = rotated(state["busy_slots"], time)
    for who in range(state["unit_count"]):
        unit, memory = record_in(state, "units", who), record_in(state, "memories", who)
        memory["cell"], memory["cursor"] = unit["cell"], unit["cursor"]
        memory["order"], memory["aim"] = unit["order"], unit["aim"]
        memory["clashes"] = unit["clashes"]
        memory["left"] = max(unit["due"] - time, 0)
    for line in range(state["win_count"]):
        numbers_in(state, "remembered_wins")[line] = numbers_in(state, "win_due")[line]


@inlined
def is_repeat(state: np.void) -> bool:
    """Hit points need no comparing: any change to them drops the copy."""
    for who in range(state["unit_count"]):
        unit, memory = record_in(state, "units", who), record_in(state, "memories", who)
        if unit["hp"] and (
            memory["cell"] != unit["cell"]
            or memory["cursor"] != unit["cursor"]
            or memory["left"] != max(unit["due"] - state["time"], 0)
            or memory["clashes"] != unit["clashes"]
            or memory["order"] != unit["order"]
            or (unit["order"] != WAITING and memory["aim"] != unit["aim"])
        ):
            return False
    period = state["time"] - state["remembered_at"]
    for line in range(state["win_count"]):
        due, before = numbers_in(state, "win_due")[line], numbers_in(state, "remembered_wins")[line]
        # A hold either lasts all round, or breaks and begins again at the same point of each.
        if due != before and (before == NOT_HOLDING or due != before + period):
            return False
    return True


@inlined
def skip_rounds(state: np.void, period: int) -> None:
    win_due, before = numbers_in(state, "win_due"), numbers_in(state, "remembered_wins")
    horizon = min(state["limit"], state["next_arrival"])
    for line in range(state["win_count"]):
        if win_due[line] != NOT_HOLDING and win_due[line] == before[line]:
            horizon = min(horizon, win_due[line])
    delay = (horizon - 1 - state["time"]) // period * period
    for line in range(state["win_count"]):
        if win_due[line] != before[line]:
            win_due[line] += delay
    postpone_all(state, delay)
    state["time"] += delay
    forget(state, NEVER)
