"""Checks the map, its letters and its regions."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from attrs import evolve, field, frozen

from warlang.compiler.check import errors
from warlang.compiler.check.files.imports import existing_file
from warlang.compiler.check.names import NameKind
from warlang.compiler.check.scope import Scope
from warlang.compiler.check.terms import constants
from warlang.compiler.check.terms.attributes import Cell, cell_at
from warlang.compiler.check.world.terrains import is_all_wall, with_grounds
from warlang.compiler.microrts_map import read_map
from warlang.grammar import syntax
from warlang.grammar.problems import WarError
from warlang.grammar.source import Source, Span
from warlang.runtime.worlds.grid.vocabulary import MAX_SIDE
from warlang.runtime.worlds.setup import Region, Terrain

Map = syntax.MapPicture | syntax.MapSize | syntax.MapFile
WALL, OPEN = "#", "."
NO_MAP_HINT = "name a place with `point`, and measure from it with `distance`"


@frozen
class Board:
    """Without terrain, the world or the file has no map, or the map has a mistake."""

    terrain: Terrain | None = None
    # The cells of each letter, in reading order, under the place where it is soundly claimed.
    claimed: Mapping[Span, Sequence[Cell]] = field(factory=dict)
    regions: tuple[Region, ...] = ()

    def cells_on(self, letter: syntax.Text) -> Sequence[Cell]:
        return self.claimed.get(letter.span, ())


def picture_of(terrain: Terrain) -> list[str]:
    """The map without any `terrain` that is laid over it."""
    cells = zip_longest(terrain.walls, terrain.ground_of_cell)
    text = "".join([WALL if is_wall and not ground else OPEN for is_wall, ground in cells])
    return [text[start : start + terrain.width] for start in range(0, len(text), terrain.width)]


def read_board(scope: Scope, folders: Mapping[Source, Path], start: Span) -> Board:
    names = scope.names
    maps = [each for each in names.declarations if isinstance(each, Map)]
    if not scope.world.has_map:
        for each in (*maps, *names.all(syntax.Region)):
            scope.error(
                each, errors.NotInWorld(scope.world.name, "map, and no regions", NO_MAP_HINT)
            )
        return Board()
    node, terrain = scope.only(maps, "the map"), None
    match node:
        case syntax.MapPicture():
            terrain = pictured(scope, node)
        case syntax.MapSize(across, down):
            width = constants.whole(scope, across, "width", 1, MAX_SIDE)
            height = constants.whole(scope, down, "height", 1, MAX_SIDE)
            terrain = Terrain(width, height, bytes(width * height)) if width and height else None
        case syntax.MapFile(path):
            terrain = imported(scope, path, folders[path.span.source])
        case None if names.by_kind[NameKind.SIDE] and not names.may_be_lost("map"):
            scope.error(start, errors.NoMap())
    if terrain is None:
        return Board()
    picture = node if isinstance(node, syntax.MapPicture) else None
    scope, board = evolve(scope, terrain=terrain), Board(terrain, claim_letters(scope, picture))
    nodes = names.declared(NameKind.REGION, syntax.Region)
    regions = tuple(Region(each.name.text, rectangles_of(scope, board, each)) for each in nodes)
    pairs = zip(nodes, regions, strict=True)
    grounds = [(each, region) for each, region in pairs if isinstance(each, syntax.Terrain)]
    return Board(with_grounds(scope, terrain, grounds), board.claimed, regions)


def pictured(scope: Scope, picture: syntax.MapPicture) -> Terrain | None:
    width, height = len(picture.rows[0]), len(picture.rows)
    if max(width, height) > MAX_SIDE:
        scope.error(picture, errors.MapTooLarge(width, height, MAX_SIDE))
        return None
    return Terrain(width, height, bytes(cell == WALL for row in picture.rows for cell in row))


def imported(scope: Scope, written: syntax.Text, folder: Path) -> Terrain | None:
    assert scope.report is not None
    path = existing_file(written, folder, "map", scope.report)
    try:
        return read_map(path).terrain if path else None
    except WarError as error:
        if written.value.lower().endswith(".xml"):
            scope.report.relay(error.problems)
        else:
            scope.error(written, errors.NotAMapFile())
        return None


def claims(scope: Scope) -> list[syntax.Text]:
    """Each `on "letter"` of the file."""
    regions = scope.names.declared(NameKind.REGION, syntax.Region)
    sides = scope.names.declared(NameKind.SIDE, syntax.Side)
    places = [line for side in sides for line in syntax.of_type(side.items, syntax.Place)]
    places += [line for block in scope.names.all(syntax.Resources) for line in block.places]
    wheres = [*(region.cells for region in regions), *(place.where for place in places)]
    return syntax.of_type(wheres, syntax.Text)


def claim_letters(scope: Scope, picture: syntax.MapPicture | None) -> dict[Span, list[Cell]]:
    letters: dict[str, list[Cell]] = defaultdict(list)
    for y, row in enumerate(picture.rows if picture else ()):
        for found in re.finditer(f"[^{WALL}{OPEN}]", row):
            letters[found[0]].append((found.start(), y))
    names, claimed = scope.names, {}
    claimants: dict[str, syntax.Text] = {}
    # A letter that is left may have been meant by a claim that is wrong, or that was not read.
    is_sure = len(names.all(syntax.Side)) == len(names.by_kind[NameKind.SIDE]) == 2
    is_sure &= not any(map(names.may_be_lost, ("side", "region", "terrain", "resources")))
    for node in claims(scope):
        letter = node.value
        if len(letter) != 1 or letter in (WALL, OPEN):
            scope.error(node, errors.NotALetter())
            claimants |= dict.fromkeys(letter, node)
        elif letter in claimants:
            scope.error(node, errors.ClaimedTwice(letter, claimants[letter].span))
        elif letter not in letters:
            scope.error(node, errors.AbsentLetter(letter, letter.swapcase() in letters))
            is_sure = False
        else:
            claimants[letter], claimed[node.span] = node, letters[letter]
    for letter, ((x, y), *_) in letters.items():
        if picture and is_sure and letter not in claimants:
            start = picture.row_starts[y] + x
            scope.error(Span(picture.span.source, start, start + 1), errors.UnclaimedLetter(letter))
    return claimed


def check_points(scope: Scope) -> dict[str, tuple[float, float]]:
    """Their coordinates, which must be on the map if there is one."""
    points = {}
    for node in scope.names.declared(NameKind.POINT, syntax.Point):
        if pair := constants.point(scope, node.name, "`point`"):
            cell_at(scope, node.value, pair)
            points[node.name.text] = float(pair[0]), float(pair[1])
    return points


def rectangles_of(
    scope: Scope, board: Board, node: syntax.Region
) -> tuple[tuple[int, int, int, int], ...]:
    cells, terrain = node.cells, board.terrain
    if terrain is None:
        return ()
    if isinstance(cells, syntax.Text):
        return runs(board.cells_on(cells))
    corners = (cells.low, cells.high) if isinstance(cells, syntax.Range) else (cells, cells)
    first, second = (corner_at(scope, corner) for corner in corners)
    if isinstance(cells, syntax.Range) and cells.step:
        scope.error(cells.step, errors.TakesNoStep("a region"))
    if first is None or second is None:
        return ()
    (left, right), (top, bottom) = (sorted(ends) for ends in zip(first, second, strict=True))
    region = Region(node.name.text, ((left, top, right, bottom),))
    if is_all_wall(terrain, region):
        scope.error(cells, errors.AllWall(region.name))
        return ()
    return region.rectangles


def corner_at(scope: Scope, node: syntax.Expr) -> Cell | None:
    point = constants.point(scope, node, "`region`")
    return cell_at(scope, node, point) if point else None


def runs(cells: Sequence[Cell]) -> tuple[tuple[int, int, int, int], ...]:
    rectangles: list[tuple[int, int, int, int]] = []
    for x, y in cells:
        continues = rectangles and rectangles[-1][2:] == (x - 1, y)
        rectangles.append((rectangles.pop()[0] if continues else x, y, x, y))
    return tuple(rectangles)
