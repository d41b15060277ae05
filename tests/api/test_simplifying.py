"""Simplification shrinks a controller and leaves its games as they ended."""

import random
from importlib.resources import files

import pytest

import warlang
from warlang.evolution.trimming.tidying import flattened, folded
from warlang.games.controllers import Controller

PLAIN = (files("warlang.examples") / "masek/plain.war").read_text("utf-8")
LEAVES = [
    "Idle",
    "AttackClosestEnemy",
    "AttackClosestBase",
    "MoveToClosestAllies",
    "CheckForAllies",
]


def one_line(controller):
    return " ".join(str(controller).replace(",", "").split()[3:-1])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("sequence { selector { A }, sequence { B, not not A } }", "sequence { A B A }"),
        ("sequence { A, A, A, B, B }", "sequence { repeat 3 { A } B B }"),
        ("sequence { A, B, A, B, A, B }", "repeat 3 { A B }"),
        ("sequence { repeat 2 { A }, A, repeat 1 { A } }", "repeat 4 { A }"),
        ("repeat 5000 { repeat 3 { A } }", "repeat 15000 { A }"),
        ("selector { A, A, A }", "selector { A A A }"),
    ],
)
def test_flattening_and_folding(before, after):
    actions = "action A = wait(1 ticks)\naction B = wait(2 ticks)\n"
    scenario = warlang.loads(f"{PLAIN}{actions}tree T {{ {before} }}")
    node = folded(flattened(scenario.trees["T"].node))
    assert one_line(Controller(node, "T", scenario.model)) == after


def test_what_is_dead_or_idle_goes():
    tree = "sequence { CheckForBases, selector { AttackClosestBase, Idle, CheckForAllies } }"
    scenario = warlang.loads(f"{PLAIN}tree T {{ {tree} }}")
    assert one_line(scenario.simplify("T")) == "AttackClosestBase"


def test_a_list_far_longer_than_games_reach_is_cut_whole():
    needed = "sequence { CheckForAllies, AttackClosestEnemy }, AttackClosestBase, Idle"
    unreached = ", ".join(LEAVES * 1600)
    scenario = warlang.loads(f"{PLAIN}tree T {{ selector {{ {needed}, {unreached} }} }}")
    assert scenario.simplify("T").size == 5


def test_rules_that_never_fire_go():
    scenario = warlang.loads(
        PLAIN
        + """rules R {
          rule never priority 2 { when not CheckForEnemies then Idle }
          rule raid priority 1 { when CheckForEnemies and CheckForBases then AttackClosestBase }
          rule hidden { then Idle }
        }"""
    )
    assert one_line(scenario.simplify("R")) == "rule raid priority 1 { then AttackClosestBase }"


def random_branch(rng, depth):
    if depth == 0 or rng.random() < 0.3:
        return rng.choice(["", "", "", "not "]) + rng.choice(LEAVES)
    children = ", ".join(random_branch(rng, depth - 1) for _ in range(rng.randint(1, 5)))
    return f"{rng.choice(['sequence', 'sequence', 'selector', 'repeat 2'])} {{ {children} }}"


def test_random_trees_end_their_games_alike_and_read_back():
    rng = random.Random(1)
    scenario = warlang.loads(
        PLAIN + "".join(f"tree T{n} {{ {random_branch(rng, 4)} }}\n" for n in range(40))
    )
    before = list(scenario.trees.values())
    after = [scenario.simplify(tree) for tree in before]
    assert scenario.evaluate([str(tree) for tree in after]) == scenario.evaluate(before)
    assert sum(tree.size for tree in after) < sum(tree.size for tree in before) / 2


RARE = """
use microrts
map {width} x 3
region Spawn = (0, 2)..({last}, 2)
region Corner = ({last}, 2)..({last}, 2)
target Foe: enemy = closest(enemies)
condition InCorner = Foe in Corner
action Hit = attack(Foe)
action Stay = wait(10 ticks)
reactive tree Careful {{ selector {{ sequence {{ InCorner, Hit }}, Stay, Hit }} }}
side blue {{ place Light at (0, 0), control Careful }}
side red {{ place 1 Base in Spawn }}
limit 1400 ticks
win blue when elapsed > 1300 ticks and not any(red where in Corner)
win red when elapsed > 1300 ticks and any(red where in Corner)
evolve reactive tree for blue {{ from InCorner, Hit, Stay
  start Careful
  fitness won(blue)
  drift 0  # A slower walk would not reach the corner in time.
}}
"""


@pytest.mark.parametrize("width", [10, 150])
def test_a_branch_that_only_rare_games_need_stays(width, tmp_path):
    scenario = warlang.loads(RARE.format(width=width, last=width - 1))
    run = scenario.evolve(seed=1, evaluations=300, method="elites", out=tmp_path, report=False)
    assert all("InCorner, Hit" in text for text in (str(scenario.simplify("Careful")), run.best))
    assert scenario.play_games(1000, controller=run.controllers["blue"]).win_ratio == 1
    bred = warlang.load(tmp_path / "bred.war")
    assert bred.trees["Evolved"] == bred.trees["Careful"]
