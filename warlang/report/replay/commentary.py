"""A game in words: how it ended, its notable events, and how things stand along the way."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from warlang.compiler.wording import plural
from warlang.games.recording import Recording
from warlang.grammar import syntax
from warlang.grammar.printer import print_expression
from warlang.report.replay import names
from warlang.report.replay.tables import MISSING, by_unit, changes, of_kinds, records, rows
from warlang.report.replay.timeline import Timeline
from warlang.runtime.worlds.air import events as air
from warlang.runtime.worlds.game import HOLD, SHARED_VALUES
from warlang.runtime.worlds.grid import events as grid
from warlang.runtime.worlds.setup import NEUTRAL

MOST_LISTED = 1_000  # events of one game


class Notable(NamedTuple):
    time: int
    text: str
    side: int = NEUTRAL  # that it is about
    unit: int | None = None  # to select, on jumping to it


class Status(NamedTuple):
    """It is shown from `time` until the next of its kind. With a `length`, it shows progress."""

    time: int
    text: str
    side: int
    length: int = 0
    since: int | None = None  # when the progress began, if it has


def outcome(recording: Recording) -> str:
    result = recording.result
    length = names.duration(recording.model.setup, result.ticks)
    return f"{result.verdict} after {length}: {result.explanation}"


def cut_notice(timeline: Timeline) -> str | None:
    if not timeline.is_cut:
        return None
    return (
        "This game is too large to show in full. The replay and its counts cover the first "
        f"{names.duration(timeline.setup, timeline.end)} of {timeline.recording.result.ticks:,}, "
        "and then it skips to the final position."
    )


def notable_events(timeline: Timeline) -> list[Notable]:
    """In order of time. The last is the game's end."""
    found = [*WORLDS[timeline.setup.world](timeline), *hold_events(timeline)]
    found.sort(key=lambda each: each.time)
    if len(found) > MOST_LISTED:
        rest = plural(len(found) - MOST_LISTED, "more event")
        found[MOST_LISTED:] = [Notable(found[MOST_LISTED].time, f"{rest}, which are not listed")]
    result, sides = timeline.recording.result, timeline.setup.sides
    winner = sides.index(result.winner) if result.winner else NEUTRAL
    return [*found, Notable(result.ticks, outcome(timeline.recording), winner)]


def about(timeline: Timeline, time: int, unit: int, words: str, other: int = MISSING) -> Notable:
    """`words` follow the unit's name, and `{}` in them stands for the other unit's."""
    subject = timeline.units[unit]
    predicate = words if other == MISSING else words.format(timeline.units[other].name)
    return Notable(time, f"{subject.name} {predicate}", subject.side, unit)


def deaths(timeline: Timeline) -> Iterator[Notable]:
    """A side's unit dies of the last strike or ability before its death."""
    events = of_kinds(timeline.events, grid.Event.STRIKE, grid.Event.ABILITY, grid.Event.DEATH)
    is_death = events["kind"] == grid.Event.DEATH
    causes = np.maximum.accumulate(np.where(is_death, 0, np.arange(len(events))))
    for death, cause in zip(events[is_death], events[causes[is_death]], strict=True):
        time, unit = int(death["time"]), int(death["unit"])
        if timeline.units[unit].side == NEUTRAL:
            yield about(timeline, time, unit, "is used up")
            continue
        words = "destroys itself" if cause["unit"] == unit else "destroys {}"
        if cause["kind"] == grid.Event.ABILITY:
            words += f" with {timeline.setup.abilities[int(cause['values'][3])]}"
        yield about(timeline, time, int(cause["unit"]), words, unit)


def grid_events(timeline: Timeline) -> Iterator[Notable]:
    yield from deaths(timeline)
    uses = timeline.tables["abilities"]
    for number, name in enumerate(timeline.setup.abilities):
        for time, unit in records(changes(rows(uses, uses["ability"] == number)), "time", "id"):
            yield about(timeline, time, unit, f"first uses {name}")
    arrivals = by_unit(timeline.events, grid.Event.ARRIVAL)
    for time, unit in records(rows(arrivals, arrivals["time"] > 0), "time", "id"):
        is_placed = unit < len(timeline.setup.placements)
        yield about(timeline, time, unit, "arrives" if is_placed else "is made")
    # Units that are frozen by clashes have one at every step, so only each one's first is told.
    for time, unit in records(changes(by_unit(timeline.events, grid.Event.CLASH)), "time", "id"):
        yield about(timeline, time, unit, "is first held up by a clash")


AIR_FATES = {
    air.Fate.KILLED: "shoots down {}",
    air.Fate.MISSED: "misses {}",
    air.Fate.SPENT: "has a missile fall short of {}",
}


def air_events(timeline: Timeline) -> Iterator[Notable]:
    tables, launch = timeline.tables, air.Event.LAUNCH
    for time, unit, target, fate in records(tables["bursts"], "time", "id", "target", "fate"):
        yield about(timeline, time, unit, AIR_FATES[air.Fate(fate)], target)
    for time, unit, target in records(changes(tables["places"], "lock"), "time", "id", "lock"):
        if target != MISSING:
            yield about(timeline, time, unit, "locks on to {}", target)
    launches = by_unit(timeline.events, launch, *air.VALUES[launch])
    for time, unit, target in records(launches, "time", "id", "target"):
        yield about(timeline, time, unit, "fires at {}", target)
    messages = changes(tables["messages"], "message")
    for time, unit, message in records(messages, "time", "id", "message"):
        yield about(timeline, time, unit, f"says “{timeline.setup.messages[message]}”")


WORLDS: Mapping[str, Callable[[Timeline], Iterator[Notable]]] = {
    "grid": grid_events,
    "air": air_events,
}


def status_lines(timeline: Timeline) -> list[list[Status]]:
    """For each kind of status, its lines in order of time."""
    waves = (wave_status(timeline, side) for side in range(len(timeline.setup.sides)))
    return [lines for lines in (*hold_status(timeline), *waves) if lines]


def holds(timeline: Timeline) -> list[tuple[int, int, bool]]:
    """Each time that a `win` line's condition began or ceased to hold."""
    changed = records(by_unit(timeline.events, HOLD, *SHARED_VALUES[HOLD]), "time", "line", "due")
    return [(time, line, due != MISSING) for time, line, due in changed]


def hold_events(timeline: Timeline) -> Iterator[Notable]:
    for time, line, is_holding in holds(timeline):
        side = timeline.setup.wins[line].side
        words = "begins" if is_holding else "is broken"
        yield Notable(time, f"{timeline.setup.sides[side]}'s hold {words}", side)


def hold_status(timeline: Timeline) -> Iterator[list[Status]]:
    declarations, changed = timeline.recording.model.standalone.declarations, holds(timeline)
    written = (each for each in declarations if isinstance(each, syntax.Win))
    for line, (win, node) in enumerate(zip(timeline.setup.wins, written, strict=False)):
        if win.hold:
            text = f"{timeline.setup.sides[win.side]} must hold {print_expression(node.condition)}"
            own = [(time, is_holding) for time, each, is_holding in changed if each == line]
            yield [
                Status(time, text, win.side, win.hold, time if is_holding else None)
                for time, is_holding in [(0, False), *own]
            ]


def wave_status(timeline: Timeline, side: int) -> list[Status]:
    setup = timeline.setup
    late = [each for each in setup.placements if each.side == side and each.arrival]
    waves = Counter(each.arrival for each in late)
    up_to = "up to " * any(each.headcount for each in late)
    lines, left, now = [], waves.total(), 0
    for due, count in sorted(waves.items()):
        text = f"{up_to}{left:,} more to come, {count:,} at {names.moment(setup, due)}"
        lines.append(Status(now, f"{setup.sides[side]} has {text}", side))
        left, now = left - count, due
    return lines and [*lines, Status(now, f"{setup.sides[side]} has no more to come", side)]
