"""Self-play, where the sides are alike and where they differ."""

import numpy as np
import pytest

import warlang
from warlang.evolution.methods.league.method import SEASON, calendar
from warlang.evolution.methods.league.table import (
    CHAMPION,
    ENTRANT,
    MOST_CHAMPIONS,
    Table,
    equilibrium,
)

DUEL = """
use tactics
map 10 x 5
side blue {{ place Light at (0, 1), place Ranged at (0, 3), control Rush }}
side red {{ place {red} at (9, 3), place Ranged at (9, 1), control Rush }}
clash random
limit 400 ticks
evolve {kind} for {side} per type {{
  against self, Rush
  test 40
  method racing {{ batch 24, parents 4 }}
}}
"""
SMALL_AIR = "against self\n  games 4\n  test 20\n  method racing { batch 8, parents 2 }\n}"


def duel(red="Light", kind="reactive tree", side="blue"):
    return warlang.loads(DUEL.format(red=red, kind=kind, side=side))


@pytest.mark.parametrize(
    ("red", "kind", "side"),
    [("Light", "reactive tree", "blue"), ("Heavy", "rules", "red"), ("Light", "tree", "red")],
)
def test_a_league_gives_one_result_on_any_workers_and_across_resumes(tmp_path, red, kind, side):
    scenario = duel(red, kind, side)
    whole = scenario.evolve(seed=3, generations=40, workers=1)
    for generations in (4, 6, 8, 30, 37, 40):
        resumed = scenario.evolve(
            seed=3,
            generations=generations,
            workers=2,
            out=tmp_path / "run",
            resume=generations > 4,
            report=False,
        )
    assert resumed.league.rows() == whole.league.rows()
    assert resumed.source == whole.source
    clubs = {name.split()[0] for name in whole.league.names}
    assert clubs == {"Rush", *(("champion", "challenger") if red == "Light" else ("blue", "red"))}


def test_where_the_sides_are_alike_the_result_plays_either():
    scenario = duel()
    runs = [scenario.evolve(seed=seed, generations=96) for seed in (1, 2, 3)]
    won, lost = np.sum([run.league.later_against_earlier() for run in runs], axis=0)
    assert won > lost
    for side, other in (("blue", "red"), ("red", "blue")):
        winners = [
            game.winner
            for run in runs
            for game in scenario.play_games(
                200, controller=run.controllers, side=side, against="Rush", seed=9
            )
        ]
        assert winners.count(side) > 1.5 * winners.count(other), side


def test_where_the_sides_differ_each_meets_only_the_other():
    league = duel("Heavy").evolve(seed=2, generations=36).league
    pairs = {(row["entrant"].split()[0], row["opponent"].split()[0]) for row in league.rows()}
    assert pairs == {("blue", "red"), ("red", "blue"), ("blue", "Rush"), ("Rush", "blue")}


def test_the_air_has_a_league_too(example):
    text = example("air_tree")
    run = warlang.loads(text[: text.index("games 40")] + SMALL_AIR).evolve(seed=1, generations=12)
    assert run.league.names == ("red", "blue 6", "red 12")


def test_only_racing_can_keep_a_league():
    with pytest.raises(warlang.WarError, match="`gp` cannot evolve against `self`"):
        duel().evolve(method="gp", generations=1)


def test_each_year_has_two_seasons_and_they_grow():
    days = [
        (year, club, day)
        for year in range(30)
        for club in range(2)
        for day in range(SEASON * (year + 1))
    ]
    assert list(map(calendar, range(len(days)))) == days


def table_of(wins, fixed=0):
    numbers = [n if n < fixed else CHAMPION for n in range(len(wins))]
    entrants = np.array([(n, False, (True, True), 0) for n in numbers], ENTRANT)
    return Table(entrants, [np.zeros(n) for n in range(len(wins))], np.array(wins, float))


def test_a_circle_of_counters_is_answered_as_a_whole():
    """Each of rock, paper and scissors keeps a share, whichever of them is the newest."""
    table = table_of([[np.nan, 0, 1], [1, np.nan, 0], [0, 1, np.nan]])
    everyone = np.arange(3)
    assert equilibrium(table.margins(everyone, everyone))[1] == pytest.approx([1 / 3] * 3, abs=0.01)
    shares = table.training_shares(0, own=np.array([2]))
    assert shares.argmax() == 0 and shares.min() > 0.2


def test_the_fixed_opponent_that_troubles_the_champions_is_met_most():
    unmet = [np.nan] * 2
    table = table_of([[*unmet, 0], [*unmet, 0.5], [1, 0.5, np.nan]], fixed=2)
    beaten, troubling, _ = table.training_shares(0, own=np.array([2]))
    assert troubling > 2 * beaten > 0.1


def test_a_champion_with_one_bad_opponent_ranks_below_a_steady_one():
    wins = np.full((6, 6), np.nan)
    wins[4, :4], wins[5, :4], wins[4, 5], wins[5, 4] = 0.85, (1, 1, 1, 0.55), 0.5, 0.5
    wins[:4, 4:] = 1 - wins[4:, :4].T
    assert wins[5, :4].mean() > wins[4, :4].mean()
    assert table_of(wins, fixed=4).best(0, 2).tolist() == [4, 5]


def test_a_full_league_drops_a_champion_that_a_later_one_plays_like():
    wins = np.random.default_rng(1).random((MOST_CHAMPIONS, MOST_CHAMPIONS))
    table = table_of(wins)
    grown = table.joined_by(table.entrants[:1], np.zeros(99), wins[17], wins[:, 17])
    assert [len(each) for each in grown.genomes] == [*range(17), *range(18, MOST_CHAMPIONS), 99]
