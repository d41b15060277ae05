"""Budgets, results and sameness, through the Python API."""

import pickle

import numpy as np
import pytest

import warlang
from warlang.evolution import budget, tally
from warlang.evolution.driver import Ending
from warlang.evolution.rounds import Round
from warlang.evolution.scoring import Scorer
from warlang.evolution.task import Task
from warlang.runs import Interrupted
from warlang.runs.results import HURRIED_SECONDS
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.native.stopwatch import Stopwatch
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, encode

METHODS = ["gp", "elites"]


@pytest.mark.parametrize("method", METHODS)
def test_any_number_of_workers_gives_the_same_run(plain, method):
    one, three = (plain.evolve(seed=4, evaluations=3000, method=method, workers=n) for n in (1, 3))
    assert (one.best, one.simulated) == (three.best, three.simulated)
    assert one.history.tolist() == three.history.tolist()
    assert (
        plain.evolve(seed=5, evaluations=3000, method=method).history.tolist()
        != one.history.tolist()
    )


@pytest.mark.parametrize("population", [2, 25, 101])
def test_every_generation_has_the_whole_population(plain, population):
    run = plain.evolve(seed=1, generations=7, method="gp", options={"population": population})
    assert run.history.evaluations.tolist() == [population * n for n in range(1, 8)]
    assert 0 < run.simulated <= run.evaluations


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("evaluations", [1, 777])
def test_a_budget_of_evaluations_is_exact(plain, method, evaluations):
    assert plain.evolve(seed=1, evaluations=evaluations, method=method).evaluations == evaluations


def test_a_budget_of_seconds_holds_for_the_finals_too(example, monkeypatch):
    """On a clock that ticks with the games, so that this machine's speed does not matter."""
    scenario, played, share = warlang.loads(example("random_chokepoint")), [0], Evaluator.share

    def counted(self, job, batch, jobs, games):
        share(self, job, batch, jobs, games)
        played[0] += games

    monkeypatch.setattr(Evaluator, "share", counted)
    monkeypatch.setattr(
        Stopwatch,
        "read",
        lambda watch: (played[0] - vars(watch).setdefault("start", played[0])) / 2000,
    )
    for seconds in (1.5, 8):
        played[0] = 0
        run = scenario.evolve(seed=1, seconds=seconds, workers=1)
        assert run.ending is Ending.BUDGET and run.test
        assert run.seconds == pytest.approx(played[0] / 2000, abs=0.01)
        assert seconds / 2 <= run.seconds <= seconds + HURRIED_SECONDS


@pytest.mark.parametrize("method", ["racing", *METHODS])
@pytest.mark.parametrize("games", [99, 1500, 2001])
def test_no_method_plays_more_games_than_its_budget(example, method, games):
    run = warlang.loads(example("hold")).evolve(seed=1, games=games, method=method, workers=1)
    assert 0.6 * games < run.simulated <= games


def test_a_budget_too_small_for_one_candidate_is_refused(example):
    with pytest.raises(warlang.WarError, match="one candidate plays 8"):
        warlang.loads(example("hold")).evolve(games=7, method="gp")


OWN = """use microrts
    map 6 x 1
    side blue { place Heavy at (0, 0), control Rush }
    side red { place Worker at (5, 0), control Wait }
    tree Wait { Idle }
    evolve tree for blue { jitter 0
      %s }"""


def test_the_files_own_controller_competes_if_evolution_could_have_built_it():
    runs = [
        warlang.loads(OWN % "").evolve(seed=seed, evaluations=1, workers=1) for seed in range(12)
    ]
    assert all(run.win_ratio == 1 for run in runs)
    own = next(run for run in runs if run.is_own)
    assert own.source.startswith("# This is the file's own") and own.summary()["is_own"]


@pytest.mark.parametrize("test", ["", "test 5"])
def test_a_result_that_is_worse_than_the_files_own_says_so_first(test):
    run = warlang.loads(OWN % f"from Idle\n{test}").evolve(seed=1, evaluations=20, workers=1)
    warning = "# This is worse than the file's own controller: it wins 0 against 1.\n"
    assert run.best.startswith(warning) and run.source.startswith(warning)
    assert run.summary()["worse_than_own"] and not run.is_own


def test_the_default_budget_counts_work_and_not_time(plain, monkeypatch):
    monkeypatch.setattr(budget, "DEFAULT_WORK", 10**7)
    one, two = (plain.evolve(seed=1, workers=n) for n in (1, 2))
    assert one.evaluations == two.evaluations < 10_000 and one.best == two.best
    assert plain.evolve(seed=1, evaluations=one.evaluations).best == one.best


@pytest.mark.parametrize("method", METHODS)
def test_a_budget_of_games_is_exact(plain, method):
    assert plain.evolve(seed=1, games=700, method=method).simulated == 700


def test_a_target_ends_the_run_at_the_first_candidate_to_reach_it(plain):
    run = plain.evolve(seed=1, target=22, evaluations=100_000)
    assert run.ending is Ending.TARGET and run.fitness >= 22
    assert plain.evolve(seed=1, evaluations=run.evaluations - 1).fitness < 22


def test_a_callback_stops_the_run_by_returning_true(plain):
    calls = []
    run = plain.evolve(seed=1, evaluations=10**7, progress=lambda p: calls.append(p) or True)
    assert run.ending is Ending.STOPPED and len(calls) == 1 and run.evaluations <= 256


def test_generations_in_the_file_are_the_default_budget(plain):
    assert plain.evolve(seed=1, method="gp", options={"generations": 3}).generations == 3


@pytest.mark.parametrize("name", ["masek/plain", "masek/chokepoint", "masek/urban"])
def test_until_win_returns_the_first_winner(example, name):
    run = warlang.loads(example(name)).evolve(seed=1, until_win=True, evaluations=250_000)
    assert (run.ending, run.winner, run.first_win) == (Ending.WIN, "blue", run.evaluations)
    replayed = warlang.loads(run.source).play()
    assert (replayed.winner, replayed.fitness) == ("blue", run.fitness)


def test_an_elite_keeps_the_fittest_in_the_population(plain):
    options = {"elite": 1, "population": 9, "mutation": 1.0, "selection": "tournament"}
    history = plain.evolve(seed=2, generations=60, method="gp", options=options).history
    assert (history.top_fitness == history.best_fitness).all()
    options["elite"] = 0
    history = plain.evolve(seed=2, generations=60, method="gp", options=options).history
    assert (history.top_fitness < history.best_fitness).any()


@pytest.mark.parametrize(
    ("fitness", "copies"),
    [
        ([1, 3, 0, 4], [1, 3, 0, 4]),
        ([-5, -2, 0], [0, 3, 5]),
        ([0] * 4, [2] * 4),
        ([-3] * 2, [4] * 2),
    ],
)
def test_universal_sampling_gives_each_its_share(plain, fitness, copies):
    from warlang.compiler.genetics.typed_grammar import TypedGrammar
    from warlang.evolution.breeding.breeder import Breeder
    from warlang.evolution.methods.gp import select
    from warlang.evolution.rounds import SCORE

    scores, parents = np.zeros(len(fitness), SCORE), np.empty(8, np.int64)
    scores["fitness"] = fitness
    breeder = Breeder(TypedGrammar(plain.model))
    for seed in range(20):
        select(breeder.drafts, seed, scores, 0, parents)
        assert np.bincount(parents, minlength=len(fitness)).tolist() == copies


def test_a_long_history_is_thinned_evenly(plain, monkeypatch):
    monkeypatch.setattr(tally, "MOST_HISTORY", 8)
    run = plain.evolve(seed=1, generations=44, method="gp", options={"population": 2})
    assert run.history.generation.tolist() == [1, 9, 17, 25, 33, 41, 44]


def test_held_out_games_are_those_that_play_games_gives(example):
    scenario = warlang.loads(example("random_chokepoint"))
    run = scenario.evolve(seed=3, evaluations=300)
    replay = warlang.loads(run.source)
    held_out = replay.play_games(run.test.games, seed=3)
    training = replay.play_games(len(run.seeds), seed=3, training=True)
    assert run.test.fitness == pytest.approx(np.mean([game.fitness for game in held_out]))
    assert run.fitness == pytest.approx(np.mean([game.fitness for game in training]))
    assert run.test.interval[0] <= run.test.win_ratio <= run.test.interval[1]


def test_held_out_games_that_no_seed_changes_have_an_exact_ratio(example):
    run = warlang.loads(example("masek/plain").replace("  fitness", "  test 9\n  fitness")).evolve(
        evaluations=9
    )
    assert run.test.is_exact and run.test.interval == (run.win_ratio, run.win_ratio)


def test_fitness_is_the_mean_over_opponents(example):
    text = example("masek/plain").replace("  fitness", "  against Rush, Doze\n  fitness")
    scenario = warlang.loads(text + "tree Doze { Idle }")
    run = scenario.evolve(seed=1, evaluations=500)
    games = scenario.play_games(1, controller=run.controllers["blue"])
    assert len({game.fitness for game in games}) == 2
    assert run.fitness == np.mean([game.fitness for game in games])


def test_per_type_gives_each_type_a_controller(example):
    run = warlang.loads(example("masek/plain").replace("for blue", "for blue per type")).evolve(
        seed=1, evaluations=1500
    )
    assert list(run.controllers) == ["Heavy", "Ranged"]
    assert warlang.loads(run.source).play().fitness == run.fitness


def test_a_side_of_only_buildings_still_finishes():
    text = """use microrts
        map 4 x 4
        side blue { place Base at (0, 0), control Rush }
        side red { place Light at (3, 3), control Rush }
        evolve tree for blue { from Idle, AttackClosestEnemy }"""
    assert warlang.loads(text).evolve(seed=1, evaluations=300).winner == "red"


def test_an_interrupt_carries_the_best_so_far(plain):
    def interrupt(progress):
        if progress.evaluations > 300:
            heard.append(progress)
            raise KeyboardInterrupt

    heard = []
    with pytest.raises(Interrupted) as caught:
        plain.evolve(seed=1, evaluations=10**7, progress=interrupt)
    run = caught.value.run
    assert len(heard) == 1
    assert run.best == plain.evolve(seed=1, evaluations=run.evaluations).best


@pytest.mark.parametrize(
    "options",
    [{"evaluations": 0}, {"seconds": float("nan")}, {"seed": -1}, {"workers": 0}, {"resume": True}],
)
def test_senseless_arguments_are_refused(plain, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        plain.evolve(**options)


@pytest.mark.parametrize(
    ("name", "axis"), [("urban", "hp(red where is Base)"), ("escort", "distance to")]
)
def test_a_default_measure_follows_the_win_line(example, name, axis):
    assert warlang.loads(example(name)).model.plan.axes[3].name.startswith(axis)


@pytest.mark.parametrize("method", METHODS)
def test_ask_and_tell_follow_the_callers_fitness(plain, method):
    search = plain.search(seed=1, method=method)
    for _ in range(8):
        candidates = search.ask()
        search.tell([min(30, str(each).count("Idle")) for each in candidates])
    assert search.history.mean_fitness[-1] > 1.5 * search.history.mean_fitness[0]
    assert search.best_fitness == min(30, str(search.best).count("Idle"))
    with pytest.raises(RuntimeError, match="ask"):
        search.tell([1])
    search.ask()
    with pytest.raises(ValueError, match="shape"):
        search.tell([1])


def test_ask_and_tell_with_results_is_the_same_as_evolve(plain):
    search = plain.search(seed=1, method="gp")
    for _ in range(5):
        search.tell(plain.evaluate(search.ask()))
    run = plain.evolve(seed=1, method="gp", generations=5)
    assert search.history.mean_fitness.tolist() == run.history.mean_fitness.tolist()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("told", [0, 2])
def test_a_pickled_search_goes_on_as_the_original(plain, method, told):
    search = plain.search(seed=1, method=method)
    for _ in range(told):
        search.tell(search.score(search.ask()))
    asked = search.ask()
    searches = search, pickle.loads(pickle.dumps(search))
    for each in searches:
        each.tell(each.score(asked))
    assert len({tuple(each.ask()) for each in searches}) == 1
    assert len({(each.best, each.best_fitness, len(each.history)) for each in searches}) == 1


def test_the_cache_answers_only_for_the_same_games(example):
    scenario = warlang.loads(example("random_chokepoint"))
    task = Task.of(scenario.model, 1)
    scorer, rush = Scorer(task), scenario.trees["Rush"].node
    teams = Genomes.of([encode(Node(Kind.TEAM, 0.0, (rush, rush)))])
    first = Round(teams, task.games([1, 2]))
    scorer.remember(first, scorer.score(first))
    moved = task.games([1, 2])
    moved["jitter"] += 1
    others = [task.games([1, 2]), task.games([1, 3]), moved, task.games([1, 2], [0, 0])]
    assert [scorer.score(Round(teams, each)).scores["games"][0] for each in others] == [0, 2, 2, 4]


def test_the_operators_make_a_search_of_ones_own(plain):
    search = plain.search(seed=1)
    first, second = search.sample(10)[-2:]
    children = [*search.cross(first, second), *(search.mutate(first) for _ in range(20))]
    assert len(set(children)) > 10
    assert search.score(children) == [result.fitness for result in plain.evaluate(children)]
