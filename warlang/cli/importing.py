"""`warc import`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from warlang.api.importer import import_map
from warlang.cli import options
from warlang.cli.output import DONE, deliver, note


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser, what="a MicroRTS map, as XML")
    options.add_out(parser)


def run(arguments: Namespace) -> int:
    imported = import_map(Path(arguments.file))
    for change in imported.changes:
        note(f"note: {change}")
    deliver(imported.text, arguments.out)
    return DONE
