"""Mistakes in a file, and how they are shown."""

from collections.abc import Iterable
from typing import Literal

from attrs import frozen

from warlang.grammar.source import Span


@frozen
class Problem:
    span: Span
    message: str
    hint: str | None = None
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        line, column = self.span.source.position(self.span.start)
        text = self.span.source.line(line)
        width = max(1, min(self.span.end - self.span.start, len(text) - column + 1))
        lines = [
            f"{self.span}: {self.severity}: {self.message}",
            f"{line} | {text}",
            f"{' ' * len(str(line))} | {' ' * (column - 1)}{'^' * width}",
        ]
        return "\n".join(lines + [f"hint: {self.hint}"] * bool(self.hint))


def render(problems: Iterable[Problem]) -> str:
    return "\n".join(f"{problem}\n" for problem in problems)


class WarError(Exception):
    """The input has mistakes. `problems` holds every one that has a place in a file."""

    def __init__(self, cause: str | Iterable[Problem]) -> None:
        self.problems = () if isinstance(cause, str) else tuple(cause)
        super().__init__(cause if isinstance(cause, str) else render(self.problems).rstrip())


class Mistake(Exception):
    """Abandons the declaration that is being read. It never leaves the parser."""

    def __init__(self, span: Span, message: str, hint: str | None = None) -> None:
        self.problem = Problem(span, message, hint)
