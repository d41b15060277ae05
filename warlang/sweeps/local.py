"""Runs a sweep's jobs on this machine, each in a process, so that none waits for Python's lock."""

import os
import signal
import time
from collections.abc import Generator, Sequence
from concurrent.futures import as_completed, wait
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Event, Lock, Thread

from warlang.grammar.problems import WarError
from warlang.runs import names
from warlang.runs.destination import Destination
from warlang.runs.session import RunOptions, run_model
from warlang.runtime.native.interrupts import interrupted_when
from warlang.runtime.native.threads import available_cores
from warlang.sweeps.jobs import Job

SAVING_SECONDS = 1.5  # for runs that are stopped; the checkpoint is the first thing they write
STOP = Event()  # in a worker process: the sweep has ended
AT_WORK = Lock()  # in a worker process: a job has yet to save


def run_locally(
    jobs: Sequence[Job], parent: Path, workers: int | None
) -> Generator[tuple[Job, str | None], None, None]:
    """Yield each job as it ends, with why it failed, if it did.

    If the caller stops early, those under way save and stop too.
    """
    workers = workers or available_cores()
    processes = min(workers, len(jobs))
    if processes == 1:
        for job in jobs:
            yield job, run_job(job, parent, workers)
        return
    # Unlike the standard library's pool, it does not run the user's script again in each process.
    from loky import BrokenProcessPool, ProcessPoolExecutor

    lifeline, held_end = Pipe(duplex=False)
    pool = ProcessPoolExecutor(processes, initializer=stop_with, initargs=(lifeline,))
    waiting = {}
    try:
        for job in jobs:
            future = pool.submit(run_until_stopped, job, parent.absolute(), workers // processes)
            waiting[future] = job
        for future in as_completed(waiting):
            try:
                yield waiting[future], future.result()
            except BrokenProcessPool:
                yield waiting[future], "a worker process died, perhaps for lack of memory"
    finally:
        under_way = [future for future in waiting if not (future.cancel() or future.done())]
        if under_way:
            held_end.close()
            wait(under_way, SAVING_SECONDS)
        pool.shutdown(kill_workers=bool(under_way))
        held_end.close()
        lifeline.close()


def stop_with(lifeline: Connection) -> None:
    """The sweep closes the other end when it stops, and so does its death."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        STOP.set()
        time.sleep(SAVING_SECONDS)  # The pool kills every worker as soon as one has gone.
        with AT_WORK:
            os._exit(0)  # An orderly exit would wait for a thread that is still compiling.

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()


def run_until_stopped(job: Job, parent: Path, workers: int) -> str | None:
    with AT_WORK, interrupted_when(STOP.is_set):
        return run_job(job, parent, workers)


def run_job(job: Job, parent: Path, workers: int) -> str | None:
    destination = Destination(names.RUN_RECORD, parent / job.name, resume=True)
    try:
        if not STOP.is_set():
            options = RunOptions(workers, has_page=job.has_page, stop=STOP)
            run_model(job.model, job.request, destination, options)
    except WarError as error:
        return str(error)
    return None
