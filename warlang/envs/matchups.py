"""What both environments share: who plays against whom, and the games that they play in turn."""

import operator
from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Any, Self

import numpy as np
from attrs import evolve, frozen
from gymnasium.error import ResetNeeded

from warlang.api.scenario import Scenario, load
from warlang.compiler.model import Model
from warlang.envs.layout import REWARDS
from warlang.games import lineups
from warlang.games.playing import check_game, meeting
from warlang.games.seeds import Game, series_of
from warlang.games.teams import Entrant, listed, side_index
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.lineup import with_side_of
from warlang.runtime.evaluation.stepping import SteppedGame
from warlang.runtime.worlds.game import NO_WINNER
from warlang.runtime.worlds.setup import Reason

SELF = "self"
LIMITS = (Reason.LIMIT, Reason.STANDOFF)
RESULT_ALONE = (1, 0, 0, 0, 0, 0)  # as a `reward_weight`

Against = Entrant | Iterable[Entrant] | None
Source = Scenario | str | PathLike[str]


def model_of(scenario: Source) -> Model:
    return (scenario if isinstance(scenario, Scenario) else load(scenario)).model


def checked_weights(reward_weight: Sequence[float]) -> np.ndarray:
    if np.shape(reward_weight) != (len(REWARDS),):
        raise ValueError(f"`reward_weight` must have a number for each of {', '.join(REWARDS)}")
    return np.array(reward_weight, float)


@frozen
class Matchup:
    model: Model  # which declares every controller
    sides: tuple[int, ...]  # those that are played from outside
    evaluator: Evaluator  # with a lineup for each opponent

    def __deepcopy__(self, _: object) -> Self:
        return self  # Nothing in it changes, and a model is slow to copy.


def matchup_of(model: Model, side: str | None, against: Against, stand_in: str | None) -> Matchup:
    """`stand_in` is the text of a controller for the sides that are played from outside."""
    own, rivals = side_index(model, side), listed(against)
    sides = (0, 1) if SELF in rivals else (own,)
    if SELF in rivals and len(rivals) > 1:
        raise ValueError('`against="self"` cannot be mixed with other opponents')
    entrants = [stand_in] if stand_in else []
    model, teams, opponents = meeting(model, own, entrants, [] if SELF in rivals else rivals)
    found = [with_side_of(model.setup, model.lineup, each.lineup, 1 - own) for each in opponents]
    found = found or [model.lineup]
    for index in sides if stand_in else ():
        node = teams[0].members[0].controller.node
        found = [lineups.with_side(model, lineup, index, node) for lineup in found]
    return Matchup(model, sides, Evaluator(model.setup, model.code, found, workers=1))


class Series:
    """The training games of one seed, one after another."""

    def __init__(self, matchup: Matchup, lineup: int, seed: int, jitter: int) -> None:
        self.matchup, self.upcoming = matchup, Game(0, jitter=operator.index(jitter))
        self.current: Game | None = None
        self.restart(seed)
        self.stepped = SteppedGame(matchup.evaluator, lineup=lineup)

    def __reduce__(self) -> tuple[Any, ...]:
        """An arena is full of addresses, so a copy makes its own, and loads the game into that."""
        made_from = self.matchup, self.stepped.lineup, 0, self.upcoming.jitter
        return Series, made_from, (self.current, self.stepped.arena.save(), self.upcoming)

    def __setstate__(self, state: tuple[Game | None, np.ndarray, Game]) -> None:
        self.current, saved, self.upcoming = state
        if self.current:
            self.stepped.reset(self.current.engine_seed)  # A side that learns draws its script.
            self.stepped.arena.load(saved)

    def restart(self, seed: int) -> None:
        # Times drift only if the file says so, as an agent's `jitter` asks for other cells alone.
        first = series_of(self.matchup.model, operator.index(seed), 0, is_held_out=False)
        first = evolve(first, jitter=self.upcoming.jitter)
        check_game(self.matchup.model, first, 1)
        self.upcoming = first

    def begin(self) -> bool:
        """Begin the next game, and return whether it is over already."""
        game = self.current = self.upcoming
        self.upcoming, self.stepped.game["cancelled"] = evolve(game, index=game.index + 1), 0
        return self.stepped.reset(game.engine_seed, game.variation(self.matchup.model))

    def units(self) -> np.ndarray:
        if not self.current:
            raise ResetNeeded("no game has begun: call `reset`")
        return self.stepped.survivors()

    def results(self, sides: Sequence[int]) -> list[int]:
        """Of the game that has ended: 1 for a win, -1 for a loss and 0 for a draw."""
        winner = self.stepped.game["winner"]
        return [0 if winner == NO_WINNER else 1 if winner == side else -1 for side in sides]

    @property
    def ran_out_of_time(self) -> bool:
        return int(self.stepped.game["reason"]) in LIMITS
