"""Each file in `errors/` holds mistakes of one kind. Its `.expected` is what the user reads."""

from pathlib import Path

import pytest

from warlang.grammar import syntax
from warlang.grammar.files import read_source
from warlang.grammar.parser import parse, parse_expression
from warlang.grammar.problems import Problem, render
from warlang.grammar.source import Source, Span

CASES = sorted(Path(__file__).with_name("errors").glob("*.war"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_messages_match_snapshot(case):
    _, problems = parse(read_source(case, case.name))
    assert problems
    assert render(problems) == case.with_suffix(".expected").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "keyword", "names"),
    [
        ("let Reach = 3 +", "let", ["Reach"]),
        ("Let Reach = 3", "let", ["Reach"]),
        ("conditon Hurt = true", "condition", ["Hurt"]),
        ("reactive tree Kite { selector {\n  Idle\n}", "tree", ["Kite"]),
        ("side blue {\n  place Base\n  control Rush\n}", "side", ["blue"]),
        ("message Go Stop, Wait", "message", ["Go", "Stop", "Wait"]),
        ('map """\n  ..\n  .\n"""', "map", [None]),
        ('map """\n  ..\n  ..', "map", [None]),
        ("use “units.war”", "use", [None]),
        ("let if = 1", "let", [None]),
        ("let Re\u200bach = 3", "let", ["Reach"]),
        ("let\u200b Reach = 3", None, [None]),
        ("rule a { then Idle }\nrule b { then Idle }", None, [None]),
        ("@", None, [None]),
    ],
)
def test_reading_goes_on_after_a_broken_declaration(text, keyword, names):
    module, problems = parse(Source("f.war", f"let A = 1\n{text}\n# Kept.\nlet Z = 2 # Too.\n"))
    first, *broken, last = module.declarations
    assert len(problems) == 1
    assert (first.name.text, last.name.text) == ("A", "Z")
    assert broken == [syntax.Broken(keyword, name and syntax.Name(name)) for name in names]
    assert [comment.text for comment in module.comments].count(" Too.") == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected a value, found nothing more"),
        ("3 +", "expected a value, found nothing more"),
        ("0,5", "a number cannot hold a comma"),
        ("1, 2", "expected one value, but here is another"),
        ("3 4", "expected the end of the value, found `4`"),
        ("Patrol(40 km", "this `(` is never closed"),
        ("40 Km", "`Km` has the wrong letter case"),
    ],
)
def test_mistake_in_a_lone_expression(text, message):
    expression, problems = parse_expression(Source("--set", text))
    assert expression is None
    assert [problem.message for problem in problems] == [message]


@pytest.mark.parametrize(
    "text",
    ["(1,5)", "max(1,5)", "max(1,2,3)", "max(N + 1,5)", "[1,2,3, 4]", "[1.5,2.5, 4]", "[1,5,]",
     "max(a1,5, 2)", "Go((1,5), (2,5))", "max(N * 2,5)"],
)  # fmt: skip
def test_commas_that_part_two_values(text):
    assert parse_expression(Source("f", text))[1] == []


def test_control_characters_never_reach_the_terminal():
    source = Source("a\x1b[2J\n.war", "let \x07 = 1")
    shown = str(Problem(Span(source, 4, 5), "bad \x9b", "worse \u202e"))
    assert shown.splitlines() == [
        "a<U+001B>[2J<U+000A>.war:1:5: error: bad <U+009B>",
        "1 | let <U+0007> = 1",
        "  |     ^^^^^^^^",
        "hint: worse <U+202E>",
    ]
