"""How Ctrl-C reaches machine code.

Python hears it only on the main thread, and only between calls to machine code. So that thread
either waits for others, and abandons them when it is interrupted, or plays under `Cancelling`.
"""

import os
import select
import signal
import socket
import time
from _signal import SIGINT, getsignal  # `signal`'s own raises and catches an error at each call
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import cache
from threading import Lock, Thread, get_ident, main_thread
from typing import Any, TypeVar

import numpy as np

from warlang.runtime.native.forks import at_fork

Result = TypeVar("Result")
WAKE_SECONDS = 0.1
NO_FILE = -1
CONDITIONS: ContextVar[tuple["StopCondition", ...]] = ContextVar("stop_conditions", default=())
HANDLER_RAISES = ContextVar("handler_raises", default=False)


def is_main_thread() -> bool:
    return get_ident() == main_thread().ident


class StopCondition:
    """A reason to stop. Once it holds, it must go on holding."""

    def __init__(self, holds: Callable[[], bool]) -> None:
        self.holds, self.is_watched = holds, True
        self.flags: tuple[np.ndarray, ...] = ()  # of the games in hand

    def watch(self) -> None:
        while self.is_watched:
            for flag in self.flags if self.holds() else ():
                flag.fill(1)
            time.sleep(WAKE_SECONDS)


@contextmanager
def interrupted_when(should_stop: Callable[[], bool]) -> Iterator[None]:
    """In this block games and compiling end, as by Ctrl-C, once `should_stop`."""
    condition = StopCondition(should_stop)
    token = CONDITIONS.set((*CONDITIONS.get(), condition))
    try:
        Thread(target=condition.watch, name="warlang-stop", daemon=True).start()
        yield
    finally:
        condition.is_watched = False
        CONDITIONS.reset(token)


def raise_if_stopped() -> None:
    for condition in CONDITIONS.get():
        if condition.holds():
            raise KeyboardInterrupt


def wait_for(future: Future[Result]) -> Result:
    """A wait without end would not hear Ctrl-C on Windows, or in a notebook."""
    while True:
        raise_if_stopped()
        if wait([future], WAKE_SECONDS).done:
            return future.result()


def off_main_thread(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call it where Ctrl-C cannot break into it. If the caller is interrupted, it runs on."""
    if not is_main_thread():
        return function(*arguments)
    pool = ThreadPoolExecutor(1, "warlang")
    try:
        return wait_for(pool.submit(copy_context().run, function, *arguments))
    finally:
        pool.shutdown(wait=False)


def may_play_here() -> bool:
    """Whether `Cancelling` can stop this thread's games whenever it should, and only then."""
    # With no handler, as in a background job, Python never hears of Ctrl-C.
    is_unheard = not (is_main_thread() and callable(getsignal(SIGINT)))
    return is_unheard or HANDLER_RAISES.get() or has_default_handler()


def has_default_handler() -> bool:
    return getsignal(SIGINT) is signal.default_int_handler


@contextmanager
def handling_ctrl_c(handler: Callable[..., None]) -> Iterator[None]:
    """Install the handler, unless the program has its own. During a game it must raise."""
    if not is_main_thread() or not has_default_handler():
        yield
        return
    token = HANDLER_RAISES.set(True)
    try:
        signal.signal(signal.SIGINT, handler)
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        HANDLER_RAISES.reset(token)


class Listener:
    """A thread that reads the numbers of signals as they arrive, while the main one is busy."""

    def __init__(self) -> None:
        self.inbox, self.outbox = socket.socketpair()
        for end in (self.inbox, self.outbox):
            end.setblocking(False)
        self.lock = Lock()
        self.flags: tuple[np.ndarray, ...] = ()
        self.received = b""
        Thread(target=self.listen, name="warlang-signals", daemon=True).start()

    def listen(self) -> None:
        while select.select([self.inbox], [], []):
            self.read()

    def read(self) -> None:
        with self.lock, suppress(BlockingIOError):
            self.received += self.inbox.recv(4096)
            for flag in self.flags if signal.SIGINT in self.received else ():
                flag.fill(1)


the_listener = cache(Listener)


def forget_listener() -> None:
    """A forked process needs its own, and its signals must not cancel its parent's games."""
    if the_listener.cache_info().currsize and the_listener().flags:
        signal.set_wakeup_fd(NO_FILE)
    the_listener.cache_clear()


at_fork(after_in_child=forget_listener)


class Cancelling:
    """In this block Ctrl-C or a stop condition sets the flags, so that a kernel returns.

    Python can then raise. That costs a tenth of handing the work to another thread.
    """

    def __init__(self, *flags: np.ndarray) -> None:
        self.flags, self.listener = flags, the_listener() if is_main_thread() else None

    def __enter__(self) -> None:
        for condition in CONDITIONS.get():
            condition.flags = self.flags
        if listener := self.listener:
            listener.flags, listener.received, self.earlier = self.flags, b"", NO_FILE
            try:
                self.earlier = signal.set_wakeup_fd(listener.outbox.fileno())
            except KeyboardInterrupt as error:
                self.__exit__(error)
                raise

    def __exit__(self, error: object, *_: object) -> None:
        if self.listener:
            self.stop_listening(self.listener, error)
        for condition in CONDITIONS.get():
            condition.flags = ()
        if not error:
            raise_if_stopped()  # Only now can no flag be set unnoticed.

    def stop_listening(self, listener: Listener, error: object) -> None:
        signal.set_wakeup_fd(self.earlier)
        listener.flags = ()
        if error or self.earlier != NO_FILE:
            listener.read()
        if listener.received and self.earlier != NO_FILE:
            with suppress(OSError):
                os.write(self.earlier, listener.received)  # An event loop may be waiting for them.
        if not error and SIGINT in listener.received:
            raise KeyboardInterrupt  # Python has nearly always done so, but no cut game may count.
