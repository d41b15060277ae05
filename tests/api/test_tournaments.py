"""Who plays which side, and that an entrant is credited only with its own play."""

import json
from pathlib import Path

import pytest

import warlang
from warlang.cli import main

UNEQUAL = """use microrts
map 10 x 3
tree Sleep { Idle }
side blue {
  place Light at (0, 1), place Worker at (0, 0)
  control Light with Sleep, control Worker with Sleep
}
side red { place Heavy at (9, 1), place Worker at (9, 0), control Rush }
limit 400 ticks
"""
MISSION = """use tactics
map 10 x 3
region Goal = (8, 0)..(9, 2)
reactive tree Seize { Enter(Goal) }
reactive tree Stay { Idle }
side blue { place Light at (0, 1), control Seize }
side red { place Light at (5, 0), control Stay }
win blue when any(blue where in Goal)
limit 400 ticks
"""
MIRRORED = """use microrts
map 10 x 3
tree Sleep { Idle }
side blue { place Light at (0, 0), control Sleep }
side red { place Light at (9, 2), control Rush }
limit 400 ticks
"""


def players(tournament):
    return {
        side: {row["name"] for row in tournament.rows() if row["side"] == side}
        for side in tournament.sides
    }


@pytest.mark.parametrize("sleepers", ["blue", {"Light": "Sleep", "Worker": "Sleep"}, "a.war"])
def test_a_team_takes_no_help_from_the_other_sides_lines(sleepers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.war").write_text(UNEQUAL)
    scenario = warlang.load("a.war")
    assert scenario.play().winner == "red"
    assert scenario.play(against=sleepers).winner is None
    assert scenario.play(controller=sleepers, side="red").winner is None
    assert scenario.evaluate([sleepers], side="red")[0].winner is None
    tournament = scenario.tournament([sleepers, "Sleep", "Rush"])
    assert tournament.score(tournament.names[0]).wins == 0


def test_a_search_meets_a_side_without_the_other_sides_lines():
    scenario = warlang.loads(UNEQUAL + "evolve tree for blue { from Idle\njitter 0 }")
    assert scenario.evolve(seed=1, evaluations=5, against="blue").winner is None


def test_a_default_line_that_no_unit_at_home_needs_serves_the_other_side():
    scenario = warlang.loads(UNEQUAL.replace("with Sleep\n", "with Sleep, control Rush\n"))
    assert scenario.play(against="blue").winner == "red"


def test_units_that_a_team_does_not_name_keep_their_own_at_home():
    assert warlang.loads(UNEQUAL).play(against={"Worker": "Sleep"}).winner == "red"


def test_plans_for_a_mission_play_its_side_against_the_files_own():
    scenario = warlang.loads(MISSION)
    tournament = scenario.tournament(["Seize", "Rush", "tree Doze { sequence { Idle } }"])
    assert players(tournament) == {"blue": {"Seize", "Rush", "Doze"}, "red": {"Rush", "red"}}
    assert [row["name"] for row in tournament.standings() if row["side"] == "blue"][-1] == "Doze"
    for row in tournament.rows():
        if "Doze" not in (row["name"], row["against"]):
            alone = scenario.play(controller=row["name"], against=row["against"], side=row["side"])
            assert row["wins"] == (alone.winner == row["side"])
    guards = scenario.tournament(["Stay", "Rush"], side="red")
    assert players(guards) == {"blue": {"blue"}, "red": {"Stay", "Rush"}}


def test_a_runs_result_plays_the_side_that_it_was_evolved_for(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.war").write_text(UNEQUAL + "evolve tree for red { from Idle\nagainst Rush }")
    scenario = warlang.load("a.war")
    run = scenario.evolve(seed=1, evaluations=5, out="run", report=False)
    for result in ("run", "run:Evolved", "run:red", run.controllers, run.controllers["red"]):
        found = players(scenario.tournament([result, "Sleep"], games=1))
        assert found["blue"] == {"Sleep", "Rush"} and len(found["red"] - {"Sleep", "red"}) == 1
    assert main(["tournament", "a.war", "run", "Sleep", "--games", "1", "--json"]) == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [line["side"] for line in lines] == ["blue"] * 2 + ["red"] * 3
    assert all({row["side"] for row in line["pairings"]} == {line["side"]} for line in lines)


@pytest.mark.parametrize(
    ("text", "entrant", "by_side"),
    [
        (MIRRORED, "blue", False),
        (MIRRORED.replace("(9, 2)", "(9, 0)"), "blue", False),
        (MIRRORED.replace("(9, 2)", "(7, 2)"), "blue", True),
        (MIRRORED.replace("(9, 2)", "(7, 2)"), "Sleep", False),
        (MIRRORED + "terrain Mud = (2, 0)..(2, 2) { slows 2 }", "blue", True),
        (MIRRORED.replace("(9, 2)", "(9, 2) hp 1"), "Sleep", True),
        (MIRRORED + "win red when elapsed > 9 ticks", "Sleep", True),
        (MIRRORED + "win red when hp(blue) < 3\nwin blue when hp(red) < 3", "Sleep", False),
    ],
)
def test_only_sides_that_differ_are_ranked_apart(text, entrant, by_side):
    standings = warlang.loads(text).tournament([entrant, "Rush"], games=1).standings()
    assert {row["side"] for row in standings} == ({"blue", "red"} if by_side else {None})
