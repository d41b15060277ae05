"""What one thread plays in: an arena, wired to a scenario's code, and room for programs."""

import numpy as np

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
        self.kinds, squads = code.kinds, len(setup.squads)
        self.fixed_lengths = {
            "kinds": len(code.kinds),
            "entries": squads,
            "programs": squads + SIDES,
        }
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
        if code.effects:
            self.effects = generated.load(code.effects)
            game["effects"] = self.effects.effects.address
        game["limit"], game["shortcuts"] = setup.limit, shortcuts
        game["score_numbers"][: len(code.score_numbers)] = code.score_numbers
        game["win_count"] = len(setup.wins)
        for line, win in enumerate(setup.wins):
            game["win_side"][line], game["win_hold"][line] = win.side, win.hold
        self.survivor_room, self.cancelled = int(game["survivor_room"]), self.games["cancelled"]
        self.make_room(room)

    def make_room(self, room: int) -> None:
        """Take a new workspace for so many nodes or rows, and point the game at it."""
        lengths = dict.fromkeys(WORKSPACE.names or (), room) | self.fixed_lengths
        self.space = space = Block(WORKSPACE, lengths)
        self.address, self.room = address_of(space.header), room
        space.header["game"], space.array("kinds")[:] = address_of(self.games), self.kinds
        for name in ("entries", "rows", "operands"):
            self.games[name] = address_of(space.array(name))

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
