"""The result of a sweep, as read back from the folders of its runs."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean, median_low
from typing import Any, overload

import numpy as np
from attrs import field, frozen

from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.evolution.tally import HISTORY
from warlang.runs import results
from warlang.runs.folder import Folder
from warlang.runs.session import RECORD, check_identity, identity_of
from warlang.sweeps.jobs import Job
from warlang.views import ShownAsHtml

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@frozen(eq=False)
class SweepRun:
    file: str
    values: Mapping[str, str]  # those that were varied
    setting: int  # the number of this file and these values
    repeat: int
    seed: int
    side: str  # the one that evolved
    fitness: float
    winner: str | None
    first_win: int | None
    summary: Mapping[str, Any] = field(repr=False)  # as for `warc evolve --json`
    source: str = field(repr=False)  # its `best.war`
    history: np.recarray = field(repr=False)
    out: Path | None

    def to_json(self) -> dict[str, Any]:
        values = {name: number_or_text(value) for name, value in self.values.items()}
        return {**values, "file": self.file, "run": self.repeat, **self.summary, "values": values}


@frozen
class Row:
    """The runs of one setting. One is a win, or a loss, if most of its training games are."""

    file: str
    values: Mapping[str, str]
    runs: int
    wins: int
    draws: int
    losses: int
    mean_fitness: float
    median_first_win: int | None  # in evaluations, if at least half of the runs found a winner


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

    def table(self) -> list[Row]:
        groups: dict[int, list[SweepRun]] = {}
        for run in self.runs:
            groups.setdefault(run.setting, []).append(run)
        return [row_of(groups[setting]) for setting in sorted(groups)]

    def to_csv(self) -> str:
        lines = [run.to_json() for run in self.runs]
        columns = list(dict.fromkeys(name for line in lines for name in line if name != "values"))
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        writer.writerows([columns, *([as_cell(line.get(c)) for c in columns] for line in lines)])
        return text.getvalue()


def row_of(runs: Sequence[SweepRun]) -> Row:
    wins, losses = (
        sum(run.summary[key] > 0.5 for run in runs) for key in ("win_ratio", "loss_ratio")
    )
    middle = median_low(run.first_win or np.inf for run in runs)
    return Row(
        runs[0].file, runs[0].values, len(runs), wins, len(runs) - wins - losses, losses,
        fmean(run.fitness for run in runs), None if middle == np.inf else int(middle),
    )  # fmt: skip


def number_or_text(text: str) -> object:
    with suppress(ValueError):
        return json.loads(text, parse_constant=str)
    return text


def as_cell(value: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def finished_run(job: Job, path: Path, is_kept: bool) -> SweepRun | None:
    """What the job's folder holds, if the job has run to the end of its present budget."""
    assert job.request.seed is not None
    folder = Folder(path, RECORD)
    check_identity(folder, identity_of(job.model, job.request.seed))
    with folder.reading_record() as record:
        if not record or "result" not in record or record["result"]["ending"] == "interrupted":
            return None
        is_whole = all((path / name).is_file() for name in (results.BEST, results.HISTORY))
        if record["budget"] != job.request.to_json()["budget"] or not is_whole:
            return None
        summary = {**record["result"], "out": str(path) if is_kept else None}
        history = np.loadtxt(path / results.HISTORY, HISTORY, delimiter=",", skiprows=1, ndmin=1)
        return SweepRun(
            file=job.model.name,
            values=job.values,
            setting=job.setting,
            repeat=job.repeat,
            seed=job.request.seed,
            side=job.model.setup.sides[plan_of(job.model).side],
            fitness=float(summary["fitness"]),
            winner=summary["winner"],
            first_win=summary["first_win"] and int(summary["first_win"]),
            summary=summary,
            source=(path / results.BEST).read_text("utf-8"),
            history=history.view(np.recarray),
            out=path if is_kept else None,
        )
