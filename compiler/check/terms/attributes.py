"""Reads a unit's attributes where the viewer can know them, and the positions of things."""

from fractions import Fraction

from warlang.compiler.check import errors
from warlang.compiler.check.names import NameKind
from warlang.compiler.check.scope import Scope, Viewer
from warlang.compiler.check.terms.operators import choice
from warlang.compiler.terms import INVALID, ME, Constant, Operation, Read, Term, bound, cell, draws
from warlang.grammar import syntax
from warlang.runtime.worlds.setup import Terrain
from warlang.runtime.worlds.types import PLAIN, UNIT_SORTS, Sort
from warlang.runtime.worlds.vocabulary import Attribute

Cell = tuple[int, int]
Point = tuple[Fraction, Fraction]

# The operators of a coordinate that may hold a draw.
MAY_DRAW = ("if", "bound", "cell_x")
OF_POINTS = ("x", "y", "distance")


def read(scope: Scope, at: syntax.Syntax, attribute: Attribute, unit: Term) -> Term:
    if attribute.relative and not scope.needs_me(at, f"`{attribute.name}`"):
        return INVALID
    if unit.type is Sort.POINT:
        if attribute.name not in OF_POINTS:
            return scope.invalid(at, errors.NotOfACell(attribute.name))
        if attribute.name == "distance":
            return between(scope, at, unit, ME)
        return coordinates(scope, at, unit)[OF_POINTS.index(attribute.name)]
    if scope.viewer is Viewer.UNIT and not attribute.of_enemies and unit.type is not Sort.ALLY:
        return scope.invalid(at, errors.Secret(attribute.name))
    if attribute.type is Sort.POINT:
        return cell(Read(PLAIN, attribute, unit))
    return Read(attribute.type, attribute, unit)


def read_named(scope: Scope, at: syntax.Syntax, name: str, unit: Term) -> Term:
    """One of the attributes that every world has."""
    attribute = scope.world.attribute(name)
    assert attribute is not None
    return read(scope, at, attribute, unit)


def is_place(term: Term) -> bool:
    return term.type is Sort.POINT or term.type in UNIT_SORTS


def as_pair(scope: Scope, at: syntax.Syntax, term: Term) -> Term:
    """A unit or a point as its two coordinates. Anything else stays as it is."""
    if not is_place(term) or (isinstance(term, Operation) and term.operator == "pair"):
        return term
    return Operation(Sort.POINT, "pair", coordinates(scope, at, term))


def between(scope: Scope, at: syntax.Syntax, first: Term, second: Term) -> Term:
    ends = (*coordinates(scope, at, first), *coordinates(scope, at, second))
    return Operation(scope.world.length, "distance", ends)


def coordinates(scope: Scope, at: syntax.Syntax, place: Term) -> tuple[Term, Term]:
    """The x and y of a unit or a point."""
    length = scope.world.length
    if place.type in UNIT_SORTS:
        return read_named(scope, at, "x", place), read_named(scope, at, "y", place)
    match place:
        case Constant(value=index):
            name = scope.names.by_kind[NameKind.POINT][int(index)].name.text
            return coordinates(scope, at, scope.constants[name])
        case Operation(operator="pair", operands=(x, y)):
            return x, y
        case Operation(operator="bound", operands=(*drawn, point)):
            x, y = coordinates(scope, at, point)
            return bound(drawn, x), bound(drawn, y)
        case Operation(operator="if", operands=(condition, first, second)):
            x, y = coordinates(scope, at, first)
            other_x, other_y = coordinates(scope, at, second)
            # A draw within a branch must give the same to both coordinates.
            shared = [e for e in (x, other_x) if draws(e) and getattr(e, "operator", 0) in MAY_DRAW]
            across = bound(shared, choice(length, condition, x, other_x))
            return across, bound(shared, choice(length, condition, y, other_y))
        case _:
            return Operation(length, "point_x", (place,)), Operation(length, "point_y", (place,))


def fixed_point(scope: Scope, at: syntax.Syntax, point: Term) -> Point | None:
    """Its coordinates, if they are constant."""
    x, y = coordinates(scope, at, point)
    return (x.value, y.value) if isinstance(x, Constant) and isinstance(y, Constant) else None


def cell_problem(terrain: Terrain, point: Point, must_be_open: bool) -> errors.Error | None:
    (x, y), width, height = point, terrain.width, terrain.height
    if x.denominator != 1 or y.denominator != 1:
        return errors.FractionalCell()
    if not (0 <= x < width and 0 <= y < height):
        return errors.OffTheMap(x, y, (width - 1, height - 1))
    if must_be_open and terrain.walls[int(y * width + x)]:
        return errors.Wall((int(x), int(y)))
    return None


def cell_at(scope: Scope, at: syntax.Syntax, point: Point, is_open: bool = False) -> Cell | None:
    """None after a mistake, or without a map."""
    if scope.terrain is None:
        return None
    if error := cell_problem(scope.terrain, point, is_open):
        scope.error(at, error)
        return None
    return int(point[0]), int(point[1])


def open_cell_at(scope: Scope, at: syntax.Syntax, point: Point) -> Cell | None:
    return cell_at(scope, at, point, is_open=True)
