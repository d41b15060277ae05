"""What an `evolve` block means, and what it means where it says nothing."""

from pathlib import Path

import pytest

from warlang.compiler.frontend import model_from_text
from warlang.compiler.genetics.writer import scenario_text
from warlang.compiler.model import Overrides
from warlang.runtime.evaluation.lineup import Variation
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.setup import Clash

DUEL = "use tactics\n" + Path(__file__).with_name("duel.war").read_text("utf-8")
DRAWN = DUEL.replace("at (0, 0)", "in West") + "region West = (0, 0)..(1, 1)\n"


def plan_of(text, block="", **overrides):
    text += f"evolve tree for blue {{ {block} }}"
    return model_from_text(text, overrides=Overrides(**overrides)).plan


@pytest.mark.parametrize(
    ("text", "block", "variation", "games_differ"),
    [
        (DUEL, "", Variation(1, 0.1), True),
        (DUEL, "jitter 0", Variation(0, 0), False),
        (DUEL, "drift 0", Variation(1, 0), True),
        (DUEL, "jitter 0, drift 0.2", Variation(0, 0.2), True),
        (DUEL + "clash random\n", "jitter 0", Variation(0, 0), True),
        (DUEL + "let Spare = 1 in 0..2\n", "jitter 0", Variation(0, 0, draws=True), True),
        (DRAWN, "", Variation(1, 0.1), True),
        (DRAWN, "jitter 2", Variation(2, 0.1), True),
    ],
)
def test_starts_move_and_times_drift_unless_the_block_says_no(text, block, variation, games_differ):
    plan = plan_of(text, block)
    assert (plan.variation, plan.test_games > 0) == (variation, games_differ)


@pytest.mark.parametrize("policy", Clash)
def test_clash(policy):
    assert model_from_text(f"{DUEL}clash {policy.name.lower()}").setup.clash is policy


def test_opponents():
    plan = plan_of(DUEL, "against self, Rush, test against Kite, FocusFire, test 9")
    assert (plan.against_self, plan.opponents) == (True, ("Rush",))
    assert (plan.test_opponents, plan.test_games) == (("Kite", "FocusFire"), 9)


def test_a_controller_may_be_called_self():
    assert not plan_of(DUEL + "tree self { Idle }\n", "against self").against_self


def test_an_opponent_that_a_command_names_is_no_longer_unseen():
    plan = plan_of(DUEL, "test against Kite", against="Kite")
    assert (plan.opponents, plan.test_opponents) == (("Kite",), ())


def test_a_command_can_replace_the_primitives():
    everything = plan_of(DUEL).primitives
    (idle,) = plan_of(DUEL, "from Hurt", primitives="Idle").primitives
    rest = plan_of(DUEL, primitives="all except Idle").primitives
    assert set(everything) - set(rest) == {idle}


@pytest.mark.parametrize("group", ["", " per type", ".Worker"])
def test_a_side_keeps_its_stock_when_a_result_takes_charge(group):
    model = model_from_text(
        "use economy\nmap 4 x 1\n"
        "side blue { place Worker at (0, 0), stock 5, control WorkerRush }\n"
        "side red { place Worker at (3, 0), stock 7, control WorkerRush }\n"
        f"evolve reactive tree for blue{group} {{ against LightRush }}"
    )
    trees = (model.controllers["HeavyRush"],) * len(model.plan.members)
    written = scenario_text(model, Node(Kind.TEAM, 0.0, trees))
    assert model_from_text(written).setup.stocks == (5, 7)
