"""Finds where to go on after a syntax error, and what is left of the declaration."""

import re
from itertools import islice, takewhile

from warlang.grammar.causes import close_words
from warlang.grammar.characters import composed, is_invisible
from warlang.grammar.limits import MAX_NAME_LENGTH
from warlang.grammar.source import Source, Span
from warlang.grammar.syntax import Broken, Name
from warlang.grammar.tokens import SPACE, WORD, Token, tokenize
from warlang.grammar.words import BORROWED, DECLARING, KEYWORDS, NAMELESS, RESERVED

_HEAD = re.compile(
    rf"\n(?P<indent>{SPACE}*+)(?P<word>{WORD})(?=(?P<more>{SPACE}++[\w\"])?)"
    rf"|[,;]{SPACE}*+(?P<inline>{'|'.join(sorted(DECLARING))})(?={SPACE}++{WORD}{SPACE}*+[=({{:])"
)
_NEXT_WORD = re.compile(f"{SPACE}*+({WORD})")
_INDENT = re.compile(f"{SPACE}*")
# Guessing at misspellings is slow, and far from a mistake it finds only prose.
_MAX_GUESSES = 50
_MAX_MESSAGE_TOKENS = 1_000


def indent_at(source: Source, offset: int) -> int:
    """The indent of the line that holds `offset`."""
    line, _ = source.position(offset)
    match = _INDENT.match(source.text, source.line_starts[line - 1])
    assert match is not None
    return len(match[0].expandtabs(4))


def declaring_word(word: str) -> str | None:
    """The keyword that begins a declaration, and that `word` may be meant as."""
    if word in DECLARING:
        return word
    if BORROWED.get(word) in DECLARING:
        return BORROWED[word]
    if word in KEYWORDS:
        return None
    return next(iter(close_words(word, DECLARING)), None)


def next_declaration(source: Source, start: int, after: int) -> int:
    """The offset past `after` of what seems to be the declaration after the one at `start`.

    Brackets may be what is wrong, so a keyword that is indented no deeper is trusted over them.
    """
    text = source.text
    indent = indent_at(source, start)
    depth, counted, guesses = 0, start, 0
    for head in _HEAD.finditer(text, start):
        offset = head.start("inline" if head["inline"] else "word")
        word = head["inline"] or head["word"]
        guesses += 1
        if offset <= after or (guesses > _MAX_GUESSES and word.lower() not in DECLARING):
            continue
        depth += sum(text.count(opener, counted, offset) for opener in "{([")
        depth -= sum(text.count(closer, counted, offset) for closer in "})]")
        counted = offset
        shallow = not head["inline"] and len(head["indent"].expandtabs(4)) <= indent
        outside = depth <= 0 and (head["inline"] or head["more"])
        if word in DECLARING and (shallow or outside):
            return offset
        if shallow and outside and declaring_word(word):
            return offset
    return len(text)


def broken(span: Span) -> list[Broken]:
    """What a declaration with a mistake was meant to declare, so that no use of it is reported."""
    tokens = takewhile(lambda token: token.start < span.end, tokenize(span.source, span.start, []))
    first = list(islice(tokens, 3))
    keyword = declaring_word(first[0].text) if first and first[0].type == "WORD" else None
    if keyword == "reactive":
        keyword = "tree"
        del first[: len(first) > 1 and declaring_word(first[1].text) == "tree"]
    named = [_without_strays(token, first[0]) for token in first[1:2]]
    if keyword == "message":
        named = first[1:] + list(islice(tokens, _MAX_MESSAGE_TOKENS))
    names = [
        Name(token.text, span=token.span)
        for token in named
        if token.type == "WORD" and token.text not in RESERVED and keyword not in NAMELESS
    ]
    if not names or keyword is None:
        return [Broken(keyword, None, span=span)]
    return [Broken(keyword, name, span=span) for name in names]


def _without_strays(token: Token, before: Token) -> Token:
    """A name that was pasted with an invisible character, as the rest of the file spells it."""
    source = token.source
    word = _NEXT_WORD.match(source.text, before.end, before.end + MAX_NAME_LENGTH)
    if token.type != "STRAY" or word is None:
        return token
    text = composed("".join(each for each in word[1] if not is_invisible(each)))
    return Token("WORD", text, source, *word.span(1), None) if text.isidentifier() else token
