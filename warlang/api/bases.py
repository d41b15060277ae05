"""New rule bases from old ones."""

from collections.abc import Iterable
from math import isfinite

from attrs import evolve

from warlang.compiler.limits import MAX_RULES
from warlang.compiler.model import Model
from warlang.compiler.productions import Domain, Steps
from warlang.games.controllers import Controller
from warlang.games.foreign import adopt
from warlang.grammar.problems import WarError
from warlang.runtime.evaluation.lineup import Scripting
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.types import LENGTH


def require_rules(base: Controller) -> None:
    if not isinstance(base, Controller):
        raise TypeError(f"expected a controller, not {type(base).__name__}")
    if base.is_tree:
        raise WarError(f"`{base.name}` is a tree, not a rule base")


def combine(
    bases: Iterable[Controller],
    *,
    keep: int | None = None,
    weights: bool = False,
    name: str = "Combined",
) -> Controller:
    """The `keep` heaviest distinct rules of the bases, and the first base's fallbacks.

    An evolved rule's weight is its fitness, so this is the combined base of Kop et al. A rule that
    occurs twice counts at its greater weight, and ties go to the earlier rule. By default it is as
    large as the largest base, and its rules start level; `weights=True` keeps their weights.
    """
    given = list(bases)
    if not given:
        raise ValueError("`bases` is empty")
    if keep is not None and not 1 <= keep <= MAX_RULES:
        raise ValueError(f"`keep` must be from 1 to {MAX_RULES:,}, not {keep}")
    for base in given:
        require_rules(base)
    model, nodes = in_one_model(given)
    rules = [[rule for rule in node.children if rule.production == Kind.RULE] for node in nodes]
    fallbacks = [rule for rule in nodes[0].children if rule.production == Kind.FALLBACK]
    unstated = model.scripting.get(model.learner or 0, Scripting()).weight
    distinct: dict[tuple[Node, ...], Node] = {}
    for rule in sorted(
        (rule for each in rules for rule in each), key=lambda r: -(r.value or unstated)
    ):
        distinct.setdefault(rule.children, rule if weights else evolve(rule, value=0.0))
    kept = list(distinct.values())[: min(keep or max(map(len, rules)), MAX_RULES - len(fallbacks))]
    return Controller(Node(Kind.RULES, children=(*kept, *fallbacks)), name, model)


def in_one_model(bases: list[Controller]) -> tuple[Model, list[Node]]:
    """Runs of one scenario number its primitives alike. Bases from others go by their text."""
    model = bases[0].model
    if any(base.model.productions != model.productions for base in bases):
        model, bases = adopt(model, bases)
    return model, [base.node for base in bases]


def weaken(base: Controller, *, stretch: float = 1.5, name: str = "Weakened") -> Controller:
    """The base with every distance that its rules state multiplied by `stretch`.

    Each becomes the nearest value that its parameter allows. Fallbacks stay as they are.
    """
    require_rules(base)
    if not (isfinite(stretch) and stretch > 0):
        raise ValueError(f"`stretch` must be above 0, not {stretch}")
    distances = []

    def stretched(node: Node) -> Node:
        domain = base.model.productions[node.production].domain
        if domain and domain.type == LENGTH:
            distances.append(node)
            return evolve(node, value=nearest(domain, node.value * stretch))
        if node.production == Kind.FALLBACK:
            return node
        return evolve(node, children=tuple(map(stretched, node.children)))

    weakened = stretched(base.node)
    if not distances:
        raise WarError(f"`{base.name}` cannot be weakened: its rules state no distance in m or km")
    return Controller(weakened, name, base.model)


def nearest(domain: Domain, value: float) -> float:
    if isinstance(domain.values, Steps):
        return min(max(value, float(domain.values.low)), float(domain.values.high))
    return min(
        (float(domain.at(n)) for n in range(domain.count)), key=lambda each: abs(each - value)
    )
