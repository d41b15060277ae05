"""Runs the examples of the README and the manual, page by page and in order.

A `war` block is checked as a whole file, and saved if its first line is a comment that names a
file. A `war-fragment` must parse. `python` blocks run, and so does each `$ warc` line of a
`console` block; the lines below it must be in its output, except after a line of `...`.
"""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from warlang.cli import main
from warlang.cli.new import examples
from warlang.compiler.frontend import check
from warlang.grammar.parser import parse
from warlang.grammar.source import Source

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```([\w-]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# On these pages the output is exact, so it is compared too.
EXACT_PAGES = ("tutorial.md", "commands.md", "recipes.md", "language.md")


def run_console(text, capsys, is_exact):
    for session in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        line, *shown = session.replace("\\\n", "").splitlines()
        words = shlex.split(line, comments=True)
        if words[0] != "warc":
            continue
        words, target = (words[:-2], words[-1]) if ">" in words else (words, None)
        capsys.readouterr()
        status = main(words[1:])
        out, err = capsys.readouterr()
        assert status == any("error:" in each for each in shown), f"{line}\n{err}"
        if target:
            Path(target).write_text(out, "utf-8")
        for each in shown[: shown.index("...") if "..." in shown else None] if is_exact else ():
            assert each in (out + err).splitlines(), f"{line}\n{out}{err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_work(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    for name, example in examples().items():
        if f"$ warc new {name}\n" not in text:
            Path(name).parent.mkdir(exist_ok=True)
            Path(f"{name}.war").write_text(example, "utf-8")
    names = {}
    for language, body in BLOCK.findall(text):
        saved = re.match(r"(?:#|<!--) (\w+\.(?:war|xml|tmx))\b", body)
        if saved:
            Path(saved[1]).write_text(body, "utf-8")
        if language == "war":
            assert not check(Source(page.name, body), tmp_path).errors
        elif language == "war-fragment":
            assert not parse(Source(page.name, body))[1]
        elif language == "python":
            exec(compile(body, page.name, "exec"), names)
        elif language == "console":
            run_console(body, capsys, page.name in EXACT_PAGES)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text("utf-8"))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"


def test_the_architecture_names_every_package_and_only_files_that_exist():
    text = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    rows = re.findall(r"^\| `([\w/]+)/` \|.*\| (`.*`) \|$", text, re.MULTILINE)
    assert [
        name
        for folder, names in rows
        for name in re.findall(r"`(.+?)`", names)
        if not (ROOT / folder / name).exists()
    ] == []
    tops = {folder.partition("/")[0] for folder, _ in rows} - {"examples"}
    files = [
        each.relative_to(ROOT).as_posix() for top in tops for each in (ROOT / top).rglob("*.*")
    ]
    packages = [each.removesuffix("__init__.py") for each in files if each.endswith("/__init__.py")]
    assert len(packages) > 30 and [each for each in packages if f"`{each}" not in text] == []
    named = re.findall(r"`([\w/]+\.(?:py|js))`", text)
    assert [
        name for name in named if not any(f"/{each}".endswith(f"/{name}") for each in files)
    ] == []


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()
    ] == []


def test_the_vocabulary_page_is_up_to_date():
    script = runpy.run_path(ROOT / "docs" / "make_vocabulary.py")
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run docs/make_vocabulary.py"
