"""The plots of a run, and of dynamic scripting."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.genetics.writer import rule_names
from warlang.evolution.driver import Ending
from warlang.games.learning import Learning
from warlang.report.pages.template import Plot
from warlang.report.plots import charts
from warlang.report.plots.charts import BLUE, GREY, INK, MOST_POINTS, MOST_ROWS, WASH, label, styled
from warlang.runs.assessment import HeldOut
from warlang.runs.choices import Alternatives
from warlang.runs.run import Run
from warlang.runs.tactics import HeatMap, Tactics, short, tactics_of
from warlang.runtime.program.controller import Kind

MOST_WEIGHT_PLOTS = 6
MOST_LEVEL_CHARACTERS = 42  # under a heat map; with more, its labels are slanted
FEWEST_UNMARKED = 4  # points of a curve
HELD_OUT = {"marker": "D", "color": INK, "ls": "", "ms": 5, "clip_on": False, "zorder": 4}


def stretches(count: int) -> np.ndarray:
    """Where each of at most MOST_POINTS even stretches of `count` rows stops."""
    return np.unique(np.linspace(1, count, min(count, MOST_POINTS)).astype(int))


def means(values: np.ndarray, stops: np.ndarray) -> np.ndarray:
    starts = np.append(0, stops[:-1])
    return np.add.reduceat(values, starts) / (stops - starts) if len(stops) else values


def held_out_of(run: Run) -> HeldOut | None:
    """None where nothing is random, as the held-out games are then the training games again."""
    return None if run.test is None or run.test.is_exact else run.test


def progress_chart(
    run: Run, what: str, lines: Mapping[str, np.ndarray], held_out: float | None
) -> tuple[Figure, Axes]:
    """Two training curves at most, of which the first matters more, and the result's own figure."""
    is_one_each = run.evaluations == run.generations
    title = f"{what.capitalize()} in training"
    figure, axes = charts.chart(title, "generation" if is_one_each else "evaluations", what)
    across = run.history["evaluations"][stretches(len(run.history)) - 1]
    marker = "o" if len(across) < FEWEST_UNMARKED else ""
    looks = ({"color": BLUE, "zorder": 3}, {"color": GREY, "ls": "--", "lw": 1.1})
    for (name, values), look in zip(lines.items(), looks, strict=False):
        axes.plot(across, values, label=name, marker=marker, **look)  # type: ignore[arg-type]
    if held_out is not None:
        axes.plot(run.evaluations, held_out, label="the result, held-out", **HELD_OUT)  # type: ignore[arg-type]
    charts.count_across(axes)
    return figure, axes


def last_step(run: Run) -> str | None:
    """The last row of a history has the result's own fitness, in place of the search's best."""
    if run.ending is Ending.WIN or len(set(run.history["best_fitness"][-2:])) < 2:
        return None
    is_reviewed = plan_of(run.model).options.get("result") == "reviewed"
    if is_reviewed and run.ending is not Ending.INTERRUPTED:
        return "the result, after the review of its rules"
    return "the result, in its own training games"


@styled
def history_figure(run: Run) -> Figure:
    """Best and mean training fitness over the run."""
    history, stops = run.history, stretches(len(run.history))
    # A search on fresh seeds may find that its leader is worse than it seemed.
    only_rises = (np.diff(history["best_fitness"][:-1]) >= 0).all()
    lines = {
        "best so far" if only_rises else "the leader": history["best_fitness"][stops - 1],
        "mean of the generation": means(history["mean_fitness"], stops),
    }
    test = held_out_of(run)
    figure, axes = progress_chart(run, "fitness", lines, test.fitness if test else None)
    if step := last_step(run):
        look = {"facecolors": "none", "edgecolors": BLUE, "clip_on": False}
        axes.scatter(history["evaluations"][-1], run.fitness, 90, label=step, **look)  # type: ignore[arg-type]
    charts.add_key(figure)
    return figure


@styled
def win_ratio_figure(run: Run) -> Figure:
    """The share of training games won over the run."""
    history, stops = run.history, stretches(len(run.history))
    lines = {"mean of the generation": means(history["win_ratio"], stops)}
    if run.evaluations > run.generations:
        lines = {"fittest of the generation": means(history["top_win_ratio"], stops), **lines}
    test = held_out_of(run)
    figure, axes = progress_chart(run, "win ratio", lines, test.win_ratio if test else None)
    axes.set_ylim(-0.02, 1.02)
    charts.add_key(figure)
    return figure


@styled
def heat_map_figure(heat_map: HeatMap, tactics: Tactics) -> Figure:
    """The fittest tactic for each pair of values of two measures."""
    across, up = heat_map.across, heat_map.up
    title = f"Tactics by {' and '.join(filter(None, (across.name, up.name)))}"
    figure, axes = charts.chart(title, across.name, up.name)
    fitness = np.full((len(up.labels), len(across.labels)), np.nan)
    for cell in heat_map.cells:
        fitness[cell.row, cell.column] = tactics.by_elite[cell.elite].fitness
    ordinary = fitness[np.abs(fitness) <= charts.HUGE]
    spread = np.ptp(ordinary) if ordinary.size else 0
    norm = "linear" if ordinary.size == len(heat_map.cells) else "symlog"
    mesh = axes.pcolormesh(fitness, cmap="viridis", norm=norm, edgecolors="white", linewidth=1.5)
    scale = figure.colorbar(mesh, label="training fitness", aspect=28, pad=0.02)
    shades = np.asarray(mesh.norm(fitness))
    for cell in heat_map.cells:
        tactic = tactics.by_elite[cell.elite]
        text = short(tactic.fitness, spread) + "★" * (tactic.win_ratio == 1)
        ink = "black" if shades[cell.row, cell.column] >= 0.5 else "white"
        place = cell.column + 0.5, cell.row + 0.5
        axes.text(*place, text, color=ink, ha="center", va="center", size=8, in_layout=False)
    axes.set_xticks(np.arange(fitness.shape[1]) + 0.5, across.labels)
    if max(map(len, across.labels)) * len(across.labels) > MOST_LEVEL_CHARACTERS:
        for tick in axes.get_xticklabels():
            tick.set(rotation=30, horizontalalignment="right")
    axes.set_yticks(np.arange(fitness.shape[0]) + 0.5, up.labels)
    axes.tick_params(length=0, labelsize=8)
    axes.set_facecolor(WASH)
    axes.spines[:].set_visible(False)
    scale.outline.set_visible(False)
    # As an image, the scale would be blurred in print.
    scale.solids.set_rasterized(False)  # type: ignore[union-attr]
    scale.solids.set_edgecolor("face")  # type: ignore[union-attr]
    figure.supxlabel("★ won every training game", size=8)
    return figure


def archive_figures(run: Run) -> list[Figure]:
    """The heat maps of the run's archive, if it has one."""
    tactics = tactics_of(run)
    return [heat_map_figure(heat_map, tactics) for heat_map in tactics.heat_maps]


@styled
def front_figure(run: Run, first: str, second: str, **options: Any) -> Figure:
    """The trade-off between two measures. `options` are those of `run.archive.front`."""
    if (archive := run.archive) is None:
        raise ValueError(f"method {run.method} keeps no archive, so this run has no front")
    front, columns = archive.front(first, second, **options), archive.columns()
    more = options.get("maximise")
    more = list(filter(archive.prefers_more, (first, second))) if more is None else more
    across, up = (f"{n} ({'more' if n in more else 'less'} is better)" for n in (first, second))
    figure, axes = charts.chart(f"{first} against {second}, in training", across, up)
    others = np.linspace(0, archive.count - 1, min(archive.count, MOST_POINTS)).astype(int)
    points = columns[first][others], columns[second][others]
    axes.plot(*points, "o", color=GREY, alpha=0.45, ms=3.5, mew=0, label="elites")
    points = [row[first] for row in front], [row[second] for row in front]
    whose = "" if options.get("least_win_ratio") == 0 else " of those that win often enough"
    axes.plot(*points, "o-", color=BLUE, ms=6, lw=1.1, label=f"the front{whose}")
    axes.grid()
    charts.suit_scales(axes)
    charts.add_key(figure)
    return figure


@styled
def cost_figure(found: Alternatives) -> Figure:
    """The held-out win ratio that each cost buys, with its interval."""
    figure, axes = charts.chart("Cost against wins", found.cost_name or "", "held-out win ratio")
    costs = np.array([each.cost for each in found.listed])
    wins, low, high = np.array([(n.result.win_ratio, *n.result.interval) for n in found.listed]).T
    axes.vlines(costs, low, high, color=GREY, lw=1.1, label="95% interval")
    axes.plot(costs, wins, "o-", color=BLUE, ms=5, lw=1.1, label="the best for its cost")
    at = [each.is_result for each in found.listed]
    axes.plot(costs[at], wins[at], "o", color=INK, mfc="none", ms=11, label="the result")
    axes.set_ylim(-0.04, 1.04)
    axes.grid()
    charts.add_key(figure, 3)
    return figure


@styled
def weights_figure(weights: Mapping[str, float], role: str | None = None) -> Figure:
    """A bar for each rule, heaviest first."""
    heaviest = sorted(weights.items(), key=lambda pair: -pair[1])[:MOST_ROWS]
    labels = [label(name) for name, _ in heaviest]
    title = f"Rule weights of {role}" if role else "Rule weights"
    figure, axes = charts.chart(title, "weight", "", max(1.1 + charts.rows_height(labels), 2))
    axes.barh(range(len(heaviest)), [weight for _, weight in heaviest], color=BLUE, height=0.7)
    charts.name_rows(axes, labels)
    return figure


def weight_plots(weights: Mapping[str, Mapping[str, float]], caption: str) -> list[Plot]:
    """`weights[role][rule]`"""
    found = []
    for number, (role, rules) in enumerate(list(weights.items())[:MOST_WEIGHT_PLOTS], start=1):
        text = caption
        if len(rules) > MOST_ROWS:
            text += f" These are the heaviest {MOST_ROWS} of {len(rules):,}."
        if len(weights) > MOST_WEIGHT_PLOTS:
            text += f" Only {MOST_WEIGHT_PLOTS} of the {len(weights)} bases are plotted."
        found.append(charts.embedded(f"weights-{number}", text, weights_figure(rules, role)))
    return found


def stated_weights(run: Run) -> dict[str, dict[str, float]]:
    """`[member][rule]`, for the evolved rule bases that state weights."""
    found = {}
    for member, controller in run.controllers.items():
        if not controller.is_tree:
            base = controller.node
            rules = zip(rule_names(run.model, base), base.children, strict=True)
            found[member] = {n: r.value for n, r in rules if r.value and r.production == Kind.RULE}
    return {member: weights for member, weights in found.items() if weights}


@styled
def learning_figure(learning: Learning) -> Figure:
    """The running win ratio of dynamic scripting, as a mean over episodes."""
    title = f"Learning for {learning.side} against {learning.against}"
    figure, axes = charts.chart(title, "encounter", f"win ratio in the last {learning.window}")
    stops = stretches(len(learning.curve))
    marker = "o" if len(stops) < FEWEST_UNMARKED else ""
    axes.plot(stops, means(learning.curve, stops), color=BLUE, marker=marker)
    axes.set_ylim(-0.02, 1.02)
    charts.count_across(axes)
    return figure
