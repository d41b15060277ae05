"""One search on a Dask cluster."""

import os
from pathlib import Path

import pytest

import warlang
from warlang.evolution import cluster

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
FIELD = """use microrts
map 8 x 4
rules Plain { rule hit { then AttackClosestEnemy }, rule rest { then Idle } }
side blue { place Light at (0, 0), place Heavy at (0, 3), control Plain }
side red { place Light at (7, 3), place Heavy at (7, 0), control Rush }
clash random
limit 300 ticks
evolve rules for blue { test 20 }
"""
SEARCHES = {
    "league": {"against": "self", "options": {"batch": 8, "parents": 2}, "generations": 7},
    "gp": {"method": "gp", "options": {"population": 20}, "generations": 3},
    "eds": {"method": "eds", "options": {"episodes": 4, "encounters": 2}, "generations": 1},
}


@pytest.fixture(autouse=True)
def even_quick_games_travel(monkeypatch):
    monkeypatch.setattr(cluster, "TRIP_SECONDS", 0)
    monkeypatch.setattr(cluster, "HAND_SECONDS", 1e-9)


def local_cluster(**size):
    return pytest.importorskip("distributed").LocalCluster(**size, **LOOPBACK)


def outcome(search, **where):
    field, wider = (warlang.loads(FIELD.replace("8 x 4", size)) for size in ("8 x 4", "9 x 5"))
    others = [wider] * (search != "gp")
    run = field.evolve(seed=2, workers=1, on=others, **SEARCHES[search], **where)
    return run.source, run.history.tolist(), run.simulated, run.finishing_games


def test_each_method_gives_the_same_result_as_at_home(here, monkeypatch, caplog):
    play, tasks = cluster.play_on_worker, here / "tasks"

    def deadly_once(*arguments):
        with tasks.open("a") as file:
            file.write(".")
        if tasks.stat().st_size > 9 and not (here / "died").exists():
            (here / "died").touch()
            os._exit(1)
        return play(*arguments)

    monkeypatch.setattr(cluster, "play_on_worker", deadly_once)
    with local_cluster(n_workers=2, threads_per_worker=1) as workers:
        for search in SEARCHES:
            tasks.write_text("")
            assert outcome(search, scheduler=workers.scheduler_address) == outcome(search)
            assert tasks.stat().st_size > 4
    assert Path("died").exists() and "has failed" not in caplog.text


def test_games_are_played_at_home_without_workers_or_after_the_scheduler_goes(caplog, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 2)
    monkeypatch.setattr(cluster, "RECOUNT_SECONDS", 0)
    with local_cluster(n_workers=0) as idle:
        away = outcome("gp", scheduler=idle.scheduler_address, progress=lambda _: idle.close())
    assert away == outcome("gp")
    assert "has no workers" in caplog.text and "The cluster has failed" in caplog.text


def test_a_worker_with_another_version_is_refused():
    with pytest.raises(warlang.WarError, match=r"but this is 0\.0\.1"):
        cluster.play_on_worker("0.0.1", "", b"")
