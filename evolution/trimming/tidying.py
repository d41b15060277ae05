"""Rewrites of a controller that mean the same in every game: flattening, and folding runs."""

from collections.abc import Sequence

from attrs import evolve

from warlang.runtime.program.controller import Kind, Node, Trait, kinds_with

CHAINS = kinds_with(Trait.CHAIN)
COMPOSITES = kinds_with(Trait.COMPOSITE)
NEGATIONS = (Kind.NOT, Kind.NEGATE)
LONGEST_PATTERN = 8
# A short repeat is written out, so that it can join the run of its neighbours.
LONGEST_UNFOLDED = 1_000


def flattened(node: Node) -> Node:
    """Without composites of one child, like composites within each other, and double negations."""
    kind, children = node.production, [flattened(child) for child in node.children]
    if kind == Kind.REPEAT and node.value == 1:
        return flattened(Node(Kind.SEQUENCE, 0.0, node.children))
    if kind in NEGATIONS and children[0].production == kind:
        return children[0].children[0]
    if kind in CHAINS or kind == Kind.REPEAT:
        inner = Kind.SEQUENCE if kind == Kind.REPEAT else kind
        children = [
            part
            for child in children
            for part in (child.children if child.production == inner else (child,))
        ]
    if kind in CHAINS and len(children) == 1:
        return children[0]
    if kind in (Kind.RULE, Kind.FALLBACK):
        return evolve(node, children=tuple(children))
    return Node(kind, node.value, tuple(children), comment=node.comment)


def folded(node: Node) -> Node:
    """With each run in a sequence as a `repeat`."""
    children = [folded(child) for child in node.children]
    if node.production in (Kind.SEQUENCE, Kind.REPEAT):
        children = with_runs_folded([part for child in children for part in unfolded(child)])
    if node.production == Kind.SEQUENCE and len(children) == 1:
        return children[0]
    if node.production == Kind.REPEAT and [each.production for each in children] == [Kind.REPEAT]:
        return Node(Kind.REPEAT, node.value * children[0].value, children[0].children)
    return evolve(node, children=tuple(children))


def unfolded(node: Node) -> Sequence[Node]:
    is_short = (
        node.production == Kind.REPEAT and node.value * len(node.children) <= LONGEST_UNFOLDED
    )
    return node.children * int(node.value) if is_short else (node,)


def with_runs_folded(steps: list[Node]) -> list[Node]:
    result, at = [], 0
    while at < len(steps):
        runs = [(period, copies(steps, at, period)) for period in range(1, LONGEST_PATTERN + 1)]
        period, count = max(runs, key=lambda run: (run[1] - 1) * run[0])
        # Two of one leaf read better as they are.
        if (count - 1) * period < 2 and not (count == 2 and steps[at].production in COMPOSITES):
            result.append(steps[at])
            at += 1
        else:
            pattern = with_runs_folded(steps[at : at + period])
            result.append(Node(Kind.REPEAT, float(count), tuple(pattern)))
            at += period * count
    return result


def copies(steps: list[Node], start: int, period: int) -> int:
    pattern, count = steps[start : start + period], 1
    while steps[start + count * period : start + (count + 1) * period] == pattern:
        count += 1
    return count
