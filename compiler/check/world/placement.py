"""Checks `place` lines and stocks, and lists the units in their order."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from attrs import frozen

from warlang.compiler.check import errors
from warlang.compiler.check.names import NameKind
from warlang.compiler.check.scope import Scope
from warlang.compiler.check.terms import constants
from warlang.compiler.check.terms.attributes import Cell, open_cell_at
from warlang.compiler.check.world.board import Board
from warlang.compiler.check.world.terrains import is_all_wall
from warlang.compiler.check.world.unit_types import Types
from warlang.compiler.limits import MAX_NUMBER, MAX_TIME
from warlang.grammar import syntax
from warlang.grammar.source import Span
from warlang.runtime.worlds.setup import (
    NEUTRAL,
    NO_ROLE,
    NO_SQUAD,
    Headcount,
    Interval,
    Placement,
    Spot,
    Squad,
    UnitType,
)
from warlang.runtime.worlds.types import ANGLE, PLAIN, Type
from warlang.runtime.worlds.vocabulary import Setting

# The options that every world which has them treats alike.
COMMON_OPTIONS = ("after", "every", "times", "hp")
MAX_STOCK = 10**9
FARTHEST = 10**9
HEADCOUNT = Setting("place", PLAIN, "", 0, MAX_NUMBER)


@frozen
class Forces:
    placements: tuple[Placement, ...]
    squads: Mapping[Squad, syntax.Place]  # in order, each with the first line that leads to it
    doubtful_sides: frozenset[int]  # some of their units could not be placed
    stocks: tuple[int, int]


@frozen
class Line:
    """A `place` line that is sound in itself."""

    type: int
    role: int
    places: Sequence[Spot | int]  # of one wave
    fewest: int | None  # of those that a game keeps, if their number is drawn
    arrivals: range
    options: Mapping[str, Interval]

    def headcount(self, first: int) -> Headcount | None:
        return None if self.fewest is None else Headcount(first, self.fewest, len(self.places))


def check_side_count(scope: Scope, start: Span) -> None:
    names = scope.names
    sides = names.by_kind[NameKind.SIDE]
    if len(sides) > 2:
        scope.error(sides[2].name, errors.ThirdSide())
    elif len(sides) == len(names.all(syntax.Side)) < 2 and not names.may_be_lost("side"):
        at = sides[0].name if sides else start
        scope.error(at, errors.TooFewSides("only one" if sides else "none"))


def place_units(scope: Scope, board: Board, types: Types) -> Forces:
    world = scope.world
    placements: list[Placement] = []
    squads: dict[Squad, syntax.Place] = {}
    taken: dict[Cell, syntax.Place] = {}
    doubtful, is_full = set(), False
    sides = scope.names.declared(NameKind.SIDE, syntax.Side)
    owners = [
        (side, syntax.of_type(declared.items, syntax.Place)) for side, declared in enumerate(sides)
    ]
    for empty in (sides[side] for side, nodes in owners if not nodes):
        scope.error(empty.name, errors.NoUnits(empty.name.text))
    for side, nodes in [*owners, (None, resource_lines(scope))]:
        for node in nodes:
            line = check_line(scope, board, types, node)
            if line and not is_fit_for(scope, node, line, types, is_resource=side is None):
                line = None
            owner = NEUTRAL if side is None else side
            if line is None or is_full or not has_free_cells(scope, node, line, taken):
                doubtful.add(owner)
                continue
            if len(placements) + len(line.places) * len(line.arrivals) > world.most_units:
                scope.error(node, errors.TooManyUnits(world.most_units))
                doubtful, is_full = doubtful | {owner}, True
                continue
            type, squad = types[line.type], NO_SQUAD
            assert type is not None
            if decides(scope, type):
                squads.setdefault(key := Squad(owner, line.role, line.type), node)
                squad = list(squads).index(key)
            hp = line.options["hp"].low if "hp" in line.options else world.start_hp(type.stats)
            own = {name: each for name, each in line.options.items() if name not in COMMON_OPTIONS}
            for arrival in line.arrivals:
                count = line.headcount(len(placements))
                placements += [
                    Placement(owner, line.type, line.role, squad, hp, place, arrival, own, count)
                    for place in line.places
                ]
    first, second, *_ = [*(stock_of(scope, side) for side in sides), 0, 0]
    squads = with_products(scope, types, squads)
    return Forces(tuple(placements), squads, frozenset(doubtful), (first, second))


def decides(scope: Scope, type: UnitType) -> bool:
    return bool(type.makes or type.abilities) or scope.world.decides(type.stats)


def with_products(
    scope: Scope, types: Types, squads: Mapping[Squad, syntax.Place]
) -> dict[Squad, syntax.Place]:
    """Adds a squad for each deciding type that a side can come to make."""
    found, pending = dict(squads), list(squads)
    for squad in pending:
        maker = types[squad.type]
        for product in maker.makes if maker else ():
            made, type = Squad(squad.side, NO_ROLE, product), types[product]
            if made not in found and type and decides(scope, type):
                found[made] = found[squad]
                pending.append(made)
    return found


def has_economy(scope: Scope, at: syntax.Syntax) -> bool:
    if not scope.world.has_economy:
        scope.error(at, errors.NotInWorld(scope.world.name, "economy"))
    return scope.world.has_economy


def stock_of(scope: Scope, side: syntax.Side) -> int:
    node = scope.only(syntax.of_type(side.items, syntax.Property), "`stock`")
    if node is None or not has_economy(scope, node):
        return 0
    return constants.whole(scope, node.value, "stock", 0, MAX_STOCK) or 0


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


def has_free_cells(
    scope: Scope, node: syntax.Place, line: Line, taken: dict[Cell, syntax.Place]
) -> bool:
    """Also adds the line's cells to `taken`. A unit that arrives later can wait for its cell."""
    spots = line.places if scope.world.has_map and line.arrivals[0] == 0 else ()
    for cell in ((int(at.x.low), int(at.y.low)) for at in spots if isinstance(at, Spot)):
        if taken.setdefault(cell, node) is not node:
            scope.error(node.where, errors.Occupied(cell, taken[cell].span))
            return False
    return True


def check_line(scope: Scope, board: Board, types: Types, node: syntax.Place) -> Line | None:
    type, options = placeable(scope, types, node.type), options_of(scope, node)
    arrivals = None if options is None else arrivals_of(scope, node, options)
    fewest, most = counts_of(scope, node)
    places = places_of(scope, board, node, most)
    role = scope.names.symbols.get(node.role.text) if node.role else None
    is_name_taken = node.role and (role is None or role.kind is not NameKind.ROLE)
    if type is None or options is None or arrivals is None or not places or is_name_taken:
        return None
    return Line(type, role.index if role else NO_ROLE, places, fewest, arrivals, options)


def placeable(scope: Scope, types: Types, name: syntax.Name) -> int | None:
    symbol = scope.find(name, NameKind.UNIT_TYPE)
    type = types[symbol.index] if symbol else None
    if symbol is None or type is None:
        return None
    every_type = tuple(each.stats for each in types if each)
    if len(every_type) == len(types) and (
        reason := scope.world.place_problem(type.stats, every_type)
    ):
        scope.error(name, errors.Unplaceable(name.text, reason))
        return None
    return symbol.index


def options_of(scope: Scope, node: syntax.Place) -> dict[str, Interval] | None:
    settings = {each.name: each for each in scope.world.place_options}
    stated = scope.properties(node.options, "option", list(settings))
    values = {name: interval(scope, stated[name], settings[name]) for name in stated}
    sound = {name: value for name, value in values.items() if value}
    return sound if len(sound) == len(node.options) else None


def arrivals_of(scope: Scope, node: syntax.Place, options: dict[str, Interval]) -> range | None:
    first, gap, waves = (
        int(options[name].low) if name in options else default
        for name, default in (("after", 0), ("every", 1), ("times", 1))
    )
    arrivals = range(first, first + gap * waves, gap)
    if ("every" in options) != ("times" in options):
        scope.error(node, errors.HalfAWave())
    elif arrivals[-1] > MAX_TIME:
        scope.error(node, errors.LateWave(MAX_TIME))
    else:
        return arrivals
    return None


def exactly(value: float) -> Interval:
    return Interval(value, value)


def interval(scope: Scope, node: syntax.Expr, setting: Setting) -> Interval | None:
    match node:
        case syntax.Call(syntax.Name("random"), (ends,)) if setting.random:
            bounds = constants.setting_bounds(scope, ends, setting)
            return Interval(*bounds) if bounds else None
    value = constants.setting_value(scope, node, setting)
    return None if value is None else exactly(value)


def counts_of(scope: Scope, node: syntax.Place) -> tuple[int | None, int]:
    """The fewest units of a wave, if their number is drawn, and the most: 0 after a mistake."""
    match node.count:
        case None:
            return None, 1
        case syntax.Call(syntax.Name("random"), (ends,)) as call:
            if not scope.own_rules(call, "drawn counts"):
                return None, 0
            if node.how != "in":
                scope.error(call, errors.DrawnCountNeedsRegion())
                return None, 0
            return drawn_counts(scope, ends)
        case stated:
            return None, constants.whole(scope, stated, "place", 1, MAX_NUMBER) or 0


def drawn_counts(scope: Scope, node: syntax.Expr) -> tuple[int | None, int]:
    if constants.bounds(scope, node, "`random`") is None:
        return None, 0
    fewest, most = constants.setting_bounds(scope.quiet(), node, HEADCOUNT) or (0, 0)
    if not most or getattr(node, "step", None):
        scope.error(node, errors.BadHeadcount())
    return (int(fewest) if fewest < most else None), int(most)


def places_of(scope: Scope, board: Board, node: syntax.Place, most: int) -> Sequence[Spot | int]:
    """Where the units of one wave go, or nowhere after a mistake."""
    where, too_many = node.where, scope.world.most_units + 1
    count = min(most, too_many)
    if not scope.world.has_map:
        if node.how != "at" or isinstance(where, syntax.Text):
            scope.error(where, errors.NotInWorld(scope.world.name, "map", "write `at (x, y)`"))
            return []
        found = spot(scope, where)
        return [found] * count if found else []
    if node.how == "in" and isinstance(where, syntax.Name):
        region = scope.find(where, NameKind.REGION)
        return [region.index] * count if region and has_ground(scope, board, where) else []
    cells = board.cells_on(where) if isinstance(where, syntax.Text) else stated_cell(scope, where)
    if not all(open_cell_at(scope, where, (Fraction(x), Fraction(y))) for x, y in cells[:too_many]):
        return []
    if count and cells and count != 1 and not (node.how == "on" and count == len(cells)):
        scope.error(node.count or node, errors.CountMismatch())
        return []
    return [Spot(exactly(x), exactly(y)) for x, y in cells[:too_many]]


def has_ground(scope: Scope, board: Board, name: syntax.Name) -> bool:
    """Whether the region has a cell to stand on, unless that is unknown after a mistake."""
    region = board.regions[scope.names.symbols[name.text].index] if board.regions else None
    if board.terrain and region and region.rectangles and is_all_wall(board.terrain, region):
        scope.error(name, errors.NowhereToStand(name.text))
        return False
    return True


def stated_cell(scope: Scope, node: syntax.Expr) -> list[Cell]:
    point = constants.point(scope, node, "`at`")
    cell = open_cell_at(scope, node, point) if point else None
    return [cell] if cell else []


def spot(scope: Scope, node: syntax.Expr) -> Spot | None:
    def number(given: syntax.Expr, name: str, type: Type) -> Interval | None:
        setting = Setting(name, type, "", -FARTHEST, FARTHEST, whole=False, random=True)
        return interval(scope, given, setting)

    length = scope.world.length
    match node:
        case syntax.Pair(across, down):
            x, y = number(across, "x", length), number(down, "y", length)
            return Spot(x, y) if x and y else None
        case syntax.Call(syntax.Name("polar"), (middle, reach, direction)):
            centre = (
                spot(scope, middle) if isinstance(middle, syntax.Pair) else fixed(scope, middle)
            )
            radius, angle = number(reach, "radius", length), number(direction, "angle", ANGLE)
            return Spot(centre.x, centre.y, radius, angle) if centre and radius and angle else None
    return fixed(scope, node)


def fixed(scope: Scope, node: syntax.Expr) -> Spot | None:
    pair = constants.point(scope, node, "`at`")
    return Spot(exactly(float(pair[0])), exactly(float(pair[1]))) if pair else None


def is_drawn(placement: Placement) -> bool:
    place = placement.place
    if isinstance(place, int):
        return True
    intervals = (place.x, place.y, place.radius, place.angle, *placement.options.values())
    return any(each.varies for each in intervals)
