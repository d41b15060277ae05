"""Plays MicroRTS-Py for `environments.py`, which runs this in a venv that has its dependencies.

    microrts_py.py PACKAGE replay < JOBS
    microrts_py.py PACKAGE time MAP AGENTS LIMIT SECONDS

MicroRTS-Py is GPL. It is only run, and is no part of this project.
"""

import os
import sys
import time
import zlib

import numpy as np

NO_LIMIT = 10**9
WARM_UP_STEPS = 500
COMPARED = ("observations", "masks", "rewards", "ends")


def digest(array: np.ndarray) -> int:
    return zlib.crc32(np.ascontiguousarray(array, np.int8))


def difference(ours: np.ndarray, theirs: np.ndarray, fog: bool) -> str | None:
    """Under fog MicroRTS-Py's observation mixes two ticks, so it counts only if they agree."""
    differs = ours != theirs
    differs[1:, 0] &= (ours[1:, 0] == ours[:-1, 0]) | (not fog)
    return next((f"{COMPARED[n]} differ at tick {tick}" for tick, n in np.argwhere(differs)), None)


def self_play(agents: int, path: str, fog: bool = False, limit: int = NO_LIMIT):
    from gym_microrts.envs.vec_env import MicroRTSGridModeVecEnv

    path = os.path.relpath(path, f"{sys.argv[1]}/gym_microrts/microrts")
    return MicroRTSGridModeVecEnv(agents, 0, partial_obs=fog, max_steps=limit, map_paths=[path])


def replay(jobs: str) -> None:
    """Each line has a map, whether there is fog, and a file of orders, to which it adds."""
    for path, fog, file in (line.split("\t") for line in jobs.splitlines()):
        with np.load(file) as given:
            orders, ticks = given["orders"], int(given["ticks"])
        env, rows = self_play(2, path, fog == "fog"), []
        observations = env.reset()
        for actions in actions_of(orders, ticks, env.height * env.width):
            row = [digest(observations), digest(env.get_action_mask())]
            observations, _, is_over, infos = env.step(actions)
            rows.append([*row, digest([each["raw_rewards"][1:] for each in infos]), is_over[0]])
        np.savez_compressed(file, orders=orders, ticks=ticks, digests=np.array(rows, np.uint32))


def actions_of(orders: np.ndarray, ticks: int, cells: int):
    """An order is a tick, an agent, a cell and seven numbers."""
    for given in np.split(orders, np.searchsorted(orders[:, 0], np.arange(1, ticks))):
        actions = np.zeros((2, cells, 7), np.int32)
        actions[given[:, 1], given[:, 2]] = given[:, 3:]
        yield actions


def draw(masks: np.ndarray, random: np.random.Generator) -> np.ndarray:
    actions, free = np.zeros((*masks.shape[:2], 7), np.int64), masks[..., 0].nonzero()
    draws = masks[free] * random.random((len(free[0]), 78))
    parts = np.split(draws, [6, 10, 14, 18, 22, 29], axis=1)
    actions[free] = np.stack([part.argmax(axis=1) for part in parts], axis=1)
    return actions


def steps_per_second(env, seconds: float) -> float:
    """Of every agent, with masks, under legal orders that are drawn while the clock is stopped."""
    random, spent, steps = np.random.default_rng(0), 0.0, -WARM_UP_STEPS
    env.reset()
    while spent < seconds:
        began = time.process_time()
        masks = env.get_action_mask()
        masked = time.process_time()
        actions = draw(masks, random)
        drawn = time.process_time()
        env.step(actions)
        spent += (time.process_time() - drawn + masked - began) * (steps >= 0)
        steps += 1
    return steps * env.num_envs / spent


if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    if sys.argv[2] == "replay":
        replay(sys.stdin.read())
    else:
        path, agents, limit, seconds = sys.argv[3:]
        print(steps_per_second(self_play(int(agents), path, limit=int(limit)), float(seconds)))
