"""From a file or a text to its problems and its model."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from attrs import evolve, frozen

from warlang.compiler.check.checker import check_linked
from warlang.compiler.check.errors import Report
from warlang.compiler.check.files.imports import File
from warlang.compiler.check.files.linking import link
from warlang.compiler.check.files.others import split_others
from warlang.compiler.check.scope import Scope
from warlang.compiler.model import Model, Overrides
from warlang.grammar.files import read_source, source_from_text
from warlang.grammar.problems import Problem, WarError
from warlang.grammar.source import Source, Span

# The passes recurse over expressions, whose size the parser and the checker limit.
FRAMES_NEEDED = 20_000
UNCHANGED = Overrides()
BEST = "best.war"


@frozen
class Checked:
    problems: tuple[Problem, ...]  # in the order of the text
    model: Model | None  # None after an error, and for a library, which has no sides
    scope: Scope  # what is known of each name, even after errors; it reports nothing
    files: Sequence[File]

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]


def check(source: Source, folder: Path, overrides: Overrides = UNCHANGED) -> Checked:
    """Find every problem. Paths in the text are relative to `folder`."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), FRAMES_NEEDED))
    report = Report()
    linked, others = split_others(link(source, folder, report), report)
    scope, model = check_linked(linked, overrides, report)
    files = (*linked.lenders, *linked.imports.files)
    ranks = {file.module.source: rank for rank, file in enumerate(files)}
    problems = tuple(
        sorted(report.problems, key=lambda p: (ranks.get(p.span.source, -1), p.span.start))
    )
    model = model and evolve(model, warnings=problems, others=others, constants=overrides.constants)
    return Checked(problems, model, scope.quiet(), files)


def model_of(source: Source, folder: Path, overrides: Overrides) -> Model:
    checked = check(source, folder, overrides)
    if checked.model is None:
        message = "this file has no sides, so it can be imported but not played"
        raise WarError(checked.errors or [Problem(Span(source, 0, 0), message)])
    return checked.model


def load_model(path: Path | str, overrides: Overrides = UNCHANGED) -> Model:
    """Raises `WarError` with every error in the file. The folder of a run stands for its result."""
    if os.path.isfile(best := Path(path) / BEST):  # noqa: PTH113 - `Path` raises on some names.
        path = best
    return model_of(read_source(Path(path)), Path(path).parent, overrides)


def model_from_text(
    text: str, name: str = "<text>", folder: Path | None = None, overrides: Overrides = UNCHANGED
) -> Model:
    return model_of(source_from_text(name, text), folder or Path(), overrides)
