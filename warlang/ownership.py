"""We replace or delete a file only if it holds exactly what we last wrote to it.

So each write leaves a digest of its content: a run's files in the run's record, and a file that
stands alone in the user's cache. A lost digest can only make us refuse.
"""

import hashlib
import os
from collections.abc import Container
from os import PathLike
from pathlib import Path

from warlang.grammar.files import write_atomically
from warlang.grammar.problems import WarError
from warlang.storage import cache


def as_bytes(content: str | bytes) -> bytes:
    """A file's name, which some texts hold, may have bytes that are not UTF-8."""
    return content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def holds_one_of(path: Path, digests: Container[str]) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() in digests


def digest_key(path: Path) -> str:
    return cache.key_of("written", os.path.realpath(path))


def check_output(path: Path, content: bytes = b"") -> None:
    """Raise `WarError` unless `write_output` could write there, so that no work is done in vain."""
    target = Path(os.path.realpath(path))
    if path.is_dir():
        raise WarError(f"{path}: this is a folder, not a file")
    if path.exists() and not path.is_file():
        return  # a device or a pipe
    if not target.parent.is_dir():
        raise WarError(f"{path}: there is no folder `{path.parent}`")
    if not all(os.access(each, os.W_OK) for each in (target.parent, target) if each.exists()):
        raise WarError(f"{path}: this cannot be written to")
    written = (cache.read(digest_key(path)) or b"").decode()
    if path.exists() and not holds_one_of(path, (written, digest_of(b""), digest_of(content))):
        raise WarError(
            f"{path}: this file holds something that warlang did not write to it, so it is left "
            "as it is\nhint: choose another name, or delete it first"
        )


def write_output(path: str | PathLike[str], content: str | bytes) -> None:
    """Write a file that the user named, such as a page."""
    path, content = Path(path), as_bytes(content)
    check_output(path, content)
    write_atomically(path, content)
    cache.write(digest_key(path), digest_of(content).encode())
