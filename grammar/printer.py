"""From syntax to text, in the one canonical form. The syntax may be typed or generated."""

import re
from collections.abc import Iterable, Sequence
from typing import assert_never

from attrs import evolve

from warlang.grammar import syntax
from warlang.grammar.expressions import Level, bracketed, breakable, print_expression
from warlang.grammar.layout import Statement, lay_out, one_line
from warlang.grammar.source import NOWHERE
from warlang.grammar.wrapping import INDENT, INDENTED, LINE_WIDTH, flat, group

__all__ = ["print_declaration", "print_expression", "print_module", "print_part"]

_Item = (
    syntax.Property | syntax.Place | syntax.Control | syntax.From | syntax.Listing
    | syntax.On | syntax.Measure | syntax.Method | syntax.Rule | syntax.Effect
    | syntax.Reflex
)  # fmt: skip
_SPACIOUS = (
    syntax.MapPicture,
    syntax.Side,
    syntax.Neutral,
    syntax.Resources,
    syntax.Tree,
    syntax.Rules,
    syntax.Evolve,
    syntax.Learn,
    syntax.Trigger,
    syntax.Ability,
)


def print_module(module: syntax.Module) -> str:
    """The whole file, with its comments and a final line feed."""
    statements = [
        evolve(_declaration(declaration), group=_group(declaration, index, module))
        for index, declaration in enumerate(module.declarations)
    ]
    text = lay_out(statements, module)
    return f"{text}\n" if text else ""


def print_part(node: syntax.Tree | syntax.Rules) -> str:
    """The first branch or rule of a controller, on one line."""
    return one_line(
        _branch(node.roots[0]) if isinstance(node, syntax.Tree) else _rule(node.rules[0])
    )


def print_declaration(declaration: syntax.Declaration) -> str:
    """One declaration, without comments or a final line feed."""
    return lay_out([_declaration(declaration)])


def _group(declaration: syntax.Declaration, index: int, module: syntax.Module) -> object:
    """Large declarations stand alone. Small ones stay as typed, and others go by kind."""
    if isinstance(declaration, _SPACIOUS):
        return ("alone", index)
    if declaration.span is not NOWHERE and declaration.span.source is module.source:
        return None
    is_rule_of_play = isinstance(declaration, syntax.Limit | syntax.Policy | syntax.Fog)
    return syntax.Win if is_rule_of_play else type(declaration)


def _declaration(node: syntax.Declaration) -> Statement:
    match node:
        case syntax.Unit(name, stats):
            return Statement(node.span, f"unit {name.text}", block=_items(stats), compact=True)
        case syntax.Side(name, items):
            return Statement(node.span, f"side {name.text}", block=_items(items))
        case syntax.Neutral(items):
            return Statement(node.span, "neutral", block=_items(items))
        case syntax.Timer(period, effects):
            is_short = _is_simple(syntax.Effects(effects))
            return Statement(
                node.span, _part("every ", period), block=_items(effects), compact=is_short
            )
        case syntax.Resources(places):
            return Statement(node.span, "resources", block=_items(places))
        case syntax.Messages(names):
            return Statement(node.span, "message", listed=_references(names))
        case syntax.Tree(name, parameters, roots, reactive):
            heading = _heading("reactive tree" if reactive else "tree", name, parameters)
            return Statement(node.span, heading, block=[_branch(root) for root in roots])
        case syntax.Rules(name, parameters, rules):
            return Statement(node.span, _heading("rules", name, parameters), block=_items(rules))
        case syntax.Evolve(kind, side, among, per, items):
            heading = " ".join(filter(None, ("evolve", kind, "for", side.text)))
            heading += _part(".", among) + _part(" per ", per)
            return Statement(node.span, heading, block=_items(items) or None)
        case syntax.Learn(side, properties):
            return Statement(node.span, f"learn {side.text}", block=_items(properties))
        case syntax.Terrain(_, _, items):
            heading = _region("terrain", node)
            return Statement(node.span, heading, block=_items(items) or None, compact=True)
        case syntax.Trigger(name, (parameter,), effects):
            type = None if parameter.type == syntax.Name("unit") else parameter.type
            heading = f"on {name.text}({parameter.name.text}{_part(': ', type)})"
            return Statement(node.span, heading, block=_items(effects))
        case syntax.Ability(name, parameters, items):
            return Statement(node.span, _heading("ability", name, parameters), block=_items(items))
        case syntax.Primitive(kind, name, parameters, result, body):
            heading = _heading(kind, name, parameters) + _part(": ", result)
            if not isinstance(body, syntax.Working):
                return Statement(node.span, heading + _equals(body))
            last = Statement(body.result.span, _unmistakable(_part("", body.result), "let"))
            return Statement(node.span, heading, block=[*_items(body.lets), last])
        case _:
            return Statement(node.span, _simple_declaration(node))


def _simple_declaration(node: syntax.Declaration) -> str:
    match node:
        case syntax.Use(module):
            return _part("use ", module)
        case syntax.Borrow(name, path, alias):
            return f"use {name.text}" + _part(" from ", path) + _part(" as ", alias)
        case syntax.World(name):
            return f"world {name.text}"
        case syntax.Let(name, value, range):
            # Outside brackets, an `in` here would begin the constant's range.
            if any(isinstance(each, syntax.In) for each in syntax.walk(value)):
                return f"let {name.text} = ({print_expression(value)})" + _part(" in ", range)
            return f"let {name.text}" + _equals(value) + _part(" in ", range)
        case syntax.MapPicture(rows):
            return "\n".join(['map """', *(INDENT + row for row in rows), '"""'])
        case syntax.MapSize(width, height):
            return f"map {print_expression(width)} x {print_expression(height)}"
        case syntax.MapFile(path):
            return _part("map ", path)
        case syntax.Limit(value):
            return _part("limit ", value)
        case syntax.Policy(keyword, choice):
            return _part(f"{keyword} ", choice)
        case syntax.Fog():
            return "fog"
        case syntax.Win(side, condition, hold):
            return _part(f"win {side.text} when ", condition) + _part(" for ", hold)
        case syntax.Point(name, value):
            return f"point {name.text} = {print_expression(value)}"
        case syntax.Region():
            return _region("region", node)
        case syntax.Stat(kind, name, value):
            return f"{kind} {name.text} = {print_expression(value)}"
        case syntax.Alias(kind, name, parameters, controller):
            return _heading(kind, name, parameters) + _part(" = ", controller)
        case _:
            return node.span.text  # It is broken, so there is only what was typed.


def _region(keyword: str, node: syntax.Region) -> str:
    joint = " on " if isinstance(node.cells, syntax.Text) else " = "
    return f"{keyword} {node.name.text}" + _part(joint, node.cells)


def _items(nodes: Iterable[_Item]) -> list[Statement]:
    return [_item(node) for node in nodes]


def _item(node: _Item) -> Statement:
    match node:
        case syntax.Property(name, value):
            return Statement(node.span, _part(f"{name.text} ", value))
        case syntax.Place():
            return Statement(node.span, _place(node))
        case syntax.Control(among, controller, learning):
            words = "control " + (f"{among.text} with " if among else "") + "learning " * learning
            return Statement(node.span, _part(words, controller))
        case syntax.Reflex(among, controller):
            words = "always " + (f"{among.text} with " if among else "")
            return Statement(node.span, _part(words, controller))
        case syntax.From(everything, names):
            words = "from" + " all" * everything + " except" * (everything and bool(names))
            return Statement(node.span, words, listed=_references(names))
        case syntax.Listing(keyword, items):
            return Statement(node.span, keyword, listed=_references(items))
        case syntax.On(is_trained, files):
            paths = [Statement(each.span, _part("", each)) for each in files]
            return Statement(node.span, "on" if is_trained else "test on", listed=paths)
        case syntax.Measure(name, value, bounds):
            text = f"measure {name.text}" + _equals(value)
            return Statement(node.span, text + _part(" in ", bounds))
        case syntax.Method(name, options):
            block = _items(options) or None
            return Statement(node.span, f"method {name.text}", block=block, compact=True)
        case syntax.Rule():
            return _rule(node)
        case syntax.Let(name, value):
            return Statement(node.span, f"let {name.text}" + _equals(value))
        case syntax.Assignment(subject, operator, value):
            text = _unmistakable(print_expression(subject, Level.ATOM), "for|let|range|takes|needs")
            return Statement(node.span, text + _part(f" {operator} ", value))
        case syntax.For(name, members, body):
            heading, block = _part(f"for {name.text} in ", members), _items(body.items)
            return Statement(node.span, heading, block=block, compact=_is_simple(body))
        case syntax.If():
            return _branching(node)
        case _:
            assert_never(node)


def _unmistakable(text: str, keywords: str) -> str:
    """A name that is spelt like a keyword needs brackets where that could begin a statement."""
    return f"({text})" if re.match(rf"({keywords})\b", flat(text)) else text


def _is_simple(body: syntax.Effects) -> bool:
    return len(body.items) == 1 and isinstance(body.items[0], syntax.Assignment)


def _branching(node: syntax.If, before: str = "") -> Statement:
    """It has braces unless each branch is one assignment, and all fits on a line."""
    heading = _part(f"{before}if ", node.condition)
    first, second = node.when_true, node.when_false
    if not before and _is_simple(first) and (second is None or _is_simple(second)):
        texts = [_item(body.items[0]).text for body in (first, second) if body]
        line = f"{heading} then {' else '.join(texts)}"
        if len(flat(line)) + len(INDENT) <= LINE_WIDTH:
            return Statement(node.span, line)
    statement = Statement(node.span, heading, block=_items(first.items))
    match second:
        case None:
            return statement
        case syntax.Effects((syntax.If() as inner,)):
            sequel = evolve(_branching(inner, "else "), span=second.span)
        case _:
            sequel = Statement(second.span, "else", block=_items(second.items))
    return evolve(statement, sequel=sequel)


def _place(node: syntax.Place) -> str:
    plain = isinstance(node.count, syntax.Name | syntax.Quantity | syntax.Call | None)
    count = _part(" ", node.count) if plain else _part(" (", node.count) + ")"
    options = "".join(_part(f" {option.name.text} ", option.value) for option in node.options)
    where = _part(f" {node.how} ", node.where)
    return f"place{count} {node.type.text}{where}{options}" + _part(" as ", node.role)


def _rule(node: syntax.Rule) -> Statement:
    heading = "fallback " * node.fallback + f"rule {node.name.text}"
    heading += _part(" priority ", node.priority) + _part(" weight ", node.weight)
    first, last = node.actions[0].span, node.actions[-1].span
    whole = evolve(first, end=last.end) if first.source is last.source else NOWHERE
    block = [Statement(whole, "then", listed=_references(node.actions))]
    if node.condition is not None:
        block.insert(0, Statement(node.condition.span, _part("when ", node.condition)))
    return Statement(node.span, heading, block=block, compact=True, joint=" ", comment=node.comment)


def _branch(node: syntax.Branch) -> Statement:
    """A composite that holds only leaves goes on one line."""
    inner, words = node, ""
    while isinstance(inner, syntax.Inverter):
        inner, words = inner.child, words + "not "
    match inner:
        case syntax.Composite(kind):
            words += kind
        case syntax.Repeat(count):
            words += _part("repeat ", count)
        case syntax.Until(test):
            words += _part("until ", test)
        case _:
            loosest = Level.NEGATION if words else Level.WHERE
            return Statement(node.span, words + breakable(inner, loosest), remark=node.remark)
    block = [_branch(child) for child in inner.children]
    compact = all(child.block is None and not child.remark for child in block)
    return Statement(node.span, words, block=block, compact=compact, remark=node.remark)


def _references(nodes: Iterable[syntax.Expr]) -> list[Statement]:
    return [Statement(node.span, print_expression(node)) for node in nodes]


def _heading(kind: str, name: syntax.Name, parameters: Sequence[syntax.Parameter]) -> str:
    listed = [_part(f"{each.name.text}: ", each.type) for each in parameters]
    return f"{kind} {name.text}" + (bracketed(listed) if listed else "")


def _equals(value: syntax.Expr) -> str:
    return group(_part(f" = {INDENTED}", value))


def _part(before: str, value: syntax.Expr | syntax.Text | None) -> str:
    """`value` after the words that introduce it, or nothing without a value."""
    if value is None:
        return ""
    if isinstance(value, syntax.Text):
        return f'{before}"{value.value}"'
    return before + breakable(value)
