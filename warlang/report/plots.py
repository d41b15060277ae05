"""The plots of a report, as Matplotlib figures. `savefig` writes any of them for a paper."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from itertools import cycle
from pathlib import PurePath
from textwrap import fill
from typing import TYPE_CHECKING, Any, ParamSpec

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from warlang.compiler.genetics.writer import rule_names
from warlang.grammar.errors.characters import visible
from warlang.report.tactics import MOST_TACTICS, Atlas, atlases_of, short
from warlang.runtime.program.controller import Kind

if TYPE_CHECKING:
    from warlang.games.learning import Learning
    from warlang.runs.run import Run
    from warlang.sweeps.outcome import Sweep

Arguments = ParamSpec("Arguments")

WIDTH, HEIGHT, ROW_HEIGHT = 5.0, 3.5, 0.19  # inches
MOST_POINTS = 400
MOST_BARS = 40
LONGEST_LABEL = 40
MOST_LEVEL_CHARACTERS = 42  # under a heat map; with more, its labels are slanted
BLUE, GREY, INK = "#1f62c4", "#7b8594", "#1c2430"
# Okabe and Ito's colours. Each line has its own dashes and marker too.
LINES = (
    ("#0072b2", "-", "o"), ("#d55e00", "--", "s"), ("#009e73", "-.", "^"), ("#cc79a7", ":", "D"),
    ("#e69f00", "-", "v"), ("#56b4e9", "--", "P"), ("#000000", "-.", "X"), ("#7b8594", ":", "*"),
)  # fmt: skip
STYLE: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "grid.color": "#e6e9ee",
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "svg.fonttype": "none",
    "svg.hashsalt": "warlang",
    "text.parse_math": False,  # a `$` in a name is only that
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}


def house_style() -> Any:
    return mpl.style.context(["default", STYLE])


def styled(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    @wraps(draw)
    def within_style(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Figure:
        with house_style():
            return draw(*arguments, **keywords)

    return within_style


def label(text: str, width: int = LONGEST_LABEL) -> str:
    return fill(visible(text), width, max_lines=3, placeholder="…")


def chart(across: str, up: str, height: float = HEIGHT) -> tuple[Figure, Axes]:
    figure = Figure((WIDTH, height), layout="constrained")
    axes = figure.add_subplot()
    axes.set(xlabel=label(across, 70), ylabel=label(up))
    return figure, axes


def curve_chart(across: str, up: str) -> tuple[Figure, Axes]:
    figure, axes = chart(across, up)
    axes.grid(axis="y")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    return figure, axes


def stretches(count: int) -> np.ndarray:
    """Where each of at most MOST_POINTS even stretches of `count` rows stops."""
    return np.unique(np.linspace(1, count, min(count, MOST_POINTS)).astype(int))


def means(values: np.ndarray, stops: np.ndarray) -> np.ndarray:
    starts = np.append(0, stops[:-1])
    return np.add.reduceat(values, starts) / (stops - starts) if len(stops) else values


def progress_chart(run: Run, up: str, lines: Mapping[str, np.ndarray]) -> tuple[Figure, Axes]:
    """The first of two lines is the one that matters most."""
    is_one_each = run.evaluations == run.generations
    figure, axes = curve_chart("generation" if is_one_each else "evaluations", up)
    across = run.history["evaluations"][stretches(len(run.history)) - 1]
    marker = "o" if len(across) < 4 else ""
    looks = ({"color": BLUE, "zorder": 3}, {"color": GREY, "ls": "--", "lw": 1.1})
    for (name, values), look in zip(lines.items(), looks, strict=False):
        axes.plot(across, values, label=name, marker=marker, **look)  # type: ignore[arg-type]
    axes.set_xlim(left=0)
    figure.legend(loc="outside upper right", ncols=2)
    return figure, axes


@styled
def history_figure(run: Run) -> Figure:
    """Best and mean fitness over the run."""
    history, stops = run.history, stretches(len(run.history))
    lines = {
        "best so far": history["best_fitness"][stops - 1],
        "mean of the generation": means(history["mean_fitness"], stops),
    }
    return progress_chart(run, "fitness", lines)[0]


@styled
def win_ratio_figure(run: Run) -> Figure:
    """The share of games won over the run."""
    history, stops = run.history, stretches(len(run.history))
    lines = {"mean of the generation": means(history["win_ratio"], stops)}
    if run.evaluations > run.generations:
        lines = {"fittest of the generation": means(history["top_win_ratio"], stops), **lines}
    figure, axes = progress_chart(run, "win ratio", lines)
    axes.set_ylim(-0.02, 1.02)
    return figure


@styled
def archive_figure(atlas: Atlas) -> Figure:
    """The fittest tactic for each pair of values of two measures."""
    figure, axes = chart(atlas.across.name, atlas.up.name)
    fitness = np.full((len(atlas.up.labels), len(atlas.across.labels)), np.nan)
    for cell in atlas.cells:
        fitness[cell.row, cell.column] = cell.tactic.fitness
    lowest, spread = np.nanmin(fitness), np.nanmax(fitness) - np.nanmin(fitness)
    mesh = axes.pcolormesh(fitness, cmap="viridis", edgecolors="white", linewidth=1.5)
    for cell in atlas.cells:
        text = short(cell.tactic.fitness, spread) + "★" * cell.tactic.always_wins
        ink = "black" if cell.tactic.fitness - lowest >= spread / 2 else "white"
        place = cell.column + 0.5, cell.row + 0.5
        axes.text(*place, text, color=ink, ha="center", va="center", size=8, in_layout=False)
    axes.set_xticks(np.arange(fitness.shape[1]) + 0.5, atlas.across.labels)
    if max(map(len, atlas.across.labels)) * len(atlas.across.labels) > MOST_LEVEL_CHARACTERS:
        for tick in axes.get_xticklabels():
            tick.set(rotation=30, horizontalalignment="right")
    axes.set_yticks(np.arange(fitness.shape[0]) + 0.5, atlas.up.labels)
    axes.tick_params(length=0, labelsize=8)
    axes.set_facecolor("#f3f5f8")
    axes.spines[:].set_visible(False)
    scale = figure.colorbar(mesh, label="fitness", aspect=28, pad=0.02)
    scale.outline.set_visible(False)
    # As an image, the scale would be blurred in print.
    scale.solids.set_rasterized(False)  # type: ignore[union-attr]
    scale.solids.set_edgecolor("face")  # type: ignore[union-attr]
    return figure


def archive_figures(run: Run) -> list[Figure]:
    """The maps of the run's archive, if it has one."""
    return [archive_figure(atlas) for atlas in atlases_of(run.archive, MOST_TACTICS)]


@styled
def weights_figure(weights: Mapping[str, float]) -> Figure:
    """A bar for each rule, heaviest first."""
    heaviest = sorted(weights.items(), key=lambda pair: -pair[1])[:MOST_BARS]
    figure, axes = chart("weight", "", height=0.8 + ROW_HEIGHT * max(len(heaviest), 4))
    axes.barh(range(len(heaviest)), [weight for _, weight in heaviest], color=BLUE, height=0.7)
    axes.set_yticks(range(len(heaviest)), [label(name) for name, _ in heaviest], size=8)
    axes.set_ylim(len(heaviest) - 0.3, -0.7)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return figure


def stated_weights(run: Run) -> dict[str, dict[str, float]]:
    """`[member][rule]`, for the evolved rule bases that state weights."""
    found = {}
    for member, controller in run.controllers.items():
        if not controller.is_tree:
            rules = zip(
                rule_names(run.model, controller.node), controller.node.children, strict=True
            )
            found[member] = {n: r.value for n, r in rules if r.value and r.production == Kind.RULE}
    return {member: weights for member, weights in found.items() if weights}


@styled
def learning_figure(learning: Learning) -> Figure:
    """The running win ratio of dynamic scripting, as a mean over episodes."""
    figure, axes = curve_chart("encounter", f"win ratio of {learning.side}")
    curve = learning.curve
    stops = stretches(len(curve))
    axes.plot(stops, means(curve, stops), color=BLUE, marker="o" if len(stops) < 4 else "")
    axes.set(xlim=(0, None), ylim=(-0.02, 1.02))
    return figure


def setting_names(sweep: Sweep) -> list[str]:
    table = sweep.table()
    files = {row.file for row in table}
    is_name_enough = len({PurePath(file).name for file in files}) == len(files)
    names = []
    for row in table:
        file = PurePath(row.file).name if is_name_enough else row.file
        words = [f"{name} = {value}" for name, value in row.values.items()]
        names.append(", ".join([file, *words] if len(files) > 1 or not words else words))
    return names


def best_settings(sweep: Sweep, most: int) -> Sequence[tuple[str, list[Any]]]:
    """The name and the runs of the settings with the highest mean fitness, in the sweep's order."""
    groups: dict[int, list[Any]] = {}
    for run in sweep:
        groups.setdefault(run.setting, []).append(run)
    named = list(zip(setting_names(sweep), (groups[each] for each in sorted(groups)), strict=True))
    ranked = np.argsort([-row.mean_fitness for row in sweep.table()], kind="stable")
    return [named[index] for index in sorted(ranked[:most])]


@styled
def sweep_fitness_figure(sweep: Sweep) -> Figure:
    """The final fitness of each run, in a row for each setting."""
    settings = best_settings(sweep, MOST_BARS)
    figure, axes = chart(
        "final fitness", "", height=max(1.0 + 2 * ROW_HEIGHT * len(settings), HEIGHT)
    )
    marks: dict[str, list[tuple[float, float]]] = {"won": [], "did not win": [], "mean": []}
    for row, (_, runs) in enumerate(settings):
        shown = runs[:MOST_POINTS]
        # Runs often tie, so each has a height of its own.
        for run, offset in zip(shown, np.linspace(-0.3, 0.3, len(shown) + 2)[1:], strict=False):
            marks["won" if run.win_ratio > 0.5 else "did not win"].append(
                (run.fitness, row + offset)
            )
        marks["mean"].append((float(np.mean([run.fitness for run in runs])), row))
    looks = (
        {"marker": "o", "color": BLUE, "ms": 5},
        {"marker": "o", "color": GREY, "mfc": "white", "ms": 5},
        {"marker": "|", "color": INK, "ms": 18, "mew": 1.6},
    )
    for (name, points), look in zip(marks.items(), looks, strict=True):
        axes.plot(*np.reshape(points, (-1, 2)).T, ls="", label=name, **look)  # type: ignore[arg-type]
    axes.set_yticks(range(len(settings)), [label(name, 26) for name, _ in settings], size=8)
    axes.set_ylim(len(settings) - 0.5, -0.5)
    axes.grid(axis="x")
    figure.legend(loc="outside upper right", ncols=3)
    return figure


@styled
def sweep_history_figure(sweep: Sweep) -> Figure:
    """For each setting, the median and the quartiles of its runs' best fitness so far."""
    figure, axes = curve_chart("evaluations", "best fitness so far")
    settings, handles = best_settings(sweep, len(LINES)), []
    for index, ((_, runs), (colour, dashes, marker)) in enumerate(zip(settings, cycle(LINES))):
        histories = [run.history for run in runs if len(run.history)]
        first = max((each["evaluations"][0] for each in histories), default=0)
        last = max((each["evaluations"][-1] for each in histories), default=0)
        across = np.linspace(first, last, MOST_POINTS // 4)
        curves = [
            each["best_fitness"][np.searchsorted(each["evaluations"], across, "right") - 1]
            for each in histories
        ]
        low, middle, high = np.percentile(curves or [across * np.nan], (25, 50, 75), axis=0)
        axes.fill_between(across, low, high, color=colour, alpha=0.12, lw=0)
        look = {"color": colour, "ls": dashes, "marker": marker, "markevery": (3 * index, 24)}
        handles += axes.plot(across, middle, ms=4, **look)  # type: ignore[arg-type]
    axes.set_xlim(left=0)
    names = [label(name, 34) for name, _ in settings]
    figure.legend(handles, names, loc="outside lower center", ncols=2, fontsize=8, handlelength=3)
    return figure
