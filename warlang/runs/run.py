"""The result of a run."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from attrs import asdict, field, frozen

from warlang.briefing.briefing import Briefing
from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.genetics.writer import team_text
from warlang.evolution.driver import Ending
from warlang.evolution.methods.archive import Archive
from warlang.evolution.search import Champion
from warlang.games.controllers import Controller, controllers_of
from warlang.games.results import tidy
from warlang.runs.briefings import briefing_of
from warlang.runs.findings import Figures, annotated, findings
from warlang.runs.plans import Plans
from warlang.runs.result_text import result_text
from warlang.runs.rule_report import report_lines
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import decode
from warlang.views import ShownAsHtml


@frozen(eq=False)
class Run(Figures, ShownAsHtml):
    seed: int
    method: str
    setting: str  # what the command changed in the file, such as constants and options
    bred: Node = field(repr=False)  # the team before it was simplified
    reason: str | None  # why the game as stated ended, unless Ctrl-C left no time to play it
    evaluations: int
    simulated: int
    generations: int
    seconds: float
    ending: Ending
    first_win: int | None  # the number of the first candidate that won every game
    fittest_winner: Champion | None = field(repr=False)  # if the result does not win every game
    history: np.recarray = field(repr=False)
    archive: Archive | None = field(repr=False)
    out: Path | None
    finishing_games: int = 0  # that confirmed, simplified and tested the result
    plans: Plans | None = field(default=None, repr=False)  # if they were asked for

    @cached_property
    def briefing(self) -> Briefing:
        """What the result does in its held-out games, which are played again for this."""
        return briefing_of("The result", self.model, self.team, self.seed, self.weakest, 1)

    @property
    def best(self) -> str:
        """The evolved controllers, as declarations, with what each branch is worth."""
        return f"# {self.caution}\n" * bool(self.caution) + team_text(self.model, annotated(self))

    @property
    def findings(self) -> list[str]:
        """What a reader should know of the result, in sentences."""
        return findings(self)

    @property
    def rule_table(self) -> list[str]:
        """Under `method eds`, what became of each rule, and how often it fires and wins."""
        return list(report_lines(self.rules)) if self.rules and self.rules.rows else []

    @property
    def script(self) -> dict[str, Controller] | None:
        """Under `method eds`, the few rules that play best with no learning, like `controllers`."""
        team = self.rules and self.rules.script
        return controllers_of(self.model, team) if team else None

    @property
    def source(self) -> str:
        """The whole scenario with them in charge, as in `best.war`."""
        lines = filter(None, [self.caution, *self.rule_table, *self.findings])
        return result_text(self.model, annotated(self), [*lines, ""])

    @property
    def controllers(self) -> dict[str, Controller]:
        """Each evolved controller, by the role, unit type or side that it is in charge of."""
        return controllers_of(self.model, self.team)

    def elite(self, number: int) -> dict[str, Controller]:
        """The controllers of a row of `archive.rows()`, as they were bred."""
        if self.archive is None or not 0 <= number < self.archive.count:
            raise IndexError(f"this run has no elite {number}")
        return controllers_of(self.model, decode(self.archive.genome(int(number))))

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        summary: dict[str, Any] = {
            "fitness": tidy(self.fitness),
            "winner": self.winner,
            "reason": self.reason,
            "nodes": self.nodes,
            "evaluations": self.evaluations,
            "simulated": self.simulated,
            "finishing_games": self.finishing_games,
            "seconds": round(self.seconds, 3),
            "seed": self.seed,
            "out": None if self.out is None else str(self.out),
            "method": self.method,
            "generations": self.generations,
            "win_ratio": self.win_ratio,
            "loss_ratio": self.loss_ratio,
            "first_win": self.first_win,
            "ending": self.ending.value,
            "is_own": self.is_own,
            "worse_than_own": self.shortfall is not None,
        }
        if self.method != "eds":  # Its training figures are from episodes of learning.
            summary["training_games"] = len(self.seeds) * len(plan_of(self.model).lineups)
        if self.chosen:
            summary["chosen"] = self.chosen
        if self.alternatives:
            summary["alternatives"] = [each.row() for each in self.alternatives.listed]
            summary["cheapest"] = self.alternatives.cheapest and self.alternatives.cheapest.row()
        if aim := plan_of(self.model).aim:
            summary |= {"aim": aim, "hesitation": self.hesitation.chance if self.hesitation else 0}
        if self.fittest_winner:
            summary["winner_fitness"] = self.fittest_winner.fitness
        if self.rules:
            summary["rules"] = [asdict(row) for row in self.rules.rows]
        if self.rules and self.rules.script_test:
            summary["script_test_win_ratio"] = self.rules.script_test.win_ratio
        if self.scenarios:
            summary["scenarios"] = [each.row() for each in self.scenarios]
        if self.plans:
            summary["plans"] = self.plans.rows()
            summary |= {
                "plan_games": self.plans.games,
                "plan_seconds": round(self.plans.seconds, 3),
            }
        if self.weakest:
            result = self.weakest.result
            summary["weakest"] = {"when": self.weakest.condition, "win_ratio": result.win_ratio}
            summary["weakest"] |= {"win_interval": list(result.interval), "games": result.games}
        if self.test:
            summary["test_fitness"] = self.test.fitness
            summary["test_win_ratio"] = self.test.win_ratio
            summary["test_win_interval"] = list(self.test.interval)
            summary["test_games"] = self.test.games
            summary["opponents"] = [
                {
                    "opponent": each.opponent,
                    "met": each.was_met,
                    "test_win_ratio": each.evolved.win_ratio,
                    "test_win_interval": list(each.evolved.interval),
                    "own_test_win_ratio": each.own.win_ratio,
                }
                for each in self.comparisons
            ]
            summary["branches"] = [
                {"member": each.member, "branch": each.text, "without": each.without.win_ratio}
                for each in self.worths
            ]
        return summary


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a run. `run` has the best so far, which is saved too."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run
