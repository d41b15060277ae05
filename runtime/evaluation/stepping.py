"""One game, played a phase at a time by the same engine that `play` runs."""

import numpy as np

from warlang.runtime.evaluation.batch import Batch
from warlang.runtime.evaluation.evaluator import NOBODY, Evaluator
from warlang.runtime.evaluation.lineup import EXACT, Variation
from warlang.runtime.evaluation.loading import WORKSPACE, Lineups, load, seed_game
from warlang.runtime.evaluation.matches import every_match
from warlang.runtime.evaluation.worker import more_room
from warlang.runtime.native.jit import kernel
from warlang.runtime.native.memory import address_of, call, record_at
from warlang.runtime.program.genome import Genomes
from warlang.runtime.worlds.game import ADVANCE, APPLY, DECIDE, LIST_SURVIVORS, RESET, SURVIVOR
from warlang.runtime.worlds.registry import engine_of

NO_STOP = 2**62


@kernel
def load_match(place: int, lineups: Lineups, batch: Batch) -> bool:
    space, match = record_at(place, 0, WORKSPACE), batch.matches[0]
    fits = load(space, lineups, batch.nodes, batch.starts, match)
    if fits:
        seed_game(space, lineups.counts[match["lineup"]], match["seed"], match)
    return fits


@kernel
def take_step(games: np.ndarray, step: int, phase: int, argument: int) -> int:
    return call(step, games[0], phase, argument, 0)


@kernel
def advance_to(games: np.ndarray, step: int, time: int) -> bool:
    """With no further orders. Return whether the game is over, which may be sooner."""
    while games[0]["time"] < time:
        if call(step, games[0], ADVANCE, time, 0):
            return True
    return False


class SteppedGame:
    """After `reset`, each tick is `decide` and `apply` for each side in turn, and then `advance`.

    A side that is played from outside is given its orders in place of its `decide` and `apply`.
    """

    def __init__(self, evaluator: Evaluator, team: np.ndarray = NOBODY[0], lineup: int = 0) -> None:
        self.evaluator, self.teams, self.lineup = evaluator, Genomes.of([team]), lineup
        self.worker = evaluator.pool.new_worker()
        self.arena, self.game = self.worker.arena, self.worker.games[0]
        self.step_address = engine_of(evaluator.setup.world).step.address

    def step(self, phase: int, argument: int = 0) -> bool:
        return bool(take_step(self.worker.games, self.step_address, phase, argument))

    def reset(self, seed: int = 0, variation: Variation = EXACT) -> bool:
        """Begin a game, and return whether it is over already."""
        matches = every_match([self.lineup], 1, [seed], variation).ravel()
        batch = self.evaluator.batch_of(self.teams, matches, False, False)
        worker = self.worker
        while not load_match(worker.address, self.evaluator.packed, batch):
            worker.make_room(more_room([worker]))
        return self.step(RESET)

    def decide(self, side: int) -> None:
        """The controllers choose an order for each of the side's free units."""
        self.step(DECIDE, side)

    def apply(self, side: int) -> None:
        """Those orders meet the other side's."""
        self.step(APPLY, side)

    def advance(self, until: int = NO_STOP) -> bool:
        """Go on to the next tick at which anything can happen, or to `until` if that is sooner.

        Return whether the game is over.
        """
        return self.step(ADVANCE, max(until, int(self.game["time"]) + 1))

    def give_orders(self) -> None:
        for side in range(2):
            self.decide(side)
            self.apply(side)

    def play_tick(self) -> bool:
        self.give_orders()
        return self.advance()

    def survivors(self) -> np.ndarray:
        """Each SURVIVOR as the game stands."""
        survivors = np.zeros(self.game["survivor_room"], SURVIVOR)
        self.game["survivors"] = address_of(survivors)
        self.step(LIST_SURVIVORS)
        return survivors
