"""`warc study`: which constants decide the outcome, and where each plan breaks."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from warlang.cli import options, output
from warlang.cli.searching import add_folder_arguments, destination
from warlang.compiler.wording import plural
from warlang.games.values import split_list
from warlang.grammar.characters import visible
from warlang.progress import command_meter
from warlang.runs.names import STUDY_RECORD

if TYPE_CHECKING:
    from warlang.studies.outcome import Study


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    help = "for each controller, against each opponent (default: 10,000)"
    options.add_count(parser, "--games", 10_000_000, help)
    help = f"the plans to compare, with commas between: {options.ENTRANT}"
    parser.add_argument("--control", action="append", default=[], metavar="A,B", help=help)
    parser.add_argument(
        "--vary",
        type=options.assignment,
        action="append",
        default=[],
        metavar="NAME=1..9",
        help="give a constant a range or a list of values; may be repeated",
    )
    options.add_against(parser, many=True)
    parser.add_argument("--side", help="whose wins count (default: the side that evolves)")
    options.add_jitter(parser, "the `evolve` block's")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="play on this Dask cluster")
    add_folder_arguments(parser, "more `--games` extend it")
    options.add_playing(parser)


def run(arguments: Namespace) -> int:
    from warlang.studies.session import Question, StudyOptions, run_study

    question = Question(
        arguments.games,
        split_list(",".join(arguments.control)),
        split_list(arguments.against or ""),
        dict(arguments.vary),
        options.constants(arguments),
        arguments.side,
        arguments.jitter,
        arguments.seed,
    )
    out = destination(arguments, f"{Path(arguments.file).stem[:54]}-study", STUDY_RECORD)
    try:
        with command_meter() as meter:
            how = StudyOptions(
                arguments.workers, arguments.scheduler, meter.show_study, arguments.report
            )
            study = run_study(options.loader(arguments.file, arguments), question, out, how)
    except KeyboardInterrupt:
        output.note("The games so far are saved, and `--resume` goes on.")
        raise
    if arguments.json:
        for line in study.summary():
            output.print_json(line)
    else:
        print_study(study)
    return output.DONE


def print_study(study: "Study") -> None:
    for each in study:
        tenth = f", and {each.worst_tenth} in its worst tenth" * bool(each.worst_tenth)
        print(
            visible(f"{each.control} wins {each.overall} of {plural(each.games, 'game')}{tenth}.")
        )
        for sentence in each.sentences():
            print(visible(sentence))
        if any(share.total.value for share in each.factors):
            rows = [[str(cell) for cell in share] for share in each.factors]
            print()
            output.print_table(["constant", "share alone", "share in all"], rows)
        print()
    if sentences := " ".join(study.comparison()):
        print(visible(sentences))
    about = f"Wins are {study.side}'s, against {', '.join(study.opponents)}, with 95% intervals."
    print(visible(f"{about} Seed {study.seed}. Saved in {study.out}"))
