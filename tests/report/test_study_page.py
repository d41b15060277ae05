import json
import shlex
from pathlib import Path

import warlang
from warlang.cli import main

KNOWN = Path(__file__).parents[1] / "studies" / "known.war"


def test_a_cell_replays_a_game_of_its_values_on_a_phone(visit, tmp_path, capsys):
    warlang.load(KNOWN).study(1500, control=["Bold", "Sly"], seed=1, workers=1, out=tmp_path)
    page = visit(tmp_path / "report.html", 390, 800)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.texts("[data-name=findings] .lead code")[0] == "Garrison >= 5 and Reach == 4"
    assert page.locator("[data-name=curves] figure").count() == 3
    best = page.rows("[data-name=comparison] [data-name=heat-map]")
    assert best[4][0] == "6..7" and [each.split()[0] for each in best[4][1:]] == ["Bold"] * 2 + [
        "Sly"
    ]

    cell = page.locator("[data-name=findings] [data-name=heat-map]").first.locator("button").last
    cell.click()
    page.wait_for_selector(f"#replay[data-game='{cell.get_attribute('data-game')}']")
    assert page.shows_the_map() and page.texts("#outcome")[0].startswith("red wins")
    words = shlex.split(page.texts("#command")[0])
    assert {"Garrison=9", "Reach=4", "Bold"} <= set(words) and main([*words[1:], "--json"]) == 0
    assert page.ends_like(json.loads(capsys.readouterr().out)["units"])
