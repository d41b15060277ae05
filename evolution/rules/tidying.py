"""Rewrites rules with fewer parts, and the same meaning in every game."""

from collections.abc import Iterator, Sequence
from math import fsum

from attrs import evolve

from warlang.evolution.rules.meanings import Meanings
from warlang.evolution.rules.parts import CONNECTIVES, JOINERS, NO_TEST, priority_of
from warlang.evolution.rules.propositions import any_of, implies
from warlang.evolution.trimming.branches import replaced, without
from warlang.evolution.trimming.tidying import flattened
from warlang.runtime.program.controller import Kind, Node


def tidied_rule(meanings: Meanings, rule: Node) -> Node:
    """Without any test that the rest implies, or action that another repeats or overrides."""
    meaning, rule = meanings.of(rule), flattened(rule)
    while True:
        alike = (each for each in shorter_rules(rule) if meanings.of(each).is_like(meaning))
        if (shorter := next(alike, None)) is None:
            return rule
        rule = shorter


def distinct(meanings: Meanings, rules: Sequence[Node], unstated: float) -> tuple[Node, ...]:
    """The rules that can fire, tidied. Of several alike, the heaviest gets the weight of all."""
    tidy = [tidied_rule(meanings, rule) for rule in rules if meanings.of(rule).can_fire]
    groups: list[list[Node]] = []
    for rule in tidy:
        mergeable = (each for each in groups if each[0].production == rule.production == Kind.RULE)
        if group := next((each for each in mergeable if meanings.are_alike(each[0], rule)), None):
            group.append(rule)
        else:
            groups.append([rule])

    def merged(group: list[Node]) -> Node:
        weights = [rule.value or unstated for rule in group]
        return evolve(group[weights.index(max(weights))], value=fsum(weights))

    return tuple(merged(group) if len(group) > 1 else group[0] for group in groups)


def without_dead(meanings: Meanings, rules: Sequence[Node], size: int) -> tuple[Node, ...]:
    """Without the rules that earlier ones block in every script of `size` that has them."""

    def is_dead(place: int) -> bool:
        rule, meaning = alive[place], meanings.of(alive[place])
        earlier = [
            each for index, each in enumerate(alive) if comes_first(each, rule, index < place)
        ]
        left_out = max(0, sum(each.production == Kind.RULE for each in alive) - size)
        certain = [each for each in earlier if not left_out or each.production == Kind.FALLBACK]
        if implies(meaning.fires, any_of(*(meanings.of(each).fires for each in certain))):
            return True
        if len(earlier) <= left_out:
            return False
        return sum(meanings.of(each).covers(meaning) for each in earlier) > left_out

    alive = list(rules)
    while dead := set(filter(is_dead, range(len(alive)))):
        alive = [rule for place, rule in enumerate(alive) if place not in dead]
    return tuple(alive)


def comes_first(rule: Node, other: Node, is_written_first: bool) -> bool:
    """Whether it is tried before the other, whatever their weights."""
    if rule.production != other.production:
        return rule.production == Kind.RULE
    if priority_of(rule) != priority_of(other):
        return priority_of(rule) > priority_of(other)
    return is_written_first and rule.production == Kind.FALLBACK


def shorter_rules(rule: Node) -> Iterator[Node]:
    """The rule with one test or one action fewer, in each way."""
    priority, test, then = rule.children
    for shorter in [NO_TEST] * (test != NO_TEST) + list(shorter_tests(test)):
        yield flattened(evolve(rule, children=(priority, shorter, then)))
    for actions in without_one(then) if len(then.children) > 1 else ():
        yield evolve(rule, children=(priority, test, actions))


def shorter_tests(test: Node) -> Iterator[Node]:
    if test.production in JOINERS:
        yield from without_one(test)
    if test.production in CONNECTIVES:
        for index, child in enumerate(test.children):
            yield from (replaced(test, (index,), each) for each in shorter_tests(child))


def without_one(node: Node) -> Iterator[Node]:
    return (without(node, (index,)) for index in reversed(range(len(node.children))))
