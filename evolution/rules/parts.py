"""The parts of a rule, whose children are its priority, its test and `THEN`."""

from attrs import evolve

from warlang.evolution.trimming.branches import replaced
from warlang.runtime.program.controller import Kind, Node, Trait, kinds_with

JOINERS = (Kind.AND, Kind.OR)
CONNECTIVES = kinds_with(Trait.CONNECTIVE)
NO_TEST = Node(Kind.ALWAYS)  # that of a rule without `when`


def priority_of(rule: Node) -> float:
    return rule.children[0].value


def with_priority(rule: Node, priority: float) -> Node:
    return replaced(rule, (0,), evolve(rule.children[0], value=priority))


def actions_of(rule: Node) -> tuple[Node, ...]:
    return rule.children[2].children


def with_actions(rule: Node, *actions: Node) -> Node:
    return replaced(rule, (2,), Node(Kind.THEN, children=actions))
