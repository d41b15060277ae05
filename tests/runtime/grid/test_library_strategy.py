"""The strategy that the standard library writes: `engage`, `build`, `explore` and their pieces."""

import pytest
from grid.grid_games import evaluator_of, events_of

from warlang.compiler.check.files.library import library_paths
from warlang.compiler.frontend import model_from_text
from warlang.grammar.printer import print_module
from warlang.runtime.worlds.grid.events import Event

FIELD = """
map 6 x 3
side blue {{ place Light at (2, 1), control {} }}
side red {{ place Base at (5, 1) }}
limit 30 ticks
"""
STEPPER = """
use microrts
reactive tree Steps(first: cell, fear: -1..1) {
  selector {
    step_to(first)
    step_to(highest(spot in free_neighbours(me), fear * distance(spot, closest(enemies))))
  }
}
"""


@pytest.mark.parametrize(
    ("arguments", "cell"),
    [("(2, 2), 1", (2, 2)), ("(3, 2), -1", (3, 1)), ("(2, 1), 1", (2, 0))],
    ids=["a neighbour", "not a corner", "nor its own cell, and ties go up"],
)
def test_a_unit_steps_to_the_cell_that_it_chooses(arguments, cell):
    model = model_from_text(STEPPER + FIELD.format(f"Steps({arguments})"))
    events = events_of(evaluator_of(model))
    assert next(tuple(at[:2]) for _, kind, _, at in events if kind is Event.STEP_ORDER) == cell


def test_a_files_names_do_not_change_engage():
    tree = "use microrts\ntree Fight { engage(closest(enemies), 1) }\n" + FIELD.format("Fight")
    plain, hiding = model_from_text(tree), model_from_text(f"{tree}let Lookout = 0")
    assert len(plain.code.actions) == 1 and plain.code.actions == hiding.code.actions


def test_evolution_is_offered_the_weights():
    modules = "use microrts\nuse engaging\nuse building\nuse scouting\n"
    model = model_from_text(modules + FIELD.format("Rush") + "evolve tree for blue")
    offered = {model.productions[n].name: model.productions[n] for n in model.plan.primitives}
    weights = [each.name for each in offered["Engage"].parameters if each.domain]
    assert weights == ["caution", "ambush", "doubt", "progress"]
    assert {"BuildNear", "Explore"} <= offered.keys() and "Skirmish" not in offered


def test_a_modules_search_serves_until_the_file_has_its_own():
    text = "use self_play\n" + FIELD.format("Rush")
    model = model_from_text(text)
    assert model.plan.against_self and len(model.plan.starts) == 8
    assert model_from_text(print_module(model.standalone)).plan.opponents == model.plan.opponents
    assert not model_from_text(f"{text}evolve tree for blue {{ from Idle }}").plan.against_self


@pytest.mark.parametrize("name", library_paths())
def test_no_line_of_the_library_is_long(name):
    assert max(map(len, library_paths()[name].read_text("utf-8").splitlines())) <= 120
