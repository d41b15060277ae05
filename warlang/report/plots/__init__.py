"""The plots of a report, as Matplotlib figures. `savefig` writes any of them for a paper."""

from warlang.report.plots.run_plots import (
    archive_figures,
    front_figure,
    history_figure,
    learning_figure,
    weights_figure,
    win_ratio_figure,
)
from warlang.report.plots.sweep_plots import (
    sweep_fitness_figure,
    sweep_history_figure,
    sweep_win_figure,
)

__all__ = [
    "archive_figures", "front_figure", "history_figure", "learning_figure", "sweep_fitness_figure",
    "sweep_history_figure", "sweep_win_figure", "weights_figure", "win_ratio_figure",
]  # fmt: skip
