"""The data behind a page's replays: the scene, which its games share, and each game."""

import base64
import json
import zlib
from collections import Counter
from collections.abc import Mapping, Set
from typing import Any

import numpy as np
from attrs import frozen

from warlang.compiler.wording import plural
from warlang.export.outline import Part, node_count, outline
from warlang.export.svg import Remark, picture
from warlang.export.teams import Member
from warlang.games.controllers import Controller, assigned_controller
from warlang.games.events import NO_ORDER
from warlang.games.recording import Recording
from warlang.report.pages.listing import marked
from warlang.report.replay import commentary, names
from warlang.report.replay.own_rules import grounds_of
from warlang.report.replay.tables import Table, by_unit, records
from warlang.report.replay.timeline import NO_CONTROLLER, Timeline, sight_of, timeline_of
from warlang.runtime.evaluation.lineup import Assignment
from warlang.runtime.worlds.game import DECISION
from warlang.runtime.worlds.setup import Setup, Terrain, UnitType

# A browser takes seconds to lay out a picture of this many nodes.
MOST_NODES_SHOWN = 20_000
QUICK_COMPRESSION = 3


@frozen
class Origin:
    """A game's evolved team, and how a reader can have it."""

    side: int
    team: Mapping[str, Controller]  # by member
    worths: Mapping[tuple[str, int], float]  # the win ratio without a member's node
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
        "sight": sight_of(type),
    }


def game_data(recording: Recording, origin: Origin | None, most_nodes: int) -> dict[str, Any]:
    timeline, result = timeline_of(recording), recording.result
    assignments = recording.lineup.assignments
    evolved = [n for n, each in enumerate(assignments) if origin and origin.member_for(each)]
    units = [
        {
            "id": unit.id, "name": unit.name, "side": unit.side, "type": unit.type,
            "role": unit.role, "fullHp": unit.full_hp, "controller": unit.controller,
        }
        for unit in timeline.units.values()
    ]  # fmt: skip
    survivors = [[unit.id, unit.x, unit.y, unit.hp] for unit in result.units]
    return {
        "outcome": commentary.outcome(recording),
        "ticks": result.ticks,
        "end": timeline.end,
        "notice": commentary.cut_notice(timeline),
        "survivors": survivors if timeline.is_cut else None,
        "file": origin and origin.file,
        "command": origin and origin.command,
        "units": units,
        "hasProduction": any(id >= len(timeline.setup.placements) for id in timeline.units),
        "firstController": next(iter(evolved or range(len(assignments))), NO_CONTROLLER),
        "controllers": controllers_data(timeline, origin, most_nodes),
        "events": [each._asdict() for each in commentary.notable_events(timeline)],
        "status": [[each._asdict() for each in kind] for kind in commentary.status_lines(timeline)],
        "phrases": timeline.phrases,
        "tables": {name: differences(table) for name, table in timeline.tables.items()},
        "values": {name: differences(table) for name, table in timeline.values.items()},
        "variables": [differences(table) for table in timeline.variables],
    }


def differences(table: Table) -> dict[str, list[int]]:
    """Those between rows are small numbers, which compress well."""
    return {name: np.diff(column, prepend=0).tolist() for name, column in table.items()}


@frozen
class Usage:
    """What became of a controller's nodes, by their numbers."""

    orders: Counter[int]  # that each gave in this game
    script: Set[int] | None  # the rules that were drawn for this game, if it learns
    worths: Mapping[int, float]  # the win ratio without each


def controllers_data(
    timeline: Timeline, origin: Origin | None, most_nodes: int
) -> list[dict[str, Any]]:
    recording, found = timeline.recording, []
    orders: list[Counter[int]] = [Counter() for _ in recording.lineup.assignments]
    decisions = by_unit(timeline.events, DECISION, "node")
    for (unit, node), count in Counter(records(decisions, "id", "node")).items():
        orders[timeline.units[unit].controller][node] += count
    for index, assignment in enumerate(recording.lineup.assignments):
        controller, worths = assigned_controller(recording.model, assignment), {}
        if origin and (member := origin.member_for(assignment)):
            controller = origin.team[member]
            worths = {
                node: ratio for (name, node), ratio in origin.worths.items() if name == member
            }
        group = " ".join(dict.fromkeys((timeline.setup.sides[assignment.side], assignment.name)))
        usage = Usage(orders[index], recording.scripts.get(index), worths)
        found.append(controller_data(controller, group, usage, most_nodes))
    return found


def controller_data(
    controller: Controller, group: str, usage: Usage, most_nodes: int
) -> dict[str, Any]:
    about = {"group": group, "name": controller.name, "isTree": controller.is_tree}
    if (size := node_count(controller.node)) > most_nodes:
        note = f"With {size:,} nodes, it is too large to show here. `warc export` pictures it."
        return about | {"note": note, "picture": "", "text": "", "sources": {}}
    root = outline(controller)
    sources = root.order_sources()
    remarks = {part.number: remark_on(part, usage) for part in sources}
    heading = Member(controller, (group,)).heading
    return about | {
        "note": note_on(controller, usage),
        "picture": picture([(heading, root)], with_worths(remarks, root, usage.worths)),
        "text": marked(str(controller), root, remarks),
        "sources": {part.number: part.summary for part in sources},
    }


def remark_on(part: Part, usage: Usage) -> Remark:
    if usage.script is not None and part.number not in usage.script:
        return Remark("not drawn", is_greyed=True)
    count = usage.orders[part.number]
    return Remark(f"{count:,}×", is_greyed=not count and usage.script is None)


def with_worths(
    remarks: Mapping[int, Remark], root: Part, worths: Mapping[int, float]
) -> dict[int, Remark]:
    """A branch with one action has its worth beside that. The text has them all, as comments."""
    found = dict(remarks)
    for branch in (part for part in root.walk() if part.number in worths):
        if len(sources := branch.order_sources()) == 1:
            text, is_greyed = remarks[number := sources[0].number]
            found[number] = Remark(f"{text} · without it {worths[branch.number]:.2f}", is_greyed)
    return found


def note_on(controller: Controller, usage: Usage) -> str:
    note = f"Counts are the orders that each {'action' if controller.is_tree else 'rule'} gave."
    if usage.script is not None:
        note += f" This game drew a script of {plural(len(usage.script), 'rule')}."
    if usage.worths:
        note += " “Without it” is the held-out win ratio without that branch."
    if usage.orders[NO_ORDER]:
        note += f" Decisions that gave none: {usage.orders[NO_ORDER]:,}."
    return note
