"""What is printed reads back unchanged, and formatting keeps every comment."""

import random
from fractions import Fraction
from importlib.resources import files
from pathlib import Path

import pytest
from attrs import evolve

from warlang.grammar import syntax
from warlang.grammar.expressions import print_number
from warlang.grammar.formatter import format_source
from warlang.grammar.parser import parse, parse_expression
from warlang.grammar.printer import print_expression, print_module
from warlang.grammar.problems import WarError
from warlang.grammar.source import Source
from warlang.grammar.tokens import tokenize

FORMATTING = Path(__file__).with_name("formatting")
NAMES = ["a", "Hurt", "limit", "step", "x", "start", "for", "weight", "é", "m", "s", "target"]
OPERATORS = ["+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!=", "and", "or"]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *makers):
        return self.random.choice(makers)()

    def some(self, make, least=1):
        return tuple(make() for _ in range(self.random.randint(least, 3)))

    def maybe(self, make):
        return make() if self.flag() else None

    def flag(self):
        return self.random.random() < 0.5

    def name(self):
        return syntax.Name(self.random.choice(NAMES))

    def quantity(self):
        value = Fraction(self.random.randrange(3000), 10 ** self.random.choice([0, 0, 1, 3, 12]))
        return syntax.Quantity(value, self.random.choice([None, None, "ticks", "m", "m/s", "deg"]))

    def expression(self, depth=2):
        def inner():
            return self.expression(depth - 1)

        if depth == 0 or self.random.random() < 0.2:
            return self.pick(self.name, self.quantity, lambda: syntax.Boolean(self.flag()))
        return self.pick(
            *[lambda: syntax.Binary(self.random.choice(OPERATORS), inner(), inner())] * 5,
            lambda: syntax.Unary(self.random.choice(["-", "not"]), inner()),
            lambda: syntax.Attribute(inner(), self.name()),
            lambda: syntax.Call(self.name(), self.some(inner, 0)),
            lambda: syntax.Conditional(inner(), inner(), inner()),
            lambda: syntax.Where(inner(), inner()),
            lambda: syntax.Is(self.maybe(inner), self.name(), self.flag()),
            lambda: syntax.In(self.maybe(inner), self.name(), self.flag()),
            lambda: syntax.Pair(inner(), inner()),
            lambda: syntax.Range(inner(), inner(), self.maybe(inner)),
            lambda: syntax.Choices(self.some(inner)),
        )

    def reference(self):
        return self.pick(self.name, lambda: syntax.Call(self.name(), self.some(self.expression)))

    def branch(self, depth=3):
        def inner():
            return self.branch(depth - 1)

        if depth == 0:
            return self.leaf()
        return self.pick(
            self.reference,
            lambda: syntax.Composite("selector", self.some(inner, 0)),
            lambda: syntax.Composite("sequence", self.some(inner)),
            lambda: syntax.Inverter(inner()),
            lambda: syntax.Repeat(self.expression(), self.some(inner)),
            lambda: syntax.Until(self.expression(), self.some(inner)),
        )

    def leaf(self):
        node = self.pick(self.reference, self.expression)
        return self.reference() if isinstance(node, syntax.Unary | syntax.In) else node

    def rule(self):
        condition, priority, weight = (self.maybe(self.expression) for _ in range(3))
        actions = self.some(self.leaf)
        return syntax.Rule(self.name(), condition, actions, priority, weight, self.flag())

    def properties(self):
        return self.some(lambda: syntax.Property(syntax.Name("after"), self.expression()), 0)

    def place(self):
        how, where = self.pick(
            lambda: ("on", syntax.Text("#")),
            lambda: ("at", self.expression()),
            lambda: ("in", self.name()),
        )
        count, role = self.maybe(self.expression), self.maybe(self.name)
        return syntax.Place(count, syntax.Name("Light"), how, where, self.properties(), role)

    def side_item(self):
        return self.pick(
            self.place,
            lambda: syntax.Property(syntax.Name("stock"), self.expression()),
            lambda: syntax.Control(self.maybe(self.name), self.reference(), self.flag()),
            lambda: syntax.Reflex(self.maybe(self.name), self.reference()),
        )

    def evolve_item(self):
        return self.pick(
            lambda: syntax.From(True, self.some(self.name, 0)),
            lambda: syntax.From(False, self.some(self.name) * 9),
            lambda: syntax.Listing("against", self.some(self.reference)),
            lambda: syntax.Listing("test against", self.some(self.reference)),
            lambda: syntax.Listing("nodes", (syntax.Name("or"), syntax.Name("not"))),
            lambda: syntax.Method(self.name(), self.properties()),
            lambda: syntax.Property(syntax.Name("fitness"), self.expression()),
            lambda: syntax.Measure(
                self.name(), self.expression(), syntax.Range(self.expression(), self.expression())
            ),
        )

    def effect(self, depth=2):
        def body():
            return syntax.Effects(self.some(lambda: self.effect(depth - 1), 0))

        def assignment():
            sign = self.random.choice(["=", "+=", "-=", "*="])
            return syntax.Assignment(self.expression(), sign, self.expression())

        if depth == 0:
            return assignment()
        return self.pick(
            assignment,
            lambda: syntax.Let(self.name(), self.expression()),
            lambda: syntax.If(self.expression(), body(), self.maybe(body)),
            lambda: syntax.For(self.name(), self.expression(), body()),
        )

    def declaration(self):
        name, value, maybe_name = self.name(), self.expression(), self.maybe(self.name)
        parameters = self.some(lambda: syntax.Parameter(self.name(), self.expression()), 0)
        kind = self.random.choice(["tree", "reactive tree", "rules"])
        return self.pick(
            lambda: syntax.Use(self.pick(self.name, lambda: syntax.Text("a b/#.war"))),
            lambda: syntax.World(name),
            lambda: syntax.Let(name, value),
            lambda: syntax.MapPicture(("#.é", "#a.")),
            lambda: syntax.MapSize(value, self.expression()),
            lambda: syntax.MapFile(syntax.Text("arena.xml")),
            lambda: syntax.Unit(name, self.properties()),
            lambda: syntax.Side(name, self.some(self.side_item, 0)),
            lambda: syntax.Limit(value),
            lambda: syntax.Policy(self.random.choice(["clash", "hit", "fire", "traffic"]), name),
            lambda: syntax.Timer(value, self.some(self.effect, 0)),
            lambda: syntax.Neutral(self.some(self.place, 0)),
            syntax.Fog,
            lambda: syntax.Unit(
                name, (syntax.Listing("makes", self.some(self.name)), *self.properties())
            ),
            lambda: syntax.Resources(self.some(lambda: evolve(self.place(), role=None), 0)),
            lambda: syntax.Win(name, value, self.maybe(self.expression)),
            lambda: syntax.Point(name, value),
            lambda: syntax.Region(name, value if self.flag() else syntax.Text("Z")),
            lambda: syntax.Messages(self.some(self.name)),
            lambda: syntax.Primitive("target", name, parameters, maybe_name, value),
            lambda: syntax.Primitive("action", name, parameters, None, value),
            lambda: syntax.Tree(name, parameters, self.some(self.branch), self.flag()),
            lambda: syntax.Rules(name, parameters, self.some(self.rule, 0)),
            lambda: syntax.Alias(kind, name, parameters, self.reference()),
            lambda: syntax.Evolve(
                kind, name, maybe_name, self.maybe(self.name), self.some(self.evolve_item, 0)
            ),
            lambda: syntax.Stat(self.random.choice(["stat", "var"]), name, value),
            lambda: syntax.Terrain(
                name, value, (syntax.Listing("blocks", self.some(self.name)), *self.properties())
            ),
            lambda: syntax.Trigger(
                name, (syntax.Parameter(self.name(), self.name()),), self.some(self.effect, 0)
            ),
            lambda: syntax.Ability(
                name,
                parameters,
                (syntax.Property(syntax.Name("needs"), value), *self.some(self.effect, 0)),
            ),
            lambda: syntax.Learn(name, self.properties()),
        )

    def module(self):
        return syntax.Module(Source("", ""), self.some(self.declaration) * 2)


def read(text):
    module, problems = parse(Source("f.war", text))
    assert not problems, f"{problems[0]}\n{text}"
    return module


def formatted(text):
    return format_source(Source("f.war", text))


def test_expressions_read_back():
    generator = Generator(1)
    for _ in range(1500):
        expression = generator.expression(4)
        text = print_expression(expression)
        assert parse_expression(Source("e", text)) == (expression, []), text


def test_generated_files_read_back_and_are_canonical():
    generator = Generator(2)
    for _ in range(600):
        module = generator.module()
        text = print_module(module)
        assert read(text) == module, text
        assert formatted(text) == text


def test_comments_survive_wherever_they_stand():
    generator = Generator(3)
    for _ in range(400):
        module = generator.module()
        text = print_module(module)
        gaps = [
            token.end
            for token in tokenize(Source("", text), 0, [])
            if token.text in ("{", "(", ",", "+", "=", "then") or text.startswith("\n", token.end)
        ]
        chosen = sorted(generator.random.sample(gaps, min(6, len(gaps))), reverse=True)
        for offset in chosen:
            before, after = (generator.random.choice(["", "\n", "\n\n"]) for _ in range(2))
            text = f"{text[:offset]} {before}# at {offset}\n{after}{text[offset:]}"
        once = formatted(text)
        assert read(once).declarations == module.declarations
        assert read(once).comments == read(text).comments, text
        assert formatted(once) == once, text


@pytest.mark.parametrize(
    "text",
    ["a - (b - c)", "a - b - c", "(a + b) * -c", "(a < b) == c", "not a < b", "(-a).hp", "1 tick"],
)
def test_only_needed_brackets_are_printed(text):
    assert print_expression(parse_expression(Source("e", f"(({text}))"))[0]) == text


def test_numbers_print_in_full():
    assert print_number(Fraction(1, 10**30)) == "0." + "0" * 29 + "1"
    assert print_number(Fraction(10**30)) == "1" + "0" * 30
    assert print_number(Fraction("2.010")) == "2.01"
    assert print_number(Fraction(1, 3)) == "0." + "3" * 17


@pytest.mark.parametrize("name", ["untidy", "own_rules"])
def test_formatting_matches_snapshot(name):
    expected = (FORMATTING / f"{name}.expected").read_text("utf-8")
    assert formatted((FORMATTING / f"{name}.war").read_text("utf-8")) == expected
    assert formatted(expected) == expected


@pytest.mark.parametrize("name", ["plain", "chokepoint", "urban"])
def test_the_examples_are_canonical(name):
    text = files("warlang.examples").joinpath(f"{name}.war").read_text("utf-8")
    assert formatted(text) == text


def test_a_file_with_a_syntax_error_is_not_formatted():
    with pytest.raises(WarError, match=r"f\.war:1:8: error"):
        formatted("let A =")
