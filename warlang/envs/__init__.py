"""Scenarios as environments for reinforcement learning. They need the extra `rl`."""

from importlib.util import find_spec

if not (find_spec("gymnasium") and find_spec("pettingzoo")):
    raise ModuleNotFoundError(
        "`warlang.envs` needs Gymnasium and PettingZoo\n"
        "hint: install warlang with the extra `[rl]`: in its folder, `pip install '.[rl]'`"
    )

from warlang.envs.parallel_env import UnitsEnv
from warlang.envs.vector_env import BoardsEnv

vector, parallel = BoardsEnv, UnitsEnv

__all__ = ["BoardsEnv", "UnitsEnv", "parallel", "vector"]
