"""Checks `stat` and `var` declarations."""

from collections.abc import Mapping

from warlang.compiler.check import errors
from warlang.compiler.check.names import STAT_KINDS, NameKind, Symbol
from warlang.compiler.check.scope import OwnStat, Scope
from warlang.compiler.check.terms import constants
from warlang.compiler.limits import MAX_NUMBER, MAX_STATS
from warlang.grammar import syntax
from warlang.runtime.worlds.types import Number, Sort, Type
from warlang.runtime.worlds.vocabulary import Attribute, Change, Setting

# A `unit` block could not do without these words.
INDISPENSABLE = ("hp", "can", "makes")


def check_stats(scope: Scope) -> Mapping[str, OwnStat]:
    """The stats in their order, and then the variables."""
    symbols = [symbol for kind in STAT_KINDS for symbol in scope.names.by_kind[kind]]
    if len(symbols) > MAX_STATS:
        scope.error(symbols[MAX_STATS].name, errors.TooMany(MAX_STATS, "stats and variables"))
    found = {symbol.name.text: own_stat(scope, symbol) for symbol in symbols[:MAX_STATS]}
    return {name: stat for name, stat in found.items() if stat}


def own_stat(scope: Scope, symbol: Symbol) -> OwnStat | None:
    node, name = symbol.declaration, symbol.name.text
    assert isinstance(node, syntax.Stat)
    rules = scope.own_rules(node, f"`{node.kind}`")
    if rules is None:
        return None
    if name in INDISPENSABLE:
        scope.error(node.name, errors.BuiltInName(name))
    elif any(each.name == name for each in scope.world.stats):
        scope.error(node.name, errors.HidesBuiltIn(name, symbol.kind))
    term = constants.evaluate(scope, node.value)
    if not (isinstance(term.type, Number) or term.type in (Sort.BOOL, Sort.INVALID)):
        scope.error(node.value, errors.UnfitStat(symbol.kind, term.type))
        return None
    default = constants.number_for(scope, node.value, term, setting_for(name, term.type))
    if default is None:
        return None
    is_variable = symbol.kind is NameKind.VARIABLE
    template = rules.variable_code if is_variable else rules.stat_code
    code = template.format(unit="{unit}", index=symbol.index)
    code = f"({code} != 0)" if term.type is Sort.BOOL else code
    changed_by = Change.EFFECT if is_variable else Change.NOTHING
    attribute = Attribute(name, term.type, code, f"The file's own {symbol.kind}.", changed_by)
    return OwnStat(attribute, symbol.index if is_variable else None, default)


def setting_of(stat: OwnStat) -> Setting:
    """How a `unit` block may state it."""
    return setting_for(stat.attribute.name, stat.attribute.type, stat.attribute.doc)


def setting_for(name: str, type: Type, doc: str = "") -> Setting:
    return Setting(name, type, doc, -MAX_NUMBER, MAX_NUMBER, whole=False)
