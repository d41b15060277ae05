"""`.war` text as highlighted HTML, with marks round the actions and rules that can light up."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from html import escape

from pygments.token import STANDARD_TYPES, Token

from warlang.export.outline import Part
from warlang.grammar.errors.characters import visible
from warlang.highlight import WarLexer
from warlang.runtime.program.controller import Kind

LEXER = WarLexer()
PLAIN_TOKENS = (Token.Text, Token.Text.Whitespace, Token.Name, Token.Punctuation)
# A rule starts a line, and lasts until the next rule or the end of its base.
RULE = re.compile(r"(?<=^  )(?:fallback )?rule .*?(?=\n  (?:fallback )?rule |\n\})", re.M | re.S)


def highlighted(text: str) -> str:
    """Each token is in a span with the class that Pygments has for it."""
    shown = "\n".join(map(visible, text.expandtabs(2).split("\n")))
    return "".join(
        escape(value)
        if token in PLAIN_TOKENS
        else f'<span class="{STANDARD_TYPES[token]}">{escape(value)}</span>'
        for _, token, value in LEXER.get_tokens_unprocessed(shown)
    )


# The tactics of one run are made of the same few pieces.
_highlighted_piece = lru_cache(maxsize=4096)(highlighted)


def marked(text: str, root: Part, fired: Mapping[int, int]) -> str:
    """`text` is the declaration that `root` outlines. `fired` has the parts to mark."""
    pieces, done = [], 0
    for part, start, end in (
        rule_spans(text, root) if root.kind is Kind.RULES else leaf_spans(text, root)
    ):
        if part.number in fired:
            mark = f'<span data-node="{part.number}" data-fired="{fired[part.number]}">'
            before, within = (
                _highlighted_piece(text[done:start]),
                _highlighted_piece(text[start:end]),
            )
            pieces += [before, mark, within, "</span>"]
            done = end
    return "".join(pieces) + _highlighted_piece(text[done:])


def rule_spans(text: str, base: Part) -> Iterator[tuple[Part, int, int]]:
    for rule, found in zip(base.children, RULE.finditer(text), strict=True):
        yield rule, *found.span()


def leaf_spans(text: str, root: Part) -> Iterator[tuple[Part, int, int]]:
    end = text.index("{")
    for part in root.walk():
        if part.kind is Kind.UNTIL:
            end = text.index("{", text.index(" until ", end))
        elif not part.children:
            # Between two leaves there are only keywords and numbers, and a leaf is neither.
            found = re.compile(rf"(?<=[ (]){re.escape(part.lines[0])}(?=[,)\s])").search(text, end)
            assert found is not None
            end = found.end()
            yield part, *found.span()
