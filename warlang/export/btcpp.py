"""Trees as XML for BehaviorTree.CPP version 4, and so for Groot2."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

from warlang.compiler.genetics.writer import expression, fresh_names
from warlang.compiler.productions import Parameter, Production
from warlang.compiler.wording import base_unit, describe, show
from warlang.export.outline import Part, outline
from warlang.export.teams import Exported, Member, members_of
from warlang.grammar.characters import visible
from warlang.grammar.printer import print_expression
from warlang.grammar.problems import WarError
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.types import Number, Sort

# The library's own elements and nodes, which a leaf cannot be registered as.
BUILT_IN_TAGS = (
    "Action", "AlwaysFailure", "AlwaysSuccess", "AsyncFallback", "AsyncSequence", "BehaviorTree",
    "Condition", "Control", "Decorator", "Delay", "Fallback", "ForceFailure", "ForceSuccess",
    "IfThenElse", "Inverter", "KeepRunningUntilFailure", "LoopBool", "LoopDouble", "LoopInt",
    "LoopString", "Parallel", "ParallelAll", "Precondition", "ReactiveFallback",
    "ReactiveSequence", "Repeat", "RetryUntilSuccessful", "Root", "RunOnce", "Script",
    "ScriptCondition", "Sequence", "SequenceWithMemory", "SetBlackboard", "SkipUnlessUpdated",
    "Sleep", "SubTree", "Switch2", "Switch3", "Switch4", "Switch5", "Switch6", "Timeout",
    "TreeNodesModel", "TryCatch", "UnsetBlackboard", "WaitValueUpdate", "WasEntryUpdated",
    "WhileDoElse", "include", "root",
)  # fmt: skip
CONSTANT_TAGS = {Kind.ALWAYS: "AlwaysSuccess", Kind.NEVER: "AlwaysFailure"}
BUILT_IN_PORTS = ("ID", "name", "xmlns")
PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
LONGEST_NAME = 60


def to_btcpp(exported: Exported) -> str:
    """A team is one document, with a `BehaviorTree` for each member."""
    members = members_of(exported)
    for controller in (member.controller for member in members):
        if not controller.is_tree:
            raise WarError(
                f"`{controller.name}` is a rule base, and BehaviorTree.CPP runs only trees; "
                "`--to svg` and `--to dot` can picture it"
            )
    document = _Document(members).root
    indent(document)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(document, encoding="unicode")}\n'


class _Names:
    """Gives each thing a name of its own that both XML and the library take."""

    def __init__(self, built_in: Iterable[str], declared: Iterable[str]) -> None:
        self.taken = set(built_in)
        # These keep their names, whichever comes first.
        self.waiting = {name for name in declared if PLAIN_NAME.fullmatch(name)} - self.taken
        self.taken |= self.waiting

    def claim(self, text: str) -> str:
        if text in self.waiting:
            self.waiting.remove(text)
            return text
        plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall(r"[A-Za-z0-9]+", plain))[:LONGEST_NAME]
        name = next(fresh_names(stem if stem[:1].isalpha() else f"N{stem}", self.taken))
        self.taken.add(name)
        return name


class _Document:
    def __init__(self, members: Sequence[Member]) -> None:
        declared = (name for member in members for name in member.controller.model.names)
        self.names = _Names(BUILT_IN_TAGS, declared)
        self.trees: dict[tuple[str, Node, str], str] = {}  # the ID of each that is written
        self.leaves: dict[tuple[str, tuple[Parameter, ...]], tuple[str, list[str]]] = {}
        self.stages: list[str] = []  # a variable for each `until` that is being written
        self.declarations = Element("TreeNodesModel")
        self.root = Element("root", BTCPP_format="4")
        for member in members:
            # These two belong to the member that is being written.
            self.model = member.controller.model
            self.prefix = "Reactive" * (member.controller.node.production == Kind.REACTIVE_TREE)
            if member.groups:
                self.root.append(Comment(f" {visible(member.heading).replace('--', '- -')} "))
            name = self.tree(member.controller.name, outline(member.controller))
        if len(members) == 1:
            self.root.set("main_tree_to_execute", name)
        self.root.append(self.declarations)

    def tree(self, title: str, top: Part) -> str:
        key = title, top.node, self.prefix
        if key not in self.trees:
            self.trees[key] = self.names.claim(title)
            SubElement(self.root, "BehaviorTree", ID=self.trees[key]).append(self.element(top))
        return self.trees[key]

    def element(self, part: Part) -> Element:
        match part.kind:
            case Kind.TREE if self.stages:
                # A `SubTree` could not reach the variables of the `until` round it.
                return self.element(part.children[0])
            case Kind.TREE:
                return Element("SubTree", ID=self.tree(part.lines[0], part.children[0]))
            case Kind.SELECTOR:
                return self.composite(f"{self.prefix}Fallback", part.children)
            case Kind.SEQUENCE:
                return self.composite(f"{self.prefix}Sequence", part.children)
            case Kind.NOT:
                return self.composite("Inverter", part.children)
            case Kind.REPEAT if self.prefix:
                # The library's `Repeat` would keep its count from one decision to the next.
                return self.composite("ReactiveSequence", part.children * int(part.node.value))
            case Kind.REPEAT:
                body = self.composite("Sequence", part.children)
                repeat = Element("Repeat", num_cycles=show(part.node.value))
                repeat.append(body if len(body) > 1 else body[0])
                return repeat
            case Kind.UNTIL:
                return self.until(part)
        return self.leaf(part.node)

    def until(self, part: Part) -> Element:
        test = self.test(part.node.children[0])
        if self.prefix:
            # A reactive tree starts afresh after each order, so it never finishes a round.
            body = self.element(part.children[0])
            return holding("ReactiveFallback", test, holding("ForceFailure", body))
        # The library's loop can only end in failure, so a variable says how far the round got.
        stage = f"round{len(self.stages) + 1}"
        self.stages.append(stage)
        body = self.element(part.children[0])
        self.stages.pop()
        one_round = holding(
            "Sequence",
            Element("Script", code=f"{stage} := 'testing'"),
            holding("Inverter", test),
            Element("Script", code=f"{stage} := 'begun'"),
            body,
            Element("ScriptCondition", code=f"{stage} == 'ordered'"),
        )
        loop = holding("KeepRunningUntilFailure", one_round)
        return holding("Fallback", loop, Element("ScriptCondition", code=f"{stage} == 'testing'"))

    def test(self, node: Node) -> Element:
        tags = {Kind.AND: "Sequence", Kind.OR: "Fallback", Kind.NEGATE: "Inverter"}
        tag = tags.get(self.model.productions[node.production].kind)
        return holding(tag, *map(self.test, node.children)) if tag else self.leaf(node)

    def composite(self, tag: str, children: Sequence[Part]) -> Element:
        return holding(tag, *map(self.element, children))

    def leaf(self, node: Node) -> Element:
        production = self.model.productions[node.production]
        if production.kind in CONSTANT_TAGS:
            return Element(CONSTANT_TAGS[production.kind])
        key = production.name, production.parameters
        if key not in self.leaves:
            self.leaves[key] = self.declare(production)
        tag, ports = self.leaves[key]
        element = Element(tag, dict(zip(ports, map(self.argument, node.children), strict=True)))
        if production.kind is Kind.ACTION and self.stages:
            element.set("_onSuccess", "; ".join(f"{stage} := 'ordered'" for stage in self.stages))
        return element

    def argument(self, node: Node) -> str:
        domain = self.model.productions[node.production].domain
        if domain and isinstance(domain.type, Number):
            return show(node.value)
        return print_expression(expression(self.model, node))

    def declare(self, production: Production) -> tuple[str, list[str]]:
        """Return the leaf's tag and its ports."""
        tag = self.names.claim(production.name)
        port_names = _Names(BUILT_IN_PORTS, (each.name for each in production.parameters))
        kind = "Action" if production.kind is Kind.ACTION else "Condition"
        declaration = SubElement(self.declarations, kind, ID=tag)
        if tag != production.name:
            declaration.set("description", production.name)
        ports = [port_names.claim(each.name) for each in production.parameters]
        for port, parameter in zip(ports, production.parameters, strict=True):
            type, description = port_type(parameter)
            SubElement(declaration, "input_port", name=port, type=type).text = description
        return tag, ports


def holding(tag: str, *children: Element) -> Element:
    element = Element(tag)
    element.extend(children)
    return element


def port_type(parameter: Parameter) -> tuple[str, str]:
    """Its C++ type, and what it holds."""
    if isinstance(parameter.type, Number):
        unit = base_unit(parameter.type)
        return "double", f"in {unit}" if unit else describe(parameter.type)
    if parameter.type is Sort.BOOL:
        return "bool", "true or false"
    return "std::string", f"names {describe(parameter.type)}"
