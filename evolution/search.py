"""What a search method does for the driver: ask, score, tell, and a state of arrays."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from attrs import evolve, frozen

from warlang.compiler.genetics.typed_grammar import Symbol, TypedGrammar, plan_of
from warlang.compiler.model import Model, Plan
from warlang.evolution.archive import Archive
from warlang.evolution.breeder import Breeder
from warlang.evolution.scoring import SCORE, Scorer, settle
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.seeds import derived_seed, training_seeds
from warlang.runtime.program.controller import Node, expanded_size
from warlang.runtime.program.genome import NODE, Genomes, decode, encode

State = Mapping[str, np.ndarray]


@frozen(eq=False)
class Task:
    model: Model
    plan: Plan
    seed: int
    evaluator: Evaluator  # on the plan's lineups
    grammar: TypedGrammar

    @classmethod
    def of(cls, model: Model, seed: int, workers: int | None = None) -> "Task":
        plan = plan_of(model)
        evaluator = Evaluator(model.setup, model.code, plan.lineups, workers=workers)
        return cls(model, plan, seed, evaluator, TypedGrammar.of(model))

    @property
    def seeds(self) -> list[int]:
        """The games that candidates are compared on."""
        return training_seeds(self.seed, self.plan.games)

    def key(self, purpose: str, index: int = 0) -> int:
        return derived_seed(self.seed, purpose, index)

    def scorer(self) -> Scorer:
        return Scorer(self.evaluator, self.seeds, self.plan.side, self.plan.reads_size)

    def judge(self, team: Node, seeds: Sequence[int]) -> "Champion":
        genomes, scores = Genomes.of([encode(team)]), np.zeros(1, SCORE)
        outcomes = self.evaluator.play(genomes, seeds).outcomes
        settle(outcomes, np.zeros(1, np.int64), self.plan.side, np.zeros(0, np.int64), 0, 0, scores)
        return evolve(Champion.of(genomes[0], scores[0]), team=team)

    def number(self, option: str) -> float:
        value = self.plan.options[option]
        assert isinstance(value, int | float)
        return float(value)


@frozen
class Champion:
    """A team, with its mean fitness and the shares of its games that it won and lost."""

    team: Node
    fitness: float
    wins: float
    losses: float

    @classmethod
    def of(cls, genome: np.ndarray, score: np.void) -> "Champion":
        return cls(decode(genome), *(float(score[name]) for name in ("fitness", "wins", "losses")))


class Search(ABC):
    """Only `tell` and `restore` may change the state, so a generation can be cut short safely."""

    simplifies = True  # whether its results may be simplified
    archive: Archive | None = None

    def __init__(self, task: Task) -> None:
        self.task = task

    @abstractmethod
    def ask(self, generation: int) -> Genomes:
        """The next candidates. Their number never depends on the workers."""

    @abstractmethod
    def score(self, genomes: Genomes, scores: np.ndarray) -> Iterator[int]:
        """Fill in the zeroed `scores` in order, and yield now and then how many are done."""

    @abstractmethod
    def tell(self, generation: int, genomes: Genomes, scores: np.ndarray) -> None:
        """Take in the scores. If the run ends here, these may be only the first few asked for."""

    @abstractmethod
    def state(self) -> dict[str, np.ndarray]: ...

    @abstractmethod
    def restore(self, state: State) -> None:
        """Take up a saved state, or raise ValueError or KeyError if it makes no sense."""

    def conclude(self, best: Champion) -> Champion:
        """The result of the search, given the fittest candidate that it scored."""
        return best

    def details(self) -> dict[str, np.ndarray]:
        """Anything more that a report should show."""
        return {}

    def read_teams(self, nodes: np.ndarray, starts: np.ndarray) -> Genomes:
        """Genomes from a file. Kernels check no bounds, so nothing unsound may get through."""
        genomes = Genomes(checked(nodes, NODE), checked(starts, np.dtype(np.int64)))
        if starts[:1].tolist() != [0] or starts[-1] != len(nodes) or (np.diff(starts) < 1).any():
            raise ValueError("its genomes overlap")
        for genome in genomes:
            owed = 1 + np.cumsum(genome["children"].astype(np.int64) - 1)
            is_whole = genome["children"].min() >= 0 and owed[-1] == 0 and (owed[:-1] > 0).all()
            if not (is_whole and self.admits(decode(genome))):
                raise ValueError("it holds a controller that this scenario cannot run")
        return genomes

    def admits(self, team: Node) -> bool:
        return self.task.grammar.fits(Symbol.TEAM, team)


class Breeding(Search):
    """A search whose candidates come from the breeder and are scored by their games."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.breeder = Breeder(task.grammar)
        self.scorer = task.scorer()
        self.scores = np.zeros(0, SCORE)  # of the possible parents

    def founders(self, count: int, depths: tuple[int, int], seed: int) -> Genomes:
        """The `start` controllers, and new teams up to `count`."""
        starts = self.task.plan.starts
        grown = self.breeder.sample(max(0, count - len(starts)), seed, depths)
        return Genomes.of([*map(encode, starts), *grown])

    def score(self, genomes: Genomes, scores: np.ndarray) -> Iterator[int]:
        return self.scorer.score(genomes, scores, self.scores)

    def admits(self, team: Node) -> bool:
        largest = self.breeder.largest
        return super().admits(team) and all(expanded_size(c) <= largest for c in team.children)

    def cache_state(self) -> dict[str, np.ndarray]:
        cache = self.scorer.cache
        return {"cache": cache[cache["fingerprint"] != 0]}

    def restore_cache(self, state: State) -> None:
        entries, cache = checked(state["cache"], SCORE), self.scorer.cache
        cache[entries["fingerprint"] % len(cache)] = entries


def checked(array: np.ndarray, dtype: np.dtype, length: int | None = None) -> np.ndarray:
    """A one-dimensional array from a file."""
    if array.dtype != dtype or array.ndim != 1 or length not in (None, len(array)):
        raise ValueError("an array has the wrong form")
    return array
