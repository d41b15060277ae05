"""Reads a MicroRTS map from its XML."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TypeVar
from xml.parsers import expat

from attrs import frozen

from warlang.compiler.limits import MAX_TIME
from warlang.compiler.wording import did_you_mean
from warlang.grammar.files import read_source
from warlang.grammar.problems import Problem, WarError
from warlang.grammar.source import Source, Span
from warlang.runtime.worlds.grid.vocabulary import MAX_SIDE, MAX_UNITS
from warlang.runtime.worlds.setup import Terrain

ROOT, TERRAIN, PLAYER, UNIT = "rts.PhysicalGameState", "terrain", "rts.Player", "rts.units.Unit"
LISTS = ("players", "units")
# Older maps have no `type`: they name it in the element, as in `rts.units.Light`.
UNIT_PREFIX = "rts.units."
UNIT_ATTRIBUTES = ("type", "ID", "player", "x", "y", "resources", "hitpoints")
ATTRIBUTES = {ROOT: ("width", "height"), TERRAIN: (), PLAYER: ("ID", "resources")}
RESOURCE, NOBODY = "Resource", -1
MAX_PLAYER, MAX_AMOUNT = 99, 10**9 - 1
RUN = re.compile(r"([AB])([0-9]{0,7})")
Value = TypeVar("Value")


@frozen
class MapUnit:
    type: str
    player: int
    x: int
    y: int
    hp: int | None
    amount: int  # what a resource holds, or what another unit carries
    span: Span
    is_resource: bool = False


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
    attributes: Mapping[str, str]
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


def spelling(word: str, known: Collection[str]) -> str:
    """The known word that it is in another letter case, or else itself."""
    return word if word in known else next((k for k in known if k.lower() == word.lower()), word)


def respelled(attributes: Mapping[str, Value], known: Collection[str]) -> dict[str, Value]:
    """In the letter case of the known names. MicroRTS would skip any other name in silence."""
    found = {}
    for given, value in attributes.items():
        if (name := spelling(given, known)) not in known:
            hint = did_you_mean(name, known) or f"MicroRTS writes {', '.join(known) or 'none'} here"
            raise WarError(f"unknown attribute `{name[:60]}`; {hint}")
        if name in found:
            raise WarError(f"`{name}` is given twice")
        found[name] = value
    return found


def read_map(
    path: Path, types: Collection[str] = (RESOURCE,), resources: Collection[str] = (RESOURCE,)
) -> MicroRtsMap:
    """Units get the spelling of their `types`. Raises `WarError` if the file is no usable map."""
    (root, *elements), cells = read_elements(read_source(path))
    width, height = (root.number(key, 1, MAX_SIDE) for key in ("width", "height"))
    terrain: Element | None = None
    units: list[MapUnit] = []
    stocks: dict[int, int] = {}
    for element in elements:
        if element.name.startswith(UNIT_PREFIX):
            units.append(read_unit(element, width, height, types, resources))
        elif element.name == PLAYER:
            if (player := element.number("ID", 0, MAX_PLAYER)) in stocks:
                raise refusal(element.span, f"the map already has a player {player}")
            stocks[player] = element.amount()
        elif terrain:
            raise refusal(element.span, "the map already has a `<terrain>`")
        else:
            terrain = element
    if terrain is None:
        raise refusal(root.span, "the map has no `<terrain>`")
    if surplus := [unit for unit in units if not unit.is_resource][MAX_UNITS:]:
        raise refusal(surplus[0].span, f"the map has more than {MAX_UNITS:,} units")
    walls = read_terrain("".join(cells.upper().split()), width * height, terrain.span)
    return MicroRtsMap(Terrain(width, height, bytes(walls)), tuple(units), stocks)


def read_unit(
    element: Element, width: int, height: int, types: Collection[str], resources: Collection[str]
) -> MapUnit:
    type = element.name.removeprefix(UNIT_PREFIX)
    if element.name == UNIT and not (type := element.attributes.get("type", "").strip()):
        raise refusal(element.span, "the unit has no `type`")
    x, y = element.number("x", 0, width - 1), element.number("y", 0, height - 1)
    if (type := spelling(type, types)) in resources:
        return MapUnit(type, NOBODY, x, y, None, element.amount(), element.span, is_resource=True)
    hp = element.number("hitpoints", 1, MAX_TIME) if "hitpoints" in element.attributes else None
    player = element.number("player", NOBODY, MAX_PLAYER)
    return MapUnit(type, player, x, y, hp, element.amount(), element.span)


def read_elements(source: Source) -> tuple[list[Element], str]:
    """Every element but the lists, the root first, and the text of the terrain."""
    elements: list[Element] = []
    cells: list[str] = []
    parser = expat.ParserCreate()

    def here() -> Span:
        line = min(parser.CurrentLineNumber, len(source.line_starts) - 1)
        start = min(source.line_starts[line - 1] + parser.CurrentColumnNumber, len(source.text))
        return Span(source, start, start + 1)

    def start(tag: str, attributes: dict[str, str]) -> None:
        name = spelling(tag, (*ATTRIBUTES, *LISTS, UNIT))
        if is_unit := name.lower().startswith(UNIT_PREFIX):
            name = UNIT_PREFIX + name[len(UNIT_PREFIX) :]
        if not elements and name != ROOT:
            raise refusal(here(), "this is not a MicroRTS map", f"a map starts with `<{ROOT}>`")
        if elements and not is_unit and name not in (TERRAIN, PLAYER, *LISTS):
            hint = f"a map holds `<{TERRAIN}>`, `<{PLAYER}>` and `<{UNIT}>`"
            raise refusal(here(), f"unknown element `<{name[:60]}>`", hint)
        try:
            known = respelled(attributes, UNIT_ATTRIBUTES if is_unit else ATTRIBUTES.get(name, ()))
        except WarError as error:
            raise refusal(here(), str(error)) from None
        if name not in LISTS:
            elements.append(Element(name, known, here()))
        parser.CharacterDataHandler = cells.append if name == TERRAIN else None

    def end(_: str) -> None:
        parser.CharacterDataHandler = None

    def refuse_entities(*_: object) -> None:
        raise refusal(here(), "a map cannot declare entities or refer to other files")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = refuse_entities
    try:
        parser.Parse(source.text, True)
    except expat.ExpatError as error:
        reason = expat.ErrorString(error.code)
        raise refusal(here(), f"this is not well-formed XML: {reason}") from None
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
