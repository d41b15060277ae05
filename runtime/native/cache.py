"""The user's cache folder, and the notice that something in it is being compiled."""

import os
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path

from platformdirs import user_cache_path

# The command line sets this, to say why the first run is slow.
ON_COMPILING: ContextVar[Callable[[], None]] = ContextVar("on_compiling", default=lambda: None)


def compiling() -> None:
    ON_COMPILING.get()()


def cache_folder(name: str) -> Path | None:
    """A writable folder in the cache, or None if there can be none."""
    folder = Path(os.environ.get("WARLANG_CACHE") or user_cache_path("warlang")) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
