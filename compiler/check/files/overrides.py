"""Writes what a command changes into the syntax, so that it is checked like the file itself."""

import re
from collections.abc import Callable, Mapping, Sequence

from attrs import evolve

from warlang.compiler.check import errors
from warlang.compiler.check.names import NameKind
from warlang.compiler.check.scope import Scope
from warlang.compiler.model import Overrides
from warlang.grammar import syntax
from warlang.grammar.parser import parse_expression
from warlang.grammar.source import Source, Span

Item = syntax.From | syntax.On | syntax.Listing | syntax.Measure | syntax.Method | syntax.Property


def word(flag: str, text: str) -> syntax.Name:
    return syntax.Name(text, span=Span(Source(flag, text), 0, len(text)))


def value(scope: Scope, flag: str, text: str) -> syntax.Expr | None:
    node, problems = parse_expression(Source(flag, text))
    if problems and flag.startswith(("--set ", "option ")) and re.search(r"\w *, *\w", text):
        several = "to try several values, give them to `warc sweep --vary`"
        problems = [evolve(p, hint=f"{p.hint}; {several}" if p.hint else several) for p in problems]
    if scope.report:
        scope.report.relay(problems)
    return node


def listed(scope: Scope, flag: str, text: str, what: str) -> tuple[syntax.Name | syntax.Call, ...]:
    """One name or call, or several with commas between."""
    node = value(scope, flag, f"[{text}]" if "," in text else text)
    items = node.options if isinstance(node, syntax.Choices) else (node,) if node else ()
    for each in items:
        if not isinstance(each, syntax.Name | syntax.Call):
            scope.error(each, errors.Needs(flag, what))
    return tuple(each for each in items if isinstance(each, syntax.Name | syntax.Call))


def properties(scope: Scope, flag: str, texts: Mapping[str, str]) -> list[syntax.Property]:
    values = {name: value(scope, f"{flag} {name}", text) for name, text in texts.items()}
    return [syntax.Property(word(flag, name), node) for name, node in values.items() if node]


def new_constants(scope: Scope, flag: str, texts: Mapping[str, str]) -> dict[str, syntax.Expr]:
    """The values of `--set`, or the ranges of `--vary`."""
    values = {}
    for name, text in texts.items():
        node = value(scope, f"{flag} {name}", text)
        if scope.find(word(flag, name), NameKind.CONSTANT) is None or node is None:
            continue
        used = [at for at, each in scope.names.references(node) if each.kind is NameKind.CONSTANT]
        if used:
            scope.error(used[0], errors.ConstantInNewValue())
        else:
            values[name] = node
    return values


def new_lets(
    scope: Scope, values: Mapping[str, syntax.Expr], ranges: Mapping[str, syntax.Expr]
) -> dict[str, dict[str, syntax.Expr | None]]:
    """What changes in each `let`. If a new range lacks the stated value, its first is stated."""
    changes: dict[str, dict[str, syntax.Expr | None]] = {
        name: {"value": node, "range": None} for name, node in values.items()
    }
    for each in (each for each in scope.ranges if each.name in ranges):
        changes[each.name] = changes.get(each.name, {}) | {"range": ranges[each.name]}
        if each.stated >= each.count:
            changes[each.name]["value"] = value(scope, "--vary", each.text(0))
    return changes


def replacing(
    block: syntax.Evolve, is_replaced: Callable[[Item], bool], items: Sequence[Item]
) -> syntax.Evolve:
    return evolve(block, items=(*(each for each in block.items if not is_replaced(each)), *items))


def new_block(scope: Scope, block: syntax.Evolve, overrides: Overrides) -> syntax.Evolve:
    """With everything but the method, whose default depends on the rest."""
    if overrides.against and (given := listed(scope, "against", overrides.against, "a controller")):
        against = syntax.Listing("against", given)
        block = replacing(
            block, lambda item: getattr(item, "keyword", None) == "against", [against]
        )
        block = untested(block, given)
    if overrides.primitives:
        block = replacing(
            block,
            lambda item: isinstance(item, syntax.From),
            [sources(scope, overrides.primitives)],
        )
    if overrides.aim and (aim := value(scope, "--aim", overrides.aim)):
        line = syntax.Property(word("--aim", "aim"), aim)
        block = replacing(block, lambda item: syntax.word_of(item) == "aim", [line])
    return block


def untested(block: syntax.Evolve, opponents: Sequence[syntax.Expr]) -> syntax.Evolve:
    """Without these in `test against`, as the search is now to meet them."""
    items = [
        evolve(item, items=tuple(each for each in item.items if each not in opponents))
        if isinstance(item, syntax.Listing) and item.keyword == "test against"
        else item
        for item in block.items
    ]
    return evolve(block, items=tuple(item for item in items if getattr(item, "items", True)))


def sources(scope: Scope, text: str) -> syntax.From:
    """As it would follow `from`: `A, B`, `all` or `all except A, B`."""
    match text.split(maxsplit=2):
        case ["all"]:
            return syntax.From(True, ())
        case ["all", "except", rest]:
            everything, text = True, rest
        case _:
            everything = False
    items = listed(scope, "from", text, "a primitive")
    for each in syntax.of_type(items, syntax.Call):
        scope.error(each, errors.Needs("from", "a primitive's name, without arguments"))
    names = tuple(syntax.of_type(items, syntax.Name))
    return syntax.From(everything or not names, names, span=word("from", text).span)


def with_method(
    scope: Scope, block: syntax.Evolve, overrides: Overrides, default: str
) -> syntax.Evolve:
    if not (overrides.method or overrides.options):
        return block
    old = next((each for each in block.items if isinstance(each, syntax.Method)), None)
    name = overrides.method or (old.name.text if old else default)
    kept = old.options if old and old.name.text == name else ()
    options = [each for each in kept if each.name.text not in overrides.options]
    options += properties(scope, "option", overrides.options)
    method = syntax.Method(word("--method", name), tuple(options))
    return replacing(block, lambda item: item is old, [method])
