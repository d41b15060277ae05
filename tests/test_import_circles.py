"""import-linter holds the layers. Within them too, no modules import each other in a circle."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDERS = ("warlang", "compiler", "evolution", "grammar", "runtime", "storage")


def module_name(path):
    parts = [part for part in path.relative_to(ROOT).with_suffix("").parts if part != "__init__"]
    return ".".join(parts if parts[0] == "warlang" else ["warlang", *parts])


def imported(path, modules):
    """Also inside a function, or only for the type checker."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in modules else node.module for name in names)


def test_no_modules_import_each_other_in_a_circle():
    paths = {module_name(path): path for name in FOLDERS for path in (ROOT / name).rglob("*.py")}
    graph = {name: set(imported(path, paths)) & paths.keys() for name, path in paths.items()}
    assert "warlang.runs.session" in graph["warlang.api.scenario"]  # a deferred import
    TopologicalSorter(graph).prepare()  # It raises on a circle, and names it.
