"""A unit that rests, and a query that ends at once, change no game."""

import random
from itertools import product

import numpy as np
import pytest

from warlang.compiler.frontend import model_from_text
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.lineup import EXACT, Variation
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes

RULES = """
use tactics
let Pace = 4 ticks in 1..9
let Reach = 2 in 1..4
var heat = 0
unit Scout { hp 9, damage 1, range 1, move Pace, attack 3 ticks, sight 3 }
unit Bow { hp 6, damage 1, range Reach, move 11 ticks, attack 7 ticks, sight 5, can Warm }
ability Warm(who: ally) { range 30, takes 17 ticks, who.heat += 1 }
on strike(who) { if chance(0.7) then who.hp -= me.damage }
region Home = (0, 0)..(5, 8)
region Away = (12, 0)..(17, 8)
region Gap = (7, 4)..(8, 4)
value Lead = max(enemies, 17 - x, 0)
condition Hot = me.heat >= 2
condition Whim = chance(0.02)
condition Invaded = any(enemies where in Home)
condition Advanced = any(allies where x > 8)
condition Pressed = Lead > 9
condition Boxed = count(free_neighbours(me)) < 4
condition OnBeat = phase(37 ticks) == 5 ticks
condition Late = elapsed * 2 > 130 ticks
"""
# Each tree reads one thing, so that nothing else can wake its unit.
TESTS = (
    *("Hot", "Whim", "Invaded", "Advanced", "Pressed", "Boxed", "OnBeat", "Late", "Hurt"),
    *("Threatened", "CheckForAllies", "Near(Nearest, 4)", "InRange(Weakest)", "Inside(Home)"),
    *("Busy(Arriving, 1 tick)", "Busy(Nearest, 9 ticks)", "After(150 ticks)", "EnemiesLeft(3)"),
)
ACTIONS = ("Rush", "Attack(Weakest)", "Go((9, 0))", "Flee(Nearest)")
WAITS = (
    *(
        "Pause(1 tick)",
        "Pause(3 ticks)",
        "Enter(Home)",
        "Go((2, 4))",
        "Join(Buddy)",
        "Enter(Gap)",
        "Inside(Away)",
    ),
    "sequence { Pause(1 tick), Pause(2 ticks) }",
)
WARGAME = """
hit target
fire direct
traffic queue
every 70 ticks { if me in Home then me.heat += 1 }
unit Herder { hp 2, move 5 ticks }
reactive tree Shy { selector { sequence { Near(Nearest, 3), Flee(Nearest) }, Pause(1 tick) } }
neutral { place 2 Herder in Away, control Shy }
"""
VARIANTS = {
    "plain": "",
    "fog": "fog",
    "hold": "win red when count(red where in Home) > 1 for 40 ticks\nclash random",
    "wargame": WARGAME,
}


def scenario(rng, units, more=""):
    trees = [
        f"{rng.choice(['tree', 'reactive tree'])} T{number} {{ selector {{ "
        f"sequence {{ {sign}{test}, {rng.choice(ACTIONS)} }}, {wait} }} }}"
        for number, (test, sign, wait) in enumerate(product(TESTS, ("", "not "), WAITS))
    ]
    rows = ["".join(rng.choices(".#~", (12, y % 2, 2), k=18)) for y in range(9)]
    return model_from_text(f'''{RULES}{chr(10).join(trees)}
    map """\n{chr(10).join(rows)}\n"""
    terrain Mud on "~" {{ slows 2 }}
    reactive tree Tend {{ selector {{ sequence {{ After(90 ticks), Rush }}, Warm(Buddy) }} }}
    side blue {{ place {units} Scout in Home, place Bow in Home, control Tend }}
    side red {{
      place {units} Scout in Away, place Bow in Away, control Tend
      place Scout in Home after 100 ticks
    }}
    limit 400 ticks
    {more}
    evolve tree for blue per type {{ from Idle }}''')


def teams_of(model):
    """The Scouts have each tree in turn. The Bow has it too, or else it warms them."""
    trees = [node for name, node in model.controllers.items() if name[1:].isdigit()]
    order = [member.name == "Scout" for member in model.plan.members]
    pairs = [(tree, other) for tree in trees for other in (tree, model.controllers["Tend"])]
    return Genomes.encoded(
        Node(Kind.TEAM, 0.0, tuple(pair[not is_scout] for is_scout in order)) for pair in pairs
    )


@pytest.mark.parametrize("more", VARIANTS.values(), ids=VARIANTS)
@pytest.mark.parametrize("variation", [EXACT, Variation(1, 0.1, True)], ids=["exact", "drawn"])
def test_games_of_trees_that_wait_end_alike_with_and_without_shortcuts(more, variation):
    model, endings = scenario(random.Random(more), 3, more), []
    for shortcuts in (True, False):
        teams = teams_of(model)
        teams.nodes["dormant"] = teams.nodes["unfailing"] = 1
        evaluator = Evaluator(
            model.setup, model.code, model.plan.lineups, workers=1, shortcuts=shortcuts
        )
        played = evaluator.play(teams, [1, 2, 3], variation=variation, survivors=True, trace=True)
        endings.append((played.outcomes[["ticks", "winner"]], played.survivors, teams.nodes))
    assert all(map(np.array_equal, *endings))


def test_a_unit_that_polls_is_asked_only_when_its_answer_can_differ():
    model = scenario(random.Random(0), 3)
    asked = []
    for shortcuts in (True, False):
        evaluator = Evaluator(
            model.setup, model.code, model.plan.lineups, workers=1, shortcuts=shortcuts
        )
        number = len(WAITS) * 2 * TESTS.index("Threatened")
        evaluator.play(Genomes.of([teams_of(model)[2 * number]]), range(20))
        # `Threatened` begins a round of memos each time that it is asked.
        asked.append(int(evaluator.worker().arena.state["memo_round"][0]))
    assert 0 < asked[0] < asked[1] / 2
