"""`warc import`"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from warlang.api.importer import TABLES, OwnTable, import_map
from warlang.cli import options
from warlang.cli.output import DONE, deliver, note


def table_of(text: str) -> int | OwnTable:
    if text in map(str, TABLES):
        return int(text)
    if not Path(text).is_file():
        raise ArgumentTypeError(f"expected 1, 2, 3 or a table's file, not {text!r}")
    from warlang.microrts.tables import own_table

    return own_table(Path(text))


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser, what="a map: MicroRTS's .xml, Tiled's .tmx or .tmj, or a .png")
    help = "MicroRTS's unit table: 1, 2, 3, or a file of JSON or XML (default: 1)"
    parser.add_argument("--table", type=table_of, default=1, help=help)
    parser.add_argument("--fog", action="store_true", help="let each side see only what is near")
    options.add_count(parser, "--cell", 4_096, "the pixels across a cell of a picture")
    options.add_out(parser)


def run(arguments: Namespace) -> int:
    imported = import_map(Path(arguments.file), arguments.table, arguments.fog, arguments.cell)
    for change in imported.changes:
        note(f"note: {change}")
    deliver(imported.text, arguments.out)
    return DONE
