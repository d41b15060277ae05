"""Reads a PNG picture: black is wall, white is open, and each other colour is a terrain."""

from math import dist, gcd
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, PngImagePlugin

from warlang.maps.sketch import OPEN, WALL, Ground, Sketch, Unsuitable, check_size
from warlang.runtime.worlds.grid.vocabulary import MAX_SIDE

MAX_PIXELS = 4096 * 4096
MAX_COLOURS = 32  # besides black and white
BLACK_UP_TO, WHITE_FROM = 32, 245  # in every channel
MAX_GUESSED_CELL = 64
# Smaller blocks, or fewer borders between them, may well be meant as cells of one pixel.
SURE_CELL, SURE_BORDERS = 4, 6
COLOUR_NAMES = (
    "red", "maroon", "orange", "yellow", "olive", "green", "limegreen", "lightgreen", "teal",
    "cyan", "lightblue", "royalblue", "blue", "navy", "purple", "magenta", "pink", "tan", "sienna",
    "grey", "silver",
)  # fmt: skip


def read_picture(path: Path, cell: int | None) -> Sketch:
    image = opaque_picture(path)
    if cell:
        middles = np.asarray(image)[cell // 2 :: cell, cell // 2 :: cell]
        check_size(middles.shape[1], middles.shape[0], "give another `--cell`")
        image = Image.fromarray(middles)
    # `getcolors` gives up at once on a photograph.
    colours: list[Any] = sorted(colour for _, colour in image.getcolors(256) or ())
    ground_of = {colour: ground_of_colour(colour) for colour in colours}
    grounds = list(dict.fromkeys([OPEN, WALL, *ground_of.values()]))
    if not colours or len(grounds) > 2 + MAX_COLOURS:
        raise Unsuitable(
            f"the picture has more than {MAX_COLOURS} colours, as a photograph or a smoothed "
            "drawing does",
            "draw it in a few flat colours, without anti-aliasing",
        )
    pixels = np.asarray(image).view(np.uint32)[..., 0]
    step, notes = (1, []) if cell else guess_cell(pixels)
    pixels = pixels[::step, ::step]
    check_size(pixels.shape[1], pixels.shape[0], "if a cell is N pixels wide, give `--cell N`")
    cells = np.zeros(pixels.shape, np.intp)
    for colour, ground in ground_of.items():
        cells[pixels == np.array(colour, np.uint8).view(np.uint32)] = grounds.index(ground)
    return Sketch(cells, grounds, [], notes)


def opaque_picture(path: Path) -> Image.Image:
    """As RGBA, laid over white."""
    with path.open("rb") as file:
        try:
            # `Image.open` would warn of a large picture before we could refuse it.
            image: Image.Image = PngImagePlugin.PngImageFile(file)
            if image.width * image.height > MAX_PIXELS:
                size = f"{image.width:,} x {image.height:,}"
                raise Unsuitable(f"the picture has {size} pixels, and the limit is {MAX_PIXELS:,}")
            if image.mode.startswith("I"):  # Pillow would clip 16-bit grey, and not scale it.
                grey = np.asarray(image)
                grey = np.where(grey == image.info.get("transparency", -1), 255, grey >> 8)
                image = Image.fromarray(grey.astype(np.uint8))
            image = image.convert("RGBA")
        except (SyntaxError, OSError, ValueError) as error:
            raise Unsuitable(f"this is not a whole PNG picture: {error}") from None
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)


def ground_of_colour(colour: tuple[int, ...]) -> Ground:
    rgb = colour[:3]
    if max(rgb) <= BLACK_UP_TO or min(rgb) >= WHITE_FROM:
        return WALL if max(rgb) <= BLACK_UP_TO else OPEN
    name = min(COLOUR_NAMES, key=lambda name: dist(rgb, ImageColor.getrgb(name)))
    return Ground(name, remark=f"colour {bytes(rgb).hex()}")


def guess_cell(pixels: NDArray[np.uint32]) -> tuple[int, list[str]]:
    """The pixels across a cell, and what to say of that."""
    borders = [
        int(index) + 1
        for lines in (pixels, pixels.T)
        for index in np.flatnonzero((lines[1:] != lines[:-1]).any(axis=1))
    ]
    block = gcd(*borders, *pixels.shape)
    if not borders or not 1 < block <= MAX_GUESSED_CELL:
        return 1, []
    drawn = f"The picture is drawn in blocks of {block} pixels"
    if max(pixels.shape) > MAX_SIDE:
        return block, [f"{drawn}, so each block is a cell."]
    if block >= SURE_CELL and len(borders) >= SURE_BORDERS:
        return block, [f"{drawn}, so each block is a cell. `--cell 1` keeps every pixel."]
    return 1, [f"{drawn}, but each pixel is a cell. `--cell {block}` makes each block one."]
