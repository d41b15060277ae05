"""Finds a role and a controller in the file for each unit of a game that MicroRTS hosts."""

from collections.abc import Sequence

from warlang.runtime.worlds.setup import NO_ROLE, NO_SQUAD, Setup, Spot, UnitType

SKILLS = ("move", "damage", "harvest")


def roles_of(setup: Setup, units: Sequence[tuple[int, int, int, int]]) -> list[int]:
    """For each (side, type, x, y), the role of the placed unit that it stands for.

    That is the one on its cell, or else the next of its side and type.
    """
    left = dict(enumerate(each for each in setup.placements if not each.arrival))
    on_cell = {
        (each.side, each.type, each.place.x.low, each.place.y.low): index
        for index, each in left.items()
        if isinstance(each.place, Spot)
    }
    matched = [left.pop(on_cell[unit]) if unit in on_cell else None for unit in units]
    spare: dict[tuple[int, int], list[int]] = {}
    for each in reversed(left.values()):
        spare.setdefault((each.side, each.type), []).append(each.role)
    return [
        match.role if match else (spare.get(unit[:2]) or [NO_ROLE]).pop()
        for unit, match in zip(units, matched, strict=True)
    ]


def skills_of(kind: UnitType) -> tuple[bool, ...]:
    """Whether it has each of `SKILLS`, and whether it makes units."""
    return *(name in kind.stats for name in SKILLS), bool(kind.makes)


def squad_for(setup: Setup, types: Sequence[UnitType], side: int, role: int, kind: int) -> int:
    """The unit's own squad if the file has it, or else that of the most similar type.

    `types` are the host's, in the file's numbers.
    """
    wanted = types[kind]

    def unlikeness(number: int) -> tuple[float, ...]:
        squad = setup.squads[number]
        other = types[squad.type]
        skills = zip(skills_of(wanted), skills_of(other), strict=True)
        return (
            squad.type != kind,
            sum(own != theirs for own, theirs in skills),
            abs(wanted.stats.get("range", 0) - other.stats.get("range", 0)),
            squad.role != role,
            squad.role != NO_ROLE,
        )

    numbers = [number for number, squad in enumerate(setup.squads) if squad.side == side]
    return min(numbers, key=unlikeness, default=NO_SQUAD)
