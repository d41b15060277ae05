"""Runs the checker's passes, and puts the model together.

A pass takes the results of earlier ones, most of them in a `Scope`, and returns its own. It adds
mistakes to the report, and leaves whatever has one out of its result, so that later passes can go
on without saying more about it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from types import UnionType

from attrs import evolve

from warlang.compiler.check import errors
from warlang.compiler.check.control.answering import block_for, settled_choices
from warlang.compiler.check.control.assignments import check_control, check_learning, check_reflexes
from warlang.compiler.check.control.catalogue import Catalogue
from warlang.compiler.check.control.controllers import Controllers
from warlang.compiler.check.control.planning import check_plan
from warlang.compiler.check.errors import Report
from warlang.compiler.check.files.declarations import in_order
from warlang.compiler.check.files.library import is_users
from warlang.compiler.check.files.linking import Linked, link
from warlang.compiler.check.files.overrides import new_constants, new_lets
from warlang.compiler.check.files.standalone import standalone
from warlang.compiler.check.names import NameKind, Names, mentions
from warlang.compiler.check.scope import Scope, Viewer
from warlang.compiler.check.terms.builtins import won
from warlang.compiler.check.terms.definitions import define_primitives, drawn_values, with_constants
from warlang.compiler.check.terms.expressions import infer
from warlang.compiler.check.terms.parameters import input_of
from warlang.compiler.check.world.board import Board, check_points, read_board
from warlang.compiler.check.world.effects import check_effects, periods_of, strike_needs
from warlang.compiler.check.world.harm import sparing_allies, victims_of, with_fighters
from warlang.compiler.check.world.placement import (
    Forces,
    check_side_count,
    is_drawn,
    place_units,
)
from warlang.compiler.check.world.referee import Referee, check_referee
from warlang.compiler.check.world.stats import check_stats
from warlang.compiler.check.world.unit_types import Types, check_types
from warlang.compiler.codegen import modules
from warlang.compiler.limits import MAX_EFFORT, MAX_PRIMITIVES
from warlang.compiler.model import Model, Overrides, watching
from warlang.compiler.statements import Effect, terms_of
from warlang.compiler.terms import Routine, Term, changes_to, draws, reads
from warlang.grammar import syntax
from warlang.grammar.source import Source, Span
from warlang.runtime.evaluation.lineup import Code
from warlang.runtime.program.controller import Kind
from warlang.runtime.worlds.scores import MAX_OWN_WATCHES, REWARD
from warlang.runtime.worlds.setup import (
    MAX_MESSAGES,
    NEUTRAL,
    STRIKE_EFFECT,
    STRIKE_NEEDS,
    Clash,
    Setup,
)
from warlang.runtime.worlds.vocabulary import Action, Feature

SCENARIO_PARTS = (
    syntax.Side, syntax.Win, syntax.Limit, syntax.Neutral, syntax.Evolve, syntax.Learn,
    syntax.MapPicture, syntax.MapSize, syntax.MapFile, syntax.Resources, syntax.Fog,
)  # fmt: skip
SCORED_PARTS = syntax.Win | syntax.Evolve | syntax.Learn
WITH_EFFECTS = syntax.Ability | syntax.Trigger | syntax.Timer
DIRECT_FIRE = syntax.Policy("fire", syntax.Name("direct"))
MEMORIES = {"last_seen", "seen_ago"}
# A few small primitives are all compiled, used or not, so that similar files share the code.
FEW_PRIMITIVES, LITTLE_EFFORT = 12, 1_000


def is_library(names: Names) -> bool:
    """Whether the files only declare things for a scenario to import."""
    return bool(names.declarations) and not any(
        isinstance(each, SCENARIO_PARTS) for each in names.declarations
    )


def check_linked(
    linked: Linked, overrides: Overrides, report: Report
) -> tuple[Scope, Model | None]:
    """What is known of each name, and the model unless there are errors or it is a library."""
    files, has_world = linked.imports.files, linked.imports.world is not None
    source, names = files[-1].module.source, linked.names(report if has_world else Report())
    scope, start = Scope(linked.world, names, report, infer, routine_of), Span(source, 0, 0)
    if not has_world:
        return scope, None  # Every other message would be a consequence.

    scope = with_features(scope)
    new_values = new_constants(scope, "--set", overrides.constants)
    new_ranges = new_constants(scope, "--vary", overrides.ranges)
    order = in_order(names, new_values, report)
    written = scope.only(names.all(syntax.Evolve), "`evolve`")
    block, planned = block_for(scope, written, overrides), None
    scope = evolve(scope, chosen=frozenset(each.text for each in syntax.chosen_in(block)))
    # A chosen constant that is set is left one value to choose from.
    new_ranges |= {
        n: syntax.Choices((each,)) for n, each in new_values.items() if n in scope.chosen
    }
    new_values = settled_choices(scope, written, new_ranges) | new_values
    # The map needs constants, and a point's range needs the map, so they are worked out twice.
    early = with_constants(evolve(scope, report=Report()), order, new_values, new_ranges, None)
    early = evolve(early, report=report)
    board = read_board(early, {file.module.source: file.folder for file in files}, start)
    scope = evolve(scope, terrain=board.terrain)
    scope = with_constants(scope, order, new_values, new_ranges, board.regions)
    scope = evolve(scope, stats=check_stats(scope))
    types = check_types(scope)
    forces = place_units(scope, board, types)
    scope = evolve(scope, placements=forces.placements)
    scope = evolve(scope, primitives=define_primitives(scope, order))
    effects = check_effects(scope)
    victims = victims_of(scope, types, effects)
    types = with_fighters(types, victims)
    scope = evolve(scope, primitives=sparing_allies(scope, victims))

    if not is_library(names):
        check_side_count(scope, start)
    controllers = Controllers.of(scope, order)
    learning = check_learning(scope)
    control = check_control(scope, controllers, forces, learning)
    reflexes = check_reflexes(scope, controllers, forces)
    referee = check_referee(scope)
    setup = setup_of(scope, board, types, forces, referee)
    if block:
        planned = check_plan(scope, block, overrides, controllers, control, setup, linked.internal)
        block = planned.block
    catalogue = controllers.catalogue
    if len(catalogue.in_use) > MAX_PRIMITIVES:
        extra = list(catalogue.in_use.values())[MAX_PRIMITIVES]
        scope.error(extra, errors.TooManyPrimitives(MAX_PRIMITIVES))
    if setup is None or report.has_errors:
        return scope, None

    # A side that states no reward is rewarded for winning.
    scores = {REWARD + side: learning.rewards.get(side) or won(side) for side in (0, 1)}
    scores |= planned.scores if planned else {}
    code = code_of(scope, setup, catalogue, referee.conditions, scores, effects)
    if code is None:
        return scope, None
    plain = controllers.plain()
    used = [catalogue.bodies[number] for number in catalogue.in_use]
    model = Model(
        name=source.name,
        setup=evolve(
            watching(setup, scores.values()),
            is_random=setup.is_random or any(map(draws, used)),
            has_own_strike=STRIKE_EFFECT in effects,
            has_strike_needs=STRIKE_NEEDS in effects,
            remembers=setup.fog and bool(MEMORIES & reads([*used, *terms_of(effects.values())])),
        ),
        productions=tuple(catalogue.productions),
        bodies=catalogue.bodies,
        controllers=plain,
        own_controllers=tuple(n for n in plain if is_own(linked, names, n, source)),
        lineup=control.lineup({}),
        scripting=learning.scripting,
        plan=planned.plan if planned else None,
        code=evolve(code, reflexes=reflexes),
        standalone=standalone(
            linked, board.terrain, new_lets(scope, new_values, new_ranges), block
        ),
        names=frozenset(names.symbols),
        win_conditions=referee.conditions,
        scores=scores,
    )
    for name in unused(linked, names, model, source):
        scope.error(name, errors.Unused(names.symbols[name.text].kind, name.text))
    known = {number for each in setup.types for number in each.abilities}
    for symbol in names.by_kind[NameKind.ABILITY]:
        if symbol.index not in known and symbol.name.span.source is source:
            scope.error(symbol.name, errors.NobodyCan(symbol.name.text))
    return scope, model


def with_features(scope: Scope) -> Scope:
    """The scope with the vocabulary that the file's rules call for."""
    names = scope.names
    features = {
        Feature.EFFECTS: any(isinstance(each, WITH_EFFECTS) for each in names.declarations),
        Feature.DIRECT_FIRE: DIRECT_FIRE in names.all(syntax.Policy),
        Feature.STRIKE_NEEDS: any(map(strike_needs, names.all(syntax.Trigger))),
        Feature.NEUTRALS: bool(names.all(syntax.Neutral)),
    }
    for feature in filter(features.get, features):
        scope = evolve(scope, world=scope.world.amended(feature))
    # The engine knows what a strike needs, so the library's actions need only to ask it.
    rules = "fire direct" * (features[Feature.DIRECT_FIRE] or features[Feature.STRIKE_NEEDS])
    return evolve(scope, routine_of=partial(routine_of, rules=rules))


def routine_of(action: Action, rules: str = "") -> Routine:
    assert action.module is not None
    return library_routine(f"use {action.module}\n{rules}", action.name)


@cache
def library_routine(text: str, name: str) -> Routine:
    """An action of a module that is checked by itself, so that no file gains or hides its names."""
    report = Report()
    scope, _ = check_linked(link(Source("", text), Path(), report), Overrides(), report)
    definition = scope.primitives[name]
    inputs = {each.name: input_of(scope.world, each.type) for each in definition.parameters}
    return Routine(tuple(inputs.values()), definition.infer(scope.seen_by(Viewer.UNIT, inputs)))


def setup_of(
    scope: Scope, board: Board, types: Types, forces: Forces, referee: Referee
) -> Setup | None:
    """None unless there are two sides, and every unit has its place."""
    world, names = scope.world, scope.names
    points, periods = check_points(scope), periods_of(scope)
    messages = names.by_kind[NameKind.MESSAGE]
    if messages and not world.has_messages:
        scope.error(messages[0].name, errors.NotInWorld(world.name, "messages"))
    elif len(messages) > MAX_MESSAGES:
        scope.error(messages[MAX_MESSAGES].name, errors.TooMany(MAX_MESSAGES, "messages"))
    if len(names.by_kind[NameKind.SIDE]) != 2 or forces.doubtful_sides or None in types:
        return None
    if not {placement.side for placement in forces.placements} >= {0, 1}:
        return None
    clash = Clash[referee.policies["clash"].upper()]
    has_chance = world.has_chance or clash is Clash.RANDOM or mentions_chance(names)
    fielded = [type for squad in forces.squads if (type := types[squad.type])]
    has_chance |= any(stat.upper in type.stats for stat in world.stats for type in fielded)
    return Setup(
        world=world.name,
        sides=names.texts(NameKind.SIDE),
        terrain=board.terrain,
        types=tuple(each for each in types if each),
        roles=names.texts(NameKind.ROLE),
        regions=board.regions,
        points=points,
        messages=names.texts(NameKind.MESSAGE),
        placements=forces.placements,
        squads=tuple(forces.squads),
        limit=referee.limit,
        wins=referee.wins,
        is_random=has_chance or any(map(is_drawn, forces.placements)),
        win_changes=changes_to(referee.conditions),
        clash=clash,
        hits_target=referee.policies["hit"] == "target",
        needs_sight=referee.policies["fire"] == "direct",
        queues=referee.policies["traffic"] == "queue",
        periods=periods,
        stocks=forces.stocks,
        fog=referee.fog,
        own_stats=names.texts(NameKind.STAT),
        variables=names.texts(NameKind.VARIABLE),
        abilities=names.texts(NameKind.ABILITY),
        ranges=tuple(scope.ranges),
        values=drawn_values(scope),
    )


def mentions_chance(names: Names) -> bool:
    """Whether the user's files call `chance`. The plan needs this before it picks primitives."""
    return any(
        is_called and name.text == "chance" and names.callee(name) is None
        for each in names.declarations
        if is_users(each)
        for name, is_called in mentions(each)
    )


def code_of(
    scope: Scope,
    setup: Setup,
    catalogue: Catalogue,
    wins: Sequence[Term],
    scores: Mapping[int, Term],
    effects: Mapping[int, Effect],
) -> Code | None:
    largest_side = max(
        Counter(each.side for each in setup.placements if each.side != NEUTRAL).values()
    )
    writer = modules.Writer(scope.world, list(setup.points.values()), largest_side)
    are_few = len(catalogue.bodies) <= FEW_PRIMITIVES
    if are_few:
        answers, effort = writer.answers(catalogue.bodies, LITTLE_EFFORT)
    if not are_few or effort > LITTLE_EFFORT:
        used = {number: catalogue.bodies[number] for number in catalogue.in_use}
        answers, effort = writer.answers(used, MAX_EFFORT)
    referee, numbers = writer.referee_module(wins, scores)
    effects_code = writer.effects_module(effects, MAX_EFFORT)
    if effects_code is None:
        scope.error(longest(scope, WITH_EFFECTS), errors.TooMuchCode("the effects"))
    elif effort > MAX_EFFORT:
        largest = max(answers, key=lambda number: len(answers[number]))
        scope.error(catalogue.in_use[largest], errors.TooMuchCode("the primitives in use"))
    elif modules.effort(referee.count("\n")) > MAX_EFFORT:
        at = longest(scope, SCORED_PARTS)
        scope.error(at, errors.TooMuchCode("the `win` lines and the scores"))
    elif len(writer.watch_slots) > MAX_OWN_WATCHES:
        error = errors.TooMany(MAX_OWN_WATCHES, "uses of `ever`, `first_time`, `mean` and `peak`")
        scope.error(longest(scope, syntax.Evolve), error)
    elif writer.routine_effort > MAX_EFFORT:
        scope.error(longest(scope, syntax.Primitive), errors.TooMuchCode("the values in use"))
    else:
        actions = writer.action_modules(catalogue.bodies[number] for number in answers)
        primitives = writer.primitives_modules(answers)
        return Code(primitives, referee, numbers, kinds_of(catalogue), effects_code, actions)
    return None


def longest(scope: Scope, kinds: type | UnionType) -> syntax.Declaration:
    nodes = [each for each in scope.names.declarations if isinstance(each, kinds)]
    return max(nodes, key=lambda node: node.span.end - node.span.start)


def kinds_of(catalogue: Catalogue) -> tuple[int, ...]:
    return tuple(
        int(Kind.DRAWN_TARGET if kind is Kind.TARGET and draws(catalogue.bodies[n]) else kind)
        for n, kind in enumerate(each.kind for each in catalogue.productions)
    )


def is_own(linked: Linked, names: Names, text: str, source: Source) -> bool:
    return names.symbols[text].name.span.source is source and text not in linked.internal


def unused(linked: Linked, names: Names, model: Model, source: Source) -> Iterator[syntax.Name]:
    used = set[str]()
    for number in model.plan.primitives if model.plan else ():
        production = model.productions[number]
        used.add(production.name)
        used.update(name for p in production.parameters if p.domain for name in p.domain.names)
    used.update(names.texts(NameKind.SIDE, NameKind.ROLE))
    used.update(each.name.text for each in names.all(syntax.Terrain))
    for root in linked.own if model.setup.own_stats or model.setup.variables else ():
        used.update(n.name.text for n in syntax.walk(root) if isinstance(n, syntax.Attribute))
    idle = {text for text in names.symbols.keys() - used if is_own(linked, names, text, source)}
    for declaration in reversed(names.declarations):  # The long library comes first.
        if idle:
            idle -= {name.text for name, _ in mentions(declaration)}
    yield from (symbol.name for text, symbol in names.symbols.items() if text in idle)
