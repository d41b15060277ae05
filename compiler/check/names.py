"""What each declared name stands for. A scenario and its imports share one set of names."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cache

from attrs import frozen

from warlang.compiler.check.files.library import (
    is_users,
    library_module,
    library_paths,
    world_of_library,
)
from warlang.grammar import syntax
from warlang.grammar.syntax import Item
from warlang.grammar.words import QUERIES
from warlang.runtime.worlds.setup import CIVILIAN

VALUE_WORDS = ("me", "enemies", "allies", "elapsed", "limit")


class NameKind(StrEnum):
    """Each is spelt as a message calls it."""

    CONSTANT = "constant"
    UNIT_TYPE = "unit type"
    POINT = "point"
    REGION = "region"
    MESSAGE = "message"
    CONDITION = "condition"
    TARGET = "target"
    ACTION = "action"
    VALUE = "value"
    ABILITY = "ability"
    STAT = "stat"
    VARIABLE = "variable"
    TREE = "tree"
    RULE_BASE = "rule base"
    SIDE = "side"
    ROLE = "role"
    BROKEN = "broken"  # its declaration has a syntax error

    @property
    def keyword(self) -> str:
        """The word that declares a name of this kind."""
        return KEYWORDS.get(self, self.value)


KEYWORDS = {
    NameKind.CONSTANT: "let",
    NameKind.UNIT_TYPE: "unit",
    NameKind.VARIABLE: "var",
    NameKind.RULE_BASE: "rules",
    NameKind.ROLE: "as",
}
CONTROLLER_KINDS = (NameKind.TREE, NameKind.RULE_BASE)
PRIMITIVE_KINDS = (NameKind.CONDITION, NameKind.TARGET, NameKind.ACTION, NameKind.ABILITY)
STAT_KINDS = (NameKind.STAT, NameKind.VARIABLE)
DEFINED_KINDS = (*PRIMITIVE_KINDS, NameKind.VALUE)  # each has a `Definition`
CALLABLE_KINDS = (*DEFINED_KINDS, *CONTROLLER_KINDS)


@frozen(eq=False)
class Symbol:
    name: syntax.Name
    kind: NameKind
    declaration: syntax.Declaration
    index: int  # among those of its kind


@frozen
class Names:
    declarations: Sequence[syntax.Declaration]
    symbols: Mapping[str, Symbol]
    by_kind: Mapping[NameKind, Sequence[Symbol]]
    # The built-in words that a file may hide with its own names. The library still means these.
    functions: frozenset[str]
    attributes: frozenset[str]
    is_complete: bool  # False if a missing name may be in some text that could not be read

    def all(self, type: type[Item]) -> list[Item]:
        return syntax.of_type(self.declarations, type)

    def declared(self, kind: NameKind, type: type[Item]) -> list[Item]:
        """The declarations that own their names, and so not the duplicates."""
        return syntax.of_type((symbol.declaration for symbol in self.by_kind[kind]), type)

    def forces(self) -> list[tuple[int, syntax.Side | syntax.Neutral]]:
        """The blocks that place units and control them, each with the `side` of those."""
        sides = enumerate(self.declared(NameKind.SIDE, syntax.Side))
        return [*sides, *((CIVILIAN, each) for each in self.all(syntax.Neutral)[:1])]

    def texts(self, *kinds: NameKind) -> tuple[str, ...]:
        return tuple(symbol.name.text for kind in kinds for symbol in self.by_kind[kind])

    def may_be_lost(self, keyword: str) -> bool:
        """Whether a declaration of this kind may have been lost to a syntax error."""
        return not self.is_complete or any(
            each.keyword == keyword for each in self.all(syntax.Broken)
        )

    def callee(self, name: syntax.Name) -> Symbol | None:
        """What a call of this name is to, unless that is built in or unknown."""
        symbol = self.symbols.get(name.text)
        if name.text not in self.functions:
            return symbol
        hides = symbol and symbol.kind in (*CALLABLE_KINDS, NameKind.BROKEN) and is_users(name)
        return symbol if hides else None

    def meaning(self, name: syntax.Name, is_called: bool) -> Symbol | None:
        if is_called:
            return self.callee(name)
        is_built_in = name.text in self.attributes and not is_users(name)
        return None if is_built_in else self.symbols.get(name.text)

    def references(self, root: syntax.Syntax) -> Iterator[tuple[syntax.Name, Symbol]]:
        for name, is_called in mentions(root):
            if symbol := self.meaning(name, is_called):
                yield name, symbol


def declared_names(declaration: syntax.Declaration) -> Iterator[tuple[syntax.Name, NameKind]]:
    """Each name that a declaration introduces, with its kind."""
    match declaration:
        case syntax.Let(name):
            yield name, NameKind.CONSTANT
        case syntax.Unit(name):
            yield name, NameKind.UNIT_TYPE
        case syntax.Point(name):
            yield name, NameKind.POINT
        case syntax.Region(name):
            yield name, NameKind.REGION
        case syntax.Messages(names):
            yield from ((name, NameKind.MESSAGE) for name in names)
        case syntax.Primitive(kind, name):
            yield name, NameKind(kind)
        case syntax.Ability(name):
            yield name, NameKind.ABILITY
        case syntax.Stat(kind, name):
            yield name, NameKind.STAT if kind == "stat" else NameKind.VARIABLE
        case syntax.Rules(name) | syntax.Alias("rules", name):
            yield name, NameKind.RULE_BASE
        case syntax.Tree(name) | syntax.Alias(_, name):
            yield name, NameKind.TREE
        case syntax.Side(items=items) | syntax.Neutral(items):
            if isinstance(declaration, syntax.Side):
                yield declaration.name, NameKind.SIDE
            roles = [place.role for place in syntax.of_type(items, syntax.Place)]
            yield from ((role, NameKind.ROLE) for role in roles if role)
        case syntax.Borrow():
            # Linking puts the controller in its place, so one that is left has failed.
            yield declaration.new_name, NameKind.BROKEN
        case syntax.Broken(_, syntax.Name() as name):
            yield name, NameKind.BROKEN


def mentions(root: syntax.Syntax) -> Iterator[tuple[syntax.Name, bool]]:
    """The names within `root` that may refer to a declaration, and whether each is called."""
    pending = [(root, frozenset(each.name.text for each in getattr(root, "parameters", ())))]
    while pending:
        node, hidden = pending.pop()
        if (members := set_in(node)) and (candidate := syntax.candidate_name(members)):
            hidden |= {candidate.text}
        match node:
            case syntax.Name(text):
                if text not in hidden:
                    yield node, False
            case syntax.Messages() | syntax.Borrow() | syntax.Parameter(_, syntax.Name()):
                pass
            case syntax.Listing("blocks"):
                pass
            # A parameter hides a declaration neither in a type nor where it is called.
            case syntax.Parameter(_, values):
                yield from mentions(values)
            case syntax.Call(function, arguments):
                yield function, True
                pending += [(each, hidden) for each in reversed(arguments)]
            case _:
                # These are labels: of a declaration, property, rule or attribute, and of a type.
                name = getattr(node, "name", None)
                result = node.result if isinstance(node, syntax.Primitive) else None
                inner = []
                for child in syntax.children(node):
                    if child is not name and child is not result:
                        inner.append((child, hidden))
                    if local := local_after(node, child):
                        hidden |= {local.name.text}
                pending += reversed(inner)


def set_in(node: syntax.Syntax) -> syntax.Expr | None:
    """The part of a `where` or of a query that stands where its set would."""
    match node:
        case syntax.Where(members):
            return members
        case syntax.Call(function, (members, *_)) if function.text in QUERIES:
            return members
    return None


def local_after(parent: syntax.Syntax, child: syntax.Syntax) -> syntax.Let | syntax.For | None:
    """What gives a new name to the parts of a block that follow `child`."""
    if isinstance(parent, syntax.For):
        return parent if child is parent.members else None
    return child if isinstance(child, syntax.Let) else None


@cache
def library_names(world: str) -> dict[str, str]:
    """For each name in a world's modules, the first module that declares it."""
    return {
        name.text: library
        for library in reversed(library_paths())
        if world_of_library(library) == world
        for declaration in library_module(library).declarations
        for name, _ in declared_names(declaration)
    }
