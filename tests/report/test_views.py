"""What a page, a terminal and a notebook are given, without a browser."""

import html
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve
from rich.console import Console

import warlang
from warlang.cli import main
from warlang.evolution.tally import HISTORY, MOST_HISTORY
from warlang.export.outline import outline
from warlang.export.svg import Remark
from warlang.report import plots
from warlang.report.pages.listing import marked
from warlang.report.pages.run_page import run_page
from warlang.report.terminal import player as terminal
from warlang.runs.tactics import tactics_of

EXAMPLES = Path(__file__).parents[1] / "released" / "examples"
CONTROLLERS = Path(__file__).parents[1] / "export" / "cases" / "controllers.war"


def example(name, old="", new=""):
    return warlang.loads((EXAMPLES / f"{name}.war").read_text("utf-8").replace(old, new))


def shown(recording, **options):
    console = Console(file=io.StringIO(), **options)
    terminal.watch(recording, console)
    return console.file.getvalue()


@pytest.fixture(scope="module")
def run():
    return example(
        "chokepoint", "evolve tree for blue {", "evolve tree for blue {\njitter 0"
    ).evolve(seed=1, evaluations=2000, workers=1, method="elites")


@pytest.mark.parametrize("name", ["plain", "urban", "hold", "air"])
def test_each_frame_is_where_a_game_with_that_limit_would_end(name):
    scenario = example(name)
    show = terminal.Show(scenario.record(seed=2))
    for moment in range(1, show.last + 1, show.last // 12):
        model = evolve(scenario.model, setup=evolve(scenario.model.setup, limit=moment))
        units = warlang.Scenario(model).play(seed=2).units
        expected = [(unit.id, round(unit.x), round(unit.y), unit.hp) for unit in units]
        assert [piece[:4] for piece in show.pieces(moment)] == expected


def test_a_recording_is_whole_up_to_its_limit_and_no_further():
    scenario = example("plain")
    whole = scenario.record()
    count = len(whole.events)
    assert scenario.record(most_events=count).is_whole
    cut = scenario.record(most_events=count - 1)
    assert not cut.is_whole
    assert cut.events.tobytes() == whole.events[:-1].tobytes()
    assert cut.result == whole.result == scenario.play()


def test_a_stalemate_of_ten_million_ticks_makes_a_small_page(tmp_path, capsys):
    text = (EXAMPLES / "plain.war").read_text().replace("3000 ticks", "10000000 ticks")
    (tmp_path / "long.war").write_text(text.replace("Rush", "Wait") + "tree Wait { Idle }")
    assert (
        main(["run", str(tmp_path / "long.war"), "--html", str(tmp_path / "a.html"), "--watch"])
        == 0
    )
    assert "too large to show in full" in capsys.readouterr().out
    assert (tmp_path / "a.html").stat().st_size < 100_000


@pytest.mark.parametrize("name", ["Kite", "Feint", "Phases", "Awkward", "Skirmish"])
def test_marks_leave_the_text_as_it_is_and_sit_on_their_own_parts(name):
    controller = warlang.load(CONTROLLERS).controllers[name]
    root = outline(controller)
    givers = root.order_sources()
    text = marked(str(controller), root, {part.number: Remark("", False) for part in givers})

    def plain(markup):
        return html.unescape(re.sub("<[^>]*>", "", markup))

    assert plain(text) == str(controller)
    for part in givers:
        after = plain(text.split(f'data-node="{part.number}" data-remark="">')[1])
        assert after.replace("rule ", "").startswith(part.lines[0].split(" · ")[0])


def test_a_pipe_gets_a_few_plain_frames_that_end_with_the_result():
    recording = example("chokepoint").record()
    printed = shown(recording, width=100)
    last = printed.split(f"{recording.result.ticks} of {recording.result.ticks} ticks")[1]
    board = last.split("\n")[2:26]
    letters = {
        (x // 2, y): row[x] for y, row in enumerate(board) for x in range(48) if row[x].isalpha()
    }
    assert letters == {(unit.x, unit.y): unit.type[0].lower() for unit in recording.result.units}
    assert printed.count(" ticks  blue") == terminal.STILLS
    assert "\x1b" not in printed


@pytest.mark.parametrize("name", ["urban", "air"])
@pytest.mark.parametrize(("width", "height"), [(120, 40), (80, 24), (40, 14)])
def test_a_frame_fits_its_terminal(name, width, height):
    show = terminal.Show(example(name).record(seed=1))
    console = Console(width=width, height=height)
    assert len(console.render_lines(show.frame(show.last // 2, width, height))) < height


def test_the_terminal_shows_an_economy_and_one_side_s_fog(capsys):
    farm = str(Path(__file__).with_name("farm.war"))
    assert main(["run", farm, "--watch"]) == 0
    everything = capsys.readouterr().out
    assert all(each in everything for each in ("stock 1", "$ Resource", "load 2", "making Worker"))
    assert main(["run", farm, "--watch", "--view", "red"]) == 0
    first_frame = capsys.readouterr().out.split("\n")[2:6]
    assert [row[:4] for row in first_frame] == ["░░░░"] * 4
    assert main(["run", str(EXAMPLES / "plain.war"), "--watch", "--view", "red"]) == 1
    assert "has no fog" in capsys.readouterr().err


def test_the_terminal_tells_of_holds_waves_and_the_end():
    recording = example("hold").record(seed=1)
    printed = shown(recording, width=100)
    assert "blue must hold any(blue where in Hill): 0 of 450 ticks" in printed
    assert "red has 6 more to come, 2 at tick 50" in printed
    assert recording.result.explanation in printed


def test_a_terminal_is_redrawn_and_markup_stays_text(monkeypatch):
    monkeypatch.setitem(terminal.PACES, "grid", 1000)
    monkeypatch.setenv("TERM", "xterm")
    model = example("plain").model
    setup = evolve(model.setup, sides=("[red]", "[/]\x1b[2J"))
    recording = warlang.Scenario(evolve(model, setup=setup)).record()
    printed = shown(recording, force_terminal=True, width=120, height=40)
    assert printed.count("[red]: ") >= 2
    assert "[/]<U+001B>[2J: " in printed
    assert printed.endswith("\x1b[?25h")  # the cursor is back


def test_each_cell_has_the_fittest_elite_in_it(run):
    scores = run.archive.scores[: run.archive.count]
    tactics = tactics_of(run)
    heat_map = tactics.heat_maps[0]
    assert len(scores) > len(heat_map.cells) > 4
    covered = np.zeros(len(scores), bool)
    for cell in heat_map.cells:
        within, well_within = np.ones((2, len(scores)), bool)
        labels = heat_map.across.labels[cell.column], heat_map.up.labels[cell.row]
        for axis, text in enumerate(labels):
            ends, values = [float(end) for end in text.split("–")], scores["measures"][:, axis]
            rounding = np.ptp(values) / 100
            within &= (ends[0] - rounding <= values) & (values <= ends[-1] + rounding)
            well_within &= (ends[0] <= values) & (values <= ends[-1])
        assert within[cell.elite]
        assert (scores["fitness"][well_within] <= tactics.by_elite[cell.elite].fitness).all()
        covered |= within
    assert covered.all()


def test_the_page_does_not_grow_with_the_history(run):
    history = np.zeros(MOST_HISTORY, HISTORY)
    history["evaluations"] = 256 * np.arange(1, MOST_HISTORY + 1)
    history["mean_fitness"] = np.random.default_rng(1).uniform(0, 30, MOST_HISTORY)
    history["best_fitness"] = np.linspace(0, 40, MOST_HISTORY)
    longer = evolve(run, history=history.view(np.recarray))
    assert len(run_page(longer).html()) < len(run_page(run).html()) + 30_000
    best = plots.history_figure(longer).axes[0].lines[0]
    assert best.get_xydata()[[0, -1]].tolist() == [[256, 0], [256 * MOST_HISTORY, 40]]


def test_the_same_run_gives_the_same_page(run):
    assert run_page(run).html() == run_page(run).html()


def test_a_notebook_shows_text_and_pictures():
    scenario = example("plain", "# Two", "# <script>[red] Two")
    assert "# &lt;script&gt;[red] Two" in scenario._repr_html_()
    assert ">AttackClosestReachable</text>" in scenario.trees["Rush"]._repr_svg_()
    assert scenario.record()._repr_html_().startswith("<iframe sandbox")


def test_a_report_is_written_whatever_backend_jupyter_passes_on(tmp_path):
    words = ["evolve", EXAMPLES / "plain.war", "--evaluations", "10", "--out", tmp_path]
    environment = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    subprocess.run([sys.executable, "-m", "warlang", *words], env=environment, check=True)
    assert "best so far" in (tmp_path / "report.html").read_text("utf-8")
