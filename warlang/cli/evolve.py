"""`warc evolve`: evolve a controller, print it, and write the run's folder."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path
from textwrap import TextWrapper
from typing import TYPE_CHECKING

from attrs import evolve

from warlang.cli import options, output
from warlang.cli.searching import add_search_arguments, destination, loader, request_of
from warlang.compiler.limits import MAX_PLANS
from warlang.games.values import split_list
from warlang.grammar.characters import visible
from warlang.progress import command_meter

if TYPE_CHECKING:
    from warlang.runs.run import Run

WIDTH = 98  # of a briefing's lines
GOOD_ENOUGH = 0.95  # a win ratio above which a larger budget is not suggested


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_file(
        parser, many=True, what="a .war file or a run, and any others to train on as well"
    )
    parser.add_argument(
        "--test-on",
        type=split_list,
        action="extend",
        default=[],
        metavar="A.war,B.war",
        help="scenarios that only test the result, instead of those of `test on`",
    )
    help = "find up to so many good plans that play differently"
    options.add_count(parser, "--plans", MAX_PLANS, help)
    add_search_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from warlang.runs.folder import CannotSave
    from warlang.runs.names import RUN_RECORD
    from warlang.runs.run import Interrupted
    from warlang.runs.session import RunOptions, run_search

    file, *others = arguments.files
    stem = Path(file).stem if file.endswith(".war") else Path(file).name
    out = destination(arguments, "-".join(filter(None, (stem, arguments.side))), RUN_RECORD)
    load, request = loader(file, arguments, others, arguments.test_on), request_of(arguments)
    request = evolve(request, plans=arguments.plans)
    try:
        with command_meter() as meter:
            run_options = RunOptions(
                arguments.workers, meter.show_run, arguments.report, scheduler=arguments.scheduler
            )
            result, status = run_search(load, request, out, run_options), output.DONE
    except Interrupted as interruption:
        result, status = interruption.run, output.INTERRUPTED
    except CannotSave as error:
        if error.best:
            (output.note if arguments.json else print)(error.best)
        raise
    if arguments.json:
        output.print_json(result.summary())
    else:
        print_code(
            "\n".join([result.best, "", *(f"# {line}".rstrip() for line in account(result))])
        )
    return status


def print_code(text: str) -> None:
    if not sys.stdout.isatty():
        print(text)
        return
    from rich.console import Console
    from rich.syntax import Syntax

    from warlang.highlight import WarLexer

    coloured = Syntax("", WarLexer(), theme="ansi_dark").highlight(text)
    Console().print(coloured, soft_wrap=True, end="")


def account(run: "Run") -> list[str]:
    """What a person should know of a run. It is printed as comments, so it all stays `.war`."""
    from warlang.evolution.driver import Ending
    from warlang.runs.names import WINNER

    lines = [*briefing_lines(run), *run.rule_table, *run.findings]
    if winner := run.fittest_winner:
        lines.append(f"A less fit one wins, with fitness {winner.fitness:.6g}: see {WINNER}.")
    lines.append(
        f"Method {run.method}, seed {run.seed}: {run.evaluations:,} evaluations and "
        f"{run.simulated:,} games, and {run.finishing_games:,} to finish, in {run.seconds:.1f} s."
    )
    wins = run.test.win_ratio if run.test else run.win_ratio
    if (
        run.ending is Ending.BUDGET
        and wins < GOOD_ENOUGH
        and not run.hesitation
        and run.method != "eds"
    ):
        lines.append(
            "The budget is spent. `--resume` with a larger one, such as `--evaluations "
            f"{4 * run.evaluations}`, goes on."
        )
    if run.ending is Ending.INTERRUPTED:
        lines.append("Interrupted. This is the best so far, and `--resume` goes on.")
    return [*lines, *plan_lines(run), f"Saved in {visible(str(run.out))}"]


def briefing_lines(run: "Run") -> list[str]:
    """After Ctrl-C, no more games are played."""
    from warlang.evolution.driver import Ending

    if run.plans or run.ending is Ending.INTERRUPTED:
        return []
    where = [f"In {visible(each.file)}:" for each in run.scenarios[:1]]
    sentences = (each for each in run.briefing.sentences if each not in run.findings)
    return [*where, *wrapped(sentences), ""]


def plan_lines(run: "Run") -> list[str]:
    if not (plans := run.plans):
        return []
    lines = ["", plans.verdict]
    for each in plans:
        heading, *sentences = each.lines
        own = ", and the result above" * (each.team == run.team)
        lines += ["", f"{visible(heading)} ({each.file}{own})", *wrapped(sentences, "  ")]
    return [*lines, "", f"The plans took {plans.games:,} more games, in {plans.seconds:.1f} s."]


def wrapped(sentences: Iterable[str], indent: str = "") -> list[str]:
    wrapper = TextWrapper(WIDTH, indent, f"{indent}  ", break_on_hyphens=False)
    return [line for each in sentences for line in wrapper.wrap(visible(each))]
