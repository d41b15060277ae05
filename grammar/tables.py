"""Lark's parser for `war.lark`, built once and kept in the user's cache folder."""

import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import lark
from platformdirs import user_cache_path

from warlang.grammar.builder import Builder


@cache
def load_parser() -> lark.Lark:
    grammar = Path(__file__).with_name("war.lark").read_text("utf-8")
    return lark.Lark(
        grammar,
        parser="lalr",
        lexer="basic",  # Unused, and cheaper to set up than the default.
        start=["declaration", "expression"],
        keep_all_tokens=True,
        transformer=Builder(),
        cache=_cache_file(grammar),
    )


@cache
def terminals() -> dict[str, str]:
    """The name of the terminal for each keyword and symbol."""
    return {terminal.pattern.value: terminal.name for terminal in load_parser().terminals}


def _cache_file(grammar: str) -> str:
    """Lark checks the file against the grammar, and does without it if it cannot be written."""
    folder = Path(os.environ.get("WARLANG_CACHE") or user_cache_path("warlang"))
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    versions = f"{lark.__version__}-{sys.implementation.cache_tag}"
    return str(folder / f"parser-{zlib.crc32(grammar.encode()):08x}-{versions}.lark-cache")
