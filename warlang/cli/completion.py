"""`warc completion`"""

from argparse import ArgumentParser, Namespace

import shtab

from warlang.cli import options
from warlang.cli.commands import COMMANDS, make_parser
from warlang.cli.output import DONE, deliver


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS, help="your shell")
    options.add_out(parser)


def run(arguments: Namespace) -> int:
    deliver(shtab.complete(make_parser(COMMANDS), arguments.shell), arguments.out)
    return DONE
