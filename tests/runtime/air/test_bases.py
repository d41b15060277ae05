"""`combine`, `weaken` and the shipped rule bases."""

from importlib.resources import files

import pytest

import warlang

AIR = "use air_starter\n" + files("warlang.examples").joinpath("air.war").read_text("utf-8")
FIRST = """rules First {
  rule look priority 1 weight 50 { then Search }
  rule shoot priority 2 weight 300 { when Within(Bandit, 80 km) then Fire(Bandit) }
  rule grab priority 3 { when Within(Bandit, 25 km) then Lock(Bandit), Break(90 deg) }
  fallback rule cruise { when Within(Bandit, 10 km) then FlyTo(Station) }
}"""
SECOND = """rules Second {
  rule shoot priority 9 weight 200 { then Fire(Bandit) }
  rule peer priority 1 weight 400 { then Search }
  fallback rule idle { then Search }
}"""
COMBINED = """rules Combined {
  rule peer priority 1 weight 400 { then Search }
  rule shoot priority 2 weight 300 { when Within(Bandit, 80 km) then Fire(Bandit) }
  rule shoot2 priority 9 weight 200 { then Fire(Bandit) }
  fallback rule cruise { when Within(Bandit, 10 km) then FlyTo(Station) }
}"""


@pytest.fixture(scope="module")
def air():
    return warlang.loads(f"{AIR}\n{FIRST}\n{SECOND}\ntree Blind {{ Search }}")


def test_combining_keeps_the_heaviest_distinct_rules(air):
    bases = [air.controller("First"), air.controller("Second")]
    assert str(warlang.combine(bases, weights=True)).strip() == COMBINED
    assert "weight" not in str(warlang.combine(bases))
    assert [str(warlang.combine(bases, keep=n)).count("  rule ") for n in (1, 4, 31)] == [1, 4, 4]


def test_bases_from_different_scenarios_combine_by_their_text(air):
    extra = "condition Early = elapsed < 9 s\n"
    extra += "rules Other { rule a priority 1 { when Early then Search } }"
    other = warlang.loads(f"{extra}\n{SECOND}\n{AIR}")
    assert other.model.productions != air.model.productions
    bases = [air.controller("First"), other.controller("Second")]
    assert str(warlang.combine(bases, weights=True)).strip() == COMBINED
    # A primitive that only the other scenario declares comes along with its rule.
    mixed = warlang.combine([air.controller("First"), other.controller("Other")], keep=99)
    assert "Early" in str(mixed)
    assert air.play(seed=1, controller=mixed).ticks > 0


def test_weakening_stretches_distances_within_their_range_and_nothing_else(air):
    expected = FIRST.replace("80 km", "100 km").replace("25 km", "37.5 km")
    assert str(warlang.weaken(air.controller("First"), name="First")).strip() == expected


@pytest.mark.parametrize(("role", "size"), [("Lead", 31), ("Wingman", 32)])
def test_the_shipped_weakened_bases_are_the_starter_ones_weakened(air, role, size):
    starter = air.controller(f"{role}Starter")
    assert str(starter).count("\n  rule ") == size
    assert starter != warlang.weaken(starter) == air.controller(f"{role}Weakened")


def test_mistakes_are_named(air):
    with pytest.raises(warlang.WarError, match="`Blind` is a tree"):
        warlang.combine([air.controller("First"), air.controller("Blind")])
    with pytest.raises(ValueError, match="empty"):
        warlang.combine([])
    with pytest.raises(ValueError, match="`keep`"):
        warlang.combine([air.controller("First")], keep=0)
    with pytest.raises(warlang.WarError, match="state no distance"):
        warlang.weaken(air.controller("Second"))
    with pytest.raises(ValueError, match="`stretch`"):
        warlang.weaken(air.controller("First"), stretch=float("nan"))
