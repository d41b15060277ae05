"""Runs any search: budgets, champions, history, checkpoints and Ctrl-C."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from math import inf

from attrs import frozen

from warlang.evolution.budget import Budget
from warlang.evolution.rounds import Asking, EpisodeRound, Round, Scored
from warlang.evolution.scoring import Scorer
from warlang.evolution.search import Champion, Search
from warlang.evolution.tally import Figures, Tally, games_in
from warlang.grammar.problems import WarError
from warlang.runtime.evaluation.evaluator import decision_effort
from warlang.runtime.native.interrupts import handling_ctrl_c
from warlang.runtime.native.stopwatch import Stopwatch

PROGRESS_SECONDS = 0.1
CHECKPOINT_SECONDS = 5.0
CHECKPOINT_SHARE = 0.02  # of the time, at most
DECISION_WORK = 24  # what any decision costs, beside the part that grows with the scenario
# About so many games confirm and test a result, where the seed matters and where it does not.
FINISHING_GAMES, FIXED_FINISHING_GAMES = 20_000, 1_000


class Ending(StrEnum):
    BUDGET = "budget"
    WIN = "win"
    TARGET = "target"
    SETTLED = "settled"  # the rest of the budget would find nothing better
    STOPPED = "stopped"  # by the `progress` callback
    INTERRUPTED = "interrupted"


@frozen
class Progress:
    generations: int
    evaluations: int
    simulated: int
    seconds: float
    done: float  # the share of the budget that is spent
    best_fitness: float | None  # in training games, like the ratio
    best_win_ratio: float | None


class Driver:
    """A checkpoint is always of whole generations, so a resumed run is the same as an unbroken
    one. A last generation that the budget cut short counts in the result, and is played again.

    `progress` stops the run by returning True.
    """

    def __init__(
        self,
        search: Search,
        budget: Budget,
        tally: Tally,
        *,
        save: Callable[[Search, Tally], None] | None = None,
        progress: Callable[[Progress], object] | None = None,
        stop: threading.Event | None = None,
    ) -> None:
        self.search, self.budget, self.tally = search, budget, tally
        self.scorer = Scorer(search.task, tally.cache)
        self.save, self.progress = save, progress
        self.stop = stop or threading.Event()
        self.work_per_decision = DECISION_WORK + decision_effort(search.task.model.setup)
        self.watch, self.earlier_seconds = Stopwatch(), tally.counts.seconds
        self.next_report, self.next_save = 0.0, CHECKPOINT_SECONDS
        self.is_interrupted = self.is_stopped = self.is_cut_short = False
        self.is_committing = True  # Ctrl-C must wait

    @property
    def seconds(self) -> float:
        return self.earlier_seconds + self.watch.read()

    @property
    def time_limit(self) -> float:
        games = FINISHING_GAMES if self.search.task.seed_matters else FIXED_FINISHING_GAMES
        return self.budget.search_seconds(games * self.seconds / (self.tally.counts.simulated or 1))

    def run(self) -> Ending:
        if self.tally.carried and not self.tally.best:
            self.score_carried()
        with handling_ctrl_c(self.hear_interrupt), self.watch:
            while not (self.is_cut_short or self.ending()):
                self.step()
            if not self.is_cut_short:
                self.checkpoint()
        self.tally.counts.seconds = self.seconds
        with self.interruptible():
            self.report(None)
        return self.ending() or Ending.BUDGET

    def score_carried(self) -> None:
        """A new search's first generation stands in for the old one's last, outside the budget."""
        tally, counts, fresh = self.tally, self.tally.counts, Tally()
        ending = Driver(self.search, Budget(generations=1), fresh, stop=self.stop).run()
        if ending is Ending.INTERRUPTED:
            raise KeyboardInterrupt
        tally.best, tally.winner, tally.cache = fresh.best, fresh.winner, fresh.cache
        counts.earlier_generations = counts.generations - 1
        counts.first_win = fresh.counts.first_win and (counts.first_win or counts.evaluations)

    def step(self) -> None:
        """Play one generation, or as much of it as the budget allows."""
        search, tally, counts = self.search, self.tally, self.tally.counts
        asking, scored = search.generation(counts.generations - counts.earlier_generations), None
        with self.interruptible():
            asked = next(asking)
        if not self.is_interrupted:
            scored = self.play_candidates(asked)
        self.is_cut_short = scored is None or len(scored) < len(asked.teams)
        top = tally.crown(scored) if scored and not search.races else None
        if self.is_cut_short:
            self.checkpoint()
        if scored is None:
            return
        rounds = [scored]
        is_whole = self.play_on(asking, rounds)
        if not (is_whole or self.is_cut_short):
            self.is_cut_short = True
            self.checkpoint()
        if is_whole or tally.best is None:
            self.scorer.remember(asked, scored)
            tally.count(rounds, top or self.follow(rounds), sum(map(self.work_of, rounds)))
        else:
            counts.simulated += games_in(rounds)
        if not self.is_cut_short and self.watch.read() >= self.next_save:
            self.checkpoint()

    def follow(self, rounds: list[Scored]) -> Figures:
        """A first race that is abandoned has no leader, and the best of its last heat must do."""
        last = rounds[-1]
        top = int(last.scores["fitness"].argmax())
        leader = self.search.leader or Champion.of(
            self.search.written(last.teams[top]), last.scores[top]
        )
        return self.tally.follow(leader, len(rounds[0]))

    def play_candidates(self, asked: Round | EpisodeRound) -> Scored | None:
        """As many as the budget allows, or as were scored before Ctrl-C."""
        allowed = (self.budget.evaluations or inf) - self.tally.counts.evaluations
        affordable = self.games_left() / asked.games_each
        if affordable < 1 and not self.tally.best:
            raise WarError(
                f"a budget of {self.budget.games:,} games is too small: "
                f"one candidate plays {asked.games_each:,}"
            )
        # Outside a race the cache answers for some candidates, so more may be affordable.
        if self.search.races or affordable < 1:
            allowed = min(allowed, affordable)
        if allowed < 1:
            return None
        asked = asked if allowed >= len(asked.teams) else asked.first(int(allowed))
        scored = None
        with self.interruptible():
            for so_far in self.scorer.scoring(asked):
                last = None if self.search.races else self.last_within_budget(asked, so_far)
                scored = so_far if last is None else so_far.first(last + 1)
                self.report_if_due(scored)
                if last is not None or self.is_out_of_time():
                    break
        return scored

    def play_on(self, asking: Asking[None], rounds: list[Scored]) -> bool:
        """Add the results of a generation's later rounds. False if it had to be abandoned."""
        while True:
            try:
                asked = asking.send(rounds[-1])
            except StopIteration:
                return True
            count, games = len(rounds), len(asked.teams) * asked.games_each
            if self.is_out_of_time() or games_in(rounds) + games > self.games_left():
                return False
            with self.interruptible():
                for so_far in self.scorer.scoring(asked):
                    self.report_if_due(rounds[0])
                    if len(so_far) == len(asked.teams):
                        rounds.append(so_far)
                    elif self.is_out_of_time():
                        break
            if len(rounds) == count:
                return False

    def games_left(self) -> float:
        return (self.budget.games or inf) - self.tally.counts.simulated

    def work_of(self, scored: Scored) -> int:
        return int(scored.scores["decisions"].sum()) * self.work_per_decision

    def last_within_budget(self, asked: Round | EpisodeRound, scored: Scored) -> int | None:
        """The candidate with which the budget ends, if it is one of these.

        It goes by the candidates' order, so it is the same however the games were shared out.
        """
        budget, counts, scores = self.budget, self.tally.counts, scored.scores
        ends = scores["games"].cumsum() + asked.games_each > self.games_left()
        if budget.until_win:
            ends |= scores["wins"] == 1
        if budget.target is not None:
            ends |= scores["fitness"] >= budget.target
        if budget.work:
            work = scores["decisions"].cumsum() * self.work_per_decision
            ends |= work >= budget.work - counts.work
        return int(ends.argmax()) if ends.any() else None

    def share_spent(self, evaluations: int = 0, games: int = 0, work: int = 0) -> float:
        budget, counts = self.budget, self.tally.counts
        return max(
            (counts.evaluations + evaluations) / (budget.evaluations or inf),
            counts.generations / (budget.generations or inf),
            self.seconds / self.time_limit,
            (counts.simulated + games) / (budget.games or inf),
            (counts.work + work) / (budget.work or inf),
        )

    def is_out_of_time(self) -> bool:
        is_halted = self.is_interrupted or self.is_stopped or self.stop.is_set()
        return is_halted or self.seconds >= self.time_limit

    def ending(self) -> Ending | None:
        budget, counts, best = self.budget, self.tally.counts, self.tally.best
        if self.is_interrupted or self.stop.is_set():
            return Ending.INTERRUPTED
        if not (counts.evaluations and best):
            return None
        if self.is_stopped:
            return Ending.STOPPED
        if budget.until_win and 0 < counts.first_win <= counts.evaluations:
            return Ending.WIN
        if budget.target is not None and best.fitness >= budget.target:
            return Ending.TARGET
        spent, search = self.share_spent(), self.search
        if search.is_exhausted or (budget.work and search.share_wanted <= spent < 1):
            return Ending.SETTLED
        return Ending.BUDGET if spent >= 1 else None

    def checkpoint(self) -> None:
        began = self.watch.read()
        self.tally.counts.seconds = self.seconds
        if self.save and self.tally.counts.generations:
            self.save(self.search, self.tally)
        now = self.watch.read()
        self.next_save = now + max(CHECKPOINT_SECONDS, (now - began) / CHECKPOINT_SHARE)

    def report_if_due(self, pending: Scored) -> None:
        if self.watch.read() >= self.next_report:
            self.report(pending)

    def report(self, pending: Scored | None) -> None:
        """`pending` has the candidates of a generation that is not yet counted."""
        self.next_report = self.watch.read() + PROGRESS_SECONDS
        if self.progress is None or self.is_interrupted or self.is_stopped:
            return
        counts, best = self.tally.counts, self.tally.best
        leaders = [(best.fitness, best.wins)] if best else []
        evaluations = games = work = 0
        if pending:
            evaluations, games, work = len(pending), games_in([pending]), self.work_of(pending)
            scores = pending.scores
            leaders += [] if self.search.races else [scores.item(scores["fitness"].argmax())[:2]]
        progress = Progress(
            counts.generations,
            counts.evaluations + evaluations,
            counts.simulated + games,
            self.seconds,
            min(1.0, self.share_spent(evaluations, games, work)),
            *max(leaders, default=(None, None)),
        )
        self.is_stopped = self.progress(progress) is True and pending is not None

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Ctrl-C abandons this block, which must leave the state as it was."""
        try:
            self.is_committing = False
            yield
            self.is_committing = True
        except KeyboardInterrupt:
            self.is_interrupted = self.is_committing = True

    def hear_interrupt(self, *_: object) -> None:
        """Ctrl-C abandons the games in hand, but waits while the state is being changed."""
        self.is_interrupted = True
        if not self.is_committing:
            self.is_committing = True
            raise KeyboardInterrupt
