"""Numbers the productions of one scenario, and turns a leaf of a controller into nodes."""

from attrs import define, evolve, field

from warlang.compiler.check.names import PRIMITIVE_KINDS
from warlang.compiler.check.scope import Definition, Scope, Viewer
from warlang.compiler.check.terms.calls import as_call, literal_value
from warlang.compiler.productions import BUILT_IN, Domain, Production
from warlang.compiler.terms import Term
from warlang.grammar import syntax
from warlang.grammar.printer import print_expression
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.types import Number, Sort, Type


def production_for(name: str, type: Type) -> Production:
    if type is Sort.BOOL or type is Sort.ACTION:
        return Production(Kind.CONDITION if type is Sort.BOOL else Kind.ACTION, name)
    assert isinstance(type, Sort)
    return Production(Kind.TARGET, name, result=type)


def primitive_called(scope: Scope, node: syntax.Expr) -> Definition | None:
    if not isinstance(node, syntax.Name | syntax.Call):
        return None
    symbol = scope.names.callee(as_call(node).function)
    return scope.primitives.get(symbol.name.text) if symbol else None


@define
class Catalogue:
    """It only grows: an expression that is written into a controller adds a production."""

    scope: Scope
    productions: list[Production] = field(factory=lambda: list(BUILT_IN))
    numbers: dict[str | Domain | syntax.Expr, int] = field(factory=dict)
    bodies: dict[int, Term] = field(factory=dict)
    in_use: dict[int, syntax.Syntax] = field(factory=dict)  # each with where it is first used

    @classmethod
    def of(cls, scope: Scope) -> "Catalogue":
        """Declared primitives come first, so that files with the same ones share their code."""
        catalogue = cls(scope.seen_by(Viewer.UNIT).quiet())
        catalogue.numbers |= {each.domain: n for n, each in enumerate(BUILT_IN) if each.domain}
        names = (n for n, symbol in scope.names.symbols.items() if symbol.kind in PRIMITIVE_KINDS)
        for name in filter(scope.primitives.__contains__, names):
            body, parameters = scope.primitives[name].body, scope.primitives[name].parameters
            production = evolve(production_for(name, body.type), parameters=parameters)
            catalogue.bodies[catalogue.add(name, production)] = body
        for production in list(catalogue.productions):
            for parameter in production.parameters:
                if parameter.domain and parameter.domain not in catalogue.numbers:
                    literal = Production(Kind.LITERAL, parameter.name, domain=parameter.domain)
                    catalogue.add(parameter.domain, literal)
        return catalogue

    def add(self, key: str | Domain | syntax.Expr, production: Production) -> int:
        self.numbers[key] = len(self.productions)
        self.productions.append(production)
        return self.numbers[key]

    def term(self, node: syntax.Expr) -> Term:
        return self.scope.seen_by(Viewer.UNIT).infer(node)

    def leaf(self, node: syntax.Expr) -> Node:
        """The nodes for a condition, action or target that has passed the checker."""
        found = self.declared(node)
        if found is None:
            if node not in self.numbers:
                body = self.term(node)
                production = evolve(production_for(print_expression(node), body.type), inline=node)
                self.bodies[self.add(node, production)] = body
            found = Node(self.numbers[node])
        self.in_use.setdefault(found.production, node)
        return found

    def declared(self, node: syntax.Expr) -> Node | None:
        """None unless it calls a declared primitive, with constants for all but its targets."""
        definition = primitive_called(self.scope, node)
        if definition is None:
            return None
        arguments = node.arguments if isinstance(node, syntax.Call) else ()
        literals = {}
        for index, (given, parameter) in enumerate(
            zip(arguments, definition.parameters, strict=True)
        ):
            if isinstance(parameter.type, Number) and not parameter.domain:
                return None
            if parameter.domain:
                value = literal_value(self.scope, given, self.term(given), parameter.domain)
                if value is None:
                    return None
                literals[index] = Node(self.numbers[parameter.domain], float(value))
        children = [literals.get(n) or self.leaf(given) for n, given in enumerate(arguments)]
        return Node(self.numbers[definition.declaration.name.text], 0.0, tuple(children))
