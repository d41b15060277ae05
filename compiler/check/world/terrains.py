"""Checks `terrain` declarations, and lays them over the map."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from warlang.compiler.check import errors
from warlang.compiler.check.scope import Scope
from warlang.compiler.check.terms import constants
from warlang.compiler.limits import MAX_TERRAINS
from warlang.grammar import syntax
from warlang.runtime.worlds.setup import MAX_SLOWNESS, NORMAL_SLOWNESS, Ground, Region, Terrain
from warlang.runtime.worlds.types import PLAIN
from warlang.runtime.worlds.vocabulary import Setting

SLOWS = Setting(
    "slows",
    PLAIN,
    "how many times as long a step into it takes",
    highest=MAX_SLOWNESS / NORMAL_SLOWNESS,
    whole=False,
)
MOVEMENT, SIGHT = OBSTACLES = ("movement", "sight")


def cells_of(terrain: Terrain, region: Region) -> Iterator[range]:
    """Their indices in the terrain, a row of a rectangle at a time."""
    for left, top, right, bottom in region.rectangles:
        for row in range(top * terrain.width, (bottom + 1) * terrain.width, terrain.width):
            yield range(row + left, row + right + 1)


def is_all_wall(terrain: Terrain, region: Region) -> bool:
    return all(terrain.walls.find(0, run.start, run.stop) < 0 for run in cells_of(terrain, region))


def with_grounds(
    scope: Scope, bare: Terrain, declared: Sequence[tuple[syntax.Terrain, Region]]
) -> Terrain:
    """A wall stays a wall, whatever is laid over it."""
    if len(declared) > MAX_TERRAINS:
        scope.error(declared[MAX_TERRAINS][0].name, errors.TooMany(MAX_TERRAINS, "terrains"))
    grounds: list[Ground] = []
    walls, ground_of_cell = bytearray(bare.walls), bytearray(len(bare.walls))
    for node, region in declared[:MAX_TERRAINS]:
        ground, is_wall = ground_of(scope, node)
        grounds.append(ground)
        for cell in (cell for run in cells_of(bare, region) for cell in run):
            if other := ground_of_cell[cell]:
                y, x = divmod(cell, bare.width)
                scope.error(node.cells, errors.TerrainsOverlap(grounds[other - 1].name, (x, y)))
                break
            if not bare.walls[cell]:
                walls[cell], ground_of_cell[cell] = is_wall, len(grounds)
    laid = evolve(bare, walls=bytes(walls), ground_of_cell=bytes(ground_of_cell))
    return evolve(laid, grounds=tuple(grounds)) if grounds else bare


def ground_of(scope: Scope, node: syntax.Terrain) -> tuple[Ground, bool]:
    """The ground, and whether it blocks movement."""
    lists = syntax.of_type(node.items, syntax.Listing)
    words = [word for each in lists for word in each.items if isinstance(word, syntax.Name)]
    blocked = {word.text for word in words if scope.choose(word, "thing to block", OBSTACLES)}
    properties = syntax.of_type(node.items, syntax.Property)
    given = scope.properties(properties, "property", [SLOWS.name, "blocks"]).get(SLOWS.name)
    slowness = slowness_of(scope, given) if given else NORMAL_SLOWNESS
    if given and MOVEMENT in blocked:
        scope.error(given, errors.Ignored(SLOWS.name, "where nothing can step"))
        slowness = NORMAL_SLOWNESS
    return Ground(node.name.text, slowness, SIGHT in blocked), MOVEMENT in blocked


def slowness_of(scope: Scope, node: syntax.Expr) -> int:
    factor = constants.constant(scope, node, PLAIN, "`slows`")
    if factor is None:
        return NORMAL_SLOWNESS
    slowness = factor.value * NORMAL_SLOWNESS
    if slowness.denominator != 1 or not NORMAL_SLOWNESS <= slowness <= MAX_SLOWNESS:
        scope.error(node, errors.BadSlowness(MAX_SLOWNESS // NORMAL_SLOWNESS))
        return NORMAL_SLOWNESS
    return int(slowness)
