"""What a search method does for the driver: it asks for rounds, and keeps a state of arrays."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping

import numpy as np
from attrs import frozen

from warlang.compiler.genetics.typed_grammar import Symbol
from warlang.evolution.arithmetic import power
from warlang.evolution.breeding.breeder import Breeder
from warlang.evolution.methods.archive import Archive
from warlang.evolution.methods.league.table import Table
from warlang.evolution.rounds import SCORE, Asking, Round
from warlang.evolution.task import Task
from warlang.evolution.trimming.simplify import CHECKING_GAMES, simplify
from warlang.evolution.trimming.tidying import flattened
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import NODE, Genomes, decode, encode

State = Mapping[str, np.ndarray]
Admits = Callable[[Node], bool]  # whether a team from a file is safe to play and to breed from

PATIENCE_GROWTH = 1.2  # at each restart, so that a problem that needs long climbs gets them


@frozen
class Champion:
    """A team, with its mean fitness and the shares of its training games that it won and lost."""

    team: Node
    fitness: float
    wins: float
    losses: float

    @classmethod
    def of(cls, team: Node, score: np.void) -> "Champion":
        return cls(team, *(float(score[name]) for name in ("fitness", "wins", "losses")))


class Search(ABC):
    """A search plays no games. It yields rounds, and the driver sends back their results."""

    # A search that races names its own `leader`, as one round of games proves nothing. Otherwise
    # the result is the fittest candidate ever scored.
    races = False
    leader: Champion | None = None
    share_wanted = 1.0  # of the default budget, past which little would be gained
    is_exhausted = False  # whether it has nothing more to try, whatever the budget
    archive: Archive | None = None
    table: Table | None = None  # of a league

    def __init__(self, task: Task) -> None:
        self.task = task
        # Of the games that the result's training figures come from.
        self.seeds = task.training_seeds(task.plan.games)

    @abstractmethod
    def generation(self, number: int) -> Asking[None]:
        """Its first round has the new candidates, whose number never depends on the workers.

        The state may change only after the last round, so that a generation can be abandoned.
        """

    @abstractmethod
    def state(self) -> dict[str, np.ndarray]: ...

    @abstractmethod
    def restore(self, state: State) -> None:
        """Take up a saved state, or raise ValueError or KeyError if it makes no sense."""

    @abstractmethod
    def conclude(self, best: Champion, is_hurried: bool) -> Asking[tuple[Champion, Node]]:
        """The result, given the run's best, and the team that it was before it was simplified.

        After Ctrl-C it is hurried.
        """

    def written(self, genome: np.ndarray) -> Node:
        """One of its candidates, as a person would write it."""
        return decode(genome)

    def judge(self, team: Node) -> Asking[Champion]:
        """The team's figures in the training games."""
        scored = yield Round.of([team], self.task.games(self.seeds))
        return Champion.of(team, scored.scores[0])

    def read_teams(
        self, nodes: np.ndarray, starts: np.ndarray, admits: Admits | None = None
    ) -> Genomes:
        """Genomes from a file. Kernels check no bounds, so nothing unsound may get through."""
        genomes = Genomes(checked(nodes, NODE), checked(starts, np.dtype(np.int64)))
        if starts[:1].tolist() != [0] or starts[-1] != len(nodes) or (np.diff(starts) < 1).any():
            raise ValueError("its genomes overlap")
        for genome in genomes:
            owed = 1 + np.cumsum(genome["children"].astype(np.int64) - 1)
            is_whole = genome["children"].min() >= 0 and owed[-1] == 0 and (owed[:-1] > 0).all()
            if not (is_whole and (admits or self.admits)(decode(genome))):
                raise ValueError("it holds a controller that this scenario cannot run")
        return genomes

    def restore_archive(
        self, archive: Archive, state: State, name: str, admits: Admits | None = None
    ) -> None:
        genomes = self.read_teams(state[f"{name}_nodes"], state[f"{name}_starts"], admits)
        archive.add(genomes, checked(state[f"{name}_scores"], SCORE, len(genomes)))

    def admits(self, team: Node) -> bool:
        return self.task.grammar.fits(Symbol.TEAM, team)


class Breeding(Search):
    """A search whose candidates come from the breeder, and all play the same games once."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.breeder = Breeder(task.grammar, threads=task.evaluator.threads)
        self.games = task.games(self.seeds)

    @abstractmethod
    def ask(self, generation: int) -> Genomes: ...

    @abstractmethod
    def tell(self, genomes: Genomes, scores: np.ndarray) -> None: ...

    def generation(self, number: int) -> Asking[None]:
        scored = yield Round(self.ask(number), self.games)
        self.tell(scored.teams, scored.scores)

    def conclude(self, best: Champion, is_hurried: bool) -> Asking[tuple[Champion, Node]]:
        # Where the seed matters, simplifying takes thousands of games.
        team = (
            flattened(best.team)
            if is_hurried and self.task.seed_matters
            else self.simplified(best.team)
        )
        # Its games stay the same, but a fitness that reads `size` does not.
        return (yield from self.judge(team)), best.team

    def simplified(self, team: Node) -> Node:
        task = self.task
        checks = task.games(task.fresh_seeds("simplifying", CHECKING_GAMES * task.seed_matters))
        return simplify(task.evaluator, team, self.games, checks)

    def founders(self, count: int, depths: tuple[int, int], seed: int) -> Genomes:
        """The `start` controllers, and new teams up to `count`."""
        starts = self.task.plan.starts
        grown = self.breeder.sample(max(0, count - len(starts)), seed, depths)
        return Genomes.of([*map(encode, starts), *grown])

    def admits(self, team: Node) -> bool:
        return self.breeder.admits(team)


def patience_after(patience: float, restarts: int) -> float:
    return patience * power(PATIENCE_GROWTH, restarts)


def checked(array: np.ndarray, dtype: np.dtype, length: int | None = None) -> np.ndarray:
    """A one-dimensional array from a file."""
    if array.dtype != dtype or array.ndim != 1 or length not in (None, len(array)):
        raise ValueError("an array has the wrong form")
    return array
