"""Skips whole rounds of a game that has begun to repeat itself.

The game is compared with a copy of an earlier tick, which is renewed at growing intervals
(Brent's method). The copy has every word of the parts of STATE and UNIT that play changes, so a new
field there needs no change here. Nothing is hashed, so a match is certain.
"""

import numpy as np

from warlang.runtime.native.bits import ALL, rotated
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_in, record_in, words_of
from warlang.runtime.worlds.game import offset_of
from warlang.runtime.worlds.grid.state.layout import NEVER, STATE, UNIT
from warlang.runtime.worlds.grid.state.wheel import postpone_all
from warlang.runtime.worlds.referee import NOT_HOLDING

FIRST_INTERVAL = 64  # ticks
NOT_REMEMBERED = -1
FIRST_WORD = offset_of(STATE, "stock") // 8
STATE_WORDS = offset_of(STATE, "busy_slots") // 8 - FIRST_WORD
REMEMBERED_WORDS = offset_of(UNIT, "due") // 8 + 1  # the last is the time that its order has left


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
def time_left(state: np.void, unit: np.void) -> np.uint64:
    """In a queue it matters too how long the order has run."""
    left = max(unit["due"] - state["time"], 0) if unit["hp"] else 0
    run = state["time"] - unit["issued"] if left and state["queues"] else 0
    return np.uint64(run << 32 | left)


@inner
def remember(state: np.void) -> None:
    time, interval, memory = state["time"], FIRST_INTERVAL, numbers_in(state, "memory")
    if state["remembered_at"] != NOT_REMEMBERED:
        interval = time - state["remembered_at"]
    state["remembered_at"], state["remember_next"] = time, time + 2 * interval
    state["remembered_slots"], state["horizon"] = rotated(state["busy_slots"], time), NEVER
    state["beat"], state["woken_at"] = 1, time  # The horizon needs every test of the clock again.
    for word in range(STATE_WORDS):
        memory[word] = words_of(state)[FIRST_WORD + word]
    for who in range(state["unit_count"]):
        unit, at = record_in(state, "units", who), STATE_WORDS + who * REMEMBERED_WORDS
        for word in range(REMEMBERED_WORDS - 1):
            memory[at + word] = words_of(unit)[word]
        memory[at + REMEMBERED_WORDS - 1] = time_left(state, unit)
    for index in range(state["unit_count"] * state["variable_count"]):
        numbers_in(state, "remembered_variables")[index] = numbers_in(state, "variables")[index]
    for line in range(state["win_count"]):
        numbers_in(state, "remembered_wins")[line] = numbers_in(state, "win_due")[line]


@inlined
def is_repeat(state: np.void) -> bool:
    memory = numbers_in(state, "memory")
    for who in range(state["unit_count"]):
        unit, at = record_in(state, "units", who), STATE_WORDS + who * REMEMBERED_WORDS
        differences = memory[at + REMEMBERED_WORDS - 1] ^ time_left(state, unit)
        for word in range(REMEMBERED_WORDS - 1):
            differences |= memory[at + word] ^ words_of(unit)[word]
        if differences:
            return False
    for word in range(STATE_WORDS):
        if memory[word] != words_of(state)[FIRST_WORD + word]:
            return False
    remembered = numbers_in(state, "remembered_variables")
    for index in range(state["unit_count"] * state["variable_count"]):
        if remembered[index] != numbers_in(state, "variables")[index]:
            return False
    period = state["time"] - state["remembered_at"]
    for line in range(state["win_count"]):
        due, before = numbers_in(state, "win_due")[line], numbers_in(state, "remembered_wins")[line]
        # A hold either lasts all round, or breaks and begins again at the same point of each.
        if due != before and (before == NOT_HOLDING or due != before + period):
            return False
    return period % state["beat"] == 0


@inlined
def skip_rounds(state: np.void, period: int) -> None:
    """As many as end before anything new can happen."""
    win_due, before = numbers_in(state, "win_due"), numbers_in(state, "remembered_wins")
    end = min(state["limit"], state["next_arrival"], state["horizon"], state["win_horizon"])
    for line in range(state["win_count"]):
        if win_due[line] != NOT_HOLDING and win_due[line] == before[line]:
            end = min(end, win_due[line])
    delay = max(end - 1 - state["time"], 0) // period * period
    for line in range(state["win_count"]):
        if win_due[line] != before[line]:
            win_due[line] += delay
    postpone_all(state, delay)
    state["time"] = state["woken_at"] = state["time"] + delay
    forget(state, max(end, state["time"]) + FIRST_INTERVAL)
