"""`warc import`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from warlang.api.importer import import_map
from warlang.cli import options
from warlang.cli.output import DONE, note


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser, what="a MicroRTS map, as XML")


def run(arguments: Namespace) -> int:
    imported = import_map(Path(arguments.file))
    for change in imported.changes:
        note(f"note: {change}")
    print(imported.text, end="")
    return DONE
