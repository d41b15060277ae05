"""Checks unit types and `place` lines, and lists the units in their order."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from warlang.compiler.check import constants, errors
from warlang.compiler.check.attributes import Cell, open_cell_at
from warlang.compiler.check.board import Board
from warlang.compiler.check.names import NameKind
from warlang.compiler.check.scope import Scope
from warlang.compiler.limits import MAX_NUMBER, MAX_TIME
from warlang.grammar import syntax
from warlang.grammar.source import Span
from warlang.runtime.worlds.setup import (
    NO_ROLE,
    NO_SQUAD,
    Interval,
    Placement,
    Spot,
    Squad,
    UnitType,
)
from warlang.runtime.worlds.types import ANGLE, Type
from warlang.runtime.worlds.vocabulary import Setting

# The options that every world which has them treats alike.
COMMON_OPTIONS = ("after", "every", "times", "hp")
FARTHEST = 10**9

Types = Sequence[UnitType | None]  # by index; None for one with a mistake


@frozen
class Forces:
    placements: tuple[Placement, ...]
    squads: Mapping[Squad, syntax.Place]  # in their order, each with the first line that places it
    doubtful_sides: frozenset[int]  # some of their units could not be placed


@frozen
class Line:
    """A `place` line that is sound in itself."""

    type: int
    role: int
    places: Sequence[Spot | int]  # of one wave
    arrivals: range
    options: Mapping[str, Interval]


def check_types(scope: Scope) -> Types:
    return [
        unit_type(scope, node) for node in scope.names.declared(NameKind.UNIT_TYPE, syntax.Unit)
    ]


def unit_type(scope: Scope, node: syntax.Unit) -> UnitType | None:
    stats = constants.setting_values(scope, node.stats, "stat", scope.world.stats)
    if stats is None:
        return None
    if reason := scope.world.type_problem(stats):
        scope.error(node.name, errors.IncompleteType(node.name.text, reason))
        return None
    return UnitType(node.name.text, stats)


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
    for side, declared in enumerate(scope.names.declared(NameKind.SIDE, syntax.Side)):
        nodes = [item for item in declared.items if isinstance(item, syntax.Place)]
        if not nodes:
            scope.error(declared.name, errors.NoUnits(declared.name.text))
        for node in nodes:
            line = check_line(scope, board, types, node)
            if line is None or is_full or not has_free_cells(scope, node, line, taken):
                doubtful.add(side)
                continue
            if len(placements) + len(line.places) * len(line.arrivals) > world.most_units:
                scope.error(node, errors.TooManyUnits(world.most_units))
                doubtful, is_full = doubtful | {side}, True
                continue
            type, squad = types[line.type], NO_SQUAD
            assert type is not None
            if world.decides(type.stats):
                squads.setdefault(key := Squad(side, line.role, line.type), node)
                squad = list(squads).index(key)
            hp = line.options["hp"].low if "hp" in line.options else world.start_hp(type.stats)
            own = {name: each for name, each in line.options.items() if name not in COMMON_OPTIONS}
            placements += [
                Placement(side, line.type, line.role, squad, hp, place, arrival, own)
                for arrival in line.arrivals
                for place in line.places
            ]
    return Forces(tuple(placements), squads, frozenset(doubtful))


def has_free_cells(
    scope: Scope, node: syntax.Place, line: Line, taken: dict[Cell, syntax.Place]
) -> bool:
    """It adds the line's cells to `taken`. A unit that arrives later can wait for its cell."""
    spots = line.places if scope.world.has_map and line.arrivals[0] == 0 else ()
    for cell in ((int(at.x.low), int(at.y.low)) for at in spots if isinstance(at, Spot)):
        if taken.setdefault(cell, node) is not node:
            scope.error(node.where, errors.Occupied(cell, taken[cell].span))
            return False
    return True


def check_line(scope: Scope, board: Board, types: Types, node: syntax.Place) -> Line | None:
    type, options = placeable(scope, types, node.type), options_of(scope, node)
    arrivals = None if options is None else arrivals_of(scope, node, options)
    places = places_of(scope, board, node)
    role = scope.names.symbols.get(node.role.text) if node.role else None
    is_name_taken = node.role and (role is None or role.kind is not NameKind.ROLE)
    if type is None or options is None or arrivals is None or not places or is_name_taken:
        return None
    return Line(type, role.index if role else NO_ROLE, places, arrivals, options)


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


def places_of(scope: Scope, board: Board, node: syntax.Place) -> Sequence[Spot | int]:
    """Where the units of one wave go, or nowhere after a mistake."""
    where, too_many = node.where, scope.world.most_units + 1
    stated = constants.whole(scope, node.count, "place", 1, MAX_NUMBER) if node.count else 1
    count = min(stated or 0, too_many)
    if not scope.world.has_map:
        if node.how != "at" or isinstance(where, syntax.Text):
            scope.error(where, errors.NotInWorld(scope.world.name, "map", "write `at (x, y)`"))
            return []
        found = spot(scope, where)
        return [found] * count if found else []
    if node.how == "in" and isinstance(where, syntax.Name):
        region = scope.find(where, NameKind.REGION)
        return [region.index] * count if region else []
    cells = board.cells_on(where) if isinstance(where, syntax.Text) else stated_cell(scope, where)
    if node.count and cells and count != 1 and not (node.how == "on" and count == len(cells)):
        scope.error(node.count, errors.CountMismatch())
        return []
    return [Spot(exactly(x), exactly(y)) for x, y in cells[:too_many]]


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
