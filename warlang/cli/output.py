"""Results go to standard output. Problems and progress go to standard error."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache

from warlang.grammar.errors.characters import visible
from warlang.grammar.errors.problems import WarError
from warlang.runtime.native.cache import ON_COMPILING

DONE, FAILED, INTERRUPTED = 0, 1, 130


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def complain(error: WarError) -> None:
    lines = str(error) if error.problems else "\n".join(map(visible, str(error).split("\n")))
    note(lines if error.problems else f"error: {lines}")


def print_json(record: Mapping[str, object]) -> None:
    print(json.dumps(record), flush=True)


@contextmanager
def announce_compiling() -> Iterator[None]:
    @cache
    def once() -> None:
        note("Compiling to machine code. It is kept, so later runs start at once.")

    token = ON_COMPILING.set(once)
    try:
        yield
    finally:
        ON_COMPILING.reset(token)
