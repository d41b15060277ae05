"""One rule base under evolutionary dynamic scripting, from one generation to the next."""

from collections.abc import Mapping, Sequence

import numpy as np
from attrs import evolve, field, frozen

from warlang.compiler.genetics.typed_grammar import Symbol
from warlang.compiler.methods import OptionValue
from warlang.evolution.arithmetic import exp
from warlang.evolution.methods.eds.operators import Operators
from warlang.evolution.methods.eds.scripts import Script, fallbacks, ordinary
from warlang.evolution.task import number_in
from warlang.runtime.program.controller import Node

MEMORY = 32  # subtracted subtrees that a base remembers
FADING = 0.6  # how much the evidence about a rule still counts, a generation later
LEAST_WEIGHT = 1e-9
RANK_SPREAD = 5  # by reward, the best rule is e to this power times as fit as the worst

# The scripts that a rule was in: how far their rewards were above the mean, in sum, and how many.
Evidence = tuple[float, float]
NO_EVIDENCE = (0.0, 0.0)


@frozen
class Base:
    rules: tuple[Node, ...]
    fallbacks: tuple[Node, ...]
    # Each subtree that was subtracted: its rule, and its index among that rule's `parts`.
    memory: tuple[tuple[Node, int], ...] = ()
    # By a rule's children, so that equal rules pool theirs.
    evidence: Mapping[tuple[Node, ...], Evidence] = field(factory=dict)

    @classmethod
    def of(cls, controller: Node) -> "Base":
        """A tree has no rules."""
        return cls(ordinary(controller.children), fallbacks(controller.children))

    @property
    def all_rules(self) -> Script:
        return self.rules + self.fallbacks

    def evidence_for(self, rule: Node) -> Evidence:
        return self.evidence.get(rule.children, NO_EVIDENCE)

    def weighted(self, weights: Sequence[float]) -> "Base":
        rules = (evolve(rule, value=each) for rule, each in zip(self.rules, weights, strict=True))
        return evolve(self, rules=tuple(rules))


@frozen(eq=False)
class Judged:
    """A base after its episodes."""

    base: Base
    fitness: np.ndarray  # of each rule, on the scale of its weights
    is_tried: np.ndarray  # whether the rule was in any script

    @property
    def weights(self) -> list[float]:
        """The fitness, as weights to draw by. A weight of 0 would mean that none is stated."""
        return np.maximum(self.fitness, LEAST_WEIGHT).tolist()


def judged(base: Base, tallies: np.ndarray, options: Mapping[str, OptionValue]) -> Judged:
    """`tallies` is TALLY[episode, rule]."""
    weights, is_tried = tallies["weight"].mean(axis=0), tallies["drawn"].sum(axis=0) > 0
    # While a side mostly loses, rules that never fire gain weight, and would take over.
    is_idle = is_tried & ~tallies["fired"].any(axis=0) & (options["unfired"] == "zero")
    if options["merit"] == "weight":
        return Judged(base, np.where(is_idle, 0, weights), is_tried)
    base = with_evidence(base, tallies)
    surplus, scripts = np.array([base.evidence_for(rule) for rule in base.rules]).T
    # Rounding leaves it to the weights where rewards tell no rules apart, as when all are 0.
    advantage = (surplus / (scripts + 1)).round(9)
    ranks = np.lexsort((-weights, -advantage, is_idle)).argsort()
    fitness = np.array([exp(-RANK_SPREAD * rank / len(ranks)) for rank in ranks.tolist()])
    return Judged(base, np.where(is_idle, 0, fitness * weights.sum() / fitness.sum()), is_tried)


def with_evidence(base: Base, tallies: np.ndarray) -> Base:
    """Scripts are drawn at random, so what they earn with a rule in them shows what it is worth.

    A weight shows less: it also grows when a harmful rule is carried to a win by the others.
    """
    drawn, earned = tallies["drawn"].sum(axis=0), tallies["earned"].sum(axis=0)
    surplus = earned - drawn * earned.sum() / drawn.sum()
    evidence: dict[tuple[Node, ...], Evidence] = {}
    for rule, more, scripts in zip(base.rules, surplus.tolist(), drawn.tolist(), strict=True):
        old = evidence.get(rule.children) or [FADING * each for each in base.evidence_for(rule)]
        evidence[rule.children] = old[0] + more, old[1] + scripts
    return evolve(base, evidence=evidence)


def next_base(
    parent: Judged, start: Base, operators: Operators, options: Mapping[str, OptionValue]
) -> Base:
    """Children replace the least fit rules that were tried, but never more than half the base."""
    base, chance, memory = parent.base, operators.chance, list(parent.base.memory)
    cycles, crossover, revival = (number_in(options, n) for n in ("cycles", "crossover", "revival"))
    by_fitness = np.argsort(parent.fitness, kind="stable")
    most = min(2 * int(cycles), max(1, len(base.rules) // 2))
    unfit = set(by_fitness[parent.is_tried[by_fitness]][:most].tolist())
    children = revived(base, start, round(revival * len(unfit)), operators)
    odds = parent.fitness.tolist() if parent.fitness.any() else None
    while len(children) < len(unfit):
        pair = chance.choices(base.rules, odds, k=2)
        if chance.random() < crossover:
            children += operators.crossover(*pair)
        else:
            children += [mutated(rule, operators, memory) for rule in pair]
    survivors = [rule for index, rule in enumerate(base.rules) if index not in unfit]
    rules = (*survivors, *children[: len(unfit)])
    return evolve(base, rules=rules, memory=tuple(memory[-MEMORY:]))


def revived(base: Base, start: Base, count: int, operators: Operators) -> list[Node]:
    """Point mutations of starting rules that have died out, or new rules if there were none.

    A rule such as a decoy's is useless until a teammate has the rule that goes with it.
    """
    if not start.rules:
        return [operators.grown(Symbol.RULE) for _ in range(count)]
    living = {rule.children for rule in base.rules}
    extinct = [rule for rule in start.rules if rule.children not in living]
    return list(map(operators.point, operators.chance.sample(extinct, min(count, len(extinct)))))


def mutated(rule: Node, operators: Operators, memory: list[tuple[Node, int]]) -> Node:
    """Apply one of the three mutations. A subtraction adds to `memory`."""
    chance = operators.chance
    match chance.choice(("point", "subtraction", "addition")):
        case "point":
            return operators.point(rule)
        case "subtraction":
            child, index = operators.subtraction(rule)
            if index is not None:
                memory.append((rule, index))
            return child
        case _ if memory and chance.random() < 0.5:
            donor, index = chance.choice(memory)
            return operators.addition(rule, operators.parts(donor)[index])
        case _:
            return operators.addition(rule, None)
