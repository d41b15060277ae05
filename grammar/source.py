"""Source text, and places in it."""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from attrs import field, frozen


@frozen(eq=False)
class Source:
    """The text of one file, with line feeds for line ends. `name` is how messages refer to it."""

    name: str
    text: str = field(repr=False)

    @cached_property
    def line_starts(self) -> Sequence[int]:
        return array("q", accumulate((len(line) + 1 for line in self.text.split("\n")), initial=0))

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of a character, both counted from 1."""
        line = bisect_right(self.line_starts, min(offset, len(self.text)))
        return line, offset - self.line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        return self.text[self.line_starts[number - 1] : self.line_starts[number] - 1]


@frozen
class Span:
    """The characters from `start` up to, but without, `end`."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def __str__(self) -> str:
        line, column = self.source.position(self.start)
        return f"{self.source.name}:{line}:{column}"


# The span of syntax that a program built and no one typed.
NOWHERE = Span(Source("<generated>", ""), 0, 0)
