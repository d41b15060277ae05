"""What viewers list with a unit, beside its order. Each table has `words`, which may be empty."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from warlang.compiler.wording import plural
from warlang.games.events import variable_value, variable_words
from warlang.report.replay.tables import Table, of_kinds, records, table, worded
from warlang.report.replay.timeline import Timeline
from warlang.runtime.worlds.grid.events import Event

MOST_CONTACTS_NAMED = 8


def grid_notes(timeline: Timeline) -> Iterator[Table]:
    """A variable is left out where it is 0 all game, as for a unit with no ammunition to count."""
    setup, loads = timeline.setup, timeline.tables["loads"]
    yield worded(loads, [f"load {each:,}" * bool(each) for each in loads["amount"].tolist()])
    found = of_kinds(timeline.events, Event.ARRIVAL, Event.VARIABLE)
    found = found[np.argsort(found["unit"], kind="stable")]
    is_arrival, (variable, new, _, _, types, _) = found["kind"] == Event.ARRIVAL, found["values"].T
    for index, name in enumerate(setup.variables):
        firsts = np.array([each.variables[index] for each in setup.types])
        values = np.where(is_arrival, firsts[types.astype(int) * is_arrival], new)
        is_about = is_arrival | (variable == index)
        is_about &= np.isin(found["unit"], found["unit"][is_about & (values != 0)])
        numbers = values[is_about].tolist()
        texts = {n: variable_words(name, variable_value(setup, name, n)) for n in set(numbers)}
        own = table(found["unit"][is_about], found["time"][is_about])
        yield worded(own, [texts[n] for n in numbers])


def air_notes(timeline: Timeline) -> Iterator[Table]:
    places, seen, words = timeline.tables["places"], defaultdict(list), []
    for unit, time, enemy in records(timeline.tables["contacts"], "id", "time", "enemy"):
        seen[unit, time].append(timeline.units[enemy].name)
    for unit, time, lock in records(places, "id", "time", "lock"):
        names = seen.get((unit, time), [])
        listed = ", ".join(names) if len(names) <= MOST_CONTACTS_NAMED else f"{len(names)} aircraft"
        radar = f"sees {listed}" * bool(names)
        words.append(f"locked on to {timeline.units[lock].name}" if lock >= 0 else radar)
    yield worded(places, words)
    yield worded(places, [plural(each, "missile") for each in places["missiles"].tolist()])


def notes_of(timeline: Timeline) -> list[Table]:
    return list({"grid": grid_notes, "air": air_notes}[timeline.setup.world](timeline))
