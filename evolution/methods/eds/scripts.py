"""Fixed scripts: the few rules that play, in the order in which they are tried."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

from attrs import evolve

from warlang.compiler.productions import PRIORITY, Production, Steps
from warlang.evolution.arithmetic import log
from warlang.evolution.rules.parts import priority_of, with_priority
from warlang.evolution.trimming.branches import replaced
from warlang.runtime.evaluation.lineup import Scripting
from warlang.runtime.program.controller import Kind, Node

Script = tuple[Node, ...]  # rules, and then fallbacks
Scripts = tuple[Script, ...]  # one for each member of a team

NUDGES = (2, -2, 1, -1)  # steps of a parameter's range


def team_of(scripts: Sequence[Script]) -> Node:
    return Node(Kind.TEAM, children=tuple(Node(Kind.RULES, children=each) for each in scripts))


def ordinary(rules: Iterable[Node]) -> Script:
    return tuple(rule for rule in rules if rule.production == Kind.RULE)


def fallbacks(rules: Iterable[Node]) -> Script:
    return tuple(rule for rule in rules if rule.production == Kind.FALLBACK)


def in_order(rules: Iterable[Node]) -> Script:
    """As they are tried, ignoring weights. Of equals, the earlier stays first."""
    return tuple(sorted(rules, key=lambda r: (r.production == Kind.FALLBACK, -priority_of(r))))


def unweighted(rules: Iterable[Node]) -> Script:
    return tuple(evolve(rule, value=0.0) for rule in rules)


def without(script: Script, rule: Node | None) -> Script:
    return tuple(each for each in script if each != rule)


def heaviest_first(rules: Iterable[Node]) -> list[Node]:
    return sorted(rules, key=lambda rule: -rule.value)


def drawn_script(base: Script, scripting: Scripting, chance: Random) -> Script:
    """Drawn in proportion to weight, and put in an order that no weight can change."""

    def delay(rule: Node) -> float:
        return -log(1 - chance.random()) / (rule.value or scripting.weight)

    drawn = sorted(ordinary(base), key=delay)
    return untied(unweighted(heaviest_first(drawn[: scripting.size]))) + fallbacks(base)


def untied(rules: Script) -> Script:
    """In the same order, with priorities raised until no two are equal."""
    upwards: list[Node] = []
    for rule in reversed(in_order(rules)):
        is_tied = upwards and priority_of(rule) <= priority_of(upwards[-1])
        upwards.append(with_priority(rule, priority_of(upwards[-1]) + 1) if is_tied else rule)
    return tuple(reversed(upwards))


def nudged(productions: Sequence[Production], node: Node) -> Iterator[Node]:
    """With one number among its arguments a step or two larger or smaller, in each way."""
    domain = productions[node.production].domain
    if domain and isinstance(steps := domain.values, Steps) and node.production != PRIORITY:
        place = round((node.value - steps.low) / steps.step)
        places = [place + change for change in NUDGES if 0 <= place + change < steps.count]
        yield from (evolve(node, value=float(domain.at(each))) for each in places)
    for index, child in enumerate(node.children):
        yield from (replaced(node, (index,), each) for each in nudged(productions, child))
