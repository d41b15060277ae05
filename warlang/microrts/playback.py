"""Plays the orders of a MicroRTS trace on the engine, and compares every state."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, repeat
from operator import attrgetter
from pathlib import Path

import numpy as np

from warlang.grammar.problems import WarError
from warlang.microrts.draws import follow_clashes, follow_damage
from warlang.microrts.messages import NO_PLAYER, Board, Entry, Table
from warlang.microrts.traces import read_trace
from warlang.microrts.translation import Catalogue, map_of, sides_of, terrain_of
from warlang.runtime.evaluation.stepping import advance_to, take_step
from warlang.runtime.native.memory import address_of
from warlang.runtime.worlds.game import EVENT, RESET
from warlang.runtime.worlds.grid import engine
from warlang.runtime.worlds.grid.outside.commands import COMMAND, issue_all
from warlang.runtime.worlds.grid.state.layout import NEVER
from warlang.runtime.worlds.setup import NEUTRAL, NO_ROLE, NO_SQUAD, Clash, Setup, Squad
from warlang.runtime.worlds.vocabulary import Change

SIDE_NAMES = ("blue", "red")
SIDES = sides_of(0)
FACTS = ("player", "type", "x", "y", "hitpoints", "resources")
EVENTS_PER_UNIT = 64  # more than one entry and the ticks before it can hold
LONGEST_STRIDE = 100_000  # ticks, after which Ctrl-C is heard
Facts = tuple[int, str, int, int, int, int]


def setup_of(catalogue: Catalogue, board: Board) -> Setup:
    terrain, count = terrain_of(board), len(catalogue.types)
    catalogue.check_units(board.units, terrain)
    placements = []
    for unit in board.units:
        side = SIDES[unit.player]
        squad = NO_SQUAD if side == NEUTRAL else side * count + catalogue.numbers[unit.type]
        placements.append(catalogue.placement(unit, side, squad))
    return Setup(
        world="grid",
        sides=SIDE_NAMES,
        terrain=terrain,
        types=catalogue.types,
        roles=(),
        regions=(),
        points={},
        messages=(),
        placements=tuple(placements),
        squads=tuple(Squad(side, NO_ROLE, kind) for side in (0, 1) for kind in range(count)),
        limit=NEVER - 1,
        wins=(),
        is_random=False,
        win_changes=Change.NOTHING,
        clash=catalogue.clash,
        stocks=(board.players[0].resources, board.players[1].resources),
    )


class Playback:
    """A game that is given one entry after another. It keeps up to `most_events` events."""

    def __init__(self, table: Table, board: Board, most_events: int) -> None:
        self.catalogue, self.map = Catalogue(table), map_of(board)
        self.setup = setup_of(self.catalogue, board)
        self.arena, self.most_events = engine.prepare(self.setup), most_events
        self.game, self.units = self.arena.game[0], self.arena.block.array("units")
        self.state, self.types = self.arena.state[0], self.arena.block.array("types")
        self.draws_damage = bool((self.types["damage"] < self.types["max_damage"]).any())
        self.columns = self.units[["side", "type", "x", "y", "hp", "load"]]
        self.players = {side: player for player, side in SIDES.items()}
        self.names = [each.name for each in self.catalogue.types]
        room = most_events + EVENTS_PER_UNIT * len(self.units) if most_events else 0
        self.events = np.zeros(room, EVENT)
        self.game["events"], self.game["event_capacity"] = address_of(self.events), room
        self.game["limit"], self.game["shortcuts"] = self.setup.limit, True
        # No unit decides, but each looks up its squad's controller as it arrives.
        self.first_rows = np.zeros(len(self.setup.squads), np.int32)
        self.game["entries"] = address_of(self.first_rows)
        take_step(self.arena.game, engine.step.address, RESET, 0)
        self.is_over = False
        self.differs_at: int | None = None
        self.difference: str | None = None
        self.clash_ticks: set[int] = set()  # at which chance chose a loser
        self.is_in_doubt = False  # the difference may come from a wrong guess at one of those

    def living(self) -> list[int]:
        return self.units["hp"][: self.state["unit_count"]].nonzero()[0].tolist()

    def facts(self) -> list[Facts]:
        rows = self.columns[: self.state["unit_count"]].tolist()
        players, names = self.players, self.names
        return [(players[s], names[t], x, y, hp, load) for s, t, x, y, hp, load in rows if hp]

    def differences(self, entry: Entry) -> Iterator[str]:
        if self.game["time"] != entry.time:
            yield f"the game is over at tick {self.game['time']:,}, but the trace goes on"
        ours, recorded = self.facts(), list(map(attrgetter(*FACTS), entry.board.units))
        if ours != recorded:
            pairs = zip([*ours, None], [*recorded, None], strict=False)
            own, theirs = next(pair for pair in pairs if pair[0] != pair[1])
            yield f"the trace has {described(theirs)} where we have {described(own)}"
        for player, stock in enumerate(self.game["stock"].tolist()):
            if stock != (stated := entry.board.players[player].resources):
                yield f"player {player} has a stock of {stated:,} in the trace, and {stock:,} here"
        if map_of(entry.board) != self.map:
            yield "the trace has another map than it began with"

    def advance(self, time: int) -> None:
        while (now := self.game["time"]) < time and not self.is_over:
            stop = min(time, now + LONGEST_STRIDE)
            self.is_over = advance_to(self.arena.game, engine.step.address, stop)

    def advance_with_draws(self, entry: Entry) -> None:
        saved, count = self.arena.save(), self.game["event_count"]
        before = self.units[: self.state["unit_count"]].copy()

        def attempt(damages: Mapping[int, int]) -> bool:
            self.arena.load(saved)
            self.game["event_count"], self.is_over = count, False
            for who, damage in damages.items():
                self.units["damage"][who] = self.units["max_damage"][who] = damage
            self.advance(entry.time)
            return not any(self.differences(entry))

        follow_damage(before, self.units, self.types, entry, attempt)

    def play(self, entry: Entry, lucks: Iterator[int]) -> None:
        if entry.time > self.game["time"] and not self.is_over:
            if self.differs_at is None and self.draws_damage:
                self.advance_with_draws(entry)
            else:
                self.advance(entry.time)
        if difference := next(self.differences(entry), None):
            self.catalogue.check_units(entry.board.units, terrain_of(entry.board))
            if self.differs_at is None:
                self.differs_at, self.difference = entry.time, difference
        commands = self.commands(entry, lucks, is_same=not difference)
        if not self.is_over:
            stream = self.game["stream"]
            issue_all(self.arena.state, commands)
            if self.game["stream"] != stream:
                self.clash_ticks.add(entry.time)
        if self.game["event_count"] > self.most_events:
            self.game["event_capacity"] = 0

    def commands(self, entry: Entry, lucks: Iterator[int], is_same: bool) -> np.ndarray:
        """The first player's, and then the second's.

        Once the states differ, an order goes to the unit on the same cell, if there is one.
        """
        units, living = entry.board.units, self.living()
        on_cell = {} if is_same else dict(zip((f[:4] for f in self.facts()), living, strict=True))
        index, rows = {unit.id: at for at, unit in enumerate(units)}, []
        for order, luck in zip(entry.orders, lucks, strict=False):
            unit = units[index[order.id]] if order.id in index else None
            if unit is None or unit.player == NO_PLAYER:
                raise WarError(f"an order is for unit {order.id}, which no player has")
            command = self.catalogue.command(unit, order.action)
            place = unit.player, unit.type, unit.x, unit.y
            who = living[index[order.id]] if is_same else on_cell.get(place)
            if who is not None:
                rows.append((unit.player, (who, *command, luck)))
        return np.array([row for _, row in sorted(rows, key=lambda row: row[0])], COMMAND)


def described(facts: Facts | None) -> str:
    if facts is None:
        return "no more units"
    player, kind, x, y, hp, load = facts
    owner = "" if player == NO_PLAYER else f" of player {player}"
    return f"a {kind}{owner} at ({x}, {y}) with {hp:,} hp and a load of {load:,}"


def playing(
    path: Path, luck: Iterable[int], has_older_rules: bool, most_events: int = 0
) -> Iterator[Playback]:
    """The same playback, after each entry. Each order has its `luck`."""
    table, entries = read_trace(path)
    first, lucks = next(entries), iter(luck)
    playback = Playback(table, first.board, most_events)
    playback.state["has_older_rules"] = has_older_rules
    for entry in chain([first], entries):
        try:
            playback.play(entry, lucks)
        except WarError as error:
            raise WarError(f"at tick {entry.time:,}: {error}") from None
        yield playback


def agreement(steps: Iterator[Playback]) -> int:
    """Play up to the first tick that differs and return that, or else NEVER."""
    return next((each.differs_at for each in steps if each.differs_at is not None), NEVER)


def play_back(path: Path, most_events: int = 0) -> Playback:
    """By the rules of whichever release of MicroRTS the trace agrees with for longer."""

    def best_agreement(luck: bytes) -> int:
        newer = agreement(playing(path, luck, False))
        return newer if newer == NEVER else max(newer, agreement(playing(path, luck, True)))

    table, entries = read_trace(path)
    catalogue = Catalogue(table)
    luck: Iterable[int] = repeat(0)
    unclear: set[int] = set()
    if catalogue.clash is Clash.RANDOM:
        luck, unclear = follow_clashes(entries, catalogue, best_agreement)
    [playback] = deque(playing(path, luck, False, most_events), maxlen=1)
    differs_at = playback.differs_at
    if differs_at is not None and agreement(playing(path, luck, True)) > differs_at:
        [playback] = deque(playing(path, luck, True, most_events), maxlen=1)
    playback.is_in_doubt = bool(unclear & playback.clash_ticks)
    return playback
