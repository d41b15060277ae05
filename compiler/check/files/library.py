"""The modules of the standard library."""

from functools import cache
from importlib.resources import files
from pathlib import Path

from warlang.grammar import syntax
from warlang.grammar.files import read_source
from warlang.grammar.parser import parse
from warlang.grammar.problems import WarError
from warlang.grammar.source import NOWHERE, Source
from warlang.runtime.worlds.registry import DEFAULT_WORLD

# A file that declares one of these constants sets it for the library too.
LIBRARY_SETTINGS = frozenset({"UnitTable"})


@cache
def library_paths() -> dict[str, Path]:
    paths = sorted(Path(str(entry)) for entry in files("warlang.stdlib").iterdir())
    return {path.stem: path for path in paths if path.suffix == ".war"}


@cache
def _libraries_by_path() -> dict[str, str]:
    return {str(path): name for name, path in library_paths().items()}


def library_of(source: Source) -> str | None:
    """The name of the module, if this is the text of one."""
    return _libraries_by_path().get(source.name)


def is_users(node: syntax.Syntax) -> bool:
    """Whether it was written outside both the library and the compiler."""
    return node.span is not NOWHERE and library_of(node.span.source) is None


@cache
def library_module(name: str) -> syntax.Module:
    module, problems = parse(read_source(library_paths()[name]))
    if problems:
        raise WarError(problems)
    return module


def world_of_library(name: str) -> str:
    for declaration in library_module(name).declarations:
        match declaration:
            case syntax.World(world):
                return world.text
            case syntax.Use(syntax.Name(used)):
                return world_of_library(used)
    return DEFAULT_WORLD
