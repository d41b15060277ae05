"""Each file in `errors/` holds mistakes of one kind. Its `.expected` is what the user reads."""

from pathlib import Path

import pytest

from warlang.cli import main

CASES = sorted(Path(__file__).with_name("errors").glob("*.war"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_messages_match_snapshot(case, monkeypatch, capsys):
    monkeypatch.chdir(case.parent)
    status = main(["check", case.name])
    expected = case.with_suffix(".expected").read_text("utf-8")
    assert capsys.readouterr().err == expected
    assert status == (": error: " in expected)
