"""A checked scenario as an engine needs it: plain data in base units (m, s, deg, ticks).

Where a whole number is typed as a float, it may be `Varying`.
"""

from collections.abc import Mapping
from enum import IntEnum

from attrs import field, frozen

from warlang.runtime.worlds.ranges import Range, combined
from warlang.runtime.worlds.vocabulary import Change, Stats

MAX_WIN_LINES = 64
MAX_MEASURES = 4
MAX_MESSAGES = 64
CELL_STRIDE = 1024  # the cell (x, y) has the number `y * CELL_STRIDE + x`, on every map
MAX_QUERY_DEPTH = 3  # each level multiplies the cost of a decision by the number of units
NO_ROLE = -1
NO_SQUAD = -1
NORMAL_SLOWNESS = 10  # that of open ground, so that others are exact to a tenth
MAX_SLOWNESS = 100 * NORMAL_SLOWNESS
# Among the numbers of abilities: `on strike`, its `needs`, and downwards from the last, `every`.
STRIKE_EFFECT, STRIKE_NEEDS, FIRST_TIMER = -1, -2, -3
NEUTRAL = 2  # the side of a resource
CIVILIAN = 3  # that of a unit in the `neutral` block
NOBODYS = "neutral"  # what either is called


class Reason(IntEnum):
    """Why a game ended."""

    WIN_LINE = 0
    ONE_SIDE_LEFT = 1  # or none
    LIMIT = 2
    STANDOFF = 3  # the limit, with units frozen by clashes


class Clash(IntEnum):
    """Who must wait when two units choose one cell at the same tick."""

    BOTH = 0
    RANDOM = 1
    ALTERNATE = 2  # the later order and the earlier one by turns


@frozen
class Interval:
    """A number drawn uniformly for each game, unless `low` equals `high`."""

    low: float
    high: float

    @property
    def varies(self) -> bool:
        return self.low != self.high


ZERO = Interval(0, 0)


@frozen
class Spot:
    """The position `radius` away from (x, y) at `angle`. On a map it is one fixed cell."""

    x: Interval
    y: Interval
    radius: Interval = ZERO
    angle: Interval = ZERO


@frozen
class Ground:
    """A declared `terrain`. If it blocks movement, its cells are walls too."""

    name: str
    slowness: int = NORMAL_SLOWNESS  # from that up to MAX_SLOWNESS
    blocks_sight: bool = False


@frozen
class Terrain:
    width: int
    height: int
    walls: bytes = field(repr=False)  # row by row, 1 for a cell that blocks movement
    grounds: tuple[Ground, ...] = ()
    # Row by row, 1 more than the index of each cell's ground, or 0. It is empty if there are none.
    ground_of_cell: bytes = field(default=b"", repr=False)


@frozen
class Region:
    """Disjoint rectangles (left, top, right, bottom), edges included. They may cover walls."""

    name: str
    rectangles: tuple[tuple[int, int, int, int], ...]


@frozen
class UnitType:
    name: str
    stats: Stats  # only those that the file states
    makes: tuple[int, ...] = ()  # types
    abilities: tuple[int, ...] = ()
    own_stats: tuple[float, ...] = ()  # one for each of `Setup.own_stats`
    # The first value of each of `Setup.variables`. It is a bool for one that is true or false.
    variables: tuple[float, ...] = ()
    is_fighter: bool = False  # it has a strike, or an ability that can lower an enemy's hit points


@frozen
class Headcount:
    """Placements from the id `first` on, of which each game keeps the first few."""

    first: int
    least: float
    most: float


@frozen
class Placement:
    """One unit. Its id is its index in `Setup.placements`; units that are made get later ids."""

    side: int
    type: int
    role: int
    squad: int  # `NO_SQUAD` for a unit that never decides
    hp: float
    place: Spot | int  # an int is a region, where the game's seed picks a free cell
    arrival: float  # the time at which it is due, which is 0 for most
    options: Mapping[str, Interval]  # the world's own `place` options, as stated
    headcount: Headcount | None = None

    def takes_part(self, id: int) -> float:
        """1, or 0 in the games whose ranges leave the unit of this id out."""
        count = self.headcount
        return combined(lambda most: int(id - count.first < most), count.most) if count else 1


@frozen
class Squad:
    """Deciding units that are alike in side, role and type, and so always share a controller.

    A unit that is made has no role. Every deciding type that a side can come to own has a squad.
    """

    side: int
    role: int
    type: int


@frozen
class WinLine:
    side: int
    hold: float  # how long the condition must last; 0 wins at once


@frozen
class Setup:
    world: str
    sides: tuple[str, ...]
    terrain: Terrain | None
    types: tuple[UnitType, ...]
    roles: tuple[str, ...]
    regions: tuple[Region, ...]
    points: Mapping[str, tuple[float, float]]
    messages: tuple[str, ...]
    placements: tuple[Placement, ...]
    squads: tuple[Squad, ...]
    limit: float
    wins: tuple[WinLine, ...]
    is_random: bool  # whether two seeds can give different games under fixed controllers
    win_changes: Change  # what can change a `win` line, and so which shortcuts are sound
    clash: Clash = Clash.BOTH
    stocks: tuple[float, float] = (0, 0)
    fog: bool = False
    # The names of what the file declares.
    own_stats: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    abilities: tuple[str, ...] = ()
    has_own_strike: bool = False
    has_strike_needs: bool = False
    periods: tuple[float, ...] = ()  # of the `every` blocks
    hits_target: bool = False  # `hit target`
    needs_sight: bool = False  # `fire direct`
    queues: bool = False  # `traffic queue`
    remembers: bool = False  # under fog, something reads where enemies were last seen
    has_watches: bool = False  # whose changes are among the `win_changes`
    ranges: tuple[Range, ...] = ()
    # What generated code reads. Each range has two: its number and 0, or a point's x and y.
    values: tuple[float, ...] = ()

    @property
    def owners(self) -> tuple[str, ...]:
        """The name of each `side` that a unit can have."""
        return (*self.sides, NOBODYS, NOBODYS)

    @property
    def has_civilians(self) -> bool:
        return any(each.side == CIVILIAN for each in self.placements)

    @property
    def marches(self) -> bool:
        """Whether a path depends on more than which cells are blocked."""
        return self.queues or self.needs_sight or self.has_strike_needs

    @property
    def has_effects(self) -> bool:
        """Whether orders are resolved as effects are, which the rules for wargames also need."""
        has_own = self.has_own_strike or bool(self.abilities or self.periods)
        return has_own or self.hits_target or self.marches

    @property
    def has_economy(self) -> bool:
        return any(each.makes or "harvest" in each.stats for each in self.types) or any(
            "load" in each.options for each in self.placements
        )
