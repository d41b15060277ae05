"""Compares fixed scripts, with no learning."""

from math import ceil

from attrs import evolve

from warlang.evolution.methods.eds.scripts import Scripts, fallbacks, in_order, ordinary, team_of
from warlang.evolution.rounds import Asking
from warlang.evolution.task import Task
from warlang.evolution.trimming.trials import FEWEST_GAMES, Gain, Trials
from warlang.runtime.evaluation.lineup import Lineup

MOST_GAMES = 400  # for one team
# So that a short run has a short review, these two are in proportion to the search's games.
TEAM_SHARE = 1 / 25
TOTAL_SHARE = 6  # past which no new climb begins


class ScriptTrials(Trials[Scripts]):
    def __init__(self, task: Task, searched_games: int) -> None:
        games = min(max(round(searched_games * TEAM_SHARE), FEWEST_GAMES), MOST_GAMES)
        self.budget = searched_games * TOTAL_SHARE
        lineups = fixed_lineups(task)
        seeds = task.fresh_seeds("review", ceil(games / len(lineups)))
        super().__init__(task.games_by_seed(seeds, lineups), team_of)

    @property
    def is_spent(self) -> bool:
        return sum(map(len, self.played.values())) >= self.budget

    def least_gain(
        self, scripts: Scripts, other: Scripts, *, must_help: bool = False
    ) -> Asking[Gain]:
        """Learning reorders rules of one priority, so a script must be good in either order."""

        def falls_short(gain: Gain) -> bool:
            return not gain.helps if must_help else gain.harms

        gain = yield from self.gain(scripts, other, must_help=must_help)
        turned = tuple(in_order(reversed(ordinary(each))) + fallbacks(each) for each in scripts)
        if turned == scripts or falls_short(gain):
            return gain
        second = yield from self.gain(turned, other, must_help=must_help)
        return second if falls_short(second) else gain


def fixed_lineups(task: Task) -> list[int]:
    return task.lineups(lambda _, lineup: without_learning(lineup))


def without_learning(lineup: Lineup) -> Lineup:
    """The lineup in which a team's members use all of their rules."""
    assignments = [
        evolve(each, learning=None) if isinstance(each.controller, int) else each
        for each in lineup.assignments
    ]
    return evolve(lineup, assignments=tuple(assignments))
