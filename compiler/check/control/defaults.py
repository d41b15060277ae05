"""The fitness, and the axes of variety, where an `evolve` block states none."""

from collections.abc import Iterator, Sequence

from warlang.compiler.model import Axis
from warlang.compiler.wording import quantity
from warlang.grammar import syntax
from warlang.grammar.printer import print_expression
from warlang.runtime.worlds.ranges import most
from warlang.runtime.worlds.setup import Setup

Measure = tuple[Axis, syntax.Expr]

# Bins of an axis. With many more, too few children come from each cell.
HP_BINS, TIME_BINS, PROGRESS_BINS = 32, 60, 12


def default_fitness(
    sides: Sequence[str], side: int, only_wins: bool, is_zero_sum: bool
) -> syntax.Expr:
    """Hit points count for less than a half either way, so any win is above any other result."""
    own, other = syntax.Name(sides[side]), syntax.Name(sides[1 - side])
    if only_wins:
        return call("won", own)
    left, start = (syntax.Binary("+", call(f, own), call(f, other)) for f in ("hp", "start_hp"))
    lead = syntax.Binary("-", call("hp", own), call("hp", other))
    scale = syntax.Binary("*", quantity(2, None), call("max", left, start))
    # In self-play the other side's fitness is minus this, and it must want to win too.
    result = (
        syntax.Binary("-", call("won", own), call("won", other))
        if is_zero_sum
        else call("won", own)
    )
    return syntax.Binary("+", result, syntax.Binary("/", lead, scale))


def default_measures(setup: Setup, side: int, wins: Sequence[syntax.Win]) -> list[Measure]:
    """Both sides' hit points, the length of the game, and progress towards a `win` line."""
    measures = []
    for index in (side, 1 - side):
        total = sum(most(placement.hp) for placement in setup.placements if placement.side == index)
        measures.append(measure(call("hp", syntax.Name(setup.sides[index])), total, HP_BINS))
    measures.append(measure(syntax.Name("elapsed"), most(setup.limit), TIME_BINS))
    conditions = [win.condition for win in wins if win.side.text == setup.sides[side]]
    goals = [progress(setup, query) for each in conditions for query in queries(each)]
    return measures + goals[:1]


def call(function: str, *arguments: syntax.Expr) -> syntax.Call:
    return syntax.Call(syntax.Name(function), arguments)


def measure(value: syntax.Expr, high: float, bins: int, name: str | None = None) -> Measure:
    """Whole steps give every bin the same number of whole values."""
    return Axis(name or print_expression(value), 0, high, max(1, -(-high // bins))), value


def queries(node: syntax.Expr) -> Iterator[syntax.Where]:
    """The sets that a condition counts or asks about."""
    match node:
        case syntax.Call(syntax.Name("count" | "any" | "hp"), (syntax.Where() as query,)):
            yield query
        case syntax.Binary(_, left, right):
            yield from queries(left)
            yield from queries(right)
        case syntax.Unary(_, operand):
            yield from queries(operand)


def region_named(node: syntax.Expr) -> str | None:
    match node:
        case syntax.In(None, syntax.Name(region), False):
            return region
        case syntax.Binary("and", left, right):
            return region_named(left) or region_named(right)
    return None


def progress(setup: Setup, query: syntax.Where) -> Measure:
    """How far some units are from a region that they must be in, or else their hit points."""
    members = query.members.region if isinstance(query.members, syntax.In) else query.members
    group = members.text if isinstance(members, syntax.Name) else None
    units = [
        placement
        for placement in setup.placements
        if group in (None, (*setup.sides, "resources", "neutrals")[placement.side])
        or (group in setup.roles and placement.role == setup.roles.index(group))
    ] or list(setup.placements)
    region = next((r for r in setup.regions if r.name == region_named(query.condition)), None)
    if region is None or setup.terrain is None or not region.rectangles:
        return measure(call("hp", query), sum(most(unit.hp) for unit in units), PROGRESS_BINS)
    left, top, right, bottom = region.rectangles[0]
    gaps = [
        call("abs", syntax.Binary("-", syntax.Name(axis), quantity(middle, None)))
        for axis, middle in (("x", (left + right) // 2), ("y", (top + bottom) // 2))
    ]
    total = call("sum", query.members, syntax.Binary("+", *gaps))
    mean = syntax.Binary("/", total, call("count", query.members))
    farthest = setup.terrain.width + setup.terrain.height
    return measure(mean, farthest, PROGRESS_BINS, f"distance to {region.name}")
