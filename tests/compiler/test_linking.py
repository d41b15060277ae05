"""Names that hide the standard library's, and controllers that come from other files."""

import pytest

import warlang
from warlang.compiler.frontend import model_from_text
from warlang.compiler.genetics.writer import scenario_text
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.registry import vocabulary_of

FIELD = """
use microrts
map 9 x 3
side blue { place Light at (0, 0), place Heavy at (0, 2) as guard, place Heavy at (1, 1), CONTROL }
side red { place Base at (8, 1) hp 40, place Worker at (7, 0), control Rush }
"""


def field(control="control Rush"):
    return FIELD.replace("CONTROL", control)


def ending(scenario):
    result = scenario.play()
    return result.winner, result.ticks, [(unit.x, unit.y, unit.hp) for unit in result.units]


def offered(model):
    return {model.productions[number].name for number in model.plan.primitives}


def test_the_library_keeps_its_meaning_of_a_name_that_a_file_hides():
    own = "action AttackClosestReachable = wait(9 ticks)\ntree Own { AttackClosestReachable }\n"
    scenario = warlang.loads(field() + own + "evolve tree for blue")
    assert ending(scenario) == ending(warlang.loads(field()))
    assert ending(warlang.loads(field("control Own") + own))[0] != "blue"
    assert "microrts_AttackClosestReachable" not in offered(scenario.model)
    printed = str(scenario.controller("Rush")).replace("Rush", "Copy")
    again = warlang.loads(str(scenario) + printed)
    assert again.controller("Copy") == again.controller("Rush")


def test_a_unit_type_replaces_the_librarys():
    setup = warlang.loads(field() + "unit Light { hp 77, move 3 ticks }").model.setup
    assert setup.placements[0].hp == 77
    assert [each.name for each in setup.types].count("Light") == 1


GRID = vocabulary_of("grid")
WORDS = {each.name for each in (*GRID.attributes, *GRID.functions, *GRID.actions, *GRID.stats)}


@pytest.mark.parametrize("word", sorted(WORDS - {"hp", "distance"} | {"until", "clash", "self"}))
@pytest.mark.parametrize(
    "declarations",
    [
        "let @ = 2\ncondition C = any(enemies where distance < @)",
        "condition C = D(2)\ncondition D(@: 1..3) = any(enemies where distance < @)",
        "condition @(n: 1..3) = Near(me, n)\ncondition C = any(enemies where @(2))",
        "target @ = Nearest\ncondition C = any(allies where distance(@) < 2)",
        "tree @ { Kite }\ntree C { selector { @, not @ } }",
    ],
)
def test_a_built_in_word_may_be_a_files_own_name(word, declarations):
    def code(name):
        text = "use tactics" + field() + declarations.replace("@", name) + "\ntree Top { C }"
        return model_from_text(text).code

    assert code(word) == code("Plain")


def test_a_constant_may_be_named_like_the_function_that_gives_it():
    assert model_from_text(field() + "let max = max(1, 2)\nlimit max * 1 tick").setup.limit == 2


LENDER = """
let Rest = 3 ticks
action Act = wait(Rest)
tree Slow { sequence { Act, AttackClosestEnemy } }
tree EvolvedLight { sequence { Act, Rush } }
tree EvolvedHeavy { Rush }
tree EvolvedGuard { sequence { Idle, Idle, Rush } }
rules ScriptLight { rule a { when me.x < 3 then Act }, fallback rule b { then AttackClosestBase } }
rules ScriptHeavy { rule a { then AttackClosestReachable } }
"""
CLASHES = "let Rest = 50 ticks\naction Act = wait(Rest)\ntree Slow { Act }\n"


@pytest.mark.parametrize(
    ("name", "control"),
    [
        ("Slow", "control Slow"),
        ("Evolved", "control Light with EvolvedLight, control Heavy with EvolvedHeavy"),
        ("blue", "control EvolvedLight, control Heavy with Slow, control guard with EvolvedGuard"),
        ("Script", "control Light with ScriptLight, control Heavy with ScriptHeavy"),
    ],
)
def test_a_borrowed_controller_plays_as_it_does_at_home(tmp_path, name, control):
    (tmp_path / "best.war").write_text(field(control) + LENDER)
    text = f'use {name} from "best.war" as Champion' + field("control Champion") + CLASHES
    scenario = warlang.loads(text + "evolve tree for red", folder=tmp_path)
    assert ending(scenario) == ending(warlang.load(tmp_path / "best.war"))
    assert ending(scenario) != ending(warlang.loads(field()))
    alone = warlang.loads(str(scenario)).model
    assert (alone.code, alone.lineup) == (scenario.model.code, scenario.model.lineup)
    unborrowed = warlang.loads(field() + CLASHES + "evolve tree for red").model
    assert offered(alone) == offered(scenario.model) == offered(unborrowed)


def test_a_borrowed_controller_brings_what_it_needs_of_a_module(tmp_path):
    (tmp_path / "kiters.war").write_text("use tactics")
    model = model_from_text('use Kite from "kiters.war"' + field("control Kite"), folder=tmp_path)
    assert {"Kite", "Flee"} <= model.names and "FocusFire" not in model.names
    assert not model.warnings


def test_an_evolved_controller_has_a_name_that_can_be_read_back():
    roles = field().replace("guard", "r" * 200) + "evolve tree for blue per role"
    model = model_from_text(roles)
    team = Node(Kind.TEAM, 0, (model.controllers["Rush"],) * len(model.plan.members))
    assert model_from_text(scenario_text(model, team)).setup == model.setup
