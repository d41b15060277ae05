"""`use wargame`: against a plain model, and by what an author would expect to see."""

import random
from collections import Counter

import numpy as np
import pytest
from grid.grid_games import drawn, ending, evaluator_of, events_of
from grid.plain_wargame import PlainGame

from warlang.compiler.frontend import model_from_text
from warlang.runtime.evaluation.evaluator import NOBODY
from warlang.runtime.evaluation.lineup import Variation
from warlang.runtime.evaluation.matches import every_match
from warlang.runtime.worlds.grid.events import Event

# Every scenario here has these lines and under eight units a side, so all share their machine code.
RULES = """use wargame
stat least = 0
unit Rifle { hp 9, damage 1, range 3, move 10 ticks, attack 12 ticks }
unit Lobber { hp 9, damage 2, range 4, move 13 ticks, attack 9 ticks, least 3 }
unit Pike { hp 30, damage 1, range 1, move 7 ticks, attack 5 ticks }
unit Mule { hp 20, move 9 ticks }
unit Post { hp 60 }
on strike(who) { needs who.distance >= me.least }
tree GoWest { Enter(West) }
tree GoEast { Enter(East) }
tree Stay { Idle }
"""
UNDONE = ("hit cell", "fire indirect", "traffic detour", "clash both")


def scenario(rows, blue, red="place Post at (0, 0)", lines=""):
    right, bottom = len(rows[0]) - 1, len(rows) - 1
    return model_from_text(f"""{RULES}{drawn(rows)}{lines}
    region West = (0, 0)..(1, {bottom})
    region East = ({right - 1}, 0)..({right}, {bottom})
    side blue {{ {blue} }}
    side red {{ {red} }}""")


def random_battle(rng, lines):
    width, height = rng.randint(9, 14), rng.randint(4, 7)
    rows = [[*"..", *rng.choices(".#f~", [12, 3, 2, 1], k=width - 4), *".."] for _ in range(height)]
    rows[0][2:4], rows[rng.randrange(1, height)] = "f~", ["."] * width
    lines += '\nterrain Forest on "f" { slows 1.5, blocks sight }\nlimit 500 ticks'
    lines += '\nterrain Water on "~" { blocks movement }'
    mules = "place 2 Mule in West as a, place 2 Mule in East as b"
    orders = "control a with GoEast, control b with GoWest, " if "traffic" not in lines else ""
    fighters = (
        ", ".join(f"place {rng.choice(['Rifle', 'Lobber', 'Pike'])} in {camp}" for _ in range(3))
        for camp in ("West", "East")
    )
    blue, red = (f"{each}, control Rush" for each in fighters)
    return scenario(
        rows, f"{mules}, {orders}{blue}" if orders else blue, f"place Post in East, {red}", lines
    )


def test_every_decision_and_strike_is_the_plain_models():
    rng, seen = random.Random(0), Counter()
    for seed in range(24):
        model = random_battle(rng, UNDONE[seed // 2 % 4] * (seed % 2))
        match = every_match([0], 1, [seed]).ravel()
        events, _ = evaluator_of(model).record_match(NOBODY, match, None)
        seen += PlainGame(model.setup).follow(events)
    rare = ("line", "pass", "move up", "keep a place", "no shot", "hit on the move")
    assert min(seen[each] for each in rare) >= 5, seen


def test_shortcuts_change_no_game():
    rng, seeds = random.Random(1), range(6)
    for _ in range(12):
        model = random_battle(rng, "")
        quick, stepped = (
            evaluator_of(model, each).play(
                NOBODY, seeds, variation=Variation(1, 0.1), survivors=True
            )
            for each in (True, False)
        )
        assert np.array_equal(quick.survivors, stepped.survivors)
        assert np.array_equal(quick.outcomes["ticks"], stepped.outcomes["ticks"])


def cells_of(model, seed=0):
    events = events_of(evaluator_of(model), seed)
    return {(x, y) for _, kind, _, (x, y, *_) in events if kind is Event.MOVE}


TWO_GAPS = ["....#####....", ".............", *["....#####...."] * 5, "............."]
COLUMN = ", ".join(f"place Mule at ({x}, {y})" for x in (1, 2, 3) for y in (1, 2))


@pytest.mark.parametrize(("line", "goes_round"), [("", False), ("traffic detour", True)])
def test_a_column_waits_its_turn_at_a_gap(line, goes_round):
    model = scenario(TWO_GAPS, f"{COLUMN}, control GoEast", lines=line)
    assert ((6, 7) in cells_of(model)) == goes_round
    assert sum(x >= 11 for x, _, _ in ending(evaluator_of(model))[2].values()) == 6


def test_a_column_goes_round_a_comrade_who_stays_in_the_gap():
    model = scenario(
        TWO_GAPS, f"{COLUMN}, place Pike at (6, 1), control GoEast, control Pike with Stay"
    )
    left = ending(evaluator_of(model))[2]
    assert all(left[who][0] >= 11 for who in range(6)) and left[6][:2] == (6, 1)


def test_two_columns_pass_each_other_on_the_only_bridge():
    blue = "place 3 Mule in West as a, place 4 Rifle in East, control GoWest, control a with GoEast"
    evaluator = evaluator_of(scenario(["..#####..", ".........", "..#####.."], blue))
    for seed in range(20):
        left = ending(evaluator, seed)[2]
        assert [left[who][0] // 7 for who in range(3)] == [1] * 3
        assert all(left[who][0] <= 1 for who in range(3, 7))


def test_those_who_are_in_a_region_make_room_at_its_door():
    rows = [".....#..", "........", ".....#.."]
    left = ending(evaluator_of(scenario(rows, f"{COLUMN}, control GoEast")))[2]
    assert all(left[who][0] >= 6 for who in range(6))


def test_a_rush_passes_over_an_enemy_that_no_cell_has_a_line_to():
    rows = ["...#.#.......", "...###.......", "............."]
    model = scenario(
        rows,
        "place Rifle at (2, 0), control Rush",
        "place Post at (4, 0), place Post at (12, 2) hp 1",
    )
    assert ending(evaluator_of(model))[2] == {0: (9, 2, 9), 1: (4, 0, 60)}


def test_with_all_four_undone_the_games_are_those_of_tactics():
    text = """map 9 x 5
    region All = (0, 0)..(8, 4)
    side blue { place 5 Ranged in All, control Kite }
    side red { place 4 Light in All, control Rush }"""
    plain = model_from_text(f"use tactics\n{text}")
    undone = model_from_text("\n".join(["use wargame", *UNDONE, text]))
    assert undone.setup == plain.setup
