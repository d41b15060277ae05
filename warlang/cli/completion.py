"""`warc completion`"""

from argparse import ArgumentParser, Namespace

import shtab

from warlang.cli import make_parser
from warlang.cli.commands import COMMANDS
from warlang.cli.output import DONE


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS, help="your shell")


def run(arguments: Namespace) -> int:
    print(shtab.complete(make_parser(COMMANDS), arguments.shell))
    return DONE
