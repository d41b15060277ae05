"""Checks constants, points and primitives, each after those that it uses."""

from collections.abc import Mapping, Sequence
from functools import partial

from attrs import evolve

from warlang.compiler.check import errors
from warlang.compiler.check.errors import Report
from warlang.compiler.check.names import Symbol
from warlang.compiler.check.scope import Definition, Scope, Viewer
from warlang.compiler.check.terms import constants
from warlang.compiler.check.terms.calls import after, declared_as
from warlang.compiler.check.terms.operators import expect
from warlang.compiler.check.terms.parameters import input_of, signature_of
from warlang.compiler.check.terms.ranges import Regions, ranged
from warlang.compiler.check.world.abilities import define_ability
from warlang.compiler.terms import INVALID, Constant, Operation, Ranged, Routine, Term, within
from warlang.grammar import syntax
from warlang.grammar.limits import MAX_EXPRESSION_NODES
from warlang.runtime.worlds.ranges import Range, tabulated
from warlang.runtime.worlds.types import UNIT_SORTS, Group, Sort

RESULTS = {"condition": Sort.BOOL, "action": Sort.ACTION, "target": Sort.UNIT}


def with_constants(
    scope: Scope,
    order: Sequence[Symbol],
    new_values: Mapping[str, syntax.Expr],
    new_ranges: Mapping[str, syntax.Expr],
    regions: Regions,
) -> Scope:
    """The scope with its constants, its points and their ranges."""
    found: dict[str, Term] = {}
    ranges: list[Range] = []
    scope = evolve(scope, constants=found, ranges=ranges)
    for symbol in order:
        match symbol.declaration:
            case syntax.Let(name, value, range) as node:
                term = constant(scope, name, value, new_values.get(name.text))
                is_new = name.text in new_ranges
                if term and (is_new or (range and name.text not in new_values)):
                    node = evolve(node, range=new_ranges.get(name.text, range))
                    term = ranged(scope, node, term, len(ranges), regions, is_new)
                    ranges += {each.range for each in within([term]) if isinstance(each, Ranged)}
            case syntax.Point(_, value):
                term = point(scope, value)
            case _:
                continue
        if term and term is not INVALID:
            found[symbol.name.text] = term
    return scope


def drawn_values(scope: Scope) -> tuple[float, ...]:
    """As `Setup.values`."""
    values = [0.0] * (2 * len(scope.ranges))
    for term in within(scope.constants.values()):
        if isinstance(term, Ranged):
            values[term.slot] = tabulated([term.range], list(map(float, term.values)))
    return tuple(values)


def constant(
    scope: Scope, name: syntax.Name, value: syntax.Expr, new_value: syntax.Expr | None
) -> Term | None:
    term = constants.evaluate(scope, value)
    if new_value is not None and term is not INVALID:
        given = constants.evaluate(scope, new_value)
        given = expect(scope, new_value, given, term.type, f"`{name.text}`")
        # After a mistake in the new value, the file's own lets checking go on.
        term = term if given is INVALID else given
    if term.type is Sort.POINT or constants.varies(scope, value, term):
        return term
    return constants.as_constant(scope, value, term)


def point(scope: Scope, value: syntax.Expr) -> Term | None:
    pair = constants.point(scope, value, "`point`")
    operands = tuple(Constant(scope.world.length, each) for each in pair or ())
    return Operation(Sort.POINT, "pair", operands) if pair else None


def define_primitives(scope: Scope, order: Sequence[Symbol]) -> Mapping[str, Definition]:
    found: dict[str, Definition] = {}
    scope = evolve(scope, primitives=found)
    for symbol in order:
        match symbol.declaration:
            case syntax.Primitive("value") as node:
                definition = define_value(scope, node)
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
    body, wanted = body_of(node, scope), RESULTS[node.kind]
    if node.result:
        if not scope.choose(node.result, "type", [sort.value for sort in UNIT_SORTS]):
            return None
        wanted = Sort(node.result.text)
    body = expect(scope, result_of(node), body, wanted, f"the body of `{node.name.text}`")
    if body is INVALID or signature.parameters is None:
        return None
    body = declared_as(wanted, body) if node.result else body
    return Definition(node, partial(body_of, node), signature.parameters, body, scope.tally)


def define_value(scope: Scope, node: syntax.Primitive) -> Definition | None:
    """It is for a deciding unit or for the referee, whichever finds fewer mistakes in it."""
    signature = signature_of(scope, node.parameters)
    inputs = {name: input_of(scope.world, term.type) for name, term in signature.terms.items()}
    attempts = []
    for viewer in (Viewer.UNIT, Viewer.FITNESS):
        inner = evolve(scope.seen_by(viewer, inputs), report=(report := Report()))
        attempts.append((report, inner, body_of(node, inner)))
        if not report.has_errors:
            break
    report, inner, body = min(attempts, key=lambda attempt: attempt[0].count)
    if scope.report:
        scope.report.relay(report.problems)
    if isinstance(body.type, Sort) and body.type not in (Sort.POINT, Sort.INVALID):
        body = scope.invalid(result_of(node), errors.NotAValue(body.type))
    if body is INVALID or signature.parameters is None:
        return None
    routines: dict[Viewer | None, Routine] = {inner.viewer: Routine(tuple(inputs.values()), body)}
    infer = partial(body_of, node)
    return Definition(node, infer, signature.parameters, body, inner.tally, inputs, routines)


def result_of(node: syntax.Primitive) -> syntax.Expr:
    return node.body.result if isinstance(node.body, syntax.Working) else node.body


def body_of(node: syntax.Primitive, scope: Scope) -> Term:
    named = []
    for line in node.body.lets if isinstance(node.body, syntax.Working) else ():
        term = scope.infer(line.value)
        if isinstance(term.type, Group) or term.type is Sort.ACTION:
            others = ", a unit or a point; declare a set with `value`, and an action with `action`"
            term = scope.invalid(line.value, errors.UnfitLocal(term.type, others))
        named.append(term)
        scope = scope.with_local(line.name, term)
        if scope.tally.nodes > MAX_EXPRESSION_NODES and not scope.tally.is_reported:
            return scope.invalid(line, errors.ExpandsTooFar(line.name.text, MAX_EXPRESSION_NODES))
    result = scope.infer(result_of(node))
    return INVALID if INVALID in named else after(scope, node, named, result)
