"""`method elites`: MAP-Elites (Mouret and Clune, 2015) with small edits."""

import numpy as np

from warlang.evolution.archive import Archive
from warlang.evolution.breeder import NO_TWIN
from warlang.evolution.draft import emit, load
from warlang.evolution.edits import Edit, apply, prune
from warlang.evolution.scoring import SCORE
from warlang.evolution.search import Breeding, State, Task, checked
from warlang.runtime.chance import subkey, uniform
from warlang.runtime.genome import Genomes
from warlang.runtime.jit import inner, kernel

FOUNDER_DEPTHS = (2, 4)
MOST_ATTEMPTS = 16  # at edits for one child, since some have nothing to work on

# How often each edit is made.
MIX = {
    Edit.INSERT: 6,
    Edit.DELETE: 4,
    Edit.CHANGE: 4,
    Edit.REGROW: 1,
    Edit.COPY: 2,
    Edit.WRAP: 0.5,
    Edit.HOIST: 0.5,
    Edit.CROSS: 1,
    Edit.TRUNCATE: 0.5,
}
TEMPER = np.dtype(
    [
        ("another_edit", np.float64),
        ("longer_run", np.float64),
        ("pruning", np.float64),
        ("mix", np.float64, (len(Edit),)),  # cumulative
    ]
)


class Elites(Breeding):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.batch = int(task.number("batch"))
        self.archive = Archive(task.plan.axes)
        self.scores = self.archive.scores
        mix = np.cumsum([MIX[edit] for edit in Edit])
        self.temper = np.array([(0.3, 0.3, 1.0, mix / mix[-1])], TEMPER)
        self.parents = np.zeros((2, 0), np.int64)

    def choose_parents(self, generation: int) -> np.ndarray:
        random = np.random.default_rng(self.task.key("parents", generation))
        rivals = random.integers(self.archive.count, size=(2, 2, self.batch))
        fitness = self.scores["fitness"][rivals]
        return np.where(fitness[0] >= fitness[1], rivals[0], rivals[1])

    def ask(self, generation: int) -> Genomes:
        if generation == 0:
            return self.founders(self.batch, FOUNDER_DEPTHS)
        archive, seed = self.archive, self.task.key("elites", generation)
        self.parents = self.choose_parents(generation)

        def fill(first: int, nodes: np.ndarray, starts: np.ndarray, twins: np.ndarray) -> None:
            breed(
                self.breeder.drafts, seed, self.temper, archive.elites, archive.pool, self.parents,
                first, nodes, starts, twins,
            )  # fmt: skip

        return self.breeder.breed(self.batch, fill)

    def tell(self, generation: int, genomes: Genomes, scores: np.ndarray) -> None:
        self.scorer.remember(scores)
        np.add.at(self.archive.elites["tries"], self.parents[0], 1)
        self.archive.add(genomes, scores)

    def state(self) -> dict[str, np.ndarray]:
        genomes, count = self.archive.genomes(), self.archive.count
        return {
            "nodes": genomes.nodes,
            "starts": genomes.starts,
            "scores": self.scores[:count],
            "tries": self.archive.elites["tries"][:count],
            **self.cache_state(),
        }

    def restore(self, state: State) -> None:
        genomes = self.read_teams(state["nodes"], state["starts"])
        self.archive.add(genomes, checked(state["scores"], SCORE, len(genomes)))
        tries = checked(state["tries"], np.dtype(np.int64), self.archive.count)
        self.archive.elites["tries"][: len(tries)] = tries
        if not len(tries):
            raise ValueError("its archive is empty")
        self.restore_cache(state)


@inner
def draw_edit(draft: np.void, temper: np.void) -> int:
    drawn, edit = uniform(draft), 0
    while drawn >= temper["mix"][edit]:
        edit += 1
    return edit


@kernel
def breed(
    drafts: np.ndarray,
    seed: int,
    tempers: np.ndarray,
    elites: np.ndarray,
    pool: np.ndarray,
    parents: np.ndarray,
    first: int,
    nodes: np.ndarray,
    starts: np.ndarray,
    twins: np.ndarray,
) -> None:
    """Make children from number `first` on. Child n is of `parents[0, n]`, with a mate in row 1."""
    child, mate, temper = drafts[0], drafts[1], tempers[0]
    for index in range(len(twins)):
        number = first + index
        child["stream"] = subkey(seed, number)
        parent, other = elites[parents[0, number]], elites[parents[1, number]]
        load(child, pool, parent["start"], parent["stop"])
        if uniform(child) < temper["pruning"]:
            prune(child)
        for _ in range(MOST_ATTEMPTS):
            edit = draw_edit(child, temper)
            if edit == Edit.CROSS.value:
                load(mate, pool, other["start"], other["stop"])
            is_made = apply(child, edit, mate, temper["longer_run"])
            if is_made and uniform(child) >= temper["another_edit"]:
                break
        emit(child, nodes, starts, index)
        twins[index] = parents[0, number] if child["is_neutral"] else NO_TWIN
