"""A file's own terrain, as both the page and the terminal show it."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from warlang.runtime.worlds.setup import NORMAL_SLOWNESS, Terrain

# The first terrain that blocks movement looks like water, and so on. Others take the spare looks.
WATER, WOODS, ROUGH, FIRST_SPARE = range(4)


class GroundView(NamedTuple):
    name: str
    look: int  # which no other has
    effects: str  # in words
    hides: bool


def grounds_of(terrain: Terrain) -> Iterator[GroundView]:
    taken, spare = set[int](), count(FIRST_SPARE)
    for number, ground in enumerate(terrain.grounds, 1):
        is_closed = terrain.walls[terrain.ground_of_cell.find(number)]
        blocked = ["movement"] * is_closed + ["sight"] * ground.blocks_sight
        slowness = ground.slowness / NORMAL_SLOWNESS
        words = [f"slows {slowness:g}"] * (slowness > 1)
        words += [f"blocks {' and '.join(blocked)}"] * bool(blocked)
        look = WATER if is_closed else WOODS if ground.blocks_sight else ROUGH
        taken.add(look := next(spare) if look in taken else look)
        yield GroundView(ground.name, look, ", ".join(words), ground.blocks_sight)
