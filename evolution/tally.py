"""What a run has done so far: its counts, its champions and its history."""

import numpy as np
from attrs import define, field

from warlang.evolution.search import Champion
from warlang.runtime.program.genome import Genomes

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


@define
class Counts:
    generations: int = 0
    evaluations: int = 0
    simulated: int = 0
    work: int = 0
    seconds: float = 0.0
    first_win: int = 0  # the number of the first candidate to win every game, if any has
    history_stride: int = 1


@define
class Tally:
    counts: Counts = field(factory=Counts)
    best: Champion | None = None
    winner: Champion | None = None  # the fittest that won every game
    rows: np.ndarray = field(factory=lambda: np.zeros(MOST_HISTORY, HISTORY))
    row_count: int = 0

    @property
    def history(self) -> np.ndarray:
        return self.rows[: self.row_count]

    def crown(self, genomes: Genomes, scores: np.ndarray) -> int:
        """Note any new champions among the next candidates, and return the fittest's index."""
        fitness, wins = scores["fitness"], scores["wins"]
        top = int(fitness.argmax())
        if wins[wins.argmax()] == 1:
            winner = int(np.where(wins == 1, fitness, -np.inf).argmax())
            top = winner if fitness[winner] == fitness[top] else top
            if self.winner is None:
                self.counts.first_win = self.counts.evaluations + int(wins.argmax()) + 1
            if self.winner is None or fitness[winner] > self.winner.fitness:
                self.winner = Champion.of(genomes[winner], scores[winner])
        if self.best is None or (fitness[top], wins[top]) > (self.best.fitness, self.best.wins):
            self.best = Champion.of(genomes[top], scores[top])
        return top

    def count(self, scores: np.ndarray, top: int, work: int) -> None:
        """Add a generation, after `crown` has seen it."""
        assert self.best is not None
        counts, size = self.counts, len(scores)
        counts.generations += 1
        counts.evaluations += size
        counts.simulated += int(scores["games"].sum())
        counts.work += work
        self.make_room()
        self.rows[self.row_count] = (
            counts.generations, counts.evaluations, counts.simulated, self.best.fitness,
            scores["fitness"].sum() / size, scores["wins"].sum() / size, *scores.item(top)[:3],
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
