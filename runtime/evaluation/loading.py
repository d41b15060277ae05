"""Lays out a match's controllers in a worker's memory, and lowers them to programs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warlang.runtime.chance import subkey
from warlang.runtime.evaluation.lineup import Lineup, Scripting
from warlang.runtime.native.copying import move_bytes, start_of
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import NODE, Genomes, encode
from warlang.runtime.program.lowering import lower, measure
from warlang.runtime.program.scripts import WHOLE_BASE, draw_script

SCRIPT_PURPOSE = 1
FIXED = -1
FITS = 0
NODE_BYTES = NODE.itemsize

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
    assignment_of_squad: np.ndarray  # [lineup, squad]


class Workspace(NamedTuple):
    """One worker's memory. The arrays from `nodes` on are all of one length."""

    games: np.ndarray  # one GAME
    kinds: np.ndarray  # the `Kind` of each production
    entries: np.ndarray  # the first row of each squad's program
    programs: np.ndarray  # PROGRAM, for each assignment
    nodes: np.ndarray  # NODE: the match's team, its rival and the fixed controllers
    extents: np.ndarray  # EXTENT
    rows: np.ndarray  # ROW
    operands: np.ndarray
    tasks: np.ndarray  # TASK
    script: np.ndarray  # the nodes of the rules that are being lowered


def packed(lineups: Sequence[Lineup]) -> Lineups:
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
def copy_in(space: Workspace, place: int, nodes: np.ndarray, first: int, count: int) -> None:
    target = start_of(space.nodes) + place * NODE_BYTES
    move_bytes(target, start_of(nodes) + first * NODE_BYTES, count * NODE_BYTES)


@inner
def load(
    space: Workspace, lineups: Lineups, nodes: np.ndarray, starts: np.ndarray, match: np.void
) -> int:
    """Lower each controller that does not learn. Return FITS, or the room that this needs.

    `nodes` and `starts` are the genomes that the match numbers. If a team lacks a member, the
    answer is minus the size that would have it.
    """
    lineup, team, rival = match["lineup"], match["team"], match["rival"]
    team_length = starts[team + 1] - starts[team]
    rival_length = starts[rival + 1] - starts[rival] if rival != team else 0
    fixed_at = team_length + rival_length
    length = fixed_at + lineups.starts[lineup + 1] - lineups.starts[lineup]
    if length > len(space.nodes):
        return length
    copy_in(space, 0, nodes, starts[team], team_length)
    copy_in(space, team_length, nodes, starts[rival], rival_length)
    copy_in(space, fixed_at, lineups.nodes, lineups.starts[lineup], length - fixed_at)
    measure(space.nodes[:length], space.kinds, space.extents)

    free_row = 0
    for index in range(lineups.counts[lineup]):
        assignment, program = lineups.assignments[lineup, index], space.programs[index]
        is_rival = assignment["side"] != match["side"] and rival != team
        first = fixed_at if assignment["side"] == FIXED else team_length * is_rival
        if assignment["member"] >= space.nodes[first]["children"]:
            return -1 - assignment["member"]
        root = first + 1
        for _ in range(assignment["member"]):
            root = space.extents[root]["end"]
        origin = starts[rival if is_rival else team] + root - first
        program["root"], program["origin"] = root, FIXED if first == fixed_at else origin
        program["first_row"] = free_row
        free_row += space.extents[root]["rows"]
        program["end_row"], program["script_size"] = free_row, assignment["script_size"]
        program["default_weight"] = assignment["default_weight"]
    if free_row > len(space.rows):
        return free_row

    space.games[0]["size"] = space.extents[0]["size"]
    for squad in range(len(space.entries)):
        program = space.programs[lineups.assignment_of_squad[lineup, squad]]
        space.entries[squad] = program["first_row"]
    for index in range(lineups.counts[lineup]):
        if space.programs[index]["script_size"] == WHOLE_BASE:
            lower_program(space, space.programs[index])
    return FITS


@inlined
def deal(space: Workspace, program_count: int, seed: np.uint64, jitter: int) -> None:
    """Give the next game its seed, and each learner a script that is drawn from it."""
    game = space.games[0]
    game["seed"], game["jitter"], game["stream"] = seed, jitter, subkey(seed, SCRIPT_PURPOSE)
    for index in range(program_count):
        if space.programs[index]["script_size"] != WHOLE_BASE:
            lower_program(space, space.programs[index])


@inner
def lower_program(space: Workspace, program: np.void) -> None:
    nodes, extents, root, length = space.nodes, space.extents, program["root"], 0
    if nodes[root]["production"] == Kind.RULES.value:
        size, weight = program["script_size"], program["default_weight"]
        length = draw_script(space.games[0], nodes, extents, root, size, weight, space.script)
    program["end_row"] = lower(
        nodes, space.kinds, extents, root, space.script[:length], space.tasks,
        space.rows, program["first_row"], space.operands, 0,
    )  # fmt: skip
