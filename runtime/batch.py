"""Plays many candidates in one call, in any world."""

import numpy as np

from warlang.runtime.chance import subkey
from warlang.runtime.controller import Kind
from warlang.runtime.game import SCORES, SURVIVOR
from warlang.runtime.jit import inner, kernel
from warlang.runtime.lowering import lower, measure
from warlang.runtime.memory import call
from warlang.runtime.scripts import WHOLE_BASE, draw_script

SCORE = -1  # the question that makes the referee fill in `scores`
SCRIPT_PURPOSE = 1

OUTCOME = np.dtype([("ticks", np.int32), ("winner", np.int32), ("scores", np.float64, (SCORES,))])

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
    for index in range(SCORES):
        outcome["scores"][index] = game["scores"][index]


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
    seeds: np.ndarray,
    outcomes: np.ndarray,
    survivors: np.ndarray,
) -> None:
    """Fill `outcomes[candidate, seed]`, and `survivors[candidate, seed, unit]` unless empty."""
    game = games[0]
    measure(fixed, kinds, fixed_extents)
    free_row = 0
    for seat in seats:
        if seat["member"] == FIXED:
            seat["first_row"] = free_row
            free_row += fixed_extents[seat["root"]]["rows"]
    is_first_game = True
    for candidate in range(len(starts) - 1):
        genome = nodes[starts[candidate] : starts[candidate + 1]]
        measure(genome, kinds, extents)
        game["size"] = extents[0]["size"]
        first_row = free_row
        for seat in seats:
            if seat["member"] != FIXED:
                root = 1
                for _ in range(seat["member"]):
                    root = extents[root]["end"]
                seat["root"], seat["first_row"] = root, first_row
                first_row += extents[root]["rows"]
        for squad in range(len(entries)):
            entries[squad] = seats[seat_of_squad[squad]]["first_row"]
        for index in range(len(seeds)):
            game["seed"] = seeds[index]
            game["stream"] = subkey(seeds[index], SCRIPT_PURPOSE)
            for seat in seats:
                learns = seat["script_size"] != WHOLE_BASE
                if seat["member"] == FIXED:
                    if learns or is_first_game:
                        seat_controller(game, seat, fixed, fixed_extents, np.int64(0), kinds, work)
                elif learns or index == 0:
                    seat_controller(game, seat, genome, extents, len(fixed), kinds, work)
            is_first_game = False
            offset = (candidate * len(seeds) + index) * survivors.shape[2] * SURVIVOR_BYTES
            game["survivors"] = np.int64(survivors.ctypes.data) + offset if survivors.size else 0
            play_and_score(game, outcomes[candidate, index])


@kernel
def most_rows(nodes: np.ndarray, starts: np.ndarray, kinds: np.ndarray, extents: np.ndarray) -> int:
    most = 0
    for index in range(len(starts) - 1):
        measure(nodes[starts[index] : starts[index + 1]], kinds, extents)
        most = max(most, extents[0]["rows"])
    return most


SURVIVOR_BYTES = SURVIVOR.itemsize
