import pytest

from warlang.grammar.files import read_source, source_from_text
from warlang.grammar.limits import (
    MAX_DIGITS,
    MAX_EXPRESSION_NODES,
    MAX_FILE_BYTES,
    MAX_NAME_LENGTH,
    MAX_NESTING,
    MAX_SYNTAX_ERRORS,
)
from warlang.grammar.parser import parse
from warlang.grammar.printer import print_module
from warlang.grammar.problems import WarError
from warlang.grammar.source import Source

NESTINGS = {
    "composites": lambda n: "tree T {" + "selector {" * n + "Near(A, 1)" + "}" * n + "}",
    "repeats": lambda n: "tree T {" + "repeat 1 {" * n + "Idle" + "}" * n + "}",
    "inverters": lambda n: "tree T {" + "not " * n + "Idle }",
    "brackets": lambda n: "let A = " + "(" * n + "1" + ")" * n,
    "calls": lambda n: "let A = " + "abs(" * n + "1" + ")" * n,
    "signs": lambda n: "let A = " + "-" * n + "1",
    "negations": lambda n: "let A = " + "not " * n + "true",
    "attributes": lambda n: "let A = me" + ".hp" * n,
    "queries": lambda n: "let A = enemies" + " where true" * n,
    "conditionals": lambda n: "let A = " + "if a then 1 else " * n + "2",
    "right operands": lambda n: "let A = " + "1 - (" * (n - 1) + "1 - 1" + ")" * (n - 1),
}


def messages(text):
    return [problem.message for problem in parse(Source("f.war", text))[1]]


def assert_reads_back(text):
    module, problems = parse(Source("f.war", text))
    again, _ = parse(Source("f.war", print_module(module)))
    assert not problems
    assert again == module
    assert hash(again) == hash(module)


@pytest.mark.parametrize("kind", NESTINGS)
def test_nesting(kind):
    assert_reads_back(NESTINGS[kind](MAX_NESTING))
    assert messages(NESTINGS[kind](MAX_NESTING + 1)) == ["this is nested more than 100 levels deep"]
    assert len(messages(NESTINGS[kind](200_000))) == 1


def test_nodes_of_an_expression():
    terms = MAX_EXPRESSION_NODES // 2
    assert_reads_back("let A = -1" + " + 1" * (terms - 1))
    too_many = ["this expression has more than 2,000 parts"]
    assert messages("let A = 1" + " + 1" * terms) == too_many
    assert messages("let A = 1" + " + 1" * 3_000_000) == too_many
    assert messages("let A = [1" + ", 1" * 3_000_000 + "]") == too_many


def test_long_lists_and_blocks_are_not_one_expression():
    assert not messages("tree T { sequence { Idle" + ", Idle" * 25_000 + " } }")
    assert not messages("message M" + ", M" * 25_000)


def test_digits():
    assert_reads_back("let A = 0." + "7" * (MAX_DIGITS - 1))
    assert messages("let A = " + "7" * (MAX_DIGITS + 1)) == ["this number has more than 100 digits"]
    assert len(messages("let A = " + "7" * 1_000_000)) == 1


def test_length_of_a_name():
    assert_reads_back(f"let {'é' * MAX_NAME_LENGTH} = 1")
    too_long = ["this name has more than 200 characters"]
    assert messages(f"let {'a' * (MAX_NAME_LENGTH + 1)} = 1") == too_long
    assert messages("let a" + "\u0301\u0323" * 500_000 + " = 1") == too_long


def test_syntax_errors():
    assert set(messages("let A = @\n" * MAX_SYNTAX_ERRORS)) == set(messages("let A = @"))
    found = messages("let A = @\n" * 100_000)
    assert len(found) == MAX_SYNTAX_ERRORS + 1
    assert found[-1] == "there are more than 100 syntax errors, so reading stops"


def test_file_size(tmp_path):
    path = tmp_path / "large.war"
    path.write_text("#" * MAX_FILE_BYTES)
    assert not parse(read_source(path))[1]
    path.write_text("#" * (MAX_FILE_BYTES + 1))
    with pytest.raises(WarError, match=r"large\.war:1:1: error: .* limit of 16 MB"):
        read_source(path)
    with pytest.raises(WarError, match="limit of 16 MB"):
        source_from_text("text", "é" * (MAX_FILE_BYTES // 2 + 1))
