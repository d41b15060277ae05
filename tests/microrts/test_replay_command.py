"""`warc replay` on good traces, changed ones and hostile ones."""

import json
import re
import struct
import tracemalloc
import zipfile

import msgspec
import pytest
from recorded import CAMP, TRACES, text_of

import warlang
from warlang.cli import main
from warlang.microrts import replays, traces

GOOD = TRACES / "rushes.zip"
TEXT = text_of(GOOD)
HEAD, _, BODY = TEXT.partition("<entries>")
HEAD += "<entries>"
ENTRY = BODY[: BODY.index("</rts.TraceEntry>")] + "</rts.TraceEntry>"


@pytest.fixture
def warc(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(["replay", *map(str, words)]), *capsys.readouterr())


def zipped(path, *texts, packing=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", packing, compresslevel=1) as archive:
        for number, text in enumerate(texts):
            archive.writestr(f"{number}.xml", text)
    return path


def test_json_tells_how_the_game_ended(warc):
    status, out, _ = warc(GOOD, "--json")
    record = json.loads(out)
    last = TEXT.rpartition("<rts.TraceEntry ")[2]
    assert (status, record["differs_at"], record["file"]) == (0, None, str(GOOD))
    assert last.startswith(f'time = "{record["ticks"]}"')
    player = ["blue", "red"].index(record["winner"])
    assert len(record["units"]) == last.count(f'player="{player}"') > 0
    assert f'ID="1" resources="{record["stock"]["red"]}"' in last


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('hitpoints="4"', 'hitpoints="3"', "with 3 hp and a load of 0 where we have"),
        ('<rts.Player ID="0" resources="', '<rts.Player ID="0" resources="10', "has a stock of 10"),
        ("<terrain>000", "<terrain>001", "another map"),
    ],
)
def test_one_changed_state_is_found_and_the_game_goes_on(warc, tmp_path, old, new, words):
    before, mark, after = TEXT.partition('time = "20"')
    after = after.replace(old, new, 1)
    path = zipped(tmp_path / "changed.zip", before + mark + after)
    status, out, _ = warc(path)
    assert status == 1 and "differs at tick 20: " in out and words in out
    assert warlang.replay(path).units == warlang.replay(GOOD).units


def test_a_changed_table_is_found(tmp_path):
    path = zipped(tmp_path / "slow.zip", TEXT.replace('harvestTime="20"', 'harvestTime="21"'))
    assert warlang.replay(path).differs_at == 20


def test_a_trace_that_goes_on_after_the_end_differs(tmp_path):
    last = "<rts.TraceEntry " + TEXT.rpartition("<rts.TraceEntry ")[2].partition("</entries>")[0]
    ticks = warlang.replay(GOOD).ticks
    later = last.replace(f'"{ticks}"', f'"{ticks + 5}"', 1)
    path = zipped(tmp_path / "long.zip", TEXT.replace("</entries>", later + "</entries>"))
    assert warlang.replay(path).differs_at == ticks + 5


def test_plain_xml_as_windows_saves_it_is_the_same_trace(tmp_path):
    (tmp_path / "game.xml").write_text(TEXT.replace("\n", "\r\n"), "utf-16", newline="")
    assert warlang.replay(tmp_path / "game.xml") == warlang.replay(GOOD)


def as_json(path=GOOD, **layout):
    table, entries = traces.read_trace(path)
    trace = msgspec.to_builtins({"utt": table, "entries": list(entries)})
    return json.dumps(trace, **layout).replace("unitAction", "action")


@pytest.mark.parametrize(
    ("layout", "encoding"),
    [({}, "utf-8"), ({"indent": 2}, "utf-16"), ({"sort_keys": True}, "utf-8-sig")],
)
def test_json_is_the_same_trace(tmp_path, layout, encoding):
    original = TRACES / "wild_with_chance.zip"
    (tmp_path / "game.json").write_text(text := as_json(original, **layout), encoding)
    assert len(text) > traces.CHUNK_BYTES
    for path in (tmp_path / "game.json", zipped(tmp_path / "game.zip", text)):
        game = warlang.replay(path)
        assert game == warlang.replay(original) and game.differs_at is None


def test_a_clash_strategy_of_0_cancels_both_orders(tmp_path):
    text = text_of(TRACES / "too_dear_together.zip").replace('Strategy="1"', 'Strategy="0"')
    assert 'Strategy="0"' in text
    assert warlang.replay(zipped(tmp_path / "zero.zip", text)).differs_at is None


def test_a_trace_that_stops_early_is_no_draw(warc, tmp_path):
    entries = TEXT.split("<rts.TraceEntry ")[:6]
    path = zipped(tmp_path / "cut.zip", "<rts.TraceEntry ".join(entries) + "</entries></rts.Trace>")
    game = warlang.replay(path)
    assert (game.winner, game.reason) == (None, "unfinished")
    status, out, _ = warc(path, "--watch", "--html", "game.html")
    assert status == 0 and "no winner after" in out and "draw" not in out
    assert "a draw" not in (tmp_path / "game.html").read_text("utf-8") + repr(game)


def test_wildcards_are_expanded_where_the_shell_has_not(warc, tmp_path):
    (tmp_path / "[old]").mkdir()
    paths = [zipped(tmp_path / "[old]" / name, TEXT) for name in ("a.zip", "b.zip")]
    status, out, err = warc(tmp_path / "[old]" / "*.zip", "none?.zip", "--json")
    assert [json.loads(line)["file"] for line in out.splitlines()] == list(map(str, paths))
    assert status == 1 and "none?.zip: there is no such file" in err


def test_a_game_can_be_watched_and_types_stay_text(warc, tmp_path):
    path = zipped(tmp_path / "odd.zip", TEXT.replace('"Barracks"', '"&lt;/script&gt;[red]"'))
    status, out, _ = warc(path, "--watch", "--fog", "--html", "game.html")
    assert status == 0 and "</script>[red]" in out and "stock" in out
    assert "</script>[red]" not in (tmp_path / "game.html").read_text("utf-8")


def test_a_trace_without_units_can_be_watched(warc, tmp_path):
    empty = re.sub(r"<(units|actions)>.*?</\1>", r"<\1/>", ENTRY, flags=re.S)
    path = zipped(tmp_path / "empty.zip", HEAD + empty + "</entries></rts.Trace>")
    status, out, _ = warc(path, "--watch")
    assert status == 0 and "blue: 0 units" in out


def test_a_recording_that_is_cut_has_the_whole_result(monkeypatch):
    monkeypatch.setattr(replays, "MOST_EVENTS_SHOWN", 30)
    game = warlang.replay(GOOD, record=True)
    assert game == warlang.replay(GOOD)
    assert not game.recording.is_whole and game.recording.events["time"][-1] < game.ticks


LAUGHS = '<!DOCTYPE a [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><rts.Trace>&b;</rts.Trace>'
UNIT = '<rts.units.Unit type="Base" ID="1" player="0" x="1" y="1" resources="0" hitpoints="1"/>'
BAD_TEXTS = {
    "declares no entities": lambda: LAUGHS,
    "writes no `<html>` at the top": lambda: "<html></html>",
    "no `<rts.PhysicalGameState>` at the top": lambda: CAMP,
    "not well-formed XML: no element found": lambda: HEAD + ENTRY,
    "not well-formed XML: syntax error": lambda: "time,unit\n0,1\n",
    "encoding that cannot be read": lambda: '<?xml version="1.0" encoding="nonesuch"?><a/>',
    "no entries": lambda: HEAD + "</entries></rts.Trace>",
    "begins with a unit table": lambda: "<rts.Trace></rts.Trace>",
    "more than 4 MB": lambda: HEAD + " " * 40_000_000,
    "one state or table": lambda: HEAD + ENTRY.partition("<units>")[0] + "<units>" + UNIT * 200_000,
    "no `<entries>` in `<entries>`": lambda: HEAD + "<entries>" * 100_000,
    "unknown attribute `hitpoint`": lambda: TEXT.replace("hitpoints", "hitpoint"),
    "not well-formed JSON: Expecting": lambda: as_json()[:-2],
    "after entry 1": lambda: as_json().replace('}]}, {"time"', "}]}, {time", 1),
    "entry 1: this is no MicroRTS entry": lambda: as_json().replace('"time": 0', '"time": -1'),
    "does not end within 4 MB": lambda: '{"utt": {"a": "' + "a" * 40_000_000,
    "not well-formed JSON: maximum recursion": lambda: '{"utt": {"a": ' + "[" * 100_000,
    "attributes that": lambda: TEXT.replace("<units", f"<units {many_attributes()}", 1),
    "name of a list": lambda: TEXT.replace('width="6"', 'width="6" units="x"', 1),
    "more than 8 entries": lambda: HEAD + ENTRY * 2_000,
    "<= 512 - at `$.pgs.width`": lambda: TEXT.replace('width="6"', 'width="2000000000"'),
    "at `$.time`": lambda: TEXT.replace('time = "20"', f'time = "{10**30}"'),
    "follows one for tick": lambda: TEXT.replace('time = "20"', 'time = "1"'),
    "needs 24 cells": lambda: TEXT.replace("0" * 24, "A9999999"),
    "no free cell": lambda: TEXT.replace('x="4" y="2"', 'x="400" y="2"'),
    "no type `Dragon`": lambda: TEXT.replace('unitType="Worker"', 'unitType="Dragon"'),
    "which no player has": lambda: TEXT.replace('unitID="2"', 'unitID="999"'),
    "two units have one ID": lambda: TEXT.replace('ID="3" player', 'ID="2" player'),
    "only they, must be nobody's": lambda: TEXT.replace('player="1"', 'player="-1"'),
}


def many_attributes():
    return " ".join(f'a{number}=""' for number in range(1000))


def refusal(warc, path):
    warlang.replay(GOOD)
    tracemalloc.start()
    status, out, err = warc(path, GOOD)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert status == 1 and err.startswith(f"error: {path}: ") and err.count("\n") == 1
    assert "every state is as recorded" in out and peak < 64 << 20
    return err


@pytest.mark.parametrize("words", BAD_TEXTS)
def test_a_bad_text_is_refused(warc, tmp_path, words):
    assert words in refusal(warc, zipped(tmp_path / "bad.zip", BAD_TEXTS[words]()))


def test_a_bad_zip_is_refused(warc, tmp_path, monkeypatch):
    path, whole = tmp_path / "bad.zip", GOOD.read_bytes()
    assert "no such file" in refusal(warc, path)
    assert "not a file" in refusal(warc, tmp_path)
    for damaged in (whole[:-30], whole[:200] + bytes(50) + whole[250:]):
        path.write_bytes(damaged)
        assert any(words in refusal(warc, path) for words in ("damaged", "XML", "writes no"))
    assert "holds 2" in refusal(warc, zipped(path, TEXT, TEXT))
    assert "holds thousands" in refusal(warc, zipped(path, *[""] * 25_000))
    assert "packed in a way" in refusal(warc, zipped(path, TEXT, packing=zipfile.ZIP_BZIP2))
    monkeypatch.setattr(traces, "MAX_TRACE_BYTES", 2 << 20)
    assert "it holds 3 MB, and a trace may hold 2" in refusal(warc, zipped(path, " " * (3 << 20)))


def test_a_zip_that_is_shorter_than_it_says_has_a_reason(warc, tmp_path):
    path = zipped(tmp_path / "short.zip", TEXT, packing=zipfile.ZIP_STORED)
    size = len(TEXT.encode())
    stated, larger = (struct.pack("<II", each, each) for each in (size, 100 * size))
    path.write_bytes(path.read_bytes().replace(stated, larger))
    assert not refusal(warc, path).endswith("damaged: \n")
