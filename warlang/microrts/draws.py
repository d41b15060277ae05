"""Finds what chance did in a recorded game. A trace shows its effects, but not its draws."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from warlang.microrts.messages import Entry, Unit
from warlang.microrts.translation import Catalogue
from warlang.runtime.worlds.grid.state.layout import MAKING, NEVER, STEPPING, STRIKING

# What became of an order. Only a step or a production can fail. Of two that clash, the lower was
# cancelled. One that is FOLLOWED by another before it is due was cancelled, or else replaced.
NOT_DONE, FOLLOWED, UNKNOWN, DONE = 1, 2, 3, 4
TIE_BREAKS = 50  # An order's luck is one byte: its fate times this, plus a draw below this.
FRESH_STARTS = 24  # of a search that is stuck
SUSPECT_TICKS, TRIES_PER_TICK = 16, 16


def fates_of(entries: Iterable[Entry], catalogue: Catalogue) -> tuple[np.ndarray, ...]:
    """The time, the kind and the fate of each order of the trace, in turn."""
    times, kinds, fates = array("i"), bytearray(), bytearray()
    latest: dict[int, tuple[int, int, tuple[object, ...]]] = {}  # by unit: due, number, effect
    units: dict[int, Unit] = {}
    for entry in entries:
        older, units = units, {unit.id: unit for unit in entry.board.units}
        # A unit on a cell, or a new one of a player's type.
        effects = {(u.x, u.y, id if id in older else (u.type, u.player)) for id, u in units.items()}
        for id, (due, number, effect) in list(latest.items()):
            if due <= entry.time and (effect in effects or id in units):
                fates[number] = DONE if effect in effects else NOT_DONE
            if due <= entry.time or id not in units:
                del latest[id]
        for order in entry.orders:
            if order.id in latest:
                fates[latest.pop(order.id)[1]] = FOLLOWED
            unit, action = units.get(order.id), order.action
            if unit and action.type in (STEPPING, MAKING):
                is_step = action.type == STEPPING
                kind = catalogue.kind(unit.type if is_step else action.unit_type)
                _, x, y, _ = catalogue.command(unit, action)
                due = entry.time + (kind.move_time if is_step else kind.produce_time)
                what = unit.id if is_step else (kind.name, unit.player)
                latest[unit.id] = due, len(fates), (x, y, what)
            times.append(entry.time)
            kinds.append(action.type)
            fates.append(UNKNOWN if order.id in latest else DONE)
    return (
        np.frombuffer(times, np.intc),
        np.frombuffer(kinds, np.uint8),
        np.frombuffer(fates, np.uint8),
    )


def follow_clashes(
    entries: Iterable[Entry], catalogue: Catalogue, attempt: Callable[[bytes], int]
) -> tuple[bytes, set[int]]:
    """Search for each order's luck. `attempt` tells the first tick that differs, or NEVER.

    Fates settle nearly every clash. Ties are drawn again for orders before that tick. If it still
    differs, also return the ticks at which a clash may have gone in a way that was not tried.
    """
    times, kinds, fates = fates_of(entries, catalogue)
    lengths = {each.stats.get(name, 1) for each in catalogue.types for name in ("move", "made_in")}
    luck, chance = fates * np.uint8(TIE_BREAKS), np.random.default_rng(0)
    stuck_at = attempt(luck.tobytes())
    while stuck_at != NEVER:
        for doubtful, drawn in redraws(times, fates, stuck_at, lengths, chance):
            trial = np.where(doubtful, drawn, luck)
            if (reached := attempt(trial.tobytes())) > stuck_at:
                luck, stuck_at = trial, reached
                break
        else:
            break
    # Only a step's fate shows whether it was cancelled. A production can fail for want of stock.
    is_hidden = (kinds == MAKING) | np.isin(fates, (FOLLOWED, UNKNOWN))
    return luck.tobytes(), set(times[is_hidden & are_recent(times, stuck_at, lengths)].tolist())


def are_recent(times: np.ndarray, tick: int, lengths: set[float]) -> np.ndarray:
    """Whether each order can still show at the tick, itself or through one that it hindered."""
    return (times < tick) & (times >= tick - 2 * max(lengths))


def redraws(
    times: np.ndarray,
    fates: np.ndarray,
    stuck_at: int,
    lengths: set[float],
    chance: np.random.Generator,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Orders that may have led to a difference, likeliest first, and other luck for them."""
    # A clash shows when the winner's order ends, or else at the next entry.
    is_due = np.isin(stuck_at - times, list(lengths))
    is_recent = are_recent(times, stuck_at, lengths)
    for doubtful in (is_due, is_recent) * (FRESH_STARTS // 2):
        tie_breaks = chance.integers(0, TIE_BREAKS, len(fates), np.uint8)
        yield doubtful, fates * np.uint8(TIE_BREAKS) + tie_breaks
    # An order that should have been cancelled may show only by getting in the way of a later one.
    # Redrawing a single tick's ties leaves the others, which are mostly right, as they are.
    is_open = is_recent & (fates != DONE)
    ticks, counts = np.unique(times[is_open], return_counts=True)
    suspects = np.intersect1d(ticks[counts > 1], times[is_open & (fates != FOLLOWED)])
    for tick in suspects[::-1][:SUSPECT_TICKS].tolist() * TRIES_PER_TICK:
        yield is_open & (times == tick), chance.integers(1, DONE * TIE_BREAKS, len(fates), np.uint8)


def follow_damage(
    units: np.ndarray,
    live: np.ndarray,
    types: np.ndarray,
    entry: Entry,
    attempt: Callable[[Mapping[int, int]], bool],
) -> None:
    """Search for damages, each within its range, that lead from these `units` to the entry.

    `attempt` plays on with damages by striker's index, leaves its units in `live`, and tells
    whether the state is the entry's.
    """
    time = entry.time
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
    wanted = {(unit.x, unit.y): unit.hitpoints for unit in entry.board.units}
    damages, chance = least.copy(), np.random.default_rng(0)
    for _ in range(FRESH_STARTS if (least < most).any() else 1):
        for _ in range(len(strikers) + 1):
            if attempt(dict(zip(strikers.tolist(), damages.tolist(), strict=True))):
                return
            living = live[live["hp"] > 0][["x", "y", "hp"]].tolist()
            left, before = {(x, y): hp for x, y, hp in living}, damages.copy()
            for at in chance.permutation(len(strikers)).tolist():
                cell = ends.get(aims[at], aims[at])
                surplus = left.get(cell, 0) - wanted.get(cell, 0)
                damages[at] = np.clip(damages[at] + surplus, least[at], most[at])
                left[cell] = left.get(cell, 0) - (damages[at] - before[at])
            if (damages == before).all():
                break
        damages = chance.integers(least, most, endpoint=True).astype(least.dtype)
