"""Calls of built-in functions, of a world's functions and actions, and of primitives."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction

from attrs import evolve, frozen

from warlang.compiler.check.attributes import coordinates, is_place, read_named
from warlang.compiler.check.context import Definition
from warlang.compiler.check.names import BROKEN, PRIMITIVE_KINDS
from warlang.compiler.check.operators import alike, expect, expect_number, operation
from warlang.compiler.check.scope import Scope, Tally
from warlang.compiler.genetics.productions import Cells, Domain, Parameter, cell_number
from warlang.compiler.limits import MAX_EXPRESSION_NODES, MAX_QUERY_DEPTH
from warlang.compiler.terms import (
    INVALID,
    ME,
    Argument,
    Ask,
    Constant,
    Operation,
    Query,
    Request,
    Term,
    Units,
    truth,
)
from warlang.compiler.wording import describe, plural, show, with_article
from warlang.grammar import syntax
from warlang.runtime.worlds.types import PLAIN, Group, Sort, Type, fits
from warlang.runtime.worlds.vocabulary import Action, Vocabulary


@frozen
class Builtin:
    check: Callable[[Scope, syntax.Call], Term]
    usage: str
    counts: range  # of arguments
    doc: str


def function_names(world: Vocabulary) -> list[str]:
    return [*BUILTINS, *(each.name for each in world.functions), *(a.name for a in world.actions)]


def call(scope: Scope, node: syntax.Call) -> Term:
    context, name = scope.context, node.function.text
    if builtin := BUILTINS.get(name):
        has_count = has_arguments(scope, node, builtin.counts, builtin.usage)
        return builtin.check(scope, node) if has_count else INVALID
    if actions := [each for each in context.world.actions if each.name == name]:
        return request(scope, node, actions)
    for function in context.world.functions:
        if function.name == name:
            values = arguments(scope, node, function.parameters)
            is_valid = values is not None and scope.needs_me(node.function, f"`{name}`")
            return (
                Ask(function.type, function, values) if values is not None and is_valid else INVALID
            )
    symbol = context.symbols.get(name)
    if symbol is None and name not in scope.parameters:
        primitives = [each for kind in PRIMITIVE_KINDS for each in context.names(kind)]
        context.unknown(node.function, "name", [*function_names(context.world), *primitives])
    elif symbol is None or symbol.kind not in (*PRIMITIVE_KINDS, BROKEN):
        kind = with_article(symbol.kind if symbol else "parameter")
        context.error(node.function, f"`{name}` is {kind}, so it cannot be called here")
    elif symbol.kind != BROKEN and not scope.needs_me(node.function, f"the {symbol.kind} `{name}`"):
        pass
    elif name not in context.definitions:
        context.consequence()
    else:
        return expand(scope, node, context.definitions[name])
    return INVALID


def has_arguments(scope: Scope, node: syntax.Call, counts: range, usage: str) -> bool:
    given = len(node.arguments)
    if given not in counts:
        bound = "" if len(counts) == 1 else "at least " if given < counts[0] else "at most "
        wanted = plural(counts[0] if given < counts[0] else counts[-1], "argument")
        message = f"`{node.function.text}` takes {bound}{wanted}, but has {given}"
        scope.context.error(node, message, f"write `{usage}`")
    return given in counts


def has_parameters(scope: Scope, node: syntax.Call, names: Iterable[str], bare: bool) -> bool:
    listed = list(names)
    usage = node.function.text + (f"({', '.join(listed)})" if listed or not bare else "")
    return has_arguments(scope, node, range(len(listed), len(listed) + 1), usage)


def arguments(
    scope: Scope, node: syntax.Call, wanted: Mapping[str, Type], first: Term | None = None
) -> tuple[Term, ...] | None:
    """The arguments of a world's function or action. The `first` may be inferred already."""
    if not has_parameters(scope, node, wanted, bare=False):
        return None
    values = []
    for index, (given, type) in enumerate(zip(node.arguments, wanted.values(), strict=True)):
        term = first if first and index == 0 else scope.infer(given)
        if type is Sort.POINT and is_place(term):
            term = Operation(Sort.POINT, "pair", coordinates(scope, given, term))
        values.append(expect(scope.context, given, term, type, f"`{node.function.text}`"))
    return None if INVALID in values else tuple(values)


def request(scope: Scope, node: syntax.Call, overloads: list[Action]) -> Term:
    if not scope.needs_me(node.function, f"`{node.function.text}`"):
        return INVALID
    action, first = overloads[0], None
    if node.arguments and len(overloads) > 1:
        first = scope.infer(node.arguments[0])
        types = [next(iter(each.parameters.values())) for each in overloads]
        fitting = [
            each for each, type in zip(overloads, types, strict=True) if fits(first.type, type)
        ]
        action = (fitting or overloads)[0]
    values = arguments(scope, node, action.parameters, first)
    if values is None:
        return INVALID
    for name, given, value in zip(action.parameters, node.arguments, values, strict=True):
        if name in action.positive and isinstance(value, Constant) and value.value <= 0:
            scope.context.error(given, f"the {name} of `{action.name}` must be more than 0")
    return Request(Sort.ACTION, action, values)


def argument(scope: Scope, given: syntax.Expr, parameter: Parameter, user: str) -> Term:
    """An argument of a primitive or a controller. A constant must be one of its type's values."""
    term = expect(scope.context, given, scope.infer(given), parameter.type, f"`{user}`")
    domain = parameter.domain
    if domain and isinstance(domain.values, Cells):
        check_cell(scope, given, term)
    elif domain and isinstance(term, Constant) and not domain.allows(term.value):
        scope.context.error(
            given,
            f"this is outside the values of `{parameter.name}`, which are `{domain}`",
            f"choose one of those, or widen the type in the declaration of `{user}`",
        )
    return term


def fixed_point(scope: Scope, at: syntax.Expr, term: Term) -> tuple[Fraction, Fraction] | None:
    if term.type is not Sort.POINT:
        return None
    x, y = coordinates(scope, at, term)
    return (x.value, y.value) if isinstance(x, Constant) and isinstance(y, Constant) else None


def check_cell(scope: Scope, at: syntax.Expr, term: Term) -> None:
    point, terrain = fixed_point(scope, at, term), scope.context.terrain
    if point is None or terrain is None:
        return
    x, y = point
    is_on_map = 0 <= x < terrain.width and 0 <= y < terrain.height
    if x.denominator != 1 or y.denominator != 1 or not is_on_map:
        scope.context.error(at, f"({show(x)}, {show(y)}) is off the map")
    elif terrain.walls[int(y * terrain.width + x)]:
        scope.context.error(at, f"({show(x)}, {show(y)}) is a wall")


def literal_value(scope: Scope, at: syntax.Expr, term: Term, domain: Domain) -> Fraction | None:
    """What a genome holds for this argument, if it is a constant."""
    if not isinstance(domain.values, Cells):
        return term.value if isinstance(term, Constant) else None
    point = fixed_point(scope, at, term)
    return point and Fraction(cell_number(int(point[0]), int(point[1])))


def passed(parameter: Parameter, index: int) -> Term:
    """A parameter, as the body of its primitive or controller sees it."""
    if parameter.domain and isinstance(parameter.domain.values, Cells):
        number = (Argument(PLAIN, index),)
        x, y = Operation(PLAIN, "cell_x", number), Operation(PLAIN, "cell_y", number)
        return Operation(Sort.POINT, "pair", (x, y))
    return Argument(parameter.type, index)


def expand(scope: Scope, node: syntax.Call, definition: Definition) -> Term:
    """The body of a primitive, with the arguments in place of its parameters."""
    context, name, parameters = scope.context, node.function.text, definition.parameters
    if not has_parameters(scope, node, (each.name for each in parameters), bare=True):
        return INVALID
    pairs = zip(node.arguments, parameters, strict=True)
    values = tuple([argument(scope, given, parameter, name) for given, parameter in pairs])
    if INVALID in values or not has_room(scope, node, definition):
        return INVALID
    if not values:
        return definition.body
    if (name, values) not in context.expansions:
        bound = {each.name: value for each, value in zip(parameters, values, strict=True)}
        inner = evolve(scope, parameters=bound, candidate=None, query_depth=0, tally=Tally())
        # The body has passed with any arguments. That these make a divisor 0 is no mistake.
        with context.quietly():
            body = inner.infer(definition.declaration.body)
        context.expansions[name, values] = declared_as(definition.body.type, body)
    return context.expansions[name, values]


def declared_as(type: Type, term: Term) -> Term:
    return term if term.type == type else Operation(type, "same", (term,))


def has_room(scope: Scope, node: syntax.Call, definition: Definition) -> bool:
    tally = scope.tally
    was_within = tally.nodes <= MAX_EXPRESSION_NODES
    tally.nodes += definition.nodes - 1
    if tally.nodes > MAX_EXPRESSION_NODES + len(node.arguments) * (scope.query_depth == 0):
        if was_within:
            scope.context.error(
                node,
                f"with `{node.function.text}` written out, "
                f"this expression has more than {MAX_EXPRESSION_NODES:,} parts",
                "that is the limit, so shorten it",
            )
        return False
    # Without arguments it cannot depend on a candidate, so it is worked out once, outside.
    depth = scope.query_depth + definition.query_depth if node.arguments else 0
    tally.query_depth = max(tally.query_depth, depth)
    if depth > MAX_QUERY_DEPTH:
        too_many_queries(scope, node)
    return depth <= MAX_QUERY_DEPTH


def too_many_queries(scope: Scope, at: syntax.Syntax) -> None:
    scope.context.error(
        at,
        f"more than {MAX_QUERY_DEPTH} set queries are inside one another",
        "each multiplies the cost of a decision; move one into a primitive without parameters",
    )


def expect_units(scope: Scope, node: syntax.Expr, user: str) -> Units | None:
    term = scope.infer(node)
    if not isinstance(term, Units) and term is not INVALID:
        examples = "`enemies` and `allies`" if scope.viewer == "unit" else "sides and roles"
        message = f"{user} needs a set of units, but this is {describe(term.type)}"
        scope.context.error(node, message, f"{examples} are sets")
    return term if isinstance(term, Units) else None


def query(scope: Scope, node: syntax.Call) -> Term:
    name = node.function.text
    units = expect_units(scope, node.arguments[0], f"`{name}`")
    if units is None:
        return INVALID
    if name == "any":
        return Query(Sort.BOOL, "any", units, truth(True))
    value: Term = Constant(PLAIN, Fraction(1))
    if name in ("closest", "hp"):
        if name == "closest" and not scope.needs_me(node.function, "`closest`"):
            return INVALID
        value = read_named(scope, node, "distance" if name == "closest" else "hp", units.candidate)
    elif name != "count":
        value = scope.looking_at(units.candidate).infer(node.arguments[1])
        value = expect_number(scope.context, node.arguments[1], value, f"`{name}`")
    if value is INVALID:
        return INVALID
    if name in ("count", "sum", "hp"):
        return Query(value.type, "sum", units, value)
    assert isinstance(units.type, Group)
    return Query(units.type.member, "highest" if name == "highest" else "lowest", units, value)


def arithmetic(scope: Scope, node: syntax.Call) -> Term:
    name, context = node.function.text, scope.context
    result, *others = [
        expect_number(context, given, scope.infer(given), f"`{name}`") for given in node.arguments
    ]
    for given, other in zip(node.arguments[1:], others, strict=True):
        result, other = alike(context, (node.arguments[0], given), result, other, f"`{name}`")
        result = (
            INVALID if INVALID in (result, other) else operation(result.type, name, result, other)
        )
    return result if others or result is INVALID else operation(result.type, name, result)


def exists(scope: Scope, node: syntax.Call) -> Term:
    given = node.arguments[0]
    target = expect(scope.context, given, scope.infer(given), Sort.UNIT, "`exists`")
    return target if target is INVALID else Operation(Sort.BOOL, "exists", (target,))


def distance(scope: Scope, node: syntax.Call) -> Term:
    places = []
    for given in node.arguments:
        term = scope.infer(given)
        places.append(
            term if is_place(term) else expect(scope.context, given, term, Sort.UNIT, "`distance`")
        )
    if len(places) == 1:
        has_origin = scope.candidate or scope.needs_me(node, "`distance` with one argument")
        places.append((scope.candidate or ME) if has_origin else INVALID)
    if INVALID in places:
        return INVALID
    ends = (*coordinates(scope, node, places[0]), *coordinates(scope, node, places[1]))
    return Operation(scope.context.world.length, "distance", ends)


def about_side(scope: Scope, node: syntax.Call) -> Term:
    context, name, given = scope.context, node.function.text, node.arguments[0]
    if not scope.needs_referee(node.function, f"`{name}`"):
        return INVALID
    if not isinstance(given, syntax.Name):
        context.error(given, f"`{name}` needs the name of a side")
        return INVALID
    symbol = context.find(given, "side") if name == "won" else context.find(given, "side", "role")
    if symbol is None:
        return INVALID
    if name == "won":
        return Operation(Sort.BOOL, "won", (Constant(PLAIN, Fraction(symbol.index)),))
    total = sum(
        each.hp for each in context.placements if getattr(each, symbol.kind) == symbol.index
    )
    return Constant(PLAIN, Fraction(total))


def only_in_place(scope: Scope, node: syntax.Call) -> Term:
    hint = "on a map, `place ... in Region` draws cells" if scope.context.world.has_map else None
    scope.context.error(node, f"`{node.function.text}` cannot be used here", hint)
    return INVALID


ONE, TWO, MANY = range(1, 2), range(2, 3), range(2, MAX_EXPRESSION_NODES)

BUILTINS = {
    "any": Builtin(query, "any(set)", ONE, "whether the set has a unit"),
    "count": Builtin(query, "count(set)", ONE, "how many units the set has"),
    "sum": Builtin(query, "sum(set, value)", TWO, "the total of a value over the set"),
    "hp": Builtin(query, "hp(set)", ONE, "the hit points that the set has left"),
    "closest": Builtin(query, "closest(set)", ONE, "the unit at the least `distance` from `me`"),
    "lowest": Builtin(query, "lowest(set, value)", TWO, "the unit with the least value"),
    "highest": Builtin(query, "highest(set, value)", TWO, "the unit with the greatest value"),
    "exists": Builtin(exists, "exists(target)", ONE, "whether the target is not absent"),
    "distance": Builtin(
        distance,
        "distance(a, b)",
        range(1, 3),
        "between two units or points; with one, from the candidate, or else from `me`",
    ),
    "min": Builtin(arithmetic, "min(a, b)", MANY, "the least of two or more numbers"),
    "max": Builtin(arithmetic, "max(a, b)", MANY, "the greatest of two or more numbers"),
    "abs": Builtin(arithmetic, "abs(a)", ONE, "the number without its sign"),
    "start_hp": Builtin(
        about_side, "start_hp(side)", ONE, "the first hit points of a side or role, with arrivals"
    ),
    "won": Builtin(about_side, "won(side)", ONE, "whether the side has won"),
    "random": Builtin(
        only_in_place, "random(low..high)", ONE, "in a `place` line without a map: drawn each game"
    ),
    "polar": Builtin(
        only_in_place,
        "polar(point, radius, angle)",
        range(3, 4),
        "in a `place` line without a map: a position round a point",
    ),
}
