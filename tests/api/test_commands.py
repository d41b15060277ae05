"""`new`, `check`, `run`, `simplify` and `completion`, as a user types them."""

import json
import re
from pathlib import Path

import pytest

from warlang.cli import main
from warlang.cli.commands import COMMANDS
from warlang.cli.new import examples


@pytest.fixture
def warc(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        try:
            status = main(words)
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize("name", examples())
def test_each_example_is_clean_formatted_and_plays(warc, name):
    assert warc("new", name)[0] == 0
    name = name.removeprefix("masek/")
    assert warc("check", f"{name}.war") == (0, f"{name}.war: ok\n", "")
    assert warc("fmt", "--check", f"{name}.war")[0] == 0
    status, out, _ = warc("run", f"{name}.war", "--json", "--seed", "1")
    assert status == 0
    assert json.loads(out)["ticks"] > 0


def test_new_never_overwrites(warc):
    Path("urban.war").write_text("mine")
    status, _, err = warc("new", "urban")
    assert (status, Path("urban.war").read_text()) == (1, "mine")
    assert "already exists" in err
    assert "did you mean `urban`" in warc("new", "urbn")[2]


def test_run_goes_on_after_a_bad_file(warc):
    warc("new", "masek/plain")
    status, out, err = warc("run", "missing.war", "plain.war", "--json")
    assert status == 1
    assert err.startswith("missing.war:1:1: error: there is no such file")
    record = json.loads(out)
    assert list(record) == ["file", "ticks", "winner", "reason", "units", "fitness"]
    assert record["units"][0] == {"id": 3, "side": "red", "type": "Base", "x": 23, "y": 0, "hp": 10}


def test_run_says_how_it_ended(warc):
    warc("new", "masek/plain")
    assert warc("run", "plain.war")[1] == (
        "plain.war: red wins after 401 ticks: only red has units left; blue has 0 units; "
        "red has 6 units with 29 hp; blue's fitness 1\n"
    )


def test_trace_names_the_leaf_or_rule_behind_each_order(warc):
    Path("duel.war").write_text(
        """use microrts
        map 3 x 1
        tree Feint { sequence { Idle, AttackClosestEnemy, AttackClosestBase } }
        rules Guard {
          rule hit priority 1 { when me.hp < 4 then AttackClosestEnemy }
          rule base { then AttackClosestBase }
        }
        side blue { place Light at (0, 0), control Feint }
        side red { place Light at (1, 0), control Guard }
        limit 25 ticks"""
    )
    out = warc("run", "duel.war", "--trace")[1]
    log, _, rest = out.partition("\n\n")
    assert [re.split("  +", line.strip()) for line in log.splitlines()] == [
        ["time", "id", "unit", "at", "order", "target", "does", "from"],
        ["0", "0", "blue Light", "(0, 0)", "wait", "-", "wait until 10", "action 1: Idle"],
        ["0", "1", "red Light", "(1, 0)", "-", "-", "wait until 10", "no leaf or rule"],
        ["10", "0", "blue Light", "(0, 0)", "attack", "red Light 1", "strike at (1, 0)",
         "action 2: AttackClosestEnemy"],
        ["10", "1", "red Light", "(1, 0)", "-", "-", "wait until 20", "no leaf or rule"],
        ["15", "0", "blue Light", "(0, 0)", "wait", "-", "wait until 25", "action 1: Idle"],
        ["20", "1", "red Light", "(1, 0)", "attack", "blue Light 0", "strike at (0, 0)",
         "rule hit"],
    ]  # fmt: skip
    assert f"\n{rest}" == (
        "\nOrders of blue\n"
        "     2  action 1: Idle\n"
        "     1  action 2: AttackClosestEnemy\n"
        "     0  action 3: AttackClosestBase\n"
        "\nOrders of red\n"
        "     1  rule hit\n"
        "     0  rule base\n"
        "     2  no leaf or rule\n"
        "\nduel.war: a draw after 25 ticks: the time limit was reached; "
        "blue has 1 unit with 2 hp; red has 1 unit with 2 hp\n"
    )
    record = json.loads(warc("run", "duel.war", "--trace", "--json")[1])
    assert sum(each["count"] for each in record["fired"]) == len(record["trace"]) == 6


def test_many_games_report_a_win_ratio(warc):
    warc("new", "hold")
    words = ("run", "hold.war", "--games", "50", "--seed", "1", "--json")
    hard, easy = (json.loads(warc(*words, "--set", f"Wave={n}")[1]) for n in (5, 1))
    assert hard["wins"] + hard["draws"] + hard["losses"] == hard["games"] == 50
    assert hard["fitness"] < easy["fitness"]
    assert json.loads(warc(*words, "--control", "Kite")[1]) != json.loads(warc(*words)[1])


@pytest.mark.parametrize(
    "line",
    [
        "frobnicate",
        "run",
        "run a.war --seed -1",
        "run a.war --workers 0",
        "run a.war --set Reach",
        "run a.war --games 5 --trace",
        "run a.war b.war --html out.html",
        "run --html a.war b.war",
        "learn a.war --html a.war",
    ],
)
def test_wrong_usage_exits_with_2(warc, line):
    status, out, err = warc(*line.split())
    assert (status, out) == (2, "")
    assert "usage: warc" in err


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(warc, command):
    status, out, _ = warc(command, "--help")
    assert status == 0
    assert f"examples:\n  warc {command}" in out


def test_completion_knows_the_commands_and_their_options(warc):
    script = warc("completion", "bash")[1]
    assert all(word in script for word in ("evolve", "--until-win", "--trace"))


def test_check_gives_problems_as_json(warc):
    Path("a.war").write_text("let A = B")
    status, out, _ = warc("check", "a.war", "--json")
    assert status == 1
    problem = json.loads(out)["problems"][0]
    assert (problem["line"], problem["column"], problem["message"]) == (1, 9, "unknown name `B`")
