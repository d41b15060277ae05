"""Plays one side of a file in a game that MicroRTS hosts, with the engine's own `decide`."""

from collections.abc import Callable
from functools import cache

import numpy as np
from attrs import evolve

from warlang.microrts.bot import Bot
from warlang.microrts.casting import roles_of, skills_of, squad_for
from warlang.microrts.messages import NO_PLAYER, Board, Order, State, Unit
from warlang.microrts.translation import Catalogue, map_of, sides_of, terrain_of
from warlang.microrts.viewpoint import Viewpoint, best_viewpoint
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.stepping import SteppedGame
from warlang.runtime.worlds.game import FINISHED
from warlang.runtime.worlds.grid.outside.positions import POSITION, load_position, read_position
from warlang.runtime.worlds.grid.state.layout import WAITING
from warlang.runtime.worlds.setup import NO_ROLE, NO_SQUAD, Region, Spot, Terrain

NO_COMMAND = (0, WAITING, 0, 0, 0, 0)
Say = Callable[[str], None]


class Game:
    """One game as one player. It keeps each unit's role, and its place in its controller."""

    def __init__(self, bot: Bot, catalogue: Catalogue, player: int, board: Board, say: Say) -> None:
        self.bot, self.catalogue, self.player, self.say = bot, catalogue, player, say
        self.map, self.terrain, self.time = map_of(board), terrain_of(board), 0
        self.side = player if bot.plays_both_sides else bot.side
        self.sides = sides_of(player ^ self.side)
        catalogue.check_units(board.units, self.terrain)
        self.view = self.choose_view(board)
        numbers, units = catalogue.numbers, board.units
        seen = [(self.sides[u.player], numbers[u.type], *self.view.cell(u.x, u.y)) for u in units]
        self.roles = dict(zip((u.id for u in units), roles_of(bot.model.setup, seen), strict=True))
        self.cursors: dict[int, int] = {}
        self.squad_of = cache(self.find_squad)
        self.shows_fog = self.evidence_of_fog(board)
        self.prepare(board)

    @property
    def has_fog(self) -> bool:
        """No message says so. Until the game shows whether it has, the file's word counts."""
        return self.bot.model.setup.fog if self.shows_fog is None else self.shows_fog

    def choose_view(self, board: Board) -> Viewpoint:
        setup, terrain = self.bot.model.setup, self.terrain
        view = Viewpoint(terrain.width, terrain.height)
        if not self.bot.names_places:
            return view
        assert setup.terrain is not None
        places = [each.place for each in setup.placements if each.side == self.side]
        home = [(int(at.x.low), int(at.y.low)) for at in places if isinstance(at, Spot)]
        own = [(unit.x, unit.y) for unit in board.units if unit.player == self.player]
        if not self.bot.was_bred_on_both_sides:
            view = best_viewpoint(terrain, own, setup.terrain, home)
        if view.terrain(terrain) != setup.terrain:
            self.say("the controller names places, and they were chosen for another map")
        if view.is_mirrored:
            self.say("the controller names places, so it is shown a mirror image of the map")
        return view

    def prepare(self, board: Board) -> None:
        """An arena for this map and table, with room for these units and all that can be made."""
        model, catalogue = self.bot.model, self.catalogue
        terrain = self.view.terrain(self.terrain)
        placed = (catalogue.placement(u, self.sides[u.player], NO_SQUAD) for u in board.units)
        setup = evolve(
            model.setup,
            terrain=terrain,
            types=catalogue.types,
            regions=tuple(clipped(region, terrain) for region in model.setup.regions),
            # They never arrive, since each position is loaded whole.
            placements=tuple(evolve(each, arrival=1) for each in placed),
            wins=(),
            fog=self.has_fog,
        )
        self.engine = SteppedGame(Evaluator(setup, model.code, [self.bot.lineup]))
        self.engine.reset(self.bot.seed)
        self.room = int(self.engine.arena.state["unit_room"][0])

    def evidence_of_fog(self, board: Board) -> bool | None:
        """Only under fog is no enemy shown, and only without it one that no unit of ours sees."""
        if all(unit.player != 1 - self.player for unit in board.units):
            return True
        stated = self.catalogue.stated
        eyes = [u for u in board.units if u.player == self.player]
        others = [u for u in board.units if u.player != self.player]
        sight = np.array([stated[u.type].sight_radius for u in eyes], int)
        across = np.subtract.outer([u.x for u in others], [u.x for u in eyes])
        down = np.subtract.outer([u.y for u in others], [u.y for u in eyes])
        return None if (across**2 + down**2 <= sight**2).any(axis=1).all() else False

    def find_squad(self, player: int, role: int, name: str) -> int:
        setup, types = self.bot.model.setup, self.catalogue.types
        kind = self.catalogue.numbers[name]
        if player == NO_PLAYER or not any(skills_of(types[kind])):
            return NO_SQUAD
        if player != self.player:
            return 0  # It never decides here, so any will do.
        squad = squad_for(setup, types, self.side, role, kind)
        if (other := setup.squads[squad].type) != kind:
            if (default := self.bot.default_squad(self.side)) is not None:
                return default
            if ("move" in types[kind].stats) != ("move" in types[other].stats):
                self.say(f"the file has no controller for a {name}, so it waits")
                return NO_SQUAD
            self.say(f"the file has no controller for a {name}, so it plays as {types[other].name}")
        return squad

    def follows(self, state: State) -> bool:
        """Whether the state can be a later one of this game."""
        return state.time >= max(self.time, 1) and map_of(state.board) == self.map

    def orders(self, state: State) -> list[Order]:
        """An order for each free unit that decides."""
        self.time, units, player = state.time, state.board.units, self.player
        busy = {each.id for each in state.pending}
        free = [at for at, u in enumerate(units) if u.player == player and u.id not in busy]
        if not free:
            return []
        self.catalogue.check_units(units, self.terrain)
        had_fog = self.has_fog
        if self.shows_fog is None:
            self.shows_fog = self.evidence_of_fog(state.board)
        if len(units) > self.room or self.has_fog != had_fog:
            self.prepare(state.board)
        position = self.load(state)
        self.engine.decide(self.side)
        self.engine.apply(self.side)
        read_position(self.engine.arena.state, position)
        self.cursors = {id: cursor for id, cursor in self.cursors.items() if id in busy}
        orders, rows = [], position[["squad", "cursor", "command"]][free].tolist()
        for at, (squad, cursor, command) in zip(free, rows, strict=True):
            if squad != NO_SQUAD:
                self.cursors[units[at].id] = cursor
                orders.append(self.order(units[at], *command[1:5]))
        return orders

    def order(self, unit: Unit, order: int, x: int, y: int, amount: int) -> Order:
        return Order(unit.id, self.catalogue.action(unit, order, *self.view.cell(x, y), amount))

    def load(self, state: State) -> np.ndarray:
        """Put the state on the engine's board, and return the POSITION of each unit."""
        catalogue, cell, units = self.catalogue, self.view.cell, state.board.units
        index = {unit.id: at for at, unit in enumerate(units)}
        pending = {index[each.id]: each for each in state.pending if each.id in index}
        rows = []
        for at, unit in enumerate(units):
            role, issued, command = self.roles.get(unit.id, NO_ROLE), 0, NO_COMMAND
            if at in pending:
                order, x, y, amount = catalogue.command(unit, pending[at].action)
                issued, command = pending[at].time, (at, order, *cell(x, y), amount, 0)
            what = self.sides[unit.player], catalogue.numbers[unit.type], role
            squad = self.squad_of(unit.player, role, unit.type)
            how = unit.hitpoints, unit.resources, self.cursors.get(unit.id, FINISHED), issued
            rows.append((*what, squad, *cell(unit.x, unit.y), *how, command))
        position, by_age = np.array(rows, POSITION), np.array(list(pending), np.int64)
        load_position(self.engine.arena.state, state.time, position, by_age)
        for player, each in enumerate(state.board.players):
            self.engine.game["stock"][self.sides[player]] = each.resources
        return position


def clipped(region: Region, terrain: Terrain) -> Region:
    """The part of it that is on the map."""
    boxes = (
        (left, top, min(right, terrain.width - 1), min(bottom, terrain.height - 1))
        for left, top, right, bottom in region.rectangles
        if left < terrain.width and top < terrain.height
    )
    return Region(region.name, tuple(boxes))
