"""A file that the user names is replaced only if it holds exactly what we last wrote to it.

The proof is an empty file in `.warlang/` beside it, so that it moves with the folder. Losing it
can only make us refuse.
"""

import os
from contextlib import suppress
from os import PathLike
from pathlib import Path

from warlang.grammar.problems import WarError
from warlang.storage.files import digest_of, discard, file_digest, retrying, write_atomically

RECEIPTS = ".warlang"


def receipt_for(path: Path) -> Path:
    """It is named after the file's name and its present content."""
    target = Path(os.path.realpath(path))
    return target.parent / RECEIPTS / digest_of(f"{target.name} {file_digest(target)}")[:32]


def check_output(path: Path, content: str | bytes = b"") -> None:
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
    loses_nothing = not path.exists() or file_digest(path) in (digest_of(b""), digest_of(content))
    if not (loses_nothing or receipt_for(path).exists()):
        raise WarError(
            f"{path}: this file holds something that warlang did not write to it, so it is left "
            "as it is\nhint: choose another name, or delete it first"
        )


def write_output(path: str | PathLike[str], content: str | bytes) -> None:
    """Write a file that the user named, such as a page."""
    check_output(path := Path(path), content)
    earlier = receipt_for(path)
    write_atomically(path, content)
    if path.is_file():
        discard(earlier)
        receipt = receipt_for(path)
        with suppress(OSError):
            receipt.parent.mkdir(exist_ok=True)
            retrying(receipt.open, "x").close()
