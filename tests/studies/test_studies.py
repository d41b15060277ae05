import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas
import pytest

import warlang
from warlang.cli import main

KNOWN = Path(__file__).with_name("known.war")
BOTH = {"control": ["Bold", "Sly"], "seed": 1, "workers": 1, "report": False}
KILLED = """
import os, warlang
from warlang.studies import session
session.SAVE_SECONDS = 0
warlang.load("known.war").study(
    1000, control=["Bold", "Sly"], seed=1, workers=1, out="out", progress=lambda *_: os._exit(9)
)
"""


@pytest.fixture(scope="module")
def known():
    return warlang.load(KNOWN)


@pytest.fixture(scope="module")
def study(known):
    return known.study(6000, **BOTH)


@pytest.fixture
def warc(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(KNOWN, tmp_path)

    def run(line):
        status = main([*shlex.split(line), "--workers", "1"])
        return subprocess.CompletedProcess(line, status, *capsys.readouterr())

    return run


def test_it_finds_what_the_file_states(study):
    bold, sly = study
    # Bold's chance drops in a box of sides 1/2 and 1/3, which gives these shares.
    shares = {name: (first.value, total.value) for name, first, total in bold.factors}
    assert shares["Reach"] == pytest.approx((0.4, 0.8), abs=0.05)
    assert shares["Garrison"] == pytest.approx((0.2, 0.6), abs=0.05)
    assert shares["Spare"] == (0, 0) and bold.pair.names == ("Garrison", "Reach")
    assert bold.fails_when == "Garrison >= 5 and Reach == 4"
    assert "Garrison >= 5" in sly.best_when and "Reach == 4" in sly.best_when
    assert bold.failure.inside.value < 0.1 and bold.failure.outside.value > 0.85
    assert [bold.worst_tenth.value, sly.worst_tenth.value] == pytest.approx([0.05] * 2, abs=0.03)
    assert sly.factors[0].name == "Garrison" and sly.factors[0].first_order.value > 0.95
    assert [each.at.value for each in sly.even] == pytest.approx([4.5], abs=0.3)
    warlang.loads(f"{KNOWN.read_text()}win red when {bold.fails_when}")


def test_each_controller_has_the_same_games_and_a_row_is_one_of_them(study):
    rows = pandas.DataFrame(study.rows())
    games = [each[["seed", "Garrison", "Reach", "Spare"]] for _, each in rows.groupby("controller")]
    assert games[0].values.tolist() == games[1].values.tolist() and games[0].seed.is_unique
    assert rows.groupby("controller").won.sum().tolist() == [each.wins for each in study]
    for row in rows.iloc[6000::700].to_dict("records"):
        result = study.record(row["game"], "Sly").result
        assert (result.winner, result.seed) == (row["winner"], row["seed"])
        assert result.values.items() <= row.items() and len(result.units) == 1 + row["units_red"]


def test_the_command_prints_and_saves_what_the_api_gives(warc, study):
    done = warc("study known.war --games 6000 --control Bold,Sly --seed 1 --json --no-report")
    lines = list(map(json.loads, done.stdout.splitlines()))
    out = lines[0]["out"]
    assert lines == [each | {"file": "known.war", "out": out} for each in study.summary()]
    assert pandas.read_csv(f"{out}/games.csv").to_dict("records") == study.rows()
    words = warc("study known.war --resume --no-report").stdout
    assert "It fails when `Garrison >= 5 and Reach == 4`" in words and "Bold wins most." in words


def test_vary_gives_a_range_that_need_not_hold_the_stated_value(known):
    rows = known.study(64, vary={"Garrison": (0, 3), "Reach": [7, 5]}, seed=1).rows()
    assert {(each["Garrison"], each["Reach"]) for each in rows} == {
        (garrison, reach) for garrison in range(4) for reach in (5, 7)
    }


def test_each_game_meets_every_opponent(known):
    study = known.study(300, control="Sly", against=["Rush", "Kite"], seed=1)
    assert study[0].games == 600 and [row["against"] for row in study.rows()[299:301]] == [
        "Rush",
        "Kite",
    ]


def test_a_study_of_the_air_replays_its_rows():
    air = warlang.load(KNOWN.parents[1] / "api" / "ranges_air.war")
    study = air.study(101, seed=1, workers=1)
    for row in study.rows()[::25]:
        result = study.record(row["game"]).result
        assert (result.ticks, result.fitness) == (row["ticks"], row["fitness"])
        assert result.values["Start"] == (row["Start_x"], row["Start_y"])


def test_a_killed_study_resumes_and_extends_to_the_same_result(warc, known):
    assert subprocess.run([sys.executable, "-c", KILLED]).returncode == 9
    assert "add `--resume`" in warc("study known.war --out out").stderr
    played = []
    resumed = known.study(out="out", resume=True, progress=lambda n, _: played.append(n), **BOTH)
    assert played[0] == 512 and resumed.rows() == known.study(1000, **BOTH).rows()
    assert warc("study known.war --out out --resume --games 1301 --no-report").returncode == 0
    assert Path("out/games.csv").read_bytes() == known.study(1301, **BOTH).csv_bytes()
    for change in ("--seed 2", "--control Sly", "--vary Garrison=0..8"):
        assert "a different study" in warc(f"study known.war --out out --resume {change}").stderr
    Path("out/checkpoint.npz").write_text("torn")
    assert "this is damaged" in warc("study known.war --out out --resume").stderr


def test_dask_gives_the_same_result(known, study):
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **loopback) as cluster:
        remote = known.study(6000, scheduler=cluster.scheduler_address, **BOTH)
    assert remote.rows() == study.rows() and remote.summary() == study.summary()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--vary Garison=1..3", "--vary:1:1: error: unknown constant `Garison`"),
        ("--vary Garrison=9..1", "--vary Garrison:1:1: error: this range is empty"),
        ("--vary Spare=-200..0", "known.war:39:7: error: "),
        ("--vary Reach=1,2 --set Reach=2", "`Reach` cannot be both set and varied"),
        ("--set Garrison=1 --set Reach=2 --set Spare=0", "no constant with a range"),
        ("--control Bolt", "did you mean `Bold`?"),
        ("--games 10000000 --control Bold,Sly", "the limit is 10,000,000"),
    ],
)
def test_bad_input_is_refused_before_anything_is_made(warc, options, message):
    done = warc(f"study known.war {options}")
    assert done.returncode == 1 and message in done.stderr and not Path("runs").exists()
