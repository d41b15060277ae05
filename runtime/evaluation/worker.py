"""What one thread plays in: an arena, wired to a scenario's code, and room for programs."""

from collections.abc import Callable

import numpy as np

from warlang.runtime.evaluation.batch import NO_JOB
from warlang.runtime.evaluation.first_run import await_helper
from warlang.runtime.evaluation.lineup import Code
from warlang.runtime.evaluation.loading import FITS, PROGRAM, Workspace
from warlang.runtime.native import generated
from warlang.runtime.native.memory import address_of
from warlang.runtime.program.genome import NODE
from warlang.runtime.program.lowering import EXTENT, TASK
from warlang.runtime.worlds.game import ROW
from warlang.runtime.worlds.registry import engine_of
from warlang.runtime.worlds.setup import Setup

FIRST_ROOM = 1024
SIDES = 2  # each may have a controller, though no squad


class Worker:
    def __init__(self, setup: Setup, code: Code, shortcuts: bool = True) -> None:
        engine = engine_of(setup.world)
        self.kinds = np.array(code.kinds, np.int8)
        self.entries = np.zeros(len(setup.squads), np.int32)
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
        game["entries"] = address_of(self.entries)
        game["limit"], game["shortcuts"] = setup.limit, shortcuts
        game["score_numbers"][: len(code.score_numbers)] = code.score_numbers
        game["win_count"] = len(setup.wins)
        for line, win in enumerate(setup.wins):
            game["win_side"][line], game["win_hold"][line] = win.side, win.hold
        self.survivor_room, self.cancelled = int(game["survivor_room"]), self.games["cancelled"]
        self.space = self.allocate(FIRST_ROOM)

    def allocate(self, room: int) -> Workspace:
        """A new workspace for so many nodes or rows, which the game is pointed at."""
        space = Workspace(
            games=self.games,
            kinds=self.kinds,
            entries=self.entries,
            programs=np.zeros(len(self.entries) + SIDES, PROGRAM),
            nodes=np.empty(room, NODE),
            extents=np.empty(room, EXTENT),
            rows=np.empty(room, ROW),
            operands=np.empty(room),
            tasks=np.empty(room, TASK),
            script=np.empty(room, np.int64),
        )
        self.games["rows"] = address_of(space.rows)
        self.games["operands"] = address_of(space.operands)
        return space

    def run(self, kernel: Callable[..., tuple[int, int]], *arguments: object) -> None:
        """Call `kernel(workspace, *arguments, job)`, with more room whenever it asks for that."""
        job, needed = kernel(self.space, *arguments, NO_JOB)
        while needed != FITS:
            if needed < 0:
                raise ValueError(f"each candidate must be a team of {-needed} or more")
            self.space = self.allocate(max(needed, 2 * len(self.space.nodes)))
            job, needed = kernel(self.space, *arguments, job)
