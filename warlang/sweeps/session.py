"""Starts or resumes a sweep, from a request to the files in its folder."""

import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from functools import partial
from os import PathLike
from pathlib import Path

from attrs import evolve, frozen

from warlang.api.scenario import Scenario
from warlang.compiler.frontend import load_model
from warlang.compiler.model import Overrides
from warlang.evolution.budget import Budget
from warlang.games.values import as_text, as_texts
from warlang.runs.folder import Folder, FolderError, fresh_folder
from warlang.runs.request import Request
from warlang.runs.results import REPORT
from warlang.runs.session import RECORD as RUN_RECORD
from warlang.runs.session import Loader, reloader
from warlang.runtime.evaluation.seeds import fresh_seed
from warlang.sweeps.cluster import run_on_cluster
from warlang.sweeps.jobs import Job, Variations, jobs_of
from warlang.sweeps.local import run_locally
from warlang.sweeps.outcome import Sweep, SweepRun, finished_run
from warlang.views import RENDERERS

RECORD, TABLE = "sweep.json", "results.csv"

Subject = Scenario | str | PathLike[str]


@frozen
class Venue:
    """Where a sweep runs and who hears of it. None of this changes its results."""

    workers: int | None = None
    scheduler: str | None = None
    progress: Callable[[SweepRun, int, int], None] | None = None  # the run, those done, and all
    notify: Callable[[str], None] = lambda _: None
    report: bool = True


def sweep(
    scenarios: Subject | Iterable[Subject],
    *,
    vary: Mapping[str, Iterable[object]] | None = None,
    runs: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    evaluations: int | None = None,
    generations: int | None = None,
    seconds: float | None = None,
    until_win: bool = False,
    method: str | None = None,
    options: Mapping[str, object] | None = None,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    scheduler: str | None = None,
    report: bool = True,
    progress: Callable[[SweepRun, int, int], None] | None = None,
) -> Sweep:
    """Evolve each scenario `runs` times for each combination of the values in `vary`.

    A name in `vary` is an option of the method, a constant, `against` or `method`. Nothing is kept
    on disk unless `out` names a folder.
    """
    if resume and out is None:
        raise ValueError("`resume` needs `out`, the folder of the sweep")
    if any(isinstance(values, str) for values in (vary or {}).values()):
        raise TypeError("each value of `vary` must be a list of values, not one string")
    subjects = [scenarios] if isinstance(scenarios, Scenario | str | PathLike) else scenarios
    loaders = [
        reloader(each.model) if isinstance(each, Scenario) else partial(load_model, Path(each))
        for each in subjects
    ]
    request = Request(
        seed,
        Budget(evaluations, generations, seconds, until_win=until_win),
        Overrides(method=method, options=as_texts(options)),
    )
    texts = {name: list(map(as_text, values)) for name, values in (vary or {}).items()}
    venue = Venue(workers, scheduler, progress, report=report)
    return carry_out(
        loaders, request, texts, runs, None if out is None else Path(out), resume, venue
    )


def carry_out(
    loaders: Sequence[Loader],
    request: Request,
    vary: Variations,
    runs: int | None,
    out: Path | str | None,
    resume: bool,
    venue: Venue,
) -> Sweep:
    """`out` is a folder, or a name for a new one under `runs`, or None to keep nothing."""
    if resume and isinstance(out, Path):
        with Folder(out, RECORD).reading_record() as record:
            if record:
                request = request.continuing(Request.from_json(record))
                vary = vary or {name: list(map(str, each)) for name, each in record["vary"].items()}
                runs = max(runs or 1, int(record["runs"]))  # so that no row of its table is lost
    seed, runs = fresh_seed() if request.seed is None else request.seed, 1 if runs is None else runs
    request = evolve(request, seed=seed)
    jobs = jobs_of(loaders, request, vary, runs)
    if out is None:
        with tempfile.TemporaryDirectory(prefix="warlang-") as scratch:
            done = finished_runs(jobs, Path(scratch), is_kept=False)
            return Sweep(complete(jobs, done, Path(scratch), venue, is_kept=False), seed, None)
    folder = Folder(out if isinstance(out, Path) else fresh_folder(f"{out}-{seed}"), RECORD)
    with folder.locked():
        settings = [job.name for job in jobs if job.repeat == 1]
        take_up(folder, resume, seed, settings)
        for job in jobs:
            folder.drop_links(job.name)
        done = finished_runs(jobs, folder.path, is_kept=True)
        folder.write_record({**request.to_json(), "vary": vary, "runs": runs, "settings": settings})
        result = Sweep(complete(jobs, done, folder.path, venue, is_kept=True), seed, folder.path)
        folder.write(TABLE, result.to_csv())
        if venue.report:
            folder.write(REPORT, RENDERERS["page"](result))
        return result


def take_up(folder: Folder, resume: bool, seed: int, settings: list[str]) -> None:
    another = "choose another folder with `--out`"
    with folder.reading_record() as record:
        if record and not resume:
            hint = f"add `--resume` to go on with it, or {another}"
            raise FolderError(folder.path, "this folder already holds a sweep", hint)
        if record and (record["seed"], record["settings"]) != (seed, settings):
            hint = f"give the same files, `--vary` and `--seed` as before, or {another}"
            raise FolderError(folder.path, "this folder holds a different sweep", hint)
        if not record and (name := folder.holds_any((TABLE, REPORT, RUN_RECORD, *settings))):
            raise FolderError(folder.path, f"a sweep here would overwrite `{name}`", another)


def finished_runs(jobs: Sequence[Job], parent: Path, is_kept: bool) -> dict[Job, SweepRun]:
    return {job: run for job in jobs if (run := finished_run(job, parent / job.name, is_kept))}


def complete(
    jobs: Sequence[Job], done: dict[Job, SweepRun], parent: Path, venue: Venue, is_kept: bool
) -> tuple[SweepRun, ...]:
    """Run the jobs that are not done, and return every run in order."""
    if pending := [job for job in jobs if job not in done]:
        if done:
            venue.notify(f"{len(done)} of {len(jobs)} runs are already finished.")
        if venue.scheduler:
            ended = run_on_cluster(pending, parent, venue.scheduler, venue.notify)
        else:
            ended = run_locally(pending, parent, venue.workers)
        with closing(ended):
            for job in ended:
                done |= finished_runs([job], parent, is_kept)
                if venue.progress:
                    venue.progress(done[job], len(done), len(jobs))
    return tuple(done[job] for job in jobs)
