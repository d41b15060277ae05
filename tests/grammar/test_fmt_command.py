import os
import subprocess
import sys
from pathlib import Path

import pytest

from warlang.cli import main

UNTIDY, TIDY = b"\xef\xbb\xbflet A=1 # One.\r\n", b"let A = 1  # One.\n"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.war").write_bytes(UNTIDY)


def test_formats_in_place_once(capsys):
    assert main(["fmt", "a.war"]) == 0
    assert Path("a.war").read_bytes() == TIDY
    identity = Path("a.war").stat().st_ino
    assert main(["fmt", "a.war"]) == main(["fmt", "--check", "a.war"]) == 0
    assert Path("a.war").stat().st_ino == identity
    assert capsys.readouterr().out == "a.war: formatted\n"


@pytest.mark.parametrize("links", [1, 2])
def test_links_owner_and_mode_stay(links):
    path = Path("a.war")
    if links == 2:
        Path("b.war").hardlink_to(path)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    path.chmod(0o640)
    before = path.stat()
    assert main(["fmt", "a.war"]) == 0
    for name in ("st_nlink", "st_uid", "st_gid", "st_mode"):
        assert getattr(path.stat(), name) == getattr(before, name)
    assert [each.read_bytes() for each in Path().iterdir()] == [TIDY] * links


@pytest.mark.parametrize("failures", [{1}, {2}, {2, 3}], ids=["copy", "write", "write_and_undo"])
def test_a_full_disk_loses_nothing_of_a_linked_file(failures, monkeypatch, capsys):
    def sync(_descriptor):
        if next(calls) in failures:
            raise OSError(28, "No space left on device")

    calls = iter(range(1, 9))
    Path("b.war").hardlink_to("a.war")
    monkeypatch.setattr(os, "fsync", sync)
    assert main(["fmt", "a.war"]) == 1
    assert {each.read_bytes() for each in Path().iterdir()} == {UNTIDY}
    kept = "".join(f"; what it held is in {each}" for each in Path().glob("*.backup.war"))
    assert bool(kept) == (len(failures) == 2)
    assert capsys.readouterr().err == f"error: a.war: No space left on device{kept}\n"


def test_check_only_tells(capsys):
    assert main(["fmt", "--check", "a.war"]) == 1
    assert main(["fmt", "--check", "--json", "a.war"]) == 1
    assert Path("a.war").read_bytes() == UNTIDY
    lines = ["a.war: would be reformatted", '{"file": "a.war", "changed": true}']
    assert capsys.readouterr().out.splitlines() == lines


def test_a_bad_file_is_left_alone_and_the_others_are_formatted(capsys):
    Path("bad.war").write_text("let  B = (")
    assert main(["fmt", "bad.war", "absent.war", "a.war"]) == 1
    assert Path("bad.war").read_text() == "let  B = ("
    assert Path("a.war").read_bytes() == TIDY
    errors = capsys.readouterr().err
    assert "bad.war:1:10: error: this `(` is never closed" in errors
    assert "absent.war:1:1: error: there is no such file" in errors


def test_formatting_and_the_language_server_load_neither_numba_nor_numpy():
    program = (
        "import sys, warlang.cli, warlang.lsp.server; warlang.cli.main(['fmt', 'a.war']);"
        "sys.exit(bool({'numba', 'numpy'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
