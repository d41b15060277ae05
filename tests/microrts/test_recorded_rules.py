"""The rarer rules of MicroRTS, each on a trace that provokes it, as kept and as recorded afresh."""

import random
import re
from collections import Counter

import pytest
from hosting import Match, arena, host
from recorded import CAMP, CUSTOM_TABLE, GAMES, MINE, TRACES, record, text_of

import warlang
from warlang.cli import main
from warlang.microrts import draws


@pytest.fixture(scope="module", params=["kept", "fresh"])
def traces(request, tmp_path_factory):
    if request.param == "kept":
        return TRACES
    record(folder := tmp_path_factory.mktemp("traces"))
    return folder


@pytest.fixture
def replayed(traces):
    def replay(name):
        game = warlang.replay(traces / f"{name}.zip", record=True)
        assert game.difference is game.undecided_at is None
        return game

    return replay


def events(game, kind, *columns):
    rows = game.recording.rows()
    return [tuple(row[column] for column in columns) for row in rows if row["event"] == kind]


def edited(tmp_path, name, edit):
    (tmp_path / "game.xml").write_text(edit(text_of(TRACES / f"{name}.zip")))
    return warlang.replay(tmp_path / "game.xml")


@pytest.mark.parametrize("name", GAMES)
def test_every_state_is_as_recorded(replayed, name):
    assert replayed(name).ticks > 0


def test_drawn_damage_is_followed(replayed):
    left = [hp for (hp,) in events(replayed("drawn_damage"), "strike", "hp")]
    assert len(left) >= 3 and min(left) < 10


def test_damage_that_cannot_be_drawn_is_a_difference(tmp_path):
    def edit(text):
        before, after = text.split('time = "5"')
        # A Heavy and a Worker take 8 at most.
        return f'{before}time = "5"' + re.sub(r'(x="2" y="1".*hitpoints=)"\d+"', r'\1"1"', after)

    assert edited(tmp_path, "drawn_damage", edit).differs_at == 5


def test_two_productions_that_the_stock_cannot_cover_both_wait(replayed):
    game = replayed("too_dear_together")
    assert events(game, "clash", "unit", "due") == [(0, 50), (1, 50)]
    # MicroRTS took their next orders as soon as they were free.
    assert events(game, "wait_order", "time", "unit")[-2:] == [(50, 0), (50, 1)]
    assert (len(game.units), game.stock["blue"]) == (4, 1)


@pytest.mark.parametrize(("name", "time"), [("too_dear_later", 5), ("claimed_earlier", 1)])
def test_a_conflict_with_an_older_order_is_a_wait_of_one_tick(replayed, name, time):
    game = replayed(name)
    assert events(game, "clash", "time", "unit", "due") == [(time, 1, time + 1)]
    assert events(game, "wait_order", "time", "unit")[-1] == (time + 1, 1)


def winners(game):
    return [unit.side for unit in sorted(game.units, key=lambda unit: unit.y) if unit.x == 1]


def test_alternate_clashes_cancel_the_new_order_first(replayed):
    assert winners(replayed("clash_alternate")) == ["blue", "red"] * 6


def test_a_random_clash_cancels_one_order(replayed):
    assert len(winners(replayed("clash_random"))) == 12


def test_a_random_clash_that_shows_only_in_a_later_order_is_followed():
    # About one game of wild players in a hundred has one, so this trace is never recorded again.
    game = warlang.replay(TRACES / "clash_shows_late.zip")
    assert game.difference is game.undecided_at is None


def test_a_search_that_misses_the_losers_claims_no_difference(monkeypatch, capsys):
    monkeypatch.setattr(draws, "redraws", lambda *_: ())
    game = warlang.replay(TRACES / "clash_shows_late.zip")
    assert game.differs_at is game.difference is None and game.undecided_at > 0
    assert main(["replay", str(game.file)]) == 1
    assert f"could not decide from tick {game.undecided_at} on" in capsys.readouterr().out


def test_a_random_clash_that_cancels_neither_or_both_is_a_difference(tmp_path):
    def edit(text):
        head, last = text.split('time = "12"')
        last = re.sub(r'player="0" x="1"', 'player="0" x="0"', last)
        return f'{head}time = "12"' + re.sub(r'player="1" x="1"', 'player="1" x="2"', last)

    assert edited(tmp_path, "clash_random", edit).differs_at == 12


def test_an_order_is_carried_out_by_a_unit_that_was_killed_in_that_tick(replayed):
    game = replayed("killed_at_work")
    assert events(game, "death", "time") == [(21,)] * 4
    assert (21, 0, 4) in events(game, "load", "time", "unit", "amount")
    assert game.stock["blue"] == 5 + 1 - 5
    kinds = Counter((unit.type, unit.hp) for unit in game.units)
    assert kinds == {("Base", 10): 1, ("Barracks", 4): 1, ("Light", 4): 3, ("Light", 3): 1}


def test_an_older_microrts_makes_a_unit_that_the_stock_no_longer_covers(replayed):
    game = replayed("overdrawn")
    assert (len(game.units), game.stock["blue"]) == (7, -1)


def test_today_nothing_is_made_that_the_stock_no_longer_covers(tmp_path):
    def edit(text):
        text = re.sub(r'<[\w.]+ type="Worker"[^>]* x="4" y="1"[^>]*>\s*</[\w.]+>', "", text)
        return text.replace('resources="-1"', 'resources="0"')

    game = edited(tmp_path, "overdrawn", edit)
    assert (game.differs_at, len(game.units), game.stock["blue"]) == (None, 6, 0)


def test_a_delivery_needs_its_stockpile_to_the_end(replayed):
    game = replayed("delivered_too_late")
    assert [unit.load for unit in game.units if unit.side == "blue"] == [1, 1]


def test_an_older_microrts_harvests_the_unit_that_took_a_resources_place(replayed):
    left = [(unit.type, unit.load) for unit in replayed("harvested_too_late").units]
    assert left == [("Worker", 1), ("Worker", 1), ("Base", 0)]


def test_today_only_a_resource_is_harvested(tmp_path):
    def edit(text):
        head, last = text.split('time = "40"')
        light = 'type="Light" ID="3" player="1" x="1" y="1" resources="0" hitpoints="4"'
        last = last.replace('type="Base"', f'{light}/><rts.units.Unit type="Base"')
        return f'{head}time = "40"' + last.replace('y="0" resources="1"', 'y="0" resources="0"')

    game = edited(tmp_path, "harvested_too_late", edit)
    assert (game.differs_at, [unit.load for unit in game.units]) == (None, [1, 0, 0, 0])


def test_fresh_games_of_illegal_and_conflicting_orders_replay(tmp_path):
    rng, matches = random.Random(15), []
    (tmp_path / "camp.xml").write_text(CAMP)
    (tmp_path / "mine.xml").write_text(MINE)
    boards = [tmp_path / "camp.xml", arena().stock_map("8x8/FourBasesWorkers8x8")]
    tables = [f"{version}:{clash}" for version in (1, 3) for clash in (1, 2, 3)]
    games = [(board, table) for board in boards for table in tables]
    for number, (board, table) in enumerate([*games, *[(tmp_path / "mine.xml", CUSTOM_TABLE)] * 3]):
        players = (f"wild:{rng.randrange(10**6)}" for _ in range(2))
        matches.append(Match(board, *players, tmp_path / f"{number}.zip", table, limit=300))
    assert min(host(matches)) > 0
    replays = [warlang.replay(match.trace) for match in matches]
    assert {(each.difference, each.undecided_at) for each in replays} == {(None, None)}
