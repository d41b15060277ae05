"""Reads MicroRTS's files. A trace comes an entry at a time, so its size costs no memory."""

import codecs
import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import IO

from warlang.grammar.problems import WarError
from warlang.microrts import markup
from warlang.microrts.messages import MAX_BYTES, Entry, Table, from_file

MAX_TRACE_BYTES = 512 << 20  # unzipped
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
            raise WarError("a trace is a zip of one file, and this holds thousands")
        return super().read(size)


def check_size(size: int) -> None:
    if size > MAX_TRACE_BYTES:
        raise WarError(f"it holds {size >> 20:,} MB, and a trace may hold {MAX_TRACE_BYTES >> 20}")


def unpacked(archive: zipfile.ZipFile) -> IO[bytes]:
    files = [each for each in archive.infolist() if not each.filename.endswith("/")]
    files = [each for each in files if not each.filename.startswith("__MACOSX/")]
    if len(files) != 1:
        raise WarError(f"a trace is a zip of one file, and this holds {len(files):,}")
    if files[0].compress_type not in PACKINGS or files[0].flag_bits & 1:
        raise WarError("the zip is encrypted, or packed in a way that MicroRTS does not use")
    check_size(files[0].file_size)
    return archive.open(files[0])


def chunks_of(path: Path) -> Iterator[bytes]:
    """The text, whether or not it is zipped."""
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


def opened(path: Path) -> tuple[Iterator[bytes], str | None]:
    """Its chunks, and their encoding if they are JSON."""
    chunks = chunks_of(path)
    first = next(chunks, b"")
    encoding = json.detect_encoding(first)
    is_json = first.decode(encoding, "replace").lstrip().startswith("{")
    return chain([first], chunks), encoding if is_json else None


def json_parts(texts: Iterator[str]) -> Iterator[Table | Entry]:
    """Of `{"utt": TABLE, "entries": [ENTRY, ...]}`. What lies between them is checked last."""
    outline, text = "{", next(texts).partition("{")[2]
    decoder, count, mistake = json.JSONDecoder(), 0, ""
    for more in chain([""], texts):
        text += more
        while (start := text.find("{")) >= 0:
            try:
                value, end = decoder.raw_decode(text, start)
            except json.JSONDecodeError as error:  # Most often the rest is yet to be read.
                mistake = error.msg
                break
            gap, text, mistake = text[:start].strip(), text[end:], ""
            outline += f"{gap} 0" * (gap != ",")
            count += not gap.endswith(":")
            try:
                yield from_file(value, Table) if gap.endswith(":") else from_file(value, Entry)
            except WarError as error:
                raise WarError(f"entry {count:,}: {error}" if count else str(error)) from None
        if len(outline) + len(text) > MAX_BYTES:
            raise ValueError(f"entry {count + 1:,} does not end within {MAX_BYTES >> 20} MB")
    if mistake:
        raise ValueError(f"{mistake}, after entry {count:,}")
    json.loads(outline + text)


def parts_of(path: Path, is_trace: bool = True) -> Iterator[object]:
    chunks, encoding = opened(path)
    try:
        if not encoding:
            yield from markup.read(chunks, from_file)
        elif is_trace:
            yield from json_parts(codecs.iterdecode(chunks, encoding))
        else:
            yield from_file(json.loads(b"".join(islice(chunks, MAX_BYTES // CHUNK_BYTES))), Table)
    except (ValueError, RecursionError) as error:
        raise WarError(f"this is not well-formed JSON: {error}") from None


def read_table(path: Path) -> Table:
    if not isinstance(table := next(parts_of(path, is_trace=False), None), Table):
        raise WarError("this is no MicroRTS unit table")
    return table


def read_trace(path: Path) -> tuple[Table, Iterator[Entry]]:
    """Its unit table, and at least one entry. Either step may raise `WarError`."""
    parts = parts_of(path)
    if isinstance(table := next(parts, None), Entry):  # as in JSON whose keys were sorted
        table = next((each for each in parts if isinstance(each, Table)), None)
        parts = (each for each in parts_of(path) if each != table)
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
