"""The rules of the economy and of fog, as controllers meet them."""

import random
from itertools import pairwise

import pytest
from grid.economy_games import economy_model, happenings, random_game
from grid.grid_games import evaluator_of, events_of

from warlang.runtime.evaluation.evaluator import NOBODY
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.vocabulary import MAX_DEAD, MAX_LIVING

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


def test_a_building_is_put_clear_of_buildings_and_resources():
    blue = "place Worker at (1, 0), place Base at (2, 0), stock 5, control Builder"
    [(_, _, x, y)] = happenings(game(blue, seam(5)), Event.MAKE_ORDER)
    assert (x, y) == (1, 1)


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
    played = evaluator_of(model).play(NOBODY, range(200), jitter=1)
    # It has paid by tick 60 only if it waited at most 10 of the 20 ticks that it may.
    assert 80 < (played.outcomes["stock"][..., 0] == 0).sum() < 130


def test_the_module_can_be_used_with_tactics():
    mixed = "use tactics\nreactive tree Mixed { selector { Attack(Weakest), WorkerRush } }"
    assert (
        "Mixed"
        in economy_model(game("place Base at (1, 1), stock 1, control Mixed", mixed)).controllers
    )


def test_under_fog_a_unit_is_seen_from_its_sight_on_and_through_walls():
    def first_strike(fog):
        sides = "side blue { place Ranged at (0, 0), control Striker }\n"
        sides += f"side red {{ place Worker at ({fog}, 0), control Still }}"
        return happenings(f'map """\n.#...\n"""\n{sides}\nfog\nlimit 20 ticks', Event.STRIKE)

    assert first_strike(3) and not first_strike(4)


@pytest.mark.parametrize("tree", ["Crosser", "WorkerRush", "Duellist", "Miner"])
def test_under_fog_what_is_hidden_changes_no_order_until_it_is_seen(tree):
    def orders(rest, red, fog="fog"):
        text = game(f"place Worker at (0, 0), control {tree}", f"{fog}\n{rest}", red, limit=25)
        return [each for each in happenings(text, *ORDERS) if each[1] == 0]

    # Together these bar the straight way, so a path that knew of them would turn at once.
    wall = "".join(f"place Barracks at (6, {y}), " for y in range(4)) + "control Still"
    far = "place Barracks at (9, 4), control Still"
    assert orders("", far) == orders("", wall) == orders(seam(5, x=7), far)
    assert (
        len(
            {
                tuple(orders(*each, fog=""))
                for each in (("", far), (seam(5, 7), wall), ("", wall.replace("(6", "(1")))
            }
        )
        > 1
    )


@pytest.mark.parametrize("fog", ["", "fog"])
@pytest.mark.parametrize("rush", ["WorkerRush", "LightRush", "HeavyRush", "RangedRush"])
def test_each_rush_finds_and_beats_a_passive_side(rush, fog):
    blue = f"side blue {{ place Base at (2, 2), stock 5, control {rush} }}"
    red = "side red { place Base at (3, 18), place Worker at (18, 1), control Still }"
    outcome, _ = outcome_of(f"map 20 x 20\n{blue}\n{red}\n{seam(30)}\n{fog}\nlimit 4000 ticks")
    assert outcome["winner"] == 0


def test_shortcuts_change_no_economy_game():
    rng, most_dead = random.Random(5), 0
    for seed in range(40):
        text = random_game(rng)
        (fast, fast_units), (slow, slow_units) = (outcome_of(text, seed, s) for s in (True, False))
        ending = ["ticks", "winner", "reason"]
        assert fast[ending] == slow[ending] and (fast["stock"] == slow["stock"]).all(), text
        assert fast_units.tolist() == slow_units.tolist(), text
        most_dead = max(most_dead, fast_units["id"].max() - len(fast_units))
    assert most_dead > MAX_DEAD + 20  # so the room of the dead was used again
