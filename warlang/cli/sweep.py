"""`warc sweep`: many runs over combinations of settings, with a table of how they ended."""

import argparse
import re
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from warlang.cli import options, output
from warlang.cli.searching import COUNT, add_search_arguments, destination, request_of
from warlang.grammar.errors.characters import visible

if TYPE_CHECKING:
    from warlang.sweeps.outcome import Sweep, SweepRun

# A comma inside brackets belongs to its value, as in `Cap(40 km, false)`.
SEPARATOR = re.compile(r",(?![^()]*\))")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_file(parser, many=True)
    parser.add_argument(
        "--vary",
        type=variation,
        action="append",
        default=[],
        metavar="NAME=A,B",
        help="values of a method's option, a constant, `against` or `method`",
    )
    parser.add_argument("--runs", type=COUNT, metavar="N", help="for each combination")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add_search_arguments(parser)


def variation(text: str) -> tuple[str, list[str]]:
    name, _, listed = text.partition("=")
    values = [value.strip() for value in SEPARATOR.split(listed) if value.strip()]
    if not name.strip() or not values:
        raise argparse.ArgumentTypeError(f"expected NAME=A,B but got {text!r}")
    return name.strip(), values


def run(arguments: argparse.Namespace) -> int:
    from warlang.cli.meter import Meter
    from warlang.compiler.frontend import load_model
    from warlang.runs.folder import safe_name
    from warlang.sweeps.session import RECORD, Venue, carry_out

    vary: dict[str, list[str]] = {}
    for name, values in arguments.vary:
        vary[name] = list(dict.fromkeys([*vary.get(name, ()), *values]))
    out = destination(arguments, f"{safe_name(Path(arguments.files[0]).stem)}-sweep", RECORD)
    loaders = [partial(load_model, file) for file in arguments.files]
    began, earlier = time.monotonic(), None

    def tell(ended: "SweepRun", done: int, total: int) -> None:
        nonlocal earlier
        earlier = done - 1 if earlier is None else earlier
        share = (done - earlier) / (total - earlier)
        facts = f"{done} of {total} runs, the last with fitness {ended.fitness:.6g}"
        meter.show(share, time.monotonic() - began, facts)

    with Meter() as meter:
        venue = Venue(
            arguments.workers, arguments.scheduler, tell, meter.say, not arguments.no_report
        )
        try:
            result = carry_out(
                loaders, request_of(arguments), vary, arguments.runs, out, arguments.resume, venue
            )
        except KeyboardInterrupt:
            meter.say("The runs so far are saved, and `--resume` goes on.")
            raise
    if arguments.json:
        for each in result:
            output.print_json(each.to_json())
    else:
        print_table(result)
    return output.DONE


def print_table(sweep: "Sweep") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    rows = sweep.table()
    counted = ("runs", "wins", "draws", "losses")
    figures = (*counted, "mean fitness", "median first win")
    table = Table(
        *(Column(name, overflow="fold") for name in ("file", *rows[0].values)),
        *(Column(name, justify="right") for name in figures),
        box=box.SIMPLE_HEAD,
        show_edge=False,
    )
    for row in rows:
        table.add_row(
            *map(visible, (row.file, *row.values.values())),
            *(str(getattr(row, name)) for name in counted),
            f"{row.mean_fitness:.6g}",
            f"{row.median_first_win:,}" if row.median_first_win else "-",
        )
    for file in dict.fromkeys(row.file for row in rows) if sweep[0].values else ():
        totals = (sum(getattr(row, n) for row in rows if row.file == file) for n in counted)
        table.add_row(visible(file), *["all"] * len(rows[0].values), *map(str, totals))
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 1000  # a script reads a row from each line
    console.print(table)
    print(f"\nSeed {sweep.seed}. Saved in {visible(str(sweep.out))}")
