"""Copies of syntax with names replaced."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from attrs import evolve

from warlang.compiler.check.names import declared_names, mentions
from warlang.grammar import syntax
from warlang.grammar.source import NOWHERE
from warlang.grammar.words import QUERIES

Written = TypeVar("Written", bound=syntax.Syntax)

LABELS = ("name", "function", "type")


def rewritten(node: Written, rewrite: Callable[[Any], Any], kept: tuple[str, ...] = ()) -> Written:
    """`node` with `rewrite` applied to each node directly within it, but for the fields `kept`."""

    def replace(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple([replace(each) for each in value])
        return rewrite(value) if isinstance(value, syntax.Syntax) else value

    names: tuple[str, ...] = node.__match_args__
    return evolve(node, **{n: replace(getattr(node, n)) for n in names if n not in kept})


def substitute(node: Written, values: Mapping[str, syntax.Expr]) -> Written:
    """`node` with each parameter replaced by its argument."""
    if isinstance(node, syntax.Name) and node.text in values:
        value: Any = values[node.text]
        return evolve(value, span=node.span) if value.span is NOWHERE else value
    if isinstance(node, syntax.Name):
        return node
    return rewritten(node, lambda child: substitute(child, values), LABELS)


def anchored(node: syntax.Expr, is_set: Callable[[syntax.Expr], bool]) -> syntax.Expr:
    """The argument as it must be inside a query, where `distance(a)` is not from `me`."""
    within = partial(anchored, is_set=is_set)
    match node:
        case syntax.Call(syntax.Name("distance"), (place,)):
            return evolve(node, arguments=(within(place), syntax.Name("me", span=node.span)))
        case syntax.Where():
            return node
        case syntax.Call(function, (first, value, *rest)) if function.text in QUERIES and is_set(
            first
        ):
            return evolve(node, arguments=(within(first), value, *map(within, rest)))
        case _:
            return rewritten(node, within, LABELS)


def renamed(
    root: syntax.Declaration, new_text: Callable[[syntax.Name], str | None]
) -> syntax.Declaration:
    """`new_text` is asked about each name that it declares or mentions. None keeps the name."""
    found = [name for name, _ in (*declared_names(root), *mentions(root))]
    texts = {id(name): text for name in found if (text := new_text(name))}

    def rewrite(node: Any) -> Any:
        if not isinstance(node, syntax.Name):
            return rewritten(node, rewrite)
        return evolve(node, text=texts[id(node)]) if id(node) in texts else node

    return rewrite(root) if texts else root
