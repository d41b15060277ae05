"""A controller as a tree of typed nodes, which is what a genome spells out in prefix order."""

from enum import IntEnum

from attrs import field, frozen


class Kind(IntEnum):
    """What a production is. Those before `CONDITION` are productions too, with these numbers."""

    TEAM = 0  # the root of a candidate: a controller for each evolved group
    TREE = 1  # one child
    REACTIVE_TREE = 2  # one child
    RULES = 3  # any number of rules
    SELECTOR = 4
    SEQUENCE = 5
    NOT = 6  # one child
    REPEAT = 7  # `value` copies of its children, in sequence
    RULE = 8  # children: a priority, a test, `THEN`. `value` is its weight, or 0 if none is stated
    FALLBACK = 9  # like `RULE`
    THEN = 10  # a rule's actions
    AND = 11  # two or more tests
    OR = 12  # two or more tests
    NEGATE = 13  # one test
    ALWAYS = 14  # `true`, and the test of a rule without `when`
    NEVER = 15
    CONDITION = 16  # a primitive; its children are its arguments
    ACTION = 17
    TARGET = 18
    LITERAL = 19  # `value` is a number in base units, 0 or 1, or the index of a declared name


@frozen(cache_hash=True)
class Node:
    production: int
    value: float = 0.0
    children: tuple["Node", ...] = ()
    # For readers only, and lost in a genome: a rule's name, or the tree that was referred to here.
    label: str | None = field(default=None, eq=False)


def expanded_size(node: Node) -> int:
    """Its nodes, with repeats written out."""
    rounds = int(node.value) if node.production == Kind.REPEAT else 1
    return 1 + rounds * sum([expanded_size(child) for child in node.children])
