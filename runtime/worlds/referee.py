"""What every engine does the same way: start a game, consult a controller, judge, and record."""

import numpy as np

from warlang.runtime.native.atomics import peek
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import cold, inlined, inner
from warlang.runtime.native.memory import call, numbers_at, record_at
from warlang.runtime.worlds.game import (
    ABSENT,
    DECISION,
    EVENT,
    FINISHED,
    HOLD,
    NO_LINE,
    NO_WINNER,
    ROW,
)
from warlang.runtime.worlds.setup import Reason

NOT_HOLDING = -1


@inlined
def begin(state: np.void) -> None:
    state["time"] = 0
    state["winner"], state["reason"], state["win_line"] = NO_WINNER, Reason.LIMIT.value, NO_LINE
    state["stream"] = state["seed"]
    state["event_count"] = 0
    state["decisions"] = 0
    for line in range(state["win_count"]):
        state["win_due"][line] = NOT_HOLDING


@inlined
def is_cancelled(state: np.void) -> bool:
    """Whether another thread has asked for the game to be abandoned."""
    return peek(state, "cancelled") != 0


@inlined
def entry_of(state: np.void, squad: int) -> int:
    return numbers_at(state["entries"], np.int32)[squad]


@inlined
def consult(state: np.void, me: int, unit_id: int, squad: int, entry: int, cursor: int) -> int:
    """Fill `state["requests"]` with `me`'s decision, and return its next cursor.

    A unit's first cursor is FINISHED. A reflex leaves it where it is.
    """
    state["decisions"] += 1
    if rarely(state["reflex_count"] != 0) and consult_reflexes(state, me, unit_id, squad):
        return cursor
    row = call(state["decide"], state, me, entry, cursor)
    if rarely(state["event_capacity"] != 0):
        record_decision(state, unit_id, row, 0)
    return FINISHED if row == FINISHED else record_at(state["rows"], row, ROW)["on_success"]


@cold
def consult_reflexes(state: np.void, me: int, unit_id: int, squad: int) -> bool:
    """Try each of the squad's from its root. Return whether one has filled `state["requests"]`."""
    for reflex in range(state["reflex_count"]):
        entry = numbers_at(state["reflexes"], np.int32)[squad * state["reflex_count"] + reflex]
        row = FINISHED if entry == FINISHED else call(state["decide"], state, me, entry, FINISHED)
        if row != FINISHED:
            if state["event_capacity"]:
                record_decision(state, unit_id, row, reflex + 1)
            return True
    return False


@cold
def record_decision(state: np.void, unit_id: int, row: int, reflex: int) -> None:
    node, action, first, second = -1.0, -1.0, 0.0, 0.0
    if row != FINISHED:
        node = record_at(state["rows"], row, ROW)["node"]
        action = state["requests"][0]["action"]
        arguments = state["requests"][0]["arguments"]
        first, second = arguments[0], arguments[1]
    record(state, DECISION, unit_id, (node, action, first, second, float(reflex)))


@inlined
def record(state: np.void, kind: int, unit: int, values: tuple[float, ...]) -> None:
    """Add an event with up to six values. Callers first test `event_capacity`."""
    if state["event_count"] < state["event_capacity"]:
        event = record_at(state["events"], state["event_count"], EVENT)
        event["time"], event["kind"], event["unit"] = state["time"], kind, unit
        for index in range(len(event["values"])):
            event["values"][index] = values[index] if index < len(values) else 0.0
    else:
        state["cancelled"] = 1  # nothing more can be kept, and the game may be very long
    state["event_count"] += 1


@inner
def judge(state: np.void) -> bool:
    """Test the scenario's `win` lines. If they end the game, set the winner and return True."""
    winners = 0
    for line in range(state["win_count"]):
        due = before = state["win_due"][line]
        if not call(state["referee"], state, line, 0, 0):
            due = NOT_HOLDING
        elif due == NOT_HOLDING:
            due = state["time"] + state["win_hold"][line]
        state["win_due"][line] = due
        if due != before and state["event_capacity"] and state["win_hold"][line]:
            record(state, HOLD, ABSENT, (float(line), float(due)))
        if due != NOT_HOLDING and state["time"] >= due:
            if not winners:
                state["reason"], state["win_line"] = Reason.WIN_LINE.value, line
            winners |= 1 << state["win_side"][line]
    if winners == 1 or winners == 2:
        state["winner"] = winners - 1
    return winners != 0


@inlined
def judge_survival(state: np.void, first_stands: bool, second_stands: bool) -> bool:
    """End the game, and return True, unless both sides still have units."""
    if first_stands and second_stands:
        return False
    state["reason"] = Reason.ONE_SIDE_LEFT.value
    if first_stands or second_stands:
        state["winner"] = 0 if first_stands else 1
    return True
