"""A recording as tables that say what to show at any time, so that a viewer needs no game rules.

Every world has these tables, in which a row holds until the next one with its id:

- `arrivals`: a unit's `side`, `type`, `squad` and first `hp`;
- `places`: a unit's `x` and `y`;
- `health`: its `hp`, which is 0 once it is gone;
- `decisions`: the `node` that gave its order, in its controller or else in that `reflex`.
"""

from collections.abc import Mapping

import numpy as np
from attrs import frozen

from warlang.games.recording import MOST_EVENTS_SHOWN, Recording
from warlang.report.replay.tables import (
    MISSING,
    Table,
    by_unit,
    changes,
    of_kinds,
    records,
    rows,
    table,
)
from warlang.runtime.worlds.air import events as air
from warlang.runtime.worlds.game import DECISION, SHARED_VALUES
from warlang.runtime.worlds.grid import events as grid
from warlang.runtime.worlds.setup import NEUTRAL, NO_ROLE, NO_SQUAD, NOBODYS, Setup, UnitType

NO_CONTROLLER = -1
TASKS = {
    grid.Event.WAIT_ORDER: "waiting",
    grid.Event.STEP_ORDER: "moving",
    grid.Event.STRIKE_ORDER: "striking",
    grid.Event.HARVEST_ORDER: "harvesting",
    grid.Event.DELIVER_ORDER: "delivering",
    grid.Event.CLASH: "held up by a clash",
}


@frozen
class Unit:
    id: int
    name: str
    side: int
    type: int
    role: str | None
    full_hp: int
    controller: int  # the number of its assignment in the lineup, or NO_CONTROLLER


@frozen(eq=False)
class Timeline:
    recording: Recording
    events: np.ndarray  # those up to `end`
    end: int  # the last time that is covered, which is before the game's if it was cut
    units: Mapping[int, Unit]  # by id
    tables: Mapping[str, Table]

    @property
    def setup(self) -> Setup:
        return self.recording.model.setup

    def decider(self, unit: int, reflex: int) -> int:
        """The place among the recording's `controllers` of what has made a decision."""
        first_reflex = len(self.recording.lineup.assignments)
        return first_reflex + reflex - 1 if reflex else self.units[unit].controller

    @property
    def is_cut(self) -> bool:
        return self.end < self.recording.result.ticks


def timeline_of(recording: Recording) -> Timeline:
    events, end = recording.events[:MOST_EVENTS_SHOWN], recording.result.ticks
    if not recording.is_whole or len(events) < len(recording.events):
        # The last moment may lack some of its events.
        end = max(int(events["time"][-1]) - 1, 0)
        events = events[events["time"] <= end]
    setup = recording.model.setup
    tables = {"grid": grid_tables, "air": air_tables}[setup.world](setup, events)
    tables["decisions"] = changes(decisions_of(events), "node", "reflex")
    arrivals = records(tables["arrivals"], "id", "side", "type", "squad", "hp")
    units = {facts[0]: unit_of(recording, *facts) for facts in arrivals}
    types = [type.name for type in setup.types]
    for late in recording.result.units:
        if late.id not in units:  # It arrived after the cut.
            side, type = [*setup.sides, None, NOBODYS].index(late.side), types.index(late.type)
            units[late.id] = unit_of(recording, late.id, side, type, NO_SQUAD, late.hp)
    return Timeline(recording, events, end, units, tables)


def decisions_of(events: np.ndarray) -> Table:
    found = by_unit(events, DECISION, *SHARED_VALUES[DECISION])
    return {name: found[name] for name in ("id", "time", "node", "reflex")}


def unit_of(recording: Recording, id: int, side: int, type: int, squad: int, hp: int) -> Unit:
    setup, assignments = recording.model.setup, recording.lineup.assignment_of_squad
    role_number = NO_ROLE if squad == NO_SQUAD else setup.squads[squad].role
    role = None if role_number == NO_ROLE else setup.roles[role_number]
    owner = "" if side == NEUTRAL else f"{setup.owners[side]} "
    name = f"{owner}{setup.types[type].name} {id}" + (f" ({role})" if role else "")
    full_hp = max(hp, int(setup.types[type].stats.get("hp", 0)))
    controller = assignments[squad] if assignments and squad != NO_SQUAD else NO_CONTROLLER
    return Unit(id, name, side, type, role, full_hp, controller)


def sight_of(type: UnitType) -> float:
    """Even a unit that states no sight sees the cells beside it."""
    return max(type.stats.get("sight", 0), 1)


def grid_tables(setup: Setup, events: np.ndarray) -> dict[str, Table]:
    kind = grid.Event
    steps = of_kinds(events, kind.STEP_ORDER, kind.MOVE, kind.ARRIVAL)
    x, y = steps["values"].T[:2]
    places = table(steps["unit"], steps["time"], kind=steps["kind"], x=x, y=y)
    kinds = places.pop("kind")
    places["took"] = np.diff(places["time"], prepend=0) * (kinds == kind.MOVE)
    strikes, stocks = acts(events, kind.STRIKE_ORDER, kind.STRIKE), of_kinds(events, kind.STOCK)
    if setup.has_own_strike:
        # A blow is shown as a miss if its victim's hit points stay as they were.
        hurt = set(records(by_unit(events, kind.HIT_POINTS), "time", "id"))
        is_miss = [each not in hurt for each in records(strikes, "time", "victim")]
        strikes["victim"][is_miss] = MISSING
    return {
        "arrivals": by_unit(events, kind.ARRIVAL, *grid.VALUES[kind.ARRIVAL]),
        "places": rows(places, kinds != kind.STEP_ORDER),
        "strikes": strikes,
        "abilities": acts(events, kind.ABILITY_ORDER, kind.ABILITY),
        "health": grid_health(events),
        "tasks": grid_tasks(setup, events),
        "loads": by_unit(events, kind.LOAD, "amount"),
        "stocks": table(stocks["values"][:, 0], stocks["time"], amount=stocks["values"][:, 1]),
    }


def acts(events: np.ndarray, order: int, effect: int) -> Table:
    """Each order at the time that it is due, which it `took` so long to reach.

    It is aimed at a `target` on `x`, `y`. It has no `victim` if it comes to nothing.
    """
    chosen = of_kinds(events, order, effect)
    columns = dict(zip(("x", "y", "third", "ability", "target"), chosen["values"].T, strict=False))
    found = table(chosen["unit"], chosen["time"], kind=chosen["kind"], **columns)
    # An order's third value is when it is due. Its effect comes next, and has the victim there.
    kinds, third = found.pop("kind"), found.pop("third")
    lands = (np.roll(kinds, -1) == effect) & (np.diff(found["id"], append=MISSING) == 0)
    found |= {name: np.where(lands, np.roll(found[name], -1), found[name]) for name in "xy"}
    found["victim"] = np.where(lands, np.roll(third, -1), MISSING)
    return rows(found | {"time": third, "took": third - found["time"]}, kinds == order)


def grid_health(events: np.ndarray) -> Table:
    kind = grid.Event
    chosen = of_kinds(events, kind.ARRIVAL, kind.STRIKE, kind.HIT_POINTS, kind.DEATH)
    kinds, (first, _, third, fourth) = chosen["kind"], chosen["values"].T[:4]
    ids = np.where(kinds == kind.STRIKE, third, chosen["unit"])
    sources = {kind.STRIKE: fourth, kind.ARRIVAL: third, kind.HIT_POINTS: first}
    hp = np.select([kinds == each for each in sources], list(sources.values()), 0)
    health = table(ids, chosen["time"], hp=np.maximum(hp, 0))
    return changes(rows(health, health["id"] != MISSING), "hp")


def grid_tasks(setup: Setup, events: np.ndarray) -> Table:
    """What each unit is busy with. One that `makes` a type does so on `x`, `y` by `due`."""
    phrases = {kind: [words] for kind, words in TASKS.items()}
    phrases[grid.Event.MAKE_ORDER] = [f"making {type.name}" for type in setup.types]
    phrases[grid.Event.ABILITY_ORDER] = [f"using {name}" for name in setup.abilities]
    chosen = of_kinds(events, *phrases)
    is_making = chosen["kind"] == grid.Event.MAKE_ORDER
    which = chosen["values"][:, 3] * ~np.isin(chosen["kind"], list(TASKS))
    # The others' cells and times are left out, so that a run of like orders is one row.
    x, y, due = chosen["values"].T[:3] * is_making
    columns = {"x": x, "y": y, "due": due, "makes": np.where(is_making, which, MISSING)}
    tasks = table(chosen["unit"], chosen["time"], kind=chosen["kind"], which=which, **columns)
    tasks = changes(tasks, "kind", "which", "due")
    pairs = zip(tasks.pop("kind").tolist(), tasks.pop("which").tolist(), strict=True)
    return tasks | {"words": np.array([phrases[kind][n] for kind, n in pairs], object)}


def air_tables(setup: Setup, events: np.ndarray) -> dict[str, Table]:
    def named(kind: air.Event) -> Table:
        return by_unit(events, kind, *air.VALUES[kind])

    flying = of_kinds(events, air.Event.MISSILE)
    x, y, heading, number = flying["values"].T[:4]
    aircraft, kills = named(air.Event.RADAR), named(air.Event.KILL)
    aircraft["hp"] = np.array([setup.placements[id].hp for id in aircraft["id"]], np.int64)
    ids, times = (np.append(aircraft[name], kills[name]) for name in ("id", "time"))
    hp = np.append(aircraft["hp"], np.zeros_like(kills["id"]))
    return {
        "arrivals": aircraft,  # with each one's radar
        "places": named(air.Event.TRACK),
        "health": table(ids, times, hp=hp),
        "contacts": named(air.Event.CONTACT),
        "bursts": named(air.Event.BURST),
        "messages": named(air.Event.MESSAGE),
        "missiles": table(
            number, flying["time"], x=x, y=y, heading=heading, shooter=flying["unit"]
        ),
    }
