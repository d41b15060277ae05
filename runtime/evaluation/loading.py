"""Lays out a match's controllers in a worker's memory, and lowers them to programs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warlang.runtime.chance import subkey
from warlang.runtime.evaluation.dealing import FACTOR, PATCH, RANGE, deal
from warlang.runtime.evaluation.lineup import (
    NO_ASSIGNMENT,
    Lineup,
    Reflex,
    Scripting,
    with_reflexes,
)
from warlang.runtime.native.block import array_of
from warlang.runtime.native.copying import start_of
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import array_in, record_at, record_in
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.copying import copy_nodes
from warlang.runtime.program.genome import NODE, Genomes, encode
from warlang.runtime.program.lowering import EXTENT, TASK, lower, measure
from warlang.runtime.program.scripts import WHOLE_BASE, draw_script
from warlang.runtime.worlds.game import FINISHED, GAME, ROW

SCRIPT_PURPOSE = 1
FIXED = -1

ASSIGNMENT = np.dtype(
    [
        ("side", np.int64),  # whose team it is a member of, or FIXED for the lineup's own
        ("member", np.int64),
        ("script_size", np.int64),
        ("default_weight", np.float64),
    ]
)

# Where an assignment's controller lies in a workspace.
PROGRAM = np.dtype(
    [
        ("root", np.int64),
        ("origin", np.int64),  # the same node among the teams' genomes, or FIXED
        ("first_row", np.int64),
        ("end_row", np.int64),  # a script that is drawn may end sooner
        ("script_size", np.int64),
        ("default_weight", np.float64),
    ]
)


class Lineups(NamedTuple):
    """Lineups as arrays."""

    nodes: np.ndarray  # NODE: each lineup's fixed controllers, as one team
    starts: np.ndarray  # of those teams
    assignments: np.ndarray  # ASSIGNMENT[lineup, index]
    counts: np.ndarray  # of each lineup's assignments
    assignment_of_entry: np.ndarray  # [lineup, entry]


# One worker's memory. The arrays from `nodes` on are all of one length, which is its *room*.
WORKSPACE = np.dtype(
    [
        ("game", np.int64),  # the address of a GAME
        ("needed", np.int64),  # the room that `load` needed when it last failed, or 0
        ("kinds", array_of(np.int8)),  # the `Kind` of each production
        ("entries", array_of(np.int32)),  # GAME's `entries`, and then its `reflexes`
        ("programs", array_of(PROGRAM)),  # for each assignment
        ("ranges", array_of(RANGE)),
        ("patches", array_of(PATCH)),
        ("factors", array_of(FACTOR)),
        ("tables", array_of(np.float64)),
        ("nodes", array_of(NODE)),  # the match's team, its rival and the fixed controllers
        ("extents", array_of(EXTENT)),
        ("rows", array_of(ROW)),
        ("operands", array_of(np.float64)),
        ("tasks", array_of(TASK)),
        ("script", array_of(np.int64)),  # the nodes of the rules that are being lowered
        ("tally_of_node", array_of(np.int64)),  # in learning episodes
        ("node_of_tally", array_of(np.int64)),
    ]
)


def packed(lineups: Sequence[Lineup], reflexes: Sequence[Reflex]) -> Lineups:
    lineups = [with_reflexes(each, reflexes) for each in lineups]
    counts = np.array([len(lineup.assignments) for lineup in lineups], np.int64)
    assignments, teams = np.zeros((len(lineups), counts.max(initial=0)), ASSIGNMENT), []
    for lineup, records in zip(lineups, assignments, strict=True):
        fixed: list[Node] = []
        for index, each in enumerate(lineup.assignments):
            size = each.learning.size if each.learning else WHOLE_BASE
            script = size, (each.learning or Scripting()).weight
            if isinstance(each.controller, Node):
                records[index] = (FIXED, len(fixed), *script)
                fixed.append(each.controller)
            else:
                records[index] = (each.side, each.controller, *script)
        teams.append(encode(Node(Kind.TEAM, children=tuple(fixed))))
    genomes = Genomes.of(teams)
    squads = np.array([lineup.assignment_of_squad for lineup in lineups], np.int64, ndmin=2)
    return Lineups(genomes.nodes, genomes.starts, assignments, counts, squads)


@inlined
def game_of(space: np.void) -> np.void:
    return record_at(space["game"], 0, GAME)


@inner
def load(
    space: np.void, lineups: Lineups, teams: np.ndarray, starts: np.ndarray, match: np.void
) -> bool:
    """Lower each controller that does not learn, or else note the room that this has `needed`.

    `teams` and `starts` are the genomes that the match numbers. If a team has too few members,
    `needed` is minus the number that it should have.
    """
    lineup, team, rival = match["lineup"], match["team"], match["rival"]
    nodes, extents = array_in(space, "nodes"), array_in(space, "extents")
    team_length = starts[team + 1] - starts[team]
    rival_length = starts[rival + 1] - starts[rival] if rival != team else 0
    fixed_at = team_length + rival_length
    length = fixed_at + lineups.starts[lineup + 1] - lineups.starts[lineup]
    if length > len(nodes):
        space["needed"] = length
        return False
    source, fixed, target = start_of(teams), start_of(lineups.nodes), start_of(nodes)
    copy_nodes(source, starts[team], target, 0, team_length)
    copy_nodes(source, starts[rival], target, team_length, rival_length)
    copy_nodes(fixed, lineups.starts[lineup], target, fixed_at, length - fixed_at)
    measure(nodes[:length], array_in(space, "kinds"), extents)

    free_row = 0
    for index in range(lineups.counts[lineup]):
        assignment = lineups.assignments[lineup, index]
        is_rival = assignment["side"] != match["side"] and rival != team
        first = fixed_at if assignment["side"] == FIXED else team_length * is_rival
        if assignment["member"] >= nodes[first]["children"]:
            space["needed"] = -1 - assignment["member"]
            return False
        root = first + 1
        for _ in range(assignment["member"]):
            root = extents[root]["end"]
        origin = starts[rival if is_rival else team] + root - first
        program = record_in(space, "programs", index)
        program["root"], program["origin"] = root, FIXED if first == fixed_at else origin
        program["first_row"] = free_row
        free_row += extents[root]["rows"]
        program["end_row"], program["script_size"] = free_row, assignment["script_size"]
        program["default_weight"] = assignment["default_weight"]
    if free_row > len(nodes):
        space["needed"] = free_row
        return False

    game_of(space)["size"], entries = extents[0]["size"], array_in(space, "entries")
    for entry in range(len(entries)):
        index, entries[entry] = lineups.assignment_of_entry[lineup, entry], FINISHED
        if index != NO_ASSIGNMENT:
            entries[entry] = record_in(space, "programs", index)["first_row"]
    for index in range(lineups.counts[lineup]):
        if record_in(space, "programs", index)["script_size"] == WHOLE_BASE:
            lower_program(space, index)
    return True


@inlined
def seed_game(space: np.void, program_count: int, seed: np.uint64, match: np.void) -> None:
    """Give the next game its seed, and what that draws: its values, and each learner's script."""
    game = game_of(space)
    game["seed"], game["stream"] = seed, subkey(seed, SCRIPT_PURPOSE)
    game["jitter"], game["drift"] = match["jitter"], match["drift"]
    deal(space, seed, match["draws"])
    for index in range(program_count):
        if record_in(space, "programs", index)["script_size"] != WHOLE_BASE:
            lower_program(space, index)


@inner
def lower_program(space: np.void, index: int) -> None:
    program, script = record_in(space, "programs", index), array_in(space, "script")
    nodes, extents = array_in(space, "nodes"), array_in(space, "extents")
    root, length = program["root"], 0
    if nodes[root]["production"] == Kind.RULES.value:
        size, weight = program["script_size"], program["default_weight"]
        length = draw_script(game_of(space), nodes, extents, root, size, weight, script)
    program["end_row"] = lower(
        nodes, array_in(space, "kinds"), extents, root, script[:length], array_in(space, "tasks"),
        array_in(space, "rows"), program["first_row"], array_in(space, "operands"),
    )  # fmt: skip
