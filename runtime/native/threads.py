"""Threads that share the jobs of kernels."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from warlang.runtime.native.forks import RESET_IN_CHILD
from warlang.runtime.native.interrupts import wait_for
from warlang.runtime.native.jobs import MOST_SPINS, QUEUE, UNFINISHED, take_part
from warlang.runtime.native.memory import address_of


def available_cores() -> int:
    """Those that this process may use, which a container's quota or `taskset` can limit."""
    from loky import cpu_count  # It is slow to import, and a single game does not need it.

    return cpu_count()


class Workspaces:
    """The memory that threads work in, one each. The first is the leader's."""

    def __init__(self, owners: list[Any]) -> None:
        """Each owner has an `address`, and keeps alive all that a job reaches from there."""
        self.owners, self.addresses = owners, np.array([each.address for each in owners])


class JobQueue:
    """A QUEUE and its helpers. They keep it alive, and with it all that its last round uses."""

    def __init__(self, helper_spins: int) -> None:
        self.record = np.zeros(1, QUEUE)
        self.record["helper_spins"] = helper_spins
        self.address, self.in_use = address_of(self.record), tuple[Any, ...]()
        self.helpers: list[Future[int]] = []

    def take_part(self, is_leader: bool) -> int:
        return take_part(self.address, is_leader)


class ThreadPool:
    """Its threads are made when first needed. They end with `close`, or with the pool itself."""

    def __init__(self, size: int | None) -> None:
        if size is not None and size < 1:
            raise ValueError(f"`workers` must be at least 1, not {size}")
        self.wanted_size = size
        self.reset()
        RESET_IN_CHILD.add(self)

    def reset(self) -> None:
        self.executor: ThreadPoolExecutor | None = None
        self.queue: JobQueue | None = None

    @cached_property
    def size(self) -> int:
        return self.wanted_size or available_cores()

    @cached_property
    def helper_spins(self) -> int:
        """With too few cores, a helper that spins keeps one from a thread that has work."""
        return MOST_SPINS if self.size == 1 or self.size <= available_cores() else 0

    def close(self) -> None:
        if self.executor:
            self.executor.shutdown(wait=False)
        self.reset()

    def start(self, queue: JobQueue, is_leader: bool) -> Future[int]:
        self.executor = self.executor or ThreadPoolExecutor(self.size, "warlang")
        return self.executor.submit(queue.take_part, is_leader)

    def share(
        self,
        job: Any,
        jobs: range,
        arguments: tuple[Any, ...],
        workspaces: Workspaces,
        threads: int,
        takes_part: bool = True,
    ) -> int:
        """Do a `shared` job for every number from `jobs.start` to `jobs.stop`.

        Threads take `jobs.step` at a time. Return the first that could not be done, or else
        `jobs.stop`. After an exception, helpers may still be at work in the workspaces, which must
        then not be used again. Nor is the queue, as it is put back only after a whole round.
        """
        queue, self.queue = self.queue or JobQueue(self.helper_spins), None
        queue.in_use, numbers = (workspaces, arguments), (jobs.start, jobs.stop, jobs.step)
        if asleep := job(queue.address, workspaces.addresses[:threads], numbers, arguments):
            queue.helpers = [each for each in queue.helpers if not each.done()]
            queue.helpers += [self.start(queue, is_leader=False) for _ in range(asleep)]
        end = queue.take_part(True) if takes_part else wait_for(self.start(queue, is_leader=True))
        if end == UNFINISHED:
            for helper in queue.helpers:
                wait_for(helper)
            end = int(queue.record["end"][0])
        queue.in_use, self.queue = (), queue
        return end
