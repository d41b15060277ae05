"""Fair MicroRTS maps of many kinds, drawn by chance."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from random import Random
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from scipy.ndimage import label

Cell = tuple[int, int]

SIZES = 8, 8, 8, 9, 10, 10, 12, 12, 12, 14, 16, 16, 16, 20, 24, 24, 28, 32
BASES = 1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 4
STOCKS, LOADS = (5, 5, 5, 5, 10, 20), (10, 20, 20, 25, 25, 40)
# The shares of maps that have each.
SQUARE, TURNED, CORNER_BASE, BARRACKS, WALLS, FAR_RESOURCES = 0.7, 0.75, 0.6, 0.2, 0.55, 0.1
LEAST_GAP = 5  # between a base and the enemy's


class Crowded(Exception):
    """What has been drawn so far leaves no room for the rest."""


class RandomMap:
    """Only player 0's half is drawn. The other is its image, turned half round or mirrored."""

    def __init__(self, random: Random) -> None:
        self.random, self.width = random, random.choice(SIZES)
        self.height = self.width if self.chance(SQUARE) else random.randint(8, self.width)
        self.is_turned, self.stock = self.chance(TURNED), random.choice(STOCKS)
        self.load = random.choice(LOADS)
        self.units: dict[Cell, str] = {}
        self.walls = np.zeros((self.width, self.height), bool)
        bases = [self.add_base(number == 0) for number in range(random.choice(BASES))]
        if self.chance(BARRACKS):
            self.add("Barracks", self.free_cells(bases[0], 2, 3))
        for _ in range(random.randint(1, 1 + self.width // 5) * self.chance(WALLS)):
            self.add_wall()
        self.check_ways()

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def image(self, cell: Cell) -> Cell:
        return self.width - 1 - cell[0], self.height - 1 - cell[1] if self.is_turned else cell[1]

    def free_cells(self, centre: Cell, nearest: int, farthest: int) -> list[Cell]:
        half = product(range(self.width // 2), range(self.height))
        return [
            cell
            for cell in half
            if cell not in self.units and nearest <= distance(cell, centre) <= farthest
        ]

    def add(self, kind: str, cells: list[Cell]) -> Cell:
        if not cells:
            raise Crowded
        cell = self.random.choice(cells)
        self.units[cell] = kind
        return cell

    def add_base(self, is_first: bool) -> Cell:
        reach = 6 if is_first and self.chance(CORNER_BASE) else self.width + self.height
        enemy = [self.image(cell) for cell, kind in self.units.items() if kind == "Base"]
        sites = [
            cell
            for cell in self.free_cells((0, 0), 2, reach)
            if all(distance(cell, each) > 1 for each in self.units)
            and all(distance(cell, each) >= LEAST_GAP for each in (*enemy, self.image(cell)))
        ]
        base = self.add("Base", sites)
        walk = (5, 9) if self.chance(FAR_RESOURCES) else (2, 4)
        for _ in range(self.random.randint(1, 1 + self.width // 10)):
            cells = self.free_cells(base, *walk)
            self.add("Resource", sorted(cells, key=self.from_edge)[:4])
        for _ in range(self.random.choice((1, 1, 1, 2))):
            self.add("Worker", self.free_cells(base, 1, 1))
        return base

    def from_edge(self, cell: Cell) -> int:
        return min(*cell, self.height - 1 - cell[1])

    def add_wall(self) -> None:
        x, y = self.random.randrange(self.width), self.random.randrange(self.height)
        long, thick = self.random.randint(2, self.height // 2), self.random.choice((1, 1, 2))
        across, down = (long, thick) if self.chance(0.5) else (thick, long)
        rows = range(y, min(y + down, self.height))
        for cell in product(range(x, min(x + across, self.width)), rows):
            both = cell, self.image(cell)
            if all(distance(each, unit) > 1 for each in both for unit in self.units):
                self.walls[both[0]] = self.walls[both[1]] = True

    def placed(self) -> Iterator[tuple[str, int, Cell]]:
        """Each unit's type, player and cell."""
        for player, (cell, kind) in product((0, 1), self.units.items()):
            yield kind, -1 if kind == "Resource" else player, self.image(cell) if player else cell

    def check_ways(self) -> None:
        is_open = ~self.walls
        for kind, _, cell in self.placed():
            is_open[cell] = kind == "Worker"
        if label(is_open)[1] != 1:
            raise Crowded

    def xml(self) -> str:
        root = Element("rts.PhysicalGameState", width=str(self.width), height=str(self.height))
        SubElement(root, "terrain").text = "".join("01"[int(wall)] for wall in self.walls.T.flat)
        players, units = SubElement(root, "players"), SubElement(root, "units")
        for player in (0, 1):
            SubElement(players, "rts.Player", ID=str(player), resources=str(self.stock))
        for number, (kind, player, (x, y)) in enumerate(self.placed()):
            load, hp = self.load * (player < 0), {"Base": 10, "Barracks": 4}.get(kind, 1)
            stated = {"type": kind, "ID": number, "player": player, "x": x, "y": y}
            stated |= {"resources": load, "hitpoints": hp}
            SubElement(units, "rts.units.Unit", {key: str(each) for key, each in stated.items()})
        indent(root)
        return tostring(root, "unicode")


def distance(a: Cell, b: Cell) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def write_maps(folder: Path, count: int, seed: int) -> list[Path]:
    random, paths = Random(seed), list[Path]()
    folder.mkdir(parents=True, exist_ok=True)
    while len(paths) < count:
        try:
            drawn = RandomMap(random)
        except Crowded:
            continue
        paths.append(folder / f"map{len(paths) + 1}-{drawn.width}x{drawn.height}.xml")
        paths[-1].write_text(drawn.xml(), "utf-8")
    return paths
