"""A folder of an earlier format is read as one of today's, and copied before it is first changed.

Its checkpoint is read by `evolution/migration.py`.
"""

import json
from collections.abc import Iterator
from os.path import lexists
from pathlib import Path
from typing import Any

from warlang.runs import names
from warlang.storage.files import file_digest


def upgraded(folder: Path, record: dict[str, Any]) -> dict[str, Any]:
    """The record with all that today's have. Its `format` stays until it is written."""
    record = dict(record)
    if "files" not in record:
        # Format 1 does not say which files it wrote. An edited one survives in the copy.
        is_sweep, ending = "vary" in record, record.get("result", {}).get("ending")
        found = files_in(folder, (names.TABLE, names.REPORT) if is_sweep else names.RESULTS)
        record["files"] = {name: [file_digest(folder / name)] for name in found}
        record["finished"] = ending not in (None, "interrupted")
    # The default method may be another one now.
    runs = (json.loads(path.read_bytes()) for path in folder.glob(f"*/{names.RUN_RECORD}"))
    methods = {each["method"] for each in (runs if "vary" in record else [record])}
    if len(methods) == 1 and "method" not in record.get("vary", ()):
        record["overrides"] = {**record["overrides"], "method": methods.pop()}
    return record


def files_in(folder: Path, patterns: tuple[str, ...]) -> list[str]:
    """The names of those that are plain files, with no link on the way to them."""
    found = (path.relative_to(folder) for each in patterns for path in sorted(folder.glob(each)))
    return [
        name.as_posix()
        for name in found
        if (folder / name).is_file() and (folder / name).resolve() == folder.resolve() / name
    ]


def copies(folder: Path, record: str, old_format: int) -> Iterator[tuple[str, bytes]]:
    """The name and the content of each copy that is yet to be made."""
    patterns = (*names.RESULTS, names.TABLE, names.CHECKPOINT, names.RESOLVED, record)
    for name in files_in(folder, patterns):
        if not lexists(folder / (copy := f"format-{old_format}/{name}")):
            yield copy, (folder / name).read_bytes()
