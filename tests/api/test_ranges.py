"""Each game draws its own values, and is the very game that those values give when they are set."""

import json
import pickle
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

import warlang
from warlang.cli import main
from warlang.runtime.evaluation.evaluator import NOBODY, Evaluator
from warlang.runtime.evaluation.lineup import Variation
from warlang.runtime.evaluation.stepping import SteppedGame

HERE = Path(__file__).parent
GRID, AIR = HERE / "ranges_grid.war", HERE / "ranges_air.war"
DUEL = """
use tactics
unit Guard { hp 400, damage 1, range 1, move 1 tick, attack 30 ticks }
map 2 x 1
side blue { place Guard at (0, 0), control Rush }
side red { place Guard at (1, 0), control Rush }
limit 200 ticks
"""


def ending(result):
    units = [(each.side, each.type, each.x, each.y, each.hp) for each in result.units]
    return result.ticks, result.winner, result.fitness, units


@pytest.mark.parametrize("file", [GRID, AIR], ids=["grid", "air"])
def test_a_drawn_game_is_the_game_with_those_values_set(file):
    drawn = warlang.load(file)
    ranges, results = drawn.model.setup.ranges, drawn.play_games(300, seed=1, workers=1)
    assert len({each.ticks for each in results}) > 10
    # Setting the values that primitives read compiles them again, so a few games must do.
    for result in results[100:103]:
        values = {r.name: r.text(n) for r, n in zip(ranges, result.choices, strict=True)}
        assert ending(warlang.load(file, set=values).play(seed=result.seed)) == ending(result)


def test_no_game_depends_on_the_one_before_or_on_shortcuts():
    model, variation = warlang.load(GRID).model, Variation(1, 0.1, draws=True)

    def outcomes(seeds, **options):
        evaluator = Evaluator(model.setup, model.code, [model.lineup], workers=1, **options)
        played = evaluator.play(NOBODY, seeds, variation=variation).outcomes[0, 0]
        return played[["ticks", "winner"]].tolist(), played["scores"].tolist()

    forwards = outcomes(range(200))
    assert tuple(each[::-1] for each in outcomes(range(199, -1, -1))) == forwards
    assert outcomes(range(200), shortcuts=False) == forwards


def test_every_value_is_drawn_about_as_often_and_is_a_column():
    rows = warlang.load(GRID).play_games(1000, seed=2).rows()
    counts = Counter(row["Garrison"] for row in rows)
    assert sorted(counts) == [0, 1, 2, 3, 4]
    assert all(160 < count < 240 for count in counts.values())
    assert {row["Hit"] for row in rows} == {0.6, 0.7, 0.8, 0.9}
    assert {row["Mount"] for row in rows} == {"Rider", "Spear"}
    assert {row["Post"] for row in rows} == {(x, y) for x in range(2) for y in range(4)}


def test_one_game_is_as_stated_and_a_seed_of_a_series_replays_its_values(capsys):
    def run(*arguments):
        assert main(["run", str(GRID), "--json", *arguments]) == 0
        return json.loads(capsys.readouterr().out)

    stated = run()["values"]
    assert (stated["Garrison"], stated["At"], stated["Post"]) == (2, 60, [1, 1])
    result = warlang.load(GRID).play_games(5, seed=3)[4]
    again = run("--seed", str(result.seed))
    assert again["values"] == json.loads(json.dumps(result.values)) != stated
    assert again["ticks"] == result.ticks


def test_setting_one_constant_leaves_the_draws_of_the_others():
    free, pinned = (
        [each.values for each in warlang.load(GRID, set=values).play_games(20, seed=4)]
        for values in ({}, {"Limit": "300 ticks"})
    )
    assert pinned == [{k: v for k, v in each.items() if k != "Limit"} for each in free]


def test_a_saved_game_takes_its_values_along():
    model = pickle.loads(pickle.dumps(warlang.load(GRID).model))
    evaluator = Evaluator(model.setup, model.code, [model.lineup], workers=1)
    first, second = SteppedGame(evaluator), SteppedGame(evaluator)
    for seed in range(10):
        first.reset(seed, Variation(draws=True))
        first.play_tick()
        second.reset(seed + 1, Variation(draws=True))
        second.arena.load(first.arena.save())
        for game in (first, second):
            while not game.play_tick():
                pass
        assert first.survivors().tolist() == second.survivors().tolist()
        assert first.game["time"] == second.game["time"]


def rhythms(block):
    """For each game and guard: when its first strike began, and how long each takes."""
    scenario = warlang.loads(f"{DUEL}evolve tree for blue {{ {block} }}")
    found = []
    for result in scenario.play_games(60, seed=5):
        rows = scenario.record(seed=result.seed or 0).rows()
        decisions = [row for row in rows if row["event"] == "decision"]
        times = [[row["time"] for row in decisions if row["unit"] == unit] for unit in (0, 1)]
        assert all(len({b - a for a, b in pairwise(t)}) == 1 for t in times)
        found.append([(each[0], each[1] - each[0]) for each in times])
    return found


def test_each_side_draws_its_times_and_starts_out_of_step():
    games = rhythms("")
    assert {length for game in games for _, length in game} == set(range(27, 34))
    assert {start for game in games for start, _ in game} == set(range(10))
    assert sum(blue[1] != red[1] for blue, red in games) > 40


@pytest.mark.parametrize("block", ["drift 0", "jitter 0"])
def test_games_can_be_exact(block):
    assert rhythms(block) == [[(0, 30), (0, 30)]] * 60


def test_a_short_time_drifts_by_a_tick():
    lengths = {length for game in rhythms("jitter 0, drift 0.01") for _, length in game}
    assert lengths == {29, 30, 31}


def test_a_result_names_the_value_under_which_it_wins_least():
    # No controller can win against the strongest post, and any that fights beats the others.
    run = warlang.loads("""
        use tactics
        let Decoy = 1 in 1..3
        let Hp = 1 in [1, 2, 3, 600]
        unit Post { hp Hp, cost Decoy }
        map 4 x 1
        side blue { place Light at (0, 0), control Rush }
        side red { place Post at (3, 0) }
        limit 200 ticks
        evolve reactive tree for blue
    """).evolve(seed=1, generations=2, workers=1)
    assert (run.weakest.condition, run.weakest.result.win_ratio) == ("Hp is 600", 0)
    assert run.summary()["weakest"]["games"] == 250
    assert "let Hp = 1 in [1, 2, 3, 600]" in run.source


@pytest.mark.parametrize("file", [GRID, AIR], ids=["grid", "air"])
def test_a_drawn_game_can_be_watched(file):
    scenario = warlang.load(file)
    for result in scenario.play_games(4, seed=6):
        recording = scenario.record(seed=result.seed)
        assert recording.model.setup.limit == result.values.get(
            "Limit", recording.model.setup.limit
        )
        assert recording.result == result
        assert "<iframe" in recording._repr_html_()
