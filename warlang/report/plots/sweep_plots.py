"""The plots of a sweep. Win ratios share an axis, but each file has its own scale of fitness."""

from collections.abc import Callable, Sequence
from pathlib import PurePath

import numpy as np
from attrs import frozen
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from warlang.report.plots import charts
from warlang.report.plots.charts import (
    BLUE,
    GREY,
    HEIGHT,
    INK,
    MOST_POINTS,
    MOST_ROWS,
    label,
    styled,
)
from warlang.sweeps.outcome import Row, Sweep, SweepRun

MOST_FILES = 6
LABEL_WIDTH, KEY_WIDTH = 28, 64
# Okabe and Ito's colours. Each line has its own dashes and marker too.
LINES = (
    ("#0072b2", "-", "o"), ("#d55e00", "--", "s"), ("#009e73", "-.", "^"), ("#cc79a7", ":", "D"),
    ("#e69f00", "-", "v"), ("#56b4e9", "--", "P"), (INK, "-.", "X"), (GREY, ":", "*"),
)  # fmt: skip


@frozen
class Setting:
    file: str  # without its folder, if that is enough
    values: str
    name: str  # both, as far as they are needed
    row: Row
    runs: Sequence[SweepRun]


def settings_of(sweep: Sweep) -> list[Setting]:
    files = {row.file for row in sweep.table()}
    is_name_enough = len({PurePath(file).name for file in files}) == len(files)
    settings = []
    for row, runs in zip(sweep.table(), sweep.settings, strict=True):
        file = PurePath(row.file).name if is_name_enough else row.file
        values = ", ".join(f"{name} = {value}" for name, value in row.values.items())
        name = f"{file}, {values}" if values and len(files) > 1 else values or file
        settings.append(Setting(file, values, name, row, runs))
    return settings


def best_of(settings: Sequence[Setting], most: int) -> list[Setting]:
    """In the sweep's order."""
    scores = [(-each.row.win_ratio, -each.row.mean_fitness) for each in settings]
    ranked = sorted(range(len(settings)), key=scores.__getitem__)
    return [settings[index] for index in sorted(ranked[:most])]


def by_file(sweep: Sweep, most: int) -> dict[str, list[Setting]]:
    files: dict[str, list[Setting]] = {}
    for setting in settings_of(sweep):
        files.setdefault(setting.file, []).append(setting)
    return {file: best_of(settings, most) for file, settings in list(files.items())[:MOST_FILES]}


def judged_on(settings: Sequence[Setting]) -> str:
    return " or ".join(sorted({each.row.judged_on for each in settings}))


def plot_runs(axes: Axes, settings: Sequence[Setting], value: Callable[[SweepRun], float]) -> None:
    points: list[tuple[float, float]] = []
    for row, setting in enumerate(settings):
        shown = setting.runs[:MOST_POINTS]
        # Runs often tie, so each has a height of its own.
        heights = row + np.linspace(-0.3, 0.3, len(shown) + 2)[1:-1]
        points += zip(map(value, shown), heights, strict=True)
    look = {"marker": "o", "ms": 4.5, "color": BLUE, "alpha": 0.6, "mew": 0}
    axes.plot(*np.transpose(points), ls="", label="a run", clip_on=False, **look)  # type: ignore[arg-type]


def plot_means(axes: Axes, means: Sequence[float]) -> None:
    axes.plot(means, range(len(means)), "|", color=INK, ms=16, mew=1.8, label="mean", clip_on=False)


@styled
def sweep_win_figure(sweep: Sweep) -> Figure:
    """Each setting's win ratio with its interval, and that of each of its runs."""
    settings = best_of(settings_of(sweep), MOST_ROWS)
    games, is_mixed = judged_on(settings), len({each.row.judged_on for each in settings}) > 1
    labels = [
        label(each.name + f" ({each.row.judged_on})" * is_mixed, LABEL_WIDTH) for each in settings
    ]
    height = max(1.3 + charts.rows_height(labels, 2), HEIGHT)
    figure, axes = charts.chart(f"Wins in {games} games", f"{games} win ratio", "", height)
    plot_runs(axes, settings, lambda run: run.win_ratio)
    plot_means(axes, [each.row.win_ratio for each in settings])
    spans = [
        (n, *each.row.win_interval) for n, each in enumerate(settings) if each.row.win_interval
    ]
    if spans:
        axes.hlines(*np.transpose(spans), color=INK, lw=1.2, label="95% interval")
    axes.set_xlim(-0.02, 1.02)
    charts.name_rows(axes, labels)
    charts.add_key(figure, 3)
    return figure


@styled
def sweep_fitness_figure(sweep: Sweep) -> Figure:
    """The fitness of each run's result, in a row for each setting and a panel for each file."""
    files = by_file(sweep, MOST_ROWS)
    labels = [[label(each.values, LABEL_WIDTH) for each in own] for own in files.values()]
    heights = [charts.rows_height(each, 2) for each in labels]
    figure = charts.titled("Final fitness", max(0.7 + sum(heights) + 0.8 * len(files), HEIGHT))
    panels = figure.subplots(len(files), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (file, settings), names in zip(panels, files.items(), labels, strict=True):
        plot_runs(axes, settings, lambda run: run.judged_fitness)
        plot_means(axes, [each.row.mean_fitness for each in settings])
        axes.set(title=label(file), xlabel=f"{judged_on(settings)} fitness")
        charts.suit_scales(axes)
        charts.name_rows(axes, names)
    figure.legend(handles=panels[0].get_lines(), loc="outside lower center", ncols=2)
    return figure


@styled
def sweep_history_figure(sweep: Sweep) -> Figure:
    """For each setting, the median and the quartiles of its runs' best training fitness so far."""
    files = by_file(sweep, len(LINES))
    # Files share their settings, so one key serves all panels.
    values = dict.fromkeys(each.values for settings in files.values() for each in settings)
    looks = {name: LINES[index % len(LINES)] for index, name in enumerate(values)}
    labels = [label(name or "the runs", KEY_WIDTH) for name in values]
    height = 1.2 + 2.1 * len(files) + charts.rows_height(labels)
    figure = charts.titled("Progress in training: median and middle half", max(height, HEIGHT))
    panels, handles = figure.subplots(len(files), squeeze=False)[:, 0], {}
    for axes, (file, settings) in zip(panels, files.items(), strict=True):
        for index, setting in enumerate(settings):
            colour, dashes, marker = looks[setting.values]
            across, (low, middle, high) = quartile_curves(setting.runs)
            axes.fill_between(across, low, high, color=colour, alpha=0.12, lw=0)
            look = {"color": colour, "ls": dashes, "marker": marker, "markevery": (3 * index, 24)}
            (handles[setting.values],) = axes.plot(across, middle, ms=4, **look)
        axes.set(title=label(file), xlabel="evaluations", ylabel="best training fitness")
        charts.count_across(axes)
    figure.legend(list(handles.values()), labels, loc="outside lower center", handlelength=3)
    return figure


def quartile_curves(runs: Sequence[SweepRun]) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spaced evaluations, and the three quartiles of the best fitness by then."""
    histories = [run.history for run in runs if len(run.history)]
    first = max((each["evaluations"][0] for each in histories), default=0)
    last = max((each["evaluations"][-1] for each in histories), default=0)
    across = np.linspace(first, last, MOST_POINTS // 4)
    curves = [
        each["best_fitness"][np.searchsorted(each["evaluations"], across, "right") - 1]
        for each in histories
    ]
    return across, np.percentile(curves or [across * np.nan], (25, 50, 75), axis=0)
