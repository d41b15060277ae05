"""Writes `vocabulary.md` from the code. A test fails when the page is out of date."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from warlang.compiler.check.control.assignments import CLIP, LEARN_SETTINGS
from warlang.compiler.check.files.library import library_module, library_paths
from warlang.compiler.check.names import declared_names
from warlang.compiler.check.terms.builtins import BUILTINS
from warlang.compiler.wording import base_unit, show
from warlang.grammar import syntax
from warlang.grammar.printer import print_declaration
from warlang.runtime.worlds.registry import WORLDS, vocabulary_of
from warlang.runtime.worlds.types import Sort, Type
from warlang.runtime.worlds.vocabulary import Action, Attribute, Function, Setting, Vocabulary

PAGE = Path(__file__).with_name("vocabulary.md")
INTRODUCTION = """# Vocabulary

Every built-in name, and all that the standard library declares. The
[language reference](language.md) says how they are used. `python docs/make_vocabulary.py` writes
this page from the code."""


def table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    lines = [f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows)]
    return [title, "\n".join(lines)] if len(lines) > 2 else []


def sentence(doc: str) -> str:
    return doc[:1].upper() + doc[1:].rstrip(".") + "." if doc else ""


def type_name(type: Type) -> str:
    return type.value if isinstance(type, Sort) else base_unit(type) or "number"


def signature(entry: Action | Function) -> str:
    parameters = ", ".join(f"{name}: {type_name(type)}" for name, type in entry.parameters.items())
    return f"`{entry.name}({parameters})`"


def setting_row(setting: Setting) -> list[str]:
    values = type_name(setting.type)
    if not isinstance(setting.type, Sort):
        values = f"{show(setting.lowest)} to {show(setting.highest, base_unit(setting.type))}"
        values += ", whole" * setting.whole + ", or `random(a..b)`" * setting.random
    return [f"`{setting.name}`", values, sentence(setting.doc)]


def attribute_row(attribute: Attribute) -> list[str]:
    limits = ["only in primitives"] * attribute.relative
    limits += ["not of an enemy"] * (not attribute.of_enemies)
    doc = sentence(attribute.doc)
    return [f"`{attribute.name}`", type_name(attribute.type), doc, ", ".join(limits)]


def world_section(world: Vocabulary) -> list[str]:
    settings, calls = ("name", "values", "meaning"), ("call", "meaning")
    attributes = ("name", "type", "meaning", "limits")
    return [
        f"## The {world.name} world",
        *table("### Stats of a `unit`", settings, map(setting_row, world.stats)),
        *table("### Options of `place`", settings, map(setting_row, world.place_options)),
        *table("### Attributes", attributes, map(attribute_row, world.attributes)),
        *table("### Functions", calls, ([signature(f), sentence(f.doc)] for f in world.functions)),
        *table("### Actions", calls, ([signature(a), sentence(a.doc)] for a in world.actions)),
    ]


def on_one_line(text: str) -> str:
    """A line break between two statements becomes a comma, so that the text still parses."""
    text = re.sub(r"(?<=[(\[])\n\s*|,?\n\s*(?=[)\]])", "", text)
    return " ".join(re.sub(r"(?<![{,])\n(?!\s*})", ", ", text.strip()).split())


def library_section(name: str) -> list[str]:
    module = library_module(name)
    rows = []
    for declaration in module.declarations:
        if not any(declared_names(declaration)):
            continue
        above = module.source.text[: declaration.span.start]
        comment = re.search(r"(?:^# .*\n)*\Z", above, re.MULTILINE)
        doc = " ".join(line[2:] for line in comment[0].splitlines()) if comment else ""
        text = on_one_line(print_declaration(declaration))
        if isinstance(declaration, syntax.Tree | syntax.Rules | syntax.Primitive):
            text = re.split(r" (?:=,?|{) ", text)[0]
        rows.append([f"`{text}`", doc])
    used = [each for each in module.declarations if isinstance(each, syntax.Use | syntax.World)]
    purpose = " ".join(re.findall(r"^# (.*)", module.source.text.split("\n\n")[0], re.MULTILINE))
    includes = "".join(f" It says `{print_declaration(each)}`." for each in used)
    return [f"### `use {name}`", purpose + includes, *table("", ("declaration", "meaning"), rows)]


def page() -> str:
    builtins = ([f"`{each.usage}`", sentence(each.doc)] for each in BUILTINS.values())
    learning = map(setting_row, (*LEARN_SETTINGS.values(), CLIP))
    parts = [
        INTRODUCTION,
        *table("## Functions of every world", ("call", "meaning"), builtins),
        *(part for world in WORLDS for part in world_section(vocabulary_of(world))),
        *table("## Settings of a `learn` block", ("name", "values", "meaning"), learning),
        "## The standard library",
        *(part for name in library_paths() for part in library_section(name)),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
