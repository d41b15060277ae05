"""From nodes back to syntax, and so to text that reads back as the same controller."""

from collections.abc import Container, Iterator, Sequence
from functools import reduce
from itertools import count

from attrs import evolve

from warlang.compiler.model import Model
from warlang.compiler.wording import quantity
from warlang.grammar import syntax
from warlang.grammar.limits import MAX_NAME_LENGTH
from warlang.grammar.parser import parse_expression
from warlang.grammar.printer import print_declaration, print_module, print_part
from warlang.grammar.source import Source
from warlang.runtime.program.controller import TRAITS, Kind, Node, Trait

EVOLVED = "Evolved"  # begins the name of each controller of a result


def fresh_names(stem: str, taken: Container[str]) -> Iterator[str]:
    """The stem, and then the stem with a number, cut to fit the limit on names."""
    ends = (str(number) if number > 1 else "" for number in count(1))
    names = (stem[: MAX_NAME_LENGTH - len(end)] + end for end in ends)
    return (name for name in names if name not in taken)


def expression(model: Model, node: Node) -> syntax.Expr:
    """A test, a leaf, or an argument of one."""
    production = model.productions[node.production]
    children = [expression(model, child) for child in node.children]
    match production.kind:
        case Kind.AND | Kind.OR:
            return reduce(lambda left, right: syntax.Binary(production.name, left, right), children)
        case Kind.NEGATE:
            return syntax.Unary("not", children[0])
        case Kind.ALWAYS | Kind.NEVER:
            return syntax.Boolean(production.kind is Kind.ALWAYS)
    if production.domain:
        return production.domain.literal(node.value)
    name = syntax.Name(production.name)
    return production.inline or (syntax.Call(name, tuple(children)) if children else name)


def branch(model: Model, node: Node) -> syntax.Branch:
    written = bare_branch(model, node)
    return evolve(written, remark=";".join(node.comment)) if node.comment else written


def branch_text(model: Model, node: Node) -> str:
    """A branch or a rule, on one line."""
    is_rule = node.production in (Kind.RULE, Kind.FALLBACK)
    root = Node(Kind.RULES if is_rule else Kind.TREE, children=(node,))
    return print_part(declaration(model, root, ""))


def bare_branch(model: Model, node: Node) -> syntax.Branch:
    kind = model.productions[node.production].kind
    if not TRAITS[kind] & Trait.COMPOSITE:
        return expression(model, node)
    if kind is Kind.UNTIL:
        test, child = node.children
        return syntax.Until(expression(model, test), (branch(model, child),))
    children = tuple([branch(model, child) for child in node.children])
    if kind is Kind.NOT:
        return syntax.Inverter(children[0])
    if kind is Kind.REPEAT:
        return syntax.Repeat(quantity(node.value, None), children)
    return syntax.Composite("selector" if kind is Kind.SELECTOR else "sequence", children)


def rule(model: Model, node: Node, name: str) -> syntax.Rule:
    priority, test, then = node.children
    is_fallback = node.production == Kind.FALLBACK
    return syntax.Rule(
        syntax.Name(name),
        None if test.production == Kind.ALWAYS else expression(model, test),
        tuple(expression(model, action) for action in then.children),
        quantity(priority.value, None) if priority.value else None,
        quantity(node.value, None) if node.value and not is_fallback else None,
        is_fallback,
        node.comment,
    )


def rule_names(model: Model, base: Node) -> list[str]:
    """A rule that is the same as a declared one, but for its weight, keeps that one's name."""
    incumbents = [member.incumbent for member in model.plan.members] if model.plan else []
    declared = {
        (each.production, each.children): each.label
        for controller in reversed([*incumbents, *model.controllers.values()])
        if controller.production == Kind.RULES
        for each in controller.children
    }
    labels = [
        each.label or declared.get((each.production, each.children)) for each in base.children
    ]
    taken: dict[str, None] = {}
    numbered = (name for number in count(1) if (name := f"evolved{number}") not in labels)
    for label in labels:
        taken[next(fresh_names(label or next(numbered), taken))] = None
    return list(taken)


def declaration(model: Model, node: Node, name: str) -> syntax.Tree | syntax.Rules:
    if node.production == Kind.RULES:
        named = zip(node.children, rule_names(model, node), strict=True)
        return syntax.Rules(syntax.Name(name), (), tuple(rule(model, *pair) for pair in named))
    root = branch(model, node.children[0])
    return syntax.Tree(syntax.Name(name), (), (root,), node.production == Kind.REACTIVE_TREE)


def controller_text(model: Model, node: Node, name: str) -> str:
    return print_declaration(declaration(model, node, name))


def member_names(model: Model) -> list[str]:
    """What each controller of an evolved team is called."""
    assert model.plan is not None
    taken, names = set(model.names), []
    for member in model.plan.members:
        suffix = member.name[0].upper() + member.name[1:] if len(model.plan.members) > 1 else ""
        names.append(next(fresh_names(f"{EVOLVED}{suffix}", taken)))
        taken.add(names[-1])
    return names


def team_declarations(model: Model, team: Node) -> list[syntax.Tree | syntax.Rules]:
    named = zip(team.children, member_names(model), strict=True)
    return [declaration(model, node, name) for node, name in named]


def team_text(model: Model, team: Node) -> str:
    """What it chooses, and then its controllers."""
    choosing = model.plan and model.plan.choosing
    texts = choosing.texts(team.value) if choosing else {}
    lets = "\n".join(f"let {name} = {text}" for name, text in texts.items())
    return "\n\n".join(
        filter(None, [lets, *map(print_declaration, team_declarations(model, team))])
    )


def restated(model: Model, team: Node) -> syntax.Module:
    """The scenario with the values that the team chooses as its stated ones."""
    choosing = model.plan and model.plan.choosing
    texts = choosing.texts(team.value) if choosing else {}
    declarations = [
        evolve(each, value=parse_expression(Source("", texts[each.name.text]))[0] or each.value)
        if isinstance(each, syntax.Let) and each.name.text in texts
        else each
        for each in model.standalone.declarations
    ]
    return evolve(model.standalone, declarations=tuple(declarations))


def scenario_text(model: Model, team: Node | None = None) -> str:
    """The scenario as one file. With a team, that is in charge, facing the first opponent."""
    module, plan = model.standalone, model.plan
    if team is None or plan is None:
        return print_module(module)
    module = restated(model, team)
    block = next(each for each in module.declarations if isinstance(each, syntax.Evolve))
    learns = plan.lineups[0].team_learns
    controls = [
        syntax.Control(
            None if member.name == block.side.text else syntax.Name(member.name),
            syntax.Name(name),
            learns,
        )
        for member, name in zip(plan.members, member_names(model), strict=True)
        # Another scenario's team may have a member for units that this one lacks.
        if member.squads or member.name == block.side.text
    ]
    led = {squad for member in plan.members for squad in member.squads}
    is_partial = any(n not in led for n, s in enumerate(model.setup.squads) if s.side == plan.side)
    against = [
        opponent
        for item in block.items
        if isinstance(item, syntax.Listing) and item.keyword == "against"
        for opponent in item.items
        if not (plan.against_self and opponent == syntax.Name("self"))
    ]
    declarations: list[syntax.Declaration] = []
    for node in module.declarations:
        if isinstance(node, syntax.Side) and node.name == block.side:
            declarations += team_declarations(model, team)
            groups = (
                [each.group for each in controls]
                if block.group or is_partial or not controls
                else None
            )
            node = with_controls(node, controls, groups)
        elif isinstance(node, syntax.Side) and against:
            node = with_controls(node, [syntax.Control(None, against[0])], None)
        declarations.append(node)
    return print_module(evolve(module, declarations=tuple(declarations)))


def with_controls(
    side: syntax.Side,
    controls: Sequence[syntax.Control],
    groups: Container[syntax.Name | None] | None,
) -> syntax.Side:
    """The side with these lines in place of those for `groups`, or else of all of them."""
    kept = [
        item
        for item in side.items
        if not isinstance(item, syntax.Control) or (groups is not None and item.group not in groups)
    ]
    return evolve(side, items=(*kept, *controls))
