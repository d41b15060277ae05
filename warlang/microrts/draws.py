"""Finds what chance did in a recorded game. A trace shows its effects, but not its draws."""

import heapq
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from warlang.microrts.messages import Entry, Unit
from warlang.microrts.translation import Catalogue
from warlang.runtime.worlds.grid.layout import MAKING, STEPPING, STRIKING

# What became of a step or a production. Of two that clash, the lower was cancelled.
NOT_DONE, UNKNOWN, DONE = 1, 2, 3
FRESH_STARTS = 20


def fates_of(entries: Iterable[Entry], catalogue: Catalogue) -> bytearray:
    """One for each order of the trace, in turn."""
    fates = bytearray()
    waiting: list[tuple[int, int, int, tuple[int, int, str, int]]] = []  # a heap, by when it is due
    latest: dict[int, tuple[int, int]] = {}  # each unit's last order, and when it is due
    for entry in entries:
        units = {unit.id: unit for unit in entry.board.units}
        on_board = {(u.x, u.y, u.type, u.player): u.id for u in entry.board.units}
        while waiting and waiting[0][0] <= entry.time:
            _, number, id, effect = heapq.heappop(waiting)
            if fates[number] == UNKNOWN and (effect in on_board or id in units):
                fates[number] = DONE if effect in on_board else NOT_DONE
        latest = {id: order for id, order in latest.items() if id in units}
        for order in entry.orders:
            number, due = latest.pop(order.id, (0, 0))
            if entry.time < due:
                fates[number] = NOT_DONE  # Its unit was free too soon.
            unit, action = units.get(order.id), order.action
            if unit and action.type in (STEPPING, MAKING):
                _, x, y, _ = catalogue.command(unit, action)
                kind = catalogue.kind(action.unit_type if action.type == MAKING else unit.type)
                due = entry.time + (kind.produce_time if action.type == MAKING else kind.move_time)
                heapq.heappush(waiting, (due, len(fates), unit.id, (x, y, kind.name, unit.player)))
                latest[unit.id] = len(fates), due
            fates.append(UNKNOWN)
        if len(waiting) > 4 * len(units) + 64:
            waiting = [each for each in waiting if fates[each[1]] == UNKNOWN]
            heapq.heapify(waiting)
    return fates


def follow_damage(
    units: np.ndarray,
    types: np.ndarray,
    time: int,
    recorded: Iterable[Unit],
    attempt: Callable[[Mapping[int, int]], bool],
) -> bool:
    """Search for damages, each within its range, that lead to the units `recorded` at `time`.

    `units` is the engine's live array. `attempt` plays on to that time with these damages, by
    striker's index, and tells whether the state is then the recorded one.
    """
    lands = (units["hp"] > 0) & (units["order"] == STRIKING) & (units["due"] <= time)
    strikers = np.flatnonzero(lands)
    kinds = types[units["type"][strikers]]
    least, most = kinds["damage"], kinds["max_damage"]
    aims = units[["aim_x", "aim_y"]][strikers].tolist()
    # A unit that steps in the meantime may be struck on either cell.
    moves = units[(units["hp"] > 0) & (units["order"] == STEPPING) & (units["due"] <= time)]
    ends = {
        (x, y): (to_x, to_y) for x, y, to_x, to_y in moves[["x", "y", "aim_x", "aim_y"]].tolist()
    }
    wanted = {(unit.x, unit.y): unit.hitpoints for unit in recorded}
    damages, chance = least.copy(), np.random.default_rng(0)
    for _ in range(FRESH_STARTS if (least < most).any() else 1):
        for _ in range(len(strikers) + 1):
            if attempt(dict(zip(strikers.tolist(), damages.tolist(), strict=True))):
                return True
            living = units[units["hp"] > 0][["x", "y", "hp"]].tolist()
            left, before = {(x, y): hp for x, y, hp in living}, damages.copy()
            for at in chance.permutation(len(strikers)).tolist():
                cell = ends.get(aims[at], aims[at])
                surplus = left.get(cell, 0) - wanted.get(cell, 0)
                damages[at] = np.clip(damages[at] + surplus, least[at], most[at])
                left[cell] = left.get(cell, 0) - (damages[at] - before[at])
            if (damages == before).all():
                break
        damages = chance.integers(least, most, endpoint=True).astype(least.dtype)
    return False
