"""Dynamic scripting: controllers and a seed in, learning episodes out, on any number of threads."""

import numpy as np
from attrs import frozen

from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.lineup import Lineup
from warlang.runtime.evaluation.matches import OUTCOME, every_match
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, decode
from warlang.runtime.scripting.episodes import LEARNER, Course, play_episodes
from warlang.runtime.scripting.weights import CONSTANTS, TALLY


@frozen(eq=False)
class Episodes:
    winners: np.ndarray  # int8[episode, encounter]: a side, or NO_WINNER
    fitness: np.ndarray  # [episode]: the sum over its encounters
    # For each assignment that learns, by its index: TALLY[episode, rule], without the fallbacks
    tallies: dict[int, np.ndarray]


def learners_in(lineup: Lineup, team: Node) -> np.ndarray:
    learners: list[tuple[float, ...]] = []
    end = 0
    for index, each in enumerate(lineup.assignments):
        if each.learning:
            own = each.controller
            base = own if isinstance(own, Node) else team.children[own]
            first, end = end, end + sum(rule.production == Kind.RULE for rule in base.children)
            constants = [getattr(each.learning, name) for name in CONSTANTS]
            learners.append((index, first, end, each.side, *constants))
    return np.array(learners, LEARNER)


def learn_episodes(
    evaluator: Evaluator,
    team: np.ndarray,
    *,
    lineup: int,
    episodes: int,
    encounters: int,
    seed: int,
    jitter: int = 0,
) -> Episodes:
    """Play episodes with the TEAM genome `team` in a lineup.

    Each starts from the weights that the rules state, and depends only on `seed` and its index.
    """
    teams, matches = Genomes.of([team]), every_match([lineup], 1, [seed], jitter).ravel()
    evaluator.check_teams(teams, matches)
    learners = learners_in(evaluator.lineups[lineup], decode(team))
    course = Course(
        nodes=teams.nodes,
        starts=teams.starts,
        matches=matches,
        learners=learners,
        winners=np.zeros((episodes, encounters), np.int8),
        fitness=np.zeros(episodes),
        tallies=np.zeros((episodes, learners["end_tally"].max(initial=0)), TALLY),
        outcomes=np.zeros(episodes, OUTCOME),
        claimed=np.zeros(1, np.int64),
    )
    evaluator.share(
        lambda worker: worker.run(play_episodes, evaluator.packed, course),
        episodes * encounters,
        jobs=episodes,
    )
    tallies = {index: course.tallies[:, first:end] for index, first, end, *_ in learners.tolist()}
    return Episodes(course.winners, course.fitness, tallies)
