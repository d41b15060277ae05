"""What all plots share: their style, their frame, and how one goes on a page or in a notebook."""

import io
import warnings
from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import Any

import matplotlib.style
import numpy as np
from attrs import evolve
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from warlang.grammar.characters import visible
from warlang.report.pages.template import Link, Plot, Spot

WIDTH, HEIGHT, ROW_HEIGHT = 5.0, 3.7, 0.19  # inches
MOST_POINTS = 400  # of a curve
MOST_ROWS = 40
POINT_SIZE = 0.05  # of a point's button, as a share of the plot's width
HUGE = 1e12  # A ratio over 0 is far above this, and would flatten the rest of an even scale.
NOTEBOOK_DPI = 144
# `page.css` swaps these for the dark theme's.
BLUE, GREY, INK, GRID, WASH = "#1f62c4", "#7b8594", "#1c2430", "#e6e9ee", "#f3f5f8"
STYLE: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "font.size": 9,
    "grid.color": GRID,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "svg.fonttype": "none",
    "svg.hashsalt": "warlang",
    "text.color": INK,
    "text.parse_math": False,  # a `$` in a name is only that
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}
# A decorator for all that draws. It sets aside the user's own Matplotlib settings meanwhile.
styled = matplotlib.style.context(["default", STYLE])
NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


class Chart(Figure):
    """Jupyter shows a plain `Figure` only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        return rendered(self, format="png", dpi=NOTEBOOK_DPI)


@styled
def rendered(figure: Figure, **options: Any) -> bytes:
    with warnings.catch_warnings():
        # On a page, the browser draws the text with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(image := io.BytesIO(), **options)
    return image.getvalue()


def embedded(name: str, caption: str, figure: Figure) -> Plot:
    svg = rendered(figure, format="svg", metadata=NO_METADATA).decode()
    return Plot(name, caption, svg[svg.index("<svg") :])


def with_buttons(
    name: str, caption: str, figure: Figure, points: Mapping[Link, Sequence[float]]
) -> Plot:
    """Embedded, with a button over each of these points of its data."""
    plot, spots = embedded(name, caption, figure), []
    # Only now that it is drawn is its layout known.
    to_shares = figure.axes[0].transData + figure.transFigure.inverted()
    height = POINT_SIZE * figure.get_figwidth() / figure.get_figheight()
    for link, point in points.items():
        x, y = to_shares.transform(point)
        spots.append(Spot(link, x - POINT_SIZE / 2, 1 - y - height / 2, POINT_SIZE, height))
    return evolve(plot, spots=spots)


def label(text: str, width: int = 40) -> str:
    """Wrapped and never cut, because two labels may differ only at their ends."""
    return fill(visible(text), width)


def titled(title: str, height: float = HEIGHT) -> Figure:
    figure = Chart((WIDTH, height), layout="constrained")
    figure.suptitle(label(title, 56), x=0.01, ha="left", size=10, weight="bold")
    return figure


def chart(title: str, across: str, up: str, height: float = HEIGHT) -> tuple[Figure, Axes]:
    figure = titled(title, height)
    axes = figure.add_subplot()
    axes.set(xlabel=label(across, 70), ylabel=label(up))
    return figure, axes


def count_across(axes: Axes) -> None:
    """Suit the axes to a curve over evaluations or the like."""
    suit_scales(axes)
    axes.grid(axis="y")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlim(left=0)


def suit_scales(axes: Axes) -> None:
    """Make an axis logarithmic if what is plotted on it is huge."""
    if np.abs(axes.dataLim.intervalx).max() > HUGE:
        axes.set_xscale("symlog")
    if np.abs(axes.dataLim.intervaly).max() > HUGE:
        axes.set_yscale("symlog")


def name_rows(axes: Axes, labels: list[str]) -> None:
    """A row for each label, from the top."""
    axes.set_yticks(range(len(labels)), labels, size=8)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def rows_height(labels: list[str], least_lines: int = 1) -> float:
    lines = max([least_lines, *(each.count("\n") + 1 for each in labels)])
    return ROW_HEIGHT * lines * len(labels)


def add_key(figure: Figure, columns: int = 2) -> None:
    figure.legend(loc="outside lower center", ncols=columns)
