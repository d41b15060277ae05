"""What a reader finds in a file, before it has names and letters."""

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from warlang.runtime.worlds.grid.vocabulary import MAX_SIDE


class Unsuitable(Exception):
    """Why the file gives no map, and perhaps a hint."""


@frozen
class Ground:
    name: str
    rules: tuple[str, ...] = ()  # of its `terrain` block
    remark: str = ""


OPEN, WALL = Ground("open"), Ground("wall")


@frozen
class Area:
    name: str
    window: tuple[slice, slice]  # the rows and columns that it lies within
    covers: NDArray[np.bool_]  # each cell of the window
    is_point: bool


@frozen
class Sketch:
    cells: NDArray[np.intp]  # rows of indices into `grounds`
    grounds: list[Ground]  # `OPEN`, `WALL`, and then the terrains
    areas: list[Area]
    notes: list[str]


def check_size(width: int, height: int, hint: str = "crop it") -> None:
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise Unsuitable(
            f"the map is {width:,} x {height:,} cells, but a side must have from 1 to {MAX_SIDE}",
            hint,
        )
