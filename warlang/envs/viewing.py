"""A whole game at one moment, whatever fog hides: as numbers, as text or as a picture."""

import numpy as np
from gymnasium.spaces import Box
from numpy.lib.recfunctions import structured_to_unstructured
from PIL import Image, ImageDraw

from warlang.envs.matchups import Series
from warlang.report.replay.names import side_colours, type_letters
from warlang.runtime.worlds.setup import NEUTRAL, Setup

METADATA = {"name": "warlang", "render_modes": ["ansi", "human", "rgb_array"], "render_fps": 30}
COLUMNS = ["side", "type", "x", "y", "hp", "load"]  # of each unit in a state
AIR_SQUARES = 40  # across a frame
SQUARE_PIXELS, MOST_PIXELS = 16, 1024

Frame = str | np.ndarray | None


def checked_mode(mode: str | None) -> str | None:
    if mode not in (None, "ansi", "human", "rgb_array"):
        raise ValueError(f'`render_mode` must be "ansi", "human" or "rgb_array", not {mode!r}')
    return mode


def state_space(series: Series) -> Box:
    return Box(-np.inf, np.inf, (3 + len(COLUMNS) * series.stepped.worker.survivor_room,))


def state(series: Series) -> np.ndarray:
    game, units = series.stepped.game, series.units()
    rows = structured_to_unstructured(units[COLUMNS]) * (units["hp"] > 0)[:, None]
    return np.concatenate([[game["time"]], game["stock"], rows.ravel()], dtype=np.float32)


def squares(setup: Setup, units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which squares are walls, and the column and row of each unit."""
    places = np.column_stack([units["x"], units["y"]])
    if terrain := setup.terrain:
        walls = np.frombuffer(terrain.walls, np.uint8).reshape(terrain.height, terrain.width)
        return walls != 0, places.astype(int)
    # The view is centred on the origin. It only ever doubles or halves, so it is mostly still.
    reach = 2 ** np.ceil(np.log2(np.abs(places).max(initial=0) + 1))
    places = (places * (1, -1) / reach + 1) * AIR_SQUARES / 2
    return np.zeros((AIR_SQUARES, AIR_SQUARES), bool), places.astype(int)


def render(series: Series, mode: str | None) -> Frame:
    setup, units = series.matchup.model.setup, series.units()
    units, letters = units[units["hp"] > 0], type_letters(setup)
    walls, places = squares(setup, units)
    marks = [
        (x, y, side, "$" if side == NEUTRAL else letters[kind])
        for (x, y), (side, kind) in zip(places, units[["side", "type"]].tolist(), strict=True)
    ]
    if mode == "rgb_array":
        size, colours = min(SQUARE_PIXELS, MOST_PIXELS // max(walls.shape)), side_colours(setup)
        ground = np.where(walls, 96, 240).astype(np.uint8).repeat(size, 0).repeat(size, 1)
        picture = Image.fromarray(ground).convert("RGB")
        for x, y, side, letter in marks:
            square = Image.new("RGB", (size, size), [*colours, "teal", "gray"][side])
            ImageDraw.Draw(square).text((size / 2, size / 2), letter, anchor="mm")
            picture.paste(square, (x * size, y * size))
        return np.array(picture)
    rows = np.where(walls, "#", ".")
    for x, y, side, letter in marks:
        rows[y, x] = letter.lower() if side else letter
    text = "\n".join(map(" ".join, rows))
    if mode != "human":
        return text
    print(text, end="\n\n")
    return None
