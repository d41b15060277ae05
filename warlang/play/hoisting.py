"""Copies of a file's controllers that can take any arguments without being compiled again.

An expression such as `attack(who)` is compiled anew for each `who`. In a copy, it is a primitive.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from attrs import define, evolve, field

from warlang.compiler.check.names import CONTROLLER_KINDS, mentions
from warlang.compiler.check.scope import Scope, Viewer
from warlang.compiler.check.terms.parameters import signature_of
from warlang.grammar import syntax
from warlang.runtime.worlds.types import Sort

Controller = syntax.Tree | syntax.Rules | syntax.Alias


@define
class Hoister:
    scope: Scope
    copies: Mapping[str, str]  # the name of each controller's copy
    names: Iterator[str]  # free ones
    primitives: list[syntax.Primitive] = field(factory=list)

    def copy(self, node: Controller) -> Controller:
        name = syntax.Name(self.copies[node.name.text])
        return evolve(self.rewritten(node, node.parameters), name=name)

    def rewritten(self, node: Any, parameters: tuple[syntax.Parameter, ...]) -> Any:
        def within(*fields: str) -> Any:
            parts = {name: self.rewritten(getattr(node, name), parameters) for name in fields}
            return evolve(node, **parts)

        match node:
            case None:
                return None
            case tuple():
                return tuple(self.rewritten(each, parameters) for each in node)
            case syntax.Tree():
                return within("roots")
            case syntax.Rules():
                return within("rules")
            case syntax.Alias():
                return within("controller")
            case syntax.Rule():
                return within("condition", "actions")
            case syntax.Composite() | syntax.Repeat():
                return within("children")
            case syntax.Until():
                return within("test", "children")
            case syntax.Inverter():
                return within("child")
        return self.leaf(node, parameters)

    def leaf(self, node: syntax.Expr, parameters: tuple[syntax.Parameter, ...]) -> syntax.Expr:
        mentioned = {name.text for name, is_called in mentions(node) if not is_called}
        if not (used := tuple(each for each in parameters if each.name.text in mentioned)):
            return node
        if isinstance(node, syntax.Call):
            symbol, name = self.scope.names.callee(node.function), node.function.text
            if symbol and symbol.kind in CONTROLLER_KINDS:
                return evolve(node, function=syntax.Name(self.copies.get(name, name)))
        type = (
            self.scope.seen_by(Viewer.UNIT, signature_of(self.scope, used).terms).infer(node).type
        )
        kind: Any = "action" if type is Sort.ACTION else "condition"
        self.primitives.append(
            syntax.Primitive(kind, syntax.Name(next(self.names)), used, None, node)
        )
        return syntax.Call(self.primitives[-1].name, tuple(each.name for each in used))
