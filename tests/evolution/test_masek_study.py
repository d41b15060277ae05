"""The authors' set-up of Masek et al., and the script of the study."""

import runpy
import sys
from importlib.resources import files

import pytest

import warlang

EXAMPLES = files("warlang.examples")
AUTHORS = EXAMPLES / "masek" / "authors"


@pytest.mark.parametrize("name", ["plain", "chokepoint"])
def test_the_authors_maps_are_the_papers_with_rows_and_columns_swapped(name):
    ours, theirs = (
        warlang.loads(str(warlang.load(each / f"{name}.war")).replace("3000 ticks", "1 tick"))
        for each in (EXAMPLES / "masek", AUTHORS)
    )
    swapped = [(each.side, each.type, each.y, each.x) for each in theirs.play().units]
    assert sorted(swapped) == sorted((e.side, e.type, e.x, e.y) for e in ours.play().units)
    assert [cell[2:] for cell in swapped[-5:]] == [(23, 1), (22, 1), (22, 0), (23, 2), (21, 0)]
    rows, columns = (str(each).split('"""')[1].split() for each in (ours, theirs))
    walls = [[cell == "#" for cell in line] for line in (*rows, *zip(*columns, strict=True))]
    assert walls[:24] == walls[24:]


def duel(red_at, leaf):
    return warlang.loads(f"""
        {(AUTHORS / "actions.war").read_text("utf-8")}
        map 12 x 2
        tree Plan {{ {leaf} }}
        tree Still {{ Idle }}
        side blue {{
          place Ranged at (0, 0), place Heavy at (9, 0)
          control Ranged with Plan, control Heavy with Still
        }}
        side red {{ place Base at ({red_at}, 1) }}
        limit 200 ticks
    """).play()


def test_rally_stops_at_the_movers_range_and_guard_strikes_only_what_is_in_range():
    assert duel(11, "Rally").units[0].x == 6
    assert (duel(2, "Guard").winner, duel(3, "Guard").winner) == ("blue", None)


@pytest.mark.parametrize("variant", ["authors", "text"])
def test_the_study_runs_on_a_tiny_budget(variant, tmp_path, monkeypatch, capsys):
    arguments = ["--variant", variant, "--scenarios", "plain", "--generations", "2"]
    monkeypatch.setattr(sys, "argv", ["masek_study.py", *arguments, "--out", str(tmp_path)])
    runpy.run_path(str(EXAMPLES / "masek_study.py"), run_name="__main__")
    assert "plain: last generation's best: 0 win, " in capsys.readouterr().out
    assert len(list((tmp_path / variant).glob("plain-*/best.war"))) == 12


def test_our_variants_have_folders_of_their_own_and_their_settings(tmp_path, monkeypatch):
    arguments = ["--scenarios", "urban", "--generations", "1", "--elite", "1", "--win-bonus", "100"]
    monkeypatch.setattr(sys, "argv", ["masek_study.py", *arguments, "--out", str(tmp_path)])
    runpy.run_path(str(EXAMPLES / "masek_study.py"), run_name="__main__")
    folder = tmp_path / "authors-elite-1-bonus-100" / "urban-0.2-0.4"
    assert "let WinBonus = 100" in (folder / "best.war").read_text("utf-8")
    assert '"elite": 1' in (folder / "run.json").read_text("utf-8")
