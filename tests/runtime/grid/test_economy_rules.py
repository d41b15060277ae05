"""The rules of the economy and of fog, as controllers meet them."""

from itertools import pairwise

import pytest
from grid.economy_games import economy_model, happenings
from grid.grid_games import evaluator_of, events_of

from warlang.runtime.evaluation.evaluator import NOBODY
from warlang.runtime.evaluation.lineup import Variation
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.vocabulary import MAX_LIVING

ORDERS = [kind for kind in Event if kind.name.endswith("_ORDER")]


def game(blue, rest="", red="place Barracks at (9, 4), control Still", limit=200):
    return f"map 10 x 5\nside blue {{ {blue} }}\nside red {{ {red} }}\nlimit {limit} ticks\n{rest}"


def seam(load, x=0):
    return f"resources {{ place Resource at ({x}, 0) load {load} }}"


def outcome_of(text, seed=0, shortcuts=True):
    played = evaluator_of(economy_model(text), shortcuts).play(NOBODY, [seed], survivors=True)
    survivors = played.survivors[0, 0, 0]
    return played.outcomes[0, 0, 0], survivors[survivors["hp"] > 0]


def test_a_harvest_takes_its_time_a_delivery_a_step_and_an_empty_resource_goes():
    text = game("place Worker at (1, 0), place Base at (2, 0), control Miner", seam(2))
    assert happenings(text, Event.STOCK) == [(30, 0, 0, 1), (60, 0, 0, 2)]
    assert happenings(text, Event.LOAD)[:4] == [(0, 3, 2), (20, 0, 1), (20, 3, 1), (30, 0, 0)]
    assert happenings(text, Event.DEATH) == [(50, 3, 0, 0)]


def test_an_authors_own_type_carries_what_it_states():
    cart = "unit Cart { hp 1, move 2 ticks, harvest 3 ticks, carry 5 }\n" + seam(10)
    text = game("place Cart at (1, 0), place Base at (3, 0), control Miner", cart)
    assert happenings(text, Event.STOCK) == [(7, 0, 0, 5), (16, 0, 0, 10)]


@pytest.mark.parametrize(
    "blue",
    [
        "place Worker at (1, 0) load 1, control Reaper",
        "place Light at (1, 0), control Reaper",
        "place Worker at (1, 0), place Base at (2, 0), control Bringer",
        "place Worker at (1, 0) load 1, place Barracks at (2, 0), control Bringer",
        "place Barracks at (1, 0), stock 9, control Maker(Worker)",
        "place Barracks at (1, 0), stock 1, control Maker(Light)",
    ],
)
def test_an_action_that_cannot_be_done_gives_no_order(blue):
    kinds = {kind for _, kind, *_ in events_of(evaluator_of(economy_model(game(blue, seam(5)))))}
    assert kinds & set(ORDERS) == {Event.WAIT_ORDER}


def test_the_cost_is_paid_when_the_unit_appears_and_it_decides_at_once():
    text = game("place Base at (1, 1), stock 1, control Maker(Worker), control Worker with Striker")
    assert happenings(text, Event.STOCK) == [(0, -1, 0, 1), (50, 0, 0, 0)]
    assert happenings(text, Event.ARRIVAL)[-1] == (50, 2, 2, 1, 1)
    assert happenings(text, Event.STEP_ORDER)[0] == (50, 2, 3, 1)


def test_what_is_being_made_counts_against_the_stock():
    text = game("place Base at (1, 1), place Base at (1, 3), stock 1, control Maker(Worker)")
    assert happenings(text, Event.MAKE_ORDER, Event.CLASH) == [(0, 0, 2, 1)]


def test_a_maker_that_dies_first_costs_nothing():
    red = "place Heavy at (0, 1), control Striker"
    outcome, _ = outcome_of(game("place Base at (1, 1), stock 1, control Maker(Worker)", red=red))
    assert (outcome["ticks"], outcome["winner"], outcome["stock"].tolist()) == (15, 1, [1, 0])


def test_resources_keep_no_side_alive():
    red = "place Heavy at (2, 1), control Striker"
    outcome, _ = outcome_of(game("place Barracks at (1, 1), control Still", seam(5), red))
    assert (outcome["ticks"], outcome["winner"]) == (5, 1)


def test_drawn_damage_is_even_over_its_range_and_makes_the_game_random():
    types = "unit Dice { hp 1, damage 0..2, range 1, attack 1 tick }\nunit Rock { hp 9000 }"
    text = game("place Dice at (0, 0), control Striker", types, "place Rock at (1, 0)", 3000)
    left = [9000, *(event[-1] for event in happenings(text, Event.STRIKE))]
    blows = [before - after for before, after in pairwise(left)]
    assert all(900 < blows.count(damage) < 1100 for damage in (0, 1, 2))
    assert economy_model(text).setup.is_random
    assert not economy_model(text.replace("0..2", "2..2")).setup.is_random


@pytest.mark.parametrize(
    ("table", "heavy", "base", "is_random"),
    [(1, (4, 12, 2), 250, False), (2, (8, 10, 3), 200, False), (3, (8, 10, 3), 10, True)],
)
def test_a_file_chooses_its_unit_table(table, heavy, base, is_random):
    setup = economy_model(
        game("place Heavy at (0, 0), control Still", f"let UnitTable = {table}")
    ).setup
    stats = {each.name: each.stats for each in setup.types}
    assert tuple(stats["Heavy"][name] for name in ("hp", "move", "cost")) == heavy
    assert (stats["Base"]["made_in"], setup.is_random) == (base, is_random)


def test_with_nothing_to_spend_a_building_needs_no_controller():
    text = "map 3 x 1\nside blue { place Base at (0, 0) }\nside red { place Base at (2, 0) }"
    setup = economy_model(text).setup
    assert not setup.has_economy and not setup.squads


@pytest.mark.parametrize(
    ("rest", "site"),
    [("", (1, 1)), (seam(5), (3, 1))],
    ids=["clear of the base", "and not between it and a resource"],
)
def test_a_building_is_put_where_it_closes_no_way(rest, site):
    blue = "place Worker at (1, 0), place Base at (2, 0), stock 5, control Builder"
    [(_, _, *cell)] = happenings(game(blue, rest), Event.MAKE_ORDER)
    assert tuple(cell) == site


def test_a_building_saves_for_the_first_unit_that_it_wants():
    blue = "place Worker at (1, 0), place Base at (2, 0), place Barracks at (5, 3), stock 2"
    model = economy_model(game(f"{blue}, control Saver", f"{seam(9)}\nlet UnitTable = 2"))
    events = events_of(evaluator_of(model))
    time, *_, (*_, made) = next(each for each in events if each[1] is Event.MAKE_ORDER)
    # A Ranged could be had at once. A Heavy costs one more, which the first delivery brings.
    assert (time, model.setup.types[made].name) == (30, "Heavy")


def test_pressing_breaks_a_standoff_that_attacking_does_not():
    red = "place Worker at (2, 2), control Striker"
    for tree, ticks in (("Presser", 25), ("Striker", 200)):
        outcome, _ = outcome_of(game(f"place Worker at (0, 2), control {tree}", red=red))
        assert outcome["ticks"] == ticks


def test_a_loaded_harvester_does_not_hold_up_the_army_in_a_passage():
    blue = "place Base at (0, 0), place Light at (10, 0), place Worker at (11, 0) load 1"
    text = f"""map 16 x 2
    terrain Rock = (0, 1)..(12, 1) {{ blocks movement }}
    side blue {{ {blue}, control Forager }}
    side red {{ place Barracks at (15, 1), control Still }}"""
    assert outcome_of(text)[0]["winner"] == 0


def test_a_side_stops_at_the_limit_of_living_units():
    cell = "unit Cell { hp 1, move 1 tick, cost 1, made_in 1 tick, makes Cell }"
    blue = "side blue { place Cell at (30, 30), stock 5000, control Maker(Cell) }"
    red = "side red { place Barracks at (0, 0), control Still }"
    outcome, units = outcome_of(f"{cell}\nmap 60 x 60\n{blue}\n{red}\nlimit 200 ticks")
    assert (units["side"] == 0).sum() == MAX_LIVING
    assert outcome["stock"][0] == 5000 - (MAX_LIVING - 1)


@pytest.mark.parametrize("distance", range(5, 10))
def test_engaging_kills_an_equal_that_charges_and_attacking_dies_with_it(distance):
    red = f"place Worker at ({distance}, 2), control Striker"
    for tree, winner in (("Duellist", 0), ("Striker", -1)):
        text = game(f"place Worker at (0, 2), control {tree}", "clash alternate", red, 400)
        assert outcome_of(text)[0]["winner"] == winner


def test_an_engaging_harvester_digs_through_resources_that_bar_the_way():
    sides = "side blue { place Worker at (0, 0), control Duellist }\n"
    sides += "side red { place Barracks at (6, 0), control Still }"
    assert outcome_of(f"map 7 x 1\n{sides}\n{seam(1, x=3)}")[0]["winner"] == 0


def test_jitter_starts_a_building_that_makes_units_late():
    model = economy_model(game("place Base at (1, 1), stock 1, control Maker(Worker)", limit=60))
    played = evaluator_of(model).play(NOBODY, range(200), variation=Variation(1))
    # It has paid by tick 60 only if it waited at most 10 of the 20 ticks that it may. That is 11
    # of 21 delays, or 20 of 21 in the games where they are rounded down to tens.
    assert 130 < (played.outcomes["stock"][..., 0] == 0).sum() < 165
