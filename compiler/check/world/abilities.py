"""Checks an ability as the action that begins it. `effects` checks what it then does."""

from fractions import Fraction
from functools import partial

from warlang.compiler.check import errors
from warlang.compiler.check.scope import Definition, Scope, Viewer
from warlang.compiler.check.terms import constants
from warlang.compiler.check.terms.operators import choice, operation, typed
from warlang.compiler.check.terms.parameters import signature_of
from warlang.compiler.check.terms.varying import vetted
from warlang.compiler.limits import MAX_ABILITIES
from warlang.compiler.terms import FAIL, INVALID, ME, Ask, Constant, Request, Term
from warlang.grammar import syntax
from warlang.runtime.worlds.types import PLAIN, TICKS, UNIT_SORTS, Sort, Type
from warlang.runtime.worlds.vocabulary import Action, Setting

RANGE = Setting("range", PLAIN, "how far it reaches, in cells as the crow flies")
TAKES = Setting("takes", TICKS, "how long it takes, once in range")
NEEDS = Setting("needs", Sort.BOOL, "what must hold, or else the action fails")
ABILITY_SETTINGS = (RANGE, TAKES, NEEDS)
REQUEST_PARAMETERS: dict[str, Type] = {
    "target": Sort.UNIT,
    "ability": PLAIN,
    "range": PLAIN,
    "takes": TICKS,
}


def define_ability(scope: Scope, node: syntax.Ability) -> Definition | None:
    if not scope.own_rules(node.name, "abilities"):
        return None
    if scope.names.symbols[node.name.text].index >= MAX_ABILITIES:
        scope.error(node.name, errors.TooManyAbilities(MAX_ABILITIES))
        return None
    signature = signature_of(scope, node.parameters)
    if signature.parameters is None:
        return None
    for index, parameter in enumerate(signature.parameters):
        if index or parameter.type not in UNIT_SORTS:
            scope.error(node.parameters[index], errors.AbilityParameter())
            return None
    scope = scope.seen_by(Viewer.UNIT, signature.terms)
    body = action_of(node, scope)
    if body is INVALID:
        return None
    return Definition(node, partial(action_of, node), signature.parameters, body, scope.tally)


def action_of(node: syntax.Ability, scope: Scope) -> Term:
    rules = scope.world.own_rules
    assert rules is not None
    properties = syntax.of_type(node.items, syntax.Property)
    number = Constant(PLAIN, Fraction(scope.names.symbols[node.name.text].index))
    test: Term = Ask(Sort.BOOL, rules.can, (number,))
    for each in properties:
        if each.name.text == NEEDS.name:
            test = operation(Sort.BOOL, "and", test, typed(scope, each.value, Sort.BOOL, "`needs`"))
    others = [each for each in properties if each.name.text != NEEDS.name]
    stated = scope.properties(others, "setting", [RANGE.name, TAKES.name])
    time = amount(scope, node, TAKES, stated.get(TAKES.name))
    if node.parameters:
        target = scope.parameters[node.parameters[0].name.text]
        reach = amount(scope, node, RANGE, stated.get(RANGE.name))
    else:
        target, reach = ME, Constant(PLAIN, Fraction(1))
        if RANGE.name in stated:
            scope.error(stated[RANGE.name], errors.Ignored("range", "without a unit to aim at"))
    if INVALID in (test, reach, time):
        return INVALID
    action = Action(node.name.text, REQUEST_PARAMETERS, "")
    request = Request(Sort.ACTION, action, (target, number, reach, time), rules.ability_action)
    return choice(Sort.ACTION, test, request, FAIL)


def amount(scope: Scope, node: syntax.Ability, setting: Setting, given: syntax.Expr | None) -> Term:
    """The `range` or `takes`. If it is no constant, the game rounds it and keeps it in bounds."""
    if given is None:
        return scope.invalid(node.name, errors.IncompleteAbility(node.name.text))
    term = typed(scope, given, setting.type, f"`{setting.name}`")
    error = errors.BadAmount(setting.name, int(setting.highest))
    return vetted(scope, given, term, error.unless(lambda n: not constants.objection(setting, n)))
