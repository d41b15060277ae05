"""Evolution gives a unit type only the actions that it can do."""

import re

import pytest

from warlang.compiler.frontend import model_from_text
from warlang.compiler.genetics.typed_grammar import TypedGrammar
from warlang.evolution.breeding.breeder import Breeder
from warlang.evolution.methods.elites import children_of
from warlang.runtime.program.controller import Kind
from warlang.runtime.program.genome import decode, prefix_order

SCENARIO = """
use economy
map 8 x 8
side blue { place Base at (0, 0), stock 5, control WorkerRush }
side red { place Base at (7, 7), control WorkerRush }
evolve reactive tree for blue per type { from Train, Build, Gather, Assault, Foe, Rich }
"""
WORK = {"Build Base", "Build Barracks", "Gather", "Assault"}
ABLE = {
    "Base": {"Train Worker"},
    "Worker": WORK,
    "Barracks": {"Train Light", "Train Heavy", "Train Ranged"},
    **{name: {"Assault"} for name in ("Light", "Heavy", "Ranged")},
}


def actions_in(model, controller):
    for node in prefix_order(controller):
        about = model.productions[node.production]
        if about.kind is Kind.ACTION and about.type_argument is None:
            yield about.name
        elif about.kind is Kind.ACTION:
            yield f"{about.name} {model.setup.types[int(node.children[0].value)].name}"


@pytest.mark.parametrize("per", ["per type", ""])
def test_growth_and_edits_give_each_member_all_that_it_can_do_and_no_more(per):
    model = model_from_text(re.sub("per type", per, SCENARIO))
    breeder = Breeder(TypedGrammar(model))
    founders = breeder.sample(50, seed=1)
    found = {member.name: set() for member in model.plan.members}
    for genome in (*founders, *children_of(breeder, founders, 300, seed=2)):
        for name, controller in zip(found, decode(genome).children, strict=True):
            found[name].update(actions_in(model, controller))
    assert found == (ABLE if per else {"blue": set().union(*ABLE.values())})
