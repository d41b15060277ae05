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
from warlang.games.values import as_texts, csv_text
from warlang.runs import names
from warlang.runs.folder import Folder
from warlang.runs.request import Request
from warlang.runs.saving import check_resumable, identity_of, is_finished
from warlang.sweeps import comparison
from warlang.sweeps.jobs import Job
from warlang.views import ShownAsHtml

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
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
        best = {file: max(rivals, key=means) for file, rivals in files.items()}
        return [
            row_of(runs, best[runs[0].file], len(files[runs[0].file])) for runs in self.settings
        ]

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
    return Difference(fmean(ours) - fmean(theirs), comparison.p_value(ours, theirs))


def row_of(runs: Sequence[SweepRun], best: Sequence[SweepRun], settings: int) -> Row:
    first, ratios = runs[0], [run.win_ratio for run in runs]
    p_value, verdict = None, "best" if settings > 1 else ""
    if runs is not best and len(runs) == 1:
        verdict = "needs more runs"
    elif runs is not best:
        p_value = min(1.0, difference(runs, best).p_value * comb(settings, 2))
        finding = "worse" if p_value < comparison.SIGNIFICANCE else "no clear difference"
        verdict = f"{finding} (p = {p_value:.2g})"
    win_ratio, mean_fitness = means(runs)
    middle = median_low(run.first_win or inf for run in runs)
    return Row(
        file=first.file,
        values=first.values,
        runs=len(runs),
        judged_on=first.judged_on,
        win_ratio=win_ratio,
        win_interval=comparison.mean_interval(ratios) if len(runs) > 1 else first.win_interval,
        mean_fitness=mean_fitness,
        median_first_win=None if middle == inf else int(middle),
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
    check_resumable(folder, identity_of(job.model, job.request), job.request.budget)
    with folder.reading_record() as record:
        if not (record and is_finished(record)):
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
        )
        run.row()  # so that a key that it lacks is reported as damage
        return run
