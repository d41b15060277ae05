"""Semantic tokens from the Pygments lexer, for editors that cannot read a TextMate grammar."""

import re
from collections.abc import Callable, Iterator

from lsprotocol import types
from pygments import token
from pygments.token import is_token_subtype

from warlang.grammar.source import Source, Span
from warlang.highlight import WarLexer

# The first that fits a token of Pygments' counts.
KINDS = (
    (token.Comment, "comment"),
    (token.String, "string"),
    (token.Number, "number"),
    (token.Keyword.Type, "type"),
    (token.Keyword, "keyword"),
    (token.Operator.Word, "keyword"),
    (token.Name.Function, "function"),
    (token.Name.Attribute, "property"),
)
NAMES = list(dict.fromkeys(name for _, name in KINDS))
LEGEND = types.SemanticTokensLegend(NAMES, [])


def colours(source: Source, range_of: Callable[[Span], types.Range]) -> types.SemanticTokens:
    """Five numbers a token, its place being relative to the token before."""
    data: list[int] = []
    previous = types.Position(0, 0)
    for span, name in _coloured(source):
        place = range_of(span)
        lines = place.start.line - previous.line
        columns = place.start.character - (0 if lines else previous.character)
        data += [lines, columns, place.end.character - place.start.character, NAMES.index(name), 0]
        previous = place.start
    return types.SemanticTokens(data)


def _coloured(source: Source) -> Iterator[tuple[Span, str]]:
    for offset, kind, text in WarLexer().get_tokens_unprocessed(source.text):
        if name := next((name for general, name in KINDS if is_token_subtype(kind, general)), None):
            # Not every editor takes a token of several lines.
            for line in re.finditer(".+", text):
                yield Span(source, offset + line.start(), offset + line.end()), name
