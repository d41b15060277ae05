"""Seeds, reasons, opponents, tournaments, traces and rows."""

import json
import pickle
import tracemalloc
from itertools import islice
from pathlib import Path

import pandas as pd
import pytest

import warlang
from warlang.cli import main
from warlang.games import results as results_module
from warlang.report import plots

FIELD = """use microrts
map 12 x 8
tree Still { Idle }
tree Shy { sequence { Idle, AttackClosestEnemy } }
side blue { place Light at (1, 1), place Heavy at (1, 4), control Rush }
side red { place Light at (10, 6), place Heavy at (10, 2), control Rush }
limit 600 ticks
"""
BLOCK = "evolve tree for blue per type { from Idle, AttackClosestEnemy\nagainst Shy, Rush }"
DUEL = """use microrts
map 5 x 3
side blue { place Light at (0, 1), control Rush }
side red { place Light at (4, 1), control Rush }
"""


@pytest.fixture(scope="module")
def field():
    return warlang.loads(FIELD + BLOCK.replace("}", "\ntest 30\ntest against Still }"))


@pytest.fixture
def warc(tmp_path, monkeypatch, capsys, field):
    monkeypatch.chdir(tmp_path)
    Path("field.war").write_text(str(field))

    def run(line):
        status, (out, err) = main(line.split()), capsys.readouterr()
        assert status == 0, err
        return [json.loads(each) for each in out.splitlines()] if "--json" in line else out + err

    return run


@pytest.mark.parametrize("asked", [{}, {"training": True}, {"jitter": 3}, {"jitter": 0}])
def test_each_results_seed_replays_its_game(field, asked):
    games = field.play_games(6, seed=1, **asked)
    assert len(set(games)) > 1 and len({game.seed for game in games}) == len(games)
    assert [field.play(seed=game.seed) for game in games] == games
    assert field.record(seed=games[-1].seed).result == games[-1]
    assert field.play(seed=games[-1].seed).seed == games[-1].seed


def test_a_seed_replays_in_the_command_and_with_other_controllers(warc, field):
    game = field.play_games(3, seed=2**63 - 1, controller="Shy")[4]
    (line,) = warc(f"run field.war --seed {game.seed} --control Shy --json")
    assert (line["ticks"], line["fitness"], line["seed"]) == (game.ticks, game.fitness, game.seed)
    for game in field.play_games(3, seed=1, side="red", against=["Shy", "Still"]):
        assert field.play(seed=game.seed, side="red", against=game.against) == game


def test_one_game_is_as_stated_unless_it_is_jittered(warc, field):
    assert field.play(seed=1) == field.play(seed=2) and field.play().seed is None
    assert len({field.play(seed=seed, jitter=2) for seed in range(6)}) > 1
    assert warc("run field.war --seed 4 --jitter 2 --json")[0]["ticks"] == (
        field.play(seed=4, jitter=2).ticks
    )
    with pytest.raises(warlang.WarError, match="from 0 to"):
        field.play(jitter=-1)


def test_many_games_are_the_held_out_games_of_a_run(field):
    run = field.evolve(seed=3, evaluations=50)
    games = field.play_games(field.model.plan.test_games, seed=3, controller=run.controllers)
    played = {name: each.win_ratio for name, each in games.by_opponent().items()}
    assert played == {each.opponent: each.evolved.win_ratio for each in run.comparisons}


def test_each_opponent_has_a_row_and_the_fitness_has_an_owner(warc, field):
    (line,) = warc("run field.war --games 20 --seed 1 --json")
    assert [row["against"] for row in line["opponents"]] == ["Shy", "Rush", "Still"]
    for row in line["opponents"]:
        assert row["wins"] == field.play_games(20, seed=1, against=row["against"]).wins
    assert sum(line["reasons"].values()) == line["games"] == 60
    assert warc("run field.war --games 20").splitlines()[-1].startswith("Still    1.00")
    assert "blue's mean fitness" in warc("run field.war --games 2 --side red")


@pytest.mark.parametrize(
    ("text", "reason", "words"),
    [
        (DUEL, "standoff", "a standoff"),
        (DUEL + "limit 5 ticks", "limit", "the time limit"),
        (DUEL.replace("Light at (0, 1)", "Base at (0, 1)"), "one_side_left", "only red has"),
        (
            DUEL + "win red when count(red) == 0\nwin blue when elapsed > 9 ticks",
            "win_line",
            "`win blue when elapsed > 9 ticks` came true",
        ),
    ],
)
def test_a_result_says_why_its_game_ended(warc, text, reason, words):
    Path("a.war").write_text(text)
    assert warc("run a.war --json")[0]["reason"] == reason
    assert words in warc("run a.war")


def test_a_trace_has_cells_targets_and_clashes(warc):
    Path("a.war").write_text(DUEL + "limit 10 ticks")
    trace = warc("run a.war --trace --json")[0]["trace"]
    keys = ("time", "x", "target", "does", "to_x", "clash")
    assert [[each[key] for key in keys] for each in trace] == [
        [0, 0, 1, "step", 1, False], [0, 4, 0, "step", 3, False],
        [8, 1, 1, "step", 2, True], [8, 3, 0, "step", 2, True],
    ]  # fmt: skip
    assert "red Light 1    clash at (2, 1)" in warc("run a.war --trace")


def test_a_trace_that_comes_in_parts_is_that_of_the_recording():
    scenario = warlang.loads(DUEL + "limit 20000 ticks")
    traced = [(each["time"], each["unit"]) for each in scenario.trace().decisions()]
    decisions = (row for row in scenario.record().rows() if row["event"] == "decision")
    assert traced == [(each["time"], each["unit"]) for each in decisions]
    assert len(traced) == 5000


def test_long_traces_and_many_large_games_take_little_memory():
    endless = warlang.loads(DUEL + "limit 10000000 ticks")
    crowd = DUEL.replace("5 x 3", "64 x 64\nregion All = (9, 9)..(63, 63)") + "limit 1 ticks"
    crowd = warlang.loads(crowd.replace("Light at (0, 1)", "1000 Base in All"))
    next(endless.trace().lines()), crowd.play_games(1, workers=1)
    tracemalloc.start()
    try:
        assert len(list(islice(endless.trace().lines(), 10))) == 10
        games = crowd.play_games(2000, seed=1, workers=1)
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()
    assert games[-1].units == crowd.play(seed=games[-1].seed).units


def test_survivors_that_were_not_kept_are_the_same(field, monkeypatch):
    kept = field.play_games(4, seed=1)
    monkeypatch.setattr(results_module, "MOST_SURVIVORS_KEPT", 0)
    replayed = field.play_games(4, seed=1)
    assert not replayed.survivors.size and replayed.rows() == kept.rows()
    assert pickle.loads(pickle.dumps(replayed)) == kept


def test_pandas_takes_results_and_events(field):
    games = field.play_games(5, seed=1)
    frame = pd.DataFrame(games.rows())
    assert frame.won.sum() == games.wins and frame.fitness.tolist() == [g.fitness for g in games]
    assert field.play(seed=frame.seed[7]) == games[7] and frame.seed.dtype == "uint64"
    assert frame.hp_red[0] == sum(unit.hp for unit in games[0].units if unit.side == "red")
    recording = field.record(against="Still")
    events = pd.DataFrame(recording.rows())
    assert events.query("event == 'death' and side == 'red'").type.tolist() == ["Heavy", "Light"]
    assert set(events.query("event == 'decision' and side == 'red'")["from"]) == {"action 1: Idle"}


def test_events_in_the_air_are_labelled_too():
    air = warlang.load(Path(__file__).parents[1] / "released/examples/air.war")
    events = pd.DataFrame(air.record(seed=1).rows())
    assert set(events.radar.dropna()) <= {"off", "searching", "locked"}
    assert events.query("event == 'kill'")[["side", "shooter"]].values.tolist() == [["blue", 2]]
    with pytest.raises(warlang.WarError, match="no map"):
        air.play(jitter=1)


def test_the_front_is_the_elites_that_no_other_beats(field):
    block = "measure left = hp(blue) in 0..8\nmeasure time = elapsed in 0..600 ticks\njitter 0"
    scenario = warlang.loads(FIELD + BLOCK.replace("Rush }", f"Rush\n{block} }}"))
    run = scenario.evolve(seed=1, evaluations=1500, method="elites")
    rows = pd.DataFrame(run.archive.rows())
    front = run.archive.front("left", "time", maximise=["left"], least_win_ratio=0)
    points = set(zip(rows.left, rows.time, strict=True))
    unbeaten = {
        p for p in points if not any(q != p and q[0] >= p[0] and q[1] <= p[1] for q in points)
    }
    assert [(row["left"], row["time"]) for row in front] == sorted(unbeaten, reverse=True)
    assert 1 < len(front) < len(points) and run.archive.prefers_more("left")
    replayed = scenario.play_games(1, controller=run.elite(front[0]["elite"]))
    assert replayed.mean_fitness == pytest.approx(front[0]["training_fitness"])


def test_a_run_or_another_file_is_an_opponent_as_it_stands(warc, field):
    own = "action Nap = wait(7 ticks)\ntree Lazy { sequence { Nap, AttackClosestEnemy } }\n"
    team = "control Light with Lazy, control Heavy with Still"
    Path("run").mkdir()
    Path("run/best.war").write_text(own + FIELD.replace("control Rush", team, 1))
    spliced = warlang.loads(own + team.join(FIELD.rsplit("control Rush", 1)))
    expected = spliced.play()
    assert expected != warlang.loads(FIELD).play()
    assert warlang.loads(FIELD).play(against=Path("run")) == expected
    assert warc("run field.war --against run --json")[0]["ticks"] == expected.ticks
    lazy = spliced.play(against="Lazy").ticks
    assert warc("run field.war --against run/best.war:Lazy --json")[0]["ticks"] == lazy
    for number, against in enumerate(("run,Shy", "run:Lazy,Rush")):
        warc(f"evolve field.war --against {against} --evaluations 20 --out {number} --no-report")
        warc(f"evolve {number}/resolved.war --resume --evaluations 40 --out {number} --no-report")
        grammar = warc(f"grammar {number}/best.war")
        assert "Idle" in grammar and "Nap" not in grammar
        faced = warlang.load(f"{number}/best.war").play(controller="Rush")
        assert faced.ticks == (expected.ticks, lazy)[number]
    team = {"Light": "Shy", "Heavy": "Still"}
    faced = warlang.loads(field.evolve(against=team, evaluations=20).source)
    assert faced.play(controller="Rush") == field.play(against=team)
    with pytest.raises(warlang.WarError, match="is a team"):
        field.evolve(against=[team, "Rush"])


def test_an_opponent_from_a_file_never_takes_on_another_meaning(warc):
    for name, ticks in (("a", 7), ("b", 40)):
        own = f"action Nap = wait({ticks} ticks)\ntree Lazy {{ sequence {{ Nap, Rush }} }}\n"
        Path(f"{name}.war").write_text(own + FIELD)
    a, b = warlang.load("a.war"), warlang.load("b.war")
    assert a.play(against="b.war:Lazy") == b.play(against="Lazy") != a.play(against="Lazy")


def test_a_side_that_learns_still_does_as_an_opponent(warc):
    air = Path(__file__).parents[1] / "released/examples/air.war"
    scenario = warlang.load(air)
    own = scenario.play_games(8, seed=1, side="red")
    assert scenario.play_games(8, seed=1, side="red", against=air) == own
    assert len(set(own)) > 1


@pytest.mark.parametrize("command", ["run", "evolve --evaluations 10 --no-report"])
def test_playing_and_evolving_show_warnings(warc, field, command):
    Path("a.war").write_text(f"{field}\nlet Spare = 1\ntree Given {{ Idle }}")
    shown = warc(f"{command} a.war --against Given")
    assert shown.count("warning: the constant `Spare` is never used") == 1
    assert "`Given` is never used" not in shown


def test_evaluating_and_simplifying_take_an_opponent(field):
    assert field.evaluate(["Rush"], against="Still")[0] == field.play(against="Still")
    wary = "tree Wary { selector { sequence { me.hp < 4, Idle }, Rush } }"
    assert field.simplify(wary, against="Still").size < field.simplify(wary, against="Shy").size


def test_simplifying_reports_the_seed_of_jittered_games(warc):
    assert "in the games of seed 7" in warc("simplify field.war Shy --seed 7")
    Path("exact.war").write_text(FIELD)
    assert "seed" not in warc("simplify exact.war Shy --seed 7")


@pytest.mark.parametrize("names", [["Rsh"], ["Rush", "Rsh"], ["Rush", "Rush"]])
def test_a_tournament_has_no_score_for_games_that_it_did_not_play(field, names):
    with pytest.raises(ValueError, match="no games of `R"):
        field.tournament(["Still", "Rush"], games=1).score(*names)


def test_a_tournament_plays_each_pair_from_both_sides(warc, field):
    tournament = field.tournament(["Still", "Rush", "Shy"], games=10, seed=1)
    assert len(tournament.rows()) == 12
    for row in tournament.rows():
        alone = field.play_games(
            10, seed=1, controller=row["name"], against=row["against"], side=row["side"]
        )
        assert (row["wins"], row["draws"], row["losses"]) == (alone.wins, alone.draws, alone.losses)
    frame = pd.DataFrame(tournament.rows()).groupby("name").score.mean()
    lines = warc("tournament field.war Still Rush Shy --games 10 --seed 1 --json")
    assert {line["name"]: line["score"] for line in lines} == pytest.approx(frame.to_dict())
    assert [line["name"] for line in lines] == ["Rush", "Shy", "Still"]
    assert warc("tournament field.war Still Rush").splitlines()[1].split()[:3] == [
        "1",
        "Rush",
        "1.00",
    ]


@pytest.mark.parametrize("against", ["Rush", "self"])
def test_the_default_search_has_an_archive_and_tactics_that_run(warc, against):
    scenario = warlang.loads(FIELD + BLOCK.replace("Shy, Rush", against))
    run = scenario.evolve(seed=1, generations=2, out="run", report=False)
    assert run.method == "racing" and len(pd.DataFrame(run.archive.rows())) > 1
    tactics = list(Path("run/tactics").iterdir())
    assert tactics and all(warlang.load(each).play().ticks for each in tactics)
    assert len(plots.archive_figures(run)) == 2


def test_a_result_is_called_evolved_though_its_opponent_was(warc):
    scenario = warlang.loads(FIELD + BLOCK.replace(" per type", ""))
    first = scenario.evolve(seed=1, evaluations=20, out="first", report=False)
    for opponent in ("first", "first:Evolved", first.controllers["blue"]):
        second = scenario.evolve(seed=2, evaluations=20, against=opponent)
        assert second.controllers["blue"].name == "Evolved"


def test_a_runs_files_play_without_warnings_of_what_the_result_replaced(warc, field):
    Path("a.war").write_text(
        str(field).replace("control Rush", "control Old", 1) + "tree Old { Idle }"
    )
    warc("evolve a.war --evaluations 10 --no-report --out run")
    assert "never used" in warc("check run/best.war") and "warning" not in warc("run run/best.war")


def test_self_play_claims_no_interval_for_a_game_that_is_always_the_same():
    block = BLOCK.replace("Shy, Rush", "self\njitter 0")
    run = warlang.loads(FIELD + block).evolve(seed=1, evaluations=10)
    assert run.test.is_exact and "the only game" in run.findings[0]


@pytest.mark.parametrize("against", ["Rush", "field.war:Shy"])
def test_a_file_for_self_play_takes_any_method_with_other_opponents(warc, against):
    Path("self.war").write_text(FIELD + BLOCK.replace("Shy, Rush", "self\ntest 10"))
    line = "--out run --no-report --json --generations"
    warc(f"evolve self.war --against {against} --method gp --option population=4 {line} 1")
    for count, file in ((2, "self.war"), (3, "run/resolved.war")):
        (run,) = warc(f"evolve {file} --resume {line} {count}")
        assert (run["method"], run["generations"]) == ("gp", count)


def test_the_json_of_a_run_says_how_to_replay_its_training_games(warc):
    (run,) = warc("evolve field.war --seed 4 --evaluations 40 --out run --no-report --json")
    (again,) = warc(
        f"run run/best.war --games {run['training_games'] // 2} --training --seed 4 --json"
    )
    assert (again["fitness"], again["win_ratio"]) == pytest.approx(
        (run["fitness"], run["win_ratio"])
    )


def test_a_lone_team_is_not_taken_for_a_list_of_names():
    scenario = warlang.loads(
        "use microrts\nmap 4 x 1\n"
        "side blue { place Light at (0, 0), control Rush }\nside red { place Base at (3, 0) }"
    )
    assert len(scenario.evaluate(scenario.trees, side="blue")) == len(scenario.trees)
    with pytest.raises(TypeError, match="must be a list"):
        scenario.evaluate({"blue": scenario.trees["Rush"]}, side="blue")
