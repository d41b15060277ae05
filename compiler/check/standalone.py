"""Joins a scenario's files into one that runs wherever it is copied."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from warlang.compiler.check.board import picture_of
from warlang.compiler.check.imports import File
from warlang.grammar import syntax
from warlang.runtime.worlds.setup import Terrain


def standalone(
    files: Sequence[File],
    terrain: Terrain | None,
    constants: Mapping[str, syntax.Expr],
    block: syntax.Evolve | None,
    side: syntax.Side | None,
) -> syntax.Module:
    """The standard library stays imported, unless one of its constants has a new value."""
    root = files[-1].module
    is_library_changed = any(
        isinstance(each, syntax.Let) and each.name.text in constants
        for file in files
        if file.library
        for each in file.module.declarations
    )
    uses: dict[syntax.Use, None] = {}
    declarations: list[syntax.Declaration] = []
    for file in files:
        for node in file.module.declarations if is_library_changed or not file.library else ():
            match node:
                case syntax.Use(module):
                    if isinstance(module, syntax.Name) and not is_library_changed:
                        uses.setdefault(node)
                case syntax.Let(name) if name.text in constants:
                    declarations.append(evolve(node, value=constants[name.text]))
                case syntax.MapFile() if terrain:
                    declarations.append(
                        syntax.MapPicture(tuple(picture_of(terrain)), span=node.span)
                    )
                case syntax.Evolve() if block:
                    declarations.append(block)
                case syntax.Side(name) if side and name == side.name:
                    declarations.append(side)
                case _:
                    declarations.append(node)
    return evolve(root, declarations=(*uses, *declarations))
