"""Every job of a round is done once, whether helpers are watching, asleep or still busy."""

import os
import random
import signal
import time
from types import SimpleNamespace

import numpy as np
import pytest

from warlang.runtime.native import threads as threads_module
from warlang.runtime.native.jobs import NO_JOB, shared
from warlang.runtime.native.memory import address_of, numbers_at
from warlang.runtime.native.threads import ThreadPool, Workspaces


@shared
def count(workspace, number, previous, done, delays, refused):
    last = numbers_at(workspace, np.int64)
    if number == refused or previous not in (NO_JOB, last[0]):
        return False
    for _ in range(delays[number]):
        last[1] = last[1] * last[1] + 1
    last[0] = number
    done[number] += 1
    return True


def workspaces_for(threads):
    rooms = [np.zeros(2, np.int64) for _ in range(threads)]
    return Workspaces([SimpleNamespace(room=each, address=address_of(each)) for each in rooms])


@pytest.mark.parametrize("takes_part", [True, False])
@pytest.mark.parametrize(("size", "cores"), [(1, 8), (2, 8), (5, 8), (5, 2)])
def test_each_job_is_done_once(monkeypatch, size, cores, takes_part):
    monkeypatch.setattr(threads_module, "available_cores", lambda: cores)
    rng, pool, workspaces = random.Random(size), ThreadPool(size), workspaces_for(size)
    for _ in range(300):
        done = np.zeros(rng.randrange(40), np.int64)
        # A few jobs outlast the patience of the other threads, as do a few pauses.
        delays = np.array([rng.choice([0] * 99 + [10**4] * 50 + [10**6]) for _ in done], np.int64)
        jobs, threads = range(0, len(done), rng.randint(1, 4)), rng.randint(1, size)
        assert pool.share(count, jobs, (done, delays, -1), workspaces, threads, takes_part) == len(
            done
        )
        assert (done == 1).all()
        time.sleep(rng.choice([0] * 9 + [0.002]))
    pool.close()


def test_a_round_ends_at_a_job_that_cannot_be_done():
    done, delays = np.zeros(5000, np.int64), np.full(5000, 100)
    assert (
        ThreadPool(3).share(count, range(10, 5000), (done, delays, 700), workspaces_for(3), 3)
        == 700
    )
    assert done[:10].sum() == done[700] == 0
    assert (done[10:700] == 1).all()


def test_helpers_take_part():
    done, delays, workspaces = np.zeros(2000, np.int64), np.full(2000, 10**5), workspaces_for(2)
    ThreadPool(2).share(count, range(2000), (done, delays, -1), workspaces, 2)
    assert all(each.room[0] > 0 for each in workspaces.owners)


@pytest.mark.parametrize(("cores", "spins"), [(3, True), (2, False)])
def test_helpers_spin_only_if_each_thread_has_a_core(monkeypatch, cores, spins):
    monkeypatch.setattr(threads_module, "available_cores", lambda: cores)
    pool, nothing = ThreadPool(3), np.zeros(0, np.int64)
    pool.share(count, range(0), (nothing, nothing, -1), workspaces_for(3), 3)
    assert (pool.queue.record["helper_spins"][0] > 0) == spins


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("takes_part", [True, False])
def test_a_forked_process_gets_threads_of_its_own(takes_part):
    def is_shared(delay):
        done, delays, workspaces = np.zeros(2000, np.int64), np.full(2000, delay), workspaces_for(2)
        pool.share(count, range(2000), (done, delays, -1), workspaces, 2, takes_part)
        return (done == 1).all() and all(each.room[0] > 0 for each in workspaces.owners)

    pool = ThreadPool(2)
    for _ in range(10):
        is_shared(100)
        time.sleep(0.002)
    if not (child := os.fork()):
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(20)
            os._exit(0 if is_shared(10**5) else 1)
        finally:
            os._exit(2)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 0
