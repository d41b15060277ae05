"""Simplifies one named controller, over the games in which a scenario would use it."""

from collections.abc import Sequence

from attrs import evolve

from warlang.compiler.model import Model
from warlang.evolution.trimming.simplify import CHECKING_GAMES, simplify
from warlang.games import lineups
from warlang.games.controllers import Controller
from warlang.games.seeds import series_of
from warlang.games.teams import Team, assigned
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.lineup import EXACT, Lineup, Variation, seed_matters, with_side_of
from warlang.runtime.evaluation.matches import every_match
from warlang.runtime.evaluation.seeds import held_out_seeds, training_seeds
from warlang.runtime.program.controller import Kind, Node


def lineups_with(
    model: Model, node: Node, side: int, is_side_given: bool, opponents: Sequence[Team]
) -> list[Lineup]:
    """Where the file puts the controller, or else in charge of `side`, against each opponent."""
    assignments = tuple(
        evolve(assignment, controller=0)
        if assignment.controller == node and (assignment.side == side or not is_side_given)
        else assignment
        for assignment in model.lineup.assignments
    )
    own = evolve(model.lineup, assignments=assignments)
    if own == model.lineup:
        own = lineups.with_side(model, model.lineup, side, 0)
    if opponents:
        other = 1 - next((each.side for each in own.assignments if each.controller == 0), side)
        return [assigned(model, own, other, team, fixed=True) for team in opponents]
    if model.plan is None:
        return [own]
    faced = [
        with_side_of(model.setup, own, each, 1 - model.plan.side) for each in model.plan.lineups
    ]
    return list(dict.fromkeys([own, *faced]))


def variation_of(model: Model) -> Variation:
    return series_of(model, 0, None, is_held_out=True).variation(model)


def is_checked_by_seed(model: Model) -> bool:
    """Whether fresh games check the result, so that another seed may give another."""
    return seed_matters(model.setup, [model.lineup], variation_of(model))


def simplified(
    controller: Controller,
    side: int,
    is_side_given: bool,
    opponents: Sequence[Team],
    seed: int,
    workers: int | None,
) -> Controller:
    model = controller.model
    played_in = lineups_with(model, controller.node, side, is_side_given, opponents)
    numbers = range(len(played_in))
    is_random = seed_matters(model.setup, [model.lineup], EXACT)
    seeds = training_seeds(seed, model.plan.games if model.plan and is_random else 1)
    games = every_match(numbers, 1, seeds).ravel()
    more = held_out_seeds(seed, CHECKING_GAMES if is_checked_by_seed(model) else 0)
    checks = every_match(numbers, 1, more, variation_of(model)).ravel()
    with Evaluator(model.setup, model.code, played_in, workers=workers) as evaluator:
        team = simplify(evaluator, Node(Kind.TEAM, 0.0, (controller.node,)), games, checks)
    return evolve(controller, node=team.children[0])
