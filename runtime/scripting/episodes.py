"""The kernel that plays learning episodes of dynamic scripting, in any world."""

from typing import NamedTuple

import numpy as np

from warlang.runtime.chance import subkey
from warlang.runtime.evaluation.batch import NO_JOB, play_and_score
from warlang.runtime.evaluation.loading import FITS, Lineups, Workspace, deal, load
from warlang.runtime.native.jit import inner, kernel
from warlang.runtime.native.threads import claim, is_cancelled
from warlang.runtime.program.controller import Kind
from warlang.runtime.program.scripts import weight_of
from warlang.runtime.scripting.weights import CONSTANT_FIELDS, clipped, reinforce
from warlang.runtime.worlds.game import FIRED
from warlang.runtime.worlds.scores import FITNESS, REWARD

# An assignment that learns. Its rules, and then its fallbacks, are a slice of an episode's tallies.
LEARNER = np.dtype(
    [
        ("assignment", np.int64),
        ("first_tally", np.int64),
        ("first_fallback", np.int64),
        ("end_tally", np.int64),
        ("side", np.int64),
        *CONSTANT_FIELDS,
    ]
)
FIRST_ENCOUNTER_KEY = 1 << 32  # clear of the keys that a game derives its own streams by


class EpisodeBatch(NamedTuple):
    """Episodes that workers share, and the room for their results."""

    nodes: np.ndarray  # NODE: one team
    starts: np.ndarray
    matches: np.ndarray  # MATCH[episode]: its first encounter, whose seed gives the others'
    learners: np.ndarray  # LEARNER
    winners: np.ndarray  # [episode, encounter]
    fitness: np.ndarray  # [episode]: the sum over its encounters
    tallies: np.ndarray  # TALLY[episode, rule]
    outcomes: np.ndarray  # OUTCOME[episode]: of its latest encounter
    claimed: np.ndarray  # one number: how many episodes workers have taken


@inner
def note_script(
    program: np.void,
    rows: np.ndarray,
    tally_of_node: np.ndarray,
    tallies: np.ndarray,
    reward: float,
) -> None:
    """Count the rules that were in a script, and those that fired, from its rows."""
    previous = -1
    # A script's last row belongs to no rule.
    for at in range(program["first_row"], program["end_row"] - 1):
        index = tally_of_node[program["root"] + rows[at]["node"]]
        if index != previous:
            tallies[index]["drawn"] += 1
            tallies[index]["earned"] += reward
        if rows[at]["visited"] & FIRED:
            tallies[index]["fired"] += 1
            tallies[index]["has_just_fired"] = True
        previous = index


@inner
def begin_episode(
    space: Workspace,
    learner: np.void,
    tallies: np.ndarray,
    rules: np.ndarray,
    tally_of_node: np.ndarray,
) -> None:
    """Give a learner's tallies the stated weights, and pair each with its rule's node."""
    program, index = space.programs[learner["assignment"]], learner["first_tally"]
    fallback = learner["first_fallback"]
    for at in range(program["root"], space.extents[program["root"]]["end"]):
        if space.nodes[at]["production"] == Kind.RULE.value:
            weight = weight_of(space.nodes[at], program["default_weight"])
            tallies[index]["weight"] = clipped(learner, weight)
            rules[index], tally_of_node[at] = at, index
            index += 1
        elif space.nodes[at]["production"] == Kind.FALLBACK.value:
            rules[fallback], tally_of_node[at] = at, fallback
            fallback += 1


@kernel
def play_episodes(
    space: Workspace, lineups: Lineups, batch: EpisodeBatch, episode: int
) -> tuple[int, int]:
    """Play `episode` and those that no other worker has claimed, as `play_batch` does matches."""
    game = space.games[0]
    rules = np.empty(batch.tallies.shape[1], np.int64)
    tally_of_node = np.empty(len(space.nodes), np.int64)
    game["survivors"] = 0
    episode = claim(batch.claimed) if episode == NO_JOB else episode
    while episode < len(batch.winners):
        match = batch.matches[episode]
        needed = load(space, lineups, batch.nodes, batch.starts, match)
        if needed != FITS:
            return episode, needed
        tallies, outcome = batch.tallies[episode], batch.outcomes[episode]
        for learner in batch.learners:
            begin_episode(space, learner, tallies, rules, tally_of_node)
        for encounter in range(batch.winners.shape[1]):
            # Scripts are drawn by the weights in the worker's own copy of the nodes.
            for index in range(len(rules)):
                space.nodes[rules[index]]["value"] = tallies[index]["weight"]
                tallies[index]["has_just_fired"] = False
            seed = (
                subkey(match["seed"], FIRST_ENCOUNTER_KEY + encounter)
                if encounter
                else match["seed"]
            )
            deal(space, lineups.counts[match["lineup"]], seed, match["jitter"])
            play_and_score(game, outcome)
            if is_cancelled(game):
                return NO_JOB, FITS
            batch.winners[episode, encounter] = outcome["winner"]
            batch.fitness[episode] += outcome["scores"][FITNESS]
            for learner in batch.learners:
                reward = min(max(outcome["scores"][REWARD + learner["side"]], 0.0), 1.0)
                program = space.programs[learner["assignment"]]
                note_script(program, space.rows, tally_of_node, tallies, reward)
                own = tallies[learner["first_tally"] : learner["first_fallback"]]
                reinforce(learner, own, reward)
        episode = claim(batch.claimed)
    return NO_JOB, FITS
