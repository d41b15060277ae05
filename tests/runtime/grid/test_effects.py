"""Effects favour neither side, and lose no change of hit points."""

import pytest
from grid.grid_games import ending, evaluator_of

from warlang.compiler.frontend import model_from_text
from warlang.runtime.evaluation.evaluator import NOBODY

# One file has every effect, and a stat picks one, to compile only once.
SPELLS = (
    "who.hp -= 4",
    "who.hp -= me.hp / 3",
    "who.hp -= 1, me.hp += 0.5",
    "who.hp = me.hp / 2 - 0.25",
    "who.hp -= me.power, who.power = me.power + 1, me.power = 0.5",
    "who.power *= 2, me.power += 1, who.hp -= who.power / 4",
    "for each in enemies { each.hp -= 3 / count(enemies) }",
)
DUEL = """use tactics
var power = 1
unit Wizard {{ hp 4, move 10 ticks, can Cast }}
ability Cast(who: enemy) {{ range 9, takes 5 ticks
  {spells}
}}
reactive tree Duel {{ Cast(Nearest) }}
map 6 x 3
side blue {{ place Wizard at (0, 0), place Wizard at (0, 2) hp 3, control Duel }}
side red {{ place Wizard at (5, 0), place Wizard at (5, 2) hp 3, control Duel }}
stat spell = {spell}
limit {limit} ticks
"""


@pytest.mark.parametrize("spell", range(len(SPELLS)), ids=SPELLS)
def test_mirrored_sides_stay_equal(spell):
    spells = "\n".join(f"if me.spell == {n} {{ {each} }}" for n, each in enumerate(SPELLS))
    for limit in (6, 11, 200):
        model = model_from_text(DUEL.format(spells=spells, spell=spell, limit=limit))
        played = evaluator_of(model).play(NOBODY, [0], survivors=True)
        hp = played.survivors["hp"].ravel().tolist()
        assert hp[:2] == hp[2:4] != [4, 3]


@pytest.mark.parametrize(("share", "strikes"), [(0.5, 20), (0.1, 100), (0.3, 34), (1.5, 7)])
def test_parts_of_a_hit_point_add_up(share, strikes):
    model = model_from_text(f"""use tactics
    stat share = {share}
    on strike(who) {{ who.hp -= me.damage * me.share }}
    map 6 x 1
    side blue {{ place Ranged at (0, 0), control Rush }}
    side red {{ place Base at (3, 0) }}""")
    assert ending(evaluator_of(model))[:2] == (5 * strikes, 0)
