"""`warc import --table FILE`"""

import json
import re
from pathlib import Path

import msgspec
import pytest
from recorded import CAMP, CUSTOM_TABLE, MINE, TRACES

import warlang
from warlang.cli import main
from warlang.microrts.traces import read_table, read_trace
from warlang.microrts.translation import Catalogue
from warlang.runtime.worlds.setup import Clash


def table_text(trace="wild"):
    return json.dumps(msgspec.to_builtins(read_trace(TRACES / f"{trace}.zip")[0]))


@pytest.fixture
def warc(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(table, board=CAMP, encoding="utf-8"):
        (tmp_path / "map.xml").write_text(board)
        if "{" in table:
            (tmp_path / "table.json").write_text(table, encoding)
            table = "table.json"
        return main(["import", "map.xml", "--table", table]), *capsys.readouterr()

    return run


def stats_of(types):
    return {each.name: (each.stats, [types[n].name for n in each.makes]) for each in types}


@pytest.mark.parametrize(("number", "trace"), [(1, "rushes"), (2, "wild"), (3, "wild_with_chance")])
def test_the_file_of_a_standard_table_gives_its_types(warc, number, trace):
    tables = table_text(trace), str(number)
    own, standard = (stats_of(warlang.loads(warc(t)[1]).model.setup.types) for t in tables)
    assert own == standard


def test_other_types_keep_their_stats_and_play(warc, tmp_path):
    assert re.search("Drill.*cost", warc(CUSTOM_TABLE, MINE)[2])  # It is made for nothing.
    (path := tmp_path / "t.xml").write_text(
        Path(CUSTOM_TABLE).read_text().replace('st="0', 'st="1')
    )
    scenario = warlang.loads(warc(str(path), MINE)[1])
    setup, stated = scenario.model.setup, stats_of(Catalogue(read_table(path)).types)
    found = stats_of(setup.types)
    assert all(found[name] == stated[name] for name in ("Keep", "Miner", "Cart", "Drill"))
    assert setup.clash is Clash.ALTERNATE and scenario.play(seed=1).ticks > 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_neither_the_encoding_nor_the_letter_case_matters(warc, encoding):
    text = table_text().replace('"produces"', '"Produces"').replace("moveTime", "movetime")
    assert warc(text, encoding=encoding) == warc(table_text())


@pytest.mark.parametrize(("number", "clash"), [(0, "both"), (2, "random"), (7, "both")])
def test_an_unknown_way_to_settle_clashes_cancels_both(warc, number, clash):
    table = json.loads(table_text()) | {"moveConflictResolutionStrategy": number}
    assert f"clash {clash}" in warc(json.dumps(table))[1]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"produces"', '"produce"', "table.json: unknown attribute `produce`; did you mean"),
        ('"hp": 10', '"hp": 0', "$.unitTypes[1].hp"),
        ('"hp": 10', '"hp": 10,', "not well-formed JSON"),
        ('"Ranged"', '"A }\\nuse x"', "cannot name a type"),
        ('"Heavy"', '"Tank"', "unknown unit type `Heavy`"),
    ],
)
def test_a_bad_table_is_refused(warc, old, new, words):
    status, out, err = warc(table_text().replace(old, new))
    assert (status, out) == (1, "") and words in err
