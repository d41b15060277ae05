"""What a world offers to the language. Importing a vocabulary never imports Numba or NumPy.

Each `code` is a Python expression for the generated primitives. It may use `state` (the world's
state record), `me` (the deciding unit's id), `senses` (the world's module of that name) and the
`{fields}` that its class lists. It must not raise, change the game or yield NaN.
"""

from collections.abc import Callable, Mapping
from enum import Enum, Flag, auto
from typing import Any, TypeVar

from attrs import evolve, frozen

from warlang.runtime.worlds.types import PLAIN, Number, Sort, Type

Stats = Mapping[str, float]
Part = TypeVar("Part", "Attribute", "Function", "Action")


class Change(Flag):
    """What can change a reading, other than a unit's arrival or death. Shortcuts rely on it.

    A reading depends on the game's state alone, and knows times only as distances from now.
    """

    NOTHING = 0
    EFFECT = auto()  # a blow, a harvest or the like, when it lands
    STEP = auto()
    TICK = auto()  # anything else, such as an order being given or running down
    CLOCK = auto()  # it is `elapsed`
    ENEMY_STEP = auto()  # what STEP comes to for a unit that reads it from an enemy while it waits


@frozen
class Attribute:
    """Something to read from a unit. `code` has the field `{unit}`."""

    name: str
    type: Type
    code: str
    doc: str
    changed_by: Change
    of_enemies: bool = True  # False: only teammates know it, and the referee
    relative: bool = False  # it depends on `me`, so `fitness` and `win` cannot read it
    costly: bool = False  # worth a branch to avoid reading
    stat: str | None = None  # the stat of its type that it is, or is true for having
    greatest: str | None = None  # code for a number that no unit's is above
    farthest: str | None = None  # code for the greatest `distance` at which it can be true


@frozen
class Function:
    """Something that the deciding unit can ask. `code` has a field for each parameter.

    A point is passed as two floats, and given back as a `cell_number`.
    """

    name: str
    parameters: Mapping[str, Type]
    type: Type
    code: str
    doc: str
    changed_by: Change
    costly: bool = False
    may_be_absent: bool = False  # it is then negative
    # For a set of cells, in place of `code`: how many to try, and the one at `{index}`, or -1.
    cells: tuple[str, str] | None = None


@frozen
class Action:
    """An engine action. Several may share a name, if they differ in number or first type.

    A request for it carries its index in `Vocabulary.actions` and its arguments, where a point
    takes two places. It fails if a target is absent or `guard`, which has a field for each
    parameter that is not a point, is false.
    """

    name: str
    parameters: Mapping[str, Type]
    doc: str
    guard: str | None = None
    positive: tuple[str, ...] = ()  # parameters for which a constant must be above 0
    sets: str | None = None  # of a rule's actions that set the same thing, only the last counts
    # What `guard` implies: attributes, of `me` or of a parameter, that are true or above 0.
    needs: tuple[tuple[str, str], ...] = ()
    uses: tuple[str, ...] = ()  # stats, without which a unit can do nothing of it
    product: str | None = None  # the parameter for the type that it makes
    module: str | None = None  # of the library, if it is written there and not in the engine


@frozen
class Setting:
    """A stat of a unit type, or an option of a `place` line. Values are in base units."""

    name: str
    type: Type  # a number, or `Sort.UNIT_TYPE`, which gives an index into `Setup.types`
    doc: str
    lowest: float = 1
    highest: float = 10_000_000
    whole: bool = True
    random: bool = False  # whether `random(a..b)` is allowed
    upper: str | None = None  # if it may be a range `a..b`, the stat that takes its high end


@frozen
class Members:
    """How to visit the living units of `{side}` in unit order: `unit` for `{index}` in a range."""

    start: str
    stop: str
    unit: str
    present: str | None = None  # a test that `{unit}` must pass as well
    # The one closest to `me`, other than `me`, or -1: for a world that can tell faster than a visit
    # to each, when a side has at least `crowd` units.
    nearest: str | None = None
    crowd: int = 0
    nearest_within: str = ""  # the same, but -1 if its `distance` is over `{most}`


# Every world has this sense: of a side or a role, the other being -1, as the game has drawn them.
START_HP = Function(
    "start_hp",
    {"side": PLAIN, "role": PLAIN},
    PLAIN,
    "senses.start_hp(state, {side}, {role})",
    "",
    Change.NOTHING,
)


class Feature(Enum):
    """Something in a file that changes what words mean. Other files do not pay for it."""

    EFFECTS = auto()
    DIRECT_FIRE = auto()
    STRIKE_NEEDS = auto()
    NEUTRALS = auto()


@frozen
class Amendment:
    """What takes the place of a vocabulary's parts of the same names."""

    parts: tuple[Attribute | Function | Action, ...] = ()
    known_enemies: Members | None = None

    def applied(self, parts: tuple[Part, ...]) -> tuple[Part, ...]:
        new: dict[tuple[type, str], Any] = {(type(each), each.name): each for each in self.parts}
        return tuple(new.get((type(each), each.name), each) for each in parts)


@frozen
class OwnRules:
    """How a world keeps the stats, variables and abilities that a file declares."""

    stat_code: str  # stat number `{index}` of `{unit}`
    variable_code: str  # variable number `{index}` of `{unit}`
    # Statements, for effects alone. `{value}` is any finite number, and `{is_assigned}` is
    # whether the statement has a plain `=`.
    set_variable_code: str
    set_hp_code: str
    # Where the `for` loop at `{depth}` keeps its unit number `{index}`. It can be assigned to.
    chosen_code: str
    can: Function  # whether `me` has the ability with this number
    # The index of the request whose arguments are a target, an ability, its range and its time.
    ability_action: int
    amendments: Mapping[Feature, Amendment]


@frozen
class Vocabulary:
    name: str  # also the world's folder
    time: Number  # the dimension of `elapsed` and `limit`; one step of the engine is 1
    default_limit: int
    length: Number  # the dimension of coordinates and distances
    has_map: bool  # units stand on the cells of a map, which may have regions
    has_messages: bool
    has_chance: bool  # the seed matters even when the placement is fixed
    actions_per_rule: int
    pause: str  # the action, as `.war` text, of a unit that lets one step go by
    most_units: int
    stats: tuple[Setting, ...]
    place_options: tuple[Setting, ...]  # with `after`, `every` and `times`, units can arrive late
    attributes: tuple[Attribute, ...]  # these include `hp`, `x`, `y` and `distance`
    functions: tuple[Function, ...]
    actions: tuple[Action, ...]
    members: Members  # all of a side, as the referee and teammates see it
    known_enemies: Members  # those of the other side that `me` knows of
    side_code: str  # 0 or 1, for `{unit}`
    type_code: str  # the index of `{unit}`'s type
    role_code: str  # the index of `{unit}`'s role, or -1
    distance_code: str  # between (`{ax}`, `{ay}`) and (`{bx}`, `{by}`)
    inside_code: str | None  # whether `{unit}` is in region number `{region}`
    decides: Callable[[Stats], bool]  # whether a unit of this type needs a controller
    start_hp: Callable[[Stats], float]  # unless its `place` line has an `hp` option
    type_problem: Callable[[Stats], str | None]  # why these stats make no unit type
    # Why this type cannot be placed, given every type's stats.
    place_problem: Callable[[Stats, tuple[Stats, ...]], str | None]
    idle_ticks: int = 1  # how long a unit waits when its controller gives it no order
    has_economy: bool = False  # resources, stocks and fog, and units that make others
    has_rests: bool = False  # it asks which kinds of `Change` a primitive `heeds`
    has_memos: bool = False  # its senses can keep a `value` until the game next changes
    point_inside_code: str | None = None  # like `inside_code`, with a point for `{unit}`
    own_side_code: str | None = None  # the side of `me`, if that is quicker than `side_code`
    # The time, when it is compared with the number `{mark}`. For any other use, that is the time.
    clock_code: str = "state['time']"
    own_rules: OwnRules | None = None

    def attribute(self, name: str) -> Attribute | None:
        return next((each for each in self.attributes if each.name == name), None)

    def amended(self, feature: Feature) -> "Vocabulary":
        new = self.own_rules.amendments[feature] if self.own_rules else Amendment()
        return evolve(
            self,
            attributes=new.applied(self.attributes),
            functions=new.applied(self.functions),
            actions=new.applied(self.actions),
            known_enemies=new.known_enemies or self.known_enemies,
        )

    @property
    def declared_sorts(self) -> tuple[Sort, ...]:
        """The types whose values a file of this world declares by name."""
        offered = {Sort.POINT: True, Sort.REGION: self.has_map, Sort.MESSAGE: self.has_messages}
        return tuple(sort for sort in offered if offered[sort])
