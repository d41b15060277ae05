"""Saved genomes mean the same after the language and the library have grown."""

import io
import json
import shutil
from pathlib import Path

import pytest

import warlang
from warlang.compiler.genetics.writer import team_text
from warlang.evolution.budget import Budget
from warlang.evolution.checkpoint import ENGINE, checkpoint_bytes, restore
from warlang.evolution.driver import Driver
from warlang.evolution.first_format import with_first_defaults
from warlang.evolution.registry import search_for
from warlang.evolution.scoring import Scorer
from warlang.evolution.tally import Tally
from warlang.evolution.task import Task

RELEASED = Path(__file__).parents[1] / "released" / "runs"
BRED = [RELEASED / name for name in ("gp", "elites", "elites-held-out", "air-tree")]


@pytest.mark.parametrize("folder", BRED, ids=lambda path: path.name)
def test_a_released_champion_scores_what_it_scored_then(folder):
    seed = json.loads((folder / "run.json").read_text())["seed"]
    model = with_first_defaults(warlang.load(folder / "resolved.war").model)
    search = search_for(Task.of(model, seed, workers=1))
    best = restore(folder / "checkpoint.npz", search, {}).best
    assert Scorer(search.task).answer(search.judge(best.team)) == best


def test_a_released_run_keeps_its_defaults_however_often_it_is_resumed(warc):
    shutil.copytree(RELEASED / "elites", "run")
    earlier = json.loads(Path("run/run.json").read_text())["result"]
    for more in (1, 2):
        budget = f"--generations {earlier['generations'] + more}"
        done = warc(f"evolve run/resolved.war --resume --out run --no-report --json {budget}")
        result = json.loads(done.stdout)
        assert result["method"] == "elites" and "test_win_ratio" not in result
        assert result["fitness"] >= earlier["fitness"]
    assert warlang.load("run/best.war").model.plan.jitter == 0


def test_a_released_block_without_a_fitness_keeps_the_old_one(example):
    text = example("masek/plain").partition("  fitness")[0] + "}"
    old = warlang.Scenario(with_first_defaults(warlang.loads(text).model))
    units = (game := old.play()).units
    assert game.fitness == sum(unit.hp * (1 if unit.side == "blue" else -1) for unit in units) != 0


def test_a_checkpoint_follows_names_when_numbers_move(example):
    text = example("random_chokepoint")
    added = "condition Early(time: 3..9 ticks) = elapsed < time\naction Plug"
    models = [warlang.loads(each).model for each in (text, text.replace("action Plug", added))]
    before, after = (search_for(Task.of(model, 1, workers=1)) for model in models)
    Driver(before, Budget(generations=1), tally := Tally()).run()
    saved = io.BytesIO(checkpoint_bytes(before, tally, {"engine": ENGINE}))
    best = restore(saved, after, {}).best
    assert team_text(models[1], best.team) == team_text(models[0], tally.best.team)
    assert before.state().keys() == after.state().keys()
    assert any((before.state()[name] != array).any() for name, array in after.state().items())
