"""Checks trees and rule bases, and expands them into nodes. None stands for one with a mistake."""

from collections.abc import Mapping, Sequence

from attrs import define, evolve, field, frozen

from warlang.compiler.check import errors
from warlang.compiler.check.control.catalogue import Catalogue, primitive_called
from warlang.compiler.check.files.rewriting import anchored, substitute
from warlang.compiler.check.names import CONTROLLER_KINDS, NameKind, Symbol, mentions
from warlang.compiler.check.scope import Scope, Viewer
from warlang.compiler.check.terms import calls, constants
from warlang.compiler.check.terms.builtins import set_or_value
from warlang.compiler.check.terms.operators import expect, typed
from warlang.compiler.check.terms.parameters import signature_of
from warlang.compiler.limits import MAX_COPIES, MAX_LEAVES, MAX_NUMBER, MAX_RULES, MAX_TARGETS
from warlang.compiler.productions import PRIORITY, Parameter
from warlang.compiler.terms import INVALID, Argument, Constant, Set, Term
from warlang.grammar import syntax
from warlang.grammar.layout import comment_on
from warlang.grammar.limits import MAX_NESTING, check_size
from warlang.grammar.printer import print_expression
from warlang.grammar.problems import Mistake
from warlang.grammar.source import NOWHERE
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.types import PLAIN, Sort
from warlang.runtime.worlds.vocabulary import Setting

Declaration = syntax.Tree | syntax.Rules | syntax.Alias

ROOT_KINDS = {"tree": Kind.TREE, "reactive tree": Kind.REACTIVE_TREE, "rules": Kind.RULES}
WEIGHT = Setting("weight", PLAIN, "", 1e-9, MAX_NUMBER, whole=False)
RANK = Setting("priority", PLAIN, "", -MAX_NUMBER, MAX_NUMBER)
ROUNDS = Setting("repeat", PLAIN, "", 1, MAX_NUMBER)


@frozen
class Built:
    """Nodes are shared, so a controller is measured before it is ever written out."""

    node: Node
    leaves: int = 1
    depth: int = 0
    targets: int = 0


# Stands in for a part that depends on parameters, while their controller is checked on its own.
UNBOUND = Built(Node(Kind.NEVER))


def joined(kind: Kind, parts: Sequence[Built | None], times: float | None = 0.0) -> Built | None:
    children = [part for part in parts if part]
    if len(children) < len(parts) or times is None:
        return None
    return Built(
        Node(kind, float(times), tuple(child.node for child in children)),
        sum(child.leaves for child in children) * max(1, int(times)),
        1 + max((child.depth for child in children), default=0),
        sum(child.targets for child in children) * max(1, int(times)),
    )


@define
class Controllers:
    """Builds each controller once for each set of arguments, wherever a file gives them."""

    scope: Scope
    catalogue: Catalogue
    signatures: dict[str, tuple[Parameter, ...]] = field(factory=dict)  # of the sound ones
    built: dict[tuple[str, tuple[syntax.Expr, ...]], Built | None] = field(factory=dict)
    leaves: dict[tuple[syntax.Expr, Sort | None], Built] = field(factory=dict)

    @classmethod
    def of(cls, scope: Scope, order: Sequence[Symbol]) -> "Controllers":
        controllers = cls(scope, Catalogue.of(scope))
        for node in (symbol.declaration for symbol in order):
            if isinstance(node, Declaration):
                signature = signature_of(scope, node.parameters)
                built = Builder(controllers, signature.terms).controller(node)
                if built and signature.parameters is not None:
                    controllers.signatures[node.name.text] = signature.parameters
                    if not signature.parameters:
                        controllers.built[node.name.text, ()] = built
        return controllers

    def plain(self) -> dict[str, Node]:
        """The controllers that have no parameters, in the order of their declarations."""
        found = {name: self.built.get((name, ())) for name in self.scope.names.symbols}
        return {name: built.node for name, built in found.items() if built}

    def named(self, node: syntax.Name | syntax.Call, *kinds: NameKind) -> Node | None:
        built = Builder(self, {}).reference(node, *kinds or CONTROLLER_KINDS)
        return built.node if built else None

    def copy(self, symbol: Symbol, arguments: tuple[syntax.Expr, ...]) -> Built | None:
        name, declaration = symbol.name.text, symbol.declaration
        assert isinstance(declaration, Declaration)
        if (name, arguments) in self.built:
            return self.built[name, arguments]
        if len(self.built) > len(self.signatures) + MAX_COPIES:
            self.scope.error(symbol.name, errors.TooManyCopies(MAX_COPIES))
            return None
        names = (parameter.name for parameter in self.signatures[name])
        declaration = substitute(declaration, dict(zip(names, arguments, strict=True)))
        try:
            # It is printed with its arguments written out, so the parser's limits hold for it.
            check_size(declaration)
        except Mistake as mistake:
            self.scope.error(mistake.problem.span, errors.CopyTooLarge(name, mistake.problem))
            self.built[name, arguments] = None
        else:
            self.built[name, arguments] = Builder(self, {}).controller(declaration)
        return self.built[name, arguments]


@frozen
class Builder:
    known: Controllers
    unbound: Mapping[str, Term]  # the parameters, while their controller is checked on its own

    @property
    def scope(self) -> Scope:
        """The scope at the start of an expression."""
        return self.known.scope.seen_by(Viewer.UNIT, self.unbound)

    def controller(self, node: Declaration) -> Built | None:
        if isinstance(node, syntax.Tree):
            built = self.tree(node)
        elif isinstance(node, syntax.Rules):
            built = self.rules(node)
        else:
            kind = NameKind.RULE_BASE if node.kind == "rules" else NameKind.TREE
            built = self.reference(node.controller, kind)
            if built and node.kind == "reactive tree":
                built = evolve(built, node=evolve(built.node, production=Kind.REACTIVE_TREE))
        if built is None:
            return None
        subject = f"`{node.name.text}`"
        if built.leaves > MAX_LEAVES:
            self.scope.error(node.name, errors.ControllerTooLarge(subject, MAX_LEAVES, "leaves"))
        elif built.targets > MAX_TARGETS:
            self.scope.error(node.name, errors.ControllerTooLarge(subject, MAX_TARGETS, "targets"))
        elif built.depth > MAX_NESTING:
            self.scope.error(node.name, errors.ControllerTooDeep(node.name.text))
        else:
            return built
        return None

    def reference(self, node: syntax.Name | syntax.Call, *kinds: NameKind) -> Built | None:
        call = calls.as_call(node)
        symbol = self.scope.find(call.function, *kinds)
        parameters = self.known.signatures.get(call.function.text)
        if symbol is None or parameters is None:
            return None
        if not calls.has_parameters(self.scope, call, (p.name for p in parameters), bare=True):
            return None
        pairs = zip(call.arguments, parameters, strict=True)
        found = [self.argument(given, parameter, call.function.text) for given, parameter in pairs]
        arguments = tuple(each for each in found if each)
        if len(arguments) < len(found):
            return None
        if arguments and self.unbound:
            root = Kind.RULES if symbol.kind is NameKind.RULE_BASE else Kind.TREE
            return Built(Node(root, 0, (UNBOUND.node,)))
        return self.known.copy(symbol, arguments)

    def argument(self, given: syntax.Expr, parameter: Parameter, user: str) -> syntax.Expr | None:
        scope = self.scope
        term = calls.argument(scope, given, parameter, user)
        if term is INVALID:
            return None
        if self.unbound or parameter.domain is None or constants.varies(scope, given, term):
            return anchored(given, lambda n: isinstance(set_or_value(self.scope.quiet(), n), Set))
        if (value := calls.literal_value(scope, given, term, parameter.domain)) is None:
            scope.error(given, errors.NotConstant())
            return None
        return parameter.domain.literal(value)

    def tree(self, node: syntax.Tree) -> Built | None:
        roots = [self.branch(root) for root in node.roots]
        if not roots:
            self.scope.error(node.name, errors.EmptyTree(node.name.text))
        elif len(roots) > 1:
            self.scope.error(node.roots[1], errors.SecondRoot())
        elif root := roots[0]:
            kind = Kind.REACTIVE_TREE if node.reactive else Kind.TREE
            return evolve(root, node=Node(kind, 0.0, (root.node,)))
        return None

    def branch(self, node: syntax.Branch) -> Built | None:
        match node:
            case syntax.Inverter(child):
                return joined(Kind.NOT, [self.branch(child)])
            case syntax.Composite(word):
                return joined(Kind[word.upper()], self.children(node, word))
            case syntax.Repeat(count):
                times = self.number(count, ROUNDS)
                return joined(Kind.REPEAT, self.children(node, "repeat"), times)
            case syntax.Until(test):
                goal, steps = self.test(test, "`until`"), self.children(node, "until")
                body = steps[0] if len(steps) == 1 else joined(Kind.SEQUENCE, steps)
                return joined(Kind.UNTIL, [goal, body])
            case syntax.Name() | syntax.Call() if self.names_a_controller(node):
                tree = self.reference(node, NameKind.TREE)
                if tree is None:
                    return None
                root = evolve(tree.node.children[0], label=print_expression(node))
                return evolve(tree, node=root)
            case _:
                return self.leaf(node)

    def names_a_controller(self, node: syntax.Name | syntax.Call) -> bool:
        name = calls.as_call(node).function
        symbol = None if name.text in self.unbound else self.known.scope.names.callee(name)
        return symbol is not None and symbol.kind in CONTROLLER_KINDS

    def children(
        self, node: syntax.Composite | syntax.Repeat | syntax.Until, word: str
    ) -> list[Built | None]:
        if not node.children:
            self.scope.error(node, errors.EmptyNode(word))
        return [self.branch(child) for child in node.children] or [None]

    def number(self, node: syntax.Expr, setting: Setting) -> float | None:
        if any(name.text in self.unbound for name, _ in mentions(node)):
            term = typed(self.scope, node, setting.type, f"`{setting.name}`")
            return None if term is INVALID else 1.0
        return constants.setting_value(self.scope, node, setting)

    def leaf(self, node: syntax.Expr, wanted: Sort | None = None, user: str = "") -> Built | None:
        """A test or an action for `user`, or with nothing `wanted`, a leaf of a tree."""
        if not self.unbound and (node, wanted) in self.known.leaves:
            return self.known.leaves[node, wanted]
        scope = self.scope
        term = scope.infer(node)
        if wanted:
            term = expect(scope, node, term, wanted, user)
        elif term.type not in (Sort.BOOL, Sort.ACTION, Sort.INVALID):
            term = scope.invalid(node, errors.NotALeaf(term.type))
        elif isinstance(node, syntax.Name) and isinstance(term, Argument):
            term = scope.invalid(node, errors.ParameterAsLeaf(node.text))
        if term is INVALID:
            return None
        if self.unbound:
            return UNBOUND
        is_test = wanted or isinstance(node, syntax.Boolean)
        if is_test and isinstance(term, Constant) and not primitive_called(scope, node):
            built = Built(Node(Kind.ALWAYS if term.value else Kind.NEVER))
        else:
            leaf = self.known.catalogue.leaf(node)
            built = Built(leaf, targets=self.targets_in(leaf))
        self.known.leaves[node, wanted] = built
        return built

    def targets_in(self, node: Node) -> int:
        is_target = self.known.catalogue.productions[node.production].kind is Kind.TARGET
        return is_target + sum([self.targets_in(child) for child in node.children])

    def rules(self, node: syntax.Rules) -> Built | None:
        if len(node.rules) > MAX_RULES:
            self.scope.error(node.name, errors.TooManyRules(node.name.text, MAX_RULES))
            return None
        names = set()
        for rule in node.rules:
            if rule.name.text in names:
                self.scope.error(rule.name, errors.TwoCalled("rules", rule.name.text))
            names.add(rule.name.text)
        base = joined(Kind.RULES, [self.rule(rule) for rule in node.rules])
        return base and evolve(base, depth=0)

    def rule(self, node: syntax.Rule) -> Built | None:
        world, most = self.known.scope.world, self.known.scope.world.actions_per_rule
        if len(node.actions) > most:
            self.scope.error(node.actions[most], errors.TooManyActions(world.name, most))
        if node.fallback and node.weight:
            self.scope.error(node.weight, errors.WeightedFallback())
        rank = self.number(node.priority, RANK) if node.priority else 0.0
        weight = self.number(node.weight, WEIGHT) if node.weight else 0.0
        test = self.test(node.condition, "`when`") if node.condition else Built(Node(Kind.ALWAYS))
        then = joined(Kind.THEN, [self.leaf(each, Sort.ACTION, "`then`") for each in node.actions])
        priority = None if rank is None else Built(Node(PRIORITY, rank), 0)
        built = joined(Kind.FALLBACK if node.fallback else Kind.RULE, [priority, test, then])
        if built is None or weight is None:
            return None
        comment = node.comment if node.span is NOWHERE else comment_on(node.span)
        rule = evolve(built.node, value=weight, label=node.name.text, comment=comment)
        return evolve(built, node=rule)

    def test(self, node: syntax.Expr, user: str) -> Built | None:
        match node:
            case syntax.Binary("and" | "or" as word):
                operands: list[syntax.Expr] = []
                while isinstance(node, syntax.Binary) and node.operator == word:
                    operands.append(node.right)
                    node = node.left
                tests = [self.test(each, user) for each in (node, *operands[::-1])]
                return joined(Kind[word.upper()], tests)
            case syntax.Unary("not", operand):
                return joined(Kind.NEGATE, [self.test(operand, user)])
            case _:
                return self.leaf(node, Sort.BOOL, user)
