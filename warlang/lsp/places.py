"""The names that have a meaning at a place in a declaration."""

from warlang.compiler.check.control.assignments import CLIP, LEARN_SETTINGS
from warlang.compiler.check.control.planning import (
    GROUPINGS,
    ITEMS,
    RULE_NODES,
    TREE_NODES,
    evolves,
)
from warlang.compiler.check.files.library import library_paths
from warlang.compiler.check.names import CONTROLLER_KINDS, PRIMITIVE_KINDS, STAT_KINDS, NameKind
from warlang.compiler.check.scope import Scope
from warlang.compiler.check.terms.parameters import type_words
from warlang.compiler.check.world.abilities import ABILITY_SETTINGS
from warlang.compiler.check.world.effects import VICTIMS
from warlang.compiler.check.world.referee import POLICIES
from warlang.compiler.check.world.terrains import OBSTACLES, SLOWS
from warlang.compiler.methods import METHODS
from warlang.grammar import syntax
from warlang.grammar.words import EVENTS, KEYWORDS
from warlang.lsp import entries
from warlang.lsp.cursor import Path
from warlang.lsp.entries import Entry, of_kinds, words
from warlang.runtime.worlds.registry import WORLDS
from warlang.runtime.worlds.types import UNIT_SORTS


def named_only(scope: Scope, path: Path) -> list[Entry] | None:
    """The choices where only a name can stand. None where an expression can."""
    *holders, parent, name = path
    root = path[0]
    if isinstance(parent, syntax.Call) and parent.function is name and len(path) > 2:
        # A controller with arguments stands wherever its name can.
        parent, name = holders[-1], parent
    match parent:
        case syntax.Broken():
            return [entries.declared(symbol) for symbol in scope.names.symbols.values()]
        case syntax.Use():
            return words("module", library_paths())
        case syntax.Borrow():
            return []
        case syntax.World():
            return words("module", WORLDS)
        case syntax.Policy(keyword):
            return words("setting", POLICIES[keyword])
        case syntax.Attribute() if parent.name is name:
            return entries.attributes(scope)
        case syntax.Is() if parent.type is name:
            return of_kinds(scope, NameKind.UNIT_TYPE, NameKind.ROLE)
        case syntax.Listing("makes"):
            return of_kinds(scope, NameKind.UNIT_TYPE)
        case syntax.Listing("can"):
            return of_kinds(scope, NameKind.ABILITY)
        case syntax.Listing("blocks"):
            return words("setting", OBSTACLES)
        case syntax.Trigger() if parent.name is name:
            return words("setting", EVENTS)
        case syntax.Parameter() if isinstance(root, syntax.Trigger) and parent.type is name:
            return words("type", VICTIMS)
        case syntax.Property():
            return _in_property(scope, holders[-1], parent, name)
        case syntax.Parameter() if parent.type is name:
            return words("type", type_words(scope.world)) + of_kinds(scope, NameKind.CONSTANT)
        case syntax.Primitive() if parent.result is name:
            return words("type", (sort.value for sort in UNIT_SORTS))
        case syntax.Place() | syntax.Control() | syntax.Reflex():
            return _in_side(scope, parent, name)
        case syntax.Win() | syntax.Learn() | syntax.Evolve() if parent.side is name:
            return of_kinds(scope, NameKind.SIDE)
        case syntax.Alias() if parent.controller is name:
            return of_kinds(scope, NameKind.RULE_BASE if parent.kind == "rules" else NameKind.TREE)
        case syntax.Evolve() | syntax.From() | syntax.Listing() | syntax.Method():
            assert isinstance(root, syntax.Evolve)
            return _in_evolve(scope, root, parent, name)
    is_new = getattr(parent, "name", None) is name or isinstance(parent, syntax.Messages)
    return [] if is_new else None


def _in_property(
    scope: Scope, owner: syntax.Syntax, node: syntax.Property, name: syntax.Syntax
) -> list[Entry] | None:
    method = METHODS.get(owner.name.text) if isinstance(owner, syntax.Method) else None
    options = method.options if method else ()
    if node.name is not name:
        choices = [each.words for each in options if each.name == node.name.text and each.words]
        return words("setting", choices[0]) if choices else None
    match owner:
        case syntax.Unit():
            built_in = [each for each in scope.world.stats if each.name not in scope.stats]
            return of_kinds(scope, *STAT_KINDS) + entries.settings(built_in)
        case syntax.Terrain():
            return entries.settings([SLOWS])
        case syntax.Ability() | syntax.Trigger():
            return entries.settings(ABILITY_SETTINGS)
        case syntax.Place():
            return entries.settings(scope.world.place_options)
        case syntax.Learn():
            return words("setting", ["reward"]) + entries.settings([*LEARN_SETTINGS.values(), CLIP])
        case syntax.Evolve():
            return words("setting", (item for item in ITEMS if item not in KEYWORDS))
    return entries.settings(options)


def _in_side(
    scope: Scope, node: syntax.Place | syntax.Control | syntax.Reflex, name: syntax.Syntax
) -> list[Entry] | None:
    if not isinstance(node, syntax.Place):
        groups = of_kinds(scope, NameKind.ROLE, NameKind.UNIT_TYPE)
        if node.group is name:
            return groups
        if isinstance(node, syntax.Control) and node.learning:
            return of_kinds(scope, NameKind.RULE_BASE)
        return of_kinds(scope, *CONTROLLER_KINDS) + ([] if node.group else groups)
    if node.type is name:
        return of_kinds(scope, NameKind.UNIT_TYPE)
    if node.role is name:
        return of_kinds(scope, NameKind.ROLE)
    return of_kinds(scope, NameKind.REGION) if node.where is name and node.how == "in" else None


def _in_evolve(
    scope: Scope, block: syntax.Evolve, parent: syntax.Syntax, name: syntax.Syntax
) -> list[Entry]:
    is_rules = block.kind == "rules"
    match parent:
        case syntax.From(_, names):
            listed = {each.text for each in names if each is not name}
            return [each for each in of_kinds(scope, *PRIMITIVE_KINDS) if each.name not in listed]
        case syntax.Listing("nodes"):
            return words("keyword", RULE_NODES if is_rules else TREE_NODES)
        case syntax.Listing("choose"):
            return of_kinds(scope, NameKind.CONSTANT)
        case syntax.Listing("start"):
            return of_kinds(scope, NameKind.RULE_BASE if is_rules else NameKind.TREE)
        case syntax.Listing("against"):
            return of_kinds(scope, *CONTROLLER_KINDS) + words("value", ["self"])
        case syntax.Listing():
            return of_kinds(scope, *CONTROLLER_KINDS)
        case syntax.Method():
            kind = evolves(block)
            return words("setting", (word for word in METHODS if kind in METHODS[word].evolves))
    if block.per is name:
        return words("keyword", GROUPINGS)
    return of_kinds(scope, NameKind.ROLE, NameKind.UNIT_TYPE)
