"""A scenario keeps its workers between calls, and no call leaves a trace on a later one."""

import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import warlang
from warlang.games.playing import KEPT_POOLS
from warlang.runtime.evaluation import worker_pool
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.worker import Worker

CROWD = """use microrts
map 20 x 12
region West = (0, 0)..(5, 11)
region East = (14, 0)..(19, 11)
tree Still { Idle }
tree Shy { sequence { Idle, AttackClosestEnemy } }
side blue { place 4 Light in West, place 3 Ranged in West, control Rush }
side red { place 4 Light in East, place 3 Heavy in East, control Rush }
limit 600 ticks
"""
LEARNER = """use microrts
map 9 x 3
rules Moods { rule fight priority 1 { then AttackClosestEnemy } }
side blue { place Light at (0, 1), control learning Moods }
side red { place Light at (8, 1), control Rush }
"""
CALLS = [
    {"controller": "Shy"},
    {"controller": "tree Raid { selector { AttackClosestBase, AttackClosestEnemy } }"},
    {"controller": {"Light": "Rush", "Ranged": "Shy"}},
    {"controller": "tree Long { repeat 3000 { AttackClosestEnemy } }"},  # It needs more room.
    {"against": "Still", "jitter": 2},
    {"against": {"Light": "Shy", "Heavy": "Rush"}},
    {"controller": "Shy", "side": "red"},
    {},
]


@pytest.fixture
def made(monkeypatch):
    """The workers that are made from now on."""
    workers = []

    def make(*arguments):
        time.sleep(0.01)  # so that other threads get a turn
        workers.append(worker := Worker(*arguments))
        return worker

    monkeypatch.setattr(worker_pool, "Worker", make)
    return workers


def played(scenario, call, workers=1):
    games = scenario.play_games(8, seed=1, workers=workers, **call)
    return games.outcomes.tobytes(), games.survivors.tobytes()


@pytest.fixture(scope="module")
def fresh():
    results = [played(warlang.loads(CROWD), call) for call in CALLS]
    assert len(set(results)) > len(CALLS) / 2
    return results


@pytest.mark.parametrize("workers", [1, 3])
def test_names_text_and_teams_reuse_workers_and_play_as_in_a_fresh_scenario(fresh, made, workers):
    scenario = warlang.loads(CROWD)
    assert [played(scenario, call, workers) for call in CALLS * 2] == fresh * 2
    assert len(made) == workers


def test_a_recording_that_was_cut_short_leaves_no_trace(fresh):
    scenario = warlang.loads(CROWD)
    assert not scenario.record(seed=2, most_events=5).is_whole
    assert [played(scenario, call) for call in CALLS] == fresh


def test_several_threads_may_use_one_scenario(fresh):
    scenario = warlang.loads(CROWD)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda call: played(scenario, call, 2), CALLS * 3)) == fresh * 3


def test_threads_that_begin_together_make_one_worker(made):
    model, together = warlang.loads(CROWD).model, Barrier(4)
    evaluator = Evaluator(model.setup, model.code, [model.lineup], workers=1)

    def begin(_):
        together.wait()
        return evaluator.worker()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(begin, range(4))) == made * 4


def test_few_pools_are_kept_and_older_results_stay_usable():
    scenario = warlang.loads(CROWD)
    first, *later = (scenario.play_games(2, seed=1, workers=n) for n in range(1, 8))
    assert len(scenario._scheduler.pools) <= KEPT_POOLS
    assert list(first) == list(later[-1]) == list(pickle.loads(pickle.dumps(first)))


def test_ctrl_c_as_a_recording_ends_spoils_no_later_game(monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    scenario = warlang.loads(CROWD)
    expected = scenario.play(seed=1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Worker, "stop_recording", interrupt)
        scenario.record(seed=1, most_events=5)
    assert scenario.play(seed=1) == expected


def test_ctrl_c_as_scripts_are_drawn_spoils_no_later_game(monkeypatch):
    def share(evaluator, *arguments):
        if evaluator.worker().games["limit"] == 1:
            raise KeyboardInterrupt
        evaluator_share(evaluator, *arguments)

    scenario, evaluator_share = warlang.loads(LEARNER), Evaluator.share
    expected = scenario.play(seed=1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Evaluator, "share", share)
        scenario.record(seed=1)
    assert scenario.play(seed=1) == expected
