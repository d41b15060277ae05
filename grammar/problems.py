"""Mistakes in a file, and how they are shown."""

from collections.abc import Iterable
from typing import Literal

from attrs import frozen

from warlang.grammar.characters import visible, width
from warlang.grammar.source import Span

# The most characters of a line that a message shows.
_WINDOW = 120
_TAB = "    "


@frozen
class Problem:
    span: Span
    message: str
    hint: str | None = None
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        lines = [f"{self.span}: {self.severity}: {self.message}"]
        if self.span.source.text:
            lines += _excerpt(self.span)
        if self.hint:
            lines.append(f"hint: {self.hint}")
        return "\n".join(visible(line) for line in lines)


def _excerpt(span: Span) -> list[str]:
    """The line on which the span starts, or a window of a long one, with carets below it."""
    source = span.source
    number, _ = source.position(span.start)
    line_start, line_end = source.line_starts[number - 1], source.line_starts[number] - 1
    start = min(span.start, line_end)
    left, right = line_start, line_end
    if right - left > _WINDOW:
        left = max(line_start, min(start - _WINDOW // 3, line_end - _WINDOW))
        right = left + _WINDOW
    end = max(start, min(span.end, right))
    before, marked, after = (
        visible(source.text[low:high].replace("\t", _TAB))
        for low, high in ((left, start), (start, end), (end, right))
    )
    before = "..." * (left > line_start) + before
    after += "..." * (right < line_end)
    return [
        f"{number} | {before}{marked}{after}".rstrip(),
        f"{' ' * len(str(number))} | {' ' * width(before)}{'^' * max(1, width(marked))}",
    ]


def render(problems: Iterable[Problem]) -> str:
    return "\n".join(f"{problem}\n" for problem in problems)


class WarError(Exception):
    """The input has mistakes. `problems` holds every one that has a place in a file."""

    def __init__(self, cause: str | Iterable[Problem]) -> None:
        self.problems = () if isinstance(cause, str) else tuple(cause)
        super().__init__(cause if isinstance(cause, str) else render(self.problems).rstrip())


class Mistake(Exception):
    """Abandons the declaration that is being read. It never reaches a user."""

    def __init__(self, span: Span, message: str, hint: str | None = None) -> None:
        self.problem = Problem(span, message, hint)

    @classmethod
    def of(cls, problem: Problem) -> "Mistake":
        return cls(problem.span, problem.message, problem.hint)
