"""How sure a setting's win ratio is, and whether two settings really differ.

A run counts for between one trial, if runs win all or nothing, and as many as it has games, if they
all find equally good results. How much the runs differ says where in between.
"""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean

from warlang.games.statistics import wilson_interval

SIGNIFICANCE = 0.05
# A few runs that agree may hide rare ones that do not. So the estimate of the correlation among a
# run's games starts from a high one, with a small weight. These give the coverage that the manual
# states, and lend the estimate two degrees of freedom.
PRIOR_CORRELATION, PRIOR_WEIGHT, PRIOR_FREEDOM = 0.7, 0.1, 2

Ratios = Sequence[float]  # of a setting's runs


def trials_per_run(games: int, *settings: Ratios) -> tuple[float, int]:
    """And the degrees of freedom of that estimate, for settings that have the same win ratio."""
    mean = fmean(ratio for ratios in settings for ratio in ratios)
    freedom = sum(len(ratios) - 1 for ratios in settings)
    squares = sum(
        (ratio - centre) ** 2
        for ratios, centre in zip(settings, map(fmean, settings), strict=True)
        for ratio in ratios
    )
    most_squares = freedom * mean * (1 - mean)
    correlation = (squares + PRIOR_WEIGHT * PRIOR_CORRELATION) / (most_squares + PRIOR_WEIGHT)
    return games / (1 + (games - 1) * min(correlation, 1)), freedom + PRIOR_FREEDOM


def mean_interval(ratios: Ratios, games: int) -> tuple[float, float]:
    """Wilson's interval over the trials that the runs count for, with Student's quantile."""
    from scipy import special

    each, freedom = trials_per_run(games, ratios)
    widening = special.stdtrit(freedom, 1 - SIGNIFICANCE / 2) / special.ndtri(1 - SIGNIFICANCE / 2)
    trials = len(ratios) * each / float(widening) ** 2
    return wilson_interval(fmean(ratios) * trials, trials)


def p_value(first: Ratios, second: Ratios, games: int) -> float:
    """Of the two-sided score test on those trials."""
    from scipy import special

    each, freedom = trials_per_run(games, first, second)
    mean, gap = fmean([*first, *second]), abs(fmean(first) - fmean(second))
    error = sqrt(mean * (1 - mean) * (1 / len(first) + 1 / len(second)) / each)
    return float(2 * special.stdtr(freedom, -gap / error)) if error else 1.0
