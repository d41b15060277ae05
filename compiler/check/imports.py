"""Reads a file and all that it uses, each once."""

import os
from functools import cache
from importlib.resources import files
from pathlib import Path

from attrs import define, evolve, field, frozen

from warlang.compiler.limits import MAX_IMPORTS
from warlang.compiler.wording import did_you_mean, listing
from warlang.grammar import syntax
from warlang.grammar.errors.problems import Problem, WarError
from warlang.grammar.files import read_source
from warlang.grammar.parser import parse
from warlang.grammar.source import Source


@frozen
class File:
    module: syntax.Module
    folder: Path  # what its paths are relative to
    library: str | None = None  # its name, if it is in the standard library


@cache
def library_paths() -> dict[str, Path]:
    paths = sorted(Path(str(entry)) for entry in files("warlang.stdlib").iterdir())
    return {path.stem: path for path in paths if path.suffix == ".war"}


def library_of(source: Source) -> str | None:
    """The name of the module, if this is the text of one in the standard library."""
    return next((name for name, path in library_paths().items() if source.name == str(path)), None)


@cache
def library_module(name: str) -> syntax.Module:
    module, problems = parse(read_source(library_paths()[name]))
    if problems:
        raise WarError(problems)
    return module


@define
class Importer:
    problems: list[Problem] = field(factory=list)
    files: list[File] = field(factory=list)
    seen: set[str] = field(factory=set)
    is_complete: bool = True  # whether every import could be read

    def add_source(self, source: Source, folder: Path) -> None:
        module, problems = parse(source)
        self.problems += problems
        self.add(File(module, folder))

    def add(self, file: File) -> None:
        for declaration in file.module.declarations:
            match declaration:
                case syntax.Use(syntax.Name() as name):
                    self.use_library(name)
                case syntax.Use(syntax.Text() as path):
                    self.use_file(path, file.folder)
        self.files.append(file)

    def fail(self, problem: Problem) -> None:
        self.problems.append(problem)
        self.is_complete = False

    def use_library(self, name: syntax.Name) -> None:
        paths = library_paths()
        if name.text not in paths:
            hint = did_you_mean(name.text, paths) or (
                f"it has {listing(paths, 'and')}; "
                f'for a file of your own, write `use "{name.text}.war"`'
            )
            self.fail(Problem(name.span, f"the standard library has no `{name.text}`", hint))
        elif name.text not in self.seen:
            self.seen.add(name.text)
            self.add(File(library_module(name.text), paths[name.text].parent, name.text))

    def use_file(self, written: syntax.Text, folder: Path) -> None:
        path = folder / written.value
        # A pipe or a device could keep us waiting for ever.
        if not os.path.isfile(path):  # noqa: PTH113 - `Path.is_file` raises on a long name
            hint = "the path is relative to the file that says `use`"
            if written.value in library_paths():
                hint = f"for the standard library, write `use {written.value}`"
            self.fail(Problem(written.span, f"there is no file `{written.value}`", hint))
            return
        identity = os.path.realpath(path)
        if identity in self.seen:
            return
        if len(self.seen - library_paths().keys()) > MAX_IMPORTS:
            if self.is_complete:
                self.fail(Problem(written.span, f"more than {MAX_IMPORTS} files are imported"))
            return
        self.seen.add(identity)
        try:
            self.add_source(read_source(path), path.parent)
        except WarError as error:
            for problem in error.problems:
                self.fail(problem if problem.span.end else evolve(problem, span=written.span))


def read_files(source: Source, folder: Path) -> Importer:
    """The standard library comes first, and every other file after those that it uses."""
    importer = Importer(seen={os.path.realpath(folder / Path(source.name).name)})
    importer.add_source(source, folder)
    importer.files.sort(key=lambda file: file.library is None)
    return importer
