"""Each world as a block of characters that fits a terminal."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from rich.text import Text

from warlang.report.replay.own_rules import Look, grounds_of
from warlang.report.replay.tables import Table, rows
from warlang.report.replay.timeline import Timeline
from warlang.runtime.worlds.setup import Setup, Terrain

Mark = tuple[str, str]  # a character and its style

# A character is about twice as tall as it is wide, so a square takes two.
SQUARE = 2
BLANK, FLOOR, WALL, REGION = (" ", ""), ("·", "dim"), ("#", "dim"), (":", "green")
HIT, MISSILE, TRACK = ("*", "bold yellow"), ("!", "bold yellow"), ("·", "")
UNSEEN = ("░", "dim")
GROUNDS = {Look.WATER: ("~", "blue"), Look.WOODS: ('"', "green"), Look.ROUGH: ("%", "yellow")}
ABILITY = ("!", "bold magenta")
ARROWS = "→↗↑↖←↙↓↘"
HIT_TICKS = 5
AIR_SQUARES = 26
LEAST_EXTENT = 10_000


class Piece(NamedTuple):
    id: int
    x: float
    y: float
    hp: int
    mark: Mark


class Board:
    """`width` and `height` are in characters."""

    def __init__(self, across: int, down: int, key: Sequence[str]) -> None:
        self.width, self.height, self.key = SQUARE * across, down, key
        self.marks = [[BLANK] * self.width for _ in range(down)]

    def put(self, square: tuple[int, int], mark: Mark, half: int = 0) -> None:
        column, row = SQUARE * square[0] + half, square[1]
        if 0 <= column < self.width and 0 <= row < self.height:
            self.marks[row][column] = mark

    def cover(self, square: tuple[int, int], mark: Mark) -> None:
        for half in range(SQUARE):
            self.put(square, mark, half)

    def text(self) -> Text:
        return Text("\n").join(Text.assemble(*row) for row in self.marks)

    def hide(self, unseen: np.ndarray) -> None:
        raise NotImplementedError

    def draw(self, moment: int, pieces: Sequence[Piece]) -> Text:
        raise NotImplementedError


class GridBoard(Board):
    """A square is `scale` cells across."""

    def __init__(self, timeline: Timeline, terrain: Terrain, across: int, down: int) -> None:
        setup, self.tables, grounds = timeline.setup, timeline.tables, list(grounds_of(terrain))
        self.scale = scale = max(ceil(terrain.width / across), ceil(terrain.height / down))
        across, down = ceil(terrain.width / scale), ceil(terrain.height / scale)
        plain = [each for each in setup.regions if each.name not in {g.name for g in grounds}]
        kinds = np.frombuffer(terrain.ground_of_cell or bytes(len(terrain.walls)), np.uint8)
        kinds = kinds.reshape(terrain.height, terrain.width)
        cells = np.frombuffer(terrain.walls, np.uint8).reshape(kinds.shape) * (kinds == 0)
        key = ["* hit", *["! ability"] * bool(setup.abilities), *["# wall"] * int(cells.any())]
        key += [f"{GROUNDS[each.look][0]} {each.name}" for each in grounds]
        key += [": region"] * bool(plain)
        super().__init__(across, down, key + [f"{scale} × {scale} cells to a mark"] * (scale > 1))
        walls = np.zeros((down * scale, across * scale))
        walls[: terrain.height, : terrain.width] = cells
        regions = np.zeros_like(walls)
        for left, top, right, bottom in (box for each in plain for box in each.rectangles):
            regions[top : bottom + 1, left : right + 1] = 1
        walls, regions = (
            each.reshape(down, scale, across, scale).mean((1, 3)) for each in (walls, regions)
        )
        for (row, column), share in np.ndenumerate(walls):
            if kind := kinds[row * scale, column * scale]:
                self.cover((column, row), GROUNDS[grounds[kind - 1].look])
            elif share >= 0.5:
                self.cover((column, row), WALL)
            else:
                self.put((column, row), REGION if regions[row, column] else FLOOR)

    def square(self, x: float, y: float) -> tuple[int, int]:
        return int(x) // self.scale, int(y) // self.scale

    def hide(self, unseen: np.ndarray) -> None:
        self.key = [*self.key, f"{UNSEEN[0]} unseen"]
        for row, column in np.argwhere(unseen[:: self.scale, :: self.scale]).tolist():
            if self.marks[row][SQUARE * column] != WALL:
                self.cover((column, row), UNSEEN)

    def draw(self, moment: int, pieces: Sequence[Piece]) -> Text:
        for blows, mark in ((self.tables["strikes"], HIT), (self.tables["abilities"], ABILITY)):
            age = moment - blows["time"]
            hits = rows(blows, (age >= 0) & (age < HIT_TICKS) & (blows["victim"] >= 0))
            for x, y in zip(hits["x"], hits["y"], strict=True):
                column, row = self.square(x, y)
                if self.marks[row][SQUARE * column] != UNSEEN:
                    self.put((column, row), mark, half=1)
        for piece in pieces:
            self.put(self.square(piece.x, piece.y), piece.mark)
        return self.text()


class AirBoard(Board):
    """A square is `scale` metres across."""

    def __init__(self, places: Table, missiles: Table, across: int, down: int) -> None:
        self.places, self.missiles = places, missiles
        x, y = (places[axis] if places[axis].size else np.zeros(1) for axis in "xy")
        self.left, self.top = x.min(), y.max()
        extents = max(np.ptp(x), LEAST_EXTENT), max(np.ptp(y), LEAST_EXTENT)
        squares = max(min(across, AIR_SQUARES) - 1, 1), min(down, AIR_SQUARES) - 1
        self.scale = max(extent / count for extent, count in zip(extents, squares, strict=True))
        across, down = (round(extent / self.scale) + 1 for extent in extents)
        key = ["! missile", "· track", f"{self.scale / 1000:.2g} km to a line"]
        super().__init__(across, max(down, squares[1] // 3), key)

    def square(self, x: float, y: float) -> tuple[int, int]:
        return round((x - self.left) / self.scale), round((self.top - y) / self.scale)

    def draw(self, moment: int, pieces: Sequence[Piece]) -> Text:
        past = rows(self.places, self.places["time"] <= moment)
        squares = np.zeros((self.height, self.width // SQUARE), bool)
        columns, lines = (past["x"] - self.left) / self.scale, (self.top - past["y"]) / self.scale
        squares[np.rint(lines).astype(int), np.rint(columns).astype(int)] = True
        for row, column in np.argwhere(squares).tolist():
            self.put((column, row), TRACK)
        flying = rows(self.missiles, self.missiles["time"] == moment)
        for x, y in zip(flying["x"], flying["y"], strict=True):
            self.put(self.square(x, y), MISSILE)
        now = rows(self.places, self.places["time"] == moment)
        headings = dict(zip(now["id"].tolist(), now["heading"].tolist(), strict=True))
        for piece in pieces:
            square = self.square(piece.x, piece.y)
            self.put(square, piece.mark)
            if piece.id in headings:
                arrow = ARROWS[round(headings[piece.id] * len(ARROWS) / 360) % len(ARROWS)]
                self.put(square, (arrow, piece.mark[1]), half=1)
        return self.text()


def seen_cells(setup: Setup, watchers: Sequence[Piece], sights: Sequence[float]) -> np.ndarray:
    """bool[row, column]"""
    assert setup.terrain is not None
    seen = np.zeros((setup.terrain.height, setup.terrain.width), bool)
    if any(each.blocks_sight for each in setup.terrain.grounds):
        from warlang.runtime.worlds.grid.preparation import prepare
        from warlang.runtime.worlds.grid.state.sight import mark_seen

        state = prepare(setup).state
        for piece, sight in zip(watchers, sights, strict=True):
            mark_seen(state, int(piece.x), int(piece.y), int(sight), seen)
        return seen
    down, across = np.ogrid[: seen.shape[0], : seen.shape[1]]
    for piece, sight in zip(watchers, sights, strict=True):
        x, y, reach = int(piece.x), int(piece.y), int(sight)
        near = np.s_[max(y - reach, 0) : y + reach + 1], np.s_[max(x - reach, 0) : x + reach + 1]
        seen[near] |= (down[near[0]] - y) ** 2 + (across[:, near[1]] - x) ** 2 <= sight**2
    return seen


def board_for(timeline: Timeline, columns: int, lines: int) -> Board:
    setup, tables, across = timeline.setup, timeline.tables, max(columns // SQUARE, 1)
    if setup.terrain:
        return GridBoard(timeline, setup.terrain, across, lines)
    return AirBoard(tables["places"], tables["missiles"], across, lines)
