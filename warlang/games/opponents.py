"""Writes opponents from anywhere into a scenario, for a search to meet."""

from collections.abc import Sequence

from attrs import evolve

from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.model import Model
from warlang.games.teams import (
    DECLARATION,
    WHOLE_SIDE,
    Entrant,
    Team,
    fielded,
    groups_of,
    is_elsewhere,
    side_block,
    squads_of,
    teams_of,
    with_declarations,
)
from warlang.grammar import syntax
from warlang.grammar.problems import WarError
from warlang.runtime.program.controller import Node


def is_reference(model: Model, given: Entrant) -> bool:
    """Whether an `against` line can say it as it stands."""
    return isinstance(given, str) and not (
        DECLARATION.match(given) or is_elsewhere(model, given) or given in model.setup.sides
    )


def facing(model: Model, opponents: Sequence[Entrant]) -> tuple[Model, str | None]:
    """A model that declares the opponents, and their list as an `against` line has it.

    That line cannot name a team, so one of those takes over the other side's `control` lines.
    """
    references = [each for each in opponents if is_reference(model, each)]
    others = [each for each in opponents if each not in references]
    model, teams = teams_of(model, others, is_for_search=True)
    names = {node: name for name, node in model.controllers.items()}
    for team in teams:
        first = team.members[0]
        if len(team.members) > 1 or first.group != WHOLE_SIDE or first.learns:
            if len(opponents) == 1 and not model.others:
                return with_team_opposing(model, team, names), None
            raise WarError(
                f"`{team.name}` is a team or it learns, so a search can meet no other opponent"
                + ", and have no other scenario" * bool(model.others)
            )
    declared = (names[team.members[0].controller.node] for team in teams)
    listed = [str(each) if each in references else next(declared) for each in opponents]
    return model, ", ".join(dict.fromkeys(listed)) or None


def with_team_opposing(model: Model, team: Team, names: dict[Node, str]) -> Model:
    """The team takes over the `control` lines of the side that does not evolve."""
    setup, side = model.setup, 1 - plan_of(model).side
    team, squads = fielded(model, side, team), squads_of(setup, side)
    taken = [squad for squad in squads if team.member_for(setup, squad) is not None]
    groups = {group for squad in taken for group in groups_of(setup, squad)}
    lines = [
        syntax.Control(
            syntax.Name(member.group) if member.group else None,
            syntax.Name(names[member.controller.node]),
            member.learns,
        )
        for member in team.members
        if member.group in groups
    ]

    def stays(item: object) -> bool:
        if isinstance(item, syntax.Control):
            return item.group.text not in groups if item.group else len(taken) < len(squads)
        return not (isinstance(item, syntax.Listing) and item.keyword == "against")

    old = side_block(model, side)
    (block,) = syntax.of_type(model.standalone.declarations, syntax.Evolve)
    return with_declarations(
        model,
        {
            old: evolve(old, items=(*filter(stays, old.items), *lines)),
            block: evolve(block, items=tuple(filter(stays, block.items))),
        },
    )
