"""Checks the range of a constant, as in `let Garrison = 6 in 0..9`."""

from collections.abc import Sequence
from fractions import Fraction

from attrs import evolve

from warlang.compiler.check import errors
from warlang.compiler.check.scope import Scope
from warlang.compiler.check.terms import constants
from warlang.compiler.check.terms.attributes import Point
from warlang.compiler.check.terms.operators import expect, is_zero
from warlang.compiler.check.terms.parameters import FINEST_DEFAULT_STEP, every, last_place
from warlang.compiler.limits import MAX_RANGE_VALUES
from warlang.compiler.productions import Steps
from warlang.compiler.terms import INVALID, Constant, Operation, Ranged, Term
from warlang.compiler.wording import UNITS, base_unit
from warlang.grammar import syntax
from warlang.runtime.worlds.ranges import MAX_RANGES, Range, Value
from warlang.runtime.worlds.setup import Region, Terrain
from warlang.runtime.worlds.types import Number, Sort

Regions = Sequence[Region] | None  # None while the map is yet to be read


def ranged(
    scope: Scope, node: syntax.Let, stated: Term, index: int, regions: Regions, is_new: bool
) -> Term:
    """The term of a constant that has a range, which is the file's `index`th.

    One that `is_new` comes from a command, and need not hold the stated value.
    """
    assert node.range is not None
    if index >= MAX_RANGES:
        return scope.invalid(node.name, errors.TooMany(MAX_RANGES, "ranges"))
    if stated.type is Sort.POINT:
        return ranged_point(scope, node, node.range, index, regions, is_new)
    model = constants.as_constant(scope, node.value, stated)
    found = model and values_of(scope, node, node.range, model, is_new)
    if not found:
        return INVALID
    model, drawn = found
    if isinstance(node.range, syntax.Choices) and model.value not in drawn and not is_new:
        return scope.invalid(node.value, errors.OutsideRange(node.name.text))
    values = tuple(dict.fromkeys([*drawn, model.value]))
    unit = model.unit or base_unit(model.type)
    if isinstance(model.type, Number):
        shown: list[Value] = [plain(each / UNITS[unit][1]) for each in values]
    elif model.type is Sort.BOOL:
        shown = [bool(each) for each in values]
    else:
        assert isinstance(model.type, Sort)
        shown = [every(scope, model.type).names[int(each)] for each in values]
    range = Range(index, node.name.text, tuple(shown), len(drawn), values.index(model.value), unit)
    range = evolve(range, is_chosen=range.name in scope.chosen)
    return Ranged(model.type, range, 2 * index, values, model.unit)


def plain(number: Fraction) -> int | float:
    return int(number) if number.denominator == 1 else float(number)


def values_of(
    scope: Scope, let: syntax.Let, node: syntax.Expr, stated: Constant, is_new: bool
) -> tuple[Constant, list[Fraction]] | None:
    """The stated value in the range's type, and those that games draw."""
    if isinstance(node, syntax.Choices):
        given = node.options
    elif isinstance(node, syntax.Range) and isinstance(stated.type, Number):
        given = node.low, node.high
    else:
        scope.error(node, errors.UnfitRange(stated.type))
        return None
    # Bare numbers take the unit of the last, or else of the stated value.
    last = constants.evaluate(scope, given[-1])
    if is_zero(stated) and isinstance(last, Constant) and isinstance(last.type, Number):
        stated = evolve(last, value=stated.value)
    high = constants.like(scope, given[-1], stated, "this range")
    found = [constants.like(scope, each, high, "this range") for each in given] if high else [None]
    numbers = [each for each in found if each]
    if len(numbers) < len(found):
        return None
    if isinstance(node, syntax.Choices):
        return stated, list(dict.fromkeys(each.value for each in numbers))
    low, high = numbers
    step = (
        constants.step_of(scope, node.step, high) if node.step else default_step(low, high, stated)
    )
    if low.value > high.value:
        scope.error(node, errors.EmptyRange())
    elif not (is_new or low.value <= stated.value <= high.value):
        scope.error(let.value, errors.OutsideRange(let.name.text))
    elif step and (count := Steps(low.value, high.value, step).count) > MAX_RANGE_VALUES:
        scope.error(node, errors.RangeTooLong(count, MAX_RANGE_VALUES))
    elif step:
        return stated, [low.value + n * step for n in range(count)]
    return None


def default_step(low: Constant, high: Constant, stated: Constant) -> Fraction:
    """The last decimal place of all three, unless the stated value has none, as a third."""
    step, finer = last_place(low, high), last_place(stated, high)
    return min(step, finer) if finer > FINEST_DEFAULT_STEP else step


def ranged_point(
    scope: Scope, node: syntax.Let, among: syntax.Expr, index: int, regions: Regions, is_new: bool
) -> Term:
    stated = constants.point(scope, node.value, f"`{node.name.text}`")
    drawn = stated and ([stated] if regions is None else points_of(scope, among, regions))
    if not stated or not drawn:
        return INVALID
    if stated not in drawn and not is_new:
        return scope.invalid(node.value, errors.OutsideRange(node.name.text))
    points = list(dict.fromkeys([*drawn, stated]))
    shown = tuple((plain(x), plain(y)) for x, y in points)
    range = Range(
        index,
        node.name.text,
        shown,
        len(drawn),
        points.index(stated),
        base_unit(scope.world.length),
        node.name.text in scope.chosen,
    )
    pair = [
        Ranged(scope.world.length, range, 2 * index + axis, values)
        for axis, values in enumerate(zip(*points, strict=True))
    ]
    return Operation(Sort.POINT, "pair", tuple(pair))


def points_of(scope: Scope, node: syntax.Expr, regions: Sequence[Region]) -> list[Point] | None:
    """Those of a list, or the open cells of a region."""
    if isinstance(node, syntax.Choices):
        found = [constants.point(scope, each, "this list") for each in node.options]
        return None if None in found else list(dict.fromkeys(filter(None, found)))
    if not isinstance(node, syntax.Name):
        scope.error(node, errors.UnfitRange(Sort.POINT))
        return None
    term = expect(scope, node, constants.evaluate(scope, node), Sort.REGION, "the range of a point")
    region = constants.as_constant(scope, node, term)
    if region is None or scope.terrain is None:
        return None
    return open_cells(scope.terrain, regions[int(region.value)])


def open_cells(terrain: Terrain, region: Region) -> list[Point]:
    return [
        (Fraction(x), Fraction(y))
        for left, top, right, bottom in region.rectangles
        for y in range(top, bottom + 1)
        for x in range(left, right + 1)
        if not terrain.walls[y * terrain.width + x]
    ]
