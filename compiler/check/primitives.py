"""Checks constants, points and primitives, each after those that it uses."""

from attrs import evolve

from warlang.compiler.check import constants
from warlang.compiler.check.calls import declared_as, passed
from warlang.compiler.check.context import Context, Definition
from warlang.compiler.check.expressions import new_scope
from warlang.compiler.check.operators import expect
from warlang.compiler.terms import INVALID, Constant, Operation, Term
from warlang.grammar import syntax
from warlang.runtime.worlds.types import UNIT_SORTS, Sort


def define_constant(context: Context, node: syntax.Let, override: syntax.Expr | None) -> None:
    term = constants.evaluate(context, node.value)
    if override is not None and term is not INVALID:
        user = f"`{node.name.text}`"
        given = expect(context, override, constants.evaluate(context, override), term.type, user)
        # After a mistake in the override, the file's own value lets checking go on.
        term = term if given is INVALID else given
    if term.type is Sort.POINT or constants.as_constant(context, node.value, term):
        context.values[node.name.text] = term


def define_point(context: Context, node: syntax.Point) -> None:
    if pair := constants.point(context, node.value, "`point`"):
        operands = tuple(Constant(context.world.length, each) for each in pair)
        context.values[node.name.text] = Operation(Sort.POINT, "pair", operands)


def define_primitive(context: Context, node: syntax.Primitive) -> None:
    failures = context.failures
    parameters = constants.parameters(context, node.parameters)
    bound: dict[str, Term] = {
        written.name.text: passed(parameter, index) if parameter else INVALID
        for index, (written, parameter) in enumerate(zip(node.parameters, parameters, strict=True))
    }
    scope = evolve(new_scope(context, "unit"), parameters=bound)
    body = scope.infer(node.body)
    wanted = {"condition": Sort.BOOL, "action": Sort.ACTION, "target": Sort.UNIT}[node.kind]
    if node.result and context.choose(node.result, "type", [sort.value for sort in UNIT_SORTS]):
        wanted = Sort(node.result.text)
    body = expect(context, node.body, body, wanted, f"the body of `{node.name.text}`")
    if body is not INVALID and context.failures == failures:
        context.definitions[node.name.text] = Definition(
            node,
            tuple(each for each in parameters if each),
            declared_as(wanted, body) if node.result else body,
            scope.tally.nodes,
            scope.tally.query_depth,
        )
