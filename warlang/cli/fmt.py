"""`warc fmt`"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from warlang.cli import options
from warlang.cli.output import DONE, FAILED, for_each_file, print_json
from warlang.grammar.characters import visible
from warlang.grammar.files import read_source
from warlang.grammar.formatter import format_source
from warlang.grammar.limits import MAX_FILE_BYTES
from warlang.grammar.problems import WarError
from warlang.storage.files import rewrite


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser, many=True)
    help = "change nothing, and exit with 1 if a file would change"
    parser.add_argument("--check", action="store_true", help=help)
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    return for_each_file(arguments.files, lambda name: run_on(name, arguments))


def run_on(name: str, arguments: Namespace) -> int:
    differs = format_file(name, write=not arguments.check)
    if arguments.json:
        print_json({"file": name, "changed": differs})
    elif differs:
        print(f"{visible(name)}: {'would be reformatted' if arguments.check else 'formatted'}")
    return FAILED if differs and arguments.check else DONE


def format_file(name: str, *, write: bool) -> bool:
    """Whether the file differed from its canonical form, line ends included."""
    path = Path(name)
    content = format_source(read_source(path, name)).encode("utf-8")
    if not path.is_file():
        raise WarError(f"{name}: only a regular file can be formatted in place")
    if len(content) > MAX_FILE_BYTES:
        raise WarError(f"{name}: formatted, it would pass the limit of {MAX_FILE_BYTES >> 20} MB")
    differs = content != path.read_bytes()
    if differs and write:
        # Replacing a file needs no right to write to it, but the user's choice should hold.
        if not os.access(path, os.W_OK):
            raise WarError(f"{name}: the file is read-only")
        try:
            rewrite(path, content)
        except OSError as error:
            raise WarError(f"{name}: {error.strerror}") from None
    return differs
