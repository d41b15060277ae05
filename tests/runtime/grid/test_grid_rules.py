"""Plays each file in `rules/`, and checks its `# expect` lines.

They state the end, a unit's final state or its orders. One that ends in `...` is a beginning.
"""

import re

import pytest
from grid.grid_games import HERE, ending, evaluator_of, events_of, model_of, orders_of

from warlang.runtime.worlds.game import NO_WINNER
from warlang.runtime.worlds.grid.events import Event

CASES = sorted((HERE / "rules").glob("*.war"))


def facts(model, shortcuts):
    evaluator = evaluator_of(model, shortcuts)
    (ticks, winner, survivors), events = ending(evaluator), events_of(evaluator)
    verdict = "nobody" if winner == NO_WINNER else model.setup.sides[winner]
    found = {"end": f"{verdict} wins at {ticks}"}
    for who in range(len(model.setup.placements)):
        state = "({}, {}) hp {}".format(*survivors[who]) if who in survivors else "gone"
        orders = [f"{time} {words}" for time, unit, words in orders_of(events) if unit == who]
        times = [str(time) for time, *rest, _ in events if rest == [Event.ARRIVAL, who]]
        found[f"unit {who}"], found[f"orders {who}"] = state, ", ".join(orders) or "none"
        found[f"arrival {who}"] = ", ".join(times) or "never"
    return found


@pytest.mark.parametrize("shortcuts", [True, False], ids=["quick", "stepped"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_rule(case, shortcuts):
    text = case.read_text("utf-8")
    check_expectations(text, facts(model_of(text), shortcuts))


def check_expectations(text, found):
    expected = re.findall(r"^# expect (.*?): (.*)$", text, re.MULTILINE)
    assert expected
    for subject, fact in expected:
        start = fact.removesuffix("...")
        assert start == (found[subject] if start == fact else found[subject][: len(start)]), subject
