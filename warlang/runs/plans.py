"""The plans that `--plans` found, each tested and briefed."""

from collections.abc import Iterator
from typing import Any

from attrs import field, frozen

from warlang.briefing.briefing import Briefing
from warlang.compiler.genetics.writer import team_text
from warlang.compiler.model import Model
from warlang.compiler.wording import plural
from warlang.evolution.trimming.branches import counted_size
from warlang.games.controllers import Controller, controllers_of
from warlang.runs.assessment import HeldOut
from warlang.runs.result_text import result_text
from warlang.runtime.program.controller import Node


@frozen(eq=False)
class FoundPlan:
    file: str  # in the run's folder
    model: Model = field(repr=False)
    team: Node = field(repr=False)
    test: HeldOut
    briefing: Briefing
    contrasts: list[str]  # what sets it apart from the others, in sentences

    @property
    def controllers(self) -> dict[str, Controller]:
        return controllers_of(self.model, self.team)

    @property
    def text(self) -> str:
        return team_text(self.model, self.team)

    @property
    def lines(self) -> list[str]:
        heading, figures, *sentences = str(self.briefing).splitlines()
        return [heading, figures, *self.contrasts, *sentences]

    @property
    def source(self) -> str:
        return result_text(self.model, self.team, [*self.lines, ""])

    def row(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "way": self.briefing.headline,
            "test_win_ratio": self.test.win_ratio,
            "test_win_interval": list(self.test.interval),
            "test_games": self.test.games,
            "nodes": counted_size(self.team),
            "summary": " ".join([*self.contrasts, *self.briefing.sentences]),
        }


@frozen(eq=False)
class Plans:
    """The best comes first, by games that are not held out."""

    found: tuple[FoundPlan, ...]
    wanted: int
    searches: int  # after the run's own
    games: int  # that they played
    seconds: float
    is_whole: bool  # or else the searches were cut short

    def __len__(self) -> int:
        return len(self.found)

    def __iter__(self) -> Iterator[FoundPlan]:
        return iter(self.found)

    def __getitem__(self, index: int) -> FoundPlan:
        return self.found[index]

    def rows(self) -> list[dict[str, Any]]:
        return [each.row() for each in self.found]

    @property
    def verdict(self) -> str:
        count = plural(len(self), "plan")
        if len(self) == self.wanted:
            return f"It found {count}{' that play differently' * (len(self) > 1)}."
        known = "this one" if len(self) == 1 else "one of these"
        why = f"Whatever else it found does much worse, or plays as {known} does."
        why = why if self.is_whole else "It was stopped while it looked for more."
        return f"It found only {count} of the {self.wanted} asked for. {why}"
