"""The data behind a page's replay: the scene, which its games share, and each game."""

import base64
import json
import zlib
from typing import Any

import numpy as np

from warlang.export.outline import RULE_KINDS, Part, node_count, outline
from warlang.export.svg import Remark, picture
from warlang.games.controllers import Controller
from warlang.games.recording import NO_ORDER, Recording
from warlang.report import casting
from warlang.report.listing import marked
from warlang.report.timeline import timeline_of
from warlang.runtime.evaluation.lineup import Lineup
from warlang.runtime.program.controller import Kind
from warlang.runtime.worlds.game import DECISION
from warlang.runtime.worlds.registry import vocabulary_of
from warlang.runtime.worlds.setup import NO_ROLE, NO_SQUAD, Setup

# A browser takes seconds to lay out a picture of this many nodes.
MOST_NODES_SHOWN = 20_000
NO_SEAT = -1
QUICK_COMPRESSION = 3


def packed(data: object) -> str:
    """As compressed JSON in base 64, which no character of can end the element that holds it."""
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode(), QUICK_COMPRESSION)).decode()


def scene_of(setup: Setup, lineup: Lineup) -> dict[str, Any]:
    colours, letters = casting.side_colours(setup), casting.type_letters(setup)
    terrain = setup.terrain
    return {
        "world": setup.world,
        "timeUnit": casting.time_unit(setup),
        "actions": [action.name for action in vocabulary_of(setup.world).actions],
        "sides": [{"name": n, "colour": c} for n, c in zip(setup.sides, colours, strict=True)],
        "types": {
            type: {
                "name": setup.types[type].name,
                "letter": letter,
                "stats": dict(setup.types[type].stats),
            }
            for type, letter in letters.items()
        },
        "units": [
            {
                "name": casting.unit_name(setup, number),
                "role": None if unit.role == NO_ROLE else setup.roles[unit.role],
                "side": unit.side,
                "type": unit.type,
                "hp": unit.hp,
                "seat": NO_SEAT
                if unit.squad == NO_SQUAD
                else lineup.assignment_of_squad[unit.squad],
            }
            for number, unit in enumerate(setup.placements)
        ],
        "terrain": terrain
        and {"width": terrain.width, "height": terrain.height, "walls": terrain.walls.decode()},
        "regions": [{"name": each.name, "rectangles": each.rectangles} for each in setup.regions],
        "points": [{"name": name, "x": x, "y": y} for name, (x, y) in setup.points.items()],
        "messages": setup.messages,
    }


def game_of(recording: Recording, title: str, evolved: dict[int, str]) -> dict[str, Any]:
    """`evolved` names the seats that a search filled."""
    setup, result, timeline = recording.model.setup, recording.result, timeline_of(recording)
    fired = firings(recording, timeline.end)
    controllers = casting.seated(recording, evolved)
    notice = casting.cut_notice(setup, result, timeline.end)
    return {
        "title": title,
        "outcome": casting.outcome(setup, result),
        "ticks": result.ticks,
        "end": timeline.end,
        "notice": notice,
        "survivors": notice and [[unit.id, unit.x, unit.y, unit.hp] for unit in result.units],
        "firstSeat": next(iter(evolved), 0),
        "seats": [seat_of(recording, n, each, fired[n]) for n, each in enumerate(controllers)],
        # Differences between rows are small numbers, which compress well.
        "tables": {
            name: {column: np.diff(values, prepend=0).tolist() for column, values in table.items()}
            for name, table in timeline.tables.items()
        },
    }


def firings(recording: Recording, end: int) -> list[dict[int, int]]:
    """For each seat, how many orders each of its nodes gave up to the time `end`."""
    events, lineup = recording.events, recording.lineup
    chosen = (events["kind"] == DECISION) & (events["time"] <= end)
    squads = np.array([unit.squad for unit in recording.model.setup.placements])
    seats = np.array(lineup.assignment_of_squad, int)[squads[events["unit"][chosen]]]
    nodes = events["values"][chosen, 0].astype(int)
    tallies = (
        np.unique(nodes[seats == n], return_counts=True) for n in range(len(lineup.assignments))
    )
    return [dict(zip(node.tolist(), count.tolist(), strict=True)) for node, count in tallies]


def gives_orders(part: Part) -> bool:
    return part.kind is Kind.ACTION or part.kind in RULE_KINDS


def seat_of(
    recording: Recording, index: int, controller: Controller, fired: dict[int, int]
) -> dict[str, Any]:
    seat, sides = recording.lineup.assignments[index], recording.model.setup.sides
    group = " ".join(dict.fromkeys((sides[seat.side], seat.name)))
    about = {
        "side": seat.side,
        "group": group,
        "name": controller.name,
        "isTree": controller.is_tree,
    }
    if (size := node_count(controller.node)) > MOST_NODES_SHOWN:
        note = f"With {size:,} nodes, it is too large to show here. `warc export` pictures it."
        return about | {"note": note, "picture": "", "text": "", "givers": {}}
    root = outline(controller)
    givers = [part for part in root.walk() if gives_orders(part)]
    counts = {part.number: fired.get(part.number, 0) for part in givers}
    note = f"Counts are the orders that each {'action' if controller.is_tree else 'rule'} gave."
    if controller.is_tree and root.children:
        note += " A selector is ?, and a sequence is →."
    if seat.learning:
        note += f" This game drew a script of up to {seat.learning.size} rules, by weight."
    if NO_ORDER in fired:
        note += f" Decisions that gave none: {fired[NO_ORDER]:,}."
    return about | {
        "note": note,
        "picture": picture(
            [(controller.name, root)], {n: Remark(f"{c:,}×", not c) for n, c in counts.items()}
        ),
        "text": marked(str(controller), root, counts),
        "givers": {part.number: part.lines[0].split(" · ")[0] for part in givers},
    }
