"""Puts one `evolve` block to the scenarios of `on` and `test on`, and finds what they all share.

Each is checked by itself, with the first file's block. A name means what that scenario says it
does, and one that it lacks comes from the first file, unless it is bound to that file's map.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from attrs import define, evolve, field

from warlang.compiler.check.checker import check_linked
from warlang.compiler.check.control.assignments import NOBODY
from warlang.compiler.check.control.choosing import MOST_TRIES
from warlang.compiler.check.control.planning import usable
from warlang.compiler.check.errors import Report
from warlang.compiler.check.files.library import is_users
from warlang.compiler.check.files.linking import link
from warlang.compiler.check.names import STAT_KINDS, NameKind, Names
from warlang.compiler.choosing import Choosing
from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.genetics.writer import scenario_text
from warlang.compiler.limits import MAX_SCENARIOS
from warlang.compiler.model import Member, Model, Other, Overrides, Plan
from warlang.compiler.productions import BUILT_IN, Cells, Domain, Production
from warlang.compiler.wording import listing
from warlang.grammar import syntax
from warlang.grammar.problems import Problem, WarError
from warlang.grammar.source import Source
from warlang.runtime.evaluation.lineup import Lineup
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.ranges import TooManyCombinationsError
from warlang.runtime.worlds.types import Sort

PORTABLE = (syntax.Primitive, syntax.Let, syntax.Tree, syntax.Rules, syntax.Alias, syntax.Unit)
GAMES_WITHOUT_TEST = 100  # Each scenario gets a figure, even where the block asks for no test.


def joined(model: Model) -> Model:
    """With its other scenarios checked, and a plan that offers only what can play in them all."""
    if all(each.checked for each in model.others):
        return model
    if len(model.others) >= MAX_SCENARIOS:
        raise model.others[-1].refusal(f"a search can have at most {MAX_SCENARIOS} scenarios")
    first, others = First.of(model), []
    are_trained = {but_for_block(model.standalone.declarations): True}
    for other in sorted(model.others, key=lambda each: not each.is_trained):
        other = first.checked(other)
        if (text := other.declarations) not in are_trained:
            are_trained[text] = other.is_trained
            others.append(other)
        elif are_trained[text] and not other.is_trained:
            hint = "the scenarios that it trains on are tested anyway"
            raise other.refusal(f"the search meets `{other.name}`, so it is no test", hint)
    return first.sharing_with(others) if others else evolve(model, others=())


def but_for_block(nodes: Sequence[syntax.Declaration]) -> tuple[syntax.Declaration, ...]:
    return tuple(each for each in nodes if not isinstance(each, syntax.Evolve))


@define
class First:
    """The scenario whose block it is."""

    model: Model
    plan: Plan
    names: Names
    reasons: dict[str, str] = field(factory=dict)  # why each primitive is left out

    @classmethod
    def of(cls, model: Model) -> "First":
        linked = link(Source(model.name, scenario_text(model)), Path(), Report())
        # Messages are to point into the file that the user wrote.
        written = {each: each for each in model.standalone.declarations}
        linked = evolve(linked, own=[written.get(each, each) for each in linked.own])
        return cls(model, plan_of(model), linked.names(Report()))

    def checked(self, other: Other) -> Other:
        report, setup = Report(), self.model.setup
        linked = link(other.source, other.folder, report)
        names = linked.names(report)
        if report.has_errors:
            raise WarError(report.problems)
        if linked.world.name != setup.world or names.texts(NameKind.SIDE) != setup.sides:
            sides = listing(setup.sides, "and then")
            wanted = f"the {setup.world} world, with the sides {sides}"
            raise other.refusal(f"`{other.name}` must be a scenario in {wanted}")
        block, lent = self.block_for(names, other)
        library, own = but_for_block(linked.library), but_for_block(linked.own)
        constants = {
            name: each for name, each in self.model.constants.items() if name in names.symbols
        }
        linked = evolve(linked, library=library, own=[*own, *lent, block])
        _, model = check_linked(linked, Overrides(constants, self.plan.method), report)
        if model is None:
            raise WarError(
                each
                if each.span.source is other.source
                else evolve(each, message=f"in `{other.name}`, {each.message}")
                for each in report.problems
                if each.severity == "error"
            )
        plan = with_members_of(self.plan, plan_of(model))
        is_alike = seats(plan.lineups[0]).keys() == seats(self.plan.lineups[0]).keys()
        if plan.method == "eds" and other.is_trained and not is_alike:
            raise other.refusal(f"`method eds` needs the same roles and types in `{other.name}`")
        kept = tuple(n for n in but_for_block(model.standalone.declarations) if n not in lent)
        return evolve(other, checked=evolve(model, plan=plan), declarations=kept)

    def block_for(
        self, names: Names, other: Other
    ) -> tuple[syntax.Evolve, list[syntax.Declaration]]:
        """The block with the primitives that can go there, and the declarations that it needs."""
        (block,) = self.names.all(syntax.Evolve)
        items = [each for each in block.items if not isinstance(each, syntax.From)]
        lent, offered = set[str](), []
        for name in (self.model.productions[number].name for number in self.plan.primitives):
            needed = set[str]()
            if reason := self.obstacle(name, names, needed):
                self.reasons.setdefault(name, reason.replace("{}", f"`{other.name}`"))
            else:
                lent |= needed
                offered.append(syntax.Name(name, span=block.side.span))
        for at, symbol in self.names.references(evolve(block, items=tuple(items))):
            if reason := self.obstacle(symbol.name.text, names, lent):
                reason = reason.replace("{}", f"`{other.name}`")
                hint = f"declare `{at.text}` there too"
                raise WarError([Problem(at.span, f"`{at.text}` cannot be used, as {reason}", hint)])
        sources = syntax.From(False, tuple(offered), span=block.side.span)
        declarations = [each.declaration for n, each in self.names.symbols.items() if n in lent]
        return evolve(block, items=(*[sources] * bool(block.kind), *items)), declarations

    def obstacle(self, name: str, names: Names, needed: set[str]) -> str | None:
        """Why a name has no meaning among `names`, or else add to `needed` what gives it one."""
        symbol, own = self.names.symbols[name], names.symbols.get(name)
        node = symbol.declaration
        if own:
            is_hidden = is_users(symbol.name) and not is_users(own.name) and node != own.declaration
            is_other = own.kind is not symbol.kind or (
                is_hidden and isinstance(node, syntax.Primitive)
            )
            return f"`{name}` is something else in {{}}" if is_other else None
        if name in needed:
            return None
        if not isinstance(node, PORTABLE):
            return f"{{}} has no {symbol.kind} `{name}`"
        if any(map(is_place, syntax.walk(node))):
            return f"`{name}` states a place, and {{}} does not declare its own"
        needed.add(name)
        read = {
            each.name.text
            for each in syntax.walk(node)
            if isinstance(each, syntax.Attribute | syntax.Property)
        }
        used = [each.name.text for _, each in self.names.references(node)]
        used += [each for each in self.names.texts(*STAT_KINDS) if each in read]
        return next(filter(None, (self.obstacle(each, names, needed) for each in used)), None)

    def sharing_with(self, others: Sequence[Other]) -> Model:
        model, plan = self.model, self.plan
        models = [each.model for each in others]
        productions = tuple(narrowed(each, model, models) for each in model.productions)
        tables = [numbers_in(each, model) for each in models]
        for other, numbers in zip(others, tables, strict=True):
            for number in set(plan.primitives) - numbers.keys():
                reason = f"it takes other arguments in `{other.name}`"
                self.reasons.setdefault(productions[number].name, reason)
        shared = set(range(len(productions))).intersection(*tables)
        primitives = usable(productions, [each for each in plan.primitives if each in shared])
        for each in (productions[number] for number in plan.primitives if number not in primitives):
            if lack := why_no_values(each):
                self.reasons[each.name] = lack
            self.reasons.setdefault(each.name, "it needs a target that is left out")
        notes = list(self.notes(others))
        if plan.members and not any(productions[n].kind is Kind.ACTION for n in primitives):
            raise others[0].refusal("no action can be used in every scenario", " ".join(notes))
        starts = plan.starts or (plan.incumbents,) * (plan.method == "eds")
        for node in (each for start in starts for each in nodes_in(start)):
            about = productions[node.production]
            if node.production not in shared or (
                about.domain and about.domain != model.productions[node.production].domain
                and not about.domain.allows(node.value)
            ):  # fmt: skip
                message = f"the search starts from `{about.name}`, which not every scenario can use"
                raise others[0].refusal(message, " ".join(notes) or None)
        plans = [plan, *(plan_of(each.model) for each in others if each.is_trained)]
        plan = evolve(
            plan,
            primitives=tuple(primitives),
            choosing=plan.choosing and choosing_in_all(plan.choosing, others),
            variation=evolve(plan.variation, draws=any(each.variation.draws for each in plans)),
            games=max(each.games for each in plans),
            test_games=max(each.test_games for each in [plan, *map(plan_of, models)])
            or GAMES_WITHOUT_TEST,
        )
        return evolve(
            model, productions=productions, plan=plan, others=tuple(others), notes=tuple(notes)
        )

    def notes(self, others: Sequence[Other]) -> Iterator[str]:
        for reason in dict.fromkeys(self.reasons.values()):
            names = [name for name, each in self.reasons.items() if each == reason]
            yield f"Left out {listing(names, 'and')}, as {reason}."
        for other in others:
            setup, plan = other.model.setup, plan_of(other.model)
            led = {squad for member in plan.members for squad in member.squads}
            is_whole = self.names.all(syntax.Evolve)[0].group is None
            if is_whole and any(
                n not in led for n, s in enumerate(setup.squads) if s.side == plan.side
            ):
                yield (
                    f"In `{other.name}`, units of a type or role that the first scenario lacks "
                    "keep their `control` lines."
                )


def choosing_in_all(choosing: Choosing, others: Sequence[Other]) -> Choosing:
    """A team's number must mean the same values in each scenario, and make a valid game there."""

    def offer(choosing: Choosing | None) -> object:
        return choosing and [(each.name, each.values[: each.count]) for each in choosing.ranges]

    for other in others:
        own = plan_of(other.model).choosing
        if own is None or offer(own) != offer(choosing):
            names = listing([each.name for each in choosing.ranges], "and")
            message = f"`{other.name}` must give {names} the same ranges, in the same order"
            raise other.refusal(message)
        choosing = evolve(choosing, elsewhere=(*choosing.elsewhere, own))
        with suppress(TooManyCombinationsError, StopIteration):
            start = next(choosing.allowed(choosing.combination(choosing.start), MOST_TRIES))
            choosing = evolve(choosing, start=start)
        if not choosing.allows(choosing.start):
            raise other.refusal(f"no chosen values suit both `{other.name}` and those before it")
    return choosing


def is_place(node: syntax.Syntax) -> bool:
    return isinstance(node, syntax.Pair) and all(
        isinstance(each, syntax.Quantity) for each in syntax.children(node)
    )


def nodes_in(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from nodes_in(child)


def why_no_values(production: Production) -> str | None:
    for domain in (each.domain for each in production.parameters if each.domain):
        if not domain.count and isinstance(domain.type, Sort):
            if isinstance(domain.values, Cells):
                return "a cell means nothing on another map"
            return f"no {domain.type.value} is in every scenario"
    return None


def ground_of(model: Model) -> object:
    """Where this is the same, a cell means the same."""
    setup, side = model.setup, plan_of(model).side
    start = next(each.place for each in setup.placements if each.side == side)
    return setup.terrain, setup.regions, start


def seats(lineup: Lineup) -> dict[tuple[str, int], int]:
    """For each name and member that a team fills, the number of its assignment."""
    assignments = enumerate(lineup.assignments)
    return {(a.name, a.controller): n for n, a in assignments if isinstance(a.controller, int)}


def names_in(model: Model, sort: object) -> set[str]:
    domains = [each.domain for each in model.productions if each.domain]
    return {name for each in domains if each.type is sort for name in each.names}


def narrowed(production: Production, first: Model, others: Sequence[Model]) -> Production:
    """With only those values that mean something in every scenario."""

    def common(domain: Domain | None) -> Domain | None:
        if domain and isinstance(domain.values, Cells):
            is_shared = all(ground_of(each) == ground_of(first) for each in others)
            return domain if is_shared else evolve(domain, values=Cells(None))
        if domain and domain.names and isinstance(domain.values, tuple):
            names = set(domain.names).intersection(*(names_in(n, domain.type) for n in others))
            return evolve(
                domain, values=tuple(n for n in domain.values if domain.names[int(n)] in names)
            )
        return domain

    parameters = tuple(evolve(each, domain=common(each.domain)) for each in production.parameters)
    return evolve(production, parameters=parameters, domain=common(production.domain))


def signature(production: Production) -> object:
    """Cells and names differ from one scenario to the next, but numbers must not."""
    parameters = [
        (
            each.type,
            type(each.domain.values)
            if each.domain and isinstance(each.type, Sort)
            else each.domain,
        )
        for each in production.parameters
    ]
    return production.kind, production.name, production.result, *parameters


def numbers_in(other: Model, first: Model) -> dict[int, int]:
    """By the first scenario's number, the other's for each production that it has code for."""
    plan = plan_of(other)
    roots = filter(None, (*plan.starts, plan.incumbents, plan.hesitation))
    compiled = {node.production for each in roots for node in nodes_in(each)}
    found = {
        signature(each): number
        for number, each in enumerate(other.productions)
        if number not in other.bodies or number in compiled or number in plan.primitives
    }
    literals, own_literals = (
        {each.domain: n for n, each in enumerate(model.productions)} for model in (first, other)
    )
    numbers = {}
    for number, each in enumerate(first.productions):
        if number < len(BUILT_IN):
            numbers[number] = number
        elif not each.domain and (own := found.get(signature(each))) is not None:
            numbers[number] = own
            for mine, its in zip(each.parameters, other.productions[own].parameters, strict=True):
                if mine.domain:
                    numbers[literals[mine.domain]] = own_literals[its.domain]
    return numbers


def with_members_of(first: Plan, plan: Plan) -> Plan:
    """A plan for the first one's teams. Units that those have no member for keep their own."""

    def aligned(wanted: Sequence[Member], own: Sequence[Member]) -> tuple[Member, ...]:
        found: Mapping[str, Member] = {each.name: each for each in own}
        return tuple(found.get(each.name, Member(each.name, (), NOBODY)) for each in wanted)

    places: dict[str, Node | int] = {each.name: each.incumbent for each in plan.members}
    places |= {each.name: number for number, each in enumerate(first.members)}

    def seated(lineup: Lineup) -> Lineup:
        assignments = [
            evolve(each, controller=places[plan.members[each.controller].name])
            if isinstance(each.controller, int)
            else each
            for each in lineup.assignments
        ]
        return evolve(lineup, assignments=tuple(assignments))

    return evolve(
        plan,
        members=aligned(first.members, plan.members),
        rival_members=aligned(first.rival_members, plan.rival_members),
        lineups=tuple(map(seated, plan.lineups)),
        test_lineups=tuple(map(seated, plan.test_lineups)),
    )
