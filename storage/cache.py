"""The user's cache folder, which holds machine code and the parser's tables.

An entry is named by a hash of all that it was made from, so it never goes stale and every install
can share it. One that is missing, damaged or cannot be written costs only the time to make it.
"""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path

from platformdirs import user_cache_path

MAX_BYTES = 500 * 10**6
CHECKSUM_BYTES = hashlib.sha256().digest_size
OUR_FILES = re.compile(r"[0-9a-f]{32}(\.[0-9a-f]{16})?")  # an entry, or one being written
# The command line sets this, to say why the first run is slow.
ON_COMPILING: ContextVar[Callable[[], None]] = ContextVar("on_compiling", default=lambda: None)


def key_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def folder() -> Path:
    return Path(os.environ.get("WARLANG_CACHE") or user_cache_path("warlang")) / "entries"


def checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()


def read(key: str) -> bytes | None:
    path = folder() / key
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)  # `prune` keeps what was used last.
    content = stored[CHECKSUM_BYTES:]
    return content if stored[:CHECKSUM_BYTES] == checksum(key, content) else None


def write(key: str, content: bytes) -> OSError | None:
    """Return what kept the entry from being stored, if anything did.

    It needs no lock: what any writer of a key stores will do, and a rename is atomic.
    """
    path = folder() / key
    temporary = path.with_suffix(f".{os.urandom(8).hex()}")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Listing the folder costs more than a write, so only one write in sixteen does it.
        if key.endswith("0"):
            prune(MAX_BYTES - len(content))
        temporary.write_bytes(checksum(key, content) + content)
        temporary.replace(path)
    except OSError as error:
        return error
    finally:
        with suppress(OSError):
            temporary.unlink()
    return None


def prune(most_bytes: int) -> None:
    """Delete the entries that have gone unused for longest, down to `most_bytes`."""
    entries = []
    for path in folder().iterdir():
        with suppress(OSError):
            if OUR_FILES.fullmatch(path.name):
                entries.append((path.stat(), path))
    total = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        total += status.st_size
        if total > most_bytes:
            with suppress(OSError):
                path.unlink()
