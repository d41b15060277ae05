"""A copy of a public object is independent of it, in this process and in another."""

import copy
import io
import pickle
import runpy
import subprocess
import sys
from pathlib import Path

import cloudpickle
import numpy as np
import pytest
import supersuit

import warlang
from warlang import envs
from warlang.runtime.native.block import Block

HERE = Path(__file__).parent
SCENARIOS, corridor = map(runpy.run_path(HERE / "test_parallel.py").get, ("SCENARIOS", "corridor"))
COPIERS = {
    "pickle": lambda original: pickle.loads(pickle.dumps(original)),
    "cloudpickle": lambda original: cloudpickle.loads(cloudpickle.dumps(original)),
    "deepcopy": copy.deepcopy,
    "copy": copy.copy,
}
ENVS = {
    "vector": lambda: envs.vector(SCENARIOS["economy"](), 2, 1, jitter=1),
    "vector, self-play": lambda: envs.vector(
        SCENARIOS["fog"](), 2, 1, against="self", release="0.6.0"
    ),
    "parallel": lambda: envs.parallel(SCENARIOS["fog"](), 1, jitter=1),
    "parallel, air": lambda: envs.parallel(SCENARIOS["air"](), 1, side="red"),
    "parallel, a learner": lambda: envs.parallel(SCENARIOS["air"](), 1),
}


def play(env, steps, is_new=False):
    """It draws from the environment's own generators, which a copy must take along."""
    if isinstance(env, envs.vector):
        seen = [env.reset()] if is_new else []
        return seen + [(env.step(env.random_actions()), env.state()) for _ in range(steps)]
    seen = []
    for _ in range(steps):
        seen.append(None if env.agents else env.reset())
        seen.append(env.step({agent: env.action_space(agent).sample() for agent in env.agents}))
        seen.append(env.state())
    return seen


def made(name, steps):
    env = ENVS[name]()
    if isinstance(env, envs.parallel):
        env.choices.seed(1)
    play(env, steps, is_new=steps > 0)
    return env


@pytest.mark.parametrize("steps", [0, 70])
@pytest.mark.parametrize("name", ENVS)
def test_a_copy_of_an_environment_plays_on_by_itself(name, steps):
    env = made(name, steps)
    copies = [copier(env) for copier in COPIERS.values()]
    expected = play(env, 150, is_new=not steps)
    del env
    for each in copies:
        np.testing.assert_equal(play(each, 150, is_new=not steps), expected)


def test_it_does_so_in_another_process():
    originals = [made(name, 70) for name in ENVS]
    code = "import pickle, sys; from test_copies import play\n"
    code += "pickle.dump([play(e, 150) for e in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)"
    given = pickle.dumps(originals)
    answer = subprocess.check_output([sys.executable, "-c", code], input=given, cwd=HERE)
    np.testing.assert_equal(pickle.loads(answer), [play(each, 150) for each in originals])


@pytest.mark.parametrize("name", ["battle", "economy"])
def test_supersuit_makes_a_vector_of_copies(name):
    def vector():
        env = envs.parallel(SCENARIOS[name](), flat=True)
        return supersuit.pettingzoo_env_to_vec_env_v1(supersuit.black_death_v3(env))

    many, alone = supersuit.concat_vec_envs_v1(vector(), 2), vector()
    count, rng, ends = alone.num_envs, np.random.default_rng(0), 0
    np.testing.assert_equal(many.reset(seed=1)[0][:count], alone.reset(seed=1)[0])
    for _ in range(400):
        actions = rng.integers(alone.action_space.n, size=2 * count)
        step, expected = many.step(actions), alone.step(actions[:count])
        np.testing.assert_equal([each[:count] for each in step[:4]], list(expected[:4]))
        ends += step[2][0]
    assert ends


class Inspector(pickle.Pickler):
    def reducer_override(self, value):
        """Addresses lie in blocks, and in the attributes that are named for them."""
        assert not isinstance(value, Block)
        if type(value).__module__.startswith("warlang") and not isinstance(value, type):
            assert "address" not in getattr(value, "__dict__", ()), value
        return NotImplemented


def test_no_other_public_object_carries_an_address(tmp_path):
    scenario = corridor("place Light at (0, 0)", more="evolve tree for blue { test 4 }")
    (tmp_path / "game.war").write_text(str(scenario))
    small = {"seed": 1, "workers": 1, "evaluations": 30}
    search = scenario.search(seed=1, workers=1, method="gp", options={"population": 10})
    search.tell(scenario.evaluate(search.ask()))
    run = scenario.evolve(**small)
    replay = warlang.replay(HERE.parent / "microrts/traces/rushes.zip", record=True)
    uses = [
        (scenario, lambda each: each.play(seed=1)),
        (scenario.controller("Rush"), str),
        (scenario.play(seed=1), lambda each: each.units),
        (scenario.play_games(3, seed=1), lambda each: each.rows()),
        (scenario.record(seed=1), lambda each: each.rows()),
        (scenario.trace(seed=1), lambda each: list(each.decisions())),
        (scenario.tournament(["Rush", "Still"], seed=1), lambda each: each.rows()),
        (search, lambda each: list(map(str, each.ask()))),
        (search.best, str),
        (run, lambda each: (str(each.best), each.fitness)),
        (warlang.sweep(tmp_path / "game.war", runs=1, **small), lambda each: each[0].fitness),
        (SCENARIOS["air"]().learn(episodes=1, encounters=2, seed=1), lambda each: each.rules),
        (replay, lambda each: each.recording.rows()),
    ]
    for original, use in uses:
        expected = use(original)
        Inspector(io.BytesIO()).dump(original)
        for copier in COPIERS.values():
            assert use(copier(original)) == expected
