"""The manual's `py` blocks need the extra `train`, so pytest runs this only when it is named."""

import re
from pathlib import Path

import gymnasium.utils.env_checker
import pytest
import stable_baselines3.common.env_checker
import supersuit

from warlang import envs

PAGE = Path(__file__).parents[2] / "docs" / "rl.md"


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"^```(war|py)\n(.*?)^```$", PAGE.read_text("utf-8"), re.M | re.S)
    (_, scenario), (_, example) = blocks
    Path("small.war").write_text(scenario, "utf-8")
    return example


def run(code):
    names = {}
    exec(compile(code, PAGE.name, "exec"), names)
    return names


def test_the_trained_policy_beats_a_random_one(example):
    assert run(example)["results"].count(1) >= 70


@pytest.mark.parametrize("library", [gymnasium.utils, stable_baselines3.common])
def test_the_checkers_accept_its_environment(example, library):
    one_unit = run(example.partition("torch.set_num_threads")[0])["OneUnit"]
    library.env_checker.check_env(one_unit())


def test_ppo_learns_in_copies_that_supersuit_makes_in_other_processes(example):
    env = supersuit.black_death_v3(envs.parallel("small.war", 1, flat=True))
    env = supersuit.pettingzoo_env_to_vec_env_v1(env)
    games = supersuit.concat_vec_envs_v1(env, 2, num_cpus=2, base_class="stable_baselines3")
    policy = stable_baselines3.PPO("MlpPolicy", games, n_steps=64, n_epochs=1).learn(1)
    games.close()
    assert policy.num_timesteps == 64 * 2 * env.num_envs
