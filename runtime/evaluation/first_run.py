"""On the first run, a second process compiles half of an engine into the cache.

Numba compiles one kernel at a time in a process. If the helper fails, nothing is lost but time.
"""

import atexit
import os
import subprocess
import sys
from contextlib import suppress

import warlang.storage.cache as store
from warlang.runtime.native.forks import at_fork
from warlang.runtime.native.stopwatch import as_compiling
from warlang.runtime.worlds.registry import engine_of

HELPERS: dict[str, subprocess.Popen[bytes]] = {}  # by world
at_fork(after_in_child=HELPERS.clear)  # They are the parent's to wait for.


def is_uncompiled(world: str) -> bool:
    return world not in HELPERS and not all(each.is_ready for each in engine_of(world).SERVICES)


def start_helper(world: str) -> None:
    with suppress(OSError):
        store.folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(store.folder(), os.W_OK):
            # With -P, no module in the working folder can stand in for one of ours.
            command, nowhere = [sys.executable, "-P", "-m", __name__, world], subprocess.DEVNULL
            HELPERS[world] = subprocess.Popen(
                command, stdin=nowhere, stdout=nowhere, stderr=nowhere
            )
            atexit.register(HELPERS[world].kill)


def await_helper(world: str) -> None:
    if helper := HELPERS.get(world):
        with as_compiling():
            helper.wait()


if __name__ == "__main__":
    for service in engine_of(sys.argv[1]).SERVICES:
        service.compile()
