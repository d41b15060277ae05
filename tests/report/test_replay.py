"""The replay of one game, driven in a real browser."""

import json
import re
import zipfile
from collections import Counter
from math import dist
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from attrs import asdict, evolve

import warlang
from warlang.cli import main
from warlang.report.pages import game_page
from warlang.report.pages.template import DRAWING_SCRIPTS, asset
from warlang.report.replay.data import game_data, scene_data
from warlang.report.terminal import player as terminal
from warlang.runtime.evaluation.lineup import Lineup
from warlang.runtime.program.controller import Kind
from warlang.runtime.worlds.air.events import Event as AirEvent
from warlang.runtime.worlds.air.events import Fate
from warlang.runtime.worlds.game import DECISION
from warlang.runtime.worlds.grid.events import Event

EXAMPLES = Path(__file__).parents[1] / "released" / "examples"
CONTROLLERS = Path(__file__).parents[1] / "export" / "cases" / "controllers.war"
TRACE = Path(__file__).parents[1] / "microrts" / "traces" / "rushes.zip"
HOSTILE = "<img src=x onerror=alert(1)> \"'&amp; [red] $x^$ {{7*7}} <!--"
# The walker is on the hill from tick 16, and two posts arrive at each of ticks 30 and 60.
HILL = """
use microrts
map 8 x 2
region Hill = (2, 0)..(2, 0)
region Gate = (6, 0)..(7, 1)
tree Climb { enter(Hill) }
side blue { place Light at (0, 0), control Climb }
side red { place 2 Base in Gate after 30 ticks every 30 ticks times 2 }
win blue when any(blue where in Hill) for 100 ticks
"""


def nodes_chosen(recording, unit):
    """By time."""
    events = recording.events
    own = events[(events["kind"] == DECISION) & (events["unit"] == unit)]
    return dict(zip(own["time"].tolist(), own["values"][:, 0].tolist(), strict=True))


def run_json(file, capsys, *words):
    assert main(["run", str(file), "--seed", "1", "--json", *map(str, words)]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("name", ["urban", "hold", "air"])
def test_the_figures_and_the_last_frame_agree_with_the_json(name, visit, tmp_path, capsys):
    result = run_json(EXAMPLES / f"{name}.war", capsys, "--html", tmp_path / "game.html")
    page = visit(tmp_path / "game.html")
    assert page.ends_like(result["units"])
    assert page.time() == result["ticks"]
    assert (result["winner"] or "a draw") in page.inner_text("#outcome")
    facts = page.facts()
    assert facts["Winner"].startswith(f"{result['winner'] or 'a draw'} after {result['ticks']:,} ")
    assert facts["Fitness"] == f"{result['fitness']} of blue"
    for side in ("blue", "red"):
        left = [unit["hp"] for unit in result["units"] if unit["side"] == side]
        assert facts[f"Left of {side}"].startswith(f"{len(left)} of ")
        assert facts[f"Left of {side}"].endswith(f" with {sum(left)} hp")
    assert not page.is_visible("#cut")


@pytest.mark.parametrize("file", [CONTROLLERS, EXAMPLES / "air.war"], ids=["grid", "air"])
def test_what_is_lit_and_counted_agrees_with_the_trace(file, visit, tmp_path, capsys):
    result = run_json(file, capsys, "--trace", "--html", tmp_path / "game.html")
    page, trace = visit(tmp_path / "game.html"), [each for each in result["trace"] if each["from"]]
    counts = Counter((each["unit"], each["from"]) for each in trace)
    # The trace calls them `rule NAME` and `action NUMBER: LEAF`.
    for key, each in {(each["unit"], each["from"]): each for each in trace}.items():
        page.select_option("#unit", str(each["unit"]))
        page.seek(each["time"])
        words = each["from"].split(": ")[-1].removeprefix("rule ")
        for part in ("#picture .lit", "#text .lit", "#order"):
            assert words in page.text_content(part)
        assert page.text_content("#picture .lit .remark") == f"{counts[key]}×"
        assert page.get_attribute("#text .lit", "data-remark") == f"{counts[key]}×"


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (HILL, "blue wins after 116 ticks: win blue when any(blue where in Hill) for 100 ticks"),
        (f"{HILL}limit 90 ticks", "a draw after 90 ticks: the time limit"),
    ],
)
def test_a_replay_says_why_the_game_ended(watch, text, outcome):
    page = watch(warlang.loads(text).record(seed=1))
    assert page.inner_text("#outcome").startswith(outcome)
    assert outcome in page.texts("#event-list li")[-1]


def test_a_replay_tells_of_holds_and_waves(watch):
    page = watch(warlang.loads(HILL).record(seed=1))
    hold = "blue must hold any(blue where in Hill)"
    for time, held, waves in (
        (10, 0, "4 more to come, 2 at tick 30"),
        (40, 24, "2 more to come, 2 at tick 60"),
        (116, 100, "no more to come"),
    ):
        page.seek(time)
        assert page.texts("#status li")[2:] == [f"{hold}{held} of 100 ticks", f"red has {waves}"]
    assert page.texts("#event-list li")[:2] == [
        "tick 16blue's hold begins",
        "tick 30red Base 1 arrives",
    ]


def test_units_that_are_held_back_are_still_to_come(watch):
    page = watch(warlang.loads(HILL.replace("(7, 1)", "(6, 1)")).record(seed=1))
    page.seek(100)
    assert page.texts("#status li")[-1] == "red has 2 more to come, 2 held back for want of room"


def test_units_that_a_range_leaves_out_are_not_to_come():
    text = HILL.replace(
        "2 Base in Gate after 30 ticks every 30 ticks times 2",
        "random(1..4) Base in Gate after 30 ticks",
    )
    scenario, counts = warlang.loads(text), set()
    for seed in range(1, 5):
        recording = scenario.record(seed=seed)
        counts.add(count := sum(unit.side == "red" for unit in recording.result.units))
        assert [each.text for each in terminal.Show(recording).status[-1]] == [
            f"red has {count} more to come, {count} at tick 30",
            "red has no more to come",
        ]
    assert len(counts) > 1


@pytest.mark.parametrize("size", [(1366, 768), (360, 640), (800, 380)])
def test_no_words_are_cut_off_and_an_event_is_seen_on_the_map(watch, size):
    wins = "".join(f"win blue when count(red) > {n} for 500 ticks\n" for n in range(8))
    page = watch(warlang.loads(HILL.replace("Hill", "Hill" * 12) + wins).record(seed=1), *size)
    page.click("#event-list button:has-text('red Base 3 arrives')")
    assert page.shows_the_map()
    page.select_option("#unit", "0")
    is_cut = (
        "box => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1"
    )
    for box in ("#status", "#order", "#legend", "#player"):
        assert not page.eval_on_selector(box, is_cut)


def test_the_keys_work_whatever_was_clicked(watch):
    page = watch(warlang.loads(HILL).record(seed=1))
    for part in ("#picture", "#event-list button", "#zoom-in", "#source summary"):
        page.click(part)
        before = page.time()
        page.keyboard.press("ArrowRight")
        assert page.time() == before + 1
        page.keyboard.press("Space")
        assert page.inner_text("#play") == "Pause"
        page.keyboard.press("Home")


def test_the_scenario_on_the_page_plays_the_game_on_the_page(watch):
    scenario = warlang.load(CONTROLLERS)
    recording = scenario.record(seed=1, controller="Lunge(2)", against="tree Still { Idle }")
    shown = warlang.loads(watch(recording).text_content("#source pre"))
    assert shown.record(seed=1).rows() == recording.rows() != scenario.record(seed=1).rows()


def test_a_game_can_be_drawn_without_the_player(browser):
    recording = warlang.loads(HILL).record(seed=1)
    page = browser.new_page()
    page.set_content('<div><canvas style="width: 400px; height: 200px"></canvas></div>')
    page.add_script_tag(content="\n".join(asset(f"{name}.js") for name in DRAWING_SCRIPTS))
    drawn = page.evaluate(
        """([scene, data]) => {
            const seen = [];
            class Probe { draw(pen, view, { units }) { seen.push(...units); } }
            const world = new GridWorld(scene, [...GRID_LAYERS, Probe]);
            const stage = new Stage(document.querySelector("canvas"), world);
            const game = new Game(scene, data);
            stage.open(game);
            stage.draw(game.frameAt(30));
            return seen.map(unit => unit.name);
        }""",
        json.loads(json.dumps([scene_data(recording.model.setup), game_data(recording, None, 99)])),
    )
    assert drawn == ["blue Light 0", "red Base 1", "red Base 2"]


def test_an_event_can_be_jumped_to(watch):
    page = watch(warlang.loads(HILL).record(seed=1))
    page.click("#event-list button:has-text('red Base 3 arrives')")
    assert (page.time(), page.input_value("#unit")) == (60, "3")
    for key, time in ((",", 30), (",", 16), (".", 30), (".", 60), (".", 116)):
        page.keyboard.press(key)
        assert page.time() == time


def test_a_unit_without_a_controller_shows_none(watch):
    page = watch(warlang.loads(HILL).record(seed=1))
    assert page.is_visible("#picture svg")
    page.select_option("#unit", "1")
    assert not page.is_visible("#panes")
    assert page.inner_text("#note") == "This unit has no controller."
    assert not page.locator("#controllers [aria-pressed=true]").count()


def test_a_trace_without_units_has_a_page(watch, tmp_path):
    with zipfile.ZipFile(TRACE) as archive:
        text = archive.read("game.xml").decode()
    empty = re.sub(r"<(units|actions)>.*?</\1>", r"<\1/>", text, flags=re.S)
    (tmp_path / "empty.xml").write_text(empty, "utf-8")
    page = watch(warlang.replay(tmp_path / "empty.xml").recording)
    page.keyboard.press("]")
    assert page.texts("#status .side")[0].startswith("blue: 0 units")


def test_after_picking_a_unit_the_arrows_move_time(watch):
    page = watch(warlang.load(CONTROLLERS).record(seed=1))
    page.focus("#unit")
    page.select_option("#unit", "1")
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    assert (page.time(), page.input_value("#unit")) == (1, "1")


def test_buttons_keys_and_the_slider_move_the_game(watch):
    recording = warlang.load(EXAMPLES / "urban.war").record()
    page = watch(recording)
    picture = page.locator("#canvas").screenshot()
    for key, time in (("ArrowRight", 1), ("Shift+ArrowRight", 11), ("ArrowLeft", 10), ("Home", 0)):
        page.keyboard.press(key)
        assert page.time() == time
    page.click("#time")
    middle = page.time()
    assert abs(middle / recording.result.ticks - 0.5) < 0.02
    page.keyboard.press("ArrowRight")
    page.click("#forward")
    page.click("#forward")
    page.click("#back")
    assert page.time() == middle + 2
    assert page.locator("#canvas").screenshot() != picture

    page.click("#play")
    page.wait_for_selector(f"#clock:not(:has-text('tick {middle + 2:,} '))")
    page.keyboard.press("Space")
    paused = page.time()
    page.wait_for_timeout(100)
    assert page.time() == paused > middle + 2
    for _ in range(5):
        page.keyboard.press(">")
    assert page.input_value("#speed") == "16"
    page.keyboard.press("Space")
    page.wait_for_selector("#play:text('Play')")
    assert page.time() == recording.result.ticks


def test_clicking_a_unit_shows_its_controller(watch):
    page = watch(warlang.load(CONTROLLERS).record(seed=1))
    box = page.locator("#canvas").bounding_box()
    for cell, name in ((4, "rules Skirmish"), (1, "tree Feint")):
        page.mouse.click(box["x"] + box["width"] * (cell + 0.5) / 6, box["y"] + box["height"] / 2)
        assert page.text_content("#text").startswith(name)
    page.keyboard.press("[")
    assert page.text_content("#text").startswith("reactive tree Kite")
    page.click("#controllers button:has-text('Awkward')")
    assert page.input_value("#unit") == "3"
    page.click("#switch-pane")
    assert page.is_visible("#text")
    assert not page.is_visible("#picture")


def test_a_zoomed_map_can_be_dragged_to_a_unit_that_was_out_of_view(watch):
    page = watch(warlang.load(CONTROLLERS).record(seed=1))
    box = page.locator("#canvas").bounding_box()
    right, middle = box["x"] + 0.85 * box["width"], box["y"] + box["height"] / 2
    page.click("#zoom-in")
    page.mouse.click(right, middle)
    assert page.input_value("#unit") == "0"
    page.mouse.down()
    page.mouse.move(box["x"] + 1, middle)
    page.mouse.up()
    page.mouse.click(right, middle)
    assert page.input_value("#unit") == "3"


def test_a_saved_tree_keeps_its_name_and_its_lit_and_greyed_leaves(watch):
    page = watch(warlang.load(CONTROLLERS).record(seed=1))
    page.click("#controllers button:has-text('Kite')")
    name, content = page.saved("#save-picture")
    picture = ElementTree.fromstring(content)
    leaves = {each.get("data-node"): each for each in picture.iterfind(".//*[@data-node]")}
    lit = [node for node, leaf in leaves.items() if leaf[0].get("fill") == "#ffd84d"]
    greyed = {node for node, leaf in leaves.items() if leaf.get("opacity")}
    assert name == "Kite.svg"
    assert "reactive tree Kite, for blue scout" in set(picture.itertext())
    assert lit == [page.get_attribute("#picture .lit", "data-node")]
    assert greyed == {node for node, leaf in leaves.items() if leaf[-1].text == "0×"} != set()
    assert page.saved("#save-frame")[1].startswith(b"\x89PNG")


@pytest.fixture(scope="module")
def farm():
    return warlang.load(Path(__file__).with_name("farm.war")).record(seed=1)


def test_resources_loads_stocks_and_production_are_those_of_the_recording(watch, farm):
    page, seen = watch(farm), Counter()
    for time, kind, unit, values in farm.events.tolist():
        if kind not in (Event.LOAD, Event.STOCK, Event.MAKE_ORDER):
            continue
        page.seek(time)
        doings = {int(name.split()[-1]): doing for name, *_, doing in page.units()}
        if kind == Event.STOCK:
            assert page.texts("#status .side")[int(values[0])].endswith(f"stock {values[1]:g}")
        elif kind == Event.MAKE_ORDER:
            assert doings[unit].startswith("making Worker")
            letters = Counter(text for text, *_ in page.written())
            assert letters["W"] == 1 + sum("Worker" in name for name, *_ in page.units())
        else:
            assert (f"load {values[0]:g}" in doings.get(unit, "")) == (values[0] > 0)
        seen[kind] += 1
    assert min(seen.values()) > 1 and len(seen) == 3
    assert "Resource 3 is used up" in page.inner_text("#event-list")
    assert "blue Worker 4 is made" in page.inner_text("#event-list")
    assert page.ends_like(map(asdict, farm.result.units))


def test_a_side_s_fog_hides_what_its_controller_cannot_see(watch, farm):
    page, lookout = (
        watch(farm),
        nodes_chosen(farm, unit=2),
    )
    alert = min(lookout.values())
    turns = [time for time in lookout if lookout[time] != lookout.get(time - 1, lookout[time])]
    assert turns
    page.select_option("#viewer", "1")
    for time in (each + shift for each in turns for shift in (-1, 0)):
        page.seek(time)
        assert any("blue" in name for name, *_ in page.units()) == (lookout[time] == alert)
        show = terminal.Show(farm, viewer=1)
        assert any(each.id != 2 for each in show.visible(time)[0]) == (lookout[time] == alert)


def test_a_recording_without_controllers_shows_what_units_do(watch, farm):
    orders = farm.events[farm.events["kind"] != DECISION]
    page = watch(evolve(farm, lineup=Lineup((), ()), events=orders))
    assert page.inner_text("#order") == "10 hp · making Worker"
    assert not any(page.is_visible(each) for each in ("#controllers", "#panes", "#panel-tools"))
    assert page.ends_like(map(asdict, farm.result.units))


@pytest.fixture(scope="module")
def dogfight():
    """A game in which blue loses an aircraft."""
    scenario = warlang.load(EXAMPLES / "air.war")
    recordings = (scenario.record(seed=seed) for seed in range(1, 50))
    return next(each for each in recordings if each.result.winner == "red")


def test_the_air_lists_who_locked_fired_at_and_killed_whom(watch, dogfight):
    names = ["blue Jet 0 (lead)", "blue Jet 1 (wingman)", "red Guard 2"]
    listed, expected = watch(dogfight).texts("#event-list li"), []
    for time, kind, unit, values in dogfight.events.tolist():
        if kind == AirEvent.LAUNCH:
            expected.append(f"{time} s{names[unit]} fires at {names[int(values[3])]}")
        elif kind == AirEvent.KILL:
            expected.append(f"{time} s{names[int(values[2])]} shoots down {names[unit]}")
    told = [each for each in listed if " fires at " in each or " shoots down " in each]
    assert sorted(told) == sorted(expected)
    assert any("red Guard 2 locks on to blue" in each for each in listed[: listed.index(told[-1])])


def test_a_detection_is_an_event_and_a_contact_is_in_the_table(watch, dogfight):
    names = ["blue Jet 0 (lead)", "blue Jet 1 (wingman)", "red Guard 2"]
    page, firsts = watch(dogfight), {}
    for row in dogfight.rows():
        if row["event"] == "contact":
            firsts.setdefault((row["unit"], row["enemy"]), row["time"])
    assert len(firsts) > 1
    for (unit, enemy), time in firsts.items():
        assert f"{time} s{names[unit]} detects {names[enemy]}" in page.texts("#event-list li")
        page.seek(time)
        assert names[enemy] in {name: doing for name, *_, doing in page.units()}[names[unit]]
    page.seek(0)
    assert not any("sees" in doing for *_, doing in page.units())


def test_a_missile_whose_target_is_down_does_not_fall_short(dogfight):
    events = dogfight.events
    kill = events[(events["kind"] == AirEvent.BURST) & (events["values"][:, 4] == Fate.KILLED)][-1:]
    spent = kill.copy()
    spent["values"][:, 4] = Fate.SPENT
    for order, words in (([spent, events], "fall short of"), ([events, spent], "already down")):
        both = terminal.Show(evolve(dogfight, events=np.concatenate(order)))
        added = Counter(each.text for each in both.events)
        (text,) = added - Counter(each.text for each in terminal.Show(dogfight).events)
        assert words in text


def test_a_rule_that_steers_and_fires_is_called_by_all_its_actions(watch, dogfight):
    page = watch(dogfight)
    page.locator("#event-list button:has-text('red Guard 2 fires at')").first.click()
    actions = " ".join(page.text_content("#text .lit").split("then")[1].rstrip("}").split())
    assert "Fire(" in actions
    assert page.inner_text("#order").endswith(actions)


def test_a_rule_that_was_not_drawn_is_told_from_one_that_never_fired(watch, dogfight):
    page = watch(dogfight)
    remarks = Counter(page.texts("#picture .remark"))
    rules = dogfight.lineup.assignments[0].controller.children
    in_script = dogfight.lineup.assignments[0].learning.size
    in_script += sum(rule.production == Kind.FALLBACK for rule in rules)
    assert remarks["not drawn"] == len(rules) - in_script
    assert remarks["0×"] > 0
    fired = set(nodes_chosen(dogfight, unit=0).values()) - {-1}
    assert len(fired) == in_script - remarks["0×"]


def test_a_survivor_keeps_its_label_when_its_mate_is_shot_down(watch, dogfight):
    page, places = watch(dogfight), []
    role = ("lead", "wingman")[dogfight.result.units[0].id]
    for time in (dogfight.result.ticks - 1, dogfight.result.ticks):
        page.seek(time)
        places += [place for text, *place in page.written() if text.startswith(f"{role} ·")]
    assert dist(*places) < 5


def test_the_halo_hides_no_missile(watch, dogfight):
    page = watch(dogfight)
    page.evaluate(
        """() => {
            const { stroke } = CanvasRenderingContext2D.prototype;
            window.strokes = [];
            CanvasRenderingContext2D.prototype.stroke = function () {
                strokes.push([this.strokeStyle, Math.round(10 * this.lineWidth)]);
                stroke.call(this);
            };
        }"""
    )
    page.seek(dogfight.result.ticks - 1)
    strokes = page.evaluate("strokes")
    halo, red_missile = ["#ffd84d", 30], ["#cf3f2a", 12]
    assert strokes.index(halo) < strokes.index(red_missile)


@pytest.mark.parametrize("name", ["urban", "air"])
def test_on_a_phone_the_map_and_the_lit_leaf_share_a_screen(watch, name):
    page = watch(warlang.load(EXAMPLES / f"{name}.war").record(seed=1), 360, 640)
    page.seek(100)
    page.click("#source summary")
    top, lit = (page.locator(each).bounding_box() for each in ("#canvas", "#picture .lit"))
    assert 0 < lit["y"] + lit["height"] - top["y"] <= 640
    assert top["height"] >= 180
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_small_tree_gets_a_small_panel(watch):
    page = watch(warlang.loads(HILL).record(seed=1))
    pane, tree = (page.locator(each).bounding_box() for each in ("#picture", "#picture svg"))
    assert pane["height"] < tree["height"] + 30


def test_the_page_and_its_map_follow_the_dark_theme(watch):
    page = watch(warlang.loads(HILL).record(seed=1))
    brightness = """() => {
        const pen = new OffscreenCanvas(1, 1).getContext("2d");
        const red = (colour) => Number(colour.match(/\\d+/)[0]);
        pen.drawImage(document.getElementById("canvas"), 0, 0);
        return [
            pen.getImageData(0, 0, 1, 1).data[0],
            red(getComputedStyle(document.body).backgroundColor),
            red(getComputedStyle(document.querySelector("#picture rect")).fill),
        ];
    }"""
    assert min(page.evaluate(brightness)) > 200
    page.emulate_media(color_scheme="dark")
    page.wait_for_timeout(200)
    assert max(page.evaluate(brightness)) < 50


def test_a_game_that_is_too_large_is_cut_and_says_so(watch):
    recording = warlang.load(EXAMPLES / "hold.war").record(seed=1, most_events=100)
    page, ticks = watch(recording), recording.result.ticks
    assert "too large to show in full" in page.inner_text("#cut")
    assert page.ends_like(map(asdict, recording.result.units))
    assert page.time() < ticks / 4
    assert page.inner_text("#clock") == f"tick {ticks} of {ticks}"


def test_a_controller_that_is_too_large_is_left_out_and_says_so(watch, monkeypatch):
    monkeypatch.setattr(game_page, "MOST_NODES_SHOWN", 3)
    page = watch(warlang.load(CONTROLLERS).record())
    assert "too large to show" in page.inner_text("#note")
    assert not page.locator("#picture svg").count()


def test_hostile_text_stays_text(watch):
    comment = f"# </script><script>alert(1)</script> </pre> {HOSTILE}"
    name = f"<b>{HOSTILE}\x1b\udcff.war"
    scenario = warlang.loads(f"{comment}\n{(EXAMPLES / 'plain.war').read_text()}", name=name)
    page, shown = watch(scenario.record()), f"<b>{HOSTILE}<U+001B><U+DCFF>.war"
    assert page.inner_text("h1") == shown
    assert page.title() == f"{shown} · warlang"
    assert comment in page.text_content("#source pre")
    assert not page.locator("img").count()
