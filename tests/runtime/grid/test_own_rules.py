"""Plays each file in `own_rules/` and `recipes/`, and checks its `# expect` lines."""

import re

import numpy as np
import pytest
from grid.grid_games import HERE, ending, evaluator_of, events_of
from grid.test_grid_rules import check_expectations, facts

from warlang.compiler.frontend import model_from_text
from warlang.runtime.evaluation.evaluator import NOBODY
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.scores import FITNESS

RECIPES = sorted((HERE / "recipes").glob("*.war"))
CASES = [*sorted((HERE / "own_rules").glob("*.war")), *RECIPES]
GOLDEN_GAMMA = 0x9E3779B97F4A7C15


def changes(model, seed=0):
    """What effects do to each unit, as (time, name, value)."""
    found = {who: [] for who in range(len(model.setup.placements))}
    for time, kind, who, (first, second, *_) in events_of(evaluator_of(model), seed):
        if kind is Event.HIT_POINTS:
            found[who].append((time, "hp", first))
        elif kind is Event.VARIABLE:
            found[who].append((time, model.setup.variables[first], second))
    return found


@pytest.mark.parametrize("shortcuts", [True, False], ids=["quick", "stepped"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_rule(case, shortcuts):
    text = case.read_text("utf-8")
    model = model_from_text(text)
    found = facts(model, shortcuts)
    for who, each in changes(model).items():
        found[f"changes {who}"] = ", ".join("{} {} {}".format(*one) for one in each) or "none"
    check_expectations(text, found)


def test_the_manuals_recipes_are_the_ones_that_are_played():
    page = (HERE.parents[2] / "docs" / "recipes.md").read_text("utf-8")
    blocks = re.findall(r"```war-fragment\n(.*?)```", page, re.DOTALL)
    assert len(blocks) == len(RECIPES)
    assert all(any(block in each.read_text("utf-8") for each in RECIPES) for block in blocks)


def test_the_built_in_strike_can_be_written_out_with_its_drawn_damage():
    text = """use microrts
    let UnitTable = 3
    map 8 x 8
    region All = (0, 0)..(7, 7)
    side blue { place 3 Heavy in All, place 3 Ranged in All, control Rush }
    side red { place 5 Light in All, place 4 Worker in All, control Rush }
    """
    built_in = evaluator_of(model_from_text(text))
    written = evaluator_of(model_from_text(text + "on strike(who) { who.hp -= me.damage }"))
    endings = [ending(built_in, seed) for seed in range(40)]
    assert [ending(written, seed) for seed in range(40)] == endings
    assert {winner for _, winner, _ in endings} >= {0, 1}


def draws_made(model, seed=0):
    """Each draw moves the game's stream on by the same odd number."""
    evaluator = evaluator_of(model)
    evaluator.play(NOBODY, [seed])
    stream = int(evaluator.worker().games["stream"][0])
    return (stream - seed) * pow(GOLDEN_GAMMA, -1, 2**64) % 2**64


DRAWING = """use tactics
var n = 0
condition Coin = chance(0.5)
condition Same(it: bool) = (me.hp > 9 and it) or it == it
condition Thrice(it: bool) = count(enemies where it) == 3
target Lucky: enemy = closest(enemies where chance(1))
map 5 x 1
side blue {{ place Light at (0, 0), control Plan }}
side red {{ place Base at (1, 0), place Base at (2, 0), place Base at (3, 0) }}
limit 5 ticks
reactive tree Plan {{ {tree} }}
on strike(who) {{ {effect} }}
"""
DRAWS = {
    "if Coin == Coin then me.n = 1": 2,
    "if Same(Coin) then me.n = 1": 1,
    "if Thrice(Coin) then me.n = 1": 1,
    "me.n = count(enemies where Coin)": 3,
    "me.n = count(enemies where Lucky.hp > 0)": 9,
    "for each in enemies { if Coin then me.n += 1 }": 3,
    "if me.hp > 9 and Coin or me.hp > 0 or Coin then me.n = 1": 0,
    "me.n = if me.hp > 9 then (if Coin then 1 else 2) else (if true and Coin then 3 else 4)": 1,
    "let heads = Coin, if heads == heads then me.n = 1": 1,
    "if chance(Buddy.hp) then me.n = 1": 0,
    "Lucky.n += 1": 3,
    "me.n = distance(if me.hp > 0 then (if Coin then (0, 0) else (4, 0)) else (1, 0))": 1,
}


def test_each_evaluation_of_chance_is_one_draw():
    """One effect holds every case, and a stat picks one, to compile only once."""
    cases = "\n".join(f"if me.case == {n} {{ {each} }}" for n, each in enumerate(DRAWS))
    text = DRAWING.format(tree="Rush", effect=cases)
    found = [draws_made(model_from_text(f"{text}stat case = {n}")) for n in range(len(DRAWS))]
    assert dict(zip(DRAWS, found, strict=True)) == DRAWS


def test_a_target_that_draws_is_found_anew_each_time_that_it_is_named():
    tree = "sequence { InRange(Lucky), InRange(Lucky), Attack(Lucky) }"
    assert draws_made(model_from_text(DRAWING.format(tree=tree, effect=""))) == 9


def test_chance_is_as_likely_as_it_says_and_follows_the_seed():
    text = DRAWING.format(tree="Rush", effect="if chance(0.25) then me.n += 1")
    model = model_from_text(text.replace("limit 5", "limit 20000"))
    hits = [len(changes(model, seed)[0]) for seed in (1, 1, 2)]
    assert model.setup.is_random and hits[0] == hits[1] != hits[2]
    assert all(abs(each - 1000) < 110 for each in hits)  # four standard deviations


def test_a_drawn_count_takes_each_value_alike_and_start_hp_follows_it():
    model = model_from_text("""use microrts
    map 9 x 2
    region Gate = (4, 0)..(8, 1)
    side blue { place Heavy at (0, 0), control Rush }
    side red { place random(1..4) Base in Gate }
    limit 1 tick
    evolve tree for blue { from Idle, fitness start_hp(red) - hp(red) + count(red) }
    """)
    played = evaluator_of(model).play(NOBODY, list(range(800)))
    counts, times = np.unique(played.outcomes["scores"][0, 0, :, FITNESS], return_counts=True)
    assert counts.tolist() == [1, 2, 3, 4] and min(times) > 150
    assert model.setup.is_random
