"""Dynamic scripting, through the API and the command line."""

import json
import signal
import subprocess
import sys
import time
from importlib.resources import files

import numpy as np
import pytest

import warlang
from warlang.cli import main

EXAMPLES = files("warlang.examples")
AIR = EXAMPLES.joinpath("air.war").read_text("utf-8")


@pytest.fixture(scope="module")
def air():
    return warlang.loads("use air_starter\n" + AIR)


def test_any_number_of_workers_gives_one_result(air):
    one, three = (air.learn(episodes=7, encounters=30, seed=5, workers=n) for n in (1, 3))
    assert (one.wins == three.wins).all() and one.rules == three.rules
    assert one.wins.shape == (7, 30) and one.encounters == 210
    assert one.rules != air.learn(episodes=7, encounters=30, seed=6).rules


def test_an_episode_does_not_depend_on_the_budget(air):
    short, long = (air.learn(episodes=n, encounters=10 * n, seed=5) for n in (4, 6))
    assert short.wins.any() and (short.wins == long.wins[:4, :40]).all()


def test_each_role_keeps_its_total_weight_within_bounds_and_draws_six_rules(air):
    learning = air.learn(episodes=1, encounters=600, seed=1, against="Default")
    assert {role: len(rules) for role, rules in learning.rules.items()} == {
        "lead": 31,
        "wingman": 32,
    }
    for rules in learning.rules.values():
        weights = [rule.weight for rule in rules]
        assert sum(weights) == pytest.approx(100 * len(rules))
        assert 1 <= min(weights) < 20 and 300 < max(weights) <= 1000
        assert sum(rule.drawn for rule in rules) == pytest.approx(6)
        assert all(rule.fired <= rule.drawn for rule in rules)


def test_the_starter_bases_learn_to_win(air):
    bases = {"lead": "LeadStarter", "wingman": "WingmanStarter"}
    learning = air.learn(episodes=10, encounters=150, seed=1, controllers=bases, against="Default")
    assert learning.win_ratio > learning.wins[:, :10].mean() + 0.2
    assert learning.curve[0] == learning.wins[:, 0].mean()
    assert learning.curve[-1] == pytest.approx(learning.win_ratio)
    assert learning.final_win_ratios.mean() == pytest.approx(learning.win_ratio)


THREE_RULES = """rules Three {
  rule never priority 3 weight 300 { when Unarmed then Search }
  rule always priority 2 { then Search }
  rule shadowed priority 1 weight 5000 { then Search }
  fallback rule unused { then Search }
}"""


@pytest.mark.parametrize(("reward", "change"), [("1", 100), ("7", 100), ("0", -10), ("-7", -10)])
def test_only_a_rule_that_fired_gets_the_reward_which_is_clamped(reward, change):
    text = AIR.replace("reward if", f"clip 1..9000, reward {reward} + 0 * (if").replace(
        "80 else 0", "80 else 0)"
    )
    learning = warlang.loads(text).learn(
        episodes=2, encounters=1, controllers={"blue": THREE_RULES}
    )
    expected = {"never": 300 - change / 2, "always": 100 + change, "shadowed": 5000 - change / 2}
    assert learning.weights == {"lead": expected, "wingman": expected}


def test_a_base_with_only_fallbacks_has_nothing_to_learn(air):
    base = "rules Empty { fallback rule look { then Search } }"
    assert air.learn(episodes=1, encounters=3, controllers={"lead": base}).weights["lead"] == {}


@pytest.mark.parametrize(
    ("block", "red_weight"), [("", 200), ("learn red { reward 0.6, gain 20 }", 110)]
)
def test_when_both_sides_learn_each_has_its_own_reward_and_constants(block, red_weight):
    """Blue flies straight past and red shoots it down, which by default earns red 1."""
    text = AIR.replace("control Evasive", "control learning Shoot") + THREE_RULES
    text += f"""
        rules Shoot {{
          rule always priority 2 {{ then Lock(Bandit), Steer(Bandit, 0 deg) }}
          rule never weight 500 {{ when Unarmed and not Unarmed then Search }}
          rule shoot priority 3 {{ then Fire(Bandit) }}
          fallback rule look {{ then Search, Patrol(1) }}
        }}
        {block}
    """
    scenario = warlang.loads(text.replace("weight 5000", "weight 500"))
    learning = scenario.learn(episodes=1, encounters=1, seed=1, controllers={"blue": "Three"})
    assert learning.side == "blue" and learning.losses.all()
    assert learning.weights["lead"]["always"] == 90
    assert learning.weights["red.red"]["always"] == pytest.approx(red_weight)


WALK = """
    use microrts
    map 7 x 1
    region Goal = (3, 0)..(3, 0)
    action Go = enter(Goal)
    rules Ideas {
      rule dawdle1 priority 1 { then Idle }
      rule dawdle2 priority 2 { then Idle }
      rule go1 { then Go }
      rule go2 { then Go }
      rule go3 { then Go }
    }
    rules Sit { rule sit { then Idle } }
    side red { place Light at (6, 0), control learning Sit }
    side blue { place Light at (0, 0), control learning Ideas }
    limit 100 ticks
    win blue when any(blue where in Goal)
    evolve rules for blue { from Go, Idle }
"""


@pytest.mark.parametrize("red_block", ["", "learn red { reward 0 }", "learn red { reward 1 }"])
def test_the_second_side_learns_to_win_whatever_the_first_is_rewarded_for(red_block):
    text = f"{WALK}\nlearn blue {{ size 1 }}\n{red_block}"
    both = warlang.loads(text).learn(episodes=4, encounters=80, seed=2)
    assert both.side == "blue" and both.win_ratio > 0.9


def test_the_second_side_evolves_to_win_where_neither_has_a_learn_block():
    more = "".join(f"rule more{n} {{ then Go }}\n" for n in range(6))
    run = warlang.loads(WALK.replace("rule go1", more + "rule go1")).evolve(seed=2)
    assert run.history.win_ratio[0] < 0.9 and run.test.win_ratio == 1


def test_it_learns_on_the_grid():
    learning = warlang.load(EXAMPLES / "skirmish.war").learn(episodes=20, encounters=100, seed=1)
    assert learning.win_ratio > learning.wins[:, :5].mean() + 0.2
    assert learning.weights["front"]["finish"] > 3 * learning.weights["front"]["panic"]


def test_mistakes_are_named(air):
    with pytest.raises(warlang.WarError, match="nothing learns"):
        warlang.load(EXAMPLES / "air_tree.war").learn()
    with pytest.raises(warlang.WarError, match="`leader` does not learn"):
        air.learn(controllers={"leader": "LeadStarter"})
    with pytest.raises(warlang.WarError, match="only a rule base can learn"):
        air.learn(controllers={"lead": "tree Blind { Search }"})
    for episodes, encounters in ((0, 1), (1, 0), (100_001, 1), (1, 1_000_001), (10_001, 10_000)):
        with pytest.raises(ValueError, match="must be from 1 to"):
            air.learn(episodes=episodes, encounters=encounters)


def test_the_command_prints_the_curve_and_every_weight(capsys):
    command = ["learn", str(EXAMPLES / "air.war"), "--episodes=3", "--encounters=25", "--seed=2"]
    assert main([*command, "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    learning = warlang.loads(AIR).learn(episodes=3, encounters=25, seed=2)
    assert (record["win_ratio"], record["encounters"]) == (learning.wins[:, 5:].mean(), 75)
    assert record["weights"] == learning.weights and record["seconds"] > 0
    assert np.allclose(record["curve"], learning.curve, atol=1e-4)
    assert main(command) == 0
    printed = capsys.readouterr().out
    assert f"blue wins {learning.win_ratio:.2f} of its last 20 encounters" in printed
    assert all(f"  {name}\n" in printed for name in learning.weights["wingman"])


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_ends_a_long_episode():
    script = """import warlang, sys
air = warlang.load(sys.argv[1])
air.learn(episodes=1, encounters=1)
print(flush=True)
air.learn(episodes=50, encounters=1_000_000, workers=1)"""
    command = [sys.executable, "-c", script, str(EXAMPLES / "air.war")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=30)[1]
        finally:
            process.kill()


def test_a_role_that_learns_from_two_bases_reports_both():
    text = """
        use microrts
        map 4 x 2
        rules A { rule a { then AttackClosestEnemy } }
        rules B { rule b { then Idle } }
        side blue {
          place Light at (0, 0) as lead, place Heavy at (0, 1) as lead
          control Light with learning A, control Heavy with learning B
        }
        side red { place Light at (3, 0), control Rush }
    """
    learning = warlang.loads(text).learn(episodes=1, encounters=1, seed=1, workers=1)
    assert learning.weights == {"lead": {"a": 100}, "lead2": {"b": 100}}


def test_naming_the_stated_opponent_changes_nothing_that_is_learned():
    scenario = warlang.loads("""use microrts
    map 8 x 8
    rules Mixed {
      rule strike { then AttackClosestEnemy }
      rule rest { then Idle }
      rule gather { then MoveToClosestAllies }
    }
    learn blue { size 1 }
    side blue {
      place Light at (0, 0) as guard, place Heavy at (1, 0) as guard
      control Light with learning Mixed, control Heavy with learning Mixed
    }
    side red { place Heavy at (7, 7), place Worker at (6, 7), control Rush }""")
    stated, named = (
        scenario.learn(episodes=3, encounters=40, seed=1, against=each) for each in (None, "Rush")
    )
    assert (stated.wins == named.wins).all() and stated.rules == named.rules
