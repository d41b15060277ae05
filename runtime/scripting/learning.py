"""Dynamic scripting: controllers and a seed in, learning episodes out, on any number of threads."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.lineup import EXACT, Lineup, Variation
from warlang.runtime.evaluation.matches import OUTCOME, every_match
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, decode
from warlang.runtime.scripting.episodes import LEARNER, EpisodeBatch, play_episode
from warlang.runtime.scripting.weights import CONSTANTS, TALLY


@frozen(eq=False)
class Episodes:
    winners: np.ndarray  # int8[episode, encounter]: a side, or NO_WINNER
    fitness: np.ndarray  # [episode]: the sum over its encounters
    # For each assignment that learns, by its index: TALLY[episode, rule], without the fallbacks
    tallies: dict[int, np.ndarray]
    fallbacks: dict[int, np.ndarray]  # the same for those, which have no weight

    def fired(self, assignment: int) -> np.ndarray:
        """bool[episode, rule], with the fallbacks last."""
        both = self.tallies[assignment], self.fallbacks[assignment]
        return np.concatenate([each["fired"] > 0 for each in both], axis=1)


def learners_in(lineup: Lineup, team: Node) -> np.ndarray:
    learners: list[tuple[float, ...]] = []
    end = 0
    for index, each in enumerate(lineup.assignments):
        if each.learning:
            own = each.controller
            base = own if isinstance(own, Node) else team.children[own]
            first, end = end, end + len(base.children)
            first_fallback = first + sum(rule.production == Kind.RULE for rule in base.children)
            constants = [getattr(each.learning, name) for name in CONSTANTS]
            learners.append((index, first, first_fallback, end, each.side, *constants))
    return np.array(learners, LEARNER)


def learn_episodes(
    evaluator: Evaluator,
    team: np.ndarray,
    *,
    lineup: int,
    seeds: Sequence[int] | np.ndarray,
    encounters: int,
    variation: Variation = EXACT,
) -> Episodes:
    """Play an episode for each seed, with the TEAM genome `team` in a lineup.

    Each starts from the weights that the rules state, and with the game that its seed gives.
    """
    teams, matches = Genomes.of([team]), every_match([lineup], 1, seeds, variation).ravel()
    episodes = len(matches)
    learners = learners_in(evaluator.lineups[lineup], decode(team))
    batch = EpisodeBatch(
        nodes=teams.nodes,
        starts=teams.starts,
        matches=matches,
        learners=learners,
        winners=np.zeros((episodes, encounters), np.int8),
        fitness=np.zeros(episodes),
        tallies=np.zeros((episodes, learners["end_tally"].max(initial=0)), TALLY),
        outcomes=np.zeros(episodes, OUTCOME),
    )
    evaluator.share(play_episode, batch, episodes, episodes * encounters)
    tallies, fallbacks = {}, {}
    for index, first, first_fallback, end, *_ in learners.tolist():
        tallies[index] = batch.tallies[:, first:first_fallback]
        fallbacks[index] = batch.tallies[:, first_fallback:end]
    return Episodes(batch.winners, batch.fitness, tallies, fallbacks)
