"""Tiled maps and pictures become maps."""

import gzip
import json
import re
import zlib
from base64 import b64encode

import numpy as np
import pytest
from PIL import Image

import warlang
from warlang.cli import main
from warlang.compiler.frontend import check
from warlang.grammar.formatter import format_source
from warlang.grammar.source import Source
from warlang.maps.tiled_format import zstd

ROWS = ["#..w.", ".#.w.", "...w#"]
GIDS = [{".": 1, "#": 0x8000_0002, "w": 3}[each] for each in "".join(ROWS)]
TILES = """<tile id="1" class="Wall"/>
<tile id="2" type="water"><properties><property name="slows" value="2.5"/></properties></tile>"""
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}
GREYS = np.array([[{".": 255, "#": 0, "w": 128}[c] for c in row] for row in ROWS], np.uint8)


def packed(compression, gids=GIDS):
    return b64encode(PACKERS[compression](np.array(gids, "<u4").tobytes())).decode()


def layer(data=None, how='encoding="csv"', name='name="Ground"'):
    data = ",\n".join(map(str, GIDS)) if data is None else data
    return f'<layer {name} width="5" height="3"><data {how}>{data}</data></layer>'


def tmx(*parts, head='orientation="orthogonal" width="5" height="3"'):
    tileset = f'<tileset firstgid="1"><image source="gone.png"/>{TILES}</tileset>'
    return f'<map {head} tilewidth="10" tileheight="10">{tileset}{"".join(parts)}</map>'


def rows_of(imported):
    return imported.text.split('"""')[1].split()


@pytest.fixture
def read(tmp_path):
    """Whatever is imported must be formatted, and sound once it has its sides."""

    def run(content, name="m.tmx", cell=None, **saving):
        if isinstance(content, str):
            (tmp_path / name).write_text(content, "utf-8")
        else:
            content.save(tmp_path / (name := "m.png"), **saving)
        imported = warlang.import_map(tmp_path / name, cell=cell)
        whole = Source("m.war", re.sub("^# (?=use |side |  |})", "", imported.text, flags=re.M))
        checked = check(whole, tmp_path)
        assert checked.model and all("never used" in each.message for each in checked.problems)
        assert format_source(whole) == whole.text
        return imported

    return run


@pytest.mark.parametrize(
    "drawn",
    [
        layer(),
        layer("".join(f'<tile gid="{gid}"/>' for gid in GIDS), ""),
        *(layer(packed(each), f'encoding="base64" compression="{each}"') for each in PACKERS),
    ],
    ids=["csv", "xml", "base64", "zlib", "gzip", "zstd"],
)
def test_every_encoding_gives_one_map(read, drawn):
    imported = read(tmx(drawn))
    assert rows_of(imported) == ROWS
    assert 'terrain Water on "w" { slows 2.5 }' in imported.text
    assert imported.rows() == [{"kind": "terrain", "name": "Water", "letter": "w", "cells": 3}]


def test_an_infinite_map_in_json_with_an_external_tileset(read, tmp_path):
    chunk = {"x": -16, "y": 32, "width": 5, "height": 3, "data": packed("zlib")}
    layers = [
        {"name": "Ground", "compression": "zlib", "chunks": [chunk]},
        {"objects": [{"name": "Gap", "x": -135, "y": 335, "point": True}]},
    ]
    sizes = {"width": 1, "height": 1, "tilewidth": 10, "tileheight": 10, "infinite": True}
    parts = {"layers": layers, "tilesets": [{"firstgid": 1, "source": "t.tsx"}]}
    text = json.dumps({"orientation": "orthogonal", **sizes, **parts})
    with pytest.raises(warlang.WarError, match=r"needs the file `t\.tsx`"):
        read(text, "m.tmj")
    (tmp_path / "t.tsx").write_text(f"<tileset>{TILES}</tileset>")
    imported = read(text, "m.tmj")
    assert rows_of(imported) == ROWS and "point Gap = (2, 1)" in imported.text


def test_only_a_layer_of_walls_counts_when_hidden(read):
    def marks(name, *cells):
        return layer(",".join("9" if i in cells else "0" for i in range(15)), name=f'name="{name}"')

    hidden = f'<group visible="0">{marks("Collision", 1)}{marks("Draft", 2)}</group>'
    imported = read(tmx(layer(), hidden, marks("Forest", 0, 1, 4)))
    assert rows_of(imported) == ["##.wf", *ROWS[1:]]
    assert imported.changes == ("The hidden layer `Draft` is left out.",)


def test_objects_become_regions_and_points(read):
    objects = """<objectgroup>
    <object name="box" x="9" y="1" width="32" height="18"/>
    <object name="turned" x="50" y="0" width="20" height="10" rotation="90"/>
    <object name="crate" gid="1" x="0" y="30" width="10" height="10"/>
    <object name="pond" x="0" y="0" width="50" height="30"><ellipse/></object>
    <object name="wedge" x="0" y="0"><polygon points="0,30 30,30 30,-4"/></object>
    <object name="far" x="900" y="0"><point/></object></objectgroup>"""
    imported = read(tmx(layer(), objects))
    for line in ("Box = (1, 0)..(3, 1)", "Turned = (4, 0)..(4, 1)", "Crate = (0, 2)..(0, 2)"):
        assert f"region {line}" in imported.text
    assert "region Pond = (0, 0)..(4, 2)" in imported.text
    assert rows_of(imported) == ["#.Ww.", ".#Ww.", "WWWw#"]
    assert "Left out, as off the map: 1 object." in imported.changes


def test_any_text_becomes_a_name_of_its_own(read):
    names = ["if", "Light", "light", "2nd", "", "forêt", "森", "a&#10;fog #&quot;", "\u202e\u3164²"]
    objects = "".join(f'<object name="{name}" x="25" y="5"/>' for name in names)
    hidden = '<layer name="x&#10;fog" visible="0"/>'
    imported = read(tmx(layer(), hidden, f"<objectgroup>{objects}</objectgroup>"))
    expected = [
        "Water",
        "If",
        "Light2",
        "Light3",
        "Area2nd",
        "Area",
        "Forêt",
        "森",
        "AFog",
        "Area2",
    ]
    assert [row["name"] for row in imported.rows()] == expected
    assert "\nfog" not in imported.text


REFUSED = {
    "hexagonal": tmx(head='orientation="hexagonal" width="5" height="3"'),
    "513 x 3": tmx(head='orientation="orthogonal" width="513" height="3"'),
    "entities": '<!DOCTYPE map [<!ENTITY a "b">]>' + tmx(),
    "more tiles": tmx(layer(packed("zlib", [1] * 9999), 'encoding="base64" compression="zlib"')),
    "fewer tiles": tmx(layer("1,1")),
    "too large": tmx('<layer width="99999" height="99999"><data>AAAA</data></layer>'),
    "not a sound Tiled map": tmx(layer())[:-9],
    "no room": tmx(layer(name='name="Walls"')),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(read, cause):
    with pytest.raises(warlang.WarError, match=cause):
        read(REFUSED[cause])


@pytest.mark.parametrize("mode", ["L", "P", "RGB", "LA", "RGBA", "I;16"])
def test_every_kind_of_picture_gives_one_map(read, mode):
    if mode == "I;16":
        image = Image.fromarray(GREYS.astype(np.uint16) * 257)
    elif mode.endswith("A"):  # Open ground is transparent black.
        planes = np.dstack([GREYS * (GREYS < 255), (GREYS < 255) * 255])
        image = Image.fromarray(planes.astype(np.uint8)).convert(mode)
    else:
        image = Image.fromarray(GREYS).convert(mode)
    assert rows_of(read(image)) == [row.replace("w", "g") for row in ROWS]


def test_blocks_of_pixels_are_cells_only_where_that_is_plain(read):
    plain = rows_of(read(Image.fromarray(GREYS)))
    large, small = (Image.fromarray(GREYS.repeat(n, 0).repeat(n, 1)) for n in (8, 2))
    assert rows_of(read(large)) == rows_of(read(small, cell=2)) == plain
    assert len(rows_of(read(large, cell=1))) == 24
    assert len(rows_of(read(small))) == 6 and "`--cell 2`" in read(small).changes[0]


def test_unsuitable_pictures_are_refused(read):
    noise = np.random.default_rng(1).integers(0, 256, (40, 40, 3), np.uint8)
    for image, cause in [
        (Image.fromarray(noise), "photograph"),
        (Image.new("1", (4097, 4096)), "4,097 x 4,096 pixels"),
        (Image.new("1", (513, 2), 1), "513 x 2 cells"),
        ("text", "not a whole PNG"),
    ]:
        with pytest.raises(warlang.WarError, match=cause):
            read(image, "m.png")


def test_the_command_prints_what_the_api_gives(read, tmp_path, capsys):
    imported = read(Image.fromarray(GREYS))
    assert main(["import", str(tmp_path / "m.png")]) == 0
    assert capsys.readouterr().out == str(imported)
