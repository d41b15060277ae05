"""What earlier releases wrote opens whole, goes on, and loses nothing."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import warlang
from warlang.runs.folder import Folder

RELEASED = Path(__file__).parents[1] / "released"
RUNS = sorted(path.parent for path in (RELEASED / "runs").rglob("run.json"))
SECOND = RELEASED / "format-2"
RESUME = "evolve run/resolved.war --resume --out run --no-report --json --workers 1"


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def copied(source, name):
    return shutil.copytree(source, Path(name))


def history(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize("source", RUNS, ids=lambda path: path.name)
def test_a_released_run_opens_whole_and_goes_on(warc, source):
    folder, before = copied(source, "run"), contents(source)
    earlier = json.loads(before[Path("run.json")])["result"]
    results = {name.as_posix() for name in before} - {"run.json", "checkpoint.npz", "resolved.war"}
    assert set(Folder(folder, "run.json").own_files()) == results
    for name in results - {"history.csv"}:
        warlang.load(folder / name)
    budget = f"--generations {earlier['generations'] + 1}"
    done = warc(f"evolve run/resolved.war --resume --out run --no-report --json {budget}")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["generations"] == earlier["generations"] + 1
    assert result["method"] == earlier["method"]
    assert warc(RESUME).returncode == 0
    assert contents(folder / "format-1") == before
    # The last generation may have been cut short, and is then played again.
    old, new = history(source / "history.csv")[:-1], history(folder / "history.csv")
    assert old and all(a.items() <= b.items() for a, b in zip(old, new[: len(old)], strict=True))
    assert not list(folder.rglob("*.2.*"))


@pytest.mark.parametrize(("runs", "place"), [("runs", "format-1"), ("format-2/runs", ".")])
def test_an_edit_to_a_released_run_is_not_lost(warc, runs, place):
    folder = copied(RELEASED / runs / "elites", "run")
    for name in ("best.war", "notes.war"):
        (folder / name).write_text("mine")
    assert warc(RESUME).returncode == 0
    assert (folder / place / "best.war").read_text() == (folder / "notes.war").read_text() == "mine"


def test_a_released_run_refuses_another_scenario_and_stays_as_it_was(warc):
    folder = copied(SECOND / "runs" / "racing", "run")
    assert "have changed" in warc("evolve plain.war --resume --out run").stderr
    assert (
        contents(folder).items() - {(Path(".lock"), b"")}
        == contents(SECOND / "runs" / "racing").items()
    )


def test_a_released_sweep_opens_whole_and_its_runs_keep_their_seeds(warc):
    source = RELEASED / "runs" / "sweep"
    copied(source, "sweep")
    for name in ("plain.war", "escort.war"):
        shutil.copy(RELEASED / "examples" / name, name)
    line = "sweep plain.war escort.war --resume --out sweep --no-report --json --workers 1"
    runs = [json.loads(each) for each in warc(line).stdout.splitlines()]
    assert [(run["seed"], run["fitness"], run["win_ratio"]) for run in runs] == [
        (1, 10, 0), (2, 10, 0), (3, 24, 0.37), (4, 35.25, 0.69),
    ]  # fmt: skip
    assert Path("sweep/format-1/results.csv").read_bytes() == (source / "results.csv").read_bytes()
    more = [json.loads(each) for each in warc(f"{line} --runs 2").stdout.splitlines()]
    assert [run["seed"] for run in more] == [1, 2, 3, 4, 2, 3, 4, 5]
    # The old runs have played today's games too.
    assert all(run["judged_on"] == "held-out" and run["evaluations"] == 200 for run in more)
    assert not list(Path("sweep").rglob("*.2.csv"))


@pytest.mark.parametrize("name", ["default", "varied", "ignored"])
def test_a_released_sweep_goes_on_with_the_method_and_options_that_it_had(warc, name):
    copied(RELEASED / "sweeps" / name, "sweep")
    shutil.copy(RELEASED / "examples" / "plain.war", "plain.war")
    line = "sweep plain.war --resume --out sweep --no-report --json --workers 1"
    for more, count in (("", 2), ("--runs 3", 3 if name == "default" else 6)):
        done = warc(f"{line} {more}")
        assert done.returncode == 0, done.stderr
        methods = [json.loads(each)["method"] for each in done.stdout.splitlines()]
        assert methods == ["gp" if name == "ignored" else "elites"] * count
    last = max(Path("sweep").glob("002-*"))
    done = warc(f"evolve plain.war --resume --out {last} --no-report --generations 4 --json")
    assert json.loads(done.stdout)["generations"] == 4


@pytest.mark.parametrize("source", sorted(SECOND.glob("runs/*")), ids=lambda path: path.name)
def test_a_run_of_format_2_opens_whole_and_goes_on(warc, source):
    folder, record = copied(source, "run"), json.loads((source / "run.json").read_text())
    assert set(Folder(folder, "run.json").own_files()) == set(record["files"])
    for name in set(record["files"]) - {"history.csv"}:
        warlang.load(folder / name)
    generations = record["result"]["generations"] + 1
    done = warc(f"{RESUME} --generations {generations}")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["generations"], result["method"]) == (generations, record["method"])
    old, new = history(source / "history.csv")[:-1], history(folder / "history.csv")
    assert old and new[: len(old)] == old
    assert contents(folder / "format-2") == contents(source)
    assert not list(folder.rglob("*.2.*"))


@pytest.mark.parametrize(
    ("name", "file", "budget"),
    [
        ("methods", SECOND / "duel0.war", "--generations 3"),
        ("begun-in-format-1", RELEASED / "examples" / "plain.war", "--evaluations 900"),
    ],
    ids=["methods", "begun-in-format-1"],
)
def test_a_sweep_of_format_2_opens_whole_and_goes_on(warc, name, file, budget):
    folder = copied(SECOND / "sweeps" / name, "sweep")
    shutil.copy(file, file.name)
    line = f"sweep {file.name} --resume --out sweep --no-report --json --workers 1"
    earlier = history(folder / "results.csv")
    runs = [json.loads(each) for each in warc(line).stdout.splitlines()]
    assert [(run["seed"], run["win_ratio"]) for run in runs] == [
        (int(row["seed"]), float(row["win_ratio"])) for row in earlier
    ]
    more = [json.loads(each) for each in warc(f"{line} {budget}").stdout.splitlines()]
    assert all(b["evaluations"] > a["evaluations"] for a, b in zip(runs, more, strict=True))
    assert not list(folder.rglob("*.2.csv"))
