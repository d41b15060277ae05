"""Checks constants, points and primitives, each after those that it uses."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from warlang.compiler.check.names import Symbol
from warlang.compiler.check.scope import Definition, Scope, Viewer
from warlang.compiler.check.terms import constants
from warlang.compiler.check.terms.calls import declared_as
from warlang.compiler.check.terms.operators import expect
from warlang.compiler.check.terms.parameters import signature_of
from warlang.compiler.check.world.abilities import define_ability
from warlang.compiler.terms import INVALID, Constant, Operation, Term
from warlang.grammar import syntax
from warlang.runtime.worlds.types import UNIT_SORTS, Sort

RESULTS = {"condition": Sort.BOOL, "action": Sort.ACTION, "target": Sort.UNIT}


def define_constants(
    scope: Scope, order: Sequence[Symbol], new_values: Mapping[str, syntax.Expr]
) -> Mapping[str, Term]:
    found: dict[str, Term] = {}
    scope = evolve(scope, constants=found)
    for symbol in order:
        match symbol.declaration:
            case syntax.Let(name, value):
                term = constant(scope, name, value, new_values.get(name.text))
            case syntax.Point(_, value):
                term = point(scope, value)
            case _:
                continue
        if term:
            found[symbol.name.text] = term
    return found


def constant(
    scope: Scope, name: syntax.Name, value: syntax.Expr, new_value: syntax.Expr | None
) -> Term | None:
    term = constants.evaluate(scope, value)
    if new_value is not None and term is not INVALID:
        given = constants.evaluate(scope, new_value)
        given = expect(scope, new_value, given, term.type, f"`{name.text}`")
        # After a mistake in the new value, the file's own lets checking go on.
        term = term if given is INVALID else given
    return term if term.type is Sort.POINT else constants.as_constant(scope, value, term)


def point(scope: Scope, value: syntax.Expr) -> Term | None:
    pair = constants.point(scope, value, "`point`")
    operands = tuple(Constant(scope.world.length, each) for each in pair or ())
    return Operation(Sort.POINT, "pair", operands) if pair else None


def define_primitives(scope: Scope, order: Sequence[Symbol]) -> Mapping[str, Definition]:
    found: dict[str, Definition] = {}
    scope = evolve(scope, primitives=found)
    for symbol in order:
        match symbol.declaration:
            case syntax.Primitive() as node:
                definition = primitive(scope, node)
            case syntax.Ability() as node:
                definition = define_ability(scope, node)
            case _:
                continue
        if definition:
            found[symbol.name.text] = definition
    return found


def primitive(scope: Scope, node: syntax.Primitive) -> Definition | None:
    signature = signature_of(scope, node.parameters)
    scope = scope.seen_by(Viewer.UNIT, signature.terms)
    body, wanted = scope.infer(node.body), RESULTS[node.kind]
    if node.result:
        if not scope.choose(node.result, "type", [sort.value for sort in UNIT_SORTS]):
            return None
        wanted = Sort(node.result.text)
    body = expect(scope, node.body, body, wanted, f"the body of `{node.name.text}`")
    if body is INVALID or signature.parameters is None:
        return None
    body = declared_as(wanted, body) if node.result else body
    size = scope.tally.nodes, scope.tally.query_depth
    return Definition(node, lambda inner: inner.infer(node.body), signature.parameters, body, *size)
