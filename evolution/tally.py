"""What a run has done so far: its counts, champions and history, and the scores it knows."""

from collections.abc import Sequence

import numpy as np
from attrs import define, field

from warlang.evolution.cache import ScoreCache
from warlang.evolution.rounds import Scored
from warlang.evolution.search import Champion
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import decode

MOST_HISTORY = 1 << 15  # rows; past this, every other row is dropped

HISTORY = np.dtype(
    [
        ("generation", np.int64),
        ("evaluations", np.int64),
        ("simulated", np.int64),
        ("best_fitness", np.float64),  # of the run so far
        ("mean_fitness", np.float64),  # of this generation, like the rest
        ("win_ratio", np.float64),
        ("top_fitness", np.float64),  # of this generation's fittest
        ("top_win_ratio", np.float64),
        ("top_loss_ratio", np.float64),
    ]
)

Figures = tuple[float, float, float]  # fitness, and the shares of games won and lost


def games_in(rounds: Sequence[Scored]) -> int:
    return sum(int(each.scores["games"].sum()) for each in rounds)


@define
class Counts:
    generations: int = 0
    evaluations: int = 0
    simulated: int = 0
    work: int = 0
    seconds: float = 0.0
    first_win: int = 0  # the number of the first candidate to win every game, if any has
    history_stride: int = 1
    earlier_generations: int = 0  # before the present search began from `carried` teams


@define
class Tally:
    counts: Counts = field(factory=Counts)
    best: Champion | None = None
    winner: Champion | None = None  # the fittest that won every game
    rows: np.ndarray = field(factory=lambda: np.zeros(MOST_HISTORY, HISTORY))
    row_count: int = 0
    cache: ScoreCache = field(factory=ScoreCache)
    carried: Sequence[Node] = ()  # what the run had found when games or searches changed

    @property
    def history(self) -> np.ndarray:
        return self.rows[: self.row_count]

    def crown(self, scored: Scored) -> Figures:
        """Note any new champions among the next candidates, and return the fittest's figures."""
        scores = scored.scores
        fitness, wins = scores["fitness"], scores["wins"]
        top = int(fitness.argmax())
        if wins[wins.argmax()] == 1:
            winner = int(np.where(wins == 1, fitness, -np.inf).argmax())
            top = winner if fitness[winner] == fitness[top] else top
            if self.winner is None:
                self.counts.first_win = self.counts.evaluations + int(wins.argmax()) + 1
            if self.winner is None or fitness[winner] > self.winner.fitness:
                self.winner = Champion.of(decode(scored.teams[winner]), scores[winner])
        if self.best is None or (fitness[top], wins[top]) > (self.best.fitness, self.best.wins):
            self.best = Champion.of(decode(scored.teams[top]), scores[top])
        return scores.item(top)[:3]

    def follow(self, leader: Champion, candidates: int) -> Figures:
        """Make a racing search's leader the best, after so many more candidates."""
        self.best = leader
        if leader.wins == 1 and not self.counts.first_win:
            self.counts.first_win = self.counts.evaluations + candidates
        return leader.fitness, leader.wins, leader.losses

    def count(self, rounds: Sequence[Scored], top: Figures, work: int) -> None:
        """Add a generation, after `crown` or `follow` has seen it."""
        assert self.best is not None
        counts, scores = self.counts, rounds[0].scores
        size = len(scores)
        counts.generations += 1
        counts.evaluations += size
        counts.simulated += games_in(rounds)
        counts.work += work
        self.make_room()
        self.rows[self.row_count] = (
            counts.generations, counts.evaluations, counts.simulated, self.best.fitness,
            scores["fitness"].sum() / size, scores["wins"].sum() / size, *top,
        )  # fmt: skip
        self.row_count += 1

    def make_room(self) -> None:
        """The history has the first generation, each `history_stride`th after it, and the last."""
        if (self.counts.generations - 2) % self.counts.history_stride and self.row_count:
            self.row_count -= 1
        if self.row_count == MOST_HISTORY:
            self.row_count //= 2
            self.rows[: self.row_count] = self.rows[::2].copy()
            self.counts.history_stride *= 2
