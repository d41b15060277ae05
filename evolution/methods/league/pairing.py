"""The lineups in which a team meets another team, or a fixed opponent from either side."""

from collections import Counter

from attrs import evolve

from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.model import Member, Model
from warlang.runtime.evaluation.lineup import Assignment, Lineup, by_squad, lineup_of, with_side_of
from warlang.runtime.worlds.setup import CIVILIAN, Placement, Setup


def traits(unit: Placement) -> tuple[float, ...]:
    counts = (unit.headcount.least, unit.headcount.most) if unit.headcount else ()
    return unit.type, unit.role, unit.hp, unit.arrival, *counts


def has_same_forces(setup: Setup) -> bool:
    first, second = (
        Counter(map(traits, (each for each in setup.placements if each.side == side)))
        for side in range(2)
    )
    return first == second and setup.stocks[0] == setup.stocks[1]


def are_alike(setup: Setup) -> bool:
    """Whether the sides have the same forces and the same aim, so that one team can play either."""
    return has_same_forces(setup) and not setup.wins


def with_sides_swapped(setup: Setup, lineup: Lineup) -> Lineup:
    """The sides must be alike."""
    swapped = {
        setup.squads.index(evolve(squad, side=1 - squad.side)): evolve(each, side=1 - each.side)
        for squad, each in zip(setup.squads, by_squad(lineup).values(), strict=True)
        if squad.side != CIVILIAN
    }
    return lineup_of(by_squad(lineup) | swapped)


def with_members(lineup: Lineup, side: int, members: tuple[Member, ...]) -> Lineup:
    evolved = {
        squad: Assignment(side, member.name, index)
        for index, member in enumerate(members)
        for squad in member.squads
    }
    return lineup_of(by_squad(lineup) | evolved)


def team_against_team(model: Model, is_mirror: bool) -> Lineup:
    plan = plan_of(model)
    # Equal assignments are merged, as they are on the side that is swapped.
    own = lineup_of(by_squad(plan.lineups[0]))
    if not is_mirror:
        return with_members(own, 1 - plan.side, plan.rival_members)
    return with_side_of(model.setup, own, with_sides_swapped(model.setup, own), 1 - plan.side)
