"""`always` binds whatever controls a unit."""

import numpy as np
import pytest

import warlang
from warlang import envs

TEXT = """use microrts
map 9 x 3
tree Early { sequence { elapsed >= 10 ticks and elapsed < 30 ticks, wait(4 ticks) } }
rules Late { rule rest { when elapsed >= 20 ticks and elapsed < 50 ticks then wait(7 ticks) } }
tree Count { sequence { wait(10 ticks), wait(1 tick), wait(2 ticks), wait(3 ticks) } }
side blue {
  place Light at (0, 0)
  place Heavy at (0, 2)
  always Early
  always Heavy with Late
  control Count
}
side red { place Light at (8, 1), control Count }
limit 60 ticks
evolve tree for blue { from Idle, AttackClosestEnemy, jitter 0 }
"""


@pytest.fixture(scope="module")
def scenario():
    return warlang.loads(TEXT)


def waits(recording, unit):
    rows = [each for each in recording.rows() if each["unit"] == unit]
    return [each["due"] - each["time"] for each in rows if each["event"] == "wait_order"]


def test_a_controller_goes_on_where_a_reflex_broke_in(scenario):
    game = scenario.record()
    assert waits(game, 0)[:9] == [10, 4, 4, 4, 4, 4, 1, 2, 3]
    assert waits(game, 2)[:5] == [10, 1, 2, 3, 10]


def test_a_types_line_comes_before_its_sides_and_both_hold(scenario):
    assert waits(scenario.record(), 1)[:9] == [10, 4, 4, 4, 7, 7, 7, 7, 1]


def test_another_controller_is_bound_too(scenario):
    rows = scenario.record(controller="Rush").rows()
    steps = [each["time"] for each in rows if (each["event"], each["unit"]) == ("step_order", 0)]
    assert steps[:3] == [0, 8, 32]


def test_decisions_name_the_reflex(scenario):
    causes = {each["from"] for each in scenario.record().rows() if each.get("always")}
    assert causes == {"always Early, action 1: wait(4 ticks)", "always Late, rule rest"}


def test_an_agent_that_gives_orders_by_cell_is_bound(scenario):
    env = envs.vector(scenario, 1, seed=0)
    env.reset()
    east = np.zeros(env.action_space.shape, np.int64).reshape(1, -1, 7)
    east[..., :2] = 1
    columns = []
    for _ in range(40):
        env.step(east.reshape(env.action_space.shape))
        columns.append(int(env.games[0].units()["x"][0]))
    assert [columns.index(x) + 1 for x in (1, 2, 3)] == [8, 16, 40]
