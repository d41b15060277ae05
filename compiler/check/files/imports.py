"""Reads a file and all that it uses, each once, and finds which world they are for."""

import os
from collections.abc import Sequence
from pathlib import Path

from attrs import define, evolve, field, frozen

from warlang.compiler.check import errors
from warlang.compiler.check.errors import Report
from warlang.compiler.check.files.library import library_module, library_paths, world_of_library
from warlang.compiler.limits import MAX_IMPORTS
from warlang.grammar import syntax
from warlang.grammar.files import read_source
from warlang.grammar.parser import parse
from warlang.grammar.problems import WarError
from warlang.grammar.source import Source
from warlang.runtime.worlds.registry import DEFAULT_WORLD, WORLDS


@frozen
class File:
    module: syntax.Module
    folder: Path  # what its paths are relative to
    library: str | None = None  # its name, if it is in the standard library


@frozen
class Imports:
    # The standard library comes first, and every file after those that it uses.
    files: Sequence[File]
    library_uses: Sequence[syntax.Use]  # those outside the library, in the order they were read
    world: str | None  # None after a mistake
    is_complete: bool  # False if a missing name may be in some text that could not be read


def existing_file(written: syntax.Text, folder: Path, keyword: str, report: Report) -> Path | None:
    """Only a plain file will do: a pipe or a device could keep us waiting for ever."""
    path = folder / written.value
    if os.path.isfile(path):  # noqa: PTH113 - `Path.is_file` raises on a long name
        return path
    report.add(written, errors.NoSuchFile(written.value, keyword))
    return None


def read_named(written: syntax.Text, path: Path, report: Report) -> Source | None:
    try:
        return read_source(path)
    except WarError as error:
        report.relay([p if p.span.end else evolve(p, span=written.span) for p in error.problems])
        return None


def read_imports(source: Source, folder: Path, report: Report) -> Imports:
    reader = Reader(report, seen={os.path.realpath(folder / Path(source.name).name)})
    reader.add_source(source, folder)
    files = sorted(reader.files, key=lambda file: file.library is None)
    is_complete = reader.is_complete and not any(
        isinstance(each, syntax.Broken) and each.keyword in (None, "use", "world")
        for file in files
        for each in file.module.declarations
    )
    world = choose_world(files, report)
    is_guess = not is_complete and world == DEFAULT_WORLD and not files[0].library
    return Imports(files, list(reader.library_uses), None if is_guess else world, is_complete)


@define
class Reader:
    report: Report
    seen: set[str]  # real paths
    libraries: set[str] = field(factory=set)
    files: list[File] = field(factory=list)
    library_uses: dict[syntax.Use, None] = field(factory=dict)
    is_complete: bool = True

    def add_source(self, source: Source, folder: Path) -> None:
        module, problems = parse(source)
        self.report.relay(problems)
        self.add(File(module, folder))

    def add(self, file: File) -> None:
        for node in file.module.declarations:
            match node:
                case syntax.Use(syntax.Name() as name):
                    is_read = self.use_library(name)
                    if not file.library:
                        self.library_uses.setdefault(node)
                case syntax.Use(syntax.Text() as path):
                    is_read = self.use_file(path, file.folder)
                case _:
                    continue
            self.is_complete &= is_read
        self.files.append(file)

    def use_library(self, name: syntax.Name) -> bool:
        path = library_paths().get(name.text)
        if path is None:
            self.report.add(name, errors.NoSuchModule(name.text))
        elif name.text not in self.libraries:
            self.libraries.add(name.text)
            self.add(File(library_module(name.text), path.parent, name.text))
        return path is not None

    def use_file(self, written: syntax.Text, folder: Path) -> bool:
        path = existing_file(written, folder, "use", self.report)
        if path is None or os.path.realpath(path) in self.seen:
            return path is not None
        if len(self.seen) > MAX_IMPORTS:
            self.report.add(written, errors.TooManyFiles(MAX_IMPORTS))
            return False
        self.seen.add(os.path.realpath(path))
        if source := read_named(written, path, self.report):
            self.add_source(source, path.parent)
        return source is not None


def choose_world(files: Sequence[File], report: Report) -> str | None:
    chosen: str | None = None
    for file in files:
        for node in () if file.library else file.module.declarations:
            match node:
                case syntax.World(name) if name.text not in WORLDS:
                    report.add(name, errors.UnknownWorld(name.text, WORLDS))
                    return None
                case syntax.World(name):
                    world = name.text
                case syntax.Use(syntax.Name(text)) if text in library_paths():
                    world = world_of_library(text)
                case _:
                    continue
            if chosen and chosen != world:
                report.add(node, errors.OtherWorld(world, chosen))
                return None
            chosen = world
    return chosen or DEFAULT_WORLD
