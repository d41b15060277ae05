"""`ever`, `first_time`, `mean` and `peak` give what a recording shows, tick by tick."""

import numpy as np
import pytest

import warlang
from warlang.runtime.evaluation.evaluator import NOBODY, Evaluator
from warlang.runtime.worlds.scores import FIRST_MEASURE, FITNESS

# The walker paces to and fro long after the fight, so the engine would skip those rounds.
GRID = """
use tactics
map 12 x 5
region Gate = (4, 0)..(4, 4)
tree Pace {
  sequence { until me.x >= 6 { Go((6, 0)) }, until me.x <= 2 { Go((2, 0)) } }
}
tree Stay { Idle }
value Farthest = peak(max(walker, x))
side blue {
  place Light at (0, 0) as walker
  place Light at (9, 4)
  control Rush
  control walker with Pace
}
side red { place Heavy at (11, 4), control Stay }
on strike(who) { who.hp -= 1, me.hp -= 2 }
limit 3000 ticks
evolve tree for blue {
  fitness Farthest + 10 * ever(hp(red) < 1) + 100 * ever(any(walker where in Gate))
  measure east = mean(max(walker, x)) in 0..11
  measure arrival = first_time(any(walker where in Gate)) in 0..100 ticks
  measure fighter = mean(min(blue where y > 2, hp)) in 0..4
  measure late = first_time(elapsed > 2500 ticks) in 0..3000 ticks
}
"""
AIR = """
use air_combat
use air_tactics
tree Straight { Search }
side blue { place Jet at (0 km, 0 km) heading 0 deg, control Straight }
side red { place Jet at (0 km, 900 km) heading 90 deg, control Straight }
limit 100 s
evolve tree for blue {
  from Search
  fitness peak(sum(blue, x))
  measure middle = mean(sum(blue, x)) in 0..50 km
  measure past = first_time(any(blue where x > 5 km)) in 0..100 s
  measure never = first_time(any(blue where x < 0 km)) in 0..100 s
  measure start = ever(any(blue where x == 0 km))
}
"""


def scores(scenario, shortcuts=True):
    model = scenario.model
    with Evaluator(model.setup, model.code, [model.lineup], workers=1, shortcuts=shortcuts) as it:
        # The second game must not remember the first.
        first, second = it.play(NOBODY, [1, 1]).outcomes["scores"].reshape(2, -1).tolist()
    assert first == second
    return [first[FITNESS], *first[FIRST_MEASURE:]]


def by_tick(recording, unit, column, kinds):
    values = np.full(recording.result.ticks + 1, np.nan)
    for row in recording.rows():
        if row.get("unit") == unit and row["event"] in kinds:
            values[row["time"] :] = np.nan if row["event"] == "death" else row[column]
    return values


def test_on_the_grid_they_match_the_recording_with_and_without_shortcuts():
    scenario = warlang.loads(GRID)
    recording = scenario.record(seed=1)
    x = by_tick(recording, 0, "x", ("arrival", "move"))
    hp = by_tick(recording, 1, "hp", ("arrival", "hit_points", "death"))
    assert np.isnan(hp[-1]) and len(x) == 3001
    expected = [x.max() + 100, x.mean(), (x == 4).argmax(), np.nanmean(hp), 2501]
    assert scores(scenario) == scores(scenario, shortcuts=False) == pytest.approx(expected)


def test_in_the_air_they_match_the_recording():
    scenario = warlang.loads(AIR)
    x = by_tick(scenario.record(seed=1), 0, "x", ("track",))
    assert scores(scenario) == pytest.approx([x.max(), x.mean(), (x > 5000).argmax(), 100, 1])


def test_a_file_may_follow_sixteen_values():
    def with_watches(count):
        peaks = " + ".join(f"peak(hp(red) + {number})" for number in range(count - 4))
        return warlang.loads(AIR.replace("peak(sum(blue, x))", peaks))

    with_watches(16)
    with pytest.raises(warlang.WarError, match="more than 16 uses of `ever`"):
        with_watches(17)
