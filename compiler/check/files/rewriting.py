"""Copies of syntax with names replaced."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from attrs import evolve

from warlang.compiler.check.names import declared_names, mentions
from warlang.grammar import syntax
from warlang.grammar.source import NOWHERE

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


def anchored(node: syntax.Expr) -> syntax.Expr:
    """The argument as it must be inside a query, where `distance(a)` is not from `me`."""
    match node:
        case syntax.Call(syntax.Name("distance"), (place,)):
            return evolve(node, arguments=(anchored(place), syntax.Name("me", span=node.span)))
        case syntax.Where() | syntax.Call(syntax.Name("lowest" | "highest" | "sum")):
            return node
        case _:
            return rewritten(node, anchored, LABELS)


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
