"""A game of either world as a PettingZoo parallel environment, with an agent for each unit."""

import operator
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Dict, Discrete
from pettingzoo import ParallelEnv

from warlang.compiler.wording import did_you_mean
from warlang.envs import matchups, menu, viewing
from warlang.envs.layout import RESULT, REWARDS
from warlang.envs.matchups import RESULT_ALONE, Against, Series, Source
from warlang.envs.rosters import ROSTERS, most_made
from warlang.games.seeds import chosen
from warlang.games.teams import listed
from warlang.grammar.problems import WarError
from warlang.runtime.evaluation.stepping import NO_STOP, SteppedGame
from warlang.runtime.native.interrupts import Cancelling
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.game import FINISHED
from warlang.runtime.worlds.setup import NO_SQUAD

MOST_AGENTS = 1_000_000  # that a game could have, as PettingZoo wants them all named beforehand
LOSS = -1.0

Observations = dict[str, np.ndarray | dict[str, np.ndarray]]
Infos = dict[str, dict[str, Any]]


class Unit(NamedTuple):
    place: int  # among the game's units, until the next step
    type: int
    is_free: bool


class UnitsEnv(ParallelEnv):  # type: ignore[misc]
    """Each deciding unit of `side` is an agent, or of both sides with `against="self"`.

    It picks one of `actions` by its index, and observes whether each of `conditions` holds. Both
    are `.war` text, such as `Attack(Nearest)`, and by default they are the scenario's own.
    """

    def __init__(
        self,
        scenario: Source,
        seed: int | None = None,
        *,
        against: Against = None,
        side: str | None = None,
        jitter: int = 0,
        actions: Sequence[str] | None = None,
        conditions: Sequence[str] | None = None,
        keep_dead: bool = False,
        flat: bool = False,
        reward_weight: Sequence[float] = RESULT_ALONE,
        render_mode: str | None = None,
    ) -> None:
        model, rivals = matchups.model_of(scenario), listed(against)
        if len(rivals) > 1:
            raise ValueError("one game has one opponent")
        self.conditions = menu.leaves_of(model, Kind.CONDITION, conditions)
        self.actions = (menu.NO_ORDER, *menu.leaves_of(model, Kind.ACTION, actions))
        if len(self.actions) == 1:
            raise WarError(f"{model.name} has no action to pick\nhint: list some with `actions=`")
        leaves = (*self.conditions, *self.actions[1:])
        matchup = matchups.matchup_of(model, side, rivals, menu.menu_text(leaves))
        self.setup, self.sides, self.keep_dead = matchup.model.setup, matchup.sides, keep_dead
        self.flat, self.reward_weight = flat, matchups.checked_weights(reward_weight)
        self.metadata, self.render_mode = dict(viewing.METADATA), viewing.checked_mode(render_mode)
        self.name_agents()

        self.series = Series(matchup, 0, chosen(seed), jitter)
        self.roster = ROSTERS[self.setup.world](self.series)
        self.stepped.reset()
        assignments = matchup.evaluator.lineups[0].assignments
        node = next(each.controller for each in assignments if each.side in self.sides)
        assert isinstance(node, Node)
        kinds = [Kind.CONDITION] * len(self.conditions) + [Kind.ACTION] * (len(self.actions) - 1)
        self.entries = menu.entries_of(matchup.model, node, kinds, self.stepped)
        self.cursors = [FINISHED, *self.entries.starts[len(self.conditions) :].tolist()]

        self.agents: list[str] = []
        self.was_interrupted = False
        self.units: dict[str, Unit] = {}  # of the agents that live
        # All agents share one pair of spaces, so that a seed also reaches those that come later.
        self.choices = Discrete(len(self.actions))
        self.views: Box | Dict = Dict(
            observation=Box(0, 1, (len(self.conditions),), np.int8),
            action_mask=Box(0, 1, (len(self.actions),), np.int8),
        )
        if flat:
            self.views = Box(0, 1, (len(self.conditions) + len(self.actions),), np.int8)
        self.state_space = viewing.state_space(self.series)

    __copy__ = deepcopy

    @property
    def stepped(self) -> SteppedGame:
        return self.series.stepped

    def name_agents(self) -> None:
        """A side counts only its own units, as their ids would tell what the other has made."""
        self.placed_names: dict[int, str] = {}
        self.made_names: dict[int, list[str]] = {}
        self.side_of: dict[str, int] = {}
        for side in self.sides:
            placements = enumerate(self.setup.placements)
            ids = [n for n, each in placements if each.side == side and each.squad != NO_SQUAD]
            if not ids and len(self.sides) == 1:
                raise WarError(f"`{self.setup.sides[side]}` has no unit that decides")
            if (count := len(ids) + most_made(self.setup, side)) > MOST_AGENTS:
                raise WarError(
                    f"`{self.setup.sides[side]}` could make more than {MOST_AGENTS:,} agents\n"
                    "hint: give it less to spend, or the game a shorter `limit`"
                )
            names = [f"{self.setup.sides[side]}_{number}" for number in range(count)]
            self.placed_names |= zip(ids, names, strict=False)
            self.made_names[side] = names[len(ids) :]
            self.side_of |= dict.fromkeys(names, side)
        self.possible_agents = list(self.side_of)

    def observation_space(self, agent: str) -> Box | Dict:
        self.check_name(agent)
        return self.views

    def action_space(self, agent: str) -> "Discrete[np.int64]":
        self.check_name(agent)
        return self.choices

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        if seed is not None:
            self.series.restart(seed)
        self.names = dict(self.placed_names)
        self.unused_names = {side: iter(names) for side, names in self.made_names.items()}
        self.types: dict[str, str] = {}  # of the agents that have had a unit
        if self.was_interrupted:
            self.series.stepped = SteppedGame(self.stepped.evaluator)
            self.roster = ROSTERS[self.setup.world](self.series)
        with self.playing():
            is_over = self.series.begin()
            if not (is_over or self.has_free_unit()):
                self.stepped.give_orders()
                is_over = self.play_on()
            self.units = {} if is_over else self.living_units()
            agents = list(self.possible_agents if self.flat and not is_over else self.units)
            observations = self.observe(agents)
        self.agents = agents
        return observations, self.infos(agents)

    def step(
        self, actions: Mapping[str, int]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Play on until a unit of an agent is free. The action of a busy one is ignored."""
        if not (self.agents or actions or self.was_interrupted) and self.series.current:
            return {}, {}, {}, {}, {}  # Only this tells SuperSuit's `black_death_v3` of the end.
        before, free = self.agents, self.checked(actions)
        for agent, place in free.items():
            self.roster.units["cursor"][place] = self.cursors[operator.index(actions[agent])]
        with self.playing():
            self.stepped.give_orders()
            earned = {agent: self.roster.reward_for(place) for agent, place in free.items()}
            is_over = self.play_on()
            self.units = self.living_units()
            agents = before if is_over else list(dict.fromkeys([*before, *self.units]))
            observations = self.observe(agents)
        results, counts = self.series.results(range(2)), np.zeros((len(agents), len(REWARDS)))
        ran_out = is_over and self.series.ran_out_of_time
        terminated, truncated, infos = {}, {}, self.infos(agents)
        for agent, own in zip(agents, counts, strict=True):
            has_fallen = agent in self.types and agent not in self.units and not self.keep_dead
            own[RESULT] = results[self.side_of[agent]] if is_over else LOSS if has_fallen else 0
            if (column := earned.get(agent)) is not None:
                own[column] = 1
            infos[agent]["raw_rewards"] = own
            terminated[agent] = has_fallen or (is_over and not ran_out)
            truncated[agent] = ran_out and not has_fallen
        self.agents = [each for each in agents if not (terminated[each] or truncated[each])]
        rewards = dict(zip(agents, (counts @ self.reward_weight).tolist(), strict=True))
        return observations, rewards, terminated, truncated, infos

    def state(self) -> np.ndarray:
        return viewing.state(self.series)

    def render(self) -> viewing.Frame:
        return viewing.render(self.series, self.render_mode)

    @contextmanager
    def playing(self) -> Iterator[None]:
        """Ctrl-C may leave a tick half played, and the board unfit even for another game."""
        self.agents, self.was_interrupted = [], True
        with Cancelling(self.stepped.worker.cancelled):
            yield
        self.was_interrupted = False

    def has_unit(self) -> bool:
        return any(self.roster.living(side).size for side in self.sides)

    def has_free_unit(self) -> bool:
        return any(self.roster.are_free(self.roster.living(side)).any() for side in self.sides)

    def play_on(self) -> bool:
        """From a tick whose orders are given. Return whether the game is over."""
        # Otherwise each side could tell from the steps when the other's hidden units are free.
        every_tick = self.setup.fog and len(self.sides) > 1
        while not self.stepped.advance(0 if every_tick else NO_STOP):
            if self.has_unit() if every_tick else self.has_free_unit():
                return False
            self.stepped.give_orders()
        return True

    def living_units(self) -> dict[str, Unit]:
        found, roster = {}, self.roster
        for side in self.sides:
            places = roster.living(side)
            columns = places, roster.units["type"][places], roster.are_free(places)
            units = map(Unit, *(each.tolist() for each in columns))
            for unit_id, unit in zip(roster.ids(places).tolist(), units, strict=True):
                if unit_id not in self.names:
                    self.names[unit_id] = next(self.unused_names[side])
                found[self.names[unit_id]] = unit
                self.types[self.names[unit_id]] = self.setup.types[unit.type].name
        return found

    def observe(self, agents: list[str]) -> Observations:
        """With no unit an agent observes nothing. It and a busy one have only the first action."""
        rows: dict[str, np.ndarray] = {}
        split, entries = len(self.conditions), self.entries
        for side in self.sides:
            names = [each for each in agents if self.side_of[each] == side]
            names.sort(key=lambda name: name not in self.units)
            units = [self.units[name] for name in names if name in self.units]
            places = np.array([each.place for each in units], np.int64)
            counts = np.array([len(entries.ends) if u.is_free else split for u in units], np.int64)
            answers = np.zeros((len(names), len(entries.ends)), np.int8)
            with self.roster.seen_by(side):
                games = self.stepped.worker.games
                menu.try_leaves(games, places, counts, entries.starts, entries.ends, answers)
            rows.update(zip(names, np.insert(answers, split, 1, axis=1), strict=True))
        if self.flat:
            return {agent: rows[agent] for agent in agents}
        return {
            agent: {"observation": rows[agent][:split], "action_mask": rows[agent][split:]}
            for agent in agents
        }

    def infos(self, agents: list[str]) -> Infos:
        time, units = int(self.stepped.game["time"]), self.units
        return {
            agent: {
                "time": time,
                "type": self.types.get(agent),
                "is_alive": agent in units,
                "is_free": agent in units and units[agent].is_free,
            }
            for agent in agents
        }

    def check_name(self, agent: str) -> None:
        if agent not in self.side_of:
            hint = did_you_mean(str(agent), self.agents) or "see `possible_agents`"
            raise ValueError(f"there is no agent `{agent}`; {hint}")

    def checked(self, actions: Mapping[str, int]) -> dict[str, int]:
        """The place of each free unit, by its agent."""
        if not self.agents:
            raise ResetNeeded("no game is under way: call `reset`")
        if not isinstance(actions, Mapping):
            raise TypeError(f"`actions` must be a dict by agent, not {type(actions).__name__}")
        for agent, action in actions.items():
            self.check_name(agent)
            number = np.asarray(action)
            if number.shape or number.dtype.kind not in "iu" or not 0 <= number < len(self.actions):
                raise ValueError(
                    f"the action of `{agent}` must be an integer from 0 to "
                    f"{len(self.actions) - 1}, not {action!r}"
                )
        free = {name: unit.place for name, unit in self.units.items() if unit.is_free}
        if missing := [name for name in free if name not in actions]:
            raise ValueError(f"`{missing[0]}` is free, so it needs an action; 0 gives no order")
        return free
