"""Evolution never aims at an ally what can hurt it, and who can hurt an enemy is a fighter."""

import pytest

from warlang.compiler.frontend import model_from_text
from warlang.compiler.genetics.grammar_text import alternatives
from warlang.compiler.genetics.typed_grammar import Symbol, TypedGrammar
from warlang.grammar.problems import WarError

SCENARIO = """use tactics
stat power = 1, stat bonus = -1, var charge = 1
unit Mage {{ hp 3, move 9 ticks, can Cast }}
ability Cast(who: {aim}) {{ range 5, takes 5 ticks, {effect} }}
target Same(who: unit): unit = who
action Wrapped(other: unit, who: unit) = if other.hp > 1 then Cast(Same(who)) else approach(other)
action Avenge(who: unit) = Cast(closest(enemies where distance(who) < 3))
tree Betray {{ Cast(Buddy) }}
map 8 x 3
side blue {{ place Mage at (0, 0), place Light at (0, 2), control Rush }}
side red {{ place Light at (7, 2), control Rush }}
evolve tree for blue {{ from {offered} }}
"""
HARMFUL = (
    "who.hp -= 4",
    "who.hp = 2",
    "who.hp *= 0.5",
    "who.hp += me.bonus",
    "who.hp += me.charge",
    "who.hp += me.hp - 2",
    "who.hp = me.max_hp",
    "let victim = who, if chance(0.1) then victim.hp -= 1",
    "let dose = 0 - me.hp, who.hp += dose",
    "if who.hp > 2 { who.hp += 1 } else { who.hp = min(who.hp, 1) }",
)
HARMLESS = (
    "who.hp += 2",
    "who.hp += me.power * count(allies), me.hp -= 1",
    "who.hp = who.max_hp",
    "who.hp *= 2",
    "let dose = (who.max_hp - who.hp) / 2, who.hp += dose",
    "who.hp = max(who.hp, 2), who.charge -= 1",
)
# Each effect, whom evolution may aim it at, and whether its user is a fighter.
CASES = (
    *((each, "enemy", True) for each in HARMFUL),
    *((each, "unit", False) for each in HARMLESS),
    ("for each in allies where distance(who) < 2 { each.hp -= 1 }", "enemy", False),
    ("who.hp += 1, for each in enemies { each.hp -= 1 }", "unit", True),
)


def model_with(effect, aim="unit", offered="Cast, Wrapped, Avenge, Buddy, Nearest"):
    return model_from_text(SCENARIO.format(effect=effect, aim=aim, offered=offered))


@pytest.mark.parametrize(("effect", "aim", "is_fighter"), CASES)
def test_what_an_effect_can_do_decides_its_aim_and_who_is_a_fighter(effect, aim, is_fighter):
    model = model_with(effect)
    offered = set(alternatives(TypedGrammar(model))["branch"])
    assert {f"Cast(<{aim}>)", f"Wrapped(<unit>, <{aim}>)", "Avenge(<unit>)"} <= offered
    assert next(each for each in model.setup.types if each.name == "Mage").is_fighter == is_fighter


def test_a_person_may_aim_it_at_an_ally():
    model = model_with("who.hp -= 4")
    assert TypedGrammar(model).fits(Symbol.CONTROLLER, model.controllers["Betray"])


def test_with_only_allies_to_aim_at_the_message_says_so():
    with pytest.raises(WarError, match="`Cast` needs an enemy"):
        model_with("who.hp -= 4", offered="Cast, Buddy")


def test_an_ability_that_is_declared_for_an_ally_is_aimed_at_one():
    text = SCENARIO.format(effect="who.hp -= 1", aim="ally", offered="Cast, Buddy")
    lines = [each for each in text.splitlines() if not each.startswith("action")]
    model = model_from_text("\n".join(lines))
    assert "Cast(<ally>)" in alternatives(TypedGrammar(model))["branch"]
