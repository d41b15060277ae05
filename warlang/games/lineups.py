"""Changes who is in charge, for games that a file's own `control` lines do not describe."""

from attrs import evolve

from warlang.compiler.model import Model
from warlang.runtime.evaluation.lineup import Assignment, Lineup, with_side_of
from warlang.runtime.program.controller import Node


def with_side(model: Model, lineup: Lineup, side: int, controller: Node | int) -> Lineup:
    """The lineup with all of one side under one controller."""
    newcomer = Assignment(side, model.setup.sides[side], controller)
    return with_side_of(
        model.setup, lineup, Lineup((newcomer,), (0,) * len(model.setup.squads)), side
    )


def with_team(lineup: Lineup, team: Node) -> Lineup:
    """The lineup with the team's members fixed in their places."""
    assignments = tuple(
        evolve(assignment, controller=team.children[assignment.controller])
        if isinstance(assignment.controller, int)
        else assignment
        for assignment in lineup.assignments
    )
    return evolve(lineup, assignments=assignments)
