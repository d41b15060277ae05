"""From text to syntax."""

from warlang.grammar.problems import Mistake, Problem
from warlang.grammar.reader import Reader, Unexpected
from warlang.grammar.source import Source
from warlang.grammar.syntax import Comment, Declaration, Expr, Module
from warlang.grammar.tokens import tokenize
from warlang.grammar.words import RESERVED

__all__ = ["RESERVED", "parse", "parse_expression"]


def parse(source: Source) -> tuple[Module, list[Problem]]:
    declarations: list[Declaration] = []
    comments: list[Comment] = []
    problems = []
    tokens = tokenize(source, 0, comments)
    token = next(tokens)
    try:
        while token.type != "END":
            declaration, token = Reader("declaration").read(token, tokens)
            declarations.append(declaration)
    except Mistake as mistake:
        problems.append(mistake.problem)
    except Unexpected as error:
        problems.append(Problem(error.token.span, f"unexpected {error.token.text!r}"))
    return Module(source, tuple(declarations), tuple(comments)), problems


def parse_expression(source: Source) -> tuple[Expr | None, list[Problem]]:
    tokens = tokenize(source, 0, [])
    try:
        expression, token = Reader("expression").read(next(tokens), tokens)
        if token.type not in ("END", "$END"):
            raise Unexpected(token)
    except Mistake as mistake:
        return None, [mistake.problem]
    except Unexpected as error:
        return None, [Problem(error.token.span, f"unexpected {error.token.text!r}")]
    return expression, []
