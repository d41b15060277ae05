from pathlib import Path

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from pettingzoo.test import parallel_api_test, parallel_seed_test, render_test, state_test
from pettingzoo.utils import parallel_to_aec

import warlang
from warlang import envs
from warlang.api.importer import import_map

EXAMPLES = Path(__file__).parents[2] / "examples"
YARD = Path(__file__).with_name("recorded") / "yard.xml"
SCENARIOS = {
    "battle": lambda: warlang.load(EXAMPLES / "masek" / "plain.war"),
    "air": lambda: warlang.load(EXAMPLES / "air.war"),
    "economy": lambda: warlang.loads(import_map(YARD).text),
    "fog": lambda: warlang.loads(import_map(YARD, fog=True).text),
}
WORKER_RUSH = ["GatherAlone", "Charge", "Train(Worker, 20)", "Scout"]


def corridor(blue, red="place Worker at (15, 0)", more=""):
    return warlang.loads(f"""
        use microrts
        map 16 x 1
        tree Still {{ Idle }}
        side blue {{ {blue}, control Rush }}
        side red {{ {red}, control Still }}
        limit 100 ticks
        {more}
    """)


def first_allowed(observation):
    return next(iter(np.flatnonzero(observation["action_mask"][1:]) + 1), 0)


def steps_of(env, choose=first_allowed, seed=None):
    observations, _ = env.reset(seed)
    while env.agents:
        step = env.step({agent: choose(observations[agent]) for agent in env.agents})
        observations = step[0]
        yield step


@pytest.mark.filterwarnings("error", "ignore:No agents present but not all possible_agents")
@pytest.mark.filterwarnings("ignore::numba.core.errors.NumbaExperimentalFeatureWarning")
@pytest.mark.parametrize("against", [None, "self"])
@pytest.mark.parametrize("name", SCENARIOS)
def test_pettingzoos_own_tests_pass(name, against):
    scenario = SCENARIOS[name]()
    env = envs.parallel(scenario, 1, against=against)
    parallel_api_test(env, 300)
    parallel_seed_test(lambda: envs.parallel(scenario, against=against), 50)
    for agent, observation in env.reset()[0].items():
        assert observation in env.observation_space(agent)


@pytest.mark.parametrize("against", [None, "self"])
@pytest.mark.parametrize("name", ["economy", "fog"])
def test_agents_that_copy_a_controller_play_its_game(name, against):
    scenario = SCENARIOS[name]()
    env = envs.parallel(scenario, against=against, actions=WORKER_RUSH, jitter=1)
    steps = list(steps_of(env, seed=4))
    result, (_, rewards, _, _, infos) = scenario.play(seed=4, jitter=1), steps[-1]
    for agent, reward in rewards.items():
        assert infos[agent]["time"] == result.ticks
        assert reward == (1 if agent.startswith(result.winner) else -1)
    assert any("blue_4" in step[0] for step in steps)  # It was made.


def test_aircraft_that_copy_a_controller_play_its_game():
    scenario, actions = SCENARIOS["air"](), ["Fire(Bandit)", "Lock(Bandit)", "Search"]
    env = envs.parallel(scenario, actions=actions)
    tree = f"reactive tree Shoot {{ selector {{ {', '.join(actions)} }} }}"
    for seed in range(3):
        *_, (_, _, _, _, infos) = steps_of(env, seed=seed)
        times = {info["time"] for info in infos.values()}
        assert times == {scenario.play(seed=seed, controller=tree).ticks}


@pytest.mark.filterwarnings("ignore:Environment's m..imum state space value")
@pytest.mark.parametrize("name", ["battle", "air"])
def test_pettingzoos_tests_of_states_and_frames_pass(name):
    def make(render_mode=None):
        return envs.parallel(SCENARIOS[name](), 1, render_mode=render_mode)

    state_test(parallel_to_aec(make()), make())
    render_test(lambda render_mode: parallel_to_aec(make(render_mode)))


def test_the_state_and_the_frames_show_what_fog_hides():
    scenario = corridor("place Light at (0, 0)", "place Base at (15, 0)", "fog")
    env = envs.parallel(scenario, actions=["approach((9, 0))"])
    env.reset()
    env.step({"blue_0": 1})
    light, base = ([t.name for t in env.setup.types].index(name) for name in ("Light", "Base"))
    assert env.state().tolist() == [8, 0, 0, 0, light, 1, 0, 4, 0, 1, base, 15, 0, 10, 0]
    assert env.render() == ". L" + " ." * 13 + " b"
    env.render_mode = "rgb_array"
    corners = env.render()[0, ::16].tolist()
    assert (corners[0], corners[1], corners[15]) == ([240] * 3, [0, 0, 255], [255, 0, 0])


def test_each_order_that_a_unit_begins_can_be_rewarded():
    env = envs.parallel(corridor("place Light at (14, 0)"), reward_weight=[10, 0, 0, 0, 0.5, 0],
                        against="Still", actions=["AttackClosestEnemy"])  # fmt: skip
    assert [step[1] for step in steps_of(env)] == [{"blue_0": 10.5}]


@pytest.mark.parametrize(
    ("name", "actions"),
    [
        ("economy", WORKER_RUSH),
        ("air", ["Fire(Bandit)", "Lock(Bandit)", "Search"]),
    ],
)
def test_the_rewards_count_the_orders_of_a_recording(name, actions):
    scenario = SCENARIOS[name]()
    steps = steps_of(envs.parallel(scenario, actions=actions), seed=1)
    counts = sum(info["raw_rewards"] for step in steps for info in step[4].values())
    tree = f"reactive tree Same {{ selector {{ {', '.join(actions)} }} }}"
    rows = scenario.record(seed=1, controller=tree, jitter=0).rows()
    events = [row["event"] for row in rows if row["side"] == "blue"]
    kinds = [("harvest_order", "deliver_order"), ("make_order",), ("strike_order", "launch")]
    expected = [sum(map(events.count, each)) for each in kinds]
    assert counts[[1, 2, 4]].tolist() == expected and any(expected)


def test_buildings_and_soldiers_are_counted_apart():
    scenario = warlang.loads("""
        use economy
        map 8 x 4
        side blue { place Worker at (0, 0), place Barracks at (0, 3), stock 20, control LightRush }
        side red { place Base at (7, 3), control WorkerRush }
    """)
    env = envs.parallel(scenario, actions=["make(Base, (7, 0))", "make(Light, (7, 0))"])
    infos = next(steps_of(env))[4]
    assert [infos[f"blue_{n}"]["raw_rewards"].argmax() for n in range(2)] == [3, 5]


def test_when_flat_every_agent_is_there_from_the_start():
    scenario = corridor("place Light at (0, 0), place Light at (1, 0) after 25 ticks")
    env = envs.parallel(scenario, actions=["Idle"], conditions=["me is Light"], flat=True)
    parallel_api_test(env, 50)
    rows = [step[0]["blue_1"].tolist() for step in steps_of(env, lambda _: 0)]
    assert rows[:4] == [[0, 1, 0], [0, 1, 0], [1, 1, 1], [1, 1, 0]]


def test_the_menu_is_the_scenarios_own():
    env = envs.parallel(SCENARIOS["air"]())
    assert {"Search", "Steer(Mate, -60 deg)", "Send(Evading)"} < set(env.actions)
    assert "Patrol(1)" not in env.actions  # The `evolve` block leaves it out.
    assert {"Within(Bandit, 10 km)", "Within(Bandit, 100 km)"} < set(env.conditions)


def test_a_busy_unit_observes_but_cannot_act():
    scenario = corridor("place Light at (5, 0), place Heavy at (0, 0)")
    env = envs.parallel(scenario, actions=["AttackClosestEnemy"], conditions=["me is Heavy"])
    env.reset()
    observations, _, _, _, infos = env.step({"blue_0": 1, "blue_1": 0})
    assert [(each["time"], each["is_free"]) for each in infos.values()] == [(8, True), (8, False)]
    assert [each["action_mask"].tolist() for each in observations.values()] == [[1, 1], [1, 0]]
    assert [each["observation"].tolist() for each in observations.values()] == [[0], [1]]
    assert env.step({"blue_0": 1})[4]["blue_1"]["time"] == 10


def test_an_action_that_fails_is_a_wait():
    env = envs.parallel(corridor("place Light at (0, 0)"), actions=["AttackClosestBase"])
    assert env.reset()[0]["blue_0"]["action_mask"].tolist() == [1, 0]
    assert env.step({"blue_0": 1})[4]["blue_0"]["time"] == 10


def test_a_late_unit_joins_when_it_arrives():
    env = envs.parallel(
        corridor("place Light at (0, 0) after 25 ticks, place Light at (1, 0) after 7 ticks")
    )
    assert env.possible_agents == ["blue_0", "blue_1"]
    assert {agent: info["time"] for agent, info in env.reset()[1].items()} == {"blue_1": 7}
    infos = next(step[4] for step in steps_of(env, lambda _: 0) if "blue_0" in step[4])
    assert infos["blue_0"]["time"] == 25


@pytest.mark.parametrize(("keep_dead", "end"), [(False, (10, -1, True)), (True, (100, 0, False))])
def test_a_unit_that_dies_loses_unless_it_is_kept(keep_dead, end):
    blue = "place Worker at (14, 0), place Base at (13, 0), place Light at (0, 0)"
    scenario = corridor(blue, "place Ranged at (15, 0)")
    red = "reactive tree Once { selector { sequence { elapsed < 5 ticks, Rush }, Idle } }"
    env = envs.parallel(scenario, against=red, keep_dead=keep_dead)
    steps = list(steps_of(env, lambda _: 0))
    observations, rewards, terminated, _, infos = [s for s in steps if "blue_0" in s[0]][-1]
    assert (infos["blue_0"]["time"], rewards["blue_0"], terminated["blue_0"]) == end
    assert not observations["blue_0"]["observation"].any()
    assert steps[-1][3]["blue_1"] and steps[-1][1]["blue_1"] == 0


@pytest.mark.parametrize("against", [None, "self"])
def test_under_fog_nothing_depends_on_hidden_units(against):
    def seen(red):
        env = envs.parallel(corridor("place Light at (0, 0)", red, "fog"), against=against)
        return [[part["blue_0"] for part in step] for step in steps_of(env, lambda _: 0)]

    alone = seen("place Worker at (15, 0)")
    np.testing.assert_equal(
        alone, seen("place Base at (9, 0), place Heavy at (5, 0) after 3 ticks")
    )
    assert not alone[0][0]["observation"].any()
    assert seen("place Worker at (2, 0)")[0][0]["observation"].any()


def test_a_reset_mends_a_step_that_ctrl_c_broke_off(monkeypatch):
    def interrupt(side):
        raise KeyboardInterrupt

    env = envs.parallel(SCENARIOS["fog"](), actions=WORKER_RUSH)
    expected = list(steps_of(env, seed=1))
    env.reset()
    monkeypatch.setattr(env.stepped, "apply", interrupt)
    with pytest.raises(KeyboardInterrupt):
        env.step(dict.fromkeys(env.agents, 0))
    with pytest.raises(ResetNeeded):
        env.step({})
    np.testing.assert_equal(list(steps_of(env, seed=1)), expected)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ({}, "`blue_0` is free, so it needs an action"),
        ({"blue_0": 2}, "integer from 0 to 1, not 2"),
        ({"blue_0": -1}, "not -1"),
        ({"blue_0": 0.5}, "not 0.5"),
        ({"blue_0": "Idle"}, "not 'Idle'"),
        ({"blue0": 0}, "no agent `blue0`; did you mean `blue_0`"),
    ],
)
def test_a_wrong_action_is_refused_and_changes_nothing(actions, message):
    env = envs.parallel(corridor("place Light at (0, 0)"), actions=["Idle"])
    with pytest.raises(ResetNeeded):
        env.step(actions)
    env.reset()
    with pytest.raises(ValueError, match=message):
        env.step(actions)
    assert env.step({"blue_0": np.array(1)})[4]["blue_0"]["time"] == 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"actions": ["Idel"]}, "did you mean `Idle`"),
        ({"actions": ["CheckForBases"]}, "`CheckForBases` is not a single action"),
        ({"actions": ["Rush"], "conditions": ["Idle"]}, "`Idle` is not a single condition"),
        ({"actions": ["Idle, Idle"]}, "one expression"),
        ({"actions": []}, "no action"),
    ],
)
def test_a_wrong_menu_is_refused(options, message):
    with pytest.raises(warlang.WarError, match=message):
        envs.parallel(corridor("place Light at (0, 0)"), **options)
