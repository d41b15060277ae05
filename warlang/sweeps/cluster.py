"""Runs a sweep's jobs on a Dask cluster, which needs to share no disk with us."""

import gc
import json
import tempfile
from collections.abc import Callable, Generator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from warlang.compiler.frontend import model_from_text
from warlang.compiler.genetics.writer import scenario_text
from warlang.grammar.errors.problems import WarError
from warlang.runs.folder import Folder
from warlang.runs.request import Request
from warlang.runs.results import TACTIC_FILES, WINNER
from warlang.runs.session import CHECKPOINT, FILES, RECORD, Manner, carry_out
from warlang.sweeps.jobs import Job
from warlang.version import VERSION

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10
# The record comes last, because it is what marks a run as finished.
RUN_FILES = (*FILES, *TACTIC_FILES, RECORD)

Files = Mapping[str, bytes]


def connect(scheduler: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        hint = 'hint: install it with `pip install "warlang[dask]"`'
        raise WarError(f"`--scheduler` needs Dask\n{hint}") from None
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        reason = str(error)
    # If the half-made client lasts until Python exits, closing it hangs and prints a traceback.
    gc.collect()
    raise WarError(f"cannot reach a Dask scheduler at `{scheduler}`: {reason}")


def run_on_cluster(
    jobs: Sequence[Job], parent: Path, scheduler: str, notify: Callable[[str], None]
) -> Generator[Job, None, None]:
    """Yield each job as it ends. Dask gives the job of a worker that dies to another."""
    with connect(scheduler) as client:
        from distributed import as_completed

        if not client.nthreads():
            notify(f"The scheduler has no workers yet. Start some with `dask worker {scheduler}`.")
        waiting = {
            client.submit(run_job, *parcel(job, parent / job.name), pure=False): job for job in jobs
        }
        for future in as_completed(list(waiting), loop=client.loop):
            job = waiting.pop(future)
            try:
                files = future.result()
            except Exception as error:
                hint = "hint: finished runs are saved; go on with `--resume`"
                message = f"run {job.name} failed on the cluster: {error!r}\n{hint}"
                raise WarError(message) from error
            future.release()
            unpack(files, Folder(parent / job.name, RECORD))
            yield job


def parcel(job: Job, path: Path) -> tuple[str, str, str, dict[str, Any], Files]:
    """Plain data. A run that has begun takes its checkpoint along."""
    source = scenario_text(job.model)
    return VERSION, job.model.name, source, job.request.to_json(), pack(path, (CHECKPOINT, RECORD))


def run_job(version: str, name: str, source: str, request: dict[str, Any], files: Files) -> Files:
    """This is what a Dask worker runs."""
    if version != VERSION:
        raise WarError(f"the worker has warlang {VERSION}, but the sweep has {version}")
    model = model_from_text(source, name)
    with tempfile.TemporaryDirectory(prefix="warlang-") as scratch:
        path = Path(scratch)
        unpack(files, Folder(path, RECORD))
        manner = Manner(workers=1, report=False)
        carry_out(lambda _: model, Request.from_json(request), path, True, manner)
        return pack(path, RUN_FILES)


def pack(path: Path, names: Sequence[str]) -> Files:
    return {name: (path / name).read_bytes() for name in names if (path / name).is_file()}


def unpack(files: Files, folder: Folder) -> None:
    with folder.locked():
        if RECORD in files and not (folder.path / RECORD).exists():
            # Files without a record would look like someone else's, if we were killed among them.
            record = json.loads(files[RECORD])
            folder.write_record({name: record[name] for name in record if name != "result"})
        for name in RUN_FILES:
            if name in files:
                folder.write(name, files[name])
            elif name in (WINNER, *TACTIC_FILES):
                folder.remove(name)
