"""Reads a unit's attributes and position, where the viewer can know them."""

from warlang.compiler.check.operators import choice
from warlang.compiler.check.scope import Scope
from warlang.compiler.terms import INVALID, Constant, Operation, Read, Term
from warlang.grammar import syntax
from warlang.runtime.worlds.types import UNIT_SORTS, Sort
from warlang.runtime.worlds.vocabulary import Attribute


def read(scope: Scope, at: syntax.Syntax, attribute: Attribute, unit: Term) -> Term:
    if attribute.relative and not scope.needs_me(at, f"`{attribute.name}`"):
        return INVALID
    if scope.viewer == "unit" and not attribute.of_enemies and unit.type is not Sort.ALLY:
        scope.context.error(
            at,
            f"an enemy's `{attribute.name}` cannot be sensed",
            "it is known only of `me` and of an `ally`",
        )
        return INVALID
    return Read(attribute.type, attribute, unit)


def read_named(scope: Scope, at: syntax.Syntax, name: str, unit: Term) -> Term:
    """One of the attributes that every world has."""
    attribute = scope.context.world.attribute(name)
    assert attribute is not None
    return read(scope, at, attribute, unit)


def coordinates(scope: Scope, at: syntax.Syntax, place: Term) -> tuple[Term, Term]:
    """The x and y of a unit or a point."""
    context, length = scope.context, scope.context.world.length
    if place.type in UNIT_SORTS:
        return read_named(scope, at, "x", place), read_named(scope, at, "y", place)
    match place:
        case Constant(value=index):
            name = context.by_kind["point"][int(index)].name.text
            return coordinates(scope, at, context.values[name])
        case Operation(operator="pair", operands=(x, y)):
            return x, y
        case Operation(operator="if", operands=(condition, first, second)):
            (x, y), (other_x, other_y) = (
                coordinates(scope, at, first),
                coordinates(scope, at, second),
            )
            return choice(length, condition, x, other_x), choice(length, condition, y, other_y)
        case _:
            return Operation(length, "point_x", (place,)), Operation(length, "point_y", (place,))


def is_place(term: Term) -> bool:
    return term.type is Sort.POINT or term.type in UNIT_SORTS
