"""Standing orders in the engine: programs after the game's own, which units try first."""

import numpy as np

from warlang.compiler.check.control.assignments import NOBODY
from warlang.runtime.evaluation.lineup import Scripting
from warlang.runtime.evaluation.stepping import SteppedGame
from warlang.runtime.native.jit import callback, kernel
from warlang.runtime.native.memory import address_of, call, callback_signature, record_at
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import encode
from warlang.runtime.program.lowering import EXTENT, TASK, lower, measure
from warlang.runtime.program.scripts import WHOLE_BASE, draw_script
from warlang.runtime.worlds.game import FINISHED, GAME, ROW

BY_ORDER = 2**30  # the `node` of a decision that an order made, which no controller has
PLAIN_WEIGHT = Scripting().weight
# The rows of a unit's order. With none, both are 0.
SPAN = np.dtype([("first", np.int64), ("end", np.int64)])
# It lies just before a game's rows, in the room of one, so that `decide` can find it.
DESK = np.dtype([(name, np.int64) for name in ("decide", "spans", "first_reflex", "first_order")])
DESK_BYTES = ROW.itemsize
assert DESK.itemsize <= DESK_BYTES


@callback(callback_signature(GAME))
def decide(game: np.void, me: int, entry: int, cursor: int) -> int:
    """It stands in for the scenario's. Where an order gives nothing to do, the controller acts."""
    desk = record_at(game["rows"] - DESK_BYTES, 0, DESK)
    span = record_at(desk["spans"], me, SPAN)
    if span["end"] and entry < desk["first_reflex"]:
        resumes = span["first"] <= cursor < span["end"]
        row = call(desk["decide"], game, me, span["first"], cursor if resumes else FINISHED)
        if row != FINISHED:
            return row
    resumes = cursor < desk["first_order"]
    return call(desk["decide"], game, me, entry, cursor if resumes else FINISHED)


@kernel
def lowered(games: np.ndarray, genome: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, ...]:
    """The rows and the operands of one controller, each counted from 0."""
    extents, script = np.zeros(len(genome), EXTENT), np.zeros(len(genome), np.int64)
    measure(genome, kinds, extents)
    rows, tasks = np.zeros(extents[0]["rows"], ROW), np.zeros(extents[0]["rows"], TASK)
    operands, length = np.zeros(len(genome)), 0
    if genome[0]["production"] == Kind.RULES.value:
        length = draw_script(games[0], genome, extents, 0, WHOLE_BASE, PLAIN_WEIGHT, script)
    lower(genome, kinds, extents, 0, script[:length], tasks, rows, 0, operands)
    return rows, operands


class StandingOrders:
    """Of one game, which must have been reset."""

    def __init__(self, stepped: SteppedGame) -> None:
        self.stepped, self.space = stepped, stepped.worker.space
        self.rows = np.concatenate([np.zeros(1, ROW), self.space.array("rows")])
        self.operands = self.space.array("operands").copy()
        self.by_id, self.spans = np.zeros(1, SPAN), np.zeros(0, SPAN)
        self.desk["decide"] = stepped.worker.primitives.decide.address
        self.desk["first_order"] = len(self.rows) - 1
        # The rows of `always` lines follow the controllers'. The engine tries those first.
        reflexes = self.space.array("entries")[stepped.worker.squad_count :]
        self.desk["first_reflex"] = reflexes[reflexes != FINISHED].min(initial=len(self.rows))
        self.point_game()
        self.give([0], NOBODY, {})  # so that the first real order waits for no kernel
        self.give([0], None, {})

    @property
    def desk(self) -> np.void:
        return self.rows[:1].view(np.uint8)[: DESK.itemsize].view(DESK)[0]

    def point_game(self) -> None:
        game = self.stepped.game
        game["decide"], game["rows"] = decide.address, address_of(self.rows) + DESK_BYTES
        game["operands"] = address_of(self.operands)

    def give(self, units: list[int], order: Node | None, cells: dict[float, list[int]]) -> None:
        """Each unit gets its own copy, in which a number among `cells` becomes its own of those."""
        self.by_id = np.pad(self.by_id, (0, max(max(units) + 2 - len(self.by_id), 0)))
        self.by_id[units] = 0
        if order is None:
            return
        kinds, count = self.space.array("kinds"), len(units)
        rows, operands = lowered(self.stepped.worker.games, encode(order), kinds)
        first_rows = len(self.rows) - 1 + len(rows) * np.arange(count)
        first_operands = len(self.operands) + len(operands) * np.arange(count)
        copies, values = np.tile(rows, (count, 1)), np.tile(operands, (count, 1))
        for name in ("on_success", "on_failure"):
            copies[name] += first_rows[:, None] * (rows[name] != FINISHED)
        for name in ("operands", "result"):
            copies[name] += first_operands[:, None]
        for cell, own in cells.items():
            values[:, operands == cell] = np.array(own)[:, None]
        copies["node"] = BY_ORDER
        self.rows = np.concatenate([self.rows, copies.ravel()])
        self.operands = np.concatenate([self.operands, values.ravel()])
        self.by_id["first"][units], self.by_id["end"][units] = first_rows, first_rows + len(rows)
        self.point_game()

    def seat(self, ids: np.ndarray) -> None:
        """The engine knows a unit by its place among these, which can change between ticks."""
        self.spans = self.by_id.take(ids, mode="clip")
        self.desk["spans"] = address_of(self.spans)

    def hand_back(self) -> None:
        """Leave in the workspace what the game has noted on its controllers' rows."""
        rows = self.space.array("rows")
        rows[:] = self.rows[1 : len(rows) + 1]
