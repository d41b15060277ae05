"""Terrain, abilities and variables in replays and traces."""

import json
from pathlib import Path

import numpy as np

import warlang
from warlang.cli import main
from warlang.report.replay import commentary
from warlang.report.replay import data as replay
from warlang.report.replay.timeline import timeline_of
from warlang.report.terminal.boards import Piece, seen_cells
from warlang.report.terminal.player import Show

GRID_TESTS = Path(__file__).parents[1] / "runtime" / "grid"
SPLASH, AMMUNITION = (GRID_TESTS / "recipes" / f"{name}.war" for name in ("splash", "ammunition"))
FOREST = GRID_TESTS / "own_rules" / "a_forest_hides_under_fog.war"
RIVER = Path(__file__).parents[2] / "examples" / "river.war"


def test_a_death_by_splash_is_put_down_to_its_ability():
    timeline = timeline_of(warlang.load(SPLASH).record(seed=1))
    assert [(each.time, each.text) for each in commentary.notable_events(timeline)[:-1]] == [
        (25, "blue Gun 0 first uses Shell"),
        (50, "blue Gun 0 destroys red Barracks 3 with Shell"),
    ]


def test_a_trace_has_the_ability_and_the_variables_at_each_decision():
    rows = list(warlang.load(AMMUNITION).trace(seed=1).decisions())[:4]
    assert [(row["time"], row["order"], row["does"], row["variables"]) for row in rows] == [
        (0, "Shoot", "step", {"ammo": 2}),
        (10, "Shoot", "ability", {"ammo": 2}),
        (16, "Shoot", "ability", {"ammo": 1}),
        (22, None, "wait", {"ammo": 0}),
    ]


def test_the_terminal_shows_terrain_abilities_and_variables(capsys):
    assert main(["run", str(RIVER), "--seed", "1", "--watch"]) == 0
    shown = capsys.readouterr().out
    assert all(each in shown for each in ("~~~~~~", '" Forest', "% Ford", "ammo 6", "Shell"))


def test_the_terminal_hides_what_a_forest_hides():
    recording = warlang.load(FOREST).record(seed=1)
    seen = Show(recording, viewer=0).visible(0)[1]
    assert seen.tolist() == [[True, True, True, False, False]]


def test_the_page_ends_as_the_game_does(visit, tmp_path, capsys):
    words = ["run", str(RIVER), "--seed", "3", "--json", "--html", str(tmp_path / "game.html")]
    assert main(words) == 0
    page = visit(tmp_path / "game.html")
    assert page.ends_like(json.loads(capsys.readouterr().out)["units"])
    assert "River: blocks movement" in page.inner_text("body")


def test_the_page_and_the_engine_agree_on_lines_of_sight(browser):
    rng, side = np.random.default_rng(1), 9
    hides = rng.random((side, side)) < 0.25
    picture = "\n".join("".join(".f"[int(each)] for each in row) for row in hides)
    setup = warlang.loads(f"""use microrts
    map \"""\n{picture}\n\"""
    terrain Forest on "f" {{ blocks sight }}
    side blue {{ place Base at (0, 0) }}
    side red {{ place Base at (1, 0) }}""").model.setup
    scene = {"terrain": replay.terrain_data(setup.terrain), "types": [{"sight": 6}]}
    page = browser.new_page()
    page.add_script_tag(path=Path(replay.__file__).with_name("assets") / "grid_ground.js")
    for x, y in rng.integers(side, size=(8, 2)).tolist():
        drawn = page.evaluate(
            "([scene, unit]) => [...new Fog(scene, 0, [unit]).seen]",
            [scene, {"x": x, "y": y, "type": 0, "side": 0}],
        )
        assert drawn == seen_cells(setup, [Piece(0, x, y, 1, None)], [6]).ravel().tolist()
