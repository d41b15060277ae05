"""Reading source files as people save them."""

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
        if path.suffix.lower() not in ("", ".war", ".xml", ".json", ".txt", ".tmx", ".tmj"):
            hint = "a scenario is a `.war` file; `warc import` reads .xml, .tmx, .tmj and .png"
            raise _error(name, f"a `{path.suffix}` file cannot be read here", hint) from None
        raise WarError([Problem(span, "the file is not UTF-8 text", "save it as UTF-8")]) from None
    if not source.text.strip():
        hint = "`warc new plain` writes an example to start from"
        raise _error(name, "the file is empty", hint if path.suffix in ("", ".war") else None)
    return source


def source_from_text(name: str, text: str) -> Source:
    """Text without a byte-order mark and with plain line ends. Raises `WarError` if too long."""
    if len(text) > MAX_FILE_BYTES or len(text.encode("utf-8", "replace")) > MAX_FILE_BYTES:
        raise _too_large(name)
    return Source(name, _normalize(text))


def _normalize(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _too_large(name: str) -> WarError:
    return _error(name, f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB")


def _error(name: str, message: str, hint: str | None = None) -> WarError:
    return WarError([Problem(Span(Source(name, ""), 0, 0), message, hint)])
