"""`every`, `neutral` and memory under fog. The scenarios share their lines, and so their code."""

import numpy as np
import pytest
from grid.grid_games import ending, evaluator_of, events_of

import warlang
from warlang.compiler.frontend import model_from_text
from warlang.report.replay.commentary import notable_events
from warlang.report.replay.timeline import timeline_of
from warlang.report.terminal.player import Show
from warlang.runtime.evaluation.evaluator import NOBODY
from warlang.runtime.worlds.grid.events import Event

RULES = """use wargame
stat gain = 0
var beats = 0
var counts = false
let Period = 20 ticks in 20..50 ticks step 30
unit Troll { hp 9, gain 1 }
unit Leper { hp 2, gain -1 }
unit Clock { hp 1, counts true }
unit Post { hp 1, sight 3 }
unit Gun { hp 1, can Shell }
unit Scout { hp 1, move 10 ticks, sight 3 }
every Period { me.hp += me.gain }
every 7 ticks { if me.counts then me.beats = if me.beats < 4 then me.beats + 1 else 0 }
ability Shell(who: enemy) {
  range 9
  takes 5 ticks
  for each in neutrals where distance(who) <= 1 { each.hp -= 1 }
}
tree Stay { Idle }
tree Fire { Shell(closest(enemies)) }
tree Run { Flee(Nearest) }
tree Leave { approach((11, 0)) }
tree Hunt { approach(closest(last_seen(Scout) where seen_ago((x, y)) >= 30 ticks)) }
map 12 x 2
win red when hp(neutrals) < start_hp(neutrals) - 2
evolve tree for red { from Idle, fitness sum(blue, beats) + 10 * count(neutrals), jitter 0 }
"""


def text_of(blue, red="place Post at (11, 1)", neutral="", more="limit 200 ticks"):
    return f"""{RULES}{more}
    side blue {{ {blue} }}
    side red {{ {red}, place Scout at (10, 1) after 99999 ticks as spare, control spare with Stay }}
    neutral {{ {neutral} }}"""


def changes(model, kind, who):
    events = events_of(evaluator_of(model))
    return [
        (time, *values[:2]) for time, each, unit, values in events if (each, unit) == (kind, who)
    ]


def test_a_timer_runs_at_each_multiple_for_every_unit_that_is_there():
    blue = "place Troll at (0, 0) hp 7, place Troll at (1, 0) hp 8 after 20 ticks"
    model = model_from_text(text_of(blue, neutral="place Leper at (5, 0)"))
    found = [[each[:2] for each in changes(model, Event.HIT_POINTS, who)] for who in (0, 1, 4)]
    assert found == [[(20, 8), (40, 9)], [(40, 9)], [(20, 1), (40, 0)]]


@pytest.mark.parametrize("limit", [9_000, 9_009, 9_020])
def test_skipped_rounds_keep_the_beat(limit):
    model = model_from_text(text_of("place Clock at (0, 0)", more=f"limit {limit} ticks"))
    assert evaluator_of(model).play(NOBODY, [0]).outcomes["scores"].flat[0] == limit // 7 % 5


def test_a_period_may_have_a_range_and_a_death_is_put_down_to_it():
    scenario = warlang.loads(text_of("place Leper at (0, 0)"))
    games = scenario.play_games(20, seed=1, workers=1)
    assert {(each.values["Period"], each.ticks) for each in games} == {(20, 40), (50, 100)}
    told = [each.text for each in notable_events(timeline_of(scenario.record()))]
    assert "blue Leper 0 succumbs to `every 20 ticks`" in told


def test_neutrals_are_nobodys_targets_never_strike_and_keep_no_game_going():
    blue = "place Light at (0, 0), control Rush"
    neutral = "place Heavy at (1, 0), place Worker at (4, 1), control Rush"
    text = text_of(blue, neutral=neutral).replace("after 99999 ticks", "")
    result = warlang.loads(text).play(seed=1)
    assert (result.winner, result.reason, result.fitness) == ("blue", "one_side_left", 20)
    assert [(each.side, each.hp) for each in result.units] == [
        ("blue", 4),
        ("neutral", 4),
        ("neutral", 1),
    ]


def test_a_neutral_flees_the_nearest_of_either_side_and_is_shown():
    neutral = "place Scout at (2, 0), place Scout at (8, 0), control Run"
    scenario = warlang.loads(
        text_of(
            "place Light at (0, 0), control Stay", "place Light at (11, 0), control Stay", neutral
        )
    )
    assert [changes(scenario.model, Event.MOVE, who)[0] for who in (3, 4)] == [
        (10, 3, 0),
        (10, 7, 0),
    ]
    assert "Orders of neutral" in "".join(scenario.trace().lines())
    assert [each.mark[0] for each in Show(scenario.record()).pieces(0)] == ["L", "l", "s", "s"]


def test_an_effect_harms_neutrals_and_a_win_line_counts_them():
    model = model_from_text(
        text_of("place Gun at (3, 0), control Fire", neutral="place Base at (11, 0)")
    )
    assert ending(evaluator_of(model))[:2] == (15, 1)


FOG = "fog\nlimit 200 ticks"
LEAVER = "place Scout at (3, 0), control Leave"


def test_a_side_goes_to_where_it_lost_an_enemy_and_then_forgets():
    model = model_from_text(text_of("place Scout at (0, 0), control Hunt", LEAVER, more=FOG))
    # It is lost at tick 10, and looked for 30 ticks later.
    assert changes(model, Event.MOVE, 0) == [(50, 1, 0), (60, 2, 0)]
    evaluator = evaluator_of(model)
    assert ending(evaluator) == ending(evaluator) == ending(evaluator_of(model, False))
    variables = evaluator.worker().arena.block.array("variables")
    assert not np.any(variables.reshape(3, -1)[1, 2:4])


@pytest.mark.parametrize(
    ("red", "more"),
    [
        (LEAVER, "limit 200 ticks"),
        (LEAVER.replace("(3,", "(4,"), FOG),
        (LEAVER.replace("Scout", "Light"), FOG),
        (LEAVER.replace("Leave", "Stay"), FOG),
    ],
    ids=["no fog", "never seen", "another type", "still in sight"],
)
def test_only_an_enemy_that_was_seen_and_lost_is_remembered(red, more):
    model = model_from_text(text_of("place Scout at (0, 0), control Hunt", red, more=more))
    assert changes(model, Event.MOVE, 0) == []
