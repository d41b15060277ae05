"""What the air world offers to the language.

No unit can read what it has not sensed: the only way to name an enemy is through `enemies`, which
holds the deciding aircraft's radar contacts, and what a radar cannot tell is not `of_enemies`.
"""

from enum import IntEnum

from warlang.runtime.worlds.types import (
    ANGLE,
    DURATION,
    LENGTH,
    PLAIN,
    SPEED,
    TURN_RATE,
    Sort,
    Type,
)
from warlang.runtime.worlds.vocabulary import (
    Action,
    Attribute,
    Change,
    Function,
    Members,
    Setting,
    Stats,
    Vocabulary,
)

MAX_AIRCRAFT = 256
MAX_MISSILES = 100  # that one aircraft carries
MAX_SPEED = 100_000

# What a unit type has unless it states otherwise.
DEFAULT_STATS: Stats = {"warning": 10_000, "fuse": 250, "kill_near": 1, "kill_far": 1}


def number(name: str, type: Type, doc: str, lowest: float, highest: float) -> Setting:
    return Setting(name, type, doc, lowest, highest, whole=False)


STATS = (
    number("speed", SPEED, "how fast it flies", 0, MAX_SPEED),
    number("turn", TURN_RATE, "how fast it can turn", 0, 180),
    number("radar", LENGTH, "how far an aircraft's radar sees", 0, 10**9),
    number("cone", ANGLE, "the whole width of the radar's view", 0, 360),
    number("warning", LENGTH, "how near a missile is when noticed (default 10 km)", 0, 10**9),
    Setting("missiles", PLAIN, "how many missiles an aircraft carries", 0, MAX_MISSILES),
    Setting("reload", DURATION, "the least time between two launches"),
    Setting("weapon", Sort.UNIT_TYPE, "the type of an aircraft's missiles"),
    Setting("fuel", DURATION, "how long a missile flies; a type that has it is a missile"),
    number("fuse", LENGTH, "a missile arrives when it passes this near (default 250 m)", 0, 10**9),
    number("kill_near", PLAIN, "a missile's chance to kill at launch (default 1)", 0, 1),
    number("kill_far", PLAIN, "its chance to kill as its fuel runs out (default 1)", 0, 1),
)
AIRCRAFT_STATS = ("radar", "cone", "warning", "missiles", "reload", "weapon")
MISSILE_STATS = ("fuse", "kill_near", "kill_far")
STATED_TOGETHER = (("radar", "cone"), ("missiles", "reload", "weapon"))


def is_aircraft(stats: Stats) -> bool:
    return "fuel" not in stats


def type_problem(stats: Stats) -> str | None:
    for name in ("speed", "turn"):
        if name not in stats:
            return f"an aircraft or missile needs `{name}`"
    for name in stats:
        if name in MISSILE_STATS and is_aircraft(stats):
            return f"`{name}` is for missiles, and a missile needs `fuel`"
        if name in AIRCRAFT_STATS and not is_aircraft(stats):
            return f"`{name}` is for aircraft, but `fuel` makes this a missile"
    for names in STATED_TOGETHER:
        missing = [name for name in names if name not in stats]
        if 0 < len(missing) < len(names):
            stated = next(name for name in names if name in stats)
            return f"`{stated}` needs " + " and ".join(f"`{name}`" for name in missing)
    return None


def place_problem(stats: Stats, types: tuple[Stats, ...]) -> str | None:
    if not is_aircraft(stats):
        return "it has `fuel`, so it is a missile, which is fired and never placed"
    if "weapon" in stats and is_aircraft(types[int(stats["weapon"])]):
        return "its `weapon` is an aircraft; a missile is a type with `fuel`"
    return None


def of_aircraft(name: str, unit: str = "{unit}") -> str:
    return f"senses.aircraft(state, {unit})['{name}']"


def private(name: str, type: Type, code: str, doc: str) -> Attribute:
    return Attribute(name, type, code, doc, Change.TICK, of_enemies=False)


def relative(name: str, type: Type, doc: str, *, costly: bool = False) -> Attribute:
    code = f"senses.{name}(state, me, {{unit}})"
    return Attribute(name, type, code, doc, Change.TICK, relative=True, costly=costly)


ATTRIBUTES = (
    Attribute("hp", PLAIN, of_aircraft("hp"), "1 while it is flying", Change.EFFECT),
    Attribute("x", LENGTH, of_aircraft("x"), "its position, eastwards", Change.STEP),
    Attribute("y", LENGTH, of_aircraft("y"), "its position, northwards", Change.STEP),
    Attribute("speed", SPEED, of_aircraft("speed"), "how fast it flies", Change.NOTHING),
    Attribute(
        "heading",
        ANGLE,
        "senses.heading(state, {unit})",
        "where it points: 0 is east and 90 is north, from -180 to 180",
        Change.STEP,
        costly=True,
    ),
    relative("distance", LENGTH, "how far it is from me"),
    relative("bearing", ANGLE, "its direction from my nose; left is positive", costly=True),
    relative("aspect", ANGLE, "0 when it points at me, and 180 when it points away", costly=True),
    relative("locked", Sort.BOOL, "whether my radar is locked on it"),
    relative("incoming", PLAIN, "the missiles known to be flying at it"),
    private("missiles", PLAIN, of_aircraft("missiles"), "the missiles that it has left"),
    private("loaded", Sort.BOOL, "senses.loaded(state, {unit})", "whether it can launch now"),
    private("contacts", PLAIN, of_aircraft("contact_count"), "how many enemies its radar sees"),
    private("searching", Sort.BOOL, "senses.searching(state, {unit})", "its radar is searching"),
    private("locking", Sort.BOOL, "senses.locking(state, {unit})", "its radar holds a lock"),
    private("searched", Sort.BOOL, of_aircraft("searched"), "an enemy's searching radar sees it"),
    private("spiked", Sort.BOOL, of_aircraft("spiked"), "an enemy's radar is locked on it"),
    Attribute(
        "threat_bearing",
        ANGLE,
        "senses.threat_bearing(state, {unit})",
        "from its nose to the nearest missile, else lock, else search that it senses; else 0",
        Change.TICK,
        of_enemies=False,
        costly=True,
    ),
)

FUNCTIONS = (
    Function(
        "heard",
        {"what": Sort.MESSAGE, "within": DURATION},
        Sort.BOOL,
        "senses.heard(state, me, int({what}), {within})",
        "whether a teammate sent this message at most so long ago",
        Change.TICK,
    ),
)


class Order(IntEnum):
    """The index of each action."""

    SEARCH = 0
    SILENCE = 1
    LOCK = 2
    FIRE = 3
    TURN = 4
    APPROACH_POINT = 5
    APPROACH_UNIT = 6
    ORBIT = 7
    STRAIGHT = 8
    SEND = 9


ACTIONS = {
    Order.SEARCH: Action("search", {}, "set the radar to search, which drops a lock", sets="radar"),
    Order.SILENCE: Action("silence", {}, "turn the radar off", sets="radar"),
    Order.LOCK: Action("lock", {"who": Sort.ENEMY}, "lock the radar on one enemy", sets="radar"),
    Order.FIRE: Action(
        "fire",
        {"who": Sort.ENEMY},
        "launch a missile; it fails without a lock on that enemy and a loaded missile",
        guard="senses.can_fire(state, me, {who})",
        sets="launch",
        needs=(("who", "locked"), ("me", "loaded"), ("me", "missiles")),
    ),
    Order.TURN: Action(
        "turn", {"angle": ANGLE}, "turn towards a bearing; left is positive", sets="course"
    ),
    Order.APPROACH_POINT: Action(
        "approach", {"spot": Sort.POINT}, "turn towards a point", sets="course"
    ),
    Order.APPROACH_UNIT: Action(
        "approach", {"who": Sort.UNIT}, "turn towards an aircraft", sets="course"
    ),
    Order.ORBIT: Action(
        "orbit",
        {"centre": Sort.POINT, "radius": LENGTH, "spin": PLAIN},
        "circle a point: clockwise if `spin` is negative, else counter-clockwise",
        positive=("radius",),
        sets="course",
    ),
    Order.STRAIGHT: Action("straight", {}, "fly straight on", sets="course"),
    Order.SEND: Action("send", {"what": Sort.MESSAGE}, "tell teammates, who hear it next step"),
}

VOCABULARY = Vocabulary(
    name="air",
    time=DURATION,
    default_limit=600,
    length=LENGTH,
    has_map=False,
    has_messages=True,
    has_chance=True,
    actions_per_rule=4,
    pause="straight()",
    most_units=MAX_AIRCRAFT,
    stats=STATS,
    place_options=(
        Setting(
            "heading",
            ANGLE,
            "where it points at first: 0 (the default) is east and 90 is north",
            lowest=-720,
            highest=720,
            whole=False,
            random=True,
        ),
    ),
    attributes=ATTRIBUTES,
    functions=FUNCTIONS,
    actions=tuple(ACTIONS[order] for order in Order),
    members=Members(
        "state['side_starts'][{side}]",
        "state['side_starts'][{side} + 1]",
        "{index}",
        present=of_aircraft("hp") + " > 0",
    ),
    known_enemies=Members(
        "0", of_aircraft("contact_count", "me"), "senses.contact(state, me, {index})"
    ),
    side_code=of_aircraft("side"),
    type_code=of_aircraft("type"),
    role_code=of_aircraft("role"),
    distance_code="senses.length({ax} - {bx}, {ay} - {by})",
    inside_code=None,
    decides=is_aircraft,
    start_hp=lambda stats: 1,
    type_problem=type_problem,
    place_problem=place_problem,
)
