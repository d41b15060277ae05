"""Genomes and seeds in, outcomes out, in order, on any number of threads."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import cached_property
from threading import RLock
from typing import Self

import numpy as np
from attrs import field, frozen

from warlang.runtime.evaluation.batch import FIXED, NO_JOB, OUTCOME, SEAT, play_batch
from warlang.runtime.evaluation.lineup import Code, Lineup, Scripting
from warlang.runtime.native import generated
from warlang.runtime.native.memory import address_of
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, encode
from warlang.runtime.program.lowering import EXTENT, TASK
from warlang.runtime.scripting.scripts import WHOLE_BASE
from warlang.runtime.worlds.game import EVENT, ROW, SURVIVOR
from warlang.runtime.worlds.registry import engine_of
from warlang.runtime.worlds.setup import Setup

# The candidate for a lineup whose seats are all fixed.
NOBODY = Genomes.of([encode(Node(Kind.TEAM))])
FIRST_ROOM = 1024
FIRST_EVENTS = 1 << 16
CELLS_PER_WORD = 64
# Python hears Ctrl-C only between kernels, so the caller's thread plays no more effort than this,
# which is a second or two at worst. It leaves more to other threads, and stands by to cancel them.
QUICK_EFFORT = 4 * 10**9
SECONDS_PER_WORKER = 150e-6  # with less to do, waking it costs more than it saves


def available_cores() -> int:
    """Those that this process may use, which a container or `taskset` can limit."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def decision_effort(setup: Setup) -> int:
    """A rough cost of one decision, which looks at each unit and may search the map."""
    cells = setup.terrain.width * setup.terrain.height if setup.terrain else 0
    return len(setup.placements) + cells // CELLS_PER_WORD


def await_helper(helper: Future[None]) -> None:
    """A wait without end would not hear Ctrl-C on Windows, or in a notebook."""
    while True:
        with suppress(TimeoutError):
            return helper.result(timeout=0.1)


@frozen(eq=False)
class Played:
    outcomes: np.ndarray  # OUTCOME[lineup, candidate, seed]
    survivors: np.ndarray  # SURVIVOR[lineup, candidate, seed, unit]; no units unless asked for


@frozen(eq=False)
class Batch:
    """The games of some candidates in one lineup, as `play_batch` takes them."""

    genomes: Genomes
    chosen: np.ndarray
    seeds: np.ndarray
    outcomes: np.ndarray
    survivors: np.ndarray
    trace: bool = False
    counter: np.ndarray = field(factory=lambda: np.zeros(1, np.int64))


@frozen(eq=False)
class Seating:
    """A lineup as arrays."""

    fixed: np.ndarray  # NODE: the fixed controllers, as one team
    seats: np.ndarray  # SEAT
    seat_of_squad: np.ndarray

    @classmethod
    def of(cls, lineup: Lineup) -> "Seating":
        controllers = [s.controller for s in lineup.assignments if isinstance(s.controller, Node)]
        parts = [encode(each) for each in controllers]
        team = encode(Node(Kind.TEAM))
        team["children"] = len(parts)
        joined = Genomes.of([team, *parts])
        roots = iter(joined.starts[1:])
        seats = np.zeros(len(lineup.assignments), SEAT)
        for index, seat in enumerate(lineup.assignments):
            is_fixed = isinstance(seat.controller, Node)
            place = (FIXED, next(roots)) if is_fixed else (seat.controller, 0)
            size = seat.learning.size if seat.learning else WHOLE_BASE
            seats[index] = (*place, size, (seat.learning or Scripting()).weight, 0)
        return cls(joined.nodes, seats, np.array(lineup.assignment_of_squad, np.int64))


class Table:
    """One worker's arena, wired to the scenario's code."""

    def __init__(self, setup: Setup, code: Code, shortcuts: bool) -> None:
        engine = engine_of(setup.world)
        self.arena = engine.prepare(setup)
        self.kinds = np.array(code.kinds, np.int8)
        self.entries = np.zeros(len(setup.squads), np.int32)
        self.primitives = generated.load(setup.world, code.primitives)
        self.referee = generated.load(setup.world, code.referee)
        self.games = self.arena.game
        game = self.games[0]
        game["play"] = engine.play.address
        game["decide"] = self.primitives.decide.address
        game["referee"] = self.referee.referee.address
        game["entries"] = address_of(self.entries)
        game["limit"], game["shortcuts"] = setup.limit, shortcuts
        game["score_numbers"][: len(code.score_numbers)] = code.score_numbers
        game["win_count"] = len(setup.wins)
        for line, win in enumerate(setup.wins):
            game["win_side"][line], game["win_hold"][line] = win.side, win.hold
        self.allocate(FIRST_ROOM)

    def allocate(self, room: int) -> None:
        self.room = room
        self.extents, self.fixed_extents = np.empty(room, EXTENT), np.empty(room, EXTENT)
        rows, operands = np.empty(room, ROW), np.empty(room)
        self.work = rows, operands, np.empty(room, TASK), np.empty(room, np.int64)
        self.games["rows"], self.games["operands"] = address_of(rows), address_of(operands)

    def workspace(self, rows: int, nodes: int) -> tuple[np.ndarray, ...]:
        """Room for a program: rows, operands, tasks and a script. The game is pointed at it."""
        if max(rows, nodes) > self.room:
            self.allocate(max(rows, nodes, 2 * self.room))
        return self.work

    def play(self, seating: Seating, batch: Batch) -> None:
        """Play games of the batch until none is left unclaimed."""
        job, needed = NO_JOB, len(seating.fixed)
        seats = seating.seats.copy()
        while needed:
            work = self.workspace(needed, needed)
            job, needed = play_batch(
                self.games, self.kinds, seating.fixed, self.fixed_extents, seats,
                seating.seat_of_squad, self.entries, self.extents, work,
                batch.genomes.nodes, batch.genomes.starts, batch.chosen, batch.seeds,
                batch.outcomes, batch.survivors, batch.trace, batch.counter, job,
            )  # fmt: skip


class Evaluator:
    """Plays candidates, which are TEAM genomes, in each of a scenario's lineups.

    Tables and threads are made when first needed. The threads end with `close`, or with the
    evaluator itself.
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
        if workers is not None and workers < 1:
            raise ValueError(f"`workers` must be at least 1, not {workers}")
        self.setup, self.code, self.lineups = setup, code, tuple(lineups)
        self.workers, self.shortcuts = workers or available_cores(), shortcuts
        self.seatings = [Seating.of(lineup) for lineup in lineups]
        self.members = 1 + max(int(s.seats["member"].max(initial=FIXED)) for s in self.seatings)
        self.game_effort = setup.limit * len(setup.placements) * decision_effort(setup)
        self.game_seconds = 1.0  # as last measured
        self.made: list[Table] = []
        self.turn = RLock()  # callers on several threads take turns at the tables

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if pool := vars(self).pop("pool", None):
            pool.shutdown()

    @cached_property
    def pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.workers, "warlang")

    @property
    def tables(self) -> list[Table]:
        return self.first_tables(self.workers)

    def first_tables(self, count: int) -> list[Table]:
        while len(self.made) < count:
            self.made.append(Table(self.setup, self.code, self.shortcuts))
        return self.made[:count]

    def share(self, work: Callable[[Table], None], games: int, jobs: int | None = None) -> None:
        """Call `work` on each worker, to claim and do jobs that come to about `games` games."""
        with self.turn:
            worthwhile = max(1, min(games * self.game_seconds / SECONDS_PER_WORKER, self.workers))
            tables = self.first_tables(min(int(worthwhile), games if jobs is None else jobs))
            own = tables[:1] if games * self.game_effort <= QUICK_EFFORT else []
            helpers, began = [], time.perf_counter()
            try:
                for table in tables[len(own) :]:
                    helpers.append(self.pool.submit(copy_context().run, work, table))
                for table in own:
                    work(table)
                for helper in helpers:
                    # Once the caller has run out of jobs, a helper that is yet to wake has none.
                    if not (own and helper.cancel()):
                        await_helper(helper)
            except BaseException:
                self.abandon(helpers)
                raise
            if games:
                self.game_seconds = (time.perf_counter() - began) * len(tables) / games

    def abandon(self, helpers: Sequence[Future[None]]) -> None:
        # The helpers keep these tables alive for as long as they take to notice.
        abandoned, self.made = self.made, []
        for table in abandoned:
            table.games["cancelled"] = 1
        for helper in helpers:
            helper.cancel()

    def play(
        self,
        genomes: Genomes,
        seeds: Sequence[int] | np.ndarray,
        *,
        survivors: bool = False,
        chosen: np.ndarray | None = None,
        trace: bool = False,
    ) -> Played:
        """Play each genome, or those whose numbers are `chosen`, on each seed in each lineup.

        `trace` clears `dormant` on each leaf or rule of theirs that a game reaches, and `unfailing`
        on each that fails.
        """
        chosen = np.arange(len(genomes)) if chosen is None else chosen
        if np.count_nonzero(genomes.nodes["children"][genomes.starts[chosen]] < self.members):
            raise ValueError(f"each candidate must be a team of {self.members}")
        seed_array = np.asarray(seeds, np.uint64)
        shape = (len(self.lineups), len(chosen), len(seed_array))
        units = len(self.setup.placements) if survivors else 0
        played = Played(np.zeros(shape, OUTCOME), np.zeros((*shape, units), SURVIVOR))
        batches = [
            Batch(genomes, chosen, seed_array, played.outcomes[n], played.survivors[n], trace)
            for n in range(len(self.lineups))
        ]

        def work(table: Table) -> None:
            for seating, batch in zip(self.seatings, batches, strict=True):
                table.play(seating, batch)

        self.share(work, played.outcomes.size)
        return played

    def record(
        self, genome: np.ndarray, seed: int, lineup: int = 0, most: int | None = None
    ) -> np.ndarray:
        """The EVENTs of one game, or only the first `most`."""
        events, count = np.zeros(most or FIRST_EVENTS, EVENT), 0

        def work(table: Table) -> None:
            nonlocal count
            batch = Batch(
                Genomes.of([genome]), np.zeros(1, np.int64), np.array([seed], np.uint64),
                np.zeros((1, 1), OUTCOME), np.zeros((1, 1, 0), SURVIVOR),
            )  # fmt: skip
            table.games["events"], table.games["event_capacity"] = address_of(events), len(events)
            table.play(self.seatings[lineup], batch)
            table.games["event_capacity"], table.games["cancelled"] = 0, 0
            count = int(table.games["event_count"][0])

        self.share(work, 1)
        while count > len(events) and most is None:
            events = np.zeros(4 * len(events), EVENT)
            self.share(work, 1)
        return events[:count]
