"""What the text of a rule implies, and tidying that follows from it."""

from importlib.resources import files

import pytest

import warlang
from warlang.evolution.rules.meanings import Meanings
from warlang.evolution.rules.propositions import Fact, Not, all_of, any_of, is_possible
from warlang.evolution.rules.tidying import tidied_rule
from warlang.runtime.program.controller import Kind, Node

EXAMPLES = files("warlang.examples")
AIR = EXAMPLES.joinpath("air.war").read_text("utf-8")
AIR += "action Either = if Spiked then search() else straight()"
GRID = (
    EXAMPLES.joinpath("skirmish.war").read_text("utf-8")
    + """
    condition Threat(cells: 1..8) = any(enemies where distance <= cells)
    condition Far(who: unit, cells: 1..8) = cells < who.distance
    condition After(time: 100..900 ticks) = elapsed > time
    condition Late = elapsed >= 500 ticks
"""
)


def rules_of(scenario_text, *bodies):
    rules = "\n".join(f"rule r{index} {{ {body} }}" for index, body in enumerate(bodies))
    base = warlang.loads(f"{scenario_text}\nrules Tried {{ {rules} }}").controller("Tried")
    return Meanings(base.model), base.node.children


def text_of(meanings, rule):
    text = str(warlang.Controller(Node(Kind.RULES, 0, (rule,)), "One", meanings.model))
    return " ".join(text.split("{")[2].split("}")[0].split())


@pytest.mark.parametrize(
    ("world", "before", "after"),
    [
        (AIR, "when Spiked and Spiked then Search", "when Spiked then Search"),
        (AIR, "when Spiked or not Spiked then Search", "then Search"),
        (AIR, "when Spiked and (Spiked or Unarmed) then Search", "when Spiked then Search"),
        (AIR, "when Contact and Hot(Bandit) then Search", "when Hot(Bandit) then Search"),
        (
            AIR,
            "when Within(Bandit, 22.5 km) and Within(Bandit, 90 km) then Search",
            "when Within(Bandit, 22.5 km) then Search",
        ),
        (AIR, "when Locked(Bandit) and not Unarmed then Fire(Bandit)", "then Fire(Bandit)"),
        (AIR, "then Lock(Bandit), Lock(Bandit), Send(Evading)", "then Lock(Bandit), Send(Evading)"),
        (AIR, "then FlyTo(Station), Search, Break(90 deg)", "then Search, Break(90 deg)"),
        (
            AIR,
            "then Lock(Bandit), Search, Steer(Bandit, 0 deg)",
            "then Search, Steer(Bandit, 0 deg)",
        ),
        (AIR, "then Either, Search, Either", "then Search, Either"),
        (
            GRID,
            "when not (After(400 ticks) and After(500 ticks)) then Idle",
            "when not After(500 ticks) then Idle",
        ),
        (GRID, "when After(500 ticks) and Late then Idle", "when After(500 ticks) then Idle"),
        (GRID, "when Threat(2) and Threat(5) then Idle", "when Threat(2) then Idle"),
        (
            GRID,
            "when Far(Buddy, 4) and not Near(Buddy, 2) then Idle",
            "when Far(Buddy, 4) then Idle",
        ),
    ],
    ids=lambda each: "" if len(each) > 100 else each,
)
def test_what_is_implied_repeated_or_overridden_goes(world, before, after):
    meanings, (rule,) = rules_of(world, before)
    assert text_of(meanings, tidied_rule(meanings, rule)) == after


@pytest.mark.parametrize(
    ("world", "body"),
    [
        (AIR, "when Within(Bandit, 50 km) and not Within(Bandit, 20 km) then Search"),
        (AIR, "when Targeted(Bandit) and Targeted(Mate) then Search"),
        (AIR, "then Send(Evading), Send(Engaging)"),
        # The overridden action still makes the rule fail when there is no bandit.
        (AIR, "then Steer(Bandit, 0 deg), Break(90 deg)"),
        # With no buddy, neither holds.
        (GRID, "when Near(Buddy, 3) or Far(Buddy, 3) then Idle"),
        (GRID, "when Near(Weakest, 3) and Near(Closest, 2) then Idle"),
    ],
    ids=lambda each: "" if len(each) > 100 else each,
)
def test_what_could_matter_stays(world, body):
    meanings, (rule,) = rules_of(world, body)
    assert meanings.of(rule).can_fire and tidied_rule(meanings, rule) == rule


@pytest.mark.parametrize(
    "body",
    [
        "when Unarmed then Fire(Bandit)",
        "when not Contact then Lock(Bandit)",
        "when Within(Bandit, 20 km) and not Within(Bandit, 30 km) then Search",
        "when false then Search",
    ],
)
def test_a_rule_that_cannot_fire_is_known(body):
    meanings, (rule,) = rules_of(AIR, body)
    assert not meanings.of(rule).can_fire


def test_order_makes_no_rule_different_unless_it_overrides():
    meanings, rules = rules_of(
        AIR,
        "when Spiked and Contact then Search, Break(90 deg)",
        "when Contact and Spiked then Break(90 deg), Search",
        "then Search, Either",
        "then Either, Search",
    )
    first, second, third, fourth = map(meanings.of, rules)
    assert first.is_like(second) and not third.is_like(fourth)


def test_a_proof_that_is_too_long_is_given_up():
    """Twelve pigeons do not fit in eleven holes, but showing it takes millions of steps."""
    nests = [[Fact((pigeon, hole)) for hole in range(11)] for pigeon in range(12)]
    alone = [
        Not(all_of(one[hole], other[hole]))
        for index, one in enumerate(nests)
        for other in nests[:index]
        for hole in range(11)
    ]
    assert is_possible(all_of(*[any_of(*each) for each in nests], *alone))
