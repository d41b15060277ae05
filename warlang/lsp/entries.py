"""What an editor shows about a name: in a list of completions, or under the pointer."""

from collections.abc import Iterable, Iterator

from attrs import evolve, frozen

from warlang.compiler.check.names import STAT_KINDS, NameKind, Symbol
from warlang.compiler.check.scope import Scope
from warlang.compiler.check.terms.builtins import BUILTINS
from warlang.compiler.methods import Option
from warlang.compiler.wording import describe
from warlang.grammar import syntax
from warlang.grammar.layout import comment_on
from warlang.grammar.printer import print_declaration, print_expression
from warlang.grammar.source import Span
from warlang.runtime.worlds.vocabulary import Action, Attribute, Function, Setting

MAX_LINES_SHOWN = 20

# For each kind of name, the protocol's kind of completion or of symbol.
ICONS = {
    **dict.fromkeys(("condition", "target", "action", "ability", "function"), "Function"),
    **dict.fromkeys(("constant", "point", "region", "message"), "Constant"),
    **dict.fromkeys(("tree", "rule base"), "Class"),
    **dict.fromkeys(("attribute", "stat", "setting"), "Property"),
    **dict.fromkeys(("unit type", "type"), "Struct"),
    **dict.fromkeys(("module", "side"), "Module"),
    **dict.fromkeys(("value", "variable"), "Variable"),
    "keyword": "Keyword",
    "rule": "Method",
    "role": "Field",
}
VALUE_DOCS = {
    "me": "The deciding unit.",
    "enemies": "The set of enemies that `me` knows of.",
    "allies": "The set of the other units on the side of `me`.",
    "resources": "The set of resources that `me` knows of.",
    "neutrals": "The set of the `neutral` block's units that `me` knows of.",
    "elapsed": "The time since the game began.",
    "limit": "The time at which the game ends.",
    "size": "The number of nodes in the evolved controller.",
}


@frozen
class Entry:
    """A name that is built in has `code` and `doc`. A declared one has a `symbol` instead."""

    name: str
    kind: str
    code: str = ""
    doc: str = ""
    symbol: Symbol | None = None
    declared_at: Span | None = None


def markdown(entry: Entry) -> str:
    code, doc = entry.code, entry.doc
    if entry.symbol:
        declaration = entry.symbol.declaration
        lines = print_declaration(declaration).rstrip().split("\n")
        code = "\n".join(lines[:MAX_LINES_SHOWN] + ["  ..."] * (len(lines) > MAX_LINES_SHOWN))
        span = declaration.span
        first_line = evolve(span, end=span.start + len(span.text.partition("\n")[0]))
        doc = _escaped(" ".join(map(str.strip, comment_on(first_line))))
    # No text can close a fence that is longer than all its backticks together.
    fence = "`" * (3 + code.count("`"))
    return "\n\n".join(filter(None, [code and f"{fence}war\n{code}\n{fence}", doc]))


def _escaped(text: str) -> str:
    """A comment may hold `code`, but neither a link, an image nor HTML."""
    parts = text.split("`")
    for index, part in enumerate(parts):
        if index % 2 == 0 or len(parts) % 2 == 0 or "``" in text:
            parts[index] = part.translate({ord(each): f"\\{each}" for each in "\\<[*_#"})
    return "`".join(parts)


def declared(symbol: Symbol) -> Entry:
    return Entry(symbol.name.text, symbol.kind, symbol=symbol, declared_at=symbol.name.span)


def of_kinds(scope: Scope, *kinds: NameKind) -> list[Entry]:
    return [declared(symbol) for kind in kinds for symbol in scope.names.by_kind[kind]]


def parameter(node: syntax.Parameter) -> Entry:
    code = f"{node.name.text}: {print_expression(node.type)}"
    return Entry(node.name.text, "parameter", code, declared_at=node.name.span)


def attribute(known: Attribute) -> Entry:
    return Entry(known.name, "attribute", known.name, f"{known.doc} It is {describe(known.type)}.")


def attributes(scope: Scope) -> list[Entry]:
    built_in = [attribute(each) for each in scope.world.attributes if each.name not in scope.stats]
    return of_kinds(scope, *STAT_KINDS) + built_in


def local(node: syntax.Let | syntax.For | syntax.In) -> Entry:
    if isinstance(node, syntax.In):
        assert isinstance(node.subject, syntax.Name)
        name = node.subject
        return Entry(name.text, "parameter", print_expression(node), declared_at=name.span)
    if isinstance(node, syntax.Let):
        code = print_declaration(node)
    else:
        code = f"for {node.name.text} in {print_expression(node.members)}"
    return Entry(node.name.text, "parameter", code, declared_at=node.name.span)


def settings(known: Iterable[Setting | Option]) -> list[Entry]:
    return [Entry(each.name, "setting", each.name, sentence(each.doc)) for each in known]


def words(kind: str, names: Iterable[str]) -> list[Entry]:
    return [Entry(name, kind) for name in names]


def world_functions(scope: Scope) -> list[Function | Action]:
    return [*scope.world.functions, *scope.world.actions]


def functions(scope: Scope) -> Iterator[Entry]:
    for name, builtin in BUILTINS.items():
        yield Entry(name, "function", builtin.usage, sentence(builtin.doc))
    offered = world_functions(scope)
    for name in dict.fromkeys(each.name for each in offered):
        forms = [each for each in offered if each.name == name]
        usages = [f"{name}({', '.join(each.parameters)})" for each in forms]
        docs = " ".join(each.doc for each in forms)
        yield Entry(name, "function", "\n".join(dict.fromkeys(usages)), docs)


def sentence(doc: str) -> str:
    return doc and f"{doc[0].upper()}{doc[1:].removesuffix('.')}."
