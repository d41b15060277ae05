"""The Python API, as its page in the manual describes it."""

import subprocess
import sys
from importlib.resources import files

import pytest

import warlang
from warlang.games.statistics import wilson_interval

EXAMPLES = files("warlang.examples")
PLAIN = (EXAMPLES / "masek/plain.war").read_text("utf-8")


@pytest.fixture(scope="module")
def plain():
    return warlang.loads(PLAIN + "tree Still { Idle }\ntree Raid { AttackClosestBase }")


@pytest.fixture(scope="module")
def escort():
    return warlang.load(EXAMPLES / "escort.war")


def test_one_error_carries_every_problem():
    with pytest.raises(warlang.WarError) as caught:
        warlang.loads(PLAIN + "let A = B\nlet C = 1 km + 1 s")
    assert [each.span.text for each in caught.value.problems] == ["B", "1 s"]


def test_play_gives_the_survivors_and_the_fitness(plain):
    result = plain.play()
    assert (result.ticks, result.winner, result.seed) == (401, "red", None)
    assert result.units[0] == warlang.games.results.Unit(3, "red", "Base", 23, 0, 10)
    assert result.fitness == 30 - sum(unit.hp for unit in result.units)


def test_evaluate_takes_controllers_names_and_text(plain):
    own = plain.evaluate(plain.trees.values(), workers=1)
    assert len(set(own)) == 3
    assert own[0] == plain.play()
    assert plain.evaluate(["Rush", "Still", "Raid"], workers=2) == own
    assert plain.evaluate(["Rush", "tree Mine { Idle }", plain.trees["Raid"]]) == own
    assert warlang.loads(PLAIN).evaluate(plain.trees.values()) == own
    assert len(plain.evaluate([])) == 0


def test_evaluate_can_take_the_other_side(plain):
    assert plain.evaluate(["Still"], side="red")[0].winner == "blue"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"controllers": ["Stil"]}, "did you mean `Still`"),
        ({"controllers": ["tree T { Idel }"]}, "<controller>:1:"),
        ({"controllers": ["let A = 1"]}, "one `tree` or `rules`"),
        ({"controllers": ["Rush"], "side": "green"}, "unknown side `green`"),
    ],
)
def test_evaluate_explains_a_mistake(plain, arguments, message):
    with pytest.raises(warlang.WarError, match=message):
        plain.evaluate(**arguments)


def test_the_seed_settles_a_random_game(escort):
    first = escort.play()
    assert escort.play(seed=first.seed) == first
    assert len({escort.play(seed=seed) for seed in range(8)}) > 1


def test_held_out_games_differ_from_training_ones_but_not_by_workers(escort):
    held_out = escort.play_games(40, seed=3, workers=1)
    training = escort.play_games(40, seed=3, training=True)
    assert held_out == escort.play_games(40, seed=3, workers=2)
    assert held_out != training
    assert training[0] == escort.play(seed=training[0].seed)
    assert held_out.wins == sum(each.winner == "blue" for each in held_out)
    assert held_out.win_interval[0] < held_out.win_ratio < held_out.win_interval[1]


def test_a_recording_is_of_the_same_game(escort):
    recording = escort.record(seed=5)
    assert recording.result == escort.play(seed=5)
    first = next(row for row in recording.rows() if row["event"] == "decision")
    assert (first["time"], first["unit"], first["order"]) == (0, 0, "enter")


def test_size_counts_the_controller_in_charge():
    text = PLAIN[: PLAIN.index("evolve")] + "evolve tree for blue { fitness size }\n"
    scenario = warlang.loads(text + "tree Three { sequence { Idle, Idle } }")
    assert scenario.play().fitness == 1
    assert scenario.evaluate(["Three"])[0].fitness == scenario.trees["Three"].size == 3


def test_wilson_interval_agrees_with_scipy():
    stats = pytest.importorskip("scipy.stats")
    for wins, games in [(0, 10), (7, 20), (200, 200)]:
        expected = stats.binomtest(wins, games).proportion_ci(method="wilson")
        assert wilson_interval(wins, games) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("command", ["check", "fmt --check"])
def test_checking_and_formatting_import_neither_numba_nor_numpy(command):
    words = [*command.split(), str(EXAMPLES / "masek/urban.war"), str(EXAMPLES / "air.war")]
    program = (
        f"import sys; from warlang.cli import main; status = main({words!r}); "
        "sys.exit(status or 'numba' in sys.modules or 'numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-P", "-c", program]).returncode == 0


def test_a_new_number_in_the_fitness_needs_no_new_code():
    text = (
        PLAIN[: PLAIN.index("evolve")]
        + "let Bonus = 1\nevolve tree for blue { fitness hp(red) * Bonus }"
    )
    once, thrice = warlang.loads(text), warlang.loads(text, set={"Bonus": 3})
    assert once.model.code.referee == thrice.model.code.referee
    assert (once.play().fitness, thrice.play().fitness) == (29, 87)


def test_a_team_plays_where_evolution_put_it():
    kiting = warlang.load(EXAMPLES / "kiting.war")
    run = kiting.evolve(seed=1, evaluations=300)
    training = kiting.play_games(len(run.seeds), controller=run.controllers, seed=1, training=True)
    assert training.mean_fitness == pytest.approx(run.fitness)
    assert kiting.evaluate([run.controllers], seed=1)[0] == warlang.loads(run.source).play(seed=1)
    with pytest.raises(warlang.WarError, match="did you mean `Archer`"):
        kiting.evaluate([{"Archr": "Kite"}])


def test_evolution_can_face_controllers_from_anywhere(plain):
    evolved = plain.evolve(seed=1, evaluations=100).controllers["blue"]
    run = plain.evolve(seed=1, evaluations=100, against=["Rush", plain.trees["Still"], evolved])
    assert len(run.model.plan.lineups) == 3
    assert warlang.loads(run.source).play_games(1).mean_fitness == pytest.approx(run.fitness)
