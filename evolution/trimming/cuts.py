"""Goes through the parts of a team, and offers the team without each."""

from collections.abc import Callable, Collection, Iterable, Iterator

from attrs import define

from warlang.evolution.trimming.branches import BUILT_IN, LISTS, Path, node_at, replaced, without
from warlang.runtime.program.controller import Kind, Node


@define
class Cuts:
    """Iterating gives teams with one cut each, large parts before small and late before early.

    To keep a cut, assign that team to `team`. The later ones are then cut from it.
    """

    team: Node
    stand_ins: Callable[[Node], Iterable[Node]]  # smaller things to try in a node's place
    may_be_empty: Collection[Kind] = ()  # other lists keep at least one child

    def __iter__(self) -> Iterator[Node]:
        return self.under(())

    def under(self, path: Path) -> Iterator[Node]:
        node = node_at(self.team, path)
        for index in reversed(range(len(node.children) if node.production in BUILT_IN else 0)):
            yield from self.at((*path, index))

    def at(self, path: Path) -> Iterator[Node]:
        before, owner = self.team, node_at(self.team, path[:-1])
        has_spare = len(owner.children) > 1 or owner.production in self.may_be_empty
        if owner.production in LISTS and has_spare:
            yield without(before, path)
            if self.team is not before:
                return
        for smaller in self.stand_ins(node_at(before, path)):
            yield replaced(before, path, smaller)
            if self.team is not before:
                yield from self.at(path)
                return
        yield from self.under(path)
