"""Finds the bracket that was never closed."""

from collections.abc import Sequence

from warlang.grammar.errors.recovery import indent_at
from warlang.grammar.problems import Problem
from warlang.grammar.reader import CLOSERS, OPENERS
from warlang.grammar.tokens import Token


def unclosed_bracket(tokens: Sequence[Token], before: int) -> Problem | None:
    """Explain a bracket that opens ahead of the offset `before` and that no token closes."""
    opened: list[Token] = []
    # Any `}` closes the innermost `{`, so only the indents tell which one was forgotten.
    suspect = None
    for token in tokens:
        if suspect is None and opened and _leaves_block(token, opened[-1]):
            suspect = opened[-1]
        if token.text in ("{", "}") and opened and opened[-1].text != "{":
            break
        if token.text in OPENERS:
            opened.append(token)
        elif token.text in CLOSERS and opened:
            if OPENERS[opened[-1].text] != token.text:
                if opened[-1].text == "{":
                    return None
                break
            opened.pop()
    if not opened:
        return None
    opener = suspect if suspect and opened[-1].text == "{" else opened[-1]
    if opener.start >= before:
        return None
    message = f"this `{opener.text}` is never closed"
    return Problem(opener.span, message, f"add the matching `{OPENERS[opener.text]}`")


def _leaves_block(token: Token, opener: Token) -> bool:
    if token.line_break is None or opener.text != "{":
        return False
    deeper = indent_at(token.source, token.start) - indent_at(opener.source, opener.start)
    return deeper < 0 or (deeper == 0 and token.text not in ("{", "}"))
