"""Many grid games as one Gymnasium vector environment, in MicroRTS-Py's layout."""

import operator
from collections.abc import Sequence
from copy import deepcopy
from itertools import pairwise
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, MultiDiscrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from warlang.envs import acting, layout, matchups, observing, viewing
from warlang.envs.layout import MASK_SIZE, PART_SIZES, PART_STARTS, PARTS, RESULT, REWARDS
from warlang.envs.matchups import RESULT_ALONE, Against, Series, Source
from warlang.games.seeds import chosen
from warlang.runtime.native.interrupts import Cancelling
from warlang.runtime.native.memory import address_of

MOST_CELLS = 2**21  # of all agents together; the spaces and a step take 400 bytes for each
MOST_DISTANCES = 2**27  # that all games together keep, to find their controllers' paths
Info = dict[str, Any]


class BoardsEnv(VectorEnv[np.ndarray, np.ndarray, np.ndarray]):
    """`count` agents, each of which gives orders to all the free units of a side at every tick.

    They play `side` against the file's other side, or against the controllers of `against` in
    turn. With `against="self"`, agents 0 and 1 are the two sides of one game, and so on.
    """

    def __init__(
        self,
        scenario: Source,
        count: int = 1,
        seed: int | None = None,
        *,
        against: Against = None,
        side: str | None = None,
        jitter: int = 0,
        reward_weight: Sequence[float] = RESULT_ALONE,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        release: str | None = None,
    ) -> None:
        if release not in (None, layout.OLD_RELEASE):
            raise ValueError(f'`release` must be "{layout.OLD_RELEASE}" or None, not {release!r}')
        matchup = matchups.matchup_of(matchups.model_of(scenario), side, against, None)
        layout.check_fits(matchup.model)
        self.num_envs, self.sides, self.release = operator.index(count), matchup.sides, release
        self.empty_board = layout.empty_board(matchup.model.setup, shows_walls=not release)
        self.height, self.width, _ = self.empty_board.shape
        self.check_count()
        self.reward_weight = matchups.checked_weights(reward_weight)
        self.render_mode = viewing.checked_mode(render_mode)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**viewing.METADATA, "autoreset_mode": self.autoreset_mode}

        self.action_plane_space = MultiDiscrete(np.array(PART_SIZES))
        self.single_action_space = MultiDiscrete(np.tile(PART_SIZES, self.height * self.width))
        self.single_observation_space = Box(0, 1, self.empty_board.shape, np.int8)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

        first, opponents = chosen(seed), len(matchup.evaluator.lineups)
        games = range(self.num_envs // len(self.sides))
        self.games = [Series(matchup, n % opponents, first + n, jitter) for n in games]
        super().reset(seed=first)
        self.is_over, self.needs_reset = np.ones(len(self.games), bool), True
        self.connect()

    def connect(self) -> None:
        """Fit the games' arenas to this environment, and note their addresses for the kernels."""
        arenas, first = [each.stepped.arena for each in self.games], self.games[0]
        maps_each = MOST_DISTANCES // (len(arenas) * self.height * self.width)
        for state in (arena.state[0] for arena in arenas):
            state["has_older_rules"] = self.release == layout.OLD_RELEASE
            for most, kept in (("most_tables", "table_count"), ("most_guides", "guide_count")):
                state[most] = np.clip(maps_each, state[kept], state[most])
        states = [address_of(arena.state) for arena in arenas]
        self.boards = layout.boards_of(first.matchup.model, states, self.sides)
        self.cancel_flags = [arena.game["cancelled"] for arena in arenas]

    __copy__ = deepcopy

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"boards": None, "cancel_flags": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.connect()

    def check_count(self) -> None:
        most = max(MOST_CELLS // (self.height * self.width), 2)
        if not 1 <= self.num_envs <= most:
            raise ValueError(f"`count` must be from 1 to {most:,} on this map, not {self.num_envs}")
        if self.num_envs % len(self.sides):
            raise ValueError(f"in self-play `count` must be even, not {self.num_envs}")

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[np.ndarray, Info]:
        """Game `n` gets `seed + n`. `options["reset_mask"]` can pick the agents to reset."""
        per_game, wanted = len(self.sides), np.ones(self.num_envs, bool)
        if options and "reset_mask" in options:
            self.check_is_ready()
            wanted = np.asarray(options["reset_mask"])
            if wanted.shape != (self.num_envs,) or wanted.dtype != bool:
                raise ValueError(f"`reset_mask` must be {self.num_envs} booleans")
        if seed is None or isinstance(seed, int | np.integer):
            seeds = [None if seed is None else int(seed) + n for n in range(len(self.games))]
        elif len(seed) == self.num_envs:
            seeds = list(seed[::per_game])
        else:
            raise ValueError(f"`seed` must be one number, or {self.num_envs} of them")
        for game in np.flatnonzero(wanted.reshape(-1, per_game).any(axis=1)):
            if (given := seeds[game]) is not None:
                self.games[game].restart(given)
            self.is_over[game] = self.games[game].begin()
        super().reset(seed=None if seeds[0] is None else int(seeds[0]))
        self.needs_reset = False
        return self.observe(), {}

    def step(
        self, actions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Info]:
        """Play one tick. Only the numbers for cells with a free unit of the agent's are read."""
        actions, count = self.checked(actions), self.num_envs
        counts, was_over = np.zeros((count, len(REWARDS))), self.is_over.nonzero()[0].tolist()
        if was_over and self.autoreset_mode is AutoresetMode.DISABLED:
            raise ResetNeeded(f"the game of agent {was_over[0] * len(self.sides)} is over")
        self.needs_reset = True  # Ctrl-C may leave the tick half played.
        step = self.games[0].stepped.step_address
        with Cancelling(*self.cancel_flags):
            acting.play_tick(self.boards, step, actions, counts, self.is_over)
        for game in was_over:
            self.is_over[game] = self.games[game].begin()
        terminated, truncated = np.zeros(count, bool), np.zeros(count, bool)
        ended = self.is_over.nonzero()[0].tolist()
        for game in ended:
            series, agents = self.games[game], self.agents_of(game)
            counts[agents.start : agents.stop, RESULT] = series.results(self.sides)
            (truncated if series.ran_out_of_time else terminated)[agents] = True
        info = {"raw_rewards": counts, "_raw_rewards": np.ones(count, bool)}
        if ended and self.autoreset_mode is AutoresetMode.SAME_STEP:
            info = self.begin_again(ended, info)
        self.needs_reset = False
        return self.observe(), counts @ self.reward_weight, terminated, truncated, info

    def get_action_mask(self) -> np.ndarray:
        """[agent, cell, 78]: for each part of an action in turn, 1 for each value that is legal."""
        self.check_is_ready()
        masks = np.zeros((self.num_envs, self.height * self.width, MASK_SIZE), np.int8)
        observing.fill_masks(self.boards, masks)
        return masks

    def random_actions(self) -> np.ndarray:
        """One of `action_space`. Each part is drawn evenly from the values that the mask allows."""
        masks = self.get_action_mask()
        actions, free = np.zeros((*masks.shape[:2], len(PARTS)), np.int64), masks[..., 0].nonzero()
        draws = masks[free] * (1 - self.np_random.random((len(free[0]), MASK_SIZE)))
        for part, (start, stop) in enumerate(pairwise(PART_STARTS)):
            actions[free[0], free[1], part] = draws[:, start:stop].argmax(1)
        return actions.reshape(self.num_envs, -1)

    def state(self) -> np.ndarray:
        """A row for each agent, with the whole of its game."""
        return np.repeat([viewing.state(each) for each in self.games], len(self.sides), axis=0)

    def render(self) -> tuple[Any, ...] | None:
        """A frame for each agent."""
        frames = [viewing.render(each, self.render_mode) for each in self.games]
        return None if frames[0] is None else tuple(f for f in frames for _ in self.sides)

    def agents_of(self, game: int) -> range:
        return range(game * len(self.sides), (game + 1) * len(self.sides))

    def observe(self) -> np.ndarray:
        observations = np.empty((self.num_envs, *self.empty_board.shape), np.int8)
        observations[:] = self.empty_board
        observing.observe(self.boards, observations)
        return observations

    def begin_again(self, games: list[int], info: Info) -> Info:
        last = self.observe()
        for game in games:
            for agent in self.agents_of(game):
                final_info = {"raw_rewards": info["raw_rewards"][agent]}
                final = {"final_obs": last[agent].copy(), "final_info": final_info}
                info = self._add_info(info, final, agent)
            self.is_over[game] = self.games[game].begin()
        return info

    def check_is_ready(self) -> None:
        if self.needs_reset:
            raise ResetNeeded("call `reset` first, and again after a step that was interrupted")

    def checked(self, given: np.ndarray) -> np.ndarray:
        self.check_is_ready()
        actions, count, cells = np.asarray(given), self.num_envs, self.height * self.width
        flat, by_cell = (count, cells * len(PARTS)), (count, cells, len(PARTS))
        if actions.shape not in (flat, by_cell, (count, self.height, self.width, len(PARTS))):
            raise ValueError(f"`actions` must have shape {flat} or {by_cell}, not {actions.shape}")
        if actions.dtype.kind not in "iu":
            raise TypeError(f"`actions` must be integers, not {actions.dtype}")
        actions = np.ascontiguousarray(actions, np.int64).reshape(by_cell)
        agent, cell, part = acting.find_mistake(self.boards, actions, self.is_over)
        if agent != acting.NO_MISTAKE:
            raise ValueError(
                f"agent {agent}, cell ({cell % self.width}, {cell // self.width}): the part "
                f"`{PARTS[part]}` must be from 0 to {PART_SIZES[part] - 1}, "
                f"not {actions[agent, cell, part]}"
            )
        return actions
