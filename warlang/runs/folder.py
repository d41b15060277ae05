"""A run's folder: who may write to it, and the record that says what it holds."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from os.path import lexists
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from warlang.grammar.errors.problems import WarError
from warlang.grammar.files import write_atomically

FORMAT = 1
DEFAULT_PARENT = Path("runs")
LOCK = ".lock"
LEFTOVER = re.compile(r"\.[0-9a-f]{16}\.tmp")  # of a write that was killed


class FolderError(WarError):
    def __init__(self, path: Path, message: str, hint: str | None = None) -> None:
        super().__init__(f"{path}: {message}" + (f"\nhint: {hint}" if hint else ""))


class CannotSave(FolderError):
    """Every file in the folder is whole, and as it was before."""

    best: str | None = None  # the best controllers so far, so that they are not lost

    def __init__(self, path: Path, error: OSError) -> None:
        hint = "what was saved before is intact; once that is mended, go on with `--resume`"
        super().__init__(path, f"cannot save: {error.strerror or error}", hint)


class Folder:
    """`record` is the name of the JSON file that marks it as holding a run, or a sweep."""

    def __init__(self, path: Path, record: str) -> None:
        self.path, self.record = path, record

    def drop_links(self, name: str) -> None:
        """In a folder from a stranger, a link could lead a write to anywhere."""
        for part in reversed([Path(name), *Path(name).parents[:-1]]):
            if (self.path / part).is_symlink():
                (self.path / part).unlink()

    @contextmanager
    def saving(self, name: str) -> Iterator[Path]:
        try:
            self.drop_links(name)
            yield self.path / name
        except OSError as error:
            raise CannotSave(self.path / name, error) from None

    def write(self, name: str, data: str | bytes) -> None:
        with self.saving(name) as path:
            path.parent.mkdir(exist_ok=True)
            write_atomically(path, data)

    def remove(self, name: str) -> None:
        with self.saving(name) as path:
            path.unlink(missing_ok=True)

    def write_record(self, record: Mapping[str, Any]) -> None:
        text = json.dumps({"format": FORMAT, **record}, indent=2, ensure_ascii=False)
        self.write(self.record, text + "\n")

    @contextmanager
    def reading_record(self) -> Iterator[dict[str, Any] | None]:
        """The record, if there is one. Whatever the block fails to find in it counts as damage."""
        path = self.path / self.record
        try:
            record = {**json.loads(path.read_bytes())} if path.is_file() else None
            if record is not None and record["format"] != FORMAT:
                message = f"this has format {record['format']!r}, but this version reads {FORMAT}"
                raise FolderError(path, message, "use the version of warlang that wrote it")
            yield record
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            hint = "restore it from a copy, or start again in another folder with `--out`"
            raise FolderError(path, f"this is damaged ({error!r})", hint) from None

    def holds_any(self, names: tuple[str, ...]) -> str | None:
        return next((name for name in (self.record, *names) if lexists(self.path / name)), None)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The lock ends with the process, however that ends."""
        lock = FileLock(self.path / LOCK, blocking=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self.drop_links(LOCK)
            lock.acquire()
        except Timeout:
            hint = "wait for it to end, or choose another folder with `--out`"
            raise FolderError(self.path, "another run is using this folder", hint) from None
        except OSError as error:
            raise FolderError(self.path, f"cannot use this folder: {error.strerror}") from None
        try:
            for file in self.path.iterdir():
                if LEFTOVER.fullmatch(file.name) and self.holds_any(()):
                    file.unlink(missing_ok=True)
            yield
        finally:
            lock.release()


def safe_name(text: str) -> str:
    """A name that any file system takes."""
    return re.sub(r"[^\w.=+-]+", "_", text).strip("._")[:60] or "run"


def fresh_folder(name: str) -> Path:
    """A new folder under `runs`. Making it is what claims it, so two runs never get the same."""
    for number in count(1):
        path = DEFAULT_PARENT / (name if number == 1 else f"{name}.{number}")
        try:
            DEFAULT_PARENT.mkdir(exist_ok=True)
            if not path.exists():
                path.mkdir()
                return path
        except OSError as error:
            if not (isinstance(error, FileExistsError) and path.is_dir()):
                message = f"cannot make this folder: {error.strerror}"
                raise FolderError(path, message, "choose another with `--out`") from None
    raise AssertionError


def latest_folder(stem: str, seed: int | None, record: str) -> Path | None:
    """The folder under `runs` for this name, and this seed if one is given, last written to."""
    pattern = re.compile(rf"{re.escape(stem)}-{'[0-9]+' if seed is None else seed}(\.[0-9]+)?")
    found = [p for p in DEFAULT_PARENT.glob(f"*/{record}") if pattern.fullmatch(p.parent.name)]
    return max(found, key=lambda path: path.stat().st_mtime_ns).parent if found else None
