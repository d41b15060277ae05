"""Mutate the shipped `.war` files and look for a traceback, a hang or a bad format.

    python benchmarks/fuzzing.py --seconds 600

Each case depends only on its number, so `--first N --cases 1 --show` repeats one.
"""

import argparse
import math
import random
import re
import signal
import time
import traceback
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from itertools import count, islice
from pathlib import Path

from warlang.compiler.check.checker import is_library
from warlang.compiler.frontend import check
from warlang.compiler.model import Model
from warlang.grammar import syntax
from warlang.grammar.files import source_from_text
from warlang.grammar.parser import parse
from warlang.grammar.printer import print_expression, print_module
from warlang.grammar.problems import render
from warlang.grammar.source import Source
from warlang.grammar.words import KEYWORDS, UNITS
from warlang.lsp.document import Document
from warlang.lsp.entries import markdown

HANG_SECONDS = 5
COMPILING_SECONDS = 120
# The files in `seeds/` hold every form of the language, so they are drawn more often.
SEED_WEIGHT = 6

PIECE = re.compile(r'"""|\w+|[-+*<>=!]=|\.\.|\S')
ODDITIES = [
    *sorted(KEYWORDS), *UNITS, *'(){}[],:.=<>+-*/#"\n;\'“−…\t\xa0\u200b\x00é戦', '"""', "..", "==",
    "+=", "-=", "0,5", "1e3", "//", "```", "<<<<<<< HEAD\n",
]  # fmt: skip
VALUES = [
    "0", "1", "-1", "0.5", "2", "513", "4097", "10000001", "9" * 99, "0." + "0" * 98 + "1",
    "0 ticks", "0.1 ticks", "1 km", "-5 s", "720 deg", "true", "me", "enemies", "allies", "limit",
    "elapsed", "size", "(0, 0)", "(-1, 600)", "1..0", "0..0 step 0", "1..9 step 0.001", "[1, true]",
    "[1 km, 2 s]", "1 / 0", "random(1..2)", "closest(allies)", "(0, 0)..(900, 900)", "unit", "bool",
    "point", "region", "message", "enemy", "ally", "is Base", "count(blue)", "min()", "me.me",
    "chance(0.5)", "random(0..3)",
]  # fmt: skip
WRAPPERS = [
    "(if true then {it} else {other})", "(if elapsed < limit then {it} else {other})",
    "(if me.hp > 1 then {other} else {it})", "-{it}", "abs{it}", "min({it}, {other})",
    "{it} * 0", "{it} * 1000000", "{it} / 3", "{it} / (me.hp - me.hp)", "{it} * (elapsed / limit)",
    "{it} * 999999999999999 * 999999999999999", "{it} / 999999999999999 / 999999999999999",
    "(not {it})", "({it} or {other})", "({it} == {other})", "sum(allies, {it})", "{it}.x",
    "any(enemies where {it})", "lowest(enemies, {it})", "({it} where false)", "({it}, {other})",
    "(if chance(0.5) then {it} else {other})", "({it} and chance(1))",
]  # fmt: skip


@cache
def corpus() -> list[str]:
    packages = ("warlang.examples", "warlang.stdlib")
    paths = [path for package in packages for path in files(package).iterdir()]
    paths += [*Path(__file__).with_name("seeds").iterdir()] * SEED_WEIGHT
    return sorted(path.read_text("utf-8") for path in paths if path.name.endswith(".war"))


@cache
def expressions() -> list[str]:
    """Every expression of the corpus."""
    return sorted({print_expression(node) for text in corpus() for node in _expressions_in(text)})


def _expressions_in(text: str) -> list[syntax.Expr]:
    declarations = parse(Source("", text))[0].declarations
    nodes = (node for declaration in declarations for node in syntax.walk(declaration))
    return [node for node in nodes if isinstance(node, syntax.Expr)]


def change_piece(text: str, draw: random.Random) -> str:
    """Delete, double or replace a word or a symbol. This mostly tries the parser."""
    pieces = [
        piece for piece in PIECE.finditer(text) if piece[0] not in ".#" or draw.random() < 0.1
    ]
    if not pieces:
        return text
    piece, oddity = draw.choice(pieces), draw.choice(ODDITIES)
    options = ["", f"{piece[0]} {piece[0]}", oddity, piece[0] + oddity, piece[0].swapcase()]
    return text[: piece.start()] + draw.choice(options) + text[piece.end() :]


def change_expression(text: str, draw: random.Random) -> str:
    """Put one expression or name in the place of another. This mostly tries the checker."""
    nodes = _expressions_in(text)
    if not nodes:
        return text
    node = draw.choice(nodes)
    alike = [each.span.text for each in nodes if type(each) is type(node)]
    new = draw.choice(draw.choice([alike, alike, VALUES, expressions()]))
    if not isinstance(node, syntax.Name) and draw.random() < 0.3:
        new = f"{node.span.text} {draw.choice(['+', '*', '/', '<', '==', 'and', 'where'])} {new}"
    return text[: node.span.start] + new + text[node.span.end :]


def wrap_expression(text: str, draw: random.Random) -> str:
    """Make more of an expression, often of the same type, so that the later passes see it too."""
    nodes = _expressions_in(text)
    if not nodes:
        return text
    node = draw.choice(nodes)
    other = draw.choice([each for each in nodes if type(each) is type(node)])
    new = draw.choice(WRAPPERS).format(it=f"({node.span.text})", other=f"({other.span.text})")
    return text[: node.span.start] + new + text[node.span.end :]


def change_line(text: str, draw: random.Random) -> str:
    """Delete a line, or bring one in from this file or another."""
    lines = text.split("\n")
    donor = draw.choice([text, draw.choice(corpus())]).split("\n")
    index = draw.randrange(len(lines))
    lines[index : index + draw.randint(0, 1)] = [draw.choice(donor)] * draw.randint(0, 1)
    return "\n".join(lines)


def change_declaration(text: str, draw: random.Random) -> str:
    """Delete a declaration, or bring one in from another file."""
    own = parse(Source("", text))[0].declarations
    if own and draw.random() < 0.4:
        span = draw.choice(own).span
        return text[: span.start] + text[span.end :]
    donor = parse(Source("", draw.choice(corpus())))[0].declarations
    return f"{text}\n{draw.choice(donor).span.text}\n"


def cut_short(text: str, draw: random.Random) -> str:
    return text[: draw.randint(0, len(text))]


CHANGES: dict[Callable[[str, random.Random], str], int] = {
    change_piece: 5,
    change_expression: 12,
    wrap_expression: 8,
    change_line: 3,
    change_declaration: 3,
    cut_short: 1,
}


def mutant(number: int, holding: str = "") -> str:
    draw = random.Random(number)
    text = draw.choice([each for each in corpus() if holding in each])
    for change in draw.choices(list(CHANGES), list(CHANGES.values()), k=draw.choice([1, 1, 2, 4])):
        text = change(text, draw)
    return text


def try_case(text: str, *, play: bool = False) -> str:
    """Raise if the product fails on the text. Otherwise return how far the text got."""
    document = Document.of(source_from_text("mutant.war", text), Path())
    checked = document.checked
    render(checked.problems)
    try_editor(document)
    if any(isinstance(each, syntax.Broken) for each in document.module.declarations):
        assert checked.errors, "a declaration was dropped without a message"
        return "syntax errors"
    try_formatter(document.module)
    if checked.model is None:
        assert checked.errors or is_library(checked.scope.names), "refused without a message"
        return "errors" if checked.errors else "libraries"
    alone = check(Source("alone.war", print_module(checked.model.standalone)), Path())
    assert alone.model, f"the scenario is refused as one file: {render(alone.errors)}"
    if play:
        try_game(checked.model)
    return "scenarios"


def try_game(model: Model) -> None:
    """What the checker accepts, runs."""
    from warlang.api.scenario import Scenario

    signal.setitimer(signal.ITIMER_VIRTUAL, COMPILING_SECONDS)
    fitness = Scenario(model).play(seed=1).fitness
    assert fitness is None or math.isfinite(fitness), f"the fitness is {fitness}"


def try_formatter(module: syntax.Module) -> None:
    printed = print_module(module)
    again, problems = parse(Source("printed.war", printed))
    assert not problems and again == module, "formatting changed the meaning"
    assert print_module(again) == printed, "formatting twice changed the text"


def try_editor(document: Document) -> None:
    """Ask for help at the end of a word, as someone who is typing does."""
    text = document.source.text
    ends = [word.end() for word in re.finditer(r"[\w(]+", text)] or [0]
    offset = random.Random(text).choice(ends)
    meaning = document.meaning(offset)
    for entry in document.completions(offset)[:3] + ([meaning[1]] if meaning else []):
        markdown(entry)


def _hang(*_: object) -> None:
    raise TimeoutError("the case takes too long")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="of processor time")
    parser.add_argument("--first", type=int, default=0, help="the number of the first case")
    parser.add_argument("--cases", type=int, help="stop after this many")
    parser.add_argument("--tiny", dest="cases", action="store_const", const=5, help="five cases")
    parser.add_argument("--holding", default="", help="change only files with this text in them")
    parser.add_argument("--show", action="store_true", help="print the text of each case")
    parser.add_argument("--play", action="store_true", help="play what is accepted; far slower")
    options = parser.parse_args()
    signal.signal(signal.SIGVTALRM, _hang)
    outcomes: dict[str, int] = {}
    seen = set()
    for number in islice(count(options.first), options.cases):
        if time.process_time() > options.seconds:
            break
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
        try:
            text = mutant(number, options.holding)
            print(text if options.show else "", end="")
            outcome = try_case(text, play=options.play)
        except Exception as error:
            outcome = "failed"
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (place.filename, place.lineno) not in seen:
                seen.add((place.filename, place.lineno))
                print(f"case {number}:", *traceback.format_exception(error, limit=-3), flush=True)
        outcomes[outcome] = outcomes.get(outcome, 0) + 1
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    print(f"{sum(outcomes.values())} cases: {outcomes}")
    return "failed" in outcomes


if __name__ == "__main__":
    raise SystemExit(main())
