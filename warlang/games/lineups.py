"""Changes who is in charge, for games that a file's own `control` lines do not describe."""

from attrs import evolve

from warlang.compiler.genetics.writer import declaration, fresh_names, with_controls
from warlang.compiler.model import Model
from warlang.games.controllers import assigned_controller
from warlang.grammar import syntax
from warlang.grammar.printer import print_module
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


def as_played(model: Model, lineup: Lineup) -> str:
    return print_module(played_module(model, lineup))


def played_module(model: Model, lineup: Lineup) -> syntax.Module:
    """The scenario, with `control` lines for the controllers that played."""
    taken = set(model.names)
    declarations = list(model.standalone.declarations)
    for side, block in enumerate(syntax.of_type(declarations, syntax.Side)):
        played, lines = [each for each in lineup.assignments if each.side == side], []
        if not played or played == [each for each in model.lineup.assignments if each.side == side]:
            continue
        for each in played:
            controller = assigned_controller(model, each)
            if model.controllers.get(name := controller.name) != controller.node:
                taken.add(name := next(fresh_names(f"Played{each.name.title()}", taken)))
                declarations.append(declaration(model, controller.node, name))
            group = None if each.name == block.name.text else syntax.Name(each.name)
            lines.append(syntax.Control(group, syntax.Name(name), each.learning is not None))
        declarations[declarations.index(block)] = with_controls(block, lines, None)
    return evolve(model.standalone, declarations=tuple(declarations))
