"""Changes who is in charge, for games that a file's own `control` lines do not describe."""

from attrs import evolve

from warlang.compiler.model import Model
from warlang.runtime.evaluation.lineup import Assignment, Lineup
from warlang.runtime.program.controller import Kind, Node


def with_side(model: Model, lineup: Lineup, side: int, controller: Node | int) -> Lineup:
    """The lineup with all of one side under one controller."""
    newcomer = Assignment(side, model.setup.sides[side], controller)
    return mixed(model, lineup, Lineup((newcomer,), (0,) * len(model.setup.squads)), side)


def mixed(model: Model, lineup: Lineup, other: Lineup, side: int) -> Lineup:
    """The lineup with one side controlled as it is in `other`."""
    keys = [
        (True, other.assignment_of_squad[number])
        if squad.side == side
        else (False, lineup.assignment_of_squad[number])
        for number, squad in enumerate(model.setup.squads)
    ]
    places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
    assignments = tuple(
        (other if is_other else lineup).assignments[assignment] for is_other, assignment in places
    )
    return Lineup(assignments, tuple(places[key] for key in keys))


def with_team(lineup: Lineup, team: Node) -> Lineup:
    """The lineup with the team's members fixed in their places."""
    assignments = tuple(
        evolve(assignment, controller=team.children[assignment.controller])
        if isinstance(assignment.controller, int)
        else assignment
        for assignment in lineup.assignments
    )
    return evolve(lineup, assignments=assignments)


def incumbents(model: Model) -> Node:
    """The team that the file puts where evolution would put its own. `size` measures it."""
    members = model.plan.members if model.plan else ()
    return Node(Kind.TEAM, 0.0, tuple(member.incumbent for member in members))
