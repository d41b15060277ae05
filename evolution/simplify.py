"""Drops the parts of a controller that never affect its games, and replays to be sure."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from attrs import evolve

from warlang.evolution.tidying import CHAINS, NEGATIONS, flattened, folded
from warlang.runtime.evaluation.evaluator import Evaluator, decision_effort
from warlang.runtime.evaluation.matches import Played
from warlang.runtime.program.controller import Kind, Node, Trait, kinds_with
from warlang.runtime.program.genome import Genomes, encode, prefix_order
from warlang.runtime.worlds.scores import FITNESS

# Trials stop at this much work, a few seconds' worth, which is counted alike on every machine.
MOST_EFFORT = 2 * 10**9
EFFORT_PER_NODE = 400
LISTS = (*CHAINS, Kind.REPEAT, Kind.RULES, Kind.THEN)
INNER = kinds_with(Trait.BUILT_IN) - kinds_with(Trait.LEAF)

Trial = Callable[[Node], bool]


class Replay:
    """Tells whether another team ends each game as the first did, with no less fitness."""

    def __init__(self, evaluator: Evaluator, team: Node, seeds: Sequence[int]) -> None:
        self.evaluator, self.effort = evaluator, 0
        # Most changes show in the first game, which spares the others.
        self.stages = [part for part in (seeds[:1], seeds[1:]) if len(part)]
        self.expected = [self.play(Genomes.of([encode(team)]), part) for part in self.stages]

    def play(self, genomes: Genomes, seeds: Sequence[int]) -> Played:
        played = self.evaluator.play(genomes, seeds, survivors=True)
        self.effort += int(played.outcomes["decisions"].sum()) * decision_effort(
            self.evaluator.setup
        )
        self.effort += len(genomes.nodes) * EFFORT_PER_NODE
        return played

    def confirms(self, team: Node) -> bool:
        genomes = Genomes.of([encode(team)])
        stages = zip(self.stages, self.expected, strict=True)
        return all(ends_alike(self.play(genomes, seeds), before) for seeds, before in stages)

    def trial(self, team: Node) -> bool:
        return self.effort < MOST_EFFORT and self.confirms(team)


def ends_alike(after: Played, before: Played) -> bool:
    return (
        after.survivors.tobytes() == before.survivors.tobytes()
        and np.array_equal(after.outcomes["ticks"], before.outcomes["ticks"])
        and np.array_equal(after.outcomes["winner"], before.outcomes["winner"])
        and bool(
            np.all(
                after.outcomes["scores"][..., FITNESS] >= before.outcomes["scores"][..., FITNESS]
            )
        )
    )


def simplify(evaluator: Evaluator, team: Node, seeds: Sequence[int]) -> Node:
    """A smaller team whose games end on the same tick, with the same winner and survivors."""
    replay = Replay(evaluator, team, seeds)

    def adopt(rewritten: Node) -> Node:
        return rewritten if rewritten != team and replay.confirms(rewritten) else team

    team = adopt(flattened(team))
    if any(lineup.team_learns for lineup in evaluator.lineups):
        return team  # A rule that these games never drew may be the one that learning finds.
    team = adopt(flattened(without_dormant(evaluator, team, seeds)))
    while (smaller := shrunk(team, replay.trial)) != team:
        team = smaller
        team = adopt(flattened(team))
    return adopt(folded(team))


def without_dormant(evaluator: Evaluator, team: Node, seeds: Sequence[int]) -> Node:
    """Without the branches and rules that no game reached."""
    genomes = Genomes.of([encode(team)])
    genomes.nodes["dormant"] = 1
    evaluator.play(genomes, seeds, trace=True)
    flags = iter(genomes.nodes["dormant"].tolist())

    def prune(node: Node) -> tuple[Node, bool]:
        if not next(flags):
            for _ in range(sum(1 for child in node.children for _ in prefix_order(child))):
                next(flags)
            return node, True
        pruned = [prune(child) for child in node.children]
        reached = tuple(child for child, is_reached in pruned if is_reached)
        kept = reached if reached and node.production in LISTS else tuple(c for c, _ in pruned)
        return evolve(node, children=kept), bool(reached)

    return prune(team)[0]


def replacements(node: Node) -> Iterator[Node]:
    """Smaller things that could stand in a node's place."""
    if node.production in (*CHAINS, *NEGATIONS):
        yield from node.children
    elif node.production == Kind.UNTIL:
        yield node.children[1]
    elif node.production == Kind.REPEAT:
        yield Node(Kind.SEQUENCE, 0.0, node.children)
    elif node.production in (Kind.RULE, Kind.FALLBACK):
        priority, test, then = node.children
        if test.production != Kind.ALWAYS:
            yield evolve(node, children=(priority, Node(Kind.ALWAYS), then))


def shrunk(node: Node, works: Trial) -> Node:
    """The node after each removal that `works` allows, trying large parts before small ones."""
    for smaller in replacements(node):
        if works(smaller):
            return shrunk(smaller, works)
    children = list(node.children)
    fewest = 2 if node.production in (Kind.AND, Kind.OR) else 1
    for index in reversed(range(len(children) if node.production in LISTS else 0)):
        rest = (*children[:index], *children[index + 1 :])
        if len(rest) >= fewest and works(evolve(node, children=rest)):
            del children[index]

    def works_at(index: int, child: Node) -> bool:
        return works(evolve(node, children=(*children[:index], child, *children[index + 1 :])))

    for index, child in enumerate(children):
        if child.production in INNER:
            children[index] = shrunk(child, partial(works_at, index))
    return evolve(node, children=tuple(children))
