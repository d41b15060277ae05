"""Walks a program's jump table. Trees and rule bases, in every world, run through this."""

from typing import Any

import numpy as np

from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import numbers_at, numbers_in, record_at, record_in
from warlang.runtime.worlds.game import (
    FAILED,
    FIND,
    FIND_PLAIN,
    FINISHED,
    FIRED,
    LOOP,
    ORDER,
    REACHED,
    ROW,
)
from warlang.runtime.worlds.referee import is_cancelled

OPERAND_BYTES = 8
NO_PRODUCTION = -1


@inlined
def interpret(primitive: Any, state: np.void, me: int, entry: int, cursor: int) -> int:
    """Make one decision. Return the row that gave the order, or FINISHED if none did.

    `cursor` is where the unit's last decision left off, or FINISHED to start at the root. The
    order is left in `state["requests"]`. A scenario's generated `decide` is this function with
    its `primitive` merged in, so a leaf costs no call.
    """
    may_restart = cursor != FINISHED
    at = cursor if may_restart else entry
    state["request_count"] = 0
    if rarely(is_cancelled(state)):
        return FINISHED  # Units that only wait soon bring the engine to its own look at the flag.
    known_target, known_unit = NO_PRODUCTION, 0
    while True:
        row = record_at(state["rows"], at, ROW)
        operands = numbers_at(state["operands"] + OPERAND_BYTES * row["operands"], np.float64)
        answer = primitive(state, me, row["production"], operands)
        if not rarely(row["step"] != ORDER or answer == 0):
            row["visited"] |= REACHED | FIRED
            return at
        row["visited"] |= REACHED
        if rarely(row["step"] == LOOP):
            # Only a round that gave the last order may lead to another, so a decision always ends.
            gave_order = row["on_success"] < cursor <= at
            cursor = at + 1 if gave_order else cursor
            at = row["on_success"] if gave_order else row["on_failure"]
        elif row["step"] >= FIND:
            numbers_at(state["operands"], np.float64)[row["result"]] = answer
            if row["step"] == FIND_PLAIN:
                known_target, known_unit = row["production"], answer
            at = row["on_success"]
        elif not answer:
            # A rule's actions happen together or not at all.
            state["request_count"] = 0
            row["visited"] |= FAILED
            at = row["on_failure"]
        else:
            at = row["on_success"]
        if at == FINISHED:
            if not may_restart:
                return FINISHED
            may_restart = False
            at, cursor = entry, FINISHED
        # Rules name the same target over and over, and it cannot change during a decision.
        row = record_at(state["rows"], at, ROW)
        while row["production"] == known_target:
            row["visited"] |= REACHED
            numbers_at(state["operands"], np.float64)[row["result"]] = known_unit
            at = row["on_success"]
            row = record_at(state["rows"], at, ROW)


@inlined
def request(state: np.void, action: int, a: float, b: float, c: float, d: float) -> None:
    """Ask the engine for an action with up to four arguments."""
    wanted = record_in(state, "requests", state["request_count"])
    state["request_count"] += 1
    wanted["action"], wanted["target"] = action, int(a)
    arguments = numbers_in(wanted, "arguments")
    arguments[0], arguments[1], arguments[2], arguments[3] = a, b, c, d
