"""The functions that the language has in every world."""

from collections.abc import Callable
from fractions import Fraction

from attrs import frozen

from warlang.compiler.check import errors
from warlang.compiler.check.names import NameKind
from warlang.compiler.check.scope import Scope, Viewer
from warlang.compiler.check.terms.attributes import as_pair, between, is_place, read_named
from warlang.compiler.check.terms.operators import (
    alike,
    expect,
    expect_number,
    number,
    operation,
    typed,
)
from warlang.compiler.check.terms.varying import vetted
from warlang.compiler.terms import (
    INVALID,
    ME,
    WATCHING,
    Ask,
    Candidate,
    Constant,
    Invoke,
    Local,
    Operation,
    Query,
    Set,
    Term,
    cell,
    truth,
    within,
)
from warlang.grammar import syntax
from warlang.grammar.limits import MAX_EXPRESSION_NODES
from warlang.runtime.worlds.ranges import Varying
from warlang.runtime.worlds.setup import CIVILIAN
from warlang.runtime.worlds.types import PLAIN, Number, Sort
from warlang.runtime.worlds.vocabulary import START_HP, Vocabulary


@frozen
class Builtin:
    check: Callable[[Scope, syntax.Call], Term]
    usage: str
    counts: range  # of arguments
    doc: str
    # Whether no primitive may take its name. Reserving a new name would break users' files.
    is_reserved: bool = False


def function_names(world: Vocabulary) -> list[str]:
    return [*BUILTINS, *(each.name for each in world.functions), *(a.name for a in world.actions)]


def set_or_value(scope: Scope, node: syntax.Expr) -> Term:
    """The term for what stands where a set may, and so may give the set's candidate a name."""
    if not (isinstance(node, syntax.In) and (name := syntax.candidate_name(node))):
        return scope.infer(node)
    members = as_set(scope, node.region, scope.infer(node.region), f"`{name.text} in`")
    return members if members and scope.is_free(name) else INVALID


def as_set(
    scope: Scope, node: syntax.Expr, term: Term, user: str, takes_cells: bool = True
) -> Set | None:
    if isinstance(term, Set) and (takes_cells or term.member.type is not Sort.POINT):
        return term
    if term is not INVALID:
        examples = "`enemies` and `allies`" if scope.viewer is Viewer.UNIT else "sides and roles"
        scope.error(node, errors.NotASet(user, term.type, examples))
    return None


def query(scope: Scope, node: syntax.Call) -> Term:
    name, given = node.function.text, node.arguments[0]
    members = as_set(scope, given, set_or_value(scope, given), f"`{name}`")
    if members is None:
        return INVALID
    if name == "any":
        return Query(Sort.BOOL, "any", members, truth(True))
    value: Term = Constant(PLAIN, Fraction(1))
    if name in ("closest", "hp"):
        if name == "closest" and not scope.needs_me(node.function, "`closest`"):
            return INVALID
        value = read_named(scope, node, "distance" if name == "closest" else "hp", members.member)
    elif name != "count":
        value = number(scope.looking_at(members, given), node.arguments[1], f"`{name}`")
    if value is INVALID:
        return INVALID
    if name in ("count", "sum", "hp"):
        return Query(value.type, "sum", members, value)
    best = Query(
        members.candidate.type, "highest" if name == "highest" else "lowest", members, value
    )
    return cell(best) if members.member.type is Sort.POINT else best


def extreme(scope: Scope, node: syntax.Call) -> Term:
    """`min` or `max` of some numbers, the first of which may be a value over a set."""
    name, user = node.function.text, f"`{node.function.text}`"
    given, *others = node.arguments
    result = set_or_value(scope, given)
    if isinstance(result, Set):
        inside, given = scope.looking_at(result, given), others.pop(0)
        if (value := number(inside, given, user)) is INVALID:
            return INVALID
        result = Query(value.type, "least" if name == "min" else "greatest", result, value)
        if others:
            result = Operation(value.type, "over_any", (result,))
    elif result is INVALID and (isinstance(given, syntax.Where) or syntax.candidate_name(given)):
        return INVALID
    result = expect_number(scope, given, result, user)
    for each in others:
        result, other = alike(scope, (given, each), result, number(scope, each, user), user)
        result = operation(result.type, name, result, other)
    return result


def arithmetic(scope: Scope, node: syntax.Call) -> Term:
    name, given = node.function.text, node.arguments[0]
    term = (
        number(scope, given, "`abs`") if name == "abs" else typed(scope, given, PLAIN, f"`{name}`")
    )
    return operation(term.type, name, term)


def exists(scope: Scope, node: syntax.Call) -> Term:
    term = scope.infer(given := node.arguments[0])
    if term.type is Sort.POINT:
        term = as_pair(scope, given, term)
    elif not isinstance(term.type, Number):
        term = expect(scope, given, term, Sort.UNIT, "`exists`")
    return operation(Sort.BOOL, "exists", term)


def distance(scope: Scope, node: syntax.Call) -> Term:
    places = []
    for given in node.arguments:
        term = scope.infer(given)
        places.append(
            term if is_place(term) else expect(scope, given, term, Sort.UNIT, "`distance`")
        )
    if len(places) == 1:
        has_origin = scope.candidate or scope.needs_me(node, "`distance` with one argument")
        places.append((scope.candidate or ME) if has_origin else INVALID)
    return INVALID if INVALID in places else between(scope, node, *places)


def about_side(scope: Scope, node: syntax.Call) -> Term:
    name, given = node.function.text, node.arguments[0]
    if not scope.needs_referee(node.function, f"`{name}`"):
        return INVALID
    if not isinstance(given, syntax.Name):
        return scope.invalid(given, errors.Needs(name, "the name of a side"))
    if (name, given.text) == ("start_hp", "neutrals") and given.text not in scope.names.symbols:
        return Ask(PLAIN, START_HP, tuple(Constant(PLAIN, Fraction(n)) for n in (CIVILIAN, -1)))
    symbol = scope.find(given, NameKind.SIDE, *[NameKind.ROLE] * (name != "won"))
    if symbol is None:
        return INVALID
    if name == "won":
        return won(symbol.index)
    if any(each.headcount or isinstance(each.hp, Varying) for each in scope.placements):
        indices = [
            symbol.index if symbol.kind is kind else -1 for kind in (NameKind.SIDE, NameKind.ROLE)
        ]
        whose = tuple(Constant(PLAIN, Fraction(index)) for index in indices)
        return Ask(PLAIN, START_HP, whose)
    total = sum(each.hp for each in scope.placements if getattr(each, symbol.kind) == symbol.index)
    # Placements are missing after a mistake, so this is no constant that could be a zero divisor.
    return Operation(PLAIN, "same", (Constant(PLAIN, Fraction(total)),))


def won(side: int) -> Term:
    return Operation(Sort.BOOL, "won", (Constant(PLAIN, Fraction(side)),))


def watch(scope: Scope, node: syntax.Call) -> Term:
    name, given = node.function.text, node.arguments[0]
    if scope.viewer is not Viewer.FITNESS:
        scope.infer(given)  # Its mistakes tell whether a `value` is meant for the referee.
        return scope.invalid(node.function, errors.NeedsWholeGame(name))
    if name in ("mean", "peak"):
        type = (value := number(scope, given, f"`{name}`")).type
    else:
        value = typed(scope, given, Sort.BOOL, f"`{name}`")
        type = Sort.BOOL if name == "ever" else scope.world.time
    if part := unwatchable_part(value):
        return scope.invalid(given, errors.Unwatchable(name, part))
    return value if value is INVALID else Operation(type, name, (value,))


def unwatchable_part(value: Term) -> str | None:
    found = list(within([value]))
    own = {each.candidate for each in found if isinstance(each, Set)}
    routines = [each.routine for each in found if isinstance(each, Invoke)]
    own_inputs = set(within(each for routine in routines for each in routine.inputs))
    for term in found:
        if isinstance(term, Operation) and term.operator in ("won", *WATCHING):
            return f"`{term.operator}`"
        if isinstance(term, Candidate) and term not in own:
            return "the candidate of a query round it"
        if isinstance(term, Local) and term not in own_inputs:
            return "a parameter"
    return None


def chance(scope: Scope, node: syntax.Call) -> Term:
    given = node.arguments[0]
    if scope.is_referee:
        return scope.invalid(node.function, errors.RefereeDraws())
    if not scope.needs_game(node.function, "`chance`"):
        return INVALID
    probability = typed(scope, given, PLAIN, "`chance`")
    objection = errors.NotAProbability().unless(lambda value: 0 <= value <= 1)
    probability = vetted(scope, given, probability, objection)
    return operation(Sort.BOOL, "chance", probability)


def only_in_place(scope: Scope, node: syntax.Call) -> Term:
    return scope.invalid(node, errors.OnlyInPlace(node.function.text, scope.world.has_map))


ONE, TWO, MANY = range(1, 2), range(2, 3), range(2, MAX_EXPRESSION_NODES)
OF_SEVERAL = "of two or more numbers; the first two may instead be a set and a value over it"


def core(
    check: Callable[[Scope, syntax.Call], Term], usage: str, counts: range, doc: str
) -> Builtin:
    """The compiler writes calls of these itself, so their names are reserved."""
    return Builtin(check, usage, counts, doc, is_reserved=True)


BUILTINS = {
    "any": core(query, "any(set)", ONE, "whether the set has a member"),
    "count": core(query, "count(set)", ONE, "how many members the set has"),
    "sum": core(query, "sum(set, value)", TWO, "the total of a value over the set"),
    "hp": core(query, "hp(set)", ONE, "the hit points that the set has left"),
    "closest": core(query, "closest(set)", ONE, "the member at the least `distance` from `me`"),
    "lowest": core(query, "lowest(set, value)", TWO, "the member with the least value"),
    "highest": core(query, "highest(set, value)", TWO, "the member with the greatest value"),
    "exists": core(exists, "exists(target)", ONE, "whether a unit, cell or number is there"),
    "distance": core(
        distance,
        "distance(a, b)",
        range(1, 3),
        "between two units or points; with one, from the candidate, or else from `me`",
    ),
    "min": core(extreme, "min(a, b)", MANY, f"the least {OF_SEVERAL}"),
    "max": core(extreme, "max(a, b)", MANY, f"the greatest {OF_SEVERAL}"),
    "abs": core(arithmetic, "abs(a)", ONE, "the number without its sign"),
    "ceil": Builtin(arithmetic, "ceil(a)", ONE, "the plain number, rounded up"),
    "floor": Builtin(arithmetic, "floor(a)", ONE, "the plain number, rounded down"),
    "sqrt": Builtin(arithmetic, "sqrt(a)", ONE, "the square root of a plain number, or 0 below 0"),
    "start_hp": core(
        about_side, "start_hp(side)", ONE, "the first hit points of a side or role, with arrivals"
    ),
    "won": core(about_side, "won(side)", ONE, "whether the side has won"),
    "ever": Builtin(watch, "ever(condition)", ONE, "whether it held at any time in the game"),
    "first_time": Builtin(
        watch, "first_time(condition)", ONE, "when it first held in the game, or else `limit`"
    ),
    "mean": Builtin(watch, "mean(value)", ONE, "its mean over the time that the game lasted"),
    "peak": Builtin(watch, "peak(value)", ONE, "the greatest that it was in the game"),
    "chance": Builtin(
        chance, "chance(probability)", ONE, "true so often, and drawn anew each time"
    ),
    "random": core(only_in_place, "random(low..high)", ONE, "in a `place` line: drawn each game"),
    "polar": core(
        only_in_place,
        "polar(point, radius, angle)",
        range(3, 4),
        "in a `place` line without a map: a position round a point",
    ),
}
