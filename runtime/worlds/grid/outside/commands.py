"""Orders that come from outside the engine, as MicroRTS takes them.

Unlike a controller's, such an order may be illegal, may conflict with one of its own side, and may
be for a unit that is busy.
"""

import numpy as np

from warlang.runtime.native.bits import int64
from warlang.runtime.native.jit import inlined, inner, kernel
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.actions.orders import RECENT_ORDERS, claim
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.outside.recording import note, note_order
from warlang.runtime.worlds.grid.rules.fire import can_fire_from
from warlang.runtime.worlds.grid.rules.turns import EARLIER, LATER, cancel, verdict
from warlang.runtime.worlds.grid.senses import can_deliver, can_harvest, has_room
from warlang.runtime.worlds.grid.state.board import (
    aim_at,
    cell_at,
    has_claim,
    makes,
    squared_distance,
    step_ticks,
)
from warlang.runtime.worlds.grid.state.drift import harvest_ticks, making_ticks
from warlang.runtime.worlds.grid.state.layout import (
    DELIVERING,
    EMPTY,
    HARVESTING,
    IDLE_TICKS,
    MAKING,
    NEVER,
    NOBODY,
    NOT_HELD,
    STEPPING,
    STRIKING,
    WAITING,
    WALL,
    int32_fields,
)
from warlang.runtime.worlds.grid.state.units import drop_order, promise
from warlang.runtime.worlds.grid.state.wheel import reschedule, schedule, unset_free
from warlang.runtime.worlds.setup import NEUTRAL, NO_SQUAD

# An order for the unit with this index. (x, y) is the cell that it is for. `amount` is the length
# of a wait, the type to make, or else the order's length if that is not 0. Of two that clash,
# the one with less `luck` is cancelled. A `luck` of 0 leaves that to the `clash` policy.
COMMAND = np.dtype(int32_fields("unit", "order", "x", "y", "amount", "luck"))


@inlined
def is_on_map(state: np.void, x: int, y: int) -> bool:
    return 0 <= x < state["width"] and 0 <= y < state["height"]


@inner
def is_legal(state: np.void, who: int, order: int, x: int, y: int, amount: int) -> bool:
    """Claims do not count here. They make conflicts."""
    unit = record_in(state, "units", who)
    if order == WAITING:
        return True
    reach = unit["range"] if order == STRIKING else 1
    if not is_on_map(state, x, y) or squared_distance(unit, x, y) > reach * reach:
        return False
    content = numbers_in(state, "cells")[cell_at(state, x, y)]
    if order == STEPPING:
        return unit["move"] > 0 and content < 0 and content != WALL
    if order == MAKING:
        return content < 0 and content != WALL and can_afford(state, unit, amount)
    if content < 0:
        return False
    owner = record_in(state, "units", content)["side"]
    if order == HARVESTING:
        return owner == NEUTRAL and can_harvest(state, who)
    if order == DELIVERING:
        return owner == unit["side"] and can_deliver(state, who, content)
    return owner == 1 - unit["side"] and can_fire_from(state, who, content, unit["x"], unit["y"])


@inlined
def can_afford(state: np.void, maker: np.void, unit_type: int) -> bool:
    return (
        makes(state, maker, unit_type)
        and record_in(state, "types", unit_type)["cost"]
        <= numbers_in(state, "stock")[maker["side"]]
        and has_room(state, maker["side"])
    )


@inlined
def length_of(state: np.void, unit: np.void, command: np.void) -> int:
    """MicroRTS gives ten ticks to whatever a type cannot do."""
    order = command["order"]
    if order == WAITING or (order != MAKING and command["amount"]):
        return min(max(command["amount"], 1), NEVER - 1)
    if order == MAKING:
        return making_ticks(state, unit["side"], command["amount"]) or IDLE_TICKS
    if order == HARVESTING:
        return harvest_ticks(state, unit) or IDLE_TICKS
    if order == STEPPING and is_on_map(state, command["x"], command["y"]):
        return step_ticks(state, unit, cell_at(state, command["x"], command["y"])) or IDLE_TICKS
    return int64(unit["attack"] if order == STRIKING else unit["move"]) or IDLE_TICKS


@inlined
def next_rival(state: np.void, side: int, cell: int, cost: int, after: int) -> int:
    """The unit with the oldest order past the ticket `after` that wants the cell, or the stock."""
    rival, spare = NOBODY, numbers_in(state, "stock")[side] - cost
    if not cost and numbers_in(state, "cells")[cell] == EMPTY:
        return NOBODY
    for who in range(state["unit_count"]):
        other = record_in(state, "units", who)
        if not other["hp"] or not has_claim(other) or other["ticket"] <= after:
            continue
        is_too_dear = (
            cost > 0
            and (other["side"], other["order"]) == (side, MAKING)
            and record_in(state, "types", other["product"])["cost"] > spare
        )
        is_oldest = rival == NOBODY or other["ticket"] < record_in(state, "units", rival)["ticket"]
        if is_oldest and (other["aim"] == cell or is_too_dear):
            rival = who
    return rival


@inlined
def luck_of(commands: np.ndarray, who: int) -> int:
    luck = 0
    for command in commands:
        luck = command["luck"] if command["unit"] == who else luck
    return luck


@inlined
def contest(
    state: np.void, unit: np.void, command: np.void, due: int, commands: np.ndarray
) -> tuple[bool, int]:
    """Meet each pending order in turn. Return whether the new one is cancelled, and its end."""
    cell, is_cancelled, cost = cell_at(state, command["x"], command["y"]), False, 0
    if command["order"] == MAKING:
        cost = int64(record_in(state, "types", command["amount"])["cost"])
    rival = next_rival(state, unit["side"], cell, cost, -1)
    while rival != NOBODY:
        other = record_in(state, "units", rival)
        losers, shorter = verdict(state, other, due)
        if command["luck"] and other["issued"] == state["time"]:
            losers = LATER if command["luck"] < luck_of(commands, rival) else EARLIER
        if losers & EARLIER:
            cancel(state, rival, shorter)
        if losers & LATER:
            is_cancelled, due = True, shorter
        rival = next_rival(state, unit["side"], cell, cost, other["ticket"])
    return is_cancelled, due


@inner
def begin_order(state: np.void, who: int, order: int, command: np.void, due: int) -> None:
    """A second order for a busy unit replaces the first, and keeps its place in the queue."""
    unit = record_in(state, "units", who)
    drop_order(state, unit)
    if unset_free(state, who, unit["side"]):
        unit["ticket"] = state["decisions"]
        schedule(state, who, due)
    else:
        reschedule(state, who, due)
    state["decisions"] += 1
    unit["held"] = NOT_HELD
    if order != WAITING:
        aim_at(state, unit, order, command["x"], command["y"])
        unit["target"] = max(numbers_in(state, "cells")[unit["aim"]], NOBODY)
    if has_claim(unit):
        forget_claim(state, who)
        claim(state, who, unit)
    if order == MAKING:
        unit["product"] = command["amount"]
        promise(state, unit, 1)


@inlined
def forget_claim(state: np.void, who: int) -> None:
    """However often a unit is given orders in one tick, it is listed once."""
    claims = numbers_in(state, "claims")
    if record_in(state, "units", who)["issued"] == state["time"]:
        count, state["claim_count"] = state["claim_count"], 0
        for index in range(count):
            claims[state["claim_count"]] = claims[index]
            state["claim_count"] += claims[index] != who


@inner
def issue(state: np.void, command: np.void, commands: np.ndarray) -> None:
    """An illegal order becomes a wait of the same length. The unit must be alive."""
    who, order, x, y = command["unit"], int64(command["order"]), command["x"], command["y"]
    unit, is_cancelled = record_in(state, "units", who), False
    if unit["squad"] == NO_SQUAD:
        return
    due = state["time"] + length_of(state, unit, command)
    if not is_legal(state, who, order, x, y, command["amount"]):
        order = WAITING
    elif order in (STEPPING, MAKING):
        is_cancelled, due = contest(state, unit, command, due, commands)
    begin_order(state, who, WAITING if is_cancelled else order, command, due)
    unit["issued"] = state["time"]
    unit["clashes"] = unit["clashes"] << 1 & RECENT_ORDERS | is_cancelled
    if state["event_capacity"]:
        note_order(state, unit)
        if is_cancelled:
            note(state, Event.CLASH.value, unit["id"], x, y, due, 0)


@kernel
def issue_all(states: np.ndarray, commands: np.ndarray) -> None:
    """Issue the COMMANDs in turn, to the one STATE. Their units, orders and types must exist."""
    for command in commands:
        issue(states[0], command, commands)
