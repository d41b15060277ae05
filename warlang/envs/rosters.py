"""A game's deciding units, as an agent's side knows them, in either world."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from typing import Any

import numpy as np

from warlang.envs.layout import GATHER, MAKE_BUILDING, MAKE_SOLDIER, MAKE_WORKER, STRIKE
from warlang.envs.matchups import Series
from warlang.runtime.evaluation.stepping import take_step
from warlang.runtime.worlds.game import ABSENT
from warlang.runtime.worlds.grid.state.layout import DELIVERING, HARVESTING, MAKING, STRIKING, USING
from warlang.runtime.worlds.grid.vocabulary import MAX_LIVING
from warlang.runtime.worlds.ranges import most, outcomes
from warlang.runtime.worlds.setup import NO_SQUAD, Setup

REWARD_OF_ORDER = {HARVESTING: GATHER, DELIVERING: GATHER, STRIKING: STRIKE, USING: STRIKE}


class Roster:
    """It holds views of the series' arena, so a copy takes new ones."""

    series: Series

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.series,)


class AirRoster(Roster):
    """Every aircraft decides at every step, and keeps its index."""

    def __init__(self, series: Series) -> None:
        self.series, self.units = series, series.stepped.arena.block.array("aircraft")

    def living(self, side: int) -> np.ndarray:
        return np.flatnonzero((self.units["hp"] > 0) & (self.units["side"] == side))

    def ids(self, indices: np.ndarray) -> np.ndarray:
        return indices

    def are_free(self, indices: np.ndarray) -> np.ndarray:
        return np.ones(len(indices), bool)

    def reward_for(self, index: int) -> int | None:
        return None if self.units["fire_at"][index] == ABSENT else STRIKE

    @contextmanager
    def seen_by(self, side: int) -> Iterator[None]:
        yield  # A primitive reads only what its own aircraft senses.


class GridRoster(Roster):
    def __init__(self, series: Series) -> None:
        self.series, arena = series, series.stepped.arena
        self.games, self.state = arena.game, arena.state[0]
        self.units = arena.block.array("units")
        self.members = arena.block.array("roster").reshape(-1, len(self.units))
        self.counts = self.state["living"]
        self.squad_of, self.id_of, self.due_of = (self.units[n] for n in ("squad", "id", "due"))

    def living(self, side: int) -> np.ndarray:
        indices = self.members[side, : self.counts[side]].astype(np.int64)
        return indices[self.squad_of[indices] != NO_SQUAD]

    def ids(self, indices: np.ndarray) -> np.ndarray:
        return self.id_of[indices]

    def are_free(self, indices: np.ndarray) -> np.ndarray:
        return self.due_of[indices] <= self.state["time"]

    def reward_for(self, index: int) -> int | None:
        """Which of REWARDS counts the order that the unit has just begun."""
        if (order := self.units["order"][index]) != MAKING:
            return REWARD_OF_ORDER.get(order)
        stats = self.series.matchup.model.setup.types[self.units["product"][index]].stats
        if "move" not in stats:
            return MAKE_BUILDING
        return MAKE_WORKER if "harvest" in stats else MAKE_SOLDIER

    @contextmanager
    def seen_by(self, side: int) -> Iterator[None]:
        """The board as it is while the side decides."""
        self.state["turn"] = side
        if self.state["has_fog"]:
            take_step(self.games, self.state["hide_unseen"], side, 0)
        yield
        if self.state["has_fog"]:
            take_step(self.games, self.state["reveal_unseen"], side, 0)


ROSTERS: dict[str, type[AirRoster | GridRoster]] = {"air": AirRoster, "grid": GridRoster}


def most_made(setup: Setup, side: int) -> int:
    """No game lets the side make more units, for want of either stock or time."""
    owned = {each.type for each in setup.squads if each.side == side}
    products = [setup.types[made].stats for each in owned for made in setup.types[each].makes]
    if not products:
        return 0
    # The last of a resource is a whole load, however little was left.
    carry = max(most(each.stats.get("carry", 1)) for each in setup.types)
    loads = [
        most(each.options["load"].high) + carry
        for each in setup.placements
        if "load" in each.options
    ]
    cheapest = min(min(outcomes(each.get("cost", 0))) for each in products)
    affordable = (most(setup.stocks[side]) + sum(loads)) / cheapest if cheapest else inf
    quickest = max(min(min(outcomes(each.get("made_in", 1))) for each in products), 1)
    assert setup.terrain is not None
    at_once = min(MAX_LIVING, setup.terrain.walls.count(0))
    return int(min(affordable, at_once * (most(setup.limit) // quickest)))
