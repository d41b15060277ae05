"""The kernel that plays learning episodes of dynamic scripting, in any world."""

from typing import NamedTuple

import numpy as np

from warlang.runtime.chance import subkey
from warlang.runtime.evaluation.batch import NO_JOB, play_and_score
from warlang.runtime.evaluation.loading import FITS, Lineups, Workspace, deal, load
from warlang.runtime.native.jit import inner, kernel
from warlang.runtime.native.threads import claim, is_cancelled
from warlang.runtime.program.controller import Kind
from warlang.runtime.scripting.scripts import weight_of
from warlang.runtime.scripting.weights import CONSTANT_FIELDS, clipped, reinforce
from warlang.runtime.worlds.game import FIRED
from warlang.runtime.worlds.scores import FITNESS, REWARD

# An assignment that learns. Its rules, without the fallbacks, are a slice of an episode's tallies.
LEARNER = np.dtype(
    [
        ("assignment", np.int64),
        ("first_tally", np.int64),
        ("end_tally", np.int64),
        ("side", np.int64),
        *CONSTANT_FIELDS,
    ]
)
NO_TALLY = -1


class Course(NamedTuple):
    """Episodes that workers share, and the room for their results."""

    nodes: np.ndarray  # NODE: one team
    starts: np.ndarray
    matches: np.ndarray  # one MATCH, from whose seed those of the encounters are drawn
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
    previous = NO_TALLY
    # A script's last row belongs to no rule.
    for at in range(program["first_row"], program["end_row"] - 1):
        index = tally_of_node[program["root"] + rows[at]["node"]]
        if index != NO_TALLY:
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
    for at in range(program["root"], space.extents[program["root"]]["end"]):
        tally_of_node[at] = NO_TALLY
        if space.nodes[at]["production"] == Kind.RULE.value:
            weight = weight_of(space.nodes[at], program["default_weight"])
            tallies[index]["weight"] = clipped(learner, weight)
            rules[index], tally_of_node[at] = at, index
            index += 1


@kernel
def play_episodes(
    space: Workspace, lineups: Lineups, course: Course, episode: int
) -> tuple[int, int]:
    """Play `episode` and those that no other worker has claimed, as `play_batch` does matches."""
    game, match = space.games[0], course.matches[0]
    rules = np.empty(course.tallies.shape[1], np.int64)
    tally_of_node = np.empty(len(space.nodes), np.int64)
    game["survivors"] = 0
    episode = claim(course.claimed) if episode == NO_JOB else episode
    while episode < len(course.winners):
        needed = load(space, lineups, course.nodes, course.starts, match)
        if needed != FITS:
            return episode, needed
        tallies, outcome = course.tallies[episode], course.outcomes[episode]
        for learner in course.learners:
            begin_episode(space, learner, tallies, rules, tally_of_node)
        for encounter in range(course.winners.shape[1]):
            # Scripts are drawn by the weights in the worker's own copy of the nodes.
            for index in range(len(rules)):
                space.nodes[rules[index]]["value"] = tallies[index]["weight"]
                tallies[index]["has_just_fired"] = False
            seed = subkey(subkey(match["seed"], episode), encounter)
            deal(space, lineups.counts[match["lineup"]], seed, match["jitter"])
            play_and_score(game, outcome)
            if is_cancelled(game):
                return NO_JOB, FITS
            course.winners[episode, encounter] = outcome["winner"]
            course.fitness[episode] += outcome["scores"][FITNESS]
            for learner in course.learners:
                reward = min(max(outcome["scores"][REWARD + learner["side"]], 0.0), 1.0)
                program = space.programs[learner["assignment"]]
                note_script(program, space.rows, tally_of_node, tallies, reward)
                reinforce(learner, tallies[learner["first_tally"] : learner["end_tally"]], reward)
        episode = claim(course.claimed)
    return NO_JOB, FITS
