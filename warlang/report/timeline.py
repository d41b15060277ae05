"""A recording as tables that say what to show at any time, so that a viewer needs no game rules.

A table is columns of whole numbers. Its rows are sorted by `id`, and then by time. In `places`,
`health` and `orders`, which every world has, a row holds until the next one for that unit.
"""

from collections.abc import Callable, Mapping

import numpy as np
from attrs import frozen

from warlang.games.recording import MOST_EVENTS_SHOWN, Recording
from warlang.runtime.worlds.air import events as air
from warlang.runtime.worlds.game import DECISION
from warlang.runtime.worlds.grid import events as grid

Table = dict[str, np.ndarray]


@frozen(eq=False)
class Timeline:
    tables: Mapping[str, Table]
    end: int  # the last time that the tables cover, which is before the game's if it was cut


def timeline_of(recording: Recording) -> Timeline:
    events, end = recording.events[:MOST_EVENTS_SHOWN], recording.result.ticks
    if not recording.is_whole or len(events) < len(recording.events):
        # The last moment may lack some of its events.
        end = max(int(events["time"][-1]) - 1, 0)
        events = events[events["time"] <= end]
    tables = WORLDS[recording.model.setup.world](recording, events)
    return Timeline({**tables, "orders": orders(events)}, end)


def table(ids: np.ndarray, times: np.ndarray, **columns: np.ndarray) -> Table:
    """The rows must come in order of time for each id."""
    order = np.argsort(ids, kind="stable")
    every = {"id": ids, "time": times, **columns}
    return {name: np.rint(column[order]).astype(np.int64) for name, column in every.items()}


def rows(source: Table, chosen: np.ndarray) -> Table:
    return {name: column[chosen] for name, column in source.items()}


def of_kinds(events: np.ndarray, *kinds: int) -> np.ndarray:
    return events.take(np.flatnonzero(np.isin(events["kind"], kinds)))


def by_unit(events: np.ndarray, kind: int, *names: str) -> Table:
    """The events of one kind, with names for their first values."""
    chosen = of_kinds(events, kind)
    return table(
        chosen["unit"], chosen["time"], **dict(zip(names, chosen["values"].T, strict=False))
    )


def changes(source: Table, *names: str) -> Table:
    """Only the rows that differ from the one before in their id or in a column named."""
    differs = np.zeros(len(source["id"]), bool)
    for name in ("id", *names):
        differs |= np.diff(source[name], prepend=source[name][:1] - 1) != 0
    return rows(source, differs)


def orders(events: np.ndarray) -> Table:
    return changes(by_unit(events, DECISION, "node", "action"), "node", "action")


def deeds(events: np.ndarray, *kinds: int) -> Table:
    """Grid events of these kinds, each with the time `since` which the unit was at it."""
    chosen = of_kinds(events, *kinds)
    x, y, victim = chosen["values"].T[:3]
    found = table(chosen["unit"], chosen["time"], kind=chosen["kind"], x=x, y=y, victim=victim)
    return found | {"since": np.roll(found["time"], 1)}


def grid_tables(recording: Recording, events: np.ndarray) -> dict[str, Table]:
    kind = grid.Event
    walks = deeds(events, kind.ARRIVAL, kind.STEP_ORDER, kind.MOVE)
    walks["since"] = np.where(walks["kind"] == kind.ARRIVAL, walks["time"], walks["since"])
    places = rows(walks, walks["kind"] != kind.STEP_ORDER)
    blows = deeds(events, kind.STRIKE_ORDER, kind.STRIKE)
    strikes = rows(blows, blows["kind"] == kind.STRIKE)
    for each in (places, strikes):
        each["took"] = each["time"] - each.pop("since")
        del each["kind"]
    del places["victim"]
    return {"places": places, "strikes": strikes, "health": grid_health(events)}


def grid_health(events: np.ndarray) -> Table:
    chosen = of_kinds(events, grid.Event.ARRIVAL, grid.Event.STRIKE)
    is_strike, (third, fourth) = chosen["kind"] == grid.Event.STRIKE, chosen["values"].T[2:4]
    ids, hp = np.where(is_strike, third, chosen["unit"]), np.where(is_strike, fourth, third)
    health = table(ids, chosen["time"], hp=np.maximum(hp, 0))
    return changes(rows(health, health["id"] >= 0), "hp")


def air_tables(recording: Recording, events: np.ndarray) -> dict[str, Table]:
    def named(kind: air.Event) -> Table:
        return by_unit(events, kind, *air.VALUES[kind])

    flying = of_kinds(events, air.Event.MISSILE)
    x, y, heading, number = flying["values"].T[:4]
    fates = of_kinds(events, air.Event.RADAR, air.Event.KILL)
    start_hp = np.array([placement.hp for placement in recording.model.setup.placements])
    hp = np.where(fates["kind"] == air.Event.KILL, 0, start_hp[fates["unit"]])
    return {
        "places": named(air.Event.TRACK),
        "health": table(fates["unit"], fates["time"], hp=hp),
        "radars": named(air.Event.RADAR),
        "contacts": named(air.Event.CONTACT),
        "bursts": named(air.Event.BURST),
        "messages": named(air.Event.MESSAGE),
        "missiles": table(
            number, flying["time"], x=x, y=y, heading=heading, shooter=flying["unit"]
        ),
    }


WORLDS: Mapping[str, Callable[[Recording, np.ndarray], dict[str, Table]]] = {
    "grid": grid_tables,
    "air": air_tables,
}


def latest(source: Table, time: int, ids: np.ndarray) -> np.ndarray:
    """For each id, its last row at or before `time`, or -1 if it has none."""
    firsts = np.searchsorted(source["id"], ids)
    counts = np.bincount(source["id"][source["time"] <= time], minlength=len(ids))[ids]
    return np.where(counts > 0, firsts + counts - 1, -1)
