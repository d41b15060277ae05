"""Lays statements out in lines, with the comments and blank lines that stood among them."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import takewhile

from attrs import evolve, frozen

from warlang.grammar.source import Span
from warlang.grammar.syntax import Comment, Module
from warlang.grammar.wrapping import INDENT, LINE_WIDTH, flat, wrapped

# Lists of names read better in shorter lines.
LIST_WIDTH = 80

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")


@frozen
class Statement:
    """`text`, then either `listed` with commas between, or `block` in braces, or neither.

    The text may have the marks of `wrapping`.
    A `compact` block goes on one line if it fits, with `joint` between its statements. Of two
    neighbours, those of different `group`s have a blank line between them even if no one typed it.
    """

    span: Span
    text: str
    listed: Sequence["Statement"] = ()
    block: Sequence["Statement"] | None = None
    compact: bool = False
    joint: str = ", "
    group: object = None
    comment: Sequence[str] = ()  # lines above it that are not among the module's comments
    remark: str = ""  # such a comment at the end of its first line
    sequel: "Statement | None" = None  # a block that begins on the line that ends this one's


def lay_out(statements: Sequence[Statement], module: Module | None = None) -> str:
    """The statements as lines, among the comments of `module`."""
    page = _Page(module)
    page.write_all(statements, "")
    page.write_remaining_comments()
    return "\n".join(page.lines)


def comment_on(span: Span) -> tuple[str, ...]:
    """The comments directly above the text, inside it and after it on its last line."""
    source = span.source
    (first, column), (last, end) = source.position(span.start), source.position(span.end)
    starts_line = not source.line(first)[: column - 1].strip()
    upwards = map(source.line, range(first - 1, 0, -1) if starts_line else ())
    lines = [*takewhile(lambda line: line.lstrip().startswith("#"), upwards)][::-1]
    lines += span.text.split("\n")
    if (rest := source.line(last)[end - 1 :]).lstrip(" \t,").startswith("#"):
        lines.append(rest)
    return tuple(line.partition("#")[2].rstrip() for line in lines if "#" in line)


def one_line(statement: Statement) -> str:
    inner = statement.joint.join([one_line(each) for each in statement.block or statement.listed])
    if statement.block is not None:
        inner = f"{{ {inner} }}" if inner else "{}"
    return flat(f"{statement.text} {inner}" if inner else statement.text)


class _Page:
    def __init__(self, module: Module | None) -> None:
        self.lines: list[str] = []
        self._source = None if module is None else module.source
        self._comments = deque(() if module is None else module.comments)
        # Where, in the source, what was written last ends. None at the start of a block.
        self._position: int | None = None
        self._blank_due = False

    def write_all(self, statements: Sequence[Statement], indent: str) -> None:
        for index, statement in enumerate(statements):
            self._blank_due = index > 0 and statement.group != statements[index - 1].group
            following = statements[index + 1].span if index + 1 < len(statements) else None
            self._write(statement, indent)
            self._trail(statement.span, following)

    def write_remaining_comments(self) -> None:
        while self._comments:
            self._write_comment(self._comments.popleft(), "")

    def _write(self, statement: Statement, indent: str) -> None:
        span = statement.span
        self._write_comments_before(span, span.start, indent)
        self._separate(span)
        self.lines += [f"{indent}#{line}" for line in statement.comment]
        first = len(self.lines)
        if statement.block is not None and not self._fits(statement, indent):
            self._write_block(statement, statement.block, indent)
        elif statement.listed:
            self._write_list(statement, indent)
        else:
            # An expression has no room for comments, so they move above it.
            inner = self._take_comments(span, span.end)
            self.lines += [f"{indent}#{comment.text}" for comment in inner]
            text = statement.text if statement.block is None else one_line(statement)
            self.lines += wrapped(text, indent)
        if statement.remark:
            self.lines[first] += f"  #{statement.remark}"
        self._position = span.end if span.source is self._source else -1

    def _fits(self, statement: Statement, indent: str) -> bool:
        if statement.sequel or self._has_comment(statement.span, statement.span.end):
            return False
        if not statement.block:
            return True
        return statement.compact and len(indent) + len(one_line(statement)) <= LINE_WIDTH

    def _write_block(self, statement: Statement, block: Sequence[Statement], indent: str) -> None:
        span, sequel = statement.span, statement.sequel
        if sequel and sequel.span.source is span.source:
            span = evolve(span, end=sequel.span.start)
        self.lines += (heading := wrapped(f"{statement.text} {{", indent))
        if len(heading) == 1:
            self._trail(Span(span.source, span.start, span.start), block[0].span if block else None)
        self._position = None
        outside, self._comments = self._comments, deque(self._take_comments(span, span.end))
        self.write_all(block, indent + INDENT)
        self._write_comments_before(span, span.end, indent + INDENT)
        self._comments = outside
        if sequel:
            self._write_block(evolve(sequel, text=f"}} {sequel.text}"), sequel.block or (), indent)
        else:
            self.lines.append(f"{indent}}}")

    def _write_list(self, statement: Statement, indent: str) -> None:
        first, *others = statement.listed
        inner = self._take_comments(first.span, first.span.end)
        self.lines += [f"{indent}#{comment.text}" for comment in inner]
        self.lines.append(f"{indent}{statement.text} {first.text}")
        previous = first
        for item in others:
            self.lines[-1] += ","
            commented = self._has_comment(item.span, item.span.end)
            if commented or len(self.lines[-1]) + len(item.text) + len(" ,") > LIST_WIDTH:
                self._trail(previous.span, item.span)
                inner = self._take_comments(item.span, item.span.end)
                self.lines += [f"{indent}{INDENT}#{comment.text}" for comment in inner]
                self.lines.append(indent + INDENT + item.text)
            else:
                self.lines[-1] += f" {item.text}"
            previous = item

    def _separate(self, span: Span) -> None:
        """Leave a blank line before `span` if one is due, or if one was typed."""
        typed = (
            span.source is self._source
            and self._position is not None
            and self._position >= 0
            and _BLANK_LINE.search(span.source.text, self._position, span.start)
        )
        if self._position is not None and (typed or self._blank_due):
            self.lines.append("")
        self._blank_due = False

    def _has_comment(self, within: Span, before: int) -> bool:
        if not self._comments or within.source is not self._source:
            return False
        return self._comments[0].span.start < before

    def _take_comments(self, within: Span, before: int) -> Iterable[Comment]:
        taken = []
        while self._has_comment(within, before):
            taken.append(self._comments.popleft())
        return taken

    def _write_comments_before(self, within: Span, offset: int, indent: str) -> None:
        for comment in self._take_comments(within, offset):
            self._write_comment(comment, indent)

    def _write_comment(self, comment: Comment, indent: str) -> None:
        self._separate(comment.span)
        self.lines.append(f"{indent}#{comment.text}")
        self._position = comment.span.end

    def _trail(self, span: Span, following: Span | None) -> None:
        """Keep a comment that follows `span` on its line, unless `following` comes first."""
        if not self._has_comment(span, len(span.source.text)):
            return
        comment = self._comments[0]
        start = comment.span.start
        if following and following.source is span.source and following.start < start:
            return
        if start >= span.end and span.source.text.find("\n", span.end, start) < 0:
            self.lines[-1] += f"  #{self._comments.popleft().text}"
            self._position = comment.span.end
