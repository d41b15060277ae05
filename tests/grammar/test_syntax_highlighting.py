"""The word lists, the Pygments lexer and the TextMate grammar keep step with the Lark grammar."""

import json
import re
import tomllib
from importlib.metadata import EntryPoint
from importlib.resources import files
from pathlib import Path

import pytest
from pygments.token import Comment, Error, Keyword, Name, Operator, String, Text

from warlang.grammar.tables import Trial, terminals
from warlang.grammar.words import DECLARING, KEYWORDS, UNITS
from warlang.highlight import WarLexer

ROOT = Path(__file__).parents[2]
TEXTMATE = json.loads((ROOT / "editors/vscode/syntaxes/war.tmLanguage.json").read_text("utf-8"))
LARK_KEYWORDS = {text for text in terminals() if text.isalpha()}


def kinds(text):
    return {value: kind for kind, value in WarLexer().get_tokens(text)}


def test_word_lists_match_the_grammar():
    first = Trial("declaration").accepted()
    assert KEYWORDS == LARK_KEYWORDS
    assert {word for word in LARK_KEYWORDS if terminals()[word] in first} == DECLARING


def test_textmate_grammar_names_exactly_the_keywords_and_units():
    patterns = " ".join(pattern.get("match", "") for pattern in TEXTMATE["patterns"])
    words = set(re.findall(r"[a-z/]*[a-z]", re.sub(r"\\.|\[[^\]]*\]", " ", patterns)))
    assert words == LARK_KEYWORDS | set(UNITS)


@pytest.mark.parametrize("keyword", sorted(LARK_KEYWORDS))
def test_both_highlight_each_keyword(keyword):
    text = f"{keyword} Thing"
    assert kinds(text)[keyword] in Keyword or kinds(text)[keyword] is Operator.Word
    first = next(each for each in TEXTMATE["patterns"] if re.match(each.get("match", "$"), text))
    scope = first.get("name") or first["captures"]["1"]["name"]
    assert scope.startswith(("keyword", "storage", "constant"))


def test_keywords_used_as_names_are_plain():
    found = kinds('condition C(start: bool) = me.x < limit\nmap """\n #.\n""" # Walls.')
    assert found["start"] is found["limit"] is Name
    assert found["x"] is Name.Attribute
    assert found['"""\n #.\n"""'] in String
    assert found["# Walls."] in Comment


def test_every_character_of_the_shipped_files_is_understood():
    for package in ("warlang.examples", "warlang.stdlib"):
        for path in files(package).iterdir():
            if path.name.endswith(".war"):
                assert not {Error, Text} & set(kinds(path.read_text("utf-8")).values()), path.name


def test_pygments_can_find_the_lexer():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    (target,) = project["entry-points"]["pygments.lexers"].values()
    assert EntryPoint("war", target, "pygments.lexers").load() is WarLexer
