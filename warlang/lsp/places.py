"""The names that have a meaning at a place in a declaration."""

from warlang.compiler.check.context import Context
from warlang.compiler.check.control import CLIP, LEARN_SETTINGS
from warlang.compiler.check.imports import library_paths
from warlang.compiler.check.names import CONTROLLER_KINDS, PRIMITIVE_KINDS
from warlang.compiler.check.planning import ITEMS, RULE_NODES, TREE_NODES
from warlang.compiler.genetics.methods import METHODS
from warlang.grammar import syntax
from warlang.grammar.words import KEYWORDS
from warlang.lsp import entries
from warlang.lsp.cursor import Path
from warlang.lsp.entries import Entry, of_kinds, words
from warlang.runtime.worlds.registry import WORLDS
from warlang.runtime.worlds.setup import Clash
from warlang.runtime.worlds.types import UNIT_SORTS, Sort


def named_only(context: Context, path: Path) -> list[Entry] | None:
    """The choices where only a name can stand. None where an expression can."""
    *holders, parent, name = path
    root = path[0]
    if isinstance(parent, syntax.Call) and parent.function is name and len(path) > 2:
        # A controller with arguments stands wherever its name can.
        parent, name = holders[-1], parent
    match parent:
        case syntax.Broken():
            return [entries.declared(symbol) for symbol in context.symbols.values()]
        case syntax.Use():
            return words("module", library_paths())
        case syntax.World():
            return words("module", WORLDS)
        case syntax.Clash():
            return words("setting", (policy.name.lower() for policy in Clash))
        case syntax.Attribute() if parent.name is name:
            return [entries.attribute(each) for each in context.world.attributes]
        case syntax.Is() if parent.type is name:
            return of_kinds(context, "unit type", "role")
        case syntax.Property():
            return _in_property(context, holders[-1], parent, name)
        case syntax.Parameter() if parent.type is name:
            sorts = (Sort.BOOL, *UNIT_SORTS, *context.world.declared_sorts)
            types = [sort.value for sort in sorts] + ["cell"] * context.world.has_map
            return words("type", types) + of_kinds(context, "constant")
        case syntax.Primitive() if parent.result is name:
            return words("type", (sort.value for sort in UNIT_SORTS))
        case syntax.Place() | syntax.Control():
            return _in_side(context, parent, name)
        case syntax.Win() | syntax.Learn() | syntax.Evolve() if parent.side is name:
            return of_kinds(context, "side")
        case syntax.Alias() if parent.controller is name:
            return of_kinds(context, "rule base" if parent.kind == "rules" else "tree")
        case syntax.Evolve() | syntax.From() | syntax.Listing() | syntax.Method():
            assert isinstance(root, syntax.Evolve)
            return _in_evolve(context, root, parent, name)
    is_new = getattr(parent, "name", None) is name or isinstance(parent, syntax.Messages)
    return [] if is_new else None


def _in_property(
    context: Context, owner: syntax.Syntax, node: syntax.Property, name: syntax.Syntax
) -> list[Entry] | None:
    method = METHODS.get(owner.name.text) if isinstance(owner, syntax.Method) else None
    options = method.options if method else ()
    if node.name is not name:
        choices = [each.words for each in options if each.name == node.name.text and each.words]
        return words("setting", choices[0]) if choices else None
    match owner:
        case syntax.Unit():
            return entries.settings(context.world.stats)
        case syntax.Place():
            return entries.settings(context.world.place_options)
        case syntax.Learn():
            return words("setting", ["reward"]) + entries.settings([*LEARN_SETTINGS.values(), CLIP])
        case syntax.Evolve():
            return words("setting", (item for item in ITEMS if item not in KEYWORDS))
    return entries.settings(options)


def _in_side(
    context: Context, node: syntax.Place | syntax.Control, name: syntax.Syntax
) -> list[Entry] | None:
    if isinstance(node, syntax.Control):
        groups = of_kinds(context, "role", "unit type")
        if node.group is name:
            return groups
        if node.learning:
            return of_kinds(context, "rule base")
        return of_kinds(context, *CONTROLLER_KINDS) + ([] if node.group else groups)
    if node.type is name:
        return of_kinds(context, "unit type")
    if node.role is name:
        return of_kinds(context, "role")
    return of_kinds(context, "region") if node.where is name and node.how == "in" else None


def _in_evolve(
    context: Context, block: syntax.Evolve, parent: syntax.Syntax, name: syntax.Syntax
) -> list[Entry]:
    is_rules = block.kind == "rules"
    match parent:
        case syntax.From(_, names):
            listed = {each.text for each in names if each is not name}
            return [each for each in of_kinds(context, *PRIMITIVE_KINDS) if each.name not in listed]
        case syntax.Listing("nodes"):
            return words("keyword", RULE_NODES if is_rules else TREE_NODES)
        case syntax.Listing("start"):
            return of_kinds(context, "rule base" if is_rules else "tree")
        case syntax.Listing("against"):
            return of_kinds(context, *CONTROLLER_KINDS) + words("value", ["self"])
        case syntax.Listing():
            return of_kinds(context, *CONTROLLER_KINDS)
        case syntax.Method():
            kind = "rules" if is_rules else "tree"
            return words("setting", (word for word in METHODS if kind in METHODS[word].evolves))
    if block.per is name:
        return words("keyword", ("type", "role"))
    return of_kinds(context, "role", "unit type")
