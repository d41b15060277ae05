"""Results go to standard output. Problems and progress go to standard error."""

import errno
import io
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, TextIO

from warlang.grammar.characters import visible, width
from warlang.grammar.problems import WarError
from warlang.outputs import write_output

DONE, FAILED, INTERRUPTED = 0, 1, 130


class PipeSafeStream:
    """A standard stream whose reader may go, as `head` does, without ending the command's work."""

    def __init__(self, stream: TextIO) -> None:
        self.stream, self.is_read = stream, True

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def write(self, text: str) -> int:
        self.while_read(self.stream.write, text)
        return len(text)

    def flush(self) -> None:
        self.while_read(self.stream.flush)

    def while_read(self, send: Callable[..., object], *text: str) -> None:
        try:
            send(*text)
        except OSError as error:
            # Windows reports a closed pipe as EINVAL.
            if not (isinstance(error, BrokenPipeError) or error.errno == errno.EINVAL):
                raise
            self.is_read = False
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self.stream.fileno())


@contextmanager
def standard_streams() -> Iterator[None]:
    """They write UTF-8, as `.war` files need, and neither raises because nobody reads it."""
    with ExitStack() as stack:
        for stream, redirect in ((sys.stdout, redirect_stdout), (sys.stderr, redirect_stderr)):
            opened = stream or stack.enter_context(Path(os.devnull).open("w"))
            if isinstance(opened, io.TextIOWrapper):
                opened.reconfigure(encoding="utf-8", errors="backslashreplace")
            safe: Any = PipeSafeStream(opened)
            stack.enter_context(redirect(safe))
            stack.callback(safe.flush)
        yield


def print_all(pieces: Iterable[str]) -> bool:
    """Print text as it is made. Stop making it, and return False, once nobody reads it."""
    for piece in pieces:
        sys.stdout.write(piece)
        if not getattr(sys.stdout, "is_read", True):
            return False
    return True


def deliver(text: str, out: Path | None) -> None:
    """A command's whole result, to its `--out` file or else to standard output."""
    text = text if text.endswith("\n") else f"{text}\n"
    if out:
        write_output(out, text)
    else:
        sys.stdout.write(text)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Each row stays on one line, for scripts."""
    lines = [list(map(visible, cells)) for cells in (headings, *rows)]
    widths = [max(map(width, column)) for column in zip(*lines, strict=True)]
    for cells in lines:
        padded = (
            cell + " " * (room - width(cell)) for cell, room in zip(cells, widths, strict=True)
        )
        print("  ".join(padded).rstrip())


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def complain(error: WarError) -> None:
    if error.problems:
        note(str(error))
    else:
        note("error: " + "\n".join(map(visible, str(error).split("\n"))))


def for_each_file(names: Iterable[str], work: Callable[[str], int]) -> int:
    """The worst status of any. An error in one file does not stop the others."""
    status = DONE
    for name in names:
        try:
            status = max(status, work(name))
        except WarError as error:
            complain(error)
            status = FAILED
    return status


def print_json(record: Mapping[str, object]) -> None:
    print(json.dumps(record), flush=True)
