"""What a game, a run or a sweep looks like: as a page, as plots, in a terminal or in a notebook."""

from warlang.report.pages.writing import write_report

write_game_report = write_run_report = write_sweep_report = write_learning_report = write_report

__all__ = [
    "write_game_report",
    "write_learning_report",
    "write_report",
    "write_run_report",
    "write_sweep_report",
]
