"""Each world as a block of characters that fits a terminal."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from rich.text import Text

from warlang.report.replay.grounds import grounds_of
from warlang.report.replay.tables import records, rows
from warlang.report.replay.timeline import Timeline
from warlang.runtime.worlds.grid.preparation import prepare
from warlang.runtime.worlds.grid.state.sight import mark_seen
from warlang.runtime.worlds.setup import Setup

Mark = tuple[str, str]  # a character and its style
Size = tuple[int, int]  # in squares, across and down

# A character is about twice as tall as it is wide, so a square takes two.
SQUARE = 2
BLANK, FLOOR, WALL, REGION = (" ", ""), ("·", "dim"), ("#", "dim"), (":", "green")
HIT, MISSILE, TRACK = ("*", "bold yellow"), ("!", "bold yellow"), ("·", "")
UNSEEN = ("░", "dim")
# By a terrain's look. The two lengths share no factor, so every pair comes before any repeats.
GROUND_SIGNS, GROUND_STYLES = '~"%^&=+;_/<>?', ("blue", "green", "yellow", "magenta", "cyan")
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


def ground_mark(look: int) -> Mark:
    return GROUND_SIGNS[look % len(GROUND_SIGNS)], GROUND_STYLES[look % len(GROUND_STYLES)]


def grid_board(
    timeline: Timeline, moment: int, pieces: Sequence[Piece], seen: np.ndarray | None, room: Size
) -> Board:
    """A square is `scale` cells across."""
    setup, terrain = timeline.setup, timeline.setup.terrain
    assert terrain is not None
    grounds = list(grounds_of(terrain))
    scale = max(ceil(terrain.width / room[0]), ceil(terrain.height / room[1]))
    across, down = ceil(terrain.width / scale), ceil(terrain.height / scale)
    plain = [each for each in setup.regions if each.name not in {g.name for g in grounds}]
    kinds = np.frombuffer(terrain.ground_of_cell or bytes(len(terrain.walls)), np.uint8)
    kinds = kinds.reshape(terrain.height, terrain.width)
    cells = np.frombuffer(terrain.walls, np.uint8).reshape(kinds.shape) * (kinds == 0)
    key = ["* hit", *["! ability"] * bool(setup.abilities), *["# wall"] * int(cells.any())]
    key += [f"{ground_mark(each.look)[0]} {each.name}" for each in grounds]
    key += [": region"] * bool(plain) + [f"{scale} × {scale} cells to a mark"] * (scale > 1)
    board = Board(across, down, key + [f"{UNSEEN[0]} unseen"] * (seen is not None))
    layers = np.zeros((2, down * scale, across * scale))
    layers[0, : terrain.height, : terrain.width] = cells
    for left, top, right, bottom in (box for each in plain for box in each.rectangles):
        layers[1, top : bottom + 1, left : right + 1] = 1
    walls, regions = layers.reshape(2, down, scale, across, scale).mean((2, 4))
    for (row, column), share in np.ndenumerate(walls):
        kind = kinds[row * scale, column * scale]
        if share >= 0.5 and not kind:
            board.cover((column, row), WALL)
        elif seen is not None and not seen[row * scale, column * scale]:
            board.cover((column, row), UNSEEN)
        elif kind:
            board.cover((column, row), ground_mark(grounds[kind - 1].look))
        else:
            board.put((column, row), REGION if regions[row, column] else FLOOR)
    for name, mark in (("strikes", HIT), ("abilities", ABILITY)):
        acts, age = timeline.tables[name], moment - timeline.tables[name]["time"]
        hits = rows(acts, (age >= 0) & (age < HIT_TICKS) & (acts["victim"] >= 0))
        for x, y in zip(hits["x"], hits["y"], strict=True):
            if seen is None or seen[y, x]:
                board.put((x // scale, y // scale), mark, half=1)
    for piece in pieces:
        board.put((int(piece.x) // scale, int(piece.y) // scale), piece.mark)
    return board


def air_board(timeline: Timeline, moment: int, pieces: Sequence[Piece], room: Size) -> Board:
    """A square is `scale` metres across."""
    places, missiles = timeline.tables["places"], timeline.tables["missiles"]
    xs, ys = (places[axis] if places[axis].size else np.zeros(1) for axis in "xy")
    left, top = xs.min(), ys.max()
    extents = max(np.ptp(xs), LEAST_EXTENT), max(np.ptp(ys), LEAST_EXTENT)
    squares = max(min(room[0], AIR_SQUARES) - 1, 1), min(room[1], AIR_SQUARES) - 1
    scale = max(extent / count for extent, count in zip(extents, squares, strict=True))
    across, down = (round(extent / scale) + 1 for extent in extents)
    key = ["! missile", "· track", f"{scale / 1000:.2g} km to a line"]
    board = Board(across, max(down, squares[1] // 3), key)
    past, flying = (
        rows(places, places["time"] <= moment),
        rows(missiles, missiles["time"] == moment),
    )
    for points, mark in ((past, TRACK), (flying, MISSILE)):
        spots = np.rint([(points["x"] - left) / scale, (top - points["y"]) / scale]).astype(int)
        for square in set(zip(*spots.tolist(), strict=True)):
            board.put(square, mark)
    headings = dict(records(rows(places, places["time"] == moment), "id", "heading"))
    for piece in pieces:
        square = round((piece.x - left) / scale), round((top - piece.y) / scale)
        board.put(square, piece.mark)
        if piece.id in headings:
            arrow = ARROWS[round(headings[piece.id] * len(ARROWS) / 360) % len(ARROWS)]
            board.put(square, (arrow, piece.mark[1]), half=1)
    return board


def seen_cells(setup: Setup, watchers: Sequence[Piece], sights: Sequence[float]) -> np.ndarray:
    """bool[row, column]"""
    assert setup.terrain is not None
    seen = np.zeros((setup.terrain.height, setup.terrain.width), bool)
    state = prepare(setup).state
    for piece, sight in zip(watchers, sights, strict=True):
        mark_seen(state, int(piece.x), int(piece.y), int(sight), seen)
    return seen
