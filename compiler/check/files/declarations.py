"""Collects the declared names, and puts declarations after those that they refer to."""

from collections.abc import Iterator, Mapping, Sequence

from warlang.compiler.check import errors
from warlang.compiler.check.errors import Report
from warlang.compiler.check.names import (
    CALLABLE_KINDS,
    VALUE_WORDS,
    NameKind,
    Names,
    Symbol,
    declared_names,
)
from warlang.compiler.check.terms.builtins import BUILTINS, function_names
from warlang.grammar import syntax
from warlang.grammar.limits import MAX_NESTING
from warlang.runtime.worlds.vocabulary import Vocabulary

# The kinds whose meaning depends on other declarations.
ORDERED_KINDS = (NameKind.CONSTANT, NameKind.POINT, *CALLABLE_KINDS)


def declare(
    declarations: Sequence[syntax.Declaration], world: Vocabulary, is_complete: bool, report: Report
) -> Names:
    symbols: dict[str, Symbol] = {}
    by_kind: dict[NameKind, list[Symbol]] = {kind: [] for kind in NameKind}
    for declaration in declarations:
        for name, kind in declared_names(declaration):
            earlier, builtin = symbols.get(name.text), BUILTINS.get(name.text)
            if name.text in VALUE_WORDS or (
                kind in CALLABLE_KINDS and builtin and builtin.is_reserved
            ):
                report.add(name, errors.BuiltInName(name.text))
            elif earlier is None:
                symbols[name.text] = Symbol(name, kind, declaration, len(by_kind[kind]))
                by_kind[kind].append(symbols[name.text])
            elif not (
                kind == earlier.kind == NameKind.ROLE or NameKind.BROKEN in (kind, earlier.kind)
            ):
                report.add(name, duplicate(name, earlier))
    functions = frozenset(function_names(world))
    attributes = frozenset(each.name for each in world.attributes)
    return Names(declarations, symbols, by_kind, functions, attributes, is_complete)


def duplicate(name: syntax.Name, earlier: Symbol) -> errors.DuplicateName:
    first = earlier.name.span
    is_imported = first.source is not name.span.source
    return errors.DuplicateName(
        name.text, "imported" if is_imported else "declared", earlier.kind, first
    )


def in_order(names: Names, new_values: Mapping[str, syntax.Expr], report: Report) -> list[Symbol]:
    """Each symbol after those that it refers to, without any that is cyclic or too deep."""

    def references(symbol: Symbol) -> Iterator[tuple[syntax.Name, Symbol]]:
        for root in filter(None, (symbol.declaration, new_values.get(symbol.name.text))):
            yield from (each for each in names.references(root) if each[1].kind in ORDERED_KINDS)

    depths: dict[Symbol, int] = {}
    order: list[Symbol] = []
    refused: set[Symbol] = set()
    for root in names.symbols.values():
        if root.kind not in ORDERED_KINDS or root in depths:
            continue
        # The symbols on the way down, each with the references that are left to follow.
        path = {root: references(root)}
        depths[root] = 0
        while path:
            symbol = next(reversed(path))
            for name, other in path[symbol]:
                if other in path:
                    refused.add(symbol)
                    circle = [*list(path)[list(path).index(other) :], other]
                    report.add(name, errors.Cycle([each.name.text for each in circle]))
                elif other not in depths:
                    path[other], depths[other] = references(other), 0
                    break
                else:
                    depths[symbol] = max(depths[symbol], depths[other] + 1)
            else:
                del path[symbol]
                if depths[symbol] == MAX_NESTING + 1:
                    report.add(symbol.name, errors.ReferencesTooDeep(symbol.name.text))
                if symbol not in refused and depths[symbol] <= MAX_NESTING:
                    order.append(symbol)
                if path:
                    parent = next(reversed(path))
                    depths[parent] = max(depths[parent], depths[symbol] + 1)
    return order
