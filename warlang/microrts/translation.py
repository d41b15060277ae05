"""Turns MicroRTS's tables, boards and orders into the engine's, and orders back again."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from warlang.compiler.microrts_map import read_terrain
from warlang.grammar.problems import WarError
from warlang.grammar.source import NOWHERE
from warlang.microrts import messages
from warlang.microrts.messages import NO_PLAYER, Action, Board, Table, Unit
from warlang.runtime.worlds.grid.state.layout import DELIVERING, MAKING, STRIKING, WAITING
from warlang.runtime.worlds.setup import (
    NEUTRAL,
    NO_ROLE,
    Clash,
    Interval,
    Placement,
    Spot,
    Terrain,
    UnitType,
)

STEPS = {0: (0, -1), 1: (1, 0), 2: (0, 1), 3: (-1, 0)}
DIRECTIONS = {step: direction for direction, step in STEPS.items()}
CLASHES = {2: Clash.RANDOM, 3: Clash.ALTERNATE}  # MicroRTS takes any other number for 1


def stats_of(kind: messages.UnitType) -> dict[str, int]:
    """Only those that it can use. An order that takes no time ends at the next tick."""
    stats = {"hp": kind.hp, "cost": kind.cost, "made_in": max(kind.produce_time, 1)}
    stats["sight"] = kind.sight_radius
    if kind.can_move:
        stats["move"] = max(kind.move_time, 1)
    if kind.can_attack:
        stats |= {"damage": kind.min_damage, "max_damage": kind.max_damage}
        stats |= {"range": kind.attack_range, "attack": max(kind.attack_time, 1)}
    if kind.can_harvest:
        stats |= {"harvest": max(kind.harvest_time, 1), "carry": kind.harvest_amount}
    if kind.is_stockpile:
        stats["stores"] = 1
    return stats


class Catalogue:
    """A unit table as the engine's types. Those that are `known` keep their numbers."""

    def __init__(self, table: Table, known: Sequence[UnitType] = ()) -> None:
        self.clash = CLASHES.get(table.clash, Clash.BOTH)
        self.stated = {kind.name: kind for kind in table.unit_types}
        if len(self.stated) < len(table.unit_types):
            raise WarError("the unit table has two types of one name")
        types = {each.name: evolve(each, makes=()) for each in known}
        blank = UnitType("", {})
        if known:
            own_stats, variables = known[0].own_stats, known[0].variables
            blank = evolve(blank, own_stats=(0,) * len(own_stats), variables=(0,) * len(variables))
        self.numbers = {name: number for number, name in enumerate(types | self.stated)}
        for name, kind in self.stated.items():
            if kind.min_damage > kind.max_damage:
                raise WarError(f"the least damage of `{name}` is more than its greatest")
            if any(self.kind(made).is_resource for made in kind.produces):
                raise WarError(f"`{name}` makes a resource, which no unit here can")
            makes = tuple(self.numbers[made] for made in kind.produces)
            template = types.get(name, blank)
            types[name] = evolve(template, name=name, stats=stats_of(kind), makes=makes)
        self.types = tuple(types.values())

    def kind(self, name: str | None) -> messages.UnitType:
        if name not in self.stated:
            raise WarError(f"the unit table has no type `{name}`")
        return self.stated[name]

    def check_units(self, units: Sequence[Unit], terrain: Terrain) -> None:
        """Kernels check no bounds, so nothing reaches them without this."""
        width, height, walls, taken = terrain.width, terrain.height, terrain.walls, set()
        for unit in units:
            cell = unit.y * width + unit.x
            if unit.x >= width or unit.y >= height or walls[cell] or cell in taken:
                raise WarError(f"unit {unit.id} is at ({unit.x}, {unit.y}), which is no free cell")
            if self.kind(unit.type).is_resource != (unit.player == NO_PLAYER):
                raise WarError(f"unit {unit.id}: resources, and only they, must be nobody's")
            taken.add(cell)
        if len({unit.id for unit in units}) < len(units):
            raise WarError("two units have one ID")

    def placement(self, unit: Unit, side: int, squad: int) -> Placement:
        spot = Spot(Interval(unit.x, unit.x), Interval(unit.y, unit.y))
        options = {"load": Interval(unit.resources, unit.resources)} if unit.resources else {}
        kind = self.numbers[unit.type]
        return Placement(side, kind, NO_ROLE, squad, unit.hitpoints, spot, 0, options)

    def command(self, unit: Unit, action: Action) -> tuple[int, int, int, int]:
        """The order, its cell and its amount. With no direction, it is for the unit's own cell."""
        order, amount = action.type, 0
        if order == WAITING:
            return order, unit.x, unit.y, action.parameter
        if order == STRIKING:
            if action.x is None or action.y is None:
                raise WarError(f"unit {unit.id} is told to strike, but not where")
            return order, action.x, action.y, 0
        if order == MAKING:
            amount = self.numbers[self.kind(action.unit_type).name]
        elif order == DELIVERING:
            amount = max(self.stated[unit.type].move_time, 1)
        across, down = STEPS.get(action.parameter, (0, 0))
        return order, unit.x + across, unit.y + down, amount

    def action(self, unit: Unit, order: int, x: int, y: int, amount: int) -> Action:
        """The reverse of `command`."""
        if order == WAITING:
            return Action(order, amount)
        if order == STRIKING:
            return Action(order, x=x, y=y)
        made = self.types[amount].name if order == MAKING else None
        return Action(order, DIRECTIONS[x - unit.x, y - unit.y], unit_type=made)


def sides_of(first_player: int) -> Mapping[int, int]:
    """The side of each player, if this one is side 0."""
    return {first_player: 0, 1 - first_player: 1, NO_PLAYER: NEUTRAL}


def map_of(board: Board) -> tuple[int, int, str]:
    return board.width, board.height, board.terrain


def terrain_of(board: Board) -> Terrain:
    if not all(map_of(board)):
        raise WarError("no state so far has the map's width, height and terrain")
    try:
        walls = read_terrain(board.terrain, board.width * board.height, NOWHERE)
    except WarError as error:
        raise WarError(error.problems[0].message) from None
    return Terrain(board.width, board.height, bytes(walls))
