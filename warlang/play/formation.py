"""Where each unit of a group goes, when all are sent to one cell."""

from heapq import heappop, heappush

import numpy as np

from warlang.runtime.worlds.setup import Setup

Cell = tuple[int, int]


def formation(setup: Setup, goal: Cell, units: np.ndarray) -> list[Cell]:
    """Those in front go farthest, so as not to bar the rest."""
    places = np.resize(np.array(cells_round(setup, goal, len(units))), (len(units), 2))
    starts = np.stack([units["x"], units["y"]], axis=1).astype(np.int64)
    way = (goal - starts).sum(axis=0)
    ranks = np.argsort(np.argsort(starts @ way, kind="stable"))
    return [(x, y) for x, y in places[np.argsort(places @ way, kind="stable")][ranks].tolist()]


def cells_round(setup: Setup, goal: Cell, count: int) -> list[Cell]:
    """The nearest open ones. A group that is sent into a region fills that before it spills out."""
    terrain = setup.terrain
    assert terrain is not None
    outside = np.zeros((terrain.height, terrain.width), np.int64)  # how many of the goal's regions
    for region in setup.regions:
        is_outside = np.ones(outside.shape, bool)
        for left, top, right, bottom in region.rectangles:
            is_outside[top : bottom + 1, left : right + 1] = False
        outside += is_outside & ~is_outside[goal[::-1]]
    found, known, waiting = list[Cell](), {goal}, [(0, 0, goal)]
    while waiting and len(found) < count:
        _, steps, (x, y) = heappop(waiting)
        found.append((x, y))
        for cell in {(x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y)} - known:
            known.add(cell)
            is_on_map = 0 <= cell[0] < terrain.width and 0 <= cell[1] < terrain.height
            if is_on_map and not terrain.walls[cell[1] * terrain.width + cell[0]]:
                heappush(waiting, (int(outside[cell[::-1]]), steps + 1, cell))
    return found
