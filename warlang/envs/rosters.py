"""A game's deciding units, as an agent's side knows them, in either world."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

import numpy as np

from warlang.runtime.native.jit import kernel
from warlang.runtime.native.memory import call
from warlang.runtime.worlds.game import Arena
from warlang.runtime.worlds.grid.vocabulary import MAX_LIVING
from warlang.runtime.worlds.setup import NO_SQUAD, Setup


class AirRoster:
    """Every aircraft decides at every step, and keeps its index."""

    def __init__(self, arena: Arena) -> None:
        self.units = arena.block.array("aircraft")

    def living(self, side: int) -> np.ndarray:
        return np.flatnonzero((self.units["hp"] > 0) & (self.units["side"] == side))

    def ids(self, indices: np.ndarray) -> np.ndarray:
        return indices

    def are_free(self, indices: np.ndarray) -> np.ndarray:
        return np.ones(len(indices), bool)

    @contextmanager
    def seen_by(self, side: int) -> Iterator[None]:
        yield  # A primitive reads only what its own aircraft senses.


class GridRoster:
    def __init__(self, arena: Arena) -> None:
        self.states, self.state = arena.state, arena.state[0]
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

    @contextmanager
    def seen_by(self, side: int) -> Iterator[None]:
        """The board as it is while the side decides."""
        self.state["turn"] = side
        if self.state["has_fog"]:
            call_back(self.states, self.state["hide_unseen"], side)
        yield
        if self.state["has_fog"]:
            call_back(self.states, self.state["reveal_unseen"], side)


@kernel
def call_back(states: np.ndarray, address: int, side: int) -> None:
    call(address, states[0], side, 0, 0)


ROSTERS: dict[str, type[AirRoster | GridRoster]] = {"air": AirRoster, "grid": GridRoster}


def most_made(setup: Setup, side: int) -> int:
    """No game lets the side make more units, for want of either stock or time."""
    owned = {each.type for each in setup.squads if each.side == side}
    products = [setup.types[made].stats for each in owned for made in setup.types[each].makes]
    if not products:
        return 0
    # The last of a resource is a whole load, however little was left.
    carry = max(each.stats.get("carry", 1) for each in setup.types)
    loads = [
        each.options["load"].high + carry for each in setup.placements if "load" in each.options
    ]
    cheapest = min(each.get("cost", 0) for each in products)
    affordable = (setup.stocks[side] + sum(loads)) / cheapest if cheapest else inf
    quickest = max(min(each.get("made_in", 1) for each in products), 1)
    assert setup.terrain is not None
    at_once = min(MAX_LIVING, setup.terrain.walls.count(0))
    return int(min(affordable, at_once * (setup.limit // quickest)))
