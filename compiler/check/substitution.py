"""Writes a controller's arguments in place of its parameters."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from attrs import evolve

from warlang.grammar import syntax
from warlang.grammar.source import NOWHERE

Written = TypeVar("Written", bound=syntax.Syntax)

LABELS = ("name", "function", "type")


def rewritten(node: Written, rewrite: Callable[[Any], Any]) -> Written:
    """`node` with `rewrite` applied to each node directly within it, other than labels."""

    def replace(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple([replace(each) for each in value])
        return rewrite(value) if isinstance(value, syntax.Syntax) else value

    names: tuple[str, ...] = node.__match_args__
    return evolve(node, **{n: replace(getattr(node, n)) for n in names if n not in LABELS})


def substitute(node: Written, values: Mapping[str, syntax.Expr]) -> Written:
    """`node` with each parameter replaced by its argument."""
    if isinstance(node, syntax.Name) and node.text in values:
        value: Any = values[node.text]
        return evolve(value, span=node.span) if value.span is NOWHERE else value
    if isinstance(node, syntax.Name):
        return node
    return rewritten(node, lambda child: substitute(child, values))


def anchored(node: syntax.Expr) -> syntax.Expr:
    """The argument as it must be inside a query, where `distance(a)` is not from `me`."""
    match node:
        case syntax.Call(syntax.Name("distance"), (place,)):
            return evolve(node, arguments=(anchored(place), syntax.Name("me", span=node.span)))
        case syntax.Where() | syntax.Call(syntax.Name("lowest" | "highest" | "sum")):
            return node
        case _:
            return rewritten(node, anchored)
