"""The post-lexer: feeds tokens to Lark's parser, settling what each means where it stands."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from lark.exceptions import UnexpectedToken

from warlang.grammar import limits
from warlang.grammar.causes import comma_in_number
from warlang.grammar.problems import Mistake, Problem
from warlang.grammar.source import Span
from warlang.grammar.tables import Trial, new_parse, terminals
from warlang.grammar.tokens import SPACE, WORD, Token, tokenize
from warlang.grammar.words import AMBIGUOUS, RESERVED

OPENERS = {"(": ")", "[": "]", "{": "}"}
CLOSERS = frozenset(OPENERS.values())

# A line goes on after one of these, unless the statement can end there, as `nodes not` can.
_UNFINISHED = frozenset({
    "+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!=", "=", "+=", "-=", "*=", "..", ":", "{",
    "and", "or", "not", "is", "in", "if", "then", "else", "where", "when", "except",
})  # fmt: skip
# No statement begins with one of these, so a line that does belongs to the one before.
_CONTINUING = frozenset({"{", "then", "else", "and", "or", "where", "+", "*", "/", *CLOSERS})

# After a word, this shows it to be an item of a list, not the start of a statement.
_ITEM_END = re.compile(rf"{SPACE}*+(?:[,\n#}}(]|\Z)")
# Properties that may follow a list, and whose values may begin with a bracket.
_PROPERTY = re.compile(rf"(?:fitness|games|test){SPACE}*+\(")
# So may any property of these declarations.
_OF_PROPERTIES = ("unit", "terrain")
_BRACKET = re.compile(rf"{SPACE}*+\(")
# After `in`, a name on its own is a region. Anything else begins the bounds of a `measure`.
_REGION = re.compile(rf"{SPACE}*+{WORD}{SPACE}*+(?![-+*/.(])")
# After the comma of `1,000`, `hp * 1,5` or `hp*0,5`.
_NEVER_TWO = re.compile(r"0[0-9]{2}(?![0-9])|(?<=[*/] [01],)|(?<=[*/][01],)")

# No node takes more tokens than this, brackets aside, so a longer statement need not be finished.
_MAX_STATEMENT_TOKENS = 10 * limits.MAX_EXPRESSION_NODES


class Unexpected(Exception):
    """The parser cannot take `token`. `Reader` still holds what came before it."""

    def __init__(self, token: Token) -> None:
        self.token = token


class Reader:
    """Reads one declaration, or one expression, as `start` says."""

    def __init__(self, start: str) -> None:
        self.start = start
        self.taken: list[Token] = []
        self.open_brackets: list[Token] = []
        self._parse = new_parse(start)
        self._trial: Trial | None = None
        self._tried = 0  # How many of `taken` the trial has followed.
        self._terminals = terminals()
        self._statement = 0  # The index in `taken` of the first token of this statement.
        self._statement_tokens = 0
        self._braces = 0
        self._doubts: dict[Token, Problem] = {}  # By bracket, the first comma like a decimal one.
        self._spaced: set[Token] = set()  # The brackets that hold a comma with a space after it.

    def read(self, token: Token, tokens: Iterator[Token]) -> tuple[Any, Token]:
        """Return the node that begins at `token`, and the first token of what follows it."""
        while True:
            self._take(token)
            token = next(tokens)
            separator = None
            if token.text == "," and token.type == "SYMBOL":
                comma, token = token, next(tokens)
                separator = self._comma(comma, token)
            elif token.line_break is not None:
                separator = self._line_break(token)
            if separator is not None and (self.open_brackets or separator.type == "LIST_COMMA"):
                self._feed(separator)
                if len(self.open_brackets) == self._braces:
                    self._statement, self._statement_tokens = len(self.taken), 0
            elif separator is not None or token.type == "END":
                return self._finish(separator or token), token

    def _expects(self, terminal: str) -> bool:
        if terminal not in self._parse.choices():
            return False
        # LALR shares states among places of the same shape, so only a trial can say yes.
        self._trial = self._trial or Trial(self.start)
        for token in self.taken[self._tried :]:
            self._trial.take(token.type)
        self._tried = len(self.taken)
        return self._trial.copy().take(terminal)

    def _take(self, token: Token) -> None:
        text = token.text
        if token.type == "WORD":
            terminal = self._terminals.get(text)
            if (
                terminal is None
                or not (text in RESERVED or self._expects(terminal))
                or (text in AMBIGUOUS and self._expects("NAME") and _ends_statement(token))
            ):
                terminal = "NAME"
            elif text == "in" and self._begins_bounds(token):
                terminal = "BOUNDS_IN"
            token.type = terminal
        elif token.type == "SYMBOL":
            token.type = self._terminals[text]
        self._feed(token)
        if text in OPENERS:
            self._open(token)
        elif text in CLOSERS:
            self._braces -= self.open_brackets.pop().text == "{"
        else:
            self._statement_tokens += 1
            if self._statement_tokens > _MAX_STATEMENT_TOKENS:
                raise limits.too_large(
                    Span(token.source, self.taken[self._statement].start, token.end)
                )

    def _open(self, bracket: Token) -> None:
        self.open_brackets.append(bracket)
        if bracket.text == "{":
            self._braces += 1
            self._statement, self._statement_tokens = len(self.taken), 0
        # The braces of a declaration are not a level of its tree.
        if max(self._braces - 1, len(self.open_brackets) - self._braces) > limits.MAX_NESTING:
            raise limits.too_deep(bracket.span)

    def _feed(self, token: Token) -> None:
        try:
            self._parse.feed_token(token)
        except UnexpectedToken:
            raise Unexpected(token) from None
        self.taken.append(token)

    def _finish(self, last: Token) -> Any:
        last = Token("$END", last.text, last.source, last.start, last.end, last.line_break)
        try:
            node = self._parse.feed_token(last)
        except UnexpectedToken:
            raise Unexpected(last) from None
        if len(self.taken) > limits.MAX_NESTING:
            limits.check_size(node)
        return node

    def _comma(self, comma: Token, following: Token) -> Token | None:
        """The comma as the grammar knows it, or None for one that trails."""
        comma.type = self._terminals[","]
        if self.taken[-1].text in OPENERS:
            return comma
        if following.text in CLOSERS or following.text == "then":
            return None
        self._check_spacing(comma, following)
        text = comma.source.text
        if self._expects("LIST_COMMA") and (
            following.type == "TEXT"
            or (
                following.type == "WORD"
                and _ITEM_END.match(text, following.end)
                and not _PROPERTY.match(text, following.start)
                and not (
                    self.taken[0].text in _OF_PROPERTIES and _BRACKET.match(text, following.end)
                )
            )
        ):
            comma.type = "LIST_COMMA"
        return comma

    def _check_spacing(self, comma: Token, following: Token) -> None:
        """Refuse `1,5` where it is meant as one number.

        In brackets it passes as two, unless another comma there has a space after it, or the two
        make no sense, as in `1,000` and `hp * 1,5`.
        """
        in_brackets = len(self.open_brackets) > self._braces
        is_tight, doubt = following.start == comma.end, None
        if is_tight and following.type == self.taken[-1].type == "NUMBER":
            doubt = comma_in_number(comma.span, in_brackets=in_brackets)
        if doubt and (not in_brackets or _NEVER_TWO.match(comma.source.text, comma.end)):
            raise Mistake.of(doubt)
        if in_brackets:
            bracket = self.open_brackets[-1]
            if doubt:
                self._doubts.setdefault(bracket, doubt)
            elif not is_tight:
                self._spaced.add(bracket)
            if bracket in self._spaced and bracket in self._doubts:
                raise Mistake.of(self._doubts[bracket])

    def _line_break(self, following: Token) -> Token | None:
        """A NEWLINE if the line break before `following` ends a statement."""
        if len(self.open_brackets) > self._braces or following.text in _CONTINUING:
            return None
        previous = self.taken[-1]
        if (
            previous.text in _UNFINISHED
            and previous.type != "NAME"
            and not self._expects("NEWLINE")
        ):
            return None
        return Token("NEWLINE", "\n", previous.source, previous.end, previous.end, None)

    def _begins_bounds(self, word: Token) -> bool:
        if not self.open_brackets:
            return bool(self.taken) and self.taken[0].type == self._terminals["let"]
        return (
            len(self.open_brackets) == self._braces
            and self._statement < len(self.taken)
            and self.taken[self._statement].type == self._terminals["measure"]
            and not _REGION.match(word.source.text, word.end)
        )


def _ends_statement(word: Token) -> bool:
    """Whether nothing follows the word in its statement, other than a list of arguments."""
    depth = 0
    for token in islice(tokenize(word.source, word.end, []), _MAX_STATEMENT_TOKENS):
        if depth == 0 and token.text != "{" and token.line_break is not None:
            return True
        if depth == 0 and token.text != "(":
            return token.text in (",", "}", "")
        depth += (token.text == "(") - (token.text == ")")
    return True
