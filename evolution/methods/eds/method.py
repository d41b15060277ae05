"""Evolutionary dynamic scripting (Kop et al., 2015): learned weights are the fitness of rules."""

from collections.abc import Sequence
from random import Random

import numpy as np
from attrs import evolve

from warlang.compiler.genetics.typed_grammar import Symbol
from warlang.compiler.limits import MAX_RULES
from warlang.evolution.breeding.breeder import Breeder
from warlang.evolution.methods.eds.bases import Base, judged, next_base
from warlang.evolution.methods.eds.conclusion import Conclusion
from warlang.evolution.methods.eds.episodes import episode_round, tallies_by_member
from warlang.evolution.methods.eds.operators import Operators
from warlang.evolution.methods.eds.scripts import team_of
from warlang.evolution.rounds import Asking
from warlang.evolution.rules.parts import JOINERS
from warlang.evolution.search import Champion, Search, State, checked
from warlang.evolution.task import Task
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, decode

RULES_FROM_NOTHING = 30
FINALISTS = 3  # the best generations, which meet the start again on fresh seeds


def as_team(bases: Sequence[Base]) -> Node:
    return team_of([base.all_rules for base in bases])


def bases_of(team: Node) -> list[Base]:
    return [Base.of(controller) for controller in team.children]


def merged(bases: Sequence[Base]) -> Base:
    """Several `start` bases make one, with the fallbacks of the first."""
    first, *others = bases
    added = dict.fromkeys(rule for base in others for rule in base.rules if rule not in first.rules)
    return evolve(first, rules=(*first.rules, *added)[: MAX_RULES - len(first.fallbacks)])


class Eds(Search):
    """Its only candidate in each generation is the team of every member's base."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        plan = task.plan
        self.breeder = Breeder(task.grammar)
        starts = [bases_of(team) for team in plan.starts or (plan.incumbents,)]
        self.start = [merged(bases) for bases in zip(*starts, strict=True)]
        self.bases = [self.filled(base, member) for member, base in enumerate(self.start)]
        # Best first, with each rule's fitness as its weight.
        self.finalists: list[tuple[float, Node]] = []
        self.games = 0

    def operators(self, purpose: str, index: int) -> Operators:
        joiners = tuple(kind for kind in JOINERS if kind in self.task.plan.nodes)
        chance = Random(self.task.key(purpose, index))
        return Operators(self.task.grammar, self.breeder, joiners, chance)

    def filled(self, base: Base, member: int) -> Base:
        wanted = int(self.task.number("rules")) or len(base.rules) or RULES_FROM_NOTHING
        missing = min(wanted, MAX_RULES - len(base.fallbacks)) - len(base.rules)
        operators = self.operators("first rules", member)
        grown = [operators.grown(Symbol.RULE) for _ in range(missing)]
        return evolve(base, rules=(*base.rules, *grown))

    def generation(self, number: int) -> Asking[None]:
        seeds = self.task.fresh_seeds("eds", int(self.task.number("episodes")), number)
        scored = yield episode_round(self.task, [as_team(self.bases)], seeds)
        fitness = float(scored.scores["fitness"][0])
        tallies = tallies_by_member(self.task, scored.episodes[0])
        self.games = (number + 1) * int(scored.scores["games"][0])
        if not tallies:  # The side has only buildings, so no rule was tried.
            self.finalists = [(fitness, as_team(self.bases))]
            return
        options = self.task.plan.options
        pairs = zip(self.bases, tallies, strict=True)
        parents = [judged(base, own, options) for base, own in pairs]
        if len(self.finalists) < FINALISTS or fitness >= self.finalists[-1][0]:
            team = as_team([each.base.weighted(each.weights) for each in parents])
            entrants = [(fitness, team), *self.finalists]
            self.finalists = sorted(entrants, key=lambda each: -each[0])[:FINALISTS]
        operators = self.operators("children", number)
        self.bases = [
            next_base(parent, start, operators, options)
            for parent, start in zip(parents, self.start, strict=True)
        ]

    def conclude(self, best: Champion, is_hurried: bool) -> Asking[tuple[Champion, Node]]:
        conclusion = Conclusion(self.task, self.start)
        if is_hurried:
            result = conclusion.hurried(best)
            return result, result.team
        return (yield from conclusion.result([team for _, team in self.finalists], self.games))

    def state(self) -> dict[str, np.ndarray]:
        donors = [Base(tuple(rule for rule, _ in base.memory), ()) for base in self.bases]
        teams = [as_team(self.bases), as_team(donors), *(team for _, team in self.finalists)]
        genomes = Genomes.encoded(teams)
        evidence = [base.evidence_for(rule) for base in self.bases for rule in base.rules]
        return {
            "nodes": genomes.nodes,
            "starts": genomes.starts,
            "parts": np.array([index for base in self.bases for _, index in base.memory], np.int64),
            "evidence": np.array(evidence, np.float64).ravel(),
            "games": np.array([self.games], np.int64),
            "fitness": np.array([fitness for fitness, _ in self.finalists], np.float64),
        }

    def restore(self, state: State) -> None:
        current, donors, *teams = map(decode, self.read_teams(state["nodes"], state["starts"]))
        fitness = checked(state["fitness"], np.dtype(np.float64), len(teams))
        self.finalists = list(zip(fitness.tolist(), teams, strict=True))
        self.games = int(checked(state["games"], np.dtype(np.int64), 1)[0])
        bases, remembered = bases_of(current), [base.rules for base in bases_of(donors)]
        parts = checked(state["parts"], np.dtype(np.int64), sum(map(len, remembered)))
        rule_count = sum(len(base.rules) for base in bases)
        evidence = checked(state["evidence"], np.dtype(np.float64), 2 * rule_count).reshape(-1, 2)
        if not (teams and np.isfinite(evidence).all() and (evidence[:, 1] >= 0).all()):
            raise ValueError("its record of past generations is impossible")
        indices, pairs = iter(parts.tolist()), iter(evidence.tolist())
        self.bases = [
            evolve(
                base,
                memory=tuple((rule, next(indices)) for rule in rules),
                evidence={rule.children: tuple(next(pairs)) for rule in base.rules},
            )
            for base, rules in zip(bases, remembered, strict=True)
        ]
        parts_of = self.operators("children", 0).parts
        for base in self.bases:
            if not (base.rules and all(0 <= n < len(parts_of(rule)) for rule, n in base.memory)):
                raise ValueError("it has an empty base, or remembers a part that its rule lacks")

    def admits(self, team: Node) -> bool:
        return super().admits(team) and all(each.production == Kind.RULES for each in team.children)
