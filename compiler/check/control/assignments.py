"""Checks `control` and `always` lines and `learn` blocks, and works out who controls whom."""

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import evolve, frozen

from warlang.compiler.check import errors
from warlang.compiler.check.control.controllers import WEIGHT, Controllers
from warlang.compiler.check.names import NameKind, Names
from warlang.compiler.check.scope import Scope, Viewer
from warlang.compiler.check.terms import constants
from warlang.compiler.check.world.placement import Forces
from warlang.compiler.check.world.referee import score
from warlang.compiler.limits import MAX_NUMBER, MAX_REFLEXES, MAX_RULES
from warlang.compiler.terms import Term
from warlang.grammar import syntax
from warlang.runtime.evaluation.lineup import Assignment, Lineup, Reflex, Scripting, lineup_of
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.setup import NO_ROLE, Squad
from warlang.runtime.worlds.types import PLAIN
from warlang.runtime.worlds.vocabulary import Setting

LEARN_SETTINGS = {
    "size": Setting("size", PLAIN, "the rules in a script, besides fallbacks", 1, MAX_RULES),
    "weight": evolve(WEIGHT, doc="the first weight of a rule that states none"),
    "gain": Setting("gain", PLAIN, "the most that a rule gains", 0, MAX_NUMBER, whole=False),
    "loss": Setting("loss", PLAIN, "the most that a rule loses", 0, MAX_NUMBER, whole=False),
    "even": Setting("even", PLAIN, "the reward that changes nothing", 0.001, 0.999, whole=False),
}
CLIP = evolve(WEIGHT, name="clip", doc="the least and the greatest weight")
Force = syntax.Side | syntax.Neutral
# It gives no order. It stands in where a controller has a mistake, or has no units.
NOBODY = Node(Kind.TREE, 0.0, (Node(Kind.NEVER),))


@frozen
class Charge:
    """What a `control` line, or what stands in for one, puts in charge."""

    name: str  # of the role, type or side that it is for
    controller: Node | int  # or a member of the candidate's team
    learns: bool = False


@frozen
class Learning:
    """The `learn` blocks, by side."""

    scripting: Mapping[int, Scripting]
    rewards: Mapping[int, Term]  # where one is stated


@frozen
class Control:
    names: Names
    squads: Sequence[Squad]
    charges: Sequence[Charge]  # for each squad
    scripting: Mapping[int, Scripting]

    def lineup(self, changes: Mapping[int, Charge]) -> Lineup:
        """As the file has it, with the charges of some squads changed."""
        assignments, keys = {}, []
        for number, squad in enumerate(self.squads):
            charge = changes.get(number, self.charges[number])
            # Each role learns for itself.
            name = (charge.learns and role_name(self.names, squad)) or charge.name
            scripting = self.scripting.get(squad.side, Scripting()) if charge.learns else None
            keys.append((squad.side, charge.name, isinstance(charge.controller, int), name))
            assignments[number] = Assignment(squad.side, name, charge.controller, scripting)
        return lineup_of(assignments, keys)


def role_name(names: Names, squad: Squad) -> str | None:
    return None if squad.role == NO_ROLE else names.by_kind[NameKind.ROLE][squad.role].name.text


def type_name(names: Names, squad: Squad) -> str:
    return names.by_kind[NameKind.UNIT_TYPE][squad.type].name.text


def check_control(
    scope: Scope, controllers: Controllers, forces: Forces, learning: Learning
) -> Control:
    sides = dict(scope.names.forces())
    checked = {n: lines_of(scope, controllers, forces, n, side) for n, side in sides.items()}
    charges = []
    for squad, place in forces.squads.items():
        (lines, is_sound), side = checked[squad.side], sides[squad.side].name.text
        groups = (role_name(scope.names, squad) or "", type_name(scope.names, squad), None)
        charge = next((lines[group] for group in groups if group in lines), None)
        if charge is None and is_sound:
            scope.error(place, errors.Uncontrolled(side))
        charges.append(charge or Charge(side, NOBODY))
    return Control(scope.names, list(forces.squads), charges, learning.scripting)


def lines_of(
    scope: Scope, controllers: Controllers, forces: Forces, side: int, node: Force
) -> tuple[dict[str | None, Charge], bool]:
    """A side's lines by their groups, and whether each is surely for the group that it names."""
    lines: dict[str | None, Charge] = {}
    is_sound = True
    for line in syntax.of_type(node.items, syntax.Control):
        group = line.group.text if line.group else None
        if group in lines:
            scope.error(line, errors.SecondControl(group or node.name.text))
            is_sound = False
        is_sound &= is_for_someone(scope, forces, side, node, line.group)
        if line.learning and isinstance(node, syntax.Neutral):
            scope.error(line, errors.LearningNeutral())
        controller = controllers.named(line.controller, *[NameKind.RULE_BASE] * line.learning)
        lines[group] = Charge(group or node.name.text, controller or NOBODY, line.learning)
    return lines, is_sound


def is_for_someone(
    scope: Scope, forces: Forces, side: int, node: Force, group: syntax.Name | None
) -> bool:
    if group is None or side in forces.doubtful_sides:
        return True
    # With another value, a constant may bring the type that the line is for.
    places = syntax.of_type(node.items, syntax.Place)
    is_open_force = any(each.type.text in scope.constants for each in places)
    may_come = is_open_force and group.text in scope.names.texts(NameKind.UNIT_TYPE)
    return may_come or has_group(scope, list(forces.squads), group, side)


def check_reflexes(scope: Scope, controllers: Controllers, forces: Forces) -> tuple[Reflex, ...]:
    """A unit has every line that is for it: its role's, its type's, and then its side's."""
    names, reflexes = scope.names, list[Reflex]()
    roles = names.texts(NameKind.ROLE)
    for side, node in names.forces():
        lines = syntax.of_type(node.items, syntax.Reflex)
        lines.sort(key=lambda line: line.group.text not in roles if line.group else 2)
        for line in lines:
            if len(reflexes) == MAX_REFLEXES:
                scope.error(line, errors.TooMany(MAX_REFLEXES, "`always` lines"))
            is_for_someone(scope, forces, side, node, line.group)
            group = line.group.text if line.group else None
            squads = frozenset(
                number
                for number, each in enumerate(forces.squads)
                if each.side == side
                and (not group or group in (role_name(names, each), type_name(names, each)))
            )
            controller = controllers.named(line.controller) or NOBODY
            reflexes.append(Reflex(Assignment(side, group or node.name.text, controller), squads))
    return tuple(reflexes)


def has_group(scope: Scope, squads: Sequence[Squad], group: syntax.Name, side: int) -> bool:
    symbol = scope.find(group, NameKind.ROLE, NameKind.UNIT_TYPE)
    if symbol is None:
        return False
    name_of = role_name if symbol.kind is NameKind.ROLE else type_name
    if any(each.side == side and name_of(scope.names, each) == group.text for each in squads):
        return True
    name = dict(scope.names.forces())[side].name.text
    scope.error(group, errors.AbsentGroup(name, symbol.kind, group.text))
    return False


def check_learning(scope: Scope) -> Learning:
    scripting, rewards, blocks = {}, {}, scope.names.all(syntax.Learn)
    for name in dict.fromkeys(each.side for each in blocks):
        node = scope.only([each for each in blocks if each.side == name], f"`learn {name.text}`")
        assert node is not None
        side = scope.find(node.side, NameKind.SIDE)
        stated = scope.properties(node.properties, "setting", ["reward", "clip", *LEARN_SETTINGS])
        reward = (
            score(scope, stated["reward"], Viewer.REFEREE, "`reward`")
            if "reward" in stated
            else None
        )
        settings = scripting_of(scope, stated)
        if side and reward:
            rewards[side.index] = reward
        if side and settings:
            scripting[side.index] = settings
    return Learning(scripting, rewards)


def scripting_of(scope: Scope, stated: Mapping[str, syntax.Expr]) -> Scripting | None:
    values: dict[str, Any] = {
        name: constants.setting_value(scope, stated[name], setting)
        for name, setting in LEARN_SETTINGS.items()
        if name in stated
    }
    if "clip" in stated:
        ends = constants.setting_bounds(scope, stated["clip"], CLIP)
        values["lowest_weight"], values["highest_weight"] = ends or (None, None)
    if None in values.values():
        return None
    scripting = Scripting(**values)
    if not scripting.lowest_weight <= scripting.weight <= scripting.highest_weight:
        at = stated.get("clip") or stated["weight"]
        scope.error(at, errors.WeightOutsideClip(scripting.weight))
        return None
    return evolve(scripting, size=int(scripting.size))
