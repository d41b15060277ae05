"""Finds, replaces and removes the parts of a team."""

from collections.abc import Iterator

from attrs import evolve

from warlang.compiler.productions import PRIORITY
from warlang.runtime.program.controller import Kind, Node, Trait, kinds_with
from warlang.runtime.program.genome import prefix_order

BUILT_IN, COUNTED = kinds_with(Trait.BUILT_IN), kinds_with(Trait.COUNTED)
LISTS = {*kinds_with(Trait.CHAIN), Kind.REPEAT, Kind.RULES, Kind.THEN}  # which can lose a child

# The comment on a branch that only spells out the wait of a unit without an order.
LAST_RESORT = (" nothing else applies",)

Path = tuple[int, ...]  # which child to take, at each step down from the root


def walk(node: Node, path: Path = ()) -> Iterator[tuple[Path, Node]]:
    """Every node in prefix order, except arguments."""
    yield path, node
    if node.production in BUILT_IN:
        for index, child in enumerate(node.children):
            yield from walk(child, (*path, index))


def counted_size(node: Node) -> int:
    """The nodes that a reader sees, with repeats written out and without arguments."""
    if node.production not in BUILT_IN:
        return int(node.production != PRIORITY)
    rounds = int(node.value) if node.production == Kind.REPEAT else 1
    return (node.production in COUNTED) + rounds * sum(map(counted_size, node.children))


def branches(team: Node) -> list[Path]:
    """The choices of each selector or rule base that has several, and the phases of a sequence."""
    return sorted(
        (*path, index)
        for path, node in walk(team)
        for index, child in enumerate(node.children if len(node.children) > 1 else ())
        if node.production in (Kind.SELECTOR, Kind.RULES)
        or (node.production, child.production) == (Kind.SEQUENCE, Kind.UNTIL)
    )


def node_at(root: Node, path: Path) -> Node:
    return node_at(root.children[path[0]], path[1:]) if path else root


def position_of(root: Node, path: Path) -> int:
    """In prefix order."""
    if not path:
        return 0
    before = sum(1 for child in root.children[: path[0]] for _ in prefix_order(child))
    return 1 + before + position_of(root.children[path[0]], path[1:])


def replaced(root: Node, path: Path, *new: Node) -> Node:
    """With these nodes in place of the one at `path`."""
    index, children = path[0], root.children
    middle = (replaced(children[index], path[1:], *new),) if path[1:] else new
    return evolve(root, children=(*children[:index], *middle, *children[index + 1 :]))


def without(root: Node, path: Path) -> Node:
    return replaced(root, path)
