"""The data behind a page's replays: the scene, which its games share, and each game."""

import base64
import json
import zlib
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import frozen

from warlang.export.outline import Part, node_count, outline
from warlang.export.svg import Remark, picture
from warlang.export.teams import Member
from warlang.games.controllers import Controller, assigned_controller
from warlang.games.events import NO_ORDER
from warlang.games.recording import Recording
from warlang.report import commentary, names
from warlang.report.listing import marked
from warlang.report.tables import Table, by_unit, records
from warlang.report.timeline import NO_CONTROLLER, Timeline, timeline_of
from warlang.runtime.evaluation.lineup import Assignment
from warlang.runtime.worlds.game import DECISION
from warlang.runtime.worlds.setup import Setup, UnitType

# A browser takes seconds to lay out a picture of this many nodes.
MOST_NODES_SHOWN = 20_000
QUICK_COMPRESSION = 3


@frozen
class Origin:
    """Where a game's evolved team came from, and how a reader can have it."""

    names: Mapping[int, str]  # of the evolved controllers, by assignment
    file: str  # one of the page's files, which has them in charge
    command: str  # that plays this game from the file


def packed(data: object) -> str:
    """As compressed JSON in base 64, which no character of can end the element that holds it."""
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
        "terrain": terrain
        and {"width": terrain.width, "height": terrain.height, "walls": terrain.walls.decode()},
        "hasFog": setup.fog,
        "regions": [{"name": each.name, "rectangles": each.rectangles} for each in setup.regions],
        "points": [{"name": name, "x": x, "y": y} for name, (x, y) in setup.points.items()],
        "messages": setup.messages,
    }


def type_data(type: UnitType, letter: str) -> dict[str, Any]:
    stats = type.stats
    return {
        "name": type.name,
        "letter": letter,
        "isBuilding": not stats.get("move") and not stats.get("damage"),
        "isRanged": stats.get("range", 0) > 1,
        "sight": stats.get("sight", 0),
    }


def game_data(recording: Recording, origin: Origin | None = None) -> dict[str, Any]:
    timeline, result = timeline_of(recording), recording.result
    evolved = origin.names if origin else {}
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
        "firstController": next(
            iter(evolved), 0 if recording.lineup.assignments else NO_CONTROLLER
        ),
        "controllers": controllers_data(timeline, evolved),
        "events": [each._asdict() for each in commentary.notable_events(timeline)],
        "status": [[each._asdict() for each in kind] for kind in commentary.status_lines(timeline)],
        "phrases": timeline.phrases,
        "tables": {name: differences(table) for name, table in timeline.tables.items()},
        "values": {name: differences(table) for name, table in timeline.values.items()},
    }


def differences(table: Table) -> dict[str, list[int]]:
    """Those between rows are small numbers, which compress well."""
    return {name: np.diff(column, prepend=0).tolist() for name, column in table.items()}


def controllers_data(timeline: Timeline, evolved: Mapping[int, str]) -> list[dict[str, Any]]:
    model, assignments = timeline.recording.model, timeline.recording.lineup.assignments
    orders: list[Counter[int]] = [Counter() for _ in assignments]
    decisions = Counter(records(by_unit(timeline.events, DECISION, "node"), "id", "node"))
    for (unit, node), count in decisions.items():
        orders[timeline.units[unit].controller][node] += count
    found = []
    for index, assignment in enumerate(assignments):
        controller = assigned_controller(model, assignment)
        if index in evolved:
            controller = Controller(controller.node, evolved[index], model)
        found.append(controller_data(controller, assignment, orders[index]))
    return found


def controller_data(
    controller: Controller, assignment: Assignment, orders: Counter[int]
) -> dict[str, Any]:
    """`orders` counts those that each node gave."""
    side = controller.model.setup.sides[assignment.side]
    group = " ".join(dict.fromkeys((side, assignment.name)))
    about = {"group": group, "name": controller.name, "isTree": controller.is_tree}
    if (size := node_count(controller.node)) > MOST_NODES_SHOWN:
        note = f"With {size:,} nodes, it is too large to show here. `warc export` pictures it."
        return about | {"note": note, "picture": "", "text": "", "sources": {}}
    root = outline(controller)
    sources = root.order_sources()
    remarks = {part.number: remark_on(part, orders) for part in sources}
    note = f"Counts are the orders that each {'action' if controller.is_tree else 'rule'} gave."
    if assignment.learning:
        note += f" This game drew a script of up to {assignment.learning.size} rules, by weight."
    if orders[NO_ORDER]:
        note += f" Decisions that gave none: {orders[NO_ORDER]:,}."
    return about | {
        "note": note,
        "picture": picture([(Member(controller, (group,)).heading, root)], remarks),
        "text": marked(str(controller), root, remarks),
        "sources": {part.number: part.summary for part in sources},
    }


def remark_on(part: Part, orders: Counter[int]) -> Remark:
    return Remark(f"{orders[part.number]:,}×", is_greyed=not orders[part.number])
