"""Who plays a side: one controller, or one for each role or type, from this file or another."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from os import PathLike, fspath
from pathlib import Path
from typing import NamedTuple

from attrs import evolve, frozen

from warlang.compiler.frontend import load_model, model_from_text
from warlang.compiler.genetics.writer import EVOLVED, with_controls
from warlang.compiler.model import Model
from warlang.compiler.wording import did_you_mean, listing
from warlang.games.controllers import Controller, assigned_controller
from warlang.games.foreign import Borrowed, Given, adopt
from warlang.games.values import split_list
from warlang.grammar import syntax
from warlang.grammar.parser import parse_expression
from warlang.grammar.printer import print_expression, print_module
from warlang.grammar.problems import WarError
from warlang.grammar.source import Source
from warlang.runtime.evaluation.lineup import Assignment, Lineup, Scripting, by_squad, lineup_of
from warlang.runtime.worlds.setup import CIVILIAN, NO_ROLE, Setup, Squad

Entrant = Given | PathLike[str] | Mapping[str, Controller | str]
WHOLE_SIDE = ""
DECLARATION = re.compile(r"\s*(#|(reactive\s+)?(tree|rules|let)\s)|.*\{.*\}\s*$", re.DOTALL)
PATH_AND_NAME = re.compile(r"(.*?)(?::([^:/\\]+))?", re.DOTALL)


class Member(NamedTuple):
    group: str  # a role, a unit type, or WHOLE_SIDE
    controller: Controller
    learns: bool = False


@frozen
class Team:
    name: str
    members: tuple[Member, ...]
    home: int | None = None  # the side that it was written or evolved for, if that is known

    def member_for(self, setup: Setup, squad: Squad) -> int | None:
        """A role comes before a type, and that before the whole side, as in `control` lines."""
        groups = [member.group for member in self.members]
        fitting = (each for each in groups_of(setup, squad) if each in groups)
        return next(map(groups.index, fitting), None)

    def uncovered(self, setup: Setup, side: int) -> list[Squad]:
        return [each for each in squads_of(setup, side) if self.member_for(setup, each) is None]


class Found(NamedTuple):
    """A `Team`'s fields and its members', before the controllers are in one model."""

    name: str
    members: Sequence[tuple[str, Given, bool]]
    home: int | None = None


def squads_of(setup: Setup, side: int) -> list[Squad]:
    return [squad for squad in setup.squads if squad.side == side]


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
    controllers = [given for each in found for _, given, _ in each.members]
    model, adopted = adopt(model, controllers, is_for_search=is_for_search)
    own, teams = iter(adopted), []
    for name, parts, home in found:
        members = tuple([Member(group, next(own), learns) for group, _, learns in parts])
        teams.append(Team(name or members[0].controller.name, members, home))
    return model, teams


def members_of(model: Model, given: Entrant) -> Found:
    if isinstance(given, Controller):
        home = evolved_side(given.model, given.name, model.setup.sides)
        return Found("", [(WHOLE_SIDE, given, False)], home)
    if isinstance(given, Borrowed) or (isinstance(given, str) and DECLARATION.match(given)):
        return Found("", [(WHOLE_SIDE, given, False)])
    if isinstance(given, Mapping) and given:
        return members_by_group(model, given)
    if not isinstance(given, str | PathLike):
        raise TypeError(f"expected a controller, its name or its text, not {type(given).__name__}")
    text, sides = fspath(given), model.setup.sides
    if is_elsewhere(model, given):
        return members_elsewhere(text, sides)
    if text in sides:
        return Found(text, stated_members(model, sides.index(text)), sides.index(text))
    return Found(text, [(WHOLE_SIDE, named(model, text), False)], evolved_side(model, text, sides))


def evolved_side(source: Model, name: str, sides: Sequence[str]) -> int | None:
    """If `name` is that of a search's result in `source`, which of `sides` it was evolved for."""
    if source.plan is None or not name.startswith(EVOLVED):
        return None
    side = source.setup.sides[source.plan.side]
    return sides.index(side) if side in sides else None


def members_by_group(model: Model, team: Mapping[str, Controller | str]) -> Found:
    setup, plan = model.setup, model.plan
    groups = [*setup.sides, *setup.roles, *(each.name for each in setup.types)]
    for group in team:
        if group not in groups:
            hint = did_you_mean(str(group), groups) or f"there are {listing(groups, 'and')}"
            raise WarError(f"a team is by role, unit type or side, but `{group}` is none; {hint}")
    homes = [
        side
        for side, name in enumerate(setup.sides)
        if set(team) <= {name}.union(*(groups_of(setup, each) for each in squads_of(setup, side)))
    ]
    learns = False
    if plan and set(team) == {each.name for each in plan.members}:
        # It has the same members as evolution's, so it stands for that team.
        homes, learns = [plan.side], plan.lineups[0].team_learns
    members = [
        (WHOLE_SIDE if group in setup.sides else group, only(model, each), learns)
        for group, each in team.items()
    ]
    name = " + ".join(getattr(each, "name", "team") for _, each, _ in members)
    return Found(name, members, homes[0] if len(homes) == 1 else None)


def only(model: Model, given: Entrant) -> Given:
    name, members, _ = members_of(model, given)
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


def members_elsewhere(text: str, sides: Sequence[str]) -> Found:
    """A side comes as one controller, as with `use`, unless its parts are too unlike for that."""
    path, name = path_and_name(text)
    if path.is_dir():
        path /= "best.war"
    if name is not None:
        home = sides.index(name) if name in sides else None
        if name.startswith(EVOLVED):
            with suppress(WarError):  # It may be in a file that has no scenario.
                home = evolved_side(load_model(path), name, sides)
        return Found(text, [(WHOLE_SIDE, Borrowed(path, name), False)], home)
    source = load_model(path)
    side = side_index(source, None)
    name, parts = source.setup.sides[side], stated_members(source, side)
    members = [(WHOLE_SIDE, Borrowed(path, name), False)]
    kinds = {controller.node.production for _, controller, _ in parts}
    if len(kinds) > 1 or any(learns for *_, learns in parts):
        if all(group for group, *_ in parts):
            parts.append(parts[0]._replace(group=WHOLE_SIDE))
        members = [(group, Borrowed(path, each.name), learns) for group, each, learns in parts]
    return Found(text, members, sides.index(name) if name in sides else None)


def side_members(model: Model, side: int, lineup: Lineup) -> list[Member]:
    name = model.setup.sides[side]
    return [
        Member(
            WHOLE_SIDE if each.name == name else each.name,
            assigned_controller(model, each),
            each.learning is not None,
        )
        for each in lineup.assignments
        if each.side == side
    ]


def stated_members(model: Model, side: int) -> list[Member]:
    """The side as its `control` lines have it, in their order."""
    members = side_members(model, side, model.lineup)
    if not members:
        raise WarError(f"{model.name}: `{model.setup.sides[side]}` has no controller")
    lines = syntax.of_type(side_block(model, side).items, syntax.Control)
    places = {line.group.text if line.group else WHOLE_SIDE: n for n, line in enumerate(lines)}
    if WHOLE_SIDE in places and all(group in places.keys() - {WHOLE_SIDE} for group, *_ in members):
        # No unit of its own needs the default line, but one of the other side may.
        line = lines[places[WHOLE_SIDE]]
        default = named(model, print_expression(line.controller))
        members.append(Member(WHOLE_SIDE, default, line.learning))
    return sorted(members, key=lambda member: places.get(member.group, len(lines)))


def named(model: Model, reference: str) -> Controller:
    """`Rush`, or with arguments, `Patrol(40 km)`."""
    if reference in model.controllers:
        return Controller(model.controllers[reference], reference, model)
    if len(split_list(reference)) > 1:
        raise WarError(
            f"a side takes one controller, not `{reference}`; `warc tournament` ranks several"
        )
    node, problems = parse_expression(Source(model.name, reference))
    if not problems:
        if not isinstance(node, syntax.Name | syntax.Call):
            raise WarError(f"`{reference}` is not the name of a controller")
        # The checker works out what it means in a `control` line.
        side = next((each.side for each in model.setup.squads if each.side != CIVILIAN), 0)
        block = side_block(model, side)
        commanded = with_controls(block, [syntax.Control(None, node)], None)
        try:
            changed = with_declarations(model, {block: commanded})
            controller = side_members(changed, side, changed.lineup)[0].controller
            return evolve(controller, name=reference.partition("(")[0].strip())
        except WarError as error:
            problems = list(error.problems)
    hint = f"\nhint: {problems[0].hint}" if problems[0].hint else ""
    raise WarError(f"{model.name}: {problems[0].message}{hint}")


def side_block(model: Model, side: int) -> syntax.Side:
    return syntax.of_type(model.standalone.declarations, syntax.Side)[side]


def with_declarations(model: Model, new: Mapping[syntax.Declaration, syntax.Declaration]) -> Model:
    """The scenario checked again, with these of its declarations replaced."""
    declarations = tuple(new.get(each, each) for each in model.standalone.declarations)
    text = print_module(evolve(model.standalone, declarations=declarations))
    return model_from_text(text, model.name).with_others_of(model)


def assigned(model: Model, lineup: Lineup, side: int, team: Team, *, fixed: bool) -> Lineup:
    """The lineup with the team in charge of a side, or of those of its units that it is for.

    Unless `fixed`, its places are left for a genome to fill, as `fielded` has them.
    """
    setup, scripting = model.setup, model.scripting.get(side, Scripting())
    team = fielded(model, side, team)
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


def fielded(model: Model, side: int, team: Team) -> Team:
    """The team as it plays this side. Away from home, no unit is left to the side's own lines.

    It brings the lines that it leaves in force at home, and its first controller serves the rest.
    """
    uncovered = team.uncovered(model.setup, side)
    if uncovered and team.home == 1 - side:
        at_home = assigned(model, model.lineup, 1 - side, team, fixed=True)
        brought = side_members(model, 1 - side, at_home)
        members: dict[str, Member] = {}
        for member in (*team.members, *brought, team.members[0]._replace(group=WHOLE_SIDE)):
            members.setdefault(member.group, member)
        return evolve(team, members=tuple(members.values()))
    if uncovered and uncovered == squads_of(model.setup, side):
        groups = listing([member.group for member in team.members], "and")
        raise WarError(f"the team is for {groups}, but `{model.setup.sides[side]}` has none")
    return team
