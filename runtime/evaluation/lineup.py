"""Who controls whom in a game, and the compiled code that the game calls."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

from attrs import frozen

from warlang.runtime.program.controller import Node
from warlang.runtime.worlds.setup import Setup

NO_ASSIGNMENT = -1


@frozen
class Scripting:
    """The constants of dynamic scripting."""

    size: int = 6
    weight: float = 100
    lowest_weight: float = 1
    highest_weight: float = 1000
    gain: float = 100
    # Losing costs little, or a side that mostly loses would learn to draw rules that do nothing.
    loss: float = 10
    even: float = 0.2

    def stated(self, weight: float) -> float:
        """A weight as a file would state it: to three digits, and within `clip`."""
        return min(max(float(f"{weight:.3g}"), self.lowest_weight), self.highest_weight)


@frozen
class Assignment:
    """One controller in a game: a fixed one, or that member of its side's team."""

    side: int
    name: str  # the role or type that it serves, or else its side
    controller: Node | int
    learning: Scripting | None = None  # if its script is drawn by dynamic scripting


@frozen
class Reflex:
    """An `always` line. Its squads try it before their controllers, in every lineup."""

    assignment: Assignment
    squads: frozenset[int]


@frozen
class Lineup:
    assignments: tuple[Assignment, ...]
    assignment_of_squad: tuple[int, ...]

    @property
    def learns(self) -> bool:
        return any(each.learning for each in self.assignments)

    @property
    def team_learns(self) -> bool:
        """Whether a member of a team has its script drawn by dynamic scripting."""
        return any(each.learning for each in self.assignments if isinstance(each.controller, int))


@frozen
class Variation:
    """How a game may differ from the stated one, besides by the chance that the file states."""

    jitter: int = 0  # how many steps a mobile unit may start from its stated cell
    drift: float = 0  # the share of a stated time by which it may be longer or shorter
    draws: bool = False  # the values of ranges


EXACT = Variation()


def seed_matters(setup: Setup, lineups: Iterable[Lineup], variation: Variation) -> bool:
    """Whether two seeds can give different games in one of these lineups."""
    return setup.is_random or variation != EXACT or any(lineup.learns for lineup in lineups)


def by_squad(lineup: Lineup) -> dict[int, Assignment]:
    return dict(enumerate(lineup.assignments[each] for each in lineup.assignment_of_squad))


def lineup_of(assignments: Mapping[int, Assignment], keys: Sequence[Hashable] = ()) -> Lineup:
    """From each squad's assignment. They are listed in the order of their first squads.

    Squads share one if their `keys` are equal, or by default if their assignments are.
    """
    listed = [assignments[squad] for squad in sorted(assignments)]
    keys = keys or listed
    firsts: dict[Hashable, Assignment] = {}
    for key, assignment in zip(keys, listed, strict=True):
        firsts.setdefault(key, assignment)
    places = {key: place for place, key in enumerate(firsts)}
    return Lineup(tuple(firsts.values()), tuple(places[key] for key in keys))


def with_reflexes(lineup: Lineup, reflexes: Sequence[Reflex]) -> Lineup:
    """After the squads' own entries come, for each squad, one for each reflex."""
    more = [
        place if squad in reflex.squads else NO_ASSIGNMENT
        for squad in range(len(lineup.assignment_of_squad))
        for place, reflex in enumerate(reflexes, len(lineup.assignments))
    ]
    assignments = (*lineup.assignments, *(each.assignment for each in reflexes))
    return Lineup(assignments, (*lineup.assignment_of_squad, *more))


def with_side_of(setup: Setup, lineup: Lineup, other: Lineup, side: int) -> Lineup:
    """The lineup with one side controlled as it is in `other`."""
    # Equal assignments that were apart stay apart, since each may learn for itself.
    assignments, keys = {}, []
    for number, squad in enumerate(setup.squads):
        source = other if squad.side == side else lineup
        place = source.assignment_of_squad[number]
        assignments[number] = source.assignments[place]
        keys.append((squad.side == side, place))
    return lineup_of(assignments, keys)


@frozen
class Code:
    """Generated Python modules. They hold numbers and names of our own, never a user's text."""

    primitives: tuple[str, ...]  # the last imports the others, and defines `decide`
    referee: str  # defines the callback `referee`
    score_numbers: tuple[float, ...]  # which the referee reads from the state
    kinds: tuple[int, ...]  # the `Kind` of each production
    effects: str = ""  # defines the callback `effects`, if there are any
    # By number, the actions that the library has written. Each module has the callback `act`.
    actions: tuple[tuple[int, str], ...] = ()
    reflexes: tuple[Reflex, ...] = ()  # in the order in which they are tried
