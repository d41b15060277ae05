"""From a file or a text to its problems and its model."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from warlang.compiler.check.checker import check_files
from warlang.compiler.check.context import Context, TooManyErrors, world_of_library
from warlang.compiler.check.imports import File, read_files
from warlang.compiler.check.names import mentions
from warlang.compiler.model import Model, Overrides
from warlang.compiler.wording import did_you_mean, listing
from warlang.grammar import syntax
from warlang.grammar.errors.problems import Problem, WarError
from warlang.grammar.files import read_source, source_from_text
from warlang.grammar.source import Source, Span
from warlang.runtime.worlds.registry import DEFAULT_WORLD, WORLDS, vocabulary_of

# The passes recurse over expressions, whose size the parser and the checker limit.
FRAMES_NEEDED = 20_000
UNCHANGED = Overrides()


@frozen
class Checked:
    problems: tuple[Problem, ...]  # in the order of the text
    model: Model | None  # None after an error, and for a library, which has no sides
    context: Context  # what is known of each name, even after errors
    files: Sequence[File]

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]


def check(source: Source, folder: Path, overrides: Overrides = UNCHANGED) -> Checked:
    """Find every problem. Paths in the text are relative to `folder`."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), FRAMES_NEEDED))
    importer = read_files(source, folder)
    files, problems, model = importer.files, importer.problems, None
    declarations = [each for file in files for each in file.module.declarations]
    lost = [each for each in declarations if isinstance(each, syntax.Broken)]
    is_complete = importer.is_complete and not any(
        each.keyword in (None, "use", "world") for each in lost
    )
    world = choose_world(files, problems)
    context = Context(vocabulary_of(world or DEFAULT_WORLD), declarations, problems, is_complete)
    # Without a world, every other message would be a consequence.
    if world and (is_complete or world != DEFAULT_WORLD or any(f.library for f in files)):
        with suppress(TooManyErrors):
            model = check_files(context, files, overrides)
    if model:
        problems += [*unused(context, model, source), *pointless(context, model)]
    ranks = {file.module.source: rank for rank, file in enumerate(files)}
    problems.sort(key=lambda each: (ranks.get(each.span.source, -1), each.span.start))
    return Checked(tuple(problems), model, context, files)


def choose_world(files: Sequence[File], problems: list[Problem]) -> str | None:
    chosen: str | None = None
    for file in files:
        for node in () if file.library else file.module.declarations:
            match node:
                case syntax.World(name) if name.text not in WORLDS:
                    hint = did_you_mean(name.text, WORLDS) or f"there are {listing(WORLDS, 'and')}"
                    problems.append(Problem(name.span, f"unknown world `{name.text}`", hint))
                    return None
                case syntax.World(name):
                    world = name.text
                case syntax.Use(syntax.Name(text)) if any(f.library == text for f in files):
                    world = world_of_library(text)
                case _:
                    continue
            if chosen not in (None, world):
                message = (
                    f"this is for the {world} world, but the scenario is in the {chosen} world"
                )
                problems.append(Problem(node.span, message))
                return None
            chosen = world
    return chosen or DEFAULT_WORLD


def unused(context: Context, model: Model, source: Source) -> Iterator[Problem]:
    used = {name.text for each in context.declarations for name in mentions(each)}
    for number in model.plan.primitives if model.plan else ():
        production = model.productions[number]
        used.add(production.name)
        used.update(name for p in production.parameters if p.domain for name in p.domain.names)
    for text, symbol in context.symbols.items():
        if (
            text not in used
            and symbol.name.span.source is source
            and symbol.kind not in ("side", "role")
        ):
            yield Problem(
                symbol.name.span, f"the {symbol.kind} `{text}` is never used", None, "warning"
            )


def pointless(context: Context, model: Model) -> Iterator[Problem]:
    if model.plan and not model.plan.members[0].squads:
        side = context.all(syntax.Evolve)[0].side
        message = f"no unit of `{side.text}` can move or attack, so evolution can change nothing"
        yield Problem(side.span, message, "place a unit that can", "warning")


def model_of(source: Source, folder: Path, overrides: Overrides) -> Model:
    checked = check(source, folder, overrides)
    if checked.model is None:
        message = "this file has no sides, so it can be imported but not played"
        raise WarError(checked.errors or [Problem(Span(source, 0, 0), message)])
    return checked.model


def load_model(path: Path | str, overrides: Overrides = UNCHANGED) -> Model:
    """Raises `WarError` with every error in the file."""
    return model_of(read_source(Path(path)), Path(path).parent, overrides)


def model_from_text(
    text: str, name: str = "<text>", folder: Path | None = None, overrides: Overrides = UNCHANGED
) -> Model:
    return model_of(source_from_text(name, text), folder or Path(), overrides)
