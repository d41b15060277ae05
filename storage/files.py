"""Writing files without ever leaving half of one."""

import hashlib
import os
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

RETRY_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.6)


def as_bytes(content: str | bytes) -> bytes:
    """A file's name, which some texts hold, may have bytes that are not UTF-8."""
    return content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content


def digest_of(content: str | bytes) -> str:
    return hashlib.sha256(as_bytes(content)).hexdigest()


def file_digest(path: Path) -> str | None:
    """None unless it is a regular file that can be read."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return None
    with retrying(path.open, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def retrying(action: Callable[..., Any], *arguments: object) -> Any:
    """Windows refuses to touch a file while another program, such as a virus scanner, has it."""
    for pause in RETRY_SECONDS:
        with suppress(PermissionError):
            return action(*arguments)
        time.sleep(pause)
    return action(*arguments)


def discard(path: Path) -> bool:
    """Delete a file that does no harm if it has to stay, and return whether it is gone."""
    with suppress(OSError):
        retrying(path.unlink)
    return not os.path.lexists(path)


def write_atomically(path: Path, data: str | bytes) -> None:
    """Replace the file all at once. Raises `OSError`.

    Its mode stays, as does a symbolic link to it, and its owner if we may give files away.
    """
    if path.exists() and not path.is_file():
        # A device or a pipe, such as /dev/stdout, must be written to and never replaced.
        path.write_bytes(as_bytes(data))
        return
    try:
        retrying(_replace, Path(os.path.realpath(path)), as_bytes(data))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _replace(target: Path, content: bytes) -> None:
    temporary = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            if target.exists():
                _copy_owner_and_mode(target, temporary)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except BaseException:
        discard(temporary)
        raise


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
        retrying(_overwrite, path, content)
    except BaseException:
        if path.read_bytes() != original:
            try:
                retrying(_overwrite, path, original)
            except OSError as error:
                reason = f"{error.strerror}; what it held is in {backup}"
                raise OSError(error.errno, reason, str(path)) from None
        discard(backup)
        raise
    discard(backup)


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
