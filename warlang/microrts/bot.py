"""The side of a file that `warc bot` serves."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

from attrs import frozen

from warlang.compiler.model import Model
from warlang.evolution.methods.league.pairing import are_alike
from warlang.games.teams import assigned, side_index, teams_of
from warlang.grammar.problems import WarError
from warlang.microrts.translation import Catalogue
from warlang.microrts.viewpoint import names_places
from warlang.runtime.evaluation.lineup import Lineup
from warlang.runtime.program.controller import Node


@frozen(slots=False)
class Bot:
    model: Model
    lineup: Lineup
    side: int
    seed: int  # for what its controllers draw by chance

    @classmethod
    def of(
        cls, model: Model, side: str | None = None, control: str | None = None, seed: int = 0
    ) -> Self:
        index, lineup = side_index(model, side), model.lineup
        if control:
            model, (team,) = teams_of(model, [control])
            lineup = assigned(model, model.lineup, index, team, fixed=True)
        return cls(model, lineup, index, seed)

    def __attrs_post_init__(self) -> None:
        setup = self.model.setup
        if setup.terrain is None:
            raise WarError(f"MicroRTS cannot host a scenario of the {setup.world} world")
        if setup.has_effects or setup.has_civilians or setup.terrain.grounds:
            rules = "an `ability`, `on strike` or `terrain`, or with rules for wargames"
            raise WarError(f"MicroRTS cannot host a scenario with {rules}")
        if not self.controllers(self.side):
            raise WarError(f"no unit of `{setup.sides[self.side]}` decides, so it cannot play")

    def controllers(self, side: int) -> dict[tuple[int, int], Node]:
        """By role and type."""
        lineup = self.lineup
        return {
            (squad.role, squad.type): node
            for squad, at in zip(self.model.setup.squads, lineup.assignment_of_squad, strict=True)
            if squad.side == side and isinstance(node := lineup.assignments[at].controller, Node)
        }

    def default_squad(self, side: int) -> int | None:
        """One that is under the side's plain `control` line, if any is."""
        for squad, at in enumerate(self.lineup.assignment_of_squad):
            assignment = self.lineup.assignments[at]
            if (assignment.side, assignment.name) == (side, self.model.setup.sides[side]):
                return squad
        return None

    @cached_property
    def plays_both_sides(self) -> bool:
        """Whether the file itself has these controllers on the other side too."""
        own, other = self.controllers(self.side), self.controllers(1 - self.side)
        has_same_set = set(own.values()) == set(other.values())
        return has_same_set and all(own[key] == other[key] for key in own.keys() & other.keys())

    @cached_property
    def names_places(self) -> bool:
        return names_places(self.model, self.controllers(self.side).values())

    @cached_property
    def was_bred_on_both_sides(self) -> bool:
        """Self-play between equal sides chooses one set of places for both."""
        plan = self.model.plan
        is_evolved = plan and plan.side == self.side and self.lineup == self.model.lineup
        return bool(plan and is_evolved and plan.against_self and are_alike(self.model.setup))

    def differences(self, catalogue: Catalogue) -> Iterator[str]:
        """Where the host's unit table is not the file's."""
        setup = self.model.setup
        for own, theirs in zip(setup.types, catalogue.types, strict=False):
            stated = catalogue.stated.get(own.name)
            if stated is None:
                yield f"it has no {own.name}"
            elif not stated.is_resource:
                for name, value in own.stats.items():
                    if value != (other := theirs.stats.get(name, 0)):
                        yield f"{own.name} has {name} {other:g}, not {value:g}"
                if own.makes and set(own.makes) != set(theirs.makes):
                    yield f"{own.name} makes other types"
