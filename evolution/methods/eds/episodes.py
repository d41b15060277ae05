"""Asks for learning episodes, and sorts what they tell by the members of a team."""

from collections.abc import Sequence

import numpy as np

from warlang.evolution.rounds import EpisodeRound
from warlang.evolution.task import Task
from warlang.runtime.evaluation.lineup import Lineup, Scripting
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import Genomes
from warlang.runtime.scripting.learning import Episodes


def scripting_of(task: Task) -> Scripting:
    return task.model.scripting.get(task.plan.side, Scripting())


def episode_round(
    task: Task, teams: Sequence[Node], seeds: np.ndarray, encounters: int | None = None
) -> EpisodeRound:
    """An episode for each seed, against each opponent."""
    genomes, lineups = Genomes.encoded(teams), range(len(task.plan.lineups))
    return EpisodeRound(genomes, lineups, seeds, encounters or int(task.number("encounters")))


def assignments_of(lineup: Lineup, member: int) -> list[int]:
    """There is one for each of its roles, as each role learns for itself."""
    return [index for index, each in enumerate(lineup.assignments) if each.controller == member]


def tallies_by_member(task: Task, played: Sequence[Episodes]) -> list[np.ndarray]:
    """TALLY[episode, rule] for each member, or nothing if the side has only buildings."""
    tallies = [
        [
            episodes.tallies[index]
            for lineup, episodes in zip(task.plan.lineups, played, strict=True)
            for index in assignments_of(lineup, member)
        ]
        for member in range(len(task.plan.members))
    ]
    return [np.concatenate(each) for each in tallies if each]
