"""The default search: its shape, its sameness, and what its results say of themselves."""

import json
import re
from pathlib import Path

import pytest

import warlang
from warlang.compiler.genetics.writer import team_text
from warlang.evolution.driver import Ending
from warlang.evolution.methods.racing.finals import Finals
from warlang.evolution.methods.racing.spaces import GuardedSpace, SearchSpace, space_for
from warlang.evolution.task import Task
from warlang.evolution.trimming.branches import counted_size
from warlang.runs import Interrupted
from warlang.runtime.evaluation.lineup import Variation
from warlang.runtime.program.genome import Genomes, decode, encode

SMALL = {"batch": 24, "parents": 4}
FORD = """use tactics
unit Archer { hp 2, damage 1, range 3, move 6 ticks, attack 5 ticks }
map 12 x 5
side blue { place Archer at (1, 1), place Archer at (1, 3), place Heavy at (2, 2), control Rush }
side red { place Heavy at (10, 1), place Light at (10, 2), place Heavy at (10, 3), control Rush }
clash random
limit 600 ticks
reactive tree Wary { selector { sequence { not Hurt, Near(Nearest, 2), Flee(Nearest) }, Rush } }
tree Rhythm { sequence { Attack(Nearest), Idle } }
evolve KIND for blue per type {
  test 100
  test against Kite
}
"""


def ford(kind="reactive tree", more=""):
    return FORD.replace("KIND", kind).replace("  test 100", f"  test 100\n  {more}")


@pytest.fixture(scope="module")
def run():
    return warlang.loads(ford()).evolve(seed=1, games=12_000)


@pytest.mark.parametrize("kind", ["reactive tree", "tree", "rules"])
def test_what_is_bred_plays_as_it_is_written_and_reads_back(kind):
    scenario = warlang.loads(ford(kind))
    task = Task.of(scenario.model, 1, workers=1)
    space, teams = space_for(task), Genomes.of([])
    for seed in range(12):
        teams = space.breed(teams, 60, seed)
    bred = [decode(genome) for genome in teams]
    written = [space.written(team) for team in bred]
    assert all(map(space.admits, bred)) and len(set(written)) > 50
    assert all(task.grammar.fits(0, team) for team in written)
    as_written = Genomes.of([encode(team) for team in written])
    before, after = (
        task.evaluator.play(t, [1, 2], variation=Variation(1)).outcomes for t in (teams, as_written)
    )
    assert before[["ticks", "winner"]].tolist() == after[["ticks", "winner"]].tolist()
    plain = [
        n
        for n, team in enumerate(written)
        if not re.search("until false|ThreatTo", team_text(task.model, team))
    ]
    assert space.sizes(teams)[plain].tolist() == [counted_size(written[n]) for n in plain]
    assert [space.written(space.grammar.shaped(team)) for team in written] == written


def test_it_finds_a_short_tactic_that_beats_the_files_own(run):
    met, unmet = run.comparisons
    assert run.method == "racing" and run.nodes <= 25
    assert met.evolved.win_ratio >= 0.9 > met.own.win_ratio
    assert (met.was_met, unmet.was_met, unmet.opponent) == (True, False, "Kite")
    assert not re.search(r"not (not|selector|sequence)", run.best)


def test_its_figures_are_those_of_the_games_that_they_name(run):
    replay = warlang.loads(run.source)
    held_out = replay.play_games(100, seed=1).by_opponent()
    assert [each.win_ratio for each in held_out.values()] == [
        each.evolved.win_ratio for each in run.comparisons
    ]
    training = replay.play_games(len(run.seeds), seed=1, training=True, against="Rush")
    assert training.mean_fitness == pytest.approx(run.fitness)
    assert run.history.best_fitness[-1] == run.fitness
    assert run.summary()["nodes"] == sum(each.size for each in run.controllers.values())


def test_a_branch_is_worth_what_the_file_wins_with_its_line_deleted(run):
    lines = run.source.splitlines()
    weighed = [line for line in lines if "# without it" in line]
    assert len(weighed) == len(run.worths) > 1
    for line, worth in zip(weighed, run.worths, strict=True):
        at = lines.index(line)
        lesser = warlang.loads("\n".join(lines[:at] + lines[at + 1 :]))
        played = lesser.play_games(worth.without.games, seed=1, against="Rush")
        assert f"without it: {played.win_ratio:.2f}" in line and worth.text in line


def test_one_seed_gives_one_result_on_any_workers_and_across_a_resume(tmp_path):
    scenario, options = warlang.loads(ford("tree")), {**SMALL, "patience": 48}
    whole = scenario.evolve(seed=2, evaluations=500, options=options, workers=1)
    scenario.evolve(seed=2, evaluations=250, options=options, workers=3, out=tmp_path, report=False)
    resumed = scenario.evolve(evaluations=500, workers=2, out=tmp_path, resume=True, report=False)
    assert resumed.source == whole.source and whole.evaluations == 500
    assert resumed.history.tolist() == whole.history.tolist()


def test_no_generation_plays_the_seeds_of_another():
    from warlang.evolution.registry import search_for

    search = search_for(Task.of(warlang.loads(ford()).model, 1))
    heats = [search.draw_games(heat, n, 24) for heat in ("final", "second heat") for n in range(20)]
    assert len({seed for games in heats for seed in games["seed"].tolist()}) == 2 * 20 * 24


@pytest.mark.parametrize(
    ("more", "space"),
    [
        ("start Wary", GuardedSpace),
        ("from Attack, Nearest", GuardedSpace),
        ("start Rhythm", SearchSpace),
        ("nodes sequence, repeat", SearchSpace),
    ],
)
def test_a_block_that_the_shape_cannot_hold_is_searched_freely(more, space):
    scenario = warlang.loads(ford("tree", more))
    assert type(space_for(Task.of(scenario.model, 1))) is space
    assert warlang.loads(scenario.evolve(seed=1, generations=3, options=SMALL).source).play()


def test_a_unit_that_no_branch_applies_to_says_that_it_waits():
    text = (
        ford(more="start Lazy\nfrom Attack, Exposed, Idle")
        + "reactive tree Lazy { Attack(Exposed) }"
    )
    run = warlang.loads(text).evolve(seed=1, evaluations=1, options=SMALL)
    assert run.best.count("Idle  # nothing else applies") == 2


def test_a_dead_branch_goes_even_if_the_other_cuts_prove_to_cost_wins(monkeypatch):
    def any_cut_will_do(*_):
        yield from ()
        return True

    monkeypatch.setattr(Finals, "is_as_good", any_cut_will_do)
    padded = """reactive tree Padded { selector {
      sequence { After(999 ticks), Flee(Nearest) }, sequence { Threatened, Flee(Arriving) }
      Attack(Exposed), Await(Arriving), Go((9, 1))
    } }"""
    run = warlang.loads(ford(more="start Padded") + padded).evolve(
        seed=1, evaluations=1, options=SMALL
    )
    assert "Threatened" in run.best and "999" not in run.best and run.test.win_ratio >= 0.9


def test_ctrl_c_in_the_first_race_still_gives_a_result():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(Interrupted) as caught:
        warlang.loads(ford()).evolve(seed=1, progress=interrupt)
    assert caught.value.run.ending is Ending.INTERRUPTED
    assert warlang.loads(caught.value.run.source).play()


def test_the_terminal_and_best_war_say_the_same(warc):
    Path("ford.war").write_text(ford("rules"))
    out = warc("evolve ford.war --seed 1 --generations 3 --out run --no-report").stdout
    said = [line for line in out.splitlines() if re.match("# (Against|Training|Held-out)", line)]
    assert len(said) == 4 and set(said) <= set(Path("run/best.war").read_text().splitlines())
    assert warc("fmt --check run/best.war").returncode == 0
    result = json.loads(Path("run/run.json").read_text())["result"]
    assert f"Nodes: {result['nodes']}." in out and len(result["opponents"]) == 2
