"""`choose` and `keep`, the other side's answer, and `aim`."""

import json
from itertools import product

import numpy as np
import pytest

import warlang
from warlang.compiler.frontend import model_from_text
from warlang.grammar.problems import WarError
from warlang.runtime.evaluation.evaluator import Evaluator

LEVY = """use tactics
let Spears = 6 in 0..6
let Bows = 1 in 0..4
let Post = (3, 0) in Road
let Other = (3, 1) in Road
let Garrison = 3 in 3..4
map 12 x 6
region Camp = (0, 0)..(2, 5)
region Road = (3, 0)..(4, 2)
region Fort = (9, 0)..(11, 5)
side blue { place Spears Light in Camp, place Bows Ranged in Camp, control Rush }
side red { place Garrison Light in Fort, control Rush }
clash random
limit 600 ticks
"""
BUDGET = "choose Spears, Bows\nkeep 2 * Spears + 3 * Bows <= 14"  # which the stated values break
FEW = "from Attack, Nearest, Weakest, Near, Flee, AttackClosestEnemy"
ALONE = f"{LEVY}evolve for blue {{\n{BUDGET}\n}}"
FORCES = [(s, b) for s, b in product(range(7), range(5)) if 0 < 2 * s + 3 * b <= 14]


def with_controllers(kind="reactive tree", more=BUDGET):
    return warlang.loads(f"{LEVY}evolve {kind} for blue {{\n{FEW}\n{more}\n}}")


def allowed(text):
    choosing = model_from_text(text).plan.choosing
    every = choosing.allowed(choosing.combination(choosing.start), 10**6)
    return sorted(tuple(choosing.values(each).values()) for each in every)


@pytest.mark.parametrize(
    ("keep", "holds"),
    [
        ("Spears + Bows == 5", lambda s, b: s + b == 5),
        ("Spears * (Bows - 2) > 3 or Spears == 1", lambda s, b: s * (b - 2) > 3 or s == 1),
        ("not abs(Spears - Bows) > 1", lambda s, b: abs(s - b) <= 1),
        ("Spears / (Bows + 1) >= 2 and Bows != 1", lambda s, b: s >= 2 * b + 2 and b != 1),
        ("(if Bows > 2 then Spears else -Spears) < 2", lambda s, b: b <= 2 or s < 2),
    ],
)
def test_keep_allows_just_the_forces_that_satisfy_it_and_have_units(keep, holds):
    expected = [each for each in product(range(7), range(5)) if any(each) and holds(*each)]
    assert (
        allowed(f"{LEVY}evolve for blue {{ choose Spears, Bows, keep true and ({keep}) }}")
        == expected
    )


def test_two_posts_never_share_a_cell_and_can_be_kept_apart():
    posted = LEVY.replace("place Bows", "place Heavy at Post, place Heavy at Other, place Bows")
    assert len(allowed(f"{posted}evolve for blue {{ choose Post, Other }}")) == 6 * 5
    apart = allowed(
        f"{posted}evolve for blue {{ choose Post, Other, keep distance(Post, Other) > 2 }}"
    )
    assert {frozenset(each) for each in apart} == {
        frozenset({(3, 0), (4, 2)}),
        frozenset({(3, 2), (4, 0)}),
    }
    with pytest.raises(WarError, match="when `Post` is"):
        model_from_text(f"{posted}evolve for blue {{ choose Post }}")


def test_a_tight_budget_is_met_among_a_trillion_combinations():
    names = [f"N{n}" for n in range(12)]
    lets = "".join(f"let {name} = 9 in 0..9\n" for name in names)
    keeps = f"keep {' + '.join(names)} == 1\nkeep Spears * Bows == 24"
    block = f"choose {', '.join(names)}, Spears, Bows\n{keeps}"
    assert len(allowed(f"{LEVY}{lets}evolve for blue {{ {block} }}")) == 12


def test_the_choice_is_the_best_of_all_and_best_war_states_it(here, warc):
    (here / "levy.war").write_text(ALONE)
    summary = json.loads(warc("evolve levy.war --seed 1 --out run --json --workers 1").stdout)
    truth = {
        (s, b): warlang.loads(ALONE, set={"Spears": s, "Bows": b}).play_games(2000, seed=9)
        for s, b in FORCES
    }
    spears, bows = summary["chosen"].values()
    assert (spears, bows) == max(truth, key=lambda each: truth[each].mean_fitness)
    assert summary["ending"] == "settled"
    assert f"let Spears = {spears} in 0..6" in (here / "run/best.war").read_text()
    assert warlang.load("run").play_games(500, seed=1).win_ratio == summary["test_win_ratio"]
    for row in summary["alternatives"]:
        as_cheap = [
            each.win_ratio for (s, b), each in truth.items() if 2 * s + 3 * b <= row["cost"]
        ]
        assert truth[tuple(row["chosen"].values())].win_ratio > max(as_cheap) - 0.03
        assert (here / "run" / row["file"]).exists()
    assert "Cost against wins" in (here / "run/report.html").read_text("utf-8")


def test_the_cheapest_force_that_wins_is_named_without_a_budget():
    run = warlang.loads(f"{LEVY}evolve for blue {{ choose Spears, Bows }}").evolve(seed=1)
    costs = [row["cost"] for row in run.alternatives.rows()]
    cheapest = run.alternatives.cheapest
    assert cheapest.cost == 2 * sum(cheapest.values.values()) < max(costs)
    assert cheapest.result.win_ratio > 0.85
    assert any(cheapest.text in line for line in run.findings)


@pytest.mark.parametrize("method", ["racing", "gp", "elites"])
def test_no_candidate_breaks_keep(method, monkeypatch):
    scenario, numbers, play = with_controllers(), set(), Evaluator.play_matches

    def spy(self, teams, matches, **how):
        if len(teams) > 1:  # The file as stated plays alone, for comparison.
            numbers.update(teams.nodes["value"][teams.starts[:-1]].tolist())
        return play(self, teams, matches, **how)

    monkeypatch.setattr(Evaluator, "play_matches", spy)
    run = scenario.evolve(seed=1, method=method, generations=3)
    tried = {tuple(scenario.model.plan.choosing.values(each).values()) for each in numbers}
    assert tried == set(FORCES)
    assert warlang.loads(run.source).play_games(500, seed=1).win_ratio == run.test.win_ratio > 0.7


def test_a_large_choice_resumes_as_it_would_have_gone_on(tmp_path):
    wide = ALONE.replace("in 0..6", "in 0..6\nlet Idler = 1 in 1..999").replace(
        ", Bows", ", Bows, Idler"
    )
    scenario = warlang.loads(wide)
    whole = scenario.evolve(seed=2, generations=3, workers=2)
    scenario.evolve(seed=2, generations=1, workers=1, out=tmp_path, report=False)
    resumed = scenario.evolve(generations=3, out=tmp_path, resume=True, report=False)
    assert resumed.source == whole.source


def test_a_force_over_the_budget_can_be_played_but_not_searched_from():
    scenario = warlang.loads(ALONE, set={"Bows": 5})
    assert scenario.play_games(3, seed=1)[2].values["Spears"] == 6
    with pytest.raises(WarError, match="no values of `Spears` and `Bows` satisfy"):
        scenario.evolve()
    assert warlang.loads(ALONE, set={"Bows": 4}).evolve(seed=1).chosen == {"Spears": 1, "Bows": 4}


def test_a_study_leaves_the_chosen_values_as_stated_unless_it_varies_them():
    for vary, expected in (({}, set()), ({"Spears": "1..6"}, {"Spears"})):
        rows = warlang.loads(ALONE).study(games=64, seed=1, vary=vary).rows()
        assert {"Spears", "Bows"} & set(next(iter(rows))) == expected


def test_one_choice_serves_several_scenarios():
    other = warlang.loads(ALONE.replace("3 in 3..4", "2"), name="other.war")
    run = warlang.loads(ALONE).evolve(seed=1, on=[other])
    first, second = run.scenarios
    assert 0.8 < first.evolved.win_ratio < second.evolved.win_ratio
    with pytest.raises(WarError, match="the same ranges"):
        warlang.loads(ALONE).evolve(on=[warlang.loads(ALONE.replace("0..4", "0..3"))])


@pytest.mark.parametrize("kind", ["reactive tree", "tree", "rules"])
def test_an_aim_is_met_by_a_side_that_fights_in_every_game(kind):
    run = with_controllers(kind, f"{BUDGET}\nfitness won(blue) - hp(red) / start_hp(red)").evolve(
        seed=1, generations=2, aim=0.3, workers=1
    )
    games = warlang.loads(run.source).play_games(3000, seed=7)
    assert abs(games.win_ratio - 0.3) < 0.05
    assert warlang.loads(run.source).play_games(2000, seed=1).win_ratio == run.test.win_ratio
    assert run.caution is None
    assert run.hesitation.unhindered.win_ratio > 0.6
    harm_done = np.array([1 + each.fitness for each in games if each.winner != "blue"])
    assert (harm_done == 0).mean() < 0.1


def test_an_aim_is_met_by_a_choice_or_else_said_to_be_missed():
    scenario = warlang.loads(ALONE)
    run = scenario.evolve(seed=1, aim=0.55)
    assert abs(warlang.loads(run.source).play_games(3000, seed=7).win_ratio - 0.55) < 0.05
    assert run.caution is None
    assert scenario.evolve(seed=1, aim=0.99).caution.startswith("This misses the aim of 0.99")


def test_a_budget_may_end_within_the_first_heat():
    run = warlang.loads(ALONE).evolve(seed=1, evaluations=3)
    assert run.evaluations == 3
    assert tuple(run.chosen.values()) in FORCES


def test_the_enemy_answers_a_run_whose_choice_stays_fixed(here, warc):
    (here / "levy.war").write_text(ALONE)
    plan = json.loads(warc("evolve levy.war --seed 1 --out plan --json --no-report").stdout)
    done = warc("evolve plan --side red --seed 1 --games 30000 --out answer --json")
    answer = json.loads(done.stdout)
    games = warlang.load("answer").play_games(500, seed=1)
    assert games.win_ratio == answer["test_win_ratio"]
    own = warlang.load("answer").play_games(500, controller="Rush", seed=1)
    assert games.win_ratio > own.win_ratio + 0.05
    text = (here / "answer/best.war").read_text("utf-8")
    assert text.count("# Training fitness") == 1
    assert f"\nlet Spears = {plan['chosen']['Spears']}\n" in text
    assert not any("Spears" in each.values for each in games)
    assert 'class="card briefing"' in (here / "answer/report.html").read_text("utf-8")
    assert warc("evolve plan --side green").returncode == 1
