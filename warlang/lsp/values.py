"""The names that can begin an expression at a place, by the types that the checker gives them."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise, takewhile
from operator import is_not

from attrs import evolve

from warlang.compiler.check.files.rewriting import substitute
from warlang.compiler.check.names import NameKind, local_after, set_in
from warlang.compiler.check.scope import Scope, Tally, Viewer
from warlang.compiler.check.terms.builtins import BUILTINS, set_or_value
from warlang.compiler.check.terms.parameters import Signature, signature_of
from warlang.compiler.terms import Set
from warlang.grammar import syntax
from warlang.grammar.parser import parse_expression
from warlang.grammar.source import Source
from warlang.lsp import entries
from warlang.lsp.cursor import Path
from warlang.lsp.entries import VALUE_DOCS, Entry
from warlang.runtime.worlds.types import PLAIN, UNIT_SORTS, Group, Number, Sort, Type, fits

PICKERS = ("closest", "lowest", "highest")
LEAF = (Sort.BOOL, Sort.ACTION)
MEMBERS = (*UNIT_SORTS, Sort.POINT)
UNITS = Group(Sort.UNIT)
ANY_SET = (UNITS, Group(Sort.POINT))


def scope_at(scope: Scope, path: Path) -> Scope:
    scope = scope.seen_by(_viewer(path), _signature(scope, path[0]).terms)
    for node in _locals(path):
        term = scope.infer(node.value if isinstance(node, syntax.Let) else node.members)
        scope = scope.with_local(node.name, term.member if isinstance(term, Set) else term)
    for written in _sets(path):
        if isinstance(members := set_or_value(scope, written), Set):
            scope = scope.looking_at(members, written)
    return scope


def _locals(path: Path) -> Iterator[syntax.Let | syntax.For]:
    """What gives the names of a block that can be seen at the end of the path."""
    for parent, child in pairwise(path):
        for earlier in takewhile(partial(is_not, child), syntax.children(parent)):
            if local := local_after(parent, earlier):
                yield local


def _sets(path: Path) -> Iterator[syntax.Expr]:
    """What may be the sets whose candidates the end of the path is about, outermost first."""
    for parent, child in pairwise(path):
        match parent:
            case syntax.Where(_, value) | syntax.Call(_, (_, value, *_)) if value is child:
                yield from filter(None, [set_in(parent)])


def _candidates(path: Path) -> Iterator[Entry]:
    for members in (*_sets(path), *(n for n in path[-2:-1] if _names_candidate(path, n))):
        while isinstance(members, syntax.Where):
            members = members.members
        if isinstance(members, syntax.In) and syntax.candidate_name(members):
            yield entries.local(members)


def _names_candidate(path: Path, node: syntax.Syntax) -> bool:
    """Whether it is the `foe in enemies` of a query, and not a test for a region."""
    is_set = any(set_in(each) is node for each in path)
    return is_set and syntax.candidate_name(node) is not None


def _signature(scope: Scope, node: syntax.Syntax) -> Signature:
    return signature_of(scope, getattr(node, "parameters", ()))


def _viewer(path: Path) -> Viewer:
    for parent, child in pairwise(path):
        match parent:
            case syntax.Win(_, value) | syntax.Property(syntax.Name("reward"), value):
                return Viewer.REFEREE if value is child else Viewer.COMPILER
            case syntax.Measure(_, value) | syntax.Property(syntax.Name("fitness"), value):
                return Viewer.FITNESS if value is child else Viewer.COMPILER
            case syntax.Repeat(number) | syntax.Timer(number) | syntax.Parameter(_, number) if (
                number is child
            ):
                return Viewer.COMPILER
            case syntax.Rule() if child is parent.priority or child is parent.weight:
                return Viewer.COMPILER
    decides = syntax.Primitive | syntax.Tree | syntax.Rules | syntax.Alias
    decides |= syntax.Ability | syntax.Trigger | syntax.Timer
    is_argument = any(
        isinstance(node, syntax.Control | syntax.Reflex | syntax.Listing) for node in path
    )
    return Viewer.UNIT if isinstance(path[0], decides) or is_argument else Viewer.COMPILER


def in_scope(scope: Scope, path: Path) -> Iterator[Entry]:
    """Every name that an expression could use here, the innermost meaning of each first."""
    yield from reversed(list(_candidates(path)))
    yield from map(entries.local, _locals(path))
    yield from (entries.parameter(each) for each in getattr(path[0], "parameters", ()))
    if scope.candidate:
        yield from entries.attributes(scope)
    yield from (entries.declared(symbol) for symbol in scope.names.symbols.values())
    yield from (Entry(name, "value", name, doc) for name, doc in VALUE_DOCS.items())
    yield from entries.functions(scope)


def wanted_at(scope: Scope, path: Path) -> tuple[Type, ...]:
    """The types that the last node of the path may have. With none, it may have any."""
    *_, parent, node = path
    match parent:
        case syntax.Call(function, arguments):
            index = next((n for n, each in enumerate(arguments) if each is node), None)
            if index is None:
                return wanted_at(scope, path[:-1])
            if function.text in PICKERS and index == 0:
                sorts = [each for each in wanted_at(scope, path[:-1]) if each in MEMBERS]
                return tuple(map(Group, sorts)) or ANY_SET
            if function.text in ("min", "max") and index == 0:
                return (PLAIN, *ANY_SET)
            return _argument(scope, function.text, index)
        case syntax.Conditional() if parent.condition is not node:
            return wanted_at(scope, path[:-1])
        case syntax.Working() if parent.result is node:
            return wanted_at(scope, path[:-1])
        case syntax.In() if parent.region is node and _names_candidate(path, parent):
            return ANY_SET
        case syntax.Primitive("action"):
            return (Sort.ACTION,)
        case syntax.Primitive("target", result=result):
            return tuple(s for s in UNIT_SORTS if result is None or result.text == s.value)
        case syntax.Rule() if any(each is node for each in parent.actions):
            return (Sort.ACTION,)
        case syntax.Repeat() if parent.count is node:
            return (PLAIN,)
        case syntax.Until() if parent.test is node:
            return (Sort.BOOL,)
        case (
            syntax.Tree()
            | syntax.Composite()
            | syntax.Inverter()
            | syntax.Repeat()
            | syntax.Until()
        ):
            return LEAF
        case syntax.For() if parent.members is node:
            return (UNITS,)
        case syntax.Assignment() if parent.subject is node:
            return (Sort.UNIT,)
        case syntax.In() if parent.region is node:
            return (Sort.REGION,)
        case syntax.Place() if parent.where is node:
            return (Sort.POINT,)
        case syntax.Unary("-") | syntax.Binary("+" | "-" | "*" | "/" | "<" | "<=" | ">" | ">="):
            return (PLAIN,)
        case syntax.Timer() if parent.period is node:
            return (PLAIN,)
        case syntax.Limit() | syntax.Pair() | syntax.Range():
            return (PLAIN,)
    return ()


def _argument(scope: Scope, function: str, index: int) -> tuple[Type, ...]:
    if function in BUILTINS:
        names = [each.span.text for each in _usage(function).arguments]
        meaning = names[min(index, len(names) - 1)]
        if function == "distance":
            return (Sort.UNIT, Sort.POINT)
        known: dict[str, tuple[Type, ...]] = {
            "set": ANY_SET, "side": (UNITS,), "target": (Sort.UNIT,), "point": (Sort.POINT,),
        }  # fmt: skip
        return known.get(meaning, (PLAIN,))
    offered = entries.world_functions(scope)
    forms = [list(each.parameters.values()) for each in offered if each.name == function]
    if symbol := scope.names.symbols.get(function):
        forms = [[term.type for term in _signature(scope, symbol.declaration).terms.values()]]
    return tuple(form[index] for form in forms if index < len(form))


def suits(scope: Scope, entry: Entry, wanted: tuple[Type, ...]) -> bool:
    """Whether an expression that begins with the name can have a wanted type."""
    if entry.kind == "tree":
        return wanted == LEAF
    if entry.name in ("random", "polar") and entry.kind == "function":
        return scope.viewer is Viewer.COMPILER and not scope.world.has_map
    types = [each for each in _types(scope, entry) if each not in (Sort.INVALID, Sort.UNIT_TYPE)]
    if not wanted or wanted == (Sort.BOOL,):
        return any(each is not Sort.ACTION for each in types)
    return any(_can_begin(each, goal) for each in types for goal in wanted)


def _can_begin(type: Type, goal: Type) -> bool:
    if isinstance(goal, Number):
        # Arithmetic can change a dimension, and a unit has attributes.
        return isinstance(type, Number) or type in UNIT_SORTS
    if isinstance(goal, Group):
        return isinstance(type, Group) and fits(type.member, goal.member)
    return fits(type, goal)


def _types(scope: Scope, entry: Entry) -> list[Type]:
    name = entry.name
    scope = evolve(scope, tally=Tally())
    if entry.kind == "function" and name in BUILTINS:
        return [scope.infer(call).type for call in _sample_calls(scope, name)]
    if entry.kind == "function":
        types = [each.type for each in scope.world.functions if each.name == name]
        return (types or [Sort.ACTION]) if scope.viewer is Viewer.UNIT else []
    if entry.symbol and name in scope.primitives:
        is_known = scope.viewer is Viewer.UNIT or (entry.kind == "value" and scope.is_referee)
        return [scope.primitives[name].body.type] if is_known else []
    if entry.symbol and name in scope.stats:
        return [scope.stats[name].attribute.type] if scope.candidate else []
    if entry.kind == "value" and name == "size":
        return [PLAIN] if scope.viewer is Viewer.FITNESS else []
    return [scope.infer(syntax.Name(name)).type]


@cache
def _usage(function: str) -> syntax.Call:
    call, _ = parse_expression(Source("", BUILTINS[function].usage))
    assert isinstance(call, syntax.Call)
    return call


def _sample_calls(scope: Scope, function: str) -> Iterator[syntax.Call]:
    """A built-in function's usage, with each kind of argument that it might take."""
    sets = [
        syntax.Name(name) for name in ("enemies", "allies", *scope.names.texts(NameKind.SIDE)[:1])
    ]
    number = syntax.Quantity(Fraction(1))
    for members in sets:
        unit = syntax.Call(syntax.Name("lowest"), (members, number))
        operand: syntax.Expr = unit if function == "distance" else number
        sample = dict.fromkeys(("set", "side"), members) | dict.fromkeys("ab", operand)
        others: dict[str, syntax.Expr] = {"target": unit, "value": number, "probability": number}
        others["condition"] = syntax.Boolean(True)
        yield substitute(_usage(function), {**sample, **others})
