"""Writes the events that `events` describes. Callers first test `event_capacity`."""

import numpy as np

from warlang.runtime.native.jit import cold
from warlang.runtime.native.memory import record_in
from warlang.runtime.worlds.game import ABSENT
from warlang.runtime.worlds.grid.events import ORDER_EVENTS, Event
from warlang.runtime.worlds.grid.state.layout import MAKING, PASSING, STEPPING, USING, WAITING
from warlang.runtime.worlds.grid.vocabulary import ACTIONS
from warlang.runtime.worlds.referee import record
from warlang.runtime.worlds.types import UNIT_SORTS

KIND_OF_ORDER = tuple(kind.value for kind in ORDER_EVENTS)
# By the number of the action. The one after the last uses an ability.
TAKES_UNIT = (*(next(iter(each.parameters.values()), None) in UNIT_SORTS for each in ACTIONS), True)


@cold
def note(state: np.void, kind: int, unit_id: int, a: int, b: int, c: int, d: int) -> None:
    record(state, kind, unit_id, (float(a), float(b), float(c), float(d)))


@cold
def note_strike(state: np.void, unit: np.void, hit: int) -> None:
    """`hit` is what its cell held."""
    victim = record_in(state, "units", max(hit, 0))
    victim_id, left = (victim["id"], victim["hp"]) if hit >= 0 else (np.int32(ABSENT), np.int32(0))
    note(state, Event.STRIKE.value, unit["id"], unit["aim_x"], unit["aim_y"], victim_id, left)


@cold
def note_order(state: np.void, unit: np.void) -> None:
    order = STEPPING if unit["held"] == PASSING else unit["order"]
    x, y = (unit["x"], unit["y"]) if order == WAITING else (unit["aim_x"], unit["aim_y"])
    product = unit["product"] if order in (MAKING, USING) else 0
    wanted, target = record_in(state, "requests", 0), ABSENT
    if state["request_count"] and TAKES_UNIT[wanted["action"]]:
        target = record_in(state, "units", wanted["target"])["id"]
    values = float(x), float(y), float(unit["due"]), float(product), float(target)
    record(state, KIND_OF_ORDER[order], unit["id"], values)


@cold
def note_step(state: np.void, unit: np.void) -> None:
    """One that follows no decision, since a comrade has begun to change places with it."""
    values = float(unit["aim_x"]), float(unit["aim_y"]), float(unit["due"]), 0.0, float(ABSENT)
    record(state, Event.STEP_ORDER.value, unit["id"], values)


@cold
def note_arrival(state: np.void, unit: np.void) -> None:
    where = float(unit["x"]), float(unit["y"]), float(unit["hp"])
    what = float(unit["side"]), float(unit["type"]), float(unit["squad"])
    record(state, Event.ARRIVAL.value, unit["id"], (*where, *what))
    if unit["load"]:
        note(state, Event.LOAD.value, unit["id"], unit["load"], 0, 0, 0)
