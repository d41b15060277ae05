"""Checks unit types and `place` lines, and lists the units in their order."""

from collections.abc import Sequence

from attrs import define, field

from warlang.compiler.check import constants
from warlang.compiler.check.board import Board, Cell
from warlang.compiler.check.context import Context
from warlang.compiler.limits import MAX_NUMBER, MAX_TIME, MAX_UNITS
from warlang.grammar import syntax
from warlang.runtime.worlds.setup import (
    NO_ROLE,
    NO_SQUAD,
    Interval,
    Placement,
    Spot,
    Squad,
    UnitType,
)
from warlang.runtime.worlds.types import ANGLE, Type
from warlang.runtime.worlds.vocabulary import Setting

# The options that every world which has them treats alike.
COMMON_OPTIONS = ("after", "every", "times", "hp")
FARTHEST = 10**9


def unit_type(context: Context, node: syntax.Unit) -> UnitType | None:
    settings, failures = {each.name: each for each in context.world.stats}, context.failures
    stated = context.properties(node.stats, "stat", list(settings))
    values = {
        name: constants.setting_value(context, stated[name], settings[name]) for name in stated
    }
    stats = {name: value for name, value in values.items() if value is not None}
    if context.failures > failures:
        return None
    if reason := context.world.type_problem(stats):
        context.error(node.name, f"`{node.name.text}` is not a whole unit type: {reason}")
        return None
    return UnitType(node.name.text, stats)


def exactly(value: float) -> Interval:
    return Interval(value, value)


@define
class Deployment:
    context: Context
    board: Board
    types: Sequence[UnitType | None]
    placements: list[Placement] = field(factory=list)
    squads: dict[Squad, int] = field(factory=dict)
    lines: dict[Squad, syntax.Place] = field(factory=dict)  # the first that places each squad
    taken: dict[Cell, syntax.Place] = field(factory=dict)
    doubtful_sides: set[int] = field(factory=set)  # some of their units could not be placed
    is_full: bool = False

    def side(self, index: int, node: syntax.Side) -> None:
        lines = [item for item in node.items if isinstance(item, syntax.Place)]
        if not lines:
            self.context.error(node.name, f"`{node.name.text}` has no units", "add a `place` line")
        for line in lines:
            if not self.place(index, line):
                self.doubtful_sides.add(index)

    def place(self, side: int, node: syntax.Place) -> bool:
        context, failures = self.context, self.context.failures
        type_index, options = self.placeable(node.type), self.options(node)
        arrivals = self.arrivals(node, options) if context.failures == failures else range(1)
        places = self.places(node, arrivals[0] == 0)
        role = context.symbols.get(node.role.text) if node.role else None
        if node.role and (role is None or role.kind != "role"):
            context.consequence()  # The name is taken, which is already reported.
        if type_index is None or not places or context.failures > failures or self.is_full:
            return False
        most = min(MAX_UNITS, context.world.most_units)
        if len(self.placements) + len(places) * len(arrivals) > most:
            context.error(node, f"this makes more than {most:,} units", "that is the limit")
            self.is_full = True
            return False
        type = self.types[type_index]
        assert type is not None
        role_index, squad = role.index if role else NO_ROLE, NO_SQUAD
        if context.world.decides(type.stats):
            key = Squad(side, role_index, type_index)
            squad = self.squads.setdefault(key, len(self.squads))
            self.lines.setdefault(key, node)
        hp = options["hp"].low if "hp" in options else context.world.start_hp(type.stats)
        own = {name: value for name, value in options.items() if name not in COMMON_OPTIONS}
        self.placements += [
            Placement(side, type_index, role_index, squad, hp, place, arrival, own)
            for arrival in arrivals
            for place in places
        ]
        return True

    def placeable(self, name: syntax.Name) -> int | None:
        symbol = self.context.find(name, "unit type")
        type = self.types[symbol.index] if symbol else None
        if symbol is None or type is None:
            return None
        if None not in self.types:
            every_type = tuple(each.stats for each in self.types if each)
            if reason := self.context.world.place_problem(type.stats, every_type):
                self.context.error(name, f"`{name.text}` cannot be placed: {reason}")
        return symbol.index

    def options(self, node: syntax.Place) -> dict[str, Interval]:
        settings = {each.name: each for each in self.context.world.place_options}
        stated = self.context.properties(node.options, "option", list(settings))
        values = {name: self.interval(stated[name], settings[name]) for name in stated}
        return {name: value for name, value in values.items() if value}

    def arrivals(self, node: syntax.Place, options: dict[str, Interval]) -> range:
        if ("every" in options) != ("times" in options):
            hint = "write, for example, `every 100 ticks times 3`"
            self.context.error(node, "`every` and `times` come together", hint)
        first, gap, waves = (
            int(options[name].low) if name in options else default
            for name, default in (("after", 0), ("every", 1), ("times", 1))
        )
        arrivals = range(first, first + gap * waves, gap)
        if arrivals[-1] > MAX_TIME:
            self.context.error(node, f"the last wave arrives after the limit of {MAX_TIME:,}")
        return arrivals

    def interval(self, node: syntax.Expr, setting: Setting) -> Interval | None:
        match node:
            case syntax.Call(syntax.Name("random"), (ends,)) if setting.random:
                bounds = constants.setting_bounds(self.context, ends, setting)
                return bounds and Interval(*bounds)
        value = constants.setting_value(self.context, node, setting)
        return None if value is None else exactly(value)

    def places(self, node: syntax.Place, is_at_start: bool) -> Sequence[Spot | int]:
        """Where the units of one wave go."""
        context, where = self.context, node.where
        count = constants.whole(context, node.count, "place", 1, MAX_NUMBER) if node.count else 1
        count = min(count or 1, MAX_UNITS + 1)
        if not context.world.has_map:
            if node.how != "at" or isinstance(where, syntax.Text):
                context.error(
                    where, f"the {context.world.name} world has no map", "write `at (x, y)`"
                )
                return []
            spot = self.spot(where)
            return [spot] * count if spot else []
        if node.how == "in" and isinstance(where, syntax.Name):
            region = context.find(where, "region")
            return [region.index] * count if region else []
        cells = self.board.claim(where) if isinstance(where, syntax.Text) else self.cell(where)
        if node.count and count != 1 and not (node.how == "on" and count == len(cells)) and cells:
            hint = "`at` places one unit, `on` one for each letter, and `in Region` any number"
            context.error(node.count, "this count does not match the number of cells", hint)
        for cell in cells if is_at_start else ():
            if self.taken.setdefault(cell, node) is not node:
                first = f"the other is placed at {self.taken[cell].span}"
                context.error(where, f"there is already a unit at {cell}", first)
        return [Spot(exactly(x), exactly(y)) for x, y in cells[: MAX_UNITS + 1]]

    def cell(self, node: syntax.Expr) -> list[Cell]:
        cell = self.board.cell(node, "`at`")
        if cell and self.board.is_wall(cell):
            self.context.error(node, f"{cell} is a wall")
        return [cell] if cell else []

    def spot(self, node: syntax.Expr) -> Spot | None:
        def number(given: syntax.Expr, name: str, type: Type) -> Interval | None:
            return self.interval(given, Setting(name, type, "", -FARTHEST, FARTHEST, False, True))

        length = self.context.world.length
        match node:
            case syntax.Pair(across, down):
                x, y = number(across, "x", length), number(down, "y", length)
                return Spot(x, y) if x and y else None
            case syntax.Call(syntax.Name("polar"), (middle, reach, direction)):
                centre = (
                    self.spot(middle) if isinstance(middle, syntax.Pair) else self.fixed(middle)
                )
                radius, angle = number(reach, "radius", length), number(direction, "angle", ANGLE)
                return (
                    Spot(centre.x, centre.y, radius, angle) if centre and radius and angle else None
                )
        return self.fixed(node)

    def fixed(self, node: syntax.Expr) -> Spot | None:
        pair = constants.point(self.context, node, "`at`")
        return pair and Spot(exactly(float(pair[0])), exactly(float(pair[1])))


def is_drawn(placement: Placement) -> bool:
    place = placement.place
    if isinstance(place, int):
        return True
    intervals = (place.x, place.y, place.radius, place.angle, *placement.options.values())
    return any(each.varies for each in intervals)
