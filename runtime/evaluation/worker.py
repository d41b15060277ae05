"""What one thread plays in: an arena, wired to a scenario's code, and room for programs."""

import numpy as np

from warlang.runtime.evaluation.dealing import packed_patches, packed_ranges
from warlang.runtime.evaluation.first_run import await_helper
from warlang.runtime.evaluation.lineup import Code
from warlang.runtime.evaluation.loading import WORKSPACE
from warlang.runtime.native import generated
from warlang.runtime.native.block import Block
from warlang.runtime.native.memory import address_of
from warlang.runtime.worlds.registry import engine_of
from warlang.runtime.worlds.setup import Setup

SIDES = 2  # a side with no squad may still have a controller


class Worker:
    def __init__(self, setup: Setup, code: Code, shortcuts: bool, room: int) -> None:
        engine = engine_of(setup.world)
        *_, self.primitives = map(generated.load, code.primitives)
        self.referee = generated.load(code.referee)
        # These are compiled first, while a helper may be at work on what `prepare` needs.
        callbacks = (
            engine.play.address,
            self.primitives.decide.address,
            self.referee.referee.address,
        )
        await_helper(setup.world)
        self.arena = engine.prepare(setup)
        self.games = self.arena.game
        game = self.games[0]
        game["play"], game["decide"], game["referee"] = callbacks
        self.actions = {number: generated.load(source) for number, source in code.actions}
        for number, module in self.actions.items():
            game["library_actions"][number] = module.act.address
        if code.effects:
            self.effects = generated.load(code.effects)
            game["effects"] = self.effects.effects.address
        game["shortcuts"] = shortcuts
        self.arena.lay(self.games["limit"], [setup.limit])
        self.arena.lay(game["values"][: len(setup.values)], setup.values)
        game["score_numbers"][: len(code.score_numbers)] = code.score_numbers
        game["win_count"] = max(len(setup.wins), setup.has_watches)
        game["win_side"][: len(setup.wins)] = [each.side for each in setup.wins]
        self.arena.lay(game["win_hold"][: len(setup.wins)], [each.hold for each in setup.wins])
        self.fixed_arrays = {"kinds": np.array(code.kinds), "ranges": packed_ranges(setup.ranges)}
        self.fixed_arrays |= packed_patches(self.arena.patches)
        self.fixed_lengths = {name: len(array) for name, array in self.fixed_arrays.items()}
        self.squad_count, reflexes = len(setup.squads), len(code.reflexes)
        game["reflex_count"] = reflexes
        self.fixed_lengths["entries"] = self.squad_count * (1 + reflexes)
        self.fixed_lengths["programs"] = self.squad_count + SIDES + reflexes
        self.survivor_room, self.cancelled = int(game["survivor_room"]), self.games["cancelled"]
        self.make_room(room)

    def make_room(self, room: int) -> None:
        """Take a new workspace for so many nodes or rows, and point the game at it."""
        lengths = dict.fromkeys(WORKSPACE.names or (), room) | self.fixed_lengths
        self.space = space = Block(WORKSPACE, lengths)
        self.address, self.room = address_of(space.header), room
        space.header["game"] = address_of(self.games)
        for name, array in self.fixed_arrays.items():
            space.array(name)[:] = array
        for name in ("entries", "rows", "operands"):
            self.games[name] = address_of(space.array(name))
        self.games["reflexes"] = (
            self.games["entries"] + space.array("entries")[: self.squad_count].nbytes
        )

    def record_into(self, events: np.ndarray) -> None:
        """A game that has more EVENTs than fit is cancelled."""
        self.events: np.ndarray | None = events
        self.games["events"], self.games["event_capacity"] = address_of(events), len(events)

    def stop_recording(self) -> int:
        """Return how many events there were."""
        self.games["event_capacity"], self.games["cancelled"], self.events = 0, 0, None
        return int(self.games["event_count"][0])


def more_room(workers: list[Worker]) -> int:
    """The room to try again with, after a match did not fit in one of these."""
    needs = [int(each.space.header["needed"][0]) for each in workers]
    if min(needs) < 0:
        raise ValueError(f"each candidate must be a team of {-min(needs)} or more")
    return max(*needs, 2 * workers[0].room)
