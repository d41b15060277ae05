"""Checks one `place` line: what it brings, how many, where and when. Each may depend on ranges."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from operator import eq, mul

from attrs import frozen

from warlang.compiler.check import errors
from warlang.compiler.check.names import NameKind
from warlang.compiler.check.scope import Scope
from warlang.compiler.check.terms import constants
from warlang.compiler.check.terms.attributes import cell_problem, coordinates, open_cell_at
from warlang.compiler.check.terms.operators import expect
from warlang.compiler.check.terms.varying import in_case, is_never, ranges_in, table_of
from warlang.compiler.check.world.board import Board
from warlang.compiler.check.world.terrains import is_all_wall
from warlang.compiler.check.world.unit_types import Types
from warlang.compiler.limits import MAX_NUMBER, MAX_TIME
from warlang.compiler.terms import INVALID
from warlang.grammar import syntax
from warlang.runtime.worlds.ranges import (
    MAX_COMBINATIONS,
    TooManyCombinationsError,
    combinations,
    combined,
    most,
    outcomes,
    ranges_of,
    tabulated,
    value_at,
)
from warlang.runtime.worlds.setup import NO_ROLE, Interval, Spot
from warlang.runtime.worlds.types import ANGLE, PLAIN, Sort, Type
from warlang.runtime.worlds.vocabulary import Setting

FARTHEST = 10**9
HEADCOUNT = Setting("place", PLAIN, "", 0, MAX_NUMBER)

# Each thing that a name can mean, with a number that is 1 in the games in which it does, or else 0.
Meanings = Mapping[int, float]
Places = Sequence[Spot | int]  # of the most units that a wave can have


@frozen
class Wave:
    arrival: float
    least: float  # of the units that it brings
    most: float


@frozen
class Line:
    """A `place` line that is sound in itself, with one type and region that it can mean."""

    type: int
    role: int
    places: Places
    waves: Sequence[Wave]
    options: Mapping[str, Interval]


def check_line(scope: Scope, board: Board, types: Types, node: syntax.Place) -> list[Line]:
    """It is empty after a mistake. Each game brings the units of just one of these."""
    kinds, options = placeable(scope, types, node.type), options_of(scope, node)
    counts = counts_of(scope, node)
    waves = None if options is None else waves_of(scope, node, options, counts or (0, 0))
    wheres = places_of(scope, board, node, counts[1] if counts else 0)
    role = scope.names.symbols.get(node.role.text) if node.role else None
    is_name_taken = node.role and (role is None or role.kind is not NameKind.ROLE)
    if options is None or waves is None or counts is None or is_name_taken:
        return []
    lines = []
    for (type, is_type), (places, is_there) in product(kinds.items(), wheres):
        # `on` fills every cell with its letter, unless the count is 0.
        cells = len(places) if node.how == "on" else None
        brought = [share(each, combined(mul, is_type, is_there), cells) for each in waves]
        lines.append(Line(type, role.index if role else NO_ROLE, places, brought, options))
    return lines


def share(wave: Wave, is_meant: float, cells: int | None) -> Wave:
    def units(count: float, is_meant: float) -> int:
        return int(count and is_meant and (count if cells is None else cells))

    return Wave(wave.arrival, *(combined(units, n, is_meant) for n in (wave.least, wave.most)))


def meanings(scope: Scope, name: syntax.Name, kind: NameKind, sort: Sort) -> Meanings:
    """It may be a constant, with or without a range. It means nothing after a mistake."""
    term = scope.constants.get(name.text)
    if term is None or term.type is not sort:
        symbol = scope.names.symbols.get(name.text)
        is_lost = term is None and symbol is not None and symbol.kind is NameKind.CONSTANT
        return {found.index: 1} if not is_lost and (found := scope.find(name, kind)) else {}
    ranges = ranges_in(term) or []
    index = tabulated(ranges, list(map(int, table_of(term, ranges))))
    return {
        int(each): combined(partial(eq, each), index) for each in dict.fromkeys(outcomes(index))
    }


def placeable(scope: Scope, types: Types, name: syntax.Name) -> Meanings:
    found = meanings(scope, name, NameKind.UNIT_TYPE, Sort.UNIT_TYPE)
    every_type = tuple(each.stats for each in types if each)
    for index in found:
        if (type := types[index]) is None:
            return {}
        if len(every_type) == len(types) and (
            reason := scope.world.place_problem(type.stats, every_type)
        ):
            scope.error(name, errors.Unplaceable(type.name, reason))
            return {}
    return found


def options_of(scope: Scope, node: syntax.Place) -> dict[str, Interval] | None:
    settings = {each.name: each for each in scope.world.place_options}
    stated = scope.properties(node.options, "option", list(settings))
    values = {name: interval(scope, stated[name], settings[name]) for name in stated}
    sound = {name: value for name, value in values.items() if value}
    return sound if len(sound) == len(node.options) else None


def waves_of(
    scope: Scope, node: syntax.Place, options: Mapping[str, Interval], counts: tuple[float, float]
) -> list[Wave] | None:
    first, gap, times = (
        options[name].low if name in options else default
        for name, default in (("after", 0), ("every", 1), ("times", 1))
    )
    if ("every" in options) != ("times" in options):
        scope.error(node, errors.HalfAWave())
        return None
    is_late = combined(lambda first, gap, n: first + gap * (n - 1) > MAX_TIME, first, gap, times)
    if not is_never(scope, node, is_late, errors.LateWave(MAX_TIME)):
        return None

    def wave(number: int) -> Wave:
        arrival = combined(lambda first, gap: min(int(first + gap * number), MAX_TIME), first, gap)
        comes = combined(lambda times: number < times, times)
        return Wave(arrival, *(combined(mul, count, comes) for count in counts))

    last = wave(most(times) - 1)
    if most(times) * sum(len(outcomes(n)) for n in (last.arrival, last.most)) > MAX_COMBINATIONS:
        raise TooManyCombinationsError(ranges_of([last.arrival, last.most]))
    return [wave(number) for number in range(most(times))]


def exactly(value: float) -> Interval:
    return Interval(value, value)


def interval(scope: Scope, node: syntax.Expr, setting: Setting) -> Interval | None:
    match node:
        case syntax.Call(syntax.Name("random"), (ends,)) if setting.random:
            bounds = constants.varying_bounds(scope, ends, setting)
            return Interval(*bounds) if bounds else None
    value = constants.varying_value(scope, node, setting)
    return None if value is None else exactly(value)


def counts_of(scope: Scope, node: syntax.Place) -> tuple[float, float] | None:
    """The fewest units of a wave and the most, which differ if `random` draws their number."""
    match node.count:
        case None:
            return 1, 1
        case syntax.Call(syntax.Name("random"), (ends,)) as call:
            if not scope.own_rules(call, "drawn counts"):
                return None
            if node.how != "in":
                scope.error(call, errors.DrawnCountNeedsRegion())
                return None
            return drawn_counts(scope, ends)
        case given:
            count = constants.varying_value(scope, given, HEADCOUNT)
            return None if count is None else (count, count)


def drawn_counts(scope: Scope, node: syntax.Expr) -> tuple[float, float] | None:
    ends = (node.low, node.high) if isinstance(node, syntax.Range) else ()
    if any(ranges_in(constants.evaluate(scope.quiet(), each)) for each in ends):
        return constants.varying_bounds(scope, node, HEADCOUNT)
    if constants.bounds(scope, node, "`random`") is None:
        return None
    counts = constants.setting_bounds(scope.quiet(), node, HEADCOUNT)
    if not counts or not counts[1] or getattr(node, "step", None):
        scope.error(node, errors.BadHeadcount())
        return None
    return counts


def places_of(
    scope: Scope, board: Board, node: syntax.Place, count: float
) -> list[tuple[Places, float]]:
    """Where the units of one wave can go, each with a number that is 1 if they go there."""
    where, too_many = node.where, scope.world.most_units + 1
    room = min(most(count), too_many)
    if not scope.world.has_map:
        if node.how != "at" or isinstance(where, syntax.Text):
            scope.error(where, errors.NotInWorld(scope.world.name, "map", "write `at (x, y)`"))
            return []
        found = spot(scope, where)
        return [([found] * room, 1)] if found else []
    if node.how == "in" and isinstance(where, syntax.Name):
        regions = meanings(scope, where, NameKind.REGION, Sort.REGION)
        is_sound = all(has_ground(scope, board, where, each) for each in regions)
        return [([each] * room, is_there) for each, is_there in regions.items() if is_sound]
    if isinstance(where, syntax.Text):
        cells = board.cells_on(where)[:too_many]
        if not all(open_cell_at(scope, where, (Fraction(x), Fraction(y))) for x, y in cells):
            return []
        spots = [Spot(exactly(x), exactly(y)) for x, y in cells]
    else:
        spots = [found] if (found := stated(scope, where)) else []
    fitting = (0, 1, len(spots) if node.how == "on" else 1)
    is_unfit = combined(lambda count: count not in fitting, count)
    if not spots or not is_never(scope, node.count or node, is_unfit, errors.CountMismatch()):
        return []
    return [(spots if room else [], 1)]


def has_ground(scope: Scope, board: Board, name: syntax.Name, index: int) -> bool:
    """Whether the region has a cell to stand on, unless that is unknown after a mistake."""
    region = board.regions[index] if board.regions else None
    if board.terrain and region and region.rectangles and is_all_wall(board.terrain, region):
        scope.error(name, errors.NowhereToStand(region.name))
        return False
    return True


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
                spot(scope, middle) if isinstance(middle, syntax.Pair) else stated(scope, middle)
            )
            radius, angle = number(reach, "radius", length), number(direction, "angle", ANGLE)
            return Spot(centre.x, centre.y, radius, angle) if centre and radius and angle else None
    return stated(scope, node)


def stated(scope: Scope, node: syntax.Expr) -> Spot | None:
    """A point that only ranges can move. On a map it is an open cell in every game."""
    point = expect(scope, node, constants.evaluate(scope, node), Sort.POINT, "`at`")
    if point is INVALID:
        return None
    setting = Setting("at", scope.world.length, "", -MAX_NUMBER, MAX_NUMBER, whole=False)
    x, y = (constants.number_for(scope, node, e, setting) for e in coordinates(scope, node, point))
    if x is None or y is None:
        return None
    if scope.world.has_map and not is_always_open(scope, node, x, y):
        return None
    return Spot(exactly(x), exactly(y))


def is_always_open(scope: Scope, node: syntax.Expr, x: float, y: float) -> bool:
    ranges = ranges_of([x, y])
    for choices in combinations(ranges):
        point = Fraction(value_at(x, choices)), Fraction(value_at(y, choices))
        if error := scope.terrain and cell_problem(scope.terrain, point, must_be_open=True):
            scope.error(node, in_case(error, ranges, choices))
            return False
    return scope.terrain is not None
