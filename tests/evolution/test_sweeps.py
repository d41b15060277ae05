import csv
import json
import os
import shutil
import socket
import time
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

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
    line = SWEEP.replace("plain", "escort") + " --runs 3 --out sweep --resume"
    table = [row.split() for row in warc(line).stdout.splitlines()]
    runs = lines(warc(f"{line} --json"))
    saved = list(csv.DictReader(Path("sweep/results.csv").read_text().splitlines()))
    tested = [run["test_win_ratio"] for run in runs]
    assert tested != [run["training_win_ratio"] for run in runs]
    assert [run["win_ratio"] for run in runs] == [float(r["win_ratio"]) for r in saved] == tested
    for row, ratios in zip(table[1:3], (tested[0::2], tested[1::2]), strict=True):
        low, high = stats.ttest_1samp(ratios, 0).confidence_interval()
        figures = (sum(ratios) / 3, max(low, 0), min(high, 1))
        assert [row[2], row[3], row[5], row[6]] == [*(f"{x:.2f}" for x in figures), "held-out"]


def test_settings_really_differ_only_with_enough_runs(example):
    scenario = warlang.loads(example("masek/plain") + "tree Doze { Idle }")
    asked = {"vary": {"against": ["Rush", "Doze"]}, "evaluations": 100, "seed": 1, "workers": 1}
    few, many = (warlang.sweep(scenario, runs=runs, **asked) for runs in (2, 7))
    assert [row.verdict for row in few.table()] == ["no clear difference (p = 0.5)", "best"]
    assert [row.verdict for row in many.table()] == ["worse (p = 0.016)", "best"]
    difference = many.compare({"against": "Doze"}, {"against": "Rush"})
    assert (difference.win_ratio, difference.p_value) == (1, 2 / 2**7)
    frame = pd.DataFrame(many.rows())
    assert frame.groupby("against").win_ratio.mean().to_dict() == {"Doze": 1, "Rush": 0}


def test_runs_are_compared_in_pairs_by_seed():
    first, second = [0.2, 0.5, 0.9, 0.6], [0.1, 0.42, 0.78, 0.51]
    assert comparison.p_value(first, second) == pytest.approx(stats.ttest_rel(first, second).pvalue)
    assert comparison.p_value(first, second) < 0.01 and comparison.p_value(first, first) == 1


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
    monkeypatch.setattr("warlang.sweeps.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        refused = warc(f"{SWEEP} --scheduler 127.0.0.1:{unheard.getsockname()[1]}")
    assert refused.returncode == 1 and "cannot reach a Dask scheduler" in refused.stderr


def test_a_sweep_on_dask_equals_the_local_one_though_a_worker_dies(plain, spawn, here):
    distributed = pytest.importorskip("distributed")
    quiet = {"stdout": None, "stderr": None}
    loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    scheduler = spawn(
        "-m", "dask", "scheduler", *loopback, "--port", "0", "--scheduler-file", "s.json", **quiet
    )
    while not (Path("s.json").exists() and Path("s.json").read_text().endswith("}")):
        assert scheduler.poll() is None
        time.sleep(0.05)
    address = json.loads(Path("s.json").read_text())["address"]

    def start_worker():
        return spawn(
            "-m", "dask", "worker", address, *loopback, "--nthreads", "1", "--no-nanny", **quiet
        )

    doomed = start_worker()

    def replace_the_worker(_run, done, _total):
        if done == 1:
            with distributed.Client(address, set_as_default=False) as client:
                assert any(client.processing().values())
            doomed.kill()
            start_worker()

    asked = {"vary": {"batch": [32, 64]}, "runs": 2, "seed": 3, "report": False}
    remote = {"scheduler": address, "out": "remote", **asked}
    first = warlang.sweep(plain, evaluations=12_000, progress=replace_the_worker, **remote)
    assert doomed.poll() is not None
    extended = warlang.sweep(plain, evaluations=13_000, resume=True, **remote)
    assert outcome(extended) == outcome(warlang.sweep(plain, evaluations=13_000, **asked))
    assert [run.summary["evaluations"] for run in first] == [12_000] * 4


def test_a_run_that_kills_every_worker_does_not_end_the_others(plain, here, monkeypatch):
    distributed = pytest.importorskip("distributed")
    dask, run_job = pytest.importorskip("dask"), cluster.run_job

    def deadly(version, name, source, request, begun):
        return (
            os._exit(1) if request["seed"] == 1 else run_job(version, name, source, request, begun)
        )

    monkeypatch.setattr(cluster, "run_job", deadly)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as workers,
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
