"""`warc import`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from warlang.api.importer import TABLES, import_map
from warlang.cli import options
from warlang.cli.output import DONE, deliver, note


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser, what="a MicroRTS map, as XML")
    parser.add_argument(
        "--table", type=int, choices=TABLES, default=1, help="MicroRTS's unit table (default: 1)"
    )
    parser.add_argument("--fog", action="store_true", help="let each side see only what is near")
    options.add_out(parser)


def run(arguments: Namespace) -> int:
    imported = import_map(Path(arguments.file), arguments.table, arguments.fog)
    for change in imported.changes:
        note(f"note: {change}")
    deliver(imported.text, arguments.out)
    return DONE
