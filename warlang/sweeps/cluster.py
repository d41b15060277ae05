"""Runs a sweep's jobs on a Dask cluster, which needs to share no disk with us."""

import json
import tempfile
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from warlang.compiler.frontend import model_from_text
from warlang.compiler.scenarios import joined
from warlang.evolution.cluster import WORKERS_DIED, check_version, connect_and_wait
from warlang.runs import names
from warlang.runs.destination import Destination
from warlang.runs.folder import Folder
from warlang.runs.request import Request
from warlang.runs.saving import save_result
from warlang.runs.scenarios import resolved_files, write_resolved
from warlang.runs.session import FILES, RunOptions, run_model
from warlang.sweeps.jobs import Job
from warlang.version import VERSION

if TYPE_CHECKING:
    from distributed import Client


Files = Mapping[str, bytes]


def run_on_cluster(
    jobs: Sequence[Job], parent: Path, scheduler: str
) -> Generator[tuple[Job, str | None], None, None]:
    """Yield each job as it ends, with why it failed, if it did.

    Dask gives the job of a worker that dies to another, a few times. It also blames the jobs that
    were only queued on that worker, so each that it gives up on has one more try alone.
    """
    with connect_and_wait(scheduler) as client:
        suspects = []
        for job, failure in run_together(client, jobs, parent):
            if failure is WORKERS_DIED:
                suspects.append(job)
            else:
                yield job, failure
        for job in suspects:
            yield from run_together(client, [job], parent)


def run_together(
    client: "Client", jobs: Sequence[Job], parent: Path
) -> Iterator[tuple[Job, str | None]]:
    from distributed import KilledWorker, as_completed

    waiting = {}
    for job in jobs:
        arguments = *job_as_data(job, parent / job.name), job.has_page
        waiting[client.submit(run_job, *arguments, pure=False)] = job
    for future in as_completed(list(waiting), loop=client.loop):
        job, failure = waiting.pop(future), None
        try:
            store(job, future.result(), parent / job.name)
        except KilledWorker:
            failure = WORKERS_DIED
        except Exception as error:
            failure = str(error) or repr(error)
        future.release()
        yield job, failure


def job_as_data(job: Job, path: Path) -> tuple[str, str, dict[str, str], dict[str, Any], Files]:
    """Plain data. A run that has begun takes its checkpoint along."""
    begun = pack(path, (names.CHECKPOINT, names.RUN_RECORD))
    return VERSION, job.model.name, resolved_files(job.model), job.request.to_json(), begun


def run_job(
    version: str,
    name: str,
    sources: Mapping[str, str],
    request: dict[str, Any],
    begun: Files,
    has_page: bool,
) -> Files:
    """This is what a Dask worker runs."""
    check_version(version)
    with tempfile.TemporaryDirectory(prefix="warlang-") as scratch:
        folder = Folder(Path(scratch), names.RUN_RECORD)
        for file, content in begun.items():
            folder.write(file, content)
        for file, text in sources.items():
            folder.write(f"given/{file}", text)
        model = joined(model_from_text(sources[names.RESOLVED], name, folder.path / "given"))
        destination = Destination(folder.record, folder.path, resume=True)
        options = RunOptions(workers=1, has_page=has_page)
        run_model(model, Request.from_json(request), destination, options)
        return pack(folder.path, [*folder.own_files(), names.CHECKPOINT, folder.record])


def pack(path: Path, files: Iterable[str]) -> Files:
    return {name: (path / name).read_bytes() for name in files if (path / name).is_file()}


def store(job: Job, returned: Files, path: Path) -> None:
    files = dict(returned)
    record = json.loads(files.pop(names.RUN_RECORD))
    result = record.pop("result") | {"out": str(path)}
    del record["files"]
    with Destination(names.RUN_RECORD, path, resume=True).claimed(record["seed"], FILES) as folder:
        folder.update_record(**record | {"finished": False})
        write_resolved(folder, job.model)
        if checkpoint := files.pop(names.CHECKPOINT, None):
            folder.write(names.CHECKPOINT, checkpoint)
        save_result(folder, files, result)
