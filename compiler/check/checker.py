"""Runs the checker's passes in order, and puts the model together."""

from collections import Counter
from collections.abc import Sequence

from attrs import evolve

from warlang.compiler.check import constants, primitives
from warlang.compiler.check.board import Board
from warlang.compiler.check.catalogue import Catalogue
from warlang.compiler.check.context import Context, Item
from warlang.compiler.check.control import Command
from warlang.compiler.check.controllers import Controllers
from warlang.compiler.check.declarations import declare, in_order
from warlang.compiler.check.imports import File
from warlang.compiler.check.names import CONTROLLER_KINDS, Symbol
from warlang.compiler.check.overrides import new_constants, new_control, new_evolve
from warlang.compiler.check.placement import Deployment, is_drawn, unit_type
from warlang.compiler.check.planning import Planner
from warlang.compiler.check.referee import Referee
from warlang.compiler.check.standalone import standalone
from warlang.compiler.codegen import modules
from warlang.compiler.limits import MAX_PRIMITIVES, MAX_TIME
from warlang.compiler.model import Model, Overrides
from warlang.compiler.terms import Constant, parts, reads
from warlang.grammar import syntax
from warlang.grammar.source import Span
from warlang.runtime.evaluation.lineup import Code
from warlang.runtime.worlds.setup import MAX_MESSAGES, Clash, Region, Setup

SCENARIO_PARTS = (
    syntax.Side, syntax.Win, syntax.Limit, syntax.Clash, syntax.Evolve, syntax.Learn,
    syntax.MapPicture, syntax.MapSize, syntax.MapFile,
)  # fmt: skip
# Up to this many primitives are all compiled, used or not, so that similar files share the code.
FEW_PRIMITIVES = 12


def is_library(context: Context) -> bool:
    """Whether the files only declare things for a scenario to import."""
    return bool(context.declarations) and not any(
        isinstance(each, SCENARIO_PARTS) for each in context.declarations
    )


def check_files(context: Context, files: Sequence[File], overrides: Overrides) -> Model | None:
    """The model, unless there are errors or the files are only a library."""
    source = files[-1].module.source
    declare(context)
    changed = new_constants(context, overrides)
    order = in_order(context, changed)
    define_constants(context, order, changed)
    start = None if is_library(context) else Span(source, 0, 0)
    board = Board(context)
    board.read(
        {file.module.source: file.folder for file in files},
        start if context.by_kind["side"] else None,
    )
    context.terrain = board.terrain
    controllers = define_controllers(context, order)
    deployment, regions = deploy(context, board, start)
    command = Command(context, controllers, list(deployment.squads))
    changed_side = new_control(context, overrides)
    for index, side in enumerate(sides(context)):
        is_changed = changed_side and changed_side.name == side.name
        command.side(index, changed_side if changed_side and is_changed else side, deployment)
    learn_blocks = context.all(syntax.Learn)
    for name in dict.fromkeys(each.side for each in learn_blocks):
        own = [each for each in learn_blocks if each.side == name]
        context.only(own, f"`learn {name.text}`")
        command.learn(own[0])
    referee = Referee(context)
    for win in context.all(syntax.Win):
        referee.add_win(win)
    setup = make_setup(context, deployment, regions, referee)
    block = context.only(context.all(syntax.Evolve), "`evolve`")
    block = block and new_evolve(context, block, overrides)
    plan = Planner(context, command, referee, block, setup).plan() if block else None
    for index in (0, 1):
        referee.set_reward(index, command.rewards.get(index))
    catalogue = controllers.catalogue
    if len(catalogue.in_use) > MAX_PRIMITIVES:
        extra = list(catalogue.in_use.values())[MAX_PRIMITIVES]
        message = f"more than {MAX_PRIMITIVES} primitives are in use"
        context.error(extra, message, "that is the limit; give similar ones a parameter instead")
    if start is None or setup is None or context.problems or context.failures:
        return None
    used = {number: catalogue.bodies[number] for number in catalogue.in_use}
    bodies = catalogue.bodies if len(catalogue.bodies) <= FEW_PRIMITIVES else used
    points = list(setup.points.values())
    plain = controllers.plain()
    largest_side = max(Counter(placement.side for placement in setup.placements).values())
    return Model(
        name=source.name,
        setup=evolve(setup, primitives_read=reads(list(used.values()))),
        productions=tuple(catalogue.productions),
        bodies=catalogue.bodies,
        controllers=plain,
        own_controllers=tuple(n for n in plain if context.symbols[n].name.span.source is source),
        lineup=command.lineup({}),
        scripting=command.scripting,
        plan=plan,
        code=Code(
            modules.primitives_module(context.world, points, bodies, largest_side),
            *modules.referee_module(context.world, points, referee.conditions, referee.scores),
            tuple(int(each.kind) for each in catalogue.productions),
        ),
        standalone=standalone(files, board.terrain, changed, block, changed_side),
        names=frozenset(context.symbols),
    )


def define_constants(
    context: Context, order: list[Symbol], changed: dict[str, syntax.Expr]
) -> None:
    for symbol in order:
        match symbol.declaration:
            case syntax.Let() as node:
                primitives.define_constant(context, node, changed.get(node.name.text))
            case syntax.Point() as node:
                primitives.define_point(context, node)


def define_controllers(context: Context, order: list[Symbol]) -> Controllers:
    for symbol in order:
        if isinstance(symbol.declaration, syntax.Primitive):
            primitives.define_primitive(context, symbol.declaration)
    controllers = Controllers(context, Catalogue(context))
    controllers.catalogue.add_declared()
    for symbol in order:
        if symbol.kind in CONTROLLER_KINDS:
            controllers.define(symbol)
    for index, symbol in enumerate(context.by_kind["message"]):
        if index == 0 and not context.world.has_messages:
            context.error(symbol.name, f"the {context.world.name} world has no messages")
        elif index == MAX_MESSAGES:
            context.error(symbol.name, f"there are more than {MAX_MESSAGES} messages")
    return controllers


def declarations_of(context: Context, kind: str, type: type[Item]) -> list[Item]:
    """Those that own their names, and so not the duplicates."""
    return [
        each.declaration for each in context.by_kind[kind] if isinstance(each.declaration, type)
    ]


def sides(context: Context) -> list[syntax.Side]:
    return declarations_of(context, "side", syntax.Side)


def deploy(context: Context, board: Board, start: Span | None) -> tuple[Deployment, list[Region]]:
    regions = [board.region(each) for each in declarations_of(context, "region", syntax.Region)]
    for point in declarations_of(context, "point", syntax.Point):
        if point.name.text in context.values:
            board.cell(point.value, "`point`")
    types = [
        unit_type(context, each) for each in declarations_of(context, "unit type", syntax.Unit)
    ]
    deployment, declared = Deployment(context, board, types), sides(context)
    for index, side in enumerate(declared):
        deployment.side(index, side)
    context.placements = deployment.placements
    is_whole = len(declared) == len(context.all(syntax.Side)) and not context.is_broken("side")
    if len(declared) > 2:
        context.error(declared[2].name, "a scenario has two sides, and this is a third")
    elif start and len(declared) < 2 and is_whole:
        context.error(
            declared[0].name if declared else start,
            f"a scenario needs two sides, but this has {'only one' if declared else 'none'}",
            "declare one as in `side red { place Light at (0, 0), control Rush }`",
        )
    elif is_whole:
        board.report_unclaimed()
    return deployment, regions


def make_setup(
    context: Context, deployment: Deployment, regions: list[Region], referee: Referee
) -> Setup | None:
    world, node = context.world, context.only(context.all(syntax.Limit), "`limit`")
    limit = node and constants.whole(context, node.value, "limit", 1, MAX_TIME, world.time)
    clash = clash_policy(context)
    if context.problems or context.failures:
        return None
    points = {}
    for name in context.names("point"):
        x, y = (
            float(each.value) for each in parts(context.values[name]) if isinstance(each, Constant)
        )
        points[name] = (x, y)
    return Setup(
        world=world.name,
        sides=context.names("side"),
        terrain=deployment.board.terrain,
        types=tuple(each for each in deployment.types if each),
        roles=context.names("role"),
        regions=tuple(regions),
        points=points,
        messages=context.names("message"),
        placements=tuple(deployment.placements),
        squads=tuple(deployment.squads),
        limit=limit or world.default_limit,
        wins=tuple(referee.wins),
        is_random=world.has_chance
        or clash is Clash.RANDOM
        or any(map(is_drawn, deployment.placements)),
        primitives_read=frozenset(),
        wins_read=reads(referee.conditions),
        clash=clash,
    )


def clash_policy(context: Context) -> Clash:
    node = context.only(context.all(syntax.Clash), "`clash`")
    policies = {policy.name.lower(): policy for policy in Clash}
    if node and not context.world.has_map:
        context.error(node, f"the {context.world.name} world has no cells to clash over")
    elif node and context.choose(node.policy, "policy", list(policies)):
        return policies[node.policy.text]
    return Clash.BOTH
