"""Runs a sweep's jobs on this machine. Games release the GIL, so threads fill every core."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextvars import copy_context
from pathlib import Path
from threading import Event

from warlang.runs.session import Manner, carry_out
from warlang.runtime.native.threads import available_cores
from warlang.sweeps.jobs import Job


def run_locally(
    jobs: Sequence[Job], parent: Path, workers: int | None
) -> Generator[Job, None, None]:
    """Yield each job as it ends. If the caller stops early, those under way save and stop too."""
    workers = workers or available_cores()
    manner = Manner(workers=max(1, workers // len(jobs)), report=False, stop=Event())

    def run(job: Job) -> Job:
        carry_out(lambda _: job.model, job.request, parent / job.name, True, manner)
        return job

    pool = ThreadPoolExecutor(workers)
    try:
        for future in as_completed([pool.submit(copy_context().run, run, job) for job in jobs]):
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        manner.stop.set()
        pool.shutdown()
