"""Calls of functions, of a world's actions, and of primitives."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import chain

from warlang.compiler.check import errors
from warlang.compiler.check.names import PRIMITIVE_KINDS, NameKind
from warlang.compiler.check.scope import Definition, Scope
from warlang.compiler.check.terms.attributes import coordinates, fixed_point, is_place, open_cell_at
from warlang.compiler.check.terms.builtins import BUILTINS, function_names
from warlang.compiler.check.terms.operators import expect, typed
from warlang.compiler.productions import Cells, Domain, Parameter, cell_number
from warlang.compiler.terms import INVALID, Ask, Constant, Operation, Request, Term, bound, draws
from warlang.grammar import syntax
from warlang.grammar.limits import MAX_EXPRESSION_NODES
from warlang.runtime.worlds.setup import MAX_QUERY_DEPTH
from warlang.runtime.worlds.types import Sort, Type, fits
from warlang.runtime.worlds.vocabulary import Action, Function


def as_call(node: syntax.Name | syntax.Call) -> syntax.Call:
    return node if isinstance(node, syntax.Call) else syntax.Call(node, (), span=node.span)


def call(scope: Scope, node: syntax.Call) -> Term:
    name, symbol = node.function.text, scope.names.callee(node.function)
    if symbol is None:
        return built_in_call(scope, node)
    if symbol.kind is NameKind.BROKEN:
        return INVALID
    if symbol.kind not in PRIMITIVE_KINDS:
        return scope.invalid(node.function, errors.NotCallable(name, symbol.kind))
    if scope.needs_me(node.function, f"the {symbol.kind} `{name}`") and name in scope.primitives:
        return expand(scope, node, scope.primitives[name])
    return INVALID


def built_in_call(scope: Scope, node: syntax.Call) -> Term:
    name, world = node.function.text, scope.world
    if builtin := BUILTINS.get(name):
        has_count = has_arguments(scope, node, builtin.counts, builtin.usage)
        return builtin.check(scope, node) if has_count else INVALID
    offered: list[Action | Function] = [*world.actions, *world.functions]
    if overloads := [each for each in offered if each.name == name]:
        return ask_world(scope, node, overloads)
    if name in scope.parameters:
        return scope.invalid(node.function, errors.NotCallable(name, "parameter"))
    primitives = (s.name.text for kind in PRIMITIVE_KINDS for s in scope.names.by_kind[kind])
    known = chain(function_names(world), primitives)
    hint = "declare it with `condition`, `target`, `action` or `ability`"
    scope.unknown(node.function, "name", known, hint)
    return INVALID


def has_arguments(scope: Scope, node: syntax.Call, counts: range, usage: str) -> bool:
    given = len(node.arguments)
    if given not in counts:
        scope.error(node, errors.ArgumentCount(node.function.text, counts, given, usage))
    return given in counts


def has_parameters(scope: Scope, node: syntax.Call, names: Iterable[str], bare: bool) -> bool:
    listed = list(names)
    usage = node.function.text + (f"({', '.join(listed)})" if listed or not bare else "")
    return has_arguments(scope, node, range(len(listed), len(listed) + 1), usage)


def ask_world(scope: Scope, node: syntax.Call, overloads: Sequence[Action | Function]) -> Term:
    """Calls the first of the overloads that fits the arguments in number and type."""
    name = node.function.text
    if not scope.needs_me(node.function, f"`{name}`"):
        return INVALID
    fitting = [each for each in overloads if len(each.parameters) == len(node.arguments)]
    if not has_parameters(scope, node, (fitting or overloads)[0].parameters, bare=False):
        return INVALID
    terms = [scope.infer(given) for given in node.arguments]
    chosen = next((each for each in fitting if takes(each.parameters, terms)), fitting[0])
    values = []
    for given, term, (parameter, type) in zip(
        node.arguments, terms, chosen.parameters.items(), strict=True
    ):
        if type is Sort.POINT and is_place(term):
            term = Operation(Sort.POINT, "pair", coordinates(scope, given, term))
        term = expect(scope, given, term, type, f"`{name}`")
        is_positive = isinstance(chosen, Action) and parameter in chosen.positive
        if is_positive and isinstance(term, Constant) and term.value <= 0:
            term = scope.refuse(given, errors.NotPositive(f"the {parameter} of `{name}`"), term)
        values.append(term)
    if INVALID in values:
        return INVALID
    if isinstance(chosen, Action):
        return Request(Sort.ACTION, chosen, tuple(values), scope.world.actions.index(chosen))
    return Ask(chosen.type, chosen, tuple(values))


def takes(parameters: Mapping[str, Type], terms: Sequence[Term]) -> bool:
    """Whether the terms fit. Numbers are not compared, as a bare 0 fits any dimension."""
    pairs = zip(parameters.values(), terms, strict=True)
    return all(fits(term.type, type) for type, term in pairs if isinstance(type, Sort))


def argument(scope: Scope, given: syntax.Expr, parameter: Parameter, user: str) -> Term:
    """An argument of a primitive or a controller. A constant must be one of its type's values."""
    term, domain = typed(scope, given, parameter.type, f"`{user}`"), parameter.domain
    if term is INVALID or domain is None:
        return term
    if isinstance(domain.values, Cells):
        point = scope.report and scope.terrain and fixed_point(scope, given, term)
        return INVALID if point and not open_cell_at(scope, given, point) else term
    if isinstance(term, Constant) and not domain.allows(term.value):
        return scope.refuse(given, errors.OutsideDomain(parameter.name, str(domain), user), term)
    return term


def literal_value(scope: Scope, at: syntax.Expr, term: Term, domain: Domain) -> Fraction | None:
    """What a genome holds for an argument that has passed the checker, if it is a constant."""
    if not isinstance(domain.values, Cells):
        return term.value if isinstance(term, Constant) else None
    point = fixed_point(scope, at, term)
    return Fraction(cell_number(int(point[0]), int(point[1]))) if point else None


def expand(scope: Scope, node: syntax.Call, definition: Definition) -> Term:
    """The body of a primitive, with the arguments in place of its parameters."""
    name, parameters = node.function.text, definition.parameters
    if not has_parameters(scope, node, (each.name for each in parameters), bare=True):
        return INVALID
    pairs = zip(node.arguments, parameters, strict=True)
    values = tuple([argument(scope, given, parameter, name) for given, parameter in pairs])
    if INVALID in values or not has_room(scope, node, definition):
        return INVALID
    # Each call of a primitive that draws makes its own draws, so it shares no term with another.
    is_shared = not draws(definition.body)
    if is_shared and not values:
        return definition.body
    if not is_shared or values not in definition.expansions:
        given = {each.name: value for each, value in zip(parameters, values, strict=True)}
        # The body is checked already. It stays quiet, as an argument may make a divisor 0.
        body = definition.infer(scope.seen_by(scope.viewer, given).quiet())
        definition.expansions[values] = declared_as(definition.body.type, body)
    drawn = [
        part
        for value in filter(draws, values)
        for part in (coordinates(scope, node, value) if value.type is Sort.POINT else (value,))
    ]
    return bound(drawn, definition.expansions[values])


def declared_as(type: Type, term: Term) -> Term:
    return term if term.type == type or term is INVALID else Operation(type, "same", (term,))


def has_room(scope: Scope, node: syntax.Call, definition: Definition) -> bool:
    tally = scope.tally
    tally.nodes += definition.nodes - 1
    if tally.nodes > MAX_EXPRESSION_NODES + len(node.arguments) * (scope.query_depth == 0):
        if not tally.is_reported:
            scope.error(node, errors.ExpandsTooFar(node.function.text))
        tally.is_reported = True
        return False
    # Without arguments or a draw it is the same for each candidate, so it is worked out outside.
    is_repeated = node.arguments or draws(definition.body)
    depth = scope.query_depth + definition.query_depth if is_repeated else 0
    tally.query_depth = max(tally.query_depth, depth)
    if depth > MAX_QUERY_DEPTH:
        scope.error(node, errors.QueriesTooDeep(MAX_QUERY_DEPTH))
    return depth <= MAX_QUERY_DEPTH
