"""What the compiler makes of a file's own rules, short of playing them."""

import pytest

from warlang.compiler.frontend import check, model_from_text
from warlang.evolution.rules.meanings import Meanings
from warlang.evolution.rules.tidying import distinct, without_dead
from warlang.grammar.printer import print_module
from warlang.grammar.source import Source
from warlang.runtime.worlds.vocabulary import Change

SIDES = """
use tactics
map 6 x 2
side blue { place Light at (0, 0), control Rush }
side red { place Light at (5, 0), control Rush }
"""
MEDICS = """
use tactics
unit Medic { hp 3, move 9 ticks, can Heal }
ability Heal(who: ally) { range 1, takes 10 ticks, who.hp += 1 }
action Tend = if chance(0.5) then Heal(Buddy) else Heal(me)
map 6 x 2
side blue { place Light at (0, 0), place Medic at (1, 0), control Rush }
side red { place Light at (5, 0), control Rush }
evolve reactive tree for blue per type { from Heal, Tend, Attack, Idle, Buddy, Nearest }
"""


def errors_in(text, folder):
    return [each.message for each in check(Source("f.war", text), folder).errors]


def test_evolution_offers_an_ability_only_to_the_types_that_can():
    model = model_from_text(MEDICS)
    barred = {
        member.name: {model.productions[number].name for number, _ in member.barred}
        for member in model.plan.members
    }
    assert barred == {"Light": {"Heal", "Tend"}, "Medic": {"Attack"}}


@pytest.mark.parametrize(
    ("reading", "changes"),
    [
        ("armour", Change.NOTHING),
        ("ammo", Change.EFFECT),
        ("busy", Change.EFFECT),  # the file's own
        ("x", Change.STEP),
    ],
)
def test_what_can_change_a_win_line_follows_from_what_it_reads(reading, changes):
    declared = "stat armour = 0, var ammo = 0, var busy = 0"
    model = model_from_text(f"{SIDES}{declared}\nwin red when sum(blue, {reading}) > 0")
    assert model.setup.win_changes == changes


def test_the_new_keywords_are_still_names(tmp_path):
    words = ["stat", "var", "terrain", "ability", "can", "blocks", "needs", "takes", "chance", "on"]
    constants = "".join(f"let {word} = 1\n" for word in words)
    uses = f"condition C(range: 1..2) = {' + '.join(words)} > range"
    assert errors_in(SIDES + constants + uses, tmp_path) == []
    assert not model_from_text(
        f"{SIDES}condition chance = true, tree T {{ chance }}"
    ).setup.is_random


def test_an_own_stat_hides_the_worlds_but_not_from_the_library():
    model = model_from_text(f"{SIDES}stat cost = 7\nunit Gun {{ hp 1, cost 2.5 }}")
    types = {each.name: each for each in model.setup.types}
    assert (types["Gun"].own_stats, "cost" in types["Gun"].stats) == ((2.5,), False)
    assert (types["Light"].own_stats, types["Light"].stats["cost"]) == ((7,), 2)


def test_no_rule_that_draws_is_taken_for_needless():
    model = model_from_text(f"""{SIDES}
    condition Coin = chance(0.5)
    rules Tosses {{
      fallback rule a {{ when Coin and not Coin then Idle }}
      fallback rule b {{ when Coin and Coin then Idle }}
      fallback rule c {{ when Coin and Coin then Idle }}
    }}""")
    meanings, rules = Meanings(model), model.controllers["Tosses"].children
    assert without_dead(meanings, distinct(meanings, rules, 100), 6) == rules


def test_a_borrowed_controller_uses_this_files_abilities_and_leaves_its_ground_alone(tmp_path):
    lent = "terrain Mud = (2, 0) { slows 3 }\ntree Aid { selector { Heal(Buddy), Enter(Mud) } }"
    (tmp_path / "other.war").write_text(MEDICS + lent)
    use = 'use Aid from "other.war"'
    model = model_from_text(MEDICS.replace("+= 1", "+= 2") + use, folder=tmp_path)
    assert (model.setup.abilities, model.setup.terrain.grounds) == (("Heal",), ())
    assert model_from_text(print_module(model.standalone)).code == model.code
    assert errors_in(SIDES + use, tmp_path) == ["unknown name `Heal`"]


@pytest.mark.parametrize(("depth", "count"), [(50, 0), (51, 1)])
def test_the_limit_on_nested_effects(depth, count, tmp_path):
    effect = "if who.hp > 1 { " * depth + "who.hp -= 1" + " }" * depth
    assert len(errors_in(f"{SIDES}on strike(who) {{ {effect} }}", tmp_path)) == count


@pytest.mark.parametrize(("lines", "count"), [(400, 0), (600, 1)])
def test_the_limit_on_long_effects(lines, count, tmp_path):
    effect = "who.hp -= 1\n" * lines
    assert len(errors_in(f"{SIDES}on strike(who) {{ {effect} }}", tmp_path)) == count
