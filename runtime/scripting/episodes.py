"""The kernel that plays learning episodes of dynamic scripting, in any world."""

import numpy as np

from warlang.runtime.chance import subkey
from warlang.runtime.evaluation.batch import SCRIPT_PURPOSE, claim, play_and_score, seat_controller
from warlang.runtime.native.jit import inlined, inner, kernel
from warlang.runtime.scripting.scripts import WHOLE_BASE, weight_of
from warlang.runtime.scripting.weights import CONSTANT_FIELDS, clipped, reinforce
from warlang.runtime.worlds.game import FIRED
from warlang.runtime.worlds.scores import FITNESS, REWARD

# A seat that learns. Its rules, without the fallbacks, are a slice of an episode's tallies.
LEARNER = np.dtype(
    [
        ("seat", np.int64),
        ("first_tally", np.int64),
        ("end_tally", np.int64),
        ("side", np.int64),
        *CONSTANT_FIELDS,
    ]
)
NO_TALLY = -1


@inner
def note_script(
    seat: np.void, rows: np.ndarray, tally_of_node: np.ndarray, tallies: np.ndarray, reward: float
) -> None:
    """Count the rules that were in a seat's script, and those that fired, from its rows."""
    at, previous = seat["first_row"], NO_TALLY
    # A script's last row belongs to no rule.
    while rows[at]["node"] >= 0:
        index = tally_of_node[seat["root"] + rows[at]["node"]]
        if index != NO_TALLY:
            if index != previous:
                tallies[index]["drawn"] += 1
                tallies[index]["earned"] += reward
            if rows[at]["visited"] & FIRED:
                tallies[index]["fired"] += 1
                tallies[index]["has_just_fired"] = True
        at, previous = at + 1, index


@inlined
def reward_of(learner: np.void, outcome: np.void) -> float:
    return min(max(outcome["scores"][REWARD + learner["side"]], 0.0), 1.0)


@kernel
def play_episodes(
    games: np.ndarray,
    kinds: np.ndarray,
    stated: np.ndarray,
    extents: np.ndarray,
    seats: np.ndarray,
    learners: np.ndarray,
    rules: np.ndarray,
    work: tuple[np.ndarray, ...],
    outcomes: np.ndarray,
    counter: np.ndarray,
    key: np.uint64,
    winners: np.ndarray,
    fitness: np.ndarray,
    tallies: np.ndarray,
) -> None:
    """Play the episodes that no other worker has claimed from `counter`.

    `stated` holds every seat's controller, and `rules` has the node of each tally. This fills
    `winners[episode, encounter]`, `fitness[episode]` (a sum) and `tallies[episode, rule]`.
    """
    game, outcome, first_operand = games[0], outcomes[0], np.int64(0)
    # Scripts are drawn by the weights in the nodes, so each worker changes a copy.
    nodes, tally_of_node = stated.copy(), np.full(len(stated), NO_TALLY)
    for index in range(len(rules)):
        tally_of_node[rules[index]] = index
    for seat in seats:
        if seat["script_size"] == WHOLE_BASE:
            seat_controller(game, seat, nodes, extents, first_operand, kinds, work)
    while True:
        episode = claim(counter)
        if episode >= len(winners):
            return
        own = tallies[episode]
        for learner in learners:
            for index in range(learner["first_tally"], learner["end_tally"]):
                weight = weight_of(stated[rules[index]], seats[learner["seat"]]["default_weight"])
                own[index]["weight"] = clipped(learner, weight)
        for encounter in range(winners.shape[1]):
            for index in range(len(rules)):
                nodes[rules[index]]["value"] = own[index]["weight"]
                own[index]["has_just_fired"] = False
            game["seed"] = subkey(subkey(key, episode), encounter)
            game["stream"] = subkey(game["seed"], SCRIPT_PURPOSE)
            for learner in learners:
                seat = seats[learner["seat"]]
                seat_controller(game, seat, nodes, extents, first_operand, kinds, work)
            play_and_score(game, outcome)
            if game["cancelled"]:
                return
            winners[episode, encounter] = outcome["winner"]
            fitness[episode] += outcome["scores"][FITNESS]
            for learner in learners:
                reward = reward_of(learner, outcome)
                note_script(seats[learner["seat"]], work[0], tally_of_node, own, reward)
                base = own[learner["first_tally"] : learner["end_tally"]]
                reinforce(learner, base, reward)
