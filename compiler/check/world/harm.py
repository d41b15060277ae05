"""Works out whose hit points an ability can lower. What is not sure to be harmless is harmful."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from attrs import define, evolve, field

from warlang.compiler.check.names import NameKind
from warlang.compiler.check.scope import Definition, Scope
from warlang.compiler.check.world.unit_types import Types
from warlang.compiler.statements import Assign, Bind, Branch, Effect, Loop, Statement
from warlang.compiler.terms import (
    ME,
    Argument,
    Constant,
    Local,
    Operation,
    Query,
    Read,
    Request,
    Term,
    within,
)
from warlang.runtime.worlds.types import Sort

Victims = Mapping[int, set[Sort]]  # for each effect, the types of the others whom it can hurt


@define
class Harm:
    never_negative: set[str]  # the names of such attributes
    named: dict[Term, Term] = field(factory=dict)  # the value of each `let`
    known: dict[tuple[Term, Term | None], bool] = field(factory=dict)

    def victims(self, statements: Iterable[Statement]) -> Iterator[Term]:
        for statement in statements:
            match statement:
                case Bind(local, value):
                    self.named[local] = value
                case Assign(unit, None, value) if not self.is_at_least(value, unit):
                    yield unit
                case Branch(_, first, second):
                    yield from self.victims((*first, *second))
                case Loop(body=body):
                    yield from self.victims(body)

    def is_at_least(self, term: Term, unit: Term | None = None) -> bool:
        """Whether it is sure to be no less than the unit's hit points, or without a unit, 0."""
        if (term, unit) not in self.known:
            self.known[term, unit] = self.work_out(term, unit)
        return self.known[term, unit]

    def work_out(self, term: Term, unit: Term | None) -> bool:
        holds = self.is_at_least
        match term:
            case Local() if term in self.named:
                return holds(self.named[term], unit)
            case Read(_, attribute, whose) if unit:
                return whose is unit and attribute.name in ("hp", "max_hp")
            case Operation(operator="if", operands=(_, *each)) | Operation(_, "min", each):
                return all(holds(one, unit) for one in each)
            case Operation(_, "max", each):
                return any(holds(one, unit) for one in each)
            case Operation(_, "same" | "bound", (*_, body)):
                return holds(body, unit)
            case Operation(_, "+", (one, other)):
                return (holds(one, unit) and holds(other)) or (holds(other, unit) and holds(one))
            case Operation(_, "*", (one, Constant(value=k)) | (Constant(value=k), one)) if unit:
                return k >= 1 and holds(one, unit)
            case Operation(_, "-", (one, Constant(value=taken))):
                return taken <= 0 and holds(one, unit)
            case _ if unit:
                return False
            case Operation(_, "-", (one, Read(_, attribute, whose))):
                return attribute.name == "hp" and holds(one, whose)
            case Operation(_, "*" | "/", each):
                return all(map(holds, each))
            case Operation(operator=name):
                return name in ("abs", "distance", "elapsed", "number")
            case Constant(value=value):
                return value >= 0
            case Read(attribute=attribute):
                return attribute.name in self.never_negative
            case Query(value=value):
                return holds(value)
        return False


def victims_of(scope: Scope, types: Types, effects: Mapping[int, Effect]) -> Victims:
    """What a unit takes from itself is a price, and no harm."""
    names = {each.name for each in scope.world.attributes} - scope.stats.keys()
    stats = [name for name in scope.names.texts(NameKind.STAT) if name in scope.stats]
    for index, name in enumerate(stats):
        if all(each.own_stats[index] >= 0 for each in types if each):
            names.add(name)
    harm = Harm(names)
    return {
        number: {Sort(unit.type) for unit in harm.victims(effect.body) if unit is not ME}
        for number, effect in effects.items()
    }


def with_fighters(types: Types, victims: Victims) -> Types:
    def is_weapon(ability: int) -> bool:
        return bool(victims.get(ability, set()) & {Sort.ENEMY, Sort.UNIT})

    return [
        each
        and evolve(each, is_fighter="range" in each.stats or any(map(is_weapon, each.abilities)))
        for each in types
    ]


def sparing_allies(scope: Scope, victims: Victims) -> Mapping[str, Definition]:
    """The primitives, with each `unit` marked at which one may aim what can hurt an ally."""
    rules = scope.world.own_rules
    harmful = {number for number, sorts in victims.items() if sorts & {Sort.ALLY, Sort.UNIT}}
    if not (rules and harmful):
        return scope.primitives

    def aims(body: Term) -> Sequence[Term]:
        requests = [each for each in within([body]) if isinstance(each, Request)]
        uses = [each.arguments for each in requests if each.number == rules.ability_action]
        return [
            target
            for target, ability, *_ in uses
            if isinstance(ability, Constant) and ability.value in harmful
            if target.type is not Sort.ENEMY
        ]

    def marked(definition: Definition) -> Definition:
        aimed_at = set(within(aims(definition.body)))
        parameters = tuple(
            evolve(each, is_victim=Argument(Sort.UNIT, index) in aimed_at)
            for index, each in enumerate(definition.parameters)
        )
        return evolve(definition, parameters=parameters)

    return {name: marked(each) for name, each in scope.primitives.items()}
