"""Relates the rules of a result to those that it started from."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import count

from attrs import evolve

from warlang.compiler.genetics.writer import branch_text
from warlang.evolution.rules.meanings import Meanings
from warlang.evolution.rules.parts import actions_of, priority_of
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import prefix_order

SHARED_ACTIONS = 0.5  # the least share of their actions that a rule and its ancestor have in common


class Lineage:
    """Copies merge, and parts move between rules, so descent is judged by likeness."""

    def __init__(self, meanings: Meanings, originals: Sequence[Node]) -> None:
        self.meanings, self.originals = meanings, tuple(originals)

    def original_of(self, rule: Node) -> Node | None:
        """The starting rule that has its priority and meaning."""
        for original in self.originals:
            is_level = original.production == rule.production and same_priority(original, rule)
            if is_level and self.meanings.are_alike(original, rule):
                return original
        return None

    def relatives_of(self, rule: Node) -> list[Node]:
        """The starting rules that do much the same, the most like it first."""
        relatives = [
            each
            for each in self.originals
            if each.production == rule.production and acts_alike(each, rule)
        ]
        return sorted(relatives, key=lambda each: self.likeness(each, rule), reverse=True)

    def likeness(self, one: Node, other: Node) -> tuple[bool, float, bool]:
        shared = overlap(features(one), features(other))
        return self.meanings.are_alike(one, other), shared, same_priority(one, other)

    def ancestor_of(self, rule: Node) -> Node | None:
        return self.original_of(rule) or next(iter(self.relatives_of(rule)), None)

    def named(self, rules: Sequence[Node]) -> tuple[Node, ...]:
        """A starting rule keeps its name and comment. A changed one says what it was."""
        taken, named = {each.label for each in self.originals}, []
        for rule in rules:
            if original := self.original_of(rule):
                named.append(evolve(original, value=rule.value))
                continue
            ancestor = self.ancestor_of(rule)
            label = next(name for name in names_after(ancestor) if name not in taken)
            taken.add(label)
            comment = (self.origin(ancestor),) if ancestor else ()
            named.append(evolve(rule, label=label, comment=comment))
        return tuple(named)

    def origin(self, ancestor: Node) -> str:
        return f" Was: {branch_text(self.meanings.model, evolve(ancestor, value=0.0))}"


def names_after(ancestor: Node | None) -> Iterator[str]:
    if ancestor is None or ancestor.label is None:
        return (f"evolved{number}" for number in count(1))
    stem = re.sub(r"_v\d+$", "", ancestor.label)
    return (f"{stem}_v{number}" for number in count(2))


def same_priority(one: Node, other: Node) -> bool:
    return priority_of(one) == priority_of(other)


def acts_alike(one: Node, other: Node) -> bool:
    actions = [{action.production for action in actions_of(each)} for each in (one, other)]
    return overlap(*actions) >= SHARED_ACTIONS


def features(rule: Node) -> set[object]:
    """Each primitive that it uses, both with its arguments and without."""
    parts = [each for part in rule.children[1:] for each in prefix_order(part)]
    calls = [each for each in parts if each.production >= Kind.CONDITION]
    return {*calls, *(each.production for each in calls)}


def overlap(one: Set[object], other: Set[object]) -> float:
    return len(one & other) / len(one | other)
