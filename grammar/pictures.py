"""Reads the rows of a map that is drawn between triple quotes."""

import re
from collections import Counter

from warlang.grammar.causes import refuse_invisible
from warlang.grammar.characters import composed
from warlang.grammar.problems import Mistake
from warlang.grammar.source import Span
from warlang.grammar.syntax import MapPicture
from warlang.grammar.tokens import SPACE

_SPACE = re.compile(SPACE)
_QUOTES = len('"""')


def read_picture(quoted: Span, whole: Span) -> MapPicture:
    """The map within `quoted`, which includes its quotes. `whole` is its declaration."""
    source = quoted.source
    text = _SPACE.sub(" ", quoted.text[_QUOTES:-_QUOTES])
    offset = quoted.start + _QUOTES
    refuse_invisible(quoted)
    if not text.strip():
        raise Mistake(
            quoted, "the map is empty", "draw rows of `.` for open ground and `#` for wall"
        )
    first = text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1
    lines = [line.rstrip() for line in text[first:].rstrip().split("\n")]
    indents = _indents(lines)
    rows, starts = [], []
    offset += first
    for line, indent in zip(lines, indents, strict=True):
        rows.append(composed(line[indent:]))
        starts.append(offset + indent)
        offset = source.text.find("\n", offset) + 1
    _check_widths(rows, starts, quoted)
    return MapPicture(tuple(rows), tuple(starts), span=whole)


def _indents(lines: list[str]) -> list[int]:
    """What to drop from each line: the common indent, unless tabs and spaces make it uneven."""
    indents = [len(line) - len(line.lstrip()) for line in lines]
    drawn = [indent for indent, line in zip(indents, lines, strict=True) if line]
    common = min(drawn)
    widths = {len(composed(line[common:])) for line in lines}
    return [common] * len(lines) if len(widths) == 1 else indents


def _check_widths(rows: list[str], starts: list[int], quoted: Span) -> None:
    usual = Counter(len(row) for row in rows if row).most_common(1)[0][0]
    for row, start in zip(rows, starts, strict=True):
        if len(row) != usual:
            hint = "every row must be as wide as the others"
            if not row:
                hint = "delete the blank line"
            elif " " in row:
                hint = "a space counts as a cell, and a map cannot hold comments"
            cells = "1 cell" if len(row) == 1 else f"{len(row)} cells"
            raise Mistake(
                Span(quoted.source, start, start + len(row)),
                f"the map is ragged: this row has {cells}, not {usual}",
                hint,
            )
