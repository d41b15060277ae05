"""Reading source files as people save them, and writing files without ever leaving half of one."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from warlang.grammar.limits import MAX_FILE_BYTES
from warlang.grammar.problems import Problem, WarError
from warlang.grammar.source import Source, Span


def read_source(path: Path, name: str | None = None) -> Source:
    """Read a `.war` file, which messages will call `name`. Raises `WarError` if that fails."""
    name = str(path) if name is None else name
    try:
        if path.is_dir():
            raise _error(name, "this is a folder, not a file", "name a `.war` file within it")
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise _error(name, "there is no such file") from None
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise _error(name, f"the file cannot be read: {reason}") from None
    if len(data) > MAX_FILE_BYTES:
        raise _too_large(name)
    try:
        source = source_from_text(name, data.decode("utf-8"))
    except UnicodeDecodeError as error:
        before = len(_normalize(data[: error.start].decode("utf-8")))
        source = Source(name, _normalize(data.decode("utf-8", "replace")))
        span = Span(source, before, before + 1)
        if path.suffix.lower() not in ("", ".war", ".xml", ".json", ".txt"):
            hint = "a scenario is a `.war` file, and a map from MicroRTS an `.xml` file"
            raise _error(name, f"a `{path.suffix}` file cannot be read here", hint) from None
        raise WarError([Problem(span, "the file is not UTF-8 text", "save it as UTF-8")]) from None
    if not source.text.strip():
        hint = "`warc new plain` writes an example to start from"
        raise _error(name, "the file is empty", None if path.suffix == ".xml" else hint)
    return source


def source_from_text(name: str, text: str) -> Source:
    """Text without a byte-order mark and with plain line ends. Raises `WarError` if too long."""
    if len(text) > MAX_FILE_BYTES or len(text.encode("utf-8", "replace")) > MAX_FILE_BYTES:
        raise _too_large(name)
    return Source(name, _normalize(text))


def write_atomically(path: Path, data: str | bytes) -> None:
    """Replace the file all at once. Raises `OSError`.

    Its mode stays, as does a symbolic link to it, and its owner if we may give files away.
    """
    content = data.encode("utf-8") if isinstance(data, str) else data
    if path.exists() and not path.is_file():
        # A device or a pipe, such as /dev/stdout, must be written to and never replaced.
        path.write_bytes(content)
        return
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            if target.exists():
                _copy_owner_and_mode(target, temporary)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if os.path.lexists(temporary):
            temporary.unlink()


def rewrite(path: Path, content: bytes) -> None:
    """Change a file's content and nothing else about it. Raises `OSError`.

    If a new file could not have its hard links or its owner, it is written in place, and a copy
    stands beside it until that is done.
    """
    status = path.stat()
    if status.st_nlink == 1 and _can_give(status.st_uid, status.st_gid):
        write_atomically(path, content)
        return
    original, backup = path.read_bytes(), path.with_name(f"{os.urandom(4).hex()}.backup.war")
    backup.touch(0o600, exist_ok=False)
    try:
        write_atomically(backup, original)
        _overwrite(path, content)
    except BaseException:
        if path.read_bytes() != original:
            try:
                _overwrite(path, original)
            except OSError as error:
                reason = f"{error.strerror}; what it held is in {backup}"
                raise OSError(error.errno, reason, str(path)) from None
        backup.unlink()
        raise
    backup.unlink()


def _overwrite(path: Path, content: bytes) -> None:
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()
        file.flush()
        os.fsync(file.fileno())


def _can_give(user: int, group: int) -> bool:
    if os.name != "posix" or os.geteuid() == 0:
        return True
    return user == os.geteuid() and group in (os.getegid(), *os.getgroups())


def _copy_owner_and_mode(source: Path, target: Path) -> None:
    status = source.stat()
    if os.name == "posix":
        with suppress(OSError):
            os.chown(target, status.st_uid, status.st_gid)
    target.chmod(stat.S_IMODE(status.st_mode))


def _normalize(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _too_large(name: str) -> WarError:
    return _error(name, f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB")


def _error(name: str, message: str, hint: str | None = None) -> WarError:
    return WarError([Problem(Span(Source(name, ""), 0, 0), message, hint)])
