"""The folder of a run or a sweep: its record, and the files that the record says are ours."""

import errno
import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import count
from os.path import lexists
from pathlib import Path, PurePosixPath
from typing import Any

from filelock import FileLock, Timeout

from warlang.evolution.checkpoint import FORMAT
from warlang.grammar.characters import visible
from warlang.grammar.problems import WarError
from warlang.runs import migration
from warlang.storage.files import (
    as_bytes,
    digest_of,
    discard,
    file_digest,
    retrying,
    write_atomically,
)

LOCK = ".lock"
LEFTOVER = re.compile(r"\.[0-9a-f]{16}\.tmp")  # of a write that was killed
# A record from a stranger must not lead us to a file outside its folder.
FILE_NAME = re.compile(r"(\w[\w-]*/)?\w[\w.-]*")
NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)  # as on some clusters' disks

Record = dict[str, Any]
log = logging.getLogger("warlang")


class FolderError(WarError):
    def __init__(self, path: Path, message: str, hint: str | None = None) -> None:
        super().__init__(f"{path}: {message}" + (f"\nhint: {hint}" if hint else ""))


class CannotSave(FolderError):
    """Every file in the folder is whole."""

    best: str | None = None  # the best controllers so far, so that they are not lost

    def __init__(self, path: Path, error: OSError) -> None:
        hint = "what was saved before is intact; once that is mended, go on with `--resume`"
        super().__init__(path, f"cannot save: {error.strerror or error}", hint)
        self.is_refused = isinstance(error, PermissionError)


class Folder:
    """`record` is the name of the JSON file that marks it as holding a run, or a sweep.

    The record's `files` has the digests of the files that we published. Any other is the user's.
    """

    def __init__(self, path: Path, record: str) -> None:
        self.path, self.record = path, record

    @contextmanager
    def reading_record(self) -> Iterator[Record]:
        """The record, or {} if there is none. What the block fails to find counts as damage."""
        path = self.path / self.record
        try:
            record = {}
            if lexists(path):
                record = {**json.loads(retrying(path.read_bytes))}
                if record["format"] not in range(1, FORMAT + 1):
                    found = record["format"]
                    message = f"this has format {found!r}, but this version reads {FORMAT}"
                    raise FolderError(path, message, "use the version of warlang that wrote it")
                if record["format"] < FORMAT:
                    record = migration.upgraded(self.path, record)
            yield record
        except (
            OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError,
            RecursionError,
        ) as error:  # fmt: skip
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            hint = "restore it from a copy, or start again in another folder with `--out`"
            raise FolderError(path, f"this is damaged ({cause})", hint) from None

    def own_files(self) -> dict[str, list[str]]:
        """The digests of the files that are still as we wrote them, by name."""
        with self.reading_record() as record:
            return {
                name: list(digests)
                for name, digests in (record["files"] if record else {}).items()
                if FILE_NAME.fullmatch(name)
                and not self.links_to(name)
                and file_digest(self.path / name) in digests
            }

    def read_own(self, name: str) -> bytes | None:
        """What we last published as `name`, if that is still here."""
        found = [each for each in self.own_files() if original_name(each) == name]
        return retrying((self.path / found[-1]).read_bytes) if found else None

    def update_record(self, **changes: Any) -> None:
        """Keys that we do not know stay, since they may be the user's notes."""
        with self.reading_record() as record:
            old_format = int(record.get("format", FORMAT))
        if old_format < FORMAT:
            for name, content in migration.copies(self.path, self.record, old_format):
                self.write(name, content)
        updated = {"format": FORMAT, "files": {}} | record | {"format": FORMAT} | changes
        self.write(self.record, json.dumps(updated, indent=2) + "\n")

    def publish(
        self, files: Mapping[str, str | bytes], *, keep: Iterable[str] = (), **changes: Any
    ) -> None:
        """Make these our only files, with those that `keep` names, and then update the record.

        Where the user's file has the name, ours goes beside it, as `best.2.war`.
        """
        own, kept = self.own_files(), set(keep) - set(files)
        contents = {self.free_name(name, own): as_bytes(each) for name, each in files.items()}
        digests = {name: [digest_of(content)] for name, content in contents.items()}
        # Record the old digests with the new, so that a kill between writes leaves all files ours.
        self.update_record(files=own | {n: own.get(n, []) + new for n, new in digests.items()})
        for name, content in contents.items():
            if own.get(name) != digests[name]:
                self.write(name, content)
            if name not in files:
                yours = visible(str(self.path / original_name(name)))
                log.warning("%s is not as warlang wrote it, so it stays. Ours is %s.", yours, name)
        for name in own.keys() - contents.keys():
            if original_name(name) in kept:
                digests[name] = own[name]
            else:
                with self.saving(name) as path:
                    retrying(path.unlink, True)
        self.update_record(files=dict(sorted(digests.items())), **changes)

    def published(self) -> list[str]:
        return [original_name(name) for name in self.own_files()]

    def free_name(self, name: str, own: Mapping[str, object]) -> str:
        stem, _, suffix = name.rpartition(".")
        names = (f"{stem}.{number}.{suffix}" if number > 1 else name for number in count(1))
        return next(
            each
            for each in names
            if each in own or self.links_to(each) or not lexists(self.path / each)
        )

    def links_to(self, name: str) -> list[Path]:
        """The symbolic links on the way to a file, outermost first."""
        parts = reversed([PurePosixPath(name), *PurePosixPath(name).parents[:-1]])
        return [self.path / part for part in parts if (self.path / part).is_symlink()]

    def drop_link(self, name: str) -> None:
        """In a folder from a stranger, a link could lead a write to anywhere."""
        if links := self.links_to(name):
            links[0].unlink()

    @contextmanager
    def saving(self, name: str) -> Iterator[Path]:
        try:
            self.drop_link(name)
            yield self.path / name
        except OSError as error:
            raise CannotSave(self.path / name, error) from None

    def write(self, name: str, data: str | bytes) -> None:
        """Only for a file that the caller has just read and found to be ours, or absent."""
        with self.saving(name) as path:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, data)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The lock ends with the process, however that ends."""
        with ExitStack() as held:
            try:
                self.path.mkdir(parents=True, exist_ok=True)
                self.drop_link(LOCK)
                held.enter_context(FileLock(self.path / LOCK, blocking=False))
            except Timeout:
                hint = "wait for it to end, or choose another folder with `--out`"
                raise FolderError(self.path, "another run is using this folder", hint) from None
            except NotImplementedError:
                pass  # This system has no `fcntl`.
            except OSError as error:
                if error.errno not in NO_LOCKS:
                    message = f"cannot use this folder: {error.strerror}"
                    raise FolderError(self.path, message) from None
            for file in self.path.iterdir() if lexists(self.path / self.record) else ():
                if LEFTOVER.fullmatch(file.name):
                    discard(file)
            yield


def original_name(name: str) -> str:
    """`best.war` for `best.2.war`."""
    return re.sub(r"\.\d+(\.\w+)$", r"\1", name)
