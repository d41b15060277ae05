"""What a real Jupyter kernel displays."""

import base64
from pathlib import Path

import nbformat
from nbclient import NotebookClient

EXAMPLES = Path(__file__).parents[1] / "released" / "examples"
SETUP = f"""
import warlang
from warlang.report import plots

scenario = warlang.load({str(EXAMPLES / "plain.war")!r})
run = scenario.evolve(seed=1, evaluations=300, workers=1, method="elites")
sweep = warlang.sweep([scenario], runs=2, seed=1, evaluations=50, workers=1)
air = warlang.load({str(EXAMPLES / "air.war")!r})
learning = air.learn(episodes=1, encounters=5, seed=1, workers=1)
"""
SHOWN_AS = {
    "plots.history_figure(run)": "image/png",
    "plots.win_ratio_figure(run)": "image/png",
    "plots.archive_figures(run)[0]": "image/png",
    "plots.front_figure(run, *(axis.name for axis in run.archive.axes[:2]))": "image/png",
    "plots.learning_figure(learning)": "image/png",
    "plots.weights_figure(learning.weights['lead'])": "image/png",
    "plots.sweep_win_figure(sweep)": "image/png",
    "plots.sweep_fitness_figure(sweep)": "image/png",
    "plots.sweep_history_figure(sweep)": "image/png",
    "scenario.trees['Rush']": "image/svg+xml",
    "scenario": "text/html",
    "scenario.record()": "text/html",
    "run": "text/html",
}


def test_figures_pages_and_pictures_show_in_jupyter():
    cells = [nbformat.v4.new_code_cell(code) for code in (SETUP, *SHOWN_AS)]
    notebook = NotebookClient(nbformat.v4.new_notebook(cells=cells), timeout=600).execute()
    progress = [each.data["text/plain"] for each in notebook.cells[0].outputs if "data" in each]
    assert ["300 scored" in progress[0], "2 of 2 runs" in progress[1]] == [True, True]
    for cell, (code, kind) in zip(notebook.cells[1:], SHOWN_AS.items(), strict=True):
        assert [set(each.get("data", ())) for each in cell.outputs] == [{"text/plain", kind}], code
        if kind == "image/png":
            assert base64.b64decode(cell.outputs[0].data[kind]).startswith(b"\x89PNG")
