import json
import shutil
import socket
import time
from pathlib import Path

import pytest

import warlang

SWEEP = "sweep plain.war --method gp --vary mutation=0.2,0.8 --generations 5 --seed 7 --no-report"


def outcome(sweep):
    return [(run.values, run.seed, run.source, run.history.tolist()) for run in sweep]


def lines(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_each_run_is_the_evolve_of_its_seed_and_values(warc, plain):
    runs = lines(warc(f"{SWEEP} --runs 2 --json"))
    assert [(run["mutation"], run["seed"]) for run in runs] == [
        (0.2, 7),
        (0.8, 8),
        (0.2, 9),
        (0.8, 10),
    ]
    alone = plain.evolve(seed=10, method="gp", options={"mutation": 0.8}, generations=5)
    assert Path(runs[3]["out"], "best.war").read_text() == alone.source
    assert (runs[3]["fitness"], runs[3]["simulated"]) == (alone.fitness, alone.simulated)


def test_constants_and_opponents_can_be_varied(example):
    text = (
        example("plain").replace("3000 ticks", "Length")
        + "let Length = 9 ticks\ntree Doze { Idle }"
    )
    vary = {"Length": ["10 ticks", "3000 ticks"], "against": ["Rush", "Doze"]}
    sweep = warlang.sweep(warlang.loads(text), vary=vary, evaluations=100, seed=1)
    assert [(row.wins, row.draws, row.losses) for row in sweep.table()] == [
        (0, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 0),
    ]  # fmt: skip


def test_the_table_counts_wins_draws_and_losses(warc):
    done = warc(f"{SWEEP.replace(' --no-report', '')} --runs 2 --out sweep")
    rows = [line.split() for line in done.stdout.splitlines()]
    assert rows[0][:6] == ["file", "mutation", "runs", "wins", "draws", "losses"]
    assert ["plain.war", "all", "4", "0", "0", "4"] in rows
    assert len(Path("sweep/results.csv").read_text().splitlines()) == 5
    assert Path("sweep/report.html").is_file()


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
