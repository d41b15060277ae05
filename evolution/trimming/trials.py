"""Compares teams by playing them on the same seeds, and stops early once the answer is plain."""

from collections.abc import Callable
from math import sqrt
from typing import Generic, TypeVar

import numpy as np
from attrs import frozen

from warlang.evolution.rounds import Asking, Round
from warlang.runtime.evaluation.matches import OUTCOME
from warlang.runtime.program.controller import Node
from warlang.runtime.worlds.scores import FITNESS

Team = TypeVar("Team")  # in the form that a search edits

STAGES = (1 / 16, 1 / 4, 1)  # the shares of the games after which a comparison may stop
FEWEST_GAMES = 16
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


class Trials(Generic[Team]):
    """No team plays a game twice."""

    def __init__(self, games: np.ndarray, written: Callable[[Team], Node]) -> None:
        self.games, self.written = games, written
        self.stages = [max(round(share * len(games)), FEWEST_GAMES) for share in STAGES]
        self.played: dict[Team, np.ndarray] = {}

    def outcomes(self, team: Team, count: int | None = None) -> Asking[np.ndarray]:
        """The OUTCOME of each game, or of the first `count`."""
        known = self.played.get(team, np.zeros(0, OUTCOME))
        if len(games := self.games[len(known) : count]):
            scored = yield Round.of([self.written(team)], games, wants_outcomes=True)
            known = self.played[team] = np.concatenate([known, scored.outcomes[0]])
        return known[:count]

    def fitness(self, team: Team) -> Asking[float]:
        return float((yield from self.outcomes(team))["scores"][:, FITNESS].mean())

    def wins(self, team: Team) -> Asking[np.ndarray]:
        """1 for each game that it wins, and 0 for the others."""
        won: np.ndarray = (yield from self.outcomes(team))["winner"] == self.games["side"]
        return won.astype(np.int64)

    def play_alike(self, team: Team, other: Team) -> Asking[bool]:
        for count in self.stages:
            new = yield from self.outcomes(team, count)
            if (new != (yield from self.outcomes(other, count))).any():
                return False
        return True

    def gain(self, team: Team, other: Team, *, must_help: bool = False) -> Asking[Gain]:
        """What `team` gains over `other`."""
        for stage, count in enumerate(self.stages):
            new = yield from self.outcomes(team, count)
            old = yield from self.outcomes(other, count)
            differences = new["scores"][:, FITNESS] - old["scores"][:, FITNESS]
            gain, is_early = Gain.of(differences, (new != old).mean()), stage == 0
            if gain.is_far_worse or not (gain.changed or is_early):
                break
            is_unpromising = (gain.harms or not gain.changed) if is_early else gain.mean <= 0
            if must_help and is_unpromising:
                break
        return gain
