"""Collects the declared names, and puts declarations after those that they refer to."""

from collections.abc import Iterator, Mapping

from warlang.compiler.check.calls import function_names
from warlang.compiler.check.context import Context
from warlang.compiler.check.imports import library_of
from warlang.compiler.check.names import (
    BROKEN,
    CONTROLLER_KINDS,
    PRIMITIVE_KINDS,
    VALUE_WORDS,
    Symbol,
    declared_names,
    mentions,
)
from warlang.compiler.limits import MAX_NESTING
from warlang.compiler.wording import with_article
from warlang.grammar import syntax
from warlang.grammar.source import Span

# The kinds whose meaning depends on other declarations.
ORDERED_KINDS = ("constant", "point", *PRIMITIVE_KINDS, *CONTROLLER_KINDS)
LONGEST_CHAIN_SHOWN = 12


def declare(context: Context) -> None:
    functions = function_names(context.world)
    for declaration in context.declarations:
        for name, kind in declared_names(declaration):
            earlier = context.symbols.get(name.text)
            is_callable = kind in PRIMITIVE_KINDS or kind in CONTROLLER_KINDS
            if name.text in VALUE_WORDS or (is_callable and name.text in functions):
                context.error(name, f"`{name.text}` is built in", "choose another name")
            elif earlier is None:
                symbol = Symbol(name, kind, declaration, len(context.by_kind[kind]))
                context.symbols[name.text] = symbol
                context.by_kind[kind].append(symbol)
            elif not (kind == earlier.kind == "role" or BROKEN in (kind, earlier.kind)):
                report_duplicate(context, name, earlier)


def report_duplicate(context: Context, name: syntax.Name, earlier: Symbol) -> None:
    imported = earlier.name.span.source is not name.span.source
    how = "imported" if imported else "declared"
    context.error(
        name,
        f"`{name.text}` is already {how} as {with_article(earlier.kind)}",
        f"the first is at {place_in_words(earlier.name.span)}; choose another name",
    )


def place_in_words(span: Span) -> str:
    """A library module's path differs from one machine to the next, so it goes by name."""
    if library := library_of(span.source):
        return f"line {span.source.position(span.start)[0]} of the module `{library}`"
    return str(span)


def references(
    context: Context, symbol: Symbol, changed: Mapping[str, syntax.Expr]
) -> Iterator[tuple[syntax.Name, Symbol]]:
    new_value = changed.get(symbol.name.text)
    for name in (*mentions(symbol.declaration), *(mentions(new_value) if new_value else ())):
        other = context.symbols.get(name.text)
        if other is not None and other.kind in ORDERED_KINDS:
            yield name, other


def in_order(context: Context, changed: Mapping[str, syntax.Expr]) -> list[Symbol]:
    """Each symbol after those that it refers to, without any that is cyclic or too deep."""
    depths: dict[Symbol, int] = {}
    order: list[Symbol] = []
    refused: set[Symbol] = set()
    for root in context.symbols.values():
        if root.kind not in ORDERED_KINDS or root in depths:
            continue
        # The symbols on the way down, each with the references that are left to follow.
        path = {root: references(context, root, changed)}
        depths[root] = 0
        while path:
            symbol = next(reversed(path))
            for name, other in path[symbol]:
                if other in path:
                    refused.add(symbol)
                    report_cycle(context, name, list(path), other)
                elif other not in depths:
                    path[other], depths[other] = references(context, other, changed), 0
                    break
                else:
                    depths[symbol] = max(depths[symbol], depths[other] + 1)
            else:
                del path[symbol]
                if depths[symbol] == MAX_NESTING + 1:
                    message = f"`{symbol.name.text}` has references more than {MAX_NESTING} deep"
                    context.error(symbol.name, message, "that is the limit, so flatten it")
                if symbol not in refused and depths[symbol] <= MAX_NESTING:
                    order.append(symbol)
                if path:
                    parent = next(reversed(path))
                    depths[parent] = max(depths[parent], depths[symbol] + 1)
    return order


def report_cycle(context: Context, at: syntax.Name, path: list[Symbol], first: Symbol) -> None:
    chain = [symbol.name.text for symbol in (*path[path.index(first) :], first)]
    if len(chain) > LONGEST_CHAIN_SHOWN:
        chain[LONGEST_CHAIN_SHOWN - 2 : -2] = ["..."]
    context.error(at, f"`{first.name.text}` refers to itself", f"the chain is {' -> '.join(chain)}")
