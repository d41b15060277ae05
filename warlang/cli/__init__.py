"""The `warc` command."""

import gc
import os
import sys
from collections.abc import Sequence
from contextvars import copy_context
from functools import cache

from warlang.cli.commands import make_parser
from warlang.cli.output import FAILED, INTERRUPTED, complain, note, standard_streams
from warlang.grammar.problems import WarError
from warlang.storage.cache import ON_COMPILING

# Syntax and Numba's types are millions of objects that all live on, so collecting often is waste.
ALLOCATIONS_PER_COLLECTION = 200_000


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    # Jupyter passes its own on to commands, and Matplotlib will not load if that is not installed.
    os.environ.pop("MPLBACKEND", None)
    with standard_streams():
        return copy_context().run(run_command, words)


def run_command(words: Sequence[str]) -> int:
    notice = "Compiling to machine code. It is kept, so later runs start at once."
    ON_COMPILING.set(cache(lambda: note(notice)))
    try:
        arguments = make_parser(words[:1]).parse_args(words or ["--help"])
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except WarError as error:
        complain(error)
        return FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        complain(WarError(f"{error.filename}: {error.strerror}" if error.filename else str(error)))
        return FAILED
    except MemoryError:
        complain(WarError("there is not enough memory for this"))
        return FAILED
    return status
