"""Takes in controllers that are text, or that belong to another scenario."""

from collections.abc import Sequence

from attrs import evolve

from warlang.compiler.frontend import model_from_text
from warlang.compiler.genetics.writer import declaration, fresh_names, scenario_text
from warlang.compiler.model import Model
from warlang.games.controllers import Controller
from warlang.grammar import syntax
from warlang.grammar.errors.problems import WarError
from warlang.grammar.files import source_from_text
from warlang.grammar.parser import parse
from warlang.grammar.printer import print_declaration
from warlang.grammar.source import NOWHERE

Declaration = syntax.Tree | syntax.Rules | syntax.Alias


def written(given: Controller | str) -> Declaration:
    if isinstance(given, Controller):
        return declaration(given.model, given.node, given.name)
    module, problems = parse(source_from_text("<controller>", given))
    if problems:
        raise WarError(problems)
    match module.declarations:
        case [syntax.Tree() | syntax.Rules() | syntax.Alias() as only] if not only.parameters:
            return only
    raise WarError("a controller's text must be one `tree` or `rules`, without parameters")


def renamed(node: Declaration, name: str) -> str:
    """Typed text keeps its lines, for the sake of messages."""
    old = node.name.span
    if old is NOWHERE:
        return print_declaration(evolve(node, name=syntax.Name(name)))
    return old.source.text[: old.start] + name + old.source.text[old.end :]


def adopt(model: Model, given: Sequence[Controller | str]) -> tuple[Model, list[Controller]]:
    """A model that has all the controllers. They go by their text, so names must mean the same."""
    if all(isinstance(each, Controller) and each.model is model for each in given):
        return model, [each for each in given if isinstance(each, Controller)]
    nodes = [written(each) for each in given]
    names = list(zip(fresh_names("Given", model.names), nodes, strict=False))
    texts = [renamed(node, name) for name, node in names]
    # They come first, so that a message's line number is within them.
    wider = model_from_text("\n".join([*texts, scenario_text(model)]), "<controller>")
    wider = evolve(wider, name=model.name)
    return wider, [
        Controller(wider.controllers[name], node.name.text, wider) for name, node in names
    ]
