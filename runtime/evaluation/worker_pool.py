"""The threads and workers that play one scenario's games, in whatever lineups."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from threading import RLock
from typing import Any

from warlang.runtime.evaluation.first_run import is_uncompiled, start_helper
from warlang.runtime.evaluation.lineup import Code
from warlang.runtime.evaluation.worker import Worker, more_room
from warlang.runtime.native.forks import RESET_IN_CHILD
from warlang.runtime.native.interrupts import Cancelling, may_play_here
from warlang.runtime.native.threads import ThreadPool, Workspaces
from warlang.runtime.worlds.setup import Setup

FIRST_ROOM = 1024
SECONDS_PER_THREAD = 10e-6  # the least work for which another thread is worth its overhead


class WorkerPool:
    """Workers are made when first needed. They are worth keeping for their caches of paths."""

    def __init__(self, setup: Setup, code: Code, size: int | None, shortcuts: bool = True) -> None:
        self.setup, self.code, self.shortcuts = setup, code, shortcuts
        self.threads, self.room = ThreadPool(size), FIRST_ROOM
        self.game_seconds = 1.0  # as last measured
        self.reset()
        RESET_IN_CHILD.add(self)

    def reset(self) -> None:
        self.workspaces = Workspaces([])
        self.turn = RLock()  # callers on several threads take turns

    def __reduce__(self) -> tuple[Any, ...]:
        return WorkerPool, (self.setup, self.code, self.threads.wanted_size, self.shortcuts)

    def start_compiling(self) -> None:
        if is_uncompiled(self.setup.world) and self.threads.size > 1:
            start_helper(self.setup.world)

    def new_worker(self) -> Worker:
        return Worker(self.setup, self.code, self.shortcuts, self.room)

    def worker(self, number: int = 0) -> Worker:
        with self.turn:
            while len(self.workspaces.owners) <= number:
                self.workspaces = Workspaces([*self.workspaces.owners, self.new_worker()])
            worker: Worker = self.workspaces.owners[number]
            return worker

    @contextmanager
    def borrowed_worker(self) -> Iterator[Worker]:
        """The one that plays a lone job, for a block that changes it and then changes it back.

        If Ctrl-C ends the block halfway, no later game may be played in it.
        """
        with self.turn:
            try:
                yield self.worker()
            except BaseException:
                self.abandon()
                raise

    def share(self, job: Any, arguments: tuple[Any, ...], jobs: int, games: int) -> None:
        """Do a `shared` job in the workers' workspaces, which play `games` games in all."""
        if not games:
            return
        with self.turn:
            worthwhile = max(1, int(games * self.game_seconds / SECONDS_PER_THREAD))
            threads, done = min(worthwhile, jobs, self.threads.size), 0
            if threads > len(self.workspaces.owners):
                self.worker(threads - 1)
            cancelled, takes_part = self.workspaces.owners[0].cancelled, may_play_here()
            began = time.perf_counter()
            try:
                while True:
                    with Cancelling(cancelled) if takes_part else nullcontext():
                        done = self.threads.share(
                            job, range(done, jobs), arguments, self.workspaces, threads, takes_part
                        )
                    if done == jobs or cancelled[0]:
                        break
                    self.make_room()
            except BaseException:
                self.abandon()
                raise
            self.game_seconds = (time.perf_counter() - began) * threads / games

    def make_room(self) -> None:
        """Every worker gets the same room, so that a job fits in all of them or in none."""
        workers = self.workspaces.owners
        self.room = more_room(workers)
        for worker in workers:
            worker.make_room(self.room)
        self.workspaces = Workspaces(workers)

    def abandon(self) -> None:
        # The helpers keep these workers alive for as long as they take to notice.
        abandoned, self.workspaces = self.workspaces.owners, Workspaces([])
        for worker in abandoned:
            worker.cancelled.fill(1)
