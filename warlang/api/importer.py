"""Turns a MicroRTS map into a scenario, and a Tiled map or a picture into the start of one."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from os import PathLike
from pathlib import Path

from attrs import frozen

from warlang.compiler.check.files.library import library_module
from warlang.compiler.check.world.board import picture_of
from warlang.compiler.frontend import model_from_text
from warlang.compiler.microrts_map import RESOURCE, MapUnit, MicroRtsMap, read_map
from warlang.compiler.wording import listing, plural
from warlang.grammar import syntax
from warlang.grammar.characters import visible
from warlang.grammar.formatter import format_source
from warlang.grammar.problems import Problem, WarError
from warlang.grammar.source import Source, Span
from warlang.runtime.worlds.setup import UnitType

SIDES = ("blue", "red")
TABLES = (1, 2, 3)
PICTURE, TILED = ".png", (".tmx", ".tmj", ".json")
# The ticks that the MicroRTS competition allows, for maps up to each width.
LIMITS = {9: 3000, 16: 4000, 24: 5000, 32: 6000, 64: 8000}
LONGEST_LIMIT = 12_000

BATTLE = """\
limit 3000 ticks

evolve tree for blue {
  from AttackClosestEnemy, AttackClosestBase, MoveToClosestAllies, Idle,
    CheckForEnemies, CheckForAllies, CheckForBases
  fitness hp(blue) - hp(red) + max(start_hp(blue), start_hp(red))
  drift 0
}
"""


@frozen
class Imported:
    text: str
    changes: tuple[str, ...]  # where the scenario differs from the map
    places: tuple[Mapping[str, object], ...] = ()

    def __str__(self) -> str:
        return self.text

    def rows(self) -> list[dict[str, object]]:
        """One for each terrain, region and point."""
        return [dict(each) for each in self.places]


@frozen
class OwnTable:
    """A unit table. MicroRTS's own three need no declarations."""

    declarations: tuple[str, ...]
    types: Mapping[str, UnitType]
    resources: tuple[str, ...] = (RESOURCE,)  # the types that are harvested


@cache
def standard_types(table: int) -> Mapping[str, UnitType]:
    sides = "".join(
        f"side {side} {{ place Base at ({x}, 0), stock 1, control Rush }}\n"
        for x, side in enumerate(SIDES)
    )
    model = model_from_text(f"use microrts\nlet UnitTable = {table}\nmap 2 x 1\n{sides}")
    return {each.name: each for each in model.setup.types}


def self_play() -> str:
    """The `evolve` block of the module. It is written out, so that it can be read and changed."""
    (block,) = syntax.of_type(library_module("self_play").declarations, syntax.Evolve)
    return block.span.text


def import_map(
    path: str | PathLike[str], table: int | OwnTable = 1, fog: bool = False, cell: int | None = None
) -> Imported:
    """`cell` is the pixels across a cell of a picture. Raises `WarError` for an unusable map."""
    path = Path(path)
    suffix = path.suffix.lower()
    if cell is not None and (suffix != PICTURE or not isinstance(cell, int) or cell < 1):
        raise WarError("`cell` is only for a picture, and is a whole number of pixels from 1")
    if suffix not in (PICTURE, *TILED):
        return from_microrts(path, table, fog)
    if table != 1 or fog:
        raise WarError("`table` and `fog` are only for a MicroRTS map")
    return from_drawing(path, cell)


def from_drawing(path: Path, cell: int | None) -> Imported:
    # These load NumPy, SciPy and Pillow, which a MicroRTS map does not need.
    from warlang.maps import picture, sketch, tiled, writing

    try:
        is_picture = path.suffix.lower() == PICTURE
        found = picture.read_picture(path, cell) if is_picture else tiled.read_tiled(path)
        written = writing.Writer(found, path.name)
    except sketch.Unsuitable as error:
        raise WarError([Problem(Span(Source(str(path), ""), 0, 0), *error.args)]) from None
    except OSError as error:
        raise WarError(f"{path}: {error.strerror}") from None
    text = format_source(Source(path.name, "\n".join(written.lines)))
    return Imported(text, tuple(written.notes), tuple(written.rows))


def from_microrts(path: Path, table: int | OwnTable, fog: bool) -> Imported:
    own = OwnTable((), standard_types(table)) if isinstance(table, int) else table
    types, names = own.types, list(dict.fromkeys([*own.types, *own.resources]))
    source = read_map(path, names, own.resources)
    resources = [unit for unit in source.units if unit.is_resource]
    units = [unit for unit in source.units if not unit.is_resource]
    armies = [[unit for unit in units if unit.player == player] for player in (0, 1)]
    if problems := problems_of(path, source, [resources, *armies], names):
        raise WarError(problems)
    changes = []
    if others := len(units) - sum(map(len, armies)):
        changes.append(
            f"There are two sides, so {plural(others, 'unit')} of other players cannot play."
        )
    stocks = [source.stocks.get(player, 0) for player in (0, 1)]
    has_economy = bool(resources) or any(stocks) or any(load_of(each, types) for each in units)
    # Under fog even a battle needs the module's scouting.
    is_full_game, terrain = has_economy or fog, source.bare_terrain
    lines = [
        f"# Imported from the MicroRTS map {visible(path.name)}.",
        *(f"# {change}" for change in changes),
        "use economy" if is_full_game else "use microrts",
        *(own.declarations or [f"let UnitTable = {table}"] * (is_full_game or table != 1)),
        "",
    ]
    if any(terrain.walls):
        lines += ['map """', *picture_of(terrain), '"""']
    else:
        lines.append(f"map {terrain.width} x {terrain.height}")
    for side, army, stock in zip(SIDES, armies, stocks, strict=True):
        lines += [f"side {side} {{", *place_lines(army, types), *[f"stock {stock}"] * has_economy]
        lines += ["control WorkerRush" if is_full_game else "control Rush", "}"]
    if resources:
        lines += ["resources {", *place_lines(resources, types), "}"]
    if is_full_game:
        size = max(terrain.width, terrain.height)
        limit = next((LIMITS[width] for width in LIMITS if size <= width), LONGEST_LIMIT)
        lines += [f"limit {limit} ticks", *["fog"] * fog]
    lines.append(self_play() if is_full_game else BATTLE)
    if own.declarations:  # MicroRTS allows some stats and names that a scenario does not.
        model_from_text("\n".join(lines), "<the imported scenario>")
    return Imported(format_source(Source(path.name, "\n".join(lines))), tuple(changes))


def load_of(unit: MapUnit, types: Mapping[str, UnitType]) -> int:
    """An empty resource gives one last load, as one that holds 1 does."""
    if unit.is_resource:
        return max(unit.amount, 1)
    return unit.amount if unit.type in types and "harvest" in types[unit.type].stats else 0


def place_lines(units: Sequence[MapUnit], types: Mapping[str, UnitType]) -> Iterator[str]:
    for unit in units:
        is_usual = unit.is_resource or unit.hp in (None, types[unit.type].stats["hp"])
        load = load_of(unit, types)
        options = f" hp {unit.hp}" * (not is_usual) + f" load {load}" * bool(load)
        yield f"place {unit.type} at ({unit.x}, {unit.y}){options}"


def problems_of(
    path: Path, source: MicroRtsMap, groups: Sequence[Sequence[MapUnit]], types: Sequence[str]
) -> list[Problem]:
    """The groups are the resources, and each player's units."""
    problems, taken, terrain = [], set(), source.bare_terrain
    for unit in (unit for group in groups for unit in group):
        cell = unit.x, unit.y
        if unit.type not in types:
            hint = f"the types are {listing(types, 'and')}"
            problems.append(Problem(unit.span, f"unknown unit type `{unit.type[:40]}`", hint))
        elif terrain.walls[unit.y * terrain.width + unit.x]:
            problems.append(Problem(unit.span, f"{cell} is a wall"))
        elif cell in taken:
            problems.append(Problem(unit.span, f"there is already a unit at {cell}"))
        taken.add(cell)
    start = Span(Source(str(path), ""), 0, 0)
    for player in (player for player, army in enumerate(groups[1:]) if not army):
        problems.append(
            Problem(start, f"player {player} has no units", "a game needs both 0 and 1")
        )
    return problems
