"""What both environments share: who plays against whom, and the games that they play in turn."""

import operator
from collections.abc import Iterable, Sequence
from os import PathLike

from attrs import evolve, frozen

from warlang.api.scenario import Scenario, load
from warlang.compiler.model import Model
from warlang.games import lineups
from warlang.games.playing import check_game, meeting
from warlang.games.seeds import Game
from warlang.games.teams import Entrant, listed, side_index
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.lineup import with_side_of
from warlang.runtime.evaluation.stepping import SteppedGame
from warlang.runtime.worlds.game import NO_WINNER
from warlang.runtime.worlds.setup import Reason

SELF = "self"
LIMITS = (Reason.LIMIT, Reason.STANDOFF)

Against = Entrant | Iterable[Entrant] | None
Source = Scenario | str | PathLike[str]


def model_of(scenario: Source) -> Model:
    return (scenario if isinstance(scenario, Scenario) else load(scenario)).model


@frozen
class Matchup:
    model: Model  # which declares every controller
    sides: tuple[int, ...]  # those that are played from outside
    evaluator: Evaluator  # with a lineup for each opponent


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
    """The games of one seed, one after another. The first is that of `play(seed=seed)`."""

    def __init__(self, matchup: Matchup, lineup: int, seed: int, jitter: int) -> None:
        self.model, self.upcoming = matchup.model, Game(0, jitter=operator.index(jitter))
        self.restart(seed)
        self.stepped = SteppedGame(matchup.evaluator, lineup=lineup)

    def restart(self, seed: int) -> None:
        first = Game(operator.index(seed), jitter=self.upcoming.jitter)
        check_game(self.model, first, 1)
        self.upcoming = first

    def begin(self) -> bool:
        """Begin the next game, and return whether it is over already."""
        game, self.upcoming = self.upcoming, evolve(self.upcoming, index=self.upcoming.index + 1)
        self.stepped.game["cancelled"] = 0
        return self.stepped.reset(game.engine_seed, game.jitter)

    def results(self, sides: Sequence[int]) -> list[int]:
        """Of the game that has ended: 1 for a win, -1 for a loss and 0 for a draw."""
        winner = self.stepped.game["winner"]
        return [0 if winner == NO_WINNER else 1 if winner == side else -1 for side in sides]

    @property
    def ran_out_of_time(self) -> bool:
        return int(self.stepped.game["reason"]) in LIMITS
