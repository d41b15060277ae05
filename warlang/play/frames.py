"""The last moments of a game as a replay's tables, without what the person's side cannot know."""

from typing import Any

import numpy as np

from warlang.play.game import CommandedGame
from warlang.play.witness import units_of
from warlang.report.replay import commentary
from warlang.report.replay.data import differences
from warlang.report.replay.notes import grid_notes
from warlang.report.replay.tables import MISSING, Table, rows
from warlang.report.replay.timeline import Timeline, sight_of, timeline_of
from warlang.runtime.worlds.air.events import Radar

LASTING = ("places", "health", "tasks", "loads", "decisions", "notes")  # a row holds until the next
PRIVATE = ("tasks", "decisions", "contacts", "messages")


def frame_of(game: CommandedGame) -> dict[str, Any]:
    timeline = timeline_of(game.recording(game.witness.known_events()))
    view = View(game, timeline)
    tables = {name: view.part(name, table) for name, table in timeline.tables.items()}
    notes = [] if game.witness.is_air else grid_notes(timeline)
    units = (timeline.units[id] for id in np.flatnonzero(view.is_named).tolist())
    return {
        "ticks": game.time,
        "start": view.start + 1,
        "end": game.time,
        "sights": [sight_of(each) for each in timeline.setup.types],
        "units": [
            {"id": u.id, "name": u.name, "side": u.side, "type": u.type, "role": u.role}
            | {"full_hp": u.full_hp, "controller": u.controller if u.side == game.side else None}
            for u in units
        ],
        "hasProduction": any(each.makes for each in timeline.setup.types),
        "status": [[lines[-1]._asdict()] for lines in view.status() if lines],
        "tables": {name: differences(table) for name, table in tables.items()},
        "notes": [differences(view.part("notes", table)) for table in notes],
    }


class View:
    def __init__(self, game: CommandedGame, timeline: Timeline) -> None:
        self.game, self.timeline, self.witness = game, timeline, game.witness
        arrivals, self.start = timeline.tables["arrivals"], game.time - game.witness.memory
        # These are by id. Nothing is sent of a unit but what has been so `since` it came into view.
        size = int(arrivals["id"].max(initial=0)) + 1
        self.is_own, self.since = np.zeros(size, bool), np.zeros(size, np.int64)
        self.is_own[arrivals["id"]] = arrivals["side"] == game.side
        self.is_shown = self.is_own.copy()
        self.is_shown[list(self.witness.since) if self.witness.has_secrets else arrivals["id"]] = (
            True
        )
        self.since[list(self.witness.since)] = list(self.witness.since.values())
        self.is_named = self.is_shown.copy()

    def part(self, name: str, table: Table) -> Table:
        has_secrets, ids = self.witness.has_secrets, table["id"]
        if name == "stocks":
            return rows(table, (ids == self.game.side) | (not has_secrets))
        if name == "missiles":
            return self.missiles(table)
        if name == "arrivals":
            return rows(table, self.is_own[ids] & self.witness.is_air)  # for their radars
        is_private = name in PRIVATE and (has_secrets or name == "decisions")
        is_private |= name == "bursts"
        since, times = self.since[ids], table["time"]
        first = np.maximum(since, self.start)
        is_recent = times >= first
        if name in LASTING:
            is_recent |= (np.diff(ids, append=MISSING) != 0) | (np.roll(times, -1) > first)
        table = table | {"time": np.maximum(times, since)}
        if "took" in table:
            table["took"] = np.minimum(table["took"], table["time"] - since)
        if "victim" in table:
            is_recent &= (table["target"] == MISSING) | self.is_shown[table["target"]]
        if "radar" in table:
            is_other = ~self.is_own[ids]
            is_felt = (table["lock"] != MISSING) & self.is_own[table["lock"]]
            table["radar"] = np.where(is_other & ~is_felt, Radar.OFF, table["radar"])
            table["missiles"] = np.where(is_other, MISSING, table["missiles"])
        return rows(table, is_recent & (self.is_own if is_private else self.is_shown)[ids])

    def missiles(self, table: Table) -> Table:
        """The side's own, and any that one of its warning receivers has noticed."""
        block, (_, aircraft) = self.game.stepped.arena.block, units_of(self.game.stepped)
        flying = block.array("missiles")[: self.game.stepped.arena.state["in_flight"][0]]
        targets = aircraft[flying["target"]]
        gaps = np.hypot(flying["x"] - targets["x"], flying["y"] - targets["y"])
        is_near = np.isin(table["id"], flying["number"][gaps <= targets["warning_range"]])
        is_own = self.is_own[table["shooter"]] & (table["time"] > self.start)
        found = rows(table, is_own | (is_near & (table["time"] >= self.game.time - 1)))
        self.is_named[found["shooter"]] = True
        return found

    def status(self) -> list[list[commentary.Status]]:
        """Each kind's lines so far. The page states the goal, so a hold only needs its side."""
        sides, game = self.timeline.setup.sides, self.game
        return [
            [
                each._replace(text=f"{sides[each.side]}'s hold") if each.length else each
                for each in lines
                if each.time <= game.time
                and (each.side == game.side or not game.witness.has_secrets)
            ]
            for lines in commentary.status_lines(self.timeline)
        ]
