"""Says a rule with fewer parts, and the same meaning in every game."""

from collections.abc import Iterator

from attrs import evolve

from warlang.evolution.rules.meanings import Meanings
from warlang.evolution.tidying import flattened
from warlang.runtime.program.controller import Kind, Node

ALWAYS = Node(Kind.ALWAYS)


def tidied_rule(meanings: Meanings, rule: Node) -> Node:
    """Without any test that the rest implies, or action that another repeats or overrides."""
    meaning, rule = meanings.of(rule), flattened(rule)
    while True:
        alike = (each for each in shorter_rules(rule) if meanings.of(each).is_like(meaning))
        if (shorter := next(alike, None)) is None:
            return rule
        rule = shorter


def shorter_rules(rule: Node) -> Iterator[Node]:
    """The rule with one test or one action fewer, in each way."""
    priority, test, then = rule.children
    for shorter in [ALWAYS] * (test != ALWAYS) + list(shorter_tests(test)):
        yield flattened(evolve(rule, children=(priority, shorter, then)))
    for actions in without_one(then) if len(then.children) > 1 else ():
        yield evolve(rule, children=(priority, test, actions))


def shorter_tests(test: Node) -> Iterator[Node]:
    if test.production in (Kind.AND, Kind.OR):
        yield from without_one(test)
    if test.production in (Kind.AND, Kind.OR, Kind.NEGATE):
        for index, child in enumerate(test.children):
            for shorter in shorter_tests(child):
                before, after = test.children[:index], test.children[index + 1 :]
                yield evolve(test, children=(*before, shorter, *after))


def without_one(node: Node) -> Iterator[Node]:
    for index in reversed(range(len(node.children))):
        yield evolve(node, children=node.children[:index] + node.children[index + 1 :])
