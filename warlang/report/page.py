"""Fills the one template that every report shares, and puts its scripts and styles inside it."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from attrs import frozen
from jinja2 import Environment, StrictUndefined, Template

from warlang.grammar.errors.characters import visible
from warlang.version import VERSION

# They become one module, in this order.
SCRIPTS = ("saving", "game", "drawing", "grid", "air", "stage", "panel", "player", "start")


@frozen
class Fact:
    label: str
    value: str
    remark: str = ""


@frozen
class Spot:
    """A part of a plot that replays a game when picked. Lengths are shares of the whole plot."""

    game: int
    label: str
    left: float
    top: float
    width: float
    height: float


@frozen
class Plot:
    name: str  # of its file, when saved
    title: str
    caption: str
    svg: str
    spots: Sequence[Spot] = ()


@frozen
class Grid:
    """A table of text."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


@frozen
class Page:
    title: str
    subtitle: str
    facts: Sequence[Fact]
    scene: str | None = None  # packed, like the games
    games: Sequence[str] = ()
    choices: Sequence[str] = ()  # names for the first few games
    plots: Sequence[Plot] = ()
    grid: Grid | None = None
    notices: Sequence[str] = ()
    source: str | None = None  # as HTML

    def html(self) -> str:
        script = "\n".join(asset(f"{name}.js") for name in SCRIPTS)
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        style = asset("page.css")
        return template().render(page=self, script=script, digest=digest, style=style)


def asset(name: str) -> str:
    return (files("warlang.report") / "assets" / name).read_text("utf-8")


def shown(value: Any) -> Any:
    """File names can hold anything, even bytes that are not text."""
    return visible(value) if type(value) is str else value


@cache
def template() -> Template:
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        finalize=shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.from_string(asset("page.html"), {"version": VERSION})
