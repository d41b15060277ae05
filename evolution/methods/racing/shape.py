"""The readable shape that racing searches in, and the way to and from controllers as written.

    tree -> selector { rule... }, or else sequence { until goal { selector { rule... } }... }
    rule -> guards, which are conditions or their negations, and then actions

Such a team plays just as its written form does, but it is no valid controller: its rules stand in a
tree, whatever is being evolved, and an `and` may have no terms.
"""

from collections.abc import Iterator, Sequence

from attrs import evolve

from warlang.compiler.genetics.typed_grammar import MOST_TERMS, Shape, Symbol, TypedGrammar
from warlang.compiler.model import Model
from warlang.compiler.productions import PRIORITY
from warlang.evolution.trimming.tidying import NEGATIONS, flattened
from warlang.grammar import syntax
from warlang.runtime.program.controller import Kind, Node

MOST_RULES = 32  # in one selector
MOST_PHASES = 4
NEGATED_SHARE = 0.35  # of new guards
OWN_WEIGHT = 3  # a file's own primitive is drawn so many times as often as one from the library
OWN_PRIMITIVES = (syntax.Primitive, syntax.Ability)

# Symbols that the shape has no other use for.
PHASE, BODY = Symbol.INVERTED, Symbol.DISJUNCT

NO_PRIORITY = Node(PRIORITY)
FOREVER = Node(Kind.NEVER)


class GuardedGrammar(TypedGrammar):
    def __init__(self, model: Model) -> None:
        assert model.plan is not None
        self.has_phases = model.plan.kind is Kind.TREE and Kind.UNTIL in model.plan.nodes
        self.root = Kind.TREE if self.has_phases else Kind.REACTIVE_TREE
        self.kinds = {
            Symbol.TEAM: {Kind.TEAM},
            Symbol.CONTROLLER: {self.root},
            Symbol.BRANCH: {Kind.SEQUENCE if self.has_phases else Kind.SELECTOR},
            PHASE: {Kind.UNTIL},
            Symbol.GOAL: {Kind.CONDITION, Kind.NEGATE, Kind.NEVER},
            BODY: {Kind.SELECTOR},
            Symbol.RULE: {Kind.RULE},
            Symbol.TEST: {Kind.AND},
            Symbol.CONJUNCT: {Kind.CONDITION, Kind.NEGATE},
            Symbol.NEGATED: {Kind.CONDITION},
            Symbol.THEN: {Kind.THEN},
            Symbol.ACTION: {Kind.ACTION},
        }
        kinds = {model.productions[number].kind for number in model.plan.primitives}
        self.most_guards = MOST_TERMS if Kind.CONDITION in kinds else 0
        super().__init__(model)
        declared = model.standalone.declarations
        own = {each.name.text for each in declared if isinstance(each, OWN_PRIMITIVES)}
        self.choices = tuple(self.weighted(each, own) for each in self.choices)

    def weighted(self, choices: Sequence[int], own: set[str]) -> tuple[int, ...]:
        """Growth draws evenly, so a choice is listed as often as its weight."""
        weights = {n: OWN_WEIGHT if self.productions[n].name in own else 1 for n in choices}
        if Kind.NEGATE in weights:
            odds = NEGATED_SHARE / (1 - NEGATED_SHARE)
            weights[Kind.NEGATE] = max(1, round(odds * sum(weights.values())))
        return tuple(number for number, weight in weights.items() for _ in range(weight))

    def scaffolding(self) -> set[Kind]:
        kinds = {kind for each in self.kinds.values() for kind in each if kind < Kind.CONDITION}
        return kinds if set(NEGATIONS) & set(self.plan.nodes) else kinds - {Kind.NEGATE}

    def built_in_shapes(self) -> dict[Kind, Shape]:
        is_rules = self.plan.kind is Kind.RULES
        most = self.most_guards if not is_rules or Kind.AND in self.plan.nodes else 1
        guards = Shape.list_of(Symbol.CONJUNCT, 0, 1, most) if self.most_guards else Shape.fixed()
        shapes = super().built_in_shapes() | {
            Kind.SEQUENCE: Shape.list_of(PHASE, 1, 1, MOST_PHASES),
            Kind.UNTIL: Shape.fixed(Symbol.GOAL, BODY),
            Kind.SELECTOR: Shape.list_of(Symbol.RULE, 1, 3, MOST_RULES),
            Kind.AND: guards,
        }
        return shapes if is_rules else shapes | {Kind.THEN: Shape.list_of(Symbol.ACTION, 1, 1, 1)}

    def node_fits(self, symbol: int, node: Node) -> bool:
        """Breeding relies on the shape, so nothing else that a person may write is let in."""
        return super().node_fits(symbol, node) and self.accepts(symbol, node.production)

    def shaped(self, team: Node) -> Node | None:
        """A written team in this shape, unless it has another."""
        try:
            bodies = [self.body_of(flattened(each)) for each in team.children]
        except OutOfShape:
            return None
        shaped = evolve(team, children=tuple(Node(self.root, children=(b,)) for b in bodies))
        return shaped if self.fits(Symbol.TEAM, shaped) else None

    def body_of(self, controller: Node) -> Node:
        if controller.production == Kind.RULES:
            ranked = sorted(
                controller.children,
                key=lambda rule: (rule.production, -rule.children[0].value, -rule.value),
            )
            return selector([rule_of(terms(r.children[1]), r.children[2].children) for r in ranked])
        top = controller.children[0]
        if not self.has_phases:
            return selector(list(self.rules_of(top)))
        phases = top.children if top.production == Kind.SEQUENCE else (top,)
        if any(each.production != Kind.UNTIL for each in phases):
            phases = (Node(Kind.UNTIL, children=(FOREVER, top)),)
        return Node(Kind.SEQUENCE, children=tuple(map(self.phase_of, phases)))

    def phase_of(self, until: Node) -> Node:
        goal, body = until.children
        return evolve(until, children=(goal, selector(list(self.rules_of(body)))))

    def rules_of(self, branch: Node, guards: tuple[Node, ...] = ()) -> Iterator[Node]:
        if branch.production == Kind.SELECTOR:
            for child in branch.children:
                yield from self.rules_of(child, guards)
        elif branch.production == Kind.SEQUENCE:
            *tests, last = branch.children
            yield from self.rules_of(last, (*guards, *(negation_as(t, Kind.NEGATE) for t in tests)))
        elif self.productions[branch.production].kind is Kind.ACTION:
            yield rule_of(guards, (branch,))
        else:
            raise OutOfShape

    def written(self, team: Node) -> Node:
        """The team as the kind of controller that is being evolved."""
        return flattened(evolve(team, children=tuple(map(self.controller_of, team.children))))

    def controller_of(self, root: Node) -> Node:
        body = root.children[0]
        if self.plan.kind is Kind.RULES:
            return Node(Kind.RULES, children=tuple(map(written_rule, body.children)))
        if self.has_phases and len(body.children) == 1 and body.children[0].children[0] == FOREVER:
            body = body.children[0].children[1]
        return Node(self.plan.kind, children=(written_branch(body),))


class OutOfShape(Exception):
    pass


def selector(rules: Sequence[Node]) -> Node:
    return Node(Kind.SELECTOR, children=tuple(rules))


def rule_of(guards: tuple[Node, ...], actions: tuple[Node, ...]) -> Node:
    parts = Node(Kind.AND, children=guards), Node(Kind.THEN, children=actions)
    return Node(Kind.RULE, children=(NO_PRIORITY, *parts))


def terms(test: Node) -> tuple[Node, ...]:
    if test.production == Kind.ALWAYS:
        return ()
    return test.children if test.production == Kind.AND else (test,)


def negation_as(guard: Node, kind: Kind) -> Node:
    """A tree's `not` and a test's are different kinds."""
    return evolve(guard, production=kind) if guard.production in NEGATIONS else guard


def written_rule(rule: Node) -> Node:
    _, guards, actions = rule.children
    return evolve(
        rule, children=(NO_PRIORITY, guards if guards.children else Node(Kind.ALWAYS), actions)
    )


def written_branch(node: Node) -> Node:
    if node.production == Kind.UNTIL:
        return evolve(node, children=(node.children[0], written_branch(node.children[1])))
    if node.production != Kind.RULE:
        return evolve(node, children=tuple(map(written_branch, node.children)))
    _, guards, actions = node.children
    steps = (*(negation_as(each, Kind.NOT) for each in guards.children), *actions.children)
    if len(steps) == 1:
        return evolve(steps[0], comment=node.comment)
    return Node(Kind.SEQUENCE, children=steps, comment=node.comment)
