"""Whether a scenario's two sides are alike, so that one controller can fairly play both."""

from itertools import product

import numpy as np

from warlang.compiler.check.files.rewriting import renamed
from warlang.compiler.model import Model
from warlang.grammar import syntax
from warlang.runtime.worlds.ranges import ranges_of
from warlang.runtime.worlds.setup import Setup


def has_same_goals(model: Model) -> bool:
    """Whether the `win` lines read the same with the sides' names swapped."""
    swapped = dict(zip(model.setup.sides, reversed(model.setup.sides), strict=True))
    lines = syntax.of_type(model.standalone.declarations, syntax.Win)
    return set(lines) == {renamed(line, lambda name: swapped.get(name.text)) for line in lines}


def has_mirrored_starts(setup: Setup) -> bool:
    """Whether turning or reflecting the map swaps the sides. Without a map, no place is better."""
    if (terrain := setup.terrain) is None:
        return True
    # The layers are the units of each side, the resources, the neutrals, the walls and the ground.
    board = np.zeros((6, terrain.height, terrain.width), np.int64)
    for unit in setup.placements:
        if isinstance(unit.place, int):
            rectangles = setup.regions[unit.place].rectangles
        elif ranges_of([unit.place.x.low, unit.place.y.low]):
            return False
        else:
            rectangles = ((int(unit.place.x.low), int(unit.place.y.low)) * 2,)
        for left, top, right, bottom in rectangles:
            board[unit.side, top : bottom + 1, left : right + 1] += 1 + unit.type
    board[4].flat = np.frombuffer(terrain.walls, np.uint8)
    board[5].flat = np.frombuffer(terrain.ground_of_cell or b"\0", np.uint8)
    swapped = board[[1, 0, 2, 3, 4, 5]]
    return any(
        np.array_equal(board, np.rot90(image, turns, (1, 2)))
        for image, turns in product((swapped, swapped[:, ::-1]), range(4))
    )
