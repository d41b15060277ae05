"""The data behind a page's replays: the scene, which its games share, and each game."""

import base64
import json
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import asdict, frozen

from warlang.compiler.wording import plural
from warlang.export.outline import node_count, outline
from warlang.export.svg import Remark, picture
from warlang.export.teams import Member
from warlang.games.controllers import Controller, assigned_controller
from warlang.games.events import NO_ORDER
from warlang.games.recording import Recording
from warlang.report.pages.listing import marked
from warlang.report.replay import commentary, names
from warlang.report.replay.grounds import grounds_of
from warlang.report.replay.notes import notes_of
from warlang.report.replay.tables import Table, records
from warlang.report.replay.timeline import (
    NO_CONTROLLER,
    Timeline,
    decisions_of,
    sight_of,
    timeline_of,
)
from warlang.runtime.evaluation.lineup import Assignment
from warlang.runtime.worlds.setup import Setup, Terrain, UnitType

if TYPE_CHECKING:
    from warlang.runs.assessment import Worth

# A browser takes seconds to lay out a picture of this many nodes.
MOST_NODES_SHOWN = 20_000
QUICK_COMPRESSION = 3


@frozen
class Origin:
    """A game's evolved team, and how a reader can have it."""

    side: int
    team: Mapping[str, Controller]  # by member
    worths: Sequence["Worth"]
    file: str  # one of the page's files, which has the team in charge
    command: str  # that plays this game from the file

    def member_for(self, assignment: Assignment) -> str | None:
        same = [name for name, each in self.team.items() if each.node == assignment.controller]
        if assignment.side != self.side or not same:
            return None
        return assignment.name if assignment.name in same else same[0]


def packed(data: object) -> str:
    """As compressed JSON in base 64, so that nothing in it can end the element that holds it."""
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode(), QUICK_COMPRESSION)).decode()


def scene_data(setup: Setup) -> dict[str, Any]:
    sides = zip(setup.sides, names.side_colours(setup), strict=True)
    terrain = setup.terrain
    return {
        "world": setup.world,
        "timeUnit": names.time_unit(setup),
        "sides": [{"name": name, "colour": colour} for name, colour in sides],
        "types": list(map(type_data, setup.types, names.type_letters(setup))),
        "terrain": terrain and terrain_data(terrain),
        "abilities": setup.abilities,
        "hasEffects": bool(setup.abilities or setup.has_own_strike),
        "hasFog": setup.fog,
        "regions": [{"name": each.name, "rectangles": each.rectangles} for each in setup.regions],
        "points": [{"name": name, "x": x, "y": y} for name, (x, y) in setup.points.items()],
        "messages": setup.messages,
    }


def terrain_data(terrain: Terrain) -> dict[str, Any]:
    return {
        "width": terrain.width,
        "height": terrain.height,
        "walls": terrain.walls.decode(),
        "grounds": [each._asdict() for each in grounds_of(terrain)],
        "groundOfCell": terrain.ground_of_cell.decode("latin-1"),
    }


def type_data(type: UnitType, letter: str) -> dict[str, Any]:
    stats = type.stats
    return {
        "name": type.name,
        "letter": letter,
        "isBuilding": not stats.get("move") and not stats.get("damage") and not type.abilities,
        "isRanged": stats.get("range", 0) > 1,
    }


def game_data(recording: Recording, origin: Origin | None, most_nodes: int) -> dict[str, Any]:
    timeline, result = timeline_of(recording), recording.result
    assignments = recording.lineup.assignments
    evolved = [n for n, each in enumerate(assignments) if origin and origin.member_for(each)]
    survivors = [[unit.id, unit.x, unit.y, unit.hp] for unit in result.units]
    return {
        "outcome": commentary.outcome(recording),
        "ticks": result.ticks,
        "sights": list(map(sight_of, timeline.setup.types)),  # They may depend on ranges.
        "end": timeline.end,
        "notice": commentary.cut_notice(timeline),
        "survivors": survivors if timeline.is_cut else None,
        "file": origin and origin.file,
        "command": origin and origin.command,
        "units": [asdict(unit) for unit in timeline.units.values()],
        "hasProduction": any(id >= len(timeline.setup.placements) for id in timeline.units),
        "firstController": next(iter(evolved or range(len(assignments))), NO_CONTROLLER),
        "firstReflex": len(assignments),
        "controllers": controllers_data(timeline, origin, most_nodes),
        "events": [each._asdict() for each in commentary.notable_events(timeline)],
        "status": [[each._asdict() for each in kind] for kind in commentary.status_lines(timeline)],
        "tables": {name: differences(table) for name, table in timeline.tables.items()},
        "notes": [differences(table) for table in notes_of(timeline)],
    }


def differences(table: Table) -> dict[str, Any]:
    """Those between rows are small numbers, which compress well. Words are left as they are."""
    return {
        name: (column if name == "words" else np.diff(column, prepend=0)).tolist()
        for name, column in table.items()
    }


def controllers_data(
    timeline: Timeline, origin: Origin | None, most_nodes: int
) -> list[dict[str, Any]]:
    recording, found = timeline.recording, []
    orders: list[Counter[int]] = [Counter() for _ in recording.controllers]
    decisions = Counter(records(decisions_of(timeline.events), "id", "reflex", "node"))
    for (unit, reflex, node), count in decisions.items():
        orders[timeline.decider(unit, reflex)][node] += count
    for index, assignment in enumerate(recording.controllers):
        is_reflex = index >= len(recording.lineup.assignments)
        controller, worths = assigned_controller(recording.model, assignment), {}
        if origin and not is_reflex and (member := origin.member_for(assignment)):
            controller = origin.team[member]
            worths = {w.node: w.without.win_ratio for w in origin.worths if w.member == member}
        group = " ".join(dict.fromkeys((timeline.setup.owners[assignment.side], assignment.name)))
        group += " always" * is_reflex
        found.append({"group": group, "name": controller.name, "isTree": controller.is_tree})
        if (size := node_count(controller.node)) > most_nodes:
            note = f"With {size:,} nodes, it is too large to show here. `warc export` pictures it."
            found[-1] |= {"note": note, "picture": "", "text": "", "sources": {}}
        else:
            member_of_group, script = Member(controller, (group,)), recording.scripts.get(index)
            found[-1] |= views_of(member_of_group, orders[index], script, worths)
    return found


def views_of(
    member: Member, orders: Counter[int], script: frozenset[int] | None, worths: Mapping[int, float]
) -> dict[str, Any]:
    """The `orders` given, the `script` that was drawn and the `worths` are all by node."""
    controller, root = member.controller, outline(member.controller)
    sources = {part.number: part.summary for part in root.order_sources()}
    remarks = {
        node: Remark(f"{orders[node]:,}×", is_greyed=not orders[node] and script is None)
        if script is None or node in script
        else Remark("not drawn", is_greyed=True)
        for node in sources
    }
    text = marked(str(controller), root, remarks)
    # In the picture, a branch with one action has its worth beside that. The text has them all.
    for branch in (part for part in root.walk() if part.number in worths):
        if len(own := branch.order_sources()) == 1:
            words, greyed = remarks[node := own[0].number]
            remarks[node] = Remark(f"{words} · without it {worths[branch.number]:.2f}", greyed)
    note = f"Counts are the orders that each {'action' if controller.is_tree else 'rule'} gave."
    if script is not None:
        note += f" This game drew a script of {plural(len(script), 'rule')}."
    note += " “Without it” is the held-out win ratio without that branch." * bool(worths)
    note += f" Decisions that gave none: {orders[NO_ORDER]:,}." * bool(orders[NO_ORDER])
    svg = picture([(member.heading, root)], remarks)
    return {"note": note, "picture": svg, "text": text, "sources": sources}
