"""Joins a scenario's files into one that runs wherever it is copied."""

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import evolve

from warlang.compiler.check.files.linking import Linked
from warlang.compiler.check.world.board import picture_of
from warlang.grammar import syntax
from warlang.runtime.worlds.setup import Terrain


def standalone(
    linked: Linked,
    terrain: Terrain | None,
    constants: Mapping[str, Mapping[str, Any]],  # what changes in their `let`s
    block: syntax.Evolve | None,
) -> syntax.Module:
    """The standard library stays imported, unless one of its constants has a new value."""
    is_library_changed = any(
        isinstance(each, syntax.Let) and each.name.text in constants for each in linked.library
    )
    searches = syntax.of_type(linked.library, syntax.Evolve)
    nodes = linked.declarations if is_library_changed else [*linked.own, *searches]
    nodes = [*nodes, block] if block and not syntax.of_type(nodes, syntax.Evolve) else nodes
    declarations: list[syntax.Declaration] = []
    for node in nodes:
        match node:
            case syntax.Use():
                pass
            case syntax.Let(name) if name.text in constants:
                declarations.append(evolve(node, **constants[name.text]))
            case syntax.MapFile() if terrain:
                declarations.append(syntax.MapPicture(tuple(picture_of(terrain)), span=node.span))
            case syntax.Evolve() if block:
                primitives = [
                    p for p in syntax.of_type(nodes, syntax.Primitive) if p.kind != "value"
                ]
                internal = [each.name for each in primitives if each.name.text in linked.internal]
                declarations.append(excepting(block, internal))
            case _:
                declarations.append(node)
    uses = () if is_library_changed else linked.imports.library_uses
    return evolve(linked.imports.files[-1].module, declarations=(*uses, *declarations))


def excepting(block: syntax.Evolve, names: Sequence[syntax.Name]) -> syntax.Evolve:
    """Once they are written in, nothing else would keep these primitives out of `from all`."""
    old = next((each for each in block.items if isinstance(each, syntax.From)), None)
    if not names or (old and not old.everything):
        return block
    listed = [*(old.names if old else ()), *(syntax.Name(name.text) for name in names)]
    sources = syntax.From(True, tuple(dict.fromkeys(listed)))
    return evolve(block, items=(sources, *(each for each in block.items if each is not old)))
