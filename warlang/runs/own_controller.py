"""The controllers that the file itself gives the evolving side compete with a search's result."""

import numpy as np
from attrs import evolve

from warlang.compiler.genetics.typed_grammar import Symbol
from warlang.evolution.rounds import Asking, Round
from warlang.evolution.task import Task
from warlang.runtime.evaluation.lineup import with_side_of
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import prefix_order

DECIDING_GAMES = 200  # against all opponents together. None of them is held out
PRIMITIVES = (Kind.CONDITION, Kind.ACTION, Kind.TARGET)


def as_candidate(task: Task) -> Node | None:
    """Their team, if it is of the kind that evolves, and uses only primitives that are on offer."""
    plan, own = task.plan, task.plan.incumbents
    team = evolve(own, children=tuple(evolve(each, production=plan.kind) for each in own.children))
    used = {node.production for node in prefix_order(team)} - set(plan.primitives)
    is_offered = not any(task.model.productions[number].kind in PRIMITIVES for number in used)
    return team if is_offered and task.grammar.fits(Symbol.TEAM, team) else None


def deciding_seeds(task: Task) -> np.ndarray:
    count = -(-DECIDING_GAMES // len(task.plan.lineups)) if task.seed_matters else task.scenarios
    return task.fresh_seeds("own controller", count)


def deciding_score(task: Task, team: Node | None) -> Asking[tuple[float, float]]:
    """The win ratio and the fitness of the team, or else of the file's `control` lines."""
    plan, lineups = task.plan, None
    if team is None:
        lineups = task.lineups(
            lambda own, each: with_side_of(own.setup, each, own.lineup, plan.side)
        )
    scored = yield Round.of([team or plan.incumbents], task.games(deciding_seeds(task), lineups))
    return float(scored.scores["wins"][0]), float(scored.scores["fitness"][0])


def fitter_own_team(task: Task, result: Node) -> Asking[Node | None]:
    """A league's result is meant for more than the fixed opponents, so it is never replaced."""
    team = None if task.plan.against_self or not task.plan.members else as_candidate(task)
    if team is None:
        return None
    own, evolved = (
        (yield from deciding_score(task, team)),
        (yield from deciding_score(task, result)),
    )
    # A team has one controller for each member, where the file may give its units several.
    return team if own[1] > evolved[1] and own == (yield from deciding_score(task, None)) else None
