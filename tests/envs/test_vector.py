import runpy
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import warlang
from warlang import envs
from warlang.api.importer import import_map

ROOT, RECORDED = Path(__file__).parents[2], Path(__file__).with_name("recorded")
PEER = runpy.run_path(ROOT / "benchmarks" / "microrts_py.py")
OWNER, ORDER, TERRAIN, SEEN = slice(10, 13), slice(21, 27), slice(27, 29), 30
WAIT, STEP, STRIKE, RIGHT, LEFT = 0, 1, 5, 1, 3


def yard(fog=False):
    return warlang.loads(import_map(RECORDED / "yard.xml", fog=fog).text)


def duel(blue="Light at (0, 0)", red="Worker at (3, 0)", more="limit 100 ticks"):
    return warlang.loads(f"""
        use microrts
        map 8 x 1
        tree Still {{ Idle }}
        side blue {{ place {blue}, control Rush }}
        side red {{ place {red}, control Still }}
        {more}
    """)


def waits(env):
    return np.zeros((env.num_envs, env.height * env.width, 7), int)


def play_out(env, choose=waits):
    """The last step of the first agent's game, and how many there were."""
    for ticks in range(1, 5000):
        step = env.step(choose(env))
        if step[2][0] or step[3][0]:
            return ticks, *step
    raise AssertionError("the game did not end")


@pytest.mark.parametrize("game", sorted(RECORDED.glob("*.npz")), ids=lambda game: game.stem)
def test_a_game_is_as_microrts_py_played_it(game):
    """`benchmarks/environments.py --maps yard.xml --out DIR` recorded its checksums."""
    recorded, digest, fog = np.load(game), PEER["digest"], game.stem == "fog"
    env, rows = envs.vector(yard(fog), 2, against="self", release="0.6.0"), []
    observations, _ = env.reset()
    for actions in PEER["actions_of"](recorded["orders"], recorded["ticks"], 35):
        row = [digest(observations), digest(env.get_action_mask())]
        observations, _, terminated, _, info = env.step(actions)
        rows.append([*row, digest(info["raw_rewards"][:, 1:]), terminated[0]])
    assert PEER["difference"](np.array(rows, np.uint32), recorded["digests"], fog) is None
    assert terminated.all()


@pytest.mark.parametrize("fog", [False, True])
def test_todays_planes_add_walls_and_leave_resources_to_nobody(fog):
    scenario = yard(fog)
    today, _ = envs.vector(scenario, 2, against="self").reset()
    old, _ = envs.vector(scenario, 2, against="self", release="0.6.0").reset()
    assert (today.shape[-1], old.shape[-1]) == (29 + 2 * fog, 27 + 2 * fog)
    walls = list(scenario.model.setup.terrain.walls)
    assert any(walls)
    assert today[..., TERRAIN].reshape(2, -1, 2).tolist() == [[[1 - n, n] for n in walls]] * 2
    is_resource = today[1, ..., 14] == 1
    assert is_resource.any() and (old[1, is_resource, OWNER] == (0, 1, 0)).all()
    old[1, is_resource, OWNER] = 1, 0, 0
    np.testing.assert_equal(np.delete(today, TERRAIN, axis=-1), old)


def test_each_agent_has_a_state_and_a_frame():
    env = envs.vector(duel(), 4, against="self", render_mode="ansi")
    with pytest.raises(ResetNeeded):
        env.render()
    env.reset()
    assert env.random_actions() in env.action_space
    actions = waits(env)
    actions[2, 0, :2] = STEP, RIGHT
    for _ in range(8):
        env.step(actions)
    assert env.render() == ("L . . w . . . .",) * 2 + (". L . w . . . .",) * 2
    assert env.state()[:, [0, 5]].tolist() == [[8, 0]] * 2 + [[8, 1]] * 2


class Single(gymnasium.Env):
    """Gymnasium's checker takes only single environments."""

    def __init__(self, vector):
        self.vector = vector
        self.observation_space = vector.single_observation_space
        self.action_space = vector.single_action_space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        observations, info = self.vector.reset(seed=seed, options=options)
        return observations[0], info

    def step(self, action):
        observations, rewards, terminated, truncated, info = self.vector.step(action[None])
        return observations[0], rewards[0], bool(terminated[0]), bool(truncated[0]), info


@pytest.mark.parametrize("fog", [False, True])
def test_gymnasiums_checker_passes(fog):
    check_env(Single(envs.vector(yard(fog), jitter=1)), skip_render_check=True)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_it_equals_gymnasiums_own_vector_of_single_games(mode):
    scenario = duel("Light at (1, 0)", "Light at (5, 0)", "limit 60 ticks")
    options = {"against": "Rush", "jitter": 1}
    ours = envs.vector(scenario, 3, autoreset_mode=mode, **options)
    theirs = gymnasium.vector.SyncVectorEnv(
        [lambda: Single(envs.vector(scenario, autoreset_mode="Disabled", **options))] * 3,
        autoreset_mode=mode,
    )
    assert (ours.action_space, ours.observation_space) == (
        theirs.action_space,
        theirs.observation_space,
    )
    np.testing.assert_equal(ours.reset(seed=5), theirs.reset(seed=5))
    ends = np.zeros(2, int)
    for _ in range(400):
        actions = ours.random_actions()
        (*step, info), (*expected, expected_info) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(step, expected)
        np.testing.assert_equal(*(list(i.get("final_obs", ())) for i in (info, expected_info)))
        ends += np.sum(step[2:], axis=1)
    assert ends.all()


def test_gymnasiums_statistics_count_the_ticks_of_each_game():
    env = RecordEpisodeStatistics(envs.vector(duel(), 2))
    env.reset()
    for _ in range(2):
        info = play_out(env, lambda env: waits(env.unwrapped))[-1]
        assert info["episode"]["l"].tolist() == [100, 100]


def test_without_autoreset_a_finished_game_must_be_reset():
    scenario = duel("Worker at (0, 0)", "Light at (3, 0)")
    env = envs.vector(scenario, 2, against=["Rush", "Still"], autoreset_mode="Disabled")
    first, _ = env.reset()
    ticks, _, rewards, terminated, _, _ = play_out(env)
    assert (ticks, rewards.tolist(), terminated.tolist()) == (21, [-1, 0], [True, False])
    with pytest.raises(ResetNeeded, match="agent 0"):
        env.step(waits(env))
    assert (env.reset(options={"reset_mask": terminated})[0][0] == first[0]).all()
    assert play_out(env)[0] == 21


@pytest.mark.parametrize("side", ["blue", "red"])
@pytest.mark.parametrize("fog", [False, True])
def test_a_controller_plays_as_it_does_in_any_game(side, fog):
    scenario, still = yard(fog), "tree Still { Idle }"
    env = envs.vector(scenario, seed=3, side=side, against="LightRush", jitter=1)
    env.reset()
    ticks, _, rewards, terminated, _, _ = play_out(env)
    result = scenario.play(seed=3, side=side, controller=still, against="LightRush", jitter=1)
    assert (ticks, rewards[0], terminated[0]) == (result.ticks, -1, True)


def test_rewards_are_weighted_counts():
    env = envs.vector(duel(red="Worker at (1, 0)"), reward_weight=[10, 0, 0, 0, 0.5, 0])
    env.reset()
    actions = waits(env)
    actions[0, 0, [0, 6]] = STRIKE, 3 * 7 + 4
    assert [env.step(actions)[1][0] for _ in range(5)] == [0.5, 0, 0, 0, 10]


def test_fog_hides_a_unit_even_from_the_mask():
    def view(red):
        scenario = warlang.loads(f"""
            use microrts
            unit Ranged {{ hp 1, damage 1, range 3, move 10 ticks, attack 5 ticks, sight 2 }}
            map 8 x 1
            side blue {{ place Ranged at (0, 0), control Rush }}
            side red {{ place Light at ({red}, 0), control Rush }}
            fog
        """)
        env = envs.vector(scenario)
        return env.reset()[0][0, 0], env.get_action_mask()[0, 0]

    np.testing.assert_equal(view(3), view(7))
    observation, mask = view(2)
    assert observation[:, SEEN].tolist() == [1, 1, 1, 0, 0, 0, 0, 0]
    assert (observation[2, OWNER].argmax(), mask[STRIKE]) == (2, 1)


def test_an_illegal_order_is_a_wait_of_the_same_length():
    env = envs.vector(duel())
    env.reset()
    actions = waits(env)
    actions[0, 0, :2] = STEP, LEFT
    free = []
    for _ in range(8):
        assert env.step(actions)[0][0, 0, 0, ORDER].argmax() == WAIT
        free.append(env.get_action_mask()[0, 0, WAIT])
    assert free == [0] * 7 + [1]


@pytest.mark.parametrize(("release", "owner"), [(None, 1), ("0.6.0", 0)])
def test_only_in_the_old_release_a_harvest_removes_a_unit_in_the_resources_place(release, owner):
    scenario = warlang.loads("""
        use economy
        map 8 x 1
        side blue { place Worker at (0, 0), place Worker at (2, 0), control WorkerRush }
        side red { place Base at (7, 0), control WorkerRush }
        resources { place Resource at (1, 0) load 1 }
    """)
    env, harvest = envs.vector(scenario, release=release), 2
    orders = {0: (0, harvest, RIGHT), 15: (2, harvest, LEFT), 20: (0, STEP, RIGHT)}
    env.reset()
    owners = []
    for tick in range(35):
        actions, (cell, order, direction) = waits(env), orders.get(tick, (0, WAIT, 0))
        actions[0, cell, [0, order]] = order, direction
        owners.append(env.step(actions)[0][0, 0, 1, OWNER].argmax())
    assert owners[-2:] == [1, owner]


def test_nothing_that_was_returned_is_written_to_again():
    env = envs.vector(yard(), 2, 1, against="self", autoreset_mode="SameStep")
    env.reset()
    kept = []
    for _ in range(60):
        *arrays, info = env.step(env.random_actions())
        arrays += [info["raw_rewards"], env.get_action_mask()]
        kept += [(each, each.copy()) for each in arrays]
    assert all((array == copy).all() for array, copy in kept)


def test_a_wrong_action_is_refused_and_changes_nothing():
    env = envs.vector(duel(), 2)
    with pytest.raises(ResetNeeded):
        env.step(waits(env))
    env.reset()
    actions = waits(env)
    with pytest.raises(ValueError, match=r"shape \(2, 56\) or \(2, 8, 7\), not \(8, 7\)"):
        env.step(actions[0])
    with pytest.raises(TypeError, match="integers, not float64"):
        env.step(actions + 0.5)
    for wrong in (-1, 49):
        actions[1, 0, 6] = wrong
        with pytest.raises(ValueError, match=r"agent 1, cell \(0, 0\).*`strike`.*from 0 to 48"):
            env.step(actions)
    assert play_out(env)[0] == 100


@pytest.mark.parametrize(
    ("blue", "more", "message"),
    [
        ("Tank", "unit Tank { hp 1 }", "but it has `Tank`"),
        ("Ranged", "unit Ranged { hp 1, damage 1, range 4, attack 5 ticks }", "has range 4"),
    ],
)
def test_a_scenario_that_does_not_fit_is_refused(blue, more, message):
    with pytest.raises(warlang.WarError, match=message):
        envs.vector(duel(f"{blue} at (0, 0), place Light at (1, 0)", more=more))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": 0}, "must be from 1 to"),
        ({"count": 10**9}, "must be from 1 to"),
        ({"count": 3, "against": "self"}, "must be even"),
        ({"against": ["self", "Rush"]}, "cannot be mixed"),
        ({"against": "Rash"}, "Rush"),
        ({"seed": -1}, "at least 0"),
        ({"reward_weight": [1]}, "a number for each"),
        ({"release": "0.6"}, 'must be "0.6.0"'),
        ({"render_mode": "rgb"}, "rgb_array"),
        ({"scenario": ROOT / "examples" / "air.war"}, "no map"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises((ValueError, warlang.WarError), match=message):
        envs.vector(**{"scenario": duel(), **options})


def test_a_missing_extra_is_named():
    code = "import sys; sys.modules['pettingzoo'] = None; from warlang import envs"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install '.[rl]'" in done.stderr
