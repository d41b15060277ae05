"""The result of a sweep, as read back from the folders of its runs."""

import io
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from math import comb, inf
from pathlib import Path
from statistics import fmean, median_low
from typing import Any, overload

import numpy as np
from attrs import field, frozen

from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.evolution.checkpoint import FORMAT
from warlang.games.values import as_texts, csv_text
from warlang.runs import names
from warlang.runs.folder import Folder
from warlang.runs.request import Request
from warlang.runs.saving import check_resumable
from warlang.sweeps import comparison
from warlang.sweeps.jobs import Job
from warlang.views import ShownAsHtml

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
SPENT = ("evaluations", "simulated", "finishing_games", "seconds")
# Of a run's summary, these would count wins in other ways, so tables leave them out.
OTHER_COUNTS = ("winner", "reason", "loss_ratio", "test_win_ratio", "test_win_interval")


@frozen(eq=False)
class SweepRun:
    """Its wins are those of its result's held-out games, or if it has none, its training games."""

    file: str
    values: Mapping[str, str]  # those that were varied
    setting: int  # the number of this file and these values
    repeat: int
    seed: int
    side: str  # the one that evolved
    judged_on: str  # "held-out" or "training"
    games: int  # that judge it
    win_ratio: float
    win_interval: tuple[float, float] | None  # of held-out games
    judged_fitness: float  # in the same games
    fitness: float  # in training
    winner: str | None  # of the game as stated
    first_win: int | None
    summary: Mapping[str, Any] = field(repr=False)  # as for `warc evolve --json`
    source: str = field(repr=False)  # its `best.war`
    history: np.recarray = field(repr=False)
    out: Path | None
    is_outdated: bool = False  # an earlier release played its games

    def spent(self, name: str) -> float:
        return float(self.summary.get(name) or 0)

    def row(self) -> dict[str, Any]:
        low, high = self.win_interval or (None, None)
        own = {
            "run": self.repeat,
            "seed": self.seed,
            "judged_on": self.judged_on,
            "win_ratio": self.win_ratio,
            "win_low": low,
            "win_high": high,
            "training_win_ratio": self.summary["win_ratio"],
        }
        own |= {
            name: value
            for name, value in self.summary.items()
            if name not in (*own, *OTHER_COUNTS) and not isinstance(value, list | dict)
        }
        # A constant with the name of a figure is renamed. A varied `method` replaces the
        # summary's, since it states its options too.
        varied = {
            f"varied_{name}" if name in (*own, "file") and name != "method" else name: value
            for name, value in self.typed_values().items()
        }
        figures = {name: value for name, value in own.items() if name not in varied}
        return {"file": self.file} | varied | figures

    def typed_values(self) -> dict[str, object]:
        return {name: number_or_text(value) for name, value in self.values.items()}

    def to_json(self) -> dict[str, Any]:
        row = self.row()
        rest = {name: value for name, value in self.summary.items() if name not in row}
        return row | rest | {"values": self.typed_values()}


@frozen
class Row:
    """The runs of one setting. Its figures are means over them, of the games that judge each."""

    file: str
    values: Mapping[str, str]
    runs: int
    judged_on: str
    win_ratio: float
    win_interval: tuple[float, float] | None  # over the runs, or for a lone run over its games
    mean_fitness: float
    median_first_win: int | None  # in evaluations, if at least half of the runs found a winner
    spent: Mapping[str, float]  # by each of SPENT
    # Against the best setting of its file, allowing for all the pairs among which that was picked.
    p_value: float | None
    verdict: str  # the same in words


@frozen
class Difference:
    win_ratio: float  # the first setting's, less the second's
    p_value: float

    @property
    def is_significant(self) -> bool:
        return self.p_value < comparison.SIGNIFICANCE


@frozen(eq=False)
class Sweep(ShownAsHtml, Sequence[SweepRun]):
    runs: tuple[SweepRun, ...]
    seed: int
    out: Path | None

    @overload
    def __getitem__(self, index: int) -> SweepRun: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[SweepRun]: ...
    def __getitem__(self, index: int | slice) -> SweepRun | Sequence[SweepRun]:
        return self.runs[index]

    def __len__(self) -> int:
        return len(self.runs)

    @cached_property
    def settings(self) -> list[list[SweepRun]]:
        """The runs of each setting."""
        groups: dict[int, list[SweepRun]] = {}
        for run in self.runs:
            groups.setdefault(run.setting, []).append(run)
        return [groups[setting] for setting in sorted(groups)]

    def table(self) -> list[Row]:
        """A row for each setting."""
        return list(self._table)

    @cached_property
    def _table(self) -> list[Row]:
        files: dict[str, list[list[SweepRun]]] = {}
        for runs in self.settings:
            files.setdefault(runs[0].file, []).append(runs)
        rows = {
            runs[0].setting: row_of(runs, *judged)
            for rivals in files.values()
            for runs, judged in zip(rivals, verdicts(rivals), strict=True)
        }
        return [rows[setting] for setting in sorted(rows)]

    def compare(self, first: Mapping[str, object], second: Mapping[str, object]) -> Difference:
        """Two settings, each named by enough of its values, and by `file` if there are several."""
        return difference(self._setting(first), self._setting(second))

    def _setting(self, values: Mapping[str, object]) -> list[SweepRun]:
        wanted = as_texts(values).items()
        found = [r for r in self.settings if wanted <= {"file": r[0].file, **r[0].values}.items()]
        if len(found) != 1:
            raise ValueError(f"{dict(values)} fits {len(found)} settings of this sweep, not one")
        return found[0]

    def rows(self) -> list[dict[str, Any]]:
        """A row for each run, all with the same keys."""
        rows = [run.row() for run in self.runs]
        varied = (name for run in self.runs for name in run.values if name in run.row())
        blank = dict.fromkeys(["file", *varied, *(name for row in rows for name in row)])
        return [blank | row for row in rows]

    def to_csv(self) -> str:
        rows = self.rows()
        return csv_text([*rows[:1], *(map(as_cell, row.values()) for row in rows)])


def means(runs: Sequence[SweepRun]) -> tuple[float, float]:
    return fmean(run.win_ratio for run in runs), fmean(run.judged_fitness for run in runs)


def difference(first: Sequence[SweepRun], second: Sequence[SweepRun]) -> Difference:
    ours, theirs = ([run.win_ratio for run in runs] for runs in (first, second))
    games = min(run.games for run in (*first, *second))
    return Difference(fmean(ours) - fmean(theirs), comparison.p_value(ours, theirs, games))


def verdicts(rivals: Sequence[Sequence[SweepRun]]) -> list[tuple[float | None, str]]:
    """The p of each of a file's settings against the highest, and the same in words."""
    top, found = max(rivals, key=means), list[tuple[float | None, str]]()
    if len(rivals) == 1 or len(top) == 1:
        others = "highest" * (len(rivals) > 1), "needs more runs"
        return [(None, others[runs is not top]) for runs in rivals]
    for runs in rivals:
        p_value = min(1.0, difference(runs, top).p_value * comb(len(rivals), 2))
        finding = "worse" if p_value < comparison.SIGNIFICANCE else "no clear difference"
        figure = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
        found.append((p_value, f"{finding} ({figure})"))
    is_clear = sum(words.startswith("worse") for _, words in found) == len(rivals) - 1
    found[rivals.index(top)] = None, "best" if is_clear else "highest, but not clearly best"
    return found


def row_of(runs: Sequence[SweepRun], p_value: float | None, verdict: str) -> Row:
    first, ratios = runs[0], [run.win_ratio for run in runs]
    interval = comparison.mean_interval(ratios, min(run.games for run in runs))
    win_ratio, mean_fitness = means(runs)
    middle = median_low(run.first_win or inf for run in runs)
    return Row(
        file=first.file,
        values=first.values,
        runs=len(runs),
        judged_on=" or ".join(sorted({run.judged_on for run in runs})),
        win_ratio=win_ratio,
        win_interval=interval if len(runs) > 1 else first.win_interval,
        mean_fitness=mean_fitness,
        median_first_win=None if middle == inf else int(middle),
        spent={name: fmean(run.spent(name) for run in runs) for name in SPENT},
        p_value=p_value,
        verdict=verdict,
    )


def number_or_text(text: str) -> object:
    with suppress(ValueError):
        if isinstance(value := json.loads(text, parse_constant=str), int | float):
            return value
    return text


def as_cell(value: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def finished_run(job: Job, path: Path) -> SweepRun | None:
    """What the job's folder holds, if the job has run to the end of its present budget."""
    assert job.request.seed is not None
    folder = Folder(path, names.RUN_RECORD)
    check_resumable(folder, job.model, job.request)
    with folder.reading_record() as record:
        if not (record and record["finished"]):
            return None
        source, history = folder.read_own(names.BEST), folder.read_own(names.HISTORY)
        if Request.from_json(record).budget != job.request.budget or not (source and history):
            return None
        summary = {**record["result"], "out": str(path)}
        low, high = summary.get("test_win_interval", (0, 0))
        is_tested = low < high  # Where nothing is random, every game is a training game.
        table = np.genfromtxt(io.BytesIO(history), None, delimiter=",", names=True, ndmin=1)
        run = SweepRun(
            file=job.model.name,
            values=job.values,
            setting=job.setting,
            repeat=job.repeat,
            seed=job.request.seed,
            side=job.model.setup.sides[plan_of(job.model).side],
            judged_on="held-out" if is_tested else "training",
            games=max(1, int(summary.get("test_games" if is_tested else "training_games", 1))),
            win_ratio=float(summary["test_win_ratio" if is_tested else "win_ratio"]),
            win_interval=(float(low), float(high)) if is_tested else None,
            judged_fitness=float(summary["test_fitness" if is_tested else "fitness"]),
            fitness=float(summary["fitness"]),
            winner=summary["winner"],
            first_win=summary["first_win"] and int(summary["first_win"]),
            summary=summary,
            source=source.decode(),
            history=table.view(np.recarray),
            out=path,
            is_outdated=record["format"] < FORMAT,
        )
        # So that a key that it lacks, or that is no number, is reported as damage.
        run.row(), [run.spent(name) for name in SPENT]
        if not 0 <= run.win_ratio <= 1:
            raise ValueError("its win ratio is impossible")
        return run
