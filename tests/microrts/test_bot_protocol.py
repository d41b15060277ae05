"""`warc bot`, as a scripted client meets it."""

import json
import re
import signal
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from hosting import map_text
from serving import Client, serving, state

import warlang
from warlang.cli import main
from warlang.microrts import server as protocol
from warlang.microrts.bot import Bot

UP, RIGHT, DOWN, LEFT = range(4)
DUEL = "0 Light 0 0; 1 Light 7 7"
# They share one set of primitives, so it is compiled once.
SKIRMISH = """
use microrts
let UnitTable = 2
map 8 x 8
action Go(where_to: cell) = approach(where_to)
action Pause(time: 1..9 ticks) = wait(time)
tree Count { sequence { Pause(1 ticks), Pause(2 ticks), Pause(3 ticks) } }
tree Post { Go((5, 0)) }
tree Rest { Pause(9 ticks) }
side blue {
  place Light at (0, 0)
  place Ranged at (0, 1)
  place Light at (0, 2) as guard
  control Light with Count
  control Ranged with Rush
  control guard with Rest
}
side red {
  place Light at (7, 7)
  control Rush
}
"""


def step(direction):
    return {"type": 1, "parameter": direction}


def wait(ticks):
    return {"type": 0, "parameter": ticks}


@pytest.fixture(scope="module")
def skirmish():
    return warlang.loads(SKIRMISH)


@pytest.fixture
def served(skirmish):
    with serving(skirmish) as port_and_said:
        yield port_and_said


def eventually(said, words):
    for _ in range(500):
        if any(words in line for line in said):
            return True
        time.sleep(0.01)
    return False


def test_a_unit_keeps_its_place_in_its_tree_until_the_next_game(served):
    with Client(served[0]) as client, Client(served[0]) as other:
        assert client.orders(0, DUEL) == {0: wait(1)}
        assert other.orders(0, DUEL) == {0: wait(1)}
        assert client.orders(0, DUEL, time=1) == {0: wait(2)}
        assert (
            client.orders(0, DUEL, time=2, pending=[{"ID": 0, "time": 1, "action": wait(2)}]) == {}
        )
        assert client.orders(0, DUEL, time=3) == {0: wait(3)}
        assert other.orders(0, DUEL, time=1) == {0: wait(2)}
        assert other.ask("gameOver -1", "", "") == "ack"
        assert other.orders(0, DUEL, time=5) == {0: wait(1)}
        # A game may also begin unannounced.
        assert other.orders(0, DUEL) == {0: wait(1)}
    assert not [line for line in served[1] if "hung up" not in line]


def test_xml_is_answered_in_xml(served):
    board = map_text("0 Ranged 0 0; 1 Light 2 1")
    line = f'<rts.GameState time="0">{board}<actions/></rts.GameState>'
    with Client(served[0]) as client:
        assert client.ask('preGameAnalysis 1000 "a folder"', line) == "ack"
        assert client.ask("getAction 0", line) == (
            '<PlayerAction><action unitID="0"><UnitAction type="5" x="2" y="1" /></action>'
            "</PlayerAction>"
        )


@pytest.mark.parametrize("language", ["json", "xml"])
def test_the_map_may_come_only_before_the_game(served, language):
    whole = json.dumps(state(DUEL))
    if language == "xml":
        whole = f'<rts.GameState time="0">{map_text(DUEL, size=(8, 8))}<actions/></rts.GameState>'
    bare = re.sub(r'"width.*0", | width.*"8"|<terrain>0*</terrain>', "", whole)
    with Client(served[0]) as client, Client(served[0]) as untold:
        expected = client.ask("getAction 0", whole)
        assert "unitID" in expected and "terrain" not in bare
        assert "the map's width" in untold.ask("getAction 0", bare)
    with Client(served[0]) as client:
        assert client.ask("preGameAnalysis 1000", whole) == "ack"
        assert client.ask("getAction 0", bare) == expected


@pytest.mark.parametrize(("system", "may_share"), [("linux", True), ("win32", False)])
def test_on_windows_a_second_bot_cannot_share_the_port(skirmish, monkeypatch, system, may_share):
    monkeypatch.setattr(protocol, "sys", SimpleNamespace(platform=system))
    with protocol.Server(Bot.of(skirmish.model), "127.0.0.1", 0, print) as server:
        assert bool(server.socket.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR)) == may_share


def test_roles_go_to_the_units_that_stand_for_the_files(served):
    with Client(served[0]) as client:
        assert client.orders(0, "0 Light 0 2; 0 Light 0 0; 1 Light 7 7") == {0: wait(9), 1: wait(1)}
        assert client.orders(1, "1 Light 5 5; 1 Light 6 6; 0 Light 0 0") == {0: wait(1), 1: wait(9)}


def test_a_type_without_a_controller_plays_as_the_most_similar(served):
    with Client(served[0]) as client:
        assert client.orders(0, "0 Heavy 0 0; 0 Base 3 3; 1 Light 7 7") == {0: wait(1)}
    assert "note: the file has no controller for a Heavy, so it plays as Light" in served[1]
    assert "note: the file has no controller for a Base, so it waits" in served[1]


def test_the_sides_own_controller_comes_before_a_similar_types():
    scenario = warlang.loads(SKIRMISH.replace("control Ranged with Rush", "control Rush"))
    with serving(scenario) as (port, said), Client(port) as client:
        assert client.orders(0, "0 Heavy 0 0; 1 Light 7 7") == {0: step(RIGHT)} and not said


def test_a_controller_that_names_places_sees_the_map_from_its_own_corner(skirmish):
    with serving(skirmish, control="Post") as (port, said), Client(port) as client:
        assert client.orders(0, DUEL) == {0: step(RIGHT)} and not said
        assert client.orders(1, DUEL) == {1: step(LEFT)} and "mirror image" in said[0]
        assert client.orders(1, "1 Light 0 11; 0 Light 9 0", size=(10, 12)) == {0: step(RIGHT)}
        assert "another map" in said[1]


def test_places_that_self_play_chose_for_both_sides_are_not_mirrored():
    sides = "side blue { place Light at (0, 0), control Post }\n"
    sides += "side red { place Light at (7, 7), control Rush }\n"
    text = SKIRMISH.partition("side blue")[0] + sides + "evolve tree for blue { against self }"
    with serving(warlang.loads(text)) as (port, said), Client(port) as client:
        assert client.orders(1, DUEL) == {1: step(UP)} and not said


def test_any_other_sees_it_as_the_engine_shows_it_to_that_player(skirmish):
    with serving(skirmish, control="Rush") as (port, said), Client(port) as client:
        assert client.orders(0, DUEL) == {0: step(RIGHT)}
        assert client.orders(1, DUEL) == {1: step(UP)} and not said


def test_no_primitive_of_the_economy_names_a_place():
    text = "use economy\nmap 4 x 4\nside a { place Base at (0, 0), stock 5, control Every }\n"
    text += "side b { place Worker at (3, 3), control Rush }\n"
    text += "tree Every { selector { Build(Base, 1, 1), Expand(4), Train(Worker, 1), Gather(1),"
    text += "Muster(2, 2), Defend(2), Assault(Foe, 1), Scout } }"
    assert not Bot.of(warlang.loads(text).model).names_places


def test_another_table_is_named_once_and_played_by(served):
    for _ in range(2):
        with Client(served[0], table=1) as client:
            assert client.orders(0, DUEL) == {0: wait(1)}
    [note] = [line for line in served[1] if "table" in line]
    assert "Base has made_in 250, not 200;" in note and "Heavy has hp 4, not 8;" in note


def test_a_pending_order_for_an_impossible_cell_does_no_harm(served):
    orders = [step(LEFT), step(77), {"type": 5, "x": -9999, "y": 9999}]
    with Client(served[0]) as client:
        for order in orders:
            pending = [{"ID": 1, "time": 0, "action": order}, {"ID": 9, "time": 0, "action": order}]
            answer = client.orders(0, "0 Ranged 0 0; 1 Light 1 0", time=1, pending=pending)
            assert answer == {0: {"type": 5, "x": 1, "y": 0}}


def changed(**changes):
    return json.dumps(state(DUEL) | {"pgs": state(DUEL)["pgs"] | changes})


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["GET / HTTP/1.1"], "no such request"),
        (["\x1b[2J"], "no such request"),
        (["getAction 2"], "no such request"),
        (["getAction 0", "{"], "no MicroRTS state"),
        (["getAction 0", '{"a": ' + "[" * 100_000], "no MicroRTS state"),
        (["getAction 0", "<rts.GameState>"], "not well-formed"),
        (["getAction 0", '<!DOCTYPE a [<!ENTITY a "b">]><a/>'], "no entities"),
        (["getAction 0", changed(width=10**9)], "$.pgs.width"),
        (["getAction 0", changed(terrain="01")], "needs 64 cells"),
        (["getAction 0", json.dumps(state("0 Light 8 0"))], "no free cell"),
        (["getAction 0", json.dumps(state("0 Light 1 1; 1 Light 1 1"))], "no free cell"),
        (["getAction 0", json.dumps(state("0 Dragon 1 1"))], "no type `Dragon`"),
        (["utt", "[]"], "no MicroRTS table"),
    ],
)
def test_a_malformed_message_is_named_and_the_server_goes_on(served, lines, words):
    port, said = served
    with Client(port) as bystander, Client(port) as client:
        answer = client.ask(*lines)
        assert answer.startswith("error: ") and words in answer
        assert words in said[0] and "\x1b" not in said[0]
        assert bystander.orders(0, DUEL) == {0: wait(1)}


def test_a_state_needs_a_table_and_a_line_has_a_limit(served, monkeypatch):
    with Client(served[0], table=None) as client:
        assert "with `utt`" in client.ask("getAction 0", json.dumps(state(DUEL)))
    monkeypatch.setattr(protocol, "MAX_BYTES", 100)
    with Client(served[0], table=None) as client:
        assert "a line is longer than" in client.ask("x" * 101)


def test_a_dropped_connection_is_told_and_frees_its_place(skirmish, monkeypatch):
    monkeypatch.setattr(protocol, "MAX_CONNECTIONS", 1)
    with serving(skirmish) as (port, said):
        with Client(port) as client, Client(port, table=None) as refused:
            assert b"connections are open already" in refused.greeting
            client.orders(0, DUEL)
        assert eventually(said, "hung up in the middle of a game")
        with Client(port) as client:
            assert client.orders(0, DUEL) == {0: wait(1)}


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_the_command_listens_on_this_machine_until_ctrl_c(tmp_path, capsys):
    (file := tmp_path / "skirmish.war").write_text(SKIRMISH)
    command = [sys.executable, "-m", "warlang", "bot", file, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as bot:
        try:
            line = next(line for line in bot.stderr if line.startswith("listening"))
            port = re.fullmatch(r"listening on 127\.0\.0\.1:(\d+)\n", line)[1]
            assert main(["bot", str(file), "--port", port]) == 1
            assert "cannot listen on 127.0.0.1:" in capsys.readouterr().err
            with Client(int(port)) as client:
                assert client.orders(0, DUEL) == {0: wait(1)}
                bot.send_signal(signal.SIGINT)
                assert bot.wait(60) == 130
        finally:
            bot.kill()


@pytest.mark.parametrize(
    "rule",
    [
        "on strike(who) { who.hp -= 1 }",
        "ability Rest { takes 1 tick }",
        "terrain Mud = (1, 0) { slows 2 }",
    ],
)
def test_rules_that_microrts_lacks_are_refused(rule, tmp_path, capsys):
    sides = "side a { place Light at (0, 0), control Rush }\nside b { place Base at (2, 0) }"
    (path := tmp_path / "own.war").write_text(f"use microrts\nmap 3 x 1\n{sides}\n{rule}")
    assert main(["bot", str(path), "--port", "0"]) == 1
    assert "MicroRTS cannot host a scenario with" in capsys.readouterr().err


def test_the_air_world_is_refused(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert (main(["new", "air"]), main(["bot", "air.war", "--port", "0"])) == (0, 1)
    assert "cannot host a scenario of the air world" in capsys.readouterr().err
