"""The operators of Kop et al. (2015, section 3.2), which turn typed rules into typed rules."""

from collections.abc import Iterator
from random import Random

from attrs import evolve, frozen

from warlang.compiler.genetics.typed_grammar import Symbol, TypedGrammar
from warlang.evolution.breeding.breeder import Breeder
from warlang.evolution.rules.parts import CONNECTIVES, JOINERS, NO_TEST, actions_of, with_actions
from warlang.evolution.trimming.branches import Path, node_at, replaced
from warlang.evolution.trimming.tidying import flattened
from warlang.runtime.program.controller import Kind, Node

MAX_EXPRESSIONS = 60  # a rule that has this many gets no larger
GROWN_DEPTH = 3
MOST_DRAWS = 8  # for an expression that differs, as a type may have only one value
GAP = NO_TEST  # what a removed part leaves


@frozen
class Site:
    """One expression of a rule: its priority, a test, an action or an argument."""

    path: Path  # from the rule
    node: Node
    symbol: int


def mended(node: Node) -> Node:
    """Without the gaps that removed parts leave."""
    children = [mended(child) for child in node.children]
    if node.production in (*CONNECTIVES, Kind.THEN):
        children = [child for child in children if child != GAP]
        if not children:
            return GAP
    return Node(node.production, node.value, tuple(children))


@frozen
class Operators:
    grammar: TypedGrammar
    breeder: Breeder
    joiners: tuple[Kind, ...]  # those of AND and OR that the `evolve` block allows
    chance: Random

    def sites(self, rule: Node) -> list[Site]:
        return list(self.sites_under(rule, ()))

    def sites_under(self, node: Node, path: Path) -> Iterator[Site]:
        for index, child in enumerate(node.children):
            if child.production != Kind.THEN:
                # Flattening mends any nesting, so one test can stand in for any other.
                is_test = node.production in CONNECTIVES
                symbol = Symbol.TEST if is_test else self.grammar.slot(node.production, index)
                yield Site((*path, index), child, symbol)
            yield from self.sites_under(child, (*path, index))

    def grown(self, symbol: int) -> Node:
        return self.breeder.grow(symbol, self.chance.getrandbits(63), depth=GROWN_DEPTH)

    def child_of(self, parent: Node, draft: Node) -> Node:
        """A new rule, which has no name and states no weight."""
        size = len(self.sites(draft))
        if size > MAX_EXPRESSIONS and size > len(self.sites(parent)):
            draft = parent
        return evolve(flattened(mended(draft)), value=0.0)

    def crossover(self, first: Node, second: Node) -> tuple[Node, Node]:
        """Swap a subtree of the first, chosen uniformly, with one of the second that fits."""
        others = self.sites(second)
        sites = [one for one in self.sites(first) if any(self.can_swap(one, o) for o in others)]
        site = self.chance.choice(sites)  # any two tests can be swapped
        partner = self.chance.choice([other for other in others if self.can_swap(site, other)])
        return (
            self.child_of(first, replaced(first, site.path, partner.node)),
            self.child_of(second, replaced(second, partner.path, site.node)),
        )

    def can_swap(self, one: Site, other: Site) -> bool:
        if not {one.symbol, other.symbol} <= {Symbol.ENEMY, Symbol.ALLY, Symbol.UNIT}:
            return one.symbol == other.symbol
        takes = self.grammar.accepts
        return takes(one.symbol, other.node.production) and takes(other.symbol, one.node.production)

    def point(self, rule: Node) -> Node:
        """Change each of the rule's n expressions with probability 1/n."""
        draft, sites = rule, self.sites(rule)
        # Going backwards, a change moves none of the sites that are still to come.
        for site in reversed(sites):
            if self.chance.random() * len(sites) < 1:
                node = node_at(draft, site.path)
                draft = replaced(draft, site.path, self.altered(node, site.symbol))
        return self.child_of(rule, draft)

    def altered(self, node: Node, symbol: int) -> Node:
        """Another expression of the same type, which keeps those of the node's parts that fit."""
        if node.production == Kind.NEGATE:
            return node.children[0]
        if node.production in JOINERS:
            others = [joiner for joiner in self.joiners if joiner != node.production]
            return Node(others[0], children=node.children) if others else node
        return self.grown_unlike(node, symbol)

    def grown_unlike(self, node: Node, symbol: int) -> Node:
        if not self.grammar.choices[symbol]:
            return node
        for _ in range(MOST_DRAWS):
            other = self.breeder.grow(symbol, self.chance.getrandbits(63), depth=1)
            if other.production != node.production:
                return self.with_arguments_of(node, other)
            if not node.children and other.value != node.value:
                return other
        return node

    def with_arguments_of(self, old: Node, new: Node) -> Node:
        arguments = list(new.children)
        for index, argument in enumerate(old.children[: len(arguments)]):
            symbol = self.grammar.slot(new.production, index)
            here = Site((), arguments[index], symbol)
            if self.can_swap(here, Site((), argument, self.grammar.slot(old.production, index))):
                arguments[index] = argument
        return evolve(new, children=tuple(arguments))

    def parts(self, rule: Node) -> list[Site]:
        """The subtrees that a rule can do without: any test, and any action but the only one."""
        has_spare_action = len(actions_of(rule)) > 1
        return [
            site
            for site in self.sites(rule)
            if (site.symbol == Symbol.TEST and site.node != NO_TEST)
            or (site.symbol == Symbol.ACTION and has_spare_action)
        ]

    def subtraction(self, rule: Node) -> tuple[Node, int | None]:
        """Remove one of `parts(rule)`, if it has any, and say which."""
        parts = self.parts(rule)
        if not parts:
            return self.child_of(rule, rule), None
        index = self.chance.randrange(len(parts))
        return self.child_of(rule, replaced(rule, parts[index].path, GAP)), index

    def addition(self, rule: Node, remembered: Site | None) -> Node:
        """Add a test or an action: the one given, or else a new one."""
        if remembered:
            symbol, part = remembered.symbol, remembered.node
        else:
            growable = [each for each in (Symbol.TEST, Symbol.ACTION) if self.grammar.choices[each]]
            symbol = self.chance.choice(growable)
            part = self.grown(symbol)
        add = self.with_action if symbol == Symbol.ACTION else self.with_test
        return self.child_of(rule, add(rule, part))

    def with_action(self, rule: Node, action: Node) -> Node:
        """A rule that has no room for another action gives one up."""
        actions = list(actions_of(rule))
        if len(actions) < self.grammar.shapes[Kind.THEN].most:
            actions.insert(self.chance.randint(0, len(actions)), action)
        else:
            actions[self.chance.randrange(len(actions))] = action
        return with_actions(rule, *actions)

    def with_test(self, rule: Node, test: Node) -> Node:
        site = self.chance.choice([each for each in self.sites(rule) if each.symbol == Symbol.TEST])
        if self.joiners:
            test = Node(self.chance.choice(self.joiners), children=(site.node, test))
        return replaced(rule, site.path, test)
