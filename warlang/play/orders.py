"""What a person may order. An order is `.war` text, such as `Go((3, 4))`, and the checker reads it.

The scenario is checked again with a few orders added and a use of everything on the menu. So all
is compiled before the game, and an order only has to be lowered.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from attrs import asdict, evolve, frozen

from warlang.compiler.check.checker import check_linked
from warlang.compiler.check.control.controllers import Builder, Controllers
from warlang.compiler.check.control.offers import Prospect
from warlang.compiler.check.errors import Report
from warlang.compiler.check.files.declarations import in_order
from warlang.compiler.check.files.linking import Linked, link
from warlang.compiler.check.names import NameKind
from warlang.compiler.check.terms.calls import as_call
from warlang.compiler.genetics.writer import fresh_names, scenario_text
from warlang.compiler.model import Model, Overrides
from warlang.compiler.productions import Parameter, Production
from warlang.compiler.wording import did_you_mean, show
from warlang.grammar import syntax
from warlang.grammar.parser import parse_expression
from warlang.grammar.printer import print_declaration, print_expression
from warlang.grammar.problems import WarError
from warlang.grammar.source import Source
from warlang.play.hoisting import Controller, Hoister
from warlang.runtime.evaluation.lineup import Lineup
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import prefix_order
from warlang.runtime.worlds.grid.vocabulary import of_unit
from warlang.runtime.worlds.setup import Setup
from warlang.runtime.worlds.types import PLAIN, Sort
from warlang.runtime.worlds.vocabulary import Attribute, Change, Vocabulary

# The orders of `assets/`, each with its label and the stat that a unit needs for it on the grid.
BASICS = {
    "MoveTo": ("Move", "move"),
    "AdvanceTo": ("Advance", "move"),
    "AttackUnit": ("Attack", "range"),
    "HoldHere": ("Hold", "hp"),
    "FollowUnit": ("Follow", "move"),
    "HarvestFrom": ("Harvest", "harvest"),
}
BY_NUMBER = {Sort.ENEMY: "EnemyNo", Sort.ALLY: "AllyNo", Sort.RESOURCE: "ResourceNo"}
ID_CODE = {"grid": of_unit("id"), "air": "{unit}"}
ADDED_NAME = re.compile(r"\b[A-Z][a-z]+[A-Z]\w+")  # each has two words, so few files have it too
REACH_SHARE = 0.5


@frozen
class Offer:
    name: str
    parameters: tuple[Parameter, ...]
    types: frozenset[int]  # of the units that can carry it out


@frozen
class WithIds(Linked):
    """The language cannot name one particular unit, but a click does."""

    id_name: str

    @property
    def world(self) -> Vocabulary:
        world = super().world
        id = Attribute(self.id_name, PLAIN, ID_CODE[world.name], "", Change.NOTHING)
        return evolve(world, attributes=(*world.attributes, id))


class Orders:
    def __init__(self, scenario: Model, side: int) -> None:
        self.scenario, setup = scenario, scenario.setup
        added = (files("warlang.play") / "assets" / f"{setup.world}.war").read_text("utf-8")
        taken = {*scenario.names, *setup.own_stats, *setup.variables}
        self.names = {name: next(fresh_names(name, taken)) for name in ADDED_NAME.findall(added)}
        added = ADDED_NAME.sub(lambda found: self.names[found[0]], added)
        if setup.terrain is None:
            added += f"value {self.names['SureReach']} = {sure_reach(setup)}\n"
        text = f"{scenario_text(scenario)}\n{added}"
        self.check(text)
        if copies := self.copied():
            self.check(text := text + copies)
        self.targets = [each for each in self.primitives(Kind.TARGET) if not each.parameters]
        self.check(text + "".join(self.uses()))
        self.offers = {each.name: each for each in self.offers_to(side) if each.types}

    def check(self, text: str) -> None:
        report = Report()
        linked = link(Source(self.scenario.name, text), Path(), report)
        linked = WithIds(**asdict(linked, recurse=False), id_name=self.names["UnitId"])
        scope, model = check_linked(linked, Overrides(), report)
        if model is None:
            reason = next(each.message for each in report.problems if each.severity == "error")
            raise WarError(f"{self.scenario.name}: a player's orders cannot be added: {reason}")
        self.model, self.scope = model, scope.quiet()
        self.controllers = Controllers.of(self.scope, in_order(scope.names, {}, Report()))

    def copied(self) -> str:
        """Declares a stand-in for each of the file's own controllers that has parameters."""
        names, nodes = (
            fresh_names("StandIn", self.model.names),
            self.scenario.standalone.declarations,
        )
        own = [each for each in nodes if isinstance(each, Controller) and each.parameters]
        self.copies = {each.name.text: next(names) for each in own}
        hoister = Hoister(self.scope, self.copies, names)
        added = [*map(hoister.copy, own), *hoister.primitives]
        return "".join(f"{print_declaration(each)}\n" for each in added)

    def primitives(self, kind: Kind) -> list[Production]:
        """Those that the typed grammar draws from, and any others that the file itself declares."""
        model = self.scenario
        declared = syntax.of_type(model.standalone.declarations, syntax.Primitive)
        names = {*(each.name.text for each in declared), *model.setup.abilities}
        drawn = model.plan.primitives if model.plan else model.bodies
        return [
            each
            for number, each in enumerate(model.productions)
            if each.kind is kind and not each.inline and (number in drawn or each.name in names)
        ]

    def signatures(self) -> dict[str, tuple[Parameter, ...]]:
        found = {each.name: each.parameters for each in self.primitives(Kind.ACTION)}
        known = {*self.scenario.names, *map(self.names.get, BASICS)}
        return found | {n: each for n, each in self.controllers.signatures.items() if n in known}

    def example(self, name: str, parameters: Sequence[Parameter], index: int) -> str:
        """A call with the first values of its parameters, or for an `index` of -1 the last."""
        words = []
        for each in parameters:
            if (domain := each.domain) and domain.count:
                words.append(print_expression(domain.literal(domain.at(index % domain.count))))
            elif each.type in (*BY_NUMBER, Sort.UNIT):
                sort = each.type if each.type in BY_NUMBER else Sort.ENEMY
                words.append(f"{self.names.get(BY_NUMBER[sort])}({-index})")
            else:
                raise WarError(f"`{each.name}` has no values to choose from")
        return f"{name}({', '.join(words)})" if words else name

    def uses(self) -> Iterator[str]:
        """Declarations that between them use all that is on the menu."""
        names, present = fresh_names("OnTheMenu", self.model.names), self.names["IsPresent"]
        numbered = [f"{self.names[each]}(0)" for each in BY_NUMBER.values() if each in self.names]
        for target in (*numbered, *(each.name for each in self.targets)):
            yield f"tree {next(names)} {{ {present}({target}) }}\n"
        for name, parameters in self.signatures().items():
            with suppress(WarError):
                call = self.example(name, parameters, 0)
                is_base = self.build(read(call)).production == Kind.RULES
                call = self.copies.get(name, name) + call.removeprefix(name)
                yield (
                    f"rules {next(names)} = {call}\n"
                    if is_base
                    else f"tree {next(names)} {{ {call} }}\n"
                )

    def offers_to(self, side: int) -> Iterator[Offer]:
        setup = self.model.setup
        types = {each.type for each in setup.squads if each.side == side}
        needs = {self.names.get(name): stat for name, (_, stat) in BASICS.items()}
        for name, parameters in self.signatures().items():
            try:
                ends = [self.compiled(read(self.example(name, parameters, n))) for n in (0, -1)]
            except WarError:
                continue
            if name in needs:
                able = (
                    n for n in types if not setup.terrain or needs[name] in setup.types[n].stats
                )
            else:
                able = (n for n in types if self.may_act(n, ends[0]))
            yield Offer(name, parameters, frozenset(able))

    def may_act(self, type: int, root: Node) -> bool:
        """Whether a unit of the type could do any of its actions, given the right arguments."""
        model, prospect = self.model, Prospect(type, self.model.setup.types[type], {})
        return any(
            model.productions[each].kind is Kind.ACTION and prospect.value(model.bodies[each]) != 0
            for each in {node.production for node in prefix_order(root)}
        )

    def build(self, call: syntax.Name | syntax.Call) -> Node:
        """It works on copies, since the checker remembers all that it has built."""
        report, known, old = Report(), self.controllers, self.controllers.catalogue
        catalogue = evolve(
            old, productions=[*old.productions], numbers={**old.numbers}, bodies={}, in_use={}
        )
        scope = evolve(self.scope, report=report)
        known = evolve(known, scope=scope, catalogue=catalogue, built={**known.built}, leaves={})
        if (name := as_call(call).function.text) in known.signatures:
            copy = syntax.Name(self.copies.get(name, name))
            root = known.named(
                evolve(call, function=copy) if isinstance(call, syntax.Call) else call
            )
        else:
            leaf = Builder(known, {}).leaf(call, Sort.ACTION, "an order")
            root = Node(Kind.REACTIVE_TREE, children=(leaf.node,)) if leaf else None
        if root is None:
            raise WarError(
                report.problems[0].message.replace(f"`{self.copies.get(name)}`", f"`{name}`")
            )
        return root

    def compiled(self, call: syntax.Name | syntax.Call) -> Node:
        root, catalogue = self.build(call), self.controllers.catalogue
        for number in {node.production for node in prefix_order(root)} - catalogue.in_use.keys():
            if number >= len(catalogue.productions) or number in catalogue.bodies:
                raise WarError("an order's arguments must be constants, or targets on the menu")
        return root

    def understood(self, text: str) -> tuple[Offer, Node]:
        call = read(text)
        if (name := as_call(call).function.text) not in self.offers:
            hint = did_you_mean(name, self.offers)
            raise WarError(f"`{name}` is no order for this side" + f"; {hint}" * bool(hint))
        return self.offers[name], self.compiled(call)

    def is_basic(self, name: str, *basics: str) -> bool:
        return name in map(self.names.get, basics or BASICS)

    def is_ability(self, name: str) -> bool:
        return self.scope.names.symbols[name].kind is NameKind.ABILITY

    def renumbered(self, lineup: Lineup) -> Lineup:
        """One of the scenario's lineups, with the numbers that its productions have here."""

        def key(production: Production) -> object:
            return production.kind, production.domain or production.name

        numbers = {key(each): n for n, each in enumerate(self.model.productions)}
        new = [numbers.get(key(each), -1) for each in self.scenario.productions]

        def moved(node: Node | int) -> Node:
            assert isinstance(node, Node) and new[node.production] >= 0
            children = tuple(map(moved, node.children))
            return evolve(node, production=new[node.production], children=children)

        assignments = (
            evolve(each, controller=moved(each.controller)) for each in lineup.assignments
        )
        return evolve(lineup, assignments=tuple(assignments))


def read(text: str) -> syntax.Name | syntax.Call:
    call, problems = parse_expression(Source("<order>", text))
    if problems:
        raise WarError(problems[0].message)
    if not isinstance(call, syntax.Name | syntax.Call):
        raise WarError("an order is the name of an action or a controller, with its arguments")
    return call


def sure_reach(setup: Setup) -> str:
    """An expression for how close an aircraft comes before it fires."""
    text = ""
    for type in (each for each in setup.types if "weapon" in each.stats):
        missile = setup.types[int(type.stats["weapon"])].stats
        reach = show(round(REACH_SHARE * missile["speed"] * missile["fuel"]), "m")
        text += f"if me is {type.name} then {reach} else "
    return f"{text}0 m"
