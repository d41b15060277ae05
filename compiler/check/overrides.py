"""Writes what a command changes into the syntax, so that it is checked like the file itself."""

from collections.abc import Sequence

from attrs import evolve

from warlang.compiler.check.context import Context
from warlang.compiler.check.names import mentions
from warlang.compiler.genetics.methods import DEFAULT_METHODS
from warlang.compiler.genetics.writer import with_controls
from warlang.compiler.model import Overrides
from warlang.grammar import syntax
from warlang.grammar.parser import parse_expression
from warlang.grammar.source import Source, Span


def word(flag: str, text: str) -> syntax.Name:
    return syntax.Name(text, span=Span(Source(flag, text), 0, len(text)))


def value(context: Context, flag: str, text: str) -> syntax.Expr | None:
    node, problems = parse_expression(Source(flag, text))
    for problem in problems:
        context.error(problem.span, problem.message, problem.hint)
    return node


def new_constants(context: Context, overrides: Overrides) -> dict[str, syntax.Expr]:
    values = {}
    for name, text in overrides.constants.items():
        node = value(context, f"--set {name}", text)
        if context.find(word("--set", name), "constant") is None or node is None:
            continue
        used = [each for each in mentions(node) if each.text in context.names("constant")]
        if used:
            context.error(used[0], "a new value cannot use another constant", "write the value out")
        else:
            values[name] = node
    return values


def new_control(context: Context, overrides: Overrides) -> syntax.Side | None:
    """The side whose `control` lines are replaced, as it is then."""
    given = references(context, "--control", overrides.control) if overrides.control else ()
    controller = context.only(given, "`--control`")
    named = [each.side for each in context.all(syntax.Evolve)]
    named += [each.side for each in context.all(syntax.Learn)]
    names = [word("--side", overrides.side)] if overrides.side else named
    names += [each.name for each in context.all(syntax.Side)]
    symbol = context.find(names[0], "side") if (controller or overrides.side) and names else None
    if not (controller and symbol and isinstance(symbol.declaration, syntax.Side)):
        return None
    return with_controls(symbol.declaration, [syntax.Control(None, controller)], None)


def references(context: Context, flag: str, text: str) -> tuple[syntax.Name | syntax.Call, ...]:
    """One controller, or several with commas between."""
    node = value(context, flag, f"[{text}]" if "," in text else text)
    listed = node.options if isinstance(node, syntax.Choices) else (node,) if node else ()
    for each in listed:
        if not isinstance(each, syntax.Name | syntax.Call):
            context.error(each, f"`{flag}` needs a controller")
    return tuple(each for each in listed if isinstance(each, syntax.Name | syntax.Call))


def new_evolve(context: Context, node: syntax.Evolve, overrides: Overrides) -> syntax.Evolve:
    items = list(node.items)
    if overrides.method or overrides.options:
        old = next((each for each in items if isinstance(each, syntax.Method)), None)
        default = DEFAULT_METHODS["rules" if node.kind == "rules" else "tree"].name
        name = overrides.method or (old.name.text if old else default)
        kept: Sequence[syntax.Property] = old.options if old and old.name.text == name else ()
        options = [each for each in kept if each.name.text not in overrides.options]
        for option, text in overrides.options.items():
            if given := value(context, f"option {option}", text):
                options.append(syntax.Property(word("option", option), given))
        items = [each for each in items if each is not old]
        items.append(syntax.Method(word("--method", name), tuple(options)))
    if opponents := overrides.against and references(context, "against", overrides.against):
        items = [each for each in items if getattr(each, "keyword", None) != "against"]
        items.append(syntax.Listing("against", opponents))
    return evolve(node, items=tuple(items))
