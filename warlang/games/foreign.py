"""Takes in controllers that are text, or that belong to another scenario."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from attrs import evolve, frozen

from warlang.compiler.check.names import mentions
from warlang.compiler.frontend import model_from_text
from warlang.compiler.genetics.writer import EVOLVED, declaration, fresh_names
from warlang.compiler.model import Model
from warlang.games.controllers import Controller
from warlang.grammar import syntax
from warlang.grammar.files import source_from_text
from warlang.grammar.parser import parse
from warlang.grammar.printer import print_declaration, print_module
from warlang.grammar.problems import WarError
from warlang.grammar.source import NOWHERE

Declaration = syntax.Tree | syntax.Rules | syntax.Alias | syntax.Borrow


@frozen
class Borrowed:
    """A controller or a side of another file. It comes with all that it needs, as with `use`."""

    path: Path
    name: str


Given = Controller | Borrowed | str


def adopt(
    model: Model, given: Sequence[Given], *, is_for_search: bool = False
) -> tuple[Model, list[Controller]]:
    """A model that has all the controllers, and each as that model's own.

    Those of other models go by their text, so a name means what it does in `model`. A primitive or
    a constant that `model` lacks comes along. A search needs its result's names left free.
    """
    own = [each for each in given if isinstance(each, Controller) and each.model is model]
    if len(own) == len(given) and not is_for_search:
        return model, own
    nodes, taken = [written(each) for each in given], set(model.names)
    missing = [
        needed
        for each, node in zip(given, nodes, strict=True)
        if isinstance(each, Controller) and each.model is not model
        for needed in needs(node, each.model, taken)
    ]
    declared = {
        with_name(node, ""): node.name.text
        for node in model.standalone.declarations
        if isinstance(node, syntax.Tree | syntax.Rules | syntax.Alias)
    }
    texts, names = [], []
    for node in nodes:
        if (nameless := with_name(node, "")) not in declared:
            stem = node.name.text
            if stem in taken or (is_for_search and stem.startswith(EVOLVED)):
                stem = f"Other{stem[0].upper()}{stem[1:]}"
            declared[nameless] = next(fresh_names(stem, taken))
            taken.add(declared[nameless])
            texts.append(renamed(node, declared[nameless]))
        names.append(declared[nameless])
    if texts:
        # They come first, so that a message's line number is within them.
        whole = "\n".join([*texts, print_module(with_missing(model, missing))])
        model = evolve(model_from_text(whole, "<controller>"), name=model.name).with_others_of(
            model
        )
    return model, [
        Controller(model.controllers[name], node.name.text, model)
        for name, node in zip(names, nodes, strict=True)
    ]


def with_name(node: Declaration, name: str) -> Declaration:
    if isinstance(node, syntax.Borrow):
        return evolve(node, alias=syntax.Name(name))
    return evolve(node, name=syntax.Name(name))


def written(given: Given) -> Declaration:
    if isinstance(given, Borrowed):
        return syntax.Borrow(syntax.Name(given.name), syntax.Text(given.path.as_posix()), None)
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
        return print_declaration(with_name(node, name))
    return old.source.text[: old.start] + name + old.source.text[old.end :]


def definitions(model: Model) -> dict[str, syntax.Primitive | syntax.Let]:
    portable = syntax.Primitive | syntax.Let
    return {n.name.text: n for n in model.standalone.declarations if isinstance(n, portable)}


def needs(node: Declaration, source: Model, taken: set[str]) -> list[syntax.Declaration]:
    """The declarations of `source` behind the names that are not `taken`, which they then are."""
    defined, found = definitions(source), list[syntax.Declaration]()
    pending: list[syntax.Declaration] = [node]
    while pending:
        for name in (each.text for each, _ in mentions(pending.pop())):
            if name in source.names and name not in taken:
                taken.add(name)
                if name in defined:
                    found.append(defined[name])
                    pending.append(defined[name])
                else:
                    found += [
                        n for n in source.standalone.declarations if isinstance(n, syntax.Use)
                    ]
    return found


def with_missing(model: Model, missing: Iterable[syntax.Declaration]) -> syntax.Module:
    """Evolution still draws only from the primitives that it had."""
    own = list(model.standalone.declarations)
    new = [each for each in dict.fromkeys(missing) if each not in own]
    for index, node in enumerate(own):
        if new and model.plan and isinstance(node, syntax.Evolve):
            names = tuple(syntax.Name(model.productions[n].name) for n in model.plan.primitives)
            items = [each for each in node.items if not isinstance(each, syntax.From)]
            own[index] = evolve(node, items=(syntax.From(False, names), *items))
    return evolve(model.standalone, declarations=(*own, *new))
