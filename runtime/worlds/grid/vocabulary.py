"""What the grid world offers to the language."""

from warlang.runtime.worlds.types import PLAIN, TICKS, Number, Sort
from warlang.runtime.worlds.vocabulary import Action, Attribute, Members, Setting, Stats, Vocabulary

MAX_UNITS = 4_096
CROWD = 32  # from so many units on a side, `nearest` beats a visit to each
WEAPON = ("damage", "range", "attack")

STATS = (
    Setting("hp", PLAIN, "Hit points at the start."),
    Setting("damage", PLAIN, "Hit points that a strike takes."),
    Setting("range", PLAIN, "How far a strike reaches, in cells as the crow flies."),
    Setting("move", TICKS, "How long a step to a neighbouring cell takes."),
    Setting("attack", TICKS, "How long a strike takes."),
)

PLACE_OPTIONS = (
    Setting("after", TICKS, "When the units arrive.", lowest=0),
    Setting("every", TICKS, "The time between one wave and the next."),
    Setting("times", PLAIN, "How many waves there are.", highest=MAX_UNITS),
    Setting("hp", PLAIN, "Hit points at the start, in place of the type's."),
)


def stored(name: str, dimension: Number, doc: str) -> Attribute:
    return Attribute(name, dimension, f'senses.whole(senses.unit(state, {{unit}})["{name}"])', doc)


ATTRIBUTES = (
    stored("hp", PLAIN, "Hit points left."),
    stored("max_hp", PLAIN, "The hit points of its type."),
    stored("damage", PLAIN, "Hit points that its strike takes, or 0."),
    stored("range", PLAIN, "How far its strike reaches, or 0."),
    stored("move", TICKS, "How long its step takes, or 0 if it cannot move."),
    stored("attack", TICKS, "How long its strike takes, or 0."),
    stored("x", PLAIN, "Its column, from 0 at the left."),
    stored("y", PLAIN, "Its row, from 0 at the top."),
    Attribute(
        "fighter", Sort.BOOL, '(senses.unit(state, {unit})["damage"] > 0)', "Whether it can attack."
    ),
    Attribute("busy", TICKS, "senses.busy(state, {unit})", "Ticks left on its order."),
    Attribute(
        "distance",
        PLAIN,
        "senses.distance(state, me, {unit})",
        "Cells from `me`, across plus down.",
        relative=True,
    ),
    Attribute(
        "in_range",
        Sort.BOOL,
        "senses.in_range(state, me, {unit})",
        "Whether `me` could strike it without moving.",
        relative=True,
    ),
    Attribute(
        "reachable",
        Sort.BOOL,
        "senses.reachable(state, me, {unit})",
        "Whether `me` could walk to within range of it, if no unit stood in the way.",
        relative=True,
        costly=True,
    ),
)

ACTIONS = (
    Action("attack", {"target": Sort.ENEMY}, "Strike the target, or step towards its range."),
    Action("approach", {"target": Sort.UNIT}, "Step towards the target, or wait beside it."),
    Action("approach", {"target": Sort.POINT}, "Step towards the point, or wait beside it."),
    Action("wait", {"time": TICKS}, "Do nothing for a time.", positive=("time",)),
    Action("retreat", {"target": Sort.UNIT}, "Step away from the target, or wait if cornered."),
    Action("enter", {"region": Sort.REGION}, "Step towards the region, or wait inside it."),
)
ATTACK, APPROACH, APPROACH_POINT, WAIT, RETREAT, ENTER = range(len(ACTIONS))


def type_problem(stats: Stats) -> str | None:
    if "hp" not in stats:
        return "it needs `hp`"
    missing = [name for name in WEAPON if name not in stats]
    if 0 < len(missing) < len(WEAPON):
        return f"`damage`, `range` and `attack` come together, and it has no `{missing[0]}`"
    return None


LIVING = Members(
    start="0",
    stop="senses.living(state, {side})",
    unit="senses.member(state, {side}, {index})",
    nearest="senses.nearest(state, me, {side})",
    crowd=CROWD,
)

VOCABULARY = Vocabulary(
    name="grid",
    time=TICKS,
    default_limit=3000,
    length=PLAIN,
    has_map=True,
    has_messages=False,
    has_chance=False,
    actions_per_rule=1,
    most_units=MAX_UNITS,
    stats=STATS,
    place_options=PLACE_OPTIONS,
    attributes=ATTRIBUTES,
    functions=(),
    actions=ACTIONS,
    members=LIVING,
    known_enemies=LIVING,
    side_code='senses.whole(senses.unit(state, {unit})["side"])',
    own_side_code='state["turn"]',
    type_code='senses.whole(senses.unit(state, {unit})["type"])',
    role_code='senses.whole(senses.unit(state, {unit})["role"])',
    distance_code="(abs({ax} - {bx}) + abs({ay} - {by}))",
    inside_code="senses.inside(state, {unit}, {region})",
    decides=lambda stats: "move" in stats or "damage" in stats,
    start_hp=lambda stats: stats["hp"],
    type_problem=type_problem,
    place_problem=lambda stats, every_type: None,
)
