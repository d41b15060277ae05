"""Lark's parser for `war.lark`, built once and kept in the user's cache folder."""

import io
import sys
from collections.abc import Iterable
from copy import copy
from functools import cache
from pathlib import Path
from typing import Any

import lark
from lark.parsers.lalr_analysis import Shift

import warlang.cache as store
from warlang.grammar.builder import Builder

OPTIONS: dict[str, Any] = {
    "parser": "lalr",
    "lexer": "basic",  # Unused, and cheaper to set up than the default.
    "start": ["declaration", "expression"],
    "keep_all_tokens": True,
}


@cache
def load_parser() -> lark.Lark:
    grammar = Path(__file__).with_name("war.lark").read_text("utf-8")
    key = store.key_of(grammar, OPTIONS, lark.__version__, sys.implementation.cache_tag)
    if tables := store.read(key):
        return lark.Lark.load(io.BytesIO(tables))
    parser = lark.Lark(grammar, transformer=Builder(), **OPTIONS)
    parser.save(saved := io.BytesIO())
    store.write(key, saved.getvalue())
    return parser


@cache
def terminals() -> dict[str, str]:
    """The name of the terminal for each keyword and symbol."""
    return {terminal.pattern.value: terminal.name for terminal in load_parser().terminals}


def new_state(start: str) -> Any:
    """A fresh `ParserState` of Lark's, which takes one token at a time."""
    return load_parser().parse_interactive(start=start).parser_state


def advance(table: Any, stack: list[int], terminal: str) -> bool:
    """Move a stack of states past a terminal, if it fits.

    The top state alone cannot tell: LALR shares states among places of the same shape.
    """
    states = table.states
    while terminal in states[stack[-1]]:
        action, argument = states[stack[-1]][terminal]
        if action is Shift:
            stack.append(argument)
            return True
        del stack[len(stack) - len(argument.expansion) :]
        stack.append(states[stack[-1]][argument.origin.name][1])
        if terminal == "$END" and stack[-1] == table.end_state:
            return True
    return False


class Trial:
    """Follows terminals through the parser's table, building nothing, to ask what would fit."""

    def __init__(self, start: str) -> None:
        self._table = new_state(start).parse_conf
        self._stack = [self._table.start_state]

    @classmethod
    def after(cls, start: str, taken: Iterable[str]) -> "Trial":
        trial = cls(start)
        for terminal in taken:
            trial.take(terminal)
        return trial

    def copy(self) -> "Trial":
        twin = copy(self)
        twin._stack = self._stack.copy()
        return twin

    def take(self, terminal: str) -> bool:
        """Move past the terminal. If it does not fit, the trial is of no further use."""
        return advance(self._table, self._stack, terminal)

    def accepted(self) -> frozenset[str]:
        """The terminals that may come next."""
        candidates = self._table.states[self._stack[-1]]
        return frozenset(name for name in candidates if name.isupper() and self.copy().take(name))
