"""What one side knows of a game in progress: its latest events, and which units it can see."""

import numpy as np

from warlang.runtime.evaluation.stepping import SteppedGame
from warlang.runtime.worlds.air import events as air
from warlang.runtime.worlds.game import EVENT, HOLD
from warlang.runtime.worlds.grid import events as grid
from warlang.runtime.worlds.grid.state.layout import STEPPING
from warlang.runtime.worlds.setup import Setup

SHORTEST_MEMORY, LONGEST_MEMORY = 20, 150  # in steps of the engine
TRACK_POINTS = 1_500  # in the air, shared among the aircraft
# The kinds of event that are about one of their values, by its index, as well as about their unit.
SUBJECTS = {HOLD: 0, grid.Event.STOCK: 0, grid.Event.VARIABLE: 0, grid.Event.STRIKE: 2}


def units_of(stepped: SteppedGame) -> tuple[np.ndarray, np.ndarray]:
    """The ids and the records of the units, living or not, in the engine's order."""
    arena = stepped.arena
    if stepped.evaluator.setup.terrain is None:
        return np.arange(len(aircraft := arena.block.array("aircraft"))), aircraft
    units = arena.block.array("units")[: arena.state["unit_count"][0]]
    return units["id"], units


class Witness:
    def __init__(self, setup: Setup, stepped: SteppedGame, side: int) -> None:
        self.stepped, self.side, self.is_air = stepped, side, setup.terrain is None
        self.has_secrets = self.is_air or setup.fog
        tracks = min(TRACK_POINTS // len(setup.placements), LONGEST_MEMORY)
        self.memory = max(SHORTEST_MEMORY, tracks * self.is_air)
        self.events = np.zeros(0, EVENT)
        # For each unit in view that is not the side's own, since when. One that died in view stays.
        self.since: dict[int, int] = {}

    @property
    def time(self) -> int:
        return int(self.stepped.game["time"])

    def look(self) -> None:
        """Call this at every tick."""
        if not self.has_secrets:
            return
        ids, units = units_of(self.stepped)
        lives, is_own, now = units["hp"] > 0, units["side"] == self.side, self.time
        if self.is_air:
            own = units[is_own & lives]
            is_contact = np.arange(own["contacts"].shape[1]) < own["contact_count"][:, None]
            is_seen = np.isin(ids, own["contacts"][is_contact])
        else:
            watchers = self.stepped.arena.block.array("watchers").reshape(2, -1)
            is_seen = watchers[self.side, units["cell"]] > 0
        living = set(ids[lives].tolist())
        seen = {id: self.since.get(id, now) for id in ids[lives & is_seen & ~is_own].tolist()}
        self.since = seen | {id: self.since[id] for id in self.since.keys() - living}

    def note(self, fresh: np.ndarray) -> None:
        """Keep those within its memory, and of older ones each unit's last of a kind."""
        events = np.concatenate([self.events, fresh])
        kinds, subjects = events["kind"], np.zeros(len(events), np.int64)
        is_kept = events["time"] > self.time - self.memory
        for kind, index in {HOLD: 0}.items() if self.is_air else SUBJECTS.items():
            subjects[kinds == kind] = events["values"][kinds == kind, index]
        keys = (events["unit"] << 38) + (subjects << 6) + kinds
        is_kept[len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1]] = True
        if self.is_air:  # Each aircraft may see every other, at every step.
            is_kept &= (kinds != air.Event.CONTACT) | (events["time"] >= self.time - 1)
        self.events = events[is_kept]

    def known_events(self) -> np.ndarray:
        """They end with the steps that are under way, so that units can glide."""
        if self.is_air:
            return self.events
        _, units = units_of(self.stepped)
        moving = units[
            (units["hp"] > 0) & (units["order"] == STEPPING) & (units["due"] > self.time)
        ]
        moves = np.zeros(len(moving), EVENT)
        moves["time"], moves["kind"], moves["unit"] = moving["due"], grid.Event.MOVE, moving["id"]
        moves["values"][:, 0], moves["values"][:, 1] = moving["aim_x"], moving["aim_y"]
        return np.concatenate([self.events, moves])
