"""Plays many candidates in one call, in any world."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from warlang.runtime.chance import subkey
from warlang.runtime.native.jit import inlined, inner, kernel
from warlang.runtime.native.memory import call
from warlang.runtime.program.controller import Kind
from warlang.runtime.program.lowering import lower, measure
from warlang.runtime.scripting.scripts import WHOLE_BASE, draw_script
from warlang.runtime.worlds.game import FAILED, REACHED, SURVIVOR
from warlang.runtime.worlds.scores import SCORES

SCORE = -1  # the question that makes the referee fill in `scores`
SCRIPT_PURPOSE = 1
SURVIVOR_BYTES = SURVIVOR.itemsize
NO_JOB = -1

OUTCOME = np.dtype(
    [
        ("ticks", np.int32),
        ("winner", np.int32),
        ("decisions", np.int64),
        ("scores", np.float64, (SCORES,)),
    ]
)

FIXED = -1
SEAT = np.dtype(
    [
        ("member", np.int64),  # of the candidate's team, or FIXED
        ("root", np.int64),  # its controller's node, among the fixed nodes or the candidate's
        ("script_size", np.int64),
        ("default_weight", np.float64),
        ("first_row", np.int64),  # each seat has room for all of its rows
    ]
)


@intrinsic
def claim(_typing: Any, counter: Any) -> Any:
    """Add 1 to `counter[0]` and return what it was, atomically, so workers can share jobs."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        return builder.atomic_rmw(
            "add", array.data, context.get_constant(types.int64, 1), "monotonic"
        )

    return types.int64(counter), generate


@inner
def seat_controller(
    game: np.void,
    seat: np.void,
    genome: np.ndarray,
    extents: np.ndarray,
    first_operand: int,
    kinds: np.ndarray,
    work: tuple[np.ndarray, ...],
) -> None:
    """Lower a seat's controller. A learner's script is drawn from the game's stream."""
    rows, operands, tasks, script = work
    root, length = seat["root"], 0
    if genome[root]["production"] == Kind.RULES.value:
        size, weight = seat["script_size"], seat["default_weight"]
        length = draw_script(game, genome, extents, root, size, weight, script)
    lower(
        genome, kinds, extents, root, script[:length], tasks,
        rows, seat["first_row"], operands, first_operand,
    )  # fmt: skip


@inner
def play_and_score(game: np.void, outcome: np.void) -> None:
    call(game["play"], game, 0, 0, 0)
    call(game["referee"], game, SCORE, 0, 0)
    outcome["ticks"], outcome["winner"] = game["time"], game["winner"]
    outcome["decisions"] = game["decisions"]
    for index in range(SCORES):
        outcome["scores"][index] = game["scores"][index]


@inner
def place_seats(seats: np.ndarray, fixed_extents: np.ndarray, extents: np.ndarray) -> int:
    """Give each seat its root and its rows, the fixed ones first. Return the rows needed."""
    free_row = 0
    for seat in seats:
        if seat["member"] == FIXED:
            seat["first_row"] = free_row
            free_row += fixed_extents[seat["root"]]["rows"]
    for seat in seats:
        if seat["member"] != FIXED:
            root = 1
            for _ in range(seat["member"]):
                root = extents[root]["end"]
            seat["root"], seat["first_row"] = root, free_row
            free_row += extents[root]["rows"]
    return free_row


@inlined
def take_notes(genome: np.ndarray, seat: np.void, rows: np.ndarray) -> None:
    """Clear the notes on a seat's leaves or rules that the game has shown to be untrue."""
    at = seat["first_row"]
    # A script ends at a row of no node. Rows after that are left from another script.
    while at < len(rows) and rows[at]["node"] >= 0:
        node = genome[seat["root"] + rows[at]["node"]]
        if rows[at]["visited"] & REACHED:
            node["dormant"] = 0
        if rows[at]["visited"] & FAILED:
            node["unfailing"] = 0
        at += 1


@kernel
def play_batch(
    games: np.ndarray,
    kinds: np.ndarray,
    fixed: np.ndarray,
    fixed_extents: np.ndarray,
    seats: np.ndarray,
    seat_of_squad: np.ndarray,
    entries: np.ndarray,
    extents: np.ndarray,
    work: tuple[np.ndarray, ...],
    nodes: np.ndarray,
    starts: np.ndarray,
    chosen: np.ndarray,
    seeds: np.ndarray,
    outcomes: np.ndarray,
    survivors: np.ndarray,
    trace: bool,
    counter: np.ndarray,
    job: int,
) -> tuple[int, int]:
    """Fill `outcomes[n, seed]` for genome `chosen[n]`, and `survivors[n, seed]` unless empty.

    A job is one game. Workers claim them from `counter`, after `job` if that is not NO_JOB. If the
    workspace is too small, this returns the job to go on from and the room that it needs.
    """
    game, rows = games[0], work[0]
    measure(fixed, kinds, fixed_extents)
    seated = NO_JOB
    job = claim(counter) if job == NO_JOB else job
    while job < outcomes.size and not game["cancelled"]:
        place, index = divmod(job, len(seeds))
        genome = nodes[starts[chosen[place]] : starts[chosen[place] + 1]]
        if place != seated:
            if len(fixed) + len(genome) > len(rows):
                return job, len(fixed) + len(genome)
            measure(genome, kinds, extents)
            needed = place_seats(seats, fixed_extents, extents)
            if needed > len(rows):
                return job, needed
            game["size"] = extents[0]["size"]
            for squad in range(len(entries)):
                entries[squad] = seats[seat_of_squad[squad]]["first_row"]
        game["seed"] = seeds[index]
        game["stream"] = subkey(seeds[index], SCRIPT_PURPOSE)
        for seat in seats:
            learns = seat["script_size"] != WHOLE_BASE
            if seat["member"] == FIXED:
                if learns or seated == NO_JOB:
                    seat_controller(game, seat, fixed, fixed_extents, np.int64(0), kinds, work)
            elif learns or place != seated:
                seat_controller(game, seat, genome, extents, len(fixed), kinds, work)
        seated = place
        offset = job * survivors.shape[2] * SURVIVOR_BYTES
        game["survivors"] = np.int64(survivors.ctypes.data) + offset if survivors.size else 0
        play_and_score(game, outcomes[place, index])
        for seat in seats:
            if trace and seat["member"] != FIXED:
                take_notes(genome, seat, rows[: seat["first_row"] + extents[seat["root"]]["rows"]])
        job = claim(counter)
    return NO_JOB, 0


@kernel
def most_rows(nodes: np.ndarray, starts: np.ndarray, kinds: np.ndarray, extents: np.ndarray) -> int:
    most = 0
    for index in range(len(starts) - 1):
        measure(nodes[starts[index] : starts[index + 1]], kinds, extents)
        most = max(most, extents[0]["rows"])
    return most
