"""What racing searches in: teams of the guarded shape, or else any that the block allows."""

import numpy as np

from warlang.compiler.genetics.typed_grammar import TypedGrammar
from warlang.evolution.breeding.breeder import Breeder
from warlang.evolution.methods.racing import variation
from warlang.evolution.methods.racing.shape import GuardedGrammar
from warlang.evolution.task import Task
from warlang.evolution.trimming.branches import counted_size
from warlang.evolution.trimming.tidying import flattened
from warlang.runtime.native.threads import ThreadPool
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, decode, encode, prefix_order

LEVELS = 6  # of a tree in the guarded shape, at most
FOUNDERS = 2  # the first generation has so many times as many teams as a later one


class SearchSpace:
    """Any shape, bred by the edits of `elites`."""

    def __init__(
        self, grammar: TypedGrammar, starts: list[Node], models: list[Node], threads: ThreadPool
    ) -> None:
        """`starts` and `models` are among the founders. Only `starts` are in the finals too."""
        self.grammar, self.starts = grammar, starts
        self.breeder = Breeder(grammar, [*starts, *models], threads)
        self.given = [encode(each) for each in dict.fromkeys((*starts, *models))]

    def breed(self, parents: Genomes, count: int, seed: int) -> Genomes:
        """Children of the parents, which come best first, or founders if there are none."""
        if len(parents):
            return self.children(parents, count, seed)
        return Genomes.of([*self.given, *self.children(parents, FOUNDERS * count, seed)])

    def admits(self, team: Node) -> bool:
        return self.breeder.admits(team)

    def children(self, parents: Genomes, count: int, seed: int) -> Genomes:
        from warlang.evolution.methods.elites import FOUNDER_DEPTHS, children_of

        if not len(parents):
            return self.breeder.sample(count, seed, FOUNDER_DEPTHS)
        return children_of(self.breeder, parents, count, seed)

    def sizes(self, teams: Genomes) -> np.ndarray:
        """The nodes of each, as it is written."""
        return np.array([counted_size(decode(genome)) for genome in teams], np.float64)

    def written(self, team: Node) -> Node:
        return flattened(team)

    def shaped(self, team: Node) -> Node | None:
        """A written team as it is bred, if it can be."""
        return team if self.admits(team) else None


class GuardedSpace(SearchSpace):
    grammar: GuardedGrammar

    def __init__(
        self, grammar: GuardedGrammar, starts: list[Node], models: list[Node], threads: ThreadPool
    ) -> None:
        super().__init__(grammar, starts, models, threads)
        # [production, children up to 2]: what such a node adds to the written team.
        self.counted = np.zeros((len(grammar.productions), 3))
        kinds = np.array([each.kind for each in grammar.productions])
        self.counted[np.isin(kinds, (Kind.CONDITION, Kind.ACTION, Kind.NEGATE, Kind.UNTIL))] = 1
        # No argument counts as a node, but a target within a target is as hard to read as one.
        self.counted[kinds == Kind.TARGET, 1:] = 1
        self.counted[Kind.NEVER] = -1  # A lone phase without end is written without its `until`.
        if grammar.plan.kind is Kind.RULES:
            self.counted[Kind.RULE], self.counted[Kind.AND] = 1, (1, 0, 1)
        else:
            self.counted[Kind.AND], self.counted[[Kind.SELECTOR, Kind.SEQUENCE], 2] = (0, 1, 1), 1

    def children(self, parents: Genomes, count: int, seed: int) -> Genomes:
        return self.breeder.breed(count, variation.breed, seed, parents.nodes, parents.starts)

    def sizes(self, teams: Genomes) -> np.ndarray:
        nodes = teams.nodes[: teams.starts[-1]]
        counted = self.counted.take(3 * nodes["production"] + np.minimum(nodes["children"], 2))
        return np.add.reduceat(counted, teams.starts[:-1])

    def written(self, team: Node) -> Node:
        return self.grammar.written(team)

    def shaped(self, team: Node) -> Node | None:
        shaped = self.grammar.shaped(team)
        return shaped and super().shaped(shaped)


def space_for(task: Task) -> SearchSpace:
    """The guarded shape, unless `nodes`, `max_depth` or a `start` rules it out."""
    plan, threads = task.plan, task.evaluator.threads
    has_nodes = plan.kind is Kind.RULES or {Kind.SELECTOR, Kind.SEQUENCE} <= set(plan.nodes)
    if plan.options["shape"] == "guarded" and has_nodes and task.number("max_depth") >= LEVELS:
        grammar = GuardedGrammar(task.model)
        starts = [grammar.shaped(team) for team in plan.starts]
        if None not in starts:
            return GuardedSpace(grammar, list(filter(None, starts)), own_team(grammar), threads)
    return SearchSpace(task.grammar, list(plan.starts), [], threads)


def own_team(grammar: GuardedGrammar) -> list[Node]:
    """The file's own controllers, if the search could have built them."""
    team = grammar.shaped(grammar.plan.incumbents)
    grown = {number for choices in grammar.choices for number in choices}
    return [team] if team and {node.production for node in prefix_order(team)} <= grown else []
