"""Changes who is in charge, for games that a file's own `control` lines do not describe."""

from attrs import evolve

from warlang.compiler.model import Model
from warlang.runtime.evaluation.lineup import Lineup, Seat
from warlang.runtime.program.controller import Kind, Node


def with_side(model: Model, lineup: Lineup, side: int, controller: Node | int) -> Lineup:
    """The lineup with all of one side under one controller."""
    newcomer = Seat(side, model.setup.sides[side], controller)
    return mixed(model, lineup, Lineup((newcomer,), (0,) * len(model.setup.squads)), side)


def mixed(model: Model, lineup: Lineup, other: Lineup, side: int) -> Lineup:
    """The lineup with one side seated as it is in `other`."""
    keys = [
        (True, other.seat_of_squad[number])
        if squad.side == side
        else (False, lineup.seat_of_squad[number])
        for number, squad in enumerate(model.setup.squads)
    ]
    places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
    seats = tuple((other if is_other else lineup).seats[seat] for is_other, seat in places)
    return Lineup(seats, tuple(places[key] for key in keys))


def with_team(lineup: Lineup, team: Node) -> Lineup:
    """The lineup with the team's members fixed in their seats."""
    seats = tuple(
        evolve(seat, controller=team.children[seat.controller])
        if isinstance(seat.controller, int)
        else seat
        for seat in lineup.seats
    )
    return evolve(lineup, seats=seats)


def incumbents(model: Model) -> Node:
    """The team that the file puts where evolution would put its own. `size` measures it."""
    members = model.plan.members if model.plan else ()
    return Node(Kind.TEAM, 0.0, tuple(member.incumbent for member in members))
