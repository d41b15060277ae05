"""The drawn maps, the senses for the kind of map, and the example that was evolved on such maps."""

import subprocess
import sys
from collections import Counter
from xml.etree import ElementTree

import pytest

import warlang
from warlang.cli.new import examples
from warlang.examples.anymap.maps import write_maps


def test_drawn_maps_are_fair_and_of_many_kinds(tmp_path):
    kinds = Counter()
    for path in write_maps(tmp_path, 60, seed=9):
        root = ElementTree.parse(path).getroot()
        width, height, walls = int(root.get("width")), int(root.get("height")), root[0].text
        units = [each.attrib for each in root.iter("rts.units.Unit")]
        cells = {(int(each["x"]), int(each["y"])): each["type"] for each in units}
        assert len(cells) == len(units) and 8 <= height <= width <= 32
        cells |= {divmod(n, width)[::-1]: "wall" for n, wall in enumerate(walls) if wall == "1"}
        turned = {(width - 1 - x, height - 1 - y): kind for (x, y), kind in cells.items()}
        assert cells in (turned, {(width - 1 - x, y): kind for (x, y), kind in cells.items()})
        counts = Counter(cells.values())
        kinds.update([*counts, *["bases"] * (counts["Base"] > 2)])
    assert kinds["Base"] == 60 and all(5 < kinds[n] < 55 for n in ("wall", "Barracks", "bases"))


@pytest.mark.parametrize("fog", ["", "fog"])
@pytest.mark.parametrize(
    ("test", "holds"),
    [
        ("ShortWalk(22)", False),
        ("ShortWalk(24)", True),
        ("SmallMap(8)", False),
        ("SmallMap(10)", True),
    ],
)
def test_the_senses_for_the_kind_of_map_are_alike_under_fog(test, holds, fog):
    text = f'''use economy
    map """
      b..#............
      ...#..#.........
      ...#..#.........
      ......#........B
    """
    reactive tree Probe {{ sequence {{ {test}, Train(Worker, 1) }} }}
    side blue {{ place Base on "b", stock 1, control Probe }}
    side red {{ place Base on "B", control Probe }}
    limit 100 ticks
    {fog}'''
    assert len(warlang.loads(text).play(seed=1).units) == 2 + holds


def test_the_example_is_short_and_beats_rushes_that_it_never_met_on_new_maps(tmp_path):
    evolved, wins = warlang.loads(examples()["anymap"]).controllers["Evolved"], []
    assert evolved.size <= 80
    for number, path in enumerate(write_maps(tmp_path, 12, seed=9)):
        scenario = warlang.loads(warlang.import_map(path, table=2, fog=number % 3 == 0).text)
        games = scenario.play_games(
            5, controller=evolved, against=["HeavyRush", "RangedRush"], seed=1, workers=1
        )
        wins.append(games.win_ratio)
    assert sum(wins) / len(wins) > 0.9


def test_the_command_that_evolves_it_runs_and_goes_on(tmp_path):
    command = [sys.executable, "-m", "warlang.examples.anymap", "--maps", "2", "--no-report"]
    for games in ("300", "900"):
        subprocess.run([*command, "--games", games], cwd=tmp_path, check=True, capture_output=True)
    assert len(list((tmp_path / "anymap" / "best").iterdir())) == 2
