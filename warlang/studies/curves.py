"""The win ratio along one constant, while the others vary, and the value at which it is a half."""

from itertools import pairwise
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from warlang.studies.samples import Estimate, Sample, bin_means

RESAMPLES = 200
POINTS_PER_BIN = 150
SIGN_BINS = 12


class Even(NamedTuple):
    name: str
    at: Estimate
    unit: str | None
    rises: bool  # whether the win ratio does, as the constant grows

    def __str__(self) -> str:
        value, low, high = (f"{each:.10g}" for each in self.at)
        return f"{self.name} = {value}{f' {self.unit}' * bool(self.unit)} ({low} to {high})"


def curve(sample: Sample, factor: int, most: int) -> list[Estimate]:
    """By bin."""
    bins = sample.bins(factor, most)
    return [sample.ratio(bins == n) for n in range(min(most, sample.factors[factor].count))]


def evens(sample: Sample, factor: int) -> list[Even]:
    """One for each time that the curve goes from clearly under a half to clearly over, or back."""
    about, coarse, found = sample.factors[factor], sample.bins(factor, SIGN_BINS), []
    ratios = enumerate(curve(sample, factor, SIGN_BINS) if about.is_number else ())
    signs = [(n, each.low > 0.5) for n, each in ratios if not each.low <= 0.5 <= each.high]
    most = min(max(len(coarse) // POINTS_PER_BIN, 2 * SIGN_BINS), 256)
    for (first, was_over), (last, rises) in pairwise(signs):
        if was_over != rises:
            part = (first <= coarse) & (coarse <= last)
            values, bins = (
                about.values[sample.points[part, factor]],
                sample.bins(factor, most)[part],
            )
            at = crossing(bins, values, sample.chances[part], rises)
            found.append(Even(about.name, at, about.range.unit, rises))
    return found


def crossing(bins: np.ndarray, values: np.ndarray, chances: np.ndarray, rises: bool) -> Estimate:
    """Where the best monotonic curve is a half. Its interval comes from drawing the means again."""
    _, bins, counts = np.unique(bins, return_inverse=True, return_counts=True)
    gaps = (chances - 0.5) * (1 if rises else -1)
    places, means, squares = (
        bin_means(bins, each, len(counts)) for each in (values, gaps, gaps**2)
    )
    errors = np.sqrt(np.maximum(squares - means**2, 0) / counts)
    draws = np.random.default_rng(0).normal(means, errors, (RESAMPLES, len(counts)))
    fits = (isotonic_regression(each, weights=counts).x for each in (means, *draws))
    value, *others = (float(np.interp(0, each, places)) for each in fits)
    low, high = np.quantile(others, [0.025, 0.975]).tolist()
    # A bin of several values hides where in it a sharp step lies.
    hidden = max(float(np.ptp(values[bins == n])) for n in range(len(counts))) / 4
    low, high = min(low, value - hidden), max(high, value + hidden)
    digits = 1 - floor(log10(max(high - low, float(np.ptp(places)) / 10, 1e-9)))
    scale = 10.0**digits
    ends = value, floor(low * scale) / scale, ceil(high * scale) / scale
    return Estimate(*(round(each, digits) for each in ends))
