"""A process that is forked while another thread is at work plays as its parent does."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from importlib.resources import files

import numpy as np
import pytest
from numba.core.compiler_lock import global_compiler_lock

import warlang
from warlang.games import playing
from warlang.runtime.native.interrupts import NO_FILE, Cancelling
from warlang.runtime.native.jit import kernel

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork"),
    pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning"),
]
TEXT = files("warlang.examples").joinpath("masek/plain.war").read_text("utf-8")


def holds_in_child(check):
    if not (child := os.fork()):
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(60)
            os._exit(0 if check() else 1)
        finally:
            os._exit(2)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 0


def played(scenario, workers=2):
    return scenario.play_games(200, seed=1, jitter=2, workers=workers).outcomes.tobytes()


@pytest.fixture
def other_thread():
    with ThreadPoolExecutor(1) as pool:
        yield pool


@pytest.mark.parametrize("workers", [1, 2])
def test_while_another_thread_plays(other_thread, workers):
    scenario, is_done = warlang.loads(TEXT), threading.Event()
    expected = played(scenario, workers)

    def keep_playing():
        while not is_done.is_set():
            assert played(scenario, workers) == expected

    games = other_thread.submit(keep_playing)
    try:
        for _ in range(5):
            assert holds_in_child(lambda: played(scenario, workers) == expected)
    finally:
        is_done.set()
    games.result()


def test_while_another_thread_makes_an_evaluator(other_thread, monkeypatch):
    expected, make, parent = played(warlang.loads(TEXT)), playing.Evaluator, os.getpid()
    has_begun, may_go_on = threading.Event(), threading.Event()

    def make_slowly(*arguments, **options):
        if os.getpid() == parent:
            has_begun.set()
            may_go_on.wait()
        return make(*arguments, **options)

    monkeypatch.setattr(playing, "Evaluator", make_slowly)
    other_thread.submit(played, warlang.loads(TEXT))
    has_begun.wait()
    try:
        assert holds_in_child(lambda: played(warlang.loads(TEXT)) == expected)
    finally:
        may_go_on.set()


def test_while_another_thread_compiles(other_thread):
    compiling = ExitStack()
    other_thread.submit(compiling.enter_context, global_compiler_lock).result()
    threading.Timer(0.2, other_thread.submit, [compiling.close]).start()
    assert holds_in_child(lambda: kernel(lambda number: number + 1)(1) == 2)


def test_a_childs_signals_are_not_sent_to_its_parent(other_thread):
    with Cancelling(np.zeros(1, np.int64)):
        forked = other_thread.submit(holds_in_child, lambda: signal.set_wakeup_fd(-1) == NO_FILE)
        assert forked.result()
