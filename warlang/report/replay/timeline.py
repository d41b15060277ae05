"""A recording as tables that say what to show at any time, so that a viewer needs no game rules.

Every world has these tables, in which a row holds until the next one with its id:

- `places`: a unit's `x` and `y`;
- `health`: its `hp`, which is 0 once it is gone;
- `decisions`: the `node` of its controller that gave its order.
"""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence

import numpy as np
from attrs import field, frozen

from warlang.games.recording import MOST_EVENTS_SHOWN, Recording
from warlang.report.replay.own_rules import variable_tables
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
from warlang.runtime.worlds.game import DECISION
from warlang.runtime.worlds.grid import events as grid
from warlang.runtime.worlds.setup import NEUTRAL, NO_ROLE, NO_SQUAD, Setup, UnitType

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
class WorldTables:
    arrivals: Table  # with each unit's `side`, `type`, `squad` and `hp`
    tables: Mapping[str, Table]
    # Numbers that viewers list with a unit, by name. Each table has a column `value`.
    values: Mapping[str, Table] = field(factory=dict)
    phrases: Sequence[str] = ()  # for the column `phrase` of `tasks` and of `variables`
    variables: Sequence[Table] = ()


@frozen(eq=False)
class Timeline:
    recording: Recording
    events: np.ndarray  # those up to `end`
    end: int  # the last time that is covered, which is before the game's if it was cut
    units: Mapping[int, Unit]  # by id
    tables: Mapping[str, Table]
    values: Mapping[str, Table]
    phrases: Sequence[str]
    variables: Sequence[Table]

    @property
    def setup(self) -> Setup:
        return self.recording.model.setup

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
    world = WORLDS[setup.world](setup, events)
    tables = {**world.tables, "decisions": changes(by_unit(events, DECISION, "node"), "node")}
    arrivals = records(world.arrivals, "id", "side", "type", "squad", "hp")
    units = {facts[0]: unit_of(recording, *facts) for facts in arrivals}
    if end < recording.result.ticks:
        units |= {unit.id: unit for unit in latecomers(recording, units)}
    return Timeline(
        recording, events, end, units, tables, world.values, world.phrases, world.variables
    )


def latecomers(recording: Recording, known: Container[int]) -> Iterator[Unit]:
    """The survivors that arrived after the cut."""
    setup = recording.model.setup
    types = {type.name: number for number, type in enumerate(setup.types)}
    for unit in recording.result.units:
        if unit.id not in known:
            side = setup.sides.index(unit.side)
            yield unit_of(recording, unit.id, side, types[unit.type], NO_SQUAD, unit.hp)


def unit_of(recording: Recording, id: int, side: int, type: int, squad: int, hp: int) -> Unit:
    setup, assignments = recording.model.setup, recording.lineup.assignment_of_squad
    role_number = NO_ROLE if squad == NO_SQUAD else setup.squads[squad].role
    role = None if role_number == NO_ROLE else setup.roles[role_number]
    owner = "" if side == NEUTRAL else f"{setup.sides[side]} "
    name = f"{owner}{setup.types[type].name} {id}" + (f" ({role})" if role else "")
    full_hp = max(hp, int(setup.types[type].stats.get("hp", 0)))
    controller = assignments[squad] if assignments and squad != NO_SQUAD else NO_CONTROLLER
    return Unit(id, name, side, type, role, full_hp, controller)


def sight_of(type: UnitType) -> float:
    """Even a unit that states no sight sees the cells beside it."""
    return max(type.stats.get("sight", 0), 1)


def grid_tables(setup: Setup, events: np.ndarray) -> WorldTables:
    kind = grid.Event
    places = completed(events, kind.STEP_ORDER, kind.MOVE, kind.ARRIVAL)
    del places["victim"]
    tables = {
        "places": places,
        "strikes": grid_strikes(setup, events),
        "abilities": grid_abilities(events),
        "health": grid_health(events),
        "tasks": grid_tasks(setup, events),
    }
    stocks = of_kinds(events, kind.STOCK)
    tables["stocks"] = table(stocks["values"][:, 0], stocks["time"], amount=stocks["values"][:, 1])
    phrases = [*TASKS.values(), *(f"making {type.name}" for type in setup.types)]
    phrases += [f"using {name}" for name in setup.abilities]
    variables = list(variable_tables(setup, events, phrases))
    return WorldTables(
        by_unit(events, kind.ARRIVAL, *grid.VALUES[kind.ARRIVAL]),
        tables,
        {"load": by_unit(events, kind.LOAD, "value")},
        phrases,
        variables,
    )


def completed(events: np.ndarray, order: int, effect: int, *instant: int) -> Table:
    """Events of the kinds `effect` and `instant`, with the time that each `took` from its order."""
    chosen = of_kinds(events, order, effect, *instant)
    x, y, victim = chosen["values"].T[:3]
    found = table(chosen["unit"], chosen["time"], kind=chosen["kind"], x=x, y=y, victim=victim)
    kinds = found.pop("kind")
    found["took"] = np.diff(found["time"], prepend=0) * (kinds == effect)
    return rows(found, kinds != order)


def grid_strikes(setup: Setup, events: np.ndarray) -> Table:
    """Under `on strike`, a blow is shown as a miss if its victim's hit points stay as they were."""
    strikes = completed(events, grid.Event.STRIKE_ORDER, grid.Event.STRIKE)
    if setup.has_own_strike:
        hurt = set(records(by_unit(events, grid.Event.HIT_POINTS), "time", "id"))
        is_miss = [each not in hurt for each in records(strikes, "time", "victim")]
        strikes["victim"][is_miss] = MISSING
    return strikes


def grid_abilities(events: np.ndarray) -> Table:
    """Those that took effect. Each has its number as `ability`, and its target as `victim`."""
    numbers = by_unit(events, grid.Event.ABILITY, *grid.VALUES[grid.Event.ABILITY])["ability"]
    return completed(events, grid.Event.ABILITY_ORDER, grid.Event.ABILITY) | {"ability": numbers}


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
    chosen = of_kinds(events, *TASKS, grid.Event.MAKE_ORDER, grid.Event.ABILITY_ORDER)
    is_making = chosen["kind"] == grid.Event.MAKE_ORDER
    # The others' cells and times are left out, so that a run of like orders is one row.
    x, y, due, type = chosen["values"].T[:4] * is_making
    makes, task = np.where(is_making, type, MISSING), chosen["kind"][:, None] == list(TASKS)
    phrase = np.where(is_making, len(TASKS) + type, np.argmax(task, axis=1))
    using = len(TASKS) + len(setup.types) + chosen["values"][:, 3]
    phrase = np.where(chosen["kind"] == grid.Event.ABILITY_ORDER, using, phrase)
    tasks = table(chosen["unit"], chosen["time"], phrase=phrase, x=x, y=y, due=due, makes=makes)
    return changes(tasks, "phrase", "due")


def air_tables(setup: Setup, events: np.ndarray) -> WorldTables:
    def named(kind: air.Event) -> Table:
        return by_unit(events, kind, *air.VALUES[kind])

    flying = of_kinds(events, air.Event.MISSILE)
    x, y, heading, number = flying["values"].T[:4]
    aircraft, kills = named(air.Event.RADAR), named(air.Event.KILL)
    aircraft["hp"] = np.array([setup.placements[id].hp for id in aircraft["id"]], np.int64)
    ids, times = (np.append(aircraft[name], kills[name]) for name in ("id", "time"))
    hp = np.append(aircraft["hp"], np.zeros_like(kills["id"]))
    missiles = table(number, flying["time"], x=x, y=y, heading=heading, shooter=flying["unit"])
    tables = {
        "places": named(air.Event.TRACK),
        "health": table(ids, times, hp=hp),
        "radars": aircraft,
        "contacts": named(air.Event.CONTACT),
        "bursts": named(air.Event.BURST),
        "messages": named(air.Event.MESSAGE),
        "missiles": missiles,
    }
    return WorldTables(aircraft, tables)


WORLDS: Mapping[str, Callable[[Setup, np.ndarray], WorldTables]] = {
    "grid": grid_tables,
    "air": air_tables,
}
