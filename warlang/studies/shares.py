"""Sobol's shares of the variance in the chance to win, from games that are noisy.

The chance p is never seen, only wins y. For any guesses f and g at a part of p, the mean of
y (f + g) - f g is that part's variance, less the product of the two guesses' errors. So the games
are cut in three, and each third is scored with guesses fitted to the other two. Their noise is
then independent and cancels, and so a constant that does nothing has a share of 0 on average.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product
from math import prod
from typing import NamedTuple

import numpy as np
from attrs import frozen
from scipy.stats import chi2
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from warlang.games.statistics import Z_95
from warlang.studies.samples import Estimate, Sample, bin_means, error_of, is_clear

FEWEST_POINTS = 30
MOST_FITTED = 30_000  # points, for one guess
POINTS_PER_BIN = 40
MOST_MOVED = 30_000  # copies of points, with one factor drawn again
BY_LUCK = 0.0005  # the chance that a test finds an effect where there is none
TOTAL_ERRORS = 2.5  # Where a factor does nothing, a total's error is overstated by root 2.
USUAL_INTERACTION = 0.2  # beside what factors do alone
MOST_PAIRED = 6  # factors, among which pairs are looked for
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


def fitted(sample: Sample, part: slice) -> Callable[[np.ndarray], np.ndarray]:
    """From points to chances. Little holds it back, as its noise cancels and a bias does not."""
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
    trees.fit(np.vstack([rows, rows[0], rows[0]]), np.append(won, [False, True]))

    def guess(at: np.ndarray) -> np.ndarray:
        return trees.predict_proba(features(sample, at))[:, 1]

    if prod(counts := [each.count for each in sample.factors]) > len(sample.points):
        return guess
    # With fewer combinations than points, it is quicker to guess each once.
    table = guess(np.array(list(product(*map(range, counts)))))
    strides = np.cumprod([1, *counts[:0:-1]])[::-1]
    return lambda at: table[at @ strides]


def fitted_terms(sample: Sample) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """By point: the two guesses, and terms for all the variance and for each factor's total."""
    count, chances, rng = len(sample.points), sample.chances, np.random.default_rng(0)
    models = [fitted(sample, part) for part, *_ in thirds(count)]

    def guesses(points: np.ndarray) -> np.ndarray:
        """Each is a mean over a point's copies, which are by [point, copy, factor]."""
        found = np.empty((2, count))
        for part, *others in thirds(count):
            rows = points[part].reshape(-1, points.shape[2])
            for n, each in enumerate(others):
                found[n, part] = models[each](rows).reshape(-1, points.shape[1]).mean(axis=1)
        return found

    f, g = both = guesses(sample.points[:, None])
    mean, totals, copies = chances.mean(), [], min(max(MOST_MOVED // count, 1), 4)
    for index, factor in enumerate(sample.factors):
        moved = sample.points[:, None].repeat(copies, axis=1)
        moved[..., index] = rng.integers(factor.count, size=(count, copies))
        df, dg = both - guesses(moved)
        terms = df * dg / (1 + 1 / copies) + (chances - f) * dg + (chances - g) * df
        totals.append(terms.astype(np.float32))
    return both, (chances - mean) * (f + g - 2 * mean) - (f - mean) * (g - mean), totals


def trusted(terms: np.ndarray, usual: float) -> float:
    """Their mean, shrunk towards 0 if its error is large beside both it and its `usual` size."""
    mean, error = float(terms.mean()), error_of(terms)
    if mean <= 0 or not error:
        return max(mean, 0)
    return mean * max(usual**2 / (usual**2 + error**2), 1 - (TOTAL_ERRORS * error / mean) ** 2)


def share_of(value: float, terms: np.ndarray, whole: np.ndarray, slack: float = 0) -> Estimate:
    """`value`, with the interval of the ratio of two means. `slack` raises its upper end."""
    if not is_clear(whole, Z_95):
        return Estimate(min(float(value), 1.0), 0.0, 1.0)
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
    with threadpool_limits(1, "openmp"):
        (f, g), explained, totals = fitted_terms(sample)
    # What both games at a point have in common, and the guesses miss, is no noise.
    missed = (sample.won[:, 0].mean(axis=1) - f) * (sample.won[:, -1].mean(axis=1) - g)
    whole = explained + missed * is_clear(missed)
    numbers, most = range(len(names)), min(max(count // POINTS_PER_BIN, 16), 1024)
    firsts = [binned_terms(sample.bins(n, most), chances) for n in numbers]
    pairs = dict(interactions(sample, sorted(numbers, key=lambda n: -totals[n].mean())))
    active = [
        n
        for n in numbers
        if any(differ(sample.bins(n, each), chances) for each in (3, 8, most))
        or any(n in pair for pair in pairs)
        or is_clear(totals[n], TOTAL_ERRORS)
    ]

    # What factors do alone and in pairs is known far better than the rest, so it is the base.
    alone, overall = np.zeros((2, len(names)))
    alone[active] = [max(firsts[n].mean(), 0) for n in active]
    usual = USUAL_INTERACTION * alone.sum()
    for n in active:
        paired = sum(terms.mean() for pair, terms in pairs.items() if n in pair)
        overall[n] = alone[n] + max(trusted(totals[n] - firsts[n], usual), paired)
    if not overall.any():
        unknown = [Share(name, UNKNOWN, UNKNOWN) for name in names]
        return Shares(unknown, (f + g) / 2, None, float(is_clear(missed)))
    additive, paired = sum(firsts[n] for n in active), sum(each.mean() for each in pairs.values())
    known = max(alone.sum() + max(trusted(explained - additive, usual), paired), overall.max())
    variance = max(alone.sum() + trusted(whole - additive, usual), known)
    unexplained = float(1 - known / variance)
    found = [
        Share(
            name,
            share_of(alone[n] / variance, firsts[n], whole),
            share_of(overall[n] / known, totals[n], whole, unexplained),
        )
        for n, name in enumerate(names)
    ]
    together = [
        Pair((names[one], names[other]), share_of(terms.mean() / variance, terms, whole))
        for (one, other), terms in pairs.items()
    ]
    strongest = max(together, key=lambda pair: pair.share.value, default=None)
    return Shares(found, (f + g) / 2, strongest, unexplained)


def differ(bins: np.ndarray, values: np.ndarray) -> bool:
    """Whether the bins' means do, by the chi-squared test."""
    counts, centred = np.bincount(bins), values - values.mean()
    between = (counts * bin_means(bins, centred, len(counts)) ** 2).sum()
    bound = chi2.isf(BY_LUCK, max(np.count_nonzero(counts) - 1, 1))
    return bool(between > bound * centred.var() + 1e-9)


def interactions(
    sample: Sample, ranked: Sequence[int]
) -> Iterator[tuple[tuple[int, int], np.ndarray]]:
    """The pairs that act together, with terms for what they do beyond what each does alone."""
    most = min(max(int((len(sample.points) / POINTS_PER_BIN) ** 0.5), 4), 32)
    for pair in combinations(sorted(ranked[:MOST_PAIRED]), 2):
        rest = sample.chances
        for bins in (sample.bins(each, 4 * most) for each in pair):
            rest = rest - bin_means(bins, rest, 4 * most)[bins]
        coarse, fine = (sample.bins(pair[0], n) * n + sample.bins(pair[1], n) for n in (3, most))
        if differ(coarse, rest) or differ(fine, rest):
            terms = binned_terms(fine, rest).astype(np.float32)
            if terms.mean() > 0:
                yield pair, terms
