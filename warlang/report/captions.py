"""Which plots a page has, and what it says about each."""

from __future__ import annotations

import io
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from attrs import evolve
from matplotlib.figure import Figure

from warlang.report import plots
from warlang.report.page import Plot, Spot
from warlang.report.tactics import Atlas, Tactic

if TYPE_CHECKING:
    from warlang.games.learning import Learning
    from warlang.runs.run import Run
    from warlang.sweeps.outcome import Sweep

MOST_WEIGHT_PLOTS = 6
NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


def plot(name: str, title: str, caption: str, figure: Figure) -> Plot:
    with plots.house_style(), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(text := io.StringIO(), format="svg", metadata=NO_METADATA)
    svg = text.getvalue()
    return Plot(name, title, caption, svg[svg.index("<svg") :])


def run_plots(
    run: Run, atlases: Sequence[Atlas], games: Mapping[Tactic, int], is_one_game: bool
) -> list[Plot]:
    found = [archive_plot(run, n, atlas, games) for n, atlas in enumerate(atlases, start=1)]
    is_thinned = run.generations > plots.MOST_POINTS
    thinning = " Each point stands for several generations." * is_thinned
    caption = f"Higher is better.{thinning}"
    found.append(plot("fitness", "Fitness", caption, plots.history_figure(run)))
    if not is_one_game:
        caption = f"The share of its games that a candidate won.{thinning}"
        found.append(plot("win-ratio", "Win ratio", caption, plots.win_ratio_figure(run)))
    return found + weight_plots(plots.stated_weights(run), "As the result states them.")


def archive_plot(run: Run, number: int, atlas: Atlas, games: Mapping[Tactic, int]) -> Plot:
    assert run.archive is not None
    figure = plots.archive_figure(atlas)
    caption = (
        "Pick a cell to replay its tactic, which is the fittest there of the archive's "
        f"{run.archive.count:,} elites. A star marks one that wins every game."
    )
    title = f"Tactics by {' and '.join(filter(None, (atlas.across.name, atlas.up.name)))}"
    drawn = plot(f"tactics-{number}", title, caption, figure)
    # Only now that it is drawn is its layout known.
    area = figure.axes[0].get_position()
    width, height = area.width / len(atlas.across.labels), area.height / len(atlas.up.labels)
    spots = [
        Spot(
            games[cell.tactic], cell.tactic.title, area.x0 + cell.column * width,
            1 - area.y0 - (cell.row + 1) * height, width, height,
        )
        for cell in atlas.cells
    ]  # fmt: skip
    return evolve(drawn, spots=spots)


def weight_plots(weights: Mapping[str, Mapping[str, float]], caption: str) -> list[Plot]:
    found = []
    for number, (role, rules) in enumerate(list(weights.items())[:MOST_WEIGHT_PLOTS], start=1):
        text = caption
        if len(rules) > plots.MOST_BARS:
            text += f" These are the heaviest {plots.MOST_BARS} of {len(rules):,}."
        if len(weights) > MOST_WEIGHT_PLOTS:
            text += f" Only {MOST_WEIGHT_PLOTS} of the {len(weights)} bases are plotted."
        figure = plots.weights_figure(rules)
        found.append(plot(f"weights-{number}", f"Rule weights of {role}", text, figure))
    return found


def learning_plots(learning: Learning) -> list[Plot]:
    from warlang.games.learning import WINDOW

    caption = f"Over the last {WINDOW} encounters, as a mean over episodes."
    curve = plot("win-ratio", "Win ratio", caption, plots.learning_figure(learning))
    return [curve, *weight_plots(learning.weights, "At the end of an episode, on average.")]


def sweep_plots(sweep: Sweep) -> list[Plot]:
    count = len(sweep.table())

    def selection(most: int) -> str:
        return f" These are the {most} fittest of {count:,} settings." * (count > most)

    finals = "A dot for each run." + selection(plots.MOST_BARS)
    curves = "The median of each setting's runs, and the middle half of them shaded."
    curves += selection(len(plots.LINES))
    return [
        plot("final-fitness", "Final fitness", finals, plots.sweep_fitness_figure(sweep)),
        plot("progress", "Progress", curves, plots.sweep_history_figure(sweep)),
    ]
