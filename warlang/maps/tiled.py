"""Says which tiles and objects of a Tiled map are walls, terrains and regions."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from attrs import frozen
from matplotlib.path import Path as Polygon
from msgspec import convert
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from warlang.compiler.wording import plural
from warlang.grammar.files import read_source
from warlang.maps import tiled_format as tiled
from warlang.maps.sketch import OPEN, WALL, Area, Ground, Sketch, Unsuitable, check_size

MAX_WORK = 1 << 25  # cells of layers and of shapes, and bytes of linked files
PART_WORK = 2_048  # what any layer, chunk, shape or file counts as, at least
MAX_UNNAMED = 16  # More different tiles than this are artwork, and not kinds of ground.
SOLID = ("wall", "walls", "solid", "collision", "collisions", "collides", "blocked", "obstacles")
PASSABLE = ("walkable", "passable")
PLAIN = ("open", "floor", "ground")


@frozen
class Sheet:
    """A layer, with what it takes from its groups."""

    layer: tiled.Layer
    offset: complex  # in pixels
    ground: Ground | None


def ground_of(thing: tiled.Labelled, name: str, is_solid: bool = False) -> Ground | None:
    """What its name and properties make of it. None if they say nothing."""
    given = {each.name.lower(): str(each.value) for each in thing.properties}
    says = {key: value.lower() in ("true", "1") for key, value in given.items()}
    name = given.get("terrain") or name
    flags = [says[key] == (key in SOLID) for key in (*SOLID, *PASSABLE) if key in says]
    is_solid = any(flags) if flags else is_solid or is_wall(name)
    blocks = [each for each in ("movement", "sight") if each in given.get("blocks", "").lower()]
    if is_solid and (not name or is_wall(name) or says.get("wall")):
        return WALL
    blocks = list(dict.fromkeys(["movement"] * is_solid + blocks))
    rules = [f"blocks {', '.join(blocks)}"] * bool(blocks)
    if (slows := given.get("slows")) and "movement" not in blocks:
        if not re.fullmatch(r"\d+(\.\d+)?", slows) or not 1 <= float(slows) <= 100:
            raise Unsuitable(f"`slows` must be a number from 1 to 100, not `{slows[:40]}`")
        rules.insert(0, f"slows {round(float(slows), 1):g}")
    if rules:
        return Ground(name or "rough", tuple(rules))
    return OPEN if name.lower() in PLAIN else Ground(name) if name else None


def is_wall(name: str) -> bool:
    return re.split("[^a-z]", name.strip().lower(), maxsplit=1)[0] in SOLID


def has_rules(ground: Ground | None) -> bool:
    return ground is not None and (ground == WALL or bool(ground.rules))


def read_tiled(path: Path) -> Sketch:
    try:
        return Reader(path).sketch()
    except RecursionError:
        raise Unsuitable("the file is nested too deeply") from None
    except tiled.DAMAGE as error:
        raise Unsuitable(f"this is not a sound Tiled map: {str(error)[:200]}") from None


class Reader:
    def __init__(self, path: Path) -> None:
        self.folder, self.work = path.parent, 0
        self.map = convert(tiled.parsed(read_source(path).text), tiled.Map, strict=False)
        self.files: dict[str, dict[str, Any]] = {}
        self.tiles: dict[int, Ground | None] = {}
        self.alignments = {0: "unspecified"}  # by the first gid of each tileset
        self.grounds = {OPEN: 0, WALL: 1}
        self.notes: list[str] = []

    def sketch(self) -> Sketch:
        if self.map.orientation not in ("orthogonal", "isometric"):
            kind = self.map.orientation[:40]
            raise Unsuitable(f"the map is {kind}, but the grid has square cells in straight rows")
        if not self.map.infinite:
            check_size(self.map.width, self.map.height)
        for tileset in self.map.tilesets:
            self.read_tileset(tileset)
        sheets = list(self.sheets(self.map.layers, 0, None, True))
        # A layer of walls says where they are, whatever is drawn over it.
        sheets.sort(key=lambda sheet: sheet.ground == WALL)
        drawn = [(sheet, tiles) for sheet in sheets if (tiles := self.placed_tiles(sheet)).size]
        origin, size = np.zeros(2, np.int64), np.array([self.map.width, self.map.height])
        if self.map.infinite and drawn:
            origin = np.min([tiles[:2].min(axis=1) for _, tiles in drawn], axis=0)
            size = np.max([tiles[:2].max(axis=1) for _, tiles in drawn], axis=0) - origin + 1
            if origin.any():
                self.notes.append(f"Cell (0, 0) is Tiled's ({origin[0]}, {origin[1]}).")
        check_size(*size)
        self.cells = np.zeros(size[::-1], np.intp)
        for number, (sheet, tiles) in enumerate(drawn):
            tiles[:2] -= origin[:, None]
            is_inside = ((tiles[:2] >= 0) & (tiles[:2] < size[:, None])).all(axis=0)
            self.paint(sheet, tiles[:, is_inside], is_lowest=number == 0)
        areas = [area for sheet in sheets for area in self.areas(sheet, complex(*origin))]
        if not (self.cells == self.index(WALL)).any():
            self.notes.append("There are no walls. Name a layer or a tile's class `wall`.")
        return Sketch(self.cells, list(self.grounds), areas, self.notes)

    def spend(self, work: float) -> None:
        self.work += max(int(work), PART_WORK)
        if self.work > MAX_WORK:
            raise Unsuitable("the map has too many or too large layers, objects and tilesets")

    def linked(self, name: str) -> dict[str, Any]:
        if name not in self.files:
            text = tiled.linked_text(self.folder, name)
            self.spend(len(text))
            try:
                self.files[name] = tiled.parsed(text)
            except tiled.DAMAGE as error:
                raise Unsuitable(f"`{name}` is damaged: {error}") from None
        return self.files[name]

    def index(self, ground: Ground) -> int:
        return self.grounds.setdefault(ground, len(self.grounds))

    def read_tileset(self, tileset: tiled.Tileset) -> None:
        first = tileset.firstgid
        if tileset.source:
            tileset = convert(self.linked(tileset.source), tiled.Tileset, strict=False)
        self.alignments[first], painted = tileset.objectalignment, {}
        for wangset in tileset.wangsets:
            names = {number: each.name for number, each in enumerate(wangset.colors, 1)}
            for each in wangset.wangtiles:
                for colour, _ in Counter(filter(None, each.wangid)).most_common(1):
                    painted[each.tileid] = names.get(colour, "")
        tiles = {id: tiled.Tile(id=id) for id in painted} | {t.id: t for t in tileset.tiles}
        self.spend(128 * len(tiles))
        for id, tile in tiles.items():
            collides = bool(tile.objectgroup and tile.objectgroup.objects)
            name = tile.type or tile.class_ or painted.get(id, "")
            self.tiles[first + id] = ground_of(tile, name, collides)

    def sheets(
        self, layers: Sequence[tiled.Layer], offset: complex, outer: Ground | None, is_shown: bool
    ) -> Iterator[Sheet]:
        for layer in layers:
            self.spend(0)
            ground = ground_of(layer, layer.class_ or layer.name)
            ground = outer if has_rules(outer) and not has_rules(ground) else ground
            moved, shown = (
                offset + complex(layer.offsetx, layer.offsety),
                is_shown and layer.visible,
            )
            if layer.layers:
                yield from self.sheets(layer.layers, moved, ground, shown)
            elif shown or ground == WALL:  # People hide the layer that marks collisions.
                yield Sheet(layer, moved, ground)
            else:
                self.notes.append(f"The hidden layer `{layer.name[:40]}` is left out.")

    def shift(self, sheet: Sheet) -> complex:
        """Its offset in cells."""
        x, y = sheet.offset.real / self.map.tilewidth, sheet.offset.imag / self.map.tileheight
        return complex(x + y, y - x) if self.map.orientation == "isometric" else complex(x, y)

    def placed_tiles(self, sheet: Sheet) -> NDArray[np.int64]:
        """Three rows: the x, the y and the gid of each tile."""
        layer, shift, found = sheet.layer, self.shift(sheet), [np.zeros((3, 0), np.int64)]
        whole = [tiled.Chunk(0, 0, layer.width, layer.height, layer.data)] if layer.data else []
        for chunk in layer.chunks or whole:
            self.spend(2 * chunk.width * chunk.height)
            gids = tiled.tiles_of(chunk, layer.compression)
            y, x = np.nonzero(gids)
            left, top = chunk.x + round(shift.real), chunk.y + round(shift.imag)
            found.append(np.stack([x + left, y + top, gids[y, x]]))
        return np.hstack(found)

    def paint(self, sheet: Sheet, tiles: NDArray[np.int64], is_lowest: bool) -> None:
        (x, y, _), default = tiles, sheet.ground or OPEN
        gids, which, counts = np.unique(tiles[2], return_inverse=True, return_counts=True)
        own = [None if default == WALL else self.tiles.get(gid) for gid in gids.tolist()]
        own = [each if has_rules(each) or not default.rules else None for each in own]
        grounds = [each or default for each in own]
        unnamed = sorted((i for i, each in enumerate(own) if not each), key=lambda i: -counts[i])
        if is_lowest and unnamed and not has_rules(default):
            if len(unnamed) > MAX_UNNAMED:
                self.notes.append(f"{len(unnamed)} tiles have no class, so they are open ground.")
                grounds = [each or OPEN for each in own]
            elif len(unnamed) > 1 or len(x) == self.cells.size:
                for index in unnamed:
                    grounds[index] = Ground(f"tile {gids[index]}")
                if len(x) == self.cells.size:
                    grounds[unnamed[0]] = OPEN
        # A tile that says nothing of itself, such as a torch, does not open the wall behind it.
        is_named = np.array([each is not None for each in own], bool)
        wins = is_named[which] | (self.cells[y, x] != self.index(WALL))
        indices = np.array([self.index(each) for each in grounds], np.intp)
        self.cells[y[wins], x[wins]] = indices[which][wins]

    def areas(self, sheet: Sheet, origin: complex) -> Iterator[Area]:
        """Its regions and points. Objects that are walls or terrains are painted instead."""
        outside = 0
        for record in sheet.layer.objects:
            if name := record.get("template"):
                base = convert(self.linked(str(name)).get("object"), dict[str, Any])
                lists = [convert(each.get("properties", []), list[Any]) for each in (base, record)]
                record = base | record | {"properties": lists[0] + lists[1]}
            shape = convert(record, tiled.Shape, strict=False)
            self.spend(128 * len(shape.properties))
            kind = shape.type or shape.class_
            own = ground_of(shape, kind or shape.name)
            tile = None if name else self.tiles.get(shape.gid & tiled.TILE_BITS)
            ground = next((each for each in (own, tile, sheet.ground) if has_rules(each)), None)
            is_ornament = shape.gid and not (ground or shape.name or kind)
            if shape.text is not None or is_ornament or not (shape.visible or ground == WALL):
                continue
            corners = self.corners(shape) + self.shift(sheet) - origin
            area = self.area(shape.name or kind or sheet.layer.name, corners, bool(shape.polyline))
            if not area.covers.any():
                outside += 1
            elif ground:
                cells = self.cells[area.window]
                cells[area.covers & (cells != self.index(WALL))] = self.index(ground)
            else:
                yield area
        if outside:
            self.notes.append(f"Left out, as off the map: {plural(outside, 'object')}.")

    def corners(self, shape: tiled.Shape) -> NDArray[np.complex128]:
        """Its outline in cells, as x + yj."""
        is_isometric = self.map.orientation == "isometric"
        if vertices := shape.polygon or shape.polyline:
            points = np.array([complex(each.x, each.y) for each in vertices])
        elif not (shape.width or shape.height) or (shape.gid and is_isometric):
            points = np.array([0j])
        else:
            circle = (1 + 1j + np.exp(2j * np.pi * np.arange(64) / 64)) / 2
            points = circle if shape.ellipse else np.array([0, 1, 1 + 1j, 1j])
            if shape.gid:
                first = max(each for each in self.alignments if each <= shape.gid & tiled.TILE_BITS)
                anchor = self.alignments[first].replace("unspecified", "bottomleft")
                points -= complex(
                    (1 + ("right" in anchor) - ("left" in anchor)) / 2,
                    (1 + ("bottom" in anchor) - ("top" in anchor)) / 2,
                )
            points = points.real * shape.width + 1j * points.imag * shape.height
        points = points * np.exp(1j * np.radians(shape.rotation)) + complex(shape.x, shape.y)
        # On an isometric map, Tiled measures both axes in the height of a tile.
        across = self.map.tileheight if is_isometric else self.map.tilewidth
        return np.round(points.real / across + 1j * points.imag / self.map.tileheight, 6)

    def area(self, name: str, corners: NDArray[np.complex128], is_line: bool) -> Area:
        """The cells whose centres it holds. If there are none, those that its outline crosses."""
        points = np.column_stack([corners.real, corners.imag])
        low = np.clip(np.floor(points.min(axis=0)), 0, self.cells.shape[::-1]).astype(int)
        high = np.clip(np.floor(points.max(axis=0)) + 1, 0, self.cells.shape[::-1]).astype(int)
        (width, height), points = high - low, points - low
        self.spend(width * height * (1 + len(points) / 16) + np.abs(np.diff(corners)).sum())
        covers = np.zeros((height, width), bool)
        if covers.size and not is_line and len(points) > 2:
            centres = np.indices((height, width))[::-1].reshape(2, -1).T + 0.5 + 1e-7
            covers = Polygon(points).contains_points(centres).reshape(height, width)
        if covers.size and not covers.any():
            # A side that lies on the far border of a cell does not reach into the next one.
            far = np.maximum(points.max(axis=0) - 1e-3 * (not is_line), points.min(axis=0))
            line = np.floor(np.minimum(points, far)).astype(int).ravel().tolist()
            image = Image.new("1", (int(width), int(height)))
            ImageDraw.Draw(image).line(line + line[-2:], fill=1)
            covers = np.asarray(image) != 0
        window = slice(low[1], high[1]), slice(low[0], high[0])
        return Area(name, window, covers, len(points) == 1)
