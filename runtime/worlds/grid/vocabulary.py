"""What the grid world offers to the language."""

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from warlang.runtime.worlds.types import PLAIN, TICKS, Group, Sort, Type
from warlang.runtime.worlds.vocabulary import (
    Action,
    Amendment,
    Attribute,
    Change,
    Feature,
    Function,
    Members,
    OwnRules,
    Setting,
    Stats,
    Vocabulary,
)

MAX_SIDE = 512
MAX_UNITS = 4_096  # that are placed
MAX_LIVING = 1_000  # a side with so many, living or being made, makes no more
MAX_DEAD = 64  # units that were made and have died, before their room is used again
CROWD = 8  # from so many units on a side, `nearest` beats a visit to each
MAX_LOAD = 1_000_000_000
WEAPON = ("damage", "range", "attack")

STATS = (
    Setting("hp", PLAIN, "Hit points at the start."),
    Setting(
        "damage",
        PLAIN,
        "Hit points that a strike takes. From a range such as `0..2`, each strike draws its own.",
        upper="max_damage",
    ),
    Setting("range", PLAIN, "How far a strike reaches, in cells as the crow flies."),
    Setting("move", TICKS, "How long a step to a neighbouring cell takes."),
    Setting("attack", TICKS, "How long a strike takes."),
    Setting("sight", PLAIN, "How far it sees under fog, as the crow flies.", highest=2 * MAX_SIDE),
    Setting("cost", PLAIN, "What it takes from its side's stock to make."),
    Setting("made_in", TICKS, "How long it takes to make."),
    Setting("harvest", TICKS, "How long it takes to harvest a load."),
    Setting("carry", PLAIN, "The size of that load, which is 1 unless stated.", highest=MAX_LOAD),
    Setting("stores", Sort.BOOL, "Whether it takes deliveries."),
)

PLACE_OPTIONS = (
    Setting("after", TICKS, "When the units arrive.", lowest=0),
    Setting("every", TICKS, "The time between one wave and the next."),
    Setting("times", PLAIN, "How many waves there are.", highest=MAX_UNITS),
    Setting("hp", PLAIN, "Hit points at the start, in place of the type's."),
    Setting("load", PLAIN, "What a resource holds, or a harvester carries.", highest=MAX_LOAD),
)


def of_unit(name: str) -> str:
    return f'senses.int64(senses.unit(state, {{unit}})["{name}"])'


def of_type(name: str) -> str:
    return f'senses.int64(senses.stats(state, {of_unit("type")})["{name}"])'


def fixed(name: str, type: Type, doc: str, stat: str | None = None) -> Attribute:
    """A stat, or as a condition whether the unit has it."""
    stat = stat or name
    code = of_unit(stat) if stat in (*WEAPON, "move") else of_type(stat)
    code = f"({code} > 0)" if type is Sort.BOOL else code
    return Attribute(name, type, code, doc, Change.NOTHING, stat=stat)


def relative(
    name: str, type: Type, doc: str, *, costly: bool = False, within: str | None = None
) -> Attribute:
    """`within` names the sense that gives the greatest `distance` at which it can be true."""
    code = f"senses.{name}(state, me, {{unit}})"
    farthest = within and f"senses.{within}(state, me)"
    return Attribute(
        name, type, code, doc, Change.STEP, relative=True, costly=costly, farthest=farthest
    )


def timed(name: str, type: Type, doc: str, **traits: Any) -> Attribute:
    """One that orders change. The sense of its name gives it."""
    return Attribute(name, type, f"senses.{name}(state, {{unit}})", doc, Change.TICK, **traits)


HP = Attribute("hp", PLAIN, of_unit("hp"), "Hit points left.", Change.EFFECT)
IS_FIGHTER = "Whether it has a strike, or an ability that can hurt an enemy."

ATTRIBUTES = (
    HP,
    fixed("max_hp", PLAIN, "The hit points of its type.", "hp"),
    fixed("damage", PLAIN, "The least that its strike takes, or 0."),
    Attribute(
        "max_damage", PLAIN, of_unit("max_damage"), "The most that it takes.", Change.NOTHING
    ),
    evolve(
        fixed("range", PLAIN, "How far its strike reaches, or 0."),
        greatest='state["longest_range"]',
    ),
    fixed("move", TICKS, "How long its step takes, or 0 if it cannot move."),
    fixed("attack", TICKS, "How long its strike takes, or 0."),
    fixed("fighter", Sort.BOOL, IS_FIGHTER, "range"),
    Attribute("x", PLAIN, of_unit("x"), "Its column, from 0 at the left.", Change.STEP),
    Attribute("y", PLAIN, of_unit("y"), "Its row, from 0 at the top.", Change.STEP),
    Attribute(
        "position",
        Sort.POINT,
        f"senses.cells.number({of_unit('x')}, {of_unit('y')})",
        "The cell that it stands on.",
        Change.STEP,
    ),
    timed("busy", TICKS, "Ticks left on its order."),
    timed("next_x", PLAIN, "The column that it is stepping to, or else its own."),
    timed("next_y", PLAIN, "The row that it is stepping to, or else its own."),
    timed("next_position", Sort.POINT, "The cell that it is stepping to, or else its own."),
    timed(
        "incoming",
        PLAIN,
        "The damage of the strikes under way that it will not step out of.",
        costly=True,
    ),
    relative("distance", PLAIN, "Cells from `me`, across plus down."),
    relative(
        "steps",
        PLAIN,
        "Steps from `me` round the walls, each counted by its `slows`. With no way, it is the "
        "number of cells on the map, times the greatest `slows`.",
        costly=True,
    ),
    relative(
        "in_range",
        Sort.BOOL,
        "Whether `me` could strike it without moving.",
        within="farthest_in_range",
    ),
    relative(
        "in_sight",
        Sort.BOOL,
        "Whether no wall, nor terrain that blocks sight, lies between it and `me`.",
        costly=True,
    ),
    relative(
        "reachable",
        Sort.BOOL,
        "Whether `me` could walk to within range of it, if no unit stood in the way.",
        costly=True,
        within="farthest_reachable",
    ),
    Attribute(
        "rank",
        PLAIN,
        "senses.rank(state, {unit})",
        "How many of its side and type come before it in unit order.",
        Change.NOTHING,
        costly=True,
    ),
    relative("older", Sort.BOOL, "Whether it comes before `me` in unit order."),
    Attribute(
        "approachable",
        Sort.BOOL,
        "senses.approachable(state, me, {unit})",
        "Whether `me` is beside it, or a cell beside it is free and not walled off.",
        Change.TICK,
        relative=True,
    ),
    # The economy
    Attribute(
        "load", PLAIN, of_unit("load"), "What it carries, or what a resource holds.", Change.EFFECT
    ),
    fixed("cost", PLAIN, "What it costs to make, or 0."),
    fixed("sight", PLAIN, "How far it sees under fog."),
    fixed("harvester", Sort.BOOL, "Whether it can harvest.", "harvest"),
    fixed("stores", Sort.BOOL, "Whether it takes deliveries."),
    timed("making", Sort.BOOL, "Whether it is making a unit."),
    timed(
        "stock", PLAIN, "Its side's stock, less the cost of what is being made.", of_enemies=False
    ),
)

PLACE, CELLS = {"place": Sort.POINT}, Group(Sort.POINT)
UNDER_PLACE = "senses.cells.under(state, {place})"


def of_cells(
    name: str, parameters: Mapping[str, Type], type: Type, code: str, doc: str, **traits: Any
) -> Function:
    """`code` is a call of a function in `cells`."""
    return Function(name, parameters, type, f"senses.cells.{code}", doc, Change.TICK, **traits)


def remembered(name: str, field: str, doc: str) -> Function:
    code = f'number_of(state, senses.numbers_in(state, "{field}")[state["turn"]])'
    return of_cells(name, {}, Sort.POINT, code, doc, may_be_absent=True)


def last_seen(parameters: Mapping[str, Type], doc: str) -> Function:
    what = "{what}" if parameters else "-1"
    cells = "senses.memory.size(state)", f"senses.memory.last_seen(state, {{index}}, {what})"
    return Function("last_seen", parameters, CELLS, "", doc, Change.TICK, cells=cells)


LINE_OF_FIRE = Function(
    "line_of_fire",
    {"start": Sort.POINT, "end": Sort.POINT},
    Sort.BOOL,
    "True",
    "Whether a strike could pass between two units or points. Only `fire direct` stops one.",
    Change.NOTHING,
)
HAS_FOG = 'state["has_fog"] != 0 and state["turn"] < senses.NEUTRAL'

FUNCTIONS = (
    LINE_OF_FIRE,
    Function(
        "owned",
        {"what": Sort.UNIT_TYPE},
        PLAIN,
        "senses.owned(state, {what})",
        "How many of the type the side has, with those being made.",
        Change.TICK,
    ),
    Function(
        "price",
        {"what": Sort.UNIT_TYPE},
        PLAIN,
        'senses.int64(senses.stats(state, {what})["cost"])',
        "What the type costs to make.",
        Change.NOTHING,
    ),
    Function(
        "makes",
        {"what": Sort.UNIT_TYPE},
        Sort.BOOL,
        "senses.makes(state, senses.unit(state, me), {what})",
        "Whether `me` is of a type that makes it.",
        Change.NOTHING,
    ),
    Function(
        "phase",
        {"period": TICKS},
        TICKS,
        "senses.phase(state, float({period}))",
        "What is left of `elapsed` after the last whole period.",
        Change.TICK,
    ),
    # Cells
    Function(
        "free_neighbours",
        PLACE,
        CELLS,
        "",
        "The free cells beside a unit or a point: up, right, down and left.",
        Change.TICK,
        cells=("4", "senses.cells.free_neighbour(state, {place}, {index})"),
    ),
    Function(
        "cells_near",
        {**PLACE, "radius": PLAIN},
        CELLS,
        "",
        "The cells within a radius as the crow flies, in reading order, except the walls.",
        Change.NOTHING,
        cells=(
            "senses.cells.box_size(state, {place}, float({radius}))",
            "senses.cells.open_in_box(state, {place}, float({radius}), {index})",
        ),
    ),
    of_cells(
        "is_free",
        PLACE,
        Sort.BOOL,
        f"is_free(state, {UNDER_PLACE})",
        "Whether it is no wall, and no unit is on it or has claimed it.",
    ),
    of_cells(
        "is_solid",
        PLACE,
        Sort.BOOL,
        f"is_solid(state, {UNDER_PLACE})",
        "Whether it is a wall, off the map, or taken or claimed for a unit that cannot move.",
    ),
    of_cells(
        "can_reach",
        PLACE,
        Sort.BOOL,
        f"can_reach(state, me, {UNDER_PLACE})",
        "Whether `me` could walk there, if no unit stood in the way.",
    ),
    Function(
        "steps_between",
        {"start": Sort.POINT, "end": Sort.POINT},
        PLAIN,
        "senses.steps_between(state, senses.cells.nearest(state, {end}), "
        "senses.cells.nearest(state, {start}))",
        "As `steps`, between any two units or points.",
        Change.NOTHING,
        costly=True,
    ),
    of_cells(
        "next_step",
        {**PLACE, "within": PLAIN},
        Sort.POINT,
        "next_step(state, me, {place}, float({within}))",
        "The cell that `approach` would step to. It is absent where that would wait.",
        costly=True,
        may_be_absent=True,
    ),
    of_cells(
        "barrier",
        PLACE,
        Sort.RESOURCE,
        "barrier(state, me, senses.cells.nearest(state, {place}))",
        "The first resource that bars the shortest way there round the walls, if one does.",
        costly=True,
        may_be_absent=True,
    ),
    of_cells(
        "far_corner",
        {},
        Sort.POINT,
        'number(state["width"] - 1, state["height"] - 1)',
        "The bottom right cell.",
    ),
    # What a side remembers under fog
    of_cells(
        "is_explored",
        PLACE,
        Sort.BOOL,
        f"is_explored(state, {UNDER_PLACE})",
        "Whether a unit of the side has seen it while deciding. Without fog it is true.",
    ),
    of_cells(
        "nearest_unexplored",
        {},
        Sort.POINT,
        "nearest_unexplored(state, me)",
        "The cell that is not explored and is the shortest walk away, if there is one.",
        costly=True,
        may_be_absent=True,
    ),
    remembered(
        "last_building",
        "last_buildings",
        "Under fog, where the side last saw an enemy building, unless it has seen that go.",
    ),
    remembered("origin", "origins", "Under fog, where the side's first unit began."),
    last_seen({}, "Under fog, the cell where the side last saw each enemy that it has lost."),
    last_seen({"what": Sort.UNIT_TYPE}, "The same, for the enemies of one type."),
    Function(
        "seen_ago",
        PLACE,
        TICKS,
        f"senses.seen_ago(state, {UNDER_PLACE})",
        "The time since the side lost an enemy on the cell, if that is one of `last_seen`.",
        Change.TICK | Change.CLOCK,
        costly=True,
        may_be_absent=True,
    ),
)

MOVES = ("move",)

# Those that walk up to a unit come first, so that one comparison tells them from the rest.
ACTIONS = (
    Action(
        "attack",
        {"target": Sort.ENEMY},
        "Strike the target, or step towards its range.",
        uses=("range",),
    ),
    Action(
        "approach", {"target": Sort.UNIT}, "Step towards the target, or wait beside it.", uses=MOVES
    ),
    Action(
        "harvest",
        {"target": Sort.RESOURCE},
        "Harvest the resource, or step towards it. It fails unless `me` is an empty harvester.",
        guard="senses.can_harvest(state, me)",
        uses=("harvest",),
    ),
    Action(
        "deliver",
        {"target": Sort.ALLY},
        "Hand over the load, or step towards the target. It fails without a load or a store.",
        guard="senses.can_deliver(state, me, {target})",
        uses=("harvest",),
    ),
    Action("wait", {"time": TICKS}, "Do nothing for a time.", positive=("time",)),
    Action(
        "make",
        {"what": Sort.UNIT_TYPE, "towards": Sort.POINT},
        "Make a unit on the free neighbour nearest to the point. It fails if `me` cannot now.",
        guard="senses.can_make(state, me, {what})",
        product="what",
    ),
    Action(
        "approach", {"target": Sort.POINT}, "Step towards the point, or wait beside it.", uses=MOVES
    ),
    Action(
        "approach",
        {"target": Sort.POINT, "within": PLAIN},
        "Step towards the cells within this range of a unit or a point, or wait on one.",
        positive=("within",),
        uses=MOVES,
    ),
    Action(
        "queue",
        {"target": Sort.POINT},
        "Like `approach`, but wait behind whoever is in the way, and take no longer way round.",
        uses=MOVES,
    ),
    Action(
        "sneak",
        {"target": Sort.POINT},
        "Like `approach`, but keep out of every other enemy's range if some path does.",
        uses=MOVES,
    ),
    Action(
        "retreat",
        {"target": Sort.UNIT},
        "Step away from the target, or wait if cornered.",
        uses=MOVES,
    ),
    Action(
        "enter", {"region": Sort.REGION}, "Step towards the region, or wait inside it.", uses=MOVES
    ),
    Action(
        "engage",
        {"target": Sort.ENEMY, "caution": PLAIN},
        "Fight towards the target, timing each order to strike first. A loss weighs `caution` "
        "times a gain of the same cost.",
        guard='senses.unit(state, me)["range"] > 0',
        uses=("range",),
        module="engaging",
    ),
    Action(
        "build",
        {"what": Sort.UNIT_TYPE, "near": Sort.POINT},
        "Like `make`, but first walk to a site near the point, clear of buildings and resources.",
        guard="senses.can_make(state, me, {what})",
        product="what",
        module="building",
    ),
    Action(
        "explore",
        {},
        "Step towards the last enemy building seen, or else unseen ground. It fails without fog.",
        guard=HAS_FOG,
        uses=MOVES,
        module="scouting",
    ),
    Action(
        "step_to",
        PLACE,
        "Step to the cell. It fails unless that is a free neighbour, and `me` can move.",
        guard=f"senses.cells.can_step(state, me, {UNDER_PLACE})",
        uses=MOVES,
    ),
    Action(
        "forget_explored",
        {},
        "Wait, while the side forgets each cell that it does not see now. It fails without fog.",
        guard=HAS_FOG,
    ),
)
ATTACK, APPROACH, HARVEST, DELIVER, WAIT, MAKE = range(6)
APPROACH_POINT, APPROACH_WITHIN, QUEUE, SNEAK, RETREAT, ENTER = range(6, 12)
STEP_TO, FORGET_EXPLORED = range(len(ACTIONS) - 2, len(ACTIONS))
USE_ABILITY = len(ACTIONS)

LIVING = Members(
    start="0",
    stop="senses.living(state, {side})",
    unit="senses.member(state, {side}, {index})",
    nearest="senses.nearest(state, me, {side})",
    crowd=CROWD,
    nearest_within="senses.nearest_within(state, me, {side}, float({most}))",
)


def with_needs(changed_by: Change) -> tuple[Attribute | Action, ...]:
    """What asks whether a strike can be made, once that takes more than range."""
    in_range, reachable = (
        evolve(
            each,
            code=f"senses.fire.{each.name}(state, me, {{unit}})",
            changed_by=changed_by,
            costly=True,
        )
        for each in ATTRIBUTES
        if each.name in ("in_range", "reachable")
    )
    return (
        in_range,
        reachable,
        evolve(ACTIONS[ATTACK], guard=reachable.code.format(unit="{target}")),
    )


AMENDMENTS = {
    Feature.EFFECTS: Amendment(
        (evolve(HP, code="senses.exact_hp(state, {unit})"), fixed("fighter", Sort.BOOL, IS_FIGHTER))
    ),
    Feature.DIRECT_FIRE: Amendment(
        (
            *with_needs(Change.STEP),
            evolve(LINE_OF_FIRE, code="senses.fire.has_line(state, {start}, {end})", costly=True),
        )
    ),
    Feature.STRIKE_NEEDS: Amendment(with_needs(~Change.NOTHING)),
    Feature.NEUTRALS: Amendment(
        known_enemies=evolve(
            LIVING,
            stop="senses.foe_count(state, {side})",
            unit="senses.foe(state, {side}, {index})",
            nearest="senses.nearest_foe(state, me, {side})",
            nearest_within="senses.nearest_foe_within(state, me, {side}, float({most}))",
        )
    ),
}

OWN_RULES = OwnRules(
    stat_code="senses.own_stat(state, {unit}, {index})",
    variable_code="senses.variable(state, {unit}, {index})",
    set_variable_code="senses.set_variable(state, {unit}, {index}, {value} + 0.0, {is_assigned})",
    set_hp_code="senses.set_hp(state, {unit}, float({value}))",
    chosen_code='senses.chosen(state)[{depth} * state["unit_room"] + {index}]',
    can=Function(
        "can", {"what": PLAIN}, Sort.BOOL, "senses.can_use(state, me, {what})", "", Change.NOTHING
    ),
    ability_action=USE_ABILITY,
    amendments=AMENDMENTS,
)


def type_problem(stats: Stats) -> str | None:
    if "hp" not in stats:
        return "it needs `hp`"
    missing = [name for name in WEAPON if name not in stats]
    if 0 < len(missing) < len(WEAPON):
        return f"`damage`, `range` and `attack` come together, and it has no `{missing[0]}`"
    if "carry" in stats and "harvest" not in stats:
        return "`carry` is the size of a harvest, and it has no `harvest`"
    return None


VOCABULARY = Vocabulary(
    name="grid",
    time=TICKS,
    default_limit=3000,
    idle_ticks=10,
    length=PLAIN,
    has_map=True,
    has_economy=True,
    has_rests=True,
    has_memos=True,
    has_messages=False,
    has_chance=False,
    actions_per_rule=1,
    pause="wait(1 tick)",
    most_units=MAX_UNITS,
    stats=STATS,
    place_options=PLACE_OPTIONS,
    attributes=ATTRIBUTES,
    functions=FUNCTIONS,
    actions=ACTIONS,
    members=LIVING,
    known_enemies=LIVING,
    side_code=of_unit("side"),
    own_side_code='state["turn"]',
    own_rules=OWN_RULES,
    clock_code="senses.clock(state, {mark})",
    type_code=of_unit("type"),
    role_code=of_unit("role"),
    distance_code="(abs({ax} - {bx}) + abs({ay} - {by}))",
    point_inside_code="senses.cells.is_inside(state, {unit}, {region})",
    inside_code="senses.inside(state, {unit}, {region})",
    decides=lambda stats: any(name in stats for name in ("move", "damage", "harvest")),
    start_hp=lambda stats: stats["hp"],
    type_problem=type_problem,
    place_problem=lambda stats, every_type: None,
)
