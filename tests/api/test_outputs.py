"""Where results go: `--out`, `--html`, and streams that nobody reads."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from warlang.cli import main

RELEASED = Path(__file__).parents[1] / "released"
WRITERS = [
    "run plain.war --html",
    "export plain.war Rush --to svg --out",
    "simplify plain.war Rush --seed 1 --out",
    "grammar plain.war --out",
    "sample plain.war --seed 1 --out",
    "completion bash --out",
]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    shutil.copytree(RELEASED / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("line", WRITERS)
def test_a_command_replaces_only_what_it_wrote(line, capsys):
    words, path = [*line.split(), "out.html"], Path("out.html")
    assert main(["export", "plain.war", "--out", "out.html"]) == 0
    earlier = path.read_text("utf-8")
    assert main(words) == 0 and path.read_text("utf-8") != earlier
    edited = path.read_bytes() + b"mine"
    path.write_bytes(edited)
    assert main(words) == 1 and path.read_bytes() == edited
    assert "did not write" in capsys.readouterr().err


def test_an_output_is_still_ours_without_the_cache_and_in_another_place(monkeypatch):
    Path("first").mkdir()
    assert main(["export", "plain.war", "--out", "first/tree"]) == 0
    monkeypatch.setenv("WARLANG_CACHE", "empty")
    Path("first").rename("moved")
    shutil.copy("moved/tree", "moved/mine")
    assert main(["export", "plain.war", "--to", "svg", "--out", "moved/tree"]) == 0
    assert Path("moved/tree").read_text().startswith("<svg")
    assert main(["export", "plain.war", "--to", "svg", "--out", "moved/mine"]) == 1
    assert len(list(Path("moved/.warlang").iterdir())) == 1


@pytest.mark.parametrize("line", WRITERS[1:])
def test_out_holds_what_would_be_printed(line, capsys):
    main([*line.split(), "out.txt"])
    main(line.split()[:-1])
    assert Path("out.txt").read_text("utf-8") == capsys.readouterr().out != ""


@pytest.mark.parametrize(
    ("path", "message"), [("no/x.html", "no folder `no`"), (".", "is a folder"), ("mine", "left")]
)
def test_a_bad_path_is_refused_before_the_work(path, message, capsys, monkeypatch):
    Path("mine").write_text("mine")
    monkeypatch.delattr("warlang.api.scenario.Scenario.learn")
    assert main(["learn", "air.war", "--html", path]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.skipif(os.name != "posix", reason="needs a shell's redirections")
@pytest.mark.parametrize(("closing", "status"), [("air.war >&-", 0), ("missing.war >&- 2>&-", 1)])
def test_closed_streams_are_no_error(closing, status):
    line = f'"{sys.executable}" -m warlang check {closing}'
    done = subprocess.run(line, shell=True, capture_output=True)
    assert (done.returncode, done.stderr) == (status, b"")


def test_every_released_example_plays_the_games_that_it_did(capsys):
    for line in (RELEASED / "games.jsonl").read_text().splitlines():
        then = json.loads(line)
        assert main(["run", then["file"], "--json", "--seed", str(then.get("seed", 1))]) == 0
        now = json.loads(capsys.readouterr().out)
        units = then.pop("units")
        assert {key: now[key] for key in then} == then
        for unit, earlier in zip(now["units"], units, strict=True):
            assert {key: unit[key] for key in earlier} == pytest.approx(earlier)
