"""`warc sweep`: many runs over combinations of settings, with a table that compares them."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from warlang.cli import options, output
from warlang.cli.searching import COUNT, add_search_arguments, destination, loader, request_of
from warlang.games.values import split_list
from warlang.grammar.characters import visible
from warlang.progress import command_meter

if TYPE_CHECKING:
    from warlang.sweeps.outcome import Sweep


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_file(parser, many=True)
    parser.add_argument(
        "--vary",
        type=variation,
        action="append",
        default=[],
        metavar="NAME=A,B",
        help="values of a method's option, a constant, `against`, `from` or `method`",
    )
    parser.add_argument("--runs", type=COUNT, metavar="N", help="for each combination")
    add_search_arguments(parser)


def variation(text: str) -> tuple[str, list[str]]:
    name, _, listed = text.partition("=")
    if not name.strip() or not split_list(listed):
        raise argparse.ArgumentTypeError(f"expected NAME=A,B but got {text!r}")
    return name.strip(), split_list(listed)


def run(arguments: argparse.Namespace) -> int:
    from warlang.runs.names import SWEEP_RECORD
    from warlang.sweeps.session import SweepOptions, run_sweep

    vary: dict[str, list[str]] = {}
    for name, values in arguments.vary:
        vary[name] = list(dict.fromkeys([*vary.get(name, ()), *values]))
    # The stem is cut short so that `safe_name` leaves room for the suffix.
    out = destination(arguments, f"{Path(arguments.files[0]).stem[:54]}-sweep", SWEEP_RECORD)
    loaders = [loader(file, arguments) for file in arguments.files]
    try:
        with command_meter() as meter:
            how = SweepOptions(
                arguments.workers, arguments.scheduler, meter.show_sweep, arguments.report
            )
            sweep = run_sweep(loaders, request_of(arguments), vary, arguments.runs, out, how)
    except KeyboardInterrupt:
        output.note("The runs so far are saved, and `--resume` goes on.")
        raise
    if arguments.json:
        for each in sweep:
            output.print_json(each.to_json())
    else:
        print_table(sweep)
    return output.DONE


def print_table(sweep: "Sweep") -> None:
    rows = sweep.table()
    varied = list(dict.fromkeys(name for row in rows for name in row.values))
    figures = ["win ratio", "95% interval", "games", "runs", "mean fitness", "median first win"]
    figures.append("games spent")
    cells = [
        [
            row.file,
            *(row.values.get(name, "-") for name in varied),
            f"{row.win_ratio:.2f}",
            "{:.2f} to {:.2f}".format(*row.win_interval) if row.win_interval else "-",
            row.judged_on,
            f"{row.runs:,}",
            f"{row.mean_fitness:.4g}",
            f"{row.median_first_win:,}" if row.median_first_win else "-",
            f"{row.spent['simulated']:,.0f}",
            row.verdict,
        ]
        for row in rows
    ]
    output.print_table(["file", *varied, *figures, "against the best" * bool(varied)], cells)
    print(f"\nSeed {sweep.seed}. Saved in {visible(str(sweep.out))}")
