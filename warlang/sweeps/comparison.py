"""How sure a setting's win ratio is, and whether two settings really differ.

The unit is the run: searches differ from each other far more than one result's games do.
"""

from collections.abc import Sequence

import numpy as np

from warlang.games.statistics import wilson_interval

CONFIDENCE = 0.95
SIGNIFICANCE = 0.05


def mean_interval(ratios: Sequence[float]) -> tuple[float, float]:
    """Student's interval of the mean of at least two win ratios.

    Runs that all won or all lost whole games are trials, and get the Wilson interval.
    """
    from scipy import stats

    if set(ratios) <= {0, 1}:
        return wilson_interval(sum(ratios), len(ratios))
    margin = stats.t.ppf((1 + CONFIDENCE) / 2, len(ratios) - 1) * stats.sem(ratios)
    low, high = np.mean(ratios) - margin, np.mean(ratios) + margin
    return max(0.0, float(low)), min(1.0, float(high))


def p_value(first: Sequence[float], second: Sequence[float]) -> float:
    """Of a two-sided t-test on runs paired by seed, or of a sign test where that cannot apply."""
    from scipy import stats

    gaps = (np.array(first) - np.array(second)).round(12)
    sizes = set(np.abs(gaps).tolist()) - {0}
    if not sizes:
        return 1.0
    if len(sizes) == 1:
        return float(stats.binomtest(int((gaps > 0).sum()), int((gaps != 0).sum())).pvalue)
    return float(stats.ttest_1samp(gaps, 0).pvalue)
