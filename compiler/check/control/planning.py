"""Checks the `evolve` block."""

from collections.abc import Container, Iterable, Mapping, Sequence

from attrs import evolve, frozen

from warlang.compiler.check import errors
from warlang.compiler.check.control.aiming import aim_of, hesitation_of
from warlang.compiler.check.control.assignments import (
    NOBODY,
    Charge,
    Control,
    has_group,
    role_name,
    type_name,
)
from warlang.compiler.check.control.catalogue import Catalogue
from warlang.compiler.check.control.choosing import check_choosing
from warlang.compiler.check.control.controllers import ROOT_KINDS, Controllers
from warlang.compiler.check.control.defaults import default_fitness, default_measures
from warlang.compiler.check.control.offers import with_bars
from warlang.compiler.check.files.overrides import new_block, with_method
from warlang.compiler.check.names import PRIMITIVE_KINDS, NameKind
from warlang.compiler.check.scope import Scope, Viewer
from warlang.compiler.check.terms import constants
from warlang.compiler.check.terms.operators import expect
from warlang.compiler.check.world.referee import score
from warlang.compiler.choosing import AS_STATED
from warlang.compiler.limits import MAX_DRIFT, MAX_GAMES, MAX_JITTER, MAX_START_NODES
from warlang.compiler.methods import (
    EDS,
    METHODS,
    RACING,
    Method,
    Option,
    OptionValue,
    default_method,
)
from warlang.compiler.model import Axis, Member, Overrides, Plan, usual_drift
from warlang.compiler.productions import Parameter, Production
from warlang.compiler.terms import INVALID, Term, reads
from warlang.compiler.wording import describe
from warlang.grammar import syntax
from warlang.grammar.printer import print_expression
from warlang.runtime.evaluation.lineup import Lineup, Variation, seed_matters
from warlang.runtime.program.controller import Kind, Node, expanded_size
from warlang.runtime.worlds.scores import FIRST_MEASURE, FITNESS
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
DEFAULT_RULE_NODES = ("and", "not")
ITEMS = [
    "fitness", "games", "test", "jitter", "drift", "from", "nodes", "start", "against", "measure",
    "method", "choose", "keep", "aim",
]  # fmt: skip
GROUPINGS = ("type", "role")
SELF = syntax.Name("self")
DEFAULT_TEST_GAMES = 500  # where the seed matters
AIMED_TEST_GAMES = 2_000  # so that their interval is well within the 0.05 by which `aim` may miss

References = Sequence[syntax.Name | syntax.Call]


@frozen
class Planned:
    plan: Plan | None  # None without a sound scenario to plan for
    scores: Mapping[int, Term]  # the fitness and the measures, by their places
    block: syntax.Evolve  # with the command's changes


def check_plan(
    scope: Scope,
    block: syntax.Evolve,
    overrides: Overrides,
    controllers: Controllers,
    control: Control,
    setup: Setup | None,
    internal: Container[str],
) -> Planned:
    """Without a `setup`, only the block itself is checked. `from all` leaves out the `internal`."""
    block = new_block(scope, block, overrides)
    properties = (n for n in syntax.of_type(block.items, syntax.Property) if n.name.text != "keep")
    stated = scope.properties(properties, "setting", ITEMS)
    side = scope.find(block.side, NameKind.SIDE)
    against, unseen = listed(scope, block, "against"), listed(scope, block, "test against")
    against_self = SELF in against and SELF.text not in scope.names.symbols
    written_self = next((each for each in against if each == SELF), block.side)
    against = [each for each in against if not (against_self and each == SELF)]
    for each in (each for each in unseen if each in against):
        scope.error(each, errors.SeenOpponent(print_expression(each)))
    jitter, drift = jitter_of(scope, stated.get("jitter")), drift_of(scope, stated.get("drift"))
    draws = not all(each.is_chosen for each in scope.ranges)
    variation = Variation(jitter, usual_drift(drift, jitter), draws=draws)
    learners = {s.side for s, c in zip(control.squads, control.charges, strict=True) if c.learns}
    has_chance = against_self or (seed_matters(setup, (), variation) if setup else jitter > 0)
    default = default_method(
        evolves(block),
        games_differ=has_chance or bool(learners),
        learns=side is not None and side.index in learners and not (against_self or scope.chosen),
    )
    block = with_method(scope, block, overrides, default.name)
    method, options = method_of(scope, block, default, overrides.options)
    if against_self and method is not RACING and block.kind:
        scope.error(written_self, errors.NoLeague(method.name))
    refuse_misfits(scope, block, method, against_self)
    primitives = primitives_of(scope, block, controllers.catalogue, internal) if block.kind else ()
    choosing, aim = (
        check_choosing(scope, block, setup, side.index if side else 0),
        aim_of(scope, stated),
    )
    nodes, measures = nodes_of(scope, block, method), measures_of(scope, block)
    starts = [start_of(scope, controllers, block, each) for each in listed(scope, block, "start")]
    opponents, testers = (
        {print_expression(each): controllers.named(each) or NOBODY for each in references}
        for references in (against, unseen)
    )
    games, tests = (
        constants.whole(scope, stated[name], name, lowest, MAX_GAMES) if name in stated else None
        for name, lowest in (("games", 1), ("test", 0))
    )
    fitness = stated.get("fitness")
    if side and setup:
        fitness = fitness or default_fitness(setup.sides, side.index, method is EDS, against_self)
        if method.needs_measures and not syntax.of_type(block.items, syntax.Measure):
            defaults = default_measures(setup, side.index, scope.names.all(syntax.Win))
            measures = {axis: measured(scope, value) for axis, value in defaults}
    scores = dict(enumerate(measures.values(), FIRST_MEASURE))
    if fitness:
        scores[FITNESS] = score(scope, fitness, Viewer.FITNESS, "`fitness`")
    if side is None or setup is None:
        return Planned(None, scores, block)

    members = members_of(scope, block, control, side.index) if block.kind else ()
    rivals = rivals_of(scope, block, control, 1 - side.index) if against_self else ()
    members, rivals = (
        with_bars(each, setup, controllers.catalogue, primitives) for each in (members, rivals)
    )
    lineups = lineups_of(control, side.index, members, opponents, learns=method is EDS)
    tested = lineups_of(control, side.index, members, testers, method is EDS) if testers else {}
    is_random = against_self or seed_matters(setup, lineups.values(), variation)
    if games and games > 1 and not is_random:
        scope.error(stated["games"], errors.Ignored("games", "where every game is the same"))
    root, start = ROOT_KINDS[block.kind or "tree"], choosing.start if choosing else AS_STATED
    hesitation = (
        hesitation_of(scope, controllers.catalogue, stated["aim"]) if aim and members else None
    )
    usual_tests = AIMED_TEST_GAMES if aim else DEFAULT_TEST_GAMES
    plan = Plan(
        kind=root,
        side=side.index,
        members=members,
        primitives=primitives,
        nodes=nodes,
        starts=tuple(
            Node(Kind.TEAM, start, (evolve(each, production=root),) * len(members))
            for each in starts
            if each
        ),
        axes=tuple(measures),
        lineups=tuple(lineups.values()),
        opponents=tuple(lineups),
        against_self=against_self,
        rival_members=rivals,
        test_lineups=tuple(tested.values()),
        test_opponents=tuple(tested),
        variation=variation,
        stated_drift=drift,
        games=(games or method.games) if is_random else 1,
        test_games=usual_tests * bool(is_random or hesitation) if tests is None else tests,
        reads_size="size" in reads(list(scores.values())),
        method=method.name,
        options=options,
        choosing=choosing,
        aim=aim,
        hesitation=hesitation,
    )
    return Planned(plan, scores, block)


def evolves(block: syntax.Evolve) -> str:
    return {"rules": "rules", None: "choices"}.get(block.kind, "tree")


def refuse_misfits(scope: Scope, block: syntax.Evolve, method: Method, against_self: bool) -> None:
    rival = "`against self`" if against_self else "`method eds`" if method is EDS else None
    for each in block.items:
        word = "from" if isinstance(each, syntax.From) else syntax.word_of(each)
        if word in ("from", "nodes", "start") and not block.kind:
            scope.error(each, errors.OnlyChooses(word))
        elif word == "choose" and rival:
            scope.error(each, errors.CannotCombine(word, rival))
    if not block.kind and (name := block.group or block.per):
        scope.error(name, errors.OnlyChooses(name.text if block.group else "per"))


def listed(scope: Scope, block: syntax.Evolve, keyword: str) -> References:
    lists = [
        each for each in syntax.of_type(block.items, syntax.Listing) if each.keyword == keyword
    ]
    found = scope.only(lists, f"`{keyword}`")
    return found.items if found else ()


def jitter_of(scope: Scope, node: syntax.Expr | None) -> int:
    world = scope.world
    if node is None:
        return int(world.has_map)
    steps = constants.whole(scope, node, "jitter", 0, MAX_JITTER) or 0
    if steps and not world.has_map:
        hint = "draw the starts with `random(...)` in the `place` lines"
        scope.error(node, errors.NotInWorld(world.name, "cells to jitter", hint))
    return steps


def drift_of(scope: Scope, node: syntax.Expr | None) -> float | None:
    setting = Setting("drift", PLAIN, "", 0, MAX_DRIFT, whole=False)
    drift = None if node is None else constants.setting_value(scope, node, setting)
    if node and drift and not scope.world.has_map:
        hint = "give the constants ranges, as in `let Reload = 10 s in 8..12 s`"
        scope.error(node, errors.NotInWorld(scope.world.name, "ticks to drift", hint))
    return drift


def start_of(
    scope: Scope, controllers: Controllers, block: syntax.Evolve, node: syntax.Name | syntax.Call
) -> Node | None:
    start = controllers.named(node, NameKind.RULE_BASE if block.kind == "rules" else NameKind.TREE)
    if start and expanded_size(start) > MAX_START_NODES:
        scope.error(node, errors.ControllerTooLarge("a `start`", MAX_START_NODES, "nodes"))
    return start


def method_of(
    scope: Scope, block: syntax.Evolve, default: Method, commanded: Container[str]
) -> tuple[Method, dict[str, OptionValue]]:
    """An option that has no effect gets a warning, unless it is `commanded`: a run refuses that."""
    node = scope.only(syntax.of_type(block.items, syntax.Method), "`method`")
    if node is None or not scope.choose(node.name, "method", list(METHODS)):
        return default, default.defaults()
    method, kind = METHODS[node.name.text], evolves(block)
    if kind not in method.evolves:
        others = [name for name, each in METHODS.items() if kind in each.evolves]
        scope.error(node.name, errors.UnfitMethod(method.name, kind, others))
    options, values = {each.name: each for each in method.options}, method.defaults()
    stated = scope.properties(node.options, "option", list(options))
    found = {name: option_value(scope, given, options[name]) for name, given in stated.items()}
    values |= {name: value for name, value in found.items() if value is not None}
    for name in stated if None not in found.values() else ():
        if name not in commanded and (reason := options[name].why_ignored(values, kind)):
            scope.error(stated[name], errors.Ignored(name, reason))
    return method, values


def option_value(scope: Scope, node: syntax.Expr, option: Option) -> OptionValue | None:
    is_whole = not isinstance(option.default, float)
    setting = Setting(option.name, PLAIN, "", option.lowest, option.highest, is_whole)
    if option.words:
        if not isinstance(node, syntax.Name):
            scope.error(node, errors.NotAWord(option.name, option.words))
            return None
        return node.text if scope.choose(node, "choice", option.words) else None
    if isinstance(option.default, tuple):
        ends = node if isinstance(node, syntax.Range) else syntax.Range(node, node, span=node.span)
        bounds = constants.setting_bounds(scope, ends, setting)
        return (int(bounds[0]), int(bounds[1])) if bounds else None
    value = constants.setting_value(scope, node, setting)
    return int(value) if is_whole and value is not None else value


def primitives_of(
    scope: Scope, block: syntax.Evolve, catalogue: Catalogue, internal: Container[str]
) -> tuple[int, ...]:
    node = scope.only(syntax.of_type(block.items, syntax.From), "`from`")
    symbols = [scope.find(name, *PRIMITIVE_KINDS) for name in (node.names if node else ())]
    named = {symbol.name.text for symbol in symbols if symbol}
    names = list(named)
    if node is None or node.everything:
        names = [
            n for n in scope.names.texts(*PRIMITIVE_KINDS) if n not in named and n not in internal
        ]
    offered = sorted(catalogue.numbers[name] for name in names if name in scope.primitives)
    chosen = usable(catalogue.productions, offered)
    for number in chosen:
        catalogue.in_use.setdefault(number, node or block.side)
    is_sure = len(offered) == len(names) and None not in symbols and scope.names.is_complete
    has_action = any(catalogue.productions[number].kind is Kind.ACTION for number in chosen)
    if is_sure and not has_action and not scope.names.by_kind[NameKind.BROKEN]:
        reason = why_no_action(catalogue.productions, offered, chosen)
        scope.error(node or block.side, errors.NoUsableAction(reason))
    return tuple(chosen)


def has_values(parameter: Parameter, targets: Iterable[Production]) -> bool:
    if parameter.domain:
        return parameter.domain.count > 0
    return any(each.result and fits(each.result, parameter.offered_type) for each in targets)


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


def why_no_action(productions: Sequence[Production], offered: list[int], chosen: list[int]) -> str:
    targets = [productions[number] for number in chosen]
    for action in (productions[n] for n in offered if productions[n].kind is Kind.ACTION):
        for parameter in action.parameters:
            if not has_values(parameter, targets):
                source = "none is declared" if parameter.domain else "no target in `from` gives one"
                return f"`{action.name}` needs {describe(parameter.offered_type)}, and {source}"
    return "declare an action, and name it in `from`"


def nodes_of(scope: Scope, block: syntax.Evolve, method: Method) -> tuple[Kind, ...]:
    kinds, default = RULE_NODES, list(DEFAULT_RULE_NODES)
    if block.kind != "rules":
        # A reactive tree keeps no place, so `until` would give it no phases.
        kinds, default = (
            TREE_NODES,
            [n for n in method.tree_nodes if n != "until" or block.kind == "tree"],
        )
    names = syntax.of_type(listed(scope, block, "nodes"), syntax.Name)
    words = [name.text for name in names if scope.choose(name, "node", list(kinds))]
    return tuple(kinds[word] for word in kinds if word in (words or default))


def measured(scope: Scope, node: syntax.Expr) -> Term:
    return score(scope, node, Viewer.FITNESS, "`measure`")


def measures_of(scope: Scope, block: syntax.Evolve) -> dict[Axis, Term]:
    nodes, measures = syntax.of_type(block.items, syntax.Measure), {}
    if len(nodes) > MAX_MEASURES:
        scope.error(nodes[MAX_MEASURES], errors.TooMany(MAX_MEASURES, "measures"))
    for index, node in enumerate(nodes[:MAX_MEASURES]):
        name, term = node.name.text, measured(scope, node.value)
        if any(each.name == node.name for each in nodes[:index]):
            scope.error(node.name, errors.TwoCalled("measures", name))
        if node.bounds is None:
            if scope.seen_by(Viewer.FITNESS).quiet().infer(node.value).type is Sort.BOOL:
                measures[Axis(name, 0, 1, None)] = term
            elif term is not INVALID:
                scope.error(node, errors.NoBounds(name))
            continue
        ends = constants.bounds(scope, node.bounds, "`measure`")
        if ends is None or term is INVALID:
            continue
        expect(scope, node.bounds.high, ends[1], term.type, f"the range of `{name}`")
        step = node.bounds.step and constants.step_of(scope, node.bounds.step, ends[1])
        low, high = float(ends[0].value), float(ends[1].value)
        measures[Axis(name, low, high, float(step) if step else None)] = term
    return measures


def members_of(
    scope: Scope, block: syntax.Evolve, control: Control, side: int
) -> tuple[Member, ...]:
    per, group = block.per, block.group
    if per and not scope.choose(per, "grouping", GROUPINGS):
        return ()
    if per and group:
        scope.error(per, errors.PerWithinGroup(group.text))
    if group and not has_group(scope, control.squads, group, side):
        return ()
    groups: dict[str, list[int]] = {}
    for number, squad in enumerate(control.squads):
        role, type = role_name(scope.names, squad), type_name(scope.names, squad)
        name = {"type": type, "role": role}[per.text] if per else None
        if group:
            # As with `control` lines, a role that has its own beats its units' type.
            is_by_type = type == group.text and control.charges[number].name != role
            if role != group.text and not is_by_type:
                continue
            name = group.text
        if squad.side == side:
            groups.setdefault(name or block.side.text, []).append(number)
    if not groups:
        error = errors.GroupIsTaken() if group else errors.NothingToEvolve(block.side.text)
        scope.error(group or block.side, error)
        return (Member(block.side.text, (), NOBODY),)
    incumbents = [control.charges[squads[0]].controller for squads in groups.values()]
    return tuple(
        Member(name, tuple(squads), incumbent)
        for (name, squads), incumbent in zip(groups.items(), incumbents, strict=True)
        if isinstance(incumbent, Node)
    )


def rivals_of(
    scope: Scope, block: syntax.Evolve, control: Control, side: int
) -> tuple[Member, ...]:
    """All of the other side, grouped as the block groups its own."""
    name = syntax.Name(scope.names.texts(NameKind.SIDE)[side], span=block.side.span)
    return members_of(scope, evolve(block, side=name, group=None), control, side)


def lineups_of(
    control: Control, side: int, members: Sequence[Member], opponents: dict[str, Node], learns: bool
) -> dict[str, Lineup]:
    other = control.names.texts(NameKind.SIDE)[1 - side]
    evolved = {
        squad: Charge(member.name, index, learns)
        for index, member in enumerate(members)
        for squad in member.squads
    }
    opposing = [number for number, squad in enumerate(control.squads) if squad.side == 1 - side]
    return {
        name: control.lineup(evolved | dict.fromkeys(opposing, Charge(other, controller)))
        for name, controller in opponents.items()
    } or {other: control.lineup(evolved)}
