"""Reads a MicroRTS map from its XML."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import frozen

from warlang.compiler.limits import MAX_MAP_SIDE, MAX_TIME, MAX_UNITS
from warlang.grammar.errors.problems import Problem, WarError
from warlang.grammar.files import read_source
from warlang.grammar.source import Source, Span
from warlang.runtime.worlds.setup import Terrain

if TYPE_CHECKING:
    from xml.sax.xmlreader import AttributesImpl

ROOT, TERRAIN, UNIT = "rts.PhysicalGameState", "terrain", "rts.units.Unit"
RESOURCE = "Resource"
RUN = re.compile(r"([AB])([0-9]{0,7})")


@frozen
class MapUnit:
    type: str
    player: int
    x: int
    y: int
    hp: int | None
    span: Span


@frozen
class MicroRtsMap:
    terrain: Terrain  # with a wall for each resource
    units: tuple[MapUnit, ...]  # without the resources
    resources: int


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


def refusal(span: Span, message: str, hint: str | None = None) -> WarError:
    return WarError([Problem(span, message, hint)])


def read_map(path: Path) -> MicroRtsMap:
    """Raises `WarError` if the file is not a usable map."""
    elements, cells = read_elements(read_source(path))
    root = elements[0]
    if root.name != ROOT:
        raise refusal(root.span, "this is not a MicroRTS map", f"a map starts with `<{ROOT}>`")
    width, height = (root.number(key, 1, MAX_MAP_SIDE) for key in ("width", "height"))
    terrain = next((each for each in elements if each.name == TERRAIN), None)
    if terrain is None:
        raise refusal(root.span, "the map has no `<terrain>`")
    walls = read_terrain("".join(cells.split()), width * height, terrain.span)
    units: list[MapUnit] = []
    resources = 0
    for element in elements:
        if element.name != UNIT:
            continue
        x, y = element.number("x", 0, width - 1), element.number("y", 0, height - 1)
        type = element.attributes.get("type", "")
        if type == RESOURCE:
            walls[y * width + x] = 1
            resources += 1
            continue
        if len(units) == MAX_UNITS:
            raise refusal(element.span, f"the map has more than {MAX_UNITS:,} units")
        hp = element.number("hitpoints", 1, MAX_TIME) if "hitpoints" in element.attributes else None
        units.append(MapUnit(type, element.number("player", -1, 99), x, y, hp, element.span))
    return MicroRtsMap(Terrain(width, height, bytes(walls)), tuple(units), resources)


def read_elements(source: Source) -> tuple[list[Element], str]:
    """The root and the elements that matter, and the text of the terrain."""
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
            if not elements or name in (TERRAIN, UNIT):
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
