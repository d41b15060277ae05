"""Sobol's shares of the variance in the chance to win, from games that are noisy.

The chance p is never seen, only wins y. For any guesses f and g at a part of p, the mean of
y (f + g) - f g is that part's variance, less the product of the two guesses' errors. So the games
are cut in three, and each third is scored with guesses fitted to the other two. Their noise is
then independent and cancels, and so a constant that does nothing has a share of 0 on average.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from attrs import frozen
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from warlang.games.statistics import Z_95
from warlang.studies.samples import Estimate, Sample, bin_means, error_of, is_clear

FEWEST_POINTS = 30
MOST_FITTED = 30_000  # points, for one guess
POINTS_PER_BIN = 40
MOST_PAIRED = 5  # factors, among which pairs are looked for
NOTHING, UNKNOWN = Estimate(0.0, 0.0, 0.0), Estimate(0.0, 0.0, 1.0)


class Share(NamedTuple):
    name: str
    first_order: Estimate  # what it decides alone
    total: Estimate  # what it decides alone or with others


class Pair(NamedTuple):
    names: tuple[str, str]
    share: Estimate  # what they decide together, beyond what each does alone


@frozen(eq=False)
class Shares:
    factors: Sequence[Share]  # in the order of the file
    guesses: np.ndarray  # by point, its chance to win, as judged from the other points' games
    pair: Pair | None = None
    unexplained: float = 0  # the share that depends on the values too finely to be told apart


def thirds(count: int) -> Iterator[tuple[slice, int, int]]:
    """Each, with the numbers of the other two. A stretch of a Sobol sequence is itself even."""
    for n in range(3):
        yield slice(count * n // 3, count * (n + 1) // 3), (n + 1) % 3, (n + 2) % 3


def binned_terms(bins: np.ndarray, values: np.ndarray) -> np.ndarray:
    """By point. Their mean is the variance of what the bins say about `values`."""
    centred, size, parts = values - values.mean(), bins.max() + 1, list(thirds(len(bins)))
    means = [bin_means(bins[part], centred[part], size) for part, *_ in parts]
    terms = np.empty(len(bins))
    for part, one, other in parts:
        f, g = means[one][bins[part]], means[other][bins[part]]
        terms[part] = centred[part] * (f + g) - f * g
    return terms


def features(sample: Sample, points: np.ndarray) -> np.ndarray:
    """Levels, with a point's x and y beside them."""
    pairs = zip(sample.factors, points.T, strict=True)
    places = [factor.values[levels] for factor, levels in pairs if factor.values.ndim > 1]
    return np.column_stack([points, *places]).astype(np.float64)


def fitted(sample: Sample, part: slice) -> HistGradientBoostingClassifier:
    """Little holds it back, since noise in a guess cancels and a bias does not."""
    points, won = sample.points[part][:MOST_FITTED], sample.won[part][:MOST_FITTED]
    rows = features(sample, points).repeat(won[0].size, axis=0)
    trees = HistGradientBoostingClassifier(
        learning_rate=0.3,
        max_iter=36,
        max_leaf_nodes=min(max(len(points) // 100, 6), 24),
        min_samples_leaf=5,
        l2_regularization=3,
        early_stopping=False,
        random_state=0,
    )
    # It needs a win and a loss.
    return trees.fit(np.vstack([rows, rows[0], rows[0]]), np.append(won, [False, True]))


def fitted_terms(sample: Sample) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """By point: the two guesses, and terms for all the variance and for each factor's total."""
    count, chances, rng = len(sample.points), sample.chances, np.random.default_rng(0)
    models = [fitted(sample, part) for part, *_ in thirds(count)]

    def guesses(points: np.ndarray) -> np.ndarray:
        found = np.empty((2, count))
        for part, *others in thirds(count):
            rows = features(sample, points[part])
            found[:, part] = [models[each].predict_proba(rows)[:, 1] for each in others]
        return found

    f, g = both = guesses(sample.points)
    mean, totals = chances.mean(), []
    for index, factor in enumerate(sample.factors):
        moved = sample.points.copy()
        moved[:, index] = rng.integers(factor.count, size=count)
        df, dg = both - guesses(moved)
        totals.append((df * dg / 2 + (chances - f) * dg + (chances - g) * df).astype(np.float32))
    return both, (chances - mean) * (f + g - 2 * mean) - (f - mean) * (g - mean), totals


def trusted(terms: np.ndarray) -> float:
    """Their mean, shrunk towards 0 as far as it is in doubt."""
    mean = float(terms.mean())
    return max(mean - error_of(terms) ** 2 / mean, 0) if mean > 0 else 0.0


def share_of(value: float, terms: np.ndarray, whole: np.ndarray, slack: float = 0) -> Estimate:
    """`value`, with the interval of the ratio of two means. `slack` raises its upper end."""
    if not is_clear(whole):
        return Estimate(min(value, 1.0), 0.0, 1.0)
    ratio = terms.mean() / whole.mean()
    margin = Z_95 * error_of(terms - ratio * whole) / whole.mean()
    ends = value, min(ratio - margin, value), max(max(ratio, 0) + margin + slack, value)
    return Estimate(*np.clip(ends, 0, 1).tolist())


def shares_of(sample: Sample) -> Shares:
    chances, count = sample.chances, len(sample.points)
    names, flat = [each.name for each in sample.factors], np.full(count, chances.mean())
    if count < FEWEST_POINTS or not names:
        return Shares([Share(name, UNKNOWN, UNKNOWN) for name in names], flat)
    if sample.won.min() == sample.won.max():
        return Shares([Share(name, NOTHING, NOTHING) for name in names], flat)
    most = min(max(count // POINTS_PER_BIN, 16), 1024)
    firsts = [binned_terms(sample.bins(n, most), chances) for n in range(len(names))]
    with threadpool_limits(1, "openmp"):
        (f, g), explained, totals = fitted_terms(sample)
    # What both games at a point have in common, and the guesses miss, is no noise.
    missed = (sample.won[:, 0].mean(axis=1) - f) * (sample.won[:, -1].mean(axis=1) - g)
    whole = explained + missed * is_clear(missed)

    # What factors do alone is known far better than what they do together, so it is the base.
    counts = [is_clear(a) or is_clear(b) for a, b in zip(firsts, totals, strict=True)]
    alone = [max(float(each.mean()), 0) * does for each, does in zip(firsts, counts, strict=True)]
    if not any(counts):
        return Shares(
            [Share(name, UNKNOWN, UNKNOWN) for name in names], flat, None, is_clear(missed)
        )
    additive = sum(each for each, does in zip(firsts, counts, strict=True) if does)
    overall = [
        own + trusted(total - first) * does
        for own, first, total, does in zip(alone, firsts, totals, counts, strict=True)
    ]
    known = max(sum(alone) + trusted(explained - additive), *overall)
    variance = max(sum(alone) + trusted(whole - additive), known)
    unexplained, found = 1 - known / variance, []
    for name, own, its, first, total in zip(names, alone, overall, firsts, totals, strict=True):
        first_order = share_of(own / variance, first, whole)
        found.append(Share(name, first_order, share_of(its / known, total, whole, unexplained)))
    strongest = [n for n in np.argsort(overall)[::-1][:MOST_PAIRED].tolist() if counts[n]]
    pair = strongest_pair(sample, strongest, whole, variance)
    return Shares(found, (f + g) / 2, pair, unexplained)


def strongest_pair(
    sample: Sample, among: Sequence[int], whole: np.ndarray, variance: float
) -> Pair | None:
    most, found = min(max(int((len(whole) / POINTS_PER_BIN) ** 0.5), 4), 32), []
    for one, other in combinations(sorted(among), 2):
        across, up, rest = sample.bins(one, most), sample.bins(other, most), sample.chances
        for bins in (across, up):
            rest = rest - bin_means(bins, rest, most)[bins]
        if is_clear(terms := binned_terms(across * most + up, rest)):
            names = sample.factors[one].name, sample.factors[other].name
            found.append(Pair(names, share_of(terms.mean() / variance, terms, whole)))
    return max(found, key=lambda pair: pair.share.value, default=None)
