"""The result of `method eds`, as an instructor reads it."""

import json
import re
from importlib.resources import files
from itertools import combinations

import pytest

import warlang
from warlang.cli import main
from warlang.evolution.rules.lineage import Lineage
from warlang.evolution.rules.meanings import Meanings
from warlang.evolution.rules.tidying import distinct, tidied_rule, without_dead
from warlang.runtime.program.controller import Kind

SMALL = {"episodes": 3, "encounters": 20}
SKIRMISH = files("warlang.examples").joinpath("skirmish.war").read_text("utf-8")

# Walking from x = 0 to x = 8 takes 64 ticks, which leaves time only for short rests.
WALK = """
use microrts
map 12 x 1
region Goal = (8, 0)..(8, 0)
condition Past(line: 1..7) = me.x >= line
condition At(line: 1..7) = me.x == line
condition Early = elapsed < 1 tick
action Go = enter(Goal)
action Rest(time: [2 ticks, 200 ticks]) = wait(time)
rules Drill {
  # Look round first.
  rule look priority 9 { when Early then Rest(2 ticks) }
  rule nap priority 8 { when At(3) then Rest(200 ticks) }
  rule never priority 7 { when Past(5) and not Past(2) then Go }
  # Keep going.
  rule march priority 5 { when not Past(7) and not Past(6) then Go }  # Not too far.
  rule trudge priority 1 { when At(2) then Go }
  fallback rule stand { then Rest(200 ticks) }
}
side blue { place Light at (0, 0), control learning Drill }
side red { place Base at (11, 0) }
limit 100 ticks
win blue when any(blue where in Goal)
learn blue { size 3, reward sum(blue, x) / 8 }
evolve rules for blue {
  from Go, Rest, Past, At, Early
  fitness sum(blue, x) / 8
  jitter 0
  test 50
  method eds { generations 12, episodes 3, encounters 20 }
}
"""


@pytest.fixture(scope="module")
def walked(tmp_path_factory):
    out = tmp_path_factory.mktemp("walk")
    return warlang.loads(WALK).evolve(seed=1, out=out, report=False)


def rows_of(run):
    return {row.rule: row for row in run.rules.rows}


def test_a_harmless_rule_keeps_its_name_and_comment(walked):
    assert "  # Look round first.\n  rule look priority 9 weight 1 {" in walked.best
    look = rows_of(walked)["look"]
    assert (look.change, look.fired, look.win_ratio) == ("kept", 1, 1)


def test_a_changed_rule_is_named_after_its_ancestor_and_says_what_that_was(walked):
    (changed,) = (row for row in walked.rules.rows if row.change == "changed")
    assert changed.rule == f"{changed.ancestor}_v2" and changed.ancestor in ("march", "trudge")
    was = rf"  # Was: rule {changed.ancestor} priority \d {{ when .* then Go }}\n"
    assert re.search(
        rf"{was}  rule {changed.rule} priority \d weight 1000 {{ then Go }}", walked.best
    )


def test_each_dropped_rule_has_its_reason(walked):
    rows = rows_of(walked)
    assert (rows["nap"].reason, rows["nap"].cost) == ("does harm", 5 / 8)
    assert rows["never"].reason == rows["stand"].reason == "cannot fire"
    assert "  dropped, as each does harm, by so much fitness: nap (-0.62)" in walked.rule_table
    accounted = {row.ancestor or row.rule for row in walked.rules.rows}
    assert accounted == {"look", "nap", "never", "march", "trudge", "stand"}


def test_the_fixed_script_is_a_file_that_wins_with_no_learning(walked):
    script = warlang.load(walked.out / "script.war")
    assert not script.model.lineup.learns and script.play().winner == "blue"
    assert script.controller("Evolved") == walked.script["blue"]
    assert len(walked.script["blue"].node.children) == 1 and "weight" not in str(
        walked.script["blue"]
    )


def test_the_figures_agree(walked):
    assert walked.history.best_fitness[-1] == walked.fitness == walked.test.win_ratio == 1
    assert walked.rules.games == walked.test.games == 50


def test_the_command_prints_the_table_and_gives_it_as_json(tmp_path, capsys):
    (tmp_path / "walk.war").write_text(WALK)
    command = ["evolve", str(tmp_path / "walk.war"), "--seed=1", "--no-report", "--out"]
    assert main([*command, str(tmp_path / "text")]) == 0
    printed = capsys.readouterr().out
    assert "#   kept     1.00  1.00  look\n" in printed
    assert "# The fixed script of 1 rule, in script.war, wins 1.00" in printed
    assert main([*command, str(tmp_path / "json"), "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert record["script_test_win_ratio"] == 1
    assert {row["rule"]: row["change"] for row in record["rules"]}["nap"] == "dropped"


@pytest.mark.parametrize("result", ["reviewed", "bred"])
@pytest.mark.parametrize("seed", [1, 2])
def test_every_result_is_tidy_and_its_table_is_of_the_held_out_games(seed, result):
    options = SMALL | {"result": result, "crossover": 0.3}
    run = warlang.loads(SKIRMISH).evolve(seed=seed, generations=12, method="eds", options=options)
    meanings = Meanings(run.model)
    for base in (*run.team.children, *run.bred.children):
        rules = [rule for rule in base.children if rule.production == Kind.RULE]
        assert not any(meanings.are_alike(*pair) for pair in combinations(rules, 2))
        assert all(meanings.of(r).can_fire and tidied_rule(meanings, r) == r for r in rules)
    # Games in which a rule did not fire can move its win ratio only by their share.
    busiest = max(run.rules.rows, key=lambda row: row.fired or 0)
    assert busiest.fired > 0.5
    assert abs(busiest.win_ratio - run.test.win_ratio) <= 1 - busiest.fired + 1e-9
    assert (run.script is None) == (result == "bred")
    assert warlang.loads(run.source).controller("EvolvedFront") == run.controllers["front"]


def test_after_ctrl_c_the_result_is_tidy_and_weights_count_copies():
    def interrupt(progress):
        raise KeyboardInterrupt

    text = WALK.replace("  fallback", "  rule again { when At(2) and At(2) then Go }\n  fallback")
    with pytest.raises(KeyboardInterrupt) as raised:
        warlang.loads(text).evolve(seed=1, progress=interrupt)
    run = raised.value.run
    assert "rule trudge priority 1 weight 200 { when At(2) then Go }" in run.best
    assert "rule march priority 5 { when not Past(6) then Go }" in run.best
    assert rows_of(run)["again"].reason == "repeats another" and run.script is None


def rules_of(*rules):
    base = warlang.loads(WALK + "rules Tried {\n" + "\n".join(rules) + "\n}").controller("Tried")
    return Meanings(base.model), base.node.children


def test_the_heaviest_of_rules_alike_takes_the_weight_of_all():
    meanings, rules = rules_of(
        "rule a priority 2 { when Past(3) then Go }",
        "rule b priority 4 weight 250 { when Past(2) and Past(3) then Go }",
        "rule c { then Go }",
    )
    assert [(r.label, r.value) for r in distinct(meanings, rules, 100)] == [("b", 350), ("c", 0)]


@pytest.mark.parametrize(("size", "alive"), [(3, "a c"), (2, "a b c f"), (1, "a b c f")])
def test_a_rule_is_dead_only_if_every_script_forestalls_it(size, alive):
    meanings, rules = rules_of(
        "rule a priority 3 { when Past(2) then Go }",
        "rule b priority 2 { when Past(4) then Rest(2 ticks) }",
        "rule c priority 1 { when not Past(2) then Go }",
        "fallback rule f { then Go }",
    )
    assert [rule.label for rule in without_dead(meanings, rules, size)] == alive.split()


def test_names_tell_kept_changed_and_added_rules_apart():
    meanings, rules = rules_of(
        "rule walk_v2 priority 3 { when Past(2) then Go }  # Mine.",
        "rule x priority 3 weight 7 { when Past(1) and Past(2) then Go }",
        "rule y priority 4 { when Past(2) then Go }",
        "rule z { when Past(2) then Rest(2 ticks) }",
    )
    assert [
        (rule.label, rule.comment) for rule in Lineage(meanings, rules[:1]).named(rules[1:])
    ] == [
        ("walk_v2", (" Mine.",)),
        ("walk_v3", (" Was: rule walk_v2 priority 3 { when Past(2) then Go }",)),
        ("evolved1", ()),
    ]


def test_a_rule_that_draws_is_still_itself():
    meanings, (rule, copy) = rules_of(
        "rule gamble { when chance(0.5) and chance(0.5) then Go }",
        "rule copy { when chance(0.5) and chance(0.5) then Go }",
    )
    (merged,) = Lineage(meanings, [rule]).named(distinct(meanings, [copy, copy], 100))
    assert (merged.label, merged.value, merged.children) == ("gamble", 200, rule.children)
