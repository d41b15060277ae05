"""What Windows and macOS do differently, injected here."""

import errno
import io
import json
import os
import sys
from pathlib import Path

import pytest

from warlang.cli import main

DUEL = """
use microrts
map 6 x 1
side blue { place Light at (0, 0), control Rush }
side red { place Heavy at (5, 0), control Rush }
evolve tree for blue { method gp { population 4 } }
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("duel.war").write_text(DUEL, "utf-8")


class Failing(io.FileIO):
    """It fails until something else takes its descriptor, as a pipe without a reader does."""

    def __init__(self, code):
        super().__init__("stream", "w")
        self.code = code

    def write(self, data):
        if os.path.samestat(os.fstat(self.fileno()), Path("stream").stat()):
            raise OSError(self.code, os.strerror(self.code))
        return super().write(data)


@pytest.mark.parametrize("code", [errno.EPIPE, errno.EINVAL], ids=errno.errorcode.get)
@pytest.mark.parametrize("is_buffered", [False, True])
@pytest.mark.parametrize(
    ("command", "status", "made"),
    [
        ("run duel.war --trace", 0, None),
        ("check missing.war duel.war", 1, None),
        ("evolve duel.war --generations 1 --workers 1 --no-report --out run", 0, "run/best.war"),
    ],
)
def test_a_closed_pipe_changes_no_status_and_loses_no_work(
    monkeypatch, code, is_buffered, command, status, made
):
    with (
        io.TextIOWrapper(Failing(code), write_through=not is_buffered) as out,
        io.TextIOWrapper(Failing(code), write_through=not is_buffered) as err,
        monkeypatch.context() as patch,
    ):
        patch.setattr(sys, "stdout", out)
        patch.setattr(sys, "stderr", err)
        assert main(command.split()) == status
    assert made is None or Path(made).exists()


def test_a_full_disk_is_no_closed_pipe(monkeypatch, capsys):
    with io.TextIOWrapper(Failing(errno.ENOSPC)) as out, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", out)
        assert main(["check", "duel.war"]) == 1
    assert os.strerror(errno.ENOSPC) in capsys.readouterr().err


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["maps [1]/*.war"], ["maps [1]/a.war", "maps [1]/b.war"]),
        (["*/b.wa?", "duel.war"], ["maps [1]/b.war", "duel.war"]),
        (["none*.war"], ["none*.war"]),
    ],
)
def test_a_pattern_that_the_shell_left_is_expanded(capsys, given, expected):
    Path("maps [1]").mkdir()
    for name in "ba":
        Path(f"maps [1]/{name}.war").write_text(DUEL, "utf-8")
    main(["check", "--json", *given])
    checked = [json.loads(line)["file"] for line in capsys.readouterr().out.splitlines()]
    assert [*map(Path, checked)] == [*map(Path, expected)]


def test_a_tournament_expands_its_entrants(capsys):
    for name in ("one", "two"):
        Path(f"run-{name}.war").write_text(DUEL, "utf-8")
    assert main(["tournament", "duel.war", "run-*.war", "--json", "--workers", "1"]) == 0
    names = {json.loads(line)["name"] for line in capsys.readouterr().out.splitlines()}
    assert names >= {"run-one.war", "run-two.war"}
