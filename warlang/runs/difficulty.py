"""Brings a result down to its `aim`, and says how near it came."""

from attrs import evolve, frozen

from warlang.evolution.aiming import chance_for_aim, hesitant
from warlang.evolution.rounds import Asking
from warlang.evolution.search import Champion, Search
from warlang.runs.assessment import Assessor, HeldOut
from warlang.runtime.program.controller import Node

TOLERANCE = 0.05
FEWEST_GAMES = 100  # for the training figures of a result that hesitates


@frozen
class Hesitation:
    chance: float  # at each decision
    unhindered: HeldOut | None  # the same controllers, with no hesitation


def weakened(search: Search, best: Champion, is_hurried: bool) -> Asking[tuple[Champion, float]]:
    """The result, and the chance with which it now hesitates."""
    task = search.task
    chance = (yield from chance_for_aim(task, best.team, is_hurried)) if task.plan.hesitation else 0
    if not chance:
        return best, 0
    team = hesitant(task, best.team, chance)
    # Chance now enters even a game that was exact.
    search.seeds = task.training_seeds(max(len(search.seeds), FEWEST_GAMES))
    now = yield from search.judge(team)
    return evolve(best, team=team, fitness=now.fitness, wins=now.wins, losses=now.losses), chance


def hesitation_of(assessor: Assessor, strongest: Node, chance: float) -> Hesitation | None:
    lineups, games = assessor.task.plan.lineups, len(assessor.seeds)
    played = assessor.play([strongest], lineups, games) if chance and games else [None]
    return Hesitation(chance, played[0]) if chance else None


def miss(
    aim: float, wins: float, hesitation: Hesitation | None, has_controllers: bool
) -> str | None:
    if abs(wins - aim) <= TOLERANCE:
        return None
    if not has_controllers:
        reason = (
            "No values that the search tried come nearer; widen the ranges, or make them finer."
        )
    elif wins < aim and not hesitation:
        reason = "The search found nothing stronger; a larger budget may."
    elif hesitation and hesitation.chance == 1:
        reason = "It wins that much without doing anything."
    else:
        reason = "There was too little time to weaken it exactly; `--resume` does that."
    return f"This misses the aim of {aim:g}: it wins {wins:.2f}. {reason}"
