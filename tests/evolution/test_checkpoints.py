"""Saved genomes mean the same after the language and the library have grown."""

import io
import json
import re
from pathlib import Path

import pytest

import warlang
from warlang.compiler.genetics.writer import team_text
from warlang.evolution.budget import Budget
from warlang.evolution.checkpoint import checkpoint_bytes, restore
from warlang.evolution.driver import Driver
from warlang.evolution.registry import search_for
from warlang.evolution.tally import Tally
from warlang.evolution.task import Task

RELEASED = Path(__file__).parents[1] / "released"
RUNS = sorted(path.parent for path in RELEASED.glob("**/runs/*/run.json"))


@pytest.mark.parametrize("folder", RUNS, ids=lambda path: str(path.relative_to(RELEASED)))
def test_a_released_checkpoint_gives_the_controllers_that_it_had_found(folder):
    model, method = (
        warlang.load(folder / "resolved.war").model,
        json.loads((folder / "run.json").read_text())["method"],
    )
    search, tally = restore(folder / "checkpoint.npz", Task.of(model, 1, workers=1), {})
    assert tally.best is None and search.task.plan.starts[0] == tally.carried[0]
    if method in ("gp", "elites"):
        # Their result is what is left of the fittest candidate after simplifying.
        found = names_in(team_text(model, tally.carried[0]))
        result = (folder / "best.war").read_text().partition("tree Evolved")[2].partition("\n}")[0]
        assert {each.name for each in model.productions} & names_in(result) <= found
        assert names_in(result) & found


def names_in(text):
    return set(re.findall(r"\b[A-Z]\w+", re.sub("#.*", "", text)))


def test_a_checkpoint_follows_names_when_numbers_move(example):
    text = example("random_chokepoint")
    added = "condition Early(time: 3..9 ticks) = elapsed < time\naction Plug"
    models = [warlang.loads(each).model for each in (text, text.replace("action Plug", added))]
    before, after = (Task.of(model, 1, workers=1) for model in models)
    Driver(search := search_for(before), Budget(generations=1), tally := Tally()).run()
    carried = restore(io.BytesIO(checkpoint_bytes(search, tally, {})), after, {})[1].carried
    assert team_text(models[1], carried[0]) == team_text(models[0], tally.best.team)
    assert len(carried) > 1
