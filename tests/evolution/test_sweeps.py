import csv
import json
import os
import shutil
import socket
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import warlang
from warlang.sweeps import cluster, comparison
from warlang.views import RENDERERS

SWEEP = "sweep plain.war --method gp --vary mutation=0.2,0.8 --generations 5 --seed 7 --no-report"
SWEEP += " --workers 1"


def outcome(sweep):
    return [(run.values, run.seed, run.source, run.history.tolist()) for run in sweep]


def lines(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_each_run_is_the_evolve_of_its_seed_and_values(warc, plain):
    runs = lines(warc(f"{SWEEP} --runs 2 --workers 2 --json"))
    assert [(run["mutation"], run["seed"]) for run in runs] == [
        (0.2, 7),
        (0.8, 7),
        (0.2, 8),
        (0.8, 8),
    ]
    alone = plain.evolve(seed=8, method="gp", options={"mutation": 0.8}, generations=5)
    assert Path(runs[3]["out"], "best.war").read_text() == alone.source
    assert (runs[3]["fitness"], runs[3]["simulated"]) == (alone.fitness, alone.simulated)


def test_constants_and_opponents_can_be_varied(example):
    text = (
        example("masek/plain").replace("3000 ticks", "Length")
        + "let Length = 9 ticks\ntree Doze { Idle }"
    )
    vary = {"Length": ["10 ticks", "3000 ticks"], "against": ["Rush", "Doze"]}
    sweep = warlang.sweep(warlang.loads(text), vary=vary, evaluations=100, seed=1, workers=1)
    assert [row.win_ratio for row in sweep.table()] == [0, 0, 0, 1]


def test_the_table_the_csv_and_the_json_count_the_same_held_out_wins(warc, example):
    Path("escort.war").write_text(example("escort"))
    line = SWEEP.replace("plain", "escort") + " --runs 3 --out sweep"
    table = [row.split() for row in warc(line).stdout.splitlines()]
    runs = lines(warc(f"{line} --json --resume"))
    saved = list(csv.DictReader(Path("sweep/results.csv").read_text().splitlines()))
    tested = [run["test_win_ratio"] for run in runs]
    assert tested != [run["training_win_ratio"] for run in runs]
    assert [run["win_ratio"] for run in runs] == [float(r["win_ratio"]) for r in saved] == tested
    for row, ratios in zip(table[1:3], (tested[0::2], tested[1::2]), strict=True):
        low, high = comparison.mean_interval(ratios, runs[0]["test_games"])
        figures = (sum(ratios) / 3, low, high)
        assert [row[2], row[3], row[5], row[6]] == [*(f"{x:.2f}" for x in figures), "held-out"]


def test_settings_really_differ_only_with_enough_runs(example):
    scenario = warlang.loads(example("masek/plain") + "tree Doze { Idle }")
    asked = {"vary": {"against": ["Rush", "Doze"]}, "evaluations": 100, "seed": 1, "workers": 1}
    few, many = (warlang.sweep(scenario, runs=runs, **asked) for runs in (2, 7))
    verdicts = [[row.verdict.partition(" (")[0] for row in each.table()] for each in (few, many)]
    assert verdicts == [["no clear difference", "highest, but not clearly best"], ["worse", "best"]]
    difference = many.compare({"against": "Doze"}, {"against": "Rush"})
    assert difference.win_ratio == 1 and difference.is_significant
    frame = pd.DataFrame(many.rows())
    assert frame.groupby("against").win_ratio.mean().to_dict() == {"Doze": 1, "Rush": 0}


def test_clear_differences_are_found():
    assert comparison.p_value([0] * 6, [1] * 6, 200) < 1e-6
    assert comparison.p_value([0] * 3, [1] * 3, 200) < 0.001
    assert comparison.p_value([0.9] * 10, [1] * 10, 500) < 0.01
    assert comparison.p_value([1] * 3, [1] * 3, 200) == comparison.p_value([0.5], [0.5], 9) == 1


@pytest.mark.parametrize("ratios", [[1, 1, 1], [0.98, 0.98], [0.002] * 6, [1, 0.002, 1], [0.5] * 4])
def test_one_game_makes_no_jump(ratios):
    changed, other = [ratios[0] - 1 / 500, *ratios[1:]], [0.7] * len(ratios)
    before, after = (comparison.mean_interval(each, 500) for each in (ratios, changed))
    assert after == pytest.approx(before, abs=0.005) and before[1] - before[0] > 0.05
    p_values = [comparison.p_value(each, other, 500) for each in (ratios, changed)]
    assert p_values[0] == pytest.approx(p_values[1], abs=0.005)


@pytest.mark.parametrize("runs", [3, 6, 20])
@pytest.mark.parametrize("games", [1, 200])
@pytest.mark.parametrize("correlation", [0.001, 0.2, 0.999])
@pytest.mark.parametrize("mean", [0.5, 0.9])
def test_intervals_cover_and_equal_settings_seldom_differ(runs, games, correlation, mean):
    random, weight = np.random.default_rng(1), 1 / correlation - 1
    strengths = random.beta(mean * weight, (1 - mean) * weight, (500, 2, runs))
    pairs = (random.binomial(games, strengths) / games).tolist()
    intervals = [comparison.mean_interval(first, games) for first, _ in pairs]
    assert np.mean([low <= mean <= high for low, high in intervals]) >= 0.93
    assert np.mean([comparison.p_value(*pair, games) < 0.05 for pair in pairs]) <= 0.07


def test_an_option_without_effect_is_refused(warc):
    for line in ("evolve --option tournament=3", "sweep --vary tournament=2,3"):
        refused = warc(f"{line} plain.war --method gp")
        assert refused.returncode == 1 and "ignored under `selection sus`" in refused.stderr
    assert not Path("runs").exists()


def test_each_method_gets_only_its_own_options(plain):
    vary = {"method": ["gp { population 10, elite 1 }", "elites"], "mutation": [0.2, 0.8]}
    sweep = warlang.sweep(plain, vary=vary, options={"batch": 7}, generations=1, workers=1)
    assert [(row["mutation"], row["evaluations"]) for row in sweep.rows()] == [
        (0.2, 10), (0.8, 10), (None, 7),
    ]  # fmt: skip


def test_a_refused_budget_is_not_stored_and_an_old_report_does_not_stay(warc, monkeypatch):
    monkeypatch.setitem(RENDERERS, "page", lambda _: "a page")
    warc(f"{SWEEP.replace(' --no-report', '')} --out sweep")
    again = "sweep plain.war --out sweep --resume --no-report --workers 1"
    assert "has already had 5 generations" in warc(f"{again} --generations 2").stderr
    assert warc(again).returncode == 0 and Path("sweep/report.html").exists()
    Path("sweep/results.csv").write_text("mine")
    assert warc(f"{again} --generations 6").returncode == 0
    assert not Path("sweep/report.html").exists()
    assert Path("sweep/results.csv").read_text() == "mine" and Path("sweep/results.2.csv").exists()


def keys_of(record, above=()):
    for key, value in record.items():
        yield *above, key
        if isinstance(value, dict) and key not in ("options", "files"):
            yield from keys_of(value, (*above, key))


@pytest.mark.parametrize("name", ["sweep.json", "001-plain-batch=4/run.json"])
def test_no_damage_to_a_record_gives_a_traceback(warc, name):
    warc("sweep plain.war --vary batch=4 --generations 1 --out whole --no-report")
    text, refusals = Path("whole", name).read_text(), 0
    for *above, key in keys_of(json.loads(text)):
        for value in ("gone", None, [], "x"):
            part = record = json.loads(text)
            for each in above:
                part = part[each]
            part.pop(key) if value == "gone" else part.update({key: value})
            shutil.rmtree("sweep", ignore_errors=True)
            shutil.copytree("whole", "sweep")
            Path("sweep", name).write_text(json.dumps(record))
            done = warc("sweep plain.war --out sweep --resume --generations 1 --no-report")
            refusals += done.returncode
    assert refusals > 20


def test_a_sweep_resumes_without_redoing_finished_runs(warc):
    first = lines(warc(f"{SWEEP} --out sweep --json"))
    kept = Path(first[0]["out"], "best.war").stat().st_mtime_ns
    shutil.rmtree(first[1]["out"])
    assert "already holds a sweep" in warc(f"{SWEEP} --out sweep").stderr
    assert "a different sweep" in warc(f"{SWEEP} --vary mutation=0.5 --out sweep --resume").stderr
    again = lines(warc("sweep plain.war --out sweep --resume --runs 2 --json --no-report"))
    assert len(again) == 4 and again[0] == first[0]
    assert again[1]["simulated"] == first[1]["simulated"]
    assert Path(first[0]["out"], "best.war").stat().st_mtime_ns == kept
    longer = lines(warc("sweep plain.war --out sweep --resume --generations 8 --json --no-report"))
    assert [run["generations"] for run in longer] == [8] * 4


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ("mutation=0.2", "add `--method gp`"),
        ("bach=4", "did you mean `batch`?"),
        ("batch=4,0", "`batch`"),
        ("against=Rash", "did you mean `Rush`?"),
    ],
)
def test_a_wrong_variation_is_refused_before_any_run(warc, vary, message):
    refused = warc(f"sweep plain.war --vary {vary}")
    assert refused.returncode == 1 and message in refused.stderr
    assert not Path("runs").exists()


def test_a_scheduler_that_does_not_answer_is_an_error(warc, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("warlang.evolution.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        refused = warc(f"{SWEEP} --scheduler 127.0.0.1:{unheard.getsockname()[1]}")
    assert refused.returncode == 1 and "cannot reach a Dask scheduler" in refused.stderr


LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


def test_a_sweep_on_dask_equals_the_local_one_though_a_worker_dies(plain, here, monkeypatch):
    distributed, run_job = pytest.importorskip("distributed"), cluster.run_job

    def deadly_once(version, name, source, request, *rest):
        if request["seed"] == 4 and not (here / "died").exists():
            (here / "died").touch()
            os._exit(1)
        return run_job(version, name, source, request, *rest)

    monkeypatch.setattr(cluster, "run_job", deadly_once)
    asked = {"vary": {"batch": [32, 64]}, "runs": 2, "seed": 3, "report": False}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **LOOPBACK) as workers:
        remote = {"scheduler": workers.scheduler_address, "out": "remote", **asked}
        first = warlang.sweep(plain, evaluations=300, **remote)
        extended = warlang.sweep(plain, evaluations=700, resume=True, **remote)
    assert Path("died").exists() and [run.summary["evaluations"] for run in first] == [300] * 4
    assert outcome(extended) == outcome(warlang.sweep(plain, evaluations=700, workers=1, **asked))


def test_a_run_that_kills_every_worker_does_not_end_the_others(plain, here, monkeypatch):
    distributed = pytest.importorskip("distributed")
    dask, run_job = pytest.importorskip("dask"), cluster.run_job

    def deadly(version, name, source, request, *rest):
        return (
            os._exit(1) if request["seed"] == 1 else run_job(version, name, source, request, *rest)
        )

    monkeypatch.setattr(cluster, "run_job", deadly)
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **LOOPBACK) as workers,
        pytest.raises(warlang.WarError, match=r"1 of 2 runs failed\n001-plain: each worker"),
    ):
        address = workers.scheduler_address
        warlang.sweep(plain, runs=2, seed=1, evaluations=10, out="out", scheduler=address)
    assert Path("out/002-plain/best.war").exists()


def test_primitives_can_be_left_out_or_listed(warc):
    vary = "from=all,-AttackClosestEnemy,[Idle,CheckForBases]"
    runs = lines(
        warc(f"sweep plain.war --vary {vary} --evaluations 9 --no-report --json --workers 1")
    )
    grammars = [warc(f"grammar {run['out']}/resolved.war").stdout for run in runs]
    assert [("AttackClosestEnemy" in each, "AttackClosestBase" in each) for each in grammars] == [
        (True, True), (False, True), (False, False),
    ]  # fmt: skip
    assert "did you mean `Idle`" in warc("sweep plain.war --vary from=-Idel").stderr
