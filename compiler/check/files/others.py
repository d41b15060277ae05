"""Reads the files of `on` and `test on`. Only a search checks them."""

from attrs import evolve

from warlang.compiler.check.errors import Report
from warlang.compiler.check.files.imports import existing_file, read_named
from warlang.compiler.check.files.linking import Linked
from warlang.compiler.model import Other
from warlang.grammar import syntax


def split_others(linked: Linked, report: Report) -> tuple[Linked, tuple[Other, ...]]:
    """The lines leave the block, so that the scenario's own text runs wherever it is copied."""
    folders = {file.module.source: file.folder for file in linked.imports.files}
    own, others = [], []
    for node in linked.own:
        if isinstance(node, syntax.Evolve) and (lines := syntax.of_type(node.items, syntax.On)):
            for file, is_trained in ((n, line.is_trained) for line in lines for n in line.files):
                path = existing_file(file, folders[file.span.source], "on", report)
                if path and (source := read_named(file, path, report)):
                    others.append(Other(source, path.parent, is_trained, file.span))
            node = evolve(node, items=tuple(each for each in node.items if each not in lines))
        own.append(node)
    return evolve(linked, own=own), tuple(others)
