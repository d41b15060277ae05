"""Checks `control` lines and the `learn` block, and works out who controls whom."""

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import define, evolve, field, frozen

from warlang.compiler.check import constants
from warlang.compiler.check.context import Context
from warlang.compiler.check.controllers import FAILED, WEIGHT, Controllers
from warlang.compiler.check.placement import Deployment
from warlang.compiler.limits import MAX_NUMBER, MAX_RULES
from warlang.grammar import syntax
from warlang.runtime.evaluation.lineup import Assignment, Lineup, Scripting
from warlang.runtime.program.controller import Node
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


@frozen
class Order:
    """A `control` line, or what stands in for one."""

    name: str  # of the role, type or side that it is for
    controller: Node | int  # or a member of the candidate's team
    learns: bool = False


@define
class Command:
    context: Context
    controllers: Controllers
    squads: Sequence[Squad]
    orders: dict[int, Order] = field(factory=dict)  # by squad
    scripting: dict[int, Scripting] = field(factory=dict)  # by side
    rewards: dict[int, syntax.Expr] = field(factory=dict)  # by side, where one is stated

    def role_name(self, squad: Squad) -> str | None:
        return None if squad.role == NO_ROLE else self.context.by_kind["role"][squad.role].name.text

    def type_name(self, squad: Squad) -> str:
        return self.context.by_kind["unit type"][squad.type].name.text

    def side(self, index: int, node: syntax.Side, deployment: Deployment) -> None:
        context, failures = self.context, self.context.failures
        own = {n: squad for n, squad in enumerate(self.squads) if squad.side == index}
        lines: dict[str | None, Order] = {}
        for line in node.items:
            if not isinstance(line, syntax.Control):
                continue
            group = line.group.text if line.group else None
            if group in lines:
                context.error(line, f"`{group or node.name.text}` already has a `control` line")
            if line.group and index not in deployment.doubtful_sides:
                self.has_group(line.group, index)
            lines[group] = self.order(line, group or node.name.text)
        for number, squad in own.items():
            groups = (self.role_name(squad) or "", self.type_name(squad), None)
            order = next((lines[group] for group in groups if group in lines), None)
            if order is None and context.failures == failures:
                context.error(
                    deployment.lines[squad],
                    f"nothing controls these units of `{node.name.text}`",
                    "add a line such as `control Rush` to the side",
                )
            self.orders[number] = order or Order(node.name.text, FAILED.node)

    def has_group(self, group: syntax.Name, side: int) -> bool:
        symbol = self.context.find(group, "role", "unit type")
        if symbol is None:
            return False
        key = "role" if symbol.kind == "role" else "type"
        if any(each.side == side and getattr(each, key) == symbol.index for each in self.squads):
            return True
        name = self.context.names("side")[side]
        self.context.error(
            group, f"no unit of `{name}` that decides has the {symbol.kind} `{group.text}`"
        )
        return False

    def order(self, line: syntax.Control, name: str) -> Order:
        kinds = ["rule base"] * line.learning
        built = self.controllers.reference(line.controller, *kinds) or FAILED
        return Order(name, built.node, line.learning)

    def learn(self, node: syntax.Learn) -> None:
        context, failures = self.context, self.context.failures
        side = context.find(node.side, "side")
        stated = context.properties(node.properties, "setting", ["reward", "clip", *LEARN_SETTINGS])
        values: dict[str, Any] = {
            name: constants.setting_value(context, stated[name], setting)
            for name, setting in LEARN_SETTINGS.items()
            if name in stated
        }
        if "clip" in stated and (ends := constants.setting_bounds(context, stated["clip"], CLIP)):
            values["lowest_weight"], values["highest_weight"] = ends
        if "reward" in stated:
            self.rewards[side.index if side else 0] = stated["reward"]
        if side is None or context.failures > failures:
            return
        scripting = Scripting(**values)
        self.scripting[side.index] = evolve(scripting, size=int(scripting.size))
        if not scripting.lowest_weight <= scripting.weight <= scripting.highest_weight:
            message = f"`weight` is {scripting.weight:g}, which is outside `clip`"
            context.error(stated.get("clip") or stated["weight"], message)

    def lineup(self, changes: Mapping[int, Order]) -> Lineup:
        """The file's orders, with those of some squads changed."""
        orders = self.orders | dict(changes)
        assignments: dict[tuple[int, str, str], Assignment] = {}
        keys = []
        for number, squad in enumerate(self.squads):
            order = orders[number]
            # Each role learns for itself.
            name = (order.learns and self.role_name(squad)) or order.name
            scripting = self.scripting.get(squad.side, Scripting()) if order.learns else None
            keys.append((squad.side, f"{order.name} {isinstance(order.controller, int)}", name))
            assignments.setdefault(
                keys[-1], Assignment(squad.side, name, order.controller, scripting)
            )
        places = {key: place for place, key in enumerate(assignments)}
        return Lineup(tuple(assignments.values()), tuple(places[key] for key in keys))
