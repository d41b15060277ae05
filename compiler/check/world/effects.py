"""Checks what abilities, `on strike` and `every` do. A statement with a mistake is left out."""

from collections.abc import Iterable, Mapping
from functools import partial, reduce
from typing import assert_never

from attrs import evolve

from warlang.compiler.check import errors
from warlang.compiler.check.names import NameKind
from warlang.compiler.check.scope import Scope, Viewer
from warlang.compiler.check.terms import operators
from warlang.compiler.check.terms.builtins import as_set
from warlang.compiler.check.terms.constants import varying_whole
from warlang.compiler.limits import MAX_EFFECT_DEPTH, MAX_TIME
from warlang.compiler.statements import Assign, Bind, Branch, Effect, Loop, Statement
from warlang.compiler.terms import INVALID, Constant, Local, Operation, Read, Term, draws, reads
from warlang.compiler.wording import base_unit
from warlang.grammar import syntax
from warlang.grammar.limits import MAX_EXPRESSION_NODES
from warlang.grammar.words import EVENTS
from warlang.runtime.worlds.setup import FIRST_TIMER, STRIKE_EFFECT, STRIKE_NEEDS
from warlang.runtime.worlds.types import PLAIN, TICKS, Group, Sort

VICTIMS = [Sort.UNIT.value, Sort.ENEMY.value]
# These ask whether a strike can be made, or search for a path themselves.
UNFIT_NEEDS = {
    "in_range",
    "reachable",
    "steps",
    "steps_between",
    "next_step",
    "barrier",
    "nearest_unexplored",
}


def check_effects(scope: Scope) -> Mapping[int, Effect]:
    """By the number of the ability, or under STRIKE_EFFECT."""
    effects = {}
    for number, node in enumerate(scope.names.declared(NameKind.ABILITY, syntax.Ability)):
        if definition := scope.primitives.get(node.name.text):
            aims = [each.type for each in definition.parameters]
            effects[number] = effect_of(scope, node, Local(aims[0] if aims else Sort.ALLY))
    triggers = [
        node
        for node in scope.names.all(syntax.Trigger)
        if scope.own_rules(node.name, "`on strike`") and scope.choose(node.name, "event", EVENTS)
    ]
    if trigger := scope.only(triggers, "`on strike`"):
        effects |= strike_of(scope, trigger)
    for index, timer in enumerate(scope.names.all(syntax.Timer)):
        if scope.own_rules(timer.period, "`every`"):
            body = block(scope.seen_by(Viewer.UNIT), timer.items, 0)
            effects[FIRST_TIMER - index] = Effect(Local(Sort.ALLY), body)
    return effects


def periods_of(scope: Scope) -> tuple[float, ...]:
    timers = scope.names.all(syntax.Timer) if scope.world.own_rules else []
    periods = (varying_whole(scope, each.period, "every", 1, MAX_TIME, TICKS) for each in timers)
    return tuple(each or 1 for each in periods)


def strike_needs(node: syntax.Trigger) -> list[syntax.Expr]:
    return [each.value for each in syntax.of_type(node.items, syntax.Property)]


def need_of(scope: Scope, node: syntax.Expr) -> Term:
    """It is asked of many cells while a path is searched for, and `in_range` asks it too."""
    term = operators.typed(scope, node, Sort.BOOL, "`needs`")
    if draws(term):
        return scope.invalid(node, errors.UnfitNeed("chance"))
    if unfit := sorted(reads([term]) & UNFIT_NEEDS):
        return scope.invalid(node, errors.UnfitNeed(unfit[0]))
    return term


def strike_of(scope: Scope, node: syntax.Trigger) -> dict[int, Effect]:
    """A strike hits whoever is in its cell by then, so `(who: enemy)` adds a test of the side."""
    victim = node.parameters[0]
    assert isinstance(victim.type, syntax.Name)
    if not (scope.is_free(victim.name) and scope.choose(victim.type, "victim", VICTIMS)):
        return {}
    effect = effect_of(scope, node, Local(Sort(victim.type.text)))
    if effect.target.type is Sort.ENEMY:
        is_enemy = Operation(Sort.BOOL, "is_enemy", (effect.target,))
        effect = evolve(effect, body=(Branch(is_enemy, effect.body, ()),))
    if not (written := strike_needs(node)):
        return {STRIKE_EFFECT: effect}
    scope = scope.seen_by(Viewer.UNIT, {victim.name.text: effect.target})
    needs = [need_of(scope, each) for each in written]
    answer = reduce(partial(operators.operation, Sort.BOOL, "and"), needs)
    found = {STRIKE_NEEDS: Effect(effect.target, (), answer)}
    # With nothing but `needs`, a strike does its damage as usual.
    return found if len(needs) == len(node.items) else found | {STRIKE_EFFECT: effect}


def effect_of(scope: Scope, node: syntax.Ability | syntax.Trigger, target: Local) -> Effect:
    scope = scope.seen_by(Viewer.UNIT, {each.name.text: target for each in node.parameters})
    items = [each for each in node.items if not isinstance(each, syntax.Property)]
    return Effect(target, block(scope, items, 0))


def block(scope: Scope, nodes: Iterable[syntax.Effect], depth: int) -> tuple[Statement, ...]:
    statements: list[Statement | None] = []
    for node in nodes:
        scope.tally.nodes += 1
        if scope.tally.nodes > MAX_EXPRESSION_NODES or depth > MAX_EFFECT_DEPTH:
            if not scope.tally.is_reported:
                scope.error(node, errors.EffectTooLarge(MAX_EFFECT_DEPTH))
            scope.tally.is_reported = True
            break
        match node:
            case syntax.Assignment():
                statements.append(assignment(scope, node))
            case syntax.If(test, when_true, when_false):
                condition = operators.typed(scope, test, Sort.BOOL, "`if`")
                first = block(scope, when_true.items, depth + 1)
                second = block(scope, when_false.items, depth + 1) if when_false else ()
                statements.append(Branch(condition, first, second))
            case syntax.For():
                statements.append(loop(scope, node, depth))
            case syntax.Let(name, given):
                term = local_value(scope, given)
                if term is not INVALID and not isinstance(term, Constant):
                    statements.append(bind := Bind(Local(term.type), term))
                    term = bind.local
                scope = scope.with_local(name, term)
            case _:
                assert_never(node)
    return tuple(each for each in statements if each)


def local_value(scope: Scope, node: syntax.Expr) -> Term:
    term = scope.infer(node)
    if isinstance(term.type, Group) or term.type in (Sort.ACTION, Sort.POINT):
        return scope.invalid(node, errors.UnfitLocal(term.type, " or a unit"))
    return term


def loop(scope: Scope, node: syntax.For, depth: int) -> Loop | None:
    units = as_set(scope, node.members, scope.infer(node.members), "`for`", takes_cells=False)
    local = Local(units.candidate.type) if units else None
    inside = evolve(scope, query_depth=scope.query_depth + 1).with_local(
        node.name, local or INVALID
    )
    body = block(inside, node.body.items, depth + 1)
    return Loop(local, units, body) if units and local else None


def assignment(scope: Scope, node: syntax.Assignment) -> Assign | None:
    old, given = scope.infer(node.subject), scope.infer(node.value)
    if old is INVALID:
        return None
    if not (isinstance(old, Read) and isinstance(node.subject, syntax.Attribute)):
        scope.error(node.subject, errors.NotAssignable())
        return None
    name = node.subject.name
    stat = scope.stats.get(name.text)
    variable = stat.variable if stat else None
    if variable is None and (stat or name.text != "hp"):
        scope.error(name, errors.Unchangeable(name.text, is_stat=stat is not None))
        return None
    if stat and old.type == PLAIN and node.operator != "*=" and (unit := base_unit(given.type)):
        scope.error(node.value, errors.PlainVariable(name.text, given.type, unit))
        return None
    new = given
    if node.operator != "=":
        change = syntax.Binary(node.operator[0], node.subject, node.value, span=node.span)
        new = operators.binary(scope, change, old, given)
    new = operators.expect(scope, node.value, new, old.type, f"`{name.text}`")
    return None if new is INVALID else Assign(old.unit, variable, new, node.operator == "=")
