"""The pages of runs, sweeps and learning, in a real browser and beside their files."""

import csv
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

import pytest

import warlang
from warlang.cli import main

EXAMPLES = Path(__file__).parents[1] / "released" / "examples"


def words_of(svg):
    return {text.strip() for text in ElementTree.fromstring(svg).itertext()}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    scenario, out = warlang.load(EXAMPLES / "hold.war"), tmp_path_factory.mktemp("runs") / "hold"
    return scenario.evolve(seed=1, evaluations=1000, workers=1, out=out, method="elites")


@pytest.fixture
def run_page(visit, run):
    return visit(run.out / "report.html")


def test_each_cell_is_picked_where_its_fitness_is_written(run_page):
    written = run_page.eval_on_selector_all(
        "[data-name^=tactics] .spot",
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
    assert len(written) > 10
    for title, (text,) in written:
        fitness = float(title.split("fitness ")[1].split(",")[0])
        assert float(text.removesuffix("★")) == pytest.approx(fitness, abs=0.51)
        assert text.endswith("★") == ("win ratio 1," in title)


def test_a_saved_plot_has_its_title_and_its_key(run_page):
    fitness = words_of(run_page.saved("[data-name=fitness] [data-save=svg]")[1])
    assert {"Fitness in training", "best so far", "the result, held-out"} <= fitness
    tactics = words_of(run_page.saved("[data-name=tactics-1] [data-save=svg]")[1])
    assert {"training fitness", "★ won every training game"} <= tactics
    image = run_page.saved("[data-name=fitness] [data-save=png]")[1]
    assert image.startswith(b"\x89PNG")
    assert int.from_bytes(image[16:20]) > 1500


def test_a_phone_needs_no_scrolling_sideways(visit, run):
    page = visit(run.out / "report.html", 360, 740)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_run_plays_inside_a_notebook(visit, run, tmp_path):
    cell = tmp_path / "cell.html"
    cell.write_text(f"<!doctype html><meta charset=utf-8>{run._repr_html_()}", "utf-8")
    frame = visit(cell).frame_locator("iframe")
    frame.locator("#replay[data-game] #forward").click()
    assert frame.locator("#clock").inner_text().startswith("tick 1 of")


def test_a_sweep_leads_with_the_held_out_figures_of_its_csv(visit, tmp_path):
    # The names are hostile, and long, and differ only at their ends.
    names = [f"_<img src=x> $x^$ 戦 {'a very long name ' * 6}{end}.war" for end in "AB"]
    text = (EXAMPLES / "hold.war").read_text().replace("games 16", "games 2")
    texts = text, text.replace("then 50", "then 5000")
    scenarios = [warlang.loads(text, name=name) for text, name in zip(texts, names, strict=True)]
    out = tmp_path / "sweep"
    sweep = warlang.sweep(scenarios, runs=2, seed=1, evaluations=100, workers=1, out=out)
    page = visit(out / "report.html")
    lines = list(csv.DictReader((out / "results.csv").read_text("utf-8").splitlines()))
    for name, shown, row in zip(names, page.rows("#tables"), sweep.table(), strict=True):
        own = [line for line in lines if line["file"] == name]
        ratio, fitness = (
            fmean(float(n[key]) for n in own) for key in ("win_ratio", "test_fitness")
        )
        interval = "{:.2f} to {:.2f}".format(*row.win_interval)
        assert shown[:4] == [name, "held-out", f"{ratio:.2f}", interval]
        assert float(shown[5].replace(",", "")) == pytest.approx(fitness, rel=1e-3)
        assert shown[6] == "2"
    assert page.texts("header dt")[0] == "Held-out win ratio"
    assert page.get_attribute("#plots > :first-child", "data-name") == "win-ratio"
    for plot, panels in (("win-ratio", 1), ("final-fitness", 2), ("progress", 2)):
        assert page.locator(f"[data-name={plot}] [id^=axes_]").count() == panels
        words = "".join(page.texts(f"[data-name={plot}] text")).replace(" ", "")
        assert all(name.replace(" ", "") in words for name in names)


def test_the_page_of_learning_agrees_with_the_terminal(visit, tmp_path, capsys):
    words = ["learn", str(EXAMPLES / "air.war"), "--episodes", "3", "--encounters", "8"]
    assert main([*words, "--seed", "1", "--html", str(tmp_path / "learning.html")]) == 0
    printed, page = capsys.readouterr().out, visit(tmp_path / "learning.html")
    ratio, remark = page.facts()["Win ratio"].split(" ", 1)
    assert page.inner_text("h1") == "air.war"
    assert "for blue against Evasive" in page.inner_text("header p")
    assert f"blue wins {ratio} of its last 8 encounters" in printed
    assert remark == "in an episode's last 8 encounters"
    assert "last 20" not in page.inner_text("main")
    lines = [line.split() for line in printed.splitlines() if line.count("%") == 2]
    assert [[*figures, name] for name, *figures in page.rows("#tables")] == lines
    for number, role in enumerate(("lead", "wingman"), start=1):
        saved = words_of(page.saved(f"[data-name=weights-{number}] [data-save=svg]")[1])
        rules = {row[0] for row in page.rows(f"[data-name=rules-{number}]")}
        assert {f"Rule weights of {role}", *rules} <= saved
