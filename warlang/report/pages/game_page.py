"""The page of one game."""

from attrs import evolve

from warlang.compiler.genetics.writer import declaration, fresh_names, with_controls
from warlang.games.controllers import assigned_controller
from warlang.games.recording import Recording
from warlang.grammar import syntax
from warlang.grammar.printer import print_module
from warlang.report.pages.listing import excerpt, highlighted
from warlang.report.pages.template import Fact, Page, Replay, Replays
from warlang.report.replay import names
from warlang.report.replay.data import MOST_NODES_SHOWN, game_data, packed, scene_data


def game_page(recording: Recording) -> Page:
    model, setup, result = recording.model, recording.model.setup, recording.result
    data = game_data(recording, None, MOST_NODES_SHOWN)
    length = f"after {names.duration(setup, result.ticks)}"
    facts = [Fact("Winner", result.winner or result.verdict, length)]
    for index, side in enumerate(setup.sides):
        left = [unit.hp for unit in result.units if unit.side == side]
        ever = sum(unit["side"] == index for unit in data["units"])
        count = f"{len(left):,}" if data["notice"] else f"{len(left):,} of {ever:,}"
        facts.append(Fact(f"Left of {side}", count, f"with {sum(left):,} hp"))
    if model.plan and result.fitness is not None:
        whose = f"of {setup.sides[model.plan.side]}"
        facts.append(Fact("Fitness", names.number(result.fitness), whose))
    return Page(
        names.file_name(model),
        "One game" + f", with seed {result.seed}" * (result.seed is not None),
        facts,
        Replays(setup, packed(scene_data(setup)), [Replay("", "Replay", packed(data))]),
        source=highlighted(excerpt(as_played(recording)))
        if model.standalone.declarations
        else None,
    )


def as_played(recording: Recording) -> str:
    """The scenario, with `control` lines for the controllers that played."""
    model, taken = recording.model, set(recording.model.names)
    declarations = list(model.standalone.declarations)
    for side, block in enumerate(syntax.of_type(declarations, syntax.Side)):
        played, lines = [each for each in recording.lineup.assignments if each.side == side], []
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
    return print_module(evolve(model.standalone, declarations=tuple(declarations)))
