"""Reads a MicroRTS map from its XML."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import frozen

from warlang.compiler.limits import MAX_TIME
from warlang.grammar.files import read_source
from warlang.grammar.problems import Problem, WarError
from warlang.grammar.source import Source, Span
from warlang.runtime.worlds.grid.vocabulary import MAX_SIDE, MAX_UNITS
from warlang.runtime.worlds.setup import Terrain

if TYPE_CHECKING:
    from xml.sax.xmlreader import AttributesImpl

ROOT, TERRAIN, PLAYER, UNIT = "rts.PhysicalGameState", "terrain", "rts.Player", "rts.units.Unit"
LISTS = ("players", "units")
# Older maps have no `type`: they name it in the element, as in `rts.units.Light`.
UNIT_PREFIX = "rts.units."
RESOURCE, NOBODY = "Resource", -1
MAX_PLAYER, MAX_AMOUNT = 99, 10**9 - 1
RUN = re.compile(r"([AB])([0-9]{0,7})")


@frozen
class MapUnit:
    type: str
    player: int
    x: int
    y: int
    hp: int | None
    amount: int  # what a resource holds, or what another unit carries
    span: Span

    @property
    def is_resource(self) -> bool:
        return self.type == RESOURCE


@frozen
class MicroRtsMap:
    bare_terrain: Terrain
    units: tuple[MapUnit, ...]  # in the map's order, resources included
    stocks: Mapping[int, int]  # of each player that the map lists

    @property
    def terrain(self) -> Terrain:
        """With a wall for each resource."""
        bare, walls = self.bare_terrain, bytearray(self.bare_terrain.walls)
        for unit in self.units:
            walls[unit.y * bare.width + unit.x] |= unit.is_resource
        return Terrain(bare.width, bare.height, bytes(walls))


@frozen
class Element:
    name: str
    attributes: "AttributesImpl"
    span: Span

    def number(self, key: str, lowest: int, highest: int) -> int:
        text = self.attributes.get(key, "").strip()
        if not re.fullmatch(r"-?[0-9]{1,9}", text) or not lowest <= int(text) <= highest:
            raise refusal(self.span, f"`{key}` must be a whole number from {lowest} to {highest:,}")
        return int(text)

    def amount(self) -> int:
        return self.number("resources", 0, MAX_AMOUNT) if "resources" in self.attributes else 0


def refusal(span: Span, message: str, hint: str | None = None) -> WarError:
    return WarError([Problem(span, message, hint)])


def read_map(path: Path) -> MicroRtsMap:
    """Raises `WarError` if the file is not a usable map."""
    (root, *elements), cells = read_elements(read_source(path))
    if root.name != ROOT:
        raise refusal(root.span, "this is not a MicroRTS map", f"a map starts with `<{ROOT}>`")
    width, height = (root.number(key, 1, MAX_SIDE) for key in ("width", "height"))
    terrain: Element | None = None
    units: list[MapUnit] = []
    stocks: dict[int, int] = {}
    for element in elements:
        if element.name.startswith(UNIT_PREFIX):
            units.append(read_unit(element, width, height))
        elif element.name == PLAYER:
            if (player := element.number("ID", 0, MAX_PLAYER)) in stocks:
                raise refusal(element.span, f"the map already has a player {player}")
            stocks[player] = element.amount()
        elif element.name == TERRAIN:
            if terrain:
                raise refusal(element.span, "the map already has a `<terrain>`")
            terrain = element
        else:
            hint = f"a map holds `<{TERRAIN}>`, `<{PLAYER}>` and `<{UNIT}>`"
            raise refusal(element.span, f"unknown element `<{element.name[:60]}>`", hint)
    if terrain is None:
        raise refusal(root.span, "the map has no `<terrain>`")
    if surplus := [unit for unit in units if not unit.is_resource][MAX_UNITS:]:
        raise refusal(surplus[0].span, f"the map has more than {MAX_UNITS:,} units")
    walls = read_terrain("".join(cells.split()), width * height, terrain.span)
    return MicroRtsMap(Terrain(width, height, bytes(walls)), tuple(units), stocks)


def read_unit(element: Element, width: int, height: int) -> MapUnit:
    type = element.name.removeprefix(UNIT_PREFIX)
    if element.name == UNIT and not (type := element.attributes.get("type", "").strip()):
        raise refusal(element.span, "the unit has no `type`")
    x, y = element.number("x", 0, width - 1), element.number("y", 0, height - 1)
    if type == RESOURCE:
        return MapUnit(type, NOBODY, x, y, None, element.amount(), element.span)
    hp = element.number("hitpoints", 1, MAX_TIME) if "hitpoints" in element.attributes else None
    player = element.number("player", NOBODY, MAX_PLAYER)
    return MapUnit(type, player, x, y, hp, element.amount(), element.span)


def read_elements(source: Source) -> tuple[list[Element], str]:
    """Every element but the lists, the root first, and the text of the terrain."""
    # These take as long to import as a whole check, which seldom needs them.
    from io import StringIO
    from xml.sax import ContentHandler, SAXParseException

    from defusedxml import DefusedXmlException, sax

    elements: list[Element] = []
    cells: list[str] = []
    parser = sax.make_parser()

    def here() -> Span:
        line = min(parser.getLineNumber() or 1, len(source.line_starts) - 1)
        start = min(
            source.line_starts[line - 1] + (parser.getColumnNumber() or 0), len(source.text)
        )
        return Span(source, start, start + 1)

    class Collector(ContentHandler):
        open_name = ""

        def startElement(self, name: str, attrs: "AttributesImpl") -> None:
            self.open_name = name
            if not elements or name not in LISTS:
                elements.append(Element(name, attrs, here()))

        def endElement(self, name: str) -> None:
            self.open_name = ""

        def characters(self, content: str) -> None:
            if self.open_name == TERRAIN:
                cells.append(content)

    parser.setContentHandler(Collector())
    try:
        parser.parse(StringIO(source.text))
    except SAXParseException as error:
        raise refusal(here(), f"this is not well-formed XML: {error.getMessage()}") from None
    except DefusedXmlException:
        raise refusal(here(), "a map cannot declare entities or refer to other files") from None
    return elements, "".join(cells)


def read_terrain(text: str, size: int, span: Span) -> bytearray:
    """A digit for each cell, or runs such as `A6B4`: six open cells, then four walls."""
    walls = bytearray()
    if re.fullmatch("[01]*", text):
        walls = bytearray(text.encode().translate(bytes.maketrans(b"01", b"\0\1")))
    elif re.fullmatch(f"(?:{RUN.pattern})++", text):
        for run in RUN.finditer(text):
            walls += bytes([run[1] == "B"]) * int(run[2] or 1)
            if len(walls) > size:
                break
    else:
        raise refusal(span, "the terrain must be 0s and 1s, or runs such as `A6B4`")
    if len(walls) != size:
        amount = "more" if len(walls) > size else f"{len(walls):,}"
        raise refusal(span, f"the map's size needs {size:,} cells, but the terrain has {amount}")
    return walls
