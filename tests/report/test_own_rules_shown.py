"""Terrain, abilities and variables in replays and traces."""

import json
from itertools import combinations
from math import dist
from pathlib import Path

import numpy as np

import warlang
import warlang.report
from warlang.cli import main
from warlang.report.replay import commentary
from warlang.report.replay import data as replay
from warlang.report.replay.timeline import timeline_of
from warlang.report.terminal.boards import Piece, grid_board, seen_cells
from warlang.report.terminal.player import Show

GRID_TESTS = Path(__file__).parents[1] / "runtime" / "grid"
SPLASH, AMMUNITION = (GRID_TESTS / "recipes" / f"{name}.war" for name in ("splash", "ammunition"))
FOREST = GRID_TESTS / "own_rules" / "a_forest_hides_under_fog.war"
RIVER = Path(__file__).parents[2] / "examples" / "river.war"
MAGES = """
use tactics
map 4 x 2
var fresh = true
var uses = 0
unit Mage { hp 1, can Zap }
ability Zap(who: enemy) {
  range 3
  takes 20 ticks
  who.hp -= 1
  me.fresh = false
  me.uses += 1
}
target Rival = lowest(enemies where is Mage, hp)
tree Cast { Zap(Rival) }
side blue { place Mage at (0, 0), control Cast }
side red { place Mage at (2, 0), control Cast }
limit 50 ticks
"""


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


def told(recording):
    return [(each.time, each.text) for each in commentary.notable_events(timeline_of(recording))]


def test_each_of_simultaneous_deaths_is_put_down_to_its_own_killer():
    assert {text for _, text in told(warlang.loads(MAGES).record()) if "destroys" in text} == {
        "red Mage 1 destroys blue Mage 0 with Zap",
        "blue Mage 0 destroys red Mage 1 with Zap",
    }


def test_an_ability_is_drawn_though_its_target_dies_first(watch):
    text = MAGES.replace(
        "side blue {", "side blue { place Light at (3, 0), control Light with Rush,"
    )
    recording = warlang.loads(
        text.replace("side red {", "side red { place Base at (0, 1),")
    ).record()
    page = watch(recording)
    drawn = {}
    for time in (2, 10, 21):
        page.seek(time)
        drawn[time] = sum(text == "Zap" for text, *_ in page.written())
    # Red's own ends when it dies.
    assert drawn == {2: 2, 10: 1, 21: 0}
    assert (20, "blue Mage 1 wastes Zap on red Mage 3, which is already gone") in told(recording)


def test_a_true_or_false_variable_is_shown_as_one(watch):
    scenario = warlang.loads(MAGES.replace("hp 1,", "hp 2,"))
    page, trace = watch(scenario.record()), scenario.trace()
    assert "fresh true · uses 0" in page.inner_text("#order")
    page.seek(20)
    assert "fresh false · uses 1" in page.inner_text("#order")
    assert json.dumps([each["variables"] for each in trace.decisions()][::2]) == (
        '[{"fresh": true, "uses": 0}, {"fresh": false, "uses": 1}]'
    )
    assert "; fresh false; uses 1" in "".join(scenario.trace().lines())
    rows = (each for each in scenario.record().rows() if each.get("variable") == "fresh")
    assert next(rows)["value"] is False


def test_no_two_terrains_look_alike(watch):
    kinds = ("slows 2", "blocks movement", "blocks sight") * 3
    lines = [f'terrain T{n} on "{n}" {{ {kind} }}' for n, kind in enumerate(kinds)]
    text = MAGES.replace("map 4 x 2", 'map """\n.........\n012345678\n"""') + "\n".join(lines)
    recording = warlang.loads(text).record()
    colours = watch(recording).eval_on_selector_all(
        "#legend li:has-text(': ') canvas",
        "all => all.map(each => [...each.getContext('2d').getImageData(10, 10, 1, 1).data])",
    )
    assert len(colours) == len(kinds)
    assert min(dist(*pair) for pair in combinations(colours, 2)) > 25
    show = Show(recording)
    marks = grid_board(show.timeline, 0, [], None, (9, 2)).marks[1]
    assert len({sign for sign, _ in marks}) == len(kinds)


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
    scene = {"terrain": replay.terrain_data(setup.terrain)}
    page = browser.new_page()
    page.add_script_tag(path=Path(warlang.report.__file__).with_name("assets") / "grid_ground.js")
    for x, y in rng.integers(side, size=(8, 2)).tolist():
        drawn = page.evaluate(
            "([scene, unit]) => [...new Fog(scene, [6], 0, [unit]).seen]",
            [scene, {"x": x, "y": y, "type": 0, "side": 0}],
        )
        assert drawn == seen_cells(setup, [Piece(0, x, y, 1, None)], [6]).ravel().tolist()
