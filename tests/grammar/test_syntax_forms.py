"""Text as people type it reads as the clean text does."""

import unicodedata
from fractions import Fraction
from importlib.resources import files

import pytest

from warlang.grammar import syntax
from warlang.grammar.files import source_from_text
from warlang.grammar.parser import parse
from warlang.grammar.words import KEYWORDS, RESERVED

URBAN = files("warlang.examples").joinpath("masek/urban.war").read_text("utf-8")


def read(text):
    module, problems = parse(source_from_text("f.war", text))
    assert not problems, str(problems[0])
    return module.declarations


WHOLE_FILE_CHANGES = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "tabs": lambda text: text.replace("  ", "\t").replace(" ", "\t"),
    "tabs among spaces": lambda text: text.replace("\n  ", "\n\t", 5),
    "non-breaking spaces": lambda text: text.replace(" ", "\xa0"),
    "narrow spaces": lambda text: text.replace(" ", "\u202f"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "blank lines round the map": lambda text: text.replace('"""', '\n \n"""\n\n').replace(
        "map \n \n", "map "
    ),
    "brace on the next line": lambda text: text.replace(" {", "\n{"),
    "trailing commas": lambda text: text.replace("\n}", ",\n}").replace("ticks\n", "ticks,\n"),
    "all indented": lambda text: text.replace("\n", "\n    "),
    "no indents": lambda text: text.replace("\n  ", "\n"),
}


@pytest.mark.parametrize("change", WHOLE_FILE_CHANGES)
def test_whole_file_reads_the_same(change):
    changed = WHOLE_FILE_CHANGES[change](URBAN)
    assert changed != URBAN
    assert read(changed) == read(URBAN)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("limit 1 tick", "limit 1 ticks"),
        ("let A = 10km", "let A = 10.00 km"),
        ("map 24x24", "map 24 x 24"),
        ('map """.#"""', 'map """\n  .#\n"""'),
        ("let A = max(\n  1,\n  2,\n)", "let A = max(1, 2)"),
        ("let A = [1, 2,]", "let A = [1, 2]"),
        ("let A =\n  1 + # Why.\n\n  2", "let A = 1 + 2"),
        ("let A = B\n  and C", "let A = B and C"),
        ("let A = if B\n  then 1\n  else 2", "let A = if B then 1 else 2"),
        ("condition A = who is not in Depot", "condition A = who not in Depot"),
        ("let A = 6 in (0 .. 9)", "let A = 6 in 0..9"),
        ("let A = 1, let B = 2", "let A = 1\nlet B = 2"),
        ("message A, B, let C = 1", "message A,\n  B\nlet C = 1"),
        ("condition C() = true", "condition C = true"),
        ("condition C(a: bool,) = a", "condition C(a: bool) = a"),
        (
            "rules R { rule a {\n when C\n then A\n B\n} }",
            "rules R { rule a { when C then A, B } }",
        ),
        ("rules R { rule a { when C, then A } }", "rules R { rule a { when C then A } }"),
        (
            "rules R { rule a weight 2 priority -1 { then A } }",
            "rules R { rule a priority -1 weight 2 { then A } }",
        ),
        (
            "side s { place L in D as guard after 3 ticks }",
            "side s { place L in D after 3 ticks as guard }",
        ),
        (
            "evolve tree for s { from A, B, fitness (1), nodes not, start C, games 8 }",
            "evolve tree for s {\n from A, B,\n fitness 1\n nodes not\n start C\n games 8\n}",
        ),
        ("evolve tree for s {}", "evolve tree for s"),
    ],
)
def test_form_reads_the_same(typed, clean):
    assert read(typed) == read(clean)


def test_accents_read_the_same_composed_or_not():
    text = 'let Éclaireur = 1\nmap """\n  é.\n  ..\n"""\nside s { place Éclaireur on "é" }'
    assert read(unicodedata.normalize("NFD", text)) == read(text)
    assert read("let सेना = 1")[0].name.text == "सेना"


def test_a_path_keeps_its_spaces_and_accents():
    path = unicodedata.normalize("NFD", "my armée/units.war")
    assert read(f'use "{path}"') == (syntax.Use(syntax.Text(path)),)


@pytest.mark.parametrize(
    "word", sorted(KEYWORDS - RESERVED - {"all", "test"} | {"m", "s", "orange"})
)
def test_unreserved_keyword_can_be_any_name(word):
    template = """
        let @ = @ + 1 * @.@
        condition @(@: 1..@ step @) = @(@) is @
        tree @ { selector { @, not @(1), repeat @ { @ } } }
        rules @ { rule @ priority @ weight @ { when @ then @, @ } }
        side @ { place @ in @ after @ as @, control @ with @ }
        evolve tree for @.@ { from @, @, against @, @(1), measure @ = @ in @..@ }
        win @ when @ for @
        map @ x @
    """
    assert repr(read(template.replace("@", word))) == repr(
        read(template.replace("@", "Plain"))
    ).replace("Plain", word)


def test_numbers_are_exact_and_units_end_at_a_word_boundary():
    (let,) = read("let A = 2.01 m/speed")
    assert let.value == syntax.Binary(
        "/", syntax.Quantity(Fraction(201, 100), "m"), syntax.Name("speed")
    )


def test_where_binds_loosest_and_not_looser_than_a_comparison():
    assert read("let A = s where not a < 1 + 2 * -b or c and d") == read(
        "let A = s where ((not (a < (1 + (2 * (-b))))) or (c and d))"
    )


def test_every_node_has_a_span_within_its_parent():
    for declaration in read(URBAN):
        for node in syntax.walk(declaration):
            assert node.span.start < node.span.end
            if isinstance(node, syntax.Name):
                assert node.span.text == node.text
            for child in syntax.children(node):
                assert node.span.start <= child.span.start < child.span.end <= node.span.end


def test_map_rows_know_where_they_stand():
    text = 'map """\n\n   ab \n   cd\n"""'
    (picture,) = read(text)
    assert picture.rows == ("ab", "cd")
    assert picture.row_starts == (text.index("ab"), text.index("cd"))
