"""The plots of a study."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from warlang.report.plots import charts
from warlang.report.plots.charts import GREY, label, styled
from warlang.report.plots.sweep_plots import LINES
from warlang.studies.curves import curve
from warlang.studies.outcome import Study
from warlang.studies.samples import bin_means

POINTS_PER_BIN = 100
FEWEST_BINS, MOST_BINS = 12, 30


@styled
def curve_figure(study: Study, name: str) -> Figure:
    """Each controller's win ratio along one constant, while the others vary."""
    index = [each.name for each in study.games.factors].index(name)
    factor, shown = study.games.factors[index], min(len(study), len(LINES))
    most = min(max(len(study.games.points) // POINTS_PER_BIN, FEWEST_BINS), MOST_BINS)
    figure, axes = charts.chart(f"Wins by {name}", factor.heading, "win ratio", 2.9)
    if factor.is_number:
        across = bin_means(factor.bins(most), factor.values, min(most, factor.count))
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=factor.values.dtype.kind == "i"))
    else:
        most = FEWEST_BINS
        labels = [label(each, 14) for each in factor.labels(most)]
        across = np.arange(len(labels))
        slant = {"rotation": 40, "ha": "right"} if len("".join(labels)) > 40 else {}
        axes.set_xticks(across, labels, size=8, **slant)  # type: ignore[arg-type]
        axes.set_xlim(-0.5, len(labels) - 0.5)
    for number, (colour, dashes, marker) in enumerate(LINES[:shown]):
        value, low, high = np.array(curve(study.samples[number], index, most)).T
        look: dict[str, Any] = {
            "label": label(study.controls[number], 28),
            "color": colour,
            "marker": marker,
        }
        if factor.is_number:
            axes.fill_between(across, low, high, color=colour, alpha=0.18, lw=0)
            axes.plot(across, value, ls=dashes, ms=3, **look)
        else:
            places = across + 0.5 * (number - (shown - 1) / 2) / shown
            axes.vlines(places, low, high, color=colour)
            axes.plot(places, value, ls="", ms=5, **look)
    axes.axhline(0.5, color=GREY, lw=0.8, ls=":")
    axes.set_ylim(-0.02, 1.02)
    if shown > 1:
        charts.add_key(figure)
    return figure
