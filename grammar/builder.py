"""Builds a syntax node as the parser completes each rule of `war.lark`, so without recursion."""

import re
from fractions import Fraction
from typing import Any

from attrs import evolve, frozen

from warlang.grammar import syntax
from warlang.grammar.causes import refuse_invisible
from warlang.grammar.characters import composed
from warlang.grammar.limits import MAX_DIGITS
from warlang.grammar.pictures import read_picture
from warlang.grammar.problems import Mistake
from warlang.grammar.source import Span
from warlang.grammar.tokens import Token

# What a rule matched: tokens, nodes, and None for an absent `[part]`.
Parts = list[Any]

_NUMBER = re.compile(r"([0-9]+)\.?([0-9]*)\s*(.*)")


@frozen
class _Role(syntax.Syntax):
    name: syntax.Name


def _span(parts: Parts) -> Span:
    first, last = parts[0].span, parts[-1].span
    return Span(first.source, first.start, last.end)


def _nodes(parts: Parts) -> tuple[Any, ...]:
    return tuple([part for part in parts if part is not None and type(part) is not Token])


def _has(parts: Parts, keyword: str) -> bool:
    return any(type(part) is Token and part.text == keyword for part in parts)


def _after(parts: Parts, keyword: str) -> Any:
    """The part that follows a keyword or a symbol, or None without it."""
    for index, part in enumerate(parts):
        if type(part) is Token and part.text == keyword:
            return parts[index + 1]
    return None


def _heading(parts: Parts) -> tuple[Any, syntax.Name, tuple[syntax.Parameter, ...], Parts]:
    """The kind, name and parameters of a primitive or a controller, and the remaining parts."""
    if parts[0].text == "reactive":
        return "reactive tree", parts[2], parts[3] or (), parts[4:]
    return parts[0].text, parts[1], parts[2] or (), parts[3:]


def _plain(kind: Any) -> Any:
    """The method for a rule whose nodes are the fields of a `kind`, in order."""
    return lambda _, parts: kind(*_nodes(parts), span=_span(parts))


def _with_list(kind: Any, after: int) -> Any:
    """The same, where all the nodes `after` the first so many are one last field."""
    return lambda _, parts: kind(*_nodes(parts)[:after], _nodes(parts)[after:], span=_span(parts))


class Builder:
    """Each method has the name of a rule, or of an alias, of the grammar."""

    attribute = _plain(syntax.Attribute)
    pair = _plain(syntax.Pair)
    range = _plain(syntax.Range)
    conditional = _plain(syntax.Conditional)
    where = _plain(syntax.Where)
    use = _plain(syntax.Use)
    borrow = _plain(syntax.Borrow)
    world = _plain(syntax.World)
    let = _plain(syntax.Let)
    map_size = _plain(syntax.MapSize)
    map_file = _plain(syntax.MapFile)
    fog = _plain(syntax.Fog)
    limit = _plain(syntax.Limit)
    win = _plain(syntax.Win)
    point = _plain(syntax.Point)
    property = _plain(syntax.Property)
    role = _plain(_Role)
    loop = _plain(syntax.For)
    parameter = _plain(syntax.Parameter)
    inverter = _plain(syntax.Inverter)
    measure = _plain(syntax.Measure)

    choices = _with_list(syntax.Choices, after=0)
    messages = _with_list(syntax.Messages, after=0)
    effects = _with_list(syntax.Effects, after=0)
    neutral = _with_list(syntax.Neutral, after=0)
    timer = _with_list(syntax.Timer, after=1)
    unit = _with_list(syntax.Unit, after=1)
    side = _with_list(syntax.Side, after=1)
    repeat = _with_list(syntax.Repeat, after=1)
    until = _with_list(syntax.Until, after=1)
    method = _with_list(syntax.Method, after=1)
    learn = _with_list(syntax.Learn, after=1)

    # Expressions

    def name(self, parts: Parts) -> syntax.Name:
        return syntax.Name(parts[0].text, span=parts[0].span)

    def text(self, parts: Parts) -> syntax.Text:
        refuse_invisible(parts[0].span)
        return syntax.Text(parts[0].text[1:-1], span=parts[0].span)

    def number(self, parts: Parts) -> syntax.Quantity:
        token = parts[0]
        match = _NUMBER.match(token.text)
        assert match is not None
        whole, decimals, unit = match.groups()
        if len(whole) + len(decimals) > MAX_DIGITS:
            raise Mistake(token.span, f"this number has more than {MAX_DIGITS} digits", "round it")
        value = Fraction(int(whole + decimals), 10 ** len(decimals))
        return syntax.Quantity(value, "ticks" if unit == "tick" else unit or None, span=token.span)

    def boolean(self, parts: Parts) -> syntax.Boolean:
        return syntax.Boolean(parts[0].text == "true", span=parts[0].span)

    def group(self, parts: Parts) -> syntax.Expr:
        return evolve(parts[1], span=_span(parts))

    def call(self, parts: Parts) -> syntax.Call:
        return syntax.Call(self.name(parts), _nodes(parts), span=_span(parts))

    def unary(self, parts: Parts) -> syntax.Unary | syntax.In:
        operator, operand = parts
        bare_test = isinstance(operand, syntax.In) and operand.subject is None
        if bare_test and not operand.negated and not operand.span.text.startswith("("):
            return syntax.In(None, operand.region, negated=True, span=_span(parts))
        return syntax.Unary(operator.text, operand, span=_span(parts))

    def binary(self, parts: Parts) -> syntax.Binary:
        return syntax.Binary(parts[1].text, parts[0], parts[2], span=_span(parts))

    def is_test(self, parts: Parts) -> syntax.Is:
        subject = None if type(parts[0]) is Token else parts[0]
        return syntax.Is(subject, parts[-1], _has(parts, "not"), span=_span(parts))

    def in_test(self, parts: Parts) -> syntax.In:
        subject = None if type(parts[0]) is Token else parts[0]
        return syntax.In(subject, parts[-1], _has(parts, "not"), span=_span(parts))

    # Scenarios

    def map_picture(self, parts: Parts) -> syntax.MapPicture:
        return read_picture(parts[1].span, _span(parts))

    def resources(self, parts: Parts) -> syntax.Resources:
        if role := next((line.role for line in _nodes(parts) if line.role), None):
            raise Mistake(
                role.span, "a resource is nobody's, so it can have no role", "drop the `as`"
            )
        return syntax.Resources(_nodes(parts), span=_span(parts))

    def policy(self, parts: Parts) -> syntax.Policy:
        return syntax.Policy(parts[0].text, parts[1], span=_span(parts))

    def region(self, parts: Parts) -> syntax.Region:
        return syntax.Region(parts[1], _letters(parts[3]), span=_span(parts))

    def place(self, parts: Parts) -> syntax.Place:
        _, count, type_name, how, where, *rest = parts
        roles = [part for part in rest if isinstance(part, _Role)]
        if len(roles) > 1:
            raise Mistake(roles[1].span, "a unit can have only one role", "keep one `as`")
        options = tuple(part for part in rest if not isinstance(part, _Role))
        role = roles[0].name if roles else None
        where = _letters(where)
        return syntax.Place(count, type_name, how.text, where, options, role, span=_span(parts))

    def control(self, parts: Parts) -> syntax.Control:
        return syntax.Control(parts[1], parts[-1], parts[-2] is not None, span=_span(parts))

    def reflex(self, parts: Parts) -> syntax.Reflex:
        return syntax.Reflex(parts[1], parts[-1], span=_span(parts))

    # Rules of combat

    def stat(self, parts: Parts) -> syntax.Stat:
        return syntax.Stat(parts[0].text, parts[1], parts[3], span=_span(parts))

    def terrain(self, parts: Parts) -> syntax.Terrain:
        return syntax.Terrain(parts[1], _letters(parts[3]), _nodes(parts[4:]), span=_span(parts))

    def trigger(self, parts: Parts) -> syntax.Trigger:
        name = parts[3]
        type = _after(parts, ":") or syntax.Name("unit", span=name.span)
        parameter = syntax.Parameter(name, type, span=_span([name, type]))
        effects = tuple(node for node in _nodes(parts) if not isinstance(node, syntax.Name))
        return syntax.Trigger(parts[1], (parameter,), effects, span=_span(parts))

    def ability(self, parts: Parts) -> syntax.Ability:
        _, name, parameters, rest = _heading(parts)
        return syntax.Ability(name, parameters, _nodes(rest), span=_span(parts))

    def assignment(self, parts: Parts) -> syntax.Assignment:
        return syntax.Assignment(parts[0], parts[1].text, parts[2], span=_span(parts))

    def branching(self, parts: Parts) -> syntax.If:
        condition, *bodies = _nodes(parts)
        return syntax.If(condition, *map(_as_effects, bodies), span=_span(parts))

    # Primitives and controllers

    def parameters(self, parts: Parts) -> tuple[syntax.Parameter, ...]:
        return _nodes(parts)

    def primitive(self, parts: Parts) -> syntax.Primitive:
        kind, name, parameters, rest = _heading(parts)
        result = _after(rest, ":")
        return syntax.Primitive(kind, name, parameters, result, rest[-1], span=_span(parts))

    def working(self, parts: Parts) -> syntax.Working:
        *lets, result = _nodes(parts)
        return syntax.Working(tuple(lets), result, span=_span(parts))

    def tree(self, parts: Parts) -> syntax.Tree:
        kind, name, parameters, rest = _heading(parts)
        return syntax.Tree(name, parameters, _nodes(rest), kind != "tree", span=_span(parts))

    def rules(self, parts: Parts) -> syntax.Rules:
        _, name, parameters, rest = _heading(parts)
        return syntax.Rules(name, parameters, _nodes(rest), span=_span(parts))

    def alias(self, parts: Parts) -> syntax.Alias:
        kind, name, parameters, rest = _heading(parts)
        return syntax.Alias(kind, name, parameters, rest[-1], span=_span(parts))

    def composite(self, parts: Parts) -> syntax.Composite:
        return syntax.Composite(parts[0].text, _nodes(parts), span=_span(parts))

    def leaf(self, parts: Parts) -> syntax.Branch:
        """A leading `not` is a node of the tree, so it can invert an action too."""
        node, spans = parts[0], []
        while isinstance(node, syntax.Unary) and node.operator == "not":
            spans.append(node.span)
            node = node.operand
        for span in reversed(spans):
            node = syntax.Inverter(node, span=span)
        return node

    def rule(self, parts: Parts) -> syntax.Rule:
        then = next(index for index, part in enumerate(parts) if _has([part], "then"))
        head = parts[:then]
        return syntax.Rule(
            name=_after(head, "rule"),
            condition=_after(head, "when"),
            actions=_nodes(parts[then:]),
            priority=_after(head, "priority"),
            weight=_after(head, "weight"),
            fallback=_has(head, "fallback"),
            span=_span(parts),
        )

    # Searches

    def evolve(self, parts: Parts) -> syntax.Evolve:
        kind: Any = {"reactive": "reactive tree", "for": None}.get(parts[1].text, parts[1].text)
        items = tuple(node for node in _nodes(parts) if not isinstance(node, syntax.Name))
        side, group, per = (_after(parts, word) for word in ("for", ".", "per"))
        return syntax.Evolve(kind, side, group, per, items, span=_span(parts))

    def sources(self, parts: Parts) -> syntax.From:
        return syntax.From(_has(parts, "all"), _nodes(parts), span=_span(parts))

    def scenarios(self, parts: Parts) -> syntax.On:
        return syntax.On(not _has(parts, "test"), _nodes(parts), span=_span(parts))

    def listing(self, parts: Parts) -> syntax.Listing:
        keyword: Any = "test against" if parts[0].text == "test" else parts[0].text
        return syntax.Listing(keyword, _nodes(parts), span=_span(parts))

    def keyword_property(self, parts: Parts) -> syntax.Property:
        return syntax.Property(self.name(parts), parts[1], span=_span(parts))


def _as_effects(body: syntax.Effects | syntax.Effect) -> syntax.Effects:
    return body if isinstance(body, syntax.Effects) else syntax.Effects((body,), span=body.span)


def _letters(cells: Any) -> Any:
    """Compose the accents of a map's letter as they are composed in the map. Paths keep theirs."""
    if isinstance(cells, syntax.Text):
        return evolve(cells, value=composed(cells.value))
    return cells
