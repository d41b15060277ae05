"""Lists the units of the `place` lines in their order, and checks the stocks."""

from collections.abc import Mapping, Sequence
from operator import not_

from attrs import define, field, frozen

from warlang.compiler.check import errors
from warlang.compiler.check.names import NameKind
from warlang.compiler.check.scope import Scope
from warlang.compiler.check.terms import constants
from warlang.compiler.check.terms.varying import is_left_out, is_never
from warlang.compiler.check.world.board import Board
from warlang.compiler.check.world.place_lines import Line, check_line
from warlang.compiler.check.world.unit_types import Types
from warlang.compiler.productions import cell_number
from warlang.grammar import syntax
from warlang.grammar.source import Span
from warlang.runtime.worlds.ranges import combined, outcomes
from warlang.runtime.worlds.setup import (
    CELL_STRIDE,
    CIVILIAN,
    NEUTRAL,
    NO_ROLE,
    NO_SQUAD,
    Headcount,
    Placement,
    Spot,
    Squad,
    UnitType,
)

# The options that every world which has them treats alike.
COMMON_OPTIONS = ("after", "every", "times", "hp")
MAX_STOCK = 10**9
NO_CELL = -1


@frozen
class Forces:
    placements: tuple[Placement, ...]
    squads: Mapping[Squad, syntax.Place]  # in order, each with the first line that leads to it
    doubtful_sides: frozenset[int]  # some of their units could not be placed
    stocks: tuple[float, float]


def check_side_count(scope: Scope, start: Span) -> None:
    names = scope.names
    sides = names.by_kind[NameKind.SIDE]
    if len(sides) > 2:
        scope.error(sides[2].name, errors.ThirdSide())
    elif len(sides) == len(names.all(syntax.Side)) < 2 and not names.may_be_lost("side"):
        at = sides[0].name if sides else start
        scope.error(at, errors.TooFewSides("only one" if sides else "none"))


def place_units(scope: Scope, board: Board, types: Types) -> Forces:
    muster, doubtful = Muster(scope, types), set()
    sides = scope.names.declared(NameKind.SIDE, syntax.Side)
    owners = [(n, syntax.of_type(each.items, syntax.Place)) for n, each in scope.names.forces()]
    if neutral := scope.only(scope.names.all(syntax.Neutral), "`neutral`"):
        scope.own_rules(neutral, "neutrals")
    for side, nodes in [*owners, (None, resource_lines(scope))]:
        owner, counts = NEUTRAL if side is None else side, []
        for node in nodes:
            is_sound = False
            with scope.combining(node):
                lines = check_line(scope, board, types, node)
                is_sound = bool(lines) and all(
                    is_fit_for(scope, node, line, types, is_resource=side is None)
                    and muster.add(owner, node, line)
                    for line in lines
                )
                counts += [line.waves[0].most for line in lines]
            if not is_sound:
                doubtful.add(owner)
        is_fighting = side is not None and side < len(sides) and side not in doubtful
        if is_fighting and not has_units(scope, sides[owner], counts):
            doubtful.add(owner)
    first, second, *_ = [*(stock_of(scope, side) for side in sides), 0, 0]
    squads = with_products(scope, types, muster.squads)
    return Forces(tuple(muster.placements), squads, frozenset(doubtful), (first, second))


@define
class Muster:
    """The units so far. It has room for the most that any game brings."""

    scope: Scope
    types: Types
    placements: list[Placement] = field(factory=list)
    squads: dict[Squad, syntax.Place] = field(factory=dict)
    # For each cell, the lines that may start a unit there, with the cell that it takes in a game.
    taken: dict[float, list[tuple[syntax.Place, float]]] = field(factory=dict)
    is_full: bool = False

    def add(self, owner: int, node: syntax.Place, line: Line) -> bool:
        scope, world, type = self.scope, self.scope.world, self.types[line.type]
        if self.is_full or not self.has_free_cells(node, line):
            return False
        if len(self.placements) + len(line.places) * len(line.waves) > world.most_units:
            scope.error(node, errors.TooManyUnits(world.most_units))
            self.is_full = True
            return False
        assert type is not None
        squad = NO_SQUAD
        if decides(scope, type):
            self.squads.setdefault(key := Squad(owner, line.role, line.type), node)
            squad = list(self.squads).index(key)
        hp = line.options["hp"].low if "hp" in line.options else world.start_hp(type.stats)
        own = {name: each for name, each in line.options.items() if name not in COMMON_OPTIONS}
        for wave in line.waves:
            count = Headcount(len(self.placements), wave.least, wave.most)
            drawn = None if wave.least == wave.most == len(line.places) else count
            self.placements += [
                Placement(owner, line.type, line.role, squad, hp, place, wave.arrival, own, drawn)
                for place in line.places
            ]
        return True

    def has_free_cells(self, node: syntax.Place, line: Line) -> bool:
        """A unit that arrives later can wait for its cell."""
        wave = line.waves[0]
        for spot in line.places if self.scope.world.has_map else ():
            if not isinstance(spot, Spot):
                continue
            start = combined(starting_cell, spot.x.low, spot.y.low, wave.arrival, wave.most)
            rivals: dict[int, tuple[syntax.Place, float]] = {}
            for cell in dict.fromkeys(each for each in outcomes(start) if each != NO_CELL):
                rivals |= {id(each): each for each in self.taken.setdefault(cell, [])}
            if not all(
                n is node or self.are_apart(node, start, n, at) for n, at in rivals.values()
            ):
                return False
            taker = node, start
            for cell in set(outcomes(start)) - {NO_CELL}:
                self.taken[cell].append(taker)
        return True

    def are_apart(
        self, node: syntax.Place, start: float, other: syntax.Place, rival: float
    ) -> bool:
        meet = combined(lambda first, second: (first == second) * (first - NO_CELL), start, rival)
        y, x = divmod(int(next(filter(None, outcomes(meet)), 0)) + NO_CELL, CELL_STRIDE)
        return is_never(self.scope, node.where, meet, errors.Occupied((x, y), other.span))


def starting_cell(x: float, y: float, arrival: float, count: float) -> int:
    return cell_number(int(x), int(y)) if count and not arrival else NO_CELL


def has_units(scope: Scope, side: syntax.Side, counts: Sequence[float]) -> bool:
    if any(min(outcomes(count)) for count in counts):
        return True
    if is_left_out(scope, [combined(not_, count) for count in counts]):
        return True
    with scope.combining(side.name):
        is_empty = combined(lambda *each: not any(each), *counts)
        return is_never(scope, side.name, is_empty, errors.NoUnits(side.name.text))
    return False


def decides(scope: Scope, type: UnitType) -> bool:
    return bool(type.makes or type.abilities) or scope.world.decides(type.stats)


def with_products(
    scope: Scope, types: Types, squads: Mapping[Squad, syntax.Place]
) -> dict[Squad, syntax.Place]:
    """Adds a squad for each deciding type that a side can come to make."""
    found, pending = dict(squads), list(squads)
    for squad in pending:
        maker = types[squad.type]
        for product in maker.makes if maker and squad.side != CIVILIAN else ():
            made, type = Squad(squad.side, NO_ROLE, product), types[product]
            if made not in found and type and decides(scope, type):
                found[made] = found[squad]
                pending.append(made)
    return found


def has_economy(scope: Scope, at: syntax.Syntax) -> bool:
    if not scope.world.has_economy:
        scope.error(at, errors.NotInWorld(scope.world.name, "economy"))
    return scope.world.has_economy


def stock_of(scope: Scope, side: syntax.Side) -> float:
    node = scope.only(syntax.of_type(side.items, syntax.Property), "`stock`")
    if node is None or not has_economy(scope, node):
        return 0
    stock = constants.varying_whole(scope, node.value, "stock", 0, MAX_STOCK)
    return 0 if stock is None else stock


def resource_lines(scope: Scope) -> list[syntax.Place]:
    blocks = [each for each in scope.names.all(syntax.Resources) if has_economy(scope, each)]
    return [line for block in blocks for line in block.places]


def is_fit_for(
    scope: Scope, node: syntax.Place, line: Line, types: Types, is_resource: bool
) -> bool:
    """Only a resource or a harvester has a load, and a resource does nothing."""
    type, has_load = types[line.type], "load" in line.options
    assert type is not None
    if is_resource and decides(scope, type):
        scope.error(node.type, errors.ActiveResource(type.name))
    elif is_resource and not has_load:
        scope.error(node, errors.EmptyResource())
    elif not is_resource and has_load and "harvest" not in type.stats:
        scope.error(node.type, errors.CannotCarry(type.name))
    else:
        return True
    return False


def is_drawn(placement: Placement) -> bool:
    place = placement.place
    if isinstance(place, int):
        return True
    intervals = (place.x, place.y, place.radius, place.angle, *placement.options.values())
    return any(each.varies for each in intervals)
