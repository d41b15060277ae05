"""A finished study: its findings, its rows, and any of its games again."""

import io
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from attrs import evolve, frozen

from warlang.briefing.briefing import Briefing
from warlang.compiler.model import Model
from warlang.games.recording import Recording
from warlang.games.results import REASONS, Results
from warlang.games.values import csv_text
from warlang.runtime.worlds.game import NO_WINNER
from warlang.storage.files import as_bytes
from warlang.studies.findings import Findings, findings_of
from warlang.studies.games import Games, places_of
from warlang.studies.samples import Sample
from warlang.sweeps.outcome import as_cell
from warlang.views import ShownAsHtml

ROWS_AT_ONCE, BRIEFED_GAMES = 4096, 512


@frozen(eq=False, repr=False)
class Study(ShownAsHtml):
    """It has the `Findings` of each controller, by number or by name."""

    games: Games
    endings: np.ndarray  # ENDING[controller, game, opponent]
    out: Path | None
    question: Mapping[str, Any]  # as its record has it

    @property
    def model(self) -> Model:
        return self.games.schedule.model

    @property
    def seed(self) -> int:
        return self.games.schedule.first.series

    @property
    def side(self) -> str:
        return self.model.setup.sides[self.games.schedule.pairings.side]

    @property
    def controls(self) -> Sequence[str]:
        return self.games.schedule.entries.names

    @property
    def opponents(self) -> list[str]:
        pairings = self.games.schedule.pairings
        side = self.model.setup.sides[1 - pairings.side]  # It may need no controller.
        return [each.name or side for each in pairings.opponents]

    @cached_property
    def won(self) -> np.ndarray:
        """By [controller, game, opponent]."""
        return self.endings["winner"] == self.games.schedule.pairings.side

    @cached_property
    def samples(self) -> list[Sample]:
        games = self.games
        # If the last point has one game of its two, that stands for both.
        numbers = np.arange(len(games.points) * games.repeats).clip(max=self.won.shape[1] - 1)
        by_point = self.won[:, numbers.reshape(-1, games.repeats)]
        return [Sample(games.factors, games.points, each) for each in by_point]

    @cached_property
    def findings(self) -> list[Findings]:
        return findings_of(self.controls, self.samples, self.won, self.seed, self.games.play_fresh)

    @cached_property
    def briefings(self) -> list[Briefing]:
        """How each controller plays, in the first of its games."""
        schedule = self.games.part(0, min(self.endings.shape[1], BRIEFED_GAMES))
        return [
            Briefing(
                each.control,
                Results.at(schedule, np.sort(places, axis=None), survivors=False),
                each.fails_when and f"It is weakest when `{each.fails_when}`.",
            )
            for each, places in zip(self, places_of(schedule), strict=True)
        ]

    def __len__(self) -> int:
        return len(self.controls)

    def __iter__(self) -> Iterator[Findings]:
        return iter(self.findings)

    def __getitem__(self, key: int | str) -> Findings:
        return {each.control: each for each in self}[key] if isinstance(key, str) else [*self][key]

    def __repr__(self) -> str:
        ratios = ", ".join(f"{each.control} wins {each.win_ratio:.2f}" for each in self)
        return f"<Study of {self.model.name}: {ratios}>"

    def comparison(self) -> Iterator[str]:
        """Which controller is best overall, and which in its worst tenth."""
        if len(self) < 2:
            return
        first, second, *_ = sorted(range(len(self)), key=lambda n: -self[n].wins)
        if self.samples[first].beats(self.samples[second]):
            yield f"{self[first].control} wins most."
        else:
            yield f"Neither {self[first].control} nor {self[second].control} clearly wins more."
        tenths = [(each.worst_tenth, each.control) for each in self if each.worst_tenth]
        if tenths:
            (best, name), (next_best, other), *_ = sorted(tenths, reverse=True)
            if best.low > next_best.high:
                yield f"{name} fares best in its worst tenth of the ranges."
            else:
                yield f"In their worst tenths, neither {name} nor {other} is clearly better."

    def summary(self) -> list[dict[str, Any]]:
        """The lines of `--json`."""
        about = {"side": self.side, "against": self.opponents, "seed": self.seed}
        out = self.out and str(self.out)
        return [{"file": self.model.name, **each.summary(), **about, "out": out} for each in self]

    def record(
        self, game: int, control: int | str = 0, opponent: int = 0, most_events: int | None = None
    ) -> Recording:
        """The game that has this number in the `game` column."""
        game = range(self.endings.shape[1])[game]
        number = self.controls.index(control) if isinstance(control, str) else control
        one = self.games.part(game, game + 1)
        return Recording.of(one, most_events, int(places_of(one)[number, 0, opponent]))

    def columns(self) -> Iterator[dict[str, list[Any]]]:
        """The rows, a few thousand at a time. Where it can be, a cell is a number."""
        sides, count = self.model.setup.sides, self.endings.shape[1]
        winners = {NO_WINNER: None, **dict(enumerate(sides))}
        for control, opponent in np.ndindex(len(self), len(self.opponents)):
            rival = self.games.schedule.pairings.opponents[opponent]
            first = evolve(self.games.schedule.first, opponent=rival.number).seed
            for start in range(0, count, ROWS_AT_ONCE):
                numbers = np.arange(start, min(start + ROWS_AT_ONCE, count))
                part = self.endings[control, numbers, opponent]
                found: dict[str, list[Any]] = {
                    "controller": [self.controls[control]] * len(part),
                    "against": [self.opponents[opponent]] * len(part),
                    "game": numbers.tolist(),
                    "seed": [first + each for each in numbers.tolist()],
                    "won": self.won[control, numbers, opponent].astype(int).tolist(),
                    "winner": [winners[each] for each in part["winner"].tolist()],
                    "reason": [REASONS[each] for each in part["reason"].tolist()],
                    "ticks": part["ticks"].tolist(),
                }
                if self.model.plan:
                    found["fitness"] = part["fitness"].tolist()
                for n, side in enumerate(sides):
                    found |= {f"{key}_{side}": part[key][:, n].tolist() for key in ("units", "hp")}
                for name, column in self.values(numbers):
                    while name in found:  # A constant must not hide a column of its name.
                        name += "_"
                    found[name] = column
                yield found

    def values(self, numbers: np.ndarray) -> Iterator[tuple[str, list[Any]]]:
        points = self.games.points[numbers // self.games.repeats]
        for factor, levels in zip(self.games.factors, points.T, strict=True):
            values = factor.values[levels]
            if values.ndim > 1:
                yield factor.name, [f"({x}, {y})" for x, y in values.tolist()]
                yield from (
                    (f"{factor.name}_{a}", values[:, n].tolist()) for n, a in enumerate("xy")
                )
            else:
                yield factor.name, (values.astype(int) if values.dtype == bool else values).tolist()

    def rows(self) -> list[dict[str, Any]]:
        """A row for each game, as in `games.csv`."""
        return [
            dict(zip(part, row, strict=True))
            for part in self.columns()
            for row in zip(*part.values(), strict=True)
        ]

    def csv_bytes(self) -> bytes:
        table = io.BytesIO()
        for part in self.columns():
            for name in ("controller", "against"):
                part[name] = [as_cell(part[name][0])] * len(part[name])
            heading = [] if table.tell() else [part]
            table.write(as_bytes(csv_text([*heading, *zip(*part.values(), strict=True)])))
        return table.getvalue()
