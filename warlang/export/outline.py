"""A controller as a reader sees it, which is what every picture and export is made from."""

from collections.abc import Iterator
from functools import cache
from textwrap import wrap

from attrs import frozen

from warlang.compiler.genetics.writer import expression, rule_names
from warlang.compiler.model import Model
from warlang.compiler.wording import show
from warlang.games.controllers import Controller
from warlang.grammar.printer import print_expression
from warlang.runtime.program.controller import Kind, Node

SYMBOLS = {Kind.SELECTOR: "?", Kind.SEQUENCE: "→", Kind.NOT: "not"}
RULE_KINDS = (Kind.RULE, Kind.FALLBACK)
RULE_COLUMNS = 48
NO_NODE = -1


@frozen(eq=False)
class Part:
    """A composite, a whole leaf or a whole rule. One of kind TREE is a reference to a tree."""

    kind: Kind
    node: Node
    number: int  # in prefix order, as recordings count
    lines: tuple[str, ...]
    children: tuple["Part", ...] = ()
    summary: str = ""  # of a leaf or a rule, on one line

    def walk(self) -> Iterator["Part"]:
        """It and all below it, in the order in which they are written."""
        pending = [self]
        while pending:
            part = pending.pop()
            yield part
            pending.extend(reversed(part.children))

    def order_sources(self) -> list["Part"]:
        """The actions or rules in it."""
        return [part for part in self.walk() if part.kind in (Kind.ACTION, *RULE_KINDS)]


def outline(controller: Controller) -> Part:
    """The root of a tree, or a part of kind RULES that holds a base's rules."""
    reader, root = _Reader(controller.model), controller.node
    if controller.is_tree:
        return reader.branch(root.children[0])
    rules = tuple(map(reader.rule, root.children, rule_names(controller.model, root)))
    return Part(Kind.RULES, root, 0, (controller.name,), rules)


def by_priority(rules: tuple[Part, ...]) -> list[Part]:
    return sorted(rules, key=lambda rule: (rule.kind, -rule.node.children[0].value))


def node_count(node: Node) -> int:
    return 1 + sum(map(node_count, node.children))


class _Reader:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.next_number = 1
        self.text = cache(lambda node: print_expression(expression(model, node)))

    def take(self, nodes: int) -> int:
        """The number of the first of the next so many nodes."""
        self.next_number += nodes
        return self.next_number - nodes

    def branch(self, node: Node) -> Part:
        kind = self.model.productions[node.production].kind
        if kind in SYMBOLS or kind is Kind.REPEAT:
            symbol = SYMBOLS.get(kind) or f"×{show(node.value)}"
            part = Part(kind, node, self.take(1), (symbol,), tuple(map(self.branch, node.children)))
        elif kind is Kind.UNTIL:
            test, child = node.children
            number, line = self.take(1 + node_count(test)), f"until {self.text(test)}"
            part = Part(kind, node, number, (line,), (self.branch(child),))
        else:
            number, line = self.take(node_count(node)), self.text(node)
            part = Part(kind, node, number, (line,), summary=line)
        return Part(Kind.TREE, node, NO_NODE, (node.label,), (part,)) if node.label else part

    def rule(self, node: Node, name: str) -> Part:
        kind, (priority, test, then) = Kind(node.production), node.children
        facts = [f"fallback {name}" if kind is Kind.FALLBACK else name]
        if priority.value:
            facts.append(f"priority {show(priority.value)}")
        if node.value and kind is Kind.RULE:
            facts.append(f"weight {show(node.value)}")
        clauses = [] if test.production == Kind.ALWAYS else [f"when {self.text(test)}"]
        actions = ", ".join(map(self.text, then.children))
        clauses.append(f"then {actions}")
        lines = [line for clause in clauses for line in wrapped(clause)]
        number, summary = self.take(node_count(node)), f"rule {name}: {actions}"
        return Part(kind, node, number, (" · ".join(facts), *lines), summary=summary)


def wrapped(clause: str) -> list[str]:
    if len(clause) <= RULE_COLUMNS:
        return [clause]
    return wrap(clause, RULE_COLUMNS, subsequent_indent=" " * len("when "), break_long_words=False)
