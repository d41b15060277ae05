"""The estimators, on noisy wins that are drawn from a stated chance."""

import numpy as np
import pytest

from warlang.runtime.worlds.ranges import Range
from warlang.studies.conditions import condition_for
from warlang.studies.design import Factor, sobol_points
from warlang.studies.findings import findings_of
from warlang.studies.samples import Sample

CELLS = tuple((x, y) for y in range(3) for x in range(2, 6))
VALUES = {
    "A": tuple(range(10)),
    "B": tuple(range(0, 41, 2)),
    "Mount": ("Light", "Heavy", "Ranged"),
    "Fog": (False, True),
    "Post": CELLS,
}
FACTORS = [
    Factor(Range(index, name, values, len(values), 0, "ticks" if name == "B" else None))
    for index, (name, values) in enumerate(VALUES.items())
]
A, B, MOUNT, FOG, POST = np.meshgrid(*(range(each.count) for each in FACTORS), indexing="ij")


def studied(*chances, games=8000, fresh=None):
    rng, points = np.random.default_rng(1), sobol_points(FACTORS, games // 2, 1, "design")

    def play(numbers, at, chances=fresh or chances):
        return np.array([rng.random(len(at)) < chances[n][tuple(at.T)] for n in numbers])[..., None]

    won = play(range(len(chances)), points.repeat(2, axis=0), chances)
    samples = [Sample(FACTORS, points, each.reshape(-1, 2, 1)) for each in won]
    return findings_of("PQR"[: len(chances)], samples, won, 1, play)


@pytest.mark.parametrize(
    "chance",
    [
        1 / (1 + np.exp(0.6 * A + 0.15 * B * FOG - 3.5)),
        0.15 + 0.7 * ((A > 4) ^ (MOUNT == 1)),
        0.15 + 0.7 * ((A > 4) ^ (B > 10) ^ FOG),
        0.2 + 0.5 * (POST % 4 > 1) + 0.01 * B,
    ],
    ids=["smooth", "only in a pair", "only in a trio", "by a cell"],
)
def test_shares_are_the_true_ones_and_an_idle_constant_has_none(chance):
    (found,) = studied(chance)
    for name, *shares in found.factors:
        axis = list(VALUES).index(name)
        along = np.moveaxis(chance, axis, 0).reshape(len(VALUES[name]), -1).mean(axis=1)
        truths = along.var() / chance.var(), chance.var(axis).mean() / chance.var()
        for share, truth in zip(shares, truths, strict=True):
            assert share.value == (pytest.approx(truth, abs=0.06) if truths[1] > 1e-9 else 0)
            assert share.low - 0.02 <= truth <= share.high + 0.02 and share.high - share.low < 0.25


def test_noise_alone_shows_nothing():
    (found,) = studied(np.full(A.shape, 0.5))
    assert [each.total.value for each in found.factors] == [0] * 5
    assert (found.fails_when, found.pair, found.even) == (None, None, [])
    assert found.worst_tenth.value == pytest.approx(0.5, abs=0.06)


def test_what_is_too_fine_to_place_widens_the_totals():
    rough = 0.05 + 0.5 * (A > 4) + 0.4 * (np.random.default_rng(2).random(A.shape) < 0.5)
    (found,) = studied(rough, games=4000)
    assert found.unexplained == pytest.approx(0.39, abs=0.15)
    for name, _, total in found.factors:
        assert total.low <= rough.var(list(VALUES).index(name)).mean() / rough.var() <= total.high


@pytest.mark.parametrize(
    ("where", "text"),
    [
        ((A >= 7) & (MOUNT == 1), "A >= 7 and Mount == Heavy"),
        ((B >= 5) & (B <= 12), "B >= 10 ticks and B <= 24 ticks"),
        ((POST % 4 >= 2) & (FOG == 0), "not Fog and Post.x >= 4"),
        (((A >= 5) & (FOG == 1)) | (B <= 2), "(A >= 5 and Fog) or B <= 4 ticks"),
        ((A >= 5) ^ (FOG == 1), "(A <= 4 and Fog) or (A >= 5 and not Fog)"),
        ((A >= 3) | (MOUNT != 2) | (FOG == 1), "A >= 3 or Mount != Ranged or Fog"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_the_condition_is_the_true_one(where, text):
    points = sobol_points(FACTORS, 3000, 1, "design")
    won = np.random.default_rng(1).random(3000) < np.where(where, 0.15, 0.85)[tuple(points.T)]
    found = condition_for(FACTORS, [1] * 5, points, 0.5 - won)
    assert sorted(str(found).split(" or ")) == sorted(text.split(" or "))


def test_a_condition_is_dropped_if_fresh_games_do_not_bear_it_out():
    chance = np.where(A >= 7, 0.6, 0.95)
    assert studied(chance, games=3000)[0].fails_when == "A >= 7"
    assert studied(chance, games=3000, fresh=[np.full(A.shape, 0.8)])[0].fails_when is None


def test_a_hump_is_even_twice():
    (found,) = studied(0.9 - 0.08 * np.abs(B - 10))
    assert [(each.name, each.rises) for each in found.even] == [("B", True), ("B", False)]
    assert [each.at.value for each in found.even] == pytest.approx([10, 30], abs=1.5)


def test_each_of_three_plans_is_best_only_where_it_is():
    found = studied(np.where(A <= 2, 0.9, 0.3), np.full(A.shape, 0.6), np.full(A.shape, 0.4))
    assert [each.best_when for each in found] == ["A <= 2", "A >= 3", None]


def test_more_points_only_add_to_the_end_and_fill_each_range_evenly():
    points = sobol_points(FACTORS, 5000, 3, "design")
    assert (points[:700] == sobol_points(FACTORS, 700, 3, "design")).all()
    assert max(np.ptp(np.bincount(column)) for column in points.T) <= 10
