"""The manual's `py` blocks need the extra `train`, so pytest runs this only when it is named."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "rl.md"


def test_the_trained_policy_beats_a_random_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"^```(war|py)\n(.*?)^```$", PAGE.read_text("utf-8"), re.M | re.S)
    (_, scenario), (_, example) = blocks
    Path("small.war").write_text(scenario, "utf-8")
    names = {}
    exec(compile(example, PAGE.name, "exec"), names)
    assert names["results"].count(1) >= 70
