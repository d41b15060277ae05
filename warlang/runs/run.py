"""The result of a run."""

from pathlib import Path
from typing import Any

import numpy as np
from attrs import field, frozen

from warlang.compiler.genetics.writer import member_names, scenario_text, team_text
from warlang.compiler.model import Model
from warlang.evolution.archive import Archive
from warlang.evolution.driver import Ending
from warlang.evolution.search import Champion
from warlang.games.controllers import Controller
from warlang.games.results import tidy
from warlang.runtime.program.controller import Node
from warlang.views import ShownAsHtml


@frozen
class HeldOut:
    """How the result did in games that the search never saw."""

    games: int
    fitness: float
    win_ratio: float
    interval: tuple[float, float]  # of the win ratio, at 95% confidence
    is_exact: bool = False  # no seed matters, so these are the training games again


@frozen(eq=False)
class Run(ShownAsHtml):
    model: Model = field(repr=False)
    seed: int
    seeds: tuple[int, ...] = field(repr=False)  # of the games that candidates were compared on
    method: str
    team: Node = field(repr=False)
    fitness: float  # like the ratios, a mean over those games
    win_ratio: float
    loss_ratio: float
    winner: str | None  # of the first of them
    evaluations: int
    simulated: int
    generations: int
    seconds: float
    ending: Ending
    first_win: int | None  # the number of the first candidate that won every game
    fittest_winner: Champion | None = field(repr=False)  # if the result itself does not win them
    test: HeldOut | None
    history: np.recarray = field(repr=False)
    archive: Archive | None = field(repr=False)
    details: dict[str, np.ndarray] = field(repr=False)
    out: Path | None

    @property
    def best(self) -> str:
        """The evolved controllers, as declarations."""
        return team_text(self.model, self.team)

    @property
    def source(self) -> str:
        """The whole scenario with them in charge, as in `best.war`."""
        return scenario_text(self.model, self.team)

    @property
    def controllers(self) -> dict[str, Controller]:
        """Each evolved controller, by the role, unit type or side that it is in charge of."""
        return controllers_of(self.model, self.team)

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        summary: dict[str, Any] = {
            "fitness": tidy(self.fitness),
            "winner": self.winner,
            "evaluations": self.evaluations,
            "simulated": self.simulated,
            "seconds": round(self.seconds, 3),
            "seed": self.seed,
            "out": None if self.out is None else str(self.out),
            "method": self.method,
            "generations": self.generations,
            "win_ratio": self.win_ratio,
            "loss_ratio": self.loss_ratio,
            "first_win": self.first_win,
            "ending": self.ending.value,
        }
        if self.fittest_winner:
            summary["winner_fitness"] = self.fittest_winner.fitness
        if self.test:
            summary["test_fitness"] = self.test.fitness
            summary["test_win_ratio"] = self.test.win_ratio
            summary["test_win_interval"] = list(self.test.interval)
        return summary


def controllers_of(model: Model, team: Node) -> dict[str, Controller]:
    assert model.plan is not None
    members = zip(model.plan.members, team.children, member_names(model), strict=True)
    return {member.name: Controller(node, name, model) for member, node, name in members}


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a run. `run` has the best so far, which is saved too."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run
