"""Joins a file and its imports into one list of declarations, in which no two names clash.

A name that hides one of the standard library's leaves the hidden declaration under another name. A
controller from another file is copied in with what it needs, under new names where they are taken.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from attrs import define, evolve, field, frozen

from warlang.compiler.check import errors
from warlang.compiler.check.errors import Report
from warlang.compiler.check.files.borrowing import borrow
from warlang.compiler.check.files.declarations import declare
from warlang.compiler.check.files.imports import (
    File,
    Imports,
    existing_file,
    read_imports,
    read_named,
)
from warlang.compiler.check.files.library import LIBRARY_SETTINGS
from warlang.compiler.check.files.rewriting import renamed
from warlang.compiler.check.names import NameKind, Names, declared_names
from warlang.compiler.genetics.writer import fresh_names
from warlang.compiler.limits import MAX_IMPORTS
from warlang.grammar import syntax
from warlang.grammar.source import Source
from warlang.runtime.worlds.registry import DEFAULT_WORLD, vocabulary_of
from warlang.runtime.worlds.vocabulary import Vocabulary


@frozen
class Linked:
    imports: Imports
    library: Sequence[syntax.Declaration]
    own: Sequence[syntax.Declaration]  # of the user's files, with borrowed controllers written in
    # Names that are there only because a library module or a borrowed controller needs them.
    internal: frozenset[str]
    lenders: Sequence[File]  # the files that controllers come from, and their imports

    @property
    def declarations(self) -> list[syntax.Declaration]:
        return [*self.library, *self.own]

    @property
    def world(self) -> Vocabulary:
        return vocabulary_of(self.imports.world or DEFAULT_WORLD)

    def names(self, report: Report) -> Names:
        return declare(self.declarations, self.world, self.imports.is_complete, report)


def link(source: Source, folder: Path, report: Report) -> Linked:
    path = os.path.realpath(folder / Path(source.name).name)
    return Linker(report, {path: None}).link(source, folder)


@define
class Linker:
    report: Report
    linked: dict[str, Linked | None] = field(factory=dict)  # by real path; None while under way

    def link(self, source: Source, folder: Path) -> Linked:
        imports = read_imports(source, folder, self.report)
        files = [file for file in imports.files if not file.library]
        own = [node for file in files for node in file.module.declarations]
        library, hidden = uncovered([file for file in imports.files if file.library], own)
        if syntax.of_type(own, syntax.Evolve) or not syntax.of_type(own, syntax.Side):
            library = [node for node in library if not isinstance(node, syntax.Evolve)]
        restated = {each.keyword for each in syntax.of_type(own, syntax.Policy)}
        library = [
            n for n in library if not (isinstance(n, syntax.Policy) and n.keyword in restated)
        ]
        linked = Linked(imports, library, own, hidden, ())
        for file in files if imports.world else ():
            for node in file.module.declarations:
                if isinstance(node, syntax.Borrow):
                    linked = self.with_controller(linked, node, file.folder)
        return linked

    def with_controller(self, linked: Linked, node: syntax.Borrow, folder: Path) -> Linked:
        lender, borrowed = self.lender(node.path, folder), None
        world, wanted = lender and lender.imports.world, linked.imports.world
        if world and wanted and world != wanted:
            self.report.add(node, errors.OtherWorld(world, wanted))
        elif lender and world:
            borrowed = borrow(node, lender.names(Report()), linked.names(Report()), self.report)
        if lender is None or borrowed is None:
            return linked
        own = [part for each in linked.own for part in (borrowed if each is node else [each])]
        added = {name.text for each in borrowed for name, _ in declared_names(each)}
        return evolve(
            linked,
            own=own,
            internal=linked.internal | added - {node.new_name.text},
            lenders=(*linked.lenders, *lender.imports.files, *lender.lenders),
        )

    def lender(self, written: syntax.Text, folder: Path) -> Linked | None:
        path = existing_file(written, folder, "use", self.report)
        if path is None:
            return None
        identity = os.path.realpath(path)
        if identity in self.linked:
            if self.linked[identity] is None:
                self.report.add(written, errors.BorrowingCircle(written.value))
        elif len(self.linked) > MAX_IMPORTS:
            self.report.add(written, errors.TooManyFiles(MAX_IMPORTS))
        elif source := read_named(written, path, self.report):
            self.linked[identity] = None
            self.linked[identity] = self.link(source, path.parent)
        return self.linked.get(identity)


def kinds_in(declarations: Iterable[syntax.Declaration]) -> dict[str, NameKind]:
    return {name.text: kind for node in declarations for name, kind in declared_names(node)}


def uncovered(
    modules: Sequence[File], own: Sequence[syntax.Declaration]
) -> tuple[list[syntax.Declaration], frozenset[str]]:
    """The library's declarations, and the new names of those that a file or a later module hides.

    A hidden unit type could never be placed, so the type that hides it replaces it instead.
    """
    taken = kinds_in(own)
    meanings: dict[str | None, dict[str, str]] = {}  # for each module, its names as they are now
    replaced, hidden = set(), set()
    for module in reversed(modules):
        texts = meanings[module.library] = {}
        for text, kind in kinds_in(module.module.declarations).items():
            texts[text] = text
            if (kind is NameKind.UNIT_TYPE or text in LIBRARY_SETTINGS) and taken.get(text) is kind:
                replaced.add((module.library, text))
            elif text in taken:
                texts[text] = next(fresh_names(f"{module.library}_{text}", taken))
                hidden.add(texts[text])
            taken.setdefault(texts[text], kind)
    declarations: list[syntax.Declaration] = []
    for module in modules:
        for node in reversed(module.module.declarations):
            if isinstance(node, syntax.Use) and isinstance(node.module, syntax.Name):
                meanings[module.library] = meanings[node.module.text] | meanings[module.library]
        declarations += [
            under(meanings[module.library], node) if hidden else node
            for node in module.module.declarations
            if not (
                isinstance(node, syntax.Unit | syntax.Let)
                and (module.library, node.name.text) in replaced
            )
        ]
    return declarations, frozenset(hidden)


def under(texts: Mapping[str, str], node: syntax.Declaration) -> syntax.Declaration:
    return renamed(node, lambda name: texts.get(name.text))
