"""The `warc` command."""

import gc
import io
import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Container, Sequence
from importlib import import_module

from warlang.cli.commands import COMMANDS
from warlang.cli.output import FAILED, INTERRUPTED, announce_compiling, complain
from warlang.grammar.errors.problems import WarError
from warlang.version import VERSION

# Syntax and Numba's types are millions of objects that all live on, so collecting often is waste.
ALLOCATIONS_PER_COLLECTION = 200_000


def make_parser(loaded: Container[str]) -> ArgumentParser:
    """Only the `loaded` commands get their arguments, since importing the others takes time."""
    parser = ArgumentParser(
        prog="warc",
        description="Check, play and evolve strategy-game scenarios written in warlang.",
        epilog="examples:\n  warc new urban\n  warc evolve urban.war\n  warc evolve --help",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"warc {VERSION}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        subparser = subparsers.add_parser(
            name,
            help=command.summary,
            description=f"{command.summary[0].upper()}{command.summary[1:]}.",
            epilog="\n  warc ".join(["examples:", *command.examples]),
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        if name in loaded:
            module = import_module(f"warlang.cli.{command.module}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run, parser=subparser)
    return parser


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    # Jupyter passes its own on to commands, and Matplotlib will not load if that is not installed.
    os.environ.pop("MPLBACKEND", None)
    for stream in (sys.stdout, sys.stderr):
        # What we print is `.war` text, which is UTF-8 wherever it is redirected to.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        arguments = make_parser(words[:1]).parse_args(words or ["--help"])
        with announce_compiling():
            status: int = arguments.run(arguments)
        sys.stdout.flush()
    except WarError as error:
        complain(error)
        return FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has gone. This keeps the last flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except OSError as error:
        complain(WarError(f"{error.filename}: {error.strerror}" if error.filename else str(error)))
        return FAILED
    except MemoryError:
        complain(WarError("there is not enough memory for this"))
        return FAILED
    return status
