"""Matches in, outcomes out, in order, on any number of threads."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from threading import RLock
from typing import Any, Self

import numpy as np

from warlang.runtime.evaluation.batch import Batch, play_match
from warlang.runtime.evaluation.first_run import is_uncompiled, start_helper
from warlang.runtime.evaluation.lineup import Code, Lineup
from warlang.runtime.evaluation.loading import packed
from warlang.runtime.evaluation.matches import OUTCOME, Played, every_match
from warlang.runtime.evaluation.worker import FIRST_ROOM, Worker, more_room
from warlang.runtime.native.crew import Crew, Places
from warlang.runtime.native.interrupts import Cancelling, may_play_here
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, encode
from warlang.runtime.worlds.game import EVENT, SURVIVOR
from warlang.runtime.worlds.setup import Setup

# The team for a lineup whose controllers are all fixed.
NOBODY = Genomes.of([encode(Node(Kind.TEAM))])
FIRST_EVENTS = 1 << 20
CELLS_PER_WORD = 64
SECONDS_PER_WORKER = 10e-6  # with less to do, calling on it costs more than it saves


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
        self.places, self.room = Places([]), FIRST_ROOM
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
            made = Worker(self.setup, self.code, self.shortcuts, self.room)
            self.places = Places([*self.made, made])
        return self.made[number]

    @property
    def made(self) -> list[Worker]:
        return self.places.owners

    def share(self, job: Any, batch: Any, jobs: int, games: int) -> None:
        """Do a `shared` job that takes lineups and a batch, for jobs that come to so many games."""
        if not games:
            return
        with self.turn:
            worthwhile = max(1, int(games * self.game_seconds / SECONDS_PER_WORKER))
            threads = min(worthwhile, jobs, self.crew.size)
            self.worker(threads - 1)
            leader, arguments, done = self.made[0], (self.packed, batch), 0
            takes_part, began = may_play_here(), time.perf_counter()
            try:
                while True:
                    with Cancelling(leader.cancelled) if takes_part else nullcontext():
                        done = self.crew.share(
                            job, range(done, jobs), arguments, self.places, threads, takes_part
                        )
                    if done == jobs or leader.cancelled[0]:
                        break
                    self.make_room()
            except BaseException:
                self.abandon()
                raise
            self.game_seconds = (time.perf_counter() - began) * threads / games

    def make_room(self) -> None:
        """All get the same, so that a job which one can do, all can."""
        self.room = more_room(self.made)
        for worker in self.made:
            worker.make_room(self.room)
        self.places = Places(self.made)

    def abandon(self) -> None:
        # The helpers keep these workers alive for as long as they take to notice.
        abandoned, self.places = self.made, Places([])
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
        events = np.zeros(FIRST_EVENTS if most is None else most + 1, EVENT)
        while True:
            batch = self.batch_of(teams, match, True, False)
            with self.turn:
                worker = self.worker()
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
        with self.turn:
            worker = self.worker()
            worker.games["limit"] = 1  # The scripts are drawn before the game begins.
            self.share(play_match, self.batch_of(teams, match, False, False), 1, 1)
            worker.games["limit"] = self.setup.limit
            for index in (n for n, each in enumerate(assignments) if each.learning):
                program, rows = worker.space.array("programs")[index], worker.space.array("rows")
                nodes = rows["node"][program["first_row"] : program["end_row"]]
                scripts[index] = frozenset(nodes[nodes >= 0].tolist())
        return scripts
