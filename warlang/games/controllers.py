"""A tree or a rule base, as the Python API hands it out."""

from functools import cached_property
from typing import TYPE_CHECKING

from attrs import field, frozen

from warlang.compiler.genetics.writer import controller_text, member_names
from warlang.compiler.model import Model
from warlang.runtime.evaluation.lineup import Assignment, Lineup
from warlang.runtime.program.controller import Kind, Node
from warlang.views import RENDERERS

if TYPE_CHECKING:
    import numpy as np


@frozen
class Controller:
    """`str` gives its declaration as `.war` text. Two are equal if their nodes are."""

    node: Node = field(repr=False)
    name: str = field(eq=False)
    model: Model = field(eq=False, repr=False)

    @property
    def is_tree(self) -> bool:
        return self.node.production != Kind.RULES

    @property
    def size(self) -> int:
        """Its composites, leaves, rules and tests, as they are printed."""
        hidden = (Kind.TREE, Kind.REACTIVE_TREE, Kind.RULES, Kind.THEN, Kind.TARGET, Kind.LITERAL)
        productions = self.candidate["production"][1:].tolist()
        return sum(self.model.productions[each].kind not in hidden for each in productions)

    @cached_property
    def candidate(self) -> "np.ndarray":
        """The genome of a team that has only this controller."""
        from warlang.runtime.program.genome import encode

        return encode(Node(Kind.TEAM, 0.0, (self.node,)))

    @cached_property
    def candidate_bytes(self) -> bytes:
        return self.candidate.tobytes()

    def _repr_svg_(self) -> str:
        return RENDERERS["svg"](self)

    def __str__(self) -> str:
        return controller_text(self.model, self.node, self.name)


def team_of(model: Model, side: int, lineup: Lineup | None = None) -> dict[str, Controller]:
    """What is in charge of a side, by group. By default it is as the `control` lines have it."""
    assignments = (each for each in (lineup or model.lineup).assignments if each.side == side)
    return {each.name: assigned_controller(model, each) for each in assignments}


def assigned_controller(model: Model, assignment: Assignment) -> Controller:
    """It has the name that the file declares it under, or else that of its group."""
    node = assignment.controller
    assert isinstance(node, Node)
    equals = [name for name, each in model.controllers.items() if each == node]
    itself = [name for name in equals if model.controllers[name] is node]
    return Controller(node, next(iter(itself + equals), assignment.name), model)


def controllers_of(model: Model, team: Node) -> dict[str, Controller]:
    """An evolved team's controllers, by the role, unit type or side that each is in charge of."""
    assert model.plan is not None
    members = zip(model.plan.members, team.children, member_names(model), strict=True)
    return {member.name: Controller(node, name, model) for member, node, name in members}
