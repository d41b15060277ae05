"""Checks `aim`, and makes the branch by which a controller hesitates."""

from collections.abc import Mapping
from fractions import Fraction

from warlang.compiler.check import errors
from warlang.compiler.check.control.catalogue import Catalogue
from warlang.compiler.check.scope import Scope
from warlang.compiler.check.terms import constants
from warlang.compiler.productions import Domain, Parameter, Production, Steps
from warlang.compiler.terms import Argument, Operation
from warlang.grammar import syntax
from warlang.grammar.parser import parse_expression
from warlang.grammar.source import Source
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.types import PLAIN, Sort
from warlang.runtime.worlds.vocabulary import Setting

AIM = Setting("aim", PLAIN, "the share of games to win", 0.01, 0.99, whole=False)
SHARES = Domain(PLAIN, Steps(Fraction(0), Fraction(1), Fraction(1, 10_000)))


def aim_of(scope: Scope, stated: Mapping[str, syntax.Expr]) -> float | None:
    return constants.setting_value(scope, stated["aim"], AIM) if "aim" in stated else None


def hesitation_of(scope: Scope, catalogue: Catalogue, at: syntax.Expr) -> Node | None:
    """`sequence { chance(0), wait(1 tick) }`. Its chance is a literal, so all share their code."""
    pause, _ = parse_expression(Source("", scope.world.pause))
    assert isinstance(pause, syntax.Call)
    for name in (syntax.Name("chance", span=at.span), pause.function):
        if scope.names.callee(name):
            scope.error(at, errors.HidesHesitation(name.text))
            return None
    if SHARES not in catalogue.numbers:
        catalogue.add(SHARES, Production(Kind.LITERAL, "share", domain=SHARES))
    chance = Production(Kind.CONDITION, "chance", (Parameter("share", PLAIN, SHARES),))
    number = catalogue.add("chance", chance)
    catalogue.bodies[number] = Operation(Sort.BOOL, "chance", (Argument(PLAIN, 0),))
    catalogue.in_use[number] = at
    draw = Node(number, children=(Node(catalogue.numbers[SHARES]),))
    return Node(Kind.SEQUENCE, children=(draw, catalogue.leaf(pause)))
