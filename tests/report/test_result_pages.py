"""The pages of runs, sweeps and learning, in a real browser and beside their files."""

import csv
import json
from collections import Counter
from copy import deepcopy
from math import dist
from pathlib import Path
from statistics import fmean
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
from attrs import evolve

import warlang
from warlang.cli import main
from warlang.evolution.cache import NO_ORIGINAL
from warlang.evolution.rounds import SCORE
from warlang.evolution.scoring import fill_scores
from warlang.report import plots
from warlang.report.pages import run_replays
from warlang.report.pages.run_replays import replays_of
from warlang.report.pages.run_tables import opponents_table, rules_table
from warlang.runs.rule_report import Change, RuleRow
from warlang.runs.tactics import Tactics
from warlang.runtime.evaluation.matches import MATCH, OUTCOME
from warlang.runtime.worlds.scores import FIRST_MEASURE

EXAMPLES = Path(__file__).parents[1] / "released" / "examples"
DUEL = """
use tactics
map 10 x 5
side blue { place Light at (0, 1), place Ranged at (0, 3), control Rush }
side red { place Light at (9, 3), place Ranged at (9, 1), control Rush }
clash random
limit 400 ticks
evolve reactive tree for blue per type {
  against self, Rush
  test 40
  method racing { batch 24, parents 4 }
}
"""


def words_of(svg):
    return {text.strip() for text in ElementTree.fromstring(svg).itertext()}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    text = (EXAMPLES / "hold.war").read_text().replace("test 200", "test 40\ntest against Still")
    scenario = warlang.loads(f"{text}\ntree Still {{ Idle }}", name="hold.war")
    out = tmp_path_factory.mktemp("runs") / "hold"
    return scenario.evolve(seed=1, evaluations=1000, workers=1, out=out, method="elites")


@pytest.fixture
def run_page(visit, run):
    return visit(run.out / "report.html")


def result_of(run):
    return json.loads((run.out / "run.json").read_text())["result"]


def played_again(page, run, capsys):
    """The `--json` of the command that the page gives for its game."""
    _, command, file, *rest = page.inner_text("#command").split()
    assert main([command, str(run.out / file), *rest, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_every_figure_is_the_one_in_the_run_s_record(run_page, run):
    result = result_of(run)
    interval = "{:.2f} to {:.2f}".format(*result["test_win_interval"])
    first_win = f" first win at {result['first_win']:,}" if result["first_win"] else ""
    facts = run_page.facts()
    seconds, games = facts.pop("Time").split(" s ")
    assert float(seconds) == pytest.approx(result["seconds"], abs=0.06)
    assert games == f"{result['simulated']:,} games"
    assert facts == {
        "Held-out win ratio": f"{result['test_win_ratio']:.2f} {interval}, in 40 games",
        "Held-out fitness": f"{result['test_fitness']:.4g}",
        "Training win ratio": f"{result['win_ratio']:.2f}",
        "Training fitness": f"{result['fitness']:.4g}",
        "Nodes": str(result["nodes"]),
        "Evaluations": f"{result['evaluations']:,}{first_win}",
    }
    assert [(*row[:3], row[4]) for row in run_page.rows("[data-name=opponents]")] == [
        (
            each["opponent"] + " (never met)" * (not each["met"]),
            f"{each['test_win_ratio']:.2f}",
            "{:.2f} to {:.2f}".format(*each["test_win_interval"]),
            f"{each['own_test_win_ratio']:.2f}",
        )
        for each in result["opponents"]
    ]


def test_branches_have_the_worths_of_the_record_and_of_best_war(run_page, run):
    branches = result_of(run)["branches"]
    worths = [[each["member"], each["branch"], f"{each['without']:.2f}"] for each in branches]
    assert [row[:3] for row in run_page.rows("[data-name=worths]")] == worths != []
    member, _, worth = worths[0]
    run_page.click(f"#controllers button:has-text('blue {member}:')")
    assert f"without it: {worth}" in run_page.text_content("#text")
    assert run_page.text_content("#text") in (run.out / "best.war").read_text()
    assert f"without it {worth}" in run_page.text_content("#picture")


def test_the_curves_are_those_of_the_history_file(run):
    lines = list(csv.DictReader((run.out / "history.csv").read_text().splitlines()))
    for figure, columns, held_out in (
        (plots.history_figure(run), ("best_fitness", "mean_fitness"), "test_fitness"),
        (plots.win_ratio_figure(run), ("top_win_ratio", "win_ratio"), "test_win_ratio"),
    ):
        *curves, point = figure.axes[0].lines
        assert list(point.get_ydata()) == [result_of(run)[held_out]]
        for curve, column in zip(curves, columns, strict=True):
            expected = [[float(line["evaluations"]), float(line[column])] for line in lines]
            assert curve.get_xydata().tolist() == expected


def test_each_kind_of_held_out_game_can_be_watched_and_played_again(run_page, run, capsys):
    verdicts, seen = {"blue": "won", "red": "lost", None: "drawn"}, set()
    for button in run_page.locator("[data-name=opponents] button").all():
        button.click()
        run_page.wait_for_selector(f"#replay[data-game='{button.get_attribute('data-game')}']")
        result = played_again(run_page, run, capsys)
        assert verdicts[result["winner"]] == button.inner_text()
        assert run_page.ends_like(result["units"])
        seen.add(button.inner_text())
    held_out = warlang.load(run.out / "best.war").play_games(40, seed=1)
    assert seen == {verdicts[game.winner] for game in held_out}
    assert len(seen) > 1
    assert run_page.saved("#save-file") == ("best.war", (run.out / "best.war").read_bytes())


def test_the_page_opens_on_a_held_out_game_of_the_commonest_kind(run_page, run):
    scenario = warlang.load(run.out / "best.war")
    games = next(iter(scenario.play_games(40, seed=1).by_opponent().values()))
    winner = Counter(game.winner for game in games).most_common(1)[0][0]
    number, game = next((n, game) for n, game in enumerate(games, 1) if game.winner == winner)
    assert f"held-out game {number} against" in run_page.inner_text("#games :checked")
    why = game.explanation.replace("`", "")
    assert run_page.inner_text("#outcome").endswith(f" {game.ticks:,} ticks: {why}")


def test_each_tactic_on_a_plot_is_a_file_of_the_folder_and_runs(run_page, run, capsys):
    titles = set(run_page.eval_on_selector_all(".spot", "spots => spots.map(spot => spot.title)"))
    files = {path.stem: path.read_text() for path in (run.out / "tactics").iterdir()}
    headings = {name: text.splitlines()[0] for name, text in files.items()}
    assert titles == {line.replace("# training", f"{name}:") for name, line in headings.items()}
    for plot in ("tactics-1", "tactics-2", "front"):
        spot = run_page.locator(f"[data-name={plot}] .spot").last
        spot.click()
        run_page.wait_for_selector(f"#replay[data-game='{spot.get_attribute('data-game')}']")
        name, figures = spot.get_attribute("title").split(": ")
        assert run_page.saved("#save-file") == (f"{name}.war", files[name].encode())
        assert run_page.ends_like(played_again(run_page, run, capsys)["units"])
        trained = warlang.loads(files[name]).play_games(len(run.seeds), seed=1, training=True)
        assert figures.startswith(f"fitness {trained.mean_fitness:.6g},")


def test_each_point_of_the_front_is_picked_where_it_is_drawn(run_page, run):
    marks, spots = (
        run_page.eval_on_selector_all(
            f"[data-name=front] {selector}",
            """parts => parts.map(part => part.getBoundingClientRect())
                .map(box => [box.x + box.width / 2, box.y + box.height / 2])""",
        )
        for selector in ("#axes_1 use[style*='fill: #1f62c4']", ".spot")
    )
    assert len(spots) == len(run.archive.front("hp(blue)", "elapsed")) > 0
    assert all(dist(mark, spot) < 2 for mark, spot in zip(marks, spots, strict=True))


def test_a_result_of_eds_tells_what_became_of_each_rule(visit, tmp_path, capsys):
    scenario, options = warlang.load(EXAMPLES / "air.war"), {"episodes": 1, "encounters": 10}
    run = scenario.evolve(seed=1, generations=2, workers=1, options=options, out=tmp_path / "air")
    page = visit(run.out / "report.html")
    shown = [(*row[:2], row[2].split()[0].rstrip(":")) for row in page.rows("[data-name=rules]")]
    assert sorted(shown) == sorted((row.member, row.rule, row.change) for row in run.rules.rows)
    assert "This game drew a script" in page.inner_text("#note")
    assert "after the review" in page.text_content("[data-name=fitness] svg")

    assert page.rows("[data-name=script]") == [[name, str(n)] for name, n in run.script.items()]
    assert page.facts()["Fixed script"].startswith(f"{run.rules.script_test.win_ratio:.2f} ")
    page.open_game(page.get_attribute("#games option:has-text('fixed script')", "value"))
    assert "drew a script" not in page.inner_text("#note")
    assert page.saved("#save-file") == ("script.war", (run.out / "script.war").read_bytes())
    assert page.ends_like(played_again(page, run, capsys)["units"])

    kept = [evolve(row, change=Change.KEPT) for row in run.rules.rows if not row.reason]
    harmful = RuleRow("lead", "Rash", Change.DROPPED, reason="does harm", cost=0.125)
    changed = evolve(kept.pop(), change=Change.CHANGED, ancestor="Old")
    first, second, *_ = rules_table(run, evolve(run.rules, rows=(*kept, harmful, changed))).rows
    assert (first[1], first[2].label) == (changed.rule, "changed from Old")
    assert second[1:3] == ["Rash", "dropped: does harm, by 0.12 in fitness"]


@pytest.fixture(scope="module")
def duel(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "duel"
    return warlang.loads(DUEL).evolve(seed=3, generations=40, workers=1, out=out)


@pytest.mark.parametrize("sides", [(0, 1, 1, 0), (1, 0, 1, 1)])
def test_a_team_that_wins_29_to_0_from_either_side_is_measured_so(sides):
    matches, outcomes = (np.zeros((1, len(sides)), kind) for kind in (MATCH, OUTCOME))
    matches["side"] = outcomes["winner"] = sides
    for game, side in enumerate(sides):
        outcomes["scores"][0, game, FIRST_MEASURE + side] = 29
    scores = np.zeros(1, SCORE)
    fill_scores(matches, outcomes, 0, np.full(1, NO_ORIGINAL), 0, 1, scores)
    assert (scores["wins"][0], *scores["measures"][0, :2]) == (1, 29, 0)


def test_more_of_a_side_s_own_hit_points_is_always_better(duel):
    contrary = deepcopy(duel.archive)
    contrary.scores["fitness"] *= -1
    for archive in (duel.archive, contrary):
        assert archive.prefers_more("hp(blue)") and not archive.prefers_more("hp(red)")


def test_a_league_marks_the_result_and_keeps_its_names_in_view(visit, duel):
    page = visit(duel.out / "report.html", 200, 640)  # too narrow for any league
    (marked,) = [name for name, *_ in page.rows("[data-name=league]") if "★" in name]
    assert duel.league.names[duel.league.result] in marked
    assert "a challenger led" in page.inner_text("[data-name=league] .remark")
    assert page.eval_on_selector(
        "[data-name=league] .scroll", "box => (box.scrollLeft = 999, box.scrollLeft)"
    )
    assert page.locator("[data-name=league] td").first.bounding_box()["x"] > 0


def test_every_opponent_can_be_watched_or_else_the_hardest(run, monkeypatch):
    easiest, hardest = sorted(run.comparisons, key=lambda each: -each.evolved.win_ratio)[
        :: len(run.comparisons) - 1
    ]
    many = evolve(run, comparisons=(easiest,) * 8 + (hardest,))
    assert all(replays_of(many, Tactics({}, [])).held_out[n.opponent] for n in (easiest, hardest))
    monkeypatch.setattr(run_replays, "MOST_OPPONENTS", 1)
    links = replays_of(many, Tactics({}, [])).held_out
    assert list(links) == [hardest.opponent]
    assert "hardest" in opponents_table(many, links).caption


def test_a_league_shows_who_beats_whom(visit, duel):
    run = duel
    page, names = visit(run.out / "report.html"), run.league.names
    shown = {
        (name.split(". ")[1].rstrip(" ★"), opponent): cell
        for name, *cells in page.rows("[data-name=league]")
        for opponent, cell in zip(names, cells, strict=True)
        if cell != "–"
    }
    rows = run.league.rows()
    assert shown == {(row["entrant"], row["opponent"]): f"{row['win_ratio']:.2f}" for row in rows}
    assert len(set(shown.values())) > 2
    assert "in training" in page.inner_text("[data-name=league] h2")


def test_a_ratio_over_zero_does_not_flatten_the_curve(run):
    history = run.history.copy()
    history.best_fitness[-1] = 4e16
    assert plots.history_figure(evolve(run, history=history)).axes[0].get_yscale() == "symlog"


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


def test_a_phone_needs_no_scrolling_sideways_nor_back_to_the_map(visit, run):
    page = visit(run.out / "report.html", 360, 740)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for button in ("[data-name=opponents] button", ".spot"):
        page.locator(button).last.click()
        page.wait_for_selector("#play:text('Pause')")
        assert page.shows_the_map()
        page.keyboard.press("Space")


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
    for name, shown, row in zip(
        names, page.rows("[data-name=results]"), sweep.table(), strict=True
    ):
        own = [line for line in lines if line["file"] == name]
        ratio, fitness = (
            fmean(float(n[key]) for n in own) for key in ("win_ratio", "test_fitness")
        )
        interval = "{:.2f} to {:.2f}".format(*row.win_interval)
        assert shown[:5] == [name, "–", f"{ratio:.2f}", interval, "held-out"]
        assert float(shown[5].replace(",", "")) == pytest.approx(fitness, rel=1e-3)
        assert shown[6] == "2"
    assert page.texts("header dt")[0] == "Held-out win ratio"
    assert page.get_attribute("#plots > :first-child", "data-name") == "win-ratio"
    for plot, panels in (("win-ratio", 1), ("final-fitness", 2), ("progress", 2)):
        assert page.locator(f"[data-name={plot}] [id^=axes_]").count() == panels
        words = "".join(page.texts(f"[data-name={plot}] text")).replace(" ", "")
        assert all(name.replace(" ", "") in words for name in names)


def test_a_sweep_names_and_opens_its_runs_and_gives_its_verdict_on_a_phone(visit, tmp_path):
    vary, out = {"Wave": [2, 3]}, tmp_path / "sweep"
    asked = {"runs": 2, "seed": 1, "games": 300, "workers": 1, "method": "gp"}
    sweep = warlang.sweep(EXAMPLES / "hold.war", vary=vary, out=out, **asked)
    page = visit(out / "report.html")
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for cell in page.locator("[data-name=results] tbody td:nth-child(2)").all():
        box = cell.bounding_box()
        assert box["x"] + box["width"] <= 360 and box["y"] < 740
    assert "p is the chance" in page.inner_text("[data-name=results]")
    runs = [run for setting in sweep.settings for run in setting]
    assert page.texts("[data-name=runs] summary") == [run.out.name for run in runs]
    spent = [row[6] for row in page.rows("[data-name=runs]")]
    assert spent == [str(run.summary["simulated"]) for run in runs]
    page.click("[data-name=runs] tr:last-child summary")
    assert "Evolved" in page.inner_text("[data-name=runs] tr:last-child pre")
    link = page.locator("[data-name=runs] tr:last-child a").first.get_attribute("href")
    page = visit(out / unquote(link))
    assert page.inner_text("header p").endswith("with seed 2 and Wave = 3")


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
