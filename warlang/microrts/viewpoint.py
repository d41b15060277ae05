"""Shows a controller the board from the corner for which its cells and points were chosen."""

from collections.abc import Iterable, Sequence
from itertools import product
from statistics import fmean

import numpy as np
from attrs import frozen

from warlang.compiler import terms
from warlang.compiler.model import Model
from warlang.compiler.terms import Argument, Constant, Operation, Read, Term
from warlang.grammar.words import COMPARISONS
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import prefix_order
from warlang.runtime.worlds.setup import Terrain
from warlang.runtime.worlds.types import Sort

Cell = tuple[int, int]


@frozen
class Viewpoint:
    """A mirror image of a map, or the map itself. Each is its own reverse."""

    width: int
    height: int
    flips_x: bool = False
    flips_y: bool = False

    @property
    def is_mirrored(self) -> bool:
        return self.flips_x or self.flips_y

    def cell(self, x: int, y: int) -> Cell:
        return (
            self.width - 1 - x if self.flips_x else x,
            self.height - 1 - y if self.flips_y else y,
        )

    def terrain(self, terrain: Terrain) -> Terrain:
        axes = (0,) * self.flips_y + (1,) * self.flips_x
        walls = np.frombuffer(terrain.walls, np.uint8).reshape(self.height, self.width)
        return Terrain(self.width, self.height, np.flip(walls, axes).tobytes())


def best_viewpoint(
    terrain: Terrain, own: Sequence[Cell], home_terrain: Terrain, home: Sequence[Cell]
) -> Viewpoint:
    """The one that shows the home map, if any does, and the `own` units nearest to `home`."""

    def centre(cells: Iterable[Cell], area: Terrain) -> complex:
        columns, rows = zip(*cells, strict=True)
        return complex((fmean(columns) + 0.5) / area.width, (fmean(rows) + 0.5) / area.height)

    def strangeness(view: Viewpoint) -> tuple[bool, float]:
        seen = centre((view.cell(*cell) for cell in own), terrain)
        return view.terrain(terrain) != home_terrain, abs(seen - centre(home, home_terrain))

    flips = product((False, True), repeat=2)
    views = [Viewpoint(terrain.width, terrain.height, *each) for each in flips]
    return min(views, key=strangeness) if own and home else views[0]


def names_places(model: Model, controllers: Iterable[Node]) -> bool:
    """Whether they use a fixed cell, point, region, column or row."""
    used = {node.production for root in controllers for node in prefix_order(root)}
    bodies = [body for number, body in model.bodies.items() if number in used]
    return any(map(is_place, terms.within(bodies)))


def is_place(term: Term) -> bool:
    if not isinstance(term, Operation):
        return term.type is Sort.REGION
    fixed = [isinstance(each, Constant | Argument) for each in term.operands]
    if term.operator in COMPARISONS:
        return any(fixed) and any(map(is_coordinate, term.operands))
    if term.operator in ("pair", "distance", "cell_x", "cell_y"):
        return any(fixed)
    return term.operator in ("point_x", "point_y")


def is_coordinate(term: Term) -> bool:
    return isinstance(term, Read) and term.attribute.name in ("x", "y", "next_x", "next_y")
