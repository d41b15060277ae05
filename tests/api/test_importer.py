"""MicroRTS maps become scenarios."""

import importlib.util
import re
import shutil
from pathlib import Path

import pytest

import warlang
from warlang.api.importer import import_map
from warlang.compiler.microrts_map import read_map

SHARED = Path(__file__).parents[3] / "shared"
SAMPLES = sorted((SHARED / "microrts").glob("*.xml"))


def unit(type, player, x, y, hp):
    return f'<rts.units.Unit type="{type}" player="{player}" x="{x}" y="{y}" hitpoints="{hp}"/>\n'


UNITS = (
    unit("Light", 1, 3, 0, 4)
    + unit("Resource", -1, 0, 1, 1)
    + unit("Heavy", 0, 2, 1, 2)
    + unit("Base", 0, 0, 0, 10)
)


def xml(terrain="01000000", units=UNITS, size='width="4" height="2"'):
    return (
        f"<rts.PhysicalGameState {size}>\n<terrain>{terrain}</terrain>\n"
        f"<units>\n{units}</units>\n</rts.PhysicalGameState>\n"
    )


@pytest.fixture
def imported(tmp_path):
    def run(text, **options):
        (tmp_path / "arena.xml").write_bytes(text.encode())
        return import_map(tmp_path / "arena.xml", **options).text

    return run


def test_a_map_with_resources_gives_the_full_game(imported):
    text = xml().replace("<units>", '<players><rts.Player ID="1" resources="7"/></players><units>')
    assert imported(text, table=2, fog=True).startswith(
        "# Imported from the MicroRTS map arena.xml.\n"
        'use economy\nlet UnitTable = 2\n\nmap """\n  .#..\n  ....\n"""\n\n'
        "side blue {\n  place Heavy at (2, 1) hp 2\n  place Base at (0, 0)\n  stock 0\n"
        "  control WorkerRush\n}\n\n"
        "side red {\n  place Light at (3, 0)\n  stock 7\n  control WorkerRush\n}\n\n"
        "resources {\n  place Resource at (0, 1) load 1\n}\n\n"
        "limit 3000 ticks\nfog\n\nevolve reactive tree for blue"
    )
    assert warlang.loads(imported(text)).model.plan.against_self


def test_a_map_with_nothing_to_harvest_or_spend_gives_a_battle(imported):
    assert imported(xml(units=re.sub(".*Resource.*", "", UNITS))).startswith(
        "# Imported from the MicroRTS map arena.xml.\n"
        'use microrts\n\nmap """\n  .#..\n  ....\n"""\n\n'
        "side blue {\n  place Heavy at (2, 1) hp 2\n  place Base at (0, 0)\n  control Rush\n}\n\n"
        "side red {\n  place Light at (3, 0)\n  control Rush\n}\n\n"
        "limit 3000 ticks\n\nevolve tree for blue {\n"
    )


@pytest.mark.parametrize(
    "text",
    [
        xml("ABA6"),
        xml(units=re.sub(r'Unit type="(\w+)"', r"\1", UNITS)),
        xml("A1B1A6"),
        xml("\n 0100\n 0000\n"),
        xml("aba6"),
        xml().upper(),
        xml().lower(),
        xml().replace("hitpoints", "hitPoints"),
        "\ufeff" + xml().replace("\n", "\r\n"),
        '<?xml version="1.0" encoding="UTF-8"?>\n<!-- é -->\n' + xml(),
    ],
)
def test_other_ways_to_save_it_give_the_same(imported, text):
    assert imported(text) == imported(xml())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (xml()[:-30], r"arena.xml:\d+:\d+: error: this is not well-formed XML"),
        ("", "the file is empty$"),
        ("<html/>", "not a MicroRTS map"),
        ('<!DOCTYPE a [<!ENTITY b "bb">]>' + xml("&b;"), "cannot declare entities"),
        (xml(size='width="513" height="2"'), "`width` must be a whole number from 1 to 512"),
        (xml(size='width="4"'), "`height` must be"),
        (xml("0100"), "needs 8 cells, but the terrain has 4"),
        (xml("A9999999" * 1000), "the terrain has more"),
        (xml("0102"), "0s and 1s"),
        (xml(units=UNITS + unit("Dragon", 0, 1, 1, 1)), r":8:1: error: unknown unit type `Dragon`"),
        (xml(units=UNITS + unit("Light", 0, 1, 0, 1)), "is a wall"),
        (xml(units=UNITS + unit("Light", 0, 3, 0, 1)), "already a unit"),
        (xml(units=UNITS + unit("Light", 0, 4, 0, 1)), "`x` must be a whole number from 0 to 3"),
        (xml(units=unit("Light", 0, 0, 0, 1)), "player 1 has no units"),
        (xml(units=unit("Light", 0, 0, 0, 1) * 4097), "more than 4,096 units"),
        (xml(units=UNITS + '<Unit type="Light"/>'), r":8:1: error: unknown element `<Unit>`"),
        (xml(units=UNITS + '<rts.units.Elf player="0" x="1" y="1"/>'), "unknown unit type `Elf`"),
        (xml(units=UNITS + '<rts.units.Unit x="1" y="1"/>'), "the unit has no `type`"),
        (xml(units=UNITS + "<terrain/>"), "already has a `<terrain>`"),
        (xml(units=UNITS + '<rts.Player ID="0"/>' * 2), "already has a player 0"),
        (xml(units=UNITS + '<rts.Player ID="0" resources="-1"/>'), "`resources` must be"),
        (xml().replace("hitpoints", "resource"), ":4:1: .*`resource`; did you mean `resources`"),
        (xml(units=UNITS + '<rts.Player ID="0" gold="1"/>'), "`gold`; .* writes ID, resources"),
        (xml().replace("<units", '<units player="0"'), "unknown attribute `player`"),
        (xml(size='width="4" Width="5" height="2"'), "`width` is given twice"),
    ],
    ids=range(25),
)
def test_a_bad_map_gets_a_located_error(imported, text, message):
    with pytest.raises(warlang.WarError, match=message):
        imported(text)


def test_the_reader_keeps_amounts_loads_and_stocks_in_order(tmp_path):
    units = (
        '<rts.units.Unit type="Worker" player="1" x="3" y="0" resources="1" hitpoints="1"/>'
        '<rts.units.Resource player="-1" x="0" y="1" resources="20" hitpoints="0"/>'
        '<rts.units.Unit type="Base" player="0" x="0" y="0"/>'
    )
    players = '<players><rts.Player ID="0" resources="5"/><rts.Player ID="1" resources="7"/>'
    text = xml(units=units).replace("<units>", f"{players}</players><units>")
    (tmp_path / "map.xml").write_text(text)
    read = read_map(tmp_path / "map.xml")
    found = [(each.type, each.player, each.amount) for each in read.units]
    assert found == [("Worker", 1, 1), ("Resource", -1, 20), ("Base", 0, 0)]
    assert read.stocks == {0: 5, 1: 7}
    assert list(read.bare_terrain.walls) == [0, 1, 0, 0, 0, 0, 0, 0]
    assert list(read.terrain.walls) == [0, 1, 0, 0, 1, 0, 0, 0]


@pytest.mark.skipif(not SAMPLES, reason="needs ../shared")
@pytest.mark.parametrize("sample", SAMPLES or [Path("none")], ids=lambda sample: sample.stem)
def test_each_sample_imports_and_plays(sample):
    scenario = warlang.loads(import_map(sample).text)
    assert scenario.model.plan is not None
    assert len(scenario.model.setup.placements) == len(read_map(sample).units)
    assert scenario.play().ticks > 0


@pytest.mark.skipif(not SAMPLES or not shutil.which("java"), reason="needs ../shared and Java")
def test_a_melee_map_ends_as_in_microrts(tmp_path):
    spec = importlib.util.spec_from_file_location("peer", SHARED / "peer" / "microrts.py")
    peer = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(peer)
    sample = SHARED / "microrts" / "melee14x12Mixed18.xml"
    units = sorted(read_map(sample).units, key=lambda each: each.player)
    game = {
        "name": "melee",
        "limit": 3000,
        "types": peer.STOCK,
        "rows": ["." * 14] * 12,
        "units": [(each.player, each.type, each.x, each.y) for each in units],
        "trees": [(False, peer.RUSH)] * 2,
    }
    (expected,) = peer.write_games(tmp_path, [game])
    result = warlang.loads(import_map(sample).text).play()
    assert (result.ticks, result.winner) == (expected["ticks"], expected["winner"])
    assert [[each.id, each.x, each.y, each.hp] for each in result.units] == expected["alive"]
