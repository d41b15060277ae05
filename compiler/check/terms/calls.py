"""Calls of functions, of a world's actions, and of primitives."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import chain

from attrs import evolve

from warlang.compiler.check import errors
from warlang.compiler.check.names import DEFINED_KINDS, NameKind
from warlang.compiler.check.scope import Definition, Scope
from warlang.compiler.check.terms.attributes import as_pair, coordinates, fixed_point, open_cell_at
from warlang.compiler.check.terms.builtins import BUILTINS, function_names
from warlang.compiler.check.terms.operators import expect
from warlang.compiler.check.terms.varying import vetted
from warlang.compiler.limits import MAX_CALLED_NODES
from warlang.compiler.productions import Cells, Domain, Parameter, cell_number
from warlang.compiler.terms import (
    INVALID,
    Ask,
    Candidate,
    Constant,
    Invoke,
    Local,
    Operation,
    Query,
    Request,
    Routine,
    Set,
    Term,
    bound,
    cell,
    draws,
)
from warlang.grammar import syntax
from warlang.grammar.limits import MAX_EXPRESSION_NODES
from warlang.runtime.worlds.setup import MAX_QUERY_DEPTH
from warlang.runtime.worlds.types import PLAIN, UNIT_SORTS, Group, Number, Sort, Type, fits
from warlang.runtime.worlds.vocabulary import Action, Function


def as_call(node: syntax.Name | syntax.Call) -> syntax.Call:
    return node if isinstance(node, syntax.Call) else syntax.Call(node, (), span=node.span)


def call(scope: Scope, node: syntax.Call) -> Term:
    name, symbol = node.function.text, scope.names.callee(node.function)
    if symbol is None:
        return built_in_call(scope, node)
    if symbol.kind is NameKind.BROKEN:
        return INVALID
    if symbol.kind not in DEFINED_KINDS:
        return scope.invalid(node.function, errors.NotCallable(name, symbol.kind))
    what, definition = f"the {symbol.kind} `{name}`", scope.primitives.get(name)
    is_value = symbol.kind is NameKind.VALUE
    if (
        not (scope.needs_game if is_value else scope.needs_me)(node.function, what)
        or not definition
    ):
        return INVALID
    if is_value and routine_for(scope, definition).body is INVALID:
        error = errors.NeedsDecider if scope.is_referee else errors.NeedsReferee
        return scope.invalid(node.function, error(what))
    return expand(scope, node, definition)


def routine_for(scope: Scope, value: Definition) -> Routine:
    """Its body is INVALID if it uses anything that this viewer cannot know."""
    if scope.viewer not in value.routines:
        body = value.infer(scope.seen_by(scope.viewer, value.inputs).quiet())
        value.routines[scope.viewer] = Routine(tuple(value.inputs.values()), body)
    return value.routines[scope.viewer]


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
    primitives = (s.name.text for kind in DEFINED_KINDS for s in scope.names.by_kind[kind])
    known = chain(function_names(world), primitives)
    hint = "declare it with `condition`, `target`, `action`, `value` or `ability`"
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
        if type is Sort.POINT:
            term = as_pair(scope, given, term)
        term = expect(scope, given, term, type, f"`{name}`")
        if isinstance(chosen, Action) and parameter in chosen.positive:
            error = errors.NotPositive(f"the {parameter} of `{name}`")
            term = vetted(scope, given, term, error.unless(lambda value: value > 0))
        values.append(term)
    if INVALID in values:
        return INVALID
    if isinstance(chosen, Action):
        number = scope.world.actions.index(chosen)
        routine = scope.routine_of(chosen) if chosen.module else None
        return Request(Sort.ACTION, chosen, tuple(values), number, routine)
    if isinstance(chosen.type, Group):
        return scope.nested(node, Set(chosen.type, chosen, Candidate(PLAIN), (), tuple(values)))
    if chosen.type is Sort.POINT:
        return cell(Ask(PLAIN, chosen, tuple(values)))
    return Ask(chosen.type, chosen, tuple(values))


def takes(parameters: Mapping[str, Type], terms: Sequence[Term]) -> bool:
    """Whether the terms fit. Numbers are not compared, as a bare 0 fits any dimension."""
    pairs = zip(parameters.values(), terms, strict=True)
    return all(fits(term.type, type) for type, term in pairs if isinstance(type, Sort))


def argument(scope: Scope, given: syntax.Expr, parameter: Parameter, user: str) -> Term:
    """An argument of a primitive or a controller. A constant must be one of its type's values."""
    term, domain = scope.infer(given), parameter.domain
    if parameter.type is Sort.POINT and term.type in UNIT_SORTS:
        term = as_pair(scope, given, term)
    term = expect(scope, given, term, parameter.type, f"`{user}`")
    if term is INVALID or domain is None:
        return term
    if isinstance(domain.values, Cells):
        point = scope.report and scope.terrain and fixed_point(scope, given, term)
        return INVALID if point and not open_cell_at(scope, given, point) else term

    def objection(value: Fraction | int) -> errors.Error | None:
        allowed = domain.allows(value)
        return None if allowed else errors.OutsideDomain(parameter.name, str(domain), user)

    return vetted(scope, given, term, objection)


def literal_value(scope: Scope, at: syntax.Expr, term: Term, domain: Domain) -> Fraction | None:
    """What a genome holds for an argument that has passed the checker, if it is a constant."""
    if not isinstance(domain.values, Cells):
        return term.value if isinstance(term, Constant) else None
    point = fixed_point(scope, at, term)
    return Fraction(cell_number(int(point[0]), int(point[1]))) if point else None


def expand(scope: Scope, node: syntax.Call, definition: Definition) -> Term:
    """The body of a primitive, with the arguments in place of its parameters.

    A `value` that is a number is called instead.
    """
    name, parameters = node.function.text, definition.parameters
    if not has_parameters(scope, node, (each.name for each in parameters), bare=True):
        return INVALID
    pairs = zip(node.arguments, parameters, strict=True)
    values = tuple([argument(scope, given, parameter, name) for given, parameter in pairs])
    if INVALID in values or not has_room(scope, node, definition):
        return INVALID
    # Each call of a primitive that draws makes its own draws, so it shares no term with another.
    # Nor does a set, as its queries may be inside one another.
    is_shared = not draws(definition.body) and not isinstance(definition.body, Set)
    if isinstance(type := definition.body.type, Number):
        if not is_shared or values not in definition.expansions:
            inputs = [as_pair(scope, node, v) if v.type is Sort.POINT else v for v in values]
            definition.expansions[values] = Invoke(type, routine_for(scope, definition), (*inputs,))
        return definition.expansions[values]
    if isinstance(body := definition.body, Set) and not values and is_worth_listing(scope, body):
        return Set(body.type, listing(definition, body), Candidate(body.candidate.type))
    if is_shared and not values:
        return definition.body
    if not is_shared or values not in definition.expansions:
        given = {each.name: value for each, value in zip(parameters, values, strict=True)}
        # The body is checked already. It stays quiet, as an argument may make a divisor 0.
        body = definition.infer(scope.seen_by(scope.viewer, given).quiet())
        definition.expansions[values] = declared_as(definition.body.type, body)
    # An argument is drawn once, however often the body reads it.
    return after(scope, node, filter(draws, values), definition.expansions[values])


def is_worth_listing(scope: Scope, members: Set) -> bool:
    is_filtered = isinstance(members.source, str) and bool(members.tests)
    return scope.world.has_memos and is_filtered and not draws(members)


def listing(definition: Definition, members: Set) -> Routine:
    """Its answers are kept, so a named set is searched for once, however often it is visited."""
    if None not in definition.routines:
        last, each = Local(members.candidate.type), members.candidate
        later = evolve(members, tests=(Operation(Sort.BOOL, ">", (each, last)), *members.tests))
        definition.routines[None] = Routine((last,), Query(PLAIN, "lowest", later, each))
    return definition.routines[None]


def after(scope: Scope, at: syntax.Syntax, named: Iterable[Term], body: Term) -> Term:
    """`body`, once the `named` terms are worked out."""
    first = [
        part
        for value in named
        for part in (coordinates(scope, at, value) if value.type is Sort.POINT else (value,))
        if not isinstance(part, Constant)
    ]
    return bound(first, body)


def declared_as(type: Type, term: Term) -> Term:
    return term if term.type == type or term is INVALID else Operation(type, "same", (term,))


def has_room(scope: Scope, node: syntax.Call, definition: Definition) -> bool:
    tally, size = scope.tally, definition.size
    is_called = isinstance(definition.body.type, Number)
    tally.nodes += (size.nodes - 1) * (not is_called)
    tally.called_nodes += size.called_nodes + size.nodes * is_called
    is_long = tally.nodes > MAX_EXPRESSION_NODES + len(node.arguments) * (scope.query_depth == 0)
    if is_long or tally.called_nodes > MAX_CALLED_NODES:
        if not tally.is_reported:
            limit = MAX_EXPRESSION_NODES if is_long else MAX_CALLED_NODES
            scope.error(node, errors.ExpandsTooFar(node.function.text, limit))
        tally.is_reported = True
        return False
    # Without arguments or a draw it is the same for each candidate, so it is worked out outside.
    is_repeated = node.arguments or draws(definition.body) or isinstance(definition.body, Set)
    depth = scope.query_depth + size.query_depth if is_repeated else 0
    tally.query_depth = max(tally.query_depth, depth)
    if depth > MAX_QUERY_DEPTH:
        scope.error(node, errors.QueriesTooDeep(MAX_QUERY_DEPTH))
    return depth <= MAX_QUERY_DEPTH
