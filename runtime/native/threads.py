"""Threads that share the jobs of kernels."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from warlang.runtime.native.interrupts import wait_for
from warlang.runtime.native.jobs import BOARD, MOST_SPINS, UNFINISHED, take_part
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


class Shift:
    """A board and its helpers. They keep it alive, and with it all that its last round uses."""

    def __init__(self, helper_spins: int) -> None:
        self.board = np.zeros(1, BOARD)
        self.board["helper_spins"] = helper_spins
        self.address, self.in_use = address_of(self.board), tuple[Any, ...]()
        self.helpers: list[Future[int]] = []

    def take_part(self, is_leader: bool) -> int:
        return take_part(self.address, is_leader)


class ThreadPool:
    """Its threads are made when first needed. They end with `close`, or with the crew itself."""

    def __init__(self, size: int | None) -> None:
        if size is not None and size < 1:
            raise ValueError(f"`workers` must be at least 1, not {size}")
        self.wanted_size, self.process = size, os.getpid()

    @cached_property
    def size(self) -> int:
        return self.wanted_size or available_cores()

    @cached_property
    def helper_spins(self) -> int:
        """With too few cores, a helper that spins keeps one from a thread that has work."""
        return MOST_SPINS if self.size == 1 or self.size <= available_cores() else 0

    @cached_property
    def pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.size, "warlang")

    def close(self) -> None:
        if pool := vars(self).pop("pool", None):
            pool.shutdown(wait=False)

    def take_shift(self) -> Shift:
        """`share` puts it back only after a whole round, so an interrupted one is never reused."""
        if self.process != os.getpid():  # A forked process inherits no threads.
            self.process = os.getpid()
            vars(self).pop("pool", None)
            vars(self).pop("shift", None)
        return vars(self).pop("shift", None) or Shift(self.helper_spins)

    def share(
        self,
        job: Any,
        jobs: range,
        arguments: tuple[Any, ...],
        places: Workspaces,
        thread_count: int,
        takes_part: bool = True,
    ) -> int:
        """Do a `shared` job for every number from `jobs.start` to `jobs.stop`.

        Threads take `jobs.step` at a time. Return the first that could not be done, or else
        `jobs.stop`. After an exception, helpers may still be at work in the places, which must
        then not be used again.
        """
        shift = self.take_shift()
        shift.in_use, numbers = (places, arguments), (jobs.start, jobs.stop, jobs.step)
        if asleep := job(shift.address, places.addresses[:thread_count], numbers, arguments):
            shift.helpers = [each for each in shift.helpers if not each.done()]
            shift.helpers += [self.pool.submit(shift.take_part, False) for _ in range(asleep)]
        if takes_part:
            end = take_part(shift.address, True)
        else:
            end = wait_for(self.pool.submit(shift.take_part, True))
        if end == UNFINISHED:
            for helper in shift.helpers:
                wait_for(helper)
            end = int(shift.board["end"][0])
        shift.in_use, self.shift = (), shift
        return end
