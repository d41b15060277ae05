"""`method gp`: generational genetic programming, as in section 2.2 of Masek et al. (2019)."""

import numpy as np

from warlang.evolution.breeding.breeder import Breeder
from warlang.evolution.breeding.draft import INNER, MOVABLE, NOWHERE, load, pick
from warlang.evolution.breeding.offspring import Output, drafts_at, store_child
from warlang.evolution.breeding.subtrees import cross, regrow
from warlang.evolution.rounds import SCORE
from warlang.evolution.search import Breeding, State, checked
from warlang.evolution.task import Task
from warlang.runtime.chance import below, subkey, uniform
from warlang.runtime.native.jit import inner, kernel
from warlang.runtime.native.jobs import shared
from warlang.runtime.program.genome import Genomes

INNER_CUTS = 0.9  # their share under `cut inner`, which is Koza's

RATES = np.dtype(
    [
        ("crossover", np.float64),
        ("mutation", np.float64),
        ("is_exclusive", np.int64),  # a child is crossed or mutated, never both
        ("inner_cuts", np.float64),
        ("mutation_depth", np.int64),
        ("elite", np.int64),
    ]
)
COPY_WEIGHT = 0.1  # beside the two rates, when operators are exclusive


class Gp(Breeding):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        options = task.plan.options
        assert isinstance(options["depth"], tuple)
        self.depths = options["depth"]
        self.size = int(task.number("population"))
        self.elite = min(int(task.number("elite")), self.size - 1)
        self.tournament = int(task.number("tournament")) * (options["selection"] == "tournament")
        self.rates = np.zeros(1, RATES)
        self.rates[0] = (
            task.number("crossover"),
            task.number("mutation"),
            options["operators"] == "exclusive",
            INNER_CUTS * (options["cut"] == "inner"),
            task.number("mutation_depth"),
            self.elite,
        )
        self.population, self.scores = Genomes.of([]), np.zeros(0, SCORE)

    def ask(self, generation: int) -> Genomes:
        if generation == 0:
            return self.founders(self.size, self.depths, self.task.key("founders"))
        drafts, old, seed = self.breeder.drafts, self.population, self.task.key("gp", generation)
        # An odd population's last child still needs a mate.
        parents = np.empty(self.size + self.size % 2, np.int64)
        select(drafts, seed, self.scores, self.tournament, parents)
        if self.elite:
            fittest = np.argsort(-self.scores["fitness"], kind="stable")
            parents[: self.elite] = fittest[: self.elite]
        bred_from = old.nodes, old.starts, self.scores, parents
        return self.breeder.breed(self.size, breed, seed, self.rates, *bred_from, spared=self.elite)

    def tell(self, genomes: Genomes, scores: np.ndarray) -> None:
        self.population, self.scores = genomes, scores

    def state(self) -> dict[str, np.ndarray]:
        nodes, starts = self.population.nodes, self.population.starts
        return {"nodes": nodes, "starts": starts, "scores": self.scores}

    def restore(self, state: State) -> None:
        self.population = self.read_teams(state["nodes"], state["starts"])
        self.scores = checked(state["scores"], SCORE, len(self.population))
        if len(self.population) < self.size:
            raise ValueError("its population is too small")


@inner
def sample_universally(draft: np.void, scores: np.ndarray, parents: np.ndarray) -> None:
    """Baker's stochastic universal sampling, shuffled so that neighbours are random pairs."""
    shift, total = 0.0, 0.0
    for score in scores:
        shift = min(shift, score["fitness"])
    for score in scores:
        total += score["fitness"] - shift
    is_flat = not total > 0
    gap = (len(scores) if is_flat else total) / len(parents)
    offset, reached, chosen = uniform(draft), 0.0, -1
    for index in range(len(parents)):
        while chosen < 0 or (reached <= (offset + index) * gap and chosen < len(scores) - 1):
            chosen += 1
            reached += 1.0 if is_flat else scores[chosen]["fitness"] - shift
        place = below(draft, index + 1)
        parents[index] = parents[place]
        parents[place] = chosen


@kernel
def select(
    drafts: np.ndarray, seed: int, scores: np.ndarray, tournament: int, parents: np.ndarray
) -> None:
    """Fill `parents` by tournaments of this size, or in proportion to fitness if it is 0."""
    draft = drafts[0]
    draft["stream"] = seed
    if not tournament:
        sample_universally(draft, scores, parents)
        return
    for index in range(len(parents)):
        parents[index] = below(draft, len(scores))
        for _ in range(tournament - 1):
            rival = below(draft, len(scores))
            if scores[rival]["fitness"] > scores[parents[index]]["fitness"]:
                parents[index] = rival


@inner
def cut_traits(draft: np.void, rates: np.void) -> int:
    wants_inner = uniform(draft) < rates["inner_cuts"]
    return MOVABLE | INNER if wants_inner and pick(draft, INNER) != NOWHERE else MOVABLE


@shared
def breed(
    workspace: int,
    first: int,
    _previous: int,
    output: Output,
    seed: int,
    settings: np.ndarray,
    old_nodes: np.ndarray,
    old_starts: np.ndarray,
    scores: np.ndarray,
    parents: np.ndarray,
) -> bool:
    """A pair of parents has a pair of children, which the job of the even one makes."""
    if first % 2:
        return True
    rates, drafts = settings[0], drafts_at(workspace)
    crossover, mutation = rates["crossover"], rates["mutation"]
    if rates["is_exclusive"]:
        crossover /= crossover + mutation + COPY_WEIGHT
        mutation /= mutation + COPY_WEIGHT
    for number in range(first, first + 2):
        child, parent = drafts[number - first], parents[number]
        child["stream"] = subkey(seed, number)
        load(child, old_nodes, old_starts[parent], old_starts[parent + 1])
    one, other = drafts
    is_crossed = uniform(one) < crossover and first >= rates["elite"]
    if is_crossed:
        cross(one, pick(one, cut_traits(one, rates)), other, cut_traits(other, rates))
    for number in range(first, min(first + 2, output.first + len(output.children))):
        child = drafts[number - first]
        is_spared = number < rates["elite"] or (is_crossed and rates["is_exclusive"])
        if not is_spared and uniform(child) < mutation:
            regrow(child, pick(child, cut_traits(child, rates)), 1, rates["mutation_depth"])
        store_child(child, output, number, scores[parents[number]]["fingerprint"])
    return True


def crossed(breeder: Breeder, parents: Genomes, seed: int) -> Genomes:
    rates = np.zeros(1, RATES)
    rates["crossover"] = 1
    old = parents.nodes, parents.starts, np.zeros(2, SCORE)
    return breeder.breed(2, breed, seed, rates, *old, np.arange(2))
