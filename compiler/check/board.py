"""Checks the map, its letters and its regions."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from attrs import define, field

from warlang.compiler.check import constants
from warlang.compiler.check.context import Context
from warlang.compiler.limits import MAX_MAP_SIDE
from warlang.compiler.microrts_map import read_map
from warlang.compiler.wording import show
from warlang.grammar import syntax
from warlang.grammar.errors.characters import visible
from warlang.grammar.errors.problems import WarError
from warlang.grammar.source import Source, Span
from warlang.runtime.worlds.setup import Region, Terrain

Cell = tuple[int, int]
Map = syntax.MapPicture | syntax.MapSize | syntax.MapFile
WALL, OPEN = "#", "."


def picture_of(terrain: Terrain) -> list[str]:
    text = terrain.walls.translate(bytes.maketrans(b"\0\1", (OPEN + WALL).encode())).decode()
    return [text[start : start + terrain.width] for start in range(0, len(text), terrain.width)]


@define
class Board:
    """Without terrain, either the world has no map or a mistake in it has been reported."""

    context: Context
    terrain: Terrain | None = None
    picture: syntax.MapPicture | None = None
    letters: dict[str, list[Cell]] = field(factory=lambda: defaultdict(list))
    claims: dict[str, syntax.Text] = field(factory=dict)

    def read(self, folders: Mapping[Source, Path], scenario: Span | None) -> None:
        context = self.context
        maps = [each for each in context.declarations if isinstance(each, Map)]
        if not context.world.has_map:
            for each in (*maps, *context.all(syntax.Region)):
                context.error(each, f"the {context.world.name} world has no map, and no regions")
            return
        match context.only(maps, "the map"):
            case syntax.MapPicture() as picture:
                self.read_picture(picture)
            case syntax.MapSize(across, down):
                width = constants.whole(context, across, "width", 1, MAX_MAP_SIDE)
                height = constants.whole(context, down, "height", 1, MAX_MAP_SIDE)
                if width and height:
                    self.terrain = Terrain(width, height, bytes(width * height))
            case syntax.MapFile(path):
                self.read_file(path, folders[path.span.source] / path.value)
            case None if scenario and not context.is_broken("map"):
                context.error(scenario, "the scenario has no map", "`map 16 x 16` is open ground")

    def read_picture(self, picture: syntax.MapPicture) -> None:
        width, height = len(picture.rows[0]), len(picture.rows)
        if max(width, height) > MAX_MAP_SIDE:
            limit = f"the limit is {MAX_MAP_SIDE} x {MAX_MAP_SIDE}"
            self.context.error(picture, f"a map of {width} x {height} is too large", limit)
            return
        for y, row in enumerate(picture.rows):
            for letter in re.finditer(f"[^{WALL}{OPEN}]", row):
                self.letters[letter[0]].append((letter.start(), y))
        walls = bytes(cell == WALL for row in picture.rows for cell in row)
        self.terrain, self.picture = Terrain(width, height, walls), picture

    def read_file(self, written: syntax.Text, path: Path) -> None:
        if not os.path.isfile(path):  # noqa: PTH113 - `Path.is_file` raises on a long name
            hint = "the path is relative to the file that says `map`"
            self.context.error(written, f"there is no file `{written.value}`", hint)
            return
        try:
            self.terrain = read_map(path).terrain
        except WarError as error:
            for problem in error.problems:
                self.context.error(problem.span, problem.message, problem.hint)

    def is_wall(self, cell: Cell) -> bool:
        return bool(self.terrain and self.terrain.walls[cell[1] * self.terrain.width + cell[0]])

    def cell(self, node: syntax.Expr, user: str) -> Cell | None:
        pair = constants.point(self.context, node, user)
        if pair is None or self.terrain is None:
            return None
        (x, y), width, height = pair, self.terrain.width, self.terrain.height
        if x.denominator != 1 or y.denominator != 1:
            self.context.error(node, "a cell's coordinates are whole numbers")
        elif not (0 <= x < width and 0 <= y < height):
            hint = f"its cells go from (0, 0) to ({width - 1}, {height - 1})"
            self.context.error(node, f"({show(x)}, {show(y)}) is off the map", hint)
        else:
            return int(x), int(y)
        return None

    def claim(self, node: syntax.Text) -> list[Cell]:
        """The cells that carry a letter, in reading order."""
        context, letter = self.context, node.value
        if self.terrain is None:
            context.consequence()
        elif len(letter) != 1 or letter in (WALL, OPEN):
            context.error(node, f"`on` needs one character, other than `{WALL}` and `{OPEN}`")
            self.claims |= dict.fromkeys(letter, node)
        elif letter in self.claims:
            first = f"the first claim is at {self.claims[letter].span}"
            context.error(node, f"the letter `{letter}` is claimed twice", first)
        elif letter not in self.letters:
            hint = None
            if letter.swapcase() in self.letters:
                hint = f"it has `{letter.swapcase()}`, and letters are case-sensitive"
            context.error(node, f"the map has no `{visible(letter)}`", hint)
            self.claims.setdefault("", node)
        else:
            self.claims[letter] = node
            return self.letters[letter]
        return []

    def report_unclaimed(self) -> None:
        # A claim on an absent letter was probably meant for the one that is left.
        is_unsure = (
            "" in self.claims or self.context.is_broken("side") or self.context.is_broken("region")
        )
        if self.picture is None or is_unsure:
            return
        for letter, cells in self.letters.items():
            if letter not in self.claims:
                start = self.picture.row_starts[cells[0][1]] + cells[0][0]
                self.context.error(
                    Span(self.picture.span.source, start, start + 1),
                    f"nothing claims the letter `{visible(letter)}`",
                    f'write `place Type on "{letter}"` in a side, or `region Name on "{letter}"`',
                )

    def region(self, node: syntax.Region) -> Region:
        cells = node.cells
        if self.terrain is None:
            return Region(node.name.text, ())
        if isinstance(cells, syntax.Text):
            return Region(node.name.text, runs(self.claim(cells)))
        corners = (cells.low, cells.high) if isinstance(cells, syntax.Range) else (cells, cells)
        first, second = (self.cell(corner, "`region`") for corner in corners)
        if isinstance(cells, syntax.Range) and cells.step:
            self.context.error(cells.step, "a region takes no `step`")
        if first is None or second is None:
            return Region(node.name.text, ())
        (left, right), (top, bottom) = (sorted(ends) for ends in zip(first, second, strict=True))
        starts = range(
            top * self.terrain.width, (bottom + 1) * self.terrain.width, self.terrain.width
        )
        if all(self.terrain.walls.find(0, row + left, row + right + 1) < 0 for row in starts):
            self.context.error(cells, f"the region `{node.name.text}` is all wall")
        return Region(node.name.text, ((left, top, right, bottom),))


def runs(cells: list[Cell]) -> tuple[tuple[int, int, int, int], ...]:
    rectangles: list[tuple[int, int, int, int]] = []
    for x, y in cells:
        continues = rectangles and rectangles[-1][2:] == (x - 1, y)
        rectangles.append((rectangles.pop()[0] if continues else x, y, x, y))
    return tuple(rectangles)
