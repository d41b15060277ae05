"""A controller as a tree of typed nodes, which is what a genome spells out in prefix order."""

from enum import IntEnum, IntFlag, auto

from attrs import field, frozen


class Kind(IntEnum):
    """What a production is. The built-in kinds are productions too, with these numbers."""

    TEAM = 0  # a candidate: a controller for each evolved group. `value` numbers what it chooses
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
    UNTIL = 16  # children: a test, and a branch
    CONDITION = 17  # a primitive; its children are its arguments
    ACTION = 18
    TARGET = 19
    LITERAL = 20  # `value` is a number in base units, 0 or 1, a cell, or the index of a name
    DRAWN_TARGET = 21  # only in `Code.kinds`: a target that draws, so that no answer is used twice


class Trait(IntFlag):
    BUILT_IN = auto()  # every scenario has it, as the production with its kind's number
    COMPOSITE = auto()  # an inner node of a tree
    CHAIN = auto()  # tries its children in turn, and means the same as a lone child
    CONNECTIVE = auto()  # an inner node of a test
    LEAF = auto()  # of a tree or a test, or an action of a rule
    CALL = auto()  # takes a row of the program, and its children are arguments
    COUNTED = auto()  # adds to `size`, unless it is an argument


_TRAITS = {
    Kind.TEAM: Trait.BUILT_IN,
    Kind.TREE: Trait.BUILT_IN,
    Kind.REACTIVE_TREE: Trait.BUILT_IN,
    Kind.RULES: Trait.BUILT_IN,
    Kind.SELECTOR: Trait.BUILT_IN | Trait.COUNTED | Trait.COMPOSITE | Trait.CHAIN,
    Kind.SEQUENCE: Trait.BUILT_IN | Trait.COUNTED | Trait.COMPOSITE | Trait.CHAIN,
    Kind.NOT: Trait.BUILT_IN | Trait.COUNTED | Trait.COMPOSITE,
    Kind.REPEAT: Trait.BUILT_IN | Trait.COUNTED | Trait.COMPOSITE,
    Kind.UNTIL: Trait.BUILT_IN | Trait.COUNTED | Trait.COMPOSITE,
    Kind.RULE: Trait.BUILT_IN | Trait.COUNTED,
    Kind.FALLBACK: Trait.BUILT_IN | Trait.COUNTED,
    Kind.THEN: Trait.BUILT_IN,
    Kind.AND: Trait.BUILT_IN | Trait.COUNTED | Trait.CONNECTIVE | Trait.CHAIN,
    Kind.OR: Trait.BUILT_IN | Trait.COUNTED | Trait.CONNECTIVE | Trait.CHAIN,
    Kind.NEGATE: Trait.BUILT_IN | Trait.COUNTED | Trait.CONNECTIVE,
    Kind.ALWAYS: Trait.BUILT_IN | Trait.COUNTED | Trait.LEAF | Trait.CALL,
    Kind.NEVER: Trait.BUILT_IN | Trait.COUNTED | Trait.LEAF | Trait.CALL,
    Kind.CONDITION: Trait.COUNTED | Trait.LEAF | Trait.CALL,
    Kind.ACTION: Trait.COUNTED | Trait.LEAF | Trait.CALL,
    Kind.TARGET: Trait.CALL,
    Kind.LITERAL: Trait(0),
    Kind.DRAWN_TARGET: Trait.CALL,
}
# By kind. It holds plain numbers, so that a kernel can ask `TRAITS[kind] & Trait.LEAF.value`.
TRAITS = tuple(_TRAITS[kind].value for kind in Kind)


def kinds_with(trait: Trait) -> frozenset[Kind]:
    return frozenset(kind for kind in Kind if _TRAITS[kind] & trait)


@frozen(cache_hash=True)
class Node:
    production: int
    value: float = 0.0
    children: tuple["Node", ...] = ()
    # For readers only, and lost in a genome: a rule's name, or the tree that was referred to here.
    label: str | None = field(default=None, eq=False)
    comment: tuple[str, ...] = field(default=(), eq=False)  # its lines, each without the `#`


def expanded_size(node: Node) -> int:
    """Its nodes, with repeats written out."""
    rounds = int(node.value) if node.production == Kind.REPEAT else 1
    return 1 + rounds * sum([expanded_size(child) for child in node.children])
