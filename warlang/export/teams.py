"""What is exported: one controller, or a team that has one for each role or type."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from warlang.games.controllers import Controller
from warlang.grammar.problems import WarError
from warlang.runtime.program.controller import Kind

# A mapping's keys say whom each is in charge of, as in `run.controllers`.
Exported = Controller | Sequence[Controller] | Mapping[str, Controller]
KEYWORDS = {Kind.TREE: "tree", Kind.REACTIVE_TREE: "reactive tree", Kind.RULES: "rules"}


@frozen
class Member:
    controller: Controller
    groups: tuple[str, ...] = ()  # the roles, types or side that it is in charge of

    @property
    def heading(self) -> str:
        declared = f"{KEYWORDS[Kind(self.controller.node.production)]} {self.controller.name}"
        return f"{declared}, for {', '.join(self.groups)}" if self.groups else declared


def members_of(exported: Exported) -> list[Member]:
    """A controller that serves several groups is listed once."""
    if isinstance(exported, Controller):
        return [Member(exported)]
    if not exported:
        raise WarError("there is no controller to export")
    if not isinstance(exported, Mapping):
        return [Member(each) for _, each in dict.fromkeys((each.name, each) for each in exported)]
    groups: dict[tuple[str, Controller], list[str]] = {}
    for group, controller in exported.items():
        groups.setdefault((controller.name, controller), []).append(group)
    return [Member(controller, tuple(names)) for (_, controller), names in groups.items()]
