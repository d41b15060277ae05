"""Parts of a battlefield, and what to call them."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

import numpy as np
from attrs import field, frozen

from warlang.briefing.tracks import Tracks

Box = tuple[float, float, float, float]  # the least x and y, and the greatest
Cell = tuple[int, int]

COMPASS = (
    ("north-west", "north", "north-east"),
    ("west", "middle", "east"),
    ("south-west", "south", "south-east"),
)
LEAST_DETOUR = 6  # steps, below which a gap is only one side of a pillar
MOST_CELLS_SEARCHED = 20_000  # for a way round
MOST_CELLS_SURVEYED = 64 * 64  # for passes that would have the same name
MOST_ABREAST = 5
MOST_NAMED = 24  # points, and likewise regions
MOST_SAMPLES = 300


@frozen
class Place:
    name: str
    verb: str  # for getting there
    box: Box
    cells: np.ndarray | None = field(default=None, eq=False, repr=False)  # of a region, by [y, x]

    def holds(self, points: np.ndarray) -> np.ndarray:
        x, y = points[..., 0], points[..., 1]
        if self.cells is not None:
            return self.cells[y.astype(int), x.astype(int)]
        return (self.box[0] <= x) & (x <= self.box[2]) & (self.box[1] <= y) & (y <= self.box[3])

    @property
    def area(self) -> float:
        return float(size_of(self.box).prod() if self.cells is None else self.cells.sum())

    @property
    def middle(self) -> np.ndarray:
        return np.add(self.box[:2], self.box[2:]) / 2


def square(at: np.ndarray, radius: float) -> Box:
    x, y, radius = map(float, (*at, radius))
    return x - radius, y - radius, x + radius, y + radius


def distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.sqrt(((points - others) ** 2).sum(axis=-1))


def crowds(points: np.ndarray, radius: float) -> Iterator[tuple[np.ndarray, float]]:
    """The middle of each crowd of points, and its share of them, from the largest down."""
    points = points[:: len(points) // MOST_SAMPLES + 1]
    apart, left = distances(points[:, None], points), np.ones(len(points), bool)
    while left.any():
        pull = np.maximum(2 * radius - apart[:, left], 0).sum(axis=1) * left
        members = left & (apart[pull.argmax()] <= radius)
        yield points[pull.argmax()], float(members.mean())
        left &= ~members


class Atlas:
    """The places that the file names, and the passes of its map."""

    def __init__(self, tracks: Tracks) -> None:
        setup = self.setup = tracks.setup
        self.extent, self.near = tracks.extent, tracks.near
        self.bases = tracks.centre_of(tracks.side), tracks.centre_of(1 - tracks.side)
        reach = 1 if setup.terrain else self.near / 2
        self.points = [
            Place(name, "reach", square(np.array(at), reach))
            for name, at in list(setup.points.items())[:MOST_NAMED]
        ]
        self.regions = []
        for region in setup.regions[:MOST_NAMED]:
            cells = np.zeros_like(self.walls)
            for left, top, right, bottom in region.rectangles:
                cells[top : bottom + 1, left : right + 1] = True
            rows, columns = np.nonzero(cells & ~self.walls)
            if 0 < len(rows) < cells.size / 2:
                box = columns.min(), rows.min(), columns.max(), rows.max()
                self.regions.append(Place(region.name, "enter", box, cells))

    @cached_property
    def walls(self) -> np.ndarray:
        terrain = self.setup.terrain
        assert terrain is not None
        return np.frombuffer(terrain.walls, np.bool_).reshape(terrain.height, terrain.width)

    def compass(self, at: np.ndarray) -> str:
        low, high = self.extent
        sizes = np.maximum(high - low, 3 * self.near)
        column, row = np.clip((at - (low + high) / 2) / sizes * 3 + 1.5, 0, 2).astype(int)
        return COMPASS[row if self.setup.terrain else 2 - row][column]

    def coordinates(self, at: np.ndarray) -> str:
        if self.setup.terrain:
            return f"({int(at[0])}, {int(at[1])})"
        return f"({round(at[0] / 1000)} km, {round(at[1] / 1000)} km)"

    def point_near(self, at: np.ndarray, reach: float) -> Place | None:
        close = (each for each in self.points if distances(each.middle, at) <= reach)
        return min(close, key=lambda each: float(distances(each.middle, at)), default=None)

    def region_at(self, at: np.ndarray) -> str | None:
        inside = (each for each in self.regions if each.holds(at))
        region = min(inside, key=lambda each: each.area, default=None)
        return self.part_of(region, at) if region else None

    def part_of(self, region: Place, at: np.ndarray) -> str:
        """A region that lies all over the map needs more than its name."""
        is_wide = (size_of(region.box) > np.ptp(self.extent, axis=0) / 2).any()
        is_broken = region.area < size_of(region.box).prod() / 2
        return f"the {self.compass(at)} {region.name}" if is_wide and is_broken else region.name

    def where(self, at: np.ndarray) -> str:
        if (point := self.point_near(at, self.near / 2)) is None and (name := self.region_at(at)):
            return f"in {name}"
        point = point or self.point_near(at, 1.25 * self.near)
        return f"near {point.name if point else self.coordinates(at)}"

    def open_ground(self, at: np.ndarray, radius: float) -> Place:
        """It is called after the side on which it lies of the line from one force to the other."""
        start, goal = self.bases
        along = ((at - start) * (goal - start)).sum() / max(((goal - start) ** 2).sum(), 1)
        x, y = (at - start - along * (goal - start)) * (1, -1 if self.setup.terrain else 1)
        side = ("west", "east")[int(x > 0)] if abs(x) > abs(y) else ("south", "north")[int(y > 0)]
        way = f"the {side} flank" if max(abs(x), abs(y)) > 1.5 * self.near else "the direct line"
        point = self.point_near(at, radius / 2)
        name = point.name if point else f"{way} at {self.coordinates(at)}"
        return Place(name, "go by", square(at, radius))

    def passes(self, path: np.ndarray) -> list[Place]:
        """The narrow ways on a path, away from its ends, that another path could go round."""
        if self.setup.terrain is None:
            return []
        found = []
        for box, before, after in self.narrows(path):
            way = self.way(path[before], path[after], [box])
            if way is not None and not 0 < len(way) <= after - before + LEAST_DETOUR:
                found.append(self.named_pass(box))
        return list(dict.fromkeys(found))

    def narrows(self, path: np.ndarray) -> Iterator[tuple[Box, int, int]]:
        """The narrowest gap of each, and the places on the path just before and after it."""
        gaps = [self.gap((x, y)) for x, y in path.astype(int).tolist()]
        for _, run in groupby(enumerate(gaps), lambda each: each[1] is None):
            if boxes := {n: box for n, box in run if box}:
                first, last = min(boxes), max(boxes)
                at = min(boxes, key=lambda n: (size_of(boxes[n]).sum(), abs(2 * n - first - last)))
                if distances(path[[0, -1]], path[at]).min() > 2:
                    yield boxes[at], max(first - 1, 0), min(last + 1, len(path) - 1)

    def passes_abreast(self, path: np.ndarray) -> list[Place]:
        """A few, of which every way between the path's ends must take one, or else none."""
        boxes: list[Box] = []
        way: np.ndarray | None = path
        while way is not None:
            narrows = [box for box, _, _ in self.narrows(way)] if len(way) else []
            if not narrows or len(boxes) == MOST_ABREAST:
                return []
            boxes.append(min(narrows, key=lambda box: size_of(box).sum()))
            way = self.way(path[0], path[-1], boxes)
        return list(map(self.named_pass, boxes))

    def named_pass(self, box: Box) -> Place:
        at = np.add(box[:2], box[2:]) // 2
        point = self.point_near(at, 2)
        if name := point.name if point else self.region_at(at):
            return Place(name, "cross", box)
        compass, others = self.compass(at), self.narrow_cells
        is_alone = others is not None and all(
            self.compass(each) != compass for each in others[distances(others, at) > 2 * self.near]
        )
        name = f"the {compass} pass" + f" at {self.coordinates(at)}" * (not is_alone)
        return Place(name, "cross", box)

    @cached_property
    def narrow_cells(self) -> np.ndarray | None:
        """None on a map that is too large to look through."""
        if self.walls.size > MOST_CELLS_SURVEYED:
            return None
        return np.array([(x, y) for y, x in np.argwhere(~self.walls).tolist() if self.gap((x, y))])

    def gap(self, cell: Cell) -> Box | None:
        """The cells from wall to wall through this one, if they are few."""
        (x, y), widest = cell, max(3, round(1.5 * self.near))
        (left, right), (top, bottom) = ends(self.walls[y], x), ends(self.walls[:, x], y)
        if min(right - left, bottom - top) >= widest:
            return None
        return (left, y, right, y) if right - left < bottom - top else (x, top, x, bottom)

    def way(self, start: np.ndarray, goal: np.ndarray, closed: list[Box]) -> np.ndarray | None:
        """The shortest that avoids the boxes, if there is one. It is empty if it is very long."""
        walls = np.pad(self.walls, (0, 1), constant_values=True)
        for left, top, right, bottom in np.array(closed, int):
            walls[top : bottom + 1, left : right + 1] = True
        first, last = ((int(x), int(y)) for x, y in (start, goal))
        towards, pending = {last: last}, deque([last])
        while pending and first not in towards:
            if len(towards) > MOST_CELLS_SEARCHED:
                return np.zeros((0, 2))
            x, y = cell = pending.popleft()
            for beside in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                if beside not in towards and not walls[beside[1], beside[0]]:
                    towards[beside] = cell
                    pending.append(beside)
        cells = [first]
        while cells[-1] in towards and cells[-1] != last:
            cells.append(towards[cells[-1]])
        return np.array(cells) if cells[-1] == last else None


def size_of(box: Box) -> np.ndarray:
    return np.subtract(box[2:], box[:2]) + 1


def ends(walls: np.ndarray, at: int) -> tuple[int, int]:
    """The first and the last of the open cells in a line that join the one at `at`."""
    line = walls.tobytes()
    return line.rfind(1, 0, at) + 1, (line + b"\1").find(1, at) - 1
