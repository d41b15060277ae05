"""Chooses and claims the folder of a run or a sweep, new or resumed."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import count
from os import PathLike
from os.path import lexists
from pathlib import Path

from attrs import evolve, frozen

from warlang.compiler.wording import listing
from warlang.games.seeds import chosen
from warlang.runs import names
from warlang.runs.folder import LOCK, Folder, FolderError, Record
from warlang.runs.request import Request

DEFAULT_PARENT = Path("runs")
MOST_LISTED = 8  # folders, in a hint
ANOTHER_FOLDER = "choose another folder with `--out`"


@frozen
class Destination:
    """The folder `path`, or else a new one under `runs` that is named after `stem`."""

    record: str  # the file that marks the folder as a run's, or a sweep's
    path: Path | None = None
    stem: str = ""
    resume: bool = False

    @classmethod
    def given(
        cls, record: str, out: str | PathLike[str] | None, resume: bool
    ) -> "Destination | None":
        """For the API, which writes nothing unless it is told where."""
        if resume and out is None:
            raise ValueError("`resume` needs `out`, the folder to go on with")
        return None if out is None else cls(record, Path(out), resume=resume)

    @classmethod
    def latest(cls, record: str, stem: str, seed: int | None) -> "Destination":
        """The folder under `runs` for this stem, and this seed if one is given, last written to."""
        pattern = re.compile(rf"{re.escape(stem)}-{'[0-9]+' if seed is None else seed}(\.[0-9]+)?")
        found = [p for p in DEFAULT_PARENT.glob(f"*/{record}") if pattern.fullmatch(p.parent.name)]
        if not found:
            hint = "name its folder with `--out`, or leave out `--resume` to start a new one"
            raise FolderError(DEFAULT_PARENT, f"there is nothing here to resume for `{stem}`", hint)
        return cls(record, max(found, key=lambda path: path.stat().st_mtime_ns).parent, resume=True)

    @contextmanager
    def reading_earlier(self) -> Iterator[Record]:
        """The record of what is being resumed, or else an empty one."""
        if self.resume and self.path:
            if not lexists(self.path / self.record):
                raise self.nothing_to_resume(self.path)
            with Folder(self.path, self.record).reading_record() as record:
                yield record
        else:
            yield {}

    def nothing_to_resume(self, path: Path) -> FolderError:
        noun, places = Path(self.record).stem, (path, path.parent, DEFAULT_PARENT, Path())
        found = {str(each.parent) for place in places for each in place.glob(f"*/{self.record}")}
        nearest = get_close_matches(str(path), found, MOST_LISTED, cutoff=0)
        hint = "leave out `--resume` to start one"
        hint = f"name {listing(nearest)}, or {hint}" if nearest else hint
        return FolderError(path, f"there is no {noun} here to resume", hint)

    @contextmanager
    def claimed(self, seed: int, needed: Iterable[str]) -> Iterator[Folder]:
        """The folder, locked. A new one must have no file with a name that is `needed`."""
        folder = Folder(self.path or fresh_folder(f"{self.stem}-{seed}"), self.record)
        noun = Path(self.record).stem
        lock = folder.path / LOCK  # Taking the lock would empty a user's file of this name.
        if lock.is_file() and lock.stat().st_size and not lexists(folder.path / self.record):
            raise FolderError(
                folder.path, f"a {noun} here would overwrite `{LOCK}`", ANOTHER_FOLDER
            )
        with folder.locked():
            if not lexists(folder.path / self.record):
                for name in (*needed, names.RUN_RECORD, names.SWEEP_RECORD, names.STUDY_RECORD):
                    if lexists(folder.path / name):
                        message = f"a {noun} here would overwrite `{name}`"
                        raise FolderError(folder.path, message, ANOTHER_FOLDER)
            elif not self.resume:
                hint = f"add `--resume` to go on with it, or {ANOTHER_FOLDER}"
                raise FolderError(folder.path, f"this folder already holds a {noun}", hint)
            yield folder


def completed(request: Request, destination: Destination | None) -> tuple[Request, int]:
    """The request with what it leaves open as it was before, and its seed, drawn if need be."""
    if destination:
        with destination.reading_earlier() as record:
            request = request.continuing(Request.from_json(record)) if record else request
    seed = chosen(request.seed)
    return evolve(request, seed=seed), seed


def safe_name(text: str) -> str:
    """A name that any file system takes."""
    return re.sub(r"[^\w.=+-]+", "_", text).strip("._")[:60] or "run"


def fresh_folder(name: str) -> Path:
    """A new folder under `runs`. Making it is what claims it, so two runs never get the same."""
    for number in count(1):
        path = DEFAULT_PARENT / (name if number == 1 else f"{name}.{number}")
        try:
            DEFAULT_PARENT.mkdir(exist_ok=True)
            if not lexists(path):
                path.mkdir()
                return path
        except OSError as error:
            if not (isinstance(error, FileExistsError) and path.is_dir()):
                message = f"cannot make this folder: {error.strerror}"
                raise FolderError(path, message, ANOTHER_FOLDER) from None
    raise AssertionError
