"""Times work without the compiling that it happens to set off."""

import time
from contextlib import AbstractContextManager
from typing import Self

from numba.core import event

COMPILER_LOCK = "numba:compiler_lock"


def as_compiling() -> AbstractContextManager[None]:
    """No stopwatch counts this block."""
    return event.trigger_event(COMPILER_LOCK)


class Stopwatch(event.TimingListener):  # type: ignore[misc]
    """Seconds since it was made, less those that its `with` block spent compiling or loading."""

    def __init__(self) -> None:
        super().__init__()
        self.began = time.perf_counter()

    def __enter__(self) -> Self:
        event.register(COMPILER_LOCK, self)
        return self

    def __exit__(self, *_: object) -> None:
        event.unregister(COMPILER_LOCK, self)

    @property
    def compiling(self) -> float:
        return self.duration if self.done else 0.0

    def read(self) -> float:
        """Another thread may read it while this one compiles, and it then stands still."""
        now: float = self._ts if self._depth else time.perf_counter()
        return now - self.began - self.compiling
