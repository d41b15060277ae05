"""Lark's parser for `war.lark`, built once and kept in the user's cache folder."""

import io
import sys
from collections.abc import Iterable
from copy import copy
from functools import cache
from pathlib import Path
from typing import Any

import lark
from lark.exceptions import UnexpectedToken

import warlang.storage.cache as store
from warlang.grammar.builder import Builder
from warlang.grammar.tokens import Token

OPTIONS: dict[str, Any] = {
    "parser": "lalr",
    "lexer": "basic",  # Unused, and cheaper to set up than the default.
    "start": ["declaration", "expression"],
    "keep_all_tokens": True,
}


@cache
def load_parser(*, builds: bool) -> lark.Lark:
    """One that `builds` makes our syntax, and may refuse a value. The other only parses."""
    grammar = Path(__file__).with_name("war.lark").read_text("utf-8")
    key = store.key_of(grammar, OPTIONS, builds, lark.__version__, sys.implementation.cache_tag)
    if tables := store.read(key):
        return lark.Lark.load(io.BytesIO(tables))
    parser = lark.Lark(grammar, transformer=Builder() if builds else None, **OPTIONS)
    parser.save(saved := io.BytesIO())
    store.write(key, saved.getvalue())
    return parser


@cache
def terminals() -> dict[str, str]:
    """The name of the terminal for each keyword and symbol."""
    return {
        terminal.pattern.value: terminal.name for terminal in load_parser(builds=True).terminals
    }


def new_parse(start: str) -> Any:
    """Lark's `InteractiveParser`, which takes one token at a time."""
    return load_parser(builds=True).parse_interactive(start=start)


class Trial:
    """Follows terminals through the grammar, building no syntax, to ask what would fit."""

    def __init__(self, start: str, taken: Iterable[Token] = ()) -> None:
        self._parse = load_parser(builds=False).parse_interactive(start=start)
        for token in taken:
            self.take(token.type)

    def copy(self) -> "Trial":
        other = copy(self)
        other._parse = self._parse.copy(deepcopy_values=False)
        return other

    def take(self, terminal: str) -> bool:
        """Move past the terminal. If it does not fit, the trial is of no further use."""
        try:
            self._parse.feed_token(lark.Token(terminal, ""))
        except UnexpectedToken:
            return False
        return True

    def accepted(self) -> frozenset[str]:
        """The terminals that may come next."""
        return frozenset(self._parse.accepts())
