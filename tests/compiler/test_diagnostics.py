"""Each file in `errors/` holds mistakes of one kind. Its `.expected` is what the user reads."""

import re
from pathlib import Path

import pytest

from warlang.cli import main

CASES = sorted(Path(__file__).with_name("errors").glob("*.war"))
OWN_RULES = re.compile(r"^(?:stat|var|terrain|ability|on) |chance\(|place random", re.MULTILINE)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_messages_match_snapshot(case, monkeypatch, capsys):
    monkeypatch.chdir(case.parent)
    status = main(["check", case.name])
    expected = case.with_suffix(".expected").read_text("utf-8")
    assert capsys.readouterr().err == expected
    assert status == (": error: " in expected)


@pytest.mark.parametrize("folder", ["compiler", "grammar"])
def test_every_message_about_a_files_own_rules_has_a_hint(folder):
    for case in (Path(__file__).parents[1] / folder / "errors").glob("*.war"):
        if OWN_RULES.search(case.read_text("utf-8", "replace")):
            messages = case.with_suffix(".expected").read_text("utf-8").strip().split("\n\n")
            assert [each for each in messages if "\nhint: " not in each] == []
