"""Cuts text into tokens, on demand, so that a huge mistake is refused before its end."""

import re
from collections.abc import Iterator

from attrs import define

from warlang.grammar.characters import composed, is_invisible
from warlang.grammar.limits import MAX_NAME_LENGTH
from warlang.grammar.source import Source, Span
from warlang.grammar.syntax import Comment
from warlang.grammar.words import UNITS

# Loosely: `_word` sorts the letters beyond ASCII from the rest.
LETTER = r"[^\s\x00-@\[-^`{-\x7f]"
LETTER_OR_DIGIT = r"[^\s\x00-/:-@\[-^`{-\x7f]"
WORD = rf"{LETTER}{LETTER_OR_DIGIT}*+"
# White space within a line: tabs and every width of space, breaking or not.
SPACE = r"[ \t\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]"

_TOKEN = re.compile(
    rf"""{SPACE}*+(?:
      (?P<TIMES>(?<=[0-9])x(?=[0-9]))  # as in `map 24x24`
    | (?P<WORD>{WORD})
    | (?P<NEWLINE>\n(?:{SPACE}|\n)*+)
    | (?P<SYMBOL>[-+*<>=!]=|\.\.(?!\.)|/(?![/*])|\.(?!\.)|[-+*<>=(){{}}\[\],:])
    | (?P<NUMBER>[0-9]++(?:\.[0-9]++)?(?:{SPACE}*+(?:{"|".join(UNITS)})(?!{LETTER_OR_DIGIT}))?)
    | (?P<COMMENT>\#[^\n]*+)
    | (?P<PICTURE>\"\"\"(?s:.*?)\"\"\")
    | (?P<TEXT>"(?!"")[^"\n]*+")
    | (?P<END>\Z)
    | (?P<STRAY>.)
    )""",
    re.VERBOSE,
)


@define(eq=False)
class Token:
    """`type` is the name of a terminal of the grammar, or at first that of a group of `_TOKEN`.

    `line_break` is the offset of the first line feed since the token before, if there is one.
    """

    type: str
    text: str
    source: Source
    start: int
    end: int
    line_break: int | None

    @property
    def span(self) -> Span:
        return Span(self.source, self.start, self.end)


def tokenize(source: Source, offset: int, comments: list[Comment]) -> Iterator[Token]:
    """The tokens from `offset` up to one of type END. Comments are added to `comments`."""
    line_break = None
    for match in _TOKEN.finditer(source.text, offset):
        kind = match.lastgroup
        assert kind is not None
        start, end = match.span(kind)
        if kind == "NEWLINE":
            if line_break is None:
                line_break = start
        elif kind == "COMMENT":
            comments.append(Comment(match[kind][1:].rstrip(), span=Span(source, start, end)))
        else:
            token = Token(kind, match[kind], source, start, end, line_break)
            if kind == "TIMES":
                token.type = "WORD"
            elif kind == "WORD" and end - start > MAX_NAME_LENGTH:
                token.type = "STRAY"
            elif kind == "WORD" and not token.text.isascii():
                token = _word(token)
            yield token
            line_break = None


def _word(token: Token) -> Token:
    """Compose the accents of a word, or find the character in it that is no letter."""
    for index, character in enumerate(token.text):
        if is_invisible(character) or not ("_" * bool(index) + character).isidentifier():
            start = token.start + index
            return Token("STRAY", character, token.source, start, start + 1, token.line_break)
    token.text = composed(token.text)
    return token
