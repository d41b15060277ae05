"""The notice that machine code is missing from the cache. Importing it never imports Numba."""

from collections.abc import Callable
from contextvars import ContextVar

# The command line sets this, to say why the first run is slow.
ON_COMPILING: ContextVar[Callable[[], None]] = ContextVar("on_compiling", default=lambda: None)
