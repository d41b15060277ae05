"""Evolutionary dynamic scripting: its operators, its judging of rules, and whole runs."""

import json
import runpy
import sys
from importlib.resources import files
from random import Random

import numpy as np
import pytest

import warlang
from warlang.compiler.genetics.typed_grammar import Symbol, TypedGrammar
from warlang.compiler.methods import EDS
from warlang.evolution.breeding.breeder import Breeder
from warlang.evolution.methods.eds.bases import Base, Judged, judged, mutated, next_base
from warlang.evolution.methods.eds.operators import JOINERS, MAX_EXPRESSIONS, Operators
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import prefix_order
from warlang.runtime.scripting.weights import TALLY
from warlang.runtime.worlds.types import Sort

EXAMPLES = files("warlang.examples")
AIR = EXAMPLES.joinpath("air.war").read_text("utf-8")
SMALL = {"episodes": 3, "encounters": 15}
PLAIN = {"merit": "weight", "unfired": "kept", "revival": 0}


@pytest.fixture(scope="module")
def air():
    return warlang.loads(AIR)


def operators_of(scenario):
    grammar = TypedGrammar(scenario.model)
    return Operators(grammar, Breeder(grammar), JOINERS, Random(1))


def lead_of(air):
    return Base.of(air.controller("LeadWeakened").node)


def descendants(scenario, rules, count):
    operators, memory, rules = operators_of(scenario), [], list(rules)
    for _ in range(count // 3):
        first, second, third = operators.chance.choices(rules[-30:], k=3)
        rules += [*operators.crossover(first, second), mutated(third, operators, memory)]
    return rules[-count:]


@pytest.mark.parametrize(("example", "base"), [("air", "LeadWeakened"), ("skirmish", "Ideas")])
def test_whatever_the_operators_make_checks_and_reads_back(example, base):
    scenario = warlang.load(EXAMPLES / f"{example}.war")
    rules = descendants(scenario, Base.of(scenario.controller(base).node).rules, 900)
    assert len(set(rules)) > 300
    operators = operators_of(scenario)
    assert all(operators.grammar.fits(Symbol.RULE, rule) for rule in rules)
    assert max(len(operators.sites(rule)) for rule in rules) <= MAX_EXPRESSIONS
    made = warlang.Controller(Node(Kind.RULES, 0, tuple(rules)), "Made", scenario.model)
    assert warlang.loads(f"{scenario}\n{made}").controller("Made") == made


def test_no_evolved_rule_fires_at_an_ally(air):
    productions, aims = air.model.productions, {"Fire": set(), "Lock": set(), "Steer": set()}
    for rule in descendants(air, lead_of(air).rules, 3000):
        for node in prefix_order(rule):
            if (name := productions[node.production].name) in aims:
                aims[name].add(productions[node.children[0].production].result)
    assert aims == {"Fire": {Sort.ENEMY}, "Lock": {Sort.ENEMY}, "Steer": {Sort.ENEMY, Sort.ALLY}}


def rule_named(air, name):
    return next(rule for rule in lead_of(air).rules if rule.label == name)


def text_of(air, rule):
    text = str(warlang.Controller(Node(Kind.RULES, 0, (rule,)), "One", air.model))
    return " ".join(text.split("{")[2].split("}")[0].split())


def test_subtraction_removes_any_one_part_and_addition_can_put_it_elsewhere(air):
    operators, rule = operators_of(air), rule_named(air, "skate")
    children = {index: child for child, index in (operators.subtraction(rule) for _ in range(60))}
    assert [text_of(air, children[index]) for index in sorted(children)] == [
        "then Break(150 deg), Send(Evading)",
        "when Targeted(Bandit) then Break(150 deg), Send(Evading)",
        "when Spiked then Break(150 deg), Send(Evading)",
        "when Spiked and Targeted(Bandit) then Send(Evading)",
        "when Spiked and Targeted(Bandit) then Break(150 deg)",
    ]
    spiked, beam = operators.parts(rule)[1], rule_named(air, "beam")
    assert {text_of(air, operators.addition(beam, spiked)) for _ in range(20)} == {
        f"when MissileIncoming {joiner} Spiked then Break(90 deg)" for joiner in ("and", "or")
    }


def test_point_mutation_changes_each_of_n_expressions_once_in_n_times(air):
    operators, rule = operators_of(air), rule_named(air, "beam")
    assert len(operators.sites(rule)) == 4  # a priority, a test, an action and its argument
    children = [operators.point(rule) for _ in range(2000)]
    for part in (0, 1):
        changed = np.mean([child.children[part] != rule.children[part] for child in children])
        assert changed == pytest.approx(1 / 4, abs=0.03)


def test_crossover_exchanges_parts_and_invents_none(air):
    operators, parents = operators_of(air), (rule_named(air, "run"), rule_named(air, "press"))

    def parts(rules):
        return sorted(
            (node.production, node.value) for rule in rules for node in prefix_order(rule)
        )

    pairs = {operators.crossover(*parents) for _ in range(100)}
    assert len(pairs) > 5 and all(parts(pair) == parts(parents) for pair in pairs)


@pytest.mark.parametrize(
    ("options", "order"),
    [(PLAIN, [0, 1, 2, 3]), ({"merit": "weight"}, [1, 2, 3, 0]), ({}, [3, 2, 1, 0])],
)
def test_rules_are_judged_by_weight_or_by_the_rewards_of_their_scripts(air, options, order):
    tallies = np.zeros((1, 4), TALLY)
    tallies["weight"], tallies["drawn"] = [250, 70, 50, 30], 10
    tallies["fired"], tallies["earned"] = [0, 5, 5, 5], [9, 1, 2, 3]
    fitness = judged(Base(lead_of(air).rules[:4], ()), tallies, EDS.defaults() | options).fitness
    assert np.argsort(-fitness).tolist() == order
    assert fitness[0] == (250 if options == PLAIN else 0)


def test_six_children_of_fit_parents_replace_the_least_fit_rules_that_were_tried(air):
    base, fitness = lead_of(air), np.arange(31.0)
    fitness[-1] = 1e12
    parent = Judged(base, fitness, np.arange(31) != 2)
    options = EDS.defaults() | PLAIN | {"crossover": 1}
    after = next_base(parent, base, operators_of(air), options)
    assert after.rules[:25] == (base.rules[2], *base.rules[7:])
    assert len(after.rules) == 31 and after.fallbacks == base.fallbacks
    inherited = {node.production for node in prefix_order(base.rules[-1])}
    assert all(node.production in inherited for r in after.rules[25:] for node in prefix_order(r))


def test_the_evolved_scenario_learns_to_win_more_on_seeds_that_evolution_never_saw(air):
    run = air.evolve(seed=1, generations=10, options={"episodes": 5})
    assert (run.generations, run.simulated) == (10, 10 * 5 * 50)
    before, after = (
        each.learn(episodes=5, encounters=100, seed=99).win_ratio
        for each in (air, warlang.loads(run.source))
    )
    assert after >= before + 0.10


def test_workers_and_resuming_change_nothing(air, tmp_path):
    common = {
        "seed": 3,
        "options": SMALL | {"crossover": 0.3},
        "against": "Default",
        "report": False,
    }
    whole = air.evolve(generations=8, workers=1, **common)
    air.evolve(generations=4, workers=2, out=tmp_path / "run", **common)
    resumed = air.evolve(generations=8, workers=3, out=tmp_path / "run", resume=True, **common)
    assert whole.team != air.evolve(generations=4, **common).team
    assert resumed.source == whole.source
    assert resumed.history.win_ratio.tolist() == whole.history.win_ratio.tolist()


def test_the_result_is_the_start_if_nothing_beats_it():
    scenario = warlang.loads(AIR.replace("fitness if won(blue) then 1 else 0", "fitness 1"))
    run = scenario.evolve(seed=1, generations=3, options=SMALL)
    assert {row.change for row in run.rules.rows} == {"kept"}
    names = [rule.label for rule in scenario.controller("LeadWeakened").node.children]
    assert [rule.label for rule in run.controllers["lead"].node.children] == names


def test_it_can_start_from_no_rules():
    text = AIR.replace("LeadWeakened", "Blank").replace("WingmanWeakened", "Blank")
    blank = "rules Blank { fallback rule cruise { then Search, FlyTo(Station) } }"
    run = warlang.loads(text + blank).evolve(seed=1, generations=20, against="Default")
    assert run.history.win_ratio[0] < 0.05 and run.win_ratio > 0.1
    assert {row.change for row in run.rules.rows if row.rule != "cruise"} == {"added"}


def test_it_evolves_rules_on_the_grid_where_a_tree_was_in_charge():
    text = EXAMPLES.joinpath("skirmish.war").read_text("utf-8")
    run = warlang.loads(text.replace("learning Ideas", "Rush")).evolve(
        seed=1, generations=10, method="eds"
    )
    assert run.win_ratio > run.history.win_ratio[0] + 0.1


def test_the_study_runs_on_a_tiny_budget(tmp_path, monkeypatch):
    pytest.importorskip("scipy")
    arguments = ["--tiny", "--reading", "plain", "--out", str(tmp_path)]
    monkeypatch.setattr(sys, "argv", ["kop_study.py", *arguments])
    runpy.run_path(str(EXAMPLES / "kop_study.py"), run_name="__main__")
    results = json.loads((tmp_path / "results.json").read_text())
    assert len(results["evolution"]) == 6 and len(list(tmp_path.glob("*.png"))) == 4
    means = {name: row["mean"] for name, row in results["validation"].items()}
    test = results["tests"]["starter v weakened"]
    assert test["difference"] == pytest.approx(means["starter"] - means["weakened"])
    assert 0 < test["p"] <= 1
    combined = warlang.loads(AIR + (tmp_path / "combined.war").read_text())
    assert str(combined.controller("WingmanCombined")).count("\n  rule ") == 32


def test_a_side_of_buildings_has_nothing_to_learn_and_still_runs():
    text = """
        use microrts
        map 4 x 2
        side blue { place Base at (0, 0) }
        side red { place Light at (3, 0), control Rush }
        evolve rules for blue { method eds }
    """
    run = warlang.loads(text).evolve(seed=1, generations=2, options=SMALL, workers=1)
    assert (run.generations, run.win_ratio, run.loss_ratio) == (2, 0, 1)
    assert warlang.loads(run.source).play().winner == "red"
