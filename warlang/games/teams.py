"""Who plays a side: one controller, or one for each role or type, from this file or another."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path

from attrs import evolve, frozen

from warlang.compiler.frontend import load_model, model_from_text
from warlang.compiler.genetics.writer import scenario_text
from warlang.compiler.model import Model, Overrides
from warlang.compiler.wording import did_you_mean, listing
from warlang.games.controllers import Controller, assigned_controller
from warlang.games.foreign import Borrowed, Given, adopt
from warlang.grammar.problems import WarError
from warlang.runtime.evaluation.lineup import Assignment, Lineup, Scripting, by_squad, lineup_of
from warlang.runtime.worlds.setup import NO_ROLE, Setup, Squad

Entrant = Given | PathLike[str] | Mapping[str, Controller | str]
WHOLE_SIDE = ""
DECLARATION = re.compile(r"\s*(#|(reactive\s+)?(tree|rules|let)\s)|.*\{.*\}\s*$", re.DOTALL)
PATH_AND_NAME = re.compile(r"(.*?)(?::([^:/\\]+))?", re.DOTALL)


@frozen
class Member:
    group: str  # a role, a unit type, or WHOLE_SIDE
    controller: Controller
    learns: bool = False


@frozen
class Team:
    name: str
    members: tuple[Member, ...]

    def member_for(self, setup: Setup, squad: Squad) -> int | None:
        """A role comes before a type, and that before the whole side, as in `control` lines."""
        groups = [member.group for member in self.members]
        fitting = (each for each in groups_of(setup, squad) if each in groups)
        return next(map(groups.index, fitting), None)


def groups_of(setup: Setup, squad: Squad) -> list[str]:
    role = [setup.roles[squad.role]] if squad.role != NO_ROLE else []
    return [*role, setup.types[squad.type].name, WHOLE_SIDE]


def side_index(model: Model, side: str | None) -> int:
    """By default it is the side that evolves, or learns, or comes first."""
    sides = model.setup.sides
    if side is None:
        return model.plan.side if model.plan else model.learner or 0
    if side not in sides:
        raise WarError(f"unknown side `{side}`; the sides are {listing(sides, 'and')}")
    return sides.index(side)


def listed(entrants: Entrant | Iterable[Entrant] | None) -> list[Entrant]:
    if entrants is None:
        return []
    if isinstance(entrants, Controller | Borrowed | str | PathLike | Mapping):
        return [entrants]
    return list(entrants)


def teams_of(
    model: Model, entrants: Iterable[Entrant], *, is_for_search: bool = False
) -> tuple[Model, list[Team]]:
    """A model that has all their controllers, and the teams in that model."""
    found = [members_of(model, each) for each in entrants]
    controllers = [given for _, members in found for _, given, _ in members]
    model, adopted = adopt(model, controllers, is_for_search=is_for_search)
    own, teams = iter(adopted), []
    for name, members in found:
        fielded = tuple([Member(group, next(own), learns) for group, _, learns in members])
        teams.append(Team(name or fielded[0].controller.name, fielded))
    return model, teams


Found = tuple[str, Sequence[tuple[str, Given, bool]]]  # a name, and a `Member`'s fields


def members_of(model: Model, given: Entrant) -> Found:
    if isinstance(given, Controller | Borrowed) or (
        isinstance(given, str) and DECLARATION.match(given)
    ):
        return "", [(WHOLE_SIDE, given, False)]
    if isinstance(given, Mapping) and given:
        return members_by_group(model, given)
    if is_elsewhere(model, given):
        assert isinstance(given, str | PathLike)
        return members_elsewhere(fspath(given))
    if not isinstance(given, str):
        raise TypeError(f"expected a controller, its name or its text, not {type(given).__name__}")
    if given in model.setup.sides:
        return given, side_members(model, model.setup.sides.index(given))
    return given, [(WHOLE_SIDE, named(model, given), False)]


def members_by_group(model: Model, team: Mapping[str, Controller | str]) -> Found:
    setup, plan = model.setup, model.plan
    groups = [*setup.sides, *setup.roles, *(each.name for each in setup.types)]
    for group in team:
        if group not in groups:
            hint = did_you_mean(str(group), groups) or f"there are {listing(groups, 'and')}"
            raise WarError(f"a team is by role, unit type or side, but `{group}` is none; {hint}")
    # A team with the same members as evolution's learns if that one does.
    is_evolved = plan is not None and set(team) == {each.name for each in plan.members}
    learns = bool(plan and is_evolved and plan.lineups[0].team_learns)
    members = [
        (WHOLE_SIDE if group in setup.sides else group, only(model, each), learns)
        for group, each in team.items()
    ]
    return " + ".join(getattr(each, "name", "team") for _, each, _ in members), members


def only(model: Model, given: Entrant) -> Given:
    name, members = members_of(model, given)
    if len(members) != 1:
        raise WarError(f"`{name}` is a team, but one controller is needed here")
    return members[0][1]


def is_elsewhere(model: Model, given: object) -> bool:
    """Whether it names a file or a run's folder, perhaps with `:Name` after it."""
    if not isinstance(given, str):
        return isinstance(given, PathLike)
    if given.partition("(")[0].strip() in model.names or DECLARATION.match(given):
        return False
    path, _ = path_and_name(given)
    return path.suffix == ".war" or bool(re.search(r"[/\\]", given)) or path.is_dir()


def path_and_name(text: str) -> tuple[Path, str | None]:
    parts = PATH_AND_NAME.fullmatch(text)
    assert parts is not None
    return (Path(text), None) if Path(text).exists() else (Path(parts[1]), parts[2])


def members_elsewhere(text: str) -> Found:
    """A side comes as one controller, as with `use`, unless its parts are too unlike for that."""
    path, name = path_and_name(text)
    path = path / "best.war" if path.is_dir() else path
    if name is None:
        source = load_model(path)
        side = side_index(source, None)
        name, parts = source.setup.sides[side], side_members(source, side)
        kinds = {controller.node.production for _, controller, _ in parts}
        if len(kinds) > 1 or any(learns for *_, learns in parts):
            if all(group for group, *_ in parts):
                parts.append((WHOLE_SIDE, *parts[0][1:]))
            return text, [(group, Borrowed(path, c.name), learns) for group, c, learns in parts]
    return text, [(WHOLE_SIDE, Borrowed(path, name), False)]


def side_members(model: Model, side: int) -> list[tuple[str, Controller, bool]]:
    """The side as its `control` lines have it."""
    members: list[tuple[str, Controller, bool]] = []
    for each in model.lineup.assignments:
        if each.side == side:
            group = WHOLE_SIDE if each.name == model.setup.sides[side] else each.name
            members.append((group, assigned_controller(model, each), each.learning is not None))
    if not members:
        raise WarError(f"{model.name}: `{model.setup.sides[side]}` has no controller")
    return members


def named(model: Model, reference: str) -> Controller:
    """`Rush`, or with arguments, `Patrol(40 km)`."""
    if reference in model.controllers:
        return Controller(model.controllers[reference], reference, model)
    side = model.setup.squads[0].side if model.setup.squads else 0
    overrides = Overrides(control=reference, side=model.setup.sides[side])
    try:
        changed = model_from_text(scenario_text(model), model.name, overrides=overrides)
    except WarError as error:
        first = error.problems[0]
        hint = f"\nhint: {first.hint}" if first.hint else ""
        raise WarError(f"{model.name}: {first.message}{hint}") from None
    controller = side_members(changed, side)[0][1]
    return evolve(controller, name=reference.partition("(")[0].strip())


def assigned(model: Model, lineup: Lineup, side: int, team: Team, *, fixed: bool) -> Lineup:
    """The lineup with the team in charge of a side, but for units that it has no controller for.

    Unless `fixed`, its places are left for a genome to fill.
    """
    setup, scripting = model.setup, model.scripting.get(side, Scripting())
    check_coverage(model, side, team)
    # Equal assignments that were apart stay apart, since each may learn for itself.
    assignments, keys = by_squad(lineup), list[Hashable](lineup.assignment_of_squad)
    for number, squad in enumerate(setup.squads):
        if squad.side == side and (index := team.member_for(setup, squad)) is not None:
            member = team.members[index]
            assignments[number] = keys[number] = Assignment(
                side,
                member.group or setup.sides[side],
                member.controller.node if fixed else index,
                scripting if member.learns else None,
            )
    return lineup_of(assignments, keys)


def check_coverage(model: Model, side: int, team: Team) -> None:
    squads = [squad for squad in model.setup.squads if squad.side == side]
    if squads and all(team.member_for(model.setup, squad) is None for squad in squads):
        groups = listing([member.group for member in team.members], "and")
        raise WarError(f"the team is for {groups}, but `{model.setup.sides[side]}` has none")
