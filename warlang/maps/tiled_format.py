"""Tiled's maps, tilesets and templates, in XML or JSON, as one set of checked records.

pytiled-parser and PyTMX expand entities, unpack without limit, and fail on maps that Tiled saves.
"""

import sys
import zlib
from base64 import b64decode
from pathlib import Path
from typing import Annotated, Any
from xml.etree.ElementTree import Element

import msgspec
import numpy as np
from defusedxml import DefusedXmlException, ElementTree
from msgspec import Meta, Struct, field
from numpy.typing import NDArray

from warlang.grammar.files import read_source
from warlang.maps.sketch import Unsuitable

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Pixels = Annotated[float, Meta(ge=-1e8, le=1e8)]
Whole = Annotated[int, Meta(ge=-(10**8), le=10**8)]
Count = Annotated[int, Meta(ge=0, le=10**8)]
Gid = Annotated[int, Meta(ge=0, lt=2**32)]
TILE_BITS = 0x0FFF_FFFF  # The rest of a gid say how the tile is flipped.
# The list of the JSON format in which each element of the XML format belongs.
LISTS = {
    **dict.fromkeys(("layer", "objectgroup", "group"), "layers"),
    **{tag: f"{tag}s" for tag in ("tileset", "tile", "object", "chunk", "wangtile")},
    "wangcolor": "colors",
}


class Property(Struct):
    name: str
    value: Any = ""


class Labelled(Struct):
    name: str = ""
    type: str = ""  # the class of a tile or an object, which Tiled 1.9 alone writes as `class`
    class_: str = field(default="", name="class")
    properties: list[Property] = []
    visible: bool = True


class Vertex(Struct):
    x: Pixels = 0
    y: Pixels = 0


class Shape(Labelled):
    x: Pixels = 0
    y: Pixels = 0
    width: Pixels = 0
    height: Pixels = 0
    rotation: Pixels = 0
    gid: Gid = 0
    ellipse: bool = False
    text: Any = None
    polygon: list[Vertex] = []
    polyline: list[Vertex] = []


class Chunk(Struct):
    x: Whole = 0
    y: Whole = 0
    width: Count = 0
    height: Count = 0
    data: str | list[Gid] = ""


class Layer(Labelled):
    width: Count = 0
    height: Count = 0
    offsetx: Pixels = 0
    offsety: Pixels = 0
    compression: str = ""
    data: str | list[Gid] = ""
    chunks: list[Chunk] = []
    objects: list[dict[str, Any]] = []  # each is a `Shape`, once its template has filled it in
    layers: list["Layer"] = []


class Tile(Labelled):
    id: Count = 0
    objectgroup: Layer | None = None  # its collision shapes


class WangTile(Struct):
    tileid: Count
    wangid: list[Count]  # a colour for each corner and edge, from 1


class WangSet(Struct):
    colors: list[Labelled] = []
    wangtiles: list[WangTile] = []


class Tileset(Struct):
    firstgid: Count = 1
    source: str = ""
    objectalignment: str = "unspecified"
    tiles: list[Tile] = []
    wangsets: list[WangSet] = []


class Map(Struct):
    orientation: str
    width: Count
    height: Count
    tilewidth: Annotated[int, Meta(ge=1, le=10**8)]
    tileheight: Annotated[int, Meta(ge=1, le=10**8)]
    infinite: bool = False
    tilesets: list[Tileset] = []
    layers: list[Layer] = []


def parsed(text: str) -> dict[str, Any]:
    if not text.lstrip().startswith("<"):
        return msgspec.json.decode(text, type=dict[str, Any])
    try:
        return as_json(ElementTree.fromstring(text))
    except DefusedXmlException:
        raise Unsuitable("a map cannot declare entities") from None


def as_json(element: Element) -> dict[str, Any]:
    """The element as Tiled's JSON format has it."""
    found: dict[str, Any] = dict(element.attrib)
    for child in element:
        match element.tag, child.tag:
            case _, "properties" | "wangsets":
                found[child.tag] = [as_json(each) for each in child]
            case _, "polygon" | "polyline":
                pairs = (each.partition(",") for each in child.get("points", "").split())
                found[child.tag] = [{"x": x, "y": y} for x, _, y in pairs]
            case _, "ellipse" | "text":
                found[child.tag] = True
            case "layer", "data":
                found |= as_json(child)
            case ("tile", "objectgroup") | ("template", "object"):
                found[child.tag] = as_json(child)
            case "data" | "chunk", "tile":
                found.setdefault("data", []).append(child.get("gid", 0))
            case _, tag if tag in LISTS:
                found.setdefault(LISTS[tag], []).append(as_json(child))
    if text := (element.text or "").strip():
        is_csv = "," in text or text.isdigit()
        found |= {"value": text} if element.tag == "property" else {"data": text}
        if is_csv and element.tag in ("data", "chunk"):
            found["data"] = "".join(text.split()).split(",")
    if "wangid" in found:  # Before Tiled 1.5 it was one number, with another meaning.
        found["wangid"] = found["wangid"].split(",") if "," in found["wangid"] else []
    return found


def linked_text(folder: Path, name: str) -> str:
    """Of a tileset or a template. A map may not send us to a device or another machine."""
    if name.replace("\\", "/").startswith("//") or not (folder / name).is_file():
        raise Unsuitable(
            f"the map needs the file `{name[:200]}`, which is not there",
            "put it there, or "
            "export the map from Tiled with its tilesets embedded and its templates detached",
        )
    return read_source(folder / name).text


def tiles_of(chunk: Chunk, compression: str) -> NDArray[np.uint32]:
    """Rows of gids. No more is unpacked than the chunk has room for."""
    size = chunk.width * chunk.height
    if isinstance(chunk.data, list):
        gids = np.array(chunk.data, np.uint32)
    else:
        packed = b64decode(chunk.data)
        if compression == "zstd":
            packed = zstd.ZstdDecompressor().decompress(packed, 4 * size + 4)
        elif compression:  # This window size takes the header of either zlib or gzip.
            packed = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(packed, 4 * size + 4)
        gids = np.frombuffer(packed, "<u4", len(packed) // 4)
    if len(gids) != size:
        amount = "more" if len(gids) > size else "fewer"
        raise Unsuitable(
            f"a layer of {chunk.width} x {chunk.height} holds {amount} tiles than that"
        )
    return gids.reshape(chunk.height, chunk.width) & np.uint32(TILE_BITS)


# What the libraries raise for a damaged file.
DAMAGE = (ValueError, msgspec.MsgspecError, ElementTree.ParseError, zlib.error, zstd.ZstdError)
