"""Genomes and seeds in, outcomes out, in order, on any number of threads."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import numpy as np
from attrs import frozen

from warlang.runtime import generated
from warlang.runtime.batch import FIXED, OUTCOME, SEAT, most_rows, play_batch
from warlang.runtime.controller import Kind, Node
from warlang.runtime.game import EVENT, ROW, SURVIVOR
from warlang.runtime.genome import Genomes, encode
from warlang.runtime.lineup import Code, Lineup, Scripting
from warlang.runtime.lowering import EXTENT, TASK
from warlang.runtime.memory import address_of
from warlang.runtime.scripts import WHOLE_BASE
from warlang.runtime.setup import Setup
from warlang.runtime.worlds import engine_of

# The candidate for a lineup whose seats are all fixed.
NOBODY = Genomes.of([encode(Node(Kind.TEAM))])
CHUNKS_PER_WORKER = 4


@frozen(eq=False)
class Played:
    outcomes: np.ndarray  # OUTCOME[lineup, candidate, seed]
    survivors: np.ndarray  # SURVIVOR[lineup, candidate, seed, unit]; no units unless asked for


@frozen(eq=False)
class Seating:
    """A lineup as arrays."""

    fixed: np.ndarray  # NODE: the fixed controllers, as one team
    fixed_rows: int
    seats: np.ndarray  # SEAT
    seat_of_squad: np.ndarray

    @classmethod
    def of(cls, lineup: Lineup, kinds: np.ndarray) -> "Seating":
        controllers = [s.controller for s in lineup.seats if isinstance(s.controller, Node)]
        parts = [encode(each) for each in controllers]
        team = encode(Node(Kind.TEAM))
        team["children"] = len(parts)
        joined = Genomes.of([team, *parts])
        roots = iter(joined.starts[1:])
        seats = np.zeros(len(lineup.seats), SEAT)
        for index, seat in enumerate(lineup.seats):
            is_fixed = isinstance(seat.controller, Node)
            place = (FIXED, next(roots)) if is_fixed else (seat.controller, 0)
            size = seat.learning.size if seat.learning else WHOLE_BASE
            seats[index] = (*place, size, (seat.learning or Scripting()).weight, 0)
        fixed = joined.nodes
        rows = most_rows(fixed, np.array([0, len(fixed)]), kinds, np.zeros(len(fixed), EXTENT))
        return cls(fixed, rows, seats, np.array(lineup.seat_of_squad, np.int64))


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
        game["limit"], game["shortcuts"], game["win_count"] = (
            setup.limit,
            shortcuts,
            len(setup.wins),
        )
        for line, win in enumerate(setup.wins):
            game["win_side"][line], game["win_hold"][line] = win.side, win.hold

    def workspace(self, rows: int, nodes: int) -> tuple[np.ndarray, ...]:
        """Room for a program: rows, operands, tasks and a script. The game is pointed at it."""
        work = np.empty(rows, ROW), np.empty(nodes), np.empty(rows, TASK), np.empty(nodes, np.int64)
        self.games["rows"], self.games["operands"] = address_of(work[0]), address_of(work[1])
        return work

    def play(
        self,
        seating: Seating,
        genomes: Genomes,
        seeds: np.ndarray,
        outcomes: np.ndarray,
        survivors: np.ndarray,
    ) -> None:
        longest = int(np.diff(genomes.starts).max())
        extents = np.empty(longest, EXTENT)
        rows = most_rows(genomes.nodes, genomes.starts, self.kinds, extents)
        work = self.workspace(
            seating.fixed_rows + rows * len(seating.seats), len(seating.fixed) + longest
        )
        play_batch(
            self.games, self.kinds, seating.fixed, np.empty(len(seating.fixed), EXTENT),
            seating.seats.copy(), seating.seat_of_squad, self.entries, extents, work,
            genomes.nodes, genomes.starts, seeds, outcomes, survivors,
        )  # fmt: skip


class Evaluator:
    """Plays candidates, which are TEAM genomes, in each of a scenario's lineups."""

    def __init__(
        self,
        setup: Setup,
        code: Code,
        lineups: Sequence[Lineup],
        *,
        workers: int | None = None,
        shortcuts: bool = True,
    ) -> None:
        self.setup, self.code, self.lineups = setup, code, tuple(lineups)
        self.workers = workers or os.cpu_count() or 1
        self.tables = [Table(setup, code, shortcuts) for _ in range(self.workers)]
        self.seatings = [Seating.of(lineup, self.tables[0].kinds) for lineup in lineups]
        self.pool = ThreadPoolExecutor(self.workers)
        self.idle: SimpleQueue[Table] = SimpleQueue()
        for table in self.tables:
            self.idle.put(table)

    def play(self, genomes: Genomes, seeds: Sequence[int], *, survivors: bool = False) -> Played:
        shape = (len(self.lineups), len(genomes), len(seeds))
        units = len(self.setup.recruits) if survivors else 0
        played = Played(np.zeros(shape, OUTCOME), np.zeros((*shape, units), SURVIVOR))
        seed_array = np.array(seeds, np.uint64)

        def play_chunk(start: int) -> None:
            stop = min(start + chunk, len(genomes))
            part = Genomes(genomes.nodes, genomes.starts[start : stop + 1])
            table = self.idle.get()
            for index, seating in enumerate(self.seatings):
                outcomes, units = played.outcomes[index], played.survivors[index]
                table.play(seating, part, seed_array, outcomes[start:stop], units[start:stop])
            self.idle.put(table)

        chunks = 1 if self.workers == 1 else self.workers * CHUNKS_PER_WORKER
        chunk = max(1, -(-len(genomes) // chunks))
        apply = map if self.workers == 1 else self.pool.map
        list(apply(play_chunk, range(0, len(genomes), chunk)))
        return played

    def record(self, genome: np.ndarray, seed: int, lineup: int = 0) -> np.ndarray:
        """The EVENTs of one game."""
        table, capacity = self.tables[0], 1 << 14
        while True:
            events = np.zeros(capacity, EVENT)
            table.games["events"], table.games["event_capacity"] = address_of(events), capacity
            table.play(
                self.seatings[lineup], Genomes.of([genome]), np.array([seed], np.uint64),
                np.zeros((1, 1), OUTCOME), np.zeros((1, 1, 0), SURVIVOR),
            )  # fmt: skip
            table.games["event_capacity"] = 0
            count = int(table.games["event_count"][0])
            if count <= capacity:
                return events[:count]
            capacity = count
