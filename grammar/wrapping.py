"""Breaks a long line at the places that its printer has marked.

A group stays on one line if it fits, and otherwise breaks at all of its own marks. They are
characters that Unicode reserves for a program's internal use.
"""

import re
from itertools import islice

INDENT = "  "
LINE_WIDTH = 100

OPEN, CLOSE = "\ufdd0", "\ufdd1"
# The next line starts under the one on which the group began, or is indented from it.
UNDER, INDENTED = "\ufdd2", "\ufdd3"

_MARK = re.compile(f"([{OPEN}-{INDENTED}])")


def group(text: str) -> str:
    return OPEN + text + CLOSE


def flat(text: str) -> str:
    return _MARK.sub("", text)


def wrapped(text: str, indent: str) -> list[str]:
    pieces, lines = _MARK.split(text), [indent]
    margins: list[str | None] = []  # of the open groups, with None for one that fits
    for index, piece in enumerate(pieces):
        if piece == OPEN:
            fits = (margins and margins[-1] is None) or _fits(pieces, index, len(lines[-1]))
            margins.append(None if fits else lines[-1].removesuffix(lines[-1].lstrip()))
        elif piece == CLOSE:
            margins.pop()
        elif piece not in (UNDER, INDENTED):
            lines[-1] += piece
        elif (margin := margins[-1]) is not None:
            lines[-1:] = lines[-1].rstrip(), margin + INDENT * (piece == INDENTED)
    return lines


def _fits(pieces: list[str], start: int, column: int) -> bool:
    """Whether there is room for a group, and for what follows it until the line can next break."""
    depth, is_closed, text = 0, False, ""
    for piece in islice(pieces, start, None):
        if piece in (OPEN, CLOSE):
            depth += 1 if piece == OPEN else -1
            is_closed |= depth == 0
        elif piece not in (UNDER, INDENTED):
            text += piece
        elif is_closed:
            break
        if column + len(text.rstrip()) > LINE_WIDTH:
            return False
    return True
