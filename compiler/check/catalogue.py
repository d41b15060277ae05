"""Numbers the productions of one scenario, and turns a leaf of a controller into nodes."""

from attrs import define, evolve, field

from warlang.compiler.check.calls import literal_value
from warlang.compiler.check.context import Context
from warlang.compiler.check.expressions import new_scope
from warlang.compiler.check.names import PRIMITIVE_KINDS
from warlang.compiler.genetics.productions import BUILT_IN, Domain, Production
from warlang.compiler.terms import Term
from warlang.grammar import syntax
from warlang.grammar.printer import print_expression
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.types import Sort, Type


def as_call(node: syntax.Name | syntax.Call) -> syntax.Call:
    return node if isinstance(node, syntax.Call) else syntax.Call(node, (), span=node.span)


def production_for(name: str, type: Type) -> Production:
    if type is Sort.BOOL or type is Sort.ACTION:
        return Production(Kind.CONDITION if type is Sort.BOOL else Kind.ACTION, name)
    assert isinstance(type, Sort)
    return Production(Kind.TARGET, name, result=type)


@define
class Catalogue:
    context: Context
    productions: list[Production] = field(factory=lambda: list(BUILT_IN))
    numbers: dict[str | Domain | syntax.Expr, int] = field(factory=dict)
    bodies: dict[int, Term] = field(factory=dict)
    in_use: dict[int, syntax.Syntax] = field(factory=dict)  # each with where it is first used

    def add_declared(self) -> None:
        """Declared primitives come first, so that files with the same ones share their code."""
        self.numbers |= {each.domain: n for n, each in enumerate(BUILT_IN) if each.domain}
        definitions = self.context.definitions
        for name, symbol in self.context.symbols.items():
            if symbol.kind in PRIMITIVE_KINDS and name in definitions:
                body, parameters = definitions[name].body, definitions[name].parameters
                production = evolve(production_for(name, body.type), parameters=parameters)
                self.bodies[self.add(name, production)] = body
        for production in list(self.productions):
            for parameter in production.parameters:
                if parameter.domain and parameter.domain not in self.numbers:
                    literal = Production(Kind.LITERAL, parameter.name, domain=parameter.domain)
                    self.add(parameter.domain, literal)

    def add(self, key: str | Domain | syntax.Expr, production: Production) -> int:
        self.numbers[key] = len(self.productions)
        self.productions.append(production)
        return self.numbers[key]

    def leaf(self, node: syntax.Expr) -> Node:
        """The nodes for a condition, action or target that has passed the checker."""
        found = (
            self.declared(as_call(node)) if isinstance(node, syntax.Name | syntax.Call) else None
        )
        if found is None:
            if node not in self.numbers:
                body = new_scope(self.context, "unit").infer(node)
                production = evolve(production_for(print_expression(node), body.type), inline=node)
                self.bodies[self.add(node, production)] = body
            found = Node(self.numbers[node])
        self.in_use.setdefault(found.production, node)
        return found

    def declared(self, call: syntax.Call) -> Node | None:
        """None unless it calls a declared primitive, with constants for all but its targets."""
        definition = self.context.definitions.get(call.function.text)
        if definition is None:
            return None
        literals = {}
        for index, parameter in enumerate(definition.parameters):
            if parameter.domain:
                scope, given = new_scope(self.context, "unit"), call.arguments[index]
                value = literal_value(scope, given, scope.infer(given), parameter.domain)
                if value is None:
                    return None
                literals[index] = Node(self.numbers[parameter.domain], float(value))
        children = [literals.get(n) or self.leaf(given) for n, given in enumerate(call.arguments)]
        return Node(self.numbers[call.function.text], 0.0, tuple(children))
