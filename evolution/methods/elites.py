"""`method elites`: MAP-Elites (Mouret and Clune, 2015) with small edits, and restarts."""

import numpy as np

from warlang.evolution.breeding.breeder import Breeder
from warlang.evolution.breeding.draft import load
from warlang.evolution.breeding.edits import ANOTHER_EDIT, MOST_ATTEMPTS, Edit, apply
from warlang.evolution.breeding.offspring import Output, drafts_at, store_child
from warlang.evolution.methods.archive import ELITE, Archive
from warlang.evolution.rounds import SCORE
from warlang.evolution.search import Breeding, State, checked, patience_after
from warlang.evolution.task import Task
from warlang.evolution.trimming.pruning import prune
from warlang.runtime.chance import below, subkey, uniform
from warlang.runtime.native.jit import inner
from warlang.runtime.native.jobs import shared
from warlang.runtime.program.genome import Genomes

FOUNDER_DEPTHS = (2, 4)
NOTABLE_SPREAD = 1.5  # filling this many times more cells is a gain too, whatever the fitness
TOURNAMENT = 4
FINALISTS = 6
STALENESS = 300  # the fruitless children that halve an elite's chances among the finalists

# How often each edit is made. Tactics are often rhythms, which copying a run of leaves extends.
MIX = {
    Edit.INSERT: 40,
    Edit.DELETE: 30,
    Edit.CHANGE: 30,
    Edit.REGROW: 10,
    Edit.COPY: 50,
    Edit.WRAP: 5,
    Edit.HOIST: 3,
    Edit.CROSS: 10,
    Edit.TRUNCATE: 20,
}
EDITS = np.repeat(list(MIX), list(MIX.values()))

# The search since it last started afresh.
CLIMB = np.dtype(
    [("restarts", np.int64), ("peak", np.float64), ("cells", np.int64), ("stalled_for", np.int64)]
)


class Elites(Breeding):
    """Parents come from `current`, which is emptied when its best fitness stops rising.

    One good opening soon spreads to every cell, and if it leads nowhere a fresh start is far
    quicker than an escape. `archive` keeps the best of all the climbs.
    """

    archive: Archive

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.batch, self.patience = int(task.number("batch")), task.number("patience")
        self.archive, self.current = Archive(task.plan.axes), Archive(task.plan.axes)
        self.climb = np.array([(0, -np.inf, 0, 0)], CLIMB)
        self.parents = np.zeros(self.batch, np.int64)

    def ask(self, generation: int) -> Genomes:
        current, seed = self.current, self.task.key("elites", generation)
        if not current.count:
            return self.founders(self.batch, FOUNDER_DEPTHS, seed)
        archived = current.elites[: current.count], current.scores, current.pool
        return self.breeder.breed(self.batch, breed, seed, *archived, self.parents)

    def tell(self, genomes: Genomes, scores: np.ndarray) -> None:
        if self.current.count:
            np.add.at(self.current.elites["tries"], self.parents, 1)
        self.current.add(genomes, scores)
        self.archive.add(genomes, scores)
        self.restart_if_stalled(scores)

    def restart_if_stalled(self, scores: np.ndarray) -> None:
        restarts, peak, cells, stalled_for = self.climb.item()
        top = scores["fitness"].max()
        if top > peak or self.current.count > cells * NOTABLE_SPREAD:
            self.climb[0] = restarts, max(peak, top), self.current.count, 0
        elif stalled_for + len(scores) < patience_after(self.patience, restarts):
            self.climb[0] = restarts, peak, cells, stalled_for + len(scores)
        else:
            self.current.clear()
            self.climb[0] = restarts + 1, -np.inf, 0, 0

    def state(self) -> dict[str, np.ndarray]:
        tries = self.current.elites["tries"][: self.current.count]
        archives = self.archive.state("archive") | self.current.state("current")
        return {"climb": self.climb, "tries": tries, **archives}

    def restore(self, state: State) -> None:
        self.restore_archive(self.archive, state, "archive")
        self.restore_archive(self.current, state, "current")
        tries = checked(state["tries"], np.dtype(np.int64), self.current.count)
        self.current.elites["tries"][: len(tries)] = tries
        self.climb = checked(state["climb"], CLIMB, 1)
        if not self.archive.count or not 0 <= self.climb["restarts"][0] < 1000:
            raise ValueError("its archive makes no sense")


@inner
def draw_parent(draft: np.void, elites: np.ndarray, scores: np.ndarray) -> int:
    """One of several winners of tournaments, favouring those that have had few children in vain."""
    parent, total = 0, 0.0
    for _ in range(FINALISTS):
        finalist = below(draft, len(elites))
        for _ in range(TOURNAMENT - 1):
            rival = below(draft, len(elites))
            finalist = rival if scores[rival]["fitness"] > scores[finalist]["fitness"] else finalist
        weight = 1 / (STALENESS + elites[finalist]["tries"])
        total += weight
        if uniform(draft) * total < weight:
            parent = finalist
    return parent


@shared
def breed(
    workspace: int,
    number: int,
    _previous: int,
    output: Output,
    seed: int,
    elites: np.ndarray,
    scores: np.ndarray,
    pool: np.ndarray,
    parents: np.ndarray,
) -> bool:
    """Make a child, and note its parent in `parents`."""
    child, mate = drafts_at(workspace)
    child["stream"] = subkey(seed, number)
    parent = parents[number] = draw_parent(child, elites, scores)
    load(child, pool, elites[parent]["start"], elites[parent]["stop"])
    prune(child)
    for _ in range(MOST_ATTEMPTS):
        edit = EDITS[below(child, len(EDITS))]
        if edit == Edit.CROSS.value:
            other = elites[draw_parent(child, elites, scores)]
            load(mate, pool, other["start"], other["stop"])
        is_made = apply(child, edit, mate)
        if is_made and uniform(child) >= ANOTHER_EDIT:
            break
    store_child(child, output, number, scores[parent]["fingerprint"])
    return True


def children_of(breeder: Breeder, parents: Genomes, count: int, seed: int) -> Genomes:
    """The children of an archive that holds only these parents, which come fittest first."""
    elites, scores = np.zeros(len(parents), ELITE), np.zeros(len(parents), SCORE)
    elites["start"], elites["stop"] = parents.starts[:-1], parents.starts[1:]
    scores["fitness"] = -np.arange(len(parents))
    drawn = np.zeros(count, np.int64)
    return breeder.breed(count, breed, seed, elites, scores, parents.nodes, drawn)
