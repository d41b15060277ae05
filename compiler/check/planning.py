"""Checks the `evolve` block."""

from collections.abc import Iterable, Sequence

from attrs import define, evolve

from warlang.compiler.check import constants
from warlang.compiler.check.context import Context
from warlang.compiler.check.control import Command, Order
from warlang.compiler.check.controllers import FAILED, ROOT_KINDS, Built
from warlang.compiler.check.measures import default_measures
from warlang.compiler.check.names import PRIMITIVE_KINDS
from warlang.compiler.check.operators import expect
from warlang.compiler.check.placement import is_drawn
from warlang.compiler.check.referee import Referee
from warlang.compiler.check.substitution import substitute
from warlang.compiler.genetics.methods import (
    DEFAULT_METHODS,
    EDS,
    ELITES,
    METHODS,
    Method,
    Option,
    OptionValue,
)
from warlang.compiler.genetics.productions import Parameter, Production
from warlang.compiler.limits import MAX_GAMES, MAX_JITTER, MAX_START_NODES
from warlang.compiler.model import Axis, Member, Plan
from warlang.compiler.terms import Constant, reads
from warlang.compiler.wording import describe, listing
from warlang.grammar import syntax
from warlang.grammar.parser import parse_expression
from warlang.grammar.printer import print_expression
from warlang.grammar.source import Source
from warlang.runtime.evaluation.lineup import Lineup
from warlang.runtime.program.controller import Kind, Node, expanded_size
from warlang.runtime.worlds.setup import MAX_MEASURES, Setup
from warlang.runtime.worlds.types import PLAIN, Sort, fits
from warlang.runtime.worlds.vocabulary import Setting

TREE_NODES = {
    "selector": Kind.SELECTOR,
    "sequence": Kind.SEQUENCE,
    "not": Kind.NOT,
    "repeat": Kind.REPEAT,
    "until": Kind.UNTIL,
}
RULE_NODES = {"and": Kind.AND, "or": Kind.OR, "not": Kind.NEGATE}
DEFAULT_NODES = {"tree": ("selector", "sequence"), "rules": ("and", "not")}
ITEMS = [
    "fitness", "games", "test", "jitter", "from", "nodes", "start", "against", "measure", "method",
]  # fmt: skip
SELF = syntax.Name("self")
# Where the seed matters and the file does not say.
DEFAULT_GAMES, DEFAULT_TEST_GAMES = 8, 100


def has_values(parameter: Parameter, targets: Iterable[Production]) -> bool:
    if parameter.domain:
        return parameter.domain.count > 0
    return any(each.result and fits(each.result, parameter.type) for each in targets)


def usable(productions: Sequence[Production], offered: Sequence[int]) -> list[int]:
    """Those whose every parameter can be filled from among themselves."""
    chosen: list[int] = []
    while True:
        targets = list({productions[n].result: productions[n] for n in chosen}.values())
        wider = [
            n for n in offered if all(has_values(p, targets) for p in productions[n].parameters)
        ]
        if wider == chosen:
            return chosen
        chosen = wider


def option_value(context: Context, node: syntax.Expr, option: Option) -> OptionValue | None:
    is_whole = not isinstance(option.default, float)
    setting = Setting(option.name, PLAIN, "", option.lowest, option.highest, is_whole)
    if option.words:
        if not isinstance(node, syntax.Name):
            context.error(node, f"`{option.name}` is {listing(option.words)}")
            return None
        return node.text if context.choose(node, "choice", option.words) else None
    if isinstance(option.default, tuple):
        ends = node if isinstance(node, syntax.Range) else syntax.Range(node, node, span=node.span)
        bounds = constants.setting_bounds(context, ends, setting)
        return bounds and (int(bounds[0]), int(bounds[1]))
    value = constants.setting_value(context, node, setting)
    return int(value) if is_whole and value is not None else value


@define
class Planner:
    context: Context
    command: Command
    referee: Referee
    node: syntax.Evolve
    setup: Setup | None  # None after a mistake elsewhere, when only the block itself is checked

    @property
    def evolves(self) -> str:
        return "rules" if self.node.kind == "rules" else "tree"

    def listed(self, keyword: str) -> Sequence[syntax.Name | syntax.Call]:
        lists = [
            n for n in self.node.items if isinstance(n, syntax.Listing) and n.keyword == keyword
        ]
        found = self.context.only(lists, f"`{keyword}`")
        return found.items if found else ()

    def plan(self) -> Plan | None:
        context, node, failures = self.context, self.node, self.context.failures
        stated = [each for each in node.items if isinstance(each, syntax.Property)]
        properties = context.properties(stated, "setting", ITEMS)
        method, options = self.method()
        primitives, nodes, measures = self.primitives(), self.nodes(), self.measures()
        starts = [self.start(each) for each in self.listed("start")]
        against = self.listed("against")
        against_self = SELF in against and SELF.text not in context.symbols
        opponents = self.opponents([n for n in against if not (against_self and n == SELF)])
        unseen = self.opponents(self.listed("test against"))
        for each in self.listed("test against"):
            if print_expression(each) in opponents:
                message = f"the search meets `{print_expression(each)}`, so it is no test"
                context.error(each, message, "the opponents of `against` are tested anyway")
        jitter = self.jitter(properties.get("jitter"))
        games, tests = (
            constants.whole(context, properties[name], name, lowest, MAX_GAMES)
            if name in properties
            else None
            for name, lowest in (("games", 1), ("test", 0))
        )
        if "fitness" in properties:
            self.referee.set_fitness(properties["fitness"])
        side = context.find(node.side, "side")
        members = self.members(side.index) if side and self.setup else ()
        if side is None or self.setup is None or context.failures > failures:
            return None
        if "fitness" not in properties:
            self.referee.set_fitness(default_fitness(self.setup, side.index, method))
        if method is ELITES and not measures:
            wins = [each for each in context.declarations if isinstance(each, syntax.Win)]
            measures = default_measures(self.setup, side.index, wins)
            self.referee.set_measures([value for _, value in measures])
        lineups = self.lineups(side.index, members, opponents, learns=method is EDS)
        tested = self.lineups(side.index, members, unseen, method is EDS) if unseen else {}
        learns = any(lineup.learns for lineup in lineups.values())
        is_random = self.setup.is_random or learns
        root = ROOT_KINDS[node.kind]
        return Plan(
            kind=root,
            side=side.index,
            members=members,
            primitives=primitives,
            nodes=nodes,
            starts=tuple(
                Node(Kind.TEAM, 0.0, (evolve(each.node, production=root),) * len(members))
                for each in starts
                if each
            ),
            axes=tuple(axis for axis, _ in measures),
            lineups=tuple(lineups.values()),
            opponents=tuple(lineups),
            against_self=against_self,
            test_lineups=tuple(tested.values()),
            test_opponents=tuple(tested),
            jitter=jitter,
            games=(games or DEFAULT_GAMES) if is_random else 1,
            test_games=DEFAULT_TEST_GAMES * is_random if tests is None else tests,
            reads_size="size" in reads(list(self.referee.scores.values())),
            method=method.name,
            options=options,
        )

    def opponents(self, nodes: Sequence[syntax.Name | syntax.Call]) -> dict[str, Node]:
        found = {print_expression(n): self.command.controllers.reference(n) for n in nodes}
        return {name: built.node for name, built in found.items() if built}

    def jitter(self, node: syntax.Expr | None) -> int:
        context, world = self.context, self.context.world
        if node is None:
            return int(world.has_map and not any(map(is_drawn, context.placements)))
        steps = constants.whole(context, node, "jitter", 0, MAX_JITTER) or 0
        if steps and not world.has_map:
            hint = "draw the starts with `random(...)` in the `place` lines"
            context.error(node, f"the {world.name} world has no cells to jitter", hint)
        return steps

    def start(self, node: syntax.Name | syntax.Call) -> Built | None:
        kind = "rule base" if self.evolves == "rules" else "tree"
        built = self.command.controllers.reference(node, kind)
        if built and expanded_size(built.node) > MAX_START_NODES:
            message = f"a `start` has more than {MAX_START_NODES:,} nodes when written out"
            self.context.error(node, message, "that is the limit, so lower its `repeat` counts")
        return built

    def method(self) -> tuple[Method, dict[str, OptionValue]]:
        context = self.context
        node = context.only(
            [n for n in self.node.items if isinstance(n, syntax.Method)], "`method`"
        )
        if node is None or not context.choose(node.name, "method", list(METHODS)):
            return DEFAULT_METHODS[self.evolves], DEFAULT_METHODS[self.evolves].defaults()
        method = METHODS[node.name.text]
        if self.evolves not in method.evolves:
            others = listing(name for name, each in METHODS.items() if self.evolves in each.evolves)
            context.error(
                node.name, f"`{method.name}` cannot evolve a {self.evolves}", f"use {others}"
            )
        options = {each.name: each for each in method.options}
        values = method.defaults()
        for name, given in context.properties(node.options, "option", list(options)).items():
            if (value := option_value(context, given, options[name])) is not None:
                values[name] = value
        return method, values

    def primitives(self) -> tuple[int, ...]:
        context, catalogue = self.context, self.command.controllers.catalogue
        node = context.only([n for n in self.node.items if isinstance(n, syntax.From)], "`from`")
        symbols = [context.find(name, *PRIMITIVE_KINDS) for name in (node.names if node else ())]
        named = {symbol.name.text for symbol in symbols if symbol}
        everything = node is None or node.everything
        declared = [name for kind in PRIMITIVE_KINDS for name in context.names(kind)]
        names = [name for name in declared if (name in named) != everything]
        offered = sorted(catalogue.numbers[name] for name in names if name in context.definitions)
        chosen = usable(catalogue.productions, offered)
        for number in chosen:
            catalogue.in_use.setdefault(number, node or self.node.side)
        if (
            len(offered) < len(names)
            or None in symbols
            or context.by_kind["broken"]
            or not context.is_complete
        ):
            context.consequence()
        elif not any(catalogue.productions[number].kind is Kind.ACTION for number in chosen):
            hint = why_no_action(catalogue.productions, offered, chosen)
            context.error(node or self.node.side, "evolution has no usable action", hint)
        return tuple(chosen)

    def nodes(self) -> tuple[Kind, ...]:
        kinds = RULE_NODES if self.evolves == "rules" else TREE_NODES
        names = [each for each in self.listed("nodes") if isinstance(each, syntax.Name)]
        words = [name.text for name in names if self.context.choose(name, "node", list(kinds))]
        return tuple(
            kinds[word] for word in kinds if word in (words or DEFAULT_NODES[self.evolves])
        )

    def measures(self) -> list[tuple[Axis, syntax.Expr]]:
        context = self.context
        nodes = [each for each in self.node.items if isinstance(each, syntax.Measure)]
        if len(nodes) > MAX_MEASURES:
            context.error(nodes[MAX_MEASURES], f"there are more than {MAX_MEASURES} measures")
        types = self.referee.set_measures([each.value for each in nodes[:MAX_MEASURES]])
        measures: dict[str, tuple[Axis, syntax.Expr]] = {}
        for node, type in zip(nodes, types, strict=False):
            name, ends = node.name.text, constants.bounds(context, node.bounds, "`measure`")
            if name in measures:
                context.error(node.name, f"there are two measures called `{name}`")
            if ends is None or type is Sort.INVALID:
                continue
            expect(context, node.bounds.high, ends[1], type, f"the range of `{name}`")
            step = self.step(node.bounds.step, ends[1])
            measures[name] = (
                Axis(name, float(ends[0].value), float(ends[1].value), step),
                node.value,
            )
        return list(measures.values())

    def step(self, node: syntax.Expr | None, high: Constant) -> float | None:
        step = node and constants.like(self.context, node, high, "`step`")
        if node and step and step.value <= 0:
            self.context.error(node, "`step` must be more than 0")
        return float(step.value) if step else None

    def members(self, side: int) -> tuple[Member, ...]:
        context, command, node = self.context, self.command, self.node
        if node.per and not context.choose(node.per, "grouping", ["type", "role"]):
            return ()
        if node.per and node.group:
            context.error(node.per, f"`per` divides a whole side, not only `{node.group.text}`")
        if node.group and not command.has_group(node.group, side):
            return ()
        groups: dict[str, list[int]] = {}
        for number, squad in enumerate(command.squads):
            role, type = command.role_name(squad), command.type_name(squad)
            name = {"type": type, "role": role}[node.per.text] if node.per else None
            if node.group:
                # As with `control` lines, a role that has its own beats its units' type.
                is_by_type = type == node.group.text and command.orders[number].name != role
                if role != node.group.text and not is_by_type:
                    continue
                name = node.group.text
            if squad.side == side:
                groups.setdefault(name or node.side.text, []).append(number)
        if node.group and not groups:
            context.error(node.group, "every one of these has a role with a controller of its own")
        if not groups:
            # The side has only buildings, for now. That earns a warning.
            return (Member(node.side.text, (), Node(Kind.TREE, 0.0, (FAILED.node,))),)
        incumbents = [command.orders[squads[0]].controller for squads in groups.values()]
        return tuple(
            Member(name, tuple(squads), incumbent)
            for (name, squads), incumbent in zip(groups.items(), incumbents, strict=True)
            if isinstance(incumbent, Node)
        )

    def lineups(
        self, side: int, members: Sequence[Member], opponents: dict[str, Node], learns: bool
    ) -> dict[str, Lineup]:
        command, other = self.command, self.context.names("side")[1 - side]
        evolved = {
            squad: Order(member.name, index, learns)
            for index, member in enumerate(members)
            for squad in member.squads
        }
        opposing = [number for number, squad in enumerate(command.squads) if squad.side != side]
        return {
            name: command.lineup(evolved | dict.fromkeys(opposing, Order(other, controller)))
            for name, controller in opponents.items()
        } or {other: command.lineup(evolved)}


def default_fitness(setup: Setup, side: int, method: Method) -> syntax.Expr:
    if method is EDS:
        return syntax.Call(syntax.Name("won"), (syntax.Name(setup.sides[side]),))
    # Hit points count for less than half either way, so every win is above every other result.
    text = (
        "(if won(own) then 1 else 0) + (hp(own) - hp(other))"
        " / (2 * max(hp(own) + hp(other), start_hp(own) + start_hp(other)))"
    )
    formula, _ = parse_expression(Source("<default fitness>", text))
    assert formula is not None
    sides = {"own": setup.sides[side], "other": setup.sides[1 - side]}
    return substitute(formula, {word: syntax.Name(name) for word, name in sides.items()})


def why_no_action(productions: Sequence[Production], offered: list[int], chosen: list[int]) -> str:
    targets = [productions[number] for number in chosen]
    for action in (productions[n] for n in offered if productions[n].kind is Kind.ACTION):
        for parameter in action.parameters:
            if not has_values(parameter, targets):
                source = "none is declared" if parameter.domain else "no target in `from` gives one"
                return f"`{action.name}` needs {describe(parameter.type)}, and {source}"
    return "declare an action, and name it in `from`"
