"""`warc check`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from warlang.cli import options
from warlang.cli.output import DONE, FAILED, note, print_json
from warlang.compiler.frontend import check
from warlang.compiler.model import Overrides
from warlang.compiler.scenarios import joined
from warlang.compiler.wording import plural
from warlang.grammar.characters import visible
from warlang.grammar.files import read_source
from warlang.grammar.problems import Problem, WarError, render


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser, many=True)
    options.add_set(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    status, overrides = DONE, Overrides(options.constants(arguments))
    for name in arguments.files:
        try:
            checked = check(read_source(Path(name), name), Path(name).parent, overrides)
            problems, is_playable = checked.problems, checked.model is not None
            if checked.model:
                joined(checked.model)
        except WarError as error:
            problems, is_playable = error.problems, False
        has_errors = any(problem.severity == "error" for problem in problems)
        status = FAILED if has_errors else status
        if arguments.json:
            print_json(
                {"file": name, "ok": not has_errors, "problems": [*map(record_of, problems)]}
            )
            continue
        if problems:
            note(render(problems))
        if not has_errors:
            warnings = f", with {plural(len(problems), 'warning')}" * bool(problems)
            library = " as a library: it has no sides, so it cannot be played" * (not is_playable)
            print(f"{visible(name)}: ok{library}{warnings}")
    return status


def record_of(problem: Problem) -> dict[str, object]:
    source = problem.span.source
    line, column = source.position(problem.span.start)
    place: dict[str, object] = {"file": source.name, "line": line, "column": column}
    return place | {"severity": problem.severity, "message": problem.message, "hint": problem.hint}
