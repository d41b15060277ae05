"""Checks trees and rule bases, and expands them into nodes."""

from collections.abc import Mapping

from attrs import define, evolve, field, frozen

from warlang.compiler.check import calls, constants
from warlang.compiler.check.catalogue import Catalogue, as_call
from warlang.compiler.check.context import Context
from warlang.compiler.check.expressions import new_scope
from warlang.compiler.check.names import CONTROLLER_KINDS, Symbol, mentions
from warlang.compiler.check.operators import expect
from warlang.compiler.check.scope import Scope
from warlang.compiler.check.substitution import anchored, substitute
from warlang.compiler.genetics.productions import PRIORITY, Parameter
from warlang.compiler.limits import MAX_LEAVES, MAX_NESTING, MAX_NUMBER, MAX_RULES, MAX_TARGETS
from warlang.compiler.terms import INVALID, Argument, Constant, Term
from warlang.compiler.wording import describe, plural
from warlang.grammar import syntax
from warlang.grammar.errors.problems import Mistake
from warlang.grammar.limits import check_size
from warlang.grammar.printer import print_expression
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.types import PLAIN, UNIT_SORTS, Sort
from warlang.runtime.worlds.vocabulary import Setting

Declaration = syntax.Tree | syntax.Rules | syntax.Alias

ROOT_KINDS = {"tree": Kind.TREE, "reactive tree": Kind.REACTIVE_TREE, "rules": Kind.RULES}
WEIGHT = Setting("weight", PLAIN, "", 1e-9, MAX_NUMBER, whole=False)
# Each distinct set of arguments makes another copy, which a few lines could ask for by the million.
MAX_COPIES = 5_000


@frozen
class Built:
    """Nodes are shared, so a controller is measured before it is ever written out."""

    node: Node
    leaves: int = 1
    depth: int = 0
    targets: int = 0


# Stands in for a part whose mistake has been reported.
FAILED = Built(Node(Kind.NEVER))


@define
class Controllers:
    context: Context
    catalogue: Catalogue
    signatures: dict[str, tuple[Parameter, ...]] = field(factory=dict)
    built: dict[tuple[str, tuple[syntax.Expr, ...]], Built | None] = field(factory=dict)
    leaves: dict[tuple[syntax.Expr, Sort | None], Built] = field(factory=dict)
    # While a controller with parameters is checked on its own: what is known of them.
    unbound: Mapping[str, Term] = field(factory=dict)

    def define(self, symbol: Symbol) -> None:
        declaration, name = symbol.declaration, symbol.name.text
        assert isinstance(declaration, Declaration)
        failures = self.context.failures
        parameters = constants.parameters(self.context, declaration.parameters)
        self.unbound = {
            written.name.text: Argument(parameter.type, 0) if parameter else INVALID
            for written, parameter in zip(declaration.parameters, parameters, strict=True)
        }
        built = self.build(declaration)
        self.unbound = {}
        if built and self.context.failures == failures:
            self.signatures[name] = tuple(each for each in parameters if each)
            if not parameters:
                self.built[name, ()] = built

    def plain(self) -> dict[str, Node]:
        """The controllers that have no parameters, in the order of their declarations."""
        found = {name: self.built.get((name, ())) for name in self.context.symbols}
        return {name: built.node for name, built in found.items() if built}

    def reference(self, node: syntax.Name | syntax.Call, *kinds: str) -> Built | None:
        context, call = self.context, as_call(node)
        symbol, name = context.find(call.function, *kinds or CONTROLLER_KINDS), call.function.text
        if symbol is None or name not in self.signatures:
            context.consequence()
            return None
        values = self.arguments(call, self.signatures[name])
        if values is None:
            return None
        if values and self.unbound:
            return Built(
                Node(Kind.RULES if symbol.kind == "rule base" else Kind.TREE, 0, (FAILED.node,))
            )
        if (name, values) not in self.built:
            if len(self.built) > len(self.signatures) + MAX_COPIES:
                context.error(
                    symbol.name, f"controllers get more than {MAX_COPIES:,} sets of arguments"
                )
                return None
            declaration = symbol.declaration
            assert isinstance(declaration, Declaration)
            bound = {p.name: value for p, value in zip(self.signatures[name], values, strict=True)}
            self.built[name, values] = self.build_copy(substitute(declaration, bound))
        if self.built[name, values] is None:
            context.consequence()
        return self.built[name, values]

    def arguments(
        self, call: syntax.Call, parameters: tuple[Parameter, ...]
    ) -> tuple[syntax.Expr, ...] | None:
        context, failures = self.context, self.context.failures
        if not calls.has_parameters(self.scope(), call, (each.name for each in parameters), True):
            return None
        values = []
        for given, parameter in zip(call.arguments, parameters, strict=True):
            term = calls.argument(self.scope(), given, parameter, call.function.text)
            if term is INVALID:
                context.consequence()
            elif self.unbound or parameter.domain is None:
                values.append(anchored(given))
            elif (
                value := calls.literal_value(self.scope(), given, term, parameter.domain)
            ) is not None:
                values.append(parameter.domain.literal(value))
            else:
                context.error(given, "this must be a constant", "use numbers, and names from `let`")
        return tuple(values) if context.failures == failures else None

    def scope(self) -> Scope:
        return evolve(new_scope(self.context, "unit"), parameters=self.unbound)

    def build_copy(self, declaration: Declaration) -> Built | None:
        """It is printed with its arguments written out, so the parser's limits hold for it."""
        try:
            check_size(declaration)
        except Mistake as mistake:
            problem, name = mistake.problem, declaration.name.text
            message = f"with the arguments of `{name}` written out, {problem.message}"
            self.context.error(problem.span, message, problem.hint)
            return None
        return self.build(declaration)

    def build(self, declaration: Declaration) -> Built | None:
        failures = self.context.failures
        if isinstance(declaration, syntax.Tree):
            built = self.tree(declaration)
        elif isinstance(declaration, syntax.Rules):
            built = self.rules(declaration)
        else:
            kind = "rule base" if declaration.kind == "rules" else "tree"
            built = self.reference(declaration.controller, kind) or FAILED
            if declaration.kind == "reactive tree":
                built = evolve(built, node=evolve(built.node, production=Kind.REACTIVE_TREE))
        name = declaration.name
        if built.leaves > MAX_LEAVES:
            message = f"`{name.text}` has more than {MAX_LEAVES:,} leaves when written out"
            self.context.error(name, message, "that is the limit, so lower its `repeat` counts")
        elif built.targets > MAX_TARGETS:
            message = f"`{name.text}` has more than {MAX_TARGETS:,} targets when written out"
            self.context.error(name, message, "that is the limit, so lower its `repeat` counts")
        elif built.depth > MAX_NESTING:
            message = (
                f"`{name.text}` is nested more than {MAX_NESTING} levels deep when written out"
            )
            self.context.error(name, message, "that is the limit, so flatten it")
        return built if self.context.failures == failures else None

    def tree(self, node: syntax.Tree) -> Built:
        roots = [self.branch(root) for root in node.roots]
        if not roots:
            self.context.error(
                node.name, f"the tree `{node.name.text}` is empty", "give it an action"
            )
            return FAILED
        if len(roots) > 1:
            hint = "put them in a `sequence { ... }` or a `selector { ... }`"
            self.context.error(node.roots[1], "a tree has one root, and this is a second", hint)
        kind = Kind.REACTIVE_TREE if node.reactive else Kind.TREE
        return evolve(roots[0], node=Node(kind, 0.0, (roots[0].node,)))

    def branch(self, node: syntax.Branch) -> Built:
        match node:
            case syntax.Inverter(child):
                return joined(Kind.NOT, [self.branch(child)])
            case syntax.Composite(word, children):
                return self.composite(node, word, [self.branch(child) for child in children], 0)
            case syntax.Repeat(count, children):
                times = self.number(count, Setting("repeat", PLAIN, "", 1, MAX_NUMBER))
                return self.composite(node, "repeat", [self.branch(c) for c in children], times)
            case syntax.Until(test, children):
                steps = [self.branch(child) for child in children]
                body = steps[0] if len(steps) == 1 else self.composite(node, "until", steps, 0)
                return joined(Kind.UNTIL, [self.test(test, "`until`"), body])
            case syntax.Name() | syntax.Call():
                name = as_call(node).function.text
                symbol = None if name in self.unbound else self.context.symbols.get(name)
                if symbol is None or symbol.kind not in CONTROLLER_KINDS:
                    return self.leaf(node, None)
                tree = self.reference(node, "tree")
                if tree is None:
                    return FAILED
                return evolve(
                    tree, node=evolve(tree.node.children[0], label=print_expression(node))
                )
            case _:
                return self.leaf(node, None)

    def composite(self, at: syntax.Syntax, word: str, children: list[Built], times: float) -> Built:
        if not children:
            self.context.error(at, f"this `{word}` is empty", "give it a child, or remove it")
            return FAILED
        return joined(Kind.SEQUENCE if word == "until" else Kind[word.upper()], children, times)

    def number(self, node: syntax.Expr, setting: Setting) -> float:
        if any(name.text in self.unbound for name in mentions(node)):
            expect(self.context, node, self.scope().infer(node), setting.type, f"`{setting.name}`")
            return 1.0
        value = constants.setting_value(self.context, node, setting)
        return 1.0 if value is None else value

    def leaf(self, node: syntax.Expr, wanted: Sort | None, user: str = "") -> Built:
        """A test or an action of a rule, or with nothing `wanted`, a leaf of a tree."""
        if not self.unbound and (node, wanted) in self.leaves:
            return self.leaves[node, wanted]
        context, failures = self.context, self.context.failures
        term = self.scope().infer(node)
        if wanted:
            term = expect(context, node, term, wanted, user)
        if term.type not in (Sort.BOOL, Sort.ACTION, Sort.INVALID):
            message = (
                f"a leaf is a condition, an action or a tree, but this is {describe(term.type)}"
            )
            hint = "pass it to an action that takes a target" if term.type in UNIT_SORTS else None
            context.error(node, message, hint)
        elif not wanted and isinstance(node, syntax.Name) and isinstance(term, Argument):
            hint = f"declare `condition Is(it: bool) = it`, and write `Is({node.text})`"
            context.error(node, "a parameter cannot be a leaf by itself", hint)
        if term is INVALID:
            context.consequence()
        if self.unbound or context.failures > failures:
            return FAILED
        is_declared = isinstance(node, syntax.Name | syntax.Call) and (
            as_call(node).function.text in context.definitions
        )
        if (
            (wanted or isinstance(node, syntax.Boolean))
            and isinstance(term, Constant)
            and not is_declared
        ):
            built = Built(Node(Kind.ALWAYS if term.value else Kind.NEVER))
        else:
            leaf = self.catalogue.leaf(node)
            built = Built(leaf, targets=self.targets_in(leaf))
        self.leaves[node, wanted] = built
        return built

    def targets_in(self, node: Node) -> int:
        is_target = self.catalogue.productions[node.production].kind is Kind.TARGET
        return is_target + sum([self.targets_in(child) for child in node.children])

    def rules(self, node: syntax.Rules) -> Built:
        if len(node.rules) > MAX_RULES:
            self.context.error(node.name, f"`{node.name.text}` has more than {MAX_RULES:,} rules")
        names = set()
        for rule in node.rules:
            if rule.name.text in names:
                self.context.error(rule.name, f"there are two rules called `{rule.name.text}`")
            names.add(rule.name.text)
        return evolve(joined(Kind.RULES, [self.rule(rule) for rule in node.rules]), depth=0)

    def rule(self, node: syntax.Rule) -> Built:
        world = self.context.world
        if len(node.actions) > world.actions_per_rule:
            self.context.error(
                node.actions[world.actions_per_rule],
                f"in the {world.name} world a rule has at most "
                + plural(world.actions_per_rule, "action"),
                "put the others in rules of their own",
            )
        if node.fallback and node.weight:
            self.context.error(
                node.weight, "a `fallback` rule has no weight", "it is in every script"
            )
        rank = Setting("priority", PLAIN, "", -MAX_NUMBER, MAX_NUMBER)
        priority = Built(
            Node(PRIORITY, self.number(node.priority, rank) if node.priority else 0.0), 0
        )
        test = self.test(node.condition, "`when`") if node.condition else Built(Node(Kind.ALWAYS))
        then = joined(
            Kind.THEN, [self.leaf(action, Sort.ACTION, "`then`") for action in node.actions]
        )
        built = joined(Kind.FALLBACK if node.fallback else Kind.RULE, [priority, test, then])
        weight = self.number(node.weight, WEIGHT) if node.weight else 0.0
        return evolve(built, node=evolve(built.node, value=weight, label=node.name.text))

    def test(self, node: syntax.Expr, user: str) -> Built:
        match node:
            case syntax.Binary("and" | "or" as word):
                operands: list[syntax.Expr] = []
                while isinstance(node, syntax.Binary) and node.operator == word:
                    operands.append(node.right)
                    node = node.left
                return joined(
                    Kind[word.upper()], [self.test(each, user) for each in (node, *operands[::-1])]
                )
            case syntax.Unary("not", operand):
                return joined(Kind.NEGATE, [self.test(operand, user)])
            case _:
                return self.leaf(node, Sort.BOOL, user)


def joined(kind: Kind, children: list[Built], times: float = 0.0) -> Built:
    return Built(
        Node(kind, float(times), tuple(child.node for child in children)),
        sum(child.leaves for child in children) * max(1, int(times)),
        1 + max((child.depth for child in children), default=0),
        sum(child.targets for child in children) * max(1, int(times)),
    )
