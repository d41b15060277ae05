"""Reads a MicroRTS trace file an entry at a time, so that its size does not matter to memory."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from warlang.grammar.problems import WarError
from warlang.microrts import markup
from warlang.microrts.messages import Entry, Table

MAX_TRACE_BYTES = 512 << 20  # of XML
MAX_ENTRIES_PER_TICK = 8
CHUNK_BYTES = 1 << 16
LONGEST_READ = 1 << 20
ZIP_MARK = b"PK"
# The other methods unpack without bound.
PACKINGS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
ZIP_ERRORS = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError


class Archive(io.FileIO):
    """`zipfile` reads the whole list of files at once, however long it claims to be."""

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > LONGEST_READ:
            raise WarError("a trace is a zip of one XML file, and this holds thousands")
        return super().read(size)


def check_size(size: int) -> None:
    if size > MAX_TRACE_BYTES:
        raise WarError(f"it holds {size >> 20:,} MB, and a trace may hold {MAX_TRACE_BYTES >> 20}")


def unpacked(archive: zipfile.ZipFile) -> IO[bytes]:
    files = [each for each in archive.infolist() if not each.filename.endswith("/")]
    files = [each for each in files if not each.filename.startswith("__MACOSX/")]
    if len(files) != 1:
        raise WarError(f"a trace is a zip of one XML file, and this holds {len(files):,}")
    if files[0].compress_type not in PACKINGS or files[0].flag_bits & 1:
        raise WarError("the zip is encrypted, or packed in a way that MicroRTS does not use")
    check_size(files[0].file_size)
    return archive.open(files[0])


def chunks_of(path: Path) -> Iterator[bytes]:
    """The XML, whether or not it is zipped."""
    if not path.is_file():
        raise WarError("this is not a file" if path.exists() else "there is no such file")
    try:
        with ExitStack() as stack:
            stream: IO[bytes] = stack.enter_context(Archive(path))
            is_zipped = stream.read(len(ZIP_MARK)) == ZIP_MARK
            stream.seek(0)
            if is_zipped:
                stream = stack.enter_context(unpacked(stack.enter_context(zipfile.ZipFile(stream))))
            else:
                check_size(path.stat().st_size)
            while chunk := stream.read(CHUNK_BYTES):
                yield chunk
    except ZIP_ERRORS as error:
        raise WarError(f"the zip is damaged: {str(error) or 'it ends too soon'}") from None
    except OSError as error:
        raise WarError(f"it cannot be read: {error.strerror}") from None


def read_trace(path: Path) -> tuple[Table, Iterator[Entry]]:
    """Its unit table, and at least one entry. Either step may raise `WarError`."""
    parts = markup.read(chunks_of(path))
    table = next(parts, None)
    if not isinstance(table, Table):
        raise WarError("this is no MicroRTS trace, which begins with a unit table")
    return table, in_order(parts)


def in_order(parts: Iterator[object]) -> Iterator[Entry]:
    time, count = 0, 0
    for entry in parts:
        if not isinstance(entry, Entry):
            raise WarError("a trace has one unit table")
        if entry.time < time:
            raise WarError(f"an entry for tick {entry.time:,} follows one for tick {time:,}")
        time, count = entry.time, 1 + count * (entry.time == time)
        if count > MAX_ENTRIES_PER_TICK:
            raise WarError(f"tick {time:,} has more than {MAX_ENTRIES_PER_TICK} entries")
        yield entry
    if not count:
        raise WarError("the trace has no entries")
