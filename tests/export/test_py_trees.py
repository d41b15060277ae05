"""py_trees runs what `--to btcpp` exports, and must visit the leaves that our interpreter does."""

from collections import Counter
from random import Random
from xml.etree import ElementTree

import pytest
from attrs import evolve

import warlang
from warlang.export import to_btcpp
from warlang.games import lineups
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.matches import every_match
from warlang.runtime.program.controller import Kind
from warlang.runtime.program.genome import Genomes
from warlang.runtime.worlds.game import DECISION

py_trees = pytest.importorskip("py_trees")
Status = py_trees.common.Status

TREES = 150
VISIT = 99  # a kind of event that no world has

WORLD = """
map 3 x 1
unit Walker { hp 1, move 1 tick }
unit Post { hp 1 }
condition Test(leaf: 0..9999) = me.hp > leaf
action Act(leaf: 0..9999) = wait(leaf * 1 tick)
tree First { sequence { Test(0), Act(1) } }
side blue { place Walker at (0, 0), control First }
side red { place Post at (2, 0) }
limit 150 ticks
"""
# In place of the scenario's own leaves, each visit tosses a coin and is recorded.
TOSSING_LEAVES = """
import numpy as np

from warlang.runtime.worlds.referee import record
from warlang.runtime.worlds.grid import senses
from warlang.runtime.worlds.grid.vocabulary import WAIT
from warlang.runtime.program.interpreter import interpret
from warlang.runtime.program.interpreter import request
from warlang.runtime.native.jit import callback
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import callback_signature

TOSSES = np.random.default_rng(1).integers(0, 2, 100_003)

@inlined
def primitive(state, me, production, operands):
    if production == {jump}:
        return 0
    answer = TOSSES[(np.int64(state["seed"]) * 601 + state["event_count"]) % len(TOSSES)]
    record(state, {visit}, me, (operands[0], float(answer), 0.0, 0.0, 0.0, 0.0))
    if answer and production == {action}:
        request(state, WAIT, 1.0, 0.0, 0.0, 0.0)
    return answer

@callback(callback_signature(senses.STATE))
def decide(state, me, entry, cursor):
    return interpret(primitive, state, me, entry, cursor)
"""


def random_branch(chance, depth, references):
    roll = chance.random()
    if depth == 0 or roll < 0.2:
        return f"{chance.choice(['Test', 'Act'])}({chance.randrange(1, 10_000)})"
    if roll < 0.3:
        return f"not {random_branch(chance, depth - 1, references)}"
    if roll < 0.38 and references:
        return chance.choice(references)
    word = chance.choice(["selector", "selector", "sequence", "sequence", "repeat 2", "repeat 3"])
    children = [random_branch(chance, depth - 1, references) for _ in range(chance.randint(1, 4))]
    if chance.random() < 0.15:
        first, second = (f"Test({chance.randrange(1, 10_000)})" for _ in range(2))
        word = f"until {chance.choice([first, f'{first} or not {second}'])}"
    return f"{word} {{ {', '.join(children)} }}"


def random_trees(heading):
    chance = Random(heading)
    helpers = [f"Helper{number}" for number in range(10)]
    lines = [f"tree {name} {{ {random_branch(chance, 2, [])} }}" for name in helpers]
    lines += [f"{heading} T{n} {{ {random_branch(chance, 4, helpers)} }}" for n in range(TREES)]
    return warlang.loads(WORLD + "\n".join(lines))


def our_decisions(evaluator, tree, seed):
    """For each decision, its visits as (leaf, outcome), and whether it gave an order."""
    decisions, visits = [], []
    for event in evaluator.record_match(
        Genomes.of([tree.candidate]), every_match([0], 1, [seed]).ravel(), None
    )[0].tolist():
        _, kind, _, values = event
        if kind == VISIT:
            visits.append((int(values[0]), bool(values[1])))
        elif kind == DECISION:
            decisions.append((visits, bool(values[0] >= 0)))
            visits = []
    return decisions


class Leaf(py_trees.behaviour.Behaviour):
    def __init__(self, host, element):
        super().__init__(element.tag)
        self.host, self.number = host, int(element.get("leaf"))
        self.on_success = element.get("_onSuccess", "")

    def update(self):
        if self.status == Status.RUNNING and not self.host.is_reactive:
            return self.host.run_script(self.on_success)  # its order has been carried out
        outcome = next(self.host.outcomes)
        self.host.visits.append((self.number, outcome))
        if outcome and self.name == "Act":
            self.host.has_order = True
            return Status.RUNNING
        return Status.SUCCESS if outcome else Status.FAILURE


class Script(py_trees.behaviour.Behaviour):
    def __init__(self, host, element):
        super().__init__(element.tag)
        self.host, self.code = host, element.get("code")

    def update(self):
        return self.host.run_script(self.code)


class Host:
    """Ticks an exported tree in the way that docs/report.md describes."""

    def __init__(self, xml, is_reactive, outcomes):
        document = ElementTree.fromstring(xml)
        self.is_reactive, self.outcomes = is_reactive, iter(outcomes)
        self.variables = {}
        self.trees = {tree.get("ID"): tree[0] for tree in document.iter("BehaviorTree")}
        self.root = self.build(self.trees[document.get("main_tree_to_execute")])

    def build(self, element):
        tag, composites = element.tag, py_trees.composites
        if tag == "SubTree":
            return self.build(self.trees[element.get("ID")])
        children = [self.build(child) for child in element]
        if tag == "Repeat":
            return py_trees.decorators.Repeat(tag, *children, int(element.get("num_cycles")))
        if tag == "Inverter":
            return py_trees.decorators.Inverter(tag, *children)
        if tag == "ForceFailure":
            return py_trees.decorators.SuccessIsFailure(tag, *children)
        if tag == "KeepRunningUntilFailure":
            return py_trees.decorators.SuccessIsRunning(tag, *children)
        if tag.startswith("Script"):
            return Script(self, element)
        if not children:
            return Leaf(self, element)
        kind = {"Sequence": composites.Sequence, "Fallback": composites.Selector}
        return kind[tag.removeprefix("Reactive")](tag, not tag.startswith("Reactive"), children)

    def run_script(self, code):
        for name, operator, value in map(str.split, filter(None, code.split(";"))):
            if operator == ":=":
                self.variables[name] = value
            elif self.variables[name] != value:
                return Status.FAILURE
        return Status.SUCCESS

    def decide(self):
        self.visits, self.has_order = [], False
        may_restart = self.root.status == Status.RUNNING and not self.is_reactive
        while not self.has_order:
            self.root.tick_once()
            if self.root.status != Status.RUNNING:
                if not may_restart:
                    break
                may_restart = False
        return self.visits, self.has_order


@pytest.mark.parametrize("heading", ["tree", "reactive tree"])
def test_py_trees_visits_the_same_leaves_in_the_same_order(heading):
    scenario = random_trees(heading)
    model = scenario.model
    action = [each.name for each in model.productions].index("Act")
    leaves = TOSSING_LEAVES.format(visit=VISIT, action=action, jump=Kind.NEVER.value)
    code = evolve(model.code, primitives=(leaves,))
    evaluator = Evaluator(model.setup, code, [lineups.with_side(model, model.lineup, 0, 0)])
    seen = Counter()
    for number in range(TREES):
        tree = scenario.trees[f"T{number}"]
        ours, xml = our_decisions(evaluator, tree, number), to_btcpp(tree)
        outcomes = [outcome for visits, _ in ours for _, outcome in visits]
        host = Host(xml, heading != "tree", outcomes)
        assert [host.decide() for _ in ours] == ours, str(tree)
        seen.update(element.tag for element in ElementTree.fromstring(xml).iter())
        seen.update("order" if has_order else "none" for _, has_order in ours)
    assert min(seen["SubTree"], seen["Inverter"]) > 50
    assert seen["KeepRunningUntilFailure" if heading == "tree" else "ForceFailure"] > 50
    # BehaviorTree.CPP's `Repeat` keeps a count, which a reactive tree must not.
    assert seen["Repeat"] > 50 if heading == "tree" else not seen["Repeat"]
    assert min(seen["order"], seen["none"]) > 500
