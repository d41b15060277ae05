"""`.war` text as highlighted HTML, with marks round the actions and rules that can light up."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from html import escape

from pygments.token import STANDARD_TYPES, Token

from warlang.export.outline import Part
from warlang.export.svg import Remark
from warlang.grammar.characters import visible
from warlang.highlight import WarLexer
from warlang.runtime.program.controller import Kind

MOST_SOURCE = 50_000  # characters of a scenario
LEXER = WarLexer()
PLAIN_TOKENS = (Token.Text, Token.Text.Whitespace, Token.Name, Token.Punctuation)
# A rule starts a line, and has no braces but its own.
RULE = re.compile(r"(?<=^  )(?:fallback )?rule .*?\}", re.M | re.S)
COMMENT = re.compile("#.*")


def highlighted(text: str) -> str:
    """Each token is in a span with the class that Pygments has for it."""
    shown = "\n".join(map(visible, text.expandtabs(2).split("\n")))
    return "".join(
        escape(value)
        if token in PLAIN_TOKENS
        else f'<span class="{STANDARD_TYPES[token]}">{escape(value)}</span>'
        for _, token, value in LEXER.get_tokens_unprocessed(shown)
    )


def excerpt(text: str) -> str:
    rest = len(text) - MOST_SOURCE
    return text[:MOST_SOURCE] + f"\n\n# The other {rest:,} characters are left out." * (rest > 0)


# The tactics of one run are made of the same few pieces.
_highlighted_piece = lru_cache(maxsize=4096)(highlighted)


def marked(text: str, root: Part, remarks: Mapping[int, Remark]) -> str:
    """`text` is the declaration that `root` outlines. The parts with `remarks` are marked."""
    pieces, done = [], 0
    spans = rule_spans if root.kind is Kind.RULES else leaf_spans
    # A comment may hold anything, so the search sees blanks in its place.
    for part, start, end in spans(COMMENT.sub(lambda found: " " * len(found[0]), text), root):
        if remark := remarks.get(part.number):
            greyed = ' class="greyed"' * remark.is_greyed
            mark = f'<span data-node="{part.number}" data-remark="{remark.text}"{greyed}>'
            before, within = map(_highlighted_piece, (text[done:start], text[start:end]))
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
