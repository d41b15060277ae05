"""Checks `choose` and `keep`, and finds what a combination of the chosen values costs."""

from collections.abc import Iterator, Sequence
from math import prod
from operator import mul

from attrs import evolve

from warlang.compiler.check import errors
from warlang.compiler.check.errors import Report
from warlang.compiler.check.names import NameKind
from warlang.compiler.check.scope import Scope
from warlang.compiler.check.terms import constants
from warlang.compiler.check.terms.operators import expect
from warlang.compiler.choosing import AS_STATED, MAX_CHOSEN_COMBINATIONS, Choosing, Formula
from warlang.compiler.terms import INVALID, WORKINGS, Constant, Ranged, Term, within
from warlang.grammar import syntax
from warlang.grammar.printer import print_expression
from warlang.runtime.worlds.ranges import (
    Range,
    TooManyCombinationsError,
    combined,
    ranges_of,
    settled,
)
from warlang.runtime.worlds.setup import Setup
from warlang.runtime.worlds.types import Sort

MOST_TRIES = 50_000  # to find one allowed combination: about a second


def check_choosing(
    scope: Scope, block: syntax.Evolve, setup: Setup | None, side: int
) -> Choosing | None:
    """None if the block chooses nothing, and after a mistake."""
    names = syntax.chosen_in(block)
    lines = [n for n in syntax.of_type(block.items, syntax.Property) if n.name.text == "keep"]
    if not names:
        if lines or not block.kind:
            scope.error(lines[0].name if lines else block.side, errors.NothingChosen(bool(lines)))
        return None
    are_sound = [can_be_chosen(scope, each, names[:index]) for index, each in enumerate(names)]
    terms = [kept(scope, each.value) if all(are_sound) else INVALID for each in lines]
    if not (setup and all(are_sound)) or INVALID in terms:
        return None
    ranges = tuple(each for each in scope.ranges if each.is_chosen)
    if prod(each.count for each in ranges) > MAX_CHOSEN_COMBINATIONS:
        scope.error(names[0], errors.TooManyCombinations([each.name for each in ranges]))
        return None
    keeps = tuple(Formula(each, scope.world.has_map) for each in terms)
    name, costs = budget_of(scope, lines) or ("cost", costs_of_units(setup, side))
    choosing = Choosing(ranges, keeps, tuple(scope.bans), costs, name)
    return with_start(scope, choosing, [names[0], *(each.value for each in lines)])


def can_be_chosen(scope: Scope, name: syntax.Name, earlier: Sequence[syntax.Name]) -> bool:
    if name in earlier:
        scope.error(name, errors.GivenTwice(f"`{name.text}`"))
    elif scope.find(name, NameKind.CONSTANT) and name.text in scope.constants:
        if any(each.name == name.text for each in scope.ranges):
            return True
        scope.error(name, errors.NoRangeToChoose(name.text))
    return False


def ranges_under(term: Term) -> list[Range]:
    return list(dict.fromkeys(each.range for each in within([term]) if isinstance(each, Ranged)))


def kept(scope: Scope, node: syntax.Expr) -> Term:
    term = expect(scope, node, constants.evaluate(scope, node), Sort.BOOL, "`keep`")
    if drawn := [each.name for each in ranges_under(term) if not each.is_chosen]:
        return scope.invalid(node, errors.KeepsDrawn(drawn[0]))
    operations = (each for each in within([term]) if not isinstance(each, Constant | Ranged))
    if {getattr(each, "operator", "") for each in operations} - {*WORKINGS, "distance", "invalid"}:
        return scope.invalid(node, errors.UnfitKeep())
    return term


def with_start(scope: Scope, choosing: Choosing, places: Sequence[syntax.Expr]) -> Choosing | None:
    """The blame goes to the first `keep` that leaves no combination. `choose` has the 0th place."""
    stated, start = choosing.combination(AS_STATED), None
    for count, at in enumerate(places):
        try:
            so_far = evolve(choosing, keeps=choosing.keeps[:count])
            start = next(so_far.allowed(stated, MOST_TRIES), None)
        except TooManyCombinationsError:
            scope.error(at, errors.TooManyCombinations([each.name for each in choosing.ranges]))
            return None
        if start is None:
            error = errors.NeverKept([each.name for each in choosing.ranges], count > 1)
            if all(each.count > 1 for each in choosing.ranges):
                scope.error(at, error)
                return None
            # `--set` may try a force that is over the budget. Only a search must refuse it.
            (report := Report()).add(at, error)
            return evolve(choosing, unmet=report.problems[0])
    return evolve(choosing, start=start or AS_STATED)


def budget_of(
    scope: Scope, lines: Sequence[syntax.Property]
) -> tuple[str, tuple[Formula | float, ...]] | None:
    """What a `keep` holds under a limit, and its text. Of several, the one with most constants."""
    found = []
    for node, limit in (each for line in lines for each in capped(line.value)):
        term = constants.evaluate(scope, node)
        is_place = any(isinstance(each.values[0], tuple) for each in ranges_under(term))
        if isinstance(constants.evaluate(scope, limit), Constant) and not is_place:
            found.append((len(ranges_under(term)), print_expression(node), term))
    count, text, term = max(found, key=lambda each: each[0], default=(0, "", INVALID))
    return (text, (Formula(term, scope.world.has_map),)) if count else None


def capped(node: syntax.Expr) -> Iterator[tuple[syntax.Expr, syntax.Expr]]:
    match node:
        case syntax.Binary("and", left, right):
            yield from capped(left)
            yield from capped(right)
        case syntax.Binary("<" | "<=", low, high) | syntax.Binary(">" | ">=", high, low):
            yield low, high


def costs_of_units(setup: Setup, side: int) -> tuple[float, ...]:
    """Of each unit that the side may get, if the choice matters. One without a `cost` counts 1."""
    stated, costs = [each.stated for each in setup.ranges], []
    for id, each in enumerate(setup.placements):
        numbers = each.takes_part(id), setup.types[each.type].stats.get("cost") or 1
        fixed = [
            n if all(r.is_chosen for r in ranges_of([n])) else settled(n, stated) for n in numbers
        ]
        costs += [combined(mul, *fixed)] * (each.side == side)
    return tuple(costs) if ranges_of(costs) else ()
