"""Games with orders, through the API."""

import json
from importlib.resources import files

import numpy as np
import pytest

import warlang
from warlang import WarError
from warlang.games.recording import Recording
from warlang.play import start
from warlang.play.describing import briefing, standing
from warlang.report.replay.tables import latest
from warlang.report.replay.timeline import timeline_of

AIR = str(files("warlang.examples") / "air.war")
FEET, MEDIC = [0, 1], 2


def places(session):
    return {unit.id: (unit.x, unit.y) for unit in session.recording().result.units}


def tables(session):
    """As the browser gets them."""
    sent = json.loads(json.dumps(standing(session)))["game"]
    return sent, {
        name: {key: each if key == "words" else np.cumsum(each) for key, each in table.items()}
        for name, table in sent["tables"].items()
    }


def same_events(one: Recording, other: Recording):
    return one.events.tobytes() == other.events.tobytes()


@pytest.fixture(scope="module")
def calm(outpost):
    return start(outpost(), seed=1)


@pytest.fixture
def session(calm):
    calm.restart(1)
    return calm


def test_with_no_orders_it_is_the_game_that_run_plays(outpost):
    scenario = outpost("Raid", "fog")
    session = start(scenario, seed=3)
    for seed in (3, scenario.play_games(2, seed=1)[1].seed):
        session.restart(seed)
        while not session.result:
            session.advance(7)
        assert same_events(session.recording(), scenario.record(seed=seed))
        assert session.result == session.ending.others[0][2] == scenario.play(seed=seed)


def test_a_group_spreads_out_where_it_is_sent_and_wins(session):
    session.order(FEET, "MoveTo((5, 0))")
    session.advance()
    assert (session.result.winner, session.result.reason) == ("blue", "win_line")
    assert places(session)[MEDIC] == (0, 3)
    assert [each[2].winner for each in session.ending.others] == [None]
    assert session.rows()[-1]["won"]


def test_a_lone_unit_ends_on_the_very_cell(session):
    session.order([0], "MoveTo((9, 2))")
    session.advance(70)
    assert places(session)[0] == (9, 2)


@pytest.mark.parametrize("order", ["Fight({})", "AttackUnit({})", "Hunt({}, false)"])
def test_a_named_enemy_is_attacked_though_another_is_closer(session, order):
    reds = [unit for unit in session.recording().result.units if unit.side == "red"]
    far = max(reds, key=lambda unit: unit.x + abs(unit.y - 2))
    session.order(FEET, order.format(f"EnemyNo({far.id})"))
    session.advance(120)
    rows = [row for row in session.recording().rows() if row["unit"] in FEET]
    assert next(row["target"] for row in rows if row["event"] == "strike_order") == far.id


def test_a_tree_keeps_its_place_and_a_released_unit_follows_its_controller(session):
    session.order([1], "Patrol")
    session.advance(28)
    session.order([1])
    session.advance(8)
    rows = [row for row in session.recording().rows() if row["unit"] == 1]
    orders = [(row["time"], row["event"]) for row in rows if row["event"].endswith("_order")]
    steps, waits = [(0, "step_order"), (4, "step_order")], [8, 28, 32]
    assert orders == steps + [(time, "wait_order") for time in waits]


def test_an_order_that_gives_nothing_to_do_leaves_it_to_the_controller(outpost):
    session = start(outpost(), controller="Raid", seed=1)
    session.order(FEET, "Fight(EnemyNo(99))")
    session.advance()
    assert session.result == session.ending.others[0][2]
    assert [each[0] for each in session.ending.others] == ["Raid", "the file's Stay"]


def test_always_overrules_an_order(outpost):
    session = start(outpost(Timid=True), seed=1)
    session.order([0], "MoveTo((7, 2))")
    session.advance(60)
    assert places(session)[0] == (3, 2)
    assert latest(tables(session)[1]["decisions"], "reflex", 60) == {0: 1, 1: 0, MEDIC: 0}


def test_the_menu_has_what_each_type_can_do(session):
    menu = {each["name"]: each["types"] for each in briefing(session)["menu"]}
    assert [menu[name] for name in ("Fight", "AttackUnit", "Heal")] == [[0], [0], [1]]
    assert menu["Post"] == menu["Walk"] == menu["Habits"] == [0, 1]
    assert menu["Hunt"] == [0, 1] and "HarvestFrom" not in menu
    session.order([0, MEDIC], "Heal(AllyNo(1))", "Post((2, 5))")
    assert session.game.texts == {0: "Post((2, 5))", MEDIC: "Heal(AllyNo(1))"}


@pytest.mark.parametrize(
    ("units", "text", "words"),
    [
        ([MEDIC], "Fight(Closest)", "none of these units"),
        ([3, 6, 99], "Rest", "none of these units"),
        ([0], "Figt(Closest)", "did you mean `Fight`"),
        ([0], "Fight(AllyNo(1))", "enemy"),
        ([0], "Fight(lowest(enemies, hp))", "must be constants"),
        ([0], "Walk((8, 2))", "wall"),
        ([0], "Post((1, 1), 2)", "`Post`"),
        ([0], "Walk(", "expected|closed"),
        ([0], "1 + 1", "name of an action"),
    ],
)
def test_a_bad_order_is_refused_and_changes_nothing(session, units, text, words):
    with pytest.raises(WarError, match=words):
        session.order(units, text)
    assert not session.game.log and not session.game.texts


def test_the_goal_is_in_plain_words(session):
    told = briefing(session)
    assert told["about"] == "Hold the hill, and spare the farmer."
    assert told["wins"][0] == "at least 2 blue units are in Hill, for 20 ticks without a break"
    assert told["losses"] == ["no neutral Farmer is left", "no blue unit is left"]


def test_taking_back_an_order_returns_to_its_moment(session):
    session.order([0], "MoveTo((6, 5))")
    session.advance(10)
    before = session.recording()
    session.order(FEET, "Raid")
    session.advance()
    session.undo()
    assert (session.time, session.result) == (10, None)
    assert same_events(session.recording(), before)
    assert session.game.texts == {0: "MoveTo((6, 5))"}


def test_a_saved_game_replays_exactly(outpost, tmp_path):
    session = start(outpost("learning Habits"), controller="Post((3, 3))", out=tmp_path / "games")
    session.advance()
    session.restart()
    session.order(FEET, "AdvanceTo((12, 0))")
    session.advance(33)
    session.save(tmp_path / "half.json")
    session.order([1, MEDIC], "Raid")
    session.advance()
    again = start(tmp_path / "games" / "game-2.json")
    assert again.time == 0
    again.advance()
    assert same_events(again.recording(), session.recording())
    assert again.ending.changes == session.ending.changes
    assert start(tmp_path / "half.json").time == 33


@pytest.mark.parametrize("content", [b"", b"[1]", b'{"format": 2}', b"\xff", b"[" * 100_000])
def test_another_file_is_no_saved_game(tmp_path, content):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(WarError, match="not a game that `warc play` saved"):
        start(tmp_path / "a.json")


def test_the_opponent_learns_and_its_weights_are_used_again(outpost, tmp_path):
    session = start(outpost("learning Habits"), seed=2, out=tmp_path / "games")
    for _ in range(2):
        session.order([0], "Rest")
        session.advance()
        changes = session.ending.changes
        session.undo()  # Ending the game again must not teach it twice.
    fired = [each for each in changes if each.fired]
    change = 100 if session.endings[1].result.winner == "red" else -10
    assert fired and [each.after for each in fired] == [100 + change] * len(fired)
    assert sum(each.after for each in changes) == pytest.approx(400)
    assert sum(each.drawn for each in changes) == 3
    session.restart(2)
    later = start(tmp_path / "games" / "outpost-learned.war", seed=2)
    for each in (session, later):
        each.advance()
        assert [rule.before for rule in each.ending.changes] == [rule.after for rule in changes]
    assert later.learned_text().count("rule fight") == 1


def test_under_fog_only_what_is_seen_is_sent(outpost):
    session = start(outpost("Raid", "fog"), seed=1)
    session.order([0], "MoveTo((7, 5))")
    ever_seen, came = set(), {}
    while not session.result:
        truth, now = timeline_of(session.recording()).tables, session.time
        hp, xs, ys = (
            latest(truth[table], column, now)
            for table, column in (("health", "hp"), ("places", "x"), ("places", "y"))
        )
        eyes = [id for id in (*FEET, MEDIC) if hp[id]]
        seen = {
            id
            for id in hp
            if hp[id] and any((xs[id] - xs[n]) ** 2 + (ys[id] - ys[n]) ** 2 <= 9 for n in eyes)
        }
        came = {id: came.get(id, now) for id in seen}
        sent, found = tables(session)
        dead = {id for id in ever_seen if not hp[id]}
        assert seen <= {unit["id"] for unit in sent["units"]} <= seen | dead
        for name, table in found.items():
            assert {*table["id"]} <= seen | dead, name
            assert all(
                time >= came.get(id, 0) for id, time in zip(table["id"], table["time"], strict=True)
            )
        for table, column, true in (("health", "hp", hp), ("places", "x", xs)):
            assert {id: true[id] for id in seen}.items() <= latest(
                found[table], column, now
            ).items()
        assert {*found["decisions"]["id"], *found["tasks"]["id"]} <= {*FEET, MEDIC}
        ever_seen |= seen
        session.advance(1)
    assert len(ever_seen) == 6  # Both guards and the farmer came into view.


def test_a_run_is_played_against_or_compared_with(outpost, tmp_path):
    scenario = outpost()
    scenario.evolve(seed=1, workers=1, evaluations=300, out=tmp_path / "run", report=False)
    session = start(tmp_path / "run", seed=1)
    session.advance()
    assert session.rows()[0]["side"] == "red"
    assert session.about == "Hold the hill, and spare the farmer."
    assert session.result == scenario.play(seed=1, controller=tmp_path / "run")
    assert [each[1] for each in session.ending.others] == [
        "the evolved plan",
        "the file's controller",
    ]
    assert session.ending.others[1][2].units == scenario.play(seed=1).units
    with pytest.raises(WarError, match="not a run's"):
        start(tmp_path)


def test_in_the_air_a_person_faces_the_learner_and_sees_only_contacts():
    session = start(AIR, seed=1)
    assert session.rows() == [] and session.side == 1
    assert [unit["id"] for unit in tables(session)[0]["units"]] == [2]
    session.order([2], "MoveTo(0 km, 0 km)")
    while not (seen := {*tables(session)[1]["places"]["id"]} - {2}):
        session.advance(1)
    found = tables(session)[1]["places"]
    assert {*found["missiles"][found["id"] != 2]} == {-1}
    session.order([2], f"AttackUnit(EnemyNo({max(seen)}))")
    session.advance()
    launches = [row for row in session.recording().rows() if row["event"] == "launch"]
    assert next(row["target"] for row in launches if row["unit"] == 2) == max(seen)
    assert {each.group for each in session.ending.changes} == {"lead", "wingman"}
    assert session.endings[1].others[0][2] == warlang.load(AIR).play(seed=1)
