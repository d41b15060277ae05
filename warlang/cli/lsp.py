"""`warc lsp`"""

import sys
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from warlang.cli.output import DONE
from warlang.grammar.problems import WarError


def add_arguments(parser: ArgumentParser) -> None:
    help = "talk over standard input and output, as it does anyway; some editors pass this"
    parser.add_argument("--stdio", action="store_true", help=help)


def run(arguments: Namespace) -> int:
    if find_spec("pygls") is None:
        raise WarError("the language server needs pygls: install warlang with the extra `[lsp]`")
    from warlang.lsp.server import create_server

    # pygls closes its output on `exit`, so it gets one of its own and standard output stays open.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        create_server().start_io(stdout=output)
    return DONE
