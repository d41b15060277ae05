"""Ctrl-C ends games that would take hours, and compiling, and leaves everything usable."""

import _thread
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.resources import files

import pytest

import warlang
from warlang.runs import results
from warlang.runtime.native.interrupts import interrupted_when, may_play_here
from warlang.runtime.native.jit import kernel

# A tick of `Ponder` takes 2000 ** 4 steps.
ENDLESS = """
use microrts
map 64 x 64
region West = (0, 0)..(31, 63)
region East = (32, 0)..(63, 63)
condition A(n: 0..999) = count(enemies where x > n) > 3
condition B(n: 0..999) = count(enemies where A(x + n)) > 3
condition Ponder = count(enemies where B(y)) > 3
tree Pondering { sequence { Ponder, Idle } }
tree Resting { Idle }
side blue { place 2000 Light in West, control Pondering }
side red { place 2000 Light in East, control Resting }
limit 20 ticks
evolve tree for blue { from Ponder, Idle }
"""
needs_signals = pytest.mark.skipif(os.name != "posix", reason="needs SIGINT")


@pytest.fixture(scope="module")
def endless():
    return warlang.loads(ENDLESS)


def rest(scenario):
    return scenario.evaluate([scenario.trees["Resting"]], side="blue").outcomes.tobytes()


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_ends_a_decision_and_spoils_no_later_game(endless, workers):
    expected = rest(endless)
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        endless.evaluate([endless.trees["Pondering"]] * 2, side="blue", workers=workers)
    assert rest(endless) == expected


@contextmanager
def handled_by(handler):
    earlier = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)


HANDLERS = {"default": signal.default_int_handler, "ignored": signal.SIG_IGN, "own": print}


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("handler", HANDLERS)
def test_a_stop_condition_ends_a_game_as_ctrl_c_does(endless, handler, workers):
    expected, stop = rest(endless), threading.Event()
    threading.Timer(0.1, stop.set).start()
    with (
        pytest.raises(KeyboardInterrupt),
        handled_by(HANDLERS[handler]),
        interrupted_when(stop.is_set),
    ):
        endless.evaluate([endless.trees["Pondering"]] * 2, side="blue", workers=workers)
    assert rest(endless) == expected


@pytest.mark.parametrize("handler", HANDLERS)
def test_only_a_program_with_its_own_handler_pays_for_another_thread(handler):
    with handled_by(HANDLERS[handler]), interrupted_when(lambda: False):
        assert may_play_here() == (handler != "own")


@needs_signals
def test_an_ignored_ctrl_c_cuts_no_game_short():
    plain = warlang.loads(files("warlang.examples").joinpath("plain.war").read_text("utf-8"))
    expected, is_done = plain.play_games(5000, seed=1).outcomes.tobytes(), threading.Event()

    def pester():
        while not is_done.wait(0.001):
            os.kill(os.getpid(), signal.SIGINT)

    with handled_by(signal.SIG_IGN), ThreadPoolExecutor(1) as pool:
        pool.submit(pester)
        try:
            assert plain.play_games(5000, seed=1).outcomes.tobytes() == expected
        finally:
            is_done.set()


def test_an_interrupted_run_does_not_wait_to_test_its_result(endless, monkeypatch, tmp_path):
    def interrupt(progress):
        if progress.generations:
            raise KeyboardInterrupt

    monkeypatch.setattr(results, "stated_game", lambda *_: endless.play())
    plain = warlang.loads(files("warlang.examples").joinpath("masek/plain.war").read_text("utf-8"))
    with pytest.raises(KeyboardInterrupt) as raised:
        plain.evolve(seed=1, evaluations=10**9, progress=interrupt, out=tmp_path / "run")
    run = raised.value.run
    assert (run.reason, run.test) == (None, None)
    assert (tmp_path / "run" / "best.war").read_text("utf-8") == run.source


def test_compiling_survives_ctrl_c():
    step = 1

    @kernel
    def following(number):
        return number + step

    with pytest.raises(KeyboardInterrupt), interrupted_when(lambda: True):
        following(1)
    assert following(1) == 2


@needs_signals
@pytest.mark.parametrize("command", ["run", "evolve", "sweep --runs 2 --workers 2"])
def test_ctrl_c_again_and_again_in_the_first_run_is_quiet(tmp_path, command):
    (tmp_path / "endless.war").write_text(ENDLESS)
    cache = tmp_path / "cache"
    process = subprocess.Popen(
        [sys.executable, "-m", "warlang", *command.split(), "endless.war"],
        cwd=tmp_path,
        env=os.environ | {"WARLANG_CACHE": str(cache)},
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        while len(list(cache.glob("*/*"))) < 5:  # The parser has two entries.
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.1)
        for _ in range(3):
            process.send_signal(signal.SIGINT)
            threading.Event().wait(0.01)
        errors = process.communicate(timeout=60)[1]
    finally:
        process.kill()
    assert process.returncode == 130
    assert "Traceback" not in errors and "Warning" not in errors
