"""Runs any search: budgets, champions, history, checkpoints and Ctrl-C."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from math import inf

import numpy as np
from attrs import frozen

from warlang.evolution.budget import DEFAULT_PATIENCE, LEAST_PATIENCE, Budget
from warlang.evolution.scoring import SCORE
from warlang.evolution.search import Search
from warlang.evolution.tally import Tally
from warlang.runtime.evaluation.evaluator import decision_effort
from warlang.runtime.native.stopwatch import Stopwatch
from warlang.runtime.program.genome import Genomes

PROGRESS_SECONDS = 0.1
CHECKPOINT_SECONDS = 5.0
CHECKPOINT_SHARE = 0.02  # of the time, at most
DECISION_WORK = 24  # what any decision costs, beside the part that grows with the scenario


class Ending(StrEnum):
    BUDGET = "budget"
    WIN = "win"
    CLOCK = "clock"  # the default budget took too long here
    INTERRUPTED = "interrupted"


@frozen
class Progress:
    generations: int
    evaluations: int
    simulated: int
    seconds: float
    done: float  # the share of the budget that is spent
    best_fitness: float | None
    best_win_ratio: float | None


class Driver:
    """A checkpoint is always of whole generations, so a resumed run is the same as an unbroken
    one. A last generation that the budget cut short counts in the result, and is played again."""

    def __init__(
        self,
        search: Search,
        budget: Budget,
        tally: Tally,
        *,
        save: Callable[[Search, Tally], None] | None = None,
        progress: Callable[[Progress], None] | None = None,
        stop: threading.Event | None = None,
        began: float | None = None,
    ) -> None:
        self.search, self.budget, self.tally = search, budget, tally
        self.save, self.progress = save, progress
        self.stop = stop or threading.Event()
        self.began = began  # when a person started waiting, if one did
        self.work_per_decision = DECISION_WORK + decision_effort(search.task.model.setup)
        self.watch, self.earlier_seconds = Stopwatch(), tally.counts.seconds
        self.next_report, self.next_save = 0.0, CHECKPOINT_SECONDS
        self.is_interrupted = self.is_committing = self.is_cut_short = False

    @property
    def seconds(self) -> float:
        return self.earlier_seconds + self.watch.read()

    def run(self) -> Ending:
        with self.hearing_interrupts(), self.watch:
            while not self.ending():
                self.step()
                if self.is_cut_short:
                    break
            else:
                self.is_committing = True
                self.checkpoint()
        self.tally.counts.seconds = self.seconds
        self.report(np.zeros(0, SCORE))
        return self.ending() or Ending.BUDGET

    def step(self) -> None:
        counts, done = self.tally.counts, 0
        self.is_cut_short = True
        try:
            self.is_committing = False
            asked = self.search.ask(counts.generations)
            allowed = min(len(asked), (self.budget.evaluations or inf) - counts.evaluations)
            genomes = asked if allowed == len(asked) else asked.first(int(allowed))
            scores = np.zeros(len(genomes), SCORE)
            for scored in self.search.score(genomes, scores):
                done, is_last = self.within_budget(scores[:scored])
                if is_last or (scored < len(scores) and self.is_out_of_time()):
                    break
                if self.watch.read() >= self.next_report:
                    self.report(scores[:done])
            self.is_committing = True
        except KeyboardInterrupt:
            self.is_interrupted = self.is_committing = True
        if not done:
            self.checkpoint()
            return
        self.is_cut_short = done < len(asked)
        self.commit(genomes.first(done) if self.is_cut_short else genomes, scores[:done])

    def commit(self, genomes: Genomes, scores: np.ndarray) -> None:
        top = self.tally.crown(genomes, scores)
        if self.is_cut_short:
            self.checkpoint()
        self.search.tell(self.tally.counts.generations, genomes, scores)
        self.tally.count(scores, top, self.work_of(scores))
        if not self.is_cut_short and self.watch.read() >= self.next_save:
            self.checkpoint()

    def work_of(self, scores: np.ndarray) -> int:
        return int(scores["decisions"].sum()) * self.work_per_decision

    def within_budget(self, scores: np.ndarray) -> tuple[int, bool]:
        """How many of these candidates count, and whether the budget ends with the last of them.

        It goes by the candidates' order, so it is the same however the games were shared out.
        """
        ends = np.zeros(len(scores), bool)
        if self.budget.until_win:
            ends |= scores["wins"] == 1
        if self.budget.work:
            left = self.budget.work - self.tally.counts.work
            ends |= scores["decisions"].cumsum() * self.work_per_decision >= left
        return (int(ends.argmax()) + 1, True) if ends.any() else (len(scores), False)

    def share_spent(self, evaluations: int = 0, work: int = 0) -> float:
        budget, counts = self.budget, self.tally.counts
        return max(
            (counts.evaluations + evaluations) / (budget.evaluations or inf),
            counts.generations / (budget.generations or inf),
            self.seconds / (budget.seconds or inf),
            (counts.work + work) / (budget.work or inf),
        )

    def share_of_patience(self) -> float:
        if not self.budget.work or self.began is None:
            return 0.0
        waited = time.perf_counter() - self.began
        return min(waited / DEFAULT_PATIENCE, self.watch.read() / LEAST_PATIENCE)

    def is_out_of_time(self) -> bool:
        is_spent = self.seconds >= (self.budget.seconds or inf) or self.share_of_patience() >= 1
        return is_spent or self.stop.is_set()

    def ending(self) -> Ending | None:
        counts = self.tally.counts
        if self.is_interrupted or self.stop.is_set():
            return Ending.INTERRUPTED
        if not counts.evaluations:
            return None
        if self.budget.until_win and 0 < counts.first_win <= counts.evaluations:
            return Ending.WIN
        if self.share_spent() >= 1:
            return Ending.BUDGET
        return Ending.CLOCK if self.share_of_patience() >= 1 else None

    def checkpoint(self) -> None:
        began = self.watch.read()
        self.tally.counts.seconds = self.seconds
        if self.save and self.tally.counts.generations:
            self.save(self.search, self.tally)
        now = self.watch.read()
        self.next_save = now + max(CHECKPOINT_SECONDS, (now - began) / CHECKPOINT_SHARE)

    def report(self, pending: np.ndarray) -> None:
        self.next_report = self.watch.read() + PROGRESS_SECONDS
        if self.progress is None:
            return
        counts, best = self.tally.counts, self.tally.best
        leaders = [(best.fitness, best.wins)] if best else []
        leaders += [pending.item(pending["fitness"].argmax())[:2]] if len(pending) else []
        spent = self.share_spent(len(pending), self.work_of(pending))
        progress = Progress(
            counts.generations,
            counts.evaluations + len(pending),
            counts.simulated + int(pending["games"].sum()),
            self.seconds,
            min(1.0, max(spent, self.share_of_patience())),
            *max(leaders, default=(None, None)),
        )
        self.progress(progress)

    @contextmanager
    def hearing_interrupts(self) -> Iterator[None]:
        """Ctrl-C abandons the games in hand, but waits while the state is being changed."""

        def hear(*_: object) -> None:
            self.is_interrupted = True
            if not self.is_committing:
                self.is_committing = True
                raise KeyboardInterrupt

        is_ours = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        is_ours &= threading.current_thread() is threading.main_thread()
        self.is_committing = True
        if is_ours:
            signal.signal(signal.SIGINT, hear)
        try:
            yield
        finally:
            if is_ours:
                signal.signal(signal.SIGINT, signal.default_int_handler)
