"""Threads that share the work of kernels."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import cached_property
from typing import TypeVar

from warlang.runtime.native.interrupts import wait_for
from warlang.runtime.native.threads import available_cores

Place = TypeVar("Place")


class Crew:
    """Its threads are made when first needed. They end with `close`, or with the crew itself."""

    def __init__(self, size: int | None) -> None:
        if size is not None and size < 1:
            raise ValueError(f"`workers` must be at least 1, not {size}")
        self.wanted_size = size

    @cached_property
    def size(self) -> int:
        return self.wanted_size or available_cores()

    @cached_property
    def pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.size, "warlang")

    def close(self) -> None:
        if pool := vars(self).pop("pool", None):
            pool.shutdown(wait=False)

    def share(
        self, work: Callable[[Place], None], places: Sequence[Place], *, takes_part: bool = True
    ) -> None:
        """Call `work` on a thread for each place, to claim and do jobs until none is left.

        If the caller `takes_part`, the first place is its own.
        """
        helpers: list[Future[None]] = []
        try:
            for place in places[takes_part:]:
                helpers.append(self.pool.submit(copy_context().run, work, place))
            if takes_part:
                work(places[0])
            for helper in helpers:
                # Once the caller has run out of jobs, a helper that is yet to wake has none.
                if not (takes_part and helper.cancel()):
                    wait_for(helper)
        except BaseException:
            for helper in helpers:
                helper.cancel()
            raise
