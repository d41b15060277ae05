"""No shortcut changes a result. `test_grid_paths.py` has those of the path search."""

import random
import threading

import numpy as np
import pytest
from attrs import evolve
from grid.grid_games import drawn, ending, evaluator_of, events_of, model_of
from grid.random_missions import mission

from warlang.runtime.evaluation.evaluator import NOBODY
from warlang.runtime.worlds.grid.events import Event

PACING = """
map 9 x 3
region Hill = (4, 0)..(8, 0)
tree Pace {{ sequence {{ Visit(8, 1), Pause(96 ticks), Visit(0, 1) }} }}
tree Climb {{ Enter(Hill) }}
side blue {{
  place Light at (4, 1), place Walker at (0, 0)
  control Pace, control Walker with Climb
}}
side red {{ place Heavy at (4, 2), control Pace, {red} }}
limit {limit} ticks
{win}
"""


def decisions(evaluator):
    return int(evaluator.play(NOBODY, [0]).outcomes["decisions"].sum())


def test_random_missions_end_alike_with_and_without_shortcuts():
    rng, skipped, won = random.Random(5), 0, 0
    for seed in range(300):
        text = mission(rng)
        quick, stepped = (evaluator_of(model_of(text), each) for each in (True, False))
        result = ending(quick, seed)
        assert result == ending(stepped, seed), text
        if seed % 8 == 0:
            assert events_of(quick, seed) == events_of(stepped, seed), text
        skipped += decisions(quick) < decisions(stepped)
        won += result[1] >= 0
    assert skipped > 30 and won > 30


@pytest.mark.parametrize(
    ("red", "win"),
    [
        ("", ""),
        ("place Post at (8, 2) after 40001 ticks", ""),
        ("", "win blue when any(blue where in Hill) for 43210 ticks"),
    ],
    ids=["to the limit", "to an arrival", "to the end of a hold"],
)
def test_a_cycle_is_skipped(red, win):
    for limit in range(100_000, 100_200, 37):
        model = model_of(PACING.format(red=red, win=win, limit=limit))
        quick, stepped = evaluator_of(model), evaluator_of(model, shortcuts=False)
        assert ending(quick) == ending(stepped)
        assert decisions(quick) < decisions(stepped) / 3


def test_a_recording_has_every_round_of_a_cycle():
    model = model_of(PACING.format(red="", win="", limit=20_000))
    evaluator = evaluator_of(model)
    orders = [each for each in events_of(evaluator) if each[1].name.endswith("_ORDER")]
    assert len(orders) == decisions(evaluator_of(model, shortcuts=False))


def test_a_game_leaves_nothing_behind_for_the_next():
    rng = random.Random(6)
    for _ in range(40):
        model = model_of(mission(rng))
        used = evaluator_of(model)
        for seed in range(3):
            assert ending(used, seed) == ending(evaluator_of(model), seed)


@pytest.mark.parametrize("sizes", [(33, 47), (64, 16), (3, 130)])
def test_the_closest_of_a_crowd_is_the_one_that_a_visit_to_each_finds(sizes):
    def text(blue, red):
        return f"""
        map 70 x 12
        region All = (0, 0)..(69, 11)
        tree Mix {{
          sequence {{ AttackClosestEnemy, MoveToClosestAllies, AttackClosestBase, Rush }}
        }}
        side blue {{ place {blue - 2} Light in All, place 2 Base in All, control Mix }}
        side red {{ place 2 Base in All, place {red - 2} Ranged in All after 9 ticks, control Mix }}
        """

    crowded, small = model_of(text(*sizes)), model_of(text(3, 3))
    assert "senses.nearest(" in "".join(crowded.code.primitives)
    assert "senses.nearest(" not in "".join(small.code.primitives)
    visiting = evolve(crowded, code=small.code)
    for seed in range(5):
        assert events_of(evaluator_of(crowded), seed) == events_of(evaluator_of(visiting), seed)


def test_a_crowd_that_is_out_of_reach_hides_no_enemy_that_is_in_reach():
    def text(count):
        return f"""{drawn(["." * 9 + "#" + "." * 9] * 9)}
        region Left = (0, 0)..(8, 8)
        region Right = (10, 0)..(18, 8)
        side blue {{ place {count} Ranged in Left, place {count} Light in Right, control Rush }}
        side red {{ place 1 Post in Left, place {count} Ranged in Right, control Rush }}
        limit 300 ticks"""

    crowded, small = model_of(text(9)), model_of(text(1))
    assert "farthest_reachable" in "".join(crowded.code.primitives)
    assert "farthest_reachable" not in "".join(small.code.primitives)
    visiting = evolve(crowded, code=small.code)
    for seed in range(10):
        assert events_of(evaluator_of(crowded), seed) == events_of(evaluator_of(visiting), seed)


def test_reachable_from_areas_is_reachable_cell_by_cell():
    rng, answers = random.Random(7), set()
    for _ in range(150):
        rows = [["#" if rng.random() < 0.5 else "." for _ in range(9)] for _ in range(9)]
        (mine, other), reach = rng.sample(list(np.ndindex(9, 9)), 2), rng.randint(1, 5)
        rows[mine[1]][mine[0]] = rows[other[1]][other[0]] = "."
        area = [mine]
        for x, y in area:
            beside = {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} - set(area)
            area += [(a, b) for a, b in beside if 0 <= a < 9 and 0 <= b < 9 and rows[b][a] == "."]
        expected = any((x - other[0]) ** 2 + (y - other[1]) ** 2 <= reach**2 for x, y in area)
        model = model_of(f"""{drawn(rows)}
        unit Archer {{ hp 1, damage 1, range {reach}, attack 1 tick }}
        tree Ask {{ sequence {{ Reachable(Foe), Pause(1 tick) }} }}
        side blue {{ place Archer at {mine}, control Ask }}
        side red {{ place Post at {other} }}
        limit 1 tick""")
        (due,) = [
            at[2] for _, kind, _, at in events_of(evaluator_of(model)) if kind is Event.WAIT_ORDER
        ]
        assert (due == 1) == expected
        answers.add(expected)
    assert answers == {True, False}


def test_a_cancelled_game_stops():
    evaluator = evaluator_of(model_of(PACING.format(red="", win="", limit=10_000_000)), False)
    worker = evaluator.worker()
    worker.games["limit"] = 2**29  # ten seconds of play, or more
    threading.Timer(0.1, worker.games["cancelled"].fill, [1]).start()
    assert 0 < ending(evaluator)[0] < 2**29


@pytest.mark.parametrize("test", ["elapsed >= {}", "{} < elapsed", "elapsed == {}"])
def test_a_cycle_is_skipped_up_to_a_time_that_is_tested(test):
    for time in (40_000, 40_001, 40_010):
        model = model_of(f"""
        map 9 x 1
        condition Late(time: 0..100000 ticks step 1) = {test.format("time")}
        reactive tree Lurk {{ selector {{ sequence {{ Late({time} ticks), Rush }}, Idle }} }}
        side blue {{ place Heavy at (0, 0), control Lurk }}
        side red {{ place Barracks at (8, 0) }}
        limit 90000 ticks""")
        quick, stepped = evaluator_of(model), evaluator_of(model, shortcuts=False)
        assert ending(quick) == ending(stepped)
        assert decisions(quick) < decisions(stepped) / 20
