"""Shows progress on standard error: a live bar on a terminal, and a line now and then otherwise."""

import time
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

FIRST_LINE_SECONDS = 1.0
LONGEST_SILENCE = 60.0


class Meter:
    def __init__(self) -> None:
        self.console = Console(stderr=True, markup=False, highlight=False)
        columns = BarColumn(bar_width=16), TextColumn("{task.description}", markup=False)
        self.bar = Progress(*columns, console=self.console, transient=True, redirect_stdout=False)
        self.task = self.bar.add_task("starting", total=None)
        self.is_live = self.console.is_interactive
        self.began = time.monotonic()
        self.next_line = self.began + FIRST_LINE_SECONDS

    def __enter__(self) -> Self:
        if self.is_live:
            self.bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.is_live:
            self.bar.stop()

    def show(self, done: float, seconds: float, facts: str) -> None:
        """`done` is the share of the work that took `seconds`."""
        text = f"{done:4.0%}  {facts}"
        if 0 < done < 1:
            text += f"  {timedelta(seconds=round(min(seconds * (1 - done) / done, 1e9)))} left"
        if self.is_live:
            self.bar.update(self.task, total=1, completed=done, description=text)
        elif (now := time.monotonic()) >= self.next_line:
            self.say(text)
            self.next_line = now + min(LONGEST_SILENCE, max(2.0, (now - self.began) / 2))

    def say(self, text: str) -> None:
        self.console.print(text, soft_wrap=True, emoji=False)
