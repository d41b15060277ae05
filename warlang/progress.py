"""Shows how far a search has got: in a terminal, in a log or in a notebook."""

from __future__ import annotations

import sys
import time
from datetime import timedelta
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from warlang.evolution.driver import Progress
    from warlang.sweeps.outcome import SweepRun

FIRST_LINE_SECONDS = 1.0
LONGEST_SILENCE = 60.0
BAR_WIDTH = 16
TELLING_SHARE = 0.01  # of the work; before that, the time left would be a wild guess


class Meter:
    """This one shows nothing."""

    def __init__(self) -> None:
        self.began = time.monotonic()
        self.resumed_runs: int | None = None  # of a sweep: those that had ended before we began

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def draw(self, done: float, text: str) -> None:
        pass

    def show(self, done: float, seconds: float, facts: str) -> None:
        """`done` is the share of the work that took `seconds`."""
        text = f"{done:4.0%}  {facts}"
        if TELLING_SHARE <= done < 1:
            text += f"  {timedelta(seconds=round(min(seconds * (1 - done) / done, 1e9)))} left"
        self.draw(done, text)

    def show_run(self, progress: Progress) -> None:
        facts = [
            f"{progress.evaluations:,} scored",
            f"{progress.simulated / max(progress.seconds, 1e-3):,.0f} games/s",
        ]
        if progress.best_fitness is not None:
            wins = " (wins)" if progress.best_win_ratio == 1 else ""
            facts.insert(0, f"best in training {progress.best_fitness:.6g}{wins}")
        self.show(progress.done, progress.seconds, "  ".join(facts))

    def show_sweep(self, ended: SweepRun, done: int, total: int) -> None:
        if self.resumed_runs is None:
            self.resumed_runs = done - 1
        last = f"the last with a {ended.judged_on} win ratio of {ended.win_ratio:.2f}"
        share = (done - self.resumed_runs) / (total - self.resumed_runs)
        self.show(share, time.monotonic() - self.began, f"{done} of {total} runs, {last}")


class LogMeter(Meter):
    """A line on standard error, ever more seldom."""

    def __init__(self) -> None:
        super().__init__()
        self.next_line = self.began + FIRST_LINE_SECONDS

    def draw(self, done: float, text: str) -> None:
        if (now := time.monotonic()) >= self.next_line:
            print(text, file=sys.stderr, flush=True)
            self.next_line = now + min(LONGEST_SILENCE, max(2.0, (now - self.began) / 2))


class TerminalMeter(Meter):
    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        super().__init__()
        columns = BarColumn(bar_width=BAR_WIDTH), TextColumn("{task.description}", markup=False)
        console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self.bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
        self.task = self.bar.add_task("starting", total=None)

    def __enter__(self) -> Self:
        self.bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.bar.stop()

    def draw(self, done: float, text: str) -> None:
        self.bar.update(self.task, total=1, completed=done, description=text)


class NotebookMeter(Meter):
    """One output of the cell, updated in place. It needs no widgets."""

    def __enter__(self) -> Self:
        from IPython.display import display

        self.output = display({"text/plain": "starting"}, raw=True, display_id=True)
        return self

    def draw(self, done: float, text: str) -> None:
        html = f'<progress value="{done:.3f}"></progress> <code>{text}</code>'
        self.output.update({"text/plain": text, "text/html": html}, raw=True)


def command_meter() -> Meter:
    return TerminalMeter() if sys.stderr.isatty() else LogMeter()


def notebook_meter() -> Meter:
    """A program that uses the API stays silent, unless it is a notebook."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return NotebookMeter() if hasattr(shell, "kernel") else Meter()
