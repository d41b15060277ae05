"""Turns a MicroRTS map into a scenario."""

from collections.abc import Sequence
from pathlib import Path

from attrs import frozen

from warlang.compiler.check.board import picture_of
from warlang.compiler.check.library import library_module
from warlang.compiler.microrts_map import MapUnit, MicroRtsMap, read_map
from warlang.compiler.wording import listing, plural
from warlang.grammar import syntax
from warlang.grammar.errors.characters import visible
from warlang.grammar.errors.problems import Problem, WarError
from warlang.grammar.formatter import format_source
from warlang.grammar.source import Source, Span

SIDES = ("blue", "red")
ENDING = """\
limit 3000 ticks

evolve tree for blue {
  from AttackClosestEnemy, AttackClosestBase, MoveToClosestAllies, Idle,
    CheckForEnemies, CheckForAllies, CheckForBases
  fitness hp(blue) - hp(red) + max(start_hp(blue), start_hp(red))
}
"""


@frozen
class Imported:
    text: str
    changes: tuple[str, ...]  # where the scenario differs from the map


def standard_hp() -> dict[str, int]:
    return {
        unit.name.text: int(stat.value.value)
        for unit in library_module("microrts").declarations
        if isinstance(unit, syntax.Unit)
        for stat in unit.stats
        if stat.name.text == "hp" and isinstance(stat.value, syntax.Quantity)
    }


def import_map(path: Path) -> Imported:
    """Raises `WarError` if the map cannot be played."""
    source, usual_hp = read_map(path), standard_hp()
    armies = [[unit for unit in source.units if unit.player == player] for player in (0, 1)]
    if problems := problems_of(path, source, armies, list(usual_hp)):
        raise WarError(problems)
    changes = []
    if resources := sum(unit.is_resource for unit in source.units):
        became = "became a wall" if resources == 1 else "became walls"
        changes.append(f"There is no economy, so {plural(resources, 'Resource')} {became}.")
    if others := len(source.units) - resources - sum(map(len, armies)):
        changes.append(
            f"There are two sides, so {plural(others, 'unit')} of other players cannot play."
        )
    lines = [
        f"# Imported from the MicroRTS map {visible(path.name)}.",
        *(f"# {c}" for c in changes),
    ]
    lines += ["use microrts", ""]
    if any(source.terrain.walls):
        lines += ['map """', *picture_of(source.terrain), '"""']
    else:
        lines.append(f"map {source.terrain.width} x {source.terrain.height}")
    for side, army in zip(SIDES, armies, strict=True):
        lines.append(f"side {side} {{")
        for unit in army:
            own_hp = f" hp {unit.hp}" * (unit.hp not in (None, usual_hp[unit.type]))
            lines.append(f"place {unit.type} at ({unit.x}, {unit.y}){own_hp}")
        lines += ["control Rush", "}"]
    lines.append(ENDING)
    return Imported(format_source(Source(path.name, "\n".join(lines))), tuple(changes))


def problems_of(
    path: Path, source: MicroRtsMap, armies: Sequence[Sequence[MapUnit]], types: Sequence[str]
) -> list[Problem]:
    problems, taken, terrain = [], set(), source.terrain
    for unit in (unit for army in armies for unit in army):
        cell = unit.x, unit.y
        if unit.type not in types:
            hint = f"the types are {listing([*types, 'Resource'], 'and')}"
            problems.append(Problem(unit.span, f"unknown unit type `{unit.type[:40]}`", hint))
        elif terrain.walls[unit.y * terrain.width + unit.x]:
            problems.append(Problem(unit.span, f"{cell} is a wall or a resource"))
        elif cell in taken:
            problems.append(Problem(unit.span, f"there is already a unit at {cell}"))
        taken.add(cell)
    start = Span(Source(str(path), ""), 0, 0)
    for player in (player for player, army in enumerate(armies) if not army):
        problems.append(
            Problem(start, f"player {player} has no units", "a game needs both 0 and 1")
        )
    return problems
