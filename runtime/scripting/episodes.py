"""The kernel that plays learning episodes of dynamic scripting, in any world."""

from typing import NamedTuple

import numpy as np

from warlang.runtime.chance import subkey
from warlang.runtime.evaluation.batch import play_and_score
from warlang.runtime.evaluation.loading import WORKSPACE, Lineups, game_of, load, seed_game
from warlang.runtime.native.jit import inner
from warlang.runtime.native.jobs import shared
from warlang.runtime.native.memory import array_in, record_at, record_in
from warlang.runtime.program.controller import Kind
from warlang.runtime.program.scripts import weight_of
from warlang.runtime.scripting.weights import CONSTANT_FIELDS, clipped, reinforce
from warlang.runtime.worlds.game import FIRED
from warlang.runtime.worlds.referee import is_cancelled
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


@inner
def note_script(space: np.void, learner: np.void, tallies: np.ndarray, reward: float) -> None:
    """Count the rules that were in a script, and those that fired, from its rows."""
    program, previous = record_in(space, "programs", learner["assignment"]), -1
    # A script's last row belongs to no rule.
    for at in range(program["first_row"], program["end_row"] - 1):
        row = record_in(space, "rows", at)
        index = array_in(space, "tally_of_node")[program["root"] + row["node"]]
        if index != previous:
            tallies[index]["drawn"] += 1
            tallies[index]["earned"] += reward
        if row["visited"] & FIRED:
            tallies[index]["fired"] += 1
            tallies[index]["has_just_fired"] = True
        previous = index


@inner
def begin_episode(space: np.void, learner: np.void, tallies: np.ndarray) -> None:
    """Give a learner's tallies the stated weights, and pair each with its rule's node."""
    program, nodes = record_in(space, "programs", learner["assignment"]), array_in(space, "nodes")
    rules, tally_of_node = array_in(space, "node_of_tally"), array_in(space, "tally_of_node")
    index, fallback = learner["first_tally"], learner["first_fallback"]
    for at in range(program["root"], record_in(space, "extents", program["root"])["end"]):
        if nodes[at]["production"] == Kind.RULE.value:
            weight = weight_of(nodes[at], program["default_weight"])
            tallies[index]["weight"] = clipped(learner, weight)
            rules[index], tally_of_node[at] = at, index
            index += 1
        elif nodes[at]["production"] == Kind.FALLBACK.value:
            rules[fallback], tally_of_node[at] = at, fallback
            fallback += 1


@inner
def learn_from(space: np.void, learner: np.void, tallies: np.ndarray, outcome: np.void) -> None:
    reward = min(max(outcome["scores"][REWARD + learner["side"]], 0.0), 1.0)
    note_script(space, learner, tallies, reward)
    reinforce(learner, tallies[learner["first_tally"] : learner["first_fallback"]], reward)


@shared
def play_episode(
    address: int, episode: int, _previous: int, lineups: Lineups, batch: EpisodeBatch
) -> bool:
    space, match = record_at(address, 0, WORKSPACE), batch.matches[episode]
    if not load(space, lineups, batch.nodes, batch.starts, match):
        return False
    game, tallies, outcome = game_of(space), batch.tallies[episode], batch.outcomes[episode]
    game["survivors"], rules = 0, array_in(space, "node_of_tally")
    for learner in batch.learners:
        begin_episode(space, learner, tallies)
    for encounter in range(batch.winners.shape[1]):
        # Scripts are drawn by the weights in the worker's own copy of the nodes.
        for index in range(len(tallies)):
            record_in(space, "nodes", rules[index])["value"] = tallies[index]["weight"]
            tallies[index]["has_just_fired"] = False
        seed = match["seed"]
        if encounter:
            seed = subkey(seed, FIRST_ENCOUNTER_KEY + encounter)
        seed_game(space, lineups.counts[match["lineup"]], seed, match)
        play_and_score(game, outcome)
        if is_cancelled(game):
            return False
        batch.winners[episode, encounter] = outcome["winner"]
        batch.fitness[episode] += outcome["scores"][FITNESS]
        for learner in batch.learners:
            learn_from(space, learner, tallies, outcome)
    return True
