"""The arithmetic of dynamic scripting, on weights alone."""

import numpy as np
import pytest

from warlang.runtime.chance import STREAM
from warlang.runtime.native.jit import kernel
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import encode
from warlang.runtime.program.lowering import EXTENT, measure
from warlang.runtime.program.scripts import draw_script
from warlang.runtime.scripting.weights import CONSTANT_FIELDS, TALLY, reinforce


@kernel
def reinforce_once(constants, tallies, reward):
    reinforce(constants[0], tallies, reward)


def after(weights, fired, reward, *, clip=(1, 1000), gain=100, loss=50, even=0.5):
    tallies = np.zeros(len(weights), TALLY)
    tallies["weight"], tallies["has_just_fired"] = weights, fired
    reinforce_once(np.array([(*clip, gain, loss, even)], CONSTANT_FIELDS), tallies, float(reward))
    return tallies["weight"].tolist()


@pytest.mark.parametrize(
    ("reward", "expected"),
    [(1, [200, 50, 50]), (0.75, [150, 75, 75]), (0.5, [100] * 3), (0, [50, 125, 125])],
)
def test_rules_that_fired_get_the_change_and_the_others_share_its_opposite(reward, expected):
    assert after([100] * 3, [1, 0, 0], reward) == expected


@pytest.mark.parametrize("fired", [[0, 0, 0], [1, 1, 1]])
def test_nothing_changes_if_no_rule_fired_or_all_did(fired):
    assert after([10, 20, 30], fired, 1) == [10, 20, 30]


def test_what_is_clipped_goes_to_the_other_rules():
    assert after([960, 100, 200], [1, 0, 0], 1) == [1000, 80, 180]
    assert after([21, 100, 200], [1, 0, 0], 0) == [1, 110, 210]


@pytest.mark.parametrize(("even", "reward"), [(0, 0), (1, 1)])
def test_a_reward_at_an_extreme_break_even_point_changes_nothing(even, reward):
    assert after([100, 100], [1, 0], reward, even=even) == [100, 100]


def test_total_weight_is_conserved_and_within_bounds():
    random = np.random.default_rng(1)
    for _ in range(200):
        low, high = np.sort(random.uniform(0.01, 500, 2))
        weights = random.uniform(low, high, random.integers(1, 40)).tolist()
        total, (gain, loss) = sum(weights), 10 ** random.uniform(-1, 6, 2)
        constants = {"clip": (low, high), "gain": gain, "loss": loss, "even": random.random()}
        for _ in range(30):
            fired = random.random(len(weights)) < random.random()
            weights = after(weights, fired, random.random(), **constants)
            assert low <= min(weights) and max(weights) <= high
            assert sum(weights) == pytest.approx(total, rel=1e-9)


@kernel
def draw_scripts(streams, genome, kinds, extents, size, scripts):
    measure(genome, kinds, extents)
    for script in scripts:
        length = draw_script(streams[0], genome, extents, 0, size, 100.0, script)
        for index in range(length, len(script)):
            script[index] = -1


def scripts_of(rules, size, count):
    """Rows of indices into `rules`, which are (kind, priority, weight), padded with -1."""
    nodes = [Node(kind, weight, (Node(Kind.LITERAL, rank),)) for kind, rank, weight in rules]
    genome, scripts = encode(Node(Kind.RULES, 0, tuple(nodes))), np.zeros((count, len(rules)), int)
    kinds, extents = np.arange(len(Kind), dtype=np.int8), np.zeros(len(genome), EXTENT)
    draw_scripts(np.zeros(1, STREAM), genome, kinds, extents, size, scripts)
    return scripts // 2


def test_scripts_are_drawn_in_proportion_to_weight_without_replacement():
    shares, count = np.array([0.05, 0.1, 0.25, 0.6]), 40_000
    rules = [(Kind.RULE, 1, weight) for weight in (50, 0, 250, 600)]  # 0 stands for the default
    singles, pairs = scripts_of(rules, 1, count), scripts_of(rules, 2, count)[:, :2]
    assert np.bincount(singles[:, 0]) / count == pytest.approx(shares, abs=0.01)
    odds = shares / (1 - shares)
    first_or_second = shares * (1 + odds.sum() - odds)
    assert np.bincount(pairs.ravel()) / count == pytest.approx(first_or_second, abs=0.01)
    assert (pairs[:, 0] != pairs[:, 1]).all()


def test_a_script_goes_by_priority_then_weight_then_file_order_and_ends_with_fallbacks():
    rules = [
        (Kind.FALLBACK, 9, 0),
        (Kind.RULE, 1, 0),
        (Kind.RULE, 1, 0),
        (Kind.RULE, 1, 200),
        (Kind.RULE, 2, 1),
    ]
    assert (scripts_of(rules, 6, 20) == [4, 3, 1, 2, 0]).all()
    assert (scripts_of(rules, 1, 20)[:, 1:] == [0, -1, -1, -1]).all()
