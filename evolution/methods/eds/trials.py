"""Compares fixed scripts by playing them on the same seeds."""

from math import ceil, sqrt

import numpy as np
from attrs import evolve, frozen

from warlang.evolution.methods.eds.scripts import Scripts, fallbacks, in_order, ordinary, team_of
from warlang.evolution.rounds import Asking, Round
from warlang.evolution.task import Task
from warlang.runtime.evaluation.lineup import Lineup
from warlang.runtime.evaluation.matches import OUTCOME
from warlang.runtime.program.genome import Genomes, encode
from warlang.runtime.worlds.scores import FITNESS

STAGES = (1 / 16, 1 / 4, 1)  # the shares of the games after which a comparison may stop
FEWEST_GAMES = 16
MOST_GAMES = 400  # for one team
# So that a short run has a short review, these two are in proportion to the search's games.
TEAM_SHARE = 1 / 25
TOTAL_SHARE = 6  # past which no new climb begins
CLEAR = 1.5  # standard errors, beyond which a difference is taken to be real
HOPELESS = 2.5  # standard errors, beyond which more games are not worth playing
LEAST_ERROR = 0.01  # of the largest difference in a game, so that a few odd games prove nothing


@frozen
class Gain:
    """How much fitter one team is than another."""

    mean: float
    error: float
    changed: float = 1.0  # the share of games that went differently

    @classmethod
    def of(cls, differences: np.ndarray, changed: float = 1.0) -> "Gain":
        differences = np.nan_to_num(differences, posinf=1e100, neginf=-1e100)
        error = differences.std() / sqrt(differences.size)
        least_error = LEAST_ERROR * abs(differences).max()
        return cls(float(differences.mean()), max(error, least_error), changed)

    @property
    def helps(self) -> bool:
        return self.mean > CLEAR * self.error

    @property
    def harms(self) -> bool:
        return self.mean < -CLEAR * self.error

    @property
    def is_far_worse(self) -> bool:
        return self.mean < -HOPELESS * self.error


class Trials:
    def __init__(self, task: Task, searched_games: int) -> None:
        games = min(max(round(searched_games * TEAM_SHARE), FEWEST_GAMES), MOST_GAMES)
        self.budget = searched_games * TOTAL_SHARE
        lineups = [task.evaluator.add(without_learning(each)) for each in task.plan.lineups]
        seeds = task.fresh_seeds("review", ceil(games / len(lineups)))
        self.games = task.games_by_seed(seeds, lineups)
        self.side = task.plan.side
        self.played: dict[Scripts, np.ndarray] = {}

    @property
    def is_spent(self) -> bool:
        return sum(map(len, self.played.values())) >= self.budget

    @property
    def stages(self) -> list[int]:
        return [max(round(share * len(self.games)), FEWEST_GAMES) for share in STAGES]

    def outcomes(self, scripts: Scripts, count: int) -> Asking[np.ndarray]:
        """The OUTCOME of each of the first `count` games."""
        known = self.played.get(scripts, np.zeros(0, OUTCOME))
        if len(games := self.games[len(known) : count]):
            teams = Genomes.of([encode(team_of(scripts))])
            scored = yield Round(teams, games, wants_outcomes=True)
            known = self.played[scripts] = np.concatenate([known, scored.outcomes[0]])
        return known[:count]

    def win_ratio(self, scripts: Scripts) -> Asking[float]:
        outcomes = yield from self.outcomes(scripts, len(self.games))
        return float(np.mean(outcomes["winner"] == self.side))

    def differ(self, scripts: Scripts, other: Scripts) -> Asking[bool]:
        for count in self.stages:
            new = yield from self.outcomes(scripts, count)
            if (new != (yield from self.outcomes(other, count))).any():
                return True
        return False

    def gain(self, scripts: Scripts, other: Scripts, *, must_help: bool = False) -> Asking[Gain]:
        """What `scripts` gains over `other`. It stops early once the answer is plain."""
        for stage, count in enumerate(self.stages):
            new = yield from self.outcomes(scripts, count)
            old = yield from self.outcomes(other, count)
            differences = new["scores"][:, FITNESS] - old["scores"][:, FITNESS]
            gain, is_early = Gain.of(differences, (new != old).mean()), stage == 0
            if gain.is_far_worse or not (gain.changed or is_early):
                break
            is_unpromising = (gain.harms or not gain.changed) if is_early else gain.mean <= 0
            if must_help and is_unpromising:
                break
        return gain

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


def without_learning(lineup: Lineup) -> Lineup:
    """The lineup in which a team's members use all of their rules."""
    assignments = [
        evolve(each, learning=None) if isinstance(each.controller, int) else each
        for each in lineup.assignments
    ]
    return evolve(lineup, assignments=tuple(assignments))
