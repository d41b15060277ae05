"""What expressions mean, asked of the real engine."""

import operator
import random
import re
from collections import namedtuple
from pathlib import Path

import pytest

import warlang

TEXT = Path(__file__).with_name("truths.war").read_text("utf-8")
EXPECTED = dict(re.findall(r"^condition (\w+) .*# expect (true|false)$", TEXT, re.MULTILINE))


def verdicts(text, leaves):
    """Whether each leaf holds for the judge, who strikes the dummy if it does."""
    trees = [
        f"tree Ask{n} {{ sequence {{ IsJudge, {leaf}, Strike }} }}" for n, leaf in enumerate(leaves)
    ]
    scenario = warlang.loads("\n".join([text, *trees]))
    results = scenario.evaluate(
        [scenario.trees[f"Ask{n}"] for n in range(len(leaves))], side="blue"
    )
    return [all(unit.type != "Dummy" for unit in result.units) for result in results]


@pytest.fixture(scope="module")
def answers():
    return dict(zip(EXPECTED, verdicts(TEXT, list(EXPECTED)), strict=True))


@pytest.mark.parametrize("name", EXPECTED)
def test_condition(answers, name):
    assert answers[name] == (EXPECTED[name] == "true")


def test_arguments_of_leaves_mean_the_same_as_in_expressions():
    leaves = {
        "Within(Archer, 6)": True,
        "Within(Archer, 5)": False,
        "Within(Nobody, 9)": False,
        "Within(NextTo(NextTo(Tough)), 1)": True,
        "Within(Either(true), 9)": False,
        "Within(Either(false), Three - 1)": True,
        "Within(closest(allies where fighter), 2)": True,
        "Within(Archer, me.hp)": False,
        "Within(me, 0)": True,
        "Ratio(0)": True,
        "Ratio(2)": False,
        "At(Corner)": True,
        "Inside(West)": True,
        "exists(Nobody)": False,
    }
    assert dict(zip(leaves, verdicts(TEXT, list(leaves)), strict=True)) == leaves


# Random expressions come with their meaning, as a function of the candidate. None is absent.
Unit = namedtuple("Unit", "x y hp damage")
ME = Unit(0, 0, 3, 4)
SETS = {
    "allies": [Unit(1, 1, 7, 0), Unit(0, 2, 4, 2)],
    "enemies": [Unit(1, 0, 1, 0), Unit(6, 0, 1, 1), Unit(6, 2, 10, 0)],
}
ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / (b or 1e-16),
}
TESTS = {"<": operator.lt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne}


def lifted(function, *meanings):
    def meaning(it):
        values = [each(it) for each in meanings]
        return None if None in values else function(*values)

    return meaning


class Writer:
    def __init__(self, seed):
        self.rng = random.Random(seed)

    def units(self, depth, level):
        name = self.rng.choice(list(SETS))
        text, test = self.test(depth - 1, level + 1)
        return f"{name} where {text}", lambda: [each for each in SETS[name] if test(each)]

    def either(self, make, depth, level):
        (c, test), (a, first), (b, second) = (f(depth - 1, level) for f in (self.test, make, make))
        return f"(if {c} then {a} else {b})", lambda it: first(it) if test(it) else second(it)

    def unit(self, depth, level):
        if depth <= 0 or level == 3:
            return "me", lambda it: ME
        if self.rng.random() < 0.2:
            return self.either(self.unit, depth, level)
        (text, members), (key_text, key) = (
            self.units(depth, level),
            self.number(depth - 1, level + 1),
        )
        name, best = self.rng.choice([("lowest", min), ("highest", max)])
        return f"{name}({text}, {key_text})", lambda it: best(
            (each for each in members() if key(each) is not None), key=key, default=None
        )

    def number(self, depth, level):
        roll, field = self.rng.randrange(7 if depth > 0 else 2), self.rng.choice(Unit._fields)
        if roll == 0 or (roll == 1 and not level):
            value = self.rng.randrange(1, 6)
            return str(value), lambda it: value
        if roll == 1:
            return field, lambda it: getattr(it, field)
        if roll == 2:
            return self.either(self.number, depth, level)
        if roll == 3 and level < 3:
            (text, members), (value_text, value) = (
                self.units(depth, level),
                self.number(depth - 1, level + 1),
            )
            return (
                f"sum({text}, {value_text})",
                lambda it: (
                    None if None in (values := [value(each) for each in members()]) else sum(values)
                ),
            )
        text, who = self.unit(depth, level)
        if roll == 4:
            away = lifted(lambda a, b: abs(a.x - b.x) + abs(a.y - b.y), who, lambda it: it or ME)
            return f"distance({text})", away
        sign = self.rng.choice(list(ARITHMETIC))
        left, meaning = self.number(depth - 1, level)
        right = lifted(operator.attrgetter(field), who)
        return f"({left} {sign} {text}.{field})", lifted(ARITHMETIC[sign], meaning, right)

    def test(self, depth, level):
        roll = self.rng.randrange(6) if depth > 0 else 0
        if roll == 3:
            (a, first), (b, second) = self.test(depth - 1, level), self.test(depth - 1, level)
            word, joint = self.rng.choice([("and", operator.and_), ("or", operator.or_)])
            return f"(not {a} {word} {b})", lambda it: joint(not first(it), second(it))
        if roll == 4 and level < 3:
            text, members = self.units(depth, level)
            return f"any({text})", lambda it: bool(members())
        (a, first), (b, second) = self.number(depth, level), self.number(depth - 1, level)
        sign = self.rng.choice(list(TESTS))
        return f"({a} {sign} {b})", lambda it: bool(lifted(TESTS[sign], first, second)(it))


def test_random_expressions_agree_with_their_plain_meaning():
    cases = [Writer(seed).test(2, 0) for seed in range(40)]
    lines = [f"condition Random{n} = {text}" for n, (text, _) in enumerate(cases)]
    expected = [meaning(None) for _, meaning in cases]
    assert 10 < sum(expected) < 30
    assert verdicts("\n".join([TEXT, *lines]), [f"Random{n}" for n in range(40)]) == expected


def fitness_of(formula, limit):
    """Both have 4 hit points. After one exchange it is 3 to 2, and after the next 2 to 0."""
    duel = Path(__file__).with_name("duel.war").read_text("utf-8")
    text = duel.replace("Light at (3, 0)", "Worker at (1, 0) hp 4") + f"limit {limit} ticks\n"
    return warlang.loads(text + f"evolve tree for blue {{ {formula} }}").play().fitness


@pytest.mark.parametrize(
    ("formula", "of_a_win", "of_a_draw"),
    [
        ("fitness 50 * won(blue) + sum(red, fighter)", 50, 1),
        ("fitness hp(blue) / hp(red)", 2e16, 1.5),
        ("", 1 + 2 / 16, 1 / 16),
    ],
)
def test_fitness(formula, of_a_win, of_a_draw):
    assert fitness_of(formula, 100) == pytest.approx(of_a_win)
    assert fitness_of(formula, 7) == pytest.approx(of_a_draw)
