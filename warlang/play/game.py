"""One game in which a person gives orders. Its seed and those orders settle all of it."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from attrs import evolve
from msgspec import Meta, Struct

from warlang.compiler.productions import cell_number
from warlang.games.playing import Opponent, Pairings, Schedule, names_in_charge, stated_entries
from warlang.games.recording import MOST_EVENTS_SHOWN, Recording
from warlang.games.results import Results
from warlang.games.seeds import Game
from warlang.games.tracing import EVENTS_OF_A_TICK
from warlang.grammar.problems import WarError
from warlang.play.formation import formation
from warlang.play.orders import Orders
from warlang.play.standing import StandingOrders
from warlang.play.witness import Witness, units_of
from warlang.runtime.evaluation.batch import score
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.lineup import Lineup
from warlang.runtime.evaluation.matches import OUTCOME
from warlang.runtime.evaluation.stepping import SteppedGame
from warlang.runtime.native.jit import kernel
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import prefix_order
from warlang.runtime.worlds.game import EVENT
from warlang.runtime.worlds.ranges import settled
from warlang.runtime.worlds.setup import CELL_STRIDE, NO_SQUAD

Ids = Annotated[list[Annotated[int, Meta(ge=0, lt=2**31)]], Meta(min_length=1, max_length=10_000)]
Texts = Annotated[list[Annotated[str, Meta(max_length=500)]], Meta(max_length=32)]
Time = Annotated[int, Meta(ge=0, lt=2**31)]


class Order(Struct, forbid_unknown_fields=True):
    """Each unit takes the first of `texts` that it can. With none, it follows its controller."""

    time: Time
    units: Ids
    texts: Texts


@kernel
def score_game(games: np.ndarray, outcomes: np.ndarray) -> None:
    score(games[0], outcomes[0])


class CommandedGame:
    def __init__(
        self, orders: Orders, evaluator: Evaluator, lineup: Lineup, side: int, seed: int
    ) -> None:
        self.orders, self.lineup, self.side, self.seed = orders, lineup, side, seed
        scenario, first = orders.scenario, Game.of(seed)
        opponent = Opponent(names_in_charge(scenario, lineup, 1 - side), first.opponent, lineup)
        pairings = Pairings(scenario, side, [lineup], [opponent], 1)
        self.schedule = Schedule(pairings, stated_entries(scenario, side), first, 1)
        drawn = settled(scenario.setup, self.schedule.choices[0].tolist())
        self.model = evolve(scenario, setup=drawn)
        number = evaluator.add(orders.renumbered(lineup))
        self.stepped = SteppedGame(evaluator, self.schedule.entries.genomes[0], number)
        self.buffer = np.zeros(2 * EVENTS_OF_A_TICK, EVENT)
        self.stepped.worker.record_into(self.buffer)
        self.log: list[Order] = []  # in order of time. A saved game's may be yet to come
        self.rewind(0)

    @property
    def time(self) -> int:
        return int(self.stepped.game["time"])

    def rewind(self, time: int) -> None:
        """Play it again from the start."""
        self.is_over = self.stepped.reset(self.schedule.first.engine_seed, self.schedule.variation)
        self.standing, self.given = StandingOrders(self.stepped), 0
        self.texts: dict[int, str] = {}  # each unit's standing order
        self.places: dict[int, tuple[int, int]] = {}  # the cell that it has in its group's move
        self.history: list[np.ndarray] = []
        self.event_count, self.witness = 0, Witness(self.model.setup, self.stepped, self.side)
        self.advance(time)

    def advance(self, until: int) -> None:
        """A tick at a time, so that nothing depends on where it was paused."""
        stepped = self.stepped
        while True:
            while self.given < len(self.log) and self.log[self.given].time <= self.time:
                self.carry_out(self.log[self.given])
                self.given += 1
            self.witness.look()
            if self.is_over or self.time >= until:
                return self.take_events()
            if stepped.game["event_count"] > EVENTS_OF_A_TICK // 16:
                self.take_events()
            self.standing.seat(units_of(stepped)[0])
            stepped.give_orders()
            self.is_over = stepped.advance(self.time + 1)

    def take_events(self) -> None:
        events = self.buffer[: self.stepped.game["event_count"]].copy()
        self.stepped.game["event_count"] = 0
        self.witness.note(events)
        if self.event_count <= MOST_EVENTS_SHOWN:
            self.history.append(events)
            self.event_count += len(events)

    def order(self, units: Sequence[int], texts: Sequence[str]) -> None:
        """From here on, a saved game's own orders no longer come."""
        if self.is_over:
            raise WarError("the game is over")
        self.carry_out(order := Order(self.time, [*units], [*texts]))
        self.log[self.given :] = [order]
        self.given += 1

    def undo(self) -> None:
        """Go back to the moment of the last order, and leave it out."""
        if not self.given:
            raise WarError("there is no order to take back")
        *self.log, last = self.log[: self.given]
        self.rewind(last.time)

    def carry_out(self, order: Order) -> None:
        understood = [(text, *self.orders.understood(text)) for text in order.texts]
        ids, records = units_of(self.stepped)
        obeys = (
            (records["hp"] > 0) & (records["side"] == self.side) & (records["squad"] != NO_SQUAD)
        )
        left = waiting = obeys & np.isin(ids, order.units)
        for text, offer, root in understood:
            chosen = left & np.isin(records["type"], list(offer.types))
            left = left & ~chosen
            if chosen.any():
                spreads = self.orders.is_basic(offer.name, "MoveTo", "AdvanceTo")
                self.assign(ids[chosen].tolist(), text, root, records[chosen] if spreads else None)
        if not order.texts and waiting.any():
            self.assign(ids[waiting].tolist(), "", None, None)
        elif np.array_equal(left, waiting):
            raise WarError("none of these units can take that order")

    def assign(
        self, ids: list[int], text: str, root: Node | None, group: np.ndarray | None
    ) -> None:
        """A `group` that is sent to a cell spreads out round it."""
        self.texts |= dict.fromkeys(ids, text)
        self.places = {id: self.places[id] for id in self.places.keys() - ids}
        cells = {}
        if root and self.model.setup.terrain and group is not None:
            productions = self.orders.model.productions
            goal = next(n.value for n in prefix_order(root) if productions[n.production].domain)
            y, x = divmod(int(goal), CELL_STRIDE)
            places = formation(self.model.setup, (x, y), group)
            self.places |= zip(ids, places, strict=True)
            cells[goal] = [cell_number(*each) for each in places]
        self.standing.give(ids, root, cells)

    def outcome(self) -> np.ndarray:
        """One OUTCOME, as the game stands."""
        outcomes = np.zeros(1, OUTCOME)
        score_game(self.stepped.worker.games, outcomes)
        return outcomes

    def recording(self, events: np.ndarray | None = None) -> Recording:
        """Of the game so far, by default with all that has happened."""
        survivors = self.stepped.survivors()[None]
        result = Results(self.schedule, np.zeros(1, np.int64), self.outcome(), survivors)[0]
        if events is not None:
            return Recording(self.model, self.lineup, events, result)
        is_whole = self.event_count <= MOST_EVENTS_SHOWN
        return Recording(self.model, self.lineup, np.concatenate(self.history), result, is_whole)
