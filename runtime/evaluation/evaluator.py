"""Matches in, outcomes out, in order, on any number of threads."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from warlang.runtime.evaluation.batch import Batch, play_match
from warlang.runtime.evaluation.lineup import EXACT, Code, Lineup, Variation
from warlang.runtime.evaluation.loading import packed
from warlang.runtime.evaluation.matches import OUTCOME, Played, every_match
from warlang.runtime.evaluation.worker import Worker
from warlang.runtime.evaluation.worker_pool import WorkerPool
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, encode
from warlang.runtime.worlds.game import EVENT, SURVIVOR
from warlang.runtime.worlds.setup import Setup

# The team for a lineup whose controllers are all fixed.
NOBODY = Genomes.of([encode(Node(Kind.TEAM))])
NONE_GIVEN = np.zeros((0, 0), np.int32)
FIRST_EVENTS = 1 << 20
CELLS_PER_WORD = 64


def decision_effort(setup: Setup) -> int:
    """A rough cost of one decision, which looks at each unit and may search the map."""
    cells = setup.terrain.width * setup.terrain.height if setup.terrain else 0
    return len(setup.placements) + cells // CELLS_PER_WORD


class Evaluator:
    """Plays teams, which are TEAM genomes, in lineups of one scenario.

    `workers` is their number, or a pool of this scenario that it is to share.
    """

    def __init__(
        self,
        setup: Setup,
        code: Code,
        lineups: Sequence[Lineup],
        *,
        workers: int | WorkerPool | None = None,
        shortcuts: bool = True,
    ) -> None:
        if not isinstance(workers, WorkerPool):
            workers = WorkerPool(setup, code, workers, shortcuts)
        self.setup, self.pool, self.threads = setup, workers, workers.threads
        self.games_played = 0
        self.take_lineups(lineups)
        workers.start_compiling()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.threads.close()

    def take_lineups(self, lineups: Sequence[Lineup]) -> None:
        self.lineups, self.packed = tuple(lineups), packed(lineups, self.pool.code.reflexes)

    def add(self, lineup: Lineup) -> int:
        """The lineup's number, for a MATCH. It is added if it is new."""
        with self.pool.turn:
            if lineup not in self.lineups:
                self.take_lineups([*self.lineups, lineup])
            return self.lineups.index(lineup)

    def worker(self) -> Worker:
        return self.pool.worker()

    def share(self, job: Any, batch: Any, jobs: int, games: int) -> None:
        """Do a `shared` job that takes lineups and a batch."""
        self.pool.share(job, (self.packed, batch), jobs, games)
        self.games_played += games

    def play_matches(
        self,
        teams: Genomes,
        matches: np.ndarray,
        *,
        survivors: bool = False,
        trace: bool = False,
        given: np.ndarray = NONE_GIVEN,
    ) -> Played:
        """Play an array of MATCH, of any shape.

        `trace` clears `dormant` on each of the teams' leaves or rules that a game reaches, and
        `unfailing` on each that fails. `given` has, by [match, range], the choices that take the
        place of draws, and NOT_GIVEN elsewhere.
        """
        batch = self.batch_of(teams, matches.ravel(), survivors, trace, given)
        self.share(play_match, batch, matches.size, matches.size)
        units = batch.survivors.shape[1]
        return Played(
            batch.outcomes.reshape(matches.shape), batch.survivors.reshape(*matches.shape, units)
        )

    def play(
        self,
        teams: Genomes,
        seeds: Sequence[int] | np.ndarray,
        *,
        variation: Variation = EXACT,
        survivors: bool = False,
        trace: bool = False,
    ) -> Played:
        """Play each team on each seed in each lineup. The results are by [lineup, team, seed]."""
        matches = every_match(range(len(self.lineups)), len(teams), seeds, variation)
        return self.play_matches(teams, matches, survivors=survivors, trace=trace)

    def batch_of(
        self,
        teams: Genomes,
        matches: np.ndarray,
        survivors: bool,
        trace: bool,
        given: np.ndarray = NONE_GIVEN,
    ) -> Batch:
        units = self.worker().survivor_room if survivors else 0
        return Batch(
            nodes=teams.nodes,
            starts=teams.starts,
            matches=matches,
            given=np.ascontiguousarray(given, np.int32),
            outcomes=np.zeros(len(matches), OUTCOME),
            survivors=np.zeros((len(matches), units), SURVIVOR),
            takes_notes=trace,
        )

    def record_match(
        self, teams: Genomes, match: np.ndarray, most: int | None, given: np.ndarray = NONE_GIVEN
    ) -> tuple[np.ndarray, Played | None]:
        """The EVENTs of one MATCH, and how it ended. After `most` it is abandoned, with no end."""
        # Memory is taken only as it is written to, so ample room costs nothing.
        events = np.zeros(FIRST_EVENTS if most is None else most + 1, EVENT)
        while True:
            batch = self.batch_of(teams, match, True, False, given)
            with self.pool.borrowed_worker() as worker:
                worker.record_into(events)
                self.share(play_match, batch, 1, 1)
                count = worker.stop_recording()
            if most is not None and count > most:
                return events[:most], None
            if count <= len(events):
                return events[:count].copy(), Played(batch.outcomes, batch.survivors)
            events = np.zeros(4 * len(events), EVENT)

    def drawn_scripts(self, teams: Genomes, match: np.ndarray) -> dict[int, frozenset[int]]:
        """For each assignment that learns, the nodes of the rules in its script for one MATCH."""
        assignments, scripts = self.lineups[match["lineup"][0]].assignments, {}
        if not any(each.learning for each in assignments):
            return {}
        with self.pool.borrowed_worker() as worker:
            worker.games["limit"] = 1  # The scripts are drawn before the game begins.
            self.share(play_match, self.batch_of(teams, match, False, False), 1, 1)
            worker.games["limit"] = self.setup.limit
            for index in (n for n, each in enumerate(assignments) if each.learning):
                program, rows = worker.space.array("programs")[index], worker.space.array("rows")
                nodes = rows["node"][program["first_row"] : program["end_row"]]
                scripts[index] = frozenset(nodes[nodes >= 0].tolist())
        return scripts
