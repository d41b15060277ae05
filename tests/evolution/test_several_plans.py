"""`--plans` finds a plan for each way that there is, and no more."""

import json

import pytest

import warlang
from warlang.cli import main

PASSES = '''
use tactics
map """
  .......NN.......
  .......##.......
  .......##.......
  .......##.......
  .L.....MM.....G.
  .......##.......
  .......##.......
  .......##.......
  .......SS......b
"""
region Goal on "G"
side blue { place Light on "L", control Rush }
side red { place Base on "b" }
limit 400 ticks
win blue when any(blue where in Goal)
evolve reactive tree for blue {
  from Go, Enter, After
  test 40
}
'''
BUDGET = ["--evaluations", "1500", "--seed", "1", "--workers", "1"]


def with_passes(letters):
    text = PASSES
    for each in "NMS":
        text = text.replace(each * 2, ".." if each in letters else "##")
    return text


def row_crossed(file):
    rows = warlang.load(file).record(seed=1).rows()
    return next(row["y"] for row in rows if row["event"] == "move" and row["x"] == 8)


def test_three_passes_give_three_plans_that_run_and_resume(tmp_path, capsys):
    (file := tmp_path / "passes.war").write_text(with_passes("NMS"))
    command = ["evolve", str(file), *BUDGET, "--out", str(out := tmp_path / "run")]
    assert main([*command, "--no-report", "--json"]) == 0
    alone = json.loads(capsys.readouterr().out)
    assert main([*command, "--resume", "--plans", "3", "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert summary["test_win_ratio"] == summary["plans"][0]["test_win_ratio"]
    assert summary["plan_games"] <= 2 * (alone["simulated"] + alone["finishing_games"])
    assert sorted(row_crossed(out / each["file"]) for each in summary["plans"]) == [0, 4, 8]
    for each in summary["plans"]:
        again = warlang.load(out / each["file"]).play_games(40, seed=1, workers=1)
        assert again.win_ratio == each["test_win_ratio"] >= 0.8
        assert each["nodes"] <= 12
        name = ("north", "middle", "south")[row_crossed(out / each["file"]) // 4]
        assert f"crosses the {name} pass" in each["summary"]
    assert (out / "report.html").read_text("utf-8").count('class="card briefing"') == 3
    # The folder remembers how many were asked for, and the terminal has the sentences.
    assert main([*command, "--resume", "--no-report"]) == 0
    printed = capsys.readouterr().out
    assert "# It found 3 plans that play differently." in printed
    assert "crosses the south pass" in printed


@pytest.mark.parametrize("letters", ["M", "MS"])
def test_the_list_is_not_padded(letters):
    run = warlang.loads(with_passes(letters)).evolve(plans=3, evaluations=1500, seed=1, workers=1)
    assert len(run.plans.rows()) == len(letters)
    assert run.plans.verdict.startswith(f"It found only {len(letters)} plan")


def test_a_measure_over_the_whole_game_says_what_else_matters():
    measure = "measure arrival = first_time(any(blue where x > 8)) in 0..300 ticks"
    text = with_passes("M").replace("test 40", f"test 40\n{measure}")
    first, second = warlang.loads(text).evolve(plans=2, evaluations=1500, seed=1, workers=1).plans
    assert "has `arrival` at" in first.contrasts[0]
    assert min(first.test.win_ratio, second.test.win_ratio) >= 0.8


def test_stopping_keeps_the_plans_so_far():
    def progress(now):
        counts.append(now.evaluations)
        return counts != sorted(counts)  # A second search has begun.

    counts, scenario = [], warlang.loads(with_passes("NMS"))
    run = scenario.evolve(plans=3, evaluations=1500, seed=1, workers=1, progress=progress)
    assert run.plans.searches == 1
    assert "stopped" in run.plans.verdict


@pytest.mark.parametrize("plans", [0, 13, -1])
def test_a_number_of_plans_out_of_bounds_is_refused(plans):
    with pytest.raises(ValueError, match="`plans` must be a whole number from 1 to 12"):
        warlang.loads(with_passes("M")).evolve(plans=plans)
