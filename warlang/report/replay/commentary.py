"""A game in words: how it ended, its notable events, and how things stand along the way."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from warlang.compiler.wording import plural
from warlang.games.controllers import assigned_controller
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
    own = {"grid": grid_events, "air": air_events}[timeline.setup.world](timeline)
    found = earliest(
        [*own, *hold_events(timeline), *reflex_events(timeline)], MOST_LISTED, "more event"
    )
    result, sides = timeline.recording.result, timeline.setup.sides
    winner = sides.index(result.winner) if result.winner else NEUTRAL
    return [*found, Notable(result.ticks, outcome(timeline.recording), winner)]


def earliest(events: Iterable[Notable], most: int, noun: str) -> list[Notable]:
    found = sorted(events, key=lambda each: each.time)
    if len(found) > most:
        found[most:] = [Notable(found[most].time, f"Not listed: {plural(len(found) - most, noun)}")]
    return found


def about(timeline: Timeline, time: int, unit: int, words: str, other: int = MISSING) -> Notable:
    """`words` follow the unit's name, and `{}` in them stands for the other unit's."""
    subject = timeline.units[unit]
    predicate = words if other == MISSING else words.format(timeline.units[other].name)
    return Notable(time, f"{subject.name} {predicate}", subject.side, unit)


def reflex_events(timeline: Timeline) -> Iterator[Notable]:
    recording, decisions = timeline.recording, timeline.tables["decisions"]
    for number, reflex in enumerate(recording.model.code.reflexes, 1):
        name = assigned_controller(recording.model, reflex.assignment).name
        firsts = changes(rows(decisions, decisions["reflex"] == number))
        for time, unit in records(firsts, "time", "id"):
            yield about(timeline, time, unit, f"is first ruled by `always {name}`")


def deaths(timeline: Timeline) -> Iterator[Notable]:
    """A unit dies of what hurt it last. An ability precedes its effects, and a strike follows."""
    Event, causes, struck = grid.Event, dict[int, tuple[int, str]](), list[int]()
    used_at, use = MISSING, (MISSING, "")
    kinds = Event.STRIKE, Event.ABILITY, Event.TIMER, Event.HIT_POINTS, Event.DEATH
    events = of_kinds(timeline.events, *kinds)
    for time, kind, unit, values in events.tolist():
        if kind == Event.ABILITY:
            used_at, use = time, (unit, f" with {timeline.setup.abilities[int(values[3])]}")
        elif kind == Event.TIMER:
            used_at, use = time, (MISSING, f"succumbs to `every {int(values[0])} ticks`")
        elif kind == Event.STRIKE:
            causes |= dict.fromkeys([*struck, int(values[2])], (unit, ""))
            used_at, struck = MISSING, []
        elif kind == Event.HIT_POINTS and used_at == time:
            causes[unit] = use
        elif kind == Event.HIT_POINTS:
            struck.append(unit)
        elif timeline.units[unit].side == NEUTRAL:
            yield about(timeline, time, unit, "is used up")
        else:
            killer, means = causes.get(unit, (unit, ""))
            words = "destroys itself" if killer == unit else "destroys {}"
            if killer == MISSING:
                yield about(timeline, time, unit, means)
            else:
                yield about(timeline, time, killer, words + means, unit)


def grid_events(timeline: Timeline) -> Iterator[Notable]:
    yield from deaths(timeline)
    uses = rows(timeline.tables["abilities"], timeline.tables["abilities"]["time"] <= timeline.end)
    for number, name in enumerate(timeline.setup.abilities):
        landed = rows(uses, (uses["ability"] == number) & (uses["victim"] != MISSING))
        for time, unit in records(changes(landed), "time", "id"):
            yield about(timeline, time, unit, f"first uses {name}")
    ends = dict(records(by_unit(timeline.events, grid.Event.DEATH), "id", "time"))
    lost = rows(uses, uses["victim"] == MISSING)
    for time, unit, number, target in records(lost, "time", "id", "ability", "target"):
        if target in ends and ends.get(unit, time) >= time:
            words = f"wastes {timeline.setup.abilities[number]} on {{}}, which is already gone"
            yield about(timeline, time, unit, words, target)
    arrivals = timeline.tables["arrivals"]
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
    tables, launch, down = timeline.tables, air.Event.LAUNCH, set()
    for time, _, unit, values in of_kinds(timeline.events, air.Event.BURST).tolist():
        target, fate = int(values[3]), air.Fate(int(values[4]))
        words = (
            "wastes a missile on {}, which is already down" if target in down else AIR_FATES[fate]
        )
        yield about(timeline, time, unit, words, target)
        if fate is air.Fate.KILLED:
            down.add(target)
    # A crowd has so many that they would leave no room for its shots.
    yield from earliest(contact_events(timeline), MOST_LISTED // 4, "more radar event")
    for time, unit, target in records(changes(tables["places"], "lock"), "time", "id", "lock"):
        if target != MISSING:
            yield about(timeline, time, unit, "locks on to {}", target)
    launches = by_unit(timeline.events, launch, *air.VALUES[launch])
    for time, unit, target in records(launches, "time", "id", "target"):
        yield about(timeline, time, unit, "fires at {}", target)
    messages = changes(tables["messages"], "message")
    for time, unit, message in records(messages, "time", "id", "message"):
        yield about(timeline, time, unit, f"says “{timeline.setup.messages[message]}”")


def contact_events(timeline: Timeline) -> Iterator[Notable]:
    seen = dict.fromkeys(records(timeline.tables["contacts"], "id", "enemy", "time"))
    flying = set(records(timeline.tables["places"], "id", "time"))
    for unit, enemy, time in seen:
        if (unit, enemy, time - 1) not in seen:
            yield about(timeline, time, unit, "detects {}", enemy)
        if (unit, enemy, time + 1) not in seen and {(unit, time + 1), (enemy, time + 1)} <= flying:
            yield about(timeline, time + 1, unit, "loses contact with {}", enemy)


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
                Status(time, text, win.side, int(win.hold), time if is_holding else None)
                for time, is_holding in [(0, False), *own]
            ]


def wave_status(timeline: Timeline, side: int) -> list[Status]:
    """A unit that is due is held back until it has a free cell."""
    setup, left_out = timeline.setup, by_unit(timeline.events, grid.Event.LEFT_OUT)["id"]
    arrived = dict(records(timeline.tables["arrivals"], "id", "time"))
    own = {id for id, each in enumerate(setup.placements) if each.side == side}
    waves = Counter(int(setup.placements[id].arrival) for id in own - set(left_out.tolist()))
    arrivals = Counter(arrived[id] for id in own & arrived.keys())
    lines, left, held, later = [], waves.total(), 0, sorted(waves, reverse=True)
    for now in sorted({0, *waves, *arrivals}):
        left, held = left - arrivals[now], held + waves[now] - arrivals[now]
        if later and later[-1] == now:
            later.pop()
        parts = [f"{left:,} more to come" if left else "no more to come"]
        parts += [f"{held:,} held back for want of room"] * bool(held)
        parts += [f"{waves[due]:,} at {names.moment(setup, due)}" for due in later[-1:]]
        lines.append(Status(now, f"{setup.sides[side]} has {', '.join(parts)}", side))
    return lines if waves.total() > arrivals[0] else []
