"""Plays many matches in one call, in any world."""

from typing import NamedTuple

import numpy as np

from warlang.runtime.evaluation.loading import FIXED, WORKSPACE, Lineups, game_of, load, seed_game
from warlang.runtime.native.copying import start_of
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.jobs import NO_JOB, shared
from warlang.runtime.native.memory import call, record_at, record_in
from warlang.runtime.worlds.game import FAILED, REACHED
from warlang.runtime.worlds.referee import is_cancelled
from warlang.runtime.worlds.scores import SCORES

SCORE = -1  # the question that makes the referee fill in `scores`


class Batch(NamedTuple):
    """Matches that workers share, and the room for their results."""

    nodes: np.ndarray  # NODE: the teams' genomes, end to end
    starts: np.ndarray
    matches: np.ndarray  # MATCH
    given: np.ndarray  # [match, range]: a choice or NOT_GIVEN, with no ranges if none is given
    outcomes: np.ndarray  # OUTCOME[match]
    survivors: np.ndarray  # SURVIVOR[match, unit], with no units unless they are wanted
    takes_notes: bool  # whether to update the teams' `dormant` and `unfailing`


@inlined
def play_and_score(game: np.void, outcome: np.void) -> None:
    call(game["play"], game, 0, 0, 0)
    score(game, outcome)


@inlined
def score(game: np.void, outcome: np.void) -> None:
    call(game["referee"], game, SCORE, 0, 0)
    outcome["ticks"], outcome["winner"] = game["time"], game["winner"]
    outcome["reason"], outcome["win_line"] = game["reason"], game["win_line"]
    outcome["decisions"] = game["decisions"]
    outcome["stock"][0], outcome["stock"][1] = game["stock"][0], game["stock"][1]
    for index in range(SCORES):
        outcome["scores"][index] = game["scores"][index]


@inlined
def take_notes(nodes: np.ndarray, space: np.void, program: np.void) -> None:
    """Clear the notes on a program's leaves or rules that the game has shown to be untrue."""
    for at in range(program["first_row"], program["end_row"]):
        row = record_in(space, "rows", at)
        if row["node"] >= 0:
            node = nodes[program["origin"] + row["node"]]
            # Needless writes would take the genome from the caches of the workers that share it.
            if row["visited"] & REACHED and node["dormant"]:
                node["dormant"] = 0
            if row["visited"] & FAILED and node["unfailing"]:
                node["unfailing"] = 0


@inlined
def controllers_of(match: np.void) -> tuple[int, int, int, int]:
    return match["lineup"], match["side"], match["team"], match["rival"]


@shared
def play_match(address: int, number: int, previous: int, lineups: Lineups, batch: Batch) -> bool:
    space, match = record_at(address, 0, WORKSPACE), batch.matches[number]
    game, programs = game_of(space), lineups.counts[match["lineup"]]
    is_loaded = previous != NO_JOB and (
        controllers_of(batch.matches[previous]) == controllers_of(match)
    )
    if not (is_loaded or load(space, lineups, batch.nodes, batch.starts, match)):
        return False
    for index in range(batch.given.shape[1]):
        record_in(space, "ranges", index)["given"] = batch.given[number, index]
    seed_game(space, programs, match["seed"], match)
    game["survivors"] = start_of(batch.survivors[number]) if batch.survivors.size else 0
    play_and_score(game, batch.outcomes[number])
    for index in range(programs if batch.takes_notes else 0):
        program = record_in(space, "programs", index)
        if program["origin"] != FIXED:
            take_notes(batch.nodes, space, program)
    return not is_cancelled(game)
