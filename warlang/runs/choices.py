"""What a run chose for its constants, and how the alternatives do in held-out games."""

from typing import Any

import numpy as np
from attrs import field, frozen

from warlang.compiler.model import Model
from warlang.evolution.methods.choices import Choices, Race, Standing
from warlang.evolution.rounds import Asking
from warlang.evolution.search import Champion, Search
from warlang.games.results import tidy
from warlang.runs.assessment import Assessor, HeldOut
from warlang.runs.names import CHOICES
from warlang.runs.result_text import result_text
from warlang.runtime.program.controller import Node
from warlang.runtime.worlds.ranges import Value

MOST_SHOWN, MOST_GAMES = 12, 500  # alternatives, and the games of each against an opponent
RACING_SHARE = 0.1  # of a search's games, to try its result's controllers with other values
WINNING = 0.9  # the win ratio of a force that "wins"


@frozen(eq=False)
class Alternative:
    file: str  # in the run's folder
    team: Node = field(repr=False)
    values: dict[str, Value]
    text: str  # of the values
    cost: float | None
    result: HeldOut
    is_result: bool

    def row(self) -> dict[str, Any]:
        low, high = self.result.interval
        figures = {"test_win_ratio": self.result.win_ratio, "test_win_interval": [low, high]}
        cost = None if self.cost is None else tidy(self.cost)
        return {"file": self.file, "chosen": self.values, "cost": cost, **figures}

    def source(self, model: Model) -> str:
        heading = f"It wins {self.result.win_ratio:.2f} of its held-out games."
        return result_text(model, self.team, [heading])


@frozen(eq=False)
class Alternatives:
    """The result's controllers under other values.

    Where values have a cost, each wins more in training than all that are cheaper, and they come
    cheapest first. Otherwise they are the best few.
    """

    cost_name: str | None
    listed: tuple[Alternative, ...]
    cheapest: Alternative | None  # of those that win at least WINNING of their training games

    def rows(self) -> list[dict[str, Any]]:
        """With a column for each constant."""
        rows = (each.row() for each in self.listed)
        return [{**row.pop("chosen"), **row} for row in rows]


def rechosen(
    search: Search, best: Champion, searched_games: int, is_hurried: bool
) -> Asking[tuple[Champion, Standing | None]]:
    """The result with the values that suit its controllers best, and how other values did."""
    if isinstance(search, Choices):
        return best, search.standing
    if is_hurried or not search.task.plan.choosing:
        return best, None
    standing = yield from Race(search.task, best.team).run(RACING_SHARE * searched_games)
    return (yield from search.judge(standing.best)), standing


def alternatives_of(assessor: Assessor, standing: Standing) -> Alternatives | None:
    plan = assessor.task.plan
    choosing, others = plan.choosing, [team for team, _ in standing.others]
    assert choosing is not None
    has_cost, cheapest = standing.has_costs, None
    if has_cost:
        cheapest = next((team for team, wins in standing.others if wins >= WINNING), None)
        # Unless it has an aim, the result stands for its own cost.
        taken = None if plan.aim else choosing.cost(standing.best.value)
        others = [each for each in others if choosing.cost(each.value) != taken]
        cheapest = standing.best if cheapest and cheapest not in others else cheapest
        spaced = np.linspace(0, len(others) - 1, min(len(others), MOST_SHOWN)).astype(int)
        others = [others[each] for each in spaced]
    teams = list(dict.fromkeys(filter(None, [standing.best, cheapest, *others[:MOST_SHOWN]])))
    teams.sort(key=lambda team: choosing.cost(team.value))
    if assessor.task.seed_matters and not assessor.seeds:
        return None
    tester = assessor if assessor.seeds else Assessor(assessor.task, 1)
    results = tester.play(teams, plan.lineups, min(len(tester.seeds), MOST_GAMES))
    listed = {
        team: Alternative(
            f"{CHOICES}/choice-{number:02}.war",
            team,
            choosing.values(team.value),
            ", ".join(f"{name} = {text}" for name, text in choosing.texts(team.value).items()),
            choosing.cost(team.value) if has_cost else None,
            result,
            team == standing.best,
        )
        for number, (team, result) in enumerate(zip(teams, results, strict=True), 1)
    }
    name = choosing.cost_name if has_cost else None
    return Alternatives(name, tuple(listed.values()), listed[cheapest] if cheapest else None)
