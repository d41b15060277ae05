"""Reads MicroRTS's XML as a stream of tables, states and entries, and writes orders."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

import msgspec

from warlang.compiler.microrts_map import respelled, spelling
from warlang.grammar.problems import WarError
from warlang.microrts.messages import MAX_BYTES, Entry, Order, State, Table

TRACE, TABLE, ENTRY = "rts.Trace", "rts.units.UnitTypeTable", "rts.TraceEntry"
STATE, FOGGED_STATE = "rts.GameState", "rts.PartiallyObservableGameState"
BOARD, TYPE, TERRAIN = "rts.PhysicalGameState", "rts.units.UnitType", "terrain"
MESSAGES: dict[str, type] = {TABLE: Table, ENTRY: Entry, STATE: State, FOGGED_STATE: State}
MOST_NAMES = 256  # of attributes
Convert = Callable[[dict[str, Any], type], Any]  # makes a message of its attributes

# What an element is to the one that holds it: a field, an item of a list, a name in a list, a
# message of its own, or a mere wrapper round other elements.
FIELD, ITEM, NAME, APART, WRAPPER = range(5)
STATE_PARTS = {BOARD: (FIELD, "pgs"), "actions": (WRAPPER, "")}
PARTS: dict[str, dict[str, tuple[int, str]]] = {
    "": dict.fromkeys((TRACE, *MESSAGES), (APART, "")),
    TRACE: {TABLE: (APART, ""), "entries": (WRAPPER, "")},
    "entries": {ENTRY: (APART, "")},
    TABLE: {TYPE: (ITEM, "unitTypes")},
    TYPE: {"produces": (NAME, "produces"), "producedBy": (NAME, "producedBy")},
    **dict.fromkeys((ENTRY, STATE, FOGGED_STATE), STATE_PARTS),
    BOARD: dict.fromkeys((TERRAIN, "players", "units"), (WRAPPER, "")),
    "players": {"rts.Player": (ITEM, "players")},
    "units": {"rts.units.Unit": (ITEM, "units")},
    "actions": dict.fromkeys(("action", "unitAction"), (ITEM, "actions")),
    "action": {"UnitAction": (FIELD, "unitAction")},
    "unitAction": {"UnitAction": (FIELD, "action")},
}


class Reader:
    """It refuses what MicroRTS never writes, so no input can nest deeply or expand."""

    def __init__(self, convert: Convert) -> None:
        self.convert = convert
        self.open: list[tuple[str, dict[str, Any]]] = [("", {})]
        self.finished: list[Table | State | Entry] = []
        self.parser = parser = expat.ParserCreate(intern=None)
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end
        parser.StartDoctypeDeclHandler = self.refuse_entities
        self.names: set[str] = set()  # of attributes, which the parser keeps for good
        self.text: list[str] = []

    def start(self, tag: str, attributes: dict[str, Any]) -> None:
        outer, holder = self.open[-1]
        parts = PARTS.get(outer, {})
        if tag not in parts and (tag := spelling(tag, parts)) not in parts:
            where = f"in `<{outer}>`" if outer else "at the top"
            raise WarError(f"MicroRTS writes no `<{tag[:60]}>` {where}")
        part, key = parts[tag]
        self.names.update(attributes)
        if part == ITEM:
            holder.setdefault(key, []).append(attributes)
        elif part == FIELD:
            holder[key] = attributes
        elif part == NAME:
            holder.setdefault(key, []).append(respelled(attributes, ["type"]).get("type"))
        elif tag == TERRAIN:
            self.parser.CharacterDataHandler = self.text.append
        self.open.append((tag, holder if part == WRAPPER else attributes))

    def end(self, _: str) -> None:
        tag, attributes = self.open.pop()
        if tag == TERRAIN:
            attributes[TERRAIN] = "".join("".join(self.text).split())
            self.parser.CharacterDataHandler, self.text = None, []
        elif tag in MESSAGES:
            self.finished.append(self.convert(attributes, MESSAGES[tag]))

    def refuse_entities(self, *_: object) -> None:
        raise WarError("MicroRTS's XML declares no entities, and refers to no other file")

    def feed(self, chunk: bytes) -> list[Table | State | Entry]:
        """The messages that the chunk completes. An empty one ends the text."""
        try:
            self.parser.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            raise WarError(f"this is not well-formed XML: {error}") from None
        except AttributeError:
            raise WarError("an attribute has the name of a list of elements") from None
        except (LookupError, ValueError):
            raise WarError("this XML is in an encoding that cannot be read") from None
        except WarError as error:
            raise WarError(f"line {self.parser.CurrentLineNumber:,}: {error}") from None
        if len(self.names) > MOST_NAMES:
            raise WarError("this XML has attributes that MicroRTS does not write")
        finished, self.finished = self.finished, []
        return finished


def read(chunks: Iterable[bytes], convert: Convert) -> Iterator[Table | State | Entry]:
    reader, unfinished = Reader(convert), 0
    for chunk in filter(None, chunks):
        finished = reader.feed(chunk)
        unfinished = 0 if finished else unfinished + len(chunk)
        if unfinished > MAX_BYTES:
            raise WarError(f"one state or table takes more than {MAX_BYTES >> 20} MB")
        yield from finished
    yield from reader.feed(b"")


def as_xml(orders: list[Order]) -> bytes:
    root = ElementTree.Element("PlayerAction")
    for order in orders:
        fields = {key: str(value) for key, value in msgspec.to_builtins(order.action).items()}
        holder = ElementTree.SubElement(root, "action", unitID=str(order.id))
        ElementTree.SubElement(holder, "UnitAction", fields)
    return ElementTree.tostring(root)
