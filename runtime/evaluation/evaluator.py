"""Matches in, outcomes out, in order, on any number of threads."""

import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from threading import RLock
from typing import Self

import numpy as np

from warlang.runtime.evaluation.batch import Batch, play_batch
from warlang.runtime.evaluation.first_run import is_uncompiled, start_helper
from warlang.runtime.evaluation.lineup import Code, Lineup
from warlang.runtime.evaluation.loading import packed
from warlang.runtime.evaluation.matches import OUTCOME, Played, every_match
from warlang.runtime.evaluation.worker import Worker
from warlang.runtime.native.crew import Crew
from warlang.runtime.native.interrupts import Cancelling, may_play_here
from warlang.runtime.native.memory import address_of
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, encode
from warlang.runtime.worlds.game import EVENT, SURVIVOR
from warlang.runtime.worlds.setup import Setup

# The team for a lineup whose controllers are all fixed.
NOBODY = Genomes.of([encode(Node(Kind.TEAM))])
FIRST_EVENTS = 1 << 20
CELLS_PER_WORD = 64
SECONDS_PER_WORKER = 150e-6  # with less to do, waking it costs more than it saves


def decision_effort(setup: Setup) -> int:
    """A rough cost of one decision, which looks at each unit and may search the map."""
    cells = setup.terrain.width * setup.terrain.height if setup.terrain else 0
    return len(setup.placements) + cells // CELLS_PER_WORD


class Evaluator:
    """Plays teams, which are TEAM genomes, in lineups of one scenario.

    Workers are made when first needed.
    """

    def __init__(
        self,
        setup: Setup,
        code: Code,
        lineups: Sequence[Lineup],
        *,
        workers: int | None = None,
        shortcuts: bool = True,
    ) -> None:
        self.setup, self.code, self.shortcuts = setup, code, shortcuts
        self.crew = Crew(workers)
        self.take_lineups(lineups)
        self.game_seconds = 1.0  # as last measured
        self.made: list[Worker] = []
        self.turn = RLock()  # callers on several threads take turns
        if is_uncompiled(setup.world) and self.crew.size > 1:
            start_helper(setup.world)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.crew.close()

    def take_lineups(self, lineups: Sequence[Lineup]) -> None:
        self.lineups, self.packed = tuple(lineups), packed(lineups)

    def add(self, lineup: Lineup) -> int:
        """The lineup's number, for a MATCH. It is added if it is new."""
        with self.turn:
            if lineup not in self.lineups:
                self.take_lineups([*self.lineups, lineup])
            return self.lineups.index(lineup)

    def worker(self, number: int = 0) -> Worker:
        while len(self.made) <= number:
            self.made.append(Worker(self.setup, self.code, self.shortcuts))
        return self.made[number]

    def share(self, work: Callable[[Worker], None], games: int, jobs: int | None = None) -> None:
        """Call `work` on each worker, to claim and do jobs that come to about `games` games."""
        if not games:
            return
        with self.turn:
            worthwhile = max(1, int(games * self.game_seconds / SECONDS_PER_WORKER))
            count = min(worthwhile, games if jobs is None else jobs, self.crew.size)
            workers = [self.worker(number) for number in range(count)]
            takes_part, began = may_play_here(), time.perf_counter()
            try:
                with Cancelling(workers[0].cancelled) if takes_part else nullcontext():
                    self.crew.share(work, workers, takes_part=takes_part)
            except BaseException:
                self.abandon()
                raise
            self.game_seconds = (time.perf_counter() - began) * count / games

    def abandon(self) -> None:
        # The helpers keep these workers alive for as long as they take to notice.
        abandoned, self.made = self.made, []
        for worker in abandoned:
            worker.cancelled.fill(1)

    def play_matches(
        self, teams: Genomes, matches: np.ndarray, *, survivors: bool = False, trace: bool = False
    ) -> Played:
        """Play an array of MATCH, of any shape.

        `trace` clears `dormant` on each of the teams' leaves or rules that a game reaches, and
        `unfailing` on each that fails.
        """
        batch = self.batch_of(teams, matches.ravel(), survivors, trace)
        self.share(lambda worker: worker.run(play_batch, self.packed, batch), matches.size)
        units = batch.survivors.shape[1]
        return Played(
            batch.outcomes.reshape(matches.shape), batch.survivors.reshape(*matches.shape, units)
        )

    def play(
        self,
        teams: Genomes,
        seeds: Sequence[int] | np.ndarray,
        *,
        jitter: int = 0,
        survivors: bool = False,
        trace: bool = False,
    ) -> Played:
        """Play each team on each seed in each lineup. The results are by [lineup, team, seed]."""
        matches = every_match(range(len(self.lineups)), len(teams), seeds, jitter)
        return self.play_matches(teams, matches, survivors=survivors, trace=trace)

    def batch_of(self, teams: Genomes, matches: np.ndarray, survivors: bool, trace: bool) -> Batch:
        units = self.worker().survivor_room if survivors else 0
        return Batch(
            nodes=teams.nodes,
            starts=teams.starts,
            matches=matches,
            outcomes=np.zeros(len(matches), OUTCOME),
            survivors=np.zeros((len(matches), units), SURVIVOR),
            claimed=np.zeros(1, np.int64),
            takes_notes=trace,
        )

    def record(
        self,
        genome: np.ndarray,
        seed: int,
        lineup: int = 0,
        most: int | None = None,
        *,
        jitter: int = 0,
    ) -> np.ndarray:
        """The EVENTs of one game, or only the first `most`."""
        matches = every_match([lineup], 1, [seed], jitter).ravel()
        return self.record_match(Genomes.of([genome]), matches, most)[0]

    def record_match(
        self, teams: Genomes, match: np.ndarray, most: int | None
    ) -> tuple[np.ndarray, Played | None]:
        """The EVENTs of one MATCH, and how it ended. After `most` it is abandoned, with no end."""
        # Memory is taken only as it is written to, so ample room costs nothing.
        events, count = np.zeros(FIRST_EVENTS if most is None else most + 1, EVENT), 0

        def work(worker: Worker) -> None:
            nonlocal count
            games = worker.games
            games["events"], games["event_capacity"] = address_of(events), len(events)
            worker.run(play_batch, self.packed, batch)
            games["event_capacity"], games["cancelled"] = 0, 0
            count = int(games["event_count"][0])

        while True:
            batch = self.batch_of(teams, match, True, False)
            self.share(work, 1)
            if most is not None and count > most:
                return events[:most], None
            if count <= len(events):
                return events[:count].copy(), Played(batch.outcomes, batch.survivors)
            events = np.zeros(4 * len(events), EVENT)

    def drawn_scripts(self, teams: Genomes, match: np.ndarray) -> dict[int, frozenset[int]]:
        """For each assignment that learns, the nodes of the rules in its script for one MATCH."""
        assignments, scripts = self.lineups[match["lineup"][0]].assignments, {}

        def work(worker: Worker) -> None:
            worker.games["limit"] = 1  # The scripts are drawn before the game begins.
            worker.run(play_batch, self.packed, self.batch_of(teams, match, False, False))
            worker.games["limit"] = self.setup.limit
            for index in (n for n, each in enumerate(assignments) if each.learning):
                program = worker.space.programs[index]
                nodes = worker.space.rows["node"][program["first_row"] : program["end_row"]]
                scripts[index] = frozenset(nodes[nodes >= 0].tolist())

        if any(each.learning for each in assignments):
            self.share(work, 1)
        return scripts
