"""The pages, driven in a real browser."""

import json
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from attrs import asdict

import warlang
from warlang import report
from warlang.cli import main
from warlang.compiler.genetics.writer import scenario_text
from warlang.report import pages, replay
from warlang.report.tactics import atlases_of

EXAMPLES = Path(__file__).parents[2] / "examples"
CONTROLLERS = Path(__file__).parents[1] / "export" / "cases" / "controllers.war"
HOSTILE = "<img src=x onerror=alert(1)> \"'&amp; [red] $x^$ {{7*7}} <!--"
CELLS = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
SEEK = """time => {
    const slider = document.getElementById("time");
    slider.value = time;
    slider.dispatchEvent(new Event("input"));
}"""


def run_with_page(file, folder, capsys, *words):
    path = folder / "game.html"
    assert main(["run", str(file), "--seed", "1", "--json", "--html", str(path), *words]) == 0
    return path, json.loads(capsys.readouterr().out)


def last_frame(page):
    """Each unit's side, type, id, x, y and hp, from the page's table."""
    page.evaluate("document.getElementById('roster').open = true")
    page.keyboard.press("End")
    rows = page.eval_on_selector_all("#roster tbody tr", CELLS)
    return [(*name.split()[:3], int(x), int(y), int(hp)) for name, x, y, hp, _ in rows]


def survivors(units):
    return [
        (
            each["side"],
            each["type"],
            str(each["id"]),
            round(each["x"]),
            round(each["y"]),
            each["hp"],
        )
        for each in units
    ]


def result_of(source, seed=1):
    result = warlang.loads(source).play(seed=seed)
    return {"ticks": result.ticks, "fitness": result.fitness, "units": map(asdict, result.units)}


def time_of(page):
    return int(page.input_value("#time"))


def saved(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return Path(download.value.path()).read_bytes()


@pytest.fixture(scope="module")
def run():
    return warlang.load(EXAMPLES / "chokepoint.war").evolve(seed=1, evaluations=2000, workers=1)


@pytest.fixture(scope="module")
def run_page(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("run") / "report.html"
    report.write_run_report(run, path)
    return path


@pytest.mark.parametrize("name", ["urban", "hold", "air"])
def test_the_last_frame_agrees_with_the_json(name, visit, tmp_path, capsys):
    path, _ = run_with_page(EXAMPLES / f"{name}.war", tmp_path, capsys)
    assert main(["run", str(EXAMPLES / f"{name}.war"), "--seed", "1", "--json"]) == 0
    result, page = json.loads(capsys.readouterr().out), visit(path)
    assert last_frame(page) == survivors(result["units"])
    assert time_of(page) == result["ticks"]
    assert (result["winner"] or "a draw") in page.inner_text("#outcome")
    assert not page.is_visible("#cut")


@pytest.mark.parametrize("file", [CONTROLLERS, EXAMPLES / "air.war"], ids=["grid", "air"])
def test_what_is_lit_and_counted_agrees_with_the_trace(file, visit, tmp_path, capsys):
    path, result = run_with_page(file, tmp_path, capsys, "--trace")
    page, trace = visit(path), [each for each in result["trace"] if each["from"]]
    # The trace calls them `rule NAME` and `action NUMBER: LEAF`.
    for each in {(each["unit"], each["from"]): each for each in trace}.values():
        page.select_option("#unit", str(each["unit"]))
        page.evaluate(SEEK, each["time"])
        words = each["from"].split(": ")[-1].removeprefix("rule ")
        count = Counter((other["unit"], other["from"]) for other in trace)[
            each["unit"], each["from"]
        ]
        for pane in ("#picture", "#text"):
            lit = page.locator(f"{pane} .lit")
            assert words in lit.text_content()
            assert lit.get_attribute("data-fired") == str(count)


def test_buttons_keys_and_the_slider_move_the_game(visit, run, run_page):
    page = visit(run_page)
    picture = page.locator("#canvas").screenshot()
    for key, time in (("ArrowRight", 1), ("Shift+ArrowRight", 11), ("ArrowLeft", 10), ("Home", 0)):
        page.keyboard.press(key)
        assert time_of(page) == time
    page.click("#time")
    middle = time_of(page)
    assert abs(middle / int(page.get_attribute("#time", "max")) - 0.5) < 0.02
    page.keyboard.press("ArrowRight")
    page.click("#forward")
    page.click("#forward")
    page.click("#back")
    assert time_of(page) == middle + 2
    assert page.locator("#canvas").screenshot() != picture

    page.click("#play")
    page.wait_for_selector(f"#clock:not(:has-text('tick {middle + 2:,} '))")
    page.keyboard.press("Space")
    paused = time_of(page)
    page.wait_for_timeout(100)
    assert time_of(page) == paused > middle + 2
    for _ in range(5):
        page.keyboard.press(">")
    assert page.input_value("#speed") == "16"
    page.keyboard.press("Space")
    page.wait_for_selector("#play:text('Play')")
    assert last_frame(page) == survivors(result_of(run.source)["units"])


def test_clicking_a_unit_shows_its_controller(visit, tmp_path, capsys):
    page = visit(run_with_page(CONTROLLERS, tmp_path, capsys)[0])
    box = page.locator("#canvas").bounding_box()
    for cell, name in ((4, "rules Skirmish"), (1, "tree Feint")):
        page.mouse.click(box["x"] + box["width"] * (cell + 0.5) / 6, box["y"] + box["height"] / 2)
        assert page.inner_text("#text").startswith(name)
    page.keyboard.press("[")
    assert page.inner_text("#text").startswith("reactive tree Kite")
    page.click("#seats button:has-text('Awkward')")
    assert page.input_value("#unit") == "3"


def test_a_zoomed_map_can_be_dragged_to_a_unit_that_was_out_of_view(visit, tmp_path, capsys):
    page = visit(run_with_page(CONTROLLERS, tmp_path, capsys)[0])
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


def test_picking_a_cell_replays_that_tactic(visit, run, run_page):
    page = visit(run_page)
    cells = [cell for atlas in atlases_of(run.archive, pages.MOST_TACTICS) for cell in atlas.cells]
    assert page.locator(".spot").count() == len(cells) > 10
    for index in (0, len(cells) // 2, len(cells) - 1):
        spot, tactic = page.locator(".spot").nth(index), cells[index].tactic
        spot.click()
        page.wait_for_selector(f"#replay[data-game='{spot.get_attribute('data-game')}']")
        result = result_of(scenario_text(run.model, tactic.team))
        assert result["fitness"] == tactic.fitness
        assert last_frame(page) == survivors(result["units"])


def test_each_cell_is_picked_where_its_fitness_is_written(visit, run_page):
    written = visit(run_page).eval_on_selector_all(
        ".spot",
        """spots => spots.map(spot => {
            const cell = spot.getBoundingClientRect();
            const isInside = text => {
                const { x, y, right, bottom } = text.getBoundingClientRect();
                return x > cell.x && right < cell.right && y > cell.y && bottom < cell.bottom;
            };
            const texts = [...spot.parentNode.querySelectorAll("text")].filter(isInside);
            return [spot.title, texts.map(text => text.textContent)];
        })""",
    )
    assert written
    for title, (text,) in written:
        assert f"fitness {text.removesuffix('★')}," in title


def test_plots_pictures_and_frames_can_be_saved(visit, run_page):
    page = visit(run_page)
    plot = ElementTree.fromstring(saved(page, "[data-name=fitness] [data-save=svg]"))
    assert {"best so far", "evaluations"} <= set(plot.itertext())
    assert "action" in set(ElementTree.fromstring(saved(page, "#save-picture")).itertext())
    for button in ("[data-name=fitness] [data-save=png]", "#save-frame"):
        image = saved(page, button)
        assert image.startswith(b"\x89PNG")
        assert int.from_bytes(image[16:20]) > 1500


def test_a_phone_needs_no_scrolling_sideways(visit, run_page):
    page = visit(run_page, 360, 740)
    page.click("#source summary")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_game_that_is_too_large_is_cut_and_says_so(visit, tmp_path):
    scenario = warlang.load(EXAMPLES / "urban.war")
    report.write_game_report(scenario.record(seed=1, most_events=500), tmp_path / "cut.html")
    page, result = visit(tmp_path / "cut.html"), result_of(str(scenario))
    assert "too large to show in full" in page.inner_text("#cut")
    assert last_frame(page) == survivors(result["units"])
    assert time_of(page) < result["ticks"] / 4
    assert page.inner_text("#clock") == f"tick {result['ticks']} of {result['ticks']}"


def test_a_controller_that_is_too_large_is_left_out_and_says_so(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(replay, "MOST_NODES_SHOWN", 3)
    report.write_game_report(warlang.load(CONTROLLERS).record(), tmp_path / "game.html")
    page = visit(tmp_path / "game.html")
    assert "too large to show" in page.inner_text("#note")
    assert not page.locator("#picture svg").count()


def test_hostile_text_stays_text(visit, tmp_path):
    comment = f"# </script><script>alert(1)</script> </pre> {HOSTILE}"
    name = f"<b>{HOSTILE}\x1b\udcff.war"
    scenario = warlang.loads(f"{comment}\n{(EXAMPLES / 'plain.war').read_text()}", name=name)
    report.write_game_report(scenario.record(), tmp_path / "game.html")
    page, shown = visit(tmp_path / "game.html"), f"<b>{HOSTILE}<U+001B><U+DCFF>.war"
    assert page.inner_text("h1") == shown
    assert page.title() == f"{shown} · warlang"
    assert comment in page.text_content("#source pre")
    assert not page.locator("img").count()


def test_a_sweep_is_compared_under_its_own_names(visit, tmp_path):
    text = (EXAMPLES / "plain.war").read_text()
    names = ["_<i>$x^$ 戦.war", "<img src=x>.war"]
    scenarios = [warlang.loads(text, name=name) for name in names]
    sweep = warlang.sweep(scenarios, runs=2, seed=1, evaluations=300, workers=1)
    report.write_sweep_report(sweep, tmp_path / "sweep.html")
    page = visit(tmp_path / "sweep.html")
    rows = page.eval_on_selector_all("tbody tr", CELLS)
    counts = [[row.runs, round(row.win_ratio, 2)] for row in sweep.table()]
    assert [[float(cell) for cell in row[1:3]] for row in rows] == counts
    assert [row[0] for row in rows] == names
    for plot in ("final-fitness", "progress"):
        assert set(names) <= set(page.locator(f"[data-name={plot}] text").all_text_contents())


def test_learning_has_its_curve_and_every_weight(visit, tmp_path):
    learning = warlang.load(EXAMPLES / "air.war").learn(episodes=2, encounters=30, seed=1)
    report.write_learning_report(learning, tmp_path / "learning.html")
    page = visit(tmp_path / "learning.html")
    assert page.locator("[data-name=win-ratio] svg").count() == 1
    for number, weights in enumerate(learning.weights.values(), start=1):
        labels = page.locator(f"[data-name=weights-{number}] text").all_text_contents()
        assert [each for each in labels if each in weights] == sorted(
            weights, key=lambda n: -weights[n]
        )


def test_a_run_plays_inside_a_notebook(visit, run, tmp_path):
    (tmp_path / "cell.html").write_text(
        f"<!doctype html><meta charset=utf-8>{run._repr_html_()}", "utf-8"
    )
    frame = visit(tmp_path / "cell.html").frame_locator("iframe")
    frame.locator("#replay[data-game] #forward").click()
    assert frame.locator("#clock").inner_text().startswith("tick 1 of")
