"""Shows how far a search has got: in a terminal, in a log or in a notebook."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from warlang.evolution.driver import Progress
    from warlang.sweeps.outcome import SweepRun

FIRST_LINE_SECONDS = 1.0
LONGEST_SILENCE = 60.0
BAR_WIDTH = 16
TELLING_SHARE = 0.01  # of the work; before that, the time left would be a wild guess


class Meter:
    """Puts progress into words. `draw` shows them, with the share of the work that is done."""

    def __init__(self, draw: Callable[[float, str], None]) -> None:
        self.draw, self.began = draw, time.monotonic()
        self.resumed_runs: int | None = None  # runs or games that had ended before we began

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

    def show_study(self, done: int, total: int) -> None:
        if self.resumed_runs is None:  # The first games may have waited for the compiler.
            self.resumed_runs, self.began = done, time.monotonic()
        elif seconds := time.monotonic() - self.began:
            rate = (done - self.resumed_runs) / seconds
            self.show(
                done / total, done / rate, f"{done:,} of {total:,} games  {rate:,.0f} games/s"
            )


def log_meter() -> Meter:
    """A line on standard error, ever more seldom."""
    began = time.monotonic()
    next_line = began + FIRST_LINE_SECONDS

    def draw(_: float, text: str) -> None:
        nonlocal next_line
        if (now := time.monotonic()) >= next_line:
            print(text, file=sys.stderr, flush=True)
            next_line = now + min(LONGEST_SILENCE, max(2.0, (now - began) / 2))

    return Meter(draw)


@contextmanager
def command_meter() -> Iterator[Meter]:
    """A bar on a terminal, and otherwise lines for a log."""
    if not sys.stderr.isatty():
        yield log_meter()
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(bar_width=BAR_WIDTH), TextColumn("{task.description}", markup=False)
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("starting", total=None)
        yield Meter(lambda done, text: bar.update(task, total=1, completed=done, description=text))


def notebook_meter() -> Meter:
    """One output of the cell, updated in place, with no widgets. Other programs stay silent."""
    ipython = sys.modules.get("IPython")
    if not (ipython and hasattr(ipython.get_ipython(), "kernel")):
        return Meter(lambda *_: None)
    from IPython.display import display

    output = display({"text/plain": "starting"}, raw=True, display_id=True)

    def draw(done: float, text: str) -> None:
        html = f'<progress value="{done:.3f}"></progress> <code>{text}</code>'
        output.update({"text/plain": text, "text/html": html}, raw=True)

    return Meter(draw)
