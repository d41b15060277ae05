"""Works out which actions a unit type can never do, so that evolution does not offer them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache

from attrs import define, evolve, field

from warlang.compiler.check.control.catalogue import Catalogue
from warlang.compiler.model import Member
from warlang.compiler.productions import Production
from warlang.compiler.terms import (
    FOLDS,
    ME,
    Argument,
    Ask,
    Constant,
    Operation,
    Read,
    Request,
    Term,
)
from warlang.grammar.words import COMPARISONS
from warlang.runtime.program.controller import Kind
from warlang.runtime.worlds.ranges import Varying, most
from warlang.runtime.worlds.setup import Setup, UnitType
from warlang.runtime.worlds.types import Sort

LOGIC = ("and", "or", "not", *COMPARISONS)


@define
class Prospect:
    """What is known of a primitive before the game, given the type that decides."""

    index: int
    type: UnitType
    arguments: Mapping[int, int]
    values: dict[Term, Fraction | None] = field(factory=dict)

    def value(self, term: Term) -> Fraction | None:
        """None if only a game can tell. An action is 0 if it can never be done."""
        if term not in self.values:
            self.values[term] = self.work_out(term)
        return self.values[term]

    def work_out(self, term: Term) -> Fraction | None:
        match term:
            case Constant(value=value):
                return value
            case Argument(index=index) if index in self.arguments:
                return Fraction(self.arguments[index])
            case Read(_, attribute, unit) if unit is ME and attribute.stat == "fighter":
                return Fraction(self.type.is_fighter)
            case Read(type, attribute, unit) if unit is ME and attribute.stat:
                stat = self.type.stats.get(attribute.stat, 0)
                if type is Sort.BOOL:
                    return Fraction(most(stat) > 0)
                return None if isinstance(stat, Varying) else Fraction(stat)
            case Request():
                return None if self.can_do(term) else Fraction(0)
            case Ask(_, function, (Constant(value=ability),)) if function.name == "can":
                return Fraction(ability in self.type.abilities)
            case Ask(_, function, (product,)) if function.name == "makes":
                return None if self.may_make(product) else Fraction(0)
            case Operation(operator="bound", operands=operands):
                return self.value(operands[-1])
            case Operation(operator="fail"):
                return Fraction(0)
            case Operation(operator="has_type", operands=(unit, wanted)) if unit is ME:
                known = self.value(wanted)
                return None if known is None else Fraction(known == self.index)
            case Operation(operator="if", operands=(condition, first, second)):
                test, branches = self.value(condition), (self.value(first), self.value(second))
                if test is None:
                    return branches[0] if branches[0] == branches[1] else None
                return branches[not test]
            case Operation(operator=name, operands=operands) if name in LOGIC:
                values = [self.value(each) for each in operands]
                if name in ("and", "or") and (name == "or") in values:
                    return Fraction(name == "or")
                return None if None in values else Fraction(FOLDS[name](*values))
        return None

    def can_do(self, request: Request) -> bool:
        action = request.action
        if action.product:
            product = request.arguments[list(action.parameters).index(action.product)]
            if not self.may_make(product):
                return False
        return all(stat in self.type.stats for stat in action.uses)

    def may_make(self, product: Term) -> bool:
        known = self.value(product)
        return bool(self.type.makes) if known is None else known in self.type.makes


def offers_of(production: Production) -> Iterator[tuple[int, Mapping[int, int]]]:
    """Each value of its `type_argument`, and the arguments that are known with it."""
    index = production.type_argument
    if index is None or (domain := production.parameters[index].domain) is None:
        yield 0, {}
        return
    for value in map(int, map(domain.at, range(domain.count))):
        yield value, {index: value}


def with_bars(
    members: Sequence[Member], setup: Setup, catalogue: Catalogue, primitives: Iterable[int]
) -> tuple[Member, ...]:
    """A member that could do nothing at all is barred from nothing, as it needs a controller."""
    offers = {
        (number, value): arguments
        for number in primitives
        if catalogue.productions[number].kind is Kind.ACTION
        for value, arguments in offers_of(catalogue.productions[number])
    }

    @cache
    def beyond(type: int) -> frozenset[tuple[int, int]]:
        return frozenset(
            offer
            for offer, arguments in offers.items()
            if Prospect(type, setup.types[type], arguments).value(catalogue.bodies[offer[0]]) == 0
        )

    def with_bar(member: Member) -> Member:
        types = {setup.squads[squad].type for squad in member.squads}
        barred = frozenset(offers).intersection(*map(beyond, types))
        return member if len(barred) == len(offers) else evolve(member, barred=barred)

    return tuple(map(with_bar, members))
