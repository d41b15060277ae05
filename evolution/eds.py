"""Evolutionary dynamic scripting (Kop et al., 2015): learned weights are the fitness of rules."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
from attrs import evolve, frozen

from warlang.compiler.genetics.typed_grammar import Symbol
from warlang.compiler.limits import MAX_RULES
from warlang.evolution.breeder import Breeder
from warlang.evolution.eds_bases import Base, Judged, judged, next_base
from warlang.evolution.eds_operators import JOINERS, Operators
from warlang.evolution.search import Champion, Search, State, Task, checked
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, decode, encode
from warlang.runtime.scripting.learning import learn_episodes

RULES_FROM_NOTHING = 30
FINALISTS = 3  # the best generations, which meet the start again on fresh seeds
CONFIRMING_ROUNDS = 2  # times a generation's episodes, for each of them


@frozen
class Trial:
    """The learning episodes of one team."""

    fitness: float
    wins: float
    losses: float
    games: int
    tallies: list[np.ndarray]  # TALLY[episode, rule], for each member that has units


def team_of(bases: Sequence[Base]) -> Node:
    return Node(Kind.TEAM, children=tuple(base.node for base in bases))


def bases_of(team: Node) -> list[Base]:
    return [Base.of(controller) for controller in team.children]


def merged(bases: Sequence[Base]) -> Base:
    """Several `start` bases make one, with the fallbacks of the first."""
    first, *others = bases
    added = dict.fromkeys(rule for base in others for rule in base.rules if rule not in first.rules)
    return evolve(first, rules=(*first.rules, *added)[: MAX_RULES - len(first.fallbacks)])


class Eds(Search):
    """Its only candidate in each generation is the team of every member's base."""

    simplifies = False

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        plan = task.plan
        self.breeder = Breeder(task.grammar)
        incumbents = Node(Kind.TEAM, children=tuple(each.incumbent for each in plan.members))
        starts = [bases_of(team) for team in plan.starts or (incumbents,)]
        self.start = [merged(bases) for bases in zip(*starts, strict=True)]
        self.bases = [self.filled(base, member) for member, base in enumerate(self.start)]
        self.finalists: list[tuple[float, Node]] = []  # best first, with their learned weights
        self.generation = 0
        self.trial: Trial | None = None

    def operators(self, purpose: str, index: int) -> Operators:
        joiners = tuple(kind for kind in JOINERS if kind in self.task.plan.nodes)
        chance = Random(self.task.key(purpose, index))
        return Operators(self.task.grammar, self.breeder, joiners, chance)

    def filled(self, base: Base, member: int) -> Base:
        wanted = int(self.task.number("rules")) or len(base.rules) or RULES_FROM_NOTHING
        missing = min(wanted, MAX_RULES - len(base.fallbacks)) - len(base.rules)
        operators = self.operators("first rules", member)
        return evolve(
            base, rules=(*base.rules, *(operators.grown(Symbol.RULE) for _ in range(missing)))
        )

    def try_out(self, genome: np.ndarray, episodes: int, seed: int) -> Trial:
        task, plan = self.task, self.task.plan
        played = [
            learn_episodes(
                task.evaluator,
                genome,
                lineup=lineup,
                episodes=episodes,
                encounters=int(task.number("encounters")),
                seed=seed,
            )
            for lineup in range(len(plan.lineups))
        ]
        tallies: list[list[np.ndarray]] = [[] for _ in plan.members]
        for lineup, each in zip(plan.lineups, played, strict=True):
            for assignment, tally in each.tallies.items():
                if isinstance(member := lineup.assignments[assignment].controller, int):
                    tallies[member].append(tally)
        winners = np.array([each.winners for each in played])
        wins, losses = (float((winners == side).mean()) for side in (plan.side, 1 - plan.side))
        fitness = float(np.sum([each.fitness for each in played])) / winners.size
        joined = [np.concatenate(each) for each in tallies if each]
        return Trial(fitness, wins, losses, winners.size, joined)

    def ask(self, generation: int) -> Genomes:
        self.generation = generation
        return Genomes.of([encode(team_of(self.bases))])

    def score(self, genomes: Genomes, scores: np.ndarray) -> Iterator[int]:
        episodes, seed = int(self.task.number("episodes")), self.task.key("eds", self.generation)
        self.trial = self.try_out(genomes[0], episodes, seed)
        for name in ("fitness", "wins", "losses", "games"):
            scores[name][0] = getattr(self.trial, name)
        yield 1

    def tell(self, generation: int, genomes: Genomes, scores: np.ndarray) -> None:
        assert self.trial is not None
        if not self.trial.tallies:  # The side has only buildings, so no rule was tried.
            self.finalists = [(self.trial.fitness, team_of(self.bases))]
            return
        options = self.task.plan.options
        pairs = zip(self.bases, self.trial.tallies, strict=True)
        parents = [judged(base, tallies, options) for base, tallies in pairs]
        if len(self.finalists) < FINALISTS or self.trial.fitness >= self.finalists[-1][0]:
            team = team_of([self.with_weights(each) for each in parents])
            entrants = [(self.trial.fitness, team), *self.finalists]
            self.finalists = sorted(entrants, key=lambda each: -each[0])[:FINALISTS]
        operators = self.operators("children", generation)
        self.bases = [
            next_base(parent, start, operators, options)
            for parent, start in zip(parents, self.start, strict=True)
        ]

    def with_weights(self, parent: Judged) -> Base:
        """Each rule states its fitness as its weight, to three digits."""
        assignment = next(
            s for s in self.task.plan.lineups[0].assignments if isinstance(s.controller, int)
        )
        assert assignment.learning is not None
        lowest, highest = assignment.learning.lowest_weight, assignment.learning.highest_weight
        rounded = (float(f"{each:.3g}") for each in parent.fitness)
        return parent.base.weighted([min(max(each, lowest), highest) for each in rounded])

    def conclude(self, best: Champion) -> Champion:
        """A generation's score is partly luck, so the best few and the start play afresh."""
        teams = [team for _, team in self.finalists]
        if all(base.rules for base in self.start):
            teams.append(team_of(self.start))
        episodes = CONFIRMING_ROUNDS * int(self.task.number("episodes"))
        seed = self.task.key("confirmation")
        trials = [(self.try_out(encode(team), episodes, seed), team) for team in teams]
        trial, team = max(trials, key=lambda each: each[0].fitness)
        # A checkpoint keeps no names, so the writer alone names rules, and a resumed run agrees.
        return Champion(decode(encode(team)), trial.fitness, trial.wins, trial.losses)

    def state(self) -> dict[str, np.ndarray]:
        donors = [Base(tuple(rule for rule, _ in base.memory), ()) for base in self.bases]
        teams = [team_of(self.bases), team_of(donors), *(team for _, team in self.finalists)]
        genomes = Genomes.of([encode(team) for team in teams])
        evidence = [base.evidence_for(rule) for base in self.bases for rule in base.rules]
        return {
            "nodes": genomes.nodes,
            "starts": genomes.starts,
            "parts": np.array([index for base in self.bases for _, index in base.memory], np.int64),
            "evidence": np.array(evidence, np.float64).ravel(),
            "fitness": np.array([fitness for fitness, _ in self.finalists], np.float64),
        }

    def restore(self, state: State) -> None:
        current, donors, *teams = map(decode, self.read_teams(state["nodes"], state["starts"]))
        fitness = checked(state["fitness"], np.dtype(np.float64), len(teams))
        self.finalists = list(zip(fitness.tolist(), teams, strict=True))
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
