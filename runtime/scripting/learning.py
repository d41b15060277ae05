"""Dynamic scripting: controllers and a seed in, learning episodes out, on any number of threads."""

import numpy as np
from attrs import frozen

from warlang.runtime.evaluation.batch import FIXED, OUTCOME, most_rows
from warlang.runtime.evaluation.evaluator import Evaluator, Seating, Table
from warlang.runtime.evaluation.lineup import Lineup
from warlang.runtime.program.controller import Kind
from warlang.runtime.program.genome import Genomes
from warlang.runtime.program.lowering import EXTENT
from warlang.runtime.scripting.episodes import LEARNER, play_episodes
from warlang.runtime.scripting.weights import CONSTANTS, TALLY


@frozen(eq=False)
class Episodes:
    winners: np.ndarray  # int8[episode, encounter]: a side, or NO_WINNER
    fitness: np.ndarray  # [episode]: the sum over its encounters
    # For each seat that learns, by its index: TALLY[episode, rule], without the fallbacks
    tallies: dict[int, np.ndarray]


@frozen(eq=False)
class Classroom:
    """A lineup and a candidate as the kernel takes them, with every controller in one array."""

    nodes: np.ndarray  # NODE
    extents: np.ndarray  # EXTENT
    seats: np.ndarray  # SEAT
    row_count: int
    size: int  # of the candidate
    learners: np.ndarray  # LEARNER
    rules: np.ndarray  # the node of each rule that learns

    @classmethod
    def of(
        cls, lineup: Lineup, seating: Seating, team: np.ndarray, kinds: np.ndarray
    ) -> "Classroom":
        nodes = Genomes.of([seating.fixed, team]).nodes
        extents = np.zeros(len(nodes), EXTENT)
        most_rows(nodes, np.array([0, len(nodes)]), kinds, extents)
        ends, seats, row_count = extents["end"], seating.seats.copy(), 0
        for seat in seats:
            if seat["member"] != FIXED:
                seat["root"] = len(seating.fixed) + 1
                for _ in range(seat["member"]):
                    seat["root"] = ends[seat["root"]]
            seat["first_row"] = row_count
            row_count += int(extents["rows"][seat["root"]])
        every_rule = np.flatnonzero(nodes["production"] == Kind.RULE)
        learners: list[tuple[float, ...]] = []
        rules: list[int] = []
        for index, (seat, root) in enumerate(zip(lineup.assignments, seats["root"], strict=True)):
            if seat.learning:
                first = len(rules)
                rules += every_rule[(root < every_rule) & (every_rule < ends[root])].tolist()
                constants = [getattr(seat.learning, name) for name in CONSTANTS]
                learners.append((index, first, len(rules), seat.side, *constants))
        size = int(extents["size"][len(seating.fixed)])
        learner_array, rule_array = np.array(learners, LEARNER), np.array(rules, np.int64)
        return cls(nodes, extents, seats, row_count, size, learner_array, rule_array)


def learn_episodes(
    evaluator: Evaluator,
    team: np.ndarray,
    *,
    lineup: int,
    episodes: int,
    encounters: int,
    seed: int,
) -> Episodes:
    """Play episodes with the TEAM genome `team` in a lineup.

    Each starts from the weights that the rules state, and depends only on `seed` and its index.
    """
    seating, kinds = evaluator.seatings[lineup], np.array(evaluator.code.kinds, np.int8)
    room = Classroom.of(evaluator.lineups[lineup], seating, team, kinds)
    winners, fitness = np.zeros((episodes, encounters), np.int8), np.zeros(episodes)
    tallies, counter = np.zeros((episodes, len(room.rules)), TALLY), np.zeros(1, np.int64)

    def play_share(table: Table) -> None:
        work = table.workspace(room.row_count, len(room.nodes))
        table.entries[:] = room.seats["first_row"][seating.seat_of_squad]
        table.games["size"], table.games["survivors"] = room.size, 0
        play_episodes(
            table.games, kinds, room.nodes, room.extents, room.seats, room.learners, room.rules,
            work, np.zeros(1, OUTCOME), counter, np.uint64(seed), winners, fitness, tallies,
        )  # fmt: skip

    evaluator.share(play_share, episodes * encounters)
    by_seat = {seat: tallies[:, first:end] for seat, first, end, *_ in room.learners.tolist()}
    return Episodes(winners, fitness, by_seat)
