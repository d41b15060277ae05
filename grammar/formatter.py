"""Puts a file into the canonical form."""

from warlang.grammar.parser import parse
from warlang.grammar.printer import print_module
from warlang.grammar.problems import WarError
from warlang.grammar.source import Source


def format_source(source: Source) -> str:
    """The canonical text, with every comment. Raises `WarError` if there are syntax errors."""
    module, problems = parse(source)
    if problems:
        raise WarError(problems)
    return print_module(module)
