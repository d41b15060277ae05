"""Plays many matches in one call, in any world."""

from typing import NamedTuple

import numpy as np

from warlang.runtime.evaluation.loading import FITS, FIXED, Lineups, Workspace, deal, load
from warlang.runtime.native.copying import start_of
from warlang.runtime.native.jit import inlined, lean_kernel
from warlang.runtime.native.memory import call
from warlang.runtime.native.threads import claim, is_cancelled
from warlang.runtime.worlds.game import FAILED, REACHED
from warlang.runtime.worlds.scores import SCORES

SCORE = -1  # the question that makes the referee fill in `scores`
NO_JOB = -1


class Batch(NamedTuple):
    """Matches that workers share, and the room for their results."""

    nodes: np.ndarray  # NODE: the teams' genomes, end to end
    starts: np.ndarray
    matches: np.ndarray  # MATCH
    outcomes: np.ndarray  # OUTCOME[match]
    survivors: np.ndarray  # SURVIVOR[match, unit], with no units unless they are wanted
    claimed: np.ndarray  # one number: how many matches workers have taken
    takes_notes: bool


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
def take_notes(nodes: np.ndarray, program: np.void, rows: np.ndarray) -> None:
    """Clear the notes on a program's leaves or rules that the game has shown to be untrue."""
    for at in range(program["first_row"], program["end_row"]):
        if rows[at]["node"] >= 0:
            node = nodes[program["origin"] + rows[at]["node"]]
            if rows[at]["visited"] & REACHED:
                node["dormant"] = 0
            if rows[at]["visited"] & FAILED:
                node["unfailing"] = 0


@lean_kernel
def play_batch(space: Workspace, lineups: Lineups, batch: Batch, job: int) -> tuple[int, int]:
    """Play match `job`, unless that is NO_JOB, and then those that no other worker has claimed.

    If the workspace is too small, this returns the job to go on from and the room that it needs.
    """
    game, unset = space.games[0], np.int64(-1)
    loaded = unset, unset, unset, unset
    job = claim(batch.claimed) if job == NO_JOB else job
    while job < len(batch.matches) and not is_cancelled(game):
        match = batch.matches[job]
        lineup, side = np.int64(match["lineup"]), np.int64(match["side"])
        wanted = lineup, side, np.int64(match["team"]), np.int64(match["rival"])
        if wanted != loaded:
            needed = load(space, lineups, batch.nodes, batch.starts, match)
            if needed != FITS:
                return job, needed
            loaded = wanted
        deal(space, lineups.counts[lineup], match["seed"], match["jitter"])
        game["survivors"] = start_of(batch.survivors[job]) if batch.survivors.size else 0
        play_and_score(game, batch.outcomes[job])
        for index in range(lineups.counts[lineup] if batch.takes_notes else 0):
            if space.programs[index]["origin"] != FIXED:
                take_notes(batch.nodes, space.programs[index], space.rows)
        job = claim(batch.claimed)
    return NO_JOB, FITS
