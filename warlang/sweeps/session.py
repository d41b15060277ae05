"""Starts or resumes a sweep, from a request to the files in its folder."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from attrs import evolve, frozen

from warlang.compiler.wording import plural
from warlang.grammar.problems import WarError
from warlang.runs import names
from warlang.runs.destination import ANOTHER_FOLDER, Destination, completed
from warlang.runs.folder import FolderError, log
from warlang.runs.request import Loader, Request, refuse_ignored_options
from warlang.storage.files import as_bytes
from warlang.sweeps.cluster import run_on_cluster
from warlang.sweeps.jobs import MOST_PAGES, Job, jobs_of, with_stored_seeds
from warlang.sweeps.local import run_locally
from warlang.sweeps.outcome import Sweep, SweepRun, finished_run
from warlang.sweeps.settings import Variations, method_of
from warlang.views import RENDERERS

MOST_FAILURES_LISTED = 5


@frozen
class SweepOptions:
    """None of these changes a sweep's results."""

    workers: int | None = None
    scheduler: str | None = None
    progress: Callable[[SweepRun, int, int], None] | None = None  # the run, those done, and all
    has_page: bool = False


def run_sweep(
    loaders: Sequence[Loader],
    request: Request,
    vary: Variations,
    runs: int | None,
    destination: Destination | None,
    options: SweepOptions,
) -> Sweep:
    """With no destination, nothing is kept."""
    if destination is None:
        with tempfile.TemporaryDirectory(prefix="warlang-") as scratch:
            destination = Destination(names.SWEEP_RECORD, Path(scratch))
            kept = run_sweep(
                loaders, request, vary, runs, destination, evolve(options, has_page=False)
            )
        unkept = [evolve(run, out=None, summary={**run.summary, "out": None}) for run in kept]
        return Sweep(tuple(unkept), kept.seed, None)
    asked = {*request.overrides.options, *vary}
    asked |= {name for text in vary.get("method", ()) for name in method_of(text)[1]}
    request, seed = completed(request, destination)
    runs = 1 if runs is None else runs
    with destination.reading_earlier() as record:
        if record:
            stored = {name: list(map(str, each)) for name, each in record["vary"].items()}
            if not all(stored.values()) or int(record["runs"]) < 1:
                raise ValueError("it has no runs")
            vary, asked = vary or stored, asked - stored.keys()
            runs = max(runs, int(record["runs"]))  # so that no row of its table is lost
    jobs = jobs_of(loaders, request, vary, runs, MOST_PAGES if options.has_page else 0)
    for job in jobs[: len(jobs) // runs]:
        refuse_ignored_options(job.model, asked)
    settings = [job.name for job in jobs if job.repeat == 1]
    with destination.claimed(seed, (names.TABLE, names.REPORT, *settings)) as folder:
        with folder.reading_record() as record:
            if record and (record["seed"], record["settings"]) != (seed, settings):
                hint = f"give the same files, `--vary` and `--seed` as before, or {ANOTHER_FOLDER}"
                raise FolderError(folder.path, "this folder holds a different sweep", hint)
        for job in jobs:
            folder.drop_link(job.name)
        jobs = with_stored_seeds(jobs, folder.path)
        # This refuses a run that cannot go on, before the record has changed.
        done = {job: run for job in jobs if (run := finished_run(job, folder.path / job.name))}
        folder.update_record(**request.to_json(), vary=vary, runs=runs, settings=settings)
        if len(done) < len(jobs) or len({run.is_outdated for run in done.values()}) > 1:
            # No table may compare results of today's games with those of an earlier release's.
            done = {job: run for job, run in done.items() if not run.is_outdated}
            folder.publish({})  # The table and the page are about to be out of date.
            run_the_rest(jobs, done, folder.path, options)
        sweep = Sweep(tuple(done[job] for job in jobs), seed, folder.path)
        table = as_bytes(sweep.to_csv())
        is_unchanged = folder.read_own(names.TABLE) == table
        folder.publish({names.TABLE: table}, keep=[names.REPORT] * is_unchanged)
        if options.has_page:
            folder.publish({names.REPORT: RENDERERS["page"](sweep)}, keep=[names.TABLE])
        return sweep


def run_the_rest(
    jobs: Sequence[Job], done: dict[Job, SweepRun], parent: Path, options: SweepOptions
) -> None:
    """Add each job's run to `done`. One that fails does not stop the others."""
    pending, failures = [job for job in jobs if job not in done], []
    if done:
        log.warning("%d of %d runs are already finished.", len(done), len(jobs))
    if options.scheduler:
        ended = run_on_cluster(pending, parent, options.scheduler)
    else:
        ended = run_locally(pending, parent, options.workers)
    with closing(ended):
        for job, failure in ended:
            if failure or not (run := finished_run(job, parent / job.name)):
                failures.append(f"{job.name}: {failure or 'its files have changed'}")
                continue
            done[job] = run
            if options.progress:
                options.progress(run, len(done), len(jobs))
    if failures:
        lines = [
            f"{len(failures):,} of {plural(len(jobs), 'run')} failed",
            *sorted(failures)[:MOST_FAILURES_LISTED],
            "hint: the others are saved, and `--resume` tries only these again",
        ]
        raise WarError("\n".join(lines))
