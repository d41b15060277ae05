"""Checks `unit` declarations."""

from collections.abc import Sequence

from attrs import evolve

from warlang.compiler.check import errors
from warlang.compiler.check.files.library import is_users
from warlang.compiler.check.names import STAT_KINDS, NameKind, Names
from warlang.compiler.check.scope import Scope
from warlang.compiler.check.terms import constants
from warlang.compiler.check.world.stats import setting_of
from warlang.grammar import syntax
from warlang.runtime.worlds.setup import UnitType
from warlang.runtime.worlds.types import Sort
from warlang.runtime.worlds.vocabulary import Setting

Types = Sequence[UnitType | None]  # by index; None for one with a mistake

PRODUCT_STATS = ("cost", "made_in")


def check_types(scope: Scope) -> Types:
    """With nothing to harvest or spend, no type can harvest or make, and so no building decides."""
    nodes = scope.names.declared(NameKind.UNIT_TYPE, syntax.Unit)
    types = [unit_type(scope, node) for node in nodes]
    has_means = has_means_of_paying(scope.names)
    for index, node in enumerate(nodes):
        listing, type = listed(scope, node, "makes"), types[index]
        if listing and (has_means or is_users(listing)):
            products = products_of(scope, listing, types)
            type = type and evolve(type, makes=products)
            if not has_means and products and scope.names.all(syntax.Side):
                scope.error(listing, errors.NothingToSpend())
        if type and not has_means:
            stats = {name: value for name, value in type.stats.items() if name != "harvest"}
            type = evolve(type, stats=stats, makes=())
        types[index] = type
    return types


def listed(scope: Scope, node: syntax.Unit, keyword: str) -> syntax.Listing | None:
    lists = syntax.of_type(node.stats, syntax.Listing)
    return scope.only([each for each in lists if each.keyword == keyword], f"`{keyword}`")


def has_means_of_paying(names: Names) -> bool:
    properties = [
        each
        for side in names.all(syntax.Side)
        for item in side.items
        for each in (item.options if isinstance(item, syntax.Place) else [item])
        if isinstance(each, syntax.Property)
    ]
    return bool(names.all(syntax.Resources)) or any(
        each.name.text in ("stock", "load") for each in properties
    )


def unit_type(scope: Scope, node: syntax.Unit) -> UnitType | None:
    settings = {each.name: each for each in scope.world.stats}
    properties = syntax.of_type(node.stats, syntax.Property)
    own = own_values(scope, [each for each in properties if scope.is_own_stat(each.name)])
    abilities = abilities_of(scope, listed(scope, node, "can"))
    properties = [each for each in properties if not scope.is_own_stat(each.name)]
    stated = scope.properties(properties, "stat", list(dict.fromkeys([*settings, *scope.stats])))
    found = [stat_values(scope, given, settings[name]) for name, given in stated.items()]
    if None in found or len(found) < len(properties) or own is None or abilities is None:
        return None
    stats = {name: value for each in found if each for name, value in each.items()}
    if reason := scope.world.type_problem(stats):
        scope.error(node.name, errors.IncompleteType(node.name.text, reason))
        return None
    own |= {n: bool(own[n]) for n in own if scope.stats[n].attribute.type is Sort.BOOL}
    own_stats, variables = (
        tuple(own[name] for name in scope.names.texts(kind) if name in own) for kind in STAT_KINDS
    )
    return UnitType(node.name.text, stats, (), abilities, own_stats, variables)


def own_values(scope: Scope, properties: Sequence[syntax.Property]) -> dict[str, float] | None:
    """A value for each `stat` and `var` of the file."""
    sound = [each for each in properties if each.name.text in scope.stats]
    settings = {each.name.text: setting_of(scope.stats[each.name.text]) for each in sound}
    stated = constants.setting_values(scope, sound, "stat", settings.values())
    if stated is None or len(sound) < len(properties):
        return None
    return {name: stat.default for name, stat in scope.stats.items()} | stated


def abilities_of(scope: Scope, listing: syntax.Listing | None) -> tuple[int, ...] | None:
    names = syntax.of_type(listing.items, syntax.Name) if listing else []
    found: dict[int, None] = {}
    for name in names:
        if (symbol := scope.find(name, NameKind.ABILITY)) and symbol.index in found:
            scope.error(name, errors.GivenTwice(f"`{name.text}`"))
        elif symbol:
            found[symbol.index] = None
    return tuple(found) if len(found) == len(names) else None


def stat_values(scope: Scope, node: syntax.Expr, setting: Setting) -> dict[str, float] | None:
    if not (setting.upper and isinstance(node, syntax.Range)):
        value = constants.varying_value(scope, node, setting)
        return None if value is None else {setting.name: value}
    ends = constants.varying_bounds(scope, node, evolve(setting, lowest=0))
    if ends is None or constants.varying_value(scope, node.high, setting) is None:
        return None
    low, high = ends
    return {setting.name: low} | ({setting.upper: high} if high != low else {})


def products_of(scope: Scope, listing: syntax.Listing, types: Types) -> tuple[int, ...]:
    if not scope.world.has_economy:
        scope.error(listing, errors.NotInWorld(scope.world.name, "economy"))
        return ()
    products: list[int] = []
    for name in syntax.of_type(listing.items, syntax.Name):
        symbol = scope.find(name, NameKind.UNIT_TYPE)
        if symbol is None or (product := types[symbol.index]) is None:
            continue
        if missing := [stat for stat in PRODUCT_STATS if stat not in product.stats]:
            # The library's Base makes a file's own Worker, and only the file can be mended.
            scope.error(
                name if is_users(name) else symbol.name, errors.Unmakeable(name.text, missing)
            )
        elif symbol.index in products:
            scope.error(name, errors.GivenTwice(f"`{name.text}`"))
        else:
            products.append(symbol.index)
    return tuple(products)
