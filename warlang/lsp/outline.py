"""The outline of a file."""

from collections.abc import Callable, Iterator

from lsprotocol import types

from warlang.compiler.check.names import declared_names
from warlang.grammar import syntax
from warlang.grammar.source import Span
from warlang.lsp.entries import ICONS


def outline(
    module: syntax.Module, range_of: Callable[[Span], types.Range]
) -> Iterator[types.DocumentSymbol]:
    def symbol(label: str, kind: str, whole: Span, name: Span) -> types.DocumentSymbol:
        shape = types.SymbolKind[ICONS.get(kind, "Object")]
        return types.DocumentSymbol(label, shape, range_of(whole), range_of(name), detail=kind)

    for node in module.declarations:
        names = list(declared_names(node))
        match node:
            case syntax.MapPicture() | syntax.MapSize() | syntax.MapFile():
                yield symbol("map", "", node.span, node.span)
            case syntax.Win(side) | syntax.Learn(side) | syntax.Evolve(_, side):
                label = f"{type(node).__name__.lower()} {side.text}"
                yield symbol(label, "", node.span, side.span)
            case syntax.Trigger(name):
                yield symbol(f"on {name.text}", "", node.span, name.span)
            case syntax.Neutral() | syntax.Timer():
                yield symbol(node.span.text.partition("{")[0].strip(), "", node.span, node.span)
            case syntax.Messages():
                yield from (symbol(name.text, kind, name.span, name.span) for name, kind in names)
            case _ if names:
                (name, kind), *roles = names
                parent = symbol(name.text, kind, node.span, name.span)
                parts = [(role, "role", role.span) for role in dict.fromkeys(r for r, _ in roles)]
                parts += [(rule.name, "rule", rule.span) for rule in getattr(node, "rules", ())]
                parent.children = [symbol(n.text, what, span, n.span) for n, what, span in parts]
                yield parent
